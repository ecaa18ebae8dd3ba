"""GBNF, as llama.cpp reads it."""

import re
from typing import Any

from meta.core.files import PathLike
from meta.grammar.formats.building import located
from meta.grammar.formats.lowering import lowered
from meta.grammar.formats.reading import RuleReader
from meta.grammar.lexing.patterns import ANY, Pattern, Repeat, literal
from meta.grammar.model.grammar import Grammar

_NAME = r"[A-Za-z0-9_-]++"
_CHARACTER = r"\\x[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|\\U[0-9A-Fa-f]{8}|\\.|[\s\S]"


def read_gbnf(text: str, source: PathLike = "", start: str | None = None) -> Grammar[Any]:
    reader = _Reader(text, source)
    while not reader.finished:
        name = reader.need(rf"({_NAME})\s*::=", "a rule", 'Write it like: root ::= "a" [0-9]+')[1]
        reader.rules[name] = reader.choice()
    missing = reader.missing_rules("Give it one or, if it is text, put it in double quotes.")
    with located(source):
        return lowered(reader.rules | missing, start or "root")


class _Reader(RuleReader):
    GAP = r"\s+|#.*"
    ENDING = rf"\)|{_NAME}\s*::="

    def item(self) -> Pattern:
        part = self.repeated(self._element())
        while bounds := self.take(r"\{\s*(\d{1,9})\s*(?:(,)\s*(\d{0,9})\s*)?\}"):
            most = int(bounds[3]) if bounds[3] else None if bounds[2] else int(bounds[1])
            part = self.repeated(Repeat(part, int(bounds[1]), most))
        return part

    def _element(self) -> Pattern:
        if quoted := self.take(r'"((?:[^"\\]|\\.)*+)"'):
            return literal(
                "".join(chr(self.character_code(character)) for character in re.findall(_CHARACTER, quoted[1]))
            )
        if members := self.take(r"\[(\^?+)((?:[^]\\]|\\.)*+)\]"):
            return self.character_set(members[2], _CHARACTER, negated=bool(members[1]))
        if self.take(r"\("):
            return self.group("(", ")")
        if self.take(r"\."):
            return ANY
        if token := self.sees(r"!?<[^>\n]*>"):
            raise self.fault(f"{token[0]} is a token of some model's vocabulary", "Write it as text, in double quotes.")
        return self.call(self.need(_NAME, "a name, a string or a set", "Put text in double quotes.")[0])

    def character_code(self, spelt: str) -> int:
        if len(spelt) == 2 and spelt[1].isalnum() and spelt[1] not in "nrt":
            raise self.fault(f"{spelt} is an unknown escape", r"Use \n, \r, \t, \xXX, \uXXXX or \\.")
        return super().character_code(spelt)
