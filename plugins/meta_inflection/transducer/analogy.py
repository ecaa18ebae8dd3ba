"""A second opinion from plain counts of endings. It steadies the networks where the table is regular but noisy."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import TypeAlias

import numpy as np
from rapidfuzz.distance import LCSseq, Prefix

from meta.core.sequences import grouped, thinned
from meta_inflection.strategy import Example, Query
from meta_inflection.tags import Features

_Change: TypeAlias = tuple[int, str]
"""How many letters are cut from the end, and what is added."""
_MAX_ENDING = 12
_LEMMA_ENDING = 4
_SAMPLE = 500


def _change(source: str, target: str) -> _Change:
    kept = Prefix.similarity(source, target)
    return len(source) - kept, target[kept:]


def _affixes(source: str, target: str) -> tuple[str, ...]:
    """What is added, wherever it is."""
    runs = LCSseq.opcodes(source, target)
    return tuple(target[run.dest_start : run.dest_end] for run in runs if run.tag == "insert")


class _Ending:
    """The rows whose sources end alike. They are counted and parted only when a word asks, so one word costs little."""

    def __init__(self, examples: Sequence[Example], length: int) -> None:
        self._examples, self._length = examples, length

    @functools.cached_property
    def changes(self) -> Counter[_Change]:
        """Those that stay within the ending."""
        changes = (_change(source, target) for source, target, _, _ in self._examples)
        return Counter(change for change in changes if change[0] <= self._length)

    @functools.cached_property
    def longer(self) -> dict[str, "_Ending"]:
        """By the letter before."""
        groups = defaultdict(list)
        for example in self._examples:
            if len(example.source) > self._length:
                groups[example.source[-self._length - 1]].append(example)
        return {letter: _Ending(group, self._length + 1) for letter, group in groups.items()}


class Analogy:
    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples

    @functools.cached_property
    def _by_tag(self) -> dict[Features, _Ending]:
        groups = grouped(self._examples, attrgetter("tag"))
        return {tag: _Ending(group, 0) for tag, group in groups.items()}

    def _endings(self, word: str, tag: Features) -> Iterator[_Ending]:
        """From the empty one to the longest that the word shares with a row."""
        ending, letters = self._by_tag.get(tag), list(word[-_MAX_ENDING:])
        while ending:
            yield ending
            ending = ending.longer.get(letters.pop()) if letters else None

    def targets(self, query: Query, left_out: _Change | None = None) -> dict[str, float]:
        """What the words of this tag that end alike suggest, with Witten-Bell smoothing from short to long endings."""
        word, tag = query
        shares: dict[_Change, float] = {}
        for ending in self._endings(word, tag):
            seen = {change: rest for change, count in ending.changes.items() if (rest := count - (change == left_out))}
            if seen:
                total = sum(seen.values()) + len(seen)
                shares = {change: share * len(seen) / total for change, share in shares.items()}
                for change, count in seen.items():
                    shares[change] = shares.get(change, 0) + count / total
        return {word[: len(word) - cut] + added: share for (cut, added), share in shares.items() if share > 0.01}

    def trust(self) -> float:
        """From 0 to 1, by how often the other rows predict a training row."""
        tagged = [example for example in self._examples if example.tag] or self._examples
        sample, right = thinned(tagged, _SAMPLE), 0
        for source, target, tag, _ in sample:
            found = self.targets((source, tag), _change(source, target))
            right += bool(found) and max(found, key=found.__getitem__) == target
        return float(np.interp(right / len(sample), [0.85, 0.93], [0, 1])) if len(sample) >= 50 else 0.0

    @functools.cached_property
    def _affix_counts(self) -> Counter[tuple[str, ...]]:
        return Counter(_affixes(example.source, example.target) for example in self._examples)

    def is_familiar(self, source: str, target: str) -> bool:
        """Whether a row of any tag adds the same letters."""
        return _affixes(source, target) in self._affix_counts

    def novelty(self) -> float:
        """The chance that a new row is not familiar, by Good and Turing's estimate."""
        return list(self._affix_counts.values()).count(1) / len(self._examples)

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
