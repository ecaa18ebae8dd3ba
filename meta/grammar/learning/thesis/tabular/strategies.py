"""TBL (Sakakibara 2005), ITBL (Unold and Jaworski 2007), and both after pre-reduction, as the thesis describes them.

The thesis is silent on the crossover, the first population and the selection: docs/learners.md says what they are here.
"""

import contextlib
import functools
import math
import random
import threading
from collections.abc import Iterator
from typing import Annotated, Any, TypeAlias

import numpy as np
from deap import algorithms, base, tools
from numpy.typing import NDArray
from pydantic import Field

from meta.grammar.learning.thesis import population
from meta.grammar.learning.thesis.population import Population, needed_rules, written_length
from meta.grammar.learning.thesis.tabular.partitions import (
    Blocks,
    Partition,
    Quotients,
    cross,
    delete_blocks,
    delete_symbols,
    merge_blocks,
    move_symbols,
    mutate,
    random_partition,
)
from meta.grammar.learning.thesis.tabular.table import (
    has_more_rules,
    merge_equal_tails,
    merge_terminal_heads,
    primitive_grammar,
)
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import GRACE_SECONDS, LearnStrategy
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample

Shares: TypeAlias = NDArray[np.float64]
History: TypeAlias = dict[str, list[float]]
# The settings in which the four learners differ.
_SymbolDeletion = Annotated[float, Field(ge=0, le=1, description="The weight of deleting symbols.")]
_BlockDeletion = Annotated[float, Field(ge=0, le=1, description="The weight of deleting blocks.")]
_MergeTerminals = Annotated[bool, Field(description="First merge the symbols that stand for the same terminal.")]
_MergeTails = Annotated[bool, Field(description="First merge the symbols that have the same right-hand side.")]

