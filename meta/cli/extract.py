"""`meta extract`: a table of templates and fields, or a summary of them."""

import sys
from typing import TYPE_CHECKING, Any

import click

from meta.cli.grammar_argument import grammar_argument
from meta.cli.options import jobs_option, json_option, output_option

if TYPE_CHECKING:
    from meta.grammar.learning.records.summary import LogSummary
    from meta.grammar.model.grammar import Grammar


@click.command()
@grammar_argument(then="file")
@output_option("Write the table here: .csv, .tsv, .xlsx or .jsonl.",
               extensions=(".csv", ".tsv", ".xlsx", ".jsonl", ".json", ".txt"))  # fmt: skip
@click.option("--rule", "rules", multiple=True, metavar="NAME", help="Only the lines and fields of this template.")
@click.option("--summary", "summed", is_flag=True, help="Print each template's count, and the rejected lines by kind.")
@output_option("Save the summary as a page.", flag="--html")
@json_option
@jobs_option
def extract(
    grammar: "Grammar[Any]",
    file: str | None,
    encoding: str | None,
    output: str | None,
    rules: tuple[str, ...],
    summed: bool,
    html: str | None,
    as_json: bool,
    jobs: int | None,
) -> None:
    """Make a table of FILE, or of standard input: a row for each line, with its template and its fields.

    The table is CSV unless its name or --json says otherwise. Blank lines are skipped, and rejected ones are marked.
    With --summary or --html, a table is written only if -o names one. Exit status: 0 if all lines are accepted, else 1.
    """
    from meta.cli.output import note
    from meta.grammar.extraction.tables import extract_table

    source = file or "-"
    if not (summed or html):
        rejected = extract_table(
            grammar, source, output or "-", rules=rules, as_json=as_json, encoding=encoding, jobs=jobs
        )
        if rejected:
            note(f"{rejected:,} line{' is' if rejected == 1 else 's are'} rejected. --summary groups them by kind.")
        sys.exit(bool(rejected))

    from meta.grammar.learning.records.summary import LogSummary, summarize

    if output:
        summary = LogSummary(grammar)
        options: dict[str, Any] = {"rules": rules, "encoding": encoding, "jobs": jobs, "watch": summary.add}
        extract_table(grammar, source, output, as_json=as_json and not summed, **options)
    elif rules:
        raise click.UsageError("--rule chooses the rows of a table. Name one with -o.")
    else:
        summary = summarize(grammar, source, encoding=encoding, jobs=jobs)
    if html:
        summary.save(html, f"Templates of {file}" if file else "Templates")
    if summed:
        _print(summary, as_json)
    sys.exit(bool(summary.rejected))


def _print(summary: "LogSummary", as_json: bool) -> None:
    from meta.cli.output import print_json

    if not as_json:
        print(summary)
        return
    for kind in summary.rejected:
        print_json({"accepted": False, "rule": None, **kind._asdict()})
    for tally in summary.templates:
        print_json({"accepted": True, **tally._asdict()})
