"""The unit of work that is handed to a core or a cluster."""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeAlias

from meta.grammar.learning.mdl import shakes
from meta.grammar.learning.mdl.agreement import split_in_two
from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.learning.mdl.growth import Growth, HopelessError, Temper
from meta.grammar.learning.mdl.judging import Candidate, advantage, judged
from meta.grammar.model.run import Deadline

LARGE = 170
"""A draft with more symbols has several parts that can be improved apart."""

Proposer: TypeAlias = Callable[[Examples, random.Random, Deadline], Draft | None]
"""Finds a first draft, which need not fit. An empty one has the search grow its own."""


@dataclass(frozen=True)
class Attempt:
    """A new start from a proposer; or a parent that is mended, crossed with a mate, or jolted a few times."""

    examples: Examples
    end: Deadline
    seed: int
    proposer: Proposer | None = None
    parent: Draft | None = None
    mate: Draft | None = None
    jolts: int = 0
    seeks_agreement: bool = False
    """Whether the first jolt is `split_in_two`."""
    temper: Temper | None = None
    """By default a random one."""
    ceiling: float = math.inf
    """The size at which to give up."""

    def run(self) -> Candidate | None:
        chance = random.Random(self.seed)
        first = self.proposer(self.examples, chance, self.end) if self.proposer else self.parent
        if first is None:
            return None
        if self.proposer and first.rules:  # it is simplified for the examples that it has, before it takes in more
            first = Growth(self.examples, Temper(), chance, self.end).finished(first)
        if self.mate:
            first = shakes.crossed(first, self.mate)
        best = judged(first, self.examples) if self.jolts else self._mended(first, chance)
        for jolt in range(self.jolts):
            if best is None or self.end.expired:
                break
            odds = [pair[best.draft.size > LARGE] for pair in shakes.SHAKES.values()]
            shake = chance.choices(list(shakes.SHAKES), odds)[0]
            shake = split_in_two if self.seeks_agreement and jolt == 0 else shake
            rival = self._mended(shake(best.draft, self.examples, chance), chance, best.draft)
            if rival and advantage(rival, best, self.examples) > 0:
                best = rival
        return self._with_short_negative(best, chance) if best and self.jolts and self.examples.noise else best

    def _with_short_negative(self, best: Candidate, chance: random.Random) -> Candidate:
        if (wider := shakes.doubt_short_negative(best.draft, self.examples, chance)) is best.draft:
            return best
        rival = judged(Growth(self.examples, Temper(), chance, self.end).finished(wider), self.examples)
        return rival if advantage(rival, best, self.examples) > 0 else best

    def _mended(self, draft: Draft, chance: random.Random, rival: Draft | None = None) -> Candidate | None:
        temper = self.temper or Temper.random(chance)
        if rival and temper.stubborn and chance.random() < 0.6:
            # With cheap rules, the examples that a jolt has left out find their most special place first.
            temper = replace(temper, thrift=temper.thrift / 3)
        growth = Growth(self.examples, temper, chance, self.end, self.ceiling)
        try:
            return judged(growth.mended(draft, rival) if draft.rules else growth.from_nothing(), self.examples)
        except HopelessError:
            return None


def warm_up() -> None:
    """Load the kernels that an attempt needs."""
    examples = Examples.of("ab", ["\1", "\1\2"], [])
    Attempt(examples, Deadline(), 0, parent=Draft.of("\3", {})).run()
