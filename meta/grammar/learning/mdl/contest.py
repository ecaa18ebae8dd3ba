"""Attempts in rounds: new starts, and jolts to the best drafts so far, until more are unlikely to help.

What each attempt does depends on the seed and on earlier rounds only, so the number of cores changes nothing.
"""

import itertools
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from meta.core.crew import Crew
from meta.core.kernels import working_clock
from meta.grammar.learning.mdl.attempt import LARGE, Attempt, Proposer
from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.learning.mdl.growth import Temper
from meta.grammar.learning.mdl.judging import Candidate, advantage, same_language
from meta.grammar.model.run import Deadline, Run

Schedule: TypeAlias = Callable[[int], Sequence[Proposer]]
"""The new starts of a round. Once two starts agree on the best draft, only the first two are made."""

_KEPT = 8
_KEPT_OF_A_FAMILY = 3
_FIRST_TEMPERS = Temper(), Temper(thrift=1.8, unbalanced=4, batch=5, gap_evidence=4, class_doubt=3, class_odds=1)
_CAREFUL = Temper(plain=0, forgetful=False)
_JOLTS = 3
_DOUBTED_WITHOUT_NEGATIVES = 3
_ENOUGH_TO_SHOW_A_PATTERN = 25
_LEAST_SAVING = 0.5
"""In nats an example."""
_NOTABLE, _NOTABLE_ON_A_PART = 2.0, 10.0
"""A gain of fewer nats is no reason to search on. On a part of the sample, the rest would undo most small ones."""
# A search that is over in a moment would only be slowed by helpers.
_SECONDS_ALONE = 0.5
_TOKENS_ALONE = 1500


class _Entry(NamedTuple):
    candidate: Candidate
    family: int
    """Tells the new start from which it descends."""


