"""Kernels for bottom-up chart parsing (Kay 1980) with rules that change too often to be worth compiling into tables.

They read rules as one array, `text`: head, body, 0, head, body, 0, and so on. Symbols from `start` on are
nonterminals. A dotted rule is a position in that array. What is parsed may hold nonterminals, so rules can be parsed
too: that is how the search sees which rules a new one makes needless, without reading the examples.
"""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel

Ints: TypeAlias = NDArray[np.int32]
Longs: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Integer: TypeAlias = Any
"""An `int` or an `np.int64`: callers widen theirs, so that a kernel is compiled for one signature."""
Chart: TypeAlias = tuple[Any, ...]

# The columns of a chart item. STATE is the position after the dot or, once the rule is complete, minus its head.
STATE, ORIGIN, LEFT, RIGHT, NEXT = range(5)
# An item's two values: the log weight of its best derivation, and the weight of them all as a multiple of that.
BEST, ALL = range(2)
MAX_ITEMS = 1 << 21
WORD = 62
"""The longest rule whose positions fit in the bits of an integer."""


@kernel
def rule_bounds(text: Ints) -> Ints:
    """Where each rule begins, and where the text ends."""
    bounds = np.empty(len(text) + 1, np.int32)
    bounds[0] = count = 0
    for position in range(len(text)):
        if text[position] == 0:
            count += 1
            bounds[count] = position + 1
    return bounds[: count + 1]


@kernel
def unit_ranks(text: Ints, bounds: Ints, start: int) -> Ints:
    """A rank for each symbol, higher for A than for B wherever A -> B. Empty if such rules form a cycle."""
    symbols = start + 1
    for symbol in text:
        symbols = max(symbols, symbol + 1)
    ranks = np.zeros(symbols, np.int32)
    for _ in range(symbols - start + 2):
        changed = False
        for rule in range(len(bounds) - 1):
            head, first = text[bounds[rule]], text[bounds[rule] + 1]
            if bounds[rule + 1] - bounds[rule] == 3 and head != first and ranks[head] <= ranks[first]:
                ranks[head] = ranks[first] + 1
                changed = True
        if not changed:
            return ranks
    return ranks[:0]


