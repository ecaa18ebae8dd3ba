"""Attempts in rounds: new starts, and jolts to the best drafts so far, until more are unlikely to help.

What each attempt does depends on the seed and on earlier rounds only, so the number of cores changes nothing.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from meta.grammar.learning.search import shakes
from meta.grammar.learning.search.descent import WRONG_NEGATIVE
from meta.grammar.learning.search.draft import Draft
from meta.grammar.learning.search.examples import Examples, Price
from meta.grammar.learning.search.growth import WRONG_POSITIVE, Growth, Temper
from meta.grammar.model.run import Deadline, Run

Proposer: TypeAlias = Callable[[Examples, random.Random, Deadline], Draft | None]
"""Finds a first draft, which need not fit. An empty one has the search grow its own."""

_KEPT = 8
_NOTABLE = 1.0
"""A gain of fewer nats is no reason to search on."""
LOG = None


class Candidate(NamedTuple):
    draft: Draft
    price: Price
    errors: int
    """Beyond those that noise excuses."""


def judged(draft: Draft, examples: Examples) -> Candidate:
    """The draft's exact price, in which each example that it gets wrong is taken to have a wrong label."""
    derivations = draft.derive(examples.positive_text)
    rejected, admitted = derivations.rejected, draft.derive(examples.negative_text).accepted
    accepted = examples.only(sorted(set(range(len(examples.positive))) - set(rejected))) if rejected else examples
    draft = draft.recounted(derivations).tidied()
    price = accepted.exact_price(draft)
    per_token = price.data / max(int(accepted.lengths.sum()), 1)
    price = price._replace(
        grammar=price.grammar + WRONG_POSITIVE * len(rejected) + WRONG_NEGATIVE * admitted,
        data=price.data + per_token * int(examples.lengths[rejected].sum()),
    )
    errors = max(len(rejected) - examples.tolerated(examples.positive), 0)
    return Candidate(draft, price, errors + max(admitted - examples.tolerated(examples.negative), 0))


def advantage(one: Candidate, other: Candidate, examples: Examples) -> float:
    """By how many nats the one is better.

    The longer draft earns its length by a higher likelihood, but only as far as that comes from ruling sentences out.
    """
    if one.errors != other.errors:
        return math.copysign(math.inf, other.errors - one.errors)
    if one.price.grammar > other.price.grammar:
        return -advantage(other, one, examples)
    saving, loss = other.price.grammar - one.price.grammar, one.price.data - other.price.data
    if loss <= saving or saving == 0:
        return saving - loss
    lets_in = examples.novelty(one.draft, one.price.weights, other.draft, saving)
    keeps_out = examples.novelty(other.draft, other.price.weights, one.draft, saving)
    return saving - (loss if math.isinf(lets_in + keeps_out) else min(loss, lets_in - keeps_out))


def same_language(one: Candidate, other: Candidate, examples: Examples) -> bool:
    """As far as drawing sentences like the examples can tell."""
    pairs = (one, other), (other, one)
    return not any(examples.novelty(a.draft, a.price.weights, b.draft, 8, limit=0) for a, b in pairs)


@dataclass(frozen=True)
class Attempt:
    """A piece of work for one core: a new start, or a few jolts to a parent."""

    examples: Examples
    end: Deadline
    seed: int
    proposer: Proposer | None = None
    parent: Draft | None = None
    mate: Draft | None = None
    jolts: int = 0
    usual_temper: bool = False

    def run(self) -> Candidate | None:
        chance = random.Random(self.seed)
        first = self.proposer(self.examples, chance, self.end) if self.proposer else self.parent
        if first is None:
            return None
        if self.mate:
            first = shakes.crossed(first, self.mate)
        best = judged(first, self.examples) if self.jolts else self._mended(first, chance)
        for _ in itertools.takewhile(lambda _: not self.end.expired, range(self.jolts)):
            shake = chance.choice(shakes.SHAKES)
            import time

            t = time.thread_time()
            rival = self._mended(shake(best.draft, self.examples, chance), chance)
            gain = advantage(rival, best, self.examples)
            if LOG:
                LOG(shake.__name__, gain, time.thread_time() - t)
            if gain > 0:
                best = rival
        return best

    def _mended(self, draft: Draft, chance: random.Random) -> Candidate:
        growth = Growth(self.examples, Temper() if self.usual_temper else Temper.random(chance), chance, self.end)
        return judged(growth.mended(draft) if draft.rules else growth.from_nothing(), self.examples)


