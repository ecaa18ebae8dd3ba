"""The files that examples come in: one sentence a line, Abbadingo lines, a labelled table, or a folder."""

import contextlib
import re
from pathlib import Path
from typing import NamedTuple

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, extension, files_in, read_text
from meta.core.tables import MAX_TITLE_ROWS, Row, Table, parse_table, read_table
from meta.grammar.model.labels import LABEL_HEADINGS, LABELS, is_answer, yes_means
from meta.grammar.model.sentence import EMPTY, SentenceLike

_FOLDER_LABELS = {name: label for name, label in LABELS.items() if name.isalpha() and len(name) > 1}
_FOLDER_LABELS |= {"positives": True, "negatives": False, "correct": True, "incorrect": False, "wrong": False}
"""Not `0` or `n`, which may as well be parts of a large collection."""
_SENTENCE_HEADINGS = ("sentence", "sentences", "text", "string", "example", "examples", "input", "word", "sequence")
_REMARK_HEADINGS = (
    *("id", "#", "no.", "number", "source", "gloss", "translation"),
    *("note", "notes", "comment", "comments", "remark", "remarks"),
)
_ABBADINGO_LINE = re.compile(r"(-?\d{1,2})\s+(\d{1,9})(\s.*|)")
_SIGNED_LINE = re.compile(r"([-+−–])(?:\s+(.*))?")
_STARRED_OR_NOT = re.compile(r"(?:\* ?)?[^\W\d_][^*\t=;(){}<>/]*")
_UNIT = re.compile(r"[-–—]*|\(.*\)|\[.*\]")
_OR_SENTENCES = "or pass --format sentences if each whole line is a sentence."
_MAX_BYTES = 1 << 27
"""A sample takes about thirty times its size in memory."""
_LONGEST_LINE = 4_000_000
_MOST = 0.8
"""If this share of the lines has a labelled form, the others are mistakes rather than proof of another format."""


class Example(NamedTuple):
    sentence: SentenceLike
    positive: bool
    source: PathLike = ""
    line: int | None = None


