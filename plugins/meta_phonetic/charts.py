"""Pictures of an alphabet, and the page that stands in for the thesis's MatLab program (Figures 3.11 and 3.12)."""

from collections import defaultdict
from typing import TYPE_CHECKING

import numpy as np

from meta.core.reports import Report, plotting
from meta_phonetic.alphabet import Alphabet

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LABEL_SHARE = 0.018


def alphabet_chart(alphabet: Alphabet, dimensions: int = 1) -> "Figure":
    """The letters in order of their values or, for more dimensions, in the plane of the first two."""
    points = alphabet.coordinates(min(dimensions, 2)).round(9)
    # Letters so close that their labels would overlap share one.
    reach = 0 if dimensions == 1 else _LABEL_SHARE * (points.max(axis=0) - points.min(axis=0))
    groups: dict[tuple[float, ...], list[str]] = defaultdict(list)
    for point, letter in sorted(zip(map(tuple, points), alphabet.letters, strict=True), key=lambda pair: pair[0]):
        near = (other for other in groups if (abs(np.subtract(point, other)) <= reach).all())
        groups[next(near, point)].append(letter)
    with plotting(10, 5 if dimensions == 1 else 8) as figure:
        axes = figure.subplots()
        places = [(rank, point[0]) if dimensions == 1 else point for rank, point in enumerate(groups, 1)]
        axes.plot(*np.transpose(places if dimensions == 1 else points), "o", color="C0", markersize=4)
        for (x, y), letters in zip(places, groups.values(), strict=True):
            axes.annotate("\n".join(letters), (x, y), xytext=(0, 5), textcoords="offset points", ha="center")
        axes.margins(0.04, 0.1)
        axes.set_xlabel("rank" if dimensions == 1 else "first component")
        axes.set_ylabel("value" if dimensions == 1 else "second component")
    return figure


def distance_chart(alphabet: Alphabet, dimensions: int | None = None) -> "Figure":
    with plotting(10, 9) as figure:
        axes = figure.subplots()
        figure.colorbar(axes.imshow(alphabet.distance_matrix(dimensions)), label="distance", shrink=0.7)
        for axis in axes.xaxis, axes.yaxis:
            axis.set_ticks(range(len(alphabet.letters)), list(alphabet.letters), fontsize=8)
    return figure


def alphabet_page(alphabet: Alphabet) -> Report:
    page = Report(f"The phonetic alphabet of {alphabet.name or 'a language'}")
    page.figure(alphabet_chart(alphabet), "The letters by their first principal component")
    if len(alphabet.features) > 1:
        page.figure(alphabet_chart(alphabet, 2), "The letters by their first two principal components")
    page.heading("Features").paragraph("Normalised." if alphabet.normalize else "Not normalised.")
    page.table(
        ["feature", "weight", "values"],
        [
            (name, alphabet.weights.get(name, 1.0), ", ".join(f"{key} {value:g}" for key, value in values.items()))
            for name, values in alphabet.features.items()
        ],
    )
    ordered = sorted(alphabet.values.items(), key=lambda item: item[1])
    page.heading("Letters").table(
        ["letter", "value", "categories"], [(letter, value, alphabet.letters[letter]) for letter, value in ordered]
    )
    page.heading("Distances").figure(distance_chart(alphabet), "The distances between the letters")
    rows = zip(alphabet.letters, alphabet.distance_matrix().tolist(), strict=True)
    return page.table(["", *alphabet.letters], [(letter, *row) for letter, row in rows])
