"""The two hot loops that all taggers share: adding up sparse weights, and the Viterbi search."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from meta.core.kernels import kernel
from meta_tagging.batch import Array

_STEPS_WORTH_COMPILING = 100_000


class SparseRows(NamedTuple):
    """A table with a column for each tag, in compressed rows. Unsigned indices spare compiled code a test."""

    starts: Array
    tags: Array
    values: Array

    @classmethod
    def of(cls, rows: Array, tags: Array, values: Array, height: int) -> "SparseRows":
        order = np.lexsort((tags, rows))
        starts = np.searchsorted(rows[order], np.arange(height + 1))
        return cls(starts.astype(np.uint32), tags[order].astype(np.uint16), values[order].astype(np.float32))

    def stored(self, name: str) -> dict[str, Array]:
        return {f"{name}_{field}": array for field, array in self._asdict().items()}

    @classmethod
    def restored(cls, arrays: Mapping[str, Array], name: str, height: int, width: int) -> "SparseRows":
        starts, tags, values = (arrays[f"{name}_{field}"] for field in cls._fields)
        # Compiled code checks no index, so a damaged file must be caught here.
        ordered = starts.shape == (height + 1,) and starts[0] == 0 and (starts[1:] >= starts[:-1]).all()
        if not (ordered and tags.shape == values.shape == (starts[-1],) and ((tags >= 0) & (tags < width)).all()):
            raise ValueError(f"the arrays of {name} do not fit together")
        return cls(starts.astype(np.uint32), tags.astype(np.uint16), values.astype(np.float32))

    def sums(self, chosen: Array, width: int) -> Array:
        """For each column of `chosen`, the sum of the rows that it lists; -1 stands for none."""
        sums = np.zeros((chosen.shape[1], width))
        add = _add_rows if chosen.size * min(width, 10) > _STEPS_WORTH_COMPILING else _add_rows.interpreted
        add(np.ascontiguousarray(chosen, np.int64), *self, sums)
        return sums


@kernel
def _add_rows(chosen: Array, starts: Array, tags: Array, values: Array, sums: Array) -> None:
    for item in range(chosen.shape[1]):
        total = sums[item]
        for choice in range(chosen.shape[0]):
            row = chosen[choice, item]
            if row >= 0:
                for at in range(starts[row], starts[row + 1]):
                    total[tags[at]] += values[at]


def viterbi(scores: Array, transitions: Array, starts: Array, scales: Array | None = None) -> Array:
    """The tags that maximise, in each sentence, the sum of `scores[token, tag]` and `transitions[previous, tag]`.

    `scales[token, tag]`, between 0 and 1, multiplies the transition into that tag.
    """
    if transitions.shape != (scores.shape[1],) * 2 or (scales is not None and scales.shape != scores.shape):
        raise ValueError("the scores and the transitions are for different tags")
    best = np.array(scores, np.float64, order="C")
    transitions = np.ascontiguousarray(transitions, np.float64)
    scaling = np.ascontiguousarray(np.ones((1, scores.shape[1])) if scales is None else scales, np.float64)
    highest, lowest = np.maximum(transitions.max(axis=1), 0), np.minimum(transitions.min(axis=1), 0)
    path = np.zeros(len(scores), np.int64)
    search = _search if scores.size * scores.shape[1] > _STEPS_WORTH_COMPILING else _search.interpreted
    search(best, transitions, scaling, highest, lowest, starts.astype(np.int64), path, np.empty(scores.shape[1]))
    return path


@kernel
def _search(
    best: Array,
    transitions: Array,
    scales: Array,
    highest: Array,
    lowest: Array,
    starts: Array,
    path: Array,
    arrival: Array,
) -> None:
    """Turn `best` from each token's own scores into those of the best paths, then walk back along them.

    No back pointers are kept: the inner loop is then a plain maximum, which the compiler vectorises.
    """
    tags = best.shape[1]
    for sentence in range(len(starts) - 1):
        first, last = starts[sentence], starts[sentence + 1] - 1
        leader = 0
        for token in range(first, last + 1):
            if token > first:
                scale = scales[min(token, len(scales) - 1)]
                assured = best[token - 1, leader] + lowest[leader]
                for tag in range(tags):
                    arrival[tag] = -np.inf
                for previous in range(tags):
                    so_far = best[token - 1, previous]
                    if so_far + highest[previous] >= assured:  # or no transition can make up for its lag
                        for tag in range(tags):
                            arrival[tag] = max(arrival[tag], so_far + scale[tag] * transitions[previous, tag])
                for tag in range(tags):
                    best[token, tag] += arrival[tag]
            leader = 0
            for tag in range(tags):
                if best[token, tag] > best[token, leader]:
                    leader = tag
        path[last] = leader
        for token in range(last, first, -1):
            tag, top = path[token], -np.inf
            factor = scales[min(token, len(scales) - 1), tag]
            for previous in range(tags):
                score = best[token - 1, previous] + factor * transitions[previous, tag]
                if score > top:
                    path[token - 1], top = previous, score
