"""Writes extended rules. A notation says how it spells text, sets of characters and repeats."""

import itertools
from abc import ABC, abstractmethod
from typing import ClassVar

from meta.core.errors import MetaError
from meta.grammar.lexing.patterns import Call, Characters, Either, Pattern, Repeat, Series, ranges_of


def single_character(pattern: Pattern) -> str | None:
    spans = ranges_of(pattern) if isinstance(pattern, Characters) else ()
    return chr(spans[0][0]) if len(spans) == 1 and spans[0][0] == spans[0][1] else None


class Notation(ABC):
    BAR: ClassVar[str] = "|"

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def characters(self, characters: Characters) -> str: ...

    @abstractmethod
    def repeat(self, repeat: Repeat) -> str: ...

    def other(self, pattern: Pattern) -> str:
        raise MetaError(f"this notation cannot say {getattr(pattern, 'description', pattern)}", "Simplify the pattern.")

    def alternatives(self, pattern: Pattern) -> list[str]:
        return list(map(self.series, pattern.parts if isinstance(pattern, Either) else [pattern]))

    def series(self, pattern: Pattern) -> str:
        return " ".join(self._items(pattern)) or self.text("")

    def unit(self, pattern: Pattern) -> str:
        """In brackets, unless a repeat can apply to it as it is."""
        items = self._items(pattern)
        return items[0] if len(items) == 1 and not isinstance(pattern, Repeat) else f"({self.series(pattern)})"

    def _items(self, pattern: Pattern) -> list[str]:
        items = []
        parts = pattern.parts if isinstance(pattern, Series) else [pattern]
        for is_text, run in itertools.groupby(parts, lambda part: single_character(part) is not None):
            if is_text:
                items.append(self.text("".join(single_character(part) or "" for part in run)))
            else:
                items += map(self._item, run)
        return items

    def _item(self, pattern: Pattern) -> str:
        match pattern:
            case Characters():
                return self.characters(pattern)
            case Series():
                return self.series(pattern)
            case Either(parts) if parts:
                return f"({f' {self.BAR} '.join(self.alternatives(pattern))})"
            case Repeat():
                return self.repeat(pattern)
            case Call(name):
                return name
        return self.other(pattern)
