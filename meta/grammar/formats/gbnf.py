"""GBNF, the notation in which llama.cpp and other constrained decoders take a grammar."""

from typing import Any

from meta.core.files import PathLike
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.escapes import SHORT_ESCAPES
from meta.grammar.formats.gbnf_reader import read_gbnf
from meta.grammar.formats.notation import Notation
from meta.grammar.formats.text_rules import text_rules
from meta.grammar.lexing.patterns import (
    EMPTY,
    Call,
    Characters,
    Either,
    Pattern,
    Repeat,
    Series,
    either,
    may_be_empty,
    nonempty,
    pieces,
    quantifier,
    series,
)
from meta.grammar.model.format import StartedFormat
from meta.grammar.model.grammar import Grammar

_MOST_COPIES = 1000
"""llama.cpp makes a rule of each copy in a repeat, and refuses repeats that multiply to 2,000 rules."""


class GBNFFormat(StartedFormat):
    """GBNF, for the constrained decoders of language models."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        return read_gbnf(text, source, start)

    def write(self, grammar: Grammar[Any]) -> str:
        notation, lines = _GBNF(), []
        for name, pattern in text_rules(grammar, "GBNF", "root", any_spacing=False).items():
            rules = {name: pattern}
            rules[name] = _within_limits(pattern, name, rules)
            lines += [_rule(head, notation.alternatives(rule)) for head, rule in rules.items()]
        return "".join(f"{line}\n" for line in lines)


def _within_limits(pattern: Pattern, name: str, rules: dict[str, Pattern]) -> Pattern:
    """Parts of repeats that are too large get rules of their own, which are added."""

    def named(part: Pattern) -> Pattern:
        rules[own := f"{name}--part-{len(rules)}"] = part
        return Call(own)

    match pattern:
        case Series(parts) | Either(parts):
            changed = [_within_limits(part, name, rules) for part in parts]
            return series(changed) if isinstance(pattern, Series) else either(changed)
        case Repeat(part, least, most):
            if may_be_empty(part):  # repeating what may be empty is left recursion
                part, least = nonempty(part), 0
            part = _within_limits(part, name, rules)
            if (copies := most or least) <= _MOST_COPIES:
                return Repeat(named(part) if _rule_count(part) * max(copies, 1) > _MOST_COPIES else part, least, most)
            part = part if isinstance(part, Characters | Call) else named(part)
            block = named(Repeat(part, _MOST_COPIES, _MOST_COPIES))
            blocks, least = divmod(least, _MOST_COPIES)
            most = most and most - blocks * _MOST_COPIES
            spare, last = divmod(most - least, _MOST_COPIES) if most is not None else (0, None)
            rest: Pattern = Repeat(part, 0, last) if last != 0 else EMPTY
            for _ in range(spare):
                rest = named(either([Repeat(part, 0, _MOST_COPIES - 1), series([block, rest])]))
            return series([*[block] * blocks, Repeat(part, least, least) if least else EMPTY, rest])
    return pattern


def _rule_count(pattern: Pattern) -> int:
    return 1 + sum(1 + (p.most or 1) if isinstance(p, Repeat) else isinstance(p, Either) for p in pieces(pattern))


def _rule(name: str, alternatives: list[str]) -> str:
    # Only within brackets may a line break before a bar.
    line = wrapped(f"{name} ::=", alternatives)
    return wrapped(f"{name} ::= (", alternatives) + " )" if "\n" in line else line


class _GBNF(Notation):
    def text(self, text: str) -> str:
        return '"{}"'.format("".join(_character(ord(character), '"\\') for character in text))

    def characters(self, characters: Characters) -> str:
        ranges, negated = (characters.ranges, characters.negated) if characters.ranges else (((0, 0x10FFFF),), False)
        spans = ("-".join(_character(code, "[]\\^-") for code in dict.fromkeys(span)) for span in ranges)
        return f"[{'^' * negated}{''.join(spans)}]"

    def repeat(self, repeat: Repeat) -> str:
        return self.unit(repeat.part) + quantifier(repeat.least, repeat.most)


def _character(code: int, special: str) -> str:
    character = chr(code)
    if character in special and character in '"\\':
        return "\\" + character
    if character.isprintable() and character not in special:
        return character
    short = SHORT_ESCAPES.get(character)
    return short or (f"\\x{code:02X}" if code < 0x100 else f"\\u{code:04X}" if code < 0x10000 else f"\\U{code:08X}")
