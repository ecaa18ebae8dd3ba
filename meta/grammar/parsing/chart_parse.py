"""The answers about one sentence, read from a chart that CYK or Earley has found."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from meta.core.errors import MetaError
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, Rejection
from meta.grammar.model.places import Span
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.tree import Tree
from meta.grammar.parsing import cyk, earley
from meta.grammar.parsing.binary import BinaryGrammar, Indices
from meta.grammar.parsing.chart import Chart
from meta.grammar.parsing.coarse import coarse_grammar
from meta.grammar.parsing.consensus import consensus_tree, has_split_symbols
from meta.grammar.parsing.derivations import RankedTrees
from meta.grammar.parsing.tokens import TypedSentence
from meta.grammar.parsing.weights import Weighings

Recognise = Callable[[BinaryGrammar, Indices, bool], cyk.BitTable | earley.Sets]
"""Recognises tokens; the flag says whether the useful items will be asked for."""

SHORT = 127
"""Up to this many tokens CYK's rows are two words at most, and it beats Earley on nearly any grammar."""
_MAX_RECORDED_WORK = 10_000_000

Answer = TypeVar("Answer")


class Once(cached_property[Answer]):
    """Python 3.11's `cached_property` holds one lock for all instances, and would let only one thread parse."""

    def __get__(self, instance: Any, owner: Any = None) -> Answer:  # type: ignore[override]
        return cast(Answer, self if instance is None else vars(instance).setdefault(self.attrname, self.func(instance)))


def by_cyk(grammar: BinaryGrammar, kinds: Indices, recording: bool) -> cyk.BitTable:
    return cyk.BitTable(grammar, kinds)


def by_earley(grammar: BinaryGrammar, kinds: Indices, recording: bool) -> cyk.BitTable | earley.Sets:
    """Recording takes memory for every step, so the chart of a very ambiguous sentence comes from CYK's bits."""
    bounded = recording and cyk.fits(grammar, len(kinds))
    sets = earley.Sets(grammar, kinds, _MAX_RECORDED_WORK if bounded else math.inf, recording)
    return sets if sets.finished else cyk.BitTable(grammar, kinds)


def by_either(grammar: BinaryGrammar, kinds: Indices, recording: bool) -> cyk.BitTable | earley.Sets:
    """On a long sentence Earley goes first, and gives way to CYK if its work grows much faster than the length."""
    length = len(kinds)
    if not cyk.fits(grammar, length):
        return earley.Sets(grammar, kinds, recording=recording)
    if length > SHORT:
        # With a large grammar, merely clearing CYK's table is worth many of Earley's steps.
        work = max(length * (100 + length // 8), cyk.table_size(grammar.symbol_count, length) // 4)
        sets = earley.Sets(grammar, kinds, min(work, _MAX_RECORDED_WORK), recording)
        if sets.finished:
            return sets
    return cyk.BitTable(grammar, kinds)


class ChartParse(Parse):
    def __init__(self, grammar: Grammar[Any], sentence: Sentence, recognise: Recognise = by_either) -> None:
        super().__init__(grammar, sentence)
        self._weighings = grammar.derived(Weighings)
        self._binary = self._weighings.grammar
        self._recognise = recognise

    @Once
    def accepted(self) -> bool:
        return self._kinds is not None and self._recognise(self._binary, self._kinds, False).accepted

    @Once
    def tree(self) -> Tree | None:
        if self.grammar.derived(has_split_symbols):
            for chart in self._charts():
                if chart and (tree := consensus_tree(chart, self.sentence)):
                    return tree
        return self._best[0]

    def _charts(self) -> Iterator[Chart | None]:
        """A pruned chart, where the grammar has one, and then the whole."""
        coarse = self.grammar.derived(coarse_grammar)
        if coarse and self._kinds is not None and 0 < len(self._kinds) <= SHORT:
            yield coarse.pruned_chart(self.sentence, self._kinds)
        yield self._chart

    def trees(self) -> Iterator[Tree]:
        return (tree for tree, _ in self._derivations)

    def best(self, k: int) -> list[tuple[Tree, float]]:
        self._need_probabilities()
        return list(itertools.islice(self._derivations, k))

    @Once
    def count(self) -> int | float:
        return self._chart.count() if self._chart else 0

    @Once
    def log_probability(self) -> float:
        self._need_probabilities()
        return self._chart.log_probability() if self._chart else -math.inf

    @property
    def best_log_probability(self) -> float:
        self._need_probabilities()
        return self._best[1]

    @Once
    def rejection(self) -> Rejection | None:
        return None if self.accepted else self._placed(earley.rejection(self._binary, self.sentence))

    def _placed(self, found: Rejection) -> Rejection:
        spans = [(0, 0), *self.spans]
        offset = spans[-1][1] if found.found is None else spans[(found.position or 0) + 1][0]
        return found.placed(self.sentence.text, offset)

    @property
    def spans(self) -> Sequence[Span]:
        return self.sentence.spans if isinstance(self.sentence, TypedSentence) else super().spans

    @Once
    def _kinds(self) -> Indices | None:
        """None if a token is unknown."""
        kinds = self._binary.lexicon.kinds(self.sentence)
        return kinds if kinds.all() else None

    @Once
    def _chart(self) -> Chart | None:
        if self._kinds is None or vars(self).get("accepted") is False:
            return None
        chart = chart_of(self._weighings, self._kinds, self._recognise)
        self.accepted = chart is not None
        return chart

    @Once
    def _derivations(self) -> RankedTrees | tuple[()]:
        return RankedTrees(self._chart, self.sentence) if self._chart else ()

    @Once
    def _best(self) -> tuple[Tree | None, float]:
        return next(iter(self._derivations), (None, -math.inf))

    def _need_probabilities(self) -> None:
        if not self.grammar.is_probabilistic:
            raise MetaError("this grammar has no probabilities", "Write them in, or run `meta grammar train` on it.")


def chart_of(weighings: Weighings, kinds: Indices, recognise: Recognise = by_either) -> Chart | None:
    found = recognise(weighings.grammar, kinds, True)
    if not found.accepted:
        return None
    return Chart(weighings, kinds, found.useful_items() if len(kinds) else np.empty(0, np.int64))
