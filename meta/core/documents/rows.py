"""Builders that make a document of each row: tables and JSON Lines."""

import itertools
import json
import re
import statistics
from collections.abc import Collection, Iterator, Sequence

from meta.core.documents.builder import Builder, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError, excerpt
from meta.core.files import nfc, read_lines
from meta.core.tables import MAX_TITLE_ROWS, Row, Table, stream_rows

_TEXT_NAMES = ("text", "body", "content", "abstract", "message", "review", "sentence", "comment", "description")
_LABEL_NAMES = ("label", "labels", "class", "category", "topic", "target", "sentiment", "genre")
_ROWS_TO_JUDGE_BY = 200
_MAX_WORDS_IN_A_TITLE = 12


class TableBuilder(Builder):
    """Each row of a CSV, TSV or Excel table is a document, and its other cells are its metadata."""

    extensions = (".csv", ".tsv", ".xlsx")
    streams = True

    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        rows = iter(stream_rows(file.path, file.encoding, file.separator))
        top = list(itertools.islice(rows, _ROWS_TO_JUDGE_BY))
        if not top:
            return
        names, body = _header_and_body(top, file)
        text_at, label_at = _roles(names, [row.cells for row in body], file, top[0].line)
        for row in itertools.chain(body, rows):
            if len(row.cells) > len(names):
                problem = f"expected {len(names)} cells at most, found {len(row.cells)}"
                yield InputError(file.path, row.line, problem, "Put a text that holds the separator in quotes.")
            # Joined files repeat their header, and sorting may put it anywhere.
            elif row.cells != names and not (names[0] == "1" and _is_plainly_a_header(row.cells)):
                yield _row_document(file, names, row.cells, text_at, label_at, row.line)


def _header_and_body(top: Sequence[Row], file: SourceFile) -> tuple[tuple[str, ...], Sequence[Row]]:
    """The names of the columns, which are their numbers if there is no header, and the rows below."""
    width = statistics.mode(len(row.cells) for row in reversed(top))
    wanted = {_key(name) for name in (file.text_column, file.label_column) if name and not name.isdecimal()}
    table = Table(file.path, tuple(top))
    for index, row in enumerate(top):
        if index > MAX_TITLE_ROWS:
            if _is_plainly_a_header(row.cells) and not _looks_like_header(table.below_title()[0].cells, top[1:]):
                return row.cells, table.below_header(index)
        elif len(row.cells) >= width and _is_brief(row):
            # A word that is in other rows too is a label, such as "review".
            elsewhere = {_key(cell) for other in top if other.cells != row.cells for cell in other.cells}
            names_the_text = (wanted or set(_TEXT_NAMES) - elsewhere).intersection(map(_key, row.cells))
            if names_the_text or _is_plainly_a_header(row.cells):
                return row.cells, table.below_header(index)
    rows = table.below_title() if width > 1 else top
    if not all(map(_is_brief, top[: len(top) - len(rows)])):  # no title, but a text without its label
        rows = top
    if _looks_like_header(rows[0].cells, rows[1:]):
        return rows[0].cells, rows[1:]
    return tuple(str(number) for number in range(1, width + 1)), rows


def _is_brief(row: Row) -> bool:
    return all(len(cell.split()) <= _MAX_WORDS_IN_A_TITLE for cell in row.cells)


def _is_plainly_a_header(cells: Sequence[str]) -> bool:
    is_terse = len(cells) > 1 and not any(" " in cell for cell in cells)
    return is_terse and bool(_named(cells, _TEXT_NAMES) and _named(cells, _LABEL_NAMES))


def _looks_like_header(cells: Sequence[str], below: Sequence[Row]) -> bool:
    """Headings in other words: short, no numbers, never repeated below, and one stands above long texts."""
    columns = [_column(at, [row.cells for row in below]) for at in range(len(cells))]
    if not below or any(cell.isdecimal() or len(cell.split()) > 3 for cell in cells):
        return False
    if len(cells) > 1 and _named(cells, _TEXT_NAMES) and _named(cells, _LABEL_NAMES):
        return True
    if any(cell and cell in column for cell, column in zip(cells, columns, strict=True)):
        return False
    return any(
        statistics.median(len(text.split()) for text in column) >= 3 * len(cell.split())
        for cell, column in zip(cells, columns, strict=True)
        if cell
    )


