"""A log-linear prior over grammars: a weighted sum of `features`, in symbols, times the nats that a symbol costs."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from meta.grammar.learning.hypotheses.chart import Floats
from meta.grammar.learning.scoring import features, weights


@dataclass(frozen=True)
class Prior:
    words: int
    weight: float = 1.0
    """How much the grammar's length counts against the examples'."""
    absence: float = 1.0
    """The share of the cost of missing short sentences that is charged."""
    plain: float = 0.0
    """The share of the plain prior."""
    unbalanced: float = 0.0
    """What a rule with half a pair of brackets costs more than usual, in symbols."""

    @classmethod
    def for_sample(cls, words: int, positives: int, negatives: int, noise: float) -> "Prior":
        # Negatives guard against too wide a language, so what a small sample lacks need not be believed.
        smallness = float(np.interp(positives, weights.SMALL_SAMPLE, [1, 0]))
        guard = smallness * min(negatives / max(positives, 1), 1)
        dearer = weights.SYMBOL_COST_WITH_NEGATIVES / cls(words).symbol_cost
        guarded = 1 + guard * (dearer - 1)

        shortfall = max(1 - positives / weights.TYPED_SAMPLE, 0)
        typed = 1 + shortfall * min(words / weights.TYPED_VOCABULARY, 1)

        noisy = weights.PRIOR_WEIGHT_WITH_NOISE if noise else 1
        return cls(words, weights.PRIOR_WEIGHT * max(guarded, typed, noisy), absence=1 - guard)

    @cached_property
    def symbol_cost(self) -> float:
        """In nats."""
        choice = math.log(self.words + 4)
        return self.weight * min(choice, weights.SYMBOL_COST)

    @cached_property
    def feature_costs(self) -> Floats:
        """In symbols, by the feature's number."""
        costs = np.zeros(features.COUNT)
        for name, (plain, fitted) in weights.FEATURES.items():
            costs[getattr(features, name)] = self.plain * plain + (1 - self.plain) * fitted
        costs[features.UNBALANCED] += self.unbalanced
        return costs
