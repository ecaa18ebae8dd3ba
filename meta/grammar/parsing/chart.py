"""All the trees of an accepted sentence, packed, and the sums over them."""

import itertools
import math
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from meta.core.startup import allowance
from meta.grammar.parsing.binary import FIELD, MASK, ROOT, Floats, Indices, Integers
from meta.grammar.parsing.chart_kernels import INFLOW, Forest, add_expected_uses, fill
from meta.grammar.parsing.weights import Weighings, Weights, logarithms

_ITEMS_A_CALL = 100_000
_CELLS_A_CALL = 2_000
_EXACT_IN_FLOATS = 2**53
_FAR_FROM_UNDERFLOW = 1e-250
_MODULI_BELOW = 1 << 26
"""The product of two residues must be exact in a float."""


class Expectations(NamedTuple):
    """How often each rule, leaf and node is expected in a sentence's tree."""

    log_probability: float
    rules: Floats
    leaves: Floats
    flows: Floats


class Chart:
    def __init__(self, weighings: Weighings, kinds: Indices, items: Integers) -> None:
        self.weighings = weighings
        self.kinds = kinds
        self.grammar = weighings.grammar
        whole = len(kinds) << FIELD
        swapped = items >> 2 * FIELD << 2 * FIELD | (items & MASK) << FIELD | items >> FIELD & MASK
        swapped.sort()
        self.cells = np.concatenate([swapped, self.grammar.nullable_symbols + ((whole | len(kinds)) << FIELD)])
        self.root = int(self.cells.searchsorted(whole | ROOT))
        self.nothing = len(items)
        self.steps = len(self.cells) * (10 + min(len(kinds), 10) + len(self.grammar.rules) // 4)
        """About how much work a pass over the chart is."""
        self._rows = items
        self._first_item = items.searchsorted(np.arange(len(kinds) + 2, dtype=np.int64) << 2 * FIELD)

    def values(self, weights: Weights) -> Floats:
        """For each node, the sum over its trees of the product of their rules' weights."""
        count = len(self._rows)
        values = np.empty(len(self.cells))
        values[count:] = weights.empty
        chart = values, np.empty(count), self._rows, self.cells, self._first_item, np.empty(count, np.uint32)
        rules = *self.grammar.upward, weights.rules
        cuts = [*(self._rows[::_ITEMS_A_CALL] >> 2 * FIELD).tolist(), len(self.kinds)]
        run = allowance.quickest(fill, self.steps)
        with np.errstate(all="ignore"):
            for high, low in itertools.pairwise(reversed(cuts)):
                run(weights.arithmetic, *chart, (low, high), weights.leaves(self.kinds), rules, weights.chains)
        return values

    def total(self, weights: Weights) -> float:
        return float(self.values(weights)[self.root])

    def log_probability(self) -> float:
        return float(self._log_values()[self.root])

    def _log_values(self) -> Floats:
        # Plain sums are many times faster. What underflow takes from a total this large is far below rounding.
        values = self.values(self.weighings.probability)
        if values[self.root] > _FAR_FROM_UNDERFLOW:
            return logarithms(values)
        return self.values(self.weighings.log_probability)

    def count(self) -> int | float:
        """Beyond what floats hold exactly, the count is put together from its remainders modulo primes."""
        total = self.total(self.weighings.count)
        if total < _EXACT_IN_FLOATS:
            return int(total)
        magnitude = self.total(self.weighings.log_count)
        if magnitude == math.inf:
            return math.inf
        count, modulus = 0, 1
        for prime in _primes():
            remainder = int(self.total(self.weighings.count_modulo(prime)))
            count += modulus * ((remainder - count) * pow(modulus, -1, prime) % prime)
            modulus *= prime
            if math.log(modulus) > magnitude + 1:
                break
        return count

    def expectations(self, negligible: float) -> Expectations:
        weights, values = self.weighings.log_probability, self._log_values()
        leaves = weights.leaves(self.kinds)
        rule_uses, leaf_uses, flows = np.zeros(len(weights.rules)), np.zeros(len(leaves[3])), np.zeros((4, len(values)))
        flows[INFLOW, self.root] = values[self.root] > -math.inf
        order = np.sort(self._spans ^ MASK) ^ MASK
        tables = self.forest, leaves, weights.rules, weights.chains, values
        run = allowance.quickest(add_expected_uses, 10 * self.steps)
        for low in range(0, len(order), _CELLS_A_CALL):
            run(*tables, order[low : low + _CELLS_A_CALL], negligible, (rule_uses, leaf_uses, flows))
        return Expectations(float(values[self.root]), rule_uses, leaf_uses, flows)

    @cached_property
    def forest(self) -> Forest:
        spans = self._spans[:-1]
        by_end = np.sort((spans & MASK) << FIELD | spans >> FIELD)
        return self.cells, by_end, *self.grammar.by_head, np.full((3, self.grammar.symbol_count), -1, np.int64)

    @cached_property
    def _spans(self) -> Integers:
        spans = self.cells >> FIELD
        return np.append(spans[:-1][spans[:-1] != spans[1:]], spans[-1])


def _primes() -> Iterator[int]:
    divisors = np.arange(3, math.isqrt(_MODULI_BELOW) + 1, 2)
    return (number for number in range(_MODULI_BELOW - 1, 0, -2) if (number % divisors).all())
