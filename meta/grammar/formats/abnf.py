"""ABNF, the notation of RFCs."""

import re
from typing import Any

from meta.core.files import PathLike
from meta.grammar.formats.abnf_reader import CORE_RULES, read_abnf
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.notation import Notation
from meta.grammar.formats.text_rules import text_rules
from meta.grammar.lexing.patterns import Call, Characters, Pattern, Repeat, ranges_of, with_leaves
from meta.grammar.model.format import StartedFormat
from meta.grammar.model.grammar import Grammar

_CORE_NAMES = re.findall(r"(?m)^\w+", CORE_RULES.lower())


class ABNFFormat(StartedFormat):
    """ABNF, as in RFC 5234 and RFC 7405."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        return read_abnf(text, source, start)

    def write(self, grammar: Grammar[Any]) -> str:
        notation = _ABNF()
        rules = text_rules(grammar, "ABNF", "start", any_spacing=True)
        lines = (
            wrapped(f"{_own(name)} =", notation.alternatives(with_leaves(pattern, _own_call)), bar=notation.BAR)
            for name, pattern in rules.items()
        )
        return "".join(f"{line}\n" for line in lines)


def _own(name: str) -> str:
    """Tools keep the core rules in one table for all grammars, so none may be given another meaning."""
    return f"{name}--own" if name in _CORE_NAMES else name


def _own_call(leaf: Pattern) -> Pattern:
    return Call(_own(leaf.name)) if isinstance(leaf, Call) else leaf


class _ABNF(Notation):
    BAR = "/"

    def text(self, text: str) -> str:
        if re.fullmatch(r"[ !#-~]*", text):
            return f'%s"{text}"' if text.lower() != text.upper() else f'"{text}"'
        return "%x" + ".".join(f"{ord(character):02X}" for character in text)

    def characters(self, characters: Characters) -> str:
        spans = ranges_of(characters)
        if len(spans) == 2 and 65 <= spans[0][0] <= 90 and spans == ((low := spans[0][0], low), (low + 32, low + 32)):
            return f'"{chr(spans[1][0])}"'
        values = ["%x" + "-".join(f"{code:02X}" for code in dict.fromkeys(span)) for span in spans]
        return values[0] if len(values) == 1 else f"({' / '.join(values)})"

    def repeat(self, repeat: Repeat) -> str:
        if (repeat.least, repeat.most) == (0, 1):
            return f"[{' / '.join(self.alternatives(repeat.part))}]"
        most = "" if repeat.most is None else repeat.most
        return f"{most if most == repeat.least else f'{repeat.least or str()}*{most}'}{self.unit(repeat.part)}"
