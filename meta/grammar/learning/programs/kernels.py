"""Kernels for operator-precedence parsing (Floyd 1963, Pratt 1973), and for the description length of its trees.

The input is rows of words: an example, or what a pair of brackets encloses, with one word for each group within it. A
rule is a sequence of words and holes. Any setting of the parser gives every row a tree, so settings can be searched.

Rules, the states within them, and holes are known by hashes, since they change with every setting.
"""

import math
from typing import Any, TypeAlias

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import Floats, Integer, Longs

Rows: TypeAlias = tuple[Longs, Longs, Longs, Longs]
"""The words, where each row begins, the position of each row's group or -1, and the kind of each word.
A group's row comes after the row that holds the group."""
Parser: TypeAlias = tuple[Longs, Any]
"""A row for each word and a last for juxtaposition; and the exceptions, by hash."""

# The kinds of words. ELEMENT is the content after a start TAG, and always goes on with it.
VALUE, KEYWORD, SIGN, GROUP, TAG, ELEMENT = range(6)
# The columns of a word: how tightly it binds what is before and after it, and whether it ends a statement.
LEFT, RIGHT, ENDS = range(3)
CLOSED, STRONGEST = 1, 40
"""A binding power of CLOSED takes no operand on that side."""
EXCEPTIONS = 1 << 15
# The columns of a node. HOLE is its number among the parent's parts, or -1 less that of the group that it fills.
# FIRST and LAST are the kinds of those parts of its own, and OPENING is the hash of the first two.
RULE, PARENT, HOLE, SIZE, LAST, FORM, STATE, POWER, OPENING, FIRST, NODE_COLUMNS = range(11)
# Of a position: its node, its number in that, the state after it, the last word of the phrase around, the node's FIRST.
NODE, INDEX, AFTER, BELOW, LEADER, POSITION_COLUMNS = range(6)
# The forms of a rule.
OTHER, INFIX, JUXTAPOSED, EMPTY = range(4)
# The costs: of a word of each kind come first.
A_HOLE, A_RULE, VALUE_AS_OPERATOR, GROUP_AS_OPERATOR, LONE_SIGN, LONE_KEYWORD, JUXTAPOSITION = range(6, 13)
PREFIX_SIGN, SUFFIX_SIGN, SUFFIX_KEYWORD, SUFFIX_GROUP, SEPARATOR, HOLE_NOVELTY, SORT_NOVELTY = range(13, 20)
_HOLE, _NONE = 6, -1
_FIRST, _AFTER_OPERAND = 1, 3
"""The states in which a rule begins."""


@kernel
def _mix(state: Integer, symbol: Integer) -> int:
    mixed = ((state ^ state >> 29) * 0x2545F4914F6CDD1D + (symbol + 3) * 0x1E3779B97F4A7C15) & (1 << 62) - 1
    return int(mixed | 1)


@kernel
def _index(key: Integer) -> int:
    return int(key >> 30) % EXCEPTIONS


@kernel
def _joint(state: Integer, word: Integer, over_hole: Integer) -> int:
    """Where the exceptions say whether the word continues a rule in that state."""
    return _index(_mix(state, -9 - 2 * word - over_hole))


@kernel
def _extend(nodes: Longs, rule_costs: Floats, node: int, symbol: int, kind: int, costs: Floats) -> None:
    last, size = nodes[node, LAST], nodes[node, SIZE]
    rule_costs[node] += costs[A_HOLE] if kind == _HOLE else 0
    if (last == VALUE and kind == _HOLE) or (last == _HOLE and kind == VALUE):
        rule_costs[node] += costs[VALUE_AS_OPERATOR]
    if last == GROUP and kind == _HOLE and (size == 1 or (size == 2 and nodes[node, FORM] == INFIX)):
        rule_costs[node] += costs[GROUP_AS_OPERATOR]
    nodes[node, RULE] = _mix(nodes[node, RULE], symbol)
    nodes[node, LAST], nodes[node, SIZE] = kind, size + 1
    if size == 0:
        nodes[node, FIRST] = kind
    if size < 2:
        nodes[node, OPENING] = nodes[node, RULE]


