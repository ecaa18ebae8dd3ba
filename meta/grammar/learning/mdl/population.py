"""Iterated local search (Lourenço, Martin and Stützle 2003) on a small population, with restarts and crossover.

What each attempt does depends on the seed and on earlier rounds only, so the number of cores changes nothing.
"""

import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

from meta.core.kernels import working_clock
from meta.core.workers import WorkerPool
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.mdl.attempt import Attempt, Initializer
from meta.grammar.learning.mdl.incremental import MergingSettings
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.candidates import Candidate, advantage, same_language
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline, Run

Schedule: TypeAlias = Callable[[int], Sequence[Initializer]]
"""The restarts of a round. Once two restarts agree on the best language, only the first two are made."""

_KEPT = 8
_KEPT_OF_A_FAMILY = 3
_SAME = 1e-3
"""Hypotheses that differ by fewer nats are taken to be one."""
_CAREFUL = MergingSettings(plain=0, forgetful=False)
# A search that is over in a moment would only be slowed by workers.
_SECONDS_ALONE = 0.5
_TOKENS_ALONE = 1500


class _Member(NamedTuple):
    candidate: Candidate
    family: int
    """Tells the restart from which it descends."""


class _Plan(NamedTuple):
    attempt: Attempt
    family: int


class Population:
    def __init__(self, schedule: Schedule, run: Run, pool: WorkerPool) -> None:
        self._schedule = schedule
        self._run = run
        self._pool = pool
        self._rng = random.Random(run.seed)
        self._began = working_clock()
        self._members: list[_Member] = []
        self._rounds = 0
        self._quiet = 0
        """How many rounds have passed without a gain."""
        self._confirmations = 0
        """How many restarts ended in the best language."""

    @property
    def ranking(self) -> list[Candidate]:
        """The best first."""
        return [member.candidate for member in self._members]

    @property
    def best(self) -> Candidate:
        return self._members[0].candidate

    def search(
        self, data: TrainingSet, deadline: Deadline, patience: float, given: Sequence[Hypothesis] = ()
    ) -> Iterator[Hypothesis]:
        """Search until more seems unlikely to help, yielding each new best.

        No round begins after the deadline, but only the run's cuts one short: a hypothesis half grown is of no use.
        """
        self._move_to(data, given)
        if self._members:
            yield self.best.hypothesis
        while not self._members:
            self._play_round()
            self._quiet = 0
            yield from (candidate.hypothesis for candidate in self.ranking[:1])
        notable = weights.NOTABLE_GAIN_ON_A_PART if data.longer else weights.NOTABLE_GAIN
        while self._quiet < patience * self._rounds_to_wait():
            if deadline.expired:
                self._run.account["ending"] = "time limit"
                return
            earlier = self.best
            self._play_round()
            has_gained = advantage(self.best, earlier, data) >= notable
            self._quiet = 0 if has_gained else self._quiet + 1
            if self.best is not earlier:
                yield self.best.hypothesis

    def _move_to(self, data: TrainingSet, given: Sequence[Hypothesis]) -> None:
        """Fit the best hypotheses so far, and the given ones, to another training set."""
        self._data = data
        earlier, confirmations = self._heads_of_families()[:2], self._confirmations
        self._members = []
        plans = [self._child(member, settings=_CAREFUL) for member in earlier[:1]]
        if not self._run.expired:
            plans += map(self._child, earlier)
        plans += [self._founder(parent=hypothesis) for hypothesis in given]
        self._carry_out(plans)
        if not self._members:
            return
        if earlier and same_language(earlier[0].candidate, self.best, data):
            self._confirmations = confirmations
        else:
            self._confirmations = confirmations // 2
            self._quiet = 0

    @property
    def _agreeing_restarts(self) -> int:
        """The confirmations that count."""
        if self._data.negative:
            return self._confirmations
        if self._has_found_no_structure():
            return 0
        return max(self._confirmations - weights.RESTARTS_WITHOUT_NEGATIVES, 0)

    def _has_found_no_structure(self) -> bool:
        """Whether many positives stand alone, and the best hypothesis hardly tells them from words in any order."""
        count = len(self._data.positive)
        if self._data.negative or count < weights.ENOUGH_FOR_STRUCTURE or not self._members:
            return False
        return self._data.unigram_cost - self.best.length.data < weights.LEAST_SAVING * count

    def _rounds_to_wait(self) -> float:
        """More for a large grammar, which has more to go wrong, and for a small sample, which guides less."""
        rounds = weights.PATIENCE[min(self._agreeing_restarts, len(weights.PATIENCE) - 1)]
        if self._has_found_no_structure():
            rounds = weights.PATIENCE_WITHOUT_STRUCTURE
        size = self.best.hypothesis.size
        sparseness = min(weights.USUAL_COMPRESSION * size / self._data.tokens, 2)
        return rounds * max(1, size / weights.USUAL_SIZE, sparseness)

    def _play_round(self) -> None:
        rules = f", {len(self.best.hypothesis.rules)} rules" if self._members else ""
        self._run.progress(f"round {self._rounds + 1}{rules}")
        # The slow attempts come first, so that no core idles at the end.
        self._carry_out([*reversed(self._restarts()), *self._children()])
        self._rounds += 1

    def _restarts(self) -> list[_Plan]:
        initializers = self._schedule(self._rounds)
        if self._has_a_large_grammar():  # one restart takes as long as many perturbations, and seldom comes near
            initializers = initializers[:1] if self._rounds % 3 == 0 else []
        elif self._agreeing_restarts >= 2:
            initializers = initializers[:2]
        fixed = (MergingSettings(**settings) for settings in weights.FIRST_SETTINGS if self._rounds == 0)
        return [self._founder(initializer=one, settings=next(fixed, None)) for one in initializers]

    def _children(self) -> Iterator[_Plan]:
        if not self._members:
            return
        is_large, turn = self._has_a_large_grammar(), self._rounds % 3
        best, *others = self._heads_of_families()
        others = others or self._members[-1:]
        if not is_large or turn == 1:
            yield self._child(best, mate=self._rng.choice(others).candidate.hypothesis)
        rival = self._rng.choice(others[:2])
        # Restarts may all overlook the same agreement, so it is sought before they are believed.
        yield self._child(best, perturbs=True, seeks_agreement=self._rounds % 2 == 1)
        parents = [best, best, best if turn else rival] if is_large else [best, rival]
        for parent in parents:
            yield self._child(parent, perturbs=True)

    def _has_a_large_grammar(self) -> bool:
        """One that is large beside the examples is rather a list of them."""
        if self._rounds < 2 or not self._members:
            return False
        return weights.LARGE < self.best.hypothesis.size < self._data.tokens / 10

    def _heads_of_families(self) -> list[_Member]:
        heads: dict[int, _Member] = {}
        for member in self._members:
            heads.setdefault(member.family, member)
        return list(heads.values())

    def _child(self, parent: _Member, **plan: Any) -> _Plan:
        return self._founder(parent=parent.candidate.hypothesis, **plan)._replace(family=parent.family)

    def _founder(self, **plan: Any) -> _Plan:
        seed = self._rng.getrandbits(62)
        return _Plan(Attempt(self._data, self._run.deadline, seed, ceiling=self._ceiling(), **plan), seed)

    def _ceiling(self) -> float:
        if self._members:
            base, multiple = weights.CEILING
            return base + multiple * self.best.hypothesis.size
        base, per_word, growth = weights.FIRST_CEILING
        return (base + per_word * ord(self._data.start)) * growth ** min(self._rounds, 50)

    def _carry_out(self, plans: list[_Plan]) -> None:
        results = self._results([plan.attempt for plan in plans])
        for plan, candidate in zip(plans, results, strict=True):
            if candidate:
                self._enter(_Member(candidate, plan.family), is_restart=plan.attempt.initializer is not None)

    def _results(self, attempts: list[Attempt]) -> Iterable[Candidate | None]:
        if self._run.executor:
            return self._run.map(Attempt.run, attempts)
        if self._data.tokens > _TOKENS_ALONE or working_clock() - self._began > _SECONDS_ALONE:
            self._pool.start()
        return self._pool.map(Attempt.run, attempts, lambda: self._run.expired)

    def _enter(self, member: _Member, is_restart: bool) -> None:
        place, is_known = self._place_of(member.candidate)
        confirmation = 1 if is_restart else 0
        if self._members and same_language(member.candidate, self.best, self._data):
            self._confirmations += confirmation
        elif place == 0:
            self._confirmations = confirmation
        if is_known:
            return
        self._members.insert(place, member)
        relatives = [at for at, other in enumerate(self._members) if other.family == member.family]
        if len(relatives) > _KEPT_OF_A_FAMILY:
            del self._members[relatives[-1]]
        del self._members[_KEPT:]

    def _place_of(self, candidate: Candidate) -> tuple[int, bool]:
        """Its rank, and whether it is there already."""
        for place, rival in enumerate(self.ranking):
            lead = advantage(candidate, rival, self._data)
            if lead > -_SAME:
                return place, lead <= _SAME
        return len(self._members), False
