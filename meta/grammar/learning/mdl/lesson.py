"""One whole search: which examples it reads when, and what it hands back."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from meta.core.crew import Crew
from meta.grammar.analysis.scoring import probes, spread
from meta.grammar.learning.mdl import account
from meta.grammar.learning.mdl.alphabet import MAX_TERMINALS, Alphabet
from meta.grammar.learning.mdl.attempt import warm_up
from meta.grammar.learning.mdl.contest import Contest, Schedule
from meta.grammar.learning.mdl.draft import Draft, pack
from meta.grammar.learning.mdl.examples import LONG, Examples
from meta.grammar.learning.mdl.judging import judged, same_language
from meta.grammar.learning.mdl.readable import polished, written
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal, Terminal, TokenClass

LONGEST_EXAMPLE = 1000
_MAX_AT_WORK = 2000
"""The search reads at most so many positives and so many negatives, and then those that its result gets wrong."""
_MAX_TOKENS_AT_WORK = 40_000
_MAX_CORRECTIONS = 200
_FEWEST_TO_HOLD_OUT_FROM = 30
_HELD_OUT = 0.1
_FIRST_SHARE_OF_TIME = 0.6
_SHORTER_TOKENS = 6000
_SHORTER_SHARE_OF_TIME = 0.3
_MAX_THIN_RULES = 50
_DRAWN_FROM_START = 150


def objection(sample: Sample) -> str | None:
    if (longest := max(map(len, sample.positive + sample.negative))) > LONGEST_EXAMPLE:
        return f"an example has {longest} tokens, and the limit is {LONGEST_EXAMPLE}"
    if (words := len(set().union(*sample.positive))) > MAX_TERMINALS:
        return f"the sample has {words} different tokens, and the limit is {MAX_TERMINALS}"
    return None


class Lesson:
    """Iterating gives successively better grammars, and leaves an account of the last in the run.

    `terminal_of` gives the terminal that stands for a token: by default the token itself, or its class in the grammar
    that the run extends.
    """

    def __init__(
        self,
        sample: Sample,
        run: Run,
        schedule: Schedule,
        patience: float = 1,
        terminal_of: Callable[[str], Terminal] | None = None,
    ) -> None:
        self._run, self._tokenizer, self._patience = run, sample.tokenizer, patience
        self._crew = Crew(run.jobs, warm_up)
        self._contest = Contest(schedule, run, self._crew)
        self._chance = random.Random(run.seed)
        self._accepts_empty = () in sample.positive
        self._allowed_errors = int(run.noise * len(sample))
        self._noise = run.noise if self._allowed_errors else 0
        positive = [*sample.positive, *_unexercised(run.start, sample)] if run.start else sample.positive
        terminal_of = terminal_of or _terminals_of(run.start)
        terminals = {token: terminal_of(token) for token in set().union(*positive, *sample.negative)}
        known = [terminals[token] for token in set().union(*positive)]
        self._alphabet = alphabet = Alphabet([*known, *(run.start.terminals if run.start else ())])
        codes = {token: alphabet.codes.get(terminal, "\0") for token, terminal in terminals.items()}
        self._spellings = {code: terminal.name for terminal, code in alphabet.codes.items()}
        self._spellings |= {code: token for token, code in sorted(codes.items(), reverse=True)}
        self._positive, self._negative = (alphabet.encode(side, codes) for side in (positive, sample.negative))

    def __iter__(self) -> Iterator[Grammar[Any]]:
        if not self._positive:
            yield Grammar([ProductionRule(NonTerminal("S"), ())])
            return
        with self._crew, threadpool_limits(1):  # every core has an attempt of its own
            yield from self._search()

    def _search(self) -> Iterator[Grammar[Any]]:
        run, contest = self._run, self._contest
        examples, unseen_positive, unseen_negative = self._first_examples()
        if len(self._positive[-1]) > LONG and len(self._positive) <= _MAX_AT_WORK:
            # One step on long examples can outlast the time limit, so there is something to show from the start.
            yield self._grammar(Draft.of(examples.start, {}).including(self._positive), examples, polish=False)
        entrants = [self._alphabet.draft(run.start)] if run.start else []
        if shorter := _shorter_part(examples):
            for leader in contest.play(
                shorter, run.deadline.part(_SHORTER_SHARE_OF_TIME), self._patience / 5, entrants
            ):
                yield self._grammar(leader.draft, examples)
        if unseen_positive + unseen_negative:
            for leader in contest.play(examples, run.deadline.part(_FIRST_SHARE_OF_TIME), self._patience, entrants):
                yield self._grammar(leader.draft, examples)
            self._test(contest.ranking[0].draft, unseen_positive, unseen_negative)
            examples = self._examples(examples.positive + unseen_positive, examples.negative + unseen_negative)
        while True:
            for leader in contest.play(examples, run.deadline, self._patience, entrants):
                yield self._grammar(leader.draft, examples)
            best, entrants = contest.ranking[0].draft, []
            missed, admitted = self._mistakes(best, examples)
            if run.expired or not missed + admitted:
                break
            examples = self._examples(
                examples.positive + missed[:_MAX_CORRECTIONS], examples.negative + admitted[:_MAX_CORRECTIONS]
            )
        best = best.including(missed) if missed else best
        yield self._last_word(self._within_noise(best) if self._noise else best, examples)

    def _within_noise(self, draft: Draft) -> Draft:
        """The search may doubt more labels than the run allows for. The shortest of those positives get a rule each."""
        rejected = draft.derive(pack(self._positive)).rejected
        excess = len(rejected) + draft.derive(pack(self._negative)).accepted - self._allowed_errors
        return draft.including(self._positive[at] for at in rejected[:excess]) if rejected and excess > 0 else draft

    def _first_examples(self) -> tuple[Examples, list[str], list[str]]:
        """Those to search on, and those to test on first. The shortest teach most, so they are never held out."""
        sides = []
        # Parsing may take cubic time, so examples far longer than others are read only if the result gets them wrong.
        longest = max(LONG, 3 * len(self._positive[len(self._positive) // 2]))
        for side in self._positive, self._negative:
            short = min(len(side) // 3, _MAX_AT_WORK // 10)
            others = self._chance.sample(side[short:], len(side) - short)
            held = min(round(_HELD_OUT * len(side)), _MAX_CORRECTIONS) * (
                len(self._positive) >= _FEWEST_TO_HOLD_OUT_FROM
            )
            chosen = [s for s in side[:short] + others[held:] if len(s) <= longest][:_MAX_AT_WORK]
            fitting = int(np.searchsorted(np.cumsum(list(map(len, chosen))), _MAX_TOKENS_AT_WORK))
            sides.append((sorted(chosen[:fitting], key=len), others[:held]))
        (positive, unseen_positive), (negative, unseen_negative) = sides
        return self._examples(positive, negative), unseen_positive, unseen_negative

    def _examples(self, positive: list[str], negative: list[str]) -> Examples:
        return Examples.of([terminal.name for terminal in self._alphabet.terminals], positive, negative, self._noise)

    def _test(self, draft: Draft, positive: list[str], negative: list[str]) -> None:
        self._run.account["held out"] = {
            "positives": len(positive),
            "accepted": draft.derive(pack(positive)).accepted,
            "negatives": len(negative),
            "rejected": len(draft.derive(pack(negative)).rejected),
        }

    def _mistakes(self, draft: Draft, examples: Examples) -> tuple[list[str], list[str]]:
        """Among the examples that the search has not read, unless there are so few that they may be noise."""
        read = {*examples.positive, *examples.negative}
        mistakes = []
        for side, label in (self._positive, True), (self._negative, False):
            unread = [sentence for sentence in side if sentence not in read]
            verdicts = np.isfinite(draft.derive(pack(unread)).log_weights).tolist()
            wrong = [sentence for sentence, verdict in zip(unread, verdicts, strict=True) if verdict != label]
            mistakes.append(wrong if len(wrong) > self._noise * len(unread) else [])
        return mistakes[0], mistakes[1]

    def _grammar(self, draft: Draft, examples: Examples, polish: bool = True) -> Grammar[Any]:
        draft = polished(draft, examples) if polish else draft
        return Grammar(written(draft, self._alphabet, self._accepts_empty, self._run.start).values())

    def _last_word(self, draft: Draft, examples: Examples) -> Grammar[Any]:
        run, ranking = self._run, self._contest.ranking
        run.account["questions"] = [
            {"sentence": self._tokenizer.join([self._spellings[code] for code in sentence]), "accepted": verdict}
            for sentence, verdict in account.questions(ranking, examples)
        ]
        if run.start and run.start.accepts([]) == self._accepts_empty:
            given = judged(self._alphabet.draft(run.start), examples)
            if not given.errors and draft is ranking[0].draft and same_language(given, ranking[0], examples):
                return run.start.replace(tokenizer=self._tokenizer)
        draft = polished(draft, examples)
        rules = written(draft, self._alphabet, self._accepts_empty, run.start)
        thin = account.thin_rules(draft, examples.but(positive=self._positive))
        rests = sorted((count, str(rules[rule])) for rule, count in thin.items() if rule in rules)
        run.account["thin rules"] = {rule: count for count, rule in rests[:_MAX_THIN_RULES]}
        return Grammar(rules.values())


def _shorter_part(examples: Examples) -> Examples | None:
    """Of a large sample, the shortest examples. They show most of the structure, and attempts on them are quick."""
    count = int(np.searchsorted(np.cumsum(examples.lengths), _SHORTER_TOKENS))
    if examples.lengths.sum() < 2 * _SHORTER_TOKENS:
        return None
    positive, longer = examples.positive[:count], tuple(examples.positive[count:])
    return examples.but(positive=positive, negative=examples.negative[:count], longer=longer)


def _terminals_of(grammar: Grammar[Any] | None) -> Callable[[str], Terminal]:
    terminals = grammar.terminals if grammar else ()
    literals, classes = set(terminals), [terminal for terminal in terminals if isinstance(terminal, TokenClass)]

    def terminal_of(token: str) -> Terminal:
        literal = Terminal(token)
        return literal if literal in literals else next((kind for kind in classes if kind.matches(token)), literal)

    return terminal_of


def _unexercised(grammar: Grammar[Any], sample: Sample) -> list[Sequence[str]]:
    """Sentences through those rules of a given grammar that no example uses. The search would drop such rules."""
    alphabet, terminal_of = Alphabet(grammar.terminals), _terminals_of(grammar)
    longest = min(max(map(len, sample.positive)) + 2, LONG)
    draft, sentences = (
        alphabet.draft(grammar),
        probes(grammar, 0, 0, 0) + spread(grammar, _DRAWN_FROM_START, longest, 0),
    )
    sides = sample.positive, sample.negative, sentences
    codes = {token: alphabet.codes.get(terminal_of(token), "\0") for side in sides for token in set().union(*side)}

    def rules_used(some: Sequence[Sequence[str]]) -> set[int]:
        return set(draft.derive(pack(alphabet.encode(some, codes))).steps[:, 0].tolist())

    exercised = rules_used(sample.positive)
    refuted = rules_used(sample.negative) - exercised
    return [sentence for sentence in sentences if (used := rules_used([sentence])) - exercised and not used & refuted]
