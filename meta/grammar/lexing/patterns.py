"""The structure of a regular expression, which with calls of rules is also that of an extended grammar's rules."""

import functools
import itertools
import re
import string
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from re import _parser  # type: ignore[attr-defined]  # the standard library offers no public parser of patterns
from typing import Any, TypeAlias

from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc
from meta.grammar.model.symbols import Terminal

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
    lazy: bool = field(default=False, kw_only=True)


@dataclass(frozen=True)
class Condition:
    """Something that looks at the text around it, or that forbids backtracking: no plain grammar can say it."""

    description: str


@dataclass(frozen=True)
class Look(Condition):
    """The next character, or the one `behind`, is one of these. If `negated` it is not, or there is none."""

    characters: Characters
    behind: bool
    negated: bool


@dataclass(frozen=True)
class Verbatim(Condition):
    """A part that is in Python's notation already."""

    text: str


@dataclass(frozen=True)
class Call:
    """Whatever the rule of that name matches. In Python's notation it is an empty group, `(?P<call_1_name>)`."""

    name: str


@dataclass(frozen=True)
class WholeToken:
    """A whole token. Only the rules of a grammar have such parts."""

    terminal: Terminal


Pattern: TypeAlias = Characters | Series | Either | Repeat | Condition | Call | WholeToken
NO_MATCH = Either(())
EMPTY = Series(())
ANY = Characters((), negated=True)
AT_END = Look("a look ahead or behind", ANY, behind=False, negated=True)
_UNDRAWN = "undrawn"
_PLAIN = string.ascii_letters + string.digits + string.punctuation + " \n"


@functools.lru_cache(maxsize=4096)
def structure(pattern: str) -> Pattern:
    """For drawing and writing whole tokens. A branch that is a group named `undrawn` is only there to be matched."""
    return _Reader(pattern, whole_token=True).pattern


@functools.lru_cache(maxsize=4096)
def exact_structure(pattern: str) -> Pattern:
    """For matching within a text."""
    return _Reader(pattern, whole_token=False).pattern


class _Reader:
    def __init__(self, pattern: str, whole_token: bool) -> None:
        self._whole_token = whole_token
        try:
            parsed = _parser.parse(pattern)
            self._groups = {number: name for name, number in parsed.state.groupdict.items()}
            items = list(parsed)
            # A token is matched whole, so anchors at its ends say nothing.
            while whole_token and items and str(items[0][1]) in ("AT_BEGINNING", "AT_BEGINNING_STRING"):
                del items[0]
            while whole_token and items and str(items[-1][1]) in ("AT_END", "AT_END_STRING"):
                del items[-1]
            self.pattern = self._series(items, parsed.state.flags)
        except RecursionError:
            raise MetaError(f"the pattern {excerpt(pattern)} is nested too deeply") from None

    def _series(self, items: Any, flags: int) -> Pattern:
        return series(self._item(str(operation), argument, flags) for operation, argument in items)

    def _item(self, operation: str, argument: Any, flags: int) -> Pattern:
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
                return either(self._series(branch, flags) for branch in argument[1])
            case "SUBPATTERN":
                name = self._groups.get(argument[0], "")
                if not argument[3] and (call := re.fullmatch(r"call_\d+_(\w+)", name)):
                    return Call(call[1])
                if name == _UNDRAWN and self._whole_token:
                    return NO_MATCH
                return self._series(argument[3], (flags | argument[1]) & ~argument[2])
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, items = argument
                most = None if most == _parser.MAXREPEAT else most
                repeat = Repeat(self._series(items, flags), least, most, lazy=operation == "MIN_REPEAT")
                return Series((repeat, Condition("a possessive repeat"))) if operation[0] == "P" else repeat
            case "ATOMIC_GROUP":
                return Series((self._series(argument, flags), Condition("an atomic group")))
            case "ASSERT" | "ASSERT_NOT" if isinstance(part := self._series(argument[1], flags), Characters):
                return Look(AT_END.description, part, argument[0] < 0, operation == "ASSERT_NOT")
            case "AT" if anchor := _anchor(str(argument), flags):
                return anchor
        return Condition("a reference to a group" if operation.startswith("GROUPREF") else AT_END.description)


def _anchor(kind: str, flags: int) -> Pattern | None:
    look = functools.partial(Look, AT_END.description)
    if kind.endswith("BOUNDARY"):
        word, differs = Characters(matching(r"\w", flags & re.ASCII)), kind == "AT_BOUNDARY"
        sides = [(look(word, True, negated), look(word, False, negated != differs)) for negated in (False, True)]
        return Either(tuple(map(Series, sides)))
    by_line = flags & re.MULTILINE and not kind.endswith("STRING")
    if kind == "AT_END" and not by_line:  # it also matches before a last line end
        return None
    return look(Characters(((10, 10),), negated=True) if by_line else ANY, "BEGINNING" in kind, True)


