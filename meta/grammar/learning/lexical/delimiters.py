"""The ways in which languages mark off strings. Which of them a language has is for its oracle to say."""

import re
from typing import NamedTuple

from meta.grammar.learning.lexical.patterns import either, one_of
from meta.grammar.learning.lexical.places import JUNK

INTERPOLATIONS = "${}", "#{}", "$()", "\\()"
_DEEPEST = 3


class Delimiters(NamedTuple):
    opening: str
    closing: str
    pattern: str
    """Cuts such a string out of a text, whether or not its content is valid."""
    junk: str = ""
    """Content that is valid only in such a string. Empty for plain quotes, whose content is probed."""
    name: str = "STRING"

    def matches(self, token: str) -> bool:
        if not self.junk and token.startswith(self.opening * 3):
            return False
        return token[0] == self.opening[0] and re.fullmatch(self.pattern, token) is not None


def quoted(
    quote: str, escapes: bool = True, doubles: bool = False, lines: bool = False, interpolations: tuple[str, ...] = ()
) -> Delimiters:
    plain = one_of(quote + "\\" * escapes + "\n" * (not lines), negated=True)
    units = either([plain, *[r"\\\r\n"] * (escapes and not lines), *[r"\\[\s\S]"] * escapes, *[quote * 2] * doubles])
    if interpolations:
        code = [re.escape(marks[0]) + _balanced(marks[1], marks[2]) for marks in interpolations]
        units = f"(?>{'|'.join(code)}|{units})"
    return Delimiters(quote, quote, f"{quote}{units}*{quote}")


def character(quote: str) -> Delimiters:
    pattern = rf"{quote}(?:[^{quote}\\\n]|\\.[^{quote}\n]{{0,9}}){quote}"
    return Delimiters(quote, quote, pattern, name="CHARACTER")


def _balanced(opening: str, closing: str) -> str:
    plain = one_of(opening + closing + "\\", negated=True) + r"|\\[\s\S]"
    inner = ""
    for _ in range(_DEEPEST):
        inner = f"|{re.escape(opening)}(?:{plain}{inner})*{re.escape(closing)}"
    return inner[1:]


def _long(opening: str, closing: str, pattern: str = "", name: str = "STRING") -> Delimiters:
    """The junk holds one character of the closing mark, so that short strings in a row do not pass for a long one."""
    pattern = pattern or rf"{re.escape(opening)}[\s\S]*?{re.escape(closing)}"
    return Delimiters(opening, closing, pattern, JUNK + min(closing) + JUNK, name)


def _bracketed(mark: str, pattern: str) -> Delimiters:
    bodies = [*(_balanced(*pair) for pair in ("()", "[]", "{}", "<>")), *(rf"\{c}[^{c}]*\{c}" for c in "|!/")]
    return Delimiters(mark + "(", ")", f"{pattern}{either(bodies)}[a-z]*", ' zq ] " zq ')


_VALUE_END = r"[\w)\]}\"'`<]"
# A slash divides behind a value, unless a space stands before it and none after it.
_REGEX = (
    rf"(?:(?<!{_VALUE_END})(?<!{_VALUE_END} )(?<!  )|(?<= )(?!/[ =]))"
    r"/(?![*/])(?:[^/\\\n\[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/[a-z]*"
)
_HERE = (
    r"<<(?=[-~'\"]| ?['\"\\]?[A-Z_]+\b)[-~]? ?['\"\\]?(?P<here>[^\W\d]\w*)\b.*\n(?:.*\n)*?[ \t]*(?P=here)(?![^\r\n])"
)
_HERE_VALUE = r"<<<[ \t]*['\"]?(?P<heredoc>[^\W\d]\w*)['\"]?\r?\n(?:.*\n)*?[ \t]*(?P=heredoc)\b"
LONG = (
    *(_long(quote * 3, quote * 3) for quote in "\"'"),
    _long("[[", "]]", r"\[(?P<level>=*)\[[\s\S]*?\](?P=level)\]"),
    _long("$$", "$$", r"\$(?P<tag>(?:[^\W\d]\w*)?)\$[\s\S]*?\$(?P=tag)\$"),
    _long('r#"', '"#', r'r(?P<fence>#+)"[\s\S]*?"(?P=fence)'),
    _long('R"(', ')"', r'R"(?P<mark>\w*)\([\s\S]*?\)(?P=mark)"'),
    Delimiters("${", "}", r"\$" + _balanced("{", "}"), "zq:- ) ]", "EXPANSION"),
    Delimiters("url(", ")", r"url\([^()\"'\s]*\)", "}zq:/", "URL"),
    _long("<<<Q\n", "\nQ", _HERE_VALUE, "HERE_DOCUMENT"),
    _long("<<Q\n", "\nQ", _HERE, "HERE_DOCUMENT"),
    _bracketed("%q", "%[qQwWiIrsx]?"),
    _bracketed("qq", "q[qwr]?"),
    Delimiters("/", "/", _REGEX, "[)]q(q)", "REGEX"),
)
