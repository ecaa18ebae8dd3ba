"""The one chart recurrence, and the walks down a chart that it has filled.

A chart holds only the items that a recogniser found useful, twice: `rows` is sorted by (start, symbol, end) and
`cells` by (start, end, symbol). A node is a place in `cells`. The last cell, from the sentence's end to its end,
holds the symbols that derive the empty sentence, wherever they do.
"""

import math
from typing import TypeAlias

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import FIELD, HEAD, LEFT, MASK, NOTHING, RIGHT, RULE, Floats, Indices, Integers

Leaves: TypeAlias = tuple[Indices, Indices, Indices, Floats]
"""The kinds of the tokens, then the lexicon's `first` and `symbols`, and a weight for each leaf."""
Weighted: TypeAlias = tuple[Indices, Indices, Floats]
"""An index of rules or chains, and their weights."""
Forest: TypeAlias = tuple[Integers, Integers, Indices, Indices, Integers]
"""`cells`; their spans, sorted by (end, start); the rules by head; and room for three nodes a symbol."""

MAX_PLUS, LOG_SUM, SUM_PRODUCT = 0, 1, 2
"""The arithmetics, those on logarithms first. Any greater number stands for sums and products modulo itself."""
INFLOW, USES, AS_LEAF, DEPTH = range(4)
"""A node's flows are how often it is expected: as the child of a node in another cell; at all; right above its token;
and once for each node above it in its own cell."""


@kernel(inline="always")
def _times(arithmetic: int, a: float, b: float) -> float:
    if arithmetic < SUM_PRODUCT:
        return a + b
    return a * b if arithmetic == SUM_PRODUCT else a * b - np.floor(a * b / arithmetic) * arithmetic


@kernel(inline="always")
def _plus(arithmetic: int, a: float, b: float) -> float:
    if arithmetic == SUM_PRODUCT:
        return a + b
    if arithmetic > SUM_PRODUCT:
        return a + b - (arithmetic if a + b >= arithmetic else 0)
    high, low = (a if a > b else b), (b if a > b else a)
    return high if arithmetic == MAX_PLUS or not low > high - 40 else high + math.log1p(math.exp(low - high))


@kernel
def fill(
    arithmetic: int,
    values: Floats,
    row_values: Floats,
    rows: Integers,
    cells: Integers,
    first_item: Integers,
    row_end: Indices,
    starts: tuple[int, int],
    leaves: Leaves,
    rules: Weighted,
    chains: Weighted,
) -> None:
    """Give a value to each item that begins in the range `starts`, those further right being done.

    value(A, i, j) is the sum over A -> B C and k of weight · value(B, i, k) · value(C, k, j), closed under the chains
    of unit rules. The innermost loop runs along j, where both the values read and those written lie side by side.
    """
    kinds, leaf_first, leaf_symbols, leaf_weights = leaves
    first, steps, weights = rules
    chain_first, chain_heads, chain_weights = chains
    zero = -np.inf if arithmetic < SUM_PRODUCT else 0.0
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
    live = np.empty((len(steps), 2), np.uint64)  # the right child and line of each rule whose head is in this row
    live_weights = np.empty(len(steps))
    met = np.empty(len(steps), np.uint32)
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
                live[used, 0], live[used, 1] = steps[step, RIGHT], line[steps[step, HEAD]]
                live_weights[used] = weights[steps[step, RULE]]
                used += line[steps[step, HEAD]] != 0 and steps[step, RIGHT] != NOTHING
            live_range[symbol, 1] = used
            item = np.int64(row_end[item])  # type: ignore[assignment]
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
                item = np.int64(row_end[item])  # type: ignore[assignment]
            for item in range(cell, stop):
                left = cells[item] & MASK
                value = values[item] = sums[line[left] + here]
                # The rules whose right child starts here are gathered first, since a branch on that is unforeseeable.
                count = 0
                for rule in range(live_range[left, 0], live_range[left, 1]):
                    met[count] = rule
                    count += (right_low <= row_of[live[rule, 0], 0]) & (row_of[live[rule, 0], 0] < right_high)
                for candidate in range(count):
                    right, target = live[met[candidate], 0], live[met[candidate], 1]
                    factor = _times(arithmetic, value, live_weights[met[candidate]])
                    for other in range(row_of[right, 0], row_of[right, 1]):
                        place = target + np.uint64(rows[other] & MASK)
                        sums[place] = _plus(arithmetic, sums[place], _times(arithmetic, factor, row_values[other]))
            cell = stop
        for item in range(low, high):
            row_values[item] = sums[line[rows[item] >> FIELD & MASK] + np.uint64(rows[item] & MASK)]
        for item in range(low, high):
            line[rows[item] >> FIELD & MASK] = 0


@kernel
def _search(keys: Integers, key: int) -> int:
    """The place of the first key that is not less than this one."""
    low, high = 0, len(keys)
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _spread(cells: Integers, cell: int, node_of: Integers) -> tuple[int, int]:
    """Note the node of each symbol in a cell. Older notes stay, but lie outside the range that is returned."""
    low = high = _search(cells, cell << FIELD)
    while high < len(cells) and cells[high] >> FIELD == cell:
        node_of[cells[high] & MASK] = high
        high += 1
    return low, high


