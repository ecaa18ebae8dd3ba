"""Kernels for the partition function Z(n) of a weighted grammar: the weight of all its sentences of n tokens.

Examples are scored given their lengths, as w(x) / Z(|x|), because real samples do not have a probabilistic grammar's
distribution of lengths. `text`, `bounds` and `ranks` are as in `chart`.
"""

import math

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import Floats, Ints

# The columns of a rule in a plan: its number, its head's row, the row of its nonterminals together, its terminals.
RULE, HEAD, BODY, WORDS = range(4)
NOTHING = 0
"""The row of a body without nonterminals. Row 1 is the start symbol's."""
_MAX_FOR_A_HOLE = 16.0


@kernel
def _plan(text: Ints, bounds: Ints, ranks: Ints, weights: Floats, start: int) -> tuple[Ints, Ints]:
    """The rules in an order in which they can be summed, and the rows that are the convolution of two others."""
    rules, joins = np.empty((len(weights), 4), np.int32), np.zeros((len(ranks) - start + 1 + len(text), 2), np.int32)
    rows, count, rank, higher = len(ranks) - start + 1, 0, 0, True
    while higher:
        higher = False
        for rule in range(len(weights)):
            head = text[bounds[rule]]
            higher |= ranks[head] > rank
            if ranks[head] != rank or weights[rule] == 0:
                continue
            body, words = NOTHING, 0
            for symbol in text[bounds[rule] + 1 : bounds[rule + 1] - 1]:
                if symbol < start:
                    words += 1
                elif body == NOTHING:
                    body = symbol - start + 1
                else:
                    joins[rows, 0], joins[rows, 1] = body, symbol - start + 1
                    body, rows = rows, rows + 1
            rules[count, RULE], rules[count, HEAD] = rule, head - start + 1
            rules[count, BODY], rules[count, WORDS] = body, words
            count += 1
        rank += 1
    return rules[:count], joins[:rows]


@kernel(fastmath=True)
def _totals(rules: Ints, joins: Ints, weights: Floats, longest: int) -> Floats:
    """`totals[row, n]` is the weight of all strings of n tokens that the row derives."""
    totals = np.zeros((len(joins), longest + 1))
    totals[NOTHING, 0] = 1
    for length in range(1, longest + 1):
        for row in range(len(joins)):
            left, right, total = joins[row, 0], joins[row, 1], 0.0
            for split in range(1, length if left else 0):
                total += totals[left, split] * totals[right, length - split]
            totals[row, length] = total
        for at in range(len(rules)):
            if rules[at, WORDS] <= length:
                inner = totals[rules[at, BODY], length - rules[at, WORDS]]
                totals[rules[at, HEAD], length] += weights[rules[at, RULE]] * inner
    return totals


@kernel(fastmath=True)
def _expected_counts(rules: Ints, joins: Ints, weights: Floats, totals: Floats, histogram: Floats) -> Floats:
    """How often each rule would be used in as many sentences of each length as the histogram has."""
    slopes, expected = np.zeros((len(joins), len(histogram))), np.zeros(len(weights))
    for length in range(len(histogram) - 1, 0, -1):
        if totals[1, length] > 1e-290:
            slopes[1, length] += histogram[length] / totals[1, length]
        for at in range(len(rules) - 1, -1, -1):
            if rules[at, WORDS] <= length:
                slope, rest = slopes[rules[at, HEAD], length] * weights[rules[at, RULE]], length - rules[at, WORDS]
                expected[rules[at, RULE]] += slope * totals[rules[at, BODY], rest]
                slopes[rules[at, BODY], rest] += slope
        for row in range(len(joins)):
            left, right, slope = joins[row, 0], joins[row, 1], slopes[row, length]
            for split in range(1, length if left and slope else 0):
                slopes[left, split] += slope * totals[right, length - split]
                slopes[right, length - split] += slope * totals[left, split]
    return expected


@kernel
def _cost_of_lengths(histogram: Floats, totals: Floats) -> float:
    """A length that the rules allow and no example has counts against them, the more so between two common ones."""
    sentences = allowed = filled = holes = before = cost = 0.0
    for length in range(1, len(histogram)):
        sentences += histogram[length]
        allowed += totals[length] > 0
        if histogram[length]:
            filled += 1
            cost += holes * min(before, histogram[length], _MAX_FOR_A_HOLE) / 2
            holes, before = 0.0, histogram[length]
        else:
            holes += totals[length] > 0
    for choices in range(int(filled), int(allowed) if filled else 0):
        cost += math.log1p(sentences / choices)
    return cost


