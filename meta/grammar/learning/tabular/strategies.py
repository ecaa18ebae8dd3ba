"""TBL (Sakakibara 2005), ITBL (Unold and Jaworski 2007), and both after pre-reduction, as the thesis describes them.

The thesis is silent on the crossover, the first population and the selection: docs/learners.md says what they are here.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from pydantic import Field

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Shares: TypeAlias = "NDArray[np.float64]"
# The settings in which the four learners differ.
_SymbolDeletion = Annotated[float, Field(ge=0, le=1, description="The weight of deleting symbols.")]
_BlockDeletion = Annotated[float, Field(ge=0, le=1, description="The weight of deleting blocks.")]
_MergeTerminals = Annotated[bool, Field(description="First merge the symbols that stand for the same terminal.")]
_MergeTails = Annotated[bool, Field(description="First merge the symbols that have the same right-hand side.")]


class TBLStrategy(LearnStrategy):
    """Merge the symbols of all parse trees of the examples with a genetic algorithm. For a few short sentences."""

    population: int = Field(16, ge=2, le=100_000)
    """Partitions in a generation."""
    generations: int = Field(1000, ge=0)
    """The most generations in a restart."""
    patience: int = Field(20, ge=1)
    """End a restart after so many generations without a better fitness."""
    restarts: int = Field(4, ge=1)
    """Populations that have the whole table among their random partitions."""
    small_restarts: int = Field(21, ge=0)
    """Populations without it, which go first. They are left out unless symbols or blocks may be deleted."""
    tournament: int = Field(3, ge=1)
    """Partitions that compete to be a parent."""
    elite: int = Field(1, ge=0)
    """The best partitions that pass to the next generation unchanged."""
    crossover: float = Field(0.3, ge=0, le=1)
    """The chance that two parents exchange blocks."""
    mutation: float = Field(1, ge=0, le=1)
    """The chance that a child mutates."""
    moving: float = Field(0.6, gt=0, le=1)
    """The weight, among mutations, of moving symbols to other blocks."""
    merging: float = Field(0.4, ge=0, le=1)
    """The weight of merging blocks."""
    symbol_deletion: _SymbolDeletion = 0
    block_deletion: _BlockDeletion = 0
    c1: float = Field(1, gt=0, allow_inf_nan=False)
    """The weight in the fitness of the share of positives accepted."""
    c2: float = Field(0.01, ge=0, allow_inf_nan=False)
    """The weight of having few blocks."""
    merge_terminals: _MergeTerminals = False
    merge_tails: _MergeTails = False
    prune: bool = True
    """Drop the rules of the result that no positive needs, and inline symbols that have one rule."""
    finalists: int = Field(8, ge=1)
    """Of a restart's smallest partitions that fit, prune so many, and keep the shortest grammar."""
    max_rules: int = Field(100_000, ge=1)
    """Refuse a sample whose table has more rules."""

    def fitness(self, f1: Shares, f2: Shares, f3: Shares) -> Shares:
        """Equation 5.3, of the share of positives accepted, 1 over the number of blocks, and the share of negatives."""
        fitness: Shares = (f3 == 0) * (self.c1 * f1 + self.c2 * f2) / (self.c1 + self.c2)
        return fitness

    def objection(self, sample: Sample) -> str | None:
        from meta.grammar.learning.tabular.table import has_more_rules
        from meta.grammar.learning.thesis import population

        if reason := population.objection(sample.positive, sample.negative):
            return reason
        if has_more_rules(sample, self.max_rules):
            return (
                f"its table would pass the limit of {self.max_rules:,} rules (--max-rules), "
                "as it grows with the fifth power of a sentence's length"
            )
        return None

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.tabular.evolution import grammars

        yield from grammars(self, sample, run)


class ITBLStrategy(TBLStrategy):
    """TBL with a fitness that grades partitions that accept negatives, and mutations that delete symbols and blocks."""

    symbol_deletion: _SymbolDeletion = 0.6
    block_deletion: _BlockDeletion = 0.3
    c3: float = Field(1, gt=0, allow_inf_nan=False)
    """The penalty for the share of negatives accepted."""
    c4: float = Field(1, ge=0, allow_inf_nan=False)
    """The penalty for the share of positives rejected, where a negative is accepted."""

    def fitness(self, f1: Shares, f2: Shares, f3: Shares) -> Shares:
        """Equation 5.5."""
        penalty = (self.c3 * f3 + self.c4 * (1 - f1)) / (self.c3 + self.c4)
        return super().fitness(f1, f2, f3) - (f3 > 0) * penalty


class HTBLStrategy(TBLStrategy):
    """TBL on a table that is first made smaller by merging the symbols that stand for the same string."""

    merge_terminals: _MergeTerminals = True
    merge_tails: _MergeTails = True


class HITBLStrategy(ITBLStrategy):
    """ITBL on a table that is first made smaller by merging the symbols that stand for the same string."""

    merge_terminals: _MergeTerminals = True
    merge_tails: _MergeTails = True
