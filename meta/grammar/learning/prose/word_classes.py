"""Word classes as the states of a hidden Markov model, trained by Baum-Welch from clusters of the words' contexts."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import Floats, Integers
from meta.grammar.parsing.training.dense import Array

_CONTEXT_WORDS = 300
_DIMENSIONS = 40
_ITERATIONS = 25


class MarkovModel(NamedTuple):
    """Expected counts. The last state, and the last kind of token, are the edge between sentences."""

    transitions: Floats
    emissions: Floats
    """By kind of token and state."""

    def states(self, text: Integers) -> Array:
        """The probability of each state at each token."""
        forward, backward, _ = _forward_backward(text, *self._probabilities())
        return np.asarray(forward * backward)

    def reestimated(self, text: Integers) -> "MarkovModel":
        transitions, emissions = self._probabilities()
        forward, backward, ahead = _forward_backward(text, transitions, emissions)
        counts = np.array([np.bincount(text, column, len(emissions)) for column in (forward * backward).T], float).T
        counts[:-1, :-1] += 1e-3
        return MarkovModel(transitions * (forward[:-1].T @ ahead[1:]).astype(float) + 0.1, counts)

    def _probabilities(self) -> tuple[Array, Array]:
        transitions = self.transitions / self.transitions.sum(axis=1, keepdims=True)
        emissions = self.emissions / self.emissions.sum(axis=0)
        return np.ascontiguousarray(transitions, np.float32), np.ascontiguousarray(emissions, np.float32)


def joined(sentences: Sequence[Sequence[int]], edge: int) -> Integers:
    return np.array([edge, *(kind for sentence in sentences for kind in (*sentence, edge))], np.int64)


def markov_models(text: Integers, sizes: Sequence[int], seed: int) -> list[MarkovModel]:
    """One with so many states for each size. The text begins with the edge, which is its highest kind."""
    from sklearn.cluster import KMeans

    edge = int(text[0])
    counts = np.asarray(np.bincount(text) + 1e-3, np.float64)
    vectors = np.hstack([_embedding(text, counts), _embedding(text[::-1], counts)])[:edge]
    models = []
    for wanted in sizes:
        size = min(wanted, len(np.unique(vectors.round(4), axis=0)))
        clusters = KMeans(size, n_init=2, random_state=seed).fit(vectors, sample_weight=counts[:edge]).labels_
        shares = np.zeros((edge + 1, size + 1))
        shares[:edge, :size] = 0.1 / size
        shares[np.arange(edge + 1), np.append(clusters, size)] += 1
        model = MarkovModel(shares[text[:-1]].T @ shares[text[1:]] + 0.1, shares * counts[:, None])
        for _ in range(_ITERATIONS):
            model = model.reestimated(text)
        models.append(model)
    return models


def _embedding(text: Integers, counts: Floats) -> Floats:
    """Each kind as a unit vector, by the frequent words that follow it."""
    ranks = np.argsort(np.argsort(-counts, kind="stable")).clip(max=_CONTEXT_WORDS)
    following = np.zeros((len(counts), _CONTEXT_WORDS + 1))
    np.add.at(following, (text[:-1], ranks[text[1:]]), 1)
    left, strengths, _ = np.linalg.svd(np.sqrt(following[:, :-1]), full_matrices=False)
    vectors = (left * strengths)[:, :_DIMENSIONS]
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9))


@kernel(fastmath=True)
def _forward_backward(text: Integers, transitions: Array, emissions: Array) -> tuple[Array, Array, Array]:
    """Scaled so that the first two multiply to the posterior. The third is the second with its token's emission."""
    size = len(transitions)
    forward, backward = np.zeros((len(text), size), np.float32), np.zeros((len(text), size), np.float32)
    ahead, totals = np.zeros((len(text), size), np.float32), np.zeros(len(text), np.float32)
    forward[0, -1] = backward[-1, -1] = 1
    for at in range(1, len(text)):
        for before in range(size):
            share = forward[at - 1, before]
            if share > 1e-6:
                for state in range(size):
                    forward[at, state] += share * transitions[before, state]
        for state in range(size):
            forward[at, state] *= emissions[text[at], state]
            totals[at] += forward[at, state]
        for state in range(size):
            forward[at, state] /= totals[at]
    for at in range(len(text) - 1, 0, -1):
        for state in range(size):
            ahead[at, state] = emissions[text[at], state] * backward[at, state] / totals[at]
        for before in range(size):
            total = np.float32(0)
            for state in range(size):
                total += transitions[before, state] * ahead[at, state]
            backward[at - 1, before] = total
    return forward, backward, ahead
