"""The training set: a sample as hypotheses read it, with the statistics that scoring needs."""

import itertools
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from meta.grammar.learning.hypotheses.chart import Floats, Ints
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.prior import Prior
from meta.grammar.learning.scoring.punctuation import Punctuation

LONG = 48
"""Sentences that are drawn to look for faults need be no longer than this."""
LONGEST_CONDITIONED = 100
"""Longer sentences are scored without regard to their length, which costs time and matters little for them."""
MAX_TRIALS = 3000
_SHORT_TOKENS = 800


@dataclass(frozen=True)
class TrainingSet:
    """Sentences as strings, a character for each token, the shortest first."""

    start: str
    positive: list[str]
    negative: list[str]
    punctuation: Punctuation
    prior: Prior
    noise: float = 0.0
    longer: tuple[str, ...] = ()
    """Positives that are left for later. They already tell which words are alike, and which never meet."""

    @classmethod
    def of(cls, words: Sequence[str], positive: list[str], negative: list[str], noise: float = 0) -> "TrainingSet":
        """`words` are what the characters from 1 on stand for."""
        return cls(
            chr(len(words) + 1),
            sorted(positive, key=len),
            sorted(negative, key=len),
            Punctuation.of(positive, words, noise),
            Prior.for_sample(len(words), len(positive), len(negative), noise),
            noise,
        )

    def but(self, **changes: Any) -> "TrainingSet":
        return replace(self, **changes)

    def with_prior(self, **changes: float) -> "TrainingSet":
        return self.but(prior=replace(self.prior, **changes))  # type: ignore[arg-type]

    def only(self, indices: Iterable[int]) -> "TrainingSet":
        return self.but(positive=self.positives_at(indices))

    def positives_at(self, indices: Iterable[int]) -> list[str]:
        return [self.positive[index] for index in indices]

    def translated(self, table: Mapping[int, str]) -> "TrainingSet":
        def translate(sentences: Iterable[str]) -> list[str]:
            return [sentence.translate(table) for sentence in sentences]

        return self.but(
            positive=translate(self.positive),
            negative=translate(self.negative),
            longer=tuple(translate(self.longer)),
        )

    def explained_by(self, hypothesis: Hypothesis) -> "TrainingSet":
        """With the positives that the hypothesis accepts.

        Where labels may be wrong, an accepted negative that is shorter than all of them joins them: a language's
        shortest sentence has none beside it to speak for it.
        """
        verdicts = hypothesis.derive(self.positive_text).verdicts
        accepted = list(itertools.compress(self.positive, verdicts))
        if self.noise and accepted:
            accepted = hypothesis.accepted(self.negatives_under(len(accepted[0]))) + accepted
        return self if accepted == self.positive else self.but(positive=accepted)

    def negatives_under(self, length: int) -> list[str]:
        return [sentence for sentence in self.negative if len(sentence) < length]

    def tolerated(self, sentences: list[str]) -> int:
        """How many of the positives, or of the negatives, may be labelled wrongly."""
        count = len(sentences)
        if self.negative:
            count = min(count, 2 * len(self.positive))
        return math.ceil(weights.NOISE_MARGIN * self.noise * count)

    @property
    def all_positive(self) -> tuple[str, ...]:
        return *self.positive, *self.longer

    @cached_property
    def positive_text(self) -> Ints:
        return pack(self.positive)

    @cached_property
    def negative_text(self) -> Ints:
        return pack(self.negative)

    @cached_property
    def lengths(self) -> Ints:
        return _lengths(self.positive)

    @property
    def tokens(self) -> int:
        return int(self.lengths.sum())

    def within(self, tokens: int) -> int:
        """How many of the first positives have fewer than so many tokens together."""
        return int(self.lengths.cumsum().searchsorted(tokens))

    @property
    def longest_trial(self) -> int:
        return min(len(self.positive[-1]), LONG)

    @cached_property
    def histogram(self) -> Floats:
        conditioned = self.lengths[self.lengths <= LONGEST_CONDITIONED]
        return np.bincount(conditioned, minlength=1).astype(np.float64)

    @cached_property
    def unigram_cost(self) -> float:
        """In nats, of the positives as words drawn one by one."""
        counts = np.bincount(self.positive_text)[1:]
        return float(counts @ np.log(counts.sum() / np.maximum(counts, 1)))

    @cached_property
    def trial_lengths(self) -> Ints:
        """The examples' lengths, shuffled and repeated."""
        usual = np.minimum(self.lengths, np.int32(LONGEST_CONDITIONED))
        return np.resize(np.random.default_rng(0).permutation(usual), MAX_TRIALS)

    @cached_property
    def shortest(self) -> tuple[Ints, Ints, float]:
        """The distinct sentences of the first few lengths, their lengths, and how many a length usually has."""
        histogram = self.histogram
        tokens_so_far = np.cumsum(histogram * np.arange(len(histogram)))
        sentences = self.positive[: int(histogram[tokens_so_far <= _SHORT_TOKENS].sum())]
        usual = float(np.median(histogram[histogram > 0])) if sentences else 0
        if self.noise and sentences:  # a sentence that is there with the wrong label is not missing
            sentences += self.negatives_under(len(sentences[-1]) + 1)[:MAX_TRIALS]
        distinct = list(dict.fromkeys(sentences))
        return pack(distinct), _lengths(distinct), usual


def _lengths(sentences: list[str]) -> Ints:
    return np.array(list(map(len, sentences)), np.int32)