@kernel
def fit(
    text: Ints, bounds: Ints, ranks: Ints, counts: Floats, start: int, histogram: Floats, rounds: int
) -> tuple[Floats, Floats, float, float, float]:
    """Weights for rules that were used `counts` times in sentences whose lengths `histogram` counts.

    Relative frequencies are nearly right; each round of iterative scaling comes closer. Returns the weights, Z for
    each length, and in nats the cost of the derivations, of the weights, and of the lengths.
    """
    rules, joins = _plan(text, bounds, ranks, counts, start)
    uses, weights, overhead = np.zeros(len(joins)), np.zeros(len(counts)), 0.0
    for at in range(len(rules)):
        uses[rules[at, HEAD]] += counts[rules[at, RULE]]
    for at in range(len(rules)):
        weights[rules[at, RULE]] = counts[rules[at, RULE]] / uses[rules[at, HEAD]]
        overhead += 0.5 * math.log1p(counts[rules[at, RULE]])
    for total in uses:
        overhead -= 0.5 * math.log1p(total) if total else 0
    best, expected, best_totals, least, step = weights, weights, histogram, math.inf, 0.7
    of_lengths = 0.0
    for attempt in range(rounds + 1):
        totals = _totals(rules, joins, weights, len(histogram) - 1)
        cost = 0.0
        for rule in range(len(counts)):
            cost -= counts[rule] * math.log(weights[rule]) if counts[rule] else 0
        for length in range(1, len(histogram)):
            cost += histogram[length] * math.log(max(totals[1, length], 1e-290))
        if attempt == 0:
            of_lengths = _cost_of_lengths(histogram, totals[1])
        if cost < least:
            best, best_totals, least = weights, totals[1], cost
            if attempt < rounds:
                expected = _expected_counts(rules, joins, weights, totals, histogram)
        else:
            step /= 2
        weights = np.zeros(len(counts))
        for rule in range(len(counts) if attempt < rounds else 0):
            weights[rule] = best[rule] * min(max(counts[rule] / (expected[rule] + 1e-12), 0.05), 20) ** step
    return best, best_totals, least, overhead, of_lengths


@kernel
def draw(
    text: Ints, bounds: Ints, ranks: Ints, weights: Floats, start: int, lengths: Ints, rng: np.random.Generator
) -> Ints:
    """A sentence of each of the lengths that the rules allow, drawn by weight. Each is ended by a 0."""
    rules, joins = _plan(text, bounds, ranks, weights, start)
    longest = room = 0
    for length in lengths:
        longest, room = max(longest, length), room + length + 1
    totals = _totals(rules, joins, weights, longest)
    drawn, pending, count = np.zeros(room, np.int32), np.empty((longest + 1, 3), np.int64), 0
    for length in lengths:
        if not totals[1, length] > 1e-290:
            continue
        # What is pending is a row, the number of tokens that it must yield, and where they end.
        pending[0, 0], pending[0, 1], pending[0, 2] = 1, length, count + length
        depth, count = 1, count + length + 1
        while depth:
            depth -= 1
            row, tokens, end = pending[depth, 0], pending[depth, 1], pending[depth, 2]
            luck, chosen = rng.random() * totals[row, tokens], 0
            for at in range(len(rules)):
                if rules[at, HEAD] == row and rules[at, WORDS] <= tokens and luck >= 0:
                    share = weights[rules[at, RULE]] * totals[rules[at, BODY], tokens - rules[at, WORDS]]
                    luck, chosen = luck - share, at if share else chosen
            rule, body, tokens = rules[chosen, RULE], rules[chosen, BODY], tokens - rules[chosen, WORDS]
            for position in range(bounds[rule + 1] - 2, bounds[rule], -1):
                if text[position] < start:
                    end -= 1
                    drawn[end] = text[position]
                    continue
                left, taken = joins[body, 0], tokens
                luck = rng.random() * totals[body, tokens]
                for split in range(1, tokens if left else 0):
                    share = totals[left, tokens - split] * totals[joins[body, 1], split] if luck >= 0 else 0
                    luck, taken = luck - share, split if share else taken
                pending[depth, 0], pending[depth, 1], pending[depth, 2] = text[position] - start + 1, taken, end
                depth, body, tokens, end = depth + 1, left, tokens - taken, end - taken
    return drawn[:count]
