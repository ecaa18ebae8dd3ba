"""Trains a linear-chain CRF by stochastic gradients, with FTRL-Proximal (McMahan 2011), a sentence at a time.

It minimises the negative log likelihood plus l1 |w| + l2 w². Weights are not stored: each follows from two sums, so the
penalties reach every weight although a sentence touches few. The sums lie in blocks of tags, as in `SparseRows`.
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from meta.core.kernels import kernel
from meta_tagging.batch import Array
from meta_tagging.kernels import BLOCK

Index: TypeAlias = Any
"""An `int` or an `np.int64`: callers widen theirs, so that a kernel is compiled for one signature."""

RATE = 0.15
"""Chosen by the part `rates` of the tagging benchmark."""
_SMOOTHING = 1.0
_NEGLIGIBLE = 1e-5
"""Paths through a tag that is less likely than this are not followed."""
_LEAST_GRADIENT, _LEAST_STEP = 0.001, 0.05
"""A token's block of gradients is dropped below the first, and a row of transitions put off below the second."""
_SENTENCES_A_CALL = 200
# The parts of a block: the gradients' sum less the pull of earlier weights, their Euclidean norm, and the last weight.
_SUM, _NORM, _WEIGHT, _SIZE = range(0, 4 * BLOCK, BLOCK)


class CRFWeights(NamedTuple):
    """Which attributes weigh how much for which tags, and the weight of each tag after each."""

    attributes: Array
    tags: Array
    values: Array
    transitions: Array


