"""The commands that train, use and score inflectors."""

import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import (
    StrategyCommand,
    encoding_option,
    jobs_option,
    json_option,
    output_option,
    seed_option,
    separator_option,
)
from meta.core.saving import MODELS
from meta_inflection.cli.options import errors_option, frequencies_option, table_options

if TYPE_CHECKING:
    from meta_inflection.sides import Answer, Direction
    from meta_inflection.strategy import InflectStrategy


@click.command(cls=StrategyCommand, kind="inflectors")
@click.argument("table")
@output_option(
    "The model to write. The rules strategy can write text to edit: end the name in .rules.",
    required=True,
    extensions=(*MODELS, ".rules"),
    any_name=True,
)
@click.option("--direction", type=click.Choice(["both", "inflect", "lemmatize"]), default="both", help="What to learn.")
@table_options
@seed_option
@jobs_option
def train(table: str, output: str, **training: Any) -> None:
    """Learn from TABLE: pairs, triples, a lexicon, CoNLL-U, or a sheet with a column for each tag."""
    from meta.cli.output import note, progress
    from meta_inflection import Inflector

    with progress("Training"):
        inflector = Inflector.train(table, **training)
        inflector.save(output)
    lemma, form, tag, _ = next(
        (entry for entry in inflector.entries if entry.lemma != entry.form), inflector.entries[0]
    )
    example = f"lemma {lemma}, form {form}" + f", tag {tag}" * bool(tag)
    note(f"Learned from {len(inflector.entries):,} rows, such as {example}.")
    if len(tags := inflector.tags) > 1:
        note(f"{len(tags):,} tags: {', '.join(tags[:12])}{', ...' * (len(tags) > 12)}")


def answering(given: str) -> Callable[[Callable[..., Any]], click.Command]:
    """The arguments and options of `apply` and `lemmatize`."""

    def decorate(command: Callable[..., Any]) -> click.Command:
        decorators = [
            click.argument("model"),
            click.argument("file", default="-"),
            click.option("-w", "--word", "words", multiple=True, help=f"Answer for this {given}, not for a file."),
            click.option("--tag", help="The tag of words that have none."),
            click.option("-n", "--number", type=click.IntRange(min=1), metavar="N", help="Rank up to N alternatives."),
            *(encoding_option, separator_option, jobs_option, json_option),
        ]
        for decorator in reversed(decorators):
            command = decorator(command)
        return click.command(command)

    return decorate


