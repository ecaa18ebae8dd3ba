"""A table's gaps, filled from the lemma and from the other forms in its row, and the cells that look like slips."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, extension, read_text
from meta.core.tables import parse_table, read_table
from meta_inflection.completion.proportions import Proportions
from meta_inflection.completion.ranking import Ranker
from meta_inflection.completion.reinflection import Reinflector, Suggestions
from meta_inflection.completion.slips import correction
from meta_inflection.completion.writing import CellEdit, Status, write_sheet
from meta_inflection.entries import Entry, checked_tag, checked_word
from meta_inflection.inflector import Inflector
from meta_inflection.paradigms import Paradigms
from meta_inflection.sheets import DOUBTFUL, GUESSED, Sheet, as_sheet
from meta_inflection.strategy import InflectStrategy
from meta_inflection.tags import features

MAX_COLUMNS = 2_000
_SURE = 0.9
_GUESSES = 5


class Cell(NamedTuple):
    lemma: str
    form: str
    """The guess; for a slip, the form that the table has."""
    tag: str
    status: Status
    confidence: float
    """For a slip, in the alternative."""
    alternative: str
    """The next best guess, if any; for a slip, what was probably meant."""
    line: int


@public
@dataclass(frozen=True)
class Completion:
    cells: list[Cell]
    """The gaps that were filled and the slips, in the order of the table."""
    _columns: list[int] = field(default_factory=list, repr=False)
    _sheet: Sheet | None = field(default=None, repr=False)
    _text: str | None = field(default=None, repr=False)

    def save(self, path: PathLike, marks: bool = True) -> None:
        """Write the sheet with its gaps filled. With `marks`, a guess starts with * and a doubtful one with ?."""
        if self._sheet is None:
            raise MetaError("rows have no layout to keep", "Read the guesses from `cells`.")
        edits = {}
        for cell, column in zip(self.cells, self._columns, strict=True):
            mark = (DOUBTFUL if cell.status == "doubtful" else GUESSED) * marks
            comment = f"Or {cell.alternative}?" if cell.alternative and cell.status != "guessed" else ""
            edits[cell.line, column] = CellEdit(
                None if cell.status == "slip" else mark + cell.form, cell.status, comment
            )
        write_sheet(path, self._sheet, self._text, edits)


class _Line(NamedTuple):
    number: int
    lemma: str
    forms: dict[int, list[str]]
    """By column. A gap has none."""


@public
def complete(
    source: PathLike | Iterable[Sequence[Any]],
    strategy: str | InflectStrategy = "auto",
    seed: int = 0,
    *,
    slips: bool = False,
    jobs: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> Completion:
    """Fill a sheet with a column for each tag, or rows of (lemma, form, tag) in which a gap's form is None."""
    sheet = text = None
    if isinstance(source, str | os.PathLike):
        sheet, text = _read(source, encoding, separator)
        lines, tags = list(_lines_of(sheet)), sheet.tags
    else:
        lines, tags = lines_of_rows(source)
    if len(tags) > MAX_COLUMNS:
        raise MetaError(f"{len(tags):,} tags are past the limit of {MAX_COLUMNS:,}", "Complete the table in parts.")
    if not any(any(line.forms.values()) for line in lines):
        raise InputError(
            sheet.table.source if sheet else None, None, "there are no word forms", "Fill in a few rows first."
        )
    found = Grid(lines, tags)
    cells = found.gaps(strategy, seed, jobs) | (found.slips() if slips else {})
    order = sorted(cells)
    return Completion([cells[place] for place in order], [column for _, column in order], sheet, text)


def _read(path: PathLike, encoding: str | None, separator: str | None) -> tuple[Sheet, str | None]:
    text = None if extension(path) == ".xlsx" else read_text(path, encoding)
    table = read_table(path) if text is None else parse_table(text, path, separator)
    if table.rows and (sheet := as_sheet(table)):
        sheet.entries()  # which refuses a form in a column without a heading
        return sheet, text
    remedy = "Head one column lemma, and each of the others with its tag."
    raise InputError(path, None, "this is no sheet with a column for each tag", remedy)


def _lines_of(sheet: Sheet) -> Iterator[_Line]:
    for row in sheet.rows:
        forms = {at: sheet.forms(row, at) for at in sheet.tags}
        yield _Line(row.line, sheet.lemma(row), {at: own for at, own in forms.items() if own or sheet.is_gap(row, at)})


