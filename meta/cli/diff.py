"""`meta grammar diff`: one grammar against another, or against each of many."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from meta.cli.grammar_argument import grammar_format_option, load_grammar, predicates_option
from meta.cli.options import encoding_option, json_option, output_option
from meta.core.errors import InputError, MetaError, UndecidedError

if TYPE_CHECKING:
    from meta.grammar.analysis.diff import Difference

bound_option = click.option(
    "--max-length",
    type=click.IntRange(min=0),
    metavar="N",
    help="Examine every sentence of up to N tokens.  [default: 20, or as far as a few seconds go]",
)
_HEADER = "verdict", "grammar", "detail"
_VERDICTS = {2: "unreadable", 1: "differs", 3: "undecided", 0: "agrees"}
"""By exit status, the gravest first."""


class _Finding(NamedTuple):
    path: str
    result: "Difference | MetaError"
    slips: list[str]

    @property
    def status(self) -> int:
        if isinstance(self.result, MetaError):
            return self.result.exit_code
        return 1 if self.result else UndecidedError.exit_code if self.result.agree_up_to < 0 else 0

    def record(self, reference: str) -> dict[str, Any]:
        if isinstance(result := self.result, MetaError):
            return {"grammar": self.path, "differ": None, "error": str(result)}
        only_in = reference if result.in_first else self.path
        found = {"sentence": str(result.sentence), "only_in": only_in, "slips": self.slips} if result else {}
        reach = {"agree_up_to": result.agree_up_to, "equivalent": result.equivalent}
        return {"grammar": self.path, "differ": bool(result), **found, **reach}

    def detail(self) -> str:
        if isinstance(result := self.result, MetaError):
            return str(result).removeprefix(self.path).lstrip(",: ")
        if result:
            mistake = f"wrongly {'rejects' if result.in_first else 'accepts'} {str(result.sentence) or 'ε'}"
            return "; ".join([mistake, *self.slips])
        if result.agree_up_to < 0:
            return "no difference was found"
        return "the same language" if result.equivalent else f"up to length {result.agree_up_to}"


def _files(path: str) -> list[str]:
    """Course sites give each student a subfolder."""
    from meta.core.files import is_clutter

    if not Path(path).is_dir():
        return [path]
    files = (file for file in sorted(Path(path).rglob("*")) if file.is_file())
    return [str(file) for file in files if not any(is_clutter(Path(part)) for part in file.relative_to(path).parts)]


@click.command()
@click.argument("reference")
@click.argument("others", nargs=-1, required=True, metavar="OTHER...")
@bound_option
@grammar_format_option
@click.option(
    "--start",
    "starts",
    multiple=True,
    metavar="NAME",
    help="The rule to start from. Given twice, the second is OTHER's.",
)
@predicates_option
@output_option("Also write the table of verdicts.", flag="--csv")
@encoding_option
@json_option
def diff(
    reference: str,
    others: tuple[str, ...],
    max_length: int | None,
    grammar_format: str | None,
    starts: tuple[str, ...],
    lenient: bool,
    csv: str | None,
    encoding: str | None,
    as_json: bool,
) -> None:
    """Find the shortest sentence on which two grammars disagree, or the length up to which they agree.

    Several OTHER grammars, or a folder of them, are each compared with REFERENCE, and get a row of a table. Exits
    with 1 if one disagrees, and with 2 if one cannot be read.
    """
    from meta.cli.output import note, print_json, print_table, progress
    from meta.grammar.analysis.diff import diff, likely_slips

    several = len(others) > 1 or Path(others[0]).is_dir()
    paths = [file for path in others for file in _files(path)]
    if not paths:
        raise InputError(others[0], None, "there are no files in it", "Name a folder of grammars.")
    right = load_grammar([reference], grammar_format, encoding, next(iter(starts), None), lenient)
    findings = []
    with progress("Comparing") as show:
        for path in paths:
            show(path)
            try:
                grammar = load_grammar([path], grammar_format, encoding, next(reversed(starts), None), lenient)
                result = diff(right, grammar, max_length)
                findings.append(_Finding(path, result, likely_slips(right, grammar) if result else []))
            except MetaError as error:
                if not several:
                    raise
                findings.append(_Finding(path, error, []))
    statuses = [finding.status for finding in findings]
    folder = f"{Path(others[0])}{os.sep}" if len(others) == 1 else ""
    rows = [(_VERDICTS[f.status], f.path.removeprefix(folder), f.detail()) for f in findings]
    if csv:
        from meta.core.tables import save_table

        save_table(csv, _HEADER, rows)
    if as_json:
        for finding in findings:
            print_json(finding.record(reference))
    elif several:
        print_table(_HEADER, rows)
        note(f"\n{statuses.count(0)} of {len(findings)} agree with {reference}.")
    else:
        print(result.describe(reference, paths[0]))
        for slip in findings[0].slips:
            note(f"{paths[0]} {slip}")
    raise SystemExit(next(status for status in _VERDICTS if status in statuses))
