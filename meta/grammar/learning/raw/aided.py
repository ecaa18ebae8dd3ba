"""One whole run with an oracle: checks of the oracle, the order of the work, and what is kept if it is cut short."""

from collections.abc import Iterator, Sequence
from typing import Any

from meta.core.code_tokenizer import CodeTokenizer
from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc
from meta.grammar.learning.oracle.membership import MembershipOracle, OutOfQuestions
from meta.grammar.learning.raw.automaton import Automaton, automaton_grammar, suits
from meta.grammar.learning.raw.examiner import Examiner
from meta.grammar.learning.raw.inquiry import Inquiry
from meta.grammar.learning.raw.pruning import readable
from meta.grammar.learning.raw.sketch import Sketch, Tokens
from meta.grammar.learning.raw.spacing import longer_names, other_numerals, tokenizer_for
from meta.grammar.learning.raw.writing import grammar_of, list_the_rest
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.raw_text import code_tokenizer_for
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample

_MAX_SEEDS_CHECKED = 200
_SHARE_OF_TIME = 0.95
_JUNK = ")(", "]\"[{'", "\x01}", "*+\\", "<&<"


def learn_with_oracle(sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
    ask = MembershipOracle(run)
    ask.budget = run.oracle_budget or 100_000
    ask.deadline = run.deadline.part(_SHARE_OF_TIME)
    session, notes = _Session(sample, run, ask), run.account.setdefault("notes", [])
    try:
        ask.supervise(session.work)
    except OutOfQuestions as reason:
        notes.append(f"The questions ended early: {reason}. The grammar may be too narrow.")
    if hung := next((text for text in ask.unanswered if text in session.seeds), None):
        remedy = "Check that it reads standard input or the file {}, or raise --oracle-timeout."
        raise MetaError(f"the oracle hangs: it gave no answer for the example {excerpt(hung)}", remedy)
    grammar = session.best(notes)
    notes += ask.notes()
    run.account["oracle calls"] = ask.calls
    yield grammar


class _Session:
    """The work that asks questions. Wherever it is cut short, its attributes hold the best so far."""

    def __init__(self, sample: Sample, run: Run, ask: MembershipOracle) -> None:
        self._sample, self._run, self._ask = sample, run, ask
        self.seeds = sorted(dict.fromkeys(nfc(sentence.text) for sentence in sample.positive), key=len)
        self.tokenizer = sample.tokenizer
        self.accepts_empty = () in sample.positive
        self.inquiry: Inquiry | None = None
        self.automaton: Automaton | None = None

    def best(self, notes: list[str]) -> Grammar[Any]:
        if self.automaton and self.automaton.fitting:
            return automaton_grammar(*self.automaton.fitting)
        sketch = readable(self.inquiry.trusted if self.inquiry else Sketch(), self.tokenizer, self._run)
        if listed := list_the_rest(sketch, self.seeds, self.tokenizer):
            notes.append(f"{listed} of the examples have a rule each, for want of a better one.")
        return grammar_of(sketch, self.tokenizer, self.accepts_empty)

    def work(self) -> None:
        ask, examples = self._ask, self.seeds
        negatives = [nfc(sentence.text) for sentence in self._sample.negative]
        for text in negatives:
            ask.tell(text, False)
        _check_seeds(examples[:_MAX_SEEDS_CHECKED], ask)
        _check_refuses(examples, negatives, ask)
        if isinstance(self.tokenizer, CodeTokenizer):
            is_guess = self.tokenizer == code_tokenizer_for([sentence.text for sentence in self._sample.positive])
            if is_guess and suits(examples, ask):
                self.automaton = Automaton(examples, negatives, ask, self._run.seed)
                if self.automaton.learn():
                    return
            examples = sorted([*examples, *other_numerals(examples, ask), *longer_names(examples, ask)], key=len)
            if is_guess:
                self.tokenizer = tokenizer_for(examples, negatives, ask)
        self.accepts_empty = self.accepts_empty or ask("")
        texts = {tuple(self.tokenizer.split(text)): text for text in examples}
        positive = sorted(filter(None, texts), key=len)
        negative = [tokens for text in negatives if (tokens := tuple(self.tokenizer.split(text))) not in texts]
        self.inquiry = Inquiry(positive, Examiner(self.tokenizer, ask, negative, self._run.seed))

        def announce(done: int, example: Tokens) -> None:
            self._run.progress(f"example {done + 1} of {len(positive)}, {ask.calls} oracle calls")
            _check_seeds([texts[example]], ask)

        self.inquiry.study(announce)


def _check_seeds(seeds: Sequence[str], ask: MembershipOracle) -> None:
    for seed, valid in zip(seeds, ask.each(seeds), strict=True):
        if seed in ask.unanswered:
            raise OutOfQuestions("the oracle hung")
        if not valid:
            remedy = "Remove that example, or check that the oracle exits with 0, or returns True, for valid text."
            raise MetaError(f"the oracle rejects the example {excerpt(seed)}{ask.complaint(seed)}", remedy)


def _check_refuses(seeds: Sequence[str], negatives: Sequence[str], ask: MembershipOracle) -> None:
    spoilt = [text for seed in seeds[-3:] for junk in _JUNK for text in (junk + seed, seed[: len(seed) // 2] + junk)]
    cut = [text for seed in seeds[-6:] for text in (seed[1:], seed[:-1], seed[::-1], seed + seed[:1])]
    if all(ask.each(text for text in (*_JUNK, *spoilt, *cut, "") if text not in negatives)):
        remedy = (
            "Check that it reads the text, and exits with another status than 0, or returns False, if it is invalid."
        )
        raise MetaError(f"the oracle accepts everything, even {excerpt(spoilt[1])}", remedy)
