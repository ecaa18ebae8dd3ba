"""The types of a log's fields. A type's pattern is fixed, so a grammar never holds the values that it was chosen by."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

from meta.grammar.learning.records import stamps

LEVELS = "trace|debug|verbose|info|notice|warn|warning|err|error|severe|crit|critical|alert|fatal|emerg|panic"
UNITS = "[KMGT]i?[Bb]|k[Bb]|B|bytes?|[mnu]?s|m?secs?|seconds?|mins?|minutes?|hours?"
_OCTET = "(?:25[0-5]|2[0-4][0-9]|1[0-9]{2}|[1-9]?[0-9])"
IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"

TYPES = {
    "INTEGER": "[0-9]+",
    "NUMBER": r"-?[0-9]+(?:\.[0-9]+)?",
    "REAL": r"[-+]?[0-9]+(?:\.[0-9]+)?(?:[eE][-+][0-9]+)?",
    "HEX": "(?:0[xX])?[0-9A-Fa-f]+",
    "ADDRESS": IPV4,
    "SOCKET": r"/?[0-9]{1,3}(?:\.[0-9]{1,3}){3}(?::[0-9]+)?",
    "TIME": f"{stamps.CLOCK}|[0-9]+:[0-5][0-9]",
    "DATE": f"{stamps.YEAR}[-/.]{stamps.MONTH}[-/.]{stamps.DAY}",
    "TIMESTAMP": f"{stamps.YEAR}-{stamps.MONTH}-{stamps.DAY}[T_-]{stamps.CLOCK}(?:Z|[-+][0-9:]+)?",
    "MONTH": stamps.SHORT_MONTH,
    "WEEKDAY": stamps.WEEKDAY,
    "BOOLEAN": "true|false|True|False|TRUE|FALSE",
    "LEVEL": "|".join([LEVELS.upper(), LEVELS, LEVELS.title()]),
    "UUID": "[0-9A-Fa-f]{8}(?:-[0-9A-Fa-f]{4}){3}-[0-9A-Fa-f]{12}",
    "MAC": "[0-9A-Fa-f]{2}(?::[0-9A-Fa-f]{2}){5}",
    "AMOUNT": r"[-+]?[0-9]+(?:\.[0-9]+)?(?:[A-Za-zµ]{1,5}|%)?",
    "EMAIL": r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+",
    "URL": r'[A-Za-z][\w+.-]*://[^\s"]*',
    "PATH": r'[\w.~:-]*[/\\][^\s"]*',
    "ID": r"[A-Za-z_.:/#@+-]*[0-9][\w.:/#@+-]*",
    "NAME": r"[\w.:@$+-]+",
    "FIGURE": rf'[^\s"0-9]*[0-9][^\s"]*|(?:{UNITS})[^\w\s"]*|[^\w\s"]+',
    "WORD": r"\S+",
    "STRING": r'(?:[^"\\\n]|\\.)*',
    "TOKEN": ".+",
}
"""The narrower come first."""
_COMPILED = {name: re.compile(pattern) for name, pattern in TYPES.items()}
_LOOKS_HEXADECIMAL = re.compile("0[0-9]{5,}")
_FEWEST_INTEGERS, _FEWEST_LINES_OF_INTEGERS = 8, 30
"""Fewer do not show that there will be no sign or fraction."""
_MOST_LISTED, _USES_TO_LIST = 6, 10


def type_of(values: Collection[str], among: Iterable[str] = TYPES, lines: int = 0) -> str:
    """The narrowest type that has all the different values, which come from so many lines."""
    name = next(name for name in among if all(map(_COMPILED[name].fullmatch, values)))
    if name == "INTEGER" and any(map(_LOOKS_HEXADECIMAL.fullmatch, values)):
        return "HEX"
    is_ample = len(values) >= _FEWEST_INTEGERS or (len(values) > 1 and lines >= _FEWEST_LINES_OF_INTEGERS)
    return "NUMBER" if name == "INTEGER" and not is_ample else name


def few_words(values: Counter[str]) -> str | None:
    """The pattern of one of a few words, if they are in capitals, as a program's constants are, and each is common."""
    if 1 < len(values) <= _MOST_LISTED and min(values.values()) >= _USES_TO_LIST:
        return "|".join(sorted(values)) if all(re.fullmatch("[A-Z][A-Z_]+", value) for value in values) else None
    return None


def escaped(text: str) -> str:
    """As `re.escape`, with no more backslashes than are needed."""
    return re.sub(r"[\\.^$*+?{}\[\]|()]", r"\\\g<0>", text)
