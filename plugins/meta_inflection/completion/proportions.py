"""Proportional analogy between the columns of a table: as *toque* is to *toqué*, so is *saque* to *saqué*."""

import functools
import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Indel, LCSseq, Postfix

from meta_inflection.changes import Change
from meta_inflection.storing import Array

Paradigm: TypeAlias = Mapping[int, str]
"""The known forms of a lemma by their columns. The lemma itself is column 0."""

_SOURCES = 8
"""How many of a row's forms are asked, beside the lemma."""
_ROWS_TO_COMPARE, _ROWS_TO_TEST = 200, 24
_BY_ENDING, _BY_CLASS = 8, 6
"""How many rows are models for a word: on either side of it in the order of endings, and the likest in inflection."""
_PER_LETTER, _MAX_LETTERS, _PER_CLASS = 0.6, 5, 4.0
"""A model weighs e to these powers more for each last letter that it shares, and for inflecting wholly alike."""
_DOUBT = 0.3
_MAX_STRETCHES = 4

_change = functools.lru_cache(maxsize=1 << 18)(Change.between)


class Vote(NamedTuple):
    """What one known form suggests for a cell."""

    column: int
    reliability: float
    """How often its column predicts the cell's rightly in the other rows."""
    shares: dict[str, float]


@functools.lru_cache(maxsize=1 << 16)
def _template(source: str, target: str) -> tuple[re.Pattern[str], list[str]] | None:
    """For a change inside the word: a pattern with a group for each shared stretch, and what goes between those."""
    blocks = LCSseq.editops(source, target).as_matching_blocks()[:-1]
    if not 1 < len(blocks) <= _MAX_STRETCHES:
        return None
    gaps = []
    for word, side in (source, 0), (target, 1):
        starts = [(block.a, block.b)[side] for block in blocks]
        ends = [0, *(start + block.size for start, block in zip(starts, blocks, strict=True))]
        gaps.append([word[end:start] for end, start in zip(ends, [*starts, len(word)], strict=True)])
    return re.compile("(.{1,24})".join(map(re.escape, gaps[0]))), gaps[1]


def solved(source: str, target: str, word: str) -> str | None:
    """What is to `word` as `target` is to `source`."""
    change = _change(source, target)
    if (found := change.applied(word)) or len(change.prefix) + len(change.suffix) < 2:
        return found
    template = _template(source, target)
    if template and (match := template[0].fullmatch(word)):
        return "".join(gap + kept for gap, kept in zip(template[1], [*match.groups(), ""], strict=True))
    return None


class _Pair:
    """The rows that have both of two columns, in the order of the first one's endings."""

    def __init__(self, paradigms: Sequence[Paradigm], rows: Sequence[int], source: int, target: int) -> None:
        self._paradigms, self._source, self._target = paradigms, source, target
        self._rows = sorted(rows, key=lambda row: paradigms[row][source][::-1])
        self._endings = [paradigms[row][source][::-1] for row in self._rows]

    def shares(self, row: int, kin: Mapping[int, float]) -> dict[str, float]:
        """What the other rows make of this one's form. `kin` tells how alike some of them inflect, from 0 to 1."""
        word = self._paradigms[row][self._source]
        at = bisect_left(self._endings, word[::-1])
        weights: dict[str, float] = defaultdict(float)
        total = heaviest = 0.0
        for other in {*self._rows[max(at - _BY_ENDING, 0) : at + _BY_ENDING], *kin} - {row}:
            model = self._paradigms[other]
            if self._source in model and self._target in model:
                letters = min(Postfix.similarity(word, model[self._source]), _MAX_LETTERS)
                weight = math.exp(_PER_LETTER * letters + _PER_CLASS * kin.get(other, 0))
                if found := solved(model[self._source], model[self._target], word):
                    weights[found] += weight
                    total += weight
                heaviest = max(heaviest, weight)
        return {found: weight / (total + _DOUBT * heaviest) for found, weight in weights.items()}

    @functools.cached_property
    def reliability(self) -> float:
        tested = self._rows[:: len(self._rows) // _ROWS_TO_TEST + 1]
        right = wrong = 0.0
        for row in tested:
            shares = self.shares(row, {})
            if not shares:
                wrong += 0.3
            elif max(shares, key=shares.__getitem__) == self._paradigms[row][self._target]:
                right += 1
            else:
                wrong += 1
        return (right + 0.6) / (right + wrong + 1)


class Proportions:
    def __init__(self, paradigms: Sequence[Paradigm], columns: int) -> None:
        self._paradigms = paradigms
        self._classes = np.zeros((len(paradigms), columns), np.int32)
        """For each cell a number for the change that makes it of the lemma, or 0."""
        numbers: dict[Change, int] = {}
        for row, forms in enumerate(paradigms):
            for column, form in forms.items():
                self._classes[row, column] = numbers.setdefault(_change(forms[0], form), len(numbers) + 1)
        self._known = self._classes > 0
        self.closeness = self._column_closeness()
        """For each two columns, how alike their forms are spelled within a row."""
        self._pair = functools.cache(self._make_pair)
        self._agreement = functools.lru_cache(maxsize=4)(self._count_agreement)

    def _column_closeness(self) -> Array:
        sums = np.zeros((self._known.shape[1],) * 2)
        counts = np.zeros_like(sums)
        for forms in self._paradigms[:: len(self._paradigms) // _ROWS_TO_COMPARE + 1]:
            words, cells = list(forms.values()), np.ix_(list(forms), list(forms))
            sums[cells] += process.cdist(words, words, scorer=Indel.normalized_similarity)
            counts[cells] += 1
        return np.asarray(sums / (counts + 0.3))

    def _make_pair(self, source: int, target: int) -> _Pair:
        rows = np.flatnonzero(self._known[:, source] & self._known[:, target])
        return _Pair(self._paradigms, rows.tolist(), source, target)

    def _count_agreement(self, row: int) -> tuple[Array, Array]:
        """For each other row: in how many columns it changes as this one does, and how many both have."""
        own = np.flatnonzero(self._known[row])[1:]
        return (self._classes[:, own] == self._classes[row, own]).sum(axis=1), self._known[:, own].sum(axis=1)

    def _kin(self, row: int, column: int) -> dict[int, float]:
        """The rows with this column that inflect most like the row, going by the other columns."""
        alike, shared = self._agreement(row)
        if self._known[row, column]:
            alike, shared = alike - (self._classes[:, column] == self._classes[row, column]), shared - 1
        likeness = alike / (shared.clip(0) + 0.5) * self._known[:, column]
        likeness[row] = 0
        best = np.argsort(-likeness, kind="stable")[: 2 * _BY_ENDING + _BY_CLASS]
        return {other: float(likeness[other]) for other in best.tolist() if likeness[other]}

    def closest(self, row: int, column: int) -> list[int]:
        """The row's other forms, but for the lemma. Those come first that are likest to this column's in other rows."""
        others = (source for source in self._paradigms[row] if source not in (0, column))
        return sorted(others, key=self.closeness[column].__getitem__, reverse=True)

    def votes(self, row: int, column: int) -> list[Vote]:
        """For a cell, as if it were empty."""
        kin, votes = self._kin(row, column), []
        for source in [0, *self.closest(row, column)[:_SOURCES]]:
            pair = self._pair(source, column)
            if shares := pair.shares(row, kin):
                votes.append(Vote(source, pair.reliability, shares))
        return votes
