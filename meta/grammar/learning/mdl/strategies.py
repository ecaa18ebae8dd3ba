"""The learners that share the search of this package. They differ in where its restarts begin."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from meta.core.code_tokenizer import CodeTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample

if TYPE_CHECKING:
    from meta.grammar.learning.mdl.attempt import Initializer


class SearchingStrategy(LearnStrategy):
    uses: ClassVar[frozenset[str]] = frozenset({"start", "noise"})

    patience: float = Field(1.0, gt=0)
    """How long to go on without a gain, as a multiple of the usual."""

    @abstractmethod
    def restarts(self, round: int) -> Sequence["Initializer"]:
        """What finds the first hypotheses of that round, counted from 0."""

    def objection(self, sample: Sample) -> str | None:
        from meta.grammar.learning.mdl.search import objection

        return objection(sample)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.mdl.search import Search

        yield from Search(sample, run, self.restarts, self.patience)


class CompressionStrategy(SearchingStrategy):
    """Start from a rule for each example, and edit the rules so that they and the examples take least to write."""

    def restarts(self, round: int) -> Sequence["Initializer"]:
        from meta.grammar.learning.mdl.initializers import from_brackets, from_examples

        return [from_examples, from_brackets]


class MDLStrategy(SearchingStrategy):
    """Search for the minimum description length, from the starts of compression, contrastive and edsm at once."""

    def suitability(self, sample: Sample, run: Run) -> float:
        # The tokens of raw text are too many to be terminals, unless a given grammar has classes for them.
        is_raw = isinstance(sample.tokenizer, CodeTokenizer)
        return 0 if is_raw and not run.start else 0.5

    def restarts(self, round: int) -> Sequence["Initializer"]:
        from meta.grammar.learning.mdl.initializers import all_restarts

        return all_restarts(round)
