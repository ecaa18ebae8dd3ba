"""The gradient of a batch's length-conditioned likelihood, with inside weights computed once a distinct substring.

A batch is packed sentences, and ends with a run of wildcards, whose substrings give Z for each length.
`binary[B * N + C, A]` weighs A -> B C, and `lexical[token, A]` weighs A -> token. Weights are float32, scaled so that
each substring's largest is 1.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import Floats, Ints

Singles: TypeAlias = NDArray[np.float32]
_TINY = 1e-20
"""Smaller weights are dropped before they become denormal numbers, which are slow."""


@kernel
def substrings(batch: Ints, bounds: Ints, vocabulary: int) -> tuple[Ints, Ints, Ints]:
    """Number the distinct substrings, shortest first.

    Returns the number of the one at each (position, length), a position of each, and the first number of each length.
    """
    longest = 0
    for sentence in range(len(bounds) - 1):
        longest = max(longest, bounds[sentence + 1] - bounds[sentence] - 1)
    number, firsts = np.zeros((len(batch), longest + 1), np.int32), np.zeros(longest + 2, np.int32)
    places, count = np.empty(len(batch) * longest, np.int32), 0
    for length in range(1, longest + 1):
        firsts[length] = count
        shorter = firsts[length - 1]
        extended = np.zeros((count - shorter + 1, vocabulary), np.int32)
        for sentence in range(len(bounds) - 1):
            for at in range(bounds[sentence], bounds[sentence + 1] - length):
                prefix, token = number[at, length - 1] - shorter, batch[at + length - 1]
                if not extended[prefix, token]:
                    places[count] = at
                    extended[prefix, token] = count = count + 1
                number[at, length] = extended[prefix, token] - 1
    firsts[longest + 1] = count
    return number, places[:count], firsts


@kernel(fastmath=True)
def join(length: int, first: int, number: Ints, places: Ints, inside: Singles, scales: Floats, pairs: Singles) -> None:
    """For the substrings of one length, sum the outer products of their parts over the splits."""
    size = inside.shape[1]
    for row in range(len(pairs)):
        at, scale, pair = places[first + row], -1e300, pairs[row]
        for split in range(1, length):
            scale = max(scale, scales[number[at, split]] + scales[number[at + split, length - split]])
        scales[first + row] = scale
        for index in range(size * size):
            pair[index] = 0
        for split in range(1, length):
            left, right = number[at, split], number[at + split, length - split]
            factor, rights = np.float32(math.exp(scales[left] + scales[right] - scale)), inside[right]
            for one in range(size):
                weight = factor * inside[left, one]
                if weight > 1e-10:
                    into = pair[one * size : (one + 1) * size]
                    for other in range(size):
                        into[other] += weight * rights[other]


@kernel(fastmath=True)
def rescale(inside: Singles, scales: Floats, peaks: Singles) -> None:
    for row in range(len(inside)):
        peak = np.float32(_TINY)
        for weight in inside[row]:
            peak = max(peak, weight)
        for symbol in range(inside.shape[1]):
            inside[row, symbol] = max(inside[row, symbol] / peak, 1e-10)
        peaks[row] = peak
        scales[row] += math.log(peak)


@kernel(fastmath=True)
def split(
    length: int,
    first: int,
    number: Ints,
    places: Ints,
    inside: Singles,
    scales: Floats,
    pairs: Singles,
    slopes: Singles,
) -> None:
    """The reverse of `join`: hand the slopes of the pairs, at the substrings' final scales, to their parts."""
    size = inside.shape[1]
    for row in range(len(pairs)):
        at, pair = places[first + row], pairs[row]
        for cut in range(1, length):
            left, right = number[at, cut], number[at + cut, length - cut]
            factor = np.float32(math.exp(min(scales[left] + scales[right] - scales[first + row], 40)))
            rights, to_right = inside[right], slopes[right]
            for one in range(size if factor > 1e-10 else 0):
                weight, total, source = factor * inside[left, one], np.float32(0), pair[one * size : (one + 1) * size]
                for other in range(size):
                    total += source[other] * rights[other]
                    to_right[other] += weight * source[other]
                slopes[left, one] += factor * total
