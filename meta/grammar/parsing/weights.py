"""The weights that make the one chart recurrence answer different questions."""

import math
import sys
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from meta.grammar.model.grammar import Grammar
from meta.grammar.parsing.binary import HEAD, NOTHING, BinaryGrammar, Floats, Indices
from meta.grammar.parsing.chart_kernels import LOG_SUM, MAX_PLUS, SUM_PRODUCT, Leaves
from meta.grammar.transforms.semirings import BEST, COUNT, TOTAL, Semiring, empty_weights, log, unit_chains

_IMPOSSIBLE = -1e5
"""Ranks a rule of probability 0 below all others, yet lets its trees be listed."""
_LEAST_COST = 1e-7


class Solution(NamedTuple):
    """A grammar's sums over the derivations that read no token, in one semiring."""

    chain_first: Indices
    chain_heads: Indices
    chains: list[float]
    empty: list[float]
    """For the nullable symbols, in order."""

    @classmethod
    def of(cls, grammar: BinaryGrammar, weights: list[float], ring: Semiring) -> "Solution":
        short = np.flatnonzero(grammar.nullable[grammar.rules[:, 1:3]].any(axis=1))
        rules = [(head, [left, right], weights[rule]) for head, left, right, rule in grammar.rules[short].tolist()]
        empty = empty_weights([(NOTHING, [], ring.one), *rules], ring)
        chains = unit_chains(rules, empty, ring)
        rows = [chains.get(symbol, {}) if symbol != NOTHING else {} for symbol in range(grammar.symbol_count)]
        return cls(
            np.cumsum([0, *map(len, rows)]).astype(np.uint32),
            np.array([head for row in rows for head in row], np.uint32),
            [weight for row in rows for weight in row.values()],
            [empty[symbol] for symbol in grammar.nullable_symbols.tolist()],
        )


class Weights:
    """An arithmetic, and in it the weights of a grammar's rules, chains, empty symbols and leaves."""

    def __init__(
        self,
        grammar: BinaryGrammar,
        arithmetic: int,
        weigh: Callable[[Floats], Floats],
        solution: Solution,
        convert: Callable[[float], float] = float,
        rules: Floats | None = None,
    ) -> None:
        self.arithmetic = arithmetic
        self.rules = weigh(grammar.probabilities) if rules is None else rules
        self.chains = solution.chain_first, solution.chain_heads, np.array(list(map(convert, solution.chains)), float)
        self.empty = np.array(list(map(convert, solution.empty)), float)
        self._lexicon = grammar.lexicon
        self._weigh = weigh
        self._leaves = 0, np.empty(0)

    def leaves(self, kinds: Indices) -> Leaves:
        lexicon = self._lexicon
        known, weights = self._leaves
        if known < len(lexicon.terminals):
            known, weights = self._leaves = len(lexicon.terminals), self._weigh(lexicon.probabilities)
        return kinds, lexicon.first, lexicon.symbols, weights


def logarithms(probabilities: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def _scores(probabilities: Floats) -> Floats:
    return np.maximum(logarithms(probabilities), _IMPOSSIBLE)


class Weighings:
    """The weights for each question, built when it is first asked. Get it through `grammar.derived(Weighings)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self.grammar = grammar.derived(BinaryGrammar)
        self._residues: dict[int, Weights] = {}

    @cached_property
    def ranking(self) -> Weights:
        grammar = self.grammar
        scores = _scores(grammar.probabilities)
        # A cycle must cost something, or the best tree could go round it for ever. Every cycle has a way out, so it
        # passes a head with several rules; only where one of these is all but certain does this change a score.
        heads = grammar.rules[:, HEAD]
        lexical = [entry.symbol for row in grammar.lexicon.entries.values() for entry in row]
        several = np.bincount(np.concatenate([heads, np.array(lexical, np.uint32)]))[heads] > 1
        scores[several] = np.minimum(scores[several], -_LEAST_COST)
        return Weights(grammar, MAX_PLUS, _scores, Solution.of(grammar, scores.tolist(), BEST), rules=scores)

    @cached_property
    def probability(self) -> Weights:
        return Weights(self.grammar, SUM_PRODUCT, np.copy, self._totals, math.exp)

    @cached_property
    def log_probability(self) -> Weights:
        return Weights(self.grammar, LOG_SUM, logarithms, self._totals)

    @cached_property
    def count(self) -> Weights:
        return Weights(self.grammar, SUM_PRODUCT, np.ones_like, self._counts, lambda n: min(n, sys.float_info.max))

    @cached_property
    def log_count(self) -> Weights:
        return Weights(self.grammar, LOG_SUM, np.zeros_like, self._counts, log)

    def count_modulo(self, prime: int) -> Weights:
        if prime not in self._residues:
            residues = Weights(
                self.grammar, prime, np.ones_like, self._counts, lambda n: n % prime if n < math.inf else 0
            )
            self._residues[prime] = residues
        return self._residues[prime]

    @cached_property
    def _totals(self) -> Solution:
        return Solution.of(self.grammar, logarithms(self.grammar.probabilities).tolist(), TOTAL)

    @cached_property
    def _counts(self) -> Solution:
        return Solution.of(self.grammar, [1] * len(self.grammar.rules), COUNT)
