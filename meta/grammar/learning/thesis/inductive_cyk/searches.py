"""The complete search, and the random one as its fallback."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from meta.grammar.learning.thesis.inductive_cyk.complete import CompleteSearch
from meta.grammar.learning.thesis.inductive_cyk.problem import SearchProblem
from meta.grammar.learning.thesis.inductive_cyk.random_search import RandomSearch
from meta.grammar.learning.thesis.population import written_length
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample

if TYPE_CHECKING:
    from meta.grammar.learning.thesis.inductive_cyk.strategy import InductiveCYKStrategy


def grammars(settings: "InductiveCYKStrategy", sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
    problem = SearchProblem(sample, run.start)
    if problem.dropped:
        run.account["dropped rules"] = problem.dropped
    if settings.search != "random":
        rules = _complete_search(settings, problem, run).fewest_rules()
        if rules is not None:
            run.account["search"] = "complete"
            yield problem.grammar(rules)
        if rules is not None or settings.search == "complete":
            return
    run.account["search"] = "random"
    seeds = (f"{run.seed} {restart}" for restart in range(settings.restarts))
    shortest = math.inf
    for done, (grammar, fits) in enumerate(
        run.map(functools.partial(_restart, settings, problem, run.deadline), seeds)
    ):
        if written_length(grammar) < shortest and (fits or not done):
            shortest = written_length(grammar)
            yield grammar
        run.progress(f"restart {done + 1} of {settings.restarts}")
        if run.expired:
            return


def _complete_search(settings: "InductiveCYKStrategy", problem: SearchProblem, run: Run) -> CompleteSearch:
    if settings.search == "complete":
        return CompleteSearch(problem, run, math.inf)
    # Half the time is kept for the fallback.
    return CompleteSearch(problem, replace(run, deadline=run.deadline.part(0.5)), settings.steps)


def _restart(
    settings: "InductiveCYKStrategy", problem: SearchProblem, deadline: Deadline, seed: str
) -> tuple[Grammar[Any], bool]:
    rules, fits = RandomSearch(problem, settings.attempts, settings.reuse, deadline, seed).rules()
    return problem.grammar(rules), fits
