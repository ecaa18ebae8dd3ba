"""The order of the work: the examples, shortest first; then guesses at what they lack; and tests in between."""

import contextlib
import itertools
from collections.abc import Callable, Iterable, Iterator

from meta.core.errors import MetaError
from meta.grammar.analysis.generation import generate
from meta.grammar.learning.active.cuts import Text
from meta.grammar.learning.active.examples import CheckedExamples
from meta.grammar.learning.active.flags import with_scopes
from meta.grammar.learning.active.learner import Learner
from meta.grammar.learning.active.mutations import Mutations
from meta.grammar.learning.active.recombination import Recombiner
from meta.grammar.learning.active.table import ObservationTable, Tokens
from meta.grammar.learning.active.trees import Node
from meta.grammar.learning.active.writing import grammar_of
from meta.grammar.model.grammar import Origin
from meta.grammar.model.symbols import TokenClass

_FIRST_EXAMPLES = 100
_FIRST_TOKENS = 100_000
"""So much is read before any is studied, since shrinking goes by the n-grams that have been seen."""
_QUICK_TEST = 8
_ROUNDS = 6
_RECOVERIES = 2
_UNTIDY = 1.03
_RECOMBINED_PER_PHRASE = 40
_GUESSES = 2000
_RANDOM_TESTS = 200
_GENERATED_PER_RULE = 5
_MAX_GENERATED = 1500
_LONGEST_TEST = 200
_SPARE = 50
_GROWTH = 2
"""Guesses may bring the table to so many times the phrases that the examples gave it."""


class Curriculum:
    def __init__(self, learner: Learner, examples: CheckedExamples, progress: Callable[[str], None]) -> None:
        self._rng = learner.rng
        self.learner, self._examples, self._progress = learner, examples, progress
        self._alphabet = learner.teacher.alphabet
        self._lexicon = self._alphabet.lexicon
        self._read: dict[str, Text] = {}
        """The examples that have been studied, or will be."""
        self._studied: dict[str, None] = {}
        self._tidied = 0
        self._hopeless: set[str] = set()
        self._tested: list[int] = []
        """The columns as they were when they last passed a test."""

    def learn(self) -> None:
        self._begin()
        self._study(self._examples.texts)

    def explore(self) -> None:
        self._try_classes()
        self._mutate()
        for _ in range(_RECOVERIES):
            if not self._refute():
                break
            self.learner.recover()
            self._guess(self._recombined())

    def _begin(self) -> None:
        self._progress("finding the tokens")
        self._lexicon.discover()
        self._tell_negatives()
        size = 0
        for text in self._examples.valid_among(self._examples.texts[:_FIRST_EXAMPLES]):
            size += len(self._text(text).tokens)
            if size > _FIRST_TOKENS:
                break
        self.learner.teacher.find_hiding_signs(text.tokens for text in self._read.values())
        self.learner.begin(list(self._read.values()))

    def _tell_negatives(self) -> None:
        """They hold for every text with the same terminals, unless an example has those too."""
        if self._examples.negatives:
            positives = set(map(self.tokens_of, self._examples.texts))
            for tokens in set(map(self.tokens_of, self._examples.negatives)) - positives:
                if (text := self._alphabet.spell(tokens)) is not None:
                    self.learner.teacher.oracle.tell(text, False)

    def test(self) -> None:
        """Until the hypothesis accepts every example, and the oracle all of its many random texts."""
        for _ in range(_ROUNDS):
            if not self._refute():
                break

    def _refute(self) -> int:
        learner = self.learner
        self._report("testing")
        learner.settle()
        if len(learner.table.phrases) > _UNTIDY * self._tidied:
            self._tidied = len(learner.table.phrases)
            learner.tidy(thoroughly=True)
        self._restudy()
        refuted = learner.refute_all(map(self.tokens_of, self._examples.negatives))
        refuted += learner.refute_all(self._generated())
        self._restudy()
        refuted += learner.examine(_RANDOM_TESTS)
        self._restudy()
        return refuted

    def scoped_table(self, is_valid: Callable[[Tokens], bool]) -> ObservationTable:
        return with_scopes(self.learner.table, is_valid, self._derivations())

    def _derivations(self) -> Iterator[Node]:
        return filter(None, (self.learner.recogniser.derivation(text.tokens) for text in self._read.values()))

    def _generated(self) -> Iterator[Tokens]:
        """What the grammar would generate for its user, which dwells on other rules than the table's own tests do."""
        table = self.learner.table
        columns = table.columns()
        grammar = grammar_of(self.scoped_table(self.learner.teacher), self._alphabet, [])
        table.restore(columns)
        lengths = [min(len(text.tokens), _LONGEST_TEST) for text in self._read.values()]
        grammar = grammar.replace(origin=Origin("active", {}, {"lengths": lengths}))
        count = min(_GENERATED_PER_RULE * len(grammar.rules), _MAX_GENERATED)
        with contextlib.suppress(MetaError):  # it may have no sentence yet
            return map(self.tokens_of, map(str, generate(grammar, count, self._rng.getrandbits(32))))
        return iter(())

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
            if learner.recogniser.accepts(self.tokens_of(text)):
                self._studied.update({text: None} if text in self._read else {})
            elif text not in self._hopeless and self._examples.valid_among([text]):
                self._report(f"example {done} of {len(self._examples.texts)}")
                self._learn(text)
                self._studied[text] = None
                learner.examine(_QUICK_TEST)
                learner.tidy()
                self._restudy()

    def _restudy(self) -> None:
        """Refutations may have taken what examples need."""
        for text in self._studied:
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

    def _mutate(self) -> None:
        table = self.learner.table
        most = _GROWTH * len(table.live_phrases) + _SPARE
        self._guess(self._recombined())
        for guesses in Mutations(table, self._alphabet).kinds():
            self._guess(itertools.takewhile(lambda _: len(table.live_phrases) < most, guesses))

    def _guess(self, guesses: Iterator[Tokens]) -> None:
        while some := list(itertools.islice(guesses, _GUESSES)):
            self._report("looking for more")
            if self.learner.explore(some):
                self.learner.examine(_QUICK_TEST)
                self._restudy()

    def _recombined(self) -> Iterator[Tokens]:
        table = self.learner.table
        guesses = Recombiner(table.root, self._derivations(), self._rng).guesses()
        return itertools.islice(guesses, _RECOMBINED_PER_PHRASE * len(table.live_phrases))

    def _report(self, doing: str) -> None:
        self._progress(f"{doing}, {self.learner.teacher.oracle.calls:,} oracle calls")
