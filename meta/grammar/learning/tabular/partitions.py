"""Partitions of a table's nonterminals, the operators that breed them, and the grammars that they stand for.

A partition gives each nonterminal the number of its block (group number encoding), or DELETED. The operators draw from
the process-wide generator, as DEAP's own do.
"""

import random
from typing import Any, TypeAlias

import numpy as np
from deap import base
from numpy.typing import NDArray

from meta.grammar.learning.population import NOTHING, ROOT, Batch, Rows, spelt, with_empty_sentence
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal

Blocks: TypeAlias = NDArray[np.int32]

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


def random_partition(symbols: int) -> Partition:
    """Into a number of blocks whose logarithm is uniform: nobody knows how many the language needs."""
    count = int((symbols + 1) ** random.random())
    return Partition(np.array(random.choices(range(count), k=symbols), np.int32))


def cross(one: Partition, other: Partition) -> tuple[Partition, Partition]:
    """Structural crossover: of a block from each parent, one child gets the union and the other the intersection."""
    block = one.some_block()
    mine, theirs = one.blocks == block, other.blocks == other.some_block()
    one.blocks[theirs] = block
    other.blocks[mine & theirs] = np.bincount(other.blocks[~(mine & theirs)] + 1, minlength=len(mine) + 1)[1:].argmin()
    return one, other


def mutate(partition: Partition, move: float, delete_symbol: float, delete_block: float) -> tuple[Partition]:
    """With these chances: move symbols to other symbols' blocks, delete symbols, delete blocks."""
    blocks = partition.blocks
    alive = (blocks != DELETED).nonzero()[0]
    if not len(alive):
        return (random_partition(len(blocks)),)
    if random.random() < move:
        for other in _some(alive):
            # Narrow symbols come first and are favoured, as the wide ones are built on them.
            blocks[int(random.random() ** 2 * len(blocks))] = blocks[other]
    if random.random() < delete_symbol:
        blocks[_some(alive)] = DELETED
    if random.random() < delete_block:
        doomed = np.zeros(len(blocks) + 1, np.bool_)
        doomed[blocks[_some(alive)]] = True
        blocks[doomed[blocks]] = DELETED
    return (partition,)


def _some(symbols: NDArray[np.intp]) -> list[int]:
    """Mostly one, but now and then many: a large table would otherwise take a generation for each of its symbols."""
    return random.choices(symbols.data, k=int(len(symbols) ** random.random() ** 3))


class Quotients:
    """A table and its sample, packed so that the quotient by a partition needs no `Grammar`."""

    def __init__(self, table: Grammar[Any], sample: Sample) -> None:
        self.known = (NonTerminal("S"), *table.terminals)
        rules = [rule for rule in table.rules if rule.tail]
        self._has_empty = len(rules) < len(table.rules)
        widths: dict[Any, int] = dict.fromkeys(table.terminals, 1)
        for rule in rules:
            widths[rule.left] = sum(widths[symbol] for symbol in rule.tail)
        heads = sorted(dict.fromkeys(rule.left for rule in rules), key=widths.__getitem__)
        self.symbols = len(heads)
        numbers = {symbol: number for number, symbol in enumerate([*self.known, *heads])}
        rows = [[*(numbers[symbol] for symbol in rule.head + rule.tail), NOTHING][:3] for rule in rules]
        rows += [[ROOT, numbers[start], NOTHING] for start in table.starts if start in numbers]
        self._rows = np.array(rows, np.intp).reshape(-1, 3)
        self.size = len(rows)
        self.positive = Batch(sample.positive, table.terminals)
        self.negative = Batch(sample.negative, table.terminals)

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
