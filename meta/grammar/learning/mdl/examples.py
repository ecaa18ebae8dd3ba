"""A sample as the search reads it, and the price of a draft on it."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.mdl import lengths, tariff
from meta.grammar.learning.mdl.brackets import bracket_depths, word_marks
from meta.grammar.learning.mdl.chart import Floats, Ints
from meta.grammar.learning.mdl.draft import Draft, pack
from meta.grammar.learning.mdl.neighbours import Neighbours
from meta.grammar.learning.mdl.writing import traits

LONG = 48
"""Sentences that are drawn to look for faults need be no longer than this."""
_LONGEST_CONDITIONED = 100
"""Longer sentences are scored without regard to their length, which costs time and matters little for them."""
_MAX_FOR_MISSING = 10.0
_SHORT_TOKENS = 800
_STRANGERS = 8
_RARE = 0.008
_FEWEST_TRIALS, _MAX_TRIALS = 150, 3000


class Price(NamedTuple):
    """In nats."""

    grammar: float
    """Of writing down the rules, their weights, and the examples' lengths."""
    data: float
    """Of writing down the examples with them."""
    size: float
    weights: Floats
    totals: Floats
    """The weight of all sentences of each length."""

    @property
    def total(self) -> float:
        return self.grammar + self.data


@dataclass(frozen=True)
class Examples:
    """Sentences as strings, a character for each token, the shortest first; and how drafts are priced on them."""

    start: str
    positive: list[str]
    negative: list[str]
    depths: NDArray[np.int64]
    """See `bracket_depths`."""
    marks: NDArray[np.int64]
    """See `word_marks`."""
    neighbours: Neighbours
    noise: float = 0.0
    longer: tuple[str, ...] = ()
    """Positives that are left for later. They already tell which words are alike, and which never meet."""
    thrift: float = 1.0
    """How dear a symbol is, as a multiple of what a plain code would spend on it."""
    doubt: float = 0.0
    """The share of the charge for missing short sentences that is waived."""
    plain: float = 0.0
    """The share of the plain prices in the `tariff`, and of the charge for `Neighbours`."""
    unbalanced: float = 0.0
    """What a rule with half a pair of brackets costs more than usual, in symbols."""

    @classmethod
    def of(cls, words: Sequence[str], positive: list[str], negative: list[str], noise: float = 0) -> "Examples":
        """`words` are what the characters from 1 on stand for."""
        start, depths = chr(len(words) + 1), bracket_depths(positive, words, noise)
        marks = word_marks(positive, words, depths)
        doubt = tariff.doubt(len(positive), len(negative))
        thrift = tariff.thrift(len(words), len(positive), doubt, noise)
        positive, negative = sorted(positive, key=len), sorted(negative, key=len)
        neighbours = Neighbours.of(positive, start)
        return cls(start, positive, negative, depths, marks, neighbours, noise, thrift=thrift, doubt=doubt)

    def translated(self, table: Mapping[int, str]) -> "Examples":
        sides = self.positive, self.negative, self.longer
        positive, negative, longer = ([sentence.translate(table) for sentence in side] for side in sides)
        neighbours = Neighbours.of(positive + longer, self.start)
        return self.but(positive=positive, negative=negative, longer=tuple(longer), neighbours=neighbours)

    def but(self, **changes: Any) -> "Examples":
        return replace(self, **changes)

    def only(self, indices: Iterable[int]) -> "Examples":
        return self.but(positive=[self.positive[index] for index in indices])

    def explained_by(self, draft: Draft) -> "Examples":
        """With the positives that the draft accepts.

        Where labels may be wrong, an accepted negative that is shorter than all of them joins them: a language's
        shortest sentence has none beside it to speak for it.
        """
        accepted = list(itertools.compress(self.positive, np.isfinite(draft.derive(self.positive_text).log_weights)))
        shorter = [s for s in self.negative if len(s) < len(accepted[0])] if self.noise and accepted else []
        admitted = list(itertools.compress(shorter, np.isfinite(draft.derive(pack(shorter)).log_weights)))
        return self if not admitted and len(accepted) == len(self.positive) else self.but(positive=admitted + accepted)

    def tolerated(self, sentences: list[str]) -> int:
        """How many of the positives, or of the negatives, may be labelled wrongly."""
        return math.ceil(1.5 * self.noise * min(len(sentences), 2 * len(self.positive) if self.negative else math.inf))

    @cached_property
    def positive_text(self) -> Ints:
        return pack(self.positive)

    @cached_property
    def negative_text(self) -> Ints:
        return pack(self.negative)

    @cached_property
    def lengths(self) -> Ints:
        return np.array(list(map(len, self.positive)), np.int32)

    @cached_property
    def histogram(self) -> Floats:
        return np.bincount(self.lengths[self.lengths <= _LONGEST_CONDITIONED], minlength=1).astype(np.float64)

    @cached_property
    def cost_without_grammar(self) -> float:
        """In nats, of the positives as words drawn one by one."""
        counts = np.bincount(self.positive_text)[1:]
        return float(counts @ np.log(counts.sum() / np.maximum(counts, 1)))

    @cached_property
    def symbol_price(self) -> float:
        return self.thrift * tariff.nonterminal_price(ord(self.start) - 1)

    @cached_property
    def _prices(self) -> Floats:
        return tariff.prices(self.plain, self.unbalanced)

    def price(self, draft: Draft, rounds: int = 0) -> Price:
        """From the draft's counts alone, so with one derivation for each example."""
        # Fitting would raise the weights without end for the sake of sentences that are not normalised.
        rounds *= not self.positive or len(self.positive[-1]) <= _LONGEST_CONDITIONED
        weights, totals, data, overhead = lengths.fit(draft.text, draft.counts, ord(self.start), self.histogram, rounds)
        size = float(traits(draft.text, draft.counts, self.depths, self.marks) @ self._prices)
        overhead += self.plain * self.neighbours.charge(draft) if self.plain else 0
        return Price(self.symbol_price * size + overhead, data, size, weights, totals)

    def careful_price(self, draft: Draft, rounds: int = 3) -> Price:
        """With fitted weights, and a charge for short sentences that the sample lacks."""
        price = self.price(draft, rounds)
        text, sizes, usual = self._shortest
        logs = draft.derive(text, price.weights).log_weights
        weights, counts = np.bincount(sizes, np.exp(logs)), np.bincount(sizes, np.isfinite(logs))
        present = np.flatnonzero(weights)
        shares = np.clip(weights[present] / price.totals[present], 1e-6, 1)
        missing = sum(map(_cost_of_missing, counts[present].tolist(), shares.tolist(), itertools.repeat(usual)))
        return price._replace(grammar=price.grammar + (1 - self.doubt) * missing)

    def exact_price(self, draft: Draft) -> Price:
        """The careful price, with every derivation of each example."""
        price = self.careful_price(draft, rounds=8)
        one_derivation = float(draft.counts @ np.log(np.maximum(price.weights, 1e-300)))
        every_derivation = float(draft.derive(self.positive_text, price.weights).log_weights.sum())
        return price._replace(data=price.data + one_derivation - every_derivation)

    def novelty(self, draft: Draft, weights: Floats, other: Draft, scale: float, limit: float = math.inf) -> float:
        """The evidence, in nats, that the draft's sentences outside the other's language are wrong.

        Were they right, a sample of this size would hold some, and it holds none. Unlike a difference in likelihood,
        this ignores how well each draft mimics which sentences are frequent. There are enough trials to measure
        evidence of the size of `scale`; any past `limit` counts as infinite.
        """
        count = len(self.positive)
        # A rare rule could let almost anything in and never be found out, so it is tried as if it were less rare.
        weights = weights * np.maximum(_RARE * count / np.maximum(draft.counts, 1), 1)
        trials = int(min(max(_STRANGERS * count / max(scale, 1), _FEWEST_TRIALS), _MAX_TRIALS))
        enough = min(math.ceil(trials * -math.expm1(-max(limit, 0) / count)) + 1, trials)
        chance, strangers = np.random.default_rng(1), 0
        for sizes in np.split(self.trial_lengths[:trials], [2 * trials // 5]):
            strangers += len(other.derive(draft.draw(weights, sizes, chance), None, enough - strangers).rejected)
            if strangers in (0, enough):
                break
        return math.inf if strangers == enough else -count * math.log1p(-strangers / trials)

    @cached_property
    def trial_lengths(self) -> Ints:
        """The examples' lengths, shuffled and repeated."""
        usual = np.minimum(self.lengths, np.int32(_LONGEST_CONDITIONED))
        return np.resize(np.random.default_rng(0).permutation(usual), _MAX_TRIALS)

    @cached_property
    def _shortest(self) -> tuple[Ints, Ints, float]:
        """The distinct sentences of the first few lengths, their lengths, and how many a length usually has."""
        count = int(self.histogram[np.cumsum(self.histogram * np.arange(len(self.histogram))) <= _SHORT_TOKENS].sum())
        sentences = list(dict.fromkeys(self.positive[:count]))
        if self.noise and count:  # a sentence that is there with the wrong label is not missing
            short = [sentence for sentence in self.negative[:_MAX_TRIALS] if len(sentence) <= len(sentences[-1])]
            sentences = list(dict.fromkeys(sentences + short))
        usual = float(np.median(self.histogram[self.histogram > 0])) if count else 0
        return pack(sentences), np.array(list(map(len, sentences)), np.int32), usual


def _cost_of_missing(count: float, share: float, usual: float) -> float:
    """In nats, for a length whose `count` examples have that share of its weight, over one where they have it all.

    A sample is a set, so its sentences are drawn without replacement. If they are not all, their number must be stated
    too, and it is a surprise if it is lower than usual.
    """
    possible = count / share
    without_replacement = math.lgamma(possible + 1) - math.lgamma(possible - count + 1) - math.lgamma(count + 1)
    with_replacement = count * math.log(possible / count)
    stating = max(min(possible - count, 1), (usual - count) * (1 - share))
    return min(without_replacement - with_replacement + stating, _MAX_FOR_MISSING)