@kernel
def _fill(nodes: Longs, rule_costs: Floats, node: int, operand: int, costs: Floats) -> None:
    nodes[operand, PARENT], nodes[operand, HOLE] = node, nodes[node, SIZE]
    _extend(nodes, rule_costs, node, _NONE, _HOLE, costs)


@kernel
def _oddity(first: int, last: int, size: int, costs: Floats) -> float:
    """Of a rule that begins and ends with those kinds."""
    if size == 1:
        return costs[LONE_SIGN] if last == SIGN else costs[LONE_KEYWORD] if last == KEYWORD else 0.0
    if first == _HOLE and last == GROUP:
        return float(costs[SUFFIX_GROUP])
    if first == _HOLE:
        return costs[SUFFIX_SIGN] if last == SIGN else costs[SUFFIX_KEYWORD] if last == KEYWORD else 0.0
    return costs[PREFIX_SIGN] if first == SIGN else 0.0


@kernel
def parse(rows: Rows, parser: Parser, costs: Floats, nodes: Longs, rule_costs: Floats, positions: Longs) -> Longs:
    """Fill the tables of nodes, of what their rules cost, and of positions. Returns the nodes, children first."""
    words, bounds, owners, kinds = rows
    powers, exceptions = parser
    order, stack = np.empty(len(nodes), np.int64), np.empty((len(words) * 2 + 1, 2), np.int64)
    roots, made, done = np.empty(len(owners), np.int64), 0, 0
    for row in range(len(owners) - 1, -1, -1):
        depth, operand = 0, _NONE
        for at in range(bounds[row], bounds[row + 1] + 1):
            is_end = at == bounds[row + 1]
            word = 0 if is_end else words[at]
            keep, joins = 0, False  # how many of the open phrases stay open, and whether the word goes on with one
            power = CLOSED if is_end or (depth and powers[words[at - 1], ENDS]) else powers[word, LEFT]
            if depth and not is_end:
                top, keep = stack[depth - 1, 0], depth
                joins = kinds[word] == ELEMENT or exceptions[_joint(nodes[top, STATE], word, 0)] > 0
                if not joins and nodes[top, POWER] == CLOSED:
                    keep -= 1
                    while keep and not exceptions[_joint(nodes[stack[keep - 1, 0], STATE], word, 1)]:
                        keep -= 1
                    joins = keep > 0
                    if not joins:
                        keep, binding = depth - 1, powers[-1, LEFT] if power == CLOSED else power
                        while keep and nodes[stack[keep - 1, 0], POWER] >= binding:
                            keep -= 1
            operand = _NONE
            while depth > keep:
                depth -= 1
                node = stack[depth, 0]
                if operand != _NONE:
                    _fill(nodes, rule_costs, node, operand, costs)
                if nodes[node, FORM] == INFIX and (nodes[node, SIZE] != 3 or operand == _NONE):
                    nodes[node, FORM] = OTHER
                rule_costs[node] += _oddity(nodes[node, FIRST], nodes[node, LAST], nodes[node, SIZE], costs)
                order[done], operand, done = node, node, done + 1
            if is_end and operand != _NONE:
                break
            is_juxtaposed = operand != _NONE and not joins and power == CLOSED
            for step in range(0 if joins else 2 if is_juxtaposed else 1):
                node, made = made, made + 1
                nodes[node, RULE], nodes[node, SIZE], nodes[node, LAST] = 1, 0, _NONE
                nodes[node, FORM], nodes[node, STATE], rule_costs[node] = OTHER, _FIRST, costs[A_RULE]
                stack[depth, 0], stack[depth, 1], depth = node, _NONE, depth + 1
                if operand != _NONE:
                    _fill(nodes, rule_costs, node, operand, costs)
                    nodes[node, FORM], nodes[node, STATE], operand = INFIX, _AFTER_OPERAND, _NONE
                if is_juxtaposed and step == 0:
                    nodes[node, FORM], nodes[node, STATE], nodes[node, POWER] = JUXTAPOSED, _NONE, powers[-1, LEFT]
                    rule_costs[node] += costs[JUXTAPOSITION]
                    stack[depth - 1, 1] = stack[depth - 2, 1] if depth > 1 else _NONE
            node = stack[depth - 1, 0]
            if is_end:
                nodes[node, FORM], rule_costs[node] = EMPTY, 0
                order[done], operand, done = node, node, done + 1
                break
            if operand != _NONE:
                _fill(nodes, rule_costs, node, operand, costs)
            state = _mix(nodes[node, STATE], word)
            positions[at, NODE], positions[at, INDEX], positions[at, AFTER] = node, nodes[node, SIZE], state
            positions[at, BELOW] = stack[depth - 2, 1] if depth > 1 else _NONE
            _extend(nodes, rule_costs, node, word, kinds[word], costs)
            positions[at, LEADER] = nodes[node, FIRST]
            nodes[node, STATE], stack[depth - 1, 1] = state, at
            nodes[node, POWER] = exceptions[_index(state)] or powers[word, RIGHT]
        roots[row] = operand
    for row in range(len(owners)):
        owner, root = owners[row], roots[row]
        nodes[root, PARENT] = positions[owner, NODE] if owner >= 0 else _NONE
        nodes[root, HOLE] = -1 - positions[owner, INDEX] if owner >= 0 else 0
    return order[:done]


