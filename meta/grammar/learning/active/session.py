"""One whole run with an oracle: how time and budget are shared out, and what is kept if they run out."""

import contextlib
import math
from collections.abc import Iterator
from random import Random
from typing import Any

from meta.core.code_tokenizer import CodeTokenizer
from meta.core.files import nfc
from meta.core.tokenizer import Tokenizer
from meta.grammar.learning.active.alphabet import CodedAlphabet, Teacher
from meta.grammar.learning.active.curriculum import Curriculum
from meta.grammar.learning.active.examples import CheckedExamples
from meta.grammar.learning.active.extending import read_grammar
from meta.grammar.learning.active.learner import Learner
from meta.grammar.learning.active.table import ObservationTable, Tokens
from meta.grammar.learning.active.writing import grammar_of
from meta.grammar.learning.automata.characters import CharacterAutomaton, automaton_grammar, suits
from meta.grammar.learning.fit import Fit
from meta.grammar.learning.lexical.lexicon import Lexicon
from meta.grammar.learning.oracle.membership import MembershipOracle
from meta.grammar.learning.presentation.lengths import usual_lengths
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.run import OutOfQuestions, Run
from meta.grammar.model.sample import Sample

_STUDYING, _EXPLORING, _TESTING, _SCOPES = 0.86, 0.65, 0.8, 0.8
"""Each stage's share of the time and the budget that are left when it begins."""
_MAX_LISTED_TOKENS = 1000


def learn_with_oracle(sample: Sample, run: Run) -> Grammar[Any]:
    session = _Session(sample, run)
    try:
        session.oracle.supervise(session.work)
    except OutOfQuestions as reason:
        session.ending = session.ending or str(reason)
    session.examples.check_no_hang()
    grammar = session.best()
    run.account["lengths"] = usual_lengths(grammar, sample)
    return grammar


class _Session:
    """Wherever its work is cut short, its attributes hold the best so far."""

    def __init__(self, sample: Sample, run: Run) -> None:
        self._sample, self._run = sample, run
        self.oracle = MembershipOracle(run)
        self.examples = CheckedExamples(sample, self.oracle)
        self.ending = ""
        self._tokenizer = run.start.tokenizer if run.start else _given_tokenizer(sample)
        self._automaton: CharacterAutomaton | None = None
        self._curriculum: Curriculum | None = None
        self._finished: ObservationTable | None = None

    def work(self) -> None:
        examples, oracle = self.examples, self.oracle
        examples.check_oracle()
        if self._tokenizer is None and suits(examples.texts, oracle):
            self._automaton = CharacterAutomaton(examples.texts, examples.negatives, oracle, self._run.seed)
            if self._automaton.learn():
                return
        curriculum = self._prepared()
        with self._stage(_STUDYING):
            curriculum.learn()
        if not self.ending:
            with self._stage(_EXPLORING):
                curriculum.explore()
        with self._stage(_TESTING):
            curriculum.test()
        curriculum.keep_best()
        with self._stage(_SCOPES):
            self._finished = curriculum.scoped_table(curriculum.learner.teacher)

    def best(self) -> Grammar[Any]:
        notes = self._run.account.setdefault("notes", [])
        if self.ending:
            notes.append(f"The questions ended early: {self.ending}. The grammar may be too narrow.")
            if "time" in self.ending:
                self._run.account["ending"] = "interrupted" if self._run.deadline.is_called_off else "time limit"
        if self._automaton and self._automaton.fitting:
            grammar = automaton_grammar(*self._automaton.fitting)
        else:
            grammar = self._table_grammar(notes)
        if rejected := self.examples.rejected:
            self._leave_out(rejected, "The oracle rejects {} of the examples, which were left out", notes)
        notes += self.oracle.notes()
        self._run.account["oracle calls"] = self.oracle.calls
        return grammar

    def _prepared(self) -> Curriculum:
        if self._curriculum is None:
            lexicon = Lexicon(self.examples.texts, self.oracle, self._tokenizer, self._run.seed)
            learner = Learner(Teacher(self.oracle, CodedAlphabet(lexicon)), Random(self._run.seed))
            self._curriculum = Curriculum(learner, self.examples, self._run.progress)
            if self._run.start:
                lexicon.adopt(self._run.start.terminals)
                read_grammar(self._run.start, learner)
        return self._curriculum

    @contextlib.contextmanager
    def _stage(self, share: float) -> Iterator[None]:
        oracle, whole = self.oracle, self.oracle.budget
        oracle.deadline = self._run.deadline.part(share)
        if whole < math.inf:
            oracle.budget -= math.floor(oracle.remaining * (1 - share))
        try:
            yield
        except OutOfQuestions as reason:
            self.ending = self.ending or str(reason).replace(f"budget of {oracle.budget}", f"budget of {whole}")
        finally:
            oracle.budget = whole

    def _table_grammar(self, notes: list[str]) -> Grammar[Any]:
        curriculum = self._prepared()
        alphabet = curriculum.learner.teacher.alphabet
        if self._finished is None:
            curriculum.keep_best()
            self._finished = curriculum.scoped_table(curriculum.learner.teacher.is_known_valid)
        grammar = grammar_of(self._finished, alphabet, [])
        texts = self.examples.texts
        rejected = {nfc(sentence.text) for sentence in Fit.of(grammar, self._sample, self._run).rejected}
        lacking = [text for text in texts if text in rejected]
        listed: list[Tokens] = []
        for text in lacking:
            tokens = curriculum.tokens_of(text)
            if sum(map(len, listed)) + len(tokens) > _MAX_LISTED_TOKENS and (listed or self._finished.root.members):
                break
            listed.append(tokens)
        if listed:
            notes.append(f"{len(listed)} of the examples have a rule each, for want of a better one.")
            grammar = grammar_of(self._finished, alphabet, listed)
        if rest := lacking[len(listed) :]:
            advice = "The grammar does not yet accept {} of the examples, which were left out. Go on with --extend"
            self._leave_out(rest, advice, notes)
        return grammar

    def _leave_out(self, texts: list[str], note: str, notes: list[str]) -> None:
        self._run.left_out.update(self.examples.sentences[text].text for text in texts)
        notes.append(note.format(len(texts)) + self.examples.listed(texts))


def _given_tokenizer(sample: Sample) -> Tokenizer | None:
    """None if the sample's is only a guess at how raw text is cut, which questions can improve."""
    is_guess = isinstance(sample.tokenizer, CodeTokenizer) and sample.is_tokenizer_guessed
    return None if is_guess else sample.tokenizer
