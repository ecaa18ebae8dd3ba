"""Membership queries: remembered, counted, spot-checked, and bounded in time and number."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from time import monotonic
from typing import NoReturn

from meta.core.arguments import public
from meta.core.errors import MetaError, excerpt
from meta.core.programs import ProgramOracle, Reply, Verdict
from meta.grammar.learning.oracle.callers import Abandoned, Caller, FunctionCaller, ProgramCaller, Result
from meta.grammar.model.run import Deadline, OutOfQuestions, Run

_TIME_RAN_OUT = "the time ran out (--time-limit), or the run was interrupted"
_MAX_HANGS = 5
_SECONDS_BETWEEN_LOOKS = 0.005
"""Reading the deadline takes as long as the rest of a question."""
_SECONDS_OF_A_HANG = 1.0
"""A call that the time limit cuts short sooner than this was not hanging."""
_MAX_READ_AHEAD = 64
_SPOT_CHECK_GAPS = 20, 500
"""An answer is checked by asking again after this many others: often at first, and ever more seldom."""
_CRASHES_FOLLOWED_UP = 10
_VALID, _INVALID = Verdict.VALID, Verdict.INVALID


def needs_callers_thread(run: Run) -> bool:
    """With one job, a function is called on the thread that made it, as a database connection may demand."""
    return run.jobs == 1 and run.oracle is not None and not isinstance(run.oracle, ProgramOracle)


class MembershipOracle:
    """The run's oracle, to be called with a text. A text on which it crashes or hangs counts as invalid.

    The budget counts the answers that were wanted, not those that idle cores fetched in vain, so the number of jobs
    changes no result.
    """

    @public
    def __init__(self, run: Run) -> None:
        if run.oracle is None:
            raise MetaError("this needs an oracle", "Give --oracle, or oracle= in Python.")
        self._run = run
        self._program = run.oracle if isinstance(run.oracle, ProgramOracle) else None
        self._caller: Caller = ProgramCaller(self._program, run) if self._program else FunctionCaller(run.oracle, run)
        self._answers: dict[int, bool] = {}
        """By the text's hash, since a million long texts would fill the memory."""
        self._latest: dict[bool, str] = {}
        self._wanted = 0
        self._next_spot_check = _SPOT_CHECK_GAPS[0]
        self._spot_checks = 0
        self._next_look = 0.0
        self._ending = ""
        self.budget = math.inf if run.oracle_budget is None else run.oracle_budget
        self.budget -= sum(asker._wanted for asker in run.askers if isinstance(asker, MembershipOracle))
        self.unanswered: list[str] = []
        """The texts on which it hung."""
        self.crashes = 0
        self._first_crash = ""
        run.askers.append(self)

    @property
    def calls(self) -> int:
        return self._caller.calls

    @property
    def remaining(self) -> float:
        """What is left of the budget."""
        return self.budget - self._wanted

    @property
    def deadline(self) -> Deadline:
        """The run's at first. After `OutOfQuestions` for lack of time, a later one lets the questions go on."""
        return self._caller.deadline

    @deadline.setter
    def deadline(self, deadline: Deadline) -> None:
        self._caller.deadline, self._next_look = deadline, 0.0

    def tell(self, text: str, valid: bool) -> None:
        """Give an answer that is known without asking."""
        self._answers[hash(text)] = valid

    def known(self, text: str) -> bool | None:
        """The answer, if it costs no call."""
        return self._answers.get(hash(text))

    def __call__(self, text: str) -> bool:
        if monotonic() > self._next_look:
            self.check_time()
        answer = self._answers.get(hash(text))
        if answer is None:
            if self._wanted >= self._next_spot_check:
                self._spot_check()
            answer = self._answers[hash(text)] = self._ask(text)
        return answer

    def each(self, texts: Iterable[str]) -> Iterator[bool]:
        """The answers, which need not all be read. With several jobs, texts are drawn ahead of them."""
        return self._fetched_ahead(texts) if self._caller.ahead > 1 else map(self, texts)

    def check_time(self) -> None:
        if self._ending or self.deadline.expired:
            raise OutOfQuestions(self._ending or _TIME_RAN_OUT)
        self._next_look = monotonic() + _SECONDS_BETWEEN_LOOKS

    def complaint(self, text: str) -> str:
        """What a program says about a text that it refuses, in brackets and after a space."""
        detail = self._caller.reply(text).detail if self._program else ""
        return detail and f" ({detail})"

    def supervise(self, work: Callable[[], Result]) -> Result:
        """Do work that asks questions. Ctrl-C and a function that hangs end it with `OutOfQuestions`."""
        try:
            return self._caller.supervise(work)
        except Abandoned:
            text, began = self._caller.waiting or ("", monotonic())
            self._end("the oracle hung" if self._note_hang(text, began) else _TIME_RAN_OUT)
        except KeyboardInterrupt:
            self._interrupt()
        finally:
            self.close()

    def close(self) -> None:
        """End the oracle's processes now. A later question starts them again."""
        self._caller.close()

    def notes(self) -> list[str]:
        """Lines for the account. They quote no text, which may hold secrets and would be stored with the grammar."""
        notes = []
        if self.crashes:
            notes.append(f"The oracle crashed on {self.crashes:,} of the texts ({self._first_crash}).")
        if self.unanswered:
            notes.append(
                f"The oracle gave no answer in time (--oracle-timeout) for {len(self.unanswered)} of the texts."
            )
        return [*(f"{note} They were taken to be invalid." for note in notes), f"Oracle calls: {self.calls}."]

    def _fetched_ahead(self, texts: Iterable[str]) -> Iterator[bool]:
        drawn: deque[tuple[str, bool]] = deque()
        under_way = 0
        for text in texts:
            self.check_time()
            is_sent = hash(text) not in self._answers and under_way < self.remaining
            if is_sent:
                self._caller.send(text)
                under_way += 1
            drawn.append((text, is_sent))
            while drawn and (not drawn[0][1] or under_way == self._caller.ahead or len(drawn) > _MAX_READ_AHEAD):
                first, was_sent = drawn.popleft()
                under_way -= was_sent
                yield self(first)
        for text, _ in drawn:
            yield self(text)

    def _ask(self, text: str) -> bool:
        began = monotonic()
        reply = self._reply(text)
        if reply.verdict is _VALID or reply.verdict is _INVALID:
            answer = reply.verdict is _VALID
            self._latest[answer] = text
            return answer
        if reply.verdict is Verdict.CRASH:
            self._note_crash(text, reply)
        elif not self._note_hang(text, began) or self.deadline.expired:
            raise OutOfQuestions(_TIME_RAN_OUT)
        elif len(self.unanswered) >= _MAX_HANGS:
            self._end(f"the oracle hung {len(self.unanswered)} times")
        return False

    def _reply(self, text: str) -> Reply:
        if self._wanted >= self.budget:
            raise OutOfQuestions(f"the budget of {self.budget} oracle calls was spent (--oracle-budget)")
        self._wanted += 1
        try:
            return self._caller.reply(text)
        except KeyboardInterrupt:
            self._interrupt()

    def _note_hang(self, text: str, began: float) -> bool:
        if self.deadline.expired and monotonic() - began < min(self._run.oracle_timeout, _SECONDS_OF_A_HANG):
            return False
        self.unanswered.append(text)
        if self._program:
            self._program.keep_failure(text, Reply(Verdict.HANG, "no answer in time"))
        return True

    def _note_crash(self, text: str, reply: Reply) -> None:
        """The text is to blame only if the oracle still works on another."""
        if reply.is_start_failure and not self._latest:
            raise MetaError(f"the oracle cannot start ({reply.detail})", "Give the path of a program that you may run.")
        if self.crashes < _CRASHES_FOLLOWED_UP or reply.is_start_failure:
            self._ask_again(True)
        if self._program:
            self._program.keep_failure(text, reply)
        self.crashes += 1
        self._first_crash = self._first_crash or reply.detail.partition(", ")[0]

    def _spot_check(self) -> None:
        least, most = _SPOT_CHECK_GAPS
        self._next_spot_check = self._wanted + min(least + self._wanted // least, most)
        self._spot_checks += 1
        self._ask_again(self._spot_checks % 2 == 1)

    def _ask_again(self, answer: bool) -> None:
        if (text := self._latest.get(answer)) is None:
            return
        reply = self._reply(text)
        if reply.verdict is Verdict.CRASH:
            if self._program:
                self._program.failures.pop(text, None)
            self._end(f"the oracle stopped working ({reply.detail})")
        if reply.verdict is (_INVALID if answer else _VALID):
            remedy = "Its answer must depend on the text alone. If its copies share a file, pass --jobs 1."
            raise MetaError(f"the oracle answered both ways, valid and invalid, for {excerpt(text)}", remedy)

    def _interrupt(self) -> NoReturn:
        self._run.deadline.call_off()
        self._end(_TIME_RAN_OUT)

    def _end(self, reason: str) -> NoReturn:
        self._ending, self._next_look = reason, 0.0
        raise OutOfQuestions(reason) from None
