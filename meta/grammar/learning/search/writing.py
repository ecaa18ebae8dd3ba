"""The kernel that measures a draft as a person would write it."""

import math

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.learning.search.chart import Floats, Ints, rule_bounds

OPTIONAL_PART = 1.0
"""What it costs, in nonterminals, to mark a part of a rule as optional, besides saying which rule."""
COUNTED_PART = 3.0
"""What it costs besides to allow a part once more. People write lists, and seldom "once or twice"."""
DEPTH_BITS = 4
MOST_PAIRS = 15
DEPTH_SIGNS = sum(1 << (DEPTH_BITS * (pair + 1) - 1) for pair in range(MOST_PAIRS))


@kernel
def written_size(text: Ints, counts: Floats, depths: NDArray[np.int64], words: Floats, unbalanced: float) -> float:
    """The length of the rules in use, where a nonterminal counts 1 and a terminal what `words` says.

    A rule may be written as another with an optional part. One that leaves a bracket open, as the terminals' `depths`
    tell, counts `unbalanced` more.
    """
    bounds, start, size = rule_bounds(text), len(depths), 0.0
    for rule in range(len(counts)):
        if counts[rule] == 0:
            continue
        at, length = bounds[rule], bounds[rule + 1] - bounds[rule] - 1
        least, depth, below_zero = 0.0, 0, 0
        for symbol in text[at : at + length]:
            least += words[symbol] if symbol < start else 1
            depth += depths[symbol] if symbol < start else 0
            below_zero |= depth & DEPTH_SIGNS
        first_of_head, counted, siblings, shortest_option = True, 0.0, 0, math.inf
        for other in range(len(counts)):
            other_at, shorter = bounds[other], bounds[other + 1] - bounds[other] - 1
            if text[other_at] != text[at] or counts[other] == 0:
                continue
            first_of_head &= other >= rule
            siblings += 1
            if shorter >= length:
                continue
            before = 1
            while before < shorter and text[at + before] == text[other_at + before]:
                before += 1
            same = before
            while same < shorter and text[at + same + length - shorter] == text[other_at + same]:
                same += 1
            if same == shorter and _repeats(text[at + 1 : at + length], length - shorter):
                counted = COUNTED_PART
            elif same == shorter:
                option = OPTIONAL_PART
                for symbol in text[at + before : at + before + length - shorter]:
                    option += words[symbol] if symbol < start else 1
                shortest_option = min(shortest_option, option)
        least = min(least, shortest_option + math.log(siblings) / 2)
        size += least + first_of_head + counted + (unbalanced if depth or below_zero else 0)
    return size


@kernel
def _repeats(body: Ints, width: int) -> bool:
    """Whether a part of that width stands twice in a row, or a longer one does but for a separator."""
    run = 0
    for at in range(len(body) - width):
        run = run + 1 if body[at] == body[at + width] else 0
        if run >= min(width, max(width - 1, 2)):
            return True
    return False
