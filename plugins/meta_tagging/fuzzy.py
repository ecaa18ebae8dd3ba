"""The paper's fuzzy tagger: memberships by max-product, and the roles with the largest centre of gravity.

The paper tries every sequence of roles. A centre of gravity is a ratio of two sums, so Dinkelbach's iteration over the
Viterbi search finds the same best sequence in a few passes.
"""

from typing import NamedTuple

import numpy as np
from pydantic import Field

from meta_tagging.batch import Array, Batch
from meta_tagging.kernels import viterbi
from meta_tagging.labelling import Labelling, LabellingStrategy
from meta_tagging.strategy import Decoder, Learned


class FuzzySentences(NamedTuple):
    """The centre of gravity of a sentence's roles is Σ μ·x / Σ μ, summed over its words."""

    batch: Batch
    memberships: Array
    """μ for each token and role; 0 where the role is impossible."""
    occurrences: Array
    """For each token and role, the part of x that does not depend on the role before."""
    transitions: Array
    """The other part, for each role before and role."""

    def centres(self, path: Array) -> Array:
        """The centre of gravity of each sentence, given each token's role."""
        tokens, before = np.arange(len(path)), self.batch.previous(path, -1)
        x = self.occurrences[tokens, path] + np.where(before < 0, 0, self.transitions[before, path])
        mu, firsts = self.memberships[tokens, path], self.batch.starts[:-1]
        return np.asarray(np.add.reduceat(mu * x, firsts) / np.add.reduceat(mu, firsts))

    def best(self) -> Array:
        """A path beats the centre c exactly if Σ μ·(x - c) > 0, and the Viterbi search maximises that sum."""
        mu, sentence_of = self.memberships, self.batch.sentence_of
        path = mu.argmax(axis=1)
        centres = self.centres(path)
        while True:
            scores = np.where(mu > 0, mu * (self.occurrences - centres[sentence_of, None]), -np.inf)
            rival = viterbi(scores, self.transitions, self.batch.starts, mu)
            better = (rival_centres := self.centres(rival)) > centres
            if not better.any():
                return np.asarray(path)
            path, centres = np.where(better[sentence_of], rival, path), np.maximum(centres, rival_centres)


class FuzzyStrategy(LabellingStrategy):
    """A fuzzy tagger: max-product memberships, defuzzified by the centre of gravity."""

    cut: float = Field(0.5, ge=0, le=1)
    """A role is impossible for a word if its membership is below this share of the word's highest."""

    def decoder(self, learned: Learned) -> Decoder:
        fuzzify = Fuzzifier(self, learned)
        return lambda batch: fuzzify(batch).best()


class Fuzzifier:
    def __init__(self, strategy: FuzzyStrategy, learned: Learned) -> None:
        self._cut = strategy.cut
        self._model = Labelling(strategy, learned)

    def __call__(self, batch: Batch) -> FuzzySentences:
        model = self._model
        weights, in_types = model.weigh(batch)
        types = model.types_of(batch, in_types)
        if batch.types is None:
            # The max-product of two relations: words to types, and types to roles.
            related = np.zeros_like(weights)
            for degrees, roles in zip(_highest_is_one(in_types).T, model.of_type[:-1], strict=True):
                np.maximum(related, np.outer(degrees, roles), out=related)
            related = related[batch.tokens]
        else:
            related = model.of_type[types]
        memberships = _highest_is_one(weights[batch.tokens] + np.log(related if model.uses_own_type else model.prior))
        memberships[memberships < self._cut] = 0
        occurrences = np.zeros_like(memberships)
        occurrences[batch.starts[:-1]] = model.opening
        if model.uses_previous:
            occurrences += model.given_previous_type(batch, types)
        if model.uses_own_type:
            occurrences += model.of_type[types]
        return FuzzySentences(batch, memberships, occurrences, model.after_role * model.uses_previous)


def _highest_is_one(logarithms: Array) -> Array:
    return np.asarray(np.exp(logarithms - logarithms.max(axis=1, keepdims=True)))
