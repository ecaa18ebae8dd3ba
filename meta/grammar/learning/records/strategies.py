"""The learners of logs, of typed values and of command lines."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from meta.core.code_tokenizer import CodeTokenizer
from meta.core.files import nfc
from meta.core.log_tokenizer import LineTokenizer, LogTokenizer
from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.learning.records.recognition import (
    FIRST_LINES,
    are_commands,
    are_values,
    has_few_shapes,
    is_one_record,
    is_stamped,
)
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import NonTerminal, TokenClass


class TemplateStrategy(LearnStrategy):
    """Find the header of a log, its message templates, and a type for each field."""

    uses: ClassVar[frozenset[str]] = frozenset({"start"})

    def suitability(self, sample: Sample, run: Run) -> float:
        if run.start is not None:
            return 2.5 if run.start.derived(TemplateMatcher.of) else 0
        if isinstance(sample.tokenizer, LogTokenizer):
            return 2.5
        lines = [line for sentence in sample.positive for line in sentence.text.split("\n") if line.strip()]
        if not lines or sample.positive[0].brackets:
            return 0
        if is_stamped(lines):
            return 2.5 if all(is_one_record(sentence.text) for sentence in sample.positive) else 0
        return 1.6 if len(lines) <= len(sample.positive) and has_few_shapes(lines) else 0

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.records.log_grammar import extended, log_grammar, notes_on

        texts = [sentence.text for sentence in sample.positive]
        if len(texts) > FIRST_LINES:
            from meta.grammar.learning.records.long_logs import studied

            grammar, texts = studied(texts, run)
        else:
            grammar = extended(run.start, texts) if run.start else log_grammar(texts)
        if sample.negative:
            from meta.grammar.learning.records.narrowing import narrowed

            grammar = narrowed(grammar, _texts(sample.positive), _texts(sample.negative))
        run.account["notes"] = notes_on(grammar, run.start, texts)
        yield grammar


class ValueStrategy(LearnStrategy):
    """Find one tight regular expression for a column of values, such as dates, codes or addresses."""

    def objection(self, sample: Sample) -> str | None:
        is_whole = all(text and "\n" not in text for text in _texts(sample.positive))
        return None if is_whole else "a value is one line that is not empty"

    def suitability(self, sample: Sample, run: Run) -> float:
        if isinstance(sample.tokenizer, LineTokenizer):
            return 2.5
        if not sample.positive or sample.positive[0].brackets or sample.positive[0].source:
            return 0
        return 1.2 if are_values(_texts(sample.positive), isinstance(sample.tokenizer, CodeTokenizer)) else 0

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.records.values.patterns import value_pattern

        pattern = value_pattern(list(dict.fromkeys(_texts(sample.positive))), _texts(sample.negative))
        run.account["notes"] = ["Read as a column of values. If the pattern is too wide, give some with --negative."]
        yield Grammar([ProductionRule(NonTerminal("S"), [TokenClass("VALUE", pattern)])], tokenizer=LineTokenizer())


class CommandLineStrategy(LearnStrategy):
    """Find the commands and options of command lines, and tie each option to the pattern of its value."""

    def objection(self, sample: Sample) -> str | None:
        is_whole = all(text and "\n" not in text for text in _texts(sample.positive))
        return None if is_whole else "a command is one line that is not empty"

    def suitability(self, sample: Sample, run: Run) -> float:
        return 1.7 if sample.positive and are_commands(_texts(sample.positive)) else 0

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.records.commands import command_grammar

        run.account["notes"] = ["Read as command lines. Options may come in any order."]
        yield command_grammar(_texts(sample.positive))


def _texts(sentences: Sequence[Sentence]) -> list[str]:
    return [nfc(sentence.text).strip() for sentence in sentences]
