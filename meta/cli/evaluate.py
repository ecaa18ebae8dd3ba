from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from meta.cli.grammar_argument import grammar_argument, load_grammar
from meta.cli.options import (
    StrategyCommand,
    jobs_option,
    json_option,
    sample_format_option,
    seed_option,
    separator_option,
)

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar
    from meta.grammar.model.parser import ParseStrategy


@click.command(cls=StrategyCommand, kind="parsers")
@click.option("--negative", metavar="FILE", help="Sentences that should be rejected.")
@sample_format_option
@separator_option
@click.option("--trees", is_flag=True, help="FILE is a treebank: score the best trees by labelled brackets.")
@click.option("--target", metavar="GRAMMAR", help="Score against this grammar's language, in place of FILE.")
@click.option(
    "--size", type=click.IntRange(min=1), default=600, metavar="N", help="With --target, the sentences of each kind."
)
@click.option(
    "--max-length",
    type=click.IntRange(min=1),
    metavar="N",
    help="The longest sentences.  [default: 40 with --target, all with --trees]",
)
@click.option("--max-errors", type=click.IntRange(min=0), default=20, metavar="N", help="Errors of each kind to show.")
@seed_option
@jobs_option
@json_option
@grammar_argument(then="file")
def evaluate(
    grammar: "Grammar[Any]",
    file: str | None,
    strategy: "ParseStrategy",
    negative: str | None,
    format: str | None,
    separator: str | None,
    trees: bool,
    target: str | None,
    size: int,
    max_length: int | None,
    max_errors: int,
    seed: int,
    jobs: int | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Score a grammar on labelled sentences, on a treebank, or against a target grammar."""
    from meta.cli.output import progress
    from meta.grammar.analysis import scoring
    from meta.grammar.model.sample import Sample

    if (file is None) == (target is None) or (target and trees):
        raise click.UsageError("Give a FILE of sentences, a FILE with --trees, or --target GRAMMAR.")
    if (negative or format or separator) and (target or trees):
        raise click.UsageError("--negative, --format and --separator go with a FILE of sentences.")
    if max_length and not (target or trees):
        raise click.UsageError("--max-length goes with --trees or --target.")
    score: Any
    with progress("Scoring") as update:
        if trees:
            from meta.grammar.parsing.brackets import score_trees
            from meta.grammar.parsing.treebank import read_treebank

            score = score_trees(grammar, read_treebank(file or "", encoding), max_length, jobs, update, strategy)
            names = "sentences unparsed exact precision recall f1"
        elif target:
            truth = load_grammar([target], None, encoding)
            score = scoring.evaluate_against(grammar, truth, size, max_length or 40, seed, jobs, strategy)
            names = "recall rejection precision f1 probes identified"
        else:
            sample = Sample.read(
                file or "", negative, tokens=grammar.tokenizer, format=format, separator=separator, encoding=encoding
            )
            score = scoring.evaluate(grammar, sample, jobs, strategy)
            names = "positives negatives precision recall f1 accuracy errors"
    mistakes = {} if trees else {"rejected": score.rejected, "admitted": score.admitted}
    _report({name: getattr(score, name) for name in names.split()}, mistakes, max_errors, as_json)


def _report(figures: Mapping[str, Any], mistakes: Mapping[str, Sequence[Any]], most: int, as_json: bool) -> None:
    from meta.cli.output import print_json

    if as_json:
        print_json({**figures, **{kind: list(map(str, sentences)) for kind, sentences in mistakes.items()}})
        return
    for name, value in figures.items():
        shown = (
            ("no", "yes")[value] if isinstance(value, bool) else f"{value:.4f}" if isinstance(value, float) else value
        )
        print(f"{'F1' if name == 'f1' else name:<12}{shown}")
    for kind, sentences in mistakes.items():
        if sentences and most:
            part = f"{most} of {len(sentences)}" if len(sentences) > most else len(sentences)
            print(f"\nWrongly {'rejected' if kind == 'rejected' else 'accepted'} ({part}):")
            for text in map(str, sentences[:most]):
                print(" ", (text or "ε") if text.isprintable() else repr(text))
