"""A second opinion from plain counts of endings. It steadies the networks where the table is regular but noisy."""

import functools
import math
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from meta_inflection.strategy import Example, Query
from meta_inflection.tags import Features

_Change: TypeAlias = tuple[int, str]
"""How many letters are cut from the end, and what is added."""
_LONGEST_ENDING = 12
_LEMMA_ENDING = 4
_SAMPLE = 500


def _change(source: str, target: str) -> _Change:
    kept = len(os.path.commonprefix([source, target]))  # noqa: RUF071
    return len(source) - kept, target[kept:]


class Analogy:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples

    @functools.cached_property
    def _changes(self) -> dict[Query, dict[_Change, int]]:
        counts: dict[Query, dict[_Change, int]] = defaultdict(dict)
        for source, target, tag, _ in self._examples:
            change = _change(source, target)
            for length in range(change[0], min(len(source), _LONGEST_ENDING) + 1):
                seen = counts[source[len(source) - length :], tag]
                seen[change] = seen.get(change, 0) + 1
        return dict(counts)

    def targets(self, query: Query, left_out: _Change | None = None) -> dict[str, float]:
        """What the words of this tag that end alike suggest, with Witten-Bell smoothing from short to long endings."""
        word, tag = query
        shares: dict[_Change, float] = {}
        for length in range(min(len(word), _LONGEST_ENDING) + 1):
            seen = self._changes.get((word[len(word) - length :], tag), {})
            seen = {change: rest for change, count in seen.items() if (rest := count - (change == left_out))}
            if seen:
                total = sum(seen.values()) + len(seen)
                shares = {change: share * len(seen) / total for change, share in shares.items()}
                for change, count in seen.items():
                    shares[change] = shares.get(change, 0) + count / total
        return {word[: len(word) - cut] + added: share for (cut, added), share in shares.items() if share > 0.01}

    def trust(self) -> float:
        """From 0 to 1, by how often the other rows predict a training row."""
        tagged = [example for example in self._examples if example.tag] or self._examples
        sample, right = tagged[:: len(tagged) // _SAMPLE + 1], 0
        for source, target, tag, _ in sample:
            found = self.targets((source, tag), _change(source, target))
            right += bool(found) and max(found, key=found.__getitem__) == target
        return float(np.interp(right / len(sample), [0.85, 0.93], [0, 1])) if len(sample) >= 50 else 0.0

    @functools.cached_property
    def _letters(self) -> dict[Query, Counter[str]]:
        counts: dict[Query, Counter[str]] = defaultdict(Counter)
        for target, tag in {(example.target, example.tag) for example in self._examples}:
            for length in range(min(len(target) + 1, _LEMMA_ENDING)):
                counts[target[len(target) - length :], tag][target[-length - 1 : len(target) - length]] += 1
        return dict(counts)

    def plausibility(self, target: str, tag: Features) -> float:
        """The log probability that a target of this tag ends as this one does."""
        total = 0.0
        for length in range(min(len(target) + 1, _LEMMA_ENDING)):
            share = 0.03
            for key in dict.fromkeys([(), tag]):
                if seen := self._letters.get((target[len(target) - length :], key)):
                    share = (seen[target[-length - 1 : len(target) - length]] + len(seen) * share) / (
                        seen.total() + len(seen)
                    )
            total += math.log(share)
        return total
