"""What a learner must do, and the framework around it: it keeps the best grammar, stops the run, and checks the fit."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Executor
from typing import Any, ClassVar, NamedTuple

from meta.core.errors import MetaError, excerpt
from meta.core.jobs import job_count
from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta.core.tokenizer import WordTokenizer
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import EMPTY, Sentence, SentenceLike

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


class _Fit(NamedTuple):
    grammar: Grammar[Any]
    rejected: list[Sentence]
    admitted: list[Sentence]

    @classmethod
    def of(cls, grammar: Grammar[Any], sample: Sample, jobs: int) -> "_Fit":
        if grammar.tokenizer not in (WordTokenizer(), sample.tokenizer):  # the learner has found its own
            sample = sample.recut(grammar.tokenizer)
        grammar = grammar.replace(tokenizer=sample.tokenizer)
        verdicts = grammar.accepts_many(sample.positive + sample.negative, jobs=jobs)
        count = len(sample.positive)
        rejected = [s for s, accepted in zip(sample.positive, verdicts[:count], strict=True) if not accepted]
        admitted = [s for s, accepted in zip(sample.negative, verdicts[count:], strict=True) if accepted]
        return cls(grammar, rejected, admitted)

    @property
    def errors(self) -> int:
        return len(self.rejected) + len(self.admitted)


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
    run = Run(seed, Deadline(time_limit), job_count(jobs), progress, extend, noise, oracle, executor)
    _check_can_serve(learner, sample, run)

    search = _Search(learner, sample, run)
    best = search.best()
    remedy = "Allow more time with --time-limit, try another --seed, or check the labels."
    if best is None:
        raise LearningError(f"{learners.name_of(learner)} found no grammar ({search.ending})", remedy)

    account = {
        "seed": seed,
        "positives": len(sample.positive),
        "negatives": len(sample.negative),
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
    if best.errors > search.allowed_errors:
        first = excerpt(str((best.rejected + best.admitted)[0]) or EMPTY)
        problem = f"the best grammar found gets {best.errors} of {len(sample)} examples wrong, such as {first}"
        raise LearningError(problem, remedy, grammar)
    return grammar


def _check_can_serve(learner: LearnStrategy, sample: Sample, run: Run) -> None:
    if not sample.positive:
        raise MetaError("the sample has no positive sentence", "Give at least one sentence of the language.")

    def objection(candidate: LearnStrategy) -> str | None:
        lacking = [text for name, text in _ABILITIES.items() if getattr(run, name) and name not in candidate.uses]
        return f"it cannot {lacking[0]}" if lacking else candidate.objection(sample)

    if reason := objection(learner):
        able = [name for name, other in learners.working() if objection(other.model_construct()) is None]
        remedy = f"Use --strategy with one of: {', '.join(able)}." if able else ""
        raise MetaError(f"{learners.name_of(learner)} cannot serve here: {reason}", remedy)


class _Search:
    """Runs a learner on a thread, so that Ctrl-C and the time limit work even if the learner never looks up."""

    def __init__(self, learner: LearnStrategy, sample: Sample, run: Run) -> None:
        self.ending = "finished"
        self.allowed_errors = int(run.noise * len(sample))
        self._learner, self._sample, self._run = learner, sample, run
        self._best: _Fit | None = None
        self._failure: BaseException | None = None
        self._done = threading.Event()
        self._checking = threading.Lock()

    def best(self) -> _Fit | None:
        try:
            threading.Thread(target=self._work, daemon=True).start()
            self._wait(self._run.deadline)
            if self._run.expired:
                self.ending = "time limit"
        except KeyboardInterrupt:
            self.ending = "interrupted"
        self._run.deadline.call_off()
        self._wait(Deadline(GRACE_SECONDS))
        self._done.set()
        if self._failure is not None:
            raise self._failure
        with self._checking:
            return self._best

    def _wait(self, deadline: Deadline) -> None:
        while not self._done.wait(0.05) and not deadline.expired:
            pass

    def _work(self) -> None:
        try:
            found: Iterable[object] | Grammar[Any] = self._learner.learn(self._sample, self._run)
            for grammar in [found] if isinstance(found, Grammar) else found:
                if not isinstance(grammar, Grammar):
                    raise MetaError(f"{learners.name_of(self._learner)} yielded {grammar!r}, which is not a Grammar")
                with self._checking:
                    if self._done.is_set():
                        break
                    fit = _Fit.of(grammar, self._sample, self._run.jobs)
                    if self._best is None or fit.errors <= max(self._best.errors, self.allowed_errors):
                        self._best = fit
        except CancelledError as error:  # the cluster is gone, but what it found is not
            self.ending = "interrupted"
            self._failure = None if self._best else error
        except BaseException as error:
            self._failure = error
        self._done.set()
