"""Writing tables row by row, so that text stays text in a spreadsheet."""

import csv
import io
import itertools
import re
from collections.abc import Iterable, Sequence

from meta.core.errors import MetaError
from meta.core.files import PathLike
from meta.core.reports import without_controls
from meta.core.saving import replacing

_FORMULA = re.compile(r"(?!-[0-9.]+\Z)[=+\-@\t\r].", re.DOTALL)
_NUMBER = re.compile(r"-?(?:[1-9][0-9]*|0)(?:\.[0-9]*[1-9])?")
"""One that a spreadsheet shows as it is written."""
_MAX_DIGITS, _MAX_ROWS, _MAX_COLUMNS, _LONGEST_CELL = 15, 1_048_576, 16_384, 32_767


def delimited(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """CSV. Text that a spreadsheet would run as a formula gets a leading `'`."""
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(
        [f"'{cell}" if cell and isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def save_workbook(path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write xlsx. Texts that are plain numbers become numbers, and no text becomes a formula."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def refuse(what: str) -> MetaError:
        return MetaError(f"cannot write {path}: a workbook holds at most {what}", "Write a .csv file instead.")

    def cell(value: object) -> object:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        if len(value) <= _MAX_DIGITS and value != "-0" and _NUMBER.fullmatch(value):
            return float(value) if "." in value else int(value)
        text = re.sub("[\ufffe\uffff]", "\ufffd", without_controls(value, spared="\t\n"))
        if len(text) > _LONGEST_CELL:
            raise refuse(f"{_LONGEST_CELL:,} characters in a cell")
        if text[0] not in "=#":
            return text
        plain = WriteOnlyCell(sheet, text)
        plain.data_type = "s"
        return plain

    if len(header) > _MAX_COLUMNS:
        raise refuse(f"{_MAX_COLUMNS:,} columns")
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    try:
        for number, row in enumerate(itertools.chain([header], rows), 1):
            if number > _MAX_ROWS:
                raise refuse(f"{_MAX_ROWS:,} rows")
            sheet.append(list(map(cell, row)))
    except BaseException:
        sheet.close()  # or its half-written XML is complained of when it is collected
        raise
    with replacing(path) as stream:
        book.save(stream)
