"""The structure of a token class's regular expression, from which tokens are drawn and other notations written."""

import functools
import re
import sys
from re import _parser  # type: ignore[attr-defined]  # the standard library offers no public parser of patterns
from typing import Any, NamedTuple, TypeAlias

from meta.core.errors import MetaError, excerpt

Ranges: TypeAlias = tuple[tuple[int, int], ...]


class Characters(NamedTuple):
    """One character: in these ranges of code points (ends included), or if negated, in none."""

    ranges: Ranges
    negated: bool = False

    def holds(self, character: str) -> bool:
        return any(low <= ord(character) <= high for low, high in self.ranges) != self.negated


class Series(NamedTuple):
    parts: tuple["Pattern", ...]


class Either(NamedTuple):
    parts: tuple["Pattern", ...]


class Repeat(NamedTuple):
    part: "Pattern"
    least: int
    most: int | None


class Condition(NamedTuple):
    """Something that looks at the text around it, or that forbids backtracking: no plain grammar can say it."""

    description: str


Pattern: TypeAlias = Characters | Series | Either | Repeat | Condition


@functools.lru_cache(maxsize=1024)
def structure(pattern: str) -> Pattern:
    try:
        parsed = _parser.parse(pattern)
        items = list(parsed)
        # A token is matched whole, so anchors at its ends say nothing.
        while items and str(items[0][1]) in ("AT_BEGINNING", "AT_BEGINNING_STRING"):
            del items[0]
        while items and str(items[-1][1]) in ("AT_END", "AT_END_STRING"):
            del items[-1]
        return _series(items, parsed.state.flags)
    except RecursionError:
        raise MetaError(f"the pattern {excerpt(pattern)} is nested too deeply") from None


def _series(items: Any, flags: int) -> Pattern:
    parts = tuple(_item(str(operation), argument, flags) for operation, argument in items)
    return parts[0] if len(parts) == 1 else Series(parts)


def _item(operation: str, argument: Any, flags: int) -> Pattern:
    match operation:
        case "LITERAL" | "NOT_LITERAL":
            return _characters([(argument, argument)], operation == "NOT_LITERAL", flags)
        case "ANY":
            return Characters(() if flags & re.DOTALL else ((10, 10),), negated=True)
        case "IN":
            members = [(str(kind), value) for kind, value in argument]
            ranges = [span for kind, value in members for span in _member(kind, value, flags & re.ASCII)]
            return _characters(ranges, members[0][0] == "NEGATE", flags)
        case "BRANCH":
            return Either(tuple(_series(branch, flags) for branch in argument[1]))
        case "SUBPATTERN":
            return _series(argument[3], (flags | argument[1]) & ~argument[2])
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            least, most, part = argument
            repeat = Repeat(_series(part, flags), least, None if most == _parser.MAXREPEAT else most)
            return Series((repeat, Condition("a possessive repeat"))) if operation[0] == "P" else repeat
        case "ATOMIC_GROUP":
            return Series((_series(argument, flags), Condition("an atomic group")))
    return Condition("a reference to a group" if operation.startswith("GROUPREF") else "a look ahead or behind")


def _member(kind: str, value: Any, flags: int) -> Ranges:
    if kind == "CATEGORY":
        letter = str(value).rpartition("_")[2][0].lower()
        return _matching("\\" + (letter.upper() if "NOT" in str(value) else letter), flags)
    return {"LITERAL": ((value, value),), "RANGE": (value,), "NEGATE": ()}[kind]


def _characters(ranges: list[tuple[int, int]], negated: bool, flags: int) -> Characters:
    if flags & re.IGNORECASE:
        members = "".join(f"\\U{low:08x}-\\U{high:08x}" for low, high in ranges)
        return Characters(_matching(f"[{members}]", flags & (re.IGNORECASE | re.ASCII)), negated)
    return Characters(tuple(ranges), negated)


@functools.lru_cache(maxsize=1024)
def _matching(character_class: str, flags: int) -> Ranges:
    return tuple((run.start(), run.end() - 1) for run in re.finditer(f"{character_class}+", _every_character(), flags))


@functools.cache
def _every_character() -> str:
    import numpy as np

    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
