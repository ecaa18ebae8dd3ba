"""Indirect negative evidence: a cost for each pair of words that a hypothesis allows and the sample never shows.

The likelihood forgives a rarely used rule almost anything. This cost does not ask how often a rule is used. It guides
growing hypotheses only: between finished ones, `overgeneration` weighs the same evidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import WORD, Floats, Ints, Longs
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack
from meta.grammar.learning.scoring import weights


class UnseenBigrams(NamedTuple):
    bits: Longs
    """A bit for each of the commonest words, and bit 0 for the ends of a sentence."""
    costs: Floats
    """In nats, by the bits of the left and the right word."""

    @classmethod
    def of(cls, sentences: Sequence[str], start: str) -> "UnseenBigrams":
        text = pack(["", *sentences])
        counts = np.bincount(text, minlength=ord(start))
        ranked = 1 + np.argsort(-counts[1:], kind="stable")
        common = np.append(0, ranked[: WORD - 1])
        other = len(common)
        place = np.full(len(counts), other)
        place[common] = range(other)
        pairs = np.zeros((other + 1, other + 1))
        np.add.at(pairs, (place[text[:-1]], place[text[1:]]), 1)

        # Most pairs are impossible, so a possible one is commoner than it would be if words came independently.
        totals, met = pairs.sum(axis=1), pairs > 0
        followers = (met @ totals)[:, None] + totals
        forerunners = totals @ met + totals[:, None]
        expected = np.outer(totals, totals) / np.maximum(np.minimum(followers, forerunners), 1)
        by_chance, most = weights.BIGRAM_EVIDENCE
        costs = weights.UNSEEN_BIGRAMS * np.clip(expected - by_chance, 0, most) * ~met
        return cls(np.where(place < other, 1 << place, 0), costs)

    def cost(self, hypothesis: Hypothesis) -> float:
        text, bounds, _ = hypothesis.layout
        return _cost(text, bounds, hypothesis.counts, self.bits, self.costs)


@kernel
def _cost(text: Ints, bounds: Ints, counts: Floats, bits: Longs, costs: Floats) -> float:
    symbols = len(bits) + 1
    for symbol in text:
        symbols = max(symbols, symbol + 1)
    # The words at the first and at the last end of what each symbol derives; then the same for two words or more.
    ends, after = np.zeros((4, symbols), np.int64), np.zeros(symbols, np.int64)
    first, last = ends[0], ends[1]
    for word in range(len(bits)):
        first[word] = last[word] = bits[word]
    changed = True
    while changed:
        changed = False
        for rule in range(len(counts)):
            head, opening, closing = text[bounds[rule]], bounds[rule] + 1, bounds[rule + 1] - 2
            for row in range(4 if counts[rule] else 0):
                words = ends[row if opening == closing else row % 2, text[closing if row % 2 else opening]]
                changed |= words & ~ends[row, head] != 0
                ends[row, head] |= words
    # A word that is a whole sentence has too few chances to show itself, so it is not charged for.
    after[0] = ends[2, len(bits)]
    for rule in range(len(counts)):
        for position in range(bounds[rule] + 1, bounds[rule + 1] - 2 if counts[rule] else 0):
            after[text[position]] |= first[text[position + 1]]
    total = 0.0
    for left in range(len(costs) - 1):
        followers = ends[3, len(bits)] >> left & 1
        for symbol in range(symbols):
            followers |= after[symbol] if last[symbol] >> left & 1 else 0
        for right in range(len(costs) - 1):
            total += costs[left, right] if followers >> right & 1 else 0
    return total