def train(attributes: Array, tags: Array, starts: Array, l1: float, l2: float, passes: int) -> CRFWeights:
    """`attributes` has a row of numbers for each token, and `starts` tells where each sentence begins."""
    count = int(tags.max()) + 1
    across = -(-count // BLOCK)
    # An attribute has the blocks of the tags that it is seen with. After them come the blocks of the transitions.
    keys = np.unique(attributes * across + (tags // BLOCK)[:, None])
    owners, places = np.divmod(keys, across)
    firsts = np.searchsorted(owners, np.arange(owners[-1] + 2))
    blocks = np.zeros((len(keys) + count * across, _SIZE), np.float32)
    layout = attributes.astype(np.uint32, "C"), firsts.astype(np.uint32), places.astype(np.uint8)

    tags, starts = tags.astype(np.int64), starts.astype(np.int64)

    rng = np.random.default_rng(0)
    sentences = len(starts) - 1
    for done in range(passes):
        order = rng.permutation(sentences)
        for first in range(0, sentences, _SENTENCES_A_CALL):
            some = order[first : first + _SENTENCES_A_CALL]
            share = done + first / sentences
            _learn(blocks, *layout, tags, starts, some, count, share, l1, l2, RATE)
    _weigh(blocks, 0, len(blocks), np.float32(l1 * passes), np.float32(2 * l2 * passes), np.float32(RATE))
    weights = blocks[:, _WEIGHT:]
    rows, lanes = np.nonzero(weights[: len(keys)])
    transitions = weights[len(keys) :].reshape(count, -1)[:, :count].astype(np.float64)
    return CRFWeights(owners[rows], places[rows] * BLOCK + lanes, weights[rows, lanes], transitions)


@kernel(_nrt=False)
def _lanes(blocks: Array) -> int:
    """`BLOCK`, hidden from the compiler: it vectorises a loop of unknown length, but would only unroll this one."""
    return int(blocks.shape[1] // (_SIZE // BLOCK))


@kernel(fastmath=True, _nrt=False)
def _weigh(blocks: Array, first: Index, end: Index, l1: np.float32, l2: np.float32, rate: np.float32) -> None:
    for block in range(first, end):
        for lane in range(_lanes(blocks)):
            total = blocks[block, _SUM + lane]
            stiffness = (np.float32(_SMOOTHING) + blocks[block, _NORM + lane]) / rate + l2
            blocks[block, _WEIGHT + lane] = (min(max(total, -l1), l1) - total) / stiffness


@kernel(fastmath=True, _nrt=False)
def _step(blocks: Array, block: int, gradients: Array, row: int, place: Index, rate: np.float32) -> None:
    for lane in range(_lanes(blocks)):
        gradient, before = gradients[row, place * BLOCK + lane], blocks[block, _NORM + lane]
        after = np.sqrt(before * before + gradient * gradient)
        blocks[block, _SUM + lane] += gradient - (after - before) / rate * blocks[block, _WEIGHT + lane]
        blocks[block, _NORM + lane] = after


@kernel(fastmath=True, _nrt=False)
def _size(gradients: Array, row: int, first: Index, end: int) -> np.float32:
    size = np.float32(0)
    for tag in range(first, end):
        size += abs(gradients[row, tag])
    return size


@kernel(fastmath=True)
def _marginals(scores: Array, transitions: Array, pairs: Array, count: int) -> None:
    """Forward and backward: turn each token's scores into its tags' probabilities, and count the expected `pairs`."""
    length, width = scores.shape
    forward, backward = np.zeros((length, width), np.float32), np.zeros((2, width), np.float32)
    for token in range(length):
        highest = scores[token, 0]
        for tag in range(count):
            highest = max(highest, scores[token, tag])
        for previous in range(count if token else 0):
            for tag in range(width if forward[token - 1, previous] > _NEGLIGIBLE else 0):
                forward[token, tag] += forward[token - 1, previous] * transitions[previous, tag]
        total = np.float32(0)
        for tag in range(count):
            scores[token, tag] = np.exp(max(scores[token, tag] - highest, np.float32(-30)))
            forward[token, tag] = scores[token, tag] * (forward[token, tag] if token else np.float32(1))
            total += forward[token, tag]
        for tag in range(count):
            forward[token, tag] /= total
            scores[token, tag] /= total
    for tag in range(count):
        backward[0, tag] = 1
    for token in range(length - 1, -1, -1):
        for tag in range(count):
            backward[1, tag] = backward[0, tag] * scores[token, tag]
            scores[token, tag] = backward[0, tag] * forward[token, tag]
        for previous in range(count if token else 0):
            total = np.float32(0)
            for tag in range(width if forward[token - 1, previous] > _NEGLIGIBLE else 0):
                onwards = transitions[previous, tag] * backward[1, tag]
                total += onwards
                pairs[previous, tag] += forward[token - 1, previous] * onwards
            backward[0, previous] = total


@kernel(fastmath=True)
def _learn(
    blocks: Array,
    attributes: Array,
    firsts: Array,
    places: Array,
    tags: Array,
    starts: Array,
    sentences: Array,
    count: int,
    passes_done: float,
    l1: float,
    l2: float,
    learning_rate: float,
) -> None:
    across, rate = -(-count // BLOCK), np.float32(learning_rate)
    transitions = np.zeros((count, across * BLOCK), np.float32)
    pairs, is_stale = np.zeros((count, across * BLOCK), np.float32), np.ones(count, np.bool_)
    sizes = np.zeros(across, np.float32)
    for sentence in sentences:
        passes_done += 1 / (len(starts) - 1)
        l1_due, l2_due = np.float32(l1 * passes_done), np.float32(2 * l2 * passes_done)
        start, length = starts[sentence], starts[sentence + 1] - starts[sentence]
        scores = np.zeros((length, across * BLOCK), np.float32)
        for token in range(length):
            for attribute in attributes[start + token]:
                first, end = np.int64(firsts[attribute]), np.int64(firsts[attribute + 1])
                _weigh(blocks, first, end, l1_due, l2_due, rate)
                for block in range(first, end):
                    for lane in range(_lanes(blocks)):
                        scores[token, places[block] * BLOCK + lane] += blocks[block, _WEIGHT + lane]
        for previous in range(count):
            if is_stale[previous]:
                row = len(places) + previous * across
                _weigh(blocks, row, row + across, l1_due, l2_due, rate)
                for tag in range(count):
                    transitions[previous, tag] = math.exp(blocks[row + tag // BLOCK, _WEIGHT + tag % BLOCK])

        # The gradient is what the model expects, less what is there.
        _marginals(scores, transitions, pairs, count)
        for token in range(length):
            scores[token, tags[start + token]] -= 1
            if token:
                pairs[tags[start + token - 1], tags[start + token]] -= 1
            for place in range(across):
                sizes[place] = _size(scores, token, place * BLOCK, (place + 1) * BLOCK)
            for attribute in attributes[start + token]:
                for block in range(np.int64(firsts[attribute]), np.int64(firsts[attribute + 1])):
                    if sizes[places[block]] > _LEAST_GRADIENT:
                        _step(blocks, block, scores, token, np.int64(places[block]), rate)
        for previous in range(count):
            # With many tags, most rows gather next to nothing in one sentence. That waits until it matters.
            is_stale[previous] = _size(pairs, previous, np.int64(0), count) > _LEAST_STEP
            if is_stale[previous]:
                for place in range(across):
                    _step(blocks, len(places) + previous * across + place, pairs, previous, place, rate)
                for tag in range(count):
                    pairs[previous, tag] = 0
