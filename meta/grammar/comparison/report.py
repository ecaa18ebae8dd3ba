"""A comparison as one HTML page."""

import math
import statistics
from typing import TYPE_CHECKING

from meta.core.reports import Report, plotting
from meta.grammar.comparison.results import Comparison, Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHARES = {"recall": "Recall", "rejection": "Rejection", "precision": "Precision"}
_COSTS = {"seconds": "Seconds", "megabytes": "Memory (MB)", "size": "Grammar size"}


def report(comparison: Comparison) -> Report:
    header, rows = comparison.grid(lambda summary: summary)
    learners = header[1:]
    page = Report("Learners compared").paragraph(comparison.conditions)
    page.heading("Runs that identified the language")
    with plotting(max(7, 2.5 + 0.95 * len(learners)), 1.3 + 0.35 * len(rows)) as figure:
        _draw_identified(figure, learners, [row[1:] for row in rows])
        page.figure(figure, "For each problem and learner, how many runs identified the language")
    for title, columns in ("Scores", _SHARES), ("Costs", _COSTS):
        page.heading(title).paragraph("A dot is a run, and a line is the learner's median.")
        with plotting(10, 1.1 + 0.35 * len(learners)) as figure:
            _draw_runs(figure, comparison, learners, columns)
            page.figure(figure, f"{', '.join(columns.values())} of every run, by learner")
    page.heading("By problem and learner").table(*comparison.table())
    return page.heading("Every run").table(*comparison.table(each_run=True))


def _draw_identified(figure: "Figure", learners: list[str], rows: list[list[Summary]]) -> None:
    axes = figure.subplots()
    shares = [[math.nan if cell.size is None else cell.identified / cell.runs for cell in row] for row in rows]
    axes.imshow(shares, cmap="Blues", vmin=-0.1, vmax=1.1, aspect="auto")
    for y, row in enumerate(rows):
        for x, cell in enumerate(row):
            failure = cell.failures.partition(",")[0].partition(" ")[2]
            text = failure if cell.size is None else f"{cell.identified} of {cell.runs}"
            axes.text(x, y, text, ha="center", va="center", size=8, color="white" if shares[y][x] > 0.5 else "black")
    axes.set_xticks(range(len(learners)), learners, rotation=30, ha="right")
    axes.set_yticks(range(len(rows)), [row[0].problem for row in rows])


def _draw_runs(figure: "Figure", comparison: Comparison, learners: list[str], columns: dict[str, str]) -> None:
    panels = figure.subplots(1, len(columns), sharey=True)
    for axes, (column, title) in zip(panels, columns.items(), strict=True):
        drawn = []
        for y, learner in enumerate(learners):
            runs = (run for run in comparison.outcomes if run.learner == learner)
            if values := [value for run in runs if (value := getattr(run, column)) is not None]:
                # Spread out, so that equal values can be told apart.
                heights = [y + 0.5 * ((index + 0.5) / len(values) - 0.5) for index in range(len(values))]
                axes.scatter(values, heights, s=14, alpha=0.5, color="C0", linewidths=0)
                axes.vlines(statistics.median(values), y - 0.35, y + 0.35, color="black")
                drawn += values
        axes.set(title=title)
        if column in _SHARES:
            axes.set_xlim(-0.05, 1.05)
        elif drawn and max(drawn) > 30 * min(drawn) > 0:
            axes.set_xscale("log")
            axes.xaxis.set_major_formatter("{x:g}")
    panels[0].set_yticks(range(len(learners)), learners)
    panels[0].set_ylim(len(learners) - 0.5, -0.5)
