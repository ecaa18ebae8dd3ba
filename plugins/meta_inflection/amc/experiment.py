"""The experiments of the thesis's chapter 4: Tables 4.2 to 4.4 and Figures 4.1 to 4.15.

As there, a word is right if its class is, and the tables' accuracies include the training words. Beside them stand
what the thesis lacks: the accuracy on unseen words, and the baseline that always answers the largest class.
"""

import functools
import itertools
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from meta.core.errors import MetaError
from meta.core.reports import Report, plotting
from meta_inflection.amc.classifiers import Name, VectorClassifier
from meta_inflection.amc.method import rarest_first
from meta_inflection.entries import Entry
from meta_inflection.separability import ENCODINGS, encoded, transformation_classes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Rows = tuple[list[str], list[Sequence[object]]]
_PAIR: tuple[Name, ...] = ("naive-bayes", "mlp")
_ALL: tuple[Name, ...] = ("naive-bayes", "kstar", "mlp")
_TENTHS = [tenth / 10 for tenth in range(11)]
_TESTED = 2_000
"""K* compares each word with all others, so it is scored on a sample of this size."""


class Setup(NamedTuple):
    classifier: Name | Literal["largest class"]
    memory: float = 0.0
    share: float = 1.0
    """The part of the words that is trained on."""
    encoding: tuple[str, str] = ("phonetic", "left")
    hidden: tuple[int, ...] = (5, 10)


class Measurement(NamedTuple):
    overall: float
    unseen: float | None
    milliseconds: float
    size: int


