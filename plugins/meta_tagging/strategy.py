"""The contract of tagging methods."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta_tagging.batch import Array, Batch

Decoder: TypeAlias = Callable[[Batch], Array]
"""Gives the number of each token's tag."""


@dataclass(frozen=True)
class Training:
    batch: Batch
    tags: Array
    """For each token, the number of its tag. The commonest is 0."""
    types: Array | None
    """For each token, the number of its word type, if the treebank has them: to learn from, even if not input."""

    @property
    def tag_count(self) -> int:
        return int(self.tags.max()) + 1


class Learned(NamedTuple):
    """All that training found, in a form that can be stored."""

    record: dict[str, Any]
    """JSON values."""
    arrays: dict[str, Array]


class TagStrategy(Strategy):
    """A way of learning to tag."""

    @abstractmethod
    def fit(self, training: Training) -> Learned: ...

    @abstractmethod
    def decoder(self, learned: Learned) -> Decoder: ...


taggers: Registry[TagStrategy] = Registry("taggers", TagStrategy)
