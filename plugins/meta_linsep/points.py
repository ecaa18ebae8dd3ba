"""Checked sets of points."""

from collections.abc import Sized
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meta.core.errors import MetaError

Floats = NDArray[np.float64]
_LARGEST = 1e150


class PointSet:
    """Points in rows, with their bounding box. A flat list of numbers is points on a line."""

    def __init__(self, points: ArrayLike, name: str) -> None:
        self.points = _as_rows(points, name)
        self.low, self.high = self.points.min(axis=0), self.points.max(axis=0)
        if not (np.abs([self.low, self.high]) < _LARGEST).all():
            row = np.flatnonzero(~(np.abs(self.points) < _LARGEST).all(axis=1))[0]
            problem = f"row {row + 1} of {name} holds NaN, infinity or a number beyond {_LARGEST:g}"
            raise MetaError(problem, "Correct or remove that point.")


def _as_rows(points: Any, name: str) -> Floats:
    try:
        rows = np.asarray(points).astype(np.float64, casting="unsafe" if np.isrealobj(points) else "safe", copy=False)
    except (TypeError, ValueError, OverflowError):
        raise MetaError(_fault(points, name), "Give each point as a row of the same number of numbers.") from None
    if not rows.size:
        raise MetaError(f"{name} is empty", "Give at least one point, of at least one number.")
    if rows.ndim not in (1, 2):
        raise MetaError(f"{name} has {rows.ndim} axes", "Give a list of points, each a row of numbers.")
    return rows.reshape(len(rows), -1)


def _fault(points: Any, name: str) -> str:
    width = None
    for number, row in enumerate(points if isinstance(points, Sized) else (), 1):  # type: ignore[arg-type, var-annotated]
        try:
            size = np.array(row, dtype=np.float64).size
        except (TypeError, ValueError, OverflowError):
            return f"row {number} of {name} holds something that is not a number"
        width = size if width is None else width
        if size != width:
            return f"row {number} of {name} has {size} numbers, but the first has {width}"
    return f"{name} is not a list of points"
