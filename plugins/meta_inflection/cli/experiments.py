"""The commands that repeat published experiments."""

from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import json_option, output_option, seed_option
from meta_inflection.cli.options import language_option, table_options

if TYPE_CHECKING:
    from meta_inflection.entries import Entry

tag_option = click.option("--tag", help="Take the rows of this tag, if the table has several.")


@click.command()
@click.argument("pairs")
@tag_option
@language_option
@output_option("Also write a page with the four pictures.", flag="--html")
@table_options
@json_option
def separability(pairs: str, tag: str | None, language: str, html: str | None, as_json: bool, **reading: Any) -> None:
    """Count the pairs of inflection classes that no hyperplane parts, under four encodings of the lemmas."""
    from meta.cli.output import print_table, progress
    from meta.core.reports import Report
    from meta_inflection.separability import class_separability

    header, rows = ["letters", "adjust", "classes", "pairs", "not separable", "%"], []
    with progress("Testing") as update:
        results = class_separability(_entries(pairs, tag, reading), language)
        for encoding, result in results.items():
            update(" ".join(encoding))
            rows.append((*encoding, len(result.classes), result.pairs, result.inseparable_pairs, 100 * result.ratio))
        if html:
            page = Report("Linear separability of inflection classes").table(header, rows)
            for title, result in zip(map(", ".join, results), results.values(), strict=True):
                page.heading(title).figure(result.picture(), f"The classes that are not separable: {title}")
            page.save(html)
    print_table(header, rows, as_json)


@click.command()
@click.argument("pairs")
@tag_option
@language_option
@output_option("Also write a page with the plots, which take longer.", flag="--html")
@table_options
@seed_option
@json_option
def experiment(
    pairs: str, tag: str | None, language: str, html: str | None, seed: int, as_json: bool, **reading: Any
) -> None:
    """Compare classifiers with and without an associative memory, as chapter 4 of the thesis does."""
    from meta.cli.output import print_table, progress
    from meta_inflection.amc.experiment import Experiment

    with progress("Training"):
        study = Experiment(_entries(pairs, tag, reading), language, seed)
        tables = study.tables()
        if html:
            study.page().save(html)
    for title, (header, rows) in tables.items():
        if not as_json:
            print(f"\n{title}")
        print_table(header, rows, as_json)


@click.command("tag-sizes")
@click.argument("table")
@click.option(
    "--least",
    "minimums",
    type=click.IntRange(min=0),
    multiple=True,
    default=(0, 10, 50, 100),
    help="Keep the tags with at least this many rows. Repeat it for several.",
)
@click.option("--folds", type=click.IntRange(min=2), default=10, help="How many folds.")
@table_options
@seed_option
@json_option
def tag_sizes(table: str, minimums: tuple[int, ...], folds: int, seed: int, as_json: bool, **reading: Any) -> None:
    """Cross-validate rules without the rare tags, as Tables 2 and 3 of the paper on Macedonian nouns do."""
    from meta.cli.output import print_table, progress
    from meta_inflection.reading import read_entries
    from meta_inflection.tag_sizes import FoldScores, accuracy_by_tag_size

    with progress("Evaluating"):
        rows = list(accuracy_by_tag_size(read_entries(table, **reading), minimums, folds, seed))
    print_table(FoldScores._fields, rows, as_json)


def _entries(path: str, tag: str | None, reading: dict[str, Any]) -> list["Entry"]:
    from meta.core.errors import InputError
    from meta_inflection.reading import read_entries
    from meta_inflection.tags import features

    entries = read_entries(path, **reading)
    if chosen := [entry for entry in entries if tag is None or features(entry.tag) == features(tag)]:
        return chosen
    raise InputError(path, None, f"no row has the tag {tag}", f"The first has {entries[0].tag or 'none'}.")


COMMANDS = [separability, experiment, tag_sizes]
