"""Levenshtein distances of many pairs of short words, by Myers's bit vectors (1999).

rapidfuzz has the same method, but spends most of its time on taking each string from Python. Here one join does that.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel

TOO_LONG = -1
_BITS = 64


def code_points(words: Sequence[str]) -> NDArray[np.uint32]:
    """Each word is ended by a 0."""
    text = "\0".join(words) + "\0"
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def paired_distances(sources: NDArray[np.uint32], targets: NDArray[np.uint32], count: int) -> NDArray[np.int32]:
    """Of so many words on either side. A source of more than 64 letters gets `TOO_LONG`."""
    result = np.empty(count, np.int32)
    places = np.zeros(max(sources.max(), targets.max()) + 1, np.uint64)
    _measure(sources, targets, places, result)
    return result


@kernel(_nrt=False)
def _measure(sources: NDArray[Any], targets: NDArray[Any], places: NDArray[Any], result: NDArray[Any]) -> None:
    """`places` has, for each letter, a bit for each place where the source at hand has it."""
    one, source, target = np.uint64(1), np.uint64(0), np.uint64(0)
    for pair in range(len(result)):
        first, bit, used = source, one, np.uint64(0)
        while sources[source]:
            places[sources[source]] |= bit
            used |= bit
            bit, source = bit << one, source + one
        # A column of the table, as the places where it rises and falls on the way down.
        rises, falls, distance = used, np.uint64(0), np.int64(0)
        while targets[target]:
            equal = places[targets[target]]
            level = (((equal & rises) + rises) ^ rises) | equal | falls
            rises_across = (falls | ~(level | rises)) << one | one
            falls_across = (level & rises) << one
            rises, falls = falls_across | ~(level | rises_across), rises_across & level
            distance, target = distance + 1, target + one
        for at in range(first, source):
            places[sources[at]] = 0
            distance += np.int64(rises & one) - np.int64(falls & one)
            rises, falls = rises >> one, falls >> one
        result[pair] = distance if source - first <= _BITS else TOO_LONG
        source, target = source + one, target + one
