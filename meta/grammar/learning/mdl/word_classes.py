"""Distributional word classes (Clark 2000), by Bayesian agglomerative clustering (Heller and Ghahramani 2005)."""

import math
from collections.abc import Sequence

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import Floats, Longs
from meta.grammar.learning.hypotheses.hypothesis import pack
from meta.grammar.learning.scoring.punctuation import commonest_words

_OFFSETS = 1, -1, 2, -2, 3, -3
_CONCENTRATION = 2.0


def word_classes(sentences: Sequence[str], most_absent: float, least_odds: float) -> list[str]:
    """Each class of several words.

    Two classes join if their next neighbours make it likely that they behave alike, unless one of them never stands
    near some word, or in a sentence that starts with it, where it was expected more than `most_absent` times. Likely
    means log odds above `least_odds`.
    """
    text = pack(["", *sentences])
    common = [0, *commonest_words(text)]
    classes = list(map(chr, common))
    size = len(classes) + 1  # the last is for all rarer words
    index = np.full(text.max() + 1, size - 1)
    index[common] = range(len(common))
    words = index[text]
    while True:
        odds = []
        for context in _contexts(words):
            table = np.bincount(words * size + context, minlength=size * size).reshape(size, size)
            odds.append(_odds_alike(table.astype(np.float64), float(most_absent)))
        left, right, *further = odds
        alike = np.where(np.isinf(sum(further)), -math.inf, left + right)[1:-1, 1:-1]
        best = alike.argmax(axis=1).tolist() if len(alike) else []
        mutual = [(a, b) for a, b in enumerate(best) if a < b and best[b] == a]
        joined = [(a + 1, b + 1) for a, b in mutual if alike[a, b] > least_odds]
        if not joined:
            return [members for members in classes if len(members) > 1]
        for kept, dropped in joined:
            words[words == dropped] = kept
            classes[kept] += classes[dropped]
            classes[dropped] = ""


def _contexts(words: Longs) -> list[Longs]:
    """For each token, the word at each offset within its sentence, and the sentence's first word. Otherwise 0."""
    sentence = np.cumsum(words == 0)
    near = [np.where(np.roll(sentence, way) == sentence, np.roll(words, way), 0) for way in _OFFSETS]
    firsts = np.flatnonzero(words == 0)[:-1] + 1
    openings = np.append(firsts, 0)[sentence - 1]
    openings[firsts] = 0
    return [*near, words[openings]]


@kernel
def _odds_alike(counts: Floats, most_absent: float) -> Floats:
    """For each two rows, the log odds that one distribution made both, under a Dirichlet prior about the average."""
    size = len(counts)
    rows, prior, odds, total = np.zeros(size), np.zeros(size), np.zeros((size, size)), 0.0
    for row in range(size):
        for column in range(size):
            rows[row] += counts[row, column]
            prior[column] += counts[row, column] * _CONCENTRATION
            total += counts[row, column]
    for one in range(size):
        for other in range(one + 1):
            log_odds = -math.inf
            if one != other and rows[one] and rows[other]:
                log_odds = -_pooling(rows[one], rows[other], _CONCENTRATION)
                for column in range(size):
                    if counts[one, column] and counts[other, column]:
                        log_odds += _pooling(counts[one, column], counts[other, column], prior[column] / total)
                    elif counts[one, column] or counts[other, column]:
                        row = one if counts[one, column] else other
                        if counts[row, column] * math.log((rows[one] + rows[other]) / rows[row]) > most_absent:
                            log_odds = -math.inf
            odds[one, other] = odds[other, one] = log_odds
    return odds


@kernel
def _pooling(one: float, other: float, prior: float) -> float:
    return math.lgamma(one + other + prior) + math.lgamma(prior) - math.lgamma(one + prior) - math.lgamma(other + prior)
