"""Indirect negative evidence: n-grams that the sample lacks although their parts are common.

The search starts from the few shortest examples, where a wrong generalisation costs little. The rest of the sample
already speaks against it, because it would put tokens side by side that never are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.hypotheses.chart import Ints
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.scoring.training import TrainingSet

_ORDER = 4
_TRIALS = 16, 40, 120
_RADIX = 1 << 62 // _ORDER


class UnseenNGrams:
    """Those that a Markov chain of one order less expects `least_expected` times, and that never occur."""

    def __init__(self, sentences: Sequence[str], least_expected: float, share: float) -> None:
        self._share = share
        codes = sorted(map(_code, _missing(sentences, least_expected)))
        self._codes = np.array([*codes, np.iinfo(np.int64).max])

    def are_let_in(self, before: Hypothesis, after: Hypothesis, data: TrainingSet, rng: np.random.Generator) -> bool:
        """Whether they are in more than the allowed share of the sentences that an edit gains.

        A few may be: some n-grams are missing by chance.
        """
        if len(self._codes) == 1:
            return False
        longest = data.longest_trial
        # Rare rules are the doubtful ones, so they are drawn more often than they are used.
        flattened = after.with_counts(np.sqrt(after.counts)).frequencies
        odd = gained = 0
        for trials in _TRIALS:
            sizes = rng.integers(longest // 2 + 1, longest + 5, trials, np.int32)
            drawn = after.draw(flattened, sizes, rng)
            is_odd = self.occur_in(drawn)
            if odd or is_odd.any():
                new = before.derive(drawn).rejected
                odd += int(is_odd[new].sum())
                gained += len(new)
                if odd > 2 * self._share * gained + 1:
                    return True
        return odd > self._share * gained

    def occur_in(self, sentences: Ints) -> NDArray[np.bool_]:
        """For each of the packed sentences, whether it has such an n-gram."""
        tokens = np.concatenate([[0], sentences], dtype=np.int64) + 1
        begins_one = np.zeros(len(tokens), bool)
        codes = tokens
        for _ in range(_ORDER - 1):
            codes = tokens[: len(codes) - 1] + codes[1:] * _RADIX
            nearest = self._codes[self._codes.searchsorted(codes)]
            begins_one[: len(codes)] |= nearest == codes
        boundaries = np.flatnonzero(tokens == 1)
        return np.logical_or.reduceat(begins_one, boundaries)[:-1]


def _code(gram: str) -> int:
    return sum((ord(token) + 1) * _RADIX**at for at, token in enumerate(gram))


def _missing(sentences: Sequence[str], least_expected: float) -> Iterator[str]:
    text = "\0".join(["", *sentences, ""])
    counts = Counter[str]()
    for size in range(1, _ORDER + 1):
        counts.update(text[at : at + size] for at in range(len(text) - size + 1))
    common = [gram for gram, count in counts.items() if count >= least_expected and len(gram) < _ORDER]
    onwards = defaultdict(list)
    for gram in common:
        onwards[gram[:-1]].append(gram)
    # How much of what follows or precedes the middle of an n-gram is ever seen with the rest of it.
    seen_after, seen_before = Counter[str](), Counter[str]()
    for gram in counts:
        if len(gram) > 1:
            seen_after[gram[:-1]] += counts[gram[1:]]
            seen_before[gram[1:]] += counts[gram[:-1]]
    for left in common:
        if "\0" in left[1:]:
            continue
        for right in onwards[left[1:]]:
            middles = min(seen_after[left] + counts[right], seen_before[right] + counts[left])
            is_expected = counts[left] * counts[right] >= least_expected * middles
            if is_expected and left + right[-1] not in counts:
                yield left + right[-1]
