"""Markov algorithms: ordered rules that rewrite a string (thesis, sections 5.1.3 and 5.3.1).

Each step applies the first rule whose pattern occurs, at its leftmost place. A final rule, or no rule, ends the run.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, Self

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError, UndecidedError, excerpt
from meta.core.files import PathLike, nfc, read_text

MAX_STEPS = 100_000
MAX_CHARACTERS = 10_000_000
_MEAN_GROWTH = 50_000
"""Each step reads the whole text, so one that has grown by more than this on average gets fewer steps."""

_QUOTED = r""""[^"]*"|'[^']*'"""
_ARROW = r"(?:->|→)"
# In order of preference, so that a pattern may hold an arrow if it is quoted, or if the real arrow stands alone.
_RULE_FORMS = [
    re.compile(rf"({_QUOTED})\s*{_ARROW}(.*)"),
    re.compile(rf"(.*?)(?<!\S){_ARROW}([.·]?(?:\s.*)?)"),
    re.compile(rf"(.*?){_ARROW}(.*)"),
]


class MarkovRule(NamedTuple):
    pattern: str
    replacement: str
    final: bool = False

    def __str__(self) -> str:
        return f"{_spell(self.pattern)} -> {'.' * self.final}{_spell(self.replacement)}"


class MarkovStep(NamedTuple):
    rule: MarkovRule
    position: int
    text: str
    """The text after the step."""


@public
@dataclass(frozen=True, init=False)
class MarkovAlgorithm:
    """Rules of `(pattern, replacement)` or `(pattern, replacement, final)`, in order."""

    rules: tuple[MarkovRule, ...]

    def __init__(self, rules: Iterable[tuple[str, str] | tuple[str, str, bool]]) -> None:
        given = (MarkovRule(*rule) for rule in rules)
        object.__setattr__(self, "rules", tuple(MarkovRule(nfc(old), nfc(new), final) for old, new, final in given))

    @classmethod
    def from_text(cls, text: str, source: PathLike = "") -> Self:
        """One `pattern -> replacement` a line. A dot before the replacement makes the rule final."""
        rules = []
        for number, line in enumerate(map(str.strip, re.split(r"\r\n?|\n", text.removeprefix("\ufeff"))), 1):
            if re.match(rf"#\S*\s*{_ARROW}", line):
                remedy = "Put the pattern in quotes if this is a rule, or begin the comment with # and a space."
                raise InputError(source, number, f"{excerpt(line)} could be a rule or a comment", remedy)
            if line and not line.startswith("#"):
                if not (match := next(filter(None, (form.fullmatch(line) for form in _RULE_FORMS)), None)):
                    raise InputError(source, number, f"{excerpt(line)} is no rule", "Write it like: ab -> ba")
                right = match[2].strip()
                final = right.startswith((".", "·"))
                rules.append(MarkovRule(_read(match[1]), _read(right[final:]), final))
        if not rules:
            raise InputError(source, None, "there are no rules", "Write one a line, such as: ab -> ba")
        return cls(rules)

    @classmethod
    def load(cls, path: PathLike, encoding: str | None = None) -> Self:
        return cls.from_text(read_text(path, encoding), path)

    def steps(self, text: str, limit: int = MAX_STEPS) -> Iterator[MarkovStep]:
        """Raises `UndecidedError` if the run has not ended after `limit` steps."""
        return map(MarkovStep._make, self._steps(nfc(text), limit))

    def rewrite(self, text: str, limit: int = MAX_STEPS) -> str:
        text = nfc(text)
        for _, _, text in self._steps(text, limit):  # noqa: B007, B020
            pass
        return text

    def rewrite_many(self, texts: Iterable[str], limit: int = MAX_STEPS) -> list[str]:
        return [self.rewrite(text, limit) for text in texts]

    def _steps(self, text: str, limit: int) -> Iterator[tuple[MarkovRule, int, str]]:
        if limit < 0:
            raise MetaError(f"the step limit cannot be {limit}")
        original, rules = text, [(rule[0], rule) for rule in self.rules]
        room = _MEAN_GROWTH * max(limit, MAX_STEPS)
        for done in range(limit + 1):
            for pattern, rule in rules:  # noqa: B007
                if pattern in text:
                    break
            else:
                return
            room -= len(text) - len(original)
            if done == limit or room < 0 or len(text) > MAX_CHARACTERS:
                reached = f"{limit} steps" if done == limit else f"growing to {len(text)} characters"
                remedy = "The rules may never end; see --trace, or raise --max-steps."
                raise UndecidedError(f"rewriting {excerpt(original)} had not ended after {reached}", remedy)
            position = text.find(pattern)
            text = text.replace(pattern, rule[1], 1)
            yield rule, position, text
            if rule[2]:
                return

    def __str__(self) -> str:
        return "\n".join(map(str, self.rules))


def _read(side: str) -> str:
    side = side.strip()
    return side[1:-1] if re.fullmatch(_QUOTED, side) else "" if side in ("ε", "λ") else side


def _spell(side: str) -> str:
    if _read(side) == side and not re.search(rf"^[#.·\"']|{_ARROW}", side):
        return side or "ε"
    return f"'{side}'" if '"' in side else f'"{side}"'
