"""Attempts in rounds: new starts, and jolts to the best drafts so far, until more are unlikely to help.

What each attempt does depends on the seed and on earlier rounds only, so the number of cores changes nothing.
"""

import itertools
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from meta.core.crew import Crew
from meta.core.kernels import working_clock
from meta.grammar.learning.search import shakes
from meta.grammar.learning.search.descent import WRONG_NEGATIVE
from meta.grammar.learning.search.draft import Draft
from meta.grammar.learning.search.examples import Examples, Price
from meta.grammar.learning.search.growth import WRONG_POSITIVE, Growth, HopelessError, Temper
from meta.grammar.model.run import Deadline, Run

Proposer: TypeAlias = Callable[[Examples, random.Random, Deadline], Draft | None]
"""Finds a first draft, which need not fit. An empty one has the search grow its own."""

_KEPT = 8
_FIRST_TEMPERS = Temper(), Temper(thrift=1, batch=10, class_doubt=4)
_FINEST_EVIDENCE = 12.0
_DECISIVE = 0.25
_COMPARABLE = 0.5
_LIKELIHOOD_SHARE = 0.002
_SECONDS_ALONE = 0.5
_TOKENS_ALONE = 1500
_FEW_STARTS = 2
"""Once two new starts agree, a round has only the first few of its schedule."""
_NOTABLE = 2.0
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
    scale = max(saving, _FINEST_EVIDENCE)
    if abs(loss - saving) < _DECISIVE * abs(one.price.data) + scale and (saving, loss) != (0, 0):
        limit = _COMPARABLE * len(examples.positive)
        lets_in = examples.novelty(one.draft, one.price.weights, other.draft, scale, limit)
        keeps_out = examples.novelty(other.draft, other.price.weights, one.draft, scale, limit)
        if lets_in + keeps_out < math.inf:
            # The likelihood still settles ties.
            return saving - (lets_in - keeps_out) - _LIKELIHOOD_SHARE * loss
    return saving - loss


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
    temper: Temper | None = None
    """By default a random one."""
    ceiling: float = math.inf
    """The size at which to give up."""

    def run(self) -> Candidate | None:
        chance = random.Random(self.seed)
        first = self.proposer(self.examples, chance, self.end) if self.proposer else self.parent
        if first is None:
            return None
        if self.mate:
            first = shakes.crossed(first, self.mate)
        best = judged(first, self.examples) if self.jolts else self._mended(first, chance)
        for _ in range(self.jolts):
            if best is None or self.end.expired:
                break
            shake = chance.choices(list(shakes.SHAKES), list(shakes.SHAKES.values()))[0]
            import time

            t = time.thread_time()
            rival = self._mended(shake(best.draft, self.examples, chance), chance, best.draft)
            gain = advantage(rival, best, self.examples) if rival else -1
            if LOG:
                LOG(shake.__name__, gain, time.thread_time() - t)
            if rival and gain > 0:
                best = rival
        return best

    def _mended(self, draft: Draft, chance: random.Random, rival: Draft | None = None) -> Candidate | None:
        temper = self.temper or Temper.random(chance)
        growth = Growth(self.examples, temper, chance, self.end, self.ceiling)
        try:
            return judged(growth.mended(draft, rival) if draft.rules else growth.from_nothing(), self.examples)
        except HopelessError:
            return None


def warm_up() -> None:
    """Load the kernels that an attempt needs."""
    examples = Examples.of("ab", ["\1", "\1\2"], [])
    Attempt(examples, Deadline(), 0, parent=Draft.of("\3", {})).run()


class Contest:
    """The best drafts so far, best first."""

    def __init__(self, schedule: Callable[[int], Sequence[Proposer]], patience: float, run: Run, crew: Crew) -> None:
        self._crew, self._began = crew, working_clock()
        self.ranking: list[Candidate] = []
        self._schedule, self._patience, self._run = schedule, patience, run
        self._chance = random.Random(run.seed)
        self._rounds = 0
        self._quiet = 0
        """How many rounds have passed without a gain."""
        self._confirmations = 0
        """How many new starts ended as well as the best draft."""

    def play(self, examples: Examples, end: Deadline, entrants: Sequence[Draft] = ()) -> Iterator[Candidate]:
        """Search until it seems done, yielding each new leader. Earlier drafts are first fitted to these examples."""
        self._examples, self._end = examples, end
        earlier, self.ranking = self.ranking[:3], []
        confirmations = self._confirmations
        self._hold([self._attempt(parent=draft) for draft in (*(rival.draft for rival in earlier), *entrants)])
        if self.ranking:
            yield self.ranking[0]
            unchanged = earlier and same_language(earlier[0], self.ranking[0], examples)
            self._confirmations, self._quiet = (confirmations, self._quiet) if unchanged else (confirmations // 2, 0)
        while not self.ranking or not (end.expired or self._quiet >= self._patience * self._rounds_to_wait()):
            leader = self.ranking[0] if self.ranking else None
            import time

            t = time.process_time()
            self._hold(self._next_round())
            self._rounds += 1
            if not self.ranking:
                continue
            best = self.ranking[0]
            self._quiet = self._quiet + 1 if leader and advantage(best, leader, examples) < _NOTABLE else 0
            self._run.progress(f"round {self._rounds}, {len(best.draft.rules)} rules")
            if LOG:
                LOG("round", self, self._quiet)
            if best is not leader:
                yield best

    def _hold(self, attempts: list[Attempt]) -> None:
        run = self._run
        # A search that is over in a moment would only be slowed by helpers.
        if not run.executor and (
            self._examples.lengths.sum() > _TOKENS_ALONE or working_clock() - self._began > _SECONDS_ALONE
        ):
            self._crew.hire(len(attempts) - 1)
        results = (
            run.map(Attempt.run, attempts)
            if run.executor
            else self._crew.map(Attempt.run, attempts, lambda: run.expired)
        )
        for attempt, candidate in zip(attempts, results, strict=True):
            if candidate:
                self._enter(candidate, is_new_start=attempt.proposer is not None)

    def _rounds_to_wait(self) -> float:
        """Few if independent starts agree, and more for a larger grammar, which has more to go wrong."""
        size = self.ranking[0].price.size
        return (1 if self._confirmations >= 3 else 2 if self._confirmations == 2 else 5) * max(1, size / 110)

    def _attempt(self, **plan: Any) -> Attempt:
        """A draft much larger than the best is given up; so, at first, is one far too large for its words."""
        usual = (60 + 15 * ord(self._examples.start)) * 1.5**self._rounds
        ceiling = 1.4 * self.ranking[0].price.size + 60 if self.ranking else usual
        return Attempt(self._examples, self._end, self._chance.getrandbits(62), ceiling=ceiling, **plan)

    def _next_round(self) -> list[Attempt]:
        starts = self._schedule(self._rounds)[: _FEW_STARTS if self._confirmations >= 2 else None]
        tempers = itertools.chain(() if self._rounds else _FIRST_TEMPERS, itertools.repeat(None))
        attempts = [self._attempt(proposer=start, temper=next(tempers)) for start in starts]
        attempts.reverse()  # the slow ones first, so that no core idles at the end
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
