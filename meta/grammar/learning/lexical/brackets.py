"""Whether two tokens behave as a pair of brackets. Each learner says how many exceptions it can bear."""

import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Balance(NamedTuple):
    users: int
    """The examples that have either token."""
    uneven: int
    """Those that have more of one than of the other."""
    inverted: int
    """Those that have as many of each, but close what they have not opened."""
    deepest: int

    @classmethod
    def of(cls, examples: Iterable[Sequence[str]], opening: str, closing: str) -> "Balance":
        steps = {opening: 1, closing: -1}
        users = uneven = inverted = deepest = 0
        for tokens in examples:
            depths = list(itertools.accumulate(steps[token] for token in tokens if token in steps))
            if not depths:
                continue
            users += 1
            if depths[-1]:
                uneven += 1
                continue
            deepest = max(deepest, *depths)
            if min(depths) < 0:
                inverted += 1
        return cls(users, uneven, inverted, deepest)

    @property
    def is_perfect(self) -> bool:
        return not (self.uneven or self.inverted)
