"""Inductive CYK (Nakamura and Matsumoto 2002), as the thesis describes it."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

from pydantic import Field

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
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
        from meta.grammar.learning.thesis import population

        return population.objection(sample.positive, sample.negative)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.thesis.inductive_cyk.searches import grammars

        yield from grammars(self, sample, run)
