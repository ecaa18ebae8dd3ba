"""Weighs the candidates for a cell: guesses from the lemma, and analogies and guesses from the other forms."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from meta_inflection.changes import Change
from meta_inflection.completion.proportions import Paradigm, Proportions, Vote
from meta_inflection.completion.reinflection import Suggestions
from meta_inflection.storing import Array
from meta_inflection.strategy import Guess

_SHARPNESS = 8
"""An analogy counts by this power of its reliability."""
_BY_CLOSENESS = 10
"""A form's suggestions count e to this power more if its column is spelled just as the cell's is."""
_UNSEEN = 0.2


class Evidence(NamedTuple):
    """For one candidate. Shares and probabilities are logarithms."""

    from_lemma: float
    from_forms: float
    from_closest_forms: float
    best_analogy: float
    rarity_of_change: float
    rarity_of_sizes: float
    """Beside the commonest in the column: of what makes the word of the lemma, and of how many letters that takes."""
    extra_letters: float
    is_none: float = 0
    """For the chance that no candidate is right."""


WEIGHTS = Evidence(0.35, 0.7, 0.43, 1.47, 0.31, -0.18, 0.36, -3.0)
"""Fitted by `python -m tests.tuning.completion`."""


def _mixed(ballots: Iterable[tuple[Mapping[str, float], float]]) -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    total = 0.0
    for ballot, weight in ballots:
        total += weight
        for word, share in ballot.items():
            shares[word] += share * weight
    return {word: share / total for word, share in shares.items()}


def consensus(votes: Sequence[Vote]) -> dict[str, float]:
    return _mixed((vote.shares, vote.reliability**_SHARPNESS) for vote in votes)


def _sizes(change: Change) -> tuple[int, ...]:
    return tuple(map(len, change))


class Ranker:
    def __init__(self, paradigms: Sequence[Paradigm], proportions: Proportions) -> None:
        self._paradigms, self._proportions = paradigms, proportions
        self._changes: list[Counter[Change]] = [Counter() for _ in proportions.closeness]
        self._sizes: list[Counter[tuple[int, ...]]] = [Counter() for _ in proportions.closeness]
        for forms in paradigms:
            for column, form in forms.items():
                change = Change.between(forms[0], form)
                self._changes[column][change] += 1
                self._sizes[column][_sizes(change)] += 1
        self._most_changes, self._most_sizes = (
            [max(counts.values(), default=0) + _UNSEEN for counts in kind] for kind in (self._changes, self._sizes)
        )

    def ranked(self, cell: tuple[int, int], guesses: Mapping[str, float], suggestions: Suggestions) -> list[Guess]:
        words, evidence = self.evidence(cell, guesses, suggestions)
        scores = evidence @ np.array(WEIGHTS)
        odds = np.exp(scores - scores.max())
        return sorted(zip(words, (odds / odds.sum()).tolist(), strict=False), key=lambda guess: -guess[1])

    def evidence(
        self, cell: tuple[int, int], guesses: Mapping[str, float], suggestions: Suggestions
    ) -> tuple[list[str], Array]:
        """The candidates, and a row for each and one for none of them."""
        row, column = cell
        votes = self._proportions.votes(row, column)
        from_forms = _mixed((own, 1) for own in suggestions.values())
        weights = np.exp(_BY_CLOSENESS * self._proportions.closeness[column]).tolist()
        from_closest = _mixed((own, weights[source]) for source, own in suggestions.items())
        likely = (word for shares in (from_forms, consensus(votes)) for word in shares if shares[word] > 0.01)
        words = list(dict.fromkeys([*guesses, *likely]))
        rows = []
        for word in words:
            change = Change.between(self._paradigms[row][0], word)
            evidence = Evidence(
                from_lemma=math.log(guesses.get(word, 0) + 0.003),
                from_forms=math.log(from_forms.get(word, 0) + 0.01),
                from_closest_forms=math.log(from_closest.get(word, 0) + 0.01),
                best_analogy=max((vote.reliability * vote.shares.get(word, 0) for vote in votes), default=0),
                rarity_of_change=math.log(self._most_changes[column] / (self._changes[column][change] + _UNSEEN)),
                rarity_of_sizes=math.log(self._most_sizes[column] / (self._sizes[column][_sizes(change)] + _UNSEEN)),
                extra_letters=max(-3, min(len(word) - len(words[0]), 3)),
            )
            rows.append(evidence)
        return words, np.array([*rows, Evidence(0, 0, 0, 0, 0, 0, 0, is_none=1)])
