"""Writes a completed sheet as the original was laid out: its title, margins, remarks and, in a workbook, its styles."""

import codecs
import csv
import io
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from meta.core.errors import InputError
from meta.core.files import PathLike, extension, file_and_sheet, nfc, open_bytes, read_bytes
from meta.core.saving import TABLES, check_extension, save
from meta.core.tables import SEPARATORS, save_table
from meta_inflection.sheets import Sheet

Status: TypeAlias = Literal["guessed", "doubtful", "slip"]
_COLOURS: dict[Status, str] = {"guessed": "DDEBF7", "doubtful": "FFE699", "slip": "F8CBAD"}


class CellEdit(NamedTuple):
    text: str | None
    """None leaves the cell's text."""
    status: Status
    comment: str


Edits: TypeAlias = Mapping[tuple[int, int], CellEdit]
"""By line and by the column in the table."""


def write_sheet(path: PathLike, sheet: Sheet, text: str | None, edits: Edits) -> None:
    """`text` is the original, unless that is a workbook."""
    check_extension(path, (*TABLES, ".xlsx", ".txt"))
    wanted, given = extension(path), extension(sheet.table.source)
    if wanted == ".xlsx":
        save(path, _workbook(sheet, text is None, edits))
    elif text is not None and (wanted == given or wanted not in TABLES):
        save(path, _saved_alike(sheet.table.source, _rewritten(sheet, text, edits)))
    else:
        first, *others = _grid(sheet, edits)
        save_table(path, first, others)


def _saved_alike(original: PathLike, text: str) -> str:
    """With the original's line ends, and its byte order mark, by which a spreadsheet knows UTF-8."""
    if not Path(original).is_file():
        return text
    with open_bytes(original) as stream:
        start = stream.read(1 << 16)
    text = text.replace("\n", "\r\n") if b"\r\n" in start else text
    return "\ufeff" * start.startswith(codecs.BOM_UTF8) + text


def _grid(sheet: Sheet, edits: Edits) -> list[list[str]]:
    """A row for each line."""
    rows = sheet.table.rows
    width = max(len(row.cells) for row in rows)
    grid = [[""] * width for _ in range(rows[-1].line)]
    for row in rows:
        grid[row.line - 1][: len(row.cells)] = row.cells
    for (line, column), edit in edits.items():
        grid[line - 1][column] = edit.text or grid[line - 1][column]
    return grid


def _margin(sheet: Sheet, cells: list[str]) -> int | None:
    """How many empty columns the table has to its left, if these cells are its header."""
    tidy, header = tuple(nfc(cell.strip()) for cell in cells), sheet.header.cells
    return next((at for at in range(len(tidy)) if tidy[at : at + len(header)] == header), None)


def _records(lines: list[str], dialect: Mapping[str, Any]) -> Iterator[tuple[int, int, list[str]]]:
    """The number of each record's first and last line, and its cells."""
    reader, first = csv.reader(lines, skipinitialspace=True, **dialect), 1
    for cells in reader:
        yield first, reader.line_num, cells
        first = reader.line_num + 1


def _rewritten(sheet: Sheet, text: str, edits: Edits) -> str:
    """Lines without a guess stay as they are."""
    lines = list(io.StringIO(text))
    dialects: list[dict[str, Any]] = [{"delimiter": "\t", "quoting": csv.QUOTE_NONE, "quotechar": None}]
    dialects += [{"delimiter": delimiter} for delimiter in SEPARATORS.values()]
    for dialect in dialects:
        margin = _margin(sheet, next(_records(lines[sheet.header.line - 1 :], dialect))[2])
        if margin is not None:
            break
    else:
        raise InputError(sheet.table.source, sheet.header.line, "cannot write this layout again", "Save it as .xlsx.")
    for first, last, cells in list(_records(lines, dialect)):
        guesses = {at + margin: edit.text for at in sheet.tags if (edit := edits.get((first, at))) and edit.text}
        if guesses:
            cells += [""] * (max(guesses) + 1 - len(cells))
            record = io.StringIO()
            writer = csv.writer(record, lineterminator="\n", **dialect)
            writer.writerow(_as_text(guesses[at]) if at in guesses else cell for at, cell in enumerate(cells))
            lines[first - 1 : last] = [record.getvalue(), *[""] * (last - first)]
    return "".join(lines)


def _as_text(guess: str) -> str:
    return f"'{guess}" if re.match(r"[=+\-@].", guess) else guess


def _workbook(sheet: Sheet, is_workbook: bool, edits: Edits) -> bytes:
    import openpyxl
    from openpyxl.comments import Comment
    from openpyxl.styles import PatternFill

    if is_workbook:
        book, page, margin = _original_page(sheet)
    else:
        book, margin = openpyxl.Workbook(), 0
        page = book.worksheets[0]
        for row in sheet.table.rows:
            for column, text in enumerate(row.cells, 1):
                _put(page.cell(row.line, column), text)
    for (line, column), edit in edits.items():
        cell = page.cell(line, margin + column + 1)
        if type(cell).__name__ == "MergedCell":  # it shares the form of the cell before
            continue
        cell.fill = PatternFill("solid", fgColor=_COLOURS[edit.status])
        if edit.text:
            _put(cell, edit.text)
        if edit.comment and not cell.comment:
            cell.comment = Comment(edit.comment, "META")
    content = io.BytesIO()
    book.save(content)
    return content.getvalue()


def _put(cell: Any, text: str) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    if text:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("\N{REPLACEMENT CHARACTER}", text)
        cell.data_type = "s"  # never a formula


def _original_page(sheet: Sheet) -> tuple[Any, Any, int]:
    """The workbook, the page that has the table, and its margin."""
    import openpyxl

    file, wanted = file_and_sheet(sheet.table.source)
    content = read_bytes(file)
    book = openpyxl.load_workbook(io.BytesIO(content), rich_text=True)
    values = openpyxl.load_workbook(io.BytesIO(content), data_only=True)
    for page in sorted(values.worksheets, key=lambda page: page.sheet_state != "visible"):
        margin = _margin(sheet, ["" if cell.value is None else str(cell.value) for cell in page[sheet.header.line]])
        if margin is not None and (not wanted or page.title.casefold() == wanted.casefold()):
            return book, book[page.title], margin
    raise InputError(file, sheet.header.line, "cannot find the header again", "Write the headings as plain text.")
