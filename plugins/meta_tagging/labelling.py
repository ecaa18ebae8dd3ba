"""The three labellings that the HMM and the fuzzy tagger share.

They follow the paper on fuzzy morphology for the roles of Persian words, whose equations were rebuilt from its prose;
docs/tagging-methods.md says what was filled in.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from meta_tagging.batch import Array, Batch, looked_up, numbered, tally
from meta_tagging.strategy import Learned, TagStrategy, Training
from meta_tagging.weights import WordWeights, count_weights

_SMOOTHING = 5.0


class LabellingStrategy(TagStrategy):
    labelling: Literal["unigram", "bigram", "combined"] = "combined"
    """What a role depends on: its word's type (unigram), the role and type before it (bigram), or all three."""
    letters: int | None = Field(None, ge=1, le=3)
    """The length of the letter n-grams that weigh a word; by default 1, 2 and 3 for the three labellings."""
    lexicon: bool = True
    """Also weigh a known word by its own counts. Without this, as in the paper, only its letters count."""

    @property
    def order(self) -> int:
        return self.letters or {"unigram": 1, "bigram": 2, "combined": 3}[self.labelling]

    def fit(self, training: Training) -> Learned:
        batch, tags, width = training.batch, training.tags, training.tag_count
        types = np.zeros_like(tags) if training.types is None else training.types
        kinds = int(types.max()) + 1
        arrays = {
            "after_role": tally(batch.previous(tags, width), tags, (width + 1, width)),
            "after_type": tally(batch.previous(types, kinds), tags, (kinds + 1, width)),
            "of_type": tally(types, tags, (kinds, width)),
            **count_weights(batch, tags, self.order, "roles"),
            **count_weights(batch, types, self.order, "types"),
        }
        return Learned({"words": batch.words}, arrays)


class Labelling:
    """The probabilities of roles, from the counts that were learned."""

    def __init__(self, strategy: LabellingStrategy, learned: Learned) -> None:
        self._strategy = strategy
        self._words = numbered(learned.record["words"])
        self._roles, self._types = (
            WordWeights(learned.arrays, name, strategy.order, len(self._words)) for name in ("roles", "types")
        )
        self.prior = self._roles.totals / self._roles.totals.sum()
        self.uses_own_type = strategy.labelling != "bigram"
        self.uses_previous = strategy.labelling != "unigram"
        # Each table ends in a row that holds the prior, which is what -1, an unknown type, finds.
        self.of_type, self.after_type, after_role = (
            self._shares(learned.arrays[name]) for name in ("of_type", "after_type", "after_role")
        )
        if not self.uses_previous:
            after_role[:] = self.prior
        self.after_role, self.opening = after_role[:-2], after_role[-2]

    def weigh(self, batch: Batch) -> tuple[Array, Array]:
        """For each distinct word, ln P(word | role) and ln P(word, type)."""
        known = looked_up(batch.words, self._words) if self._strategy.lexicon else None
        type_shares = self._types.totals / self._types.totals.sum()
        in_types = self._types.of(self._types.spelling(batch.words), known) + np.log(type_shares)
        guess = self._roles.spelling(batch.words)
        if known is not None and len(type_shares) > 1:
            # A word may take a role that it never had, if its type does.
            top = in_types.max(axis=1, keepdims=True)
            through_types = top + np.log(np.exp(in_types - top) @ self.of_type[:-1] / self.prior)
            guess = np.logaddexp(guess, through_types) - np.log(2)
        return self._roles.of(guess, known), in_types

    def types_of(self, batch: Batch, in_types: Array) -> Array:
        """Each token's type: the one given, or else its word's likeliest."""
        return np.asarray(in_types.argmax(axis=1)[batch.tokens] if batch.types is None else batch.types)

    def given_previous_type(self, batch: Batch, types: Array) -> Array:
        """P(role | the type of the word before) for each token."""
        return np.asarray(self.after_type[batch.previous(types, -2)])

    def _shares(self, counts: Array) -> Array:
        smoothed = np.pad(counts, ((0, 1), (0, 0))) + _SMOOTHING * self.prior
        return np.asarray(smoothed / smoothed.sum(axis=1, keepdims=True))
