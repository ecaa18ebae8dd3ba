"""Sheets with a column of lemmas and a column for each tag, as linguists lay them out."""

import logging
import re
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from rapidfuzz.distance import Indel, Prefix

from meta.core.errors import InputError, excerpt
from meta.core.tables import Row, Table
from meta_inflection.entries import HEADINGS, SAY_COLUMNS, Entry, checked_tag, checked_word
from meta_inflection.tags import looks_like_tag

GUESSED, DOUBTFUL = "*?"
"""What stands before a form that was filled in."""
SAMPLE = 500
"""How many rows are enough to tell what a column holds."""
_LEMMAS = {"lemma", "lexeme", "headword", "base form", "dictionary form", "infinitive", "singular", "nominative"}
_LEMMAS |= {"word", "stem", "base", "noun", "verb", "adjective"}
_REMARKS = {"id", "#", "no", "nr", "note", "notes", "comment", "comments", "remarks", "source", "pos", "gender"}
_REMARKS |= {"gloss", "meaning", "translation", "english", *HEADINGS["frequency"]}
_GRAMMATICAL = re.compile(
    r"\b([123]?(sg|pl|du)|sing|singular|plural|dual|nom|acc|gen|dat|abl|loc|voc|erg|abs|inf|past|present|future|pres"
    r"|(im)?perfect|participle|gerund|(in)?definite|masculine|feminine|neuter|\w+[ai]tive|\w*essive|instrumental)\b",
    re.IGNORECASE,
)
_MAX_COLUMNS_BEFORE = 5
_NO_FORM = "-–—?"
_RELATED = 0.4
"""The least likeness of a form to its lemma."""


def likeness(first: str, second: str) -> float:
    return Indel.normalized_similarity(first.casefold(), second.casefold())


class Sheet(NamedTuple):
    table: Table
    header: Row
    rows: Sequence[Row]
    lemma_column: int
    tags: dict[int, str]
    """Of the columns that hold forms."""
    skipped: set[int]

    def lemma(self, row: Row) -> str:
        return checked_word(row.cell(self.lemma_column), "lemma", self.table.source, row.line)

    def is_gap(self, row: Row, at: int) -> bool:
        """Whether the cell is empty, or has a question mark or an earlier guess. A dash says that there is no form."""
        cell = row.cell(at)
        return not cell or (cell[0] in (GUESSED, DOUBTFUL) and not row.cell(self.lemma_column).startswith(cell[0]))

    def forms(self, row: Row, at: int) -> list[str]:
        cell, source = row.cell(at), self.table.source
        if self.is_gap(row, at) or not cell.strip(_NO_FORM):
            return []
        if at not in self.tags:
            problem = f"{excerpt(cell)} is in a column without a heading"
            raise InputError(source, row.line, problem, "Head each column with its tag.")
        forms = [cell] if re.search("[,/;]", self.lemma(row)) else filter(str.strip, re.split("[,/;\n]", cell))
        return [checked_word(form, "form", source, row.line) for form in forms]

    def entries(self) -> list[Entry]:
        return [
            Entry(lemma, form, self.tags[at])
            for row, lemma in zip(self.rows, map(self.lemma, self.rows), strict=True)
            for at in range(len(row.cells))
            if at not in self.skipped
            for form in self.forms(row, at)
        ]


def as_sheet(table: Table) -> Sheet | None:
    """None if the table is not such a sheet."""
    header, *rows = table.below_title()
    headings = {at: cell for at, cell in enumerate(header.cells) if cell}
    remarks = {at for at, cell in headings.items() if cell.casefold().removesuffix(".") in _REMARKS}
    named = [at for at, cell in headings.items() if cell.casefold() in _LEMMAS]
    column = named[0] if named else _lemma_column(header, rows[:SAMPLE], remarks)
    if column is None:
        return None
    tags = {at: checked_tag(cell, table.source, header.line) for at, cell in headings.items() if at != column}
    # `lemma, lemmas, N;PL` is a row like any other.
    if not tags or (
        named and any(likeness(headings[column], tag) > 0.7 and not is_heading(tag) for tag in tags.values())
    ):
        return None
    if any(tag.casefold() in HEADINGS["tag"] for tag in tags.values()):
        raise InputError(table.source, header.line, "no column is headed form", SAY_COLUMNS)
    warn, skipped = logging.getLogger("meta").warning, {column, *remarks}
    if not named and column in headings:
        warn("%s: the column %s is read as the lemmas.", table.source, excerpt(headings[column]))
    for at in sorted(tags.keys() - skipped):
        if not is_heading(tags[at]) and _are_unrelated(rows[:SAMPLE], column, at):
            message = "%s: the column %s is passed over, as its words are unlike the lemmas. Head forms with a tag."
            warn(message, table.source, excerpt(tags[at]))
            skipped.add(at)
    tags = {at: tag for at, tag in tags.items() if at not in skipped}
    return Sheet(table, header, [row for row in rows if row.cells != header.cells], column, tags, skipped)


def is_heading(cell: str) -> bool:
    return looks_like_tag(cell) or bool(_GRAMMATICAL.search(cell))


def _lemma_column(header: Row, rows: Sequence[Row], remarks: set[int]) -> int | None:
    """Where no heading says lemma: the first column with related ones after it, all headed by tags."""
    below = [cell for row in rows for at, cell in enumerate(row.cells) if cell and at not in remarks]
    if not rows or 5 * sum(map(is_heading, below)) > len(below):
        return None
    columns = [at for at, cell in enumerate(header.cells) if at not in remarks and (cell or not at)]
    if len(columns) > 1 and all(looks_like_tag(header.cells[at]) for at in columns[1:]):
        return columns[0]
    for column in columns[:_MAX_COLUMNS_BEFORE]:
        related = [at for at in columns if at > column and not _are_unrelated(rows, column, at)]
        if related:
            headings = [header.cells[at] for at in related]
            # A first row of words, such as `fugitive, fugitives`, has the likeness of those below it.
            alike = Prefix.normalized_similarity(header.cells[column].casefold(), headings[0].casefold()) > 0.5
            spelled_out = " " in header.cells[column] and is_heading(header.cells[column])
            return column if all(map(is_heading, headings)) and (spelled_out or not alike) else None
    return None


def _are_unrelated(rows: Sequence[Row], first: int, second: int) -> bool:
    pairs = [(row.cells[first], row.cells[second]) for row in rows if len(row.cells) > max(first, second)]
    scores = [likeness(one, other) for one, other in pairs if other.strip(_NO_FORM)]
    return len(scores) > 1 and mean(scores) < _RELATED
