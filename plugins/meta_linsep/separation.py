"""Whether two point sets are linearly separable (thesis, section 3.1), with evidence that has been checked.

As in the thesis, each point gets a last coordinate of 1 and the second set is mirrored; a hyperplane is then a vector
whose product with every row is positive. Unlike there, the program maximises the least product in a box, so it always
has a solution, and its dual gives a point of both hulls. Only violated constraints are added, but none is ever ignored.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from meta.core.arguments import public
from meta.core.errors import MetaError, UndecidedError
from meta_linsep.points import Floats, PointSet

_TOUCHING = 1e-14
"""Hulls this close, relative to the spread of their points, meet as far as floating point can tell."""
_NEWTON_STEPS = 12
_ATTEMPTS = ("highs-ds", "highs-ds", "highs-ipm", "highs-ds", "highs-ipm")


@dataclass(frozen=True, eq=False)
class Separation:
    """True if the sets are separable."""

    normal: Floats | None = None
    """If they are: `x @ normal + offset` is positive for every point of the first set, negative for the second."""
    offset: float | None = None
    point: Floats | None = None
    """If they are not: a point of both convex hulls."""
    weights: tuple[Floats, Floats] | None = None
    """For each set, the weights of its points whose mean is `point`."""

    def __bool__(self) -> bool:
        return self.normal is not None


@public
def separable(points_a: ArrayLike, points_b: ArrayLike) -> Separation:
    """Whether a hyperplane has the sets strictly on opposite sides. Raises `UndecidedError` if the solver fails."""
    first, second = PointSet(points_a, "the first set"), PointSet(points_b, "the second set")
    if len(first.low) != len(second.low):
        problem = f"row 1 of the second set has {len(second.low)} numbers, but the first set's have {len(first.low)}"
        raise MetaError(problem, "Give both sets the same columns.")
    return separate(first, second)


def separate(first: PointSet, second: PointSet) -> Separation:
    for sign, low, high in (1, first.low, second.high), (-1, -first.high, -second.low):
        axis = np.argmax(low - high)
        if high[axis] < (middle := (low[axis] + high[axis]) / 2) < low[axis]:
            return Separation(sign * (np.arange(len(low)) == axis).astype(float) + 0.0, float(-middle))
    a, b = first.points, second.points
    step = 4 * a.shape[1] + 16
    chosen = [np.arange(0, len(points), -(-len(points) // step)) for points in (a, b)]
    while True:
        found = _solve(a[chosen[0]], b[chosen[1]])
        if isinstance(found, tuple):
            weights = np.zeros(len(a)), np.zeros(len(b))
            weights[0][chosen[0]], weights[1][chosen[1]] = found
            return Separation(point=found[0] @ a[chosen[0]], weights=weights)
        sides = a @ found, -(b @ found)
        if (offset := _offset(*sides)) is not None:
            return Separation(found, offset)
        size = sum(map(len, chosen))
        for side, values in enumerate(sides):
            inside = np.flatnonzero(values <= values[chosen[side]].min())
            if len(inside) > step:
                inside = inside[np.argpartition(values[inside], step)[:step]]
            chosen[side] = np.union1d(chosen[side], inside)
        if size == sum(map(len, chosen)):
            raise UndecidedError("the sets are too close for floating point to tell whether they touch")


def _offset(first: Floats, second: Floats) -> float | None:
    """The number that makes all of `first` positive when added and all of `second` when subtracted, if there is one."""
    low, high = first.min(), -second.min()
    return float(-middle) if high < (middle := (low + high) / 2) < low else None


def _solve(a: Floats, b: Floats) -> Floats | tuple[Floats, Floats]:
    """A normal that parts these points, or the weights of a common point."""
    points = np.vstack([a, b])
    # Medians, so that one far point does not squeeze the others together.
    centre = np.sort(points, axis=0)[len(points) // 2]
    away = np.sort(np.abs(points - centre), axis=0)
    scale = away[np.minimum((len(points) + (away == 0).sum(axis=0)) // 2, len(points) - 1), range(len(centre))]
    scale[scale == 0] = 1
    rows = np.column_stack([(points - centre) / scale, np.ones(len(points))])
    rows[len(a) :] *= -1
    sizes = np.abs(rows).max(axis=1)
    rows /= sizes[:, None]
    for plane, support in _attempts(rows):
        normal: Floats = plane[:-1] / scale
        # A margin within rounding could be the rounding's own work.
        if (rows @ plane > _TOUCHING * (np.abs(rows) @ np.abs(plane))).all() and _offset(
            a @ normal, -(b @ normal)
        ) is not None:
            return normal
        if support is not None and (weights := _balance(rows, support)) is not None:
            ours, theirs = np.split(weights / sizes, [len(a)])
            if ours.any() and theirs.any():
                return ours / ours.sum(), theirs / theirs.sum()
    problem = "the solver found neither a separating hyperplane nor a common point"
    raise UndecidedError(problem, "The sets may touch to within rounding; round the numbers, or centre the columns.")


def _attempts(rows: Floats) -> Iterator[tuple[Floats, Floats | None]]:
    """Planes to try, the cheapest first. Those from the linear program come with its dual weights."""
    # Newton's method on the squared shortfall from a margin of 1 settles most separable sets without the solver.
    short, ridge = rows, 1e-9 * np.eye(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        plane = np.linalg.solve(short.T @ short + ridge, short.sum(axis=0))
        products = rows @ plane
        if products.min() > 0:
            yield plane, None
            break
        short = rows[products < 1 + 1e-6]

    from scipy.optimize import linprog

    basis = np.eye(rows.shape[1])
    for method in _ATTEMPTS:
        seen = rows @ basis
        seen /= np.abs(seen).max(axis=1, keepdims=True)
        result = linprog(
            np.append(np.zeros(len(basis)), -1),
            A_ub=np.column_stack([-seen, np.ones(len(rows))]),
            b_ub=np.zeros(len(rows)),
            bounds=[(-1, 1)] * len(basis) + [(None, None)],
            method=method,
            options={"presolve": False},
        )
        if result.status == 0:
            support = -result.ineqlin.marginals
            yield basis @ result.x[:-1], support
            # The gap is below the solver's tolerance: stretch the directions in which the closest points are flat.
            _, spreads, axes = np.linalg.svd(seen[support > 0])
            spreads = np.append(spreads, np.zeros(len(basis) - len(spreads)))
            basis = basis @ axes.T / np.maximum(spreads, 1e-4)


def _balance(rows: Floats, support: Floats) -> Floats | None:
    """Weights under which the rows cancel, worked out again to full precision."""
    from scipy.optimize import nnls

    used = np.flatnonzero(support > 0)
    if not len(used):
        return None
    weights = np.zeros(len(rows))
    weights[used] = nnls(np.vstack([rows[used].T, np.ones(len(used))]), np.append(np.zeros(rows.shape[1]), 1))[0]
    return weights if np.abs(weights @ rows).max() <= 4 * _TOUCHING else None