def _member(kind: str, value: Any, flags: int) -> Ranges:
    if kind == "CATEGORY":
        letter = str(value).rpartition("_")[2][0].lower()
        return matching("\\" + (letter.upper() if "NOT" in str(value) else letter), flags)
    return {"LITERAL": ((value, value),), "RANGE": (value,), "NEGATE": ()}[kind]


def _characters(ranges: list[tuple[int, int]], negated: bool, flags: int) -> Characters:
    if flags & re.IGNORECASE:
        members = "".join(f"\\U{low:08x}-\\U{high:08x}" for low, high in ranges)
        return Characters(matching(f"[{members}]", flags & (re.IGNORECASE | re.ASCII)), negated)
    return Characters(tuple(ranges), negated)


@functools.lru_cache(maxsize=1024)
def matching(character_class: str, flags: int = 0) -> Ranges:
    return tuple((run.start(), run.end() - 1) for run in re.finditer(f"{character_class}+", every_character(), flags))


@functools.cache
def every_character() -> str:
    import numpy as np

    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")


def single_characters(pattern: str) -> Characters:
    """The characters that match a pattern on their own."""
    if isinstance(whole := structure(pattern), Characters):
        return whole
    if isinstance(whole, Repeat) and isinstance(whole.part, Characters) and whole.least <= 1 <= (whole.most or 1):
        return whole.part
    codes = map(ord, filter(re.compile(pattern).fullmatch, every_character()))
    return Characters(ranges_of(Characters(tuple((code, code) for code in codes))))


def without_space(pattern: Pattern) -> Pattern:
    """The matches that hold no white space."""
    match pattern:
        case Characters(ranges, True):
            missing = [
                span for span in matching(r"\s", 0) if any(map(pattern.holds, map(chr, range(span[0], span[1] + 1))))
            ]
            return Characters((*ranges, *missing), negated=True)
        case Characters(ranges):
            for low, high in matching(r"\s", 0):
                spans = (span for a, b in ranges for span in ((a, min(b, low - 1)), (max(a, high + 1), b)))
                ranges = tuple((a, b) for a, b in spans if a <= b)
            return Characters(ranges) if ranges else NO_MATCH
        case Series(parts):
            return series(tuple(map(without_space, parts)))
        case Either(parts):
            return either(map(without_space, parts))
        case Repeat(part, least):
            part = without_space(part)
            return replace(pattern, part=part) if part != NO_MATCH else NO_MATCH if least else EMPTY
    return pattern


def nonempty(pattern: Pattern) -> Pattern:
    """The matches other than the empty one."""
    if not may_be_empty(pattern):
        return pattern
    match pattern:
        case Series(parts):
            return either(series((nonempty(part), *parts[place + 1 :])) for place, part in enumerate(parts))
        case Either(parts):
            return either(map(nonempty, parts))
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


def series(parts: Iterable[Pattern]) -> Pattern:
    flat = tuple(piece for part in parts for piece in (part.parts if isinstance(part, Series) else [part]))
    return NO_MATCH if NO_MATCH in flat else flat[0] if len(flat) == 1 else Series(flat)


def either(parts: Iterable[Pattern]) -> Pattern:
    flat = tuple(piece for part in parts for piece in (part.parts if isinstance(part, Either) else [part]))
    return flat[0] if len(flat) == 1 else Either(flat)


def literal(text: str) -> Pattern:
    return series(Characters(((code, code),)) for code in map(ord, text))


def pieces(pattern: Pattern) -> Iterator[Pattern]:
    """The pattern and every part of it, from left to right."""
    pending = [pattern]
    while pending:
        yield (piece := pending.pop())
        if isinstance(piece, Series | Either):
            pending += reversed(piece.parts)
        elif isinstance(piece, Repeat):
            pending.append(piece.part)


def size_of(pattern: Pattern) -> int:
    return sum(1 for _ in pieces(pattern))


def has_conditions(pattern: Pattern) -> bool:
    return any(isinstance(piece, Condition) for piece in pieces(pattern))


def with_leaves(pattern: Pattern, change: Callable[[Pattern], Pattern]) -> Pattern:
    """The pattern with each part that has no parts changed."""
    match pattern:
        case Series(parts):
            return series(with_leaves(part, change) for part in parts)
        case Either(parts):
            return either(with_leaves(part, change) for part in parts)
        case Repeat(part, least):
            part = with_leaves(part, change)
            return replace(pattern, part=part) if part not in (NO_MATCH, EMPTY) else part if least else EMPTY
    return change(pattern)


