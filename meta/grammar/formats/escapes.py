"""Backslash escapes, for the characters that a text file or XML cannot hold as they are."""

import json
import re
from collections.abc import Mapping
from typing import Any

from meta.core.errors import MetaError, excerpt

_UNSEEN = r"\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff"
UNSEEN = re.compile(f"[{_UNSEEN}]")
ESCAPED_LETTERS = {"n": "\n", "r": "\r", "t": "\t"}
SHORT_ESCAPES = {character: "\\" + letter for letter, character in ESCAPED_LETTERS.items()}


def escape(text: str, delimiters: str = "") -> str:
    def spell(match: re.Match[str]) -> str:
        character = match[0]
        return SHORT_ESCAPES.get(character, f"\\u{ord(character):04x}") if UNSEEN.match(character) else "\\" + character

    return re.sub(rf"[{_UNSEEN}\\{re.escape(delimiters)}]", spell, text)


def unescape(text: str) -> str:
    def read(match: re.Match[str]) -> str:
        code = match[1]
        if len(code) > 1:
            return chr(int(code[1:], 16))
        if code not in ESCAPED_LETTERS and (code.isalnum() or not code):
            raise MetaError(f"{excerpt(text)} has an unknown escape", r"Use \n, \r, \t, \u0000, or \\ for a backslash.")
        return ESCAPED_LETTERS.get(code, code)

    return re.sub(r"\\(u[0-9a-fA-F]{4}|.?)", read, text)


def json_text(record: Mapping[str, Any]) -> str:
    """One line of JSON that is readable in any script."""
    try:
        text = json.dumps(dict(record), ensure_ascii=False)
    except (TypeError, ValueError) as error:
        raise MetaError(f"a record cannot be saved: {error}", "Keep only JSON values in it.") from None
    return UNSEEN.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def json_object(text: str | None) -> dict[str, Any]:
    try:
        record = json.loads((text or "").strip() or "{}")
    except (ValueError, RecursionError):
        record = None
    if not isinstance(record, dict):
        raise MetaError(f"{excerpt(text or '')} is not a JSON object", 'Write it like {"name": "value"}.')
    return record
