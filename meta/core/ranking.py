"""Picks the best few of many numbers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

_STRIDE = 32


def smallest(values: NDArray[Any], count: int) -> NDArray[np.intp]:
    """Where the `count` smallest values are, in order; of equal ones, the earlier. Infinity is never picked."""
    if count == 1:
        candidates = values.argmin(axis=0, keepdims=True)
    elif count * _STRIDE <= len(values):
        # No value above a sample's smallest few can be among the smallest few, and that rules out nearly all.
        candidates = np.flatnonzero(values <= np.partition(values[::_STRIDE], count - 1)[count - 1])
    else:
        candidates = np.arange(len(values))
    best: NDArray[np.intp] = candidates[values[candidates].argsort(kind="stable")[:count]]
    return best.compress(values[best] < np.inf)
