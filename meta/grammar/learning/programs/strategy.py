"""The learner of raw text without an oracle."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pydantic import Field

from meta.core.code_tokenizer import CodeTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample


class ProgramsStrategy(LearnStrategy):
    """Find the token classes of programs, data or markup, and an operator-precedence grammar over them."""

    uses: ClassVar[frozenset[str]] = frozenset({"noise"})

    patience: float = Field(1.0, gt=0)
    """How long to go on without a gain, as a multiple of the usual."""

    def objection(self, sample: Sample) -> str | None:
        return None if isinstance(sample.tokenizer, CodeTokenizer) else "it reads raw text, with code as tokens"

    def suitability(self, sample: Sample, run: Run) -> float:
        return 0 if self.objection(sample) else 0.5

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.programs.search import search

        return search(sample, run, self.patience)
