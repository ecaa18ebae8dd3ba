"""Scoring an inflector on a test table, or a strategy on folds that share no lemma."""

import hashlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.sequences import grouped
from meta_inflection.entries import Entry
from meta_inflection.inflector import Inflector
from meta_inflection.reading import Source, read_entries, read_treebank
from meta_inflection.sides import Answer, Direction
from meta_inflection.tags import features

Item = TypeVar("Item", bound=tuple[Any, ...])


class Result(NamedTuple):
    entry: Entry
    answer: Answer
    right: bool
    """Any word that the test table gives for the same input is right."""
    lemma_seen: bool


class Score(NamedTuple):
    group: str
    rows: int
    right: int
    accuracy: float | None
    """In percent, like `weighted`, in which each row counts by its frequency."""
    weighted: float | None


@dataclass(frozen=True)
class Evaluation:
    results: list[Result]

    @property
    def accuracy(self) -> float:
        return 100 * sum(result.right for result in self.results) / len(self.results)

    @property
    def errors(self) -> list[Result]:
        """The most frequent first."""
        return sorted((result for result in self.results if not result.right), key=lambda wrong: -wrong.entry.frequency)

    def summary(self) -> list[Score]:
        groups = {
            "all": self.results,
            "seen lemmas": [result for result in self.results if result.lemma_seen],
            "unseen lemmas": [result for result in self.results if not result.lemma_seen],
        }
        if strange := [result for result in self.results if result.answer.unknown]:
            groups["unknown features"] = strange
        return [_score(*group) for group in groups.items()]

    def by_tag(self) -> list[Score]:
        groups = grouped(self.results, lambda result: features(result.entry.tag))
        return [_score(group[0].entry.tag, group) for group in sorted(groups.values(), key=len, reverse=True)]


def _score(name: str, results: Sequence[Result]) -> Score:
    right = [result.entry.frequency for result in results if result.right]
    weight = sum(result.entry.frequency for result in results)
    accuracy = 100 * len(right) / len(results) if results else None
    return Score(name, len(results), len(right), accuracy, 100 * sum(right) / weight if weight else None)


def weighted(entries: Sequence[Entry], frequencies: Mapping[str, float]) -> list[Entry]:
    """The entries with the frequency of their form or, if that is not listed, of their lemma, or 0."""
    return [entry._replace(frequency=frequencies.get(entry.form, frequencies.get(entry.lemma, 0))) for entry in entries]


@public
def evaluate(
    inflector: Inflector, test: Source, direction: Direction = "inflect", tagged: bool = True, jobs: int | None = None
) -> Evaluation:
    """Score every row. Without `tagged`, the inflector is not told the tags; of a treebank it then gets sentences."""
    if direction == "lemmatize" and not tagged and (sentences := read_treebank(test)):
        return evaluate_sentences(inflector, sentences, jobs)
    entries, seen = read_entries(test), {entry.lemma for entry in inflector.entries}
    source, target = (0, 1) if direction == "inflect" else (1, 0)
    rows = [(entry[:2][source], entry.tag if tagged else "") for entry in entries]
    allowed = {(word, features(tag), entry[target]) for (word, tag), entry in zip(rows, entries, strict=True)}
    answers = (found[0] for found in inflector.answers(rows, direction, jobs=jobs))
    return Evaluation(
        [
            Result(entry, answer, (word, features(tag), answer.word) in allowed, entry.lemma in seen)
            for entry, (word, tag), answer in zip(entries, rows, answers, strict=True)
        ]
    )


def evaluate_sentences(inflector: Inflector, sentences: Sequence[Sequence[Entry]], jobs: int | None) -> Evaluation:
    """Score the lemma of every token."""
    seen = {entry.lemma for entry in inflector.entries}
    found = inflector.analyze_sentences(([token.form for token in sentence] for sentence in sentences), jobs)
    results = []
    for token, (best, *_) in zip(itertools.chain(*sentences), itertools.chain(*found), strict=True):
        answer = Answer(best.lemma, best.remembered, best.confidence)
        results.append(Result(token, answer, best.lemma == token.lemma, token.lemma in seen))
    return Evaluation(results)


def folds_of(items: Sequence[Item], folds: int) -> Iterator[tuple[list[Item], list[Item]]]:
    """Training and test items. An item's fold is the MD5 of its first field, so it is the same in any table."""
    if folds < 2:
        raise MetaError(f"there must be at least 2 folds, not {folds}")
    places = [int(hashlib.md5(item[0].encode(), usedforsecurity=False).hexdigest(), 16) % folds for item in items]
    if len(set(places)) < 2:
        raise MetaError("there are too few lemmas to make folds", "Give more rows, or a test file.")
    for fold in sorted(set(places)):
        parts: tuple[list[Item], list[Item]] = [], []
        for item, place in zip(items, places, strict=True):
            parts[place == fold].append(item)
        yield parts


@public
def cross_validate(
    source: Source, folds: int = 10, direction: Direction = "inflect", tagged: bool = True, **training: Any
) -> Evaluation:
    """Pool the results of folds split by lemma. Other keywords go to `Inflector.train`."""
    results = []
    for train, test in folds_of(read_entries(source), folds):
        inflector = Inflector.train(train, direction=direction, **training)
        results += evaluate(inflector, test, direction, tagged, training.get("jobs")).results
    return Evaluation(results)
