"""The two ways to reach an oracle, each with its way to deal with one that hangs."""

import contextlib
import signal
import threading
import time
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from typing import TypeVar

from meta.core.errors import MetaError, excerpt
from meta.core.programs import Channel, ProgramOracle, Reply, Verdict
from meta.grammar.model.run import Deadline, Run

Result = TypeVar("Result")

_GLANCE = 0.05
_MAX_EARLY_REPLIES = 10_000
_VALID, _INVALID, _HANG = Reply(Verdict.VALID), Reply(Verdict.INVALID), Reply(Verdict.HANG, "no answer in time")


class Abandoned(BaseException):
    """A function is left, or made to leave, in the middle of a call. It must not be able to catch this by mistake."""


class Caller(ABC):
    ahead = 0
    """How many texts it can have under way."""

    def __init__(self, run: Run) -> None:
        self.deadline: Deadline = run.deadline
        self.calls = 0
        self.waiting: tuple[str, float] | None = None
        """The text whose reply is awaited, and when it was sent."""
        self._timeout = run.oracle_timeout

    @abstractmethod
    def reply(self, text: str) -> Reply: ...

    def send(self, text: str) -> None:  # noqa: B027
        """Start on a text whose reply may soon be wanted."""

    def supervise(self, work: Callable[[], Result]) -> Result:
        return work()

    def close(self) -> None:  # noqa: B027
        """End whatever is running. A later question starts it again."""

    def _is_overdue(self, deadline: Deadline) -> bool:
        if not (waiting := self.waiting):
            return False
        waited = time.monotonic() - waiting[1]
        return waited > self._timeout or (deadline.expired and waited > _GLANCE)


class FunctionCaller(Caller):
    """Asks about one text at a time, as a function may not be safe on threads."""

    def __init__(self, function: Callable[[str], bool], run: Run) -> None:
        super().__init__(run)
        self._function = function
        self._stays_on_thread = run.jobs == 1
        self._end = run.deadline
        """Only the whole run's deadline cuts a call short, since no question can follow that."""

    def reply(self, text: str) -> Reply:
        self.calls += 1
        try:
            self.waiting = text, time.monotonic()
            valid = self._function(text)
            self.waiting = None
            return _VALID if valid else _INVALID
        except Abandoned:
            return _HANG
        except MetaError:
            raise
        except (Exception, SystemExit) as error:
            remedy = "Catch the error in it, and return False for invalid text."
            if "thread" in str(error) and not self._stays_on_thread:
                remedy = "With --jobs 1 (jobs=1) it is called on the thread that made it."
            raise MetaError(f"the oracle raised {error!r} on {excerpt(text)}", remedy) from error
        finally:
            self.waiting = None

    def supervise(self, work: Callable[[], Result]) -> Result:
        if self._stays_on_thread:
            with self._interrupting():
                return work()
        # A function cannot be ended from outside, so one that hangs is left behind on its thread.
        outcome = _in_background(work)
        while not wait([outcome], _GLANCE).done:
            if self._is_overdue(self._end):
                raise Abandoned
        return outcome.result()

    @contextlib.contextmanager
    def _interrupting(self) -> Iterator[None]:
        """A signal gets the main thread out of Python code and of system calls, though not out of a loop in C."""
        caller = threading.current_thread()
        if caller is not threading.main_thread() or not hasattr(signal, "SIGURG"):
            yield
            return
        done = threading.Event()

        def leave(*_: object) -> None:
            if self._is_overdue(self._end):
                raise Abandoned

        def watch() -> None:
            while not done.wait(_GLANCE):
                if self._is_overdue(self._end):
                    signal.pthread_kill(caller.ident or 0, signal.SIGURG)  # which is harmless if it comes late

        usual = signal.signal(signal.SIGURG, leave)
        threading.Thread(target=watch, daemon=True).start()
        try:
            yield
        finally:
            done.set()
            signal.signal(signal.SIGURG, usual)


class ProgramCaller(Caller):
    """Keeps a process busy for each job. They work on while the learner thinks, which threads of Python would not."""

    def __init__(self, program: ProgramOracle, run: Run) -> None:
        super().__init__(run)
        self.ahead = run.jobs
        self._program = program
        self._idle: list[Channel] = []
        self._busy: dict[str, tuple[Channel, float]] = {}
        self._early: dict[str, Reply] = {}
        threading.Thread(target=_watch, args=[weakref.ref(self)], daemon=True).start()

    def send(self, text: str) -> None:
        if text in self._busy or text in self._early:
            return
        if len(self._busy) == self.ahead:
            if len(self._early) == _MAX_EARLY_REPLIES:
                self._early.clear()
            oldest = next(iter(self._busy))
            reply = self._receive(oldest)
            if reply.verdict is not Verdict.HANG or not self.deadline.expired:
                self._early[oldest] = reply
        self.calls += 1
        channel = self._idle.pop() if self._idle else self._program.channel()
        self._busy[text] = channel, time.monotonic()
        self.waiting = text, time.monotonic()  # a server that does not read a long text would block this
        channel.send(text)
        self.waiting = None

    def reply(self, text: str) -> Reply:
        self.send(text)
        return self._early.pop(text, None) or self._receive(text)

    def _receive(self, text: str) -> Reply:
        channel, began = self._busy[text]
        self.waiting = text, began
        reply = channel.receive()
        self.waiting = None
        del self._busy[text]
        self._idle.append(channel)
        if reply.verdict is Verdict.CRASH and not reply.is_start_failure:  # worth having, even if never wanted
            self._program.keep_failure(text, reply)
        return reply

    def stop_if_overdue(self) -> None:
        if (waiting := self.waiting) and self._is_overdue(self.deadline) and (busy := self._busy.get(waiting[0])):
            busy[0].stop()

    def close(self) -> None:
        channels = [*self._idle, *(channel for channel, _ in self._busy.values())]
        self._idle, self._busy, self.waiting = [], {}, None
        for channel in channels:
            channel.close()


def _watch(reference: "weakref.ref[ProgramCaller]") -> None:
    while caller := reference():
        caller.stop_if_overdue()
        del caller
        time.sleep(_GLANCE)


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
