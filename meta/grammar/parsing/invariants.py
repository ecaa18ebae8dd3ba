"""Quick proofs that a sentential form cannot lead to a sentence, for a grammar of any class.

One follows which symbols can stand side by side. The other is the state equation of Petri nets: each rule changes the
counts of symbols by a fixed vector, so the sentence's counts less the start's must be a sum of such vectors.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

import numpy as np

from meta.grammar.model.grammar import Grammar
from meta.grammar.parsing.spelling import SpeltGrammar

Pairs: TypeAlias = set[tuple[str, str]]
_EDGE = "#"
"""Stands before and after a form."""


def pairs_in(places: Iterable[str]) -> Pairs:
    """The neighbours in a form, each of whose places may hold one of several letters."""
    return {pair for two in itertools.pairwise([_EDGE, *places, _EDGE]) for pair in itertools.product(*two)}


def has_only(pairs: Pairs, form: str) -> bool:
    return pairs.issuperset(itertools.pairwise(_EDGE + form + _EDGE))


def reachable_pairs(pairs: Pairs, rewrites: Sequence[tuple[str, str]]) -> Pairs:
    """At least all the neighbours that can arise from forms with these, as each (old, new) is rewritten."""
    reached, size = set(pairs), 0
    while size < len(reached):
        size = len(reached)
        for old, new in rewrites:
            if reached.issuperset(itertools.pairwise(old)):
                reached |= _pairs_made(reached, old, new)
    return reached


def _pairs_made(known: Pairs, old: str, new: str) -> Pairs:
    if not old:
        return {pair for left, right in known for pair in itertools.pairwise(left + new + right)}
    before = [left for left, right in known if right == old[0]]
    after = [right for left, right in known if left == old[-1]]
    if not new:
        return set(itertools.product(before, after))
    inside = itertools.pairwise(new) if before else ()
    return {*itertools.product(before, new[0]), *inside, *itertools.product(new[-1], after)}


class Invariants:
    """What holds for every sentence of a grammar. Get it through `grammar.derived(Invariants)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self._spelling = spelling = grammar.derived(SpeltGrammar)
        rewrites = [(rule.head, rule.tail) for rule in spelling.rules]
        self._pairs = reachable_pairs(pairs_in([spelling.starts]), rewrites)
        self._changes = np.array([self._counts(new) - self._counts(old) for old, new in rewrites]).T

    def allow(self, places: Sequence[str]) -> bool:
        """False if no sentence has one of these letters in each place."""
        neighbours = itertools.pairwise([_EDGE, *places, _EDGE])
        if any(self._pairs.isdisjoint(itertools.product(*two)) for two in neighbours):
            return False
        form = "".join(places)
        if len(form) > len(places) or not self._changes.size:
            return True
        return any(self._is_sum(self._counts(form) - self._counts(start)) for start in self._spelling.starts)

    def _counts(self, form: str) -> Any:
        counts = Counter(form)
        return np.array([counts[letter] for letter in self._spelling.symbols], float)

    def _is_sum(self, change: Any) -> bool:
        """Fractional and negative uses of a rule count too, so only a "no" is certain."""
        uses = np.linalg.lstsq(self._changes, change)[0]
        return bool(np.abs(self._changes @ uses - change).max() < 1e-4)
