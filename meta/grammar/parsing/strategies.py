"""The parsers for context-free grammars. They differ in how they find the chart, and share all that is read from it."""

import itertools
import math
from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.errors import MetaError
from meta.core.jobs import map_ordered
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy, Rejection
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.model.tree import Tree
from meta.grammar.parsing import cyk, earley
from meta.grammar.parsing.binary import BinaryGrammar, Indices, Integers
from meta.grammar.parsing.chart import Chart
from meta.grammar.parsing.derivations import Derivations
from meta.grammar.parsing.regular import LazyAutomaton
from meta.grammar.parsing.tokens import token_lists
from meta.grammar.parsing.weights import Weighings
from meta.grammar.transforms.automata import linear_side

Recognise = Callable[[BinaryGrammar, Indices, bool], cyk.Table | earley.Sets]
"""Recognises tokens; the flag says whether the useful items will be asked for."""

SHORT = 127
"""Up to this many tokens CYK's rows are two words at most, and it beats Earley on nearly any grammar."""
_MOST_RECORDED_WORK = 10_000_000
_SENTENCES_A_BATCH = 2048
_WORK_A_BATCH = 1 << 28


def by_cyk(grammar: BinaryGrammar, kinds: Indices, recording: bool) -> cyk.Table:
    return cyk.Table(grammar, kinds)


def by_earley(grammar: BinaryGrammar, kinds: Indices, recording: bool) -> cyk.Table | earley.Sets:
    """Recording takes memory for every step, so the chart of a very ambiguous sentence comes from CYK's bits."""
    bounded = recording and cyk.fits(grammar, len(kinds))
    sets = earley.Sets(grammar, kinds, _MOST_RECORDED_WORK if bounded else math.inf, recording)
    return sets if sets.finished else cyk.Table(grammar, kinds)


def by_either(grammar: BinaryGrammar, kinds: Indices, recording: bool) -> cyk.Table | earley.Sets:
    """On a long sentence Earley goes first, and gives way to CYK if its work grows much faster than the length."""
    length = len(kinds)
    if not cyk.fits(grammar, length):
        return earley.Sets(grammar, kinds, recording=recording)
    if length > SHORT:
        sets = earley.Sets(grammar, kinds, min(length * (100 + length // 8), _MOST_RECORDED_WORK), recording)
        if sets.finished:
            return sets
    return cyk.Table(grammar, kinds)


class ChartParse(Parse):
    def __init__(self, grammar: Grammar[Any], sentence: Sentence, recognise: Recognise = by_either) -> None:
        super().__init__(grammar, sentence)
        self._binary = grammar.derived(BinaryGrammar)
        self._recognise = recognise

    @cached_property
    def accepted(self) -> bool:
        return self._kinds is not None and self._recognise(self._binary, self._kinds, False).accepted

    @property
    def tree(self) -> Tree | None:
        return self._best[0]

    def trees(self) -> Iterator[Tree]:
        return (tree for tree, _ in self._derivations)

    def best(self, k: int) -> list[tuple[Tree, float]]:
        self._need_probabilities()
        return list(itertools.islice(self._derivations, k))

    @cached_property
    def count(self) -> int | float:
        return self._chart.count() if self._chart else 0

    @cached_property
    def log_probability(self) -> float:
        self._need_probabilities()
        return self._chart.log_probability() if self._chart else -math.inf

    @property
    def best_log_probability(self) -> float:
        self._need_probabilities()
        return self._best[1]

    @cached_property
    def rejection(self) -> Rejection | None:
        return None if self.accepted else earley.rejection(self._binary, self.sentence)

    @cached_property
    def _kinds(self) -> Indices | None:
        """None if a token is unknown."""
        kinds = self._binary.lexicon.kinds(self.sentence, len(self.sentence))
        return kinds if kinds.all() else None

    @cached_property
    def _chart(self) -> Chart | None:
        if self._kinds is None or vars(self).get("accepted") is False:
            return None
        chart = chart_of(self.grammar.derived(Weighings), self._kinds, self._recognise)
        self.accepted = chart is not None
        return chart

    @cached_property
    def _derivations(self) -> Derivations | tuple[()]:
        return Derivations(self._chart, self.sentence) if self._chart else ()

    @cached_property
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


class _ContextFreeStrategy(ParseStrategy):
    def objection(self, grammar: Grammar[Any]) -> str | None:
        return None if grammar.is_context_free else "the grammar is not context-free"

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        binary = grammar.derived(BinaryGrammar)
        batches = _batches(grammar, sentences, jobs)
        first_two = list(itertools.islice(batches, 2))
        verdicts = map_ordered(
            lambda batch: self._decide(binary, *batch),
            itertools.chain(first_two, batches),
            jobs if first_two[1:] else 1,
        )
        return list(itertools.chain.from_iterable(part.tolist() for part in verdicts))

    @abstractmethod
    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]: ...


def _batches(grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> Iterator[tuple[Indices, Integers]]:
    """Kinds and lengths, in portions that are worth a thread's while and yet let Ctrl-C through."""
    binary = grammar.derived(BinaryGrammar)
    for low in range(0, len(sentences), _SENTENCES_A_BATCH):
        tokens = list(token_lists(grammar, sentences[low : low + _SENTENCES_A_BATCH]))
        lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
        ends = lengths.cumsum()
        kinds = binary.lexicon.kinds(itertools.chain.from_iterable(tokens), int(ends[-1]))
        portion = (np.square(lengths, dtype=float) * len(binary.rules)).cumsum() // (_WORK_A_BATCH // jobs)
        cuts = np.flatnonzero(portion[1:] != portion[:-1])
        yield from zip(np.split(kinds, ends[cuts]), np.split(lengths, cuts + 1), strict=True)


def _one_by_one(recognise: Recognise, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
    return np.array([recognise(grammar, one, False).accepted for one in np.split(kinds, lengths.cumsum()[:-1])])


class CYKStrategy(_ContextFreeStrategy):
    """Bit-parallel CYK: any context-free grammar, up to 10,000 tokens. Best on short or very ambiguous sentences."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return ChartParse(grammar, sentence, by_cyk)

    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
        return cyk.decide(grammar, kinds, lengths)[0]


class EarleyStrategy(_ContextFreeStrategy):
    """Earley with Leo's right recursion: any context-free grammar, and linear time on deterministic ones."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return ChartParse(grammar, sentence, by_earley)

    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
        return _one_by_one(by_earley, grammar, kinds, lengths)


class ChartStrategy(_ContextFreeStrategy):
    """CYK or Earley, whichever suits each sentence."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return ChartParse(grammar, sentence)

    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
        short = lengths <= (SHORT if cyk.fits(grammar, SHORT) else 0)
        if short.all():
            return cyk.decide(grammar, kinds, lengths)[0]
        in_short = np.repeat(short, lengths)
        verdicts = np.empty(len(lengths), np.bool_)
        verdicts[short] = cyk.decide(grammar, kinds[in_short], lengths[short])[0]
        verdicts[~short] = _one_by_one(by_either, grammar, kinds[~in_short], lengths[~short])
        return verdicts


class _AutomatonParse(ChartParse):
    @cached_property
    def accepted(self) -> bool:
        return self.grammar.derived(LazyAutomaton).accepts(self.sentence)


class AutomatonStrategy(ParseStrategy):
    """A finite automaton, for right-linear and left-linear grammars: one look-up a token."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        return None if grammar.derived(linear_side) else "the grammar is neither right-linear nor left-linear"

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _AutomatonParse(grammar, sentence)

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        return list(map(grammar.derived(LazyAutomaton).accepts, token_lists(grammar, sentences)))
