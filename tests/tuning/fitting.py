"""Fits the prior's feature weights, so that the true language wins among the hypotheses that the search finds.

The advantage of one hypothesis over another is linear in the weights. So each case is searched once, and the weights
then minimise a logistic loss on the margin of its best true hypothesis over its best wrong one.
"""

from typing import NamedTuple
from unittest import mock

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp

from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.mdl.population import Population
from meta.grammar.learning.scoring import features, weights
from meta.grammar.learning.scoring.candidates import Candidate, advantage, same_language
from meta.grammar.learning.scoring.length import feature_counts
from tests.tuning import yardstick

NAMES = list(weights.FEATURES)
CURRENT = np.array([fitted for _, fitted in weights.FEATURES.values()])
_COLUMNS = [getattr(features, name) for name in NAMES]
_TEMPERATURE = 2.0
_STIFFNESS = 1.0
"""How strongly the weights are held to the current ones."""
_FOLDS = 5


class Rivalry(NamedTuple):
    """The hypotheses of one case that fit its sample."""

    language: str
    is_true: np.ndarray
    deficits: np.ndarray
    """By how many nats each trails the target under the current weights."""
    slopes: np.ndarray
    """How that changes with each weight."""

    def margin(self, values, soft=False):
        scores = -(self.deficits + self.slopes @ (values - CURRENT)) / _TEMPERATURE
        best = logsumexp if soft else np.max
        return best(scores[self.is_true]) - best(scores[~self.is_true])


def rivalry(case, time_limit):
    """None if the search found no wrong hypothesis, or the sample lacks a word."""
    sample, target = case.sample(), case.target()
    alphabet = Alphabet(target.terminals)
    if set(alphabet.names) != set().union(*sample.positive):
        return None
    with mock.patch.object(Population, "_enter", autospec=True, side_effect=Population._enter) as entered:
        yardstick.learned(sample, "mdl", case.seed, time_limit)
    data = entered.call_args.args[0]._data
    found = {frozenset(h.rules): h for h in (call.args[1].candidate.hypothesis for call in entered.call_args_list)}
    truth = Candidate.of(alphabet.hypothesis(target), data)
    rivals = [Candidate.of(hypothesis, data) for hypothesis in found.values()]
    rivals = [truth, *(rival for rival in rivals if not rival.errors)]
    is_true = np.array([same_language(rival, truth, data) for rival in rivals])
    if is_true.all():
        return None
    deficits = np.array([advantage(truth, rival, data) for rival in rivals])
    counts = np.array([feature_counts(rival.hypothesis, data)[_COLUMNS] for rival in rivals])
    return Rivalry(case.language, is_true, deficits, data.prior.symbol_cost * (counts - counts[0]))


def fitted(rivalries):
    def loss(values):
        margins = np.array([rivalry.margin(values, soft=True) for rivalry in rivalries])
        return np.logaddexp(0, -margins).sum() + _STIFFNESS * np.square(values - CURRENT).sum()

    return minimize(loss, CURRENT, bounds=[(0, None)] * len(CURRENT)).x


def wins(rivalries, values):
    return sum(rivalry.margin(values) > 0 for rivalry in rivalries)


def cross_validated_wins(rivalries):
    """Each language is judged by weights that were fitted without it."""
    languages = sorted({rivalry.language for rivalry in rivalries})
    total = 0
    for held in (languages[fold::_FOLDS] for fold in range(_FOLDS)):
        values = fitted([rivalry for rivalry in rivalries if rivalry.language not in held])
        total += wins([rivalry for rivalry in rivalries if rivalry.language in held], values)
    return total


def report(rivalries):
    values = fitted(rivalries)
    print(f"{'feature':16} current fitted  wins without it")
    for at, name in enumerate(NAMES):
        without = np.where(np.arange(len(NAMES)) == at, 0, CURRENT)
        print(f"{name:16} {CURRENT[at]:7.2f} {values[at]:6.2f}  {wins(rivalries, without)}")
    plain = np.array([plain for plain, _ in weights.FEATURES.values()])
    print(
        f"Of {len(rivalries)} cases, the true language wins {wins(rivalries, CURRENT)} with the current weights, "
        f"{wins(rivalries, plain)} with the plain, {wins(rivalries, values)} with the fitted, "
        f"and {cross_validated_wins(rivalries)} with those fitted on other languages."
    )