@kernel
def _new_chart(text: Ints, bounds: Ints, ranks: Ints, longest: int) -> Chart:
    """Room to parse in. The first items are the rules, not yet begun, chained by their first symbols."""
    rules, states = len(bounds) - 1, len(text) + len(ranks)
    room = rules + min(MAX_ITEMS, (longest + 1) * (longest + 2) // 2 * states)
    items, values = np.empty((room, 5), np.int32), np.empty((room, 2))
    beginning = np.zeros(len(ranks), np.int32)
    for symbol in range(len(ranks)):
        beginning[symbol] = -1
    rule_at = np.empty(len(text), np.int32)
    for rule in range(rules):
        first = text[bounds[rule] + 1]
        items[rule, STATE], items[rule, NEXT] = bounds[rule] + 1, beginning[first]
        values[rule, BEST], values[rule, ALL] = 0.0, 1.0
        beginning[first] = rule
        for position in range(bounds[rule], bounds[rule + 1]):
            rule_at[position] = rule
    # These two tables are never cleared: an entry counts only if the item that it points to agrees.
    found, waiting = np.empty((longest + 1, states), np.int32), np.empty((longest + 1, len(ranks)), np.int32)
    cells, columns = np.empty(longest + 1, np.int32), np.empty(longest + 3, np.int32)
    return items, values, beginning, rule_at, found, waiting, cells, columns


@kernel
def _parse(text: Ints, bounds: Ints, ranks: Ints, start: int, chart: Chart, form: Ints, goal: Integer) -> int:
    """Fill the chart bottom up. Returns the item in which `goal` spans the form, or -1."""
    items, values, beginning, rule_at, found, waiting, cells, columns = chart
    rules, length = len(bounds) - 1, len(form)
    count = columns[0] = columns[1] = rules
    for end in range(1, length + 1):
        column = count
        coming = form[end] if end < length else 0
        for origin in range(end):
            cells[origin] = -1
        if form[end - 1] >= len(ranks) or count + 1 >= len(items):
            return -1
        items[count, STATE], items[count, ORIGIN] = -form[end - 1], end - 1
        items[count, LEFT] = items[count, NEXT] = -1
        values[count, BEST], values[count, ALL] = 0.0, 1.0
        cells[end - 1] = count
        count += 1
        for middle in range(end - 1, -1, -1):
            right = cells[middle]
            while right >= 0:
                symbol = -items[right, STATE]
                left = waiting[middle, symbol]
                if not (
                    columns[middle] <= left < columns[middle + 1]
                    and items[left, STATE] > 0
                    and text[items[left, STATE]] == symbol
                ):
                    left = beginning[symbol]
                while left >= 0:
                    position = items[left, STATE] + 1
                    wanted, rule = text[position], rule_at[position]
                    if (
                        (wanted == 0 or wanted >= start or wanted == coming)
                        and bounds[rule + 1] - 1 - position <= length - end
                        and values[left, BEST] > -math.inf
                    ):
                        origin = items[left, ORIGIN] if left >= rules else middle
                        state = position if wanted else -text[bounds[rule]]
                        best, mass = values[left, BEST] + values[right, BEST], values[left, ALL] * values[right, ALL]
                        item = found[origin, state]
                        if column <= item < count and items[item, STATE] == state and items[item, ORIGIN] == origin:
                            gain = best - values[item, BEST]
                            if gain > 1e-9:
                                values[item, BEST], values[item, ALL] = best, mass + values[item, ALL] * math.exp(-gain)
                                items[item, LEFT], items[item, RIGHT] = left, right
                            else:
                                values[item, ALL] += mass * math.exp(gain)
                        else:
                            if count == len(items):
                                return -1
                            found[origin, state] = item = count
                            if wanted:
                                after = waiting[end, wanted]
                                if not (
                                    column <= after < count
                                    and items[after, STATE] > 0
                                    and text[items[after, STATE]] == wanted
                                ):
                                    after = beginning[wanted]
                                waiting[end, wanted] = item
                            else:  # a cell is kept in the order of ranks, so B is whole before A -> B reads it
                                before, after = -1, cells[origin]
                                while after >= 0 and ranks[-items[after, STATE]] <= ranks[-state]:
                                    before, after = after, items[after, NEXT]
                                if before < 0:
                                    cells[origin] = item
                                else:
                                    items[before, NEXT] = item
                            items[item, STATE], items[item, ORIGIN], items[item, NEXT] = state, origin, after
                            items[item, LEFT], items[item, RIGHT] = left, right
                            values[item, BEST], values[item, ALL] = best, mass
                            count += 1
                    left = items[left, NEXT]
                right = items[right, NEXT]
        columns[end + 1] = count
    item = cells[0] if length else -1
    while item >= 0 and items[item, STATE] != -goal:
        item = items[item, NEXT]
    return int(item)


@kernel
def _trace(items: Ints, rules: int, root: int, steps: Ints, count: Integer) -> int:
    """Append the best derivation to `steps`, as rows of (rule, position of the symbol that it rewrites)."""
    if items[root, LEFT] < 0:
        return int(count)
    steps[count, 0], steps[count, 1] = root, 0
    step, count = count, count + 1
    while step < count:
        item = steps[step, 0]
        while item >= rules:
            child, item = items[item, RIGHT], items[item, LEFT]
            if items[child, LEFT] >= 0:
                steps[count, 0], steps[count, 1] = child, items[item, STATE]
                count += 1
        steps[step, 0] = item
        step += 1
    return int(count)


@kernel
def _longest(bounds: Ints) -> int:
    longest = 0
    for index in range(len(bounds) - 1):
        longest = max(longest, bounds[index + 1] - bounds[index])
    return longest


@kernel
def _most_steps(ranks: Ints, tokens: int) -> int:
    chain = 0
    for rank in ranks:
        chain = max(chain, rank)
    return 2 * tokens * (chain + 1)


@kernel
def derive(
    text: Ints, log_weights: Floats, start: int, sentences: Ints, most_rejected: int, most_accepted: int
) -> tuple[Floats, Ints, Ints]:
    """Parse sentences, each ended by a 0, until so many have been rejected or accepted.

    Returns the log weight of each one read, the steps of their best derivations, and where each one's steps begin.
    """
    bounds, edges = rule_bounds(text), rule_bounds(sentences)
    ranks = unit_ranks(text, bounds, start)
    chart = _new_chart(text, bounds, ranks, _longest(edges))
    items, values = chart[0], chart[1]
    for rule in range(len(log_weights)):
        values[rule, BEST] = log_weights[rule]
    totals, offsets = np.empty(len(edges) - 1), np.zeros(len(edges), np.int32)
    steps = np.empty((_most_steps(ranks, len(sentences)), 2), np.int32)
    read = accepted = 0
    while read < len(totals) and read - accepted < most_rejected and accepted < most_accepted:
        root = _parse(text, bounds, ranks, start, chart, sentences[edges[read] : edges[read + 1] - 1], start)
        totals[read], offsets[read + 1] = -math.inf, offsets[read]
        if root >= 0:
            totals[read] = values[root, BEST] + math.log(min(values[root, ALL], 1e300))
            offsets[read + 1] = _trace(items, len(log_weights), root, steps, np.int64(offsets[read]))
            accepted += 1
        read += 1
    return totals[:read], steps[: offsets[read]], offsets[: read + 1]


@kernel
def absorb(text: Ints, counts: Floats, start: int, known: int) -> bool:
    """Hand the count of each rule that the others can derive to those others. False if unit rules form a cycle.

    The first `known` rules are taken not to derive each other.
    """
    bounds = rule_bounds(text)
    ranks = unit_ranks(text, bounds, start)
    if not len(ranks):
        return False
    rules, longest = len(counts), _longest(bounds)
    chart = _new_chart(text, bounds, ranks, longest)
    items, values = chart[0], chart[1]
    steps = np.empty((_most_steps(ranks, longest), 2), np.int32)
    totals, words = np.zeros(len(ranks)), np.zeros(rules, np.int64)
    for rule in range(rules):
        totals[text[bounds[rule]]] += counts[rule]
        for position in range(bounds[rule] + 1, bounds[rule + 1] - 1):
            if text[position] < start:
                words[rule] |= 1 << (text[position] % WORD)
    for rule in range(rules):
        head = text[bounds[rule]]
        values[rule, BEST] = math.log((counts[rule] + 0.5) / (totals[head] + 1))
        if bounds[rule + 1] - bounds[rule] == 3 and text[bounds[rule] + 1] == head:
            values[rule, BEST], counts[rule] = -math.inf, 0
    for rule in range(rules):
        size, affected = bounds[rule + 1] - bounds[rule], False
        for new in range(known, rules):
            if words[new] & ~words[rule] == 0 and bounds[new + 1] - bounds[new] <= size:
                affected = True
                break
        if not affected or values[rule, BEST] == -math.inf:
            continue
        weight, values[rule, BEST] = values[rule, BEST], -math.inf
        body = text[bounds[rule] + 1 : bounds[rule + 1] - 1]
        root = _parse(text, bounds, ranks, start, chart, body, np.int64(text[bounds[rule]]))
        if root < 0:
            values[rule, BEST] = weight
            continue
        for step in range(_trace(items, rules, root, steps, np.int64(0))):
            counts[steps[step, 0]] += counts[rule]
        counts[rule] = 0
    return True


@kernel
def _spread(reach: NDArray[np.int64], positions: int) -> int:
    """The positions that are one step from any of the given ones."""
    result = at = 0
    while positions:
        if positions & 1:
            result |= reach[at]
        positions, at = positions >> 1, at + 1
    return result


@kernel
def _find_gaps(
    text: Ints, bounds: Ints, start: int, rule: int, ends: NDArray[np.int64], begins: NDArray[np.int64], gaps: Ints
) -> int:
    """List every (symbol, from, to, its position) such that the rule would be needless if it derived that span.

    `ends[symbol, i]` has a bit for each end of a span from i that the symbol derives; `begins` looks the other way.
    """
    length = bounds[rule + 1] - bounds[rule] - 2
    listed, before = np.zeros((len(ends), length + 1), np.int64), np.zeros(WORD + 2, np.int64)
    gaps[0, 0], gaps[0, 1], gaps[0, 2] = text[bounds[rule]], 0, length
    gap, count = 0, 1
    while gap < count:
        head, low, high = gaps[gap, 0], gaps[gap, 1], gaps[gap, 2]
        gap += 1
        for other in range(len(bounds) - 1):
            first, size = bounds[other] + 1, bounds[other + 1] - bounds[other] - 2
            if text[first - 1] != head or other == rule or size > high - low:
                continue
            before[0] = 1 << low
            for place in range(size):
                before[place + 1] = _spread(ends[text[first + place]], before[place])
            after = 1 << high
            for place in range(size - 1, -1, -1):
                symbol = text[first + place]
                if symbol >= start and before[place] and after:
                    for begin in range(low, high):
                        for end in range(begin + 1, high + 1 if before[place] >> begin & 1 else 0):
                            if (after & ~listed[symbol, begin]) >> end & 1 and count < len(gaps):
                                listed[symbol, begin] |= 1 << end
                                gaps[count, 0], gaps[count, 1], gaps[count, 2] = symbol, begin, end
                                gaps[count, 3] = first + place
                                count += 1
                after = _spread(begins[symbol], after)
    return count


@kernel
def replacements(text: Ints, start: int, noise: Floats) -> tuple[Ints, Ints]:
    """Rules that would each make some rule needless, as a text, and for each the rule that it would replace.

    One kind has a symbol in place of a span that it derives. The other fills a gap that `_find_gaps` lists, with the
    span as it stands or in the fewest symbols: as a rule for the gap's symbol, or written into the rule that has the
    gap. Random numbers in `noise` settle ties.
    """
    bounds = rule_bounds(text)
    ranks = unit_ranks(text, bounds, start)
    chart = _new_chart(text, bounds, ranks, _longest(bounds))
    items, values, rule_at, columns = chart[0], chart[1], chart[3], chart[7]
    proposed, replaced = np.empty(1 << 20, np.int32), np.empty(1 << 19, np.int32)
    gaps, at, count = np.zeros((400, 4), np.int32), 0, 0
    for rule in range(len(bounds) - 1):
        body, head = text[bounds[rule] + 1 : bounds[rule + 1] - 1], text[bounds[rule]]
        length = len(body)
        values[rule, BEST] = -math.inf
        columns[length + 1] = -1
        _parse(text, bounds, ranks, start, chart, body, np.int64(head))
        values[rule, BEST] = 0.0
        if columns[length + 1] < 0:
            continue
        ends, begins = np.zeros((len(ranks), WORD + 1), np.int64), np.zeros((len(ranks), WORD + 1), np.int64)
        for end in range(1, length + 1):
            for item in range(columns[end], columns[end + 1]):
                symbol, origin = -items[item, STATE], items[item, ORIGIN]
                if symbol > 0 and length <= WORD:
                    ends[symbol, origin] |= 1 << end
                    begins[symbol, end] |= 1 << origin
                if symbol > 0 and items[item, LEFT] >= 0 and at + length + 2 < len(proposed):
                    for place in range(-1, length + 1):
                        if place <= origin or place >= end:
                            proposed[at] = symbol if place == origin else text[bounds[rule] + 1 + place]
                            at += 1
                    replaced[count] = rule
                    count += 1
        gaps[0, 0], gaps[0, 1], gaps[0, 2] = head, 0, length
        costs, last = np.empty(length + 1), np.empty(length + 1, np.int32)
        for gap in range(_find_gaps(text, bounds, start, rule, ends, begins, gaps) if length <= WORD else 1):
            owner, low, high = gaps[gap, 0], gaps[gap, 1], gaps[gap, 2]
            # The span as it stands; then its shortest cover with tokens kept, with narrow symbols, with wide ones,
            # and with the gap's own symbol.
            for style in range(5 if at + 5 * (length + 2) < len(proposed) else 0):
                costs[low] = 0.0
                for end in range(low + 1, high + 1):
                    costs[end] = math.inf
                    for item in range(columns[end], columns[end + 1] if style else columns[end] + 1):
                        symbol, origin = -items[item, STATE], items[item, ORIGIN]
                        if symbol > 0 and origin >= low:
                            rank = ranks[symbol] + noise[(symbol + end) % len(noise)]
                            if (style == 2 and symbol < start) or (style == 4 and symbol == owner):
                                rank += len(ranks)
                            cost = costs[origin] + 1 + (-rank if style >= 3 else rank) * 1e-6
                            if cost < costs[end]:
                                costs[end], last[end] = cost, item
                size = round(costs[high])
                proposed[at], proposed[at + size + 1], end = owner, 0, high
                for place in range(size, 0, -1):
                    proposed[at + place], end = -items[last[end], STATE], items[last[end], ORIGIN]
                replaced[count] = rule
                at, count = at + size + 2, count + 1
                hole, cover = gaps[gap, 3], at - size - 1
                parent = rule_at[hole]
                if style == 4 and gap and size > 1 and at + size + bounds[parent + 1] - bounds[parent] < len(proposed):
                    for position in range(bounds[parent], bounds[parent + 1]):
                        for place in range(size if position == hole else 1):
                            proposed[at] = proposed[cover + place] if position == hole else text[position]
                            at += 1
                    replaced[count] = rule
                    count += 1
    return proposed[:at], replaced[:count]