@kernel
def _new_table(keys: int) -> Longs:
    size = 1
    while size <= keys:
        size *= 2
    return np.zeros((size + 1, 2), np.int64)


@kernel
def _number(table: Longs, key: int) -> int:
    """Keys are numbered from 0 as they come. The table's last row holds how many have."""
    at = key >> 20 & len(table) - 2
    while table[at, 0] != key:
        if table[at, 0] == 0:
            table[at, 0], table[at, 1] = key, table[-1, 0]
            table[-1, 0] += 1
            break
        at = at + 1 & len(table) - 2
    return int(table[at, 1])


@kernel
def label(nodes: Longs, order: Longs) -> Longs:
    """For each node a row: its rule, the hole that it fills, that pair, and whether the rule is a local one.

    All are numbered. A local rule is a list that stays where it was seen: phrases side by side, or joined by a word
    that only ever stands directly within brackets. Each hole has local rules of its own.
    """
    table = _new_table(4 * len(order))
    labels, is_free = np.empty((len(nodes), 4), np.int64), np.zeros(len(order), np.bool_)
    for node in order:
        labels[node, 0] = rule = _number(table, nodes[node, RULE])
        parent = nodes[node, PARENT]
        is_chained = parent != _NONE and nodes[parent, RULE] == nodes[node, RULE]
        is_free[rule] |= nodes[node, HOLE] >= 0 and not is_chained
    for node in order[::-1]:
        parent, form = nodes[node, PARENT], nodes[node, FORM]
        hole = _number(table, _mix(7, 0) if parent == _NONE else _mix(9 + 2 * labels[parent, 0], nodes[node, HOLE]))
        if parent != _NONE and nodes[parent, FORM] == JUXTAPOSED:  # the items of a list are all alike
            hole = labels[parent, 1]
        labels[node, 3] = form >= JUXTAPOSED or (form == INFIX and not is_free[labels[node, 0]])
        if labels[node, 3]:
            is_chained = parent != _NONE and nodes[parent, RULE] == nodes[node, RULE]
            labels[node, 0] = labels[parent, 0] if is_chained else _number(table, _mix(nodes[node, RULE], -9 - hole))
        labels[node, 1] = hole
        labels[node, 2] = _number(table, _mix(_mix(11 + 2 * hole, _NONE), labels[node, 0]))
    return labels


@kernel
def _root(parents: Longs, item: Integer) -> int:
    while parents[item] != item:
        parents[item] = parents[parents[item]]
        item = parents[item]
    return int(item)


