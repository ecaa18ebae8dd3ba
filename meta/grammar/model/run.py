"""What a learner is given besides its sample."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from meta.core.jobs import Item, Result, map_ordered
from meta.core.kernels import working_clock

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar


class OutOfQuestions(Exception):  # noqa: N818
    """No more may be asked of the oracle. The text says why."""


class Asker(Protocol):
    """What asks the oracle for a learner."""

    @property
    def calls(self) -> int: ...

    def notes(self) -> list[str]: ...

    def close(self) -> None: ...


class Deadline:
    """When work must end. A copy sent to another process keeps the time that was left."""

    def __init__(self, seconds: float = math.inf) -> None:
        self._end = working_clock() + seconds
        self._called_off = threading.Event()

    @property
    def remaining(self) -> float:
        return 0.0 if self._called_off.is_set() else max(0.0, self._end - working_clock())

    @property
    def expired(self) -> bool:
        return self.remaining == 0

    @property
    def is_called_off(self) -> bool:
        return self._called_off.is_set()

    def part(self, share: float) -> "Deadline":
        """A deadline after that share of the time left, which is called off when this one is."""
        sooner = Deadline(share * self.remaining)
        sooner._called_off = self._called_off
        return sooner

    def call_off(self) -> None:
        self._called_off.set()

    def __reduce__(self) -> tuple[Any, ...]:
        return Deadline, (self.remaining,)


@dataclass(frozen=True)
class Run:
    """The circumstances of one call to a learner."""

    seed: int = 0
    deadline: Deadline = field(default_factory=Deadline)
    jobs: int = 1
    progress: Callable[[str], None] = lambda text: None
    """Takes a short line on how the search is going."""
    start: "Grammar[Any] | None" = None
    """A grammar to extend."""
    noise: float = 0.0
    """The share of the labels that may be wrong."""
    oracle: Callable[[str], bool] | None = None
    """Says whether a text is in the language."""
    executor: Executor | None = None
    account: dict[str, Any] = field(default_factory=dict)
    """JSON values that the learner leaves here are saved with its grammar."""
    oracle_timeout: float = 10.0
    """The seconds that the oracle may take over one text."""
    oracle_budget: int | None = None
    """The most texts to ask the oracle about, if not only time limits them."""
    left_out: set[str] = field(default_factory=set)
    """A learner adds the texts of examples that it disregards, such as those that the oracle rejects, and says why in
    the account's notes. They are then no part of the fit."""
    askers: list[Asker] = field(default_factory=list)
    """Each `MembershipOracle` enters itself here, so that the run's learners share one budget and one count."""

    @property
    def expired(self) -> bool:
        return self.deadline.expired

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in order, computed on every core or on the cluster. For a cluster, both must survive pickling."""
        return map_ordered(function, items, self.jobs, self.executor)