_RULES_PER_CALL = 200_000
"""Bounds the memory for a population's quotients, and the time until the deadline is looked at."""
_RANDOM_LOCK = threading.Lock()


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
        return np.where(f3 > 0, 0, (self.c1 * f1 + self.c2 * f2) / (self.c1 + self.c2))

    def objection(self, sample: Sample) -> str | None:
        if reason := population.objection(sample.positive, sample.negative):
            return reason
        if has_more_rules(sample, self.max_rules):
            return (
                f"its table would pass the limit of {self.max_rules:,} rules (--max-rules), "
                "as it grows with the fifth power of a sentence's length"
            )
        return None

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        table = primitive_grammar(sample)
        table = merge_terminal_heads(table) if self.merge_terminals else table
        table = merge_equal_tails(table) if self.merge_tails else table
        quotients = Quotients(table, sample)
        if not quotients.symbols:  # the empty sentence alone
            yield table
            return
        histories: list[History] = []
        run.account.update({"table symbols": quotients.symbols, "table rules": len(table.rules), "history": histories})
        shortest = math.inf
        numbers = range(-self.small_restarts if self._may_delete else 0, self.restarts)
        restart = functools.partial(self._restart, quotients, run.deadline, run.seed)
        for grammar, history in run.map(restart, numbers):
            histories.append(history)
            if grammar is not None and written_length(grammar) < shortest:
                shortest = written_length(grammar)
                yield grammar
            run.progress(f"restart {len(histories)} of {len(numbers)}")
            if run.expired:
                break
        if shortest == math.inf:
            yield table

    @property
    def _may_delete(self) -> bool:
        return bool(self.symbol_deletion or self.block_deletion)

    def _restart(
        self, quotients: Quotients, deadline: Deadline, seed: int, number: int
    ) -> tuple[Grammar[Any] | None, History]:
        chance = random.Random(f"{seed} {number}")
        with _drawing_from(chance):
            partitions = [random_partition(quotients.symbols, self._may_delete) for _ in range(self.population)]
        fitting = {}
        # The table itself always fits, and so crowds out the small partitions that might have grown into the language.
        if number >= 0:
            partitions[0] = Partition(np.arange(quotients.symbols, dtype=np.int32))
            fitting[quotients.symbols] = partitions[0].blocks
        history = self._evolve(partitions, fitting, quotients, deadline, chance)
        smallest = [fitting[size] for size in sorted(fitting)[: self.finalists]]
        if not smallest:
            return None, history
        if not self.prune:
            return quotients.grammar(quotients.distinct_rules(smallest[0]), inline=False), history
        # Normal form spends blocks on terminals and on parts of rules, so the fewest need not read the simplest.
        pruning = Deadline(deadline.remaining + GRACE_SECONDS / 3)
        grammars = (
            quotients.grammar(needed_rules(quotients.distinct_rules(blocks), quotients.positive, pruning), inline=True)
            for blocks in smallest
            if blocks is smallest[0] or not deadline.expired
        )
        return min(grammars, key=written_length), history

    def _evolve(
        self,
        partitions: list[Partition],
        fitting: dict[int, Blocks],
        quotients: Quotients,
        deadline: Deadline,
        chance: random.Random,
    ) -> History:
        """Breed, and keep in `fitting` a partition that fits the sample for each number of blocks that was met."""
        toolbox = base.Toolbox()
        toolbox.register("clone", Partition.clone)
        toolbox.register("mate", cross)
        operators = move_symbols, merge_blocks, delete_symbols, delete_blocks
        weights = self.moving, self.merging, self.symbol_deletion, self.block_deletion
        toolbox.register("mutate", mutate, operators=operators, weights=weights)
        statistics = tools.Statistics(lambda partition: partition.fitness.wvalues[0])
        statistics.register("best", max)
        statistics.register("mean", lambda values: sum(values) / len(values))
        logbook = tools.Logbook()

        record, improved = -np.inf, 0
        step = max(1, _RULES_PER_CALL // quotients.size)
        for generation in range(self.generations):
            for first in range(0, len(partitions), step):
                if not deadline.expired:
                    fitting |= self._evaluate(partitions[first : first + step], quotients)
            if deadline.expired:
                break
            logbook.record(blocks=min(fitting, default=quotients.symbols), **statistics.compile(partitions))
            if logbook[-1]["best"] > record:
                record, improved = logbook[-1]["best"], generation
            if generation - improved >= self.patience:
                break
            with _drawing_from(chance):
                elite = tools.selBest(partitions, min(self.elite, self.population - 1))
                parents = tools.selTournament(partitions, self.population - len(elite), self.tournament)
                partitions = elite + algorithms.varAnd(parents, toolbox, self.crossover, self.mutation)

        return {name: [round(value, 6) for value in logbook.select(name)] for name in ("best", "mean", "blocks")}

    def _evaluate(self, partitions: list[Partition], quotients: Quotients) -> dict[int, Blocks]:
        """Give each its fitness. Returns those that fit the sample, by their number of blocks."""
        blocks = np.array([partition.blocks for partition in partitions])
        rules = Population(quotients.rules(blocks))
        used = np.zeros((len(blocks), quotients.symbols + 1), np.bool_)
        used[np.arange(len(blocks))[:, None], blocks] = True
        sizes = used[:, :-1].sum(axis=1)  # DELETED marks the last column
        # Merging alone loses no sentence.
        f1 = quotients.positive.accepted(rules) / quotients.positive.size if used[:, -1].any() else np.ones(len(sizes))
        f3 = quotients.negative.accepted(rules) / max(1, quotients.negative.size)
        f2 = np.where(sizes, 1 / np.maximum(sizes, 1), 0)
        for partition, value in zip(partitions, self.fitness(f1, f2, f3).tolist(), strict=True):
            partition.fitness.wvalues = (value,)
        return {int(sizes[row]): partitions[row].blocks for row in np.flatnonzero((f1 == 1) & (f3 == 0))}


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
        return np.where(f3 > 0, -penalty, super().fitness(f1, f2, f3))


class HTBLStrategy(TBLStrategy):
    """TBL on a table that is first made smaller by merging the symbols that stand for the same string."""

    merge_terminals: _MergeTerminals = True
    merge_tails: _MergeTails = True


class HITBLStrategy(ITBLStrategy):
    """ITBL on a table that is first made smaller by merging the symbols that stand for the same string."""

    merge_terminals: _MergeTerminals = True
    merge_tails: _MergeTails = True


@contextlib.contextmanager
def _drawing_from(chance: random.Random) -> Iterator[None]:
    # DEAP draws from the process-wide generator, so restarts take turns and leave it as they found it.
    with _RANDOM_LOCK:
        saved = random.getstate()
        random.setstate(chance.getstate())
        try:
            yield
        finally:
            chance.setstate(random.getstate())
            random.setstate(saved)
