"""The order of the work: the examples, shortest first; then guesses at what they lack; and tests in between."""

import itertools
from collections.abc import Callable, Iterable

from meta.grammar.learning.active.examples import Examples
from meta.grammar.learning.active.learner import Learner
from meta.grammar.learning.active.mutations import Mutations
from meta.grammar.learning.active.shrinking import Text
from meta.grammar.learning.active.table import Tokens
from meta.grammar.model.symbols import TokenClass

_FIRST_EXAMPLES = 100
_FIRST_TOKENS = 100_000
"""So much is read before any is studied, since shrinking goes by the n-grams that have been seen."""
_QUICK_TEST = 8
_ROUNDS = 8
_GUESSES = 2000
_GROWTH = 2
"""Guesses may bring the table to so many times the phrases that the examples gave it."""


class Curriculum:
    def __init__(self, learner: Learner, examples: Examples, progress: Callable[[str], None]) -> None:
        self.learner, self._examples, self._progress = learner, examples, progress
        self._alphabet = learner.teacher.alphabet
        self._lexicon = self._alphabet.lexicon
        self._read: dict[str, Text] = {}
        """The examples that have been studied, or will be."""
        self._hopeless: set[str] = set()
        self._tested: list[int] = []
        """The columns as they were when they last passed a test."""

    def learn(self) -> None:
        learner, texts = self.learner, self._examples.texts
        self._progress("finding the tokens")
        self._lexicon.discover()
        size = 0
        for text in self._examples.valid_among(texts[:_FIRST_EXAMPLES]):
            size += len(self._text(text).tokens)
            if size > _FIRST_TOKENS:
                break
        learner.begin(list(self._read.values()))
        self._study(texts)
        self.test(rounds=1)
        self._try_classes()
        self._explore()

    def test(self, rounds: int = _ROUNDS) -> None:
        """Until the hypothesis accepts every example, and the oracle all of its many random texts."""
        learner = self.learner
        for _ in range(rounds):
            self._report("testing")
            self._restudy()
            negatives = (self._alphabet.encode(self._lexicon.guess(text)) for text in self._examples.negatives)
            refuted = learner.refute_all(negatives) + learner.examine(len(learner.table.live_phrases) * 2)
            learner.recover()
            learner.tidy(thoroughly=True)
            self._restudy()
            if not refuted:
                break

    def keep_best(self) -> None:
        """The work may have been cut off between a refutation and its repair."""
        table, accepts = self.learner.table, self.learner.recogniser.accepts
        latest = table.columns()
        count = sum(accepts(text.tokens) for text in self._read.values())
        table.restore(self._tested)
        if sum(accepts(text.tokens) for text in self._read.values()) <= count:
            table.restore(latest)

    def tokens_of(self, text: str) -> Tokens:
        """Without a question."""
        return self._read[text].tokens if text in self._read else self._alphabet.encode(self._lexicon.guess(text))

    def _text(self, text: str) -> Text:
        if text not in self._read:
            tokens = self._alphabet.encode(self._lexicon.abstract(text))
            self._read[text] = Text(tokens, self._lexicon.columns(text))
            self.learner.shrinker.read(tokens)
        return self._read[text]

    def _study(self, texts: Iterable[str]) -> None:
        learner = self.learner
        for done, text in enumerate(texts, 1):
            learner.teacher.oracle.check_time()
            if learner.recogniser.accepts(self.tokens_of(text)) or not self._examples.valid_among([text]):
                continue
            self._report(f"example {done} of {len(self._examples.texts)}")
            self._learn(text)
            learner.examine(_QUICK_TEST)
            learner.tidy()
            self._restudy(until=text)

    def _restudy(self, until: str | None = None) -> None:
        """Refutations may have taken what examples need."""
        for text in sorted(self._read, key=len):
            if until is None or len(text) <= len(until):
                self._learn(text)
        self._tested = self.learner.table.columns()

    def _learn(self, text: str) -> None:
        learner, own = self.learner, self._text(text)
        if text in self._hopeless or learner.recogniser.accepts(own.tokens):
            return
        if not (learner.teacher(own.tokens) and learner.study(own)):
            self._hopeless.add(text)

    def _try_classes(self) -> None:
        """Kinds of number and string that the examples lack."""
        learner, alphabet = self.learner, self._alphabet
        for phrase in [phrase for phrase in learner.table.live_phrases if phrase.instance in alphabet.classes]:
            contexts = learner.table.contexts_in(phrase.row)
            if contexts and isinstance(kind := alphabet.terminals[phrase.instance], TokenClass):
                widest = max(contexts, key=lambda context: (context.is_enclosed, context.members.bit_count()))
                before, after = map(alphabet.decode, widest.frame)
                for new in alphabet.encode(self._lexicon.unseen(before, kind, after)):
                    learner.explore([widest.frame.around(new)])

    def _explore(self) -> None:
        learner = self.learner
        most = _GROWTH * len(learner.table.live_phrases) + _ROUNDS**2
        for guesses in Mutations(learner.table, self._alphabet).kinds():
            while (some := list(itertools.islice(guesses, _GUESSES))) and len(learner.table.live_phrases) < most:
                self._report("looking for more")
                if learner.explore(some):
                    learner.examine(_QUICK_TEST)
                    self._restudy()

    def _report(self, doing: str) -> None:
        self._progress(f"{doing}, {self.learner.teacher.oracle.calls:,} oracle calls")
