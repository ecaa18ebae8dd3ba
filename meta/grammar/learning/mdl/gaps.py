"""Short runs of tokens that the sample lacks although their parts are common: a stand-in for negative examples.

The search starts from the few shortest examples, where a wrong generalisation costs little. The rest of the sample
already speaks against it, because it would put tokens side by side that never are.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.mdl.chart import Ints
from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.learning.mdl.examples import LONG, Examples

LONGEST_RUN = 4
_TRIALS = 16, 40, 120
_MAX_SYMBOLS = 1 << 62 // LONGEST_RUN


class Gaps:
    """The runs that are expected `least_expected` times, by a Markov chain of one order less, and never occur."""

    def __init__(self, sentences: Sequence[str], least_expected: float, share: float) -> None:
        self._share = share
        text = "\0" + "\0".join(sentences) + "\0"
        counts = Counter(
            text[at : at + size] for size in range(1, LONGEST_RUN + 1) for at in range(len(text) - size + 1)
        )
        counts[""] = len(text)
        common = [run for run, count in counts.items() if count >= least_expected and 0 < len(run) < LONGEST_RUN]
        onwards = defaultdict(list)
        for run in common:
            onwards[run[:-1]].append(run)
        # How much of what follows or precedes the middle of a run is ever seen with the rest of it.
        seen_after, seen_before = Counter[str](), Counter[str]()
        for run in counts:
            if len(run) > 1:
                seen_after[run[:-1]] += counts[run[1:]]
                seen_before[run[1:]] += counts[run[:-1]]
        missing = [
            left + right[-1]
            for left in common
            if "\0" not in left[1:]
            for right in onwards[left[1:]]
            if left + right[-1] not in counts
            and counts[left] * counts[right]
            >= least_expected * min(seen_after[left] + counts[right], seen_before[right] + counts[left])
        ]
        codes = [sum((ord(token) + 1) * _MAX_SYMBOLS**at for at, token in enumerate(run)) for run in missing]
        self._codes = np.array([*sorted(codes), np.iinfo(np.int64).max])

    def are_filled(self, before: Draft, after: Draft, examples: Examples, chance: np.random.Generator) -> bool:
        """Whether more than the allowed share of the sentences that an edit gains fill a gap.

        A few may: some gaps are there by chance.
        """
        if len(self._codes) == 1:
            return False
        longest = min(len(examples.positive[-1]), LONG)
        # Rare rules are the doubtful ones, so they are drawn more often than they are used.
        weights = Draft(after.start, after.rules, np.sqrt(after.counts)).frequencies
        odd = gained = 0
        for trials in _TRIALS:
            drawn = after.draw(weights, chance.integers(longest // 2 + 1, longest + 5, trials, np.int32), chance)
            filled = self.filled_by(drawn)
            if odd or filled.any():
                strangers = before.derive(drawn).rejected
                odd, gained = odd + int(filled[strangers].sum()), gained + len(strangers)
                if odd > 2 * self._share * gained + 1:
                    return True
        return odd > self._share * gained

    def filled_by(self, sentences: Ints) -> NDArray[np.bool_]:
        """For each of the packed sentences, whether it has a run that the sample lacks."""
        tokens = np.concatenate([[0], sentences], dtype=np.int64) + 1
        codes, filled = tokens, np.zeros(len(tokens), bool)
        for _ in range(LONGEST_RUN - 1):
            codes = tokens[: len(codes) - 1] + codes[1:] * _MAX_SYMBOLS
            filled[: len(codes)] |= self._codes[np.searchsorted(self._codes, codes)] == codes
        return np.logical_or.reduceat(filled, np.flatnonzero(tokens == 1))[:-1]
