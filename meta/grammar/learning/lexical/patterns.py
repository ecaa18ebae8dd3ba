"""Patterns of token classes: how they are written, named and drawn from."""

import functools
import itertools
import random
import re
import string
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from meta.core.code_tokenizer import shape
from meta.core.tokenizer import Tokenizer
from meta.grammar.analysis.tokens import TokenSource
from meta.grammar.lexing.patterns import quantifier
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, TokenClass

NONZERO = "123456789"
GROUPS = string.ascii_lowercase, string.ascii_uppercase, NONZERO, "0", "_"
IDENTIFIER = "[A-Z_a-z][0-9A-Z_a-z]*"
QUOTES = "\"'`"
_NAMES = {
    r"-?(0\.)?(e[-+])?0": "NUMBER",
    r"0[-/]0[-/]0": "DATE",
    r"0(:0)+(\.0)?": "TIME",
    r"0-0-0(:0)+(\.0)?": "TIMESTAMP",
    r"0(\.0){3}": "ADDRESS",
    r"0(\.0){2}": "VERSION",
    "[?#]?a": "NAME",
    "[$@]@?a": "VARIABLE",
    ":a": "SYMBOL",
    " +": "SPACE",
    f"[{QUOTES}].*": "STRING",
    r"(#|//|--|%|;)(a? .*)?": "COMMENT",
}


@functools.cache
def group_of(character: str) -> str:
    """Characters that a language is likely to treat alike. Beyond ASCII, the letters of that case nearby."""
    if character.isascii():
        return next((group for group in GROUPS if character in group), character)
    nearby = map(chr, range(ord(character) & ~0xFF or 0x80, (ord(character) | 0xFF) + 1))
    return (
        "".join(c for c in nearby if c.isalpha() and c.isupper() == character.isupper())
        if character.isalpha()
        else character
    )


def one_of(characters: Iterable[str], negated: bool = False) -> str:
    codes = sorted(map(ord, set(characters)))
    if len(codes) == 1 and not negated:
        return re.escape(chr(codes[0]))
    spans = []
    for _, run in itertools.groupby(enumerate(codes), lambda pair: pair[1] - pair[0]):
        spelt = [_in_set(chr(code)) for _, code in run]
        spans.append("".join(spelt) if len(spelt) < 3 else f"{spelt[0]}-{spelt[-1]}")
    return f"[{'^' * negated}{''.join(spans)}]"


def _in_set(character: str) -> str:
    if not character.isprintable():
        return character.encode("unicode_escape").decode()
    return "\\" * (character in "\\]^-[&~|") + character


def either(patterns: Iterable[str]) -> str:
    """A pattern that can stand next to others."""
    distinct = list(dict.fromkeys(patterns))
    return distinct[0] if len(distinct) == 1 else f"(?:{'|'.join(distinct)})"


def repeated(pattern: str, least: int, most: int | None) -> str:
    return "" if most == 0 else pattern if least == most == 1 else pattern + quantifier(least, most)


class Form(NamedTuple):
    """One way to write the tokens of a class."""

    specimen: str
    drawn: str
    """The pattern of tokens that are safe to generate."""
    accepted: str
    """The pattern of tokens that may be valid. It holds those of `drawn`."""


def pattern_of(forms: Sequence[Form]) -> str:
    """Generation draws nothing from a group named `undrawn`."""
    wider = list(dict.fromkeys(form.accepted for form in forms if form.accepted != form.drawn))
    undrawn = [f"(?P<undrawn>{'|'.join(wider)})"] if wider else []
    return either([*(form.drawn for form in forms), *undrawn])


class CharacterRun(NamedTuple):
    """Runs of characters: which may stand alone, first, within and last, and how long a run may be."""

    alone: str
    first: str
    within: str
    last: str
    least: int
    most: int | None

    def pattern(self) -> str:
        if self.most == 1 or not (self.first and self.last):
            return one_of(self.alone)
        alone, first, within, last = (
            one_of(part) for part in (self.alone, self.first, self.within or self.last, self.last)
        )
        least, most = max(self.least, 2), self.most if self.within else 2
        merged = self.least == 1 and set(self.alone) >= set(self.first)

        def less(count: int, lowest: int) -> tuple[int, int | None]:
            return lowest - count, most and most - count

        if within != last:
            longer, merged = first + repeated(within, *less(2, least)) + last, False
        elif first == last:
            longer = repeated(first, *less(0, 1 if merged else least))
        else:
            longer = first + repeated(last, *less(1, 1 if merged else least))
        single = set(self.alone if self.least == 1 else "") - set(self.first if merged else "")
        return either([longer, one_of(single) if merged else alone]) if single else longer


def numbers_between(low: int, high: int, width: int = 1) -> str:
    """The whole numbers from one to the other, padded with zeros to that width."""
    parts = []
    while low <= high:
        digits = str(low).zfill(width)
        free = 0
        while free < len(digits) - 1 and low % 10 ** (free + 1) == 0 and low + 10 ** (free + 1) - 1 <= high:
            free += 1
        at = len(digits) - 1 - free
        count = min(10 - int(digits[at]), (high - low + 1) // 10**free)
        varying = one_of(string.digits[int(digits[at]) :][:count])
        parts.append(digits[:at] + varying + repeated("[0-9]", free, free))
        low += count * 10**free
    return either(reversed(parts))


def token_class(pattern: str, examples: Sequence[str]) -> TokenClass:
    """A class named after the look of its tokens."""
    name = next((name for form, name in _NAMES.items() if re.fullmatch(form, shape(examples[0]), re.DOTALL)), "TOKEN")
    return TokenClass(name, pattern, tuple(dict.fromkeys(examples)))


def drawn(pattern: str, tokenizer: Tokenizer, rng: random.Random, count: int) -> list[str]:
    """Random tokens of a pattern, as generation would draw them."""
    kind = TokenClass("drawn", pattern)
    source = TokenSource(Grammar([ProductionRule(NonTerminal("S"), [kind])], tokenizer=tokenizer), rng)
    return [source.token(kind) for _ in range(count)]
