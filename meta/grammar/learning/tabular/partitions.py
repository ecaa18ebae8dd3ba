"""Partitions of a table's nonterminals, the operators that breed them, and the grammars that they stand for.

A partition gives each nonterminal the number of its block (group number encoding), or DELETED. The operators draw from
the process-wide generator, as DEAP's own do.
"""

import bisect
import random
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from deap import base
from numpy.typing import NDArray

from meta.grammar.learning.thesis.population import NOTHING, ROOT, Rows, SentenceBatch, spelt, with_empty_sentence
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal, Symbol

Blocks: TypeAlias = NDArray[np.int32]
Mutation: TypeAlias = Callable[[Blocks, list[int], list[int]], None]

DELETED = -1


class Fitness(base.Fitness):  # type: ignore[misc]
    weights = (1.0,)


class Partition:
    def __init__(self, blocks: Blocks) -> None:
        self.blocks = blocks
        self.fitness = Fitness()

    def clone(self) -> "Partition":
        twin = Partition(self.blocks.copy())
        twin.fitness.wvalues = self.fitness.wvalues
        return twin

    def some_block(self) -> int:
        """The block of a random symbol."""
        alive = self.blocks[self.blocks != DELETED]
        return int(alive[int(random.random() * len(alive))]) if len(alive) else 0


def random_partition(symbols: int, may_delete: bool) -> Partition:
    """Nobody knows how many blocks the language needs, or how wide its symbols are, so every scale is as likely."""
    kept = round(symbols ** random.uniform(0.3, 1)) if may_delete else symbols
    count = max(1, round(kept ** random.uniform(0.3, 1)))
    blocks = np.full(symbols, DELETED, np.int32)
    gaps = [DELETED] * ((count + 1) // 2) if may_delete else []
    blocks[:kept] = random.choices([*range(count), *gaps], k=kept)
    return Partition(blocks)


def cross(one: Partition, other: Partition) -> tuple[Partition, Partition]:
    """Structural crossover: of a block from each parent, one child gets the union and the other the intersection."""
    block = one.some_block()
    mine, theirs = one.blocks == block, other.blocks == other.some_block()
    one.blocks[theirs] = block
    other.blocks[mine & theirs] = np.bincount(other.blocks[~(mine & theirs)] + 1, minlength=len(mine) + 1)[1:].argmin()
    return one, other


def mutate(partition: Partition, operators: Sequence[Mutation], weights: Sequence[float]) -> tuple[Partition]:
    """Apply one operator, mostly to one symbol but now and then to many: a large table would take too long."""
    alive = (partition.blocks != DELETED).nonzero()[0].tolist()
    if not alive:
        return (random_partition(len(partition.blocks), may_delete=True),)
    chosen = random.choices(alive, k=int(len(alive) ** random.random() ** 3))
    random.choices(operators, weights)[0](partition.blocks, chosen, alive)
    return (partition,)


def move_symbols(blocks: Blocks, chosen: list[int], alive: list[int]) -> None:
    """Any symbol, deleted or not, may join a chosen one, or now and then a block that is likely to be new."""
    for symbol in chosen:
        # Narrow symbols come first, and are favoured because all others rest on them.
        moved = int((len(blocks) + 1) ** random.random()) - 1
        blocks[moved] = blocks[symbol] if random.random() < 0.8 else random.randrange(len(blocks))


def merge_blocks(blocks: Blocks, chosen: list[int], alive: list[int]) -> None:
    """Symbols that are near in the order derive strings of like length and context, and are favoured as partners."""
    for symbol in chosen[:8]:
        partner = alive[bisect.bisect_left(alive, symbol) - int(len(alive) ** random.random())]
        blocks[blocks == blocks[symbol]] = blocks[partner]


def delete_symbols(blocks: Blocks, chosen: list[int], alive: list[int]) -> None:
    blocks[chosen] = DELETED


def delete_blocks(blocks: Blocks, chosen: list[int], alive: list[int]) -> None:
    doomed = np.zeros(len(blocks) + 1, np.bool_)
    doomed[blocks[chosen]] = True
    blocks[doomed[blocks]] = DELETED


class Quotients:
    """A table and its sample, packed so that the quotient by a partition needs no `Grammar`."""

    def __init__(self, table: Grammar[Any], sample: Sample) -> None:
        self.known = (NonTerminal("S"), *table.terminals)
        rules = [rule for rule in table.rules if rule.tail]
        self._has_empty = len(rules) < len(table.rules)
        texts: dict[Symbol, tuple[str, ...]] = {terminal: (terminal.name,) for terminal in table.terminals}
        for rule in rules:
            texts[rule.left] = sum((texts[symbol] for symbol in rule.tail), ())
        heads = sorted(texts.keys() - set(table.terminals), key=lambda head: (len(texts[head]), texts[head], head.name))
        self.symbols = len(heads)
        numbers = {symbol: number for number, symbol in enumerate([*self.known, *heads])}
        rows = [[*(numbers[symbol] for symbol in rule.head + rule.tail), NOTHING][:3] for rule in rules]
        rows += [[ROOT, numbers[start], NOTHING] for start in table.starts if start in numbers]
        self._rows = np.array(rows, np.intp).reshape(-1, 3)
        self.size = len(rows)
        self.positive = SentenceBatch(sample.positive, table.terminals)
        self.negative = SentenceBatch(sample.negative, table.terminals)

    def rules(self, blocks: Blocks) -> Rows:
        """The quotient by each of several partitions."""
        first = len(self.known)
        names = np.empty((len(blocks), first + self.symbols), np.int32)
        names[:, :first] = np.arange(first)
        names[:, first:] = np.where(blocks == DELETED, DELETED, blocks + first)
        return names.take(self._rows, axis=1)

    def distinct_rules(self, blocks: Blocks) -> Rows:
        """The quotient by one partition, with the rules first that stand for most of the table's."""
        rules = self.rules(blocks[None])[0]
        rules, counts = np.unique(rules[(rules != DELETED).all(axis=1)], axis=0, return_counts=True)
        return rules[np.argsort(-counts, kind="stable")]

    def grammar(self, rules: Rows, inline: bool) -> Grammar[Any]:
        grammar = Grammar(spelt(rules, self.known, inline))
        return with_empty_sentence(grammar) if self._has_empty else grammar
