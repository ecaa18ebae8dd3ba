"""Backslash escapes, for the characters that a text file or XML cannot hold as they are."""

import re

from meta.core.errors import MetaError, excerpt

_UNSEEN = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff"
UNSEEN = re.compile(f"[{_UNSEEN}]")
_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
_SHORT = {character: "\\" + letter for letter, character in _LETTERS.items()}


def escape(text: str, delimiters: str = "") -> str:
    def spell(match: re.Match[str]) -> str:
        character = match[0]
        return _SHORT.get(character, f"\\u{ord(character):04x}") if UNSEEN.match(character) else "\\" + character

    return re.sub(rf"[{_UNSEEN}\\{re.escape(delimiters)}]", spell, text)


def unescape(text: str) -> str:
    def read(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        if code not in _LETTERS and (code.isalnum() or not code):
            raise MetaError(f"{excerpt(text)} has an unknown escape", r"Use \n, \r, \t, \u0000, or \\ for a backslash.")
        return _LETTERS.get(code, code)

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.?)", read, text)
