"""The structure of a token class's regular expression, from which tokens are drawn and other notations written."""

import functools
import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from re import _parser  # type: ignore[attr-defined]  # the standard library offers no public parser of patterns
from typing import Any, TypeAlias

from meta.core.errors import MetaError, excerpt

Ranges: TypeAlias = tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Characters:
    """One character: in these ranges of code points (ends included), or if negated, in none."""

    ranges: Ranges
    negated: bool = False

    def holds(self, character: str) -> bool:
        return any(low <= ord(character) <= high for low, high in self.ranges) != self.negated


@dataclass(frozen=True)
class Series:
    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Either:
    parts: tuple["Pattern", ...]


@dataclass(frozen=True)
class Repeat:
    part: "Pattern"
    least: int
    most: int | None


@dataclass(frozen=True)
class Condition:
    """Something that looks at the text around it, or that forbids backtracking: no plain grammar can say it."""

    description: str


Pattern: TypeAlias = Characters | Series | Either | Repeat | Condition
NO_MATCH = Either(())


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


def single_characters(pattern: str) -> Characters:
    """The characters that match a pattern on their own."""
    if isinstance(whole := structure(pattern), Characters):
        return whole
    if isinstance(whole, Repeat) and isinstance(whole.part, Characters) and whole.least <= 1 <= (whole.most or 1):
        return whole.part
    ranges: list[tuple[int, int]] = []
    for code in map(ord, filter(re.compile(pattern).fullmatch, _every_character())):
        ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] == code - 1 else code, code))
    return Characters(tuple(ranges))


def without_space(pattern: Pattern) -> Pattern:
    """The matches that hold no white space."""
    match pattern:
        case Characters(ranges, True):
            missing = [
                span for span in _matching(r"\s", 0) if any(map(pattern.holds, map(chr, range(span[0], span[1] + 1))))
            ]
            return Characters((*ranges, *missing), negated=True)
        case Characters(ranges):
            for low, high in _matching(r"\s", 0):
                pieces = (piece for a, b in ranges for piece in ((a, min(b, low - 1)), (max(a, high + 1), b)))
                ranges = tuple((a, b) for a, b in pieces if a <= b)
            return Characters(ranges) if ranges else NO_MATCH
        case Series(parts):
            return _joined(tuple(map(without_space, parts)))
        case Either(parts):
            return _either(map(without_space, parts))
        case Repeat(part, least, most):
            part = without_space(part)
            return Repeat(part, least, most) if part != NO_MATCH else NO_MATCH if least else Series(())
    return pattern


def nonempty(pattern: Pattern) -> Pattern:
    """The matches other than the empty one."""
    if not may_be_empty(pattern):
        return pattern
    match pattern:
        case Series(parts):
            return _either(_joined((nonempty(part), *parts[place + 1 :])) for place, part in enumerate(parts))
        case Either(parts):
            return _either(map(nonempty, parts))
        case Repeat(part, _, most):
            part = nonempty(part)
            return NO_MATCH if part == NO_MATCH or most == 0 else part if most == 1 else Repeat(part, 1, most)
    return pattern


def may_be_empty(pattern: Pattern) -> bool:
    match pattern:
        case Series(parts):
            return all(map(may_be_empty, parts))
        case Either(parts):
            return any(map(may_be_empty, parts))
        case Repeat(part, least):
            return not least or may_be_empty(part)
    return isinstance(pattern, Condition)


def _joined(parts: tuple[Pattern, ...]) -> Pattern:
    return NO_MATCH if NO_MATCH in parts else Series(parts)


def _either(parts: Iterable[Pattern]) -> Pattern:
    return Either(tuple(part for part in parts if part != NO_MATCH))


def quantifier(least: int, most: int | None) -> str:
    short = {(0, None): "*", (1, None): "+", (0, 1): "?"}
    return short.get((least, most)) or (
        f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
    )


def regex(pattern: Pattern) -> str | None:
    """A pattern in Python's notation, without flags; None if it has a condition."""
    match pattern:
        case Characters(ranges, negated):
            spans = "".join("-".join(re.escape(chr(code)) for code in dict.fromkeys(span)) for span in ranges)
            return f"[{'^' * negated}{spans}]" if spans else r"[\s\S]" if negated else r"[^\s\S]"
        case Series(parts) | Either(parts):
            texts = [text for part in parts if (text := regex(part)) is not None]
            if len(texts) == len(parts):
                return (
                    "".join(texts) if isinstance(pattern, Series) else f"(?:{'|'.join(texts)})" if texts else r"[^\s\S]"
                )
        case Repeat(part, least, most):
            if (text := regex(part)) is not None:
                return (text if isinstance(part, Characters) else f"(?:{text})") + quantifier(least, most)
    return None