class JsonLinesBuilder(Builder):
    """JSON Lines, or a JSON array, of strings or of objects with a field of text and others of metadata."""

    extensions = (".jsonl", ".ndjson", ".json")
    streams = True

    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        records = ((number, _record(line, file, number)) for number, line in _json_lines(file))
        top = list(itertools.islice(records, _ROWS_TO_JUDGE_BY))
        sample = [record for _, record in top if isinstance(record, dict)]
        names = list(dict.fromkeys(itertools.chain.from_iterable(sample))) or [file.text_column or "text"]
        cells = [[record.get(name, "") for name in names] for record in sample]
        text_at, label_at = _roles(names, cells, file, None) if sample else (0, None)
        for number, record in itertools.chain(top, records):
            if isinstance(record, InputError):
                yield record
            elif names[text_at] not in record:
                problem = f"the field {names[text_at]!r} is missing"
                yield InputError(file.path, number, problem, "Add it, or name another with --text-column.")
            else:
                fields = dict.fromkeys(names, "") | record
                yield _row_document(file, list(fields), list(fields.values()), text_at, label_at, number)


def _json_lines(file: SourceFile) -> Iterator[tuple[int, str]]:
    """The numbered lines. The items of an array, which cannot be streamed, count as lines."""
    lines = enumerate(read_lines(file.path, file.encoding), 1)
    for first, line in lines:
        if line.lstrip().startswith("[") or line.strip() == "{":
            break
        if line.strip():
            yield first, line
            yield from ((number, line) for number, line in lines if line.strip())
    else:
        return
    try:
        whole = json.loads("\n".join([line, *(line for _, line in lines)]))
    except json.JSONDecodeError as error:
        raise InputError(file.path, first + error.lineno - 1, f"not JSON ({error.msg})", "Correct it.") from None
    yield from enumerate(map(json.dumps, whole if isinstance(whole, list) else [whole]), 1)


def _record(line: str, file: SourceFile, number: int) -> dict[str, str] | InputError:
    try:
        record = json.loads(line)
        if isinstance(record, str):
            record = {file.text_column or "text": record}
        fields = {
            _key(name): value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            for name, value in record.items()
            if value is not None
        }
        "".join(fields.values()).encode()  # JSON can spell half a surrogate pair, which is no text
    except (ValueError, AttributeError, RecursionError):
        return InputError(
            file.path, number, f"expected a JSON object, found {excerpt(line)}", "Write one on each line."
        )
    return fields


def _row_document(
    file: SourceFile, names: Sequence[str], cells: Sequence[str], text_at: int, label_at: int | None, line: int
) -> Document:
    cells = [*cells, *[""] * (len(names) - len(cells))]
    metadata = {_key(name): cell for at, (name, cell) in enumerate(zip(names, cells, strict=True)) if at != text_at}
    if label_at is not None:
        metadata[MetaData.LABEL] = nfc(metadata.pop(_key(names[label_at]), ""))
    return file.document(cells[text_at], metadata, line)


def _roles(
    names: Sequence[str], rows: Sequence[Sequence[str]], file: SourceFile, line: int | None
) -> tuple[int, int | None]:
    """The columns of the text and of the label."""
    keys = [_key(name) for name in names]
    columns = [_column(at, rows) for at in range(len(names))]

    def chosen(name: str) -> int:
        if _key(name) in keys:
            return keys.index(_key(name))
        if name.isdecimal() and 1 <= int(name) <= len(names):
            return int(name) - 1
        raise InputError(file.path, line, f"there is no column {name!r}", f"Choose from: {', '.join(names)}.")

    if file.text_column:
        text_at = chosen(file.text_column)
    else:
        wordy = [at for at in _named(names, _TEXT_NAMES) if any(" " in cell for cell in columns[at])]
        candidates = wordy or [at for at, key in enumerate(keys) if key in _TEXT_NAMES] or range(len(names))
        text_at = keys.index("text") if "text" in keys else max(candidates, key=lambda at: sum(map(len, columns[at])))
    if file.label_column:
        if (label_at := chosen(file.label_column)) == text_at:
            problem = f"the column {names[text_at]!r} cannot be both the text and the label"
            raise InputError(file.path, line, problem, "Name the text with --text-column.")
        return text_at, label_at
    others = [at for at in range(len(names)) if at != text_at]
    labels = [at for at in others if keys[at] == "label"] or [at for at in _named(names, _LABEL_NAMES) if at in others]
    # In a table of two columns, one whose values repeat holds labels rather than names or numbers of the rows.
    if len(others) == 1 and len(set(columns[others[0]])) < len(rows):
        labels = others
    return text_at, labels[0] if len(labels) == 1 else None


def _key(name: str) -> str:
    return name.strip().casefold()


def _named(names: Sequence[str], known: Collection[str]) -> list[int]:
    """The columns whose names end in a known word, such as `review_text`."""
    return [at for at, name in enumerate(names) if re.split(r"[\s_.-]", _key(name))[-1] in known]


def _column(at: int, rows: Sequence[Sequence[str]]) -> list[str]:
    return [cells[at] if at < len(cells) else "" for cells in rows]
