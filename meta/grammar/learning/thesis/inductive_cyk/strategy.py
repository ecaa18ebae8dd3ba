"""The learner that joins the two searches."""

import functools
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, Literal

from pydantic import Field

from meta.grammar.learning.thesis import population
from meta.grammar.learning.thesis.inductive_cyk.complete import CompleteSearch
from meta.grammar.learning.thesis.inductive_cyk.problem import Problem
from meta.grammar.learning.thesis.inductive_cyk.random_search import RandomSearch
from meta.grammar.learning.thesis.population import written_length
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample


class InductiveCYKStrategy(LearnStrategy):
    """Parse each positive sentence, shortest first, and add the rules that it lacks. For small grammars."""

    uses: ClassVar[frozenset[str]] = frozenset({"start"})

    search: Literal["both", "complete", "random"] = "both"
    """The complete search finds the fewest rules, in exponential time. With both, the random one is the fallback."""
    steps: int = Field(20_000, ge=1)
    """How many grammars the complete search extends before it falls back."""
    restarts: int = Field(32, ge=1)
    """Runs of the random search, of which the shortest grammar is kept."""
    attempts: int = Field(4, ge=1)
    """How often the random search tries a sentence before it adds it as it stands."""
    reuse: float = Field(0.3, ge=0, le=1)
    """The chance that the random search gives a rule an old head rather than a new one."""

    def objection(self, sample: Sample) -> str | None:
        return population.objection(sample.positive, sample.negative)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        problem = Problem(sample, run.start)
        if problem.dropped:
            run.account["dropped rules"] = problem.dropped
        if self.search != "random":
            rules = self._complete_search(problem, run).fewest_rules()
            if rules is not None:
                run.account["search"] = "complete"
                yield problem.grammar(rules)
            if rules is not None or self.search == "complete":
                return
        run.account["search"] = "random"
        seeds = (f"{run.seed} {restart}" for restart in range(self.restarts))
        shortest = math.inf
        for done, (grammar, fits) in enumerate(run.map(functools.partial(self._restart, problem, run.deadline), seeds)):
            if written_length(grammar) < shortest and (fits or not done):
                shortest = written_length(grammar)
                yield grammar
            run.progress(f"restart {done + 1} of {self.restarts}")
            if run.expired:
                return

    def _complete_search(self, problem: Problem, run: Run) -> CompleteSearch:
        if self.search == "complete":
            return CompleteSearch(problem, run, math.inf)
        # Half the time is kept for the fallback.
        return CompleteSearch(problem, replace(run, deadline=run.deadline.part(0.5)), self.steps)

    def _restart(self, problem: Problem, deadline: Deadline, seed: str) -> tuple[Grammar[Any], bool]:
        rules, fits = RandomSearch(problem, self.attempts, self.reuse, deadline, seed).rules()
        return problem.grammar(rules), fits
