"""A table of numbers with a column of labels."""

import contextlib
import logging
import math
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from meta.core.arguments import public
from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike
from meta.core.tables import Row, read_table
from meta_linsep.points import Floats

_LABEL_HEADINGS = {"label", "class", "category", "group", "target"}
_NUMBER = re.compile(r"[-+−]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_PLAIN = re.compile(r"[-+.eE0-9]*")
"""Cells of these characters alone need no second look, if `float` can read them."""
_MISSING = re.compile(r"[-+]?(nan|inf|infinity|n/?a|null|none|\?|)", re.IGNORECASE)


@public
def read_points(
    path: PathLike, label: str | int | None = None, encoding: str | None = None, separator: str | None = None
) -> tuple[Floats, list[str]]:
    """The points and their labels. `label` is the heading of the label column, or its number from 1."""
    rows = list(read_table(path, encoding, separator).below_title())
    if len(rows) < 2:
        raise InputError(path, None, "there are fewer than two points", "Write one a row: its numbers and its label.")
    width = Counter(len(row.cells) for row in rows).most_common(1)[0][0]
    while len(rows) > 2 and len(rows[0].cells) < width and not any(map(_NUMBER.fullmatch, rows[0].cells)):
        del rows[0]  # a title of several cells
    for row in rows:
        if len(row.cells) != width or width < 2:
            problem = f"the row has {len(row.cells)} cells where {max(width, 2)} are expected"
            raise InputError(path, row.line, problem, "Give every row all its numbers and a label.")
    body = rows[1:201]
    numeric = [2 * sum(bool(_NUMBER.fullmatch(row.cells[at])) for row in body) > len(body) for at in range(width)]
    above = [cell for cell, is_numeric in zip(rows[0].cells, numeric, strict=True) if is_numeric]
    words = [cell for cell in above if not (_NUMBER.fullmatch(cell) or _MISSING.fullmatch(cell))]
    titled = 2 * len(words) > len(above) or any(cell.casefold() in _LABEL_HEADINGS for cell in rows[0].cells)
    header = [cell.casefold() for cell in rows.pop(0).cells] if titled else []
    column = _label_column(path, label, header, numeric)
    for row in rows:
        if not row.cells[column]:
            raise InputError(path, row.line, "the label is empty", "Name the point's class.")
    kept = [
        at for at in range(width) if at != column and (numeric[at] or not all(_is_text(row.cells[at]) for row in rows))
    ]
    if not kept:
        raise InputError(path, None, "no column holds numbers", "Give each point its numbers and a label.")
    for at in sorted(set(range(width)) - {column, *kept}):
        logging.getLogger("meta").warning("%s: column %d holds only text, and is left out.", path, at + 1)
    return _numbers(path, rows, kept), [row.cells[column] for row in rows]


def _is_text(cell: str) -> bool:
    return not cell or (cell[0].isalpha() and not _MISSING.fullmatch(cell))


def _label_column(path: PathLike, label: str | int | None, header: Sequence[str], numeric: Sequence[bool]) -> int:
    if label is not None:
        if str(label).casefold() in header:
            return header.index(str(label).casefold())
        if str(label).isdecimal() and 1 <= int(label) <= len(numeric):
            return int(label) - 1
        raise InputError(path, None, f"there is no column {label!r}", f"Give a heading or 1 to {len(numeric)}.")
    named = [at for at, heading in enumerate(header) if heading in _LABEL_HEADINGS]
    for candidates in named, [at for at, is_numeric in enumerate(numeric) if not is_numeric]:
        if len(candidates) == 1:
            return candidates[0]
    raise InputError(path, None, "cannot tell which column holds the labels", "Name or number it with --label-column.")


def _ungrouped(cell: str) -> str:
    """Without marks between thousands, where the decimal mark shows that this is what they are."""
    grouped = re.fullmatch(r"[-+−]?\d{1,3}([.,\s])\d{3}(\1\d{3})*(?!\1)[.,]\d+", cell)
    return cell.replace(grouped[1], "") if grouped else cell


def _numbers(path: PathLike, rows: Sequence[Row], columns: Sequence[int]) -> Floats:
    plain = [row.cells[at] for row in rows for at in columns]
    if _PLAIN.fullmatch("".join(plain)):
        with contextlib.suppress(ValueError):
            if np.isfinite(points := np.fromiter(map(float, plain), float)).all():
                return points.reshape(len(rows), -1)
    cells = [(row.line, _ungrouped(row.cells[at])) for row in rows for at in columns]
    commas = [(line, cell) for line, cell in cells if "," in cell]
    if commas and all(re.fullmatch(r"[-+−]?[1-9]\d{0,2},\d{3}", cell) for _, cell in commas):
        problem = f"the comma in {commas[0][1]} could mark decimals or thousands"
        raise InputError(path, commas[0][0], problem, "Write decimals with a point, and thousands without a mark.")
    numbers = []
    for line, cell in cells:
        number = float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else math.nan
        if not math.isfinite(number):
            raise InputError(path, line, f"{excerpt(cell)} is not a finite number", "Correct it, or remove the row.")
        numbers.append(number)
    return np.array(numbers).reshape(len(rows), -1)
