"""The genetic algorithm (Sakakibara 2005) that seeks a good partition of the table's symbols, with restarts."""

import contextlib
import functools
import math
import random
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from deap import algorithms, base, tools

from meta.grammar.learning.tabular.partitions import (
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
from meta.grammar.learning.tabular.table import (
    merge_equal_tails,
    merge_terminal_heads,
    primitive_grammar,
)
from meta.grammar.learning.thesis.population import PackedGrammars, needed_rules, written_length
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import GRACE_SECONDS
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample

if TYPE_CHECKING:
    from meta.grammar.learning.tabular.strategies import TBLStrategy

History: TypeAlias = dict[str, list[float]]

_RULES_PER_CALL = 200_000
"""Bounds the memory for a population's quotients, and the time until the deadline is looked at."""
_RANDOM_LOCK = threading.Lock()


def grammars(settings: "TBLStrategy", sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
    table = primitive_grammar(sample)
    table = merge_terminal_heads(table) if settings.merge_terminals else table
    table = merge_equal_tails(table) if settings.merge_tails else table
    quotients = Quotients(table, sample)
    if not quotients.symbols:  # the empty sentence alone
        yield table
        return
    histories: list[History] = []
    run.account.update({"table symbols": quotients.symbols, "table rules": len(table.rules), "history": histories})
    shortest = math.inf
    numbers = range(-settings.small_restarts if _may_delete(settings) else 0, settings.restarts)
    restart = functools.partial(_restart, settings, quotients, run.deadline, run.seed)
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


def _may_delete(settings: "TBLStrategy") -> bool:
    return bool(settings.symbol_deletion or settings.block_deletion)


def _restart(
    settings: "TBLStrategy", quotients: Quotients, deadline: Deadline, seed: int, number: int
) -> tuple[Grammar[Any] | None, History]:
    rng = random.Random(f"{seed} {number}")
    with _drawing_from(rng):
        partitions = [random_partition(quotients.symbols, _may_delete(settings)) for _ in range(settings.population)]
    fitting = {}
    # The table itself always fits, and so crowds out the small partitions that might have grown into the language.
    if number >= 0:
        partitions[0] = Partition(np.arange(quotients.symbols, dtype=np.int32))
        fitting[quotients.symbols] = partitions[0].blocks
    history = _evolve(settings, partitions, fitting, quotients, deadline, rng)
    smallest = [fitting[size] for size in sorted(fitting)[: settings.finalists]]
    if not smallest:
        return None, history
    if not settings.prune:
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
    settings: "TBLStrategy",
    partitions: list[Partition],
    fitting: dict[int, Blocks],
    quotients: Quotients,
    deadline: Deadline,
    rng: random.Random,
) -> History:
    """Breed, and keep in `fitting` a partition that fits the sample for each number of blocks that was met."""
    toolbox = base.Toolbox()
    toolbox.register("clone", Partition.clone)
    toolbox.register("mate", cross)
    operators = move_symbols, merge_blocks, delete_symbols, delete_blocks
    weights = settings.moving, settings.merging, settings.symbol_deletion, settings.block_deletion
    toolbox.register("mutate", mutate, operators=operators, weights=weights)
    statistics = tools.Statistics(lambda partition: partition.fitness.wvalues[0])
    statistics.register("best", max)
    statistics.register("mean", lambda values: sum(values) / len(values))
    logbook = tools.Logbook()

    record, improved = -np.inf, 0
    step = max(1, _RULES_PER_CALL // quotients.size)
    for generation in range(settings.generations):
        for first in range(0, len(partitions), step):
            if not deadline.expired:
                fitting |= _evaluate(settings, partitions[first : first + step], quotients)
        if deadline.expired:
            break
        logbook.record(blocks=min(fitting, default=quotients.symbols), **statistics.compile(partitions))
        if logbook[-1]["best"] > record:
            record, improved = logbook[-1]["best"], generation
        if generation - improved >= settings.patience:
            break
        with _drawing_from(rng):
            elite = tools.selBest(partitions, min(settings.elite, settings.population - 1))
            parents = tools.selTournament(partitions, settings.population - len(elite), settings.tournament)
            partitions = elite + algorithms.varAnd(parents, toolbox, settings.crossover, settings.mutation)

    return {name: [round(value, 6) for value in logbook.select(name)] for name in ("best", "mean", "blocks")}


def _evaluate(settings: "TBLStrategy", partitions: list[Partition], quotients: Quotients) -> dict[int, Blocks]:
    """Give each its fitness. Returns those that fit the sample, by their number of blocks."""
    blocks = np.array([partition.blocks for partition in partitions])
    rules = PackedGrammars(quotients.rules(blocks))
    used = np.zeros((len(blocks), quotients.symbols + 1), np.bool_)
    used[np.arange(len(blocks))[:, None], blocks] = True
    sizes = used[:, :-1].sum(axis=1)  # DELETED marks the last column
    # Merging alone loses no sentence.
    f1 = quotients.positive.accepted(rules) / quotients.positive.size if used[:, -1].any() else np.ones(len(sizes))
    f3 = quotients.negative.accepted(rules) / max(1, quotients.negative.size)
    f2 = np.where(sizes, 1 / np.maximum(sizes, 1), 0)
    for partition, value in zip(partitions, settings.fitness(f1, f2, f3).tolist(), strict=True):
        partition.fitness.wvalues = (value,)
    return {int(sizes[row]): partitions[row].blocks for row in np.flatnonzero((f1 == 1) & (f3 == 0))}


@contextlib.contextmanager
def _drawing_from(rng: random.Random) -> Iterator[None]:
    # DEAP draws from the process-wide generator, so restarts take turns and leave it as they found it.
    with _RANDOM_LOCK:
        saved = random.getstate()
        random.setstate(rng.getstate())
        try:
            yield
        finally:
            rng.setstate(random.getstate())
            random.setstate(saved)
