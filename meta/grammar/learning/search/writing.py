"""The kernel that measures a draft as a person would write it."""

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.learning.search.chart import Floats, Ints, rule_bounds

OPTIONAL_PART = 1.5
"""What it costs, in symbols, to mark a part of a rule as optional."""
DEPTH_BITS = 6
MOST_PAIRS = 10
_SIGNS = sum(1 << (DEPTH_BITS * (pair + 1) - 1) for pair in range(MOST_PAIRS))


@kernel
def written_size(text: Ints, counts: Floats, depths: NDArray[np.int64], unbalanced: float) -> float:
    """How many symbols it takes to write the rules in use, where a rule may be another with an optional part.

    A rule that leaves a bracket open, as `depths` tells, costs `unbalanced` more.
    """
    bounds = rule_bounds(text)
    size, named = 0.0, 0
    for rule in range(len(counts)):
        if counts[rule] == 0:
            continue
        at, length = bounds[rule], bounds[rule + 1] - bounds[rule] - 1
        least, first_of_head = float(length), True
        for other in range(len(counts)):
            other_at, shorter = bounds[other], bounds[other + 1] - bounds[other] - 1
            if text[other_at] != text[at] or counts[other] == 0:
                continue
            first_of_head &= other >= rule
            if shorter < length and length - shorter + OPTIONAL_PART < least:
                same = 1
                while same < shorter and text[at + same] == text[other_at + same]:
                    same += 1
                while same < shorter and text[at + same + length - shorter] == text[other_at + same]:
                    same += 1
                if same == shorter and not _repeats(text[at + 1 : at + length], length - shorter):
                    least = length - shorter + OPTIONAL_PART
        depth = below_zero = 0
        for symbol in text[at + 1 : at + length]:
            depth += depths[symbol] if symbol < len(depths) else 0
            below_zero |= depth & _SIGNS
        size, named = size + least + (unbalanced if depth or below_zero else 0), named + first_of_head
    return size + named


@kernel
def _repeats(body: Ints, width: int) -> bool:
    """Whether a part of that width stands twice in a row. A person would write a list there, not an option."""
    run = 0
    for at in range(len(body) - width):
        run = run + 1 if body[at] == body[at + width] else 0
        if run == width:
            return True
    return False
