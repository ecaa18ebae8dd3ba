"""One step of the iterated local search: the unit of work that is handed to a core or a cluster."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from meta.grammar.learning.contrastive.dense import Dense
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.mdl import perturbations
from meta.grammar.learning.mdl.agreement import split_in_two
from meta.grammar.learning.mdl.incremental import HopelessError, Merging, MergingSettings
from meta.grammar.learning.mdl.word_classes import word_classes
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.candidates import Candidate, advantage
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline

Initializer: TypeAlias = Callable[[TrainingSet, random.Random, Deadline], Hypothesis | None]
"""Finds a first hypothesis, which need not fit. An empty one has the search grow its own."""


@dataclass(frozen=True)
class Attempt:
    """A restart from an initializer; or a parent that is repaired, crossed with a mate, or perturbed a few times."""

    data: TrainingSet
    deadline: Deadline
    seed: int
    initializer: Initializer | None = None
    parent: Hypothesis | None = None
    mate: Hypothesis | None = None
    perturbs: bool = False
    seeks_agreement: bool = False
    """Whether the first perturbation is `split_in_two`."""
    settings: MergingSettings | None = None
    """By default random ones."""
    ceiling: float = math.inf
    """The size at which to give up."""

    def run(self) -> Candidate | None:
        rng = random.Random(self.seed)
        first = self.initializer(self.data, rng, self.deadline) if self.initializer else self.parent
        if first is None:
            return None
        if self.perturbs:
            return self._perturbed(Candidate.of(first, self.data), rng)
        if self.initializer and first.rules:  # it is simplified for the examples that it has, before it takes in more
            first = self._finished(first, rng)
        if self.mate:
            first = perturbations.crossover(first, self.mate)
        return self._repaired(first, rng)

    def _perturbed(self, best: Candidate, rng: random.Random) -> Candidate:
        for step in range(weights.PERTURBATIONS_IN_A_ROW):
            if self.deadline.expired:
                break
            perturb = perturbations.choose(best.hypothesis, rng)
            if self.seeks_agreement and step == 0:
                perturb = split_in_two
            perturbed = perturb(best.hypothesis, self.data, rng)
            best = self._better(best, self._repaired(perturbed, rng, best.hypothesis))
        if self.data.noise:
            wider = perturbations.doubt_short_negative(best.hypothesis, self.data, rng)
            if wider is not best.hypothesis:
                best = self._better(best, Candidate.of(self._finished(wider, rng), self.data))
        return best

    def _better(self, best: Candidate, rival: Candidate | None) -> Candidate:
        return rival if rival and advantage(rival, best, self.data) > 0 else best

    def _finished(self, hypothesis: Hypothesis, rng: random.Random) -> Hypothesis:
        return Merging(self.data, MergingSettings(), rng, self.deadline).finished(hypothesis)

    def _repaired(
        self, hypothesis: Hypothesis, rng: random.Random, parent: Hypothesis | None = None
    ) -> Candidate | None:
        settings = self.settings or MergingSettings.random(rng)
        merging = Merging(self.data, settings, rng, self.deadline, self.ceiling)
        try:
            found = merging.repaired(hypothesis, parent) if hypothesis.rules else merging.from_nothing()
        except HopelessError:
            return None
        return Candidate.of(found, self.data)


def warm_up() -> None:
    """Call each kernel that an attempt may need, on a tiny input."""
    data, rng = TrainingSet.of("ab", ["\1", "\1\2", "\2\1"], []), random.Random(0)
    found = Merging(data, MergingSettings(), rng, Deadline()).from_nothing()
    Candidate.of(found, data)
    found.draw(found.frequencies, np.ones(1, np.int32), np.random.default_rng(0))
    word_classes(data.positive, most_absent=1.0, least_odds=0.0)
    split_in_two(found, data, rng)
    Dense(symbols=2, steps=1)(data, rng, Deadline())
