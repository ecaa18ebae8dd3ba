"""A probabilistic grammar from a treebank.

What training adds to a symbol's name comes after `//`, and the symbols that it adds begin so. Parsers leave both out,
so trees come back in the treebank's own labels, from whichever format the grammar was saved in.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.binary import ANNOTATION, NOTHING, ROOT
from meta.grammar.parsing.training.binarising import BinarisedTreebank
from meta.grammar.parsing.training.settings import TreebankSettings
from meta.grammar.parsing.training.substates import Substates
from meta.grammar.parsing.training.word_classes import WordClasses
from meta.grammar.parsing.treebank import cleaned

_RARE = 5
"""Words seen no more often than this show how unknown words behave."""
_SELDOM = 10
"""While symbols are split, a word seen no more often than this stands as its class."""
_LEAST_RULE_COUNT, _LEAST_WORD_COUNT = 0.02, 0.05
"""A rule between substates that is expected less often is dropped, unless it is the likeliest form of its rule."""
_LEAST_CLASS_SHARE = 0.002
_PENN_SPELLING = str.maketrans({"(": "-LRB-", ")": "-RRB-"})


@public
def train_on_trees(
    trees: Iterable[Tree], *, seed: int = 0, progress: Callable[[str], None] = lambda text: None, **settings: Any
) -> Grammar[ProbabilisticRule]:
    """The grammar of a treebank. `TreebankSettings` lists the settings."""
    chosen = TreebankSettings(**settings)
    if chosen.plain:
        if clash := {"siblings", "splits", "smoothing"} & chosen.model_fields_set:
            raise MetaError(f"plain training has no {min(clash)}", "Leave out one of the two settings.")
        chosen = chosen.model_copy(update={"splits": 0, "smoothing": 0})
    kept = [tree for tree in map(cleaned, trees) if tree]
    frequency = Counter(word for tree in kept for word in tree.leaves())
    if not frequency:
        raise MetaError("the treebank has no words", "Write its trees as (S (NP she) (VP runs)).")
    rarity = max(_RARE, min(frequency.values()))
    rare = {word for word, count in frequency.items() if count <= rarity}
    classes = WordClasses(rare)
    spellings = {word: word if count > _SELDOM else classes.coarse(word) for word, count in frequency.items()}
    treebank = BinarisedTreebank(kept, chosen.parents, None if chosen.plain else chosen.siblings, spellings)
    rules = [rule[:3] for rule in treebank.rules]
    substates = Substates(*(np.array(rows, np.int64) for rows in (rules, treebank.nodes, treebank.roots)))
    substates.refine(chosen.splits, seed, progress)
    counts = _Counts(treebank, substates)
    if chosen.smoothing:
        counts.add_unknown_words(rare, classes, chosen.smoothing)
    account = {"seed": seed, "trees": len(kept), "tokens": frequency.total()}
    return counts.grammar(Origin("treebank", chosen.settings(), account))


class _Counts:
    """How often each substate is expected to have each tail."""

    def __init__(self, treebank: BinarisedTreebank, substates: Substates) -> None:
        self._symbols = [
            NonTerminal(category.name(number if size > 1 else None))
            for category, size in zip(treebank.categories, substates.layout.sizes.tolist(), strict=True)
            for number in range(size)
        ]
        self._tails: dict[int, dict[tuple[int | Terminal, ...], float]] = defaultdict(lambda: defaultdict(float))
        self._add_phrases(treebank, substates)
        self._words = _word_counts(treebank, substates)
        for word, first in self._words:
            self._add_word(word, word, first)

    def _add_phrases(self, treebank: BinarisedTreebank, substates: Substates) -> None:
        layout, expected = substates.layout, substates.smoothed_counts()
        likeliest = np.maximum.reduceat(expected, layout.shapes[:, 0])[layout.rule]
        phrasal = np.array([spelling is None for *_, spelling in treebank.rules])[layout.rule]
        kept = phrasal & (expected >= np.minimum(likeliest, _LEAST_RULE_COUNT))
        for (head, *tail), count in zip(layout.substates[kept].tolist(), expected[kept].tolist(), strict=True):
            self._tails[head][tuple(child for child in tail if child != NOTHING)] += count

    def _add_word(self, spelt: str, word: str, first: int) -> None:
        row = self._words[word, first]
        least = min(_LEAST_WORD_COUNT, max(row))
        for substate, count in enumerate(row, first):
            if count >= least:
                self._tails[substate][Terminal(spelt),] += count

    def add_unknown_words(self, rare: set[str], classes: WordClasses, smoothing: float) -> None:
        """Every token counts as seen a little more often, with the tags of the rare words in its classes."""
        tags: dict[tuple[Terminal, float], dict[int, float]] = defaultdict(lambda: defaultdict(float))
        for (word, first), row in self._words.items():
            # Text that was prepared for other treebank parsers spells its brackets as the treebank does.
            if (spelt := word.translate(_PENN_SPELLING)) != word:
                self._add_word(spelt, word, first)
            for weighted_class in classes.of(word).items() if word in rare else ():
                for substate, count in enumerate(row, first):
                    if count:
                        tags[weighted_class][substate] += count
        for (word_class, weight), seen in tags.items():
            total = sum(seen.values())
            for substate, count in seen.items():
                if count >= _LEAST_CLASS_SHARE * total:
                    self._tails[substate][word_class,] += smoothing * weight * count / total

    def grammar(self, origin: Origin) -> Grammar[ProbabilisticRule]:
        """An added symbol that has only one tail is replaced by it."""
        added = {head for head, symbol in enumerate(self._symbols) if symbol.name.startswith(ANNOTATION)}
        fixed = {head: next(iter(row)) for head, row in self._tails.items() if head in added and len(row) == 1}

        def spelt(tail: tuple[int | Terminal, ...]) -> Iterable[Symbol]:
            pending = list(reversed(tail))
            while pending:
                part = pending.pop()
                if isinstance(part, Terminal):
                    yield part
                elif part in fixed:
                    pending += reversed(fixed[part])
                else:
                    yield self._symbols[part]

        def shares(head: int) -> list[tuple[tuple[Any, ...], float]]:
            row = self._tails[head]
            total = sum(row.values())
            return [(tail, row[tail] / total) for tail in sorted(row, key=row.__getitem__, reverse=True)]

        tops = {top: share for (top,), share in shares(ROOT)}
        heads = [head for head in dict.fromkeys([*tops, *sorted(self._tails)]) if head != ROOT and head not in fixed]
        rules = [ProbabilisticRule(self._symbols[head], spelt(tail), p) for head in heads for tail, p in shares(head)]
        return Grammar(rules, {self._symbols[top]: share for top, share in tops.items()}, origin=origin)


def _word_counts(treebank: BinarisedTreebank, substates: Substates) -> dict[tuple[str, int], list[float]]:
    """For each word and the first substate of each of its tags, how often it is expected under each substate."""
    nodes = list(treebank.words)
    firsts = substates.layout.first[substates.symbols[nodes]].tolist()
    numbers: dict[tuple[str, int], int] = {}
    rows = [numbers.setdefault(key, len(numbers)) for key in zip(treebank.words.values(), firsts, strict=True)]
    sums = np.zeros((len(numbers), substates.inside.shape[1]))
    np.add.at(sums, rows, substates.inside[nodes] * substates.outside[nodes])
    return dict(zip(numbers, sums.tolist(), strict=True))
