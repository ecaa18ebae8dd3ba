"""The fields within a token class. Its named groups are fields; without any, the whole token is one."""

import functools
import re
from re import _parser  # type: ignore[attr-defined]  # the standard library offers no public parser of patterns
from typing import Any, NamedTuple

from meta.grammar.extraction.record import HOLE
from meta.grammar.model.symbols import TokenClass

_REPEATS = ("MAX_REPEAT", "MIN_REPEAT")


class TokenFields(NamedTuple):
    marked: str
    """The text that its tokens share, with a hole for each field."""
    names: tuple[str, ...]
    groups: tuple[int, ...]
    """The pattern's group for each field. 0 is the whole token."""


@functools.lru_cache(1 << 12)
def form_of(kind: TokenClass) -> TokenFields:
    parsed = parsed_pattern(kind.pattern)
    names = {number: name for name, number in parsed.state.groupdict.items() if name != "undrawn"}
    groups: list[int] = []

    def marked(items: Any) -> str:
        text = ""
        for operation, argument in items:
            match str(operation):
                case "LITERAL":
                    text += chr(argument)
                case "SUBPATTERN" if argument[0] in names:
                    groups.append(argument[0])
                    text += HOLE
                case "SUBPATTERN":
                    text += marked(argument[3])
                case "MAX_REPEAT" | "MIN_REPEAT":
                    inner = marked(argument[2])
                    text += inner if argument[0] else HOLE * inner.count(HOLE)
                case "BRANCH":
                    text += HOLE * "".join(map(marked, argument[1])).count(HOLE)
        return text

    text = marked(parsed) if names else ""
    if not groups:
        return TokenFields(HOLE, (kind.name,), (0,))
    return TokenFields(text, tuple(map(names.__getitem__, groups)), tuple(groups))


@functools.lru_cache(1 << 12)
def parsed_pattern(pattern: str) -> Any:
    return _parser.parse(pattern)


def is_plain(pattern: str) -> bool:
    """Whether it means the same as a part of a longer pattern, in which line ends part the tokens."""
    parsed = parsed_pattern(pattern)
    return parsed.state.flags == re.UNICODE and "(?u" not in pattern and _is_plain(parsed)


def _is_plain(items: Any) -> bool:
    def is_safe(operation: str, argument: Any) -> bool:
        match operation:
            case "ANY":
                return True
            case "LITERAL" | "NOT_LITERAL":
                return (chr(argument) == "\n") == (operation == "NOT_LITERAL")
            case "IN":
                return not holds(argument, "\n")
            case "SUBPATTERN":
                return not any(argument[1:3]) and _is_plain(argument[3])
            case "BRANCH":
                return all(map(_is_plain, argument[1]))
        return operation in _REPEATS and _is_plain(argument[2])

    return all(is_safe(str(operation), argument) for operation, argument in items)


def holds(members: Any, character: str) -> bool:
    """Whether a parsed set has the character."""
    found = negated = False
    for operation, argument in members:
        match str(operation):
            case "NEGATE":
                negated = True
            case "LITERAL":
                found |= argument == ord(character)
            case "RANGE":
                found |= argument[0] <= ord(character) <= argument[1]
            case "CATEGORY":
                letter = str(argument).rpartition("_")[2][0]
                found |= bool(re.match("\\" + (letter if "NOT" in str(argument) else letter.lower()), character))
    return found != negated
