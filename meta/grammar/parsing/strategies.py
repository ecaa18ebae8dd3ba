"""The parsers for context-free grammars. They differ in how they find the chart, and share all that is read from it."""

import itertools
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from operator import length_hint
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.jobs import map_ordered
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.parsing import cyk
from meta.grammar.parsing.binary import BinaryGrammar, Indices, Integers
from meta.grammar.parsing.chart_parse import SHORT, ChartParse, Recognise, by_cyk, by_earley, by_either
from meta.grammar.parsing.regular import RegularStrategy
from meta.grammar.parsing.scanner import WordTrie
from meta.grammar.parsing.tokens import token_lists
from meta.grammar.parsing.traits import LONG, reads_text, typed
from meta.grammar.transforms.automata import linear_side

_SENTENCES_A_BATCH = 4096
_WORTH_SCANNING = 1000
"""Characters, at a guess."""
_WORK_A_BATCH = 1 << 28


class _ContextFreeStrategy(ParseStrategy):
    def objection(self, grammar: Grammar[Any]) -> str | None:
        return None if grammar.is_context_free else "the grammar is not context-free"

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        if reads_text(grammar):
            return super().accepts_many(grammar, sentences, jobs)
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
        kinds, lengths = _kinds_and_lengths(grammar, sentences[low : low + _SENTENCES_A_BATCH])
        rules, most = len(binary.rules), _WORK_A_BATCH // jobs
        if int(lengths @ lengths) * rules < most:
            yield kinds, lengths
        else:
            cuts = np.flatnonzero(np.diff((lengths * lengths).cumsum() // (most // rules + 1)))
            yield from zip(np.split(kinds, lengths.cumsum()[cuts]), np.split(lengths, cuts + 1), strict=True)


def _kinds_and_lengths(grammar: Grammar[Any], sentences: Sequence[SentenceLike]) -> tuple[Indices, Integers]:
    long_text = isinstance(sentences[0], str) and len(sentences[0]) + 20 * len(sentences) >= _WORTH_SCANNING
    if long_text and (scanner := grammar.derived(WordTrie.of)) and (found := scanner.kinds_and_lengths(sentences)):
        return found
    tokens = list(token_lists(grammar, sentences))
    kinds = grammar.derived(BinaryGrammar).lexicon.kinds(itertools.chain.from_iterable(tokens))
    return kinds, np.fromiter(map(len, tokens), np.int64, len(tokens))


def _one_by_one(recognise: Recognise, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
    return np.array([recognise(grammar, one, False).accepted for one in np.split(kinds, lengths.cumsum()[:-1])])


class CYKStrategy(_ContextFreeStrategy):
    """Bit-parallel CYK: any context-free grammar, up to 10,000 tokens. Best on short or very ambiguous sentences."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return ChartParse(grammar, typed(grammar, sentence), by_cyk)

    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
        return cyk.decide(grammar, kinds, lengths)


class EarleyStrategy(_ContextFreeStrategy):
    """Earley with Leo's right recursion: any context-free grammar, and linear time on deterministic ones."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return ChartParse(grammar, typed(grammar, sentence), by_earley)

    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
        return _one_by_one(by_earley, grammar, kinds, lengths)


class ChartStrategy(_ContextFreeStrategy):
    """CYK, Earley or LR, whichever suits each sentence."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return LRStrategy().parse(grammar, sentence) if len(sentence) >= LONG else ChartParse(grammar, sentence)

    def _decide(self, grammar: BinaryGrammar, kinds: Indices, lengths: Integers) -> NDArray[np.bool_]:
        short = lengths <= (SHORT if cyk.fits(grammar, SHORT) else 0)
        if short.all():
            return cyk.decide(grammar, kinds, lengths)
        in_short = np.repeat(short, lengths)
        verdicts = np.empty(len(lengths), np.bool_)
        verdicts[short] = cyk.decide(grammar, kinds[in_short], lengths[short])
        verdicts[~short] = _one_by_one(by_either, grammar, kinds[~in_short], lengths[~short])
        return verdicts

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        if max(map(length_hint, sentences), default=0) < LONG:
            return super().accepts_many(grammar, sentences, jobs)
        usual = iter(super().accepts_many(grammar, [s for s in sentences if length_hint(s) < LONG], jobs))
        return [next(usual) if length_hint(s) < LONG else self.parse_given(grammar, s).accepted for s in sentences]


class LRStrategy(ParseStrategy):
    """LALR(1) that backtracks at conflicts, and gives way to a chart if that takes long: any context-free grammar."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        return None if grammar.is_context_free else "the grammar is not context-free"

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return self.parse_given(grammar, sentence)

    def parse_given(self, grammar: Grammar[Any], given: SentenceLike) -> Parse:
        from meta.grammar.parsing.lr.sentences import LRParse
        from meta.grammar.parsing.text_parse import text_parse

        return text_parse(grammar, given) if reads_text(grammar) else LRParse(grammar, grammar.sentence(given))


class AutomatonStrategy(RegularStrategy):
    """A finite automaton, for right-linear and left-linear grammars: one look-up a token."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        return None if grammar.derived(linear_side) else "the grammar is neither right-linear nor left-linear"

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        if reads_text(grammar):
            return ChartParse(grammar, typed(grammar, sentence))
        return super().parse(grammar, sentence)

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        if reads_text(grammar):
            return ParseStrategy.accepts_many(self, grammar, sentences, jobs)
        return super().accepts_many(grammar, sentences, jobs)
