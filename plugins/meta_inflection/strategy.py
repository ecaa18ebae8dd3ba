"""The contract of an inflection strategy. It learns one direction; the inflector runs it once for each."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple, TypeAlias

from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta_inflection.storing import Arrays
from meta_inflection.tags import Features

Query: TypeAlias = tuple[str, Features]
Guess: TypeAlias = tuple[str, float]
"""A word and its probability."""


class Example(NamedTuple):
    """A word and what it becomes: a lemma and its form or, for the lemmatiser, a form and its lemma."""

    source: str
    target: str
    tag: Features
    lemma: str


class Rewriter(ABC):
    """What a strategy has learned."""

    @abstractmethod
    def rewrite(self, queries: Sequence[Query], count: int, jobs: int | None) -> list[list[Guess]]:
        """For each query at most `count` guesses, the best first, or none. The best must not depend on `count`."""

    @abstractmethod
    def stored(self) -> tuple[dict[str, Any], Arrays]:
        """JSON values and arrays, from which the strategy restores an equal rewriter."""

    def memory(self, examples: Sequence[Example]) -> Sequence[Example]:
        """The examples that are answered as they were given. The inflector looks there first."""
        return examples


class InflectStrategy(Strategy):
    """A way to learn how words change."""

    is_explicit: ClassVar[bool] = False
    """Whether it answers only where one of its rules fits. The guesses of others are checked against the table."""

    def cheaper(self) -> "InflectStrategy":
        """A strategy that guesses much as this one does, for repeated training on parts of the data."""
        return self

    @abstractmethod
    def fit(self, examples: Sequence[Example], seed: int, jobs: int | None) -> Rewriter:
        """Learn from examples, of which there is at least one."""

    @abstractmethod
    def restore(self, examples: Sequence[Example], record: dict[str, Any], arrays: Arrays) -> Rewriter:
        """The rewriter that was fitted to these examples and stored so. Any error here counts as a damaged file."""


inflectors: Registry[InflectStrategy] = Registry("inflectors", InflectStrategy)
