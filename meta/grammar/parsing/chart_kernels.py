"""The one chart recurrence, and the walks down a chart that it has filled.

A chart holds only the items that a recogniser found useful: `rows` sorted by (start, symbol, end), and `cells` by
(start, end, symbol). A node is a number: that of a symbol stands for the symbol deriving the empty sentence, and
those after the symbols for the items of `rows`.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import HEAD, LEFT, NOTHING, RIGHT, RULE, Floats, Indices
from meta.grammar.parsing.cyk_kernels import FIELD

Integers: TypeAlias = NDArray[np.int64]
Leaves: TypeAlias = tuple[Indices, Indices, Indices, Floats]
"""The kinds of the tokens, then the lexicon's `first` and `symbols`, and a weight for each leaf."""
Forest: TypeAlias = tuple[Integers, Integers, Indices, Indices, NDArray[np.bool_]]
"""`rows`; the spans that hold items, sorted by (end, start); the rules by head; and which symbols are nullable."""

MASK = (1 << FIELD) - 1
MAX_PLUS, SUM_PRODUCT, LOG_SUM = 0, 1, 2
"""The arithmetics of the recurrence. Any greater number stands for sums and products modulo that number."""
TOKEN = -1
"""Stands for both children in the edge of a leaf."""


@kernel(inline="always")
def _times(arithmetic: int, a: float, b: float) -> float:
    if arithmetic == MAX_PLUS or arithmetic == LOG_SUM:  # noqa: PLR1714
        return a + b
    return a * b if arithmetic == SUM_PRODUCT else a * b - np.floor(a * b / arithmetic) * arithmetic


@kernel(inline="always")
def _plus(arithmetic: int, a: float, b: float) -> float:
    if arithmetic == SUM_PRODUCT:
        return a + b
    if arithmetic > LOG_SUM:
        return a + b - (arithmetic if a + b >= arithmetic else 0)
    high, low = (a if a > b else b), (b if a > b else a)
    return high if arithmetic == MAX_PLUS or not low > high - 40 else high + math.log1p(math.exp(low - high))


@kernel
def fill(
    arithmetic: int,
    values: Floats,
    rows: Integers,
    cells: Integers,
    first_item: Integers,
    row_end: Indices,
    starts: tuple[int, int],
    leaves: Leaves,
    rules: tuple[Indices, Indices, Floats],
    chains: tuple[Indices, Indices, Floats],
) -> None:
    """Give a value to each item that begins in the range `starts`, those further right being done.

    value(A, i, j) is the sum over A -> B C and k of weight · value(B, i, k) · value(C, k, j), closed under the chains
    of unit rules. The innermost loop runs along j, where both the values read and those written lie side by side.
    """
    kinds, leaf_first, leaf_symbols, leaf_weights = leaves
    first, steps, weights = rules
    chain_first, chain_heads, chain_weights = chains
    zero = -np.inf if arithmetic == MAX_PLUS or arithmetic == LOG_SUM else 0.0  # noqa: PLR1714
    symbols, positions = len(first) - 1, len(kinds) + 1
    most_rows = 0
    for start in range(starts[0], starts[1]):
        count = 0
        for item in range(first_item[start + 1] - 1, first_item[start] - 1, -1):
            same = item + 1 < len(rows) and rows[item] >> FIELD == rows[item + 1] >> FIELD
            row_end[item] = row_end[item + 1] if same else item + 1
            count += not same
        most_rows = max(most_rows, count)
    sums = np.empty((most_rows + 1) * positions)
    line = np.zeros(symbols, np.uint64)  # where a symbol's sums are; those of absent symbols go to a spare line
    row_of = np.zeros((symbols, 2), np.uint32)
    bare = np.empty(symbols)
    live = np.empty(len(steps), np.uint32)
    live_range = np.zeros((symbols, 2), np.uint32)
    for start in range(starts[1] - 1, starts[0] - 1, -1):
        low, high = first_item[start], first_item[start + 1]
        used = 0
        for item in range(low, high):
            symbol = rows[item] >> FIELD & MASK
            if not line[symbol]:
                used += positions
                line[symbol] = used
            sums[used + (rows[item] & MASK)] = zero
        item, used = low, 0
        while item < high:
            symbol = rows[item] >> FIELD & MASK
            live_range[symbol, 0] = used
            for step in range(first[symbol], first[symbol + 1]):
                live[used] = step
                used += line[steps[step, HEAD]] != 0 and steps[step, RIGHT] != NOTHING
            live_range[symbol, 1] = used
            item = np.int64(row_end[item])
        for leaf in range(leaf_first[kinds[start]], leaf_first[kinds[start] + 1]):
            sums[line[leaf_symbols[leaf]] + np.uint64(start + 1)] = leaf_weights[leaf]
        cell = low
        while cell < high:
            split = cells[cell] >> FIELD & MASK
            here = np.uint64(split)
            stop = cell
            while stop < high and cells[stop] >> FIELD & MASK == split:
                bare[stop - cell] = sums[line[cells[stop] & MASK] + here]
                stop += 1
            for item in range(cell, stop):
                if bare[item - cell] != zero:
                    for chain in range(chain_first[cells[item] & MASK], chain_first[(cells[item] & MASK) + 1]):
                        place = line[chain_heads[chain]] + here
                        gain = _times(arithmetic, bare[item - cell], chain_weights[chain])
                        sums[place] = _plus(arithmetic, sums[place], gain)
            item = right_low = first_item[split]
            right_high = first_item[split + 1]
            while item < right_high:
                symbol = rows[item] >> FIELD & MASK
                row_of[symbol, 0], row_of[symbol, 1] = item, row_end[item]
                item = np.int64(row_end[item])
            for item in range(cell, stop):
                left = cells[item] & MASK
                value = sums[line[left] + here]
                for candidate in range(live_range[left, 0], live_range[left, 1]):
                    step = live[candidate]
                    right = steps[step, RIGHT]
                    if right_low <= row_of[right, 0] < right_high:
                        target = line[steps[step, HEAD]]
                        factor = _times(arithmetic, value, weights[steps[step, RULE]])
                        for other in range(row_of[right, 0], row_of[right, 1]):
                            place = target + np.uint64(rows[other] & MASK)
                            sums[place] = _plus(arithmetic, sums[place], _times(arithmetic, factor, values[other]))
            cell = stop
        for item in range(low, high):
            values[item] = sums[line[rows[item] >> FIELD & MASK] + np.uint64(rows[item] & MASK)]
        for item in range(low, high):
            line[rows[item] >> FIELD & MASK] = 0
