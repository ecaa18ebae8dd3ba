"""What a learner must do."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from meta.core.errors import MetaError
from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.run import OutOfQuestions, Run
from meta.grammar.model.sample import Sample

GRACE_SECONDS = 1.5
"""How long after the deadline a learner may take to hand in its last grammar."""
_ABILITIES = {"start": "extend a grammar", "noise": "allow for wrong labels", "oracle": "ask an oracle"}


class LearnStrategy(Strategy):
    """A learner."""

    uses: ClassVar[frozenset[str]] = frozenset()
    """Which of the run's `start`, `noise` and `oracle` it heeds. It is never given the others."""

    def objection(self, sample: Sample) -> str | None:
        """Why this learner cannot serve the sample, or None if it can."""
        return None

    def suitability(self, sample: Sample, run: Run) -> float:
        """How well this learner suits the sample, which decides its part in `auto`. It must be quick to tell.

        With 0 it stays out. With up to 1 it competes with the others, and has that much of a claim on the time. With 1
        or more the sample is of its kind: the highest runs alone, and the others only if it finds nothing that fits.
        """
        return 0

    def needs_callers_thread(self, run: Run) -> bool:
        """Whether it must run on the thread that called `learn`, as some oracles must.

        Nothing can then stop it but itself, and Ctrl-C reaches it as `KeyboardInterrupt`.
        """
        return False

    def grace(self, run: Run) -> float:
        """The seconds to wait for its last grammar, after the time limit or Ctrl-C. Another Ctrl-C ends the wait."""
        return GRACE_SECONDS

    def unheeded(self, run: Run) -> str | None:
        """What the run asks for that this learner cannot do."""
        lacking = (text for name, text in _ABILITIES.items() if getattr(run, name) and name not in self.uses)
        return next(lacking, None)

    @abstractmethod
    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        """Yield successively better grammars, and return once `run.expired`."""


learners: Registry[LearnStrategy] = Registry("learners", LearnStrategy)


class LearningError(MetaError):
    """No grammar that was found fits the sample. `grammar` is the best of them, if there was any."""

    exit_code = 1

    def __init__(self, problem: str, remedy: str, grammar: Grammar[Any] | None = None) -> None:
        super().__init__(problem, remedy)
        self.grammar = grammar


def proposals(learner: LearnStrategy, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
    """The grammars that a learner yields, or the one that it returns. The end of the questions ends it in order."""
    has_grammar = False
    try:
        found: Iterable[object] | Grammar[Any] = learner.learn(sample, run)
        for grammar in [found] if isinstance(found, Grammar) else found:
            if not isinstance(grammar, Grammar):
                raise MetaError(f"{learners.name_of(learner)} yielded {grammar!r}, which is not a Grammar")
            has_grammar = True
            yield grammar
    except OutOfQuestions as reason:
        if not has_grammar:
            problem = f"{learners.name_of(learner)} had no grammar when the questions ended: {reason}"
            raise LearningError(problem, "Allow more questions or more time.") from None
        _note(run, f"The questions ended early: {reason}.")
    finally:
        for asker in run.askers:
            asker.close()
    if run.askers and "oracle calls" not in run.account:
        run.account["oracle calls"] = sum(asker.calls for asker in run.askers)
        _note(run, *run.askers[-1].notes())


def _note(run: Run, *notes: str) -> None:
    run.account["notes"] = list(dict.fromkeys([*run.account.get("notes", ()), *notes]))
