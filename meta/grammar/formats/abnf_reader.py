"""ABNF as in RFC 5234, with the case-sensitive strings of RFC 7405 and the lists of RFC 9110, section 5.6.1."""

import functools
import re
from typing import Any

from meta.core.files import PathLike
from meta.grammar.formats.building import located
from meta.grammar.formats.lowering import called_from, calls_in, lowered
from meta.grammar.formats.reading import RuleReader
from meta.grammar.lexing.patterns import EMPTY, Characters, Pattern, Repeat, either, literal, series
from meta.grammar.model.grammar import Grammar

CORE_RULES = """
ALPHA = %x41-5A / %x61-7A
BIT = %x30-31
CHAR = %x01-7F
CR = %x0D
CRLF = CR LF
CTL = %x00-1F / %x7F
DIGIT = %x30-39
DQUOTE = %x22
HEXDIG = DIGIT / %x41-46 / %x61-66
HTAB = %x09
LF = %x0A
LWSP = *(WSP / CRLF WSP)
OCTET = %x00-FF
SP = %x20
VCHAR = %x21-7E
WSP = SP / HTAB
"""
_NAME = r"[A-Za-z][\w-]*+"
_HEAD = rf"({_NAME})\s*+(=/?)"
_DIGITS = {"b": ("[01]+", 2), "d": ("[0-9]+", 10), "x": ("[0-9A-Fa-f]+", 16)}
_EXAMPLE = 'Write it like: number = ["-"] 1*DIGIT'


def read_abnf(text: str, source: PathLike = "", start: str | None = None) -> Grammar[Any]:
    reader = _Reader(text, source)
    reader.read()
    core = {name: pattern for name, pattern in _core_rules().items() if name.lower() not in reader.spellings}
    used = called_from([name for rule in reader.rules.values() for name in calls_in(rule)], core)
    # A core rule's parts keep their meaning, though the file may give their names another.
    reader.rules |= {name: core[name] for name in used if name in core}
    reader.rules |= {name: _core_rules()[name] for name in used if name in _core_rules() and name not in reader.rules}
    missing = reader.missing_rules("Copy its rule in, from the RFC that has it.")
    with located(source):
        return lowered(reader.rules | missing, start and reader.spellings.get(start.lower(), start))


@functools.cache
def _core_rules() -> dict[str, Pattern]:
    reader = _Reader(CORE_RULES, "")
    reader.read()
    return reader.rules


class _Reader(RuleReader):
    # Rules that are copied from an RFC may have its page breaks among them.
    GAP = r"\n.*\[Page \d+\][ \t]*(?=\n|\Z)|\n\f?RFC \d+  .*|\s|;.*"
    BAR = "/"
    ENDING = rf"[])]|{_HEAD}"

    def __init__(self, text: str, source: PathLike) -> None:
        super().__init__(text, source)
        heads = re.findall(rf"(?m)^\s*+({_NAME})\s*+=", self.text)
        self.spellings = {name.lower(): name for name in reversed(heads)}
        """Names ignore case. Each is spelt as where it is defined."""

    def read(self) -> None:
        while not self.finished:
            began = self.at
            name, sign = self.need(_HEAD, "a rule", _EXAMPLE).groups()
            name, pattern = self.spellings.setdefault(name.lower(), name), self.choice()
            if sign == "=" and self.rules.get(name, pattern) != pattern:
                raise self.fault(f"{name} is defined twice", "Add alternatives with =/.", began)
            if sign == "=/":
                earlier = self.rules.get(name) or _core_rules().get(name.upper())
                problem = f"{name} is extended, but not defined before"
                pattern = either([earlier or self.refusal(problem, "Copy its first rule in.", began), pattern])
            self.rules[name] = pattern

    def item(self) -> Pattern:
        low, sign, high = self.need(r"(\d{0,9})([*#]?)(\d{0,9})", "").groups()
        element = self._element()
        least = int(low or not sign)
        most = int(high) if high else None if sign else least
        if most == 0:
            return EMPTY
        if sign != "#":
            return element if least == most == 1 else Repeat(element, least, most)
        spaces = Repeat(Characters(((9, 9), (32, 32))), 0, None)
        others = Repeat(series([spaces, literal(","), spaces, element]), max(least - 1, 0), most and most - 1)
        return series([element, others]) if least else Repeat(series([element, others]), 0, 1)

    def _element(self) -> Pattern:
        if name := self.take(_NAME):
            return self._rule(name[0])
        if self.take(r"\("):
            return self.group("(", ")")
        if self.take(r"\["):
            return Repeat(self.group("[", "]"), 0, 1)
        if quoted := self.take(r'(?i)(%[si])?"([^"\n]*)"'):
            return literal(quoted[2]) if (quoted[1] or "").lower() == "%s" else series(map(_either_case, quoted[2]))
        began = self.at
        if prose := self.take(r"<([^>]*)>"):
            if prose[1].lower() in self.spellings and not re.search(rf"{prose[1]}\s*=\s*\Z", self.text[:began]):
                return self._rule(prose[1])
            problem = f"<{' '.join(prose[1].split())}> is prose, which only a person can read"
            return self.refusal(problem, "Write rules for it.", began)
        letter = self.need("(?i)%([bdx])", "a name, a string or a value", "Part alternatives with /.")[1]
        digits, base = _DIGITS[letter.lower()]
        value = self.need(rf"{digits}(?:-{digits}|(?:\.{digits})*)", "a number")[0]
        codes = [self.code_point(number, base) for number in re.split("[-.]", value)]
        return Characters((self.span(*codes),)) if "-" in value else literal("".join(map(chr, codes)))

    def _rule(self, name: str) -> Pattern:
        is_core = re.search(rf"\n{name.upper()} =", CORE_RULES)
        return self.call(self.spellings.get(name.lower(), name.upper() if is_core else name))


def _either_case(character: str) -> Characters:
    cases = {character.upper(), character.lower()} if character.isascii() else {character}
    return Characters(tuple((code, code) for code in sorted(map(ord, cases))))
