"""RPNI (Oncina and García 1992) and EDSM (Lang, Pearlmutter and Price 1998)."""

from collections.abc import Iterator
from typing import Any

from pydantic import Field

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample


class _StateMerging(LearnStrategy):
    def objection(self, sample: Sample) -> str | None:
        from meta.grammar.learning.automata.automaton import MAX_CELLS, table_cells

        if not sample.negative:
            return "without negative examples it would accept everything"
        if (cells := table_cells(sample.positive, sample.negative)) > MAX_CELLS:
            return f"the sample's tokens times its vocabulary come to {cells:,}, and the limit is {MAX_CELLS:,}"
        return None


class RPNIStrategy(_StateMerging):
    """Learn a regular grammar: merge each state of the prefix tree with the first that the examples allow."""

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.automata.automaton import Examples

        examples = Examples(sample.positive, sample.negative)
        automaton = examples.tree()
        automaton.merge_greedily(run.deadline, first_fit=True)
        run.account["states"] = automaton.states
        yield examples.grammar(automaton)


class EDSMStrategy(_StateMerging):
    """Learn a regular grammar: make the merges with most evidence first, then search for a smaller automaton."""

    search: bool = True
    """Search over the first merges, which sparse data needs."""
    beam: int = Field(65536, ge=1, le=1 << 20)
    """The most hypotheses that the search keeps at a time."""

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.automata.automaton import Examples
        from meta.grammar.learning.automata.search import BeamSearch

        examples = Examples(sample.positive, sample.negative)
        greedy = examples.tree()
        finished = greedy.merge_greedily(run.deadline)
        run.account["states"] = greedy.states
        yield examples.grammar(greedy)
        if finished and self.search:
            for automaton in BeamSearch(examples, greedy, run).improvements(self.beam):
                run.account["states"] = automaton.states
                yield examples.grammar(automaton)
