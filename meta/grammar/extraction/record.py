"""What is extracted from one line, and how its fields are named."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meta.core.sequences import numberings

HOLE = "\ufdd0"
"""Stands for a field while a template is put together. Unicode sets it aside for a program's own use."""
SHOWN_HOLE = "<*>"
OWN_COLUMNS = ("line", "record", "accepted", "rule", "template", "rejected")
"""The columns of a table that are no fields."""

_KEY = re.compile(r"""([^\W\d][\w.-]*)["']? ?[=:] ?["'(\[]?\Z""")
_WORD_BEFORE = re.compile(r"""(?<![\w.:])([^\W\d]\w+) ?["'(\[#]?\Z""")
_WORD_AFTER = re.compile(r" ([^\W\d]\w+)(?![\w=:])")
_REQUEST = ["method", "path", "version", "status", "bytes"]
_USUAL_NAMES = {'"* * HTTP/*" * * "*" "*"': [*_REQUEST, "referrer", "agent"], '"* * HTTP/*" * *': _REQUEST}
"""Of the fields in the formats of web servers."""
_SMALL_WORD = re.compile("(?i)an?|and|as|at|after|by|for|from|in|into|is|not|of|on|or|over|the|to|was|with")
_VAGUE_TYPE = re.compile("INTEGER|NUMBER|REAL|HEX|AMOUNT|ID|NAME|WORD|FIGURE|STRING|TOKEN|BOOLEAN|CHOICE|UUID")
"""These say less about a field than the word next to it does."""


class Record(NamedTuple):
    """One line of a table."""

    line: int
    """Its number, from 1."""
    text: str
    template: str | None
    """The line with each variable part written `<*>`, or None if it is rejected."""
    fields: dict[str, str]
    rule: str | None
    """The name of the template's rule."""
    record: int
    """The line that begins its record: its own number, unless it continues an earlier line."""

    @property
    def accepted(self) -> bool:
        return self.template is not None

    def __bool__(self) -> bool:
        return self.accepted


def shown(marked: str) -> str:
    return re.sub(f"{HOLE}+", SHOWN_HOLE, marked)


def field_names(marked: str, symbols: Sequence[str], taken: Iterable[str] = (), by_words: bool = True) -> list[str]:
    """A distinct name for each hole, from the name of its symbol.

    A name in capitals is only a type, and gives way to a key such as `user=` or, `by_words`, to a neighbouring word.
    """
    texts = marked.split(HOLE)
    for form, usual in _USUAL_NAMES.items() if by_words else ():
        if marked.startswith(form.replace("*", HOLE)) and all(symbol.isupper() for symbol in symbols):
            symbols = [*usual, *symbols[len(usual) :]]
    used, names = {*OWN_COLUMNS, *taken}, []
    for symbol, before, after in zip(symbols, texts, texts[1:], strict=False):
        stem = re.split(r"[\[<^]", symbol)[0] or symbol
        if stem.isupper():
            stem = _from_context(re.sub(r"^OPTIONAL_|_\d+$", "", stem), before[-60:], after, by_words)
        stem = re.sub(r"\W+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", stem)).strip("_").lower() or "field"
        name = next(name for name in numberings(stem) if name not in used)
        used.add(name)
        names.append(name)
    return names


def _from_context(kind: str, before: str, after: str, by_words: bool) -> str:
    if key := _KEY.search(before):
        return key[1]
    if not by_words:
        return kind
    kind = "ADDRESS" if kind == "SOCKET" else kind
    word = match[1] if (match := _WORD_BEFORE.search(before)) else ""
    if word and not _SMALL_WORD.fullmatch(word) and _VAGUE_TYPE.fullmatch(kind):
        return word
    if kind in ("INTEGER", "NUMBER") and (unit := _WORD_AFTER.match(after)) and not _SMALL_WORD.fullmatch(unit[1]):
        return unit[1]
    return f"{word}_{kind}" if word.lower() in ("from", "to") else kind
