"""Questions to an oracle: each asked once, counted, and bounded in time and number."""

import itertools
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, wait

from meta.core.errors import MetaError, excerpt
from meta.core.jobs import Result, map_ordered
from meta.core.programs import CommandOracle
from meta.grammar.model.run import Deadline

_TIME_RAN_OUT = "the time ran out (--time-limit), or the run was interrupted"
_MAX_TIMEOUTS = 5
_GLANCE = 0.05


class OutOfQuestions(Exception):  # noqa: N818
    """No more may be asked. The text says why."""


class Questions:
    """A command answers `jobs` questions at a time. A function answers one, as it may not be safe on threads."""

    def __init__(self, oracle: Callable[[str], bool], timeout: float, budget: int, jobs: int, end: Deadline) -> None:
        self._oracle, self._timeout, self._budget, self._end = oracle, timeout, budget, end
        self._jobs = jobs if isinstance(oracle, CommandOracle) else 1
        self._answers: dict[str, bool] = {}
        self._early: dict[str, bool] = {}
        """Answers that idle cores fetched. They count once needed, so the number of cores changes no result."""
        self._needed = 0
        self._waiting: tuple[str, float] | None = None
        self._abandoned = False
        self.calls = 0
        self.unanswered: list[str] = []

    def tell(self, text: str, valid: bool) -> None:
        self._answers[text] = valid

    def __call__(self, text: str) -> bool:
        return next(self.each([text]))

    def each(self, texts: Iterable[str]) -> Iterator[bool]:
        """The answers, fetched a little ahead. They need not all be read."""
        self.check_time()
        texts = iter(texts)
        while batch := list(itertools.islice(texts, self._jobs)):
            fresh = [text for text in dict.fromkeys(batch) if text not in self._answers and text not in self._early]
            fresh = fresh[: self._budget - self._needed]
            self.calls += len(fresh)
            self._early.update(zip(fresh, list(map_ordered(self._ask, fresh, len(fresh) or 1)), strict=True))
            self.check_time()
            for text in batch:
                if text not in self._answers:
                    if self._needed == self._budget:
                        raise OutOfQuestions(f"the budget of {self._budget} oracle calls was spent (--oracle-budget)")
                    self._needed += 1
                    self._answers[text] = self._early.pop(text)
                yield self._answers[text]

    def check_time(self) -> None:
        if self._end.expired or self._abandoned:
            raise OutOfQuestions(_TIME_RAN_OUT)
        if len(self.unanswered) >= _MAX_TIMEOUTS:
            raise OutOfQuestions(f"the oracle hung {len(self.unanswered)} times")

    def complaint(self, text: str) -> str:
        """What a command says about a text that it refuses."""
        status, said = self._run(self._oracle, text) or (0, "") if isinstance(self._oracle, CommandOracle) else (0, "")
        last = said.strip().rpartition("\n")[2]
        return f" (exit status {status}{f', {excerpt(last, 120)}' if last else ''})" if status else ""

    def supervise(self, work: Callable[[], None]) -> None:
        """Do work that asks questions. A function cannot be ended from outside, so one that hangs is left behind."""
        outcome = _in_background(work)
        while not wait([outcome], _GLANCE).done:
            if (waiting := self._waiting) and (self._end.expired or time.monotonic() - waiting[1] > self._timeout):
                self._abandoned = True
                if self._end.expired and time.monotonic() - waiting[1] < 1:
                    raise OutOfQuestions(_TIME_RAN_OUT)
                self.unanswered.append(waiting[0])
                raise OutOfQuestions("the oracle hung")
        outcome.result()

    def _ask(self, text: str) -> bool:
        if isinstance(self._oracle, CommandOracle):
            return (self._run(self._oracle, text) or (1, ""))[0] == 0
        self._waiting = text, time.monotonic()
        try:
            return bool(self._oracle(text))
        except MetaError:
            raise
        except Exception as error:
            problem = f"the oracle raised {error!r} on {excerpt(text)}"
            raise MetaError(problem, "Catch the error in it, and return False for invalid text.") from error
        finally:
            self._waiting = None

    def _run(self, command: CommandOracle, text: str) -> tuple[int, str] | None:
        """None if the command had to be ended."""
        outcome, began = _in_background(lambda: command.run(text)), time.monotonic()
        while time.monotonic() - began < self._timeout and not self._end.expired:
            if wait([outcome], min(_GLANCE, self._timeout)).done:
                return outcome.result()
        if time.monotonic() - began >= min(self._timeout, 1):
            self.unanswered.append(text)
        command.stop(text)
        while not wait([outcome], _GLANCE).done:
            command.stop(text)
        return None


def _in_background(work: Callable[[], Result]) -> Future[Result]:
    """Unlike an executor's, this thread does not keep the program from ending."""
    outcome = Future[Result]()

    def attempt() -> None:
        try:
            outcome.set_result(work())
        except BaseException as error:
            outcome.set_exception(error)

    threading.Thread(target=attempt, daemon=True).start()
    return outcome
