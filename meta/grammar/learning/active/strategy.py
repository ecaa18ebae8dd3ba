"""The learner that asks an oracle."""

from collections.abc import Iterator
from typing import Any, ClassVar

from meta.grammar.learning.oracle.membership import needs_callers_thread
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample

_SECONDS_TO_WRITE_UP = 120
"""The table becomes a grammar, and all examples are parsed with it, after the last question."""


class ActiveStrategy(LearnStrategy):
    """Ask an oracle which phrases may stand in which contexts."""

    uses: ClassVar[frozenset[str]] = frozenset({"oracle", "start"})

    def suitability(self, sample: Sample, run: Run) -> float:
        return 3 if run.oracle else 0

    def needs_callers_thread(self, run: Run) -> bool:
        return needs_callers_thread(run)

    def grace(self, run: Run) -> float:
        return _SECONDS_TO_WRITE_UP if run.oracle else super().grace(run)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.active.session import learn_with_oracle

        yield learn_with_oracle(sample, run)