def read_examples(
    path: PathLike,
    positive: bool = True,
    format: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> list[Example]:
    """The examples in a file or folder. Those without a label of their own get `positive`."""
    if format not in (None, "sentences", "labelled"):
        raise MetaError(f"there is no sample format named {format!r}", "Choose sentences or labelled.")
    if Path(path).is_dir():
        return _folder_examples(path, positive, encoding)
    if extension(path) == ".xlsx":
        return _table_examples(read_table(path), positive, format)
    text = read_text(path, encoding, _MAX_BYTES)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    if long := next((number for number, line in lines if len(line) > _LONGEST_LINE), None):
        problem = f"the line is past the limit of {_LONGEST_LINE:,} characters"
        raise InputError(path, long, problem, "Put one example on each line.")
    if format != "sentences" and lines:
        bare = [(number, line.strip()) for number, line in lines]
        if not separator and (examples := _abbadingo(bare, path) or _signed(bare, path, format)):
            return _checked(examples, positive)
        if extension(path) not in (".csv", ".tsv") and not separator and (examples := _starred(bare, path, format)):
            return examples if positive else [example._replace(positive=False) for example in examples]
        if separator or format or extension(path) in (".csv", ".tsv"):
            return _table_examples(parse_table(text, path, separator), positive, format)
        if examples := _labelled_text(text, path):
            return _checked(examples, positive)
    return [Example(_spelt(line), positive, path, number) for number, line in lines]


def _folder_examples(folder: PathLike, positive: bool, encoding: str | None) -> list[Example]:
    """Each file is an example, exactly as it is. A subfolder with a name such as `invalid` labels those in it."""
    examples, size, depth = [], 0, len(Path(folder).parts)
    for file in files_in(folder):
        text = read_text(file, encoding, _MAX_BYTES, exact=True)
        if (size := size + len(text)) > _MAX_BYTES:
            raise InputError(folder, None, f"larger than the limit of {_MAX_BYTES >> 20} MB", "Use a part of it.")
        labels = [_FOLDER_LABELS[name] for name in map(str.casefold, file.parts[depth:-1]) if name in _FOLDER_LABELS]
        examples.append(Example(text, labels[-1] if labels else positive, file))
    return _checked(examples, positive)


def _spelt(text: str) -> str:
    return "" if text.strip() == EMPTY else text


def _checked(examples: list[Example], positive: bool) -> list[Example]:
    if not positive and (stray := next((example for example in examples if example.positive), None)):
        problem = "a file of negative sentences labels this one positive"
        raise InputError(stray.source, stray.line, problem, f"Give it as the main file, {_OR_SENTENCES}")
    return examples


def _abbadingo(lines: list[tuple[int, str]], path: PathLike) -> list[Example] | None:
    """`LABEL LENGTH tokens` lines, perhaps below a line `COUNT ALPHABET_SIZE`."""
    count = None
    if (first := re.fullmatch(r"(\d{1,12})\s+[1-9]\d*", lines[0][1])) and len(lines) > 1:
        count, lines = int(first[1]), lines[1:]
    matches = [_ABBADINGO_LINE.fullmatch(line) for _, line in lines]
    fields = [(match[1], int(match[2]), match[3].split()) if match else ("", -1, []) for match in matches]
    if sum(length == len(tokens) for _, length, tokens in fields) < _MOST * len(lines):
        return None
    examples = []
    for (number, line), (label, length, tokens) in zip(lines, fields, strict=True):
        if length != len(tokens):
            problem = f"expected a label, a length and that many tokens, found {excerpt(line)}"
            raise InputError(path, number, problem, f"Correct the line, {_OR_SENTENCES}")
        if label not in ("0", "1"):
            problem = f"expected the label 1 or 0, found {label}"
            remedy = "It marks a test string. Give the file to `meta parse`, which labels it."
            raise InputError(path, number, problem, remedy if label == "-1" else f"Label every line, {_OR_SENTENCES}")
        examples.append(Example(tokens, label == "1", path, number))
    if count not in (None, len(examples)):
        problem = f"the first line announces {count} sentences, but {len(examples)} follow"
        raise InputError(path, None, problem, "If none is missing, correct or delete that line.")
    return examples


def abbadingo_tokens(line: str) -> list[str] | None:
    """The tokens of a line `LABEL LENGTH tokens`; None if it is not one."""
    match = _ABBADINGO_LINE.fullmatch(line.strip())
    return tokens if match and len(tokens := match[3].split()) == int(match[2]) else None


def _signed(lines: list[tuple[int, str]], path: PathLike, format: str | None) -> list[Example] | None:
    """`+ sentence` and `- sentence` lines. Unless a format is given, the signs may as well be tokens."""
    signed = {number: match for number, line in lines if (match := _SIGNED_LINE.fullmatch(line))}
    unsigned = [number for number, _ in lines if number not in signed]
    if len({match[1] == "+" for match in signed.values()}) < 2 or len(unsigned) > max(1, (1 - _MOST) * len(lines)):
        return None
    if any("\t" in match[0] for match in signed.values()):  # a table
        return None
    if format is None:
        if unsigned and any({"+", "-"} & set(match[0].split()[1:]) for match in signed.values()):
            return None  # operators in prefix notation
        remedy = f"Pass --format labelled if they are labels, {_OR_SENTENCES}"
        raise InputError(path, min(signed), "the + and - that begin the lines could be labels or tokens", remedy)
    if unsigned:
        raise InputError(path, unsigned[0], "this line has no + or -", "Label every line.")
    return [Example(_spelt(match[2] or ""), match[1] == "+", path, number) for number, match in signed.items()]


def _starred(lines: list[tuple[int, str]], path: PathLike, format: str | None) -> list[Example] | None:
    """Sentences of a natural language, of which linguists star the ungrammatical ones."""
    starred = [number for number, line in lines if line.startswith("*")]
    if not 0 < len(starred) < len(lines) or not all(_STARRED_OR_NOT.fullmatch(line) for _, line in lines):
        return None
    if format is None:
        remedy = f"Pass --format labelled if it marks a negative, {_OR_SENTENCES}"
        raise InputError(path, starred[0], "the * that begins this line could be a label or a token", remedy)
    return [Example(line.lstrip("* "), not line.startswith("*"), path, number) for number, line in lines]


def _table_examples(table: Table, positive: bool, format: str | None) -> list[Example]:
    examples = _labelled_rows(table, format, is_table=True) if format != "sentences" else None
    return _single_column(table, positive) if examples is None else _checked(examples, positive)


def _labelled_text(text: str, path: PathLike) -> list[Example] | None:
    table = None
    with contextlib.suppress(InputError):  # sentences need not close their quotes
        table = parse_table(text, path)
    return _labelled_rows(table, None, is_table=False) if table else None


def _labelled_rows(table: Table, format: str | None, is_table: bool) -> list[Example] | None:
    """The rows of a table of sentence and label; None if it is not one and need not be."""
    top = {cell.casefold(): cell for row in table.rows[: MAX_TITLE_ROWS + 1] for cell in row.cells}
    telling = {key for key, cell in top.items() if yes_means(cell) is not None}
    for headings in LABEL_HEADINGS, telling:
        if header := table.find_header({"sentence": _SENTENCE_HEADINGS, "label": headings}):
            columns, rows = header
            headed = (
                row.cell(columns["label"])
                for row in table.rows
                if row.cell(columns["sentence"]).casefold() in _SENTENCE_HEADINGS
            )
            heading = next(cell for cell in headed if cell.casefold() in headings)
            return _labelled_body(rows, columns["sentence"], columns["label"], table, yes=bool(yes_means(heading)))
    if format is None and _has_only_remarks(table):
        return None
    rows = table.below_title()
    pairs = [row.cells for row in rows if len(row.cells) == 2]
    labels = [sum(cells[column].casefold() in LABELS for cells in pairs) for column in (0, 1)]
    column = 0 if labels[0] > labels[1] else 1
    if format is None:
        values = {LABELS.get(cells[column].casefold()) for cells in pairs}
        # In a plain text file, lines that all end in ", 1" may well be whole sentences.
        declared = is_table or {True, False} <= values
        if not pairs or labels[column] < _MOST * (len(rows) - 1) or not labels[column] or not declared:
            return None
    if not pairs:
        raise InputError(table.source, None, "no row has a sentence and a label", "Part them with a tab or a comma.")
    if labels[0] == labels[1] > 0:
        remedy = f"Add a header that says sentence and label, {_OR_SENTENCES}"
        raise InputError(table.source, rows[0].line, "either column could hold the labels", remedy)
    # An empty sentence leaves its label alone in the row, as a title is.
    rows = table.rows[
        next(at for at, row in enumerate(table.rows) if row is rows[0] or row.cell(column).casefold() in LABELS) :
    ]
    yes: bool | None = True
    if _is_header(rows, column):
        first, rows = rows[0], rows[1:]
        yes = yes_means(first.cell(column))
        if yes is None and format is None and any(is_answer(row.cell(column)) for row in rows):
            problem = f"the heading {excerpt(first.cell(column))} does not tell whether 1 or yes marks a good sentence"
            raise InputError(table.source, first.line, problem, "Rename the column to valid or to invalid.")
    elif rows[0].cell(column).casefold() in LABELS:
        _refuse_if_unlabelled_sentence(table, rows, 1 - column)
    return _labelled_body(rows, 1 - column, column, table, width=2, yes=yes is not False)


def _is_header(rows: tuple[Row, ...], column: int) -> bool:
    """Whether the first row is a header in other words. Above ones and zeros, `invalid` is no label."""
    heading = rows[0].cell(column)
    if len(rows[0].cells) != 2 or is_answer(heading):
        return False
    if heading.casefold() in LABELS:
        return len(rows) > 1 and all(is_answer(row.cell(column)) for row in rows[1:])
    return yes_means(heading) is not None or _is_foreign(rows, 1 - column)


def _has_only_remarks(table: Table) -> bool:
    """Whether a header names the sentences and no column that could label them. An id of 1 is no label."""
    headings = [cell.casefold() for row in table.below_title()[:1] for cell in row.cells]
    others = [heading for heading in headings if heading not in _REMARK_HEADINGS]
    return len(headings) > len(others) == 1 and others[0] in _SENTENCE_HEADINGS


def _is_foreign(rows: tuple[Row, ...], column: int, text: str | None = None) -> bool:
    """Whether a text, by default the first row's, has letters that no sentence below has: a title or a heading."""
    below = rows[1:] if text is None else rows
    letters = {letter for row in below for cell in row.cells[column : column + 1] for letter in cell}
    words = {word for row in below for cell in row.cells[column : column + 1] for word in cell.split()}
    text = rows[0].cells[column] if text is None else text
    return not set(text.split()) <= words and (not set(text) <= letters or not words & set(text.split()))


def _refuse_if_unlabelled_sentence(table: Table, rows: tuple[Row, ...], column: int) -> None:
    for row in table.rows[: len(table.rows) - len(rows)]:
        if not _is_foreign(rows, column, row.cells[-1]):
            raise InputError(table.source, row.line, "this sentence has no label", "Label every row.")


def _labelled_body(
    rows: tuple[Row, ...], sentence_at: int, label_at: int, table: Table, width: int | None = None, *, yes: bool
) -> list[Example]:
    """`yes` is what a label such as 1 or true says under this heading.

    Beside labels such as yes and no, a dash stands for nothing: in a row of units, or where a label is missing.
    """
    labels = {row.cell(label_at) for row in rows}
    dash_is_label = "+" in labels or labels == {"-"}
    if rows and not dash_is_label and all(_UNIT.fullmatch(rows[0].cell(at)) for at in (sentence_at, label_at)):
        rows = rows[1:]
    if not dash_is_label and (row := next((row for row in rows if row.cell(label_at) == "-"), None)):
        problem = "this - may mean no or a missing label, since no row is labelled +"
        raise InputError(table.source, row.line, problem, "Label it as the other rows are, or remove the row.")
    return [_labelled_row(row, sentence_at, label_at, table, width, yes) for row in rows]


def _labelled_row(row: Row, sentence_at: int, label_at: int, table: Table, width: int | None, yes: bool) -> Example:
    if width and len(row.cells) > width:
        problem = f"expected a sentence and a label, found {len(row.cells)} cells"
        raise InputError(table.source, row.line, problem, f"Put the sentence in quotes, {_OR_SENTENCES}")
    sentence, label = row.cell(sentence_at), row.cell(label_at)
    if label.casefold() not in LABELS:
        problem = f"expected a label such as 1 or 0, + or -, yes or no, found {excerpt(label)}"
        raise InputError(table.source, row.line, problem, f"Label every row, {_OR_SENTENCES}")
    is_reversed = not yes and is_answer(label)
    return Example(_spelt(sentence), LABELS[label.casefold()] != is_reversed, table.source, row.line)


def _single_column(table: Table, positive: bool) -> list[Example]:
    """A spreadsheet that lists sentences without labels."""
    names = {"sentence": _SENTENCE_HEADINGS} | {heading: [heading] for heading in _REMARK_HEADINGS}
    columns, rows = table.find_header(names, ["sentence"]) or ({"sentence": 0}, table.rows)
    # Any other column may hold labels in words that are not known here.
    for row in rows:
        if any(cell for at, cell in enumerate(row.cells) if at not in columns.values()):
            remedy = f"Add a header that says sentence and label, {_OR_SENTENCES}"
            raise InputError(table.source, row.line, "there are several columns, and none holds labels", remedy)
    at = columns["sentence"]
    return [
        Example(_spelt(row.cells[at]), positive, table.source, row.line) for row in rows if any(row.cells[at : at + 1])
    ]
