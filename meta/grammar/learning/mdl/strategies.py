"""The learners that share the search of this package. They differ in where its first drafts come from."""

import random
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import Field

from meta.core.code_tokenizer import CodeTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Deadline, Run
from meta.grammar.model.sample import Sample

if TYPE_CHECKING:
    from meta.grammar.learning.mdl.attempt import Proposer
    from meta.grammar.learning.mdl.draft import Draft
    from meta.grammar.learning.mdl.examples import Examples


_MAX_WORDS_FOR_DENSE = 10
_TOKENS_TO_CUT = 1500


class SearchingStrategy(LearnStrategy):
    uses: ClassVar[frozenset[str]] = frozenset({"start", "noise"})

    patience: float = Field(1.0, gt=0)
    """How long to go on without a gain, as a multiple of the usual."""

    @abstractmethod
    def new_starts(self, round: int) -> Sequence["Proposer"]:
        """What finds the first drafts of that round, counted from 0."""

    def objection(self, sample: Sample) -> str | None:
        from meta.grammar.learning.mdl.lesson import objection

        return objection(sample)

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.mdl.lesson import Lesson

        yield from Lesson(sample, run, self.new_starts, self.patience)


class CompressionStrategy(SearchingStrategy):
    """Start from a rule for each example, and edit the rules so that they and the examples take least to write."""

    def new_starts(self, round: int) -> Sequence["Proposer"]:
        return [from_examples, from_brackets]


class MDLStrategy(SearchingStrategy):
    """Search for the minimum description length, from the starts of compression, contrastive and edsm at once."""

    def suitability(self, sample: Sample, run: Run) -> float:
        # The tokens of raw text are too many to be terminals, unless a given grammar has classes for them.
        return 0 if isinstance(sample.tokenizer, CodeTokenizer) and not run.start else 0.5

    def new_starts(self, round: int) -> Sequence["Proposer"]:
        return race(round)


def race(round: int) -> Sequence["Proposer"]:
    """The new starts of `auto`, the slowest last."""
    return [from_examples, from_brackets, from_dense if round else from_automaton]


def from_examples(examples: "Examples", chance: random.Random, end: Deadline) -> "Draft":
    from meta.grammar.learning.mdl.draft import Draft

    return Draft.of(examples.start, {})


def from_brackets(examples: "Examples", chance: random.Random, end: Deadline) -> "Draft":
    """What stands between brackets is shorter than the examples, and there is more of it."""
    from meta.grammar.learning.mdl.brackets import bracketed

    if examples.depths.any():
        some = examples.positive[: int(examples.lengths.cumsum().searchsorted(_TOKENS_TO_CUT)) + 1]
        return bracketed(some, examples.depths, examples.start)
    return from_examples(examples, chance, end)


def from_dense(examples: "Examples", chance: random.Random, end: Deadline) -> "Draft | None":
    """Normal form spends a symbol on each word, so this is of use only where there are few."""
    from meta.grammar.learning.contrastive.dense import Dense

    return Dense()(examples, chance, end) if ord(examples.start) <= _MAX_WORDS_FOR_DENSE else None


def from_automaton(examples: "Examples", chance: random.Random, end: Deadline) -> "Draft | None":
    """The automaton that state merging finds, unless it is too large to be more than a list of the examples."""
    from meta.grammar.learning.automata.automaton import edsm_grammar
    from meta.grammar.learning.mdl.alphabet import Alphabet
    from meta.grammar.model.symbols import Terminal

    grammar = edsm_grammar(examples.positive, examples.negative, effort=3e8) if examples.negative else None
    if grammar is None or len(grammar.rules) > max(12, len(examples.positive) // 6):
        return None
    return Alphabet(Terminal(chr(code)) for code in range(1, ord(examples.start))).draft(grammar)
