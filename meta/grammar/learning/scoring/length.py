"""The two-part description length of a hypothesis (Rissanen 1978), at three levels of care.

An example x costs -log w(x) / Z(|x|): it is coded given its length. The grammar's part holds the `prior`, the rules'
weights, and costs for what the grammar allows and the sample lacks.
"""

import math
from typing import NamedTuple

import numpy as np

from meta.grammar.learning.hypotheses import lengths
from meta.grammar.learning.hypotheses.chart import Floats
from meta.grammar.learning.hypotheses.hypothesis import TINY, Hypothesis
from meta.grammar.learning.scoring import features, weights
from meta.grammar.learning.scoring.training import LONGEST_CONDITIONED, MAX_TRIALS, TrainingSet

_FEW_ROUNDS, _MANY_ROUNDS = 3, 8
_FEWEST_TRIALS = 150
_HITS_NEEDED = 8
"""Evidence of the size that matters should show in so many drawn sentences."""


class DescriptionLength(NamedTuple):
    """In nats."""

    grammar: float
    """Of the rules, their weights, and the examples' lengths."""
    data: float
    """Of the examples, given those."""
    size: float
    """Of the rules alone, in symbols."""
    weights: Floats
    totals: Floats
    """Z: the weight of all sentences of each length."""

    @property
    def total(self) -> float:
        return self.grammar + self.data


def feature_counts(hypothesis: Hypothesis, data: TrainingSet) -> Floats:
    text, bounds, _ = hypothesis.layout
    return features.count(text, bounds, hypothesis.counts, *data.punctuation)


def description_length(hypothesis: Hypothesis, data: TrainingSet, rounds: int = 0) -> DescriptionLength:
    """From the rules' counts alone, without parsing. The weights get so many rounds of iterative scaling."""
    if rounds and data.positive and len(data.positive[-1]) > LONGEST_CONDITIONED:
        rounds = 0  # the weights would rise without end for the sake of sentences that are not normalised
    rule_weights, totals, of_examples, overhead, of_lengths = lengths.fit(
        *hypothesis.layout, hypothesis.counts, ord(data.start), data.histogram, rounds
    )
    prior = data.prior
    overhead += weights.MISSING_LENGTHS * of_lengths
    size = float(feature_counts(hypothesis, data) @ prior.feature_costs)
    return DescriptionLength(prior.symbol_cost * size + overhead, of_examples, size, rule_weights, totals)


def fitted_length(hypothesis: Hypothesis, data: TrainingSet, rounds: int = _FEW_ROUNDS) -> DescriptionLength:
    """With fitted weights, and a cost for the short sentences that the sample lacks."""
    length = description_length(hypothesis, data, rounds)
    text, sizes, usual = data.shortest
    derivations = hypothesis.derive(text, length.weights)
    masses = np.bincount(sizes, np.exp(derivations.log_weights))
    counts = np.bincount(sizes, derivations.verdicts)
    present = np.flatnonzero(masses)
    shares = np.clip(masses[present] / length.totals[present], 1e-6, 1)
    missing = 0.0
    for count, share in zip(counts[present].tolist(), shares.tolist(), strict=True):
        missing += _cost_of_missing(count, share, usual)
    return length._replace(grammar=length.grammar + data.prior.absence * missing)


def exact_length(hypothesis: Hypothesis, data: TrainingSet) -> DescriptionLength:
    """The fitted length, with each example's inside weight in place of its Viterbi derivation's."""
    length = fitted_length(hypothesis, data, _MANY_ROUNDS)
    viterbi = hypothesis.counts @ np.log(np.maximum(length.weights, TINY))
    inside = hypothesis.derive(data.positive_text, length.weights).log_weights.sum()
    return length._replace(data=float(length.data + viterbi - inside))


def _cost_of_missing(count: float, share: float, usual: float) -> float:
    """For a length whose `count` examples have that share of its weight, over one where they have it all.

    A sample is a set, so its sentences are drawn without replacement. If they are not all, their number must be stated
    too, and it is a surprise if it is lower than usual.
    """
    possible = count / share
    without_replacement = math.lgamma(possible + 1) - math.lgamma(possible - count + 1) - math.lgamma(count + 1)
    with_replacement = count * math.log(possible / count)
    stating = max(min(possible - count, 1), (usual - count) * (1 - share))
    return min(without_replacement - with_replacement + stating, weights.MISSING_SENTENCES)


def overgeneration(
    hypothesis: Hypothesis,
    rule_weights: Floats,
    other: Hypothesis,
    data: TrainingSet,
    scale: float,
    limit: float = math.inf,
) -> float:
    """The evidence, in nats, that the sentences of a hypothesis outside the other's language are wrong.

    This is the size principle (Tenenbaum 1999): if they have a share p of the weight, then n examples avoid them all
    with probability (1 - p)^n. Unlike a difference in likelihood, it ignores how well each hypothesis mimics which
    sentences are frequent. There are enough trials to measure evidence of the size of `scale`; any past `limit` counts
    as infinite.
    """
    count = len(data.positive)
    # A rare rule could let almost anything in and never be found out.
    boost = weights.RARE_RULE * count / np.maximum(hypothesis.counts, 1)
    rule_weights = rule_weights * np.maximum(boost, 1)
    wanted = _HITS_NEEDED * count / max(scale, 1)
    trials = int(min(max(wanted, _FEWEST_TRIALS), MAX_TRIALS))
    share_at_limit = -math.expm1(-max(limit, 0) / count)
    enough = min(math.ceil(trials * share_at_limit) + 1, trials)

    rng = np.random.default_rng(1)
    outside = 0
    # If a first part of the trials shows nothing, the rest is spared.
    for sizes in np.split(data.trial_lengths[:trials], [2 * trials // 5]):
        drawn = hypothesis.draw(rule_weights, sizes, rng)
        outside += len(other.derive(drawn, most_rejected=enough - outside).rejected)
        if outside in (0, enough):
            break
    return math.inf if outside == enough else -count * math.log1p(-outside / trials)