class Experiment:
    def __init__(self, entries: Sequence[Entry], language: str = "hu", seed: int = 0) -> None:
        if len(entries) < 40:
            raise MetaError(f"the experiment needs at least 40 pairs, not {len(entries)}")
        shuffled = [entries[row] for row in np.random.default_rng(seed).permutation(len(entries))]
        self._words, self._classes = transformation_classes(shuffled)
        self._vectors, self._seed = encoded(self._words, language), seed
        self._labels = np.unique(self._classes, return_inverse=True)[1]
        self.run: Callable[[Setup], Measurement] = functools.cache(self._run)

    def _run(self, setup: Setup) -> Measurement:
        vectors, labels, trained = self._vectors[setup.encoding], self._labels, round(setup.share * len(self._words))
        baseline = setup.classifier == "largest class"
        classifier = VectorClassifier(
            "mlp" if setup.classifier == "largest class" else setup.classifier, False, setup.hidden
        )
        began = time.thread_time()
        order = np.array(rarest_first(self._classes[:trained]))
        memory, rest = np.split(order, [round(setup.memory * trained)])
        rest = rest[-1:] if baseline else rest
        names, numbers = np.unique(labels[rest], return_inverse=True)
        learned = classifier.fit(vectors[rest], numbers, self._seed)
        milliseconds = 1000 * (time.thread_time() - began)

        def accuracy(rows: range) -> float:
            rows = rows[:_TESTED] if setup.classifier == "kstar" else rows
            right = np.isin(rows, memory)
            if len(rest):
                right |= names[classifier.probabilities(learned, vectors[rows]).argmax(axis=1)] == labels[rows]
            return 100 * float(right.mean())

        seen, unseen = accuracy(range(trained)), accuracy(range(trained, len(labels))) if setup.share < 1 else None
        size = sum(array.nbytes for array in learned.values()) + sum(
            len(self._words[row].encode()) + 4 for row in memory
        )
        return Measurement(
            (seen * trained + (unseen or 0) * (len(labels) - trained)) / len(labels), unseen, milliseconds, size
        )

    def tables(self) -> dict[str, Rows]:
        largest = [(name, size, 100 * size / len(self._words)) for name, size in Counter(self._classes).most_common(15)]
        setups = [Setup("largest class"), *map(Setup, _ALL)]
        setups += [Setup(name, memory) for memory in (0.1, 0.2, 0.4, 0.9, 1.0) for name in ("largest class", *_PAIR)]  # type: ignore[arg-type]
        comparison: list[Sequence[object]] = []
        for setup in setups:
            whole, unseen = self.run(setup), self.run(setup._replace(share=0.9)).unseen
            row = f"{setup.memory:.0%}", setup.classifier, whole.overall, unseen, round(whole.milliseconds), whole.size
            comparison.append(row)
        columns = list(itertools.product(_PAIR, (0.75, 0.9, 1.0)))
        return {
            "The largest classes (Table 4.2)": (["transformation", "pairs", "%"], [*largest]),
            "Classifiers and memory (Table 4.3)": (
                ["memory", "classifier", "all words %", "unseen words %", "training ms", "bytes"],
                comparison,
            ),
            "Accuracy on all words by share trained on (Table 4.4)": (
                ["memory", *(f"{name} {share:.0%}" for name, share in columns)],
                [
                    [f"{memory:.0%}", *(self.run(Setup(name, memory, share)).overall for name, share in columns)]
                    for memory in _TENTHS
                ],
            ),
        }

    def page(self) -> Report:
        page = Report("Associative memory and classifiers")
        page.paragraph(f"{len(self._words):,} pairs; phonetic, left-adjusted encoding unless a legend says otherwise.")
        for title, (header, rows) in self.tables().items():
            page.heading(title).table(header, rows)
        by_size: dict[str, dict[str, Setup]] = {
            name: {" ".join(encoding): Setup(name, encoding=encoding) for encoding in ENCODINGS} for name in _ALL
        }
        layers = {f"layers {hidden}": Setup("mlp", hidden=hidden) for hidden in ((2, 4, 6), (5, 10), (5, 7, 10))}
        panels = {**by_size, "mlp by hidden layers": layers}
        for measure, title in [
            ("unseen", "Accuracy on unseen words by training size (Figures 4.1 to 4.3)"),
            ("milliseconds", "Training time by training size (Figure 4.4)"),
            ("size", "Model size by training size (Figure 4.5)"),
        ]:
            page.heading(title).figure(self._chart(panels, "share", [0.1, 0.3, 0.6, 0.9], measure), title)
        by_memory = {
            f"{name}, {letters}": {
                f"trained on {share:.0%}": Setup(name, share=share, encoding=(letters, "left"))
                for share in (0.75, 0.9, 1.0)
            }
            for name in _PAIR
            for letters in ("alphabetical", "phonetic")
        }
        whole = {name: {"trained on all": lines["trained on 100%"]} for name, lines in by_memory.items()}
        for chosen, memories, measure, title in [
            (by_memory, _TENTHS, "overall", "Accuracy on all words by memory size (Figures 4.8 to 4.11)"),
            (whole, _TENTHS, "size", "Model size by memory size (Figure 4.12)"),
            (whole, [0.0, 0.005, 0.02, 0.05], "size", "Model size for small memories (Figure 4.13)"),
            (whole, _TENTHS, "milliseconds", "Training time by memory size (Figures 4.14 and 4.15)"),
        ]:
            page.heading(title).figure(self._chart(chosen, "memory", memories, measure), title)
        return page

    def _chart(
        self, panels: Mapping[str, Mapping[str, Setup]], varied: str, values: Sequence[float], measure: str
    ) -> "Figure":
        with plotting(11, 7) as figure:
            for axes, (title, lines) in zip(figure.subplots(2, 2).flat, panels.items(), strict=True):
                for label, setup in lines.items():
                    setups = [setup._replace(**{varied: value}) for value in values]  # type: ignore[arg-type]
                    words = [
                        len(self._words) * each.share * (each.memory if varied == "memory" else 1) for each in setups
                    ]
                    axes.plot(words, [getattr(self.run(each), measure) for each in setups], "o-", label=label)
                if measure == "unseen":
                    baseline = self.run(Setup("largest class", share=0.9)).unseen or 0
                    axes.axhline(baseline, color="grey", linestyle=":", label="largest class")
                unit = {"size": "bytes", "milliseconds": "ms"}.get(measure, "% right")
                axes.set(title=title, xlabel="words in memory" if varied == "memory" else "training words", ylabel=unit)
                axes.legend(fontsize=8)
        return figure
