"""The rows of a sheet of an Excel workbook."""

import contextlib
import datetime
import io
import re
import shlex
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.errors import InputError
from meta.core.files import MAX_BYTES, PathLike, file_and_sheet, read_bytes

NumberedRow = tuple[int, Sequence[str]]

_MAX_ROWS = 1 << 20
_MAX_CELLS = 20_000_000
_SHEET_OF_NOTES = re.compile(r"read ?me|notes?|about|info|legend|metadata|instructions", re.IGNORECASE)
_FORMULA = re.compile(rb"</(?:\w+:)?f>")


def sheet_rows(path: PathLike) -> list[NumberedRow]:
    """The filled rows of the sheet that the path names, or of the only one that shows data."""
    import openpyxl

    file, wanted = file_and_sheet(path)
    content = io.BytesIO(read_bytes(file))
    with _reading(path):
        archive = zipfile.ZipFile(content)
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        book = openpyxl.load_workbook(content, read_only=True, data_only=True)
        filled = {sheet.title: rows for sheet in book.worksheets if (rows := list(_filled_rows(sheet)))}
    chosen = [title for title in filled if not wanted or title.casefold() == wanted.casefold()]
    chosen = [title for title in chosen if book[title].sheet_state == "visible"] or chosen
    chosen = [title for title in chosen if not _SHEET_OF_NOTES.fullmatch(title)] or chosen
    if len(chosen) > 1 or (filled and not chosen):
        problem = "several sheets hold data" if chosen else f"no sheet named {wanted!r} holds data"
        remedy = f"Name one of {', '.join(filled)} after the file, as in {shlex.quote(f'{file}#{next(iter(filled))}')}."
        raise InputError(file, None, problem, remedy)
    with _reading(path):
        if any(_FORMULA.search(archive.read(name)) for name in archive.namelist() if "worksheets/" in name):
            formulas = openpyxl.load_workbook(content, read_only=True)
            for title in chosen or [sheet.title for sheet in book.worksheets]:
                _check_formulas(formulas[title], book[title], path)
    return filled[chosen[0]] if chosen else []


@contextlib.contextmanager
def _reading(path: PathLike) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl lets the errors of its zip and XML readers through
        problem = f"not a readable workbook: {str(error.__cause__ or error).rstrip('.')}"
        raise InputError(path, None, problem, "Save it again as .xlsx or CSV.") from None


def _filled_rows(sheet: Any) -> Iterator[NumberedRow]:
    # The size that a sheet states may be too small, which would hide rows, or vast after formatting whole columns.
    sheet.reset_dimensions()
    cells = 0
    for line, row in enumerate(sheet.rows, 1):
        if (cells := cells + len(row)) > _MAX_CELLS or line > _MAX_ROWS:
            raise ValueError(f"it is past the limit of {_MAX_ROWS:,} rows or {_MAX_CELLS:,} cells")
        if any(texts := list(map(_text, row))):
            yield line, texts


def _text(cell: Any) -> str:
    """What was stored, with the leading zeros that the sheet shows, and without a time of day that it does not."""
    value = cell.value
    if type(value) is int and not (shown := cell.number_format).strip("0"):
        return str(value).zfill(len(shown))
    if (
        isinstance(value, datetime.datetime)
        and value.time() == datetime.time()
        and "h" not in cell.number_format.lower()
    ):
        return value.date().isoformat()
    return "" if value is None else str(value)


def _check_formulas(formulas: Any, values: Any, path: PathLike) -> None:
    """A formula has no value if no spreadsheet has yet computed it, or if it is text that begins with a sign."""
    formulas.reset_dimensions()
    for written_row, stored_row in zip(formulas.rows, values.rows, strict=True):
        for written, stored in zip(written_row, stored_row, strict=True):
            is_missing = stored.value is None and stored.data_type != "str"
            if written.data_type == "f" and (is_missing or stored.value == "#NAME?"):
                remedy = (
                    "Open the workbook in a spreadsheet and save it. If the cell is meant as text, begin it with '."
                )
                raise InputError(path, written.row, f"the formula in {written.coordinate} has no value", remedy)
