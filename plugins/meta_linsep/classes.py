"""The separability of many classes (thesis, sections 3.1.2 and 3.5.1)."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meta.core.errors import MetaError, UndecidedError
from meta.core.reports import plotting
from meta_linsep.points import PointSet
from meta_linsep.separation import Separation, separate

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MAX_CLASSES = 2_000


class ClassSeparability:
    """Labelled points. The classes come largest first, and each question is worked out when it is first asked."""

    def __init__(self, points: ArrayLike, labels: Iterable[Hashable]) -> None:
        self._points = PointSet(points, "the points").points
        rows = defaultdict(list)
        for row, label in enumerate(labels):
            rows[label].append(row)
        if (count := sum(map(len, rows.values()))) != len(self._points):
            raise MetaError(f"there are {len(self._points)} points but {count} labels", "Give one label a point.")
        if not 2 <= len(rows) <= MAX_CLASSES:
            raise MetaError(f"there must be from 2 to {MAX_CLASSES:,} classes, not {len(rows):,}", "Check the labels.")
        self._rows = dict(sorted(rows.items(), key=lambda item: -len(item[1])))
        self._sets = {label: PointSet(self._points[members], str(label)) for label, members in self._rows.items()}
        self.classes = list(self._rows)
        self.sizes = [len(members) for members in self._rows.values()]

    def between(self, first: Hashable, second: Hashable) -> Separation:
        """The verdict on two classes, with its evidence."""
        for label in first, second:
            if label not in self._sets:
                raise MetaError(f"the class {label!r} is empty: no row has that label", "Check its spelling.")
        return _named(self._sets[first], self._sets[second], f"{first} and {second}")

    @functools.cached_property
    def matrix(self) -> NDArray[np.bool_]:
        """Which pairs of classes are separable. No class is separable from itself."""
        matrix = np.zeros((len(self.classes), len(self.classes)), dtype=bool)
        for (i, first), (j, second) in itertools.combinations(enumerate(self.classes), 2):
            matrix[i, j] = matrix[j, i] = bool(self.between(first, second))
        return matrix

    @functools.cached_property
    def against_rest(self) -> list[bool]:
        """For each class, whether one hyperplane parts it from all the others."""

        def alone(label: Hashable) -> bool:
            rest = PointSet(np.delete(self._points, self._rows[label], axis=0), "the rest")
            return bool(_named(self._sets[label], rest, f"{label} and the rest"))

        parted = (self.matrix.sum(axis=1) == len(self.classes) - 1).tolist()
        return [each and alone(label) for label, each in zip(self.classes, parted, strict=True)]

    @property
    def pairs(self) -> int:
        return len(self.classes) * (len(self.classes) - 1) // 2

    @property
    def inseparable_pairs(self) -> int:
        return self.pairs - int(self.matrix.sum()) // 2

    @property
    def ratio(self) -> float:
        """The share of pairs that are not separable, as in the thesis's Table 3.4."""
        return self.inseparable_pairs / self.pairs

    def picture(self, title: str = "") -> "Figure":
        """The thesis's Figure 3.13: black where a pair is not separable. Past 200 classes, only some are named."""
        side = min(5 + 0.11 * len(self.classes), 27)
        with plotting(side, side) as figure:
            axes: Axes = figure.subplots()
            axes.imshow(self.matrix, cmap="gray", vmin=0, vmax=1, interpolation="nearest")
            named = range(0, len(self.classes), -(-len(self.classes) // 200))
            names, size = [str(self.classes[index])[:40] for index in named], 10 if len(named) < 25 else 7
            axes.set_xticks(named, names, rotation=90, fontsize=size)
            axes.set_yticks(named, names, fontsize=size)
            axes.spines[:].set_visible(True)
            axes.set_title(f"{title}\nblack: not separable".strip())
        return figure


def _named(first: PointSet, second: PointSet, names: str) -> Separation:
    try:
        return separate(first, second)
    except UndecidedError as error:
        raise UndecidedError(f"{names}: {error.problem}", error.remedy) from None
