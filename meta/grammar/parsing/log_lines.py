"""Decides the lines of a log by its templates. Trees, and the reasons for a rejection, come from the chart."""

from collections.abc import Sequence
from typing import Any

from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy
from meta.grammar.model.sentence import Sentence, SentenceLike


class LogLineStrategy(ParseStrategy):
    """One regular expression for each template of a log."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        return None if grammar.derived(TemplateMatcher.of) else "the grammar is not one of a log's templates"

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return grammar.parse(sentence, "earley")

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        matcher = grammar.derived(TemplateMatcher.of)
        assert matcher
        return [
            matcher.accepts(sentence) if isinstance(sentence, str) else self._accepts(grammar, matcher, sentence)
            for sentence in sentences
        ]

    def _accepts(self, grammar: Grammar[Any], matcher: TemplateMatcher, tokens: Sequence[str]) -> bool:
        sentence = grammar.sentence(tokens)
        if list(sentence) == matcher.tokenizer.split(sentence.text):
            return matcher.accepts(sentence.text)
        return self.parse(grammar, sentence).accepted
