"""The learners of logs, of typed values and of command lines."""

from collections.abc import Iterator
from typing import Any, ClassVar

from meta.core.log_tokenizer import LogTokenizer
from meta.grammar.learning.records.recognition import has_few_shapes, is_stamped
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample


class TemplateStrategy(LearnStrategy):
    """Find the header of a log, its message templates, and a type for each field."""

    uses: ClassVar[frozenset[str]] = frozenset({"start"})

    def suitability(self, sample: Sample, run: Run) -> float:
        if run.start is not None:
            return 2.5 if isinstance(run.start.tokenizer, LogTokenizer) else 0
        if isinstance(sample.tokenizer, LogTokenizer):
            return 2.5
        lines = [line for sentence in sample.positive for line in sentence.text.split("\n") if line.strip()]
        if not lines or sample.positive[0].brackets:
            return 0
        if is_stamped(lines):
            return 2.5
        return 1.6 if len(lines) <= len(sample.positive) and has_few_shapes(lines) else 0

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.records.log_grammar import extended, log_grammar, notes_on

        texts = [sentence.text for sentence in sample.positive]
        grammar = extended(run.start, texts) if run.start else log_grammar(texts)
        run.account["notes"] = notes_on(grammar, run.start)
        yield grammar
