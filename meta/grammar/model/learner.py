"""What a learner must do, and the framework around it: it keeps the best grammar, stops the run, and checks the fit."""

import contextlib
import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from typing import Any, ClassVar

from meta.core.errors import MetaError, excerpt
from meta.core.jobs import job_count
from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta.grammar.model.fit import Fit, allowed_errors
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import EMPTY, SentenceLike

GRACE_SECONDS = 1.5
"""How long after the deadline a learner may take to hand in its last grammar."""
_ABILITIES = {"start": "extend a grammar", "noise": "allow for wrong labels", "oracle": "ask an oracle"}
_MAX_ERRORS_RECORDED = 10_000
_MAX_LENGTHS_RECORDED = 200


class LearnStrategy(Strategy):
    """A learner."""

    uses: ClassVar[frozenset[str]] = frozenset()
    """Which of the run's `start`, `noise` and `oracle` it heeds. It is never given the others."""

    def objection(self, sample: Sample) -> str | None:
        """Why this learner cannot serve the sample, or None if it can."""
        return None

    def suitability(self, sample: Sample, run: Run) -> float:
        """How well this learner suits the sample, which decides its part in `auto`. It must be quick to tell.

        With 0 it stays out. With up to 1 it competes with the others, and has that much of a claim on the time. With 1
        or more the sample is of its kind: the highest runs alone, and the others only if it finds nothing that fits.
        """
        return 0

    def needs_callers_thread(self, run: Run) -> bool:
        """Whether it must run on the thread that called `learn`, as some oracles must.

        Nothing can then stop it but itself, and Ctrl-C reaches it as `KeyboardInterrupt`.
        """
        return False

    def grace(self, run: Run) -> float:
        """The seconds to wait for its last grammar, after the time limit or Ctrl-C. Another Ctrl-C ends the wait."""
        return GRACE_SECONDS

    def unheeded(self, run: Run) -> str | None:
        """What the run asks for that this learner cannot do."""
        lacking = (text for name, text in _ABILITIES.items() if getattr(run, name) and name not in self.uses)
        return next(lacking, None)

    @abstractmethod
    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        """Yield successively better grammars, and return once `run.expired`."""


learners: Registry[LearnStrategy] = Registry("learners", LearnStrategy)


class LearningError(MetaError):
    """No grammar that was found fits the sample. `grammar` is the best of them, if there was any."""

    exit_code = 1

    def __init__(self, problem: str, remedy: str, grammar: Grammar[Any] | None = None) -> None:
        super().__init__(problem, remedy)
        self.grammar = grammar


def learn(
    sample: Sample | Iterable[SentenceLike],
    strategy: str | LearnStrategy = "auto",
    *,
    seed: int = 0,
    time_limit: float = 60,
    jobs: int | None = None,
    extend: Grammar[Any] | None = None,
    noise: float = 0,
    oracle: Callable[[str], bool] | None = None,
    oracle_timeout: float = Run.oracle_timeout,
    oracle_budget: int | None = None,
    probabilistic: bool = False,
    executor: Executor | None = None,
    progress: Callable[[str], None] = lambda text: None,
    **settings: Any,
) -> Grammar[Any]:
    """Run a learner, and return its best grammar with an account of the run as its `origin`.

    Sentences or a corpus stand for a sample of positives. Further keywords are the learner's settings. Raises
    `LearningError` if the grammar gets examples wrong, beyond the share that `noise` allows. The time limit and Ctrl-C
    end the search, and keep the best so far.
    """
    learner = learners.get(strategy, **settings)
    sample = sample if isinstance(sample, Sample) else Sample(sample)
    if not (time_limit > 0 and 0 <= noise < 0.5 and seed >= 0):
        raise MetaError("the time limit must be above 0, the noise from 0 to below 0.5, and the seed at least 0")
    if oracle is not None and not callable(oracle):
        raise MetaError("an oracle is a function of a text", "For a program, pass CommandOracle(command).")
    if not oracle_timeout > 0 or (oracle_budget is not None and oracle_budget < 1):
        raise MetaError("the oracle's timeout must be above 0, and its budget at least 1")
    run = Run(
        seed=seed,
        deadline=Deadline(time_limit),
        jobs=job_count(jobs),
        progress=progress,
        start=extend,
        noise=noise,
        oracle=oracle,
        executor=executor,
        oracle_timeout=oracle_timeout,
        oracle_budget=oracle_budget,
    )
    _check_can_serve(learner, sample, run)

    search = _Supervisor(learner, sample, run)
    best = search.best()
    remedy = "Allow more time with --time-limit, try another --seed, or check the labels."
    if best is None:
        raise LearningError(f"{learners.name_of(learner)} found no grammar ({search.ending})", remedy)

    account = {
        "seed": seed,
        "learner": learners.name_of(learner),
        "positives": sum(sentence.text not in run.left_out for sentence in sample.positive),
        "negatives": sum(sentence.text not in run.left_out for sentence in sample.negative),
        "left out": len(run.left_out),
        "lengths": sorted(map(len, sample.positive))[:: -(-len(sample.positive) // _MAX_LENGTHS_RECORDED)],
        "noise": noise,
        "errors": best.errors,
        "missed": len(best.rejected),
        "rejected positives": list(map(str, best.rejected[:_MAX_ERRORS_RECORDED])),
        "accepted negatives": list(map(str, best.admitted[:_MAX_ERRORS_RECORDED])),
        **run.account,
        # A learner may know that the time limit cut one of its stages short.
        "ending": run.account.get("ending", search.ending) if search.ending == "finished" else search.ending,
    }
    grammar = best.grammar.replace(origin=Origin(learners.name_of(learner), learner.settings(), account))
    if probabilistic:
        grammar = Registry[Any]("estimators").load("inside-outside")(grammar, sample)
    if best.errors > allowed_errors(sample, run):
        first = excerpt(str((best.rejected + best.admitted)[0]) or EMPTY)
        problem = f"the best grammar found gets {best.errors} of {len(sample)} examples wrong, such as {first}"
        raise LearningError(problem, remedy, grammar)
    return grammar


def _check_can_serve(learner: LearnStrategy, sample: Sample, run: Run) -> None:
    if not sample.positive:
        raise MetaError("the sample has no positive sentence", "Give at least one sentence of the language.")

    def objection(candidate: LearnStrategy) -> str | None:
        lacking = candidate.unheeded(run)
        return f"it cannot {lacking}" if lacking else candidate.objection(sample)

    if reason := objection(learner):
        able = [name for name, other in learners.working() if objection(other.model_construct()) is None]
        remedy = f"Use --strategy with one of: {', '.join(able)}." if able else ""
        raise MetaError(f"{learners.name_of(learner)} cannot serve here: {reason}", remedy)


class _Supervisor:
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
        self._done.set()
        if self._failure is not None:
            raise self._failure
        with self._checking:
            return self._best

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


def proposals(learner: LearnStrategy, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
    """The grammars that a learner yields, or the one that it returns."""
    found: Iterable[object] | Grammar[Any] = learner.learn(sample, run)
    for grammar in [found] if isinstance(found, Grammar) else found:
        if not isinstance(grammar, Grammar):
            raise MetaError(f"{learners.name_of(learner)} yielded {grammar!r}, which is not a Grammar")
        yield grammar
