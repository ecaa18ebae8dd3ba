"""Keeps a learner's best grammar, and stops the run at the time limit or at Ctrl-C."""

import contextlib
import threading
from concurrent.futures import CancelledError
from typing import Any

from meta.grammar.learning.fit import Fit, allowed_errors
from meta.grammar.learning.listing import with_sentences
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy, proposals
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample


class Supervisor:
    """Runs a learner on a thread, so that Ctrl-C and the time limit work even if the learner never looks up."""

    def __init__(self, learner: LearnStrategy, sample: Sample, run: Run) -> None:
        self.ending = "finished"
        self._learner, self._sample, self._run = learner, sample, run
        self._best: Fit | None = None
        self._failure: BaseException | None = None
        self._done = threading.Event()
        self._checking = threading.Lock()

    def best(self) -> Fit | None:
        try:
            if self._learner.needs_callers_thread(self._run):
                self._work()
            else:
                threading.Thread(target=self._work, daemon=True).start()
                self._wait(self._run.deadline)
            if self._run.expired and self.ending == "finished":
                self.ending = "interrupted" if self._run.deadline.is_called_off else "time limit"
        except KeyboardInterrupt:
            self._interrupt()
        self._run.deadline.call_off()
        with contextlib.suppress(KeyboardInterrupt):
            self._wait(Deadline(self._learner.grace(self._run)))
        is_left_behind = not self._done.is_set()
        self._done.set()
        if self._failure is not None:
            raise self._failure
        with self._checking:
            best = self._best
        return self._completed(best) if best and is_left_behind else best

    def _completed(self, fit: Fit) -> Fit:
        """The learner had no time for a last word, so the positives that it had not reached get a rule each."""
        excess = fit.errors - allowed_errors(self._sample, self._run)
        grammar = fit.grammar
        if excess <= 0 or not fit.rejected or grammar.is_probabilistic:
            return fit
        return Fit.of(with_sentences(grammar, fit.rejected[:excess]), self._sample, self._run)

    def _interrupt(self) -> None:
        self.ending = "interrupted"
        self._run.deadline.call_off()

    def _wait(self, deadline: Deadline) -> None:
        while not self._done.wait(0.05) and not deadline.expired:
            pass

    def _work(self) -> None:
        try:
            for grammar in proposals(self._learner, self._sample, self._run):
                with self._checking:
                    if self._done.is_set():
                        break
                    self._consider(grammar)
        except KeyboardInterrupt:
            self._interrupt()
        except CancelledError as error:  # the cluster is gone, but what it found is not
            self._interrupt()
            self._failure = None if self._best else error
        except BaseException as error:
            self._failure = error
        self._done.set()

    def _consider(self, grammar: Grammar[Any]) -> None:
        try:
            fit = Fit.of(grammar, self._sample, self._run)
        except KeyboardInterrupt:  # on the caller's thread
            self._interrupt()
            fit = Fit.of(grammar, self._sample, self._run)
        if self._best is None or fit.errors <= max(self._best.errors, allowed_errors(self._sample, self._run)):
            self._best = fit
