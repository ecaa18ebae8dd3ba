"""One run of a comparison, as it happens inside a process of its own.

The process reads pickled trials from its parent, and answers each with lines of JSON that hold fields of its outcome.
The last line of an answer says whether the process is fit for another trial.
"""

import contextlib
import faulthandler
import json
import os
import pickle
import threading
import time
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from meta.core.errors import MetaError
from meta.core.kernels import kernel, working_clock
from meta.grammar.analysis.scoring import evaluate, evaluate_against
from meta.grammar.comparison.results import Status
from meta.grammar.learning.framework import learn
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import GRACE_SECONDS, LearningError, LearnStrategy
from meta.grammar.model.sample import Sample

_OVERTIME = GRACE_SECONDS + 1.5
_LEAST_SCORING_SECONDS = 60
_SCORING_SEED = 1_000_003
"""Keeps the sentences that score a grammar apart from those that were drawn to learn from."""
_SETTLED = 1.25
"""A process that has grown by more than this would add to the next run's memory."""


@dataclass(frozen=True)
class Trial:
    learner: LearnStrategy
    sample: Sample
    test: Grammar[Any] | Sample
    seed: int
    time_limit: float
    max_length: int
    """The most tokens in a sentence that is drawn for scoring."""
    teacher: Grammar[Any] | None = None
    """The grammar that answers as an oracle, for a learner that can ask one."""


class _Oracle:
    def __init__(self, teacher: Grammar[Any]) -> None:
        self._teacher = teacher
        self.queries = 0

    def __call__(self, text: str) -> bool:
        self.queries += 1
        return self._teacher.accepts(text)


class _Watchdog:
    """Ends the process when its time is up, or its parent is gone. The clock stands still while kernels compile."""

    def __init__(self) -> None:
        self._parent = os.getppid()
        self._end: float | None = None
        self._lock = threading.Lock()
        threading.Thread(target=self._watch, daemon=True).start()

    @contextlib.contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        self._end = working_clock() + min(seconds, 1e7)
        self._set()
        yield
        self._end = None
        self._set()

    def _set(self) -> None:
        # This timer runs in C, so it also ends a learner that never lets go of the interpreter.
        with self._lock:
            if (end := self._end) is None:
                faulthandler.cancel_dump_traceback_later()
            else:
                faulthandler.dump_traceback_later(max(end - working_clock(), 1e-3), exit=True)

    def _watch(self) -> None:
        while os.getppid() == self._parent:
            self._set()
            time.sleep(0.2)
        os._exit(1)


def _learned(trial: Trial, oracle: _Oracle | None) -> tuple[Grammar[Any] | None, Status, str]:
    if reason := trial.learner.objection(trial.sample):
        return None, Status.REFUSED, reason
    try:
        grammar = learn(
            trial.sample, trial.learner, seed=trial.seed, time_limit=trial.time_limit, jobs=1, oracle=oracle
        )
    except LearningError as error:
        return error.grammar, Status.NO_GRAMMAR if error.grammar is None else Status.MISFITS, error.problem
    stopped = grammar.origin is not None and grammar.origin.account["ending"] != "finished"
    return grammar, Status.FITS, "stopped by the time limit" if stopped else ""


def _scores(grammar: Grammar[Any], trial: Trial) -> dict[str, Any]:
    if isinstance(trial.test, Sample):
        score = evaluate(grammar, trial.test, jobs=1)
        rejection = 1 - len(score.admitted) / score.negatives if score.negatives else None
        precision = score.precision if score.negatives else None
        return {"identified": not score.errors, "recall": score.recall, "rejection": rejection, "precision": precision}
    against = evaluate_against(
        grammar, trial.test, max_length=trial.max_length, seed=trial.seed + _SCORING_SEED, jobs=1
    )
    return {name: getattr(against, name) for name in ("identified", "recall", "rejection", "precision")}


def _answers(trial: Trial, watchdog: _Watchdog) -> Iterator[dict[str, Any]]:
    threads = threading.active_count()
    oracle = _Oracle(trial.teacher) if trial.teacher and "oracle" in trial.learner.uses else None
    with watchdog.allowing(trial.time_limit + _OVERTIME):
        began = working_clock()
        grammar, status, detail = _learned(trial, oracle)
        seconds = working_clock() - began
    if status == Status.NO_GRAMMAR and seconds > trial.time_limit and threading.active_count() > threads:
        status, detail = Status.HUNG, "it went on past the time limit, and gave no grammar"
    if status == Status.REFUSED:
        yield {"status": status, "detail": detail}
    else:
        yield {"status": status, "detail": detail, "seconds": seconds, "megabytes": _megabytes()}
    if trial.teacher:
        yield {"queries": oracle.queries if oracle else 0}
    if grammar is not None:
        with watchdog.allowing(max(trial.time_limit, _LEAST_SCORING_SECONDS)):
            yield {"rules": len(grammar.rules), "size": grammar.size, "xml": grammar.to_text("xml")}
            yield _scores(grammar, trial)


def _located(error: BaseException) -> str:
    """The exception, and the line that raised it."""
    frame = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__}: {error} ({Path(frame.filename).name}, line {frame.lineno})"


def _megabytes() -> int:
    return int(psutil.Process().memory_info().rss) >> 20


@kernel
def _start_numba() -> int:
    """Loading the first kernel takes many times longer than any other, and should count against no learner."""
    return 0


def serve() -> None:
    # A learner may print or read: it must not get between this process and its parent.
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    watchdog = _Watchdog()
    _start_numba()
    fresh, threads = _megabytes(), threading.active_count()
    while requests.peek(1):
        try:
            for answer in _answers(pickle.load(requests), watchdog):
                print(json.dumps(answer), file=replies)
        except MemoryError:
            print(json.dumps({"failure": Status.OUT_OF_MEMORY, "reason": "memory was refused"}), file=replies)
            os._exit(1)
        except BaseException as error:
            reason = str(error) if isinstance(error, MetaError) else _located(error)
            print(json.dumps({"failure": Status.CRASHED, "reason": reason}), file=replies)
            os._exit(1)
        reusable = threading.active_count() == threads and _megabytes() <= _SETTLED * fresh
        print(json.dumps({"reusable": reusable}), file=replies)
