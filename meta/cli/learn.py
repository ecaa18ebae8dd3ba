import contextlib
import functools
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import (
    StrategyCommand,
    encoding_option,
    jobs_option,
    json_option,
    output_option,
    sample_format_option,
    seed_option,
    separator_option,
    time_limit_option,
)
from meta.cli.oracle_options import oracle_options

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar

_OPTIONS_OF_LOGS = {"paths", "output", "extend", "scheduler", "seed", "time_limit", "jobs", "encoding", "as_json"}


@click.command(cls=StrategyCommand, kind="learners")
@click.argument("paths", nargs=-1, required=True, metavar="POSITIVE")
@click.option("--negative", metavar="FILE", help="Sentences that are not in the language.")
@output_option("Save the grammar. The extension picks the format, and .xml keeps everything.")
@click.option("--tokens", default="auto", metavar="NAME", help="auto, words, chars, code, or another tokeniser.")
@sample_format_option
@separator_option
@click.option("--brackets", metavar="PAIR", help="Two tokens, such as '[ ]', that mark phrases in the examples.")
@click.option("--extend", metavar="GRAMMAR", help="Start from this grammar. Give the whole sample, or a new log.")
@click.option("--noise", type=click.FloatRange(0, 0.5, max_open=True), default=0.0, metavar="SHARE",
              help="The share of the labels that may be wrong.")  # fmt: skip
@oracle_options
@click.option("--oracle-budget", type=click.IntRange(1), metavar="N", help="The most texts to ask the oracle about.")
@click.option("--probabilistic", is_flag=True, help="Fit probabilities to the learned rules.")
@click.option("--scheduler", metavar="ADDRESS", help="Run the restarts on this Dask cluster.")
@output_option("Plot a genetic learner's fitness.", flag="--plot-history")
@seed_option
@time_limit_option
@jobs_option
@encoding_option
@json_option
def learn(
    paths: tuple[str, ...],
    negative: str | None,
    output: str | None,
    tokens: str,
    format: str | None,
    separator: str | None,
    brackets: str | None,
    extend: str | None,
    scheduler: str | None,
    plot_history: str | None,
    encoding: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Learn a grammar from examples.

    POSITIVE holds one sentence a line, or labelled sentences; or it is a folder with one example in each file, or -
    for standard input. Logs may be of any length, and several may be named. The grammar goes to standard output, and
    an account of its fit to standard error. The status is 1 if it gets examples wrong. Ctrl-C and the time limit keep
    the best grammar so far.
    """
    from meta import Grammar, LearningError, Sample
    from meta.cli.grammar_argument import check_format
    from meta.cli.output import progress

    start = Grammar.load(extend) if extend else None
    learner: Callable[..., Grammar[Any]]
    if _streams_logs(paths, start, encoding):
        from meta import learn_logs

        given = _given()
        options = {name: options[name] for name in ("jobs", "time_limit") if name in given}
        learner = functools.partial(learn_logs, paths, encoding=encoding)
    else:
        sample = Sample.read(
            paths[0],
            negative,
            tokens=start.tokenizer if start and tokens == "auto" else tokens,
            brackets=brackets and (brackets.split() if " " in brackets else brackets),
            format=format,
            separator=separator,
            encoding=encoding,
        )
        learner = functools.partial(Grammar.learn, sample)
    check_format(output)
    began, failure = time.monotonic(), None
    with contextlib.ExitStack() as stack:
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))  # what a plugin prints is no part of the grammar
        if scheduler:
            from meta.core.cluster import cluster

            options["executor"], options["jobs"] = stack.enter_context(cluster(scheduler))
        try:
            grammar = learner(extend=start, progress=stack.enter_context(progress("Learning")), **options)
        except LearningError as error:
            if error.grammar is None:
                raise
            grammar, failure = error.grammar, error
    _report(grammar, output, as_json, time.monotonic() - began)
    if plot_history:
        from meta.grammar.learning.thesis.history import plot_history as plot

        plot(grammar, plot_history)
    if failure:
        raise failure


def _given() -> set[str]:
    """The options that the user set."""
    context = click.get_current_context()
    return {name for name in context.params if context.get_parameter_source(name) != click.core.ParameterSource.DEFAULT}


def _streams_logs(paths: tuple[str, ...], start: "Grammar[Any] | None", encoding: str | None) -> bool:
    from meta.core.log_tokenizer import LogTokenizer
    from meta.grammar.learning.records.recognition import are_long_logs

    other_options = _given() - _OPTIONS_OF_LOGS
    is_other_work = other_options or (start and not isinstance(start.tokenizer, LogTokenizer))
    if not is_other_work and are_long_logs(paths, encoding):
        return True
    if paths[1:]:
        problem = "Several files are taken only if they are logs, and with no option but those for logs."
        raise click.UsageError(f"{problem} To name an output file, use -o; for wrong examples, --negative.")
    return False


def _report(grammar: "Grammar[Any]", output: str | None, as_json: bool, seconds: float) -> None:
    from dataclasses import asdict

    from meta.cli.grammar_argument import print_grammar
    from meta.cli.output import note, print_json
    from meta.grammar.learning.report import account_text

    try:
        if output and output != "-":
            grammar.save(output)
    finally:  # a grammar that cannot be saved is not lost
        if as_json:
            print_json(
                {"grammar": str(grammar), "seconds": seconds, **(asdict(grammar.origin) if grammar.origin else {})}
            )
        else:
            print_grammar(grammar)
    if not as_json:
        note(f"\n{account_text(grammar, seconds)}")
