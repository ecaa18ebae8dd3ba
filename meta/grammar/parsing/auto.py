"""The default parser."""

from collections.abc import Sequence
from typing import Any

from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy, parsers
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.parsing.log_lines import LogLineStrategy
from meta.grammar.parsing.regular import RegularStrategy
from meta.grammar.parsing.traits import has_precedence, reads_text
from meta.grammar.transforms.automata import linear_side


def _fastest(grammar: Grammar[Any]) -> ParseStrategy:
    """The parsers that need numpy are loaded only for the grammars that need them."""
    if not grammar.is_context_free:
        return parsers.get("search")
    if reads_text(grammar) or has_precedence(grammar):
        return parsers.get("lr")
    if grammar.derived(TemplateMatcher.of):
        return LogLineStrategy()
    if grammar.derived(linear_side):
        return RegularStrategy()

    from meta.grammar.parsing.strategies import ChartStrategy

    return ChartStrategy()


class AutoStrategy(ParseStrategy):
    """The fastest parser that fits: an automaton, LR, CYK or Earley, or search beyond context-free grammars."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return self.parse_given(grammar, sentence)

    def parse_given(self, grammar: Grammar[Any], given: SentenceLike) -> Parse:
        return grammar.derived(_fastest).parse_given(grammar, given)

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        return grammar.derived(_fastest).accepts_many(grammar, sentences, jobs)
