"""Reads the user's word list: on each line a word, its class, and perhaps features such as `number=plural`."""

import re

from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike, extension, nfc, read_text
from meta.core.sentence_tokenizer import SentenceTokenizer
from meta.core.tables import Row, read_table
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Terminal
from meta.grammar.transforms.features import Category

_REMEDY = "Write a word, its class and any features, as in: gatas Noun gender=f number=pl"
_WORD = "word", "words", "form", "token"
_CLASS = "class", "category", "pos", "tag"
_IGNORED = "", "remark", "remarks", "note", "notes", "comment", "comments", "gloss", "translation", "lemma", "id"
_ROWS_TO_FIND_HEADER = 5


def read_lexicon(path: PathLike) -> list[ProductionRule]:
    """A rule for each entry. A table's header may name features, whose columns then hold bare values."""
    rules = []
    classes: dict[str, str] = {}
    names, rows = _in_order(_rows(path))
    for line, (word, *rest) in rows:
        if not word or not rest or not re.fullmatch(r"\w+(?:[ -]\w+)*", rest[0]):
            raise InputError(path, line, f"expected a word and its class, found {excerpt(word)}", _REMEDY)
        name = classes.setdefault(rest[0].casefold(), re.sub("[ -]", "_", rest[0]))
        features = {}
        for column, cell in enumerate(rest[1:]):
            if cell and "=" not in cell and column < len(names):
                cell = f"{names[column]}={cell}"
            for piece in filter(None, re.split(r"[\s,;|]+", re.sub(r"\s*=\s*", "=", cell))):
                if not (pair := re.fullmatch(r"(\w+)=(\w+)", piece)):
                    raise InputError(path, line, f"expected feature=value, found {excerpt(piece)}", _REMEDY)
                features[pair[1].lower()] = pair[2].lower()
        tokens = SentenceTokenizer(names=tuple(re.findall(r"[\w-]+", word))).split(word)
        rules.append(ProductionRule(Category(NonTerminal(name), features).joined(), map(Terminal, tokens)))
    if not rules:
        raise InputError(path, None, "there are no words in it", _REMEDY)
    return rules


def _in_order(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """If there is a header: the names of the features, and the rows as word, class and those, without remarks."""
    for at, (_, cells) in enumerate(rows[:_ROWS_TO_FIND_HEADER]):
        titles = [cell.lower() for cell in cells]
        leading = [next((titles.index(name) for name in names if name in titles), -1) for names in (_WORD, _CLASS)]
        if -1 not in leading:
            others = [column for column, title in enumerate(titles) if column not in leading and title not in _IGNORED]
            ordered = [Row(row.line, tuple(map(row.cell, leading + others))) for row in rows[at + 1 :]]
            return [titles[column] for column in others], ordered
    return [], rows


def _rows(path: PathLike) -> list[Row]:
    rows = [(row.line, list(row.cells)) for row in read_table(path).rows]
    if extension(path) != ".xlsx" and any(len(cells) < 2 or "=" in cells[0] for _, cells in rows[1:] or rows):
        lines = [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
        if not any("\t" in line for _, line in lines):
            rows = [(number, re.sub(r"\s*=\s*", "=", line).split()) for number, line in lines]
    return [
        Row(line, tuple(nfc(cell.strip()) for cell in cells)) for line, cells in rows if not cells[0].startswith("#")
    ]
