"""Parses a whole sample with a skeleton, and gives the description length of both.

A grammar comes as one array: each rule's head, its body, and a zero. A symbol's code is twice its number, and one more
where it is optional. Words have the lowest numbers, from 1, and the start symbol the next. The chart holds, for each
position and symbol, the ends of its phrases as the bits of one integer. Of several trees, the one that has the earlier
rules at the top is taken, so a rule that earlier ones make needless is left unused.
"""

import math

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.sentences.weights import SkeletonWeights
from meta.grammar.parsing.binary import Integers

LONGEST = 62
"""The most tokens in a sentence, since its positions are the bits of one integer."""
RULE, PARENT, PLACE, BEGIN, END = range(5)
"""The columns for a node. Rules and places are positions in the grammar's array."""


@kernel
def parse(code: Integers, start: int, text: Integers, needed: int, nodes: Integers, roots: Integers) -> int:
    """Fill `nodes` with the trees in preorder, and `roots` with where each begins. A rejected sentence has no nodes.

    Sentences end in a zero. Returns the number of nodes, or -1 if one of the first `needed` sentences is rejected.
    """
    symbols = max(code.max() // 2, start) + 1
    first_corner, first_rule = np.full(symbols, -1), np.full(symbols, -1)
    following, heads = np.empty(len(code), np.int64), np.empty(len(code), np.int64)
    for rule in range(len(code) - 2, -1, -1):
        if rule == 0 or code[rule - 1] == 0:
            head = code[rule] // 2
            following[rule], first_rule[head] = first_rule[head], rule
            place = rule
            while place == rule or code[place] % 2:
                place += 1
                if code[place] == 0:  # a rule may not be empty
                    return -1
                following[place], first_corner[code[place] // 2] = first_corner[code[place] // 2], place
                heads[place] = head
    ends = np.zeros((LONGEST + 1, symbols), np.int64)
    agenda, reached = np.empty(symbols * LONGEST, np.int64), np.empty(len(code), np.int64)
    pending = np.empty((symbols + len(code) * 4 + LONGEST, 5), np.int64)
    begin = count = 0
    for sentence in range(len(roots) - 1):
        length = 0
        while text[begin + length]:
            length += 1
        for at in range(length - 1, -1, -1):
            agenda[0], waiting = text[begin + at], 1
            ends[at, agenda[0]] = 2 << at
            while waiting:
                waiting -= 1
                symbol = agenda[waiting]
                corner = first_corner[symbol]
                while corner >= 0:
                    found, place = ends[at, symbol], corner + 1
                    while found and code[place]:
                        found = _advanced(ends, found, at + 1, code[place])
                        place += 1
                    if found & ~ends[at, heads[corner]]:
                        ends[at, heads[corner]] |= found
                        agenda[waiting] = heads[corner]
                        waiting += 1
                    corner = following[corner]
        roots[sentence] = count
        waiting = ends[0, start] >> length & 1
        if not waiting and sentence < needed:
            return -1
        _put(pending, 0, start, -1, -1, 0, length)
        while waiting:
            if count == len(nodes) or waiting + LONGEST >= len(pending):  # a cycle of unit rules
                return -1
            waiting -= 1
            low, high = pending[waiting, BEGIN], pending[waiting, END]
            rule = first_rule[pending[waiting, RULE]]
            while True:
                place = rule + 1
                reached[place] = 1 << low
                while reached[place] and code[place]:
                    reached[place + 1] = _advanced(ends, reached[place], low, code[place])
                    place += 1
                if reached[place] >> high & 1:
                    break
                rule = following[rule]
            _put(nodes, count, rule, pending[waiting, PARENT], pending[waiting, PLACE], low, high)
            for place in range(place - 1, rule, -1):  # noqa: B020
                symbol, split = code[place] // 2, low
                while split < high and not (reached[place] >> split & ends[split, symbol] >> high & 1):
                    split += 1
                if split < high and (symbol >= start or code[place] % 2):
                    _put(pending, waiting, symbol, count, place, split, high)
                    waiting += 1
                high = split
            count += 1
            while waiting and pending[waiting - 1, RULE] < start and count < len(nodes):  # an optional word
                waiting -= 1
                _put(nodes, count, -1, pending[waiting, PARENT], pending[waiting, PLACE], 0, 0)
                count += 1
        for at in range(length):
            ends[at, text[begin + at]] = 0
            for symbol in range(start, symbols):
                ends[at, symbol] = 0
        begin += length + 1
    roots[-1] = count
    return count


@kernel(inline="always")
def _advanced(ends: Integers, positions: int, lowest: int, symbol: int) -> int:
    """The positions that are reached from these over one symbol."""
    found = positions if symbol & 1 else 0
    positions >>= lowest
    while positions:
        if positions & 1:
            found |= ends[lowest, symbol >> 1]
        positions >>= 1
        lowest += 1
    return found


@kernel(inline="always")
def _put(table: Integers, row: int, rule: int, parent: int, place: int, begin: int, end: int) -> None:
    table[row, RULE], table[row, PARENT], table[row, PLACE] = rule, parent, place
    table[row, BEGIN], table[row, END] = begin, end


@kernel
def lengths(
    code: Integers, start: int, given: int, nodes: Integers, uses: Integers, weights: SkeletonWeights
) -> tuple[float, float]:
    """The nats for the rules that the nodes use, and for the nodes. Counts the `uses` of each rule and place.

    The rules before the position `given` cost nothing.
    """
    for node in range(len(nodes)):
        if nodes[node, RULE] >= 0:
            uses[nodes[node, RULE]] += 1
        if nodes[node, PLACE] >= 0:
            uses[nodes[node, PLACE]] += 1
    symbols = max(code.max() // 2, start) + 1
    totals, priors, classes = np.zeros(symbols), np.zeros(symbols), np.zeros(symbols, np.int64)
    named = np.zeros(symbols, np.bool_)
    mentions = grammar = data = 0.0
    rule = 0
    while rule < len(code):
        end, head, count = rule + 1, code[rule] // 2, uses[rule]
        while code[end]:
            end += 1
        is_word = end == rule + 2 and code[rule + 1] // 2 < start
        if count:
            smoothing = weights.word_smoothing if is_word else weights.rule_smoothing
            data -= math.lgamma(count + smoothing) - math.lgamma(smoothing)
            totals[head] += count
            priors[head] += smoothing
        if count and is_word and rule >= given:
            classes[code[rule + 1] // 2] += 1
            mentions += weights.word
        elif count and rule >= given:
            mentions += weights.symbol
            for place in range(rule + 1, end):
                present = uses[place] if code[place] % 2 else count
                if present:
                    mentions += weights.symbol
                    named[code[place] // 2] = True
                if 0 < present < count:
                    grammar += weights.optional
                    data += math.lgamma(count + 2) - math.lgamma(present + 1) - math.lgamma(count - present + 1)
        rule = end + 1
    for symbol in range(symbols):
        if totals[symbol]:
            grammar += weights.nonterminal
            data += math.lgamma(totals[symbol] + priors[symbol]) - math.lgamma(priors[symbol])
        grammar += weights.homonym * max(classes[symbol] + named[symbol] - 1, 0)
    return grammar + mentions * math.log(named.sum() + 2), data
