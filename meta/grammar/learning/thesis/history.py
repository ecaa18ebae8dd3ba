"""Plots how the fitness of a genetic learner rose."""

from typing import Any

from meta.core.errors import MetaError
from meta.core.files import PathLike
from meta.core.reports import plotting, save_figure
from meta.grammar.model.grammar import Grammar


def plot_history(grammar: Grammar[Any], path: PathLike) -> None:
    """Save the best and mean fitness and the fewest blocks by generation, a colour for each restart."""
    if grammar.origin is None or not (restarts := grammar.origin.account.get("history")):
        raise MetaError("this grammar has no history of fitness", "Learn it with tbl, itbl, htbl or hitbl.")
    with plotting(height=6) as figure:
        fitness, blocks = figure.subplots(2, sharex=True)
        for number, history in enumerate(restarts):
            colour = f"C{number}"
            fitness.plot(history["mean"], color=colour, linewidth=0.7, alpha=0.5, label=None if number else "mean")
            fitness.plot(history["best"], color=colour, label=None if number else "best")
            blocks.plot(history["blocks"], color=colour, drawstyle="steps-post")
        fitness.set(title=f"{grammar.origin.strategy}, a colour for each restart", ylabel="fitness")
        fitness.legend(loc="lower right")
        blocks.set(xlabel="generation", ylabel="fewest blocks that fit the sample", ylim=(0, None))
        save_figure(figure, path)