@kernel
def _cost_of_trees(nodes: Longs, rule_costs: Floats, order: Longs, costs: Floats, logs: Floats) -> float:
    """In nats, by a hierarchical Chinese restaurant process (Teh and others 2006).

    A hole repeats one of its rules or draws one from its sort, and a sort repeats one or spells out a new one. Holes
    that share a rule are of one sort. `logs[n]` is log n.
    """
    labels, count = label(nodes, order), 0
    for node in order:
        count = max(count, labels[node, 0] + 1, labels[node, 2] + 1)
    uses, draws, sorts = np.zeros(count, np.int64), np.zeros(count, np.int64), np.arange(count)
    holes, nats = np.zeros(count, np.int64), 0.0
    for node in order:
        rule, hole, pair = labels[node, 0], labels[node, 1], labels[node, 2]
        if uses[pair]:
            nats -= logs[uses[pair]]
        else:
            nats -= math.log(costs[HOLE_NOVELTY])
            rule_cost = costs[SEPARATOR] if labels[node, 3] and nodes[node, FORM] == INFIX else rule_costs[node]
            nats -= logs[draws[rule]] if draws[rule] else math.log(costs[SORT_NOVELTY]) - rule_cost
            draws[rule] += 1
            sorts[_root(sorts, rule)] = _root(sorts, hole)
        uses[pair] += 1
        holes[hole] += 1
    totals, seen = np.zeros((count, 2), np.int64), 0
    for item in range(count):
        if holes[item]:
            nats += math.lgamma(holes[item] + costs[HOLE_NOVELTY]) - math.lgamma(costs[HOLE_NOVELTY])
            # Which sort the hole has is coded in the same way.
            sort, seen = _root(sorts, item), seen + 1
            nats += logs[seen] - logs[max(totals[sort, 1], 1)]
            totals[sort, 1] += 1
        if draws[item]:
            totals[_root(sorts, item), 0] += draws[item]
    for sort in range(count):
        if totals[sort, 0]:
            nats += math.lgamma(totals[sort, 0] + costs[SORT_NOVELTY]) - math.lgamma(costs[SORT_NOVELTY])
    return nats


@kernel
def _description_length(rows: Rows, parser: Parser, costs: Floats, positions: Longs, logs: Floats) -> float:
    """Rules whose first two parts are alike, as with and without an optional part, pay once for all but signs."""
    words, kinds = rows[0], rows[3]
    nodes, rule_costs = np.empty((len(logs), NODE_COLUMNS), np.int64), np.empty(len(logs))
    nats = _cost_of_trees(nodes, rule_costs, parse(rows, parser, costs, nodes, rule_costs, positions), costs, logs)
    states = _new_table(len(words))
    for at in range(len(words)):
        known = states[-1, 0]
        prefix = positions[at, AFTER] if positions[at, INDEX] else nodes[positions[at, NODE], OPENING] + 2
        if kinds[words[at]] == SIGN:
            prefix = _mix(nodes[positions[at, NODE], RULE], positions[at, INDEX])
        if _number(states, prefix) == known:
            nats += costs[kinds[words[at]]]
    return nats


@kernel
def _inherit(exceptions: Any, heir: int, state: int, words: int) -> None:
    """Whatever continues a rule in that state now continues one in the other."""
    for word in range(words):
        for over_hole in range(2):
            exceptions[_joint(heir, word, over_hole)] |= exceptions[_joint(state, word, over_hole)]


@kernel
def join(exceptions: Any, words: Longs, power: Integer) -> None:
    """Make a rule of the words, with or without operands between them. It ends with that power, unless that is 0."""
    state = _mix(_FIRST, words[0])
    for word in words[1:]:
        for over_hole in range(2):
            exceptions[_joint(state, word, over_hole)] = 1
        state = _mix(state, word)
    exceptions[_index(state)] = power


@kernel
def _change_powers(powers: Longs, word: int, rng: np.random.Generator) -> None:
    power = CLOSED + 2 + int(rng.random() * STRONGEST)
    move = int(rng.random() * 12)
    if move < 3:  # an infix that groups to the left or to the right
        powers[word, LEFT], powers[word, RIGHT] = power, power - move % 2
    elif move < 5:
        powers[word, move % 2] = power
    elif move < 7:
        powers[word, move % 2] = CLOSED
    elif move < 9:  # a prefix or a suffix
        powers[word, move % 2], powers[word, 1 - move % 2] = power, CLOSED
    elif move == 9:
        powers[word, LEFT] = powers[word, RIGHT] = CLOSED
    elif move == 10:
        powers[word, ENDS] = 1 - powers[word, ENDS]
    else:
        powers[-1, LEFT] = power


