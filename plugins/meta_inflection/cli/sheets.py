"""The command that completes a sheet."""

from collections import Counter
from typing import Any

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

_SLIPS_TO_SHOW = 50


@click.command(cls=StrategyCommand, kind="inflectors")
@click.argument("sheet")
@output_option("The completed sheet.  [default: standard output]", extensions=(".tsv", ".csv", ".xlsx", ".txt"))
@click.option("--marks/--no-marks", default=True, help="Put * before a guess, and ? before a doubtful one.")
@click.option("--slips", is_flag=True, help="Also name the known cells that look like slips. They are not changed.")
@encoding_option
@separator_option
@seed_option
@jobs_option
@json_option
def complete(sheet: str, output: str | None, marks: bool, as_json: bool, **options: Any) -> None:
    """Fill the gaps of SHEET, which has a row for each lemma and a column for each tag.

    An empty cell or a question mark is a gap, and a dash a form that does not exist. --json lists the guesses.
    """
    import meta_inflection
    from meta.cli.output import note, print_json, progress

    with progress("Completing"):
        completion = meta_inflection.complete(sheet, **options)
    if output or not as_json:
        completion.save(output or "-", marks)
    for cell in completion.cells if as_json else ():
        print_json(cell._asdict())
    counts = Counter(cell.status for cell in completion.cells)
    slips = f" Slips: {counts['slip']:,}." if options["slips"] else ""
    note(f"Gaps filled: {counts['guessed'] + counts['doubtful']:,}. Doubtful: {counts['doubtful']:,}.{slips}")
    for cell in [cell for cell in completion.cells if cell.status == "slip" and not as_json][:_SLIPS_TO_SHOW]:
        note(f"  line {cell.line}, {cell.lemma}, {cell.tag}: {cell.form} may be a slip for {cell.alternative}")
