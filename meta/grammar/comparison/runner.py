"""Runs every learner on every problem with every seed."""

import contextlib
import itertools
import logging
import os
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Any, NamedTuple

import cloudpickle

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.files import PathLike
from meta.core.jobs import job_count
from meta.grammar.comparison.isolation import Sandboxes, run_alone
from meta.grammar.comparison.journal import Journal, digest, learner_digest, source_digest
from meta.grammar.comparison.problems import Problem
from meta.grammar.comparison.results import Comparison, Outcome
from meta.grammar.comparison.trial import Trial
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.learner import learners as registry

_LEAST_SCORED_LENGTH = 24


class _Cell(NamedTuple):
    problem: int
    learner: str
    seed: int
    key: str


@public
def compare(
    problems: Iterable[Problem | PathLike],
    learners: Iterable[str | LearnStrategy] | Mapping[str, str | LearnStrategy] | None = None,
    *,
    seeds: int | Iterable[int] = 3,
    time_limit: float = 10,
    memory_limit: int = 4096,
    size: int = 300,
    max_length: int = 16,
    positive_only: bool = False,
    oracle: bool = False,
    journal: PathLike | None = None,
    resume: bool = True,
    keep: bool = True,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Comparison:
    """Compare learners, by default all that are installed. A mapping gives them labels.

    Each run has one core, `time_limit` seconds and `memory_limit` MB. From a grammar, `size` sentences of up to
    `max_length` tokens are drawn, and as many near misses. Finished runs are stored in the folder `journal`, where a
    later call finds them if it is to `resume`; without `keep` they are removed once all are done. With `oracle`,
    a learner that can ask is told by the target grammar whether a text is valid, and its queries are counted.
    """
    if isinstance(problems, str | os.PathLike | Problem) or isinstance(learners, str | LearnStrategy):
        raise MetaError("compare takes a list of problems and a list of learners")
    chosen = [given if isinstance(given, Problem) else Problem.read(given) for given in problems]
    names = _told_apart([problem.name for problem in chosen])
    labelled = _labelled(learners)
    seeds = list(range(seeds) if isinstance(seeds, int) else dict.fromkeys(seeds))
    if not (chosen and labelled and seeds):
        raise MetaError("a comparison needs a problem, a learner and a seed")
    if not (time_limit > 0 and min(memory_limit, size, max_length) > 0 and min(seeds) >= 0):
        raise MetaError("the limits, the size and the length must be above 0, and seeds at least 0")

    conditions = float(time_limit), memory_limit, size, max_length, positive_only, oracle
    teachers = [problem.teacher() if oracle else None for problem in chosen]
    sources = [(source_digest(problem.train), source_digest(problem.test)) for problem in chosen]
    codes = {label: learner_digest(learner) for label, learner in labelled.items()}
    cells = [
        _Cell(problem, label, seed, digest(sources[problem], codes[label], seed, conditions))
        for problem, label, seed in itertools.product(range(len(chosen)), labelled, seeds)
    ]
    stored = Journal(journal)
    found = {cell.key: fields for cell in cells if resume and (fields := stored.get(cell.key))}
    pending = {cell.key: cell for cell in cells if cell.key not in found}
    total = len(found) + len(pending)
    if found:
        logging.getLogger("meta").warning(f"Resuming: {len(found)} of {total} runs were done before.")

    # Splitting first shows a bad problem before any time is spent on learning.
    needed = dict.fromkeys((cell.problem, cell.seed) for cell in pending.values())
    splits = {(problem, seed): chosen[problem].split(seed, size, max_length, positive_only) for problem, seed in needed}
    scored_length = max(2 * max_length, _LEAST_SCORED_LENGTH)

    def task(cell: _Cell) -> tuple[str, str, bytes]:
        learner, split = labelled[cell.learner], splits[cell.problem, cell.seed]
        trial = Trial(learner, *split, cell.seed, time_limit, scored_length, teachers[cell.problem])
        return cell.key, cell.learner, cloudpickle.dumps(trial)

    tasks = map(task, sorted(pending.values(), key=lambda cell: cell.learner))
    with contextlib.closing(_finished(tasks, memory_limit, job_count(jobs), executor)) as finished:
        for key, fields in finished:
            stored.put(key, fields)
            found[key] = fields
            progress(f"{len(found)} of {total} runs")
    for key in () if keep else found:
        stored.forget(key)

    outcomes = (Outcome(names[cell.problem], cell.learner, cell.seed, **found[cell.key]) for cell in cells)
    description = (
        f"Seeds {', '.join(map(str, seeds))}. Each run had one core, {time_limit:g} s and {memory_limit} MB. "
        f"Samples drawn from grammars have up to {size} sentences of up to {max_length} tokens"
        f"{'' if positive_only else ' and as many near misses'}; scoring uses sentences of up to {scored_length}."
        f"{' Learners saw no negative examples.' if positive_only else ''}"
        f"{' The target answered membership queries.' if oracle else ''}"
    )
    return Comparison(tuple(outcomes), description)


def _labelled(given: Iterable[str | LearnStrategy] | Mapping[str, Any] | None) -> dict[str, LearnStrategy]:
    if given is None:
        usable = registry.working()
        given = [name for name, kind in usable if not any(field.is_required() for field in kind.model_fields.values())]
    if isinstance(given, Mapping):
        return {label: registry.get(choice) for label, choice in given.items()}
    learners = list(map(registry.get, given))
    return dict(zip(_told_apart(list(map(_label, learners))), learners, strict=True))


def _label(learner: LearnStrategy) -> str:
    changed = learner.model_dump(mode="json", exclude_defaults=True)
    settings = ",".join(f"{name.replace('_', '-')}={value}" for name, value in changed.items())
    return registry.name_of(learner) + (f":{settings}" if settings else "")


def _told_apart(names: list[str]) -> list[str]:
    seen = Counter[str]()
    result = []
    for name in names:
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _finished(
    tasks: Iterator[tuple[str, str, bytes]], memory_limit: int, jobs: int, executor: Executor | None
) -> Generator[tuple[str, dict[str, Any]], None, None]:
    """Each task's key and outcome as soon as it is known: kept in order, finished runs could be lost."""
    with contextlib.ExitStack() as stack:
        work = run_alone
        if executor is None:
            sandboxes = stack.enter_context(contextlib.closing(Sandboxes()))
            executor = stack.enter_context(ThreadPoolExecutor(jobs))
            stack.callback(sandboxes.kill)
            work = sandboxes.run
        running: dict[Future[dict[str, Any]], str] = {}
        stack.callback(lambda: [future.cancel() for future in running])
        while True:
            for key, learner, trial in itertools.islice(tasks, 2 * jobs - len(running)):
                running[executor.submit(work, learner, trial, memory_limit)] = key
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
