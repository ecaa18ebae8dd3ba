"""Classes of words with the same neighbours: exchange clustering of a class bigram model (Kneser and Ney 1993).

Each pair of classes that occurs has a cost, which decides how many classes there are. After Clark (2003), spelling has
a say too: the forms of one stem can be made to move together.
"""

import itertools
import math
import random
from collections.abc import Sequence

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import Floats, Integers

_STAGES = 0.1, 0.25, 0.5, 0.75, 1, 1, 1
"""The cost of a pair rises to its full amount, so that the surest merges come first."""


def word_classes(
    sentences: Sequence[Sequence[int]],
    groups: Sequence[Sequence[int]],
    pair_cost: float,
    rng: random.Random,
    kept: int = 0,
) -> list[list[int]]:
    """Join groups of words into classes. The first `kept` groups stay apart from each other."""
    edge = len(groups)
    group_of = {word: number for number, group in enumerate(groups) for word in group}
    pairs = np.zeros((edge + 1, edge + 1))
    for sentence in sentences:
        for pair in itertools.pairwise([edge, *map(group_of.__getitem__, sentence), edge]):
            pairs[pair] += 1
    class_of = np.arange(edge + 1)
    for share in _STAGES:
        order = np.array(rng.sample(range(kept, edge), edge - kept), np.int64)
        for whole in False, True:
            _exchange(pairs, class_of, order, whole, share * pair_cost, kept)
    return [
        [word for number in np.flatnonzero(class_of == label).tolist() for word in groups[number]]
        for label in np.unique(class_of[:edge])
    ]


@kernel
def _exchange(pairs: Floats, class_of: Integers, order: Integers, whole: bool, pair_cost: float, kept: int) -> None:
    """Move each group in turn, or its whole class, to the class where it gains most, or to a class of its own."""
    size = len(pairs)
    counts, totals = np.zeros((size + 1, size + 1)), np.zeros(size + 1)
    for one in range(size):
        for other in range(size):
            counts[class_of[one], class_of[other]] += pairs[one, other]
            totals[class_of[one]] += pairs[one, other]
    for group in order:
        source = class_of[group]
        if whole and source < kept:
            continue
        for member in range(size):
            if member == group or (whole and class_of[member] == source):
                _move(pairs, counts, totals, class_of, member, size)
        best, best_gain = -1, 0.0
        for target in range(size - 1):
            gain = _gain(counts, totals, size, target, pair_cost) if totals[target] else 0.0
            if gain > best_gain:
                best, best_gain = target, gain
        if best < 0:
            best = kept
            while totals[best]:
                best += 1
        for member in range(size):
            if class_of[member] == size:
                _move(pairs, counts, totals, class_of, member, best)


@kernel
def _move(pairs: Floats, counts: Floats, totals: Floats, class_of: Integers, group: int, target: int) -> None:
    for sign in -1, 1:
        own = class_of[group]
        for other in range(len(pairs)):
            counts[own, class_of[other]] += sign * pairs[group, other]
            totals[own] += sign * pairs[group, other]
            if other != group:
                counts[class_of[other], own] += sign * pairs[other, group]
        class_of[group] = target


@kernel
def _gain(counts: Floats, totals: Floats, one: int, other: int, pair_cost: float) -> float:
    gain = -2 * _pooled(totals[one], totals[other], 0.0)
    for third in range(len(counts)):
        if third != one and third != other:
            gain += _pooled(counts[one, third], counts[other, third], pair_cost)
            gain += _pooled(counts[third, one], counts[third, other], pair_cost)
    within = 0.0
    for count in counts[one, one], counts[one, other], counts[other, one], counts[other, other]:
        gain += _pooled(within, count, pair_cost)
        within += count
    return gain


@kernel
def _pooled(one: float, other: float, saving: float) -> float:
    if one == 0 or other == 0:
        return 0.0
    return (one + other) * math.log(one + other) - one * math.log(one) - other * math.log(other) + saving