@kernel
def _change_power_of_state(exceptions: Any, state: int, rng: np.random.Generator) -> None:
    move = rng.random()
    exceptions[_index(state)] = 0 if move < 0.2 else CLOSED if move < 0.5 else CLOSED + 1 + rng.random() * STRONGEST


@kernel
def _change_joint(rows: Rows, parser: Parser, positions: Longs, at: int, rng: np.random.Generator) -> bool:
    """Part the word from the rule that it continues, or let it continue one that is open. False if it cannot."""
    word, words, exceptions = rows[0][at], len(rows[3]), parser[1]
    partner, is_joined = at - 1, False
    if positions[at, INDEX] and rng.random() < 0.5:
        while partner >= 0 and positions[partner, NODE] != positions[at, NODE]:
            partner -= 1
        is_joined = partner >= 0
    if is_joined:
        over_hole = positions[at, INDEX] - positions[partner, INDEX] - 1
        exceptions[_joint(positions[partner, AFTER], word, over_hole)] = 0
        for first in _FIRST, _AFTER_OPERAND:
            _inherit(exceptions, _mix(first, word), positions[at, AFTER], words)
        return True
    partner, over_hole = at - 1, int(rng.random() < 0.6)
    while over_hole and positions[partner, BELOW] != _NONE and (partner == at - 1 or rng.random() < 0.5):
        partner = positions[partner, BELOW]
    before, kind = rows[3][rows[0][partner]], rows[3][word]
    is_operand = positions[partner, LEADER] in (VALUE, GROUP)
    if over_hole:  # a value is an operand, never a part of an operator
        is_odd = kind == VALUE or before == VALUE or is_operand
    else:
        is_odd = (before == SIGN and kind == VALUE) or (is_operand and kind != GROUP)
    if is_odd:
        return False
    state = positions[partner, AFTER]
    joined = _mix(state, word)
    exceptions[_joint(state, word, over_hole)] = 1
    _inherit(exceptions, joined, positions[at, AFTER] if rng.random() < 0.7 else state, words)
    if rng.random() < 0.6:
        _change_power_of_state(exceptions, joined, rng)
    return True


@kernel
def anneal(rows: Rows, parser: Parser, costs: Floats, places: Longs, heat: float, rng: np.random.Generator) -> float:
    """A step of the Metropolis algorithm at each of those positions. Returns the description length at the end."""
    words, bounds, owners, kinds = rows
    positions = np.empty((len(words), POSITION_COLUMNS), np.int64)
    tried = positions.copy()
    logs = np.log(np.maximum(np.arange(2 * len(words) + len(owners) + 2), 1))
    length = _description_length(rows, parser, costs, positions, logs)
    best = parser
    for at in places:
        rival, move = (best[0].copy(), best[1].copy()), rng.random()
        is_joint = move > 0.6 and kinds[words[at]] < TAG and bounds[np.searchsorted(bounds, at)] != at
        if kinds[words[at]] >= TAG:
            rival[0][-1, LEFT] = CLOSED + 1 + int(move * STRONGEST)
        elif is_joint:
            if not _change_joint(rows, rival, positions, at, rng):
                continue
        elif move > 0.45:
            _change_power_of_state(rival[1], positions[at, AFTER], rng)
        else:
            _change_powers(rival[0], words[at], rng)
        loss = _description_length(rows, rival, costs, tried, logs) - length
        is_idle = is_joint and abs(loss) < 1e-6  # such joints would only pile up
        if loss < 1e-6 - heat * math.log(1 - rng.random()) and not is_idle:
            best, length, positions, tried = rival, length + loss, tried, positions
    _copy(best[0].ravel(), parser[0].ravel())
    _copy(best[1], parser[1])
    return length


@kernel
def _copy(source: Any, target: Any) -> None:
    for at in range(len(source)):
        target[at] = source[at]
