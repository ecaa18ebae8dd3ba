"""Reads the user's word list: on each line a word, its class, and perhaps features such as `number=plural`."""

import re

from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike, extension, nfc, read_text
from meta.core.sentence_tokenizer import SentenceTokenizer
from meta.core.tables import read_table
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Terminal
from meta.grammar.transforms.features import Category

_REMEDY = "Write a word, its class and any features, as in: gatas Noun gender=f number=pl"
_HEADERS = ("word", "words", "form", "token")


def read_lexicon(path: PathLike) -> list[ProductionRule]:
    """A rule for each entry. A table's header may name features, whose columns then hold bare values."""
    rules, names = [], None
    classes: dict[str, str] = {}
    rows = _rows(path)
    header = next((at for at, (_, cells) in enumerate(rows[:3]) if _is_header(cells)), None)
    if header is not None:
        names, rows = rows[header][1][2:], rows[header + 1 :]
    for line, (word, *rest) in rows:
        if not word or not rest or not re.fullmatch(r"\w+(?:[ -]\w+)*", rest[0]):
            raise InputError(path, line, f"expected a word and its class, found {excerpt(word)}", _REMEDY)
        name = classes.setdefault(rest[0].casefold(), re.sub("[ -]", "_", rest[0]))
        features = {}
        for column, cell in enumerate(rest[1:]):
            if cell and "=" not in cell and names and column < len(names):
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


def _is_header(cells: list[str]) -> bool:
    return cells[0].lower() in _HEADERS and len(cells) > 1 and cells[1].lower() in ("class", "category", "pos", "tag")


def _rows(path: PathLike) -> list[tuple[int, list[str]]]:
    rows = [(row.line, list(row.cells)) for row in read_table(path).rows]
    if extension(path) != ".xlsx" and any(len(cells) < 2 or "=" in cells[0] for _, cells in rows[1:] or rows):
        lines = [(number, line) for number, line in enumerate(read_text(path).split("\n"), 1) if line.strip()]
        if not any("\t" in line for _, line in lines):
            rows = [(number, re.sub(r"\s*=\s*", "=", line).split()) for number, line in lines]
    return [(line, [nfc(cell.strip()) for cell in cells]) for line, cells in rows if not cells[0].startswith("#")]
