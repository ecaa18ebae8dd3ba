"""The one table reader and writer: TSV, CSV with commas or semicolons, and xlsx. Cells are always text."""

import contextlib
import csv
import io
import itertools
import re
import shlex
import warnings
import zipfile
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final, NamedTuple

from meta.core.errors import InputError, MetaError
from meta.core.files import (
    MAX_BYTES,
    PathLike,
    bounded_lines,
    extension,
    file_and_sheet,
    nfc,
    open_text,
    read_bytes,
    read_text,
)
from meta.core.saving import TABLES, check_extension, save

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ","}
_ROWS_TO_JUDGE_BY = 200
MAX_TITLE_ROWS = 10
_MAX_SHEET_ROWS = 1 << 20
_MAX_SHEET_CELLS = 20_000_000
_FENCE = re.compile(r"```\w*")
_SHEET_OF_NOTES = re.compile(r"read ?me|notes?|about|info|legend|metadata|instructions", re.IGNORECASE)
_TAG = re.compile(r"(^|,)\"?[A-Z0-9.+]*[A-Z][A-Z0-9.+]*;[A-Z0-9]")


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]
    """Stripped and in NFC, without empty ones at the end."""

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""


@dataclass(frozen=True)
class Table:
    """The rows that hold anything, in the order of the file: title, header and data alike."""

    source: PathLike
    rows: tuple[Row, ...]

    def find_header(
        self, names: Mapping[str, Collection[str]], required: Collection[str] = ()
    ) -> tuple[dict[str, int], tuple[Row, ...]] | None:
        """Where each column is, and the rows below the header; None if no row near the top names the columns.

        `names` gives the lower-case headings that each column goes by. Unless `required` says which must be there,
        all must.
        """
        column_of = {heading: column for column, headings in names.items() for heading in headings}
        for index, row in enumerate(self.rows[: MAX_TITLE_ROWS + 1]):
            headings = [column_of.get(cell.casefold()) for cell in row.cells]
            if all(column in headings for column in required or names):
                if twice := [column for column in names if headings.count(column) > 1]:
                    problem = f"two columns could be the {twice[0]}"
                    raise InputError(self.source, row.line, problem, "Rename or remove one of them.")
                return {column: at for at, column in enumerate(headings) if column}, self.rows[index + 1 :]
        return None

    def below_title(self) -> tuple[Row, ...]:
        """The rows from the first that has several cells. What stands above may be a title, or a short row."""
        wide = (index for index, row in enumerate(self.rows[: MAX_TITLE_ROWS + 1]) if sum(map(bool, row.cells)) > 1)
        return self.rows[next(wide, 0) :]


def read_table(path: PathLike, encoding: str | None = None, separator: str | None = None) -> Table:
    """Read a table. `separator` is `tab`, `semicolon` or `comma`; by default the content decides."""
    if extension(path) == ".xlsx":
        return Table(path, tuple(_tidy(_sheet_rows(path))))
    return parse_table(read_text(path, encoding), path, separator)


def parse_table(text: str, source: PathLike = "", separator: str | None = None) -> Table:
    return Table(source, tuple(_rows(io.StringIO(text), source, separator)))


def stream_rows(path: PathLike, encoding: str | None = None, separator: str | None = None) -> Iterator[Row]:
    """The rows of `read_table`, for a file of any size."""
    if extension(path) == ".xlsx":
        yield from read_table(path).rows
        return
    with open_text(path, encoding) as stream:
        yield from _rows(bounded_lines(stream, path), path, separator)


def _rows(lines: Iterator[str], source: PathLike, separator: str | None) -> Iterator[Row]:
    if separator is not None and separator not in SEPARATORS:
        raise MetaError(f"there is no separator named {separator!r}", f"Choose from: {', '.join(SEPARATORS)}.")
    top = list(itertools.islice(lines, _ROWS_TO_JUDGE_BY))
    # Excel writes and obeys this line; blanking it keeps the line numbers.
    if top and (hint := re.fullmatch(r"sep=([,;\t])\n", top[0])):
        delimiter, top[0] = hint[1], "\n"
    else:
        delimiter = SEPARATORS[separator] if separator else _likeliest_delimiter(top, source)
    return _tidy(_split(top, lines, source, delimiter))


