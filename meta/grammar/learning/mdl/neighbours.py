"""A charge for each pair of common words that a draft puts side by side and the sample never does.

The likelihood forgives a rarely used rule almost anything. This charge does not ask how often a rule is used.
It guides growing drafts only: between finished ones, novelty weighs the same evidence.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.learning.mdl.chart import WORD, Floats, Ints, rule_bounds
from meta.grammar.learning.mdl.draft import Draft, pack

_EXPECTED_BY_CHANCE = 2.0
"""A pair that was expected fewer times than this may well be absent by chance."""
_MAX_EVIDENCE = 4.0
_WEIGHT = 0.5


class Neighbours(NamedTuple):
    bits: NDArray[np.int64]
    """A bit for each of the commonest words, and bit 0 for the ends of a sentence."""
    charges: Floats
    """In nats, by the bits of the left and the right word."""

    @classmethod
    def of(cls, sentences: Sequence[str], start: str) -> "Neighbours":
        text = pack(["", *sentences])
        counts = np.bincount(text, minlength=ord(start))
        common = np.append(0, 1 + np.argsort(-counts[1:], kind="stable")[: WORD - 1])
        place = np.full(len(counts), len(common))
        place[common] = range(len(common))
        pairs = np.zeros((len(common) + 1, len(common) + 1))
        np.add.at(pairs, (place[text[:-1]], place[text[1:]]), 1)
        # Most pairs are impossible, so a possible one is commoner than it would be if words came independently.
        totals, met = pairs.sum(axis=1), pairs > 0
        company = np.minimum((met @ totals)[:, None] + totals, totals @ met + totals[:, None])
        expected = np.outer(totals, totals) / np.maximum(company, 1)
        charges = _WEIGHT * np.clip(expected - _EXPECTED_BY_CHANCE, 0, _MAX_EVIDENCE) * ~met
        return cls(np.where(place < len(common), 1 << place, 0), charges)

    def charge(self, draft: Draft) -> float:
        return _charge(draft.text, draft.counts, self.bits, self.charges)


@kernel
def _charge(text: Ints, counts: Floats, bits: NDArray[np.int64], charges: Floats) -> float:
    bounds, symbols = rule_bounds(text), len(bits) + 1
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
    for left in range(len(charges) - 1):
        followers = ends[3, len(bits)] >> left & 1
        for symbol in range(symbols):
            followers |= after[symbol] if last[symbol] >> left & 1 else 0
        for right in range(len(charges) - 1):
            total += charges[left, right] if followers >> right & 1 else 0
    return total
