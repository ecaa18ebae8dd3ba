"""The arrays that the transducer's kernels work on, and their sizes. Stored models depend on these numbers."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from meta_inflection.transducer.guides import GUIDES

WIDTH = 128
POINTERS = GUIDES + 3
"""Outputs that vote for a letter seen elsewhere: in a guide, just written, the last vowel, or in a part that moves."""
AGREEMENTS = 4
"""Outputs that vote for all vowels as front, or as rounded, as the vowel behind or ahead. Only harmony has them."""
MAX_KEYS = 256
WHOLE_TAG, TAG, AFFIX, WORD, SEQUENCE, STEP, SOUND = range(0, 7 << 6, 1 << 6)
"""Features come in groups of up to 64, and each group has its own dropout and learning rate."""
GROUPS = 8

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Letters = NDArray[np.int32]


class NetworkWeights(NamedTuple):
    row_of: NDArray[np.uint16]
    """The row in `embeddings` of each hashed feature, or 0."""
    embeddings: Floats
    hidden: Floats
    outputs: Floats
    """From both layers to the actions, the pointers and the agreements."""


class Minibatch(NamedTuple):
    words: Letters
    lengths: Integers
    tags: Integers
    """Fingerprints of the whole tag and then of each feature, filled up with zeros."""
    guides: Integers
    guide_targets: Letters
    guide_lengths: Integers
    """The lengths of the guides' sources."""
    lower: Letters
    kinds: Letters
    neutral: NDArray[np.bool_]
    sounds: Letters


class Scratch(NamedTuple):
    keys: Integers
    """The first element counts the others."""
    hints: Integers
    agreements: Floats
    """How each agreement votes for each action at this step."""
    written: Letters
    rows: Integers
    """For the word, the step and the firing units, the rows of weights that are in play."""
    values: Floats
    """What each of those rows is multiplied by."""
    rates: Floats
    word_sum: Floats
    word_gradient: Floats
    units: Floats
    gradients: Floats
    scores: Floats
    actions: int
    random: Integers
    dropouts: Floats
    """For each group of features and, last, for the units."""
    group_rates: Floats

    @classmethod
    def of_size(cls, outputs: int, letters: int, agreements: int, steps: int) -> Self:
        floats: Callable[..., Any] = functools.partial(np.zeros, dtype=np.float32)
        lists = 3, max(MAX_KEYS, 2 * WIDTH) + 4
        return cls(
            keys=np.zeros(MAX_KEYS, dtype=np.int64),
            hints=np.zeros(POINTERS, dtype=np.int64),
            agreements=floats((agreements, outputs)),
            written=np.zeros(steps + 8, dtype=np.int32),
            rows=np.zeros(lists, dtype=np.int64),
            values=floats(lists),
            rates=floats(lists),
            word_sum=floats(WIDTH),
            word_gradient=floats(WIDTH),
            units=floats(2 * WIDTH),
            gradients=floats(2 * WIDTH),
            scores=floats(outputs),
            actions=min(outputs - POINTERS - agreements, letters),
            random=np.zeros(1, dtype=np.int64),
            dropouts=floats(GROUPS),
            group_rates=floats(GROUPS),
        )
