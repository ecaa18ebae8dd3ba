from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import (
    encoding_option,
    jobs_option,
    json_option,
    output_option,
    sample_format_option,
    separator_option,
)

if TYPE_CHECKING:
    from meta.grammar.comparison.results import Comparison

_COUNT = click.IntRange(min=1)


@click.command()
@click.argument("problems", nargs=-1, metavar="PROBLEM...")
@click.option(
    "-l",
    "--learner",
    "--strategy",
    "learners",
    multiple=True,
    metavar="NAME[:SETTING=VALUE,...]",
    help="A learner to take part. Repeat it.  [default: all]",
)
@click.option(
    "--pair",
    "pairs",
    nargs=2,
    multiple=True,
    metavar="TRAIN TEST",
    help="Learn from the first file, and score on the second: labelled sentences or a target grammar.",
)
@click.option("--thesis", is_flag=True, help="Repeat the thesis's Tables 5.3 and 5.5.")
@click.option("--seeds", type=_COUNT, default=3, metavar="N", help="Runs of each learner on each problem.")
@click.option("--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The first seed.")
@click.option(
    "--time-limit", type=click.FloatRange(min=0, min_open=True), default=10.0, metavar="SECONDS", help="For each run."
)
@click.option("--memory-limit", type=_COUNT, default=4096, metavar="MB", help="For each run.")
@click.option("--size", type=_COUNT, default=300, metavar="N", help="Sentences, and near misses, drawn from a grammar.")
@click.option("--max-length", type=_COUNT, default=16, metavar="N", help="The most tokens in one of those.")
@click.option("--positive-only", is_flag=True, help="Keep the negative examples from the learners.")
@click.option("--ask-target", "oracle", is_flag=True, help="Make the target grammar an oracle, and count queries.")
@click.option("--tokens", default="auto", metavar="NAME", help="How the sentences in files are cut into tokens.")
@click.option("-o", "--output", metavar="FOLDER", help="Keep results.csv, report.html and every run there.")
@output_option("Write a row for each run.", flag="--csv")
@output_option("Write a report with plots.", flag="--html")
@click.option("--runs", "each_run", is_flag=True, help="Print each run, not means over the seeds.")
@click.option("--fresh", is_flag=True, help="Make again the runs that are done already.")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the workers of this Dask scheduler.")
@jobs_option
@sample_format_option
@separator_option
@encoding_option
@json_option
def compare(
    problems: tuple[str, ...],
    learners: tuple[str, ...],
    pairs: tuple[tuple[str, str], ...],
    thesis: bool,
    seeds: int,
    seed: int,
    tokens: str,
    output: str | None,
    csv: str | None,
    html: str | None,
    each_run: bool,
    fresh: bool,
    scheduler: str | None,
    jobs: int | None,
    format: str | None,
    separator: str | None,
    encoding: str | None,
    as_json: bool,
    **conditions: Any,
) -> None:
    """Compare learners on languages or labelled files.

    A PROBLEM is a grammar to draw samples from, a labelled file, or the name of one that `meta examples` lists.
    If a comparison is stopped, the same command goes on with it.

    For example: meta compare formal-anbn formal-dyck1 -l edsm -l inductive-cyk -o results
    """
    import contextlib

    from meta.cli.output import progress
    from meta.core.cluster import cluster
    from meta.grammar.comparison import runner
    from meta.grammar.comparison import thesis as experiment
    from meta.grammar.comparison.problems import Problem
    from meta.grammar.comparison.report import report

    if not (problems or pairs or thesis):
        raise click.UsageError("Name a grammar, a labelled file or a bundled language, such as formal-anbn.")
    files = [*((name, None) for name in problems), *pairs]
    chosen = [
        Problem.read(train, test, tokens=tokens, format=format, separator=separator, encoding=encoding)
        for train, test in files
    ]
    if thesis:
        chosen, learners = experiment.problems() + chosen, learners or experiment.LEARNERS
    with (
        contextlib.nullcontext((None, jobs)) if scheduler is None else cluster(scheduler) as (executor, threads),
        progress("Comparing") as show,
    ):
        comparison = runner.compare(
            chosen,
            learners or None,
            seeds=range(seed, seed + seeds),
            journal=Path(output, "runs") if output else _usual_journal(),
            resume=not fresh,
            keep=bool(output),
            jobs=jobs or threads,
            executor=executor,
            progress=show,
            **conditions,
        )
    _print(comparison, thesis and not files, each_run, as_json)
    for path in filter(None, [csv, output and Path(output, "results.csv")]):
        comparison.save_csv(path)
    for path in filter(None, [html, output and Path(output, "report.html")]):
        report(comparison).save(path)


def _usual_journal() -> Path | None:
    """Where runs wait until the comparison is complete. Where nothing can be written, it just cannot be resumed."""
    from meta.core.errors import MetaError
    from meta.grammar.comparison.journal import Journal

    folder = Path(click.get_app_dir("meta"), "runs")
    try:
        Journal(folder)
    except MetaError:
        return None
    return folder


def _print(comparison: "Comparison", thesis: bool, each_run: bool, as_json: bool) -> None:
    from meta.cli.output import note, print_table
    from meta.grammar.comparison.results import Status
    from meta.grammar.comparison.thesis import tables

    if each_run:
        print_table(*comparison.table(each_run=True), as_json)
        return
    if thesis and not as_json:
        for title, header, rows in tables(comparison):
            print(title)
            print_table(header, rows)
            print()
    else:
        print_table(*comparison.table(), as_json)
    failed = (run for run in comparison.outcomes if run.status != Status.MISFITS and run.recall is None)
    for (learner, status), run in {(run.learner, run.status): run for run in failed}.items():
        note(f"{learner} on {run.problem}: {status}: {run.detail}")