@kernel
def edges_into(forest: Forest, leaves: Leaves, node: int, edges: Integers) -> tuple[Integers, int]:
    """The ways to derive a node, as rows (rule, left node, right node), and how many there are.

    A leaf's rule is ~leaf, and it has NOTHING for both children. `edges` is used again if it is long enough.
    """
    cells, spans, first, rules, node_of = forest
    kinds, leaf_first, leaf_symbols, _ = leaves
    start, end, head = cells[node] >> 2 * FIELD, cells[node] >> FIELD & MASK, cells[node] & MASK
    empty = len(kinds) << FIELD | len(kinds)
    count = 0
    if end == start + 1:
        for leaf in range(np.int64(leaf_first[kinds[start]]), np.int64(leaf_first[kinds[start] + 1])):
            if leaf_symbols[leaf] == head:
                edges[0, 0] = ~leaf
                edges[0, 1] = edges[0, 2] = _search(cells, empty << FIELD)
                count = 1
    # A split is where a shorter span from this start ends, and where one to this end starts. Going through the
    # fewer of the two keeps both left and right recursion linear.
    row = _search(cells, start << 2 * FIELD)
    column, column_end = _search(spans, end << FIELD | start + 1), _search(spans, end + 1 << FIELD)
    along_row = node - row < column_end - column
    split = start
    while True:
        left_low, left_high = _spread(cells, empty if split == start else start << FIELD | split, node_of[0])
        right_low, right_high = _spread(cells, empty if split == end else split << FIELD | end, node_of[1])
        if count + first[head + 1] - first[head] > len(edges):
            longer = np.empty((2 * count + first[head + 1] - first[head], 3), np.int64)
            for edge in range(count):
                longer[edge, 0], longer[edge, 1], longer[edge, 2] = edges[edge, 0], edges[edge, 1], edges[edge, 2]
            edges = longer
        for rule in range(first[head], first[head + 1]):
            left, right = node_of[0, rules[rule, LEFT]], node_of[1, rules[rule, RIGHT]]
            if left_low <= left < left_high and right_low <= right < right_high:
                edges[count, 0], edges[count, 1], edges[count, 2] = rules[rule, RULE], left, right
                count += 1
        if split == end:
            return edges, count
        if along_row:
            split = cells[row if split == start else left_high] >> FIELD & MASK
        else:
            split = spans[column] & MASK if column < column_end else end
            column += 1


@kernel
def best_edges(forest: Forest, leaves: Leaves, weights: Floats, values: Floats, top: int, best: Integers) -> Integers:
    """Note in `best` the best edge of each node in the best tree of `top`, unless its left child is noted already.

    Returns the nodes that are new, children first.
    """
    edges = np.empty((1, 3), np.int64)
    order = np.empty(len(best), np.int64)
    path = np.empty(len(best), np.int64)
    path[0] = top
    depth = done = 0
    while depth >= 0:
        node = path[depth]
        if best[node, 1] < 0:
            edges, count = edges_into(forest, leaves, node, edges)
            highest = -np.inf
            for edge in range(count):
                rule, left, right = edges[edge, 0], edges[edge, 1], edges[edge, 2]
                score = (weights[rule] if rule >= 0 else leaves[3][~rule]) + values[left] + values[right]
                if score > highest:
                    highest = score
                    best[node, 0], best[node, 1], best[node, 2] = rule, left, right
        child = best[node, 1] if best[best[node, 1], 1] < 0 else best[node, 2]
        if best[child, 1] < 0:
            depth += 1
            path[depth] = child
        else:
            order[done] = node
            done += 1
            depth -= 1
    return order[:done]


@kernel
def add_expected_uses(
    forest: Forest,
    leaves: Leaves,
    weights: Floats,
    chains: Weighted,
    values: Floats,
    order: Integers,
    negligible: float,
    expected: tuple[Floats, Floats, Floats],
) -> None:
    """The outside pass over log probabilities, for the cells `order`, parents first.

    Adds to how often each rule and each leaf is expected, and to the flows of the nodes. A node that is expected
    no more than `negligible` passes nothing down.
    """
    cells, node_of = forest[0], forest[4]
    chain_first, chain_heads, chain_weights = chains
    rule_uses, leaf_uses, flows = expected
    edges = np.empty((1, 3), np.int64)
    for cell in order:
        low, high = _spread(cells, cell, node_of[2])
        for node in range(low, high):
            uses = flows[INFLOW, node]
            for chain in range(chain_first[cells[node] & MASK], chain_first[(cells[node] & MASK) + 1]):
                above = node_of[2, chain_heads[chain]]
                if low <= above < high and flows[INFLOW, above] > 0:
                    uses += flows[INFLOW, above] * math.exp(chain_weights[chain] + values[node] - values[above])
            flows[USES, node] = uses
        for node in range(low, high):
            for chain in range(chain_first[cells[node] & MASK], chain_first[(cells[node] & MASK) + 1]):
                above = node_of[2, chain_heads[chain]]
                if low <= above < high and flows[USES, above] > negligible:
                    flows[DEPTH, node] += flows[USES, above] * math.exp(
                        chain_weights[chain] + values[node] - values[above]
                    )
            if flows[USES, node] > negligible:
                edges, count = edges_into(forest, leaves, node, edges)
                for edge in range(count):
                    rule, left, right = edges[edge, 0], edges[edge, 1], edges[edge, 2]
                    weight = weights[rule] if rule >= 0 else leaves[3][~rule]
                    share = flows[USES, node] * math.exp(weight + values[left] + values[right] - values[node])
                    if rule >= 0:
                        rule_uses[rule] += share
                        flows[INFLOW, left] += 0.0 if low <= left < high else share
                        flows[INFLOW, right] += 0.0 if low <= right < high else share
                    else:
                        leaf_uses[~rule] += share
                        flows[AS_LEAF, node] = share
