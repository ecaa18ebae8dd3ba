"""Cuts running text in any script into words, numbers and punctuation."""

import re

import regex

from meta.core.arguments import public
from meta.core.documents.document import visible
from meta.core.tokenizer import Tokenizer

# Chinese and Japanese put no space between words, so each of their characters is a token.
_LETTER = r"[[\p{L}\p{M}\p{N}_]--[\p{Han}\p{Hiragana}]]"
_JOINER = r"[\u200c\u200d]+|['’\-‐‑]|(?<=\d)[.,:٫٬](?=\d)"
_INITIALS = r"(?:[\p{Lu}\p{Ll}]\.){2,}"
_WORD = rf"{_LETTER}+(?:(?:{_JOINER}){_LETTER}+)*"
_MARK = r"\.{2,}|(?![\s\p{Cc}\p{Cf}])\X"
_TOKEN = regex.compile(f"{_INITIALS}|{_WORD}|{_MARK}", regex.VERSION1)
_EAST_ASIAN = re.compile(r"[^\x00-\u2e7f]")


class UnicodeTokenizer(Tokenizer):
    """Words, numbers and punctuation marks, in any script.

    Combining marks, the zero-width non-joiner, apostrophes and hyphens stay inside their word.
    """

    @public
    def split(self, text: str) -> list[str]:
        tokens, spaced = [], text.isascii() or not _EAST_ASIAN.search(text)
        for piece in visible(text).split():
            if piece.isalnum() and (spaced or not _EAST_ASIAN.search(piece)):  # most are, and need no search
                tokens.append(piece)
            else:
                tokens += _TOKEN.findall(piece)
        return tokens