def _likeliest_delimiter(top: list[str], source: PathLike) -> str:
    """The delimiter that cuts most rows alike. Ties go to the rarer in text: tags hold semicolons, numbers commas."""

    def rows_cut(delimiter: str) -> int:
        widths = Counter[int]()
        with contextlib.suppress(InputError):
            widths.update(len(cells) for _, cells in _split(top, (), source, delimiter) if len(cells) > 1)
        return 2 * widths.total() if delimiter == "\t" else max(widths.values(), default=0)

    cut = {delimiter: rows_cut(delimiter) for delimiter in SEPARATORS.values()}
    if not any(cut.values()):
        return "," if extension(source) == ".csv" else "\t"
    # In `alma,almát,N;ACC` the semicolon is inside a tag; in `1,5;2,5` the comma is inside a number.
    tagged = ["," in line and bool(_TAG.search(line)) for line in top if ";" in line]
    if cut[","] > cut["\t"] and sum(tagged) > len(tagged) / 2:
        return ","
    return max(cut, key=cut.__getitem__)


def _split(top: list[str], rest: Iterable[str], source: PathLike, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(MAX_BYTES)
    quoting: Final = csv.QUOTE_MINIMAL if delimiter != "\t" or _every_cell_is_quoted(top) else csv.QUOTE_NONE
    lines = itertools.chain(top, rest)
    reader = csv.reader(lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        remedy = 'Put the whole cell in quotes, and write a quote inside it as "".'
        raise InputError(source, line, f"a quoted cell is not closed properly ({error})", remedy) from None


def _every_cell_is_quoted(lines: list[str]) -> bool:
    return all(re.fullmatch(r'"([^"]|"")*"', cell) for line in lines for cell in line.strip().split("\t") if cell)


def _sheet_rows(path: PathLike) -> list[tuple[int, Sequence[str]]]:
    import openpyxl

    file, wanted = file_and_sheet(path)
    content = io.BytesIO(read_bytes(file))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(content, read_only=True, data_only=True)
            sheets = {sheet.title: list(_filled_rows(sheet)) for sheet in book.worksheets}
    except Exception as error:  # openpyxl lets the errors of its zip and XML readers through
        problem = f"not a readable workbook: {str(error.__cause__ or error).rstrip('.')}"
        raise InputError(path, None, problem, "Save it again as .xlsx or CSV.") from None
    filled = {title: rows for title, rows in sheets.items() if rows}
    chosen = [title for title in filled if not wanted or title.casefold() == wanted.casefold()]
    chosen = [title for title in chosen if not _SHEET_OF_NOTES.fullmatch(title)] or chosen
    if len(chosen) > 1 or (filled and not chosen):
        problem = "several sheets hold data" if chosen else f"no sheet named {wanted!r} holds data"
        remedy = f"Name one of {', '.join(filled)} after the file, as in {shlex.quote(f'{file}#{next(iter(filled))}')}."
        raise InputError(file, None, problem, remedy)
    return filled[chosen[0]] if chosen else []


def _filled_rows(sheet: Any) -> Iterator[tuple[int, Sequence[str]]]:
    # The size that a sheet states may be too small, which would hide rows, or vast after formatting whole columns.
    sheet.reset_dimensions()
    cells = 0
    for line, row in enumerate(sheet.values, 1):
        if (cells := cells + len(row)) > _MAX_SHEET_CELLS or line > _MAX_SHEET_ROWS:
            raise ValueError(f"it is past the limit of {_MAX_SHEET_ROWS:,} rows or {_MAX_SHEET_CELLS:,} cells")
        if any(texts := ["" if cell is None else str(cell) for cell in row]):
            yield line, texts


def _tidy(numbered: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    """The rows that hold anything, without the empty columns to the left of a table that starts further in."""

    def filled() -> Iterator[Row]:
        for line, raw in numbered:
            cells = [nfc(cell.strip()) for cell in raw]
            while cells and not cells[-1]:
                cells.pop()
            if cells and not (len(cells) == 1 and _FENCE.fullmatch(cells[0])):
                yield Row(line, tuple(cells))

    def indent(row: Row) -> int:
        return next(at for at, cell in enumerate(row.cells) if cell)

    rows = filled()
    top = list(itertools.islice(rows, _ROWS_TO_JUDGE_BY))
    margin = min(map(indent, top), default=0)
    for row in itertools.chain(top, rows):
        yield Row(row.line, row.cells[min(margin, indent(row)) :]) if margin else row


def save_table(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write CSV, or TSV if the name ends so. Text that a spreadsheet would run as a formula gets a leading `'`."""
    check_extension(path, (*TABLES, ".txt"))
    text = io.StringIO()
    writer = csv.writer(text, delimiter="\t" if extension(path) == ".tsv" else ",", lineterminator="\n")
    for row in itertools.chain([header], rows):
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and re.match(r"[=+\-@\t\r].", cell) else cell for cell in row
        )
    save(path, text.getvalue())
