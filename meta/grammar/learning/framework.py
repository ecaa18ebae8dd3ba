"""What `Grammar.learn` does for every learner: check the request, supervise the run, and record the fit."""

import inspect
import math
from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from typing import Any

from pydantic import ValidationError

from meta.core.arguments import public
from meta.core.errors import MetaError, excerpt
from meta.core.jobs import job_count
from meta.grammar.learning.fit import Fit, allowed_errors
from meta.grammar.learning.lexical.examples import with_drawn_examples
from meta.grammar.learning.listing import derivation_count
from meta.grammar.learning.report import Account
from meta.grammar.learning.supervisor import Supervisor
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.learner import LearningError, LearnStrategy, learners
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import EMPTY, SentenceLike

_SECONDS, _SECONDS_WITH_ORACLE = 60, 300
"""Default time limits. A real language takes tens of thousands of questions, and a command answers slowly."""
_MAX_ERRORS_RECORDED = 10_000
_MAX_LENGTHS_RECORDED = 200
_HARDLY_MORE = 1.1
_ONLY_A_LIST = "The grammar only lists the examples, or hardly more: no pattern was found that goes beyond them."


@public
def learn(
    sample: Sample | Iterable[SentenceLike],
    strategy: str | LearnStrategy = "auto",
    *,
    seed: int = 0,
    time_limit: float | None = None,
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
    if not isinstance(sample, Sample):
        sample = Sample(sample, tokens=extend.tokenizer if extend else "auto")
    seconds = (_SECONDS_WITH_ORACLE if oracle else _SECONDS) if time_limit is None else time_limit
    if not (seconds > 0 and 0 <= noise < 0.5 and seed >= 0):
        raise MetaError("the time limit must be above 0, the noise from 0 to below 0.5, and the seed at least 0")
    if oracle is not None and not callable(oracle):
        raise MetaError("an oracle is a function of a text", "For a program, pass CommandOracle(command).")
    if not oracle_timeout > 0 or (oracle_budget is not None and oracle_budget < 1):
        raise MetaError("the oracle's timeout must be above 0, and its budget at least 1")
    run = Run(
        seed=seed,
        deadline=Deadline(seconds),
        jobs=job_count(jobs),
        progress=progress,
        start=extend,
        noise=noise,
        oracle=oracle,
        executor=executor,
        oracle_timeout=oracle_timeout,
        oracle_budget=oracle_budget,
    )
    learner = _sharing(learner, seed=seed, time_limit=time_limit, jobs=jobs, noise=noise, probabilistic=probabilistic)
    _check_can_serve(learner, sample, run)

    supervisor = Supervisor(learner, sample, run)
    best = supervisor.best()
    remedy = "Allow more time with --time-limit, try another --seed, or check the labels."
    if best is None:
        raise LearningError(f"{learners.name_of(learner)} found no grammar ({supervisor.ending})", remedy)

    account = _account(learner, sample, run, best, supervisor.ending)
    origin = Origin(learners.name_of(learner), learner.settings(), account)
    grammar = with_drawn_examples(best.grammar).replace(origin=origin)
    if probabilistic:
        from meta.grammar.parsing.training.sentences import estimate_probabilities

        grammar = estimate_probabilities(grammar, sample.recut(grammar.tokenizer))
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


def _sharing(learner: LearnStrategy, **options: Any) -> LearnStrategy:
    """A setting that has the name of an option follows that option, unless it was set itself."""
    defaults = inspect.signature(learn).parameters
    unset = type(learner).model_fields.keys() - learner.model_fields_set
    shared = {name: value for name, value in options.items() if name in unset and value != defaults[name].default}
    return type(learner)(**learner.model_dump(exclude_unset=True), **shared) if shared else learner


def _account(learner: LearnStrategy, sample: Sample, run: Run, fit: Fit, ending: str) -> dict[str, Any]:
    lengths = sorted(map(len, sample.positive))
    account = {
        "seed": run.seed,
        "learner": learners.name_of(learner),
        "positives": sum(sentence.text not in run.left_out for sentence in sample.positive),
        "negatives": sum(sentence.text not in run.left_out for sentence in sample.negative),
        "left out": len(run.left_out),
        "lengths": lengths[:: math.ceil(len(lengths) / _MAX_LENGTHS_RECORDED)],
        "noise": run.noise,
        "errors": fit.errors,
        "missed": len(fit.rejected),
        "rejected positives": list(map(str, fit.rejected[:_MAX_ERRORS_RECORDED])),
        "accepted negatives": list(map(str, fit.admitted[:_MAX_ERRORS_RECORDED])),
        "ending": ending,
        **run.account,
    }
    # A learner that finished may know that the time limit cut one of its stages short.
    if ending != "finished":
        account["ending"] = ending
    if derivation_count(fit.grammar) <= _HARDLY_MORE * (len(set(sample.positive)) - len(set(fit.rejected))):
        account["notes"] = [*run.account.get("notes", ()), _ONLY_A_LIST]
    try:
        Account.model_validate(account)
    except ValidationError as error:
        fault = error.errors()[0]
        problem = f"{account['learner']} left a bad {fault['loc'][0]!r} in run.account: {fault['msg']}"
        raise MetaError(problem, "See meta.Account for the keys that have a meaning.") from None
    return account