@answering("lemma")
def apply(
    model: str,
    file: str,
    words: Sequence[str],
    tag: str | None,
    number: int | None,
    jobs: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print the form of each lemma in FILE or standard input, one a line, with its tag if any.

    The columns printed are the lemma, the form, the tag, whether it was remembered or predicted, and how surely.
    """
    from meta.cli.output import progress
    from meta_inflection import Inflector
    from meta_inflection.reading import read_queries

    with progress("Working"):
        inflector = Inflector.load(model, "inflect")
        tagged = not tag and len(inflector.tags) > 1 and "" not in inflector.tags
        queries = [(word, "") for word in words] or read_queries(file, "lemma", **reading, tagged=tagged)
        queries = [(word, own or tag or "") for word, own in queries]
        results = inflector.answers(queries, "inflect", number or 1, jobs)
    shown = slice(None if number else 1)
    rows = ((*query, answer) for query, answers in zip(queries, results, strict=True) for answer in answers[shown])
    print_answers("lemma", "form", rows, as_json)


def print_answers(given: str, wanted: str, rows: Iterable[tuple[str, str, "Answer"]], as_json: bool) -> None:
    from meta.cli.output import print_json

    for word, tag, answer in rows:
        if as_json:
            facts = {"remembered": answer.remembered, "confidence": answer.confidence, "unknown": answer.unknown}
            print_json({given: word, wanted: answer.word, "tag": tag, **facts})
        else:
            origin = "remembered" if answer.remembered else "predicted"
            origin += f" without {', '.join(answer.unknown)}" if answer.unknown else ""
            sys.stdout.write(f"{word}\t{answer.word}\t{tag or '-'}\t{origin}\t{answer.confidence:.2f}\n")


@click.command()
@click.argument("model")
@click.argument("lemmas", nargs=-1, required=True)
@click.option("--tag", help="Only tags with these features, such as N;PL.")
@click.option("--unimorph", is_flag=True, help="Print lemma, form and tag alone, as UniMorph's files have them.")
@json_option
def paradigm(model: str, lemmas: Sequence[str], tag: str | None, unimorph: bool, as_json: bool) -> None:
    """Print every form of the LEMMAS."""
    from meta_inflection import Inflector

    inflector = Inflector.load(model, "inflect")
    if unimorph and not as_json:
        sys.stdout.write(inflector.unimorph(lemmas, tag))
        return
    tables = inflector.paradigms(lemmas, tag).items()
    rows = ((lemma, own, answer) for lemma, table in tables for own, answers in table.items() for answer in answers)
    print_answers("lemma", "form", rows, as_json)


@click.command()
@click.argument("source")
@output_option(
    "NAME.att for a transducer, NAME.tsv for paradigms.", True, extensions=(".att", ".tsv", ".txt"), any_name=True
)
@click.option("--to", type=click.Choice(["foma", "hfst", "unimorph"]), help="foma and HFST write a space differently.")
@table_options
def export(source: str, output: str, to: Any, **reading: Any) -> None:
    """Write the rules and forms of a model or table as a finite-state transducer, or its paradigms as UniMorph does."""
    from meta.cli.output import progress
    from meta.core.files import extension
    from meta_inflection import Inflector

    with progress("Exporting"):
        if is_model(source):
            inflector = Inflector.load(source, "inflect")
        else:
            strategy = "rules" if to in ("foma", "hfst") or extension(output) == ".att" else "auto"
            inflector = Inflector.train(source, strategy, direction="inflect", **reading)
        inflector.export(output, to)


@click.command()
@click.argument("source")
@output_option(
    "Write them to a file; end its name in .rules to load it as a model.", extensions=(".rules", ".txt"), any_name=True
)
@click.option("--least-gain", type=click.IntRange(min=1), default=2, help="Raise it for fewer rules from a table.")
@table_options
def rules(source: str, output: str | None, least_gain: int, **reading: Any) -> None:
    """Print ordered rules with counts and examples, learned from a table or from the table of a model."""
    from meta.cli.output import progress
    from meta.core.saving import save
    from meta_inflection import Inflector, read_entries

    with progress("Learning"):
        if is_model(source):
            text = Inflector.load(source).rules()
        else:
            text = Inflector.train(read_entries(source, **reading), "rules", least_gain=least_gain).rules()
    if output in (None, "-"):
        sys.stdout.write(text)
    else:
        save(str(output), text)


@click.command()
@click.argument("model")
@click.argument("file", default="-")
@encoding_option
def fill(model: str, file: str, encoding: str | None) -> None:
    """Print FILE or standard input with each slot such as {alma|N;ACC;SG} inflected."""
    from meta.core.files import read_text
    from meta_inflection import Inflector

    sys.stdout.write(Inflector.load(model, "inflect").fill(read_text(file, encoding)))


@click.command(cls=StrategyCommand, kind="inflectors")
@click.argument("source")
@click.argument("test", required=False)
@click.option("--folds", type=click.IntRange(min=2), default=10, help="Without TEST: folds, split by lemma.")
@click.option("--direction", type=click.Choice(["inflect", "lemmatize"]), default="inflect", help="What to score.")
@click.option("--untagged", is_flag=True, help="Do not tell the lemmatiser the tags. Of a treebank it gets sentences.")
@click.option("--by-tag", is_flag=True, help="Add a row for each tag.")
@errors_option
@frequencies_option
@table_options
@seed_option
@jobs_option
@json_option
def evaluate(
    source: str,
    test: str | None,
    strategy: "InflectStrategy",
    folds: int,
    direction: "Direction",
    untagged: bool,
    by_tag: bool,
    errors: bool,
    frequencies: str | None,
    seed: int,
    jobs: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Score SOURCE, a model or a table to train on, on the table TEST or on folds of itself."""
    from meta.cli.output import print_table, progress
    from meta_inflection import Inflector, evaluation
    from meta_inflection.reading import read_entries, read_frequencies, read_treebank

    if test is None and is_model(source):
        raise click.UsageError("A model needs a TEST table. For folds, give the table itself.")
    in_context = test and untagged and direction == "lemmatize" and not frequencies
    sentences = read_treebank(str(test), reading["encoding"]) if in_context else []
    entries = [] if sentences else read_entries(test or source, **reading)
    if frequencies:
        entries = evaluation.weighted(entries, read_frequencies(frequencies, reading["encoding"]))
    with progress("Evaluating"):
        if test is None:
            scored = evaluation.cross_validate(
                entries, folds, direction, not untagged, strategy=strategy, seed=seed, jobs=jobs
            )
        else:
            inflector = (
                Inflector.load(source, direction)
                if is_model(source)
                else Inflector.train(source, strategy, seed, direction=direction, jobs=jobs, **reading)
            )
            if sentences:
                scored = evaluation.evaluate_sentences(inflector, sentences, jobs)
            else:
                scored = evaluation.evaluate(inflector, entries, direction, not untagged, jobs)
    if errors:
        rows = [(*wrong.entry[:3], wrong.answer.word, wrong.answer.confidence) for wrong in scored.errors]
        print_table(["lemma", "form", "tag", "answer", "confidence"], rows, as_json)
        return
    shown = slice(None if as_json or any(entry.frequency != 1 for entry in entries) else -1)
    scores = scored.summary() + (scored.by_tag() if by_tag else [])
    print_table(evaluation.Score._fields[shown], [list(score)[shown] for score in scores], as_json)


def is_model(path: str) -> bool:
    """Models and workbooks are the only zip archives here. A pipe is never looked into, as that would drain it."""
    from pathlib import Path

    from meta.core.files import extension, open_bytes

    if extension(path) in (".rules", ".xlsx") or path == "-" or not Path(path).is_file():
        return extension(path) == ".rules"
    with open_bytes(path) as stream:
        return stream.read(4) == b"PK\3\4"


COMMANDS = [train, apply, paradigm, rules, export, fill, evaluate]