class Contest:
    def __init__(self, schedule: Schedule, run: Run, crew: Crew) -> None:
        self._schedule, self._run, self._crew = schedule, run, crew
        self._chance, self._began = random.Random(run.seed), working_clock()
        self._entries: list[_Entry] = []
        self._rounds = 0
        self._quiet = 0
        """How many rounds have passed without a gain."""
        self._confirmations = 0
        """How many new starts ended in the best draft's language."""

    @property
    def ranking(self) -> list[Candidate]:
        """The best drafts so far, best first."""
        return [entry.candidate for entry in self._entries]

    def play(
        self, examples: Examples, end: Deadline, patience: float, entrants: Sequence[Draft] = ()
    ) -> Iterator[Candidate]:
        """Search until it seems done, yielding each new leader. Earlier drafts are first fitted to these examples.

        No round begins after `end`, but only the run's deadline cuts one short: a draft half grown is of no use.
        """
        self._examples = examples
        earlier, confirmations = self._heads_of_families()[:2], self._confirmations
        self._entries = []
        plans = [self._child(entry, temper=_CAREFUL) for entry in earlier[:1]]
        plans += [self._child(entry) for entry in earlier if not self._run.expired]
        self._hold(plans + [self._founder(parent=draft) for draft in entrants])
        if self._entries:
            yield self.ranking[0]
            unchanged = earlier and same_language(earlier[0].candidate, self.ranking[0], examples)
            self._confirmations, self._quiet = (confirmations, self._quiet) if unchanged else (confirmations // 2, 0)
        notable = _NOTABLE_ON_A_PART if examples.longer else _NOTABLE
        while not self._entries or self._quiet < patience * self._rounds_to_wait():
            if self._entries and end.expired:
                self._run.account["ending"] = "time limit"
                return
            leader = next(iter(self.ranking), None)
            self._run.progress(f"round {self._rounds + 1}" + (f", {len(leader.draft.rules)} rules" if leader else ""))
            self._hold(list(self._next_round()))
            self._rounds += 1
            if best := next(iter(self.ranking), None):
                self._quiet = self._quiet + 1 if leader and advantage(best, leader, examples) < notable else 0
                if best is not leader:
                    yield best

    @property
    def _trust(self) -> int:
        """The confirmations that count. Without negatives, starts readily agree on a language that is too wide."""
        if self._examples.negative:
            return self._confirmations
        return 0 if self._has_found_nothing() else self._confirmations - _DOUBTED_WITHOUT_NEGATIVES

    def _has_found_nothing(self) -> bool:
        """Whether many positives stand alone, and the best draft hardly tells them from words in any order."""
        examples, count = self._examples, len(self._examples.positive)
        if examples.negative or count < _ENOUGH_TO_SHOW_A_PATTERN or not self._entries:
            return False
        return examples.cost_without_grammar - self.ranking[0].price.data < _LEAST_SAVING * count

    def _rounds_to_wait(self) -> float:
        """Few if independent starts agree.

        More for a large grammar, which has more to go wrong, and for a small sample, which guides the search less.
        """
        rounds = 1 if self._trust >= 3 else 2 if self._trust == 2 else 10 if self._has_found_nothing() else 5
        size = self.ranking[0].draft.size
        return rounds * max(1, size / 110, min(30 * size / self._examples.lengths.sum(), 2))

    def _next_round(self) -> Iterator[tuple[Attempt, int]]:
        """The slow attempts first, so that no core idles at the end."""
        starts = self._schedule(self._rounds)[: 2 if self._trust >= 2 else None]
        # For a large grammar, one new start takes as long as many jolts, and seldom comes near the best.
        large, turn = self._rounds > 1 and self._has_a_large_grammar(), self._rounds % 3
        starts = starts[: turn == 0] if large else starts
        tempers = itertools.chain(() if self._rounds else _FIRST_TEMPERS, itertools.repeat(None))
        yield from reversed([self._founder(proposer=start, temper=next(tempers)) for start in starts])
        if self._entries:
            best, *others = self._heads_of_families()
            others = others or self._entries[-1:]
            if not large or turn == 1:
                yield self._child(best, mate=self._chance.choice(others).candidate.draft)
            rival = self._chance.choice(others[:2])
            # New starts may all overlook the same agreement, so it is sought before they are believed.
            yield self._child(best, jolts=_JOLTS, seeks_agreement=self._rounds % 2 == 1)
            for parent in (best, best, best if turn else rival) if large else (best, rival):
                yield self._child(parent, jolts=_JOLTS)

    def _has_a_large_grammar(self) -> bool:
        """One that is large beside the examples is rather a list of them."""
        return any(LARGE < best.draft.size < self._examples.lengths.sum() / 10 for best in self.ranking[:1])

    def _heads_of_families(self) -> list[_Entry]:
        heads: dict[int, _Entry] = {}
        for entry in self._entries:
            heads.setdefault(entry.family, entry)
        return list(heads.values())

    def _child(self, parent: _Entry, **plan: Any) -> tuple[Attempt, int]:
        return self._founder(parent=parent.candidate.draft, **plan)[0], parent.family

    def _founder(self, **plan: Any) -> tuple[Attempt, int]:
        """A draft much larger than the best is given up; so, at first, is one far too large for its words."""
        usual = (60 + 15 * ord(self._examples.start)) * 1.5 ** min(self._rounds, 50)
        ceiling = 1.4 * self.ranking[0].draft.size + 60 if self._entries else usual
        seed = self._chance.getrandbits(62)
        return Attempt(self._examples, self._run.deadline, seed, ceiling=ceiling, **plan), seed

    def _hold(self, planned: list[tuple[Attempt, int]]) -> None:
        attempts = [attempt for attempt, _ in planned]
        for (attempt, family), candidate in zip(planned, self._results(attempts), strict=True):
            if candidate:
                self._enter(_Entry(candidate, family), is_new_start=attempt.proposer is not None)

    def _results(self, attempts: list[Attempt]) -> Iterable[Candidate | None]:
        if self._run.executor:
            return self._run.map(Attempt.run, attempts)
        if self._examples.lengths.sum() > _TOKENS_ALONE or working_clock() - self._began > _SECONDS_ALONE:
            self._crew.hire(len(attempts) - 1)
        return self._crew.map(Attempt.run, attempts, lambda: self._run.expired)

    def _enter(self, entry: _Entry, is_new_start: bool) -> None:
        leads = (advantage(entry.candidate, rival, self._examples) for rival in self.ranking)
        place, lead = next(((at, lead) for at, lead in enumerate(leads) if lead > -1e-3), (len(self._entries), 1.0))
        if self._entries and same_language(entry.candidate, self.ranking[0], self._examples):
            self._confirmations += is_new_start
        elif place == 0:
            self._confirmations = int(is_new_start)
        if lead > 1e-3:  # otherwise it is there already
            self._entries.insert(place, entry)
            relatives = [at for at, other in enumerate(self._entries) if other.family == entry.family]
            if len(relatives) > _KEPT_OF_A_FAMILY:
                del self._entries[relatives[-1]]
            del self._entries[_KEPT:]
