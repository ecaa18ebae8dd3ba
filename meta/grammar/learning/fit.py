"""Which examples a grammar gets wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from meta.core.tokenizer import WordTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence, SentenceLike


class Fit(NamedTuple):
    grammar: Grammar[Any]
    """With the sample's tokeniser, unless the learner gave it one."""
    rejected: list[Sentence]
    """The positives that it rejects."""
    admitted: list[Sentence]
    """The negatives that it accepts."""

    @classmethod
    def of(cls, grammar: Grammar[Any], sample: Sample, run: Run) -> "Fit":
        """The examples that the learner has left out do not count. A grammar parses a sample only once."""
        fit = grammar.derived(_Parsing(sample, run.jobs))
        rejected = [sentence for sentence in fit.rejected if sentence.text not in run.left_out]
        admitted = [sentence for sentence in fit.admitted if sentence.text not in run.left_out]
        return cls(fit.grammar, rejected, admitted)

    @property
    def errors(self) -> int:
        return len(self.rejected) + len(self.admitted)


def allowed_errors(sample: Sample, run: Run) -> int:
    """How many examples a grammar may get wrong and still fit."""
    return int(run.noise * len(sample))


@dataclass(frozen=True)
class _Parsing:
    sample: Sample
    jobs: int

    def __call__(self, grammar: Grammar[Any]) -> Fit:
        sample = self.sample
        if grammar.tokenizer == WordTokenizer():
            grammar = grammar.replace(tokenizer=sample.tokenizer)
        given: Sequence[SentenceLike] = sample.positive + sample.negative
        if grammar.tokenizer != sample.tokenizer:
            given = [sentence.text for sentence in sample.positive + sample.negative]
        verdicts = grammar.accepts_many(given, jobs=self.jobs)
        count = len(sample.positive)
        rejected = [grammar.sentence(given[at]) for at in range(count) if not verdicts[at]]
        admitted = [grammar.sentence(given[at]) for at in range(count, len(given)) if verdicts[at]]
        return Fit(grammar, rejected, admitted)
