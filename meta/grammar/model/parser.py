"""What a parser must do (thesis, section 5.3.3.3)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.tree import Tree

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar


class Parse(ABC):
    """What a grammar makes of one sentence. Each answer is computed when it is first asked for."""

    @property
    @abstractmethod
    def accepted(self) -> bool: ...

    @property
    @abstractmethod
    def tree(self) -> Tree | None: ...


class ParseStrategy(Strategy):
    """A parser."""

    def objection(self, grammar: "Grammar[Any]") -> str | None:
        """Why this parser cannot serve the grammar, or None if it can."""
        return None

    @abstractmethod
    def parse(self, grammar: "Grammar[Any]", sentence: Sentence) -> Parse: ...

    def accepts_many(self, grammar: "Grammar[Any]", sentences: Sequence[Sentence], jobs: int) -> list[bool]:
        return [self.parse(grammar, sentence).accepted for sentence in sentences]


parsers: Registry[ParseStrategy] = Registry("parsers", ParseStrategy)