def lines_of_rows(rows: Iterable[Sequence[Any]]) -> tuple[list[_Line], dict[int, str]]:
    lines: dict[str, _Line] = {}
    columns: dict[str, int] = {}
    for number, row in enumerate(rows, 1):
        if isinstance(row, str) or len(row) < 3:
            raise InputError(None, number, "the row is not a lemma, a form and a tag", "Give None for a missing form.")
        lemma = checked_word(row[0], "lemma", None, number)
        column = columns.setdefault(checked_tag(row[2], None, number), len(columns))
        forms = lines.setdefault(lemma, _Line(number, lemma, {})).forms.setdefault(column, [])
        forms += [checked_word(row[1], "form", None, number)] if row[1] else []
    return list(lines.values()), dict(enumerate(columns))


class Grid:
    def __init__(self, lines: Sequence[_Line], tags: dict[int, str]) -> None:
        self._lines, self._tags = lines, tags
        self._entries = [
            Entry(line.lemma, form, tags[at]) for line in lines for at, forms in line.forms.items() for form in forms
        ]
        self._numbers = {at: number for number, at in enumerate(tags, 1)}
        self._paradigms = [
            {0: line.lemma} | {self._numbers[at]: forms[0] for at, forms in line.forms.items() if forms}
            for line in lines
        ]
        self._features = [(), *map(features, tags.values())]
        self._proportions = Proportions(self._paradigms, len(self._features))
        self.ranker = Ranker(self._paradigms, self._proportions)

    def _open_cells(self) -> Iterator[tuple[int, int]]:
        """The gaps under tags that suit their lemma: a noun has no tenses, and no forms of another gender."""
        paradigms = Paradigms(self._entries, is_strict=True)
        spelled = {features(tag): tag for tag in self._tags.values()}
        for row, line in enumerate(self._lines):
            if gaps := [at for at, forms in line.forms.items() if not forms]:
                suitable = set(map(features, paradigms.tags(line.lemma, spelled, set())))
                yield from ((row, at) for at in gaps if features(self._tags[at]) in suitable)

    def gaps(self, strategy: str | InflectStrategy, seed: int, jobs: int | None) -> dict[tuple[int, int], Cell]:
        attested, cells = {features(entry.tag) for entry in self._entries}, {}
        for (row, at), question in self.questions(strategy, seed, jobs).items():
            (form, confidence), *others = self.ranker.ranked(*question)
            line, tag = self._lines[row], self._tags[at]
            status: Status = "guessed" if confidence >= _SURE and features(tag) in attested else "doubtful"
            cells[row, at] = Cell(
                line.lemma, form, tag, status, confidence, others[0][0] if others else "", line.number
            )
        return cells

    def questions(
        self, strategy: str | InflectStrategy, seed: int, jobs: int | None
    ) -> dict[tuple[int, int], tuple[tuple[int, int], dict[str, float], Suggestions]]:
        """For each gap what the ranker needs. Where nothing shows how a feature is expressed, the gap stays."""
        if not (places := list(self._open_cells())):
            return {}
        inflector = Inflector.train(self._entries, strategy, seed, direction="inflect", jobs=jobs)
        queries = [(self._lines[row].lemma, self._tags[at]) for row, at in places]
        found = zip(places, inflector.answers(queries, "inflect", _GUESSES, jobs), strict=True)
        guesses = {place: {own.word: own.confidence for own in best} for place, best in found if not best[0].unknown}
        cells = [(row, self._numbers[at]) for row, at in guesses]
        suggestions = Reinflector(self._paradigms, self._features, self._proportions).suggestions(cells, seed, jobs)
        return dict(zip(guesses, zip(cells, guesses.values(), suggestions, strict=True), strict=True))

    def slips(self) -> dict[tuple[int, int], Cell]:
        cells = {}
        for row, line in enumerate(self._lines):
            for at in (at for at, forms in line.forms.items() if len(forms) == 1):
                form = line.forms[at][0]
                if found := correction(form, self._proportions.votes(row, self._numbers[at])):
                    cells[row, at] = Cell(line.lemma, form, self._tags[at], "slip", found[1], found[0], line.number)
        return cells
