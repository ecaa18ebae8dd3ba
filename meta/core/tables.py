"""The one table reader and writer: TSV, CSV with commas or semicolons, and xlsx. Cells are always text."""

import contextlib
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final, NamedTuple

from meta.core.errors import InputError, MetaError
from meta.core.files import (
    MAX_BYTES,
    PathLike,
    bounded_lines,
    extension,
    nfc,
    open_text,
    read_text,
)
from meta.core.saving import TABLES, check_extension, save
from meta.core.workbooks import sheet_rows

SEPARATORS = {"tab": "\t", "semicolon": ";", "comma": ","}
_ROWS_TO_JUDGE_BY = 200
MAX_TITLE_ROWS = 10
_FENCE = re.compile(r"```\w*")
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
        wanted = required or names
        for index, row in enumerate(self.rows):
            is_near_top = index <= MAX_TITLE_ROWS
            if not is_near_top and (len(wanted) < 2 or row.cells[0].casefold() not in column_of):
                continue
            headings = [column_of.get(cell.casefold()) for cell in row.cells]
            if all(column in headings for column in wanted) and (is_near_top or all(headings)):
                if twice := [column for column in names if headings.count(column) > 1]:
                    problem = f"two columns could be the {twice[0]}"
                    raise InputError(self.source, row.line, problem, "Rename or remove one of them.")
                return {column: at for at, column in enumerate(headings) if column}, self.below_header(index)
        return None

    def below_header(self, index: int) -> tuple[Row, ...]:
        """The rows below that one, without the repeats of it that joined files have. Only a title may stand above."""
        header, above, below = self.rows[index], self.rows[:index], self.rows[index + 1 :]
        if stray := _data_above(above, header, below[:_ROWS_TO_JUDGE_BY]):
            problem = f"this looks like data, but stands above the header in line {header.line}"
            remedy = "Move the header to the top. If this is a title, leave an empty row below it."
            raise InputError(self.source, stray.line, problem, remedy)
        return tuple(row for row in below if row.cells != header.cells) if len(header.cells) > 1 else below

    def below_title(self) -> tuple[Row, ...]:
        """The rows from the first that has several cells. What stands above may be a title, or a short row."""
        wide = (index for index, row in enumerate(self.rows[: MAX_TITLE_ROWS + 1]) if sum(map(bool, row.cells)) > 1)
        return self.rows[next(wide, 0) :]


def _data_above(above: Sequence[Row], header: Row, below: Sequence[Row]) -> Row | None:
    """The first row that sorting or pasting may have put above the header. A title is narrower, or stands apart."""
    if not above:
        return None
    last = above[-1]
    stands_apart = header.line > last.line + 1 + "".join(last.cells).count("\n")
    if len(header.cells) > 1:
        known = {place for row in below for place in enumerate(row.cells) if place[1]}
        least = max(2, min((sum(map(bool, row.cells)) for row in below), default=0))
        wide = [row for row in above if sum(map(bool, row.cells)) >= least and not row.cells[0].endswith(":")]
        numeric = [at for at in range(len(header.cells)) if below and all(row.cell(at).isdecimal() for row in below)]
        wide = [row for row in wide if not any(row.cell(at)[:1].isalpha() for at in numeric)]
        alike = [row for row in above if len(row.cells) > 1 and not known.isdisjoint(enumerate(row.cells))]
        return next(iter(alike or ([] if stands_apart else wide)), None)
    words = {word for row in below for word in row.cells[0].split()}
    alike = [row for row in above if words.issuperset(row.cells[0].split())]
    keys = [re.sub(r"\W", "", row.cells[0]).casefold() for row in (*above, header, *below)]
    is_sorted = keys in (sorted(keys), sorted(keys, reverse=True))
    return next(iter(alike or (above if not stands_apart and (is_sorted or len(above) > 2) else [])), None)


def read_table(path: PathLike, encoding: str | None = None, separator: str | None = None) -> Table:
    """Read a table. `separator` is `tab`, `semicolon` or `comma`; by default the content decides."""
    if extension(path) == ".xlsx":
        return Table(path, tuple(_tidy(sheet_rows(path))))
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
    from meta.core.table_writer import delimited

    check_extension(path, (*TABLES, ".txt"))
    save(path, delimited([header, *rows], "\t" if extension(path) == ".tsv" else ","))