def shortest_match(pattern: Pattern) -> str | None:
    """Of plain characters where it has any, and without regard to conditions. None if there is none."""
    match pattern:
        case Characters():
            return plainest(pattern)
        case Series(parts):
            texts = [text for part in parts if (text := shortest_match(part)) is not None]
            return "".join(texts) if len(texts) == len(parts) else None
        case Either(parts):
            return min((text for part in parts if (text := shortest_match(part)) is not None), key=len, default=None)
        case Repeat(part, least):
            text = shortest_match(part) if least else ""
            return text and text * least
    return "" if isinstance(pattern, Condition) else None


def plainest(characters: Characters) -> str | None:
    """The member that reads best in an example."""
    firsts = (chr(low) for low, _ in ranges_of(characters))
    return next(filter(characters.holds, _PLAIN), None) or max(firsts, key=str.isprintable, default=None)


def ranges_of(characters: Characters) -> Ranges:
    """Its members, in order, as the fewest ranges."""
    merged: list[tuple[int, int]] = []
    for low, high in sorted(characters.ranges):
        if merged and low <= merged[-1][1] + 1:
            low, high = merged[-1][0], max(high, merged.pop()[1])
        merged.append((low, high))
    if not characters.negated:
        return tuple(merged)
    gaps = itertools.pairwise([(-1, -1), *merged, (sys.maxunicode + 1, 0)])
    return tuple((end + 1, start - 1) for (_, end), (start, _) in gaps if end + 1 < start)


def union(sets: Iterable[Characters]) -> Characters:
    """Negated if it reaches the last character, as people would write it."""
    members = ranges_of(Characters(tuple(span for characters in sets for span in ranges_of(characters))))
    if members and members[-1][1] == sys.maxunicode:
        return Characters(ranges_of(Characters(members, negated=True)), negated=True)
    return Characters(members)


def complement(characters: Characters) -> Characters:
    return Characters(characters.ranges, not characters.negated)


def as_characters(pattern: Pattern) -> Characters | None:
    """The set, if the pattern is a choice of single characters."""
    parts = pattern.parts if isinstance(pattern, Either) else (pattern,)
    sets = [part for part in parts if isinstance(part, Characters)]
    return union(sets) if len(sets) == len(parts) else None


def quantifier(least: int, most: int | None) -> str:
    short = {(0, None): "*", (1, None): "+", (0, 1): "?"}
    return short.get((least, most)) or (
        f"{{{least}}}" if least == most else f"{{{least},{'' if most is None else most}}}"
    )


def regex(pattern: Pattern, calls: Iterator[int] | None = None) -> str | None:
    """A pattern in Python's notation, without flags; None if it has a condition that its structure does not tell."""
    calls = calls or itertools.count(1)
    match pattern:
        case Characters(((low, high),), False) if low == high:
            return _spelt(low, r"\.^$*+?{}[]|()")
        case Characters(ranges, negated):
            if name := len(ranges) > 8 and _category(ranges_of(pattern)):
                return name
            spans = "".join("-".join(_spelt(code, r"\[]^-&~|") for code in dict.fromkeys(span)) for span in ranges)
            return f"[{'^' * negated}{spans}]" if spans else r"[\s\S]" if negated else r"[^\s\S]"
        case Series(parts) | Either(parts):
            texts = [text for part in parts if (text := regex(part, calls)) is not None]
            if len(texts) < len(parts):
                return None
            if isinstance(pattern, Series):
                return "".join(texts)
            return f"(?:{'|'.join(texts)})" if texts else r"[^\s\S]"
        case Repeat(part, least, most) if (text := regex(part, calls)) is not None:
            unit = text if isinstance(part, Characters | Either) else f"(?:{text})"
            return unit + quantifier(least, most) + "?" * pattern.lazy
        case Look(_, characters, behind, negated):
            return f"(?{'<' * behind}{'!' if negated else '='}{regex(characters)})"
        case Verbatim(_, text):
            return text
        case Call(name):
            return f"(?P<call_{next(calls)}_{name}>)"
    return None


def _category(members: Ranges) -> str | None:
    return next((name for name in (r"\s", r"\S", r"\d", r"\D", r"\w", r"\W") if matching(name) == members), None)


def _spelt(code: int, special: str) -> str:
    character = chr(code)
    # What NFC would change or join to a neighbour must not stand for itself.
    if character.isprintable() and (code < 0x300 or (character.isalnum() and nfc(character) == character)):
        return "\\" + character if character in special else character
    return character.encode("unicode_escape").decode()
