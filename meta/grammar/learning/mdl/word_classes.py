"""Classes of words that have the same neighbours, by Bayesian agglomerative clustering."""

import math
from collections.abc import Sequence

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.mdl.chart import Floats
from meta.grammar.learning.mdl.draft import pack

_MAX_WORDS = 200
_OFFSETS = 1, -1, 2, -2, 3, -3
_CONCENTRATION = 2.0


def word_classes(sentences: Sequence[str], most_absent: float, least_odds: float) -> list[str]:
    """Each class of several words.

    Two classes join if their next neighbours make it likely that they behave alike, unless one of them never stands
    near some word, or in a sentence that starts with it, where it was expected more than `most_absent` times. Likely
    means log odds above `least_odds`.
    """
    text = pack(["", *sentences])
    frequent = np.argsort(-np.bincount(text[text > 0], minlength=1), kind="stable")[:_MAX_WORDS]
    classes = ["", *(chr(word) for word in frequent.tolist() if word)]
    size = len(classes) + 1
    index = np.full(text.max() + 1, size - 1)
    index[[0, *map(ord, classes[1:])]] = range(len(classes))
    words, sentence = index[text], np.cumsum(text == 0)
    openings = np.append(np.flatnonzero(text == 0)[:-1] + 1, 0)[sentence - 1]
    openings[openings == np.arange(len(text))] = 0
    while True:
        near = [np.where(np.roll(sentence, way) == sentence, np.roll(words, way), 0) for way in _OFFSETS]
        tables = (np.bincount(words * size + other, minlength=size * size) for other in [*near, words[openings]])
        left, right, *further = (
            _odds_alike(table.reshape(size, size).astype(np.float64), most_absent) for table in tables
        )
        odds = np.where(np.isinf(sum(further)), -math.inf, left + right)[1:-1, 1:-1]
        best = odds.argmax(axis=1).tolist() if len(odds) else []
        joined = [(a + 1, b + 1) for a, b in enumerate(best) if a < b and best[b] == a and odds[a, b] > least_odds]
        if not joined:
            return [members for members in classes if len(members) > 1]
        for kept, dropped in joined:
            words[words == dropped] = kept
            classes[kept], classes[dropped] = classes[kept] + classes[dropped], ""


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
