"""Morphemes from a plain word list: a hidden Markov model of prefixes, stems and suffixes, fitted by EM.

Each word is explained by the other words alone, or it would be its own best morpheme. As in Liang and Klein (2009),
long affixes pay a penalty, without which a common run of suffixes counts as one.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.sequences import grouped

Array: TypeAlias = NDArray[Any]

_PREFIX, _STEM, _SUFFIX, _EDGE = range(4)
_FIRST_TRANSITIONS = np.array([[0.1, 0.9, 0, 0], [0, 0, 0.8, 0.2], [0, 0, 0.4, 0.6], [0.3, 0.7, 0, 0]])
_ROUNDS = 7
_NOVELTY = np.array([0.001, 0.4, 0.001])
"""For each class, the probability that a morpheme is spelled out anew."""
_AFFIX_PENALTY, _FIRST_STEM_PENALTY, _STEM_PENALTY = 0.3, 0.2, 0.03
"""Times the square of the length."""
_SHORT_STEM_PENALTY = 4.0
"""For each letter that a stem has less than three."""
_SUFFIX_BONUS = 0.7
_STOP = 0.2
_LEAST_CUT_PROBABILITY = 0.35
_MAX_LENGTH, _MAX_WORDS = 40, 60_000


class _Spelling:
    """A bigram model of letters, for new morphemes."""

    def __init__(self, words: Sequence[str]) -> None:
        letters, firsts = Counter("".join(words)), Counter("".join(word[:-1] for word in words))
        pairs = Counter(itertools.chain.from_iterable(map(itertools.pairwise, words)))
        self._first = {letter: math.log(count / letters.total()) for letter, count in letters.items()}
        self._next = {pair: math.log(count / firsts[pair[0]]) for pair, count in pairs.items()}

    def of_stretches(self, words: Sequence[str], starts: Array, ends: Array) -> Array:
        first = np.array([list(map(self._first.__getitem__, word)) for word in words]).T
        following = np.array([[0, *map(self._next.__getitem__, itertools.pairwise(word))] for word in words])
        sums = following.cumsum(axis=1).T
        lengths = _STOP * (1 - _STOP) ** (ends - starts)
        return np.asarray(np.exp(first[starts] + sums[ends - 1] - sums[starts]) * lengths[:, None])


class _Group:
    """The words of one length. The arrays run over stretches of letters, words and classes."""

    def __init__(self, words: Sequence[str], numbers: dict[str, int], spelling: _Spelling) -> None:
        self.words, self.length = words, len(words[0])
        self.starts, self.ends = np.triu_indices(self.length + 1, 1)
        spans = list(zip(self.starts.tolist(), self.ends.tolist(), strict=True))
        self.morphemes = np.array([[numbers[word[start:end]] for word in words] for start, end in spans], np.int32)
        self.spelled = spelling.of_stretches(words, self.starts, self.ends)[..., None]
        self.shares = np.zeros((*self.morphemes.shape, _EDGE))
        self.explain(self.priors(0) * np.ones_like(self.shares), _FIRST_TRANSITIONS)

    def priors(self, progress: float) -> Array:
        """Stems start short and may grow, since one that holds an affix never lets go of it."""
        lengths = (self.ends - self.starts)[:, None]
        stem_penalty = _FIRST_STEM_PENALTY + progress * (_STEM_PENALTY - _FIRST_STEM_PENALTY)
        penalties = np.array([_AFFIX_PENALTY, stem_penalty, _AFFIX_PENALTY]) * lengths**2.0
        penalties[:, _STEM] += _SHORT_STEM_PENALTY * np.maximum(3 - lengths[:, 0], 0)
        penalties[:, _SUFFIX] -= _SUFFIX_BONUS
        return np.asarray(np.exp(-penalties)[:, None])

    def emissions(self, counts: Array, progress: float) -> Array:
        others = (counts[self.morphemes] - self.shares).clip(0) / (counts.sum(axis=0) + 1)
        return np.asarray(self.priors(progress) * (others * (1 - _NOVELTY) + self.spelled * _NOVELTY))

    def explain(self, emissions: Array, transitions: Array) -> Array:
        """Find each stretch's probability of being a morpheme of each class. Returns the expected transitions."""
        shape = self.length + 1, len(self.words), _EDGE + 1
        ended, starting = np.zeros(shape), np.zeros(shape)
        ended[0, :, _EDGE] = starting[-1, :, _EDGE] = 1
        before, after = ended @ transitions, starting @ transitions.T
        for end in range(1, self.length + 1):
            spans = self.ends == end
            ended[end, :, :_EDGE] = (before[:end, :, :_EDGE] * emissions[spans]).sum(axis=0)
            before[end] = ended[end] @ transitions
        for start in reversed(range(self.length)):
            spans = self.starts == start
            starting[start, :, :_EDGE] = (after[start + 1 :, :, :_EDGE] * emissions[spans]).sum(axis=0)
            after[start] = starting[start] @ transitions.T
        total = before[-1, :, _EDGE, None] + 1e-300
        self.shares = before[self.starts, :, :_EDGE] * emissions * after[self.ends, :, :_EDGE] / total
        return np.asarray((ended / total).reshape(-1, _EDGE + 1).T @ starting.reshape(-1, _EDGE + 1) * transitions)

    def segmentations(self) -> list[list[str]]:
        shares = self.shares.sum(axis=2)
        probabilities = np.array([shares[self.ends == end].sum(axis=0) for end in range(1, self.length + 1)])
        cuts = probabilities > _LEAST_CUT_PROBABILITY
        cuts[-1] = True
        ends = ([0, *(np.flatnonzero(own) + 1).tolist()] for own in cuts.T)
        return [[word[a:b] for a, b in itertools.pairwise(own)] for word, own in zip(self.words, ends, strict=True)]


def induce(words: Sequence[str], seed: int) -> dict[str, list[str]]:
    """The morphemes of distinct words. Very long ones are passed over, and of very many a sample is taken."""
    words = [word for word in words if len(word) <= _MAX_LENGTH]
    words = [words[at] for at in np.sort(np.random.default_rng(seed).permutation(len(words))[:_MAX_WORDS])]
    numbers: dict[str, int] = defaultdict(itertools.count().__next__)
    spelling = _Spelling(words)
    groups = [_Group(found, numbers, spelling) for found in grouped(words, len).values()]
    transitions = _FIRST_TRANSITIONS
    for progress in np.linspace(0, 1.3, _ROUNDS).clip(max=1):
        counts = np.zeros((len(numbers), _EDGE))
        for group, kind in itertools.product(groups, range(_EDGE)):
            counts[:, kind] += np.bincount(group.morphemes.ravel(), group.shares[..., kind].ravel(), len(numbers))
        seen = sum(
            (group.explain(group.emissions(counts, progress), transitions) for group in groups), _FIRST_TRANSITIONS
        )
        transitions = seen / seen.sum(axis=1, keepdims=True)
    return {word: found for group in groups for word, found in zip(group.words, group.segmentations(), strict=True)}