class Contest:
    """The best drafts so far, best first."""

    def __init__(self, schedule: Callable[[int], Sequence[Proposer]], patience: float, run: Run) -> None:
        self.ranking: list[Candidate] = []
        self._schedule, self._patience, self._run = schedule, patience, run
        self._chance = random.Random(run.seed)
        self._rounds = 0
        self._confirmations = 0
        """How many new starts ended as well as the best draft."""

    def play(self, examples: Examples, end: Deadline, entrants: Sequence[Draft] = ()) -> Iterator[Candidate]:
        """Search until it seems done, yielding each new leader. Earlier drafts are first fitted to these examples."""
        self._examples, self._end = examples, end
        earlier = [candidate.draft for candidate in self.ranking]
        confirmed, self.ranking = self._confirmations, []
        attempts = [self._attempt(parent=draft) for draft in (*earlier[:3], *entrants)]
        quiet = 0
        while True:
            leader = self.ranking[0] if self.ranking else None
            attempts += self._next_round()
            for attempt, candidate in zip(attempts, self._run.map(Attempt.run, attempts), strict=True):
                if candidate:
                    self._enter(candidate, is_new_start=attempt.proposer is not None)
                    if earlier and leader is None and attempt is attempts[0]:
                        leader = candidate if set(candidate.draft.rules) == set(earlier[0].rules) else None
                        self._confirmations = confirmed if leader else 0
                        yield candidate
            attempts, self._rounds = [], self._rounds + 1
            best = self.ranking[0]
            quiet = 0 if leader is None or advantage(best, leader, examples) > _NOTABLE else quiet + 1
            if best is not leader:
                yield best
            self._run.progress(f"round {self._rounds}, {len(best.draft.rules)} rules")
            if LOG:
                LOG("round", self, quiet)
            if end.expired or quiet >= self._patience * self._rounds_to_wait():
                return

    def _rounds_to_wait(self) -> float:
        """Few if independent starts agree, and more for a larger grammar, which has more to go wrong."""
        size = self.ranking[0].price.size
        return (1 if self._confirmations >= 3 else 3 if self._confirmations == 2 else 8) * max(1, size / 60)

    def _attempt(self, **plan: object) -> Attempt:
        return Attempt(self._examples, self._end, self._chance.getrandbits(62), **plan)  # type: ignore[arg-type]

    def _next_round(self) -> list[Attempt]:
        starts = enumerate(self._schedule(self._rounds))
        attempts = [self._attempt(proposer=start, usual_temper=not at + self._rounds) for at, start in starts]
        if self.ranking:
            drafts = [candidate.draft for candidate in self.ranking]
            others = drafts[1:] or drafts
            attempts += [self._attempt(parent=draft, jolts=3) for draft in (drafts[0], drafts[0])]
            attempts += [self._attempt(parent=self._chance.choice(others[:3]), jolts=3)]
            attempts += [self._attempt(parent=drafts[0], mate=self._chance.choice(others))]
        return attempts

    def _enter(self, candidate: Candidate, is_new_start: bool) -> None:
        place = 0
        for rival in self.ranking:
            lead = advantage(candidate, rival, self._examples)
            if place == 0:
                same = same_language(candidate, rival, self._examples)
                self._confirmations = self._confirmations * (same or lead <= 0) + (is_new_start and (same or lead > 0))
            if abs(lead) < 1e-3:
                return
            if lead > 0:
                break
            place += 1
        if not self.ranking:
            self._confirmations = int(is_new_start)
        self.ranking.insert(place, candidate)
        del self.ranking[_KEPT:]
