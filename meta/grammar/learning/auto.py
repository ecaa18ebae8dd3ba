"""The default learner: an algorithm portfolio (Gomes and Selman 2001) of the learners that suit the sample."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

from pydantic import Field

from meta.core.errors import MetaError
from meta.grammar.learning.fit import Fit, allowed_errors
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import GRACE_SECONDS, LearnStrategy, learners, proposals
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample


class _Entrant(NamedTuple):
    name: str
    learner: LearnStrategy
    suitability: float

    @property
    def is_specialist(self) -> bool:
        return self.suitability >= 1


class AutoStrategy(LearnStrategy):
    """Run the learners that suit the sample, and keep the grammar with the shortest description."""

    uses: ClassVar[frozenset[str]] = frozenset({"start", "noise", "oracle"})

    patience: float = Field(1.0, gt=0)
    """How long to go on without a gain, as a multiple of the usual."""
    lexicon: str | None = None
    """A word list for typed sentences: on each line a word, its class, and perhaps features such as number=sg."""

    def needs_callers_thread(self, run: Run) -> bool:
        return any(learner.needs_callers_thread(run) for learner in self._able(run).values())

    def grace(self, run: Run) -> float:
        return max((learner.grace(run) for learner in self._able(run).values()), default=GRACE_SECONDS)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        leader = _Leader(sample, run)
        waiting = self._members(sample, run)
        objections = {}
        while waiting and not (run.expired and leader.fit):
            claims = sum(member.suitability for member in waiting)
            member = waiting.pop(0)
            if objection := member.learner.objection(sample):
                objections[member.name] = objection
                continue
            share = 1 if member.is_specialist else member.suitability / claims
            yield from leader.challenge(member, share)
            if member.is_specialist and leader.fits:
                return
        if objections and not leader.fit:
            reasons = "; ".join(f"for {name}, {objection}" for name, objection in objections.items())
            raise MetaError(f"no learner can serve here: {reasons}")

    def _able(self, run: Run) -> dict[str, LearnStrategy]:
        """The learners that heed all that the run asks for, with those of these settings that they have too."""
        able = {}
        for name, kind in learners.working():
            shared = {setting: getattr(self, setting) for setting in self.model_fields_set & kind.model_fields.keys()}
            learner = kind.model_construct(**shared)
            lacks_lexicon = self.lexicon and "lexicon" not in shared
            if not (isinstance(learner, AutoStrategy) or lacks_lexicon or learner.unheeded(run)):
                able[name] = learner
        return able

    def _members(self, sample: Sample, run: Run) -> list[_Entrant]:
        """The most suitable first."""
        rated = [_Entrant(name, learner, learner.suitability(sample, run)) for name, learner in self._able(run).items()]
        members = [member for member in rated if member.suitability > 0]
        if run.oracle and not members:
            problem = "an oracle cannot be combined with --extend or --noise"
            raise MetaError(problem, "It learns anew, from valid examples.")
        if self.lexicon and not members:
            raise MetaError("a lexicon serves only for typed sentences", "Leave out --lexicon.")
        return sorted(members, key=lambda member: -member.suitability)


class _Leader:
    """The best grammar so far. The run's account is that of the learner that found it."""

    def __init__(self, sample: Sample, run: Run) -> None:
        self._sample, self._run = sample, run
        self.fit: Fit | None = None

    @property
    def fits(self) -> bool:
        return self.fit is not None and self._excess_errors(self.fit) == 0

    def challenge(self, member: _Entrant, share: float) -> Iterator[Grammar[Any]]:
        """Run a learner for that share of the time left, and yield those of its grammars that take the lead."""
        run = replace(self._run, deadline=self._run.deadline.part(share), account={"learner": member.name})
        rival, leads = self.fit, False
        for grammar in proposals(member.learner, self._sample, run):
            if rival and not self._beats(Fit.of(grammar, self._sample, run), rival):
                continue
            leads = True
            self._adopt(run.account)
            yield grammar
            fit = Fit.of(grammar, self._sample, run)
            if self.fit is None or self._excess_errors(fit) <= self._excess_errors(self.fit):
                self.fit = fit
        if leads:
            if run.expired:
                run.account.setdefault("ending", "time limit")
            self._adopt(run.account)

    def _adopt(self, account: dict[str, Any]) -> None:
        self._run.account.clear()
        self._run.account.update(account)

    def _beats(self, fit: Fit, rival: Fit) -> bool:
        """By fewer errors or, with as many, by a shorter description."""
        from meta.grammar.learning.scoring.grammars import description_length

        if self._excess_errors(fit) != self._excess_errors(rival):
            return fit.errors < rival.errors
        wrong = {sentence.text for sentence in fit.rejected + rival.rejected} | self._run.left_out
        lengths = []
        for grammar in fit.grammar, rival.grammar:
            positive = self._sample.recut(grammar.tokenizer).positive
            lengths.append(description_length(grammar, [s for s in positive if s.text not in wrong]))
        return lengths[0] < lengths[1]

    def _excess_errors(self, fit: Fit) -> int:
        return max(fit.errors - allowed_errors(self._sample, self._run), 0)
