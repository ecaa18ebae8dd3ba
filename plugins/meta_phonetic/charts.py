"""Pictures of an alphabet, and the page that stands in for the thesis's MatLab program (Figures 3.11 and 3.12)."""

from collections import defaultdict
from typing import TYPE_CHECKING

from meta.core.reports import Report, plotting
from meta_phonetic.alphabet import Alphabet

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def alphabet_chart(alphabet: Alphabet, dimensions: int = 1) -> "Figure":
    """The letters in order of their values or, for more dimensions, in the plane of the first two."""
    groups = defaultdict(list)
    for letter, point in zip(alphabet.letters, alphabet.coordinates(min(dimensions, 2)).round(9), strict=True):
        groups[tuple(point)].append(letter)
    with plotting(10, 5 if dimensions == 1 else 8) as figure:
        axes = figure.subplots()
        for rank, (point, letters) in enumerate(sorted(groups.items()), 1):
            place = (rank, point[0]) if dimensions == 1 else point
            axes.plot(*place, "o", color="C0", markersize=4)
            label = ("\n" if dimensions == 1 else " ").join(letters)
            axes.annotate(label, place, xytext=(0, 5), textcoords="offset points", ha="center")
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
