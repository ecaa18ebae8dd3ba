"""Drawing sentences of an exact length, from the total weight of each symbol's derivations of each length.

This is the recursive method of Hickey and Cohen (1983), "Uniform random generation of strings in a context-free
language", on the Chomsky normal form, with logarithms of weights in place of counts.
"""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from random import Random
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from meta.core.errors import MetaError
from meta.grammar.analysis.tokens import Leaf, leaf
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.transforms.cleanup import probability
from meta.grammar.transforms.cnf import to_cnf
from meta.grammar.transforms.semirings import log

Option = TypeVar("Option")
Lottery = tuple[list[Option], list[float]]
"""Options, and the upper end of each one's share of the numbers from 0 to 1."""

_MAX_WORK = 3e9
_LONGEST_KEPT = 150
"""Lotteries among the splits of longer phrases would take too much memory to keep."""


def without_probabilities(grammar: Grammar[Any]) -> Grammar[Any]:
    if not grammar.is_probabilistic:
        return grammar
    return grammar.replace(rules=[ProductionRule(rule.head, rule.tail) for rule in grammar.rules])


class LengthTable:
    """Weights are probabilities if the grammar has them, and otherwise numbers of derivations."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        normal = to_cnf(grammar)
        number = {symbol: index for index, symbol in enumerate(normal.nonterminals)}
        (self._start,) = (number[start] for start in normal.starts)
        self._words: dict[int, list[tuple[Leaf, float]]] = defaultdict(list)
        self._weights = np.full((2, len(number)), -np.inf)  # by length and symbol
        pairs: dict[tuple[int, ...], int] = {}
        binary = []
        for rule in normal.rules:
            head, weight = number[rule.left], log(probability(rule))
            if len(rule.tail) == 2:
                binary.append((head, pairs.setdefault(tuple(map(number.__getitem__, rule.tail)), len(pairs)), weight))
            elif rule.tail:
                self._words[head].append((leaf(rule.tail[0]), weight))
            else:
                self._weights[0, head] = weight
        for head, words in self._words.items():
            self._weights[1, head] = np.logaddexp.reduce([weight for _, weight in words])

        columns = np.array(sorted(binary)).reshape(-1, 3).T
        heads, self._rule_pairs, self._rule_weights = columns[0].astype(int), columns[1].astype(int), columns[2]
        self._first_rule = np.searchsorted(heads, np.arange(len(number) + 1))
        self._phrasal = np.unique(heads)
        self._pairs = list(pairs)
        self._left, self._right = np.array(self._pairs, int).reshape(-1, 2).T
        # Where one of a pair is always a single token, there is only one place to split.
        self._short_left, self._short_right = (~np.isin(side, heads) for side in (self._left, self._right))
        self._fixed_split: list[int] = np.where(self._short_left, 1, np.where(self._short_right, -1, 0)).tolist()
        self._free = np.flatnonzero(~self._short_left & ~self._short_right)
        self._pair_weights = [np.empty(0), np.empty(0)]  # by length and pair
        self._lotteries: list[dict[tuple[int, int], Lottery[Any]]] = [{}, {}]  # by whether rules count alike

    def reach(self, work: float = _MAX_WORK) -> int:
        """The greatest length to which the table grows within so many operations."""
        return int(min(math.sqrt(2 * work / (len(self._free) + 1)), work / 30 / (len(self._rule_pairs) + 1)))

    def log_weights(self, lengths: Sequence[int]) -> list[float]:
        """The weight of all sentences of each length: minus infinity where there are none."""
        self._extend(max(lengths, default=0))
        return list(self._weights[list(lengths), self._start].tolist())

    def _extend(self, longest: int) -> None:
        done = len(self._pair_weights)
        if longest < done:
            return
        if longest > self.reach():
            raise MetaError(
                f"sentences of {longest} tokens are too long for so large a grammar", "Ask for shorter ones."
            )
        weights = np.vstack([self._weights, np.full((longest + 1 - done, self._weights.shape[1]), -np.inf)])
        pair_weights = []
        left, right = (weights[:, side[self._free]] for side in (self._left, self._right))
        for length in range(done, longest + 1):
            pairs = np.where(
                self._short_left,
                weights[1, self._left] + weights[length - 1, self._right],
                weights[length - 1, self._left] + weights[1, self._right],
            )
            pairs[self._free] = _log_sum(left[1:length] + right[length - 1 : 0 : -1])
            pair_weights.append(pairs)
            rules = pairs[self._rule_pairs] + self._rule_weights
            weights[length, self._phrasal] = np.logaddexp.reduceat(rules, self._first_rule[self._phrasal])
            left[length], right[length] = (weights[length, side[self._free]] for side in (self._left, self._right))
        self._weights = weights
        self._pair_weights[done:] = pair_weights

    def draw(self, length: int, random: Random, even: bool = False) -> list[Leaf]:
        """A sentence of a length that has a weight. If `even`, all rules and splits that fit are equally likely."""
        lotteries, uniform, pairs, fixed_split = self._lotteries[even], random.random, self._pairs, self._fixed_split
        leaves: list[Leaf] = []
        pending = [(self._start, length)] if length else []
        while pending:
            symbol, length = task = pending.pop()
            options, bounds = lotteries.get(task) or self._lottery(symbol, length, even)
            chosen = options[bisect(bounds, uniform())]
            if length == 1:
                leaves.append(chosen)
                continue
            if not (split := fixed_split[chosen] % length):
                options, bounds = lotteries.get((~chosen, length)) or self._lottery(~chosen, length, even)
                split = options[bisect(bounds, uniform())]
            left, right = pairs[chosen]
            pending += (right, length - split), (left, split)
        return leaves

    def _lottery(self, subject: int, length: int, even: bool) -> Lottery[Any]:
        """Among a symbol's rules or, for the complement of a pair's number, its splits."""
        options: Any
        if subject < 0:
            left, right = self._pairs[~subject]
            options = np.arange(1, length)
            weights = self._weights[1:length, left] + self._weights[length - 1 : 0 : -1, right]
        elif length == 1:
            words, word_weights = zip(*self._words[subject], strict=True)
            options, weights = np.array(words, object), np.array(word_weights)
        else:
            rules = slice(*self._first_rule[subject : subject + 2])
            options = self._rule_pairs[rules]
            weights = self._pair_weights[length][options] + self._rule_weights[rules]
        possible = weights > -np.inf
        ends = np.cumsum(possible[possible] if even else np.exp(weights[possible] - weights.max()))
        lottery = options[possible].tolist(), (ends / ends[-1]).tolist()
        if subject >= 0 or length <= _LONGEST_KEPT:
            self._lotteries[even][subject, length] = lottery
        return lottery


def _log_sum(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """`np.logaddexp.reduce`, several times faster."""
    top = rows.max(axis=0)
    shifted = np.maximum(rows - np.maximum(top, -1e300), -100)
    return np.asarray(top + np.log(np.exp(shifted).sum(axis=0)))
