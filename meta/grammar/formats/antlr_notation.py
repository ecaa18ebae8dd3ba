"""How ANTLR spells patterns."""

from dataclasses import replace

from meta.grammar.formats.escapes import SHORT_ESCAPES
from meta.grammar.formats.notation import Notation
from meta.grammar.lexing.patterns import AT_END, Characters, Look, Pattern, Repeat, series, union


class ANTLRNotation(Notation):
    def text(self, text: str) -> str:
        return "'{}'".format("".join(_character(ord(character), "'\\") for character in text)) if text else ""

    def characters(self, characters: Characters) -> str:
        spans = ("-".join(_character(code, "]\\-") for code in dict.fromkeys(span)) for span in characters.ranges)
        return f"{'~' * characters.negated}[{''.join(spans)}]" if characters.ranges else "."

    def repeat(self, repeat: Repeat) -> str:
        part, least, most, lazy = repeat.part, repeat.least, repeat.most, "?" * repeat.lazy
        unit = self.unit(part)
        if most is None:
            return " ".join([*[unit] * (least - 1), f"{unit}{'+' if least else '*'}{lazy}"])
        # ANTLR has no counted repeat.
        spare = most - least
        optional = f"({unit} " * (spare - 1) + f"{unit}?{lazy}" + f")?{lazy}" * (spare - 1) if spare else ""
        return " ".join(filter(None, [self.series(series([part] * least)), optional]))

    def other(self, pattern: Pattern) -> str:
        is_end = isinstance(pattern, Look) and replace(pattern, characters=union([pattern.characters])) == AT_END
        return "EOF" if is_end else super().other(pattern)


def _character(code: int, special: str) -> str:
    character = chr(code)
    if character.isascii() and character.isprintable():
        return "\\" + character if character in special else character
    return SHORT_ESCAPES.get(character) or (f"\\u{code:04X}" if code < 0x10000 else f"\\u{{{code:X}}}")
