"""Where tokens stand in their text. Offsets count characters from 0; lines and columns count from 1."""

import unicodedata
from collections.abc import Sequence
from typing import TypeAlias

from meta.core.files import nfc
from meta.core.tokenizer import Tokenizer

Span: TypeAlias = tuple[int, int]

_SHOWN = 100


def token_spans(text: str, tokens: Sequence[str], tokenizer: Tokenizer) -> list[Span]:
    """A tokeniser may tell them itself, by a method `spans(text)`. Otherwise each token is sought after the last."""
    normal = nfc(text)
    spans: list[Span] = list(tokenizer.spans(normal)) if hasattr(tokenizer, "spans") else []
    if len(spans) != len(tokens):
        spans, end = [], 0
        for token in tokens:
            start = normal.find(token, end)
            start, end = (end, end) if start < 0 else (start, start + len(token))
            spans.append((start, end))
    if normal == text:
        return spans
    offsets = _original_offsets(text)
    return [(offsets[start], offsets[end]) for start, end in spans]


def _original_offsets(text: str) -> list[int]:
    """For each offset in the text's NFC, that in the text."""
    import regex

    clusters = regex.finditer(r"\X", text)
    return [min(c.start() + n, c.end()) for c in clusters for n in range(len(nfc(c[0])))] + [len(text)]


def line_and_column(text: str, offset: int) -> tuple[int, int]:
    return text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)


def pointed_at(text: str, offset: int) -> tuple[str, str]:
    """The line around an offset, and a line with a caret under that place."""
    before = text[max(text.rfind("\n", 0, offset) + 1, offset - _SHOWN // 2) : offset]
    after = text[offset : offset + _SHOWN - len(before)].partition("\n")[0].removesuffix("\r")
    before, after = ("".join(c if c.isprintable() else " " for c in part) for part in (before, after))
    width = sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in before)
    return before + after, " " * width + "^"
