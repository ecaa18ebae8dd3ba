"""Contrastive estimation (Smith and Eisner 2005) of a grammar in Chomsky normal form that has every rule.

Adam (Kingma and Ba 2015) works on the logarithms of the weights. A sentence is contrasted with all strings as long.
"""

import math
import random
from dataclasses import dataclass

import numpy as np

from meta.grammar.learning.contrastive import kernels
from meta.grammar.learning.contrastive.kernels import Singles
from meta.grammar.learning.hypotheses.chart import rule_bounds
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline

_LONGEST = 30
_BETAS = 0.7, 0.95
_LOWEST_LOG = -22.0
_LEAST_USE = 0.02


@dataclass(frozen=True)
class Dense:
    """Proposes a hypothesis to the search."""

    symbols: int = 24
    steps: int = 240
    batch: int = 24
    rate: float = 0.35
    decay: float = 0.02

    def __call__(self, data: TrainingSet, rng: random.Random, deadline: Deadline) -> Hypothesis | None:
        shortest = data.positive[: max(2 * len(data.positive) // 3, self.batch)]
        positive = [sentence for sentence in shortest if len(sentence) <= _LONGEST] or [shortest[0][:_LONGEST]]
        negative = data.negatives_under(len(positive[-1]) + 1)
        model = DenseModel(self.symbols, ord(data.start), np.random.default_rng(rng.getrandbits(62)))
        mean, square = np.zeros_like(model.logs), np.zeros_like(model.logs)
        for step in range(1, self.steps + 1):
            if deadline.expired:
                break
            slope = model.slope(_some(positive, self.batch, rng), _some(negative, self.batch // 2, rng))
            mean += (1 - _BETAS[0]) * (slope - mean)
            square += (1 - _BETAS[1]) * (slope * slope - square + 1e-20)
            rate = self.rate * math.sqrt(1 - _BETAS[1] ** step) / (1 - _BETAS[0] ** step)
            decay = self.decay if 3 * step > self.steps else 0
            model.logs += rate * mean / (np.sqrt(square) + 1e-6) - decay
            np.clip(model.logs, _LOWEST_LOG, -_LOWEST_LOG / 2, out=model.logs)
        return model.hypothesis(data, _some(positive, 4 * self.batch, rng))


def _some(sentences: list[str], most: int, rng: random.Random) -> list[str]:
    return rng.sample(sentences, min(len(sentences), most))


class DenseModel:
    """One table of log weights has a column for each head, and rows for pairs of symbols, tokens and the root."""

    def __init__(self, symbols: int, start: int, rng: np.random.Generator) -> None:
        self._symbols, self._wildcard, self._pairs = symbols, start, symbols * symbols
        self.logs: Singles = rng.standard_normal((self._pairs + start, symbols), np.float32)
        self.logs[: self._pairs] -= 2 * math.log(symbols)
        self.logs[self._pairs + 1 :] -= math.log(start - 1)

    def slope(self, positive: list[str], negative: list[str], normalised: bool = True) -> Singles:
        """Of the mean log likelihood, by each log weight. Without normalising, that is each rule's mean use."""
        weights = np.exp(self.logs)
        binary, root, words = weights[: self._pairs], weights[self._pairs], weights[self._pairs + 1 :]
        sentences = positive + negative
        sizes = np.array(list(map(len, sentences)))
        batch = pack([*sentences, chr(self._wildcard) * int(sizes.max())])
        number, places, firsts = kernels.substrings(batch, rule_bounds(batch), self._wildcard + 1)
        spans = [slice(*firsts[length : length + 2]) for length in range(len(firsts) - 1)]

        inside, pairs = (
            np.empty((len(places), self._symbols), np.float32),
            np.empty((len(places), self._pairs), np.float32),
        )
        scales, peaks, tokens = np.zeros(len(places)), np.empty(len(places), np.float32), batch[places[spans[1]]] - 1
        inside[spans[1]] = np.vstack([words, words.sum(axis=0)])[tokens]
        for length, span in enumerate(spans[1:], 1):
            if length > 1:
                kernels.join(length, int(span.start), number, places, inside, scales, pairs[span])
                np.matmul(pairs[span], binary, out=inside[span])
            kernels.rescale(inside[span], scales[span], peaks[span])

        begins = np.cumsum(sizes + 1)
        whole, anything = number[begins - sizes - 1, sizes], number[begins[-1], sizes]
        totals = inside @ root
        likelihood = np.log(totals[whole] / totals[anything]) + scales[whole] - scales[anything]
        # A negative is pushed down only while it is nearly as likely as a positive of its length would be.
        usual = likelihood[: len(positive)].sum() / sizes[: len(positive)].sum() * sizes
        pull = -0.25 * (1 + np.tanh((likelihood - usual + 4) / 2))
        pull[: len(positive)] = 1
        pulls = np.bincount(whole, pull, len(places)) - normalised * np.bincount(anything, pull, len(places))
        pulls = (pulls / totals / len(positive)).astype(np.float32)

        slopes, slope = np.outer(pulls, root), np.zeros_like(weights)
        for length, span in reversed(list(enumerate(spans))[2:]):
            slope[: self._pairs] += pairs[span].T @ (slopes[span] / peaks[span, None])
            np.matmul(slopes[span], binary.T, out=pairs[span])
            kernels.split(length, int(span.start), number, places, inside, scales, pairs[span], slopes)
        by_token = np.zeros((self._wildcard, self._symbols), np.float32)
        by_token[tokens] = slopes[spans[1]] / peaks[spans[1], None]
        slope[self._pairs], slope[self._pairs + 1 :] = pulls @ inside, by_token[:-1] + by_token[-1]
        slope *= weights
        return np.nan_to_num(slope, posinf=0, neginf=0).astype(np.float32, copy=False)

    def hypothesis(self, data: TrainingSet, sentences: list[str]) -> Hypothesis | None:
        """The rules that the examples' best trees use, of those that are used at all."""
        uses = self.slope(sentences, [], normalised=False) * len(sentences)
        rows, heads = np.nonzero(uses > _LEAST_USE)
        names = [chr(self._wildcard + 1 + symbol) for symbol in range(self._symbols)]

        def rule(row: int, head: int) -> str:
            if row < self._pairs:
                left, right = divmod(row, self._symbols)
                return names[head] + names[left] + names[right]
            if row == self._pairs:
                return data.start + names[head]
            return names[head] + chr(row - self._pairs)

        rules = list(map(rule, rows.tolist(), heads.tolist()))
        hypothesis = Hypothesis(data.start, rules, uses[rows, heads].astype(np.float64))
        short = pack(sentence for sentence in data.positive if len(sentence) <= _LONGEST)
        return hypothesis.trained_on(short, np.exp(self.logs[rows, heads], dtype=np.float64))
