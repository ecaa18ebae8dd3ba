"""Model selection: which of two finished hypotheses is better, whatever found them."""

import math
from typing import NamedTuple

from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.length import DescriptionLength, exact_length, overgeneration
from meta.grammar.learning.scoring.training import TrainingSet

_TIE_BREAK = 0.002


class Candidate(NamedTuple):
    hypothesis: Hypothesis
    length: DescriptionLength
    errors: int
    """Beyond those that noise excuses."""

    @classmethod
    def of(cls, hypothesis: Hypothesis, data: TrainingSet) -> "Candidate":
        """With its exact length, in which each example that it gets wrong is taken to have a wrong label."""
        rejected = hypothesis.derive(data.positive_text).rejected
        explained = data.explained_by(hypothesis)
        hypothesis = hypothesis.trained_on(explained.positive_text)
        length = exact_length(hypothesis, explained)
        per_token = length.data / max(explained.tokens, 1)
        surprises = _surprises(hypothesis, length, data, per_token)
        relabelled = len(explained.positive) + len(rejected) - len(data.positive)
        length = length._replace(
            grammar=length.grammar
            + weights.WRONG_POSITIVE * len(rejected)
            + weights.WRONG_NEGATIVE * (len(surprises) - relabelled)
            + sum(surprises),
            data=length.data + per_token * int(data.lengths[rejected].sum()),
        )
        missed = max(len(rejected) - data.tolerated(data.positive), 0)
        admitted = max(len(surprises) - data.tolerated(data.negative), 0)
        return cls(hypothesis, length, missed + admitted)

    def beyond(self, other: "Candidate", data: TrainingSet, scale: float, limit: float) -> float:
        """The evidence against the sentences that it has and the other lacks."""
        return overgeneration(self.hypothesis, self.length.weights, other.hypothesis, data, scale, limit)


def _surprises(hypothesis: Hypothesis, length: DescriptionLength, data: TrainingSet, per_token: float) -> list[float]:
    """For each accepted negative, how much more it costs than a positive as long.

    A sentence with the wrong label is as likely as any other. A near miss that slips through a rare rule is not.
    """
    logs = hypothesis.derive(data.negative_text, length.weights).log_weights
    surprises = []
    for size, log in zip(map(len, data.negative), logs.tolist(), strict=True):
        if log == -math.inf:
            continue
        total = length.totals[size] if size < len(length.totals) else 0
        excess = math.log(total) - log - per_token * size if total > 0 else 0
        surprises.append(min(max(excess, 0), weights.WRONG_NEGATIVE_SURPRISE))
    return surprises


def advantage(one: Candidate, other: Candidate, data: TrainingSet) -> float:
    """By how many nats the one is better.

    Where their languages are close, only the sentences in which they differ count, and not how well each mimics the
    examples' frequencies.
    """
    if one.errors != other.errors:
        return math.copysign(math.inf, other.errors - one.errors)
    saving = other.length.grammar - one.length.grammar
    if saving < 0:
        return -advantage(other, one, data)
    loss = one.length.data - other.length.data
    # Among many attempts, a hypothesis that is too wide would sooner or later win by a lucky measurement.
    scale = max(saving / 3, weights.FINEST_EVIDENCE)
    margin = weights.DECISIVE_SAVING * abs(one.length.data) + 3 * scale
    if abs(loss - saving) < margin and (saving or loss):
        limit = weights.COMPARABLE * len(data.positive)
        lets_in = one.beyond(other, data, scale, limit)
        keeps_out = other.beyond(one, data, scale, limit)
        if lets_in + keeps_out < math.inf:
            return saving - (lets_in - keeps_out) - _TIE_BREAK * loss
    return saving - loss


def same_language(one: Candidate, other: Candidate, data: TrainingSet) -> bool:
    """As far as drawing sentences like the examples can tell."""
    scale = 2 * weights.FINEST_EVIDENCE
    return not one.beyond(other, data, scale, 0) and not other.beyond(one, data, scale, 0)
