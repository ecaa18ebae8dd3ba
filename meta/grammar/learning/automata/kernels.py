"""The red-blue framework of Lang, Pearlmutter and Price (1998) on one flat table.

A node is the offset of its row: its label, its weight, and a child for each token. 0 stands for no node. Red nodes are
the states found so far. Their other children are blue, and each is the root of a tree that is yet to be placed.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel

Cells: TypeAlias = NDArray[np.uint32]

ACCEPT, REJECT = 1, 2
WEIGHT, CHILDREN = 1, 2
"""Columns. The label comes first, and the weight counts the examples that pass through the node."""
RED = 1 << 30
"""Added to the weight of a red node."""
CONFLICT = -1


@kernel
def fold(
    table: Cells, width: int, cell: int, red: int, pairs: Cells, paired: int, filled: Cells, count: int
) -> tuple[int, int, int]:
    """Point `cell` at a red node, and fold the tree that hung there into it.

    The nodes that meet are appended to `pairs[:paired]`, and the cells that stop being empty to `filled[:count]`.
    Returns the evidence, which is the number of labels that met their like, or CONFLICT; and both new lengths.
    """
    at = paired
    pairs[paired] = red
    pairs[paired + 1] = table[cell]
    paired += 2
    table[cell] = red
    evidence = 0
    # Which cells are empty is unpredictable, so every write is made, and a length grows only if it was needed.
    while at < paired:
        kept, lost = pairs[np.uint32(at)], pairs[np.uint32(at + 1)]
        at += 2
        mine, theirs = table[kept], table[lost]
        if mine | theirs == ACCEPT | REJECT:
            return CONFLICT, paired, count
        evidence += mine & theirs != 0
        table[kept] = mine | theirs
        filled[np.uint32(count)] = kept
        count += mine < theirs
        for column in range(CHILDREN, width):
            place = np.uint32(kept + column)
            mine, theirs = table[place], table[np.uint32(lost + column)]
            pairs[np.uint32(paired)] = mine
            pairs[np.uint32(paired + 1)] = theirs
            paired += 2 * ((mine != 0) & (theirs != 0))
            table[place] = mine + theirs * (mine == 0)
            filled[np.uint32(count)] = place
            count += (mine == 0) & (theirs != 0)
    return evidence, paired, count


@kernel
def trial(
    table: Cells, width: int, cell: int, red: int, pairs: Cells, paired: int, filled: Cells, count: int
) -> tuple[int, int]:
    """The evidence for a merge and the work that it took. The table is left as it was."""
    blue = table[cell]
    evidence, more_paired, more_filled = fold(table, width, cell, red, pairs, paired, filled, count)
    for at in range(count, more_filled):
        table[filled[np.uint32(at)]] = 0
    table[cell] = blue
    return evidence, (more_paired - paired) * width


@kernel
def merge_greedily(
    table: Cells,
    width: int,
    reds: Cells,
    states: int,
    refused: NDArray[np.bool_],
    pairs: Cells,
    filled: Cells,
    first_fit: bool,
    effort: int,
) -> tuple[int, bool, int]:
    """Make the merge with most evidence, or the first that fits, until no node is blue.

    `refused[state, token, other]` remembers conflicts, which no later merge can lift. Stops early when `effort` is
    spent or `refused` is full. Returns the number of states, whether it has finished, and the effort left.
    """
    start: Any = np.int64(0)  # a literal 0 would compile the callees a second time
    while effort > 0:
        best, best_cell, best_red = CONFLICT, start, start
        before = states
        state = 0
        while state < states and not (first_fit and best != CONFLICT):
            effort -= width
            for token in range(width - CHILDREN):
                cell = reds[state] + CHILDREN + token
                weight = table[table[cell] + WEIGHT]
                if weight == 0 or weight >= RED or (first_fit and best != CONFLICT):
                    continue
                fits = False
                for other in range(states):
                    effort -= 1
                    if refused[state, token, other]:
                        continue
                    red: Any = np.int64(reds[other])
                    evidence, work = trial(table, width, cell, red, pairs, start, filled, start)
                    effort -= work
                    if evidence == CONFLICT:
                        refused[state, token, other] = True
                        continue
                    fits = True
                    if evidence > best:
                        best, best_cell, best_red = evidence, cell, red
                    if first_fit or weight <= best:  # evidence cannot exceed the weight
                        break
                if not fits:
                    if states == len(refused):
                        return states, False, effort
                    reds[states] = table[cell]
                    table[reds[states] + WEIGHT] += RED
                    states += 1
            state += 1
        if best == CONFLICT:
            return states, True, effort
        if first_fit or states == before:  # otherwise a new state may offer a better merge
            _, paired, _ = fold(table, width, best_cell, best_red, pairs, start, filled, start)
            for at in range(0, paired, 2):
                table[pairs[at] + WEIGHT] += table[pairs[at + 1] + WEIGHT]
    return states, False, effort


@kernel
def look_ahead(
    table: Cells,
    width: int,
    reds: Cells,
    choices: NDArray[np.int32],
    pairs: Cells,
    filled: Cells,
    marks: NDArray[np.int64],
    heaviest: NDArray[np.int32],
    evidence: NDArray[np.int32],
) -> None:
    """For each hypothesis, find its heaviest blue node's cell (0 if none) and the evidence for each merge of it.

    `choices[hypothesis, step]` is a cell and the number of the state that it leads to, an old one or the next new
    one. Neighbours share their first choices, so only the rest is undone. The table is left at the last hypothesis.
    """
    steps = choices.shape[1]
    zero: Any = np.int64(0)  # a literal 0 would compile the callees a second time
    states, paired, count = zero + 1, zero, zero
    for row in range(len(choices)):
        shared = 0
        if row:
            while choices[row, shared, 0] == choices[row - 1, shared, 0]:
                if choices[row, shared, 1] != choices[row - 1, shared, 1]:
                    break
                shared += 1
            for step in range(steps - 1, shared - 1, -1):
                if marks[step, 0] < states:
                    table[reds[states - 1] + WEIGHT] -= RED
                else:
                    table[choices[row - 1, step, 0]] = pairs[marks[step, 1] + 1]
                for at in range(marks[step, 1], paired, 2):
                    table[pairs[at] + WEIGHT] -= table[pairs[at + 1] + WEIGHT]
                for at in range(marks[step, 2], count):
                    table[filled[at]] = 0
                states, paired, count = marks[step, 0], marks[step, 1], marks[step, 2]
        for step in range(shared, steps):
            marks[step, 0], marks[step, 1], marks[step, 2] = states, paired, count
            cell, state = zero + choices[row, step, 0], choices[row, step, 1]
            if state == states:
                reds[states] = table[cell]
                table[reds[states] + WEIGHT] += RED
                states += 1
            else:
                _, paired, count = fold(table, width, cell, zero + reds[state], pairs, paired, filled, count)
                for at in range(marks[step, 1], paired, 2):
                    table[pairs[at] + WEIGHT] += table[pairs[at + 1] + WEIGHT]
        most, chosen = 0, zero
        for state in range(states):
            for cell in range(reds[state] + CHILDREN, reds[state] + width):
                weight = table[table[cell] + WEIGHT]
                if most < weight < RED:
                    most, chosen = weight, cell
        heaviest[row] = chosen
        for state in range(states if chosen else 0):
            evidence[row, state] = trial(table, width, chosen, zero + reds[state], pairs, paired, filled, count)[0]
