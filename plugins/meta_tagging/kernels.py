"""The two hot loops that all taggers share: adding up sparse weights, and the Viterbi search."""

from collections.abc import Iterable, Mapping

import numpy as np

from meta.core.kernels import kernel
from meta.core.startup import allowance
from meta_tagging.batch import Array

BLOCK = 16
_USUAL_CHOICES = 25


def sparse_table(name: str, rows: Array, tags: Array, values: Array) -> dict[str, Array]:
    """The arrays that store a table with a column for each tag, given its cells that are not 0."""
    order = np.lexsort((tags, rows))
    cells: dict[str, Array]
    cells = {"rows": rows.astype(np.int32), "tags": tags.astype(np.int16), "values": values.astype(np.float32)}
    return {f"{name}_{field}": array[order] for field, array in cells.items()}


class SparseRows:
    """A stored table, laid out for adding up rows: in blocks of tags that the processor adds at once, none all 0."""

    def __init__(self, arrays: Mapping[str, Array], name: str, height: int, width: int) -> None:
        rows, self.tags, self.values = (arrays[f"{name}_{field}"] for field in ("rows", "tags", "values"))
        self._width, self._across = width, -(-width // BLOCK)
        # Compiled code checks no index, so a damaged file must be caught here: this raises if one is out of range.
        np.ravel_multi_index((rows, self.tags), (height, width))
        blocks, block_of = np.unique(rows.astype(np.int64) * self._across + self.tags // BLOCK, return_inverse=True)
        # Unsigned indices spare compiled code a test. Row numbers are one higher, so that -1 finds an empty row.
        self._starts = np.searchsorted(blocks // self._across, np.arange(-1, height + 1)).astype(np.uint32)
        self._places = (blocks % self._across).astype(np.uint8)
        self._blocks = np.zeros((len(blocks), BLOCK), np.float32)
        self._blocks[block_of, self.tags % BLOCK] = self.values

    def sums(self, choices: Iterable[Array], items: int) -> Array:
        """For each item, the sum of its rows. Each choice names a row for every item, or -1."""
        sums = np.zeros((items, self._across, BLOCK), np.float32)
        add = allowance.quickest(_add_rows, sums.size * _USUAL_CHOICES)
        for rows in choices:
            numbers = (rows + 1).astype(np.uint32)
            if numbers.shape != (items,) or numbers.max() >= len(self._starts) - 1:
                raise IndexError("there is no such row")
            add(numbers, self._starts, self._places, self._blocks, sums)
        return sums.reshape(items, -1)[:, : self._width]


@kernel
def _add_rows(rows: Array, starts: Array, places: Array, blocks: Array, sums: Array) -> None:
    for item in range(len(rows)):
        for block in range(starts[rows[item]], starts[rows[item] + np.uint32(1)]):
            place = places[block]
            for tag in range(BLOCK):
                sums[item, place, tag] += blocks[block, tag]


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
    search = allowance.quickest(_search, scores.size * scores.shape[1])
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
