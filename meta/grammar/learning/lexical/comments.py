"""Comments, found by asking behind which marks junk may stand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from meta.grammar.learning.lexical.places import JUNK, Oracle, Place

_LINE_MARKS = "#", "//", "--", ";", "%", "!"
_BLOCKS = ("/*", "*/"), ("(*", "*)"), ("{-", "-}"), ("<!--", "-->"), ("#|", "|#"), ("#=", "=#"), ("--[[", "]]")
_LEVELLED = r"--\[(?P<comment_level>=*)\[[\s\S]*?\](?P=comment_level)\]"
_PROSE_BEHIND_A_MARK = re.compile(r"(?m)^[ \t]*([^\w\s]{1,2}|REM|rem|dnl) ?[^\W\d]+ [^\W\d]+ [^\W\d]+")
_JUNK = JUNK + "\" < & '"
_DEEPEST = 3


def comment_patterns(texts: Sequence[str], ask: Oracle) -> tuple[str, ...]:
    """The usual forms are tried even if no example has them. Blocks come first, as their marks may be longer."""
    place = next((place for place in _places(texts, ask) if place.fits("") and not place.fits(_JUNK)), None)
    if place is None:
        return ()
    seen = Counter(mark for text in texts for mark in _PROSE_BEHIND_A_MARK.findall(text))
    marks: list[str] = []
    for mark in sorted(dict.fromkeys([*_LINE_MARKS, *(mark for mark, _ in seen.most_common(4))]), key=len):
        hides_junk = not mark.startswith(tuple(marks)) and place.fits(mark + _JUNK) and place.fits(mark + JUNK)
        if hides_junk and not place.fits(f"{mark}\n{_JUNK}"):
            marks.append(mark)
    blocks = [
        _block(opening, closing, place)
        for opening, closing in _BLOCKS
        if place.fits(f"{opening}{_JUNK}\n{_JUNK}{closing}") and not place.fits(f"{opening}\n{closing}{_JUNK}")
    ]
    lines = [_line(mark, place) for mark in marks]
    if "\n" in texts[-1] and "#" not in marks and ask(f"#!{_JUNK}\n{texts[0]}") and not ask(f"{_JUNK}\n{texts[0]}"):
        lines.append(r"(?<![^\n])#![^\n]*")
    if place.fits(f"=begin\n{_JUNK}\n=end"):
        blocks.append(r"(?<![^\n])=begin\b[\s\S]*?\n=end[^\n]*")
    if place.fits(f"?>{JUNK}<?php ") and place.fits(f"?>{JUNK}"):
        blocks.append(r"\?>[\s\S]*?(?:<\?php|\Z)")
    return *blocks, *lines


def _places(texts: Sequence[str], ask: Oracle) -> Iterator[Place]:
    for text in texts[:2]:
        yield Place(text.rstrip() + "\n", "\n", ask)
    yield Place("", "\n" + texts[0], ask)
    lines = texts[0].splitlines(keepends=True)
    for at in range(1, len(lines), len(lines) // 4 + 1):
        yield Place("".join(lines[:at]), "\n" + "".join(lines[at:]), ask)
    yield Place(texts[0] + " ", "", ask)
    yield Place(texts[0], "", ask)


def _line(mark: str, place: Place) -> str:
    """In some languages the mark must follow a space, or begin its line."""
    pattern = re.escape(mark) + r"\b" * mark.isalpha() + r"[^\n]*"
    behind_code = place._replace(before=place.before.rstrip())
    if behind_code.fits(mark + _JUNK):
        return pattern
    return rf"(?<!\S){pattern}" if behind_code.fits(f" {mark}{_JUNK}") else rf"(?<![^\n]){pattern}"


def _block(opening: str, closing: str, place: Place) -> str:
    if opening == "--[[" and place.fits(f"--[=[\n]]{_JUNK}]=]"):
        return _LEVELLED
    first, last = re.escape(opening), re.escape(closing)
    if not place.fits(f"{opening} {opening}\n{closing}\n{_JUNK}{closing}"):
        return rf"{first}[\s\S]*?{last}"
    inner = ""
    for _ in range(_DEEPEST + 1):
        inner = rf"|{first}(?:(?!{first}|{last})[\s\S]{inner})*{last}"
    return inner[1:]
