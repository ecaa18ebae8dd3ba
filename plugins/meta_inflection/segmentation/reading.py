"""Lists of words, with their morphemes or without."""

import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike
from meta.core.tables import Row, read_table
from meta_inflection.entries import HEADINGS, checked_word

Source: TypeAlias = PathLike | Iterable[str | tuple[str, Sequence[str]]]
"""A file, plain words, or words with their morphemes."""

SHARED_TASK_MARK = " @@"
_MARKS = "+|·/-= "
_MAX_MORPHEMES = 50
_WORD = HEADINGS["form"] | {"word", "words", "token"}
_MORPHEMES = {"morphemes", "morphs", "segments", "segmentation", "segmented", "analysis", "parts"}
_COUNT = re.compile(r"[\d.,]+")


class Segmented(NamedTuple):
    word: str
    morphemes: list[str]
    """Empty in a plain list."""


def read_segmented(source: Source, encoding: str | None = None, separator: str | None = None) -> list[Segmented]:
    """Either all the words have morphemes, or none has."""
    if isinstance(source, str | os.PathLike):
        name, rows = source, _table(source, encoding, separator)
    else:
        name, rows = None, [_given(row, line) for line, row in enumerate(source, 1)]
    if not rows:
        raise InputError(name, None, "there are no words", "Give a word in each row.")
    has_morphemes = any(len(row.cells) > 1 for row in rows)
    found = []
    for line, (word, *morphemes) in rows:
        word = checked_word(word, "word", name, line)
        if has_morphemes and not 0 < len(morphemes) <= _MAX_MORPHEMES:
            problem = f"{excerpt(word)} has {len(morphemes)} morphemes"
            raise InputError(name, line, problem, f"Give every word from 1 to {_MAX_MORPHEMES}, or no word any.")
        found.append(Segmented(word, [checked_word(morpheme, "morpheme", name, line) for morpheme in morphemes]))
    return found


def _given(row: str | tuple[str, Sequence[str]], line: int) -> Row:
    if isinstance(row, str):
        return Row(line, (row,))
    if not isinstance(row, Sequence) or len(row) != 2 or not isinstance(row[1], list | tuple):
        problem = f"{excerpt(str(row))} is not a word and a list of morphemes"
        raise InputError(None, line, problem, "Give rows such as ('walked', ['walk', 'ed']), or plain words.")
    return Row(line, (row[0], *row[1]))


def _table(path: PathLike, encoding: str | None, separator: str | None) -> list[Row]:
    """Each row as its word and then its morphemes."""
    table = read_table(path, encoding, separator)
    if headed := table.find_header({"word": _WORD, "morphemes": _MORPHEMES}):
        places, rows = headed
        rows = tuple(Row(row.line, (row.cell(places["word"]), row.cell(places["morphemes"]))) for row in rows)
    elif headed := table.find_header({"word": _WORD, "frequency": HEADINGS["frequency"]}):
        return [Row(row.line, (row.cell(headed[0]["word"]),)) for row in headed[1]]
    else:
        rows = table.rows
        body = table.below_title()
        rows = body if all(" " in row.cells[0] for row in rows[: len(rows) - len(body)]) else rows
    for counts in 1, 0:
        if all(len(row.cells) == 2 and _COUNT.fullmatch(row.cells[counts]) for row in rows):
            return [Row(row.line, (row.cells[1 - counts],)) for row in rows]
    if all(len(row.cells) == 1 for row in rows):
        return _one_column(rows)
    mark = _mark(rows)
    return [Row(row.line, (row.cells[0], *filter(str.strip, _morphemes(row, mark)))) for row in rows]


def _one_column(rows: Sequence[Row]) -> list[Row]:
    """Plain words or, if many have a mark that no spelling uses, words that are written in their morphemes."""
    rows = rows[1:] if rows[0].cells[0].casefold() in _WORD | _MORPHEMES and rows[0].line < rows[-1].line else rows
    for mark in SHARED_TASK_MARK, "+", "|":
        if 3 * sum(mark in row.cells[0] for row in rows) > len(rows):
            parts = ([part.strip() for part in row.cells[0].split(mark) if part.strip()] for row in rows)
            return [Row(row.line, ("".join(own), *own)) for row, own in zip(rows, parts, strict=True)]
    return list(rows)


def _mark(rows: Sequence[Row]) -> str | None:
    """What parts the morphemes within a cell: the sign that it most often has beyond those of the word."""
    if any(SHARED_TASK_MARK in row.cell(1) for row in rows):
        return SHARED_TASK_MARK
    added = {mark: sum(row.cell(1).count(mark) > row.cells[0].count(mark) for row in rows) for mark in _MARKS}
    best = max(added, key=added.__getitem__)
    return best if added[best] else None


def _morphemes(row: Row, mark: str | None) -> Sequence[str]:
    if mark:
        return row.cell(1).split(mark)
    return [cell for cell in row.cells[1:] if cell == row.cell(1) or not _COUNT.fullmatch(cell)]
