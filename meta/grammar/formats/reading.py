"""What the readers of extended rules share: a cursor in the text, and the descent through choices and series."""

import re
from abc import ABC, abstractmethod
from typing import ClassVar

from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike
from meta.grammar.formats.escapes import ESCAPED_LETTERS
from meta.grammar.formats.lowering import Refusal
from meta.grammar.lexing.patterns import Call, Characters, Pattern, Repeat, either, series

C_COMMENT = r"/\*[\s\S]*?\*/|//.*"
_DEEPEST = 100
_CODE = re.compile(rf"""{C_COMMENT}|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|\\.|[][{{}}]""")
_BOUNDS = {"?": (0, 1), "*": (0, None), "+": (1, None)}


class RuleReader(ABC):
    """Reads straight from the text, since what a sign means depends on where it stands. Patterns are Python's."""

    GAP: ClassVar[str]
    """One piece of white space or one comment."""
    BAR: ClassVar[str] = r"\|"
    ENDING: ClassVar[str]
    """What ends a series, besides a bar and the end of the text."""

    def __init__(self, text: str, source: PathLike) -> None:
        self.text, self.source = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff")), source
        self.rules: dict[str, Pattern] = {}
        self._uses: dict[str, int] = {}
        self._gap = re.compile(f"(?:{self.GAP})*+")
        self._depth = 0
        self.move_to(0)

    @abstractmethod
    def item(self) -> Pattern:
        """One member of a series."""

    def move_to(self, offset: int) -> None:
        gap = self._gap.match(self.text, offset)
        self.at = gap.end() if gap else offset

    @property
    def finished(self) -> bool:
        return self.at == len(self.text)

    def line(self, offset: int | None = None) -> int:
        return self.text.count("\n", 0, self.at if offset is None else offset) + 1

    def sees(self, pattern: str) -> re.Match[str] | None:
        return re.compile(pattern).match(self.text, self.at)

    def take(self, pattern: str) -> re.Match[str] | None:
        if match := self.sees(pattern):
            self.move_to(match.end())
        return match

    def need(self, pattern: str, wanted: str, remedy: str = "") -> re.Match[str]:
        if not (match := self.take(pattern)):
            raise self.unexpected(wanted, remedy)
        return match

    def unexpected(self, wanted: str, remedy: str = "") -> InputError:
        if self.sees(r"[(/]\*"):
            return self.fault("a comment is not closed")
        found = self.sees(r"\w+|\S{1,20}")
        return self.fault(f"expected {wanted}, found {excerpt(found[0]) if found else 'the end'}", remedy)

    def fault(self, problem: str, remedy: str = "", offset: int | None = None) -> InputError:
        return InputError(self.source, self.line(offset), problem, remedy)

    def refusal(self, problem: str, remedy: str = "", offset: int | None = None) -> Refusal:
        """A fault that counts only if the start symbol reaches it."""
        return Refusal(problem, remedy, self.source, self.line(offset))

    def call(self, name: str) -> Call:
        if name not in self._uses:
            self._uses[name] = len(self.text[: self.at].rstrip())
        return Call(name)

    def missing_rules(self, remedy: str) -> dict[str, Pattern]:
        """A refusal for each name that is used but has no rule."""
        unknown = (name for name in self._uses if name not in self.rules)
        return {name: self.refusal(f"{excerpt(name)} has no rule", remedy, self._uses[name]) for name in unknown}

    def choice(self) -> Pattern:
        alternatives = [self.sequence()]
        while self.take(self.BAR):
            alternatives.append(self.sequence())
        return either(alternatives)

    def sequence(self) -> Pattern:
        items = []
        while not self.finished and not self.sees(f"{self.BAR}|{self.ENDING}"):
            items.append(self.item())
        return series(items)

    def group(self, opener: str, closer: str) -> Pattern:
        """What stands between an opener that has been taken, and its closer."""
        self._depth += 1
        if self._depth > _DEEPEST:
            raise self.fault(f"brackets are nested past the limit of {_DEEPEST}", "Give the inner parts names.")
        began, inner = self.at, self.choice()
        if not self.take(re.escape(closer)):
            raise self.fault(f"a {opener} is not closed", "Close it or, if it is a terminal, put it in quotes.", began)
        self._depth -= 1
        return inner

    def repeated(self, part: Pattern, may_be_lazy: bool = False) -> Pattern:
        """The part with any `?`, `*` and `+` that follow it."""
        while mark := self.take(r"[?*+]"):
            least, most = _BOUNDS[mark[0]]
            if isinstance(part, Repeat) and (part.least, part.most) in _BOUNDS.values() and not may_be_lazy:
                least, most = least * part.least, most and part.most
                part = part.part
            part = Repeat(part, least, most, lazy=may_be_lazy and bool(self.take(r"\?")))
        return part

    def code(self, opener: str = "{", closer: str = "}") -> str | None:
        """Pass over a block of another language, if one begins here. It is never run."""
        if not self.text.startswith(opener, self.at):
            return None
        depth, began = 0, self.at
        for piece in _CODE.finditer(self.text, began):
            depth += (piece[0] == opener) - (piece[0] == closer)
            if not depth:
                self.move_to(piece.end())
                return self.text[began : piece.end()]
        raise self.fault(f"a {opener} is not closed")

    def character_code(self, spelt: str) -> int:
        """Of a character as it is, after a backslash, or in hexadecimal digits after a mark of two characters."""
        if len(spelt) > 2:
            return self.code_point(spelt[2:])
        return ord(ESCAPED_LETTERS.get(spelt[1:], spelt[-1]))

    def character_set(self, members: str, one: str, negated: bool) -> Characters:
        """What stands between square brackets. `one` is the pattern of a character there."""
        spans = re.findall(rf"({one})(?:-({one}))?", members)
        code = self.character_code
        return Characters(tuple(self.span(code(low), code(high or low)) for low, high in spans), negated)

    def code_point(self, digits: str, base: int = 16) -> int:
        if len(digits) > 30 or int(digits, base) > 0x10FFFF:
            raise self.fault(f"{excerpt(digits)} is past the last character of Unicode")
        return int(digits, base)

    def span(self, low: int, high: int) -> tuple[int, int]:
        if low > high:
            raise self.fault(f"the range from {chr(low)!r} to {chr(high)!r} runs backwards", "Put the lower end first.")
        return low, high
