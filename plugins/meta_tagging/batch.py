"""Sentences laid end to end as arrays, so that work on a word is done once for all its occurrences."""

import functools
import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.files import nfc

Array: TypeAlias = NDArray[Any]


def numbered(items: Iterable[str]) -> dict[str, int]:
    """The distinct items, numbered in the order in which they come."""
    return dict(zip(dict.fromkeys(items), itertools.count()))


def looked_up(items: Iterable[str], numbers: Mapping[str, int]) -> Array:
    """Each item's number, or -1."""
    return np.fromiter(map(numbers.get, items, itertools.repeat(-1)), np.int64)


def positions(keys: Array, known: Array) -> Array:
    """Where each key is in the sorted array `known`, or -1."""
    at = np.searchsorted(known, keys)
    return np.where(known.take(at, mode="clip") == keys, at, -1) if len(known) else np.full(len(keys), -1)


def tally(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """How often each pair occurs."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape)


@dataclass(frozen=True)
class Batch:
    words: list[str]
    """The distinct words."""
    tokens: Array
    """For each token, its place in `words`."""
    starts: Array
    """Where each sentence starts in `tokens`, and where the last one ends. None is empty."""
    types: Array | None = None
    """For each token, the number of its word type, if those are input. One that training never saw is -1."""

    @classmethod
    def of(cls, sentences: Sequence[Sequence[str]], types: Array | None = None) -> "Batch":
        tokens = list(itertools.chain.from_iterable(sentences))
        numbers = numbered(tokens)
        starts = np.cumsum([0, *filter(None, map(len, sentences))])
        return cls(list(map(nfc, numbers)), looked_up(tokens, numbers), starts, types)

    @functools.cached_property
    def sentence_of(self) -> Array:
        """For each token, the number of its sentence."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def neighbours(self, offset: int) -> Array:
        """For each token, where the one `offset` places on is; -1 outside the sentence."""
        at = np.arange(len(self.tokens)) + offset
        return np.where((self.starts[self.sentence_of] <= at) & (at < self.starts[self.sentence_of + 1]), at, -1)

    def previous(self, values: Array, first: int) -> Array:
        """For each token, the value of the one before it; `first` at the start of a sentence."""
        shifted = np.roll(values, 1)
        shifted[self.starts[:-1]] = first
        return shifted
