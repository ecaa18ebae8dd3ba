"""One whole search: a curriculum of training sets (Elman 1993), a test on held-out examples, and the result."""

import random
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from meta.core.workers import WorkerPool
from meta.grammar.learning.fit import allowed_errors
from meta.grammar.learning.hypotheses.alphabet import MAX_TERMINALS, UNKNOWN, Alphabet
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack
from meta.grammar.learning.listing import terminals_of
from meta.grammar.learning.mdl import diagnostics
from meta.grammar.learning.mdl.attempt import warm_up
from meta.grammar.learning.mdl.population import Population, Schedule
from meta.grammar.learning.presentation.factoring import factored
from meta.grammar.learning.presentation.rules import named_rules
from meta.grammar.learning.scoring.candidates import Candidate, same_language
from meta.grammar.learning.scoring.training import LONG, TrainingSet
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal, Terminal

LONGEST_EXAMPLE = 1000
_MAX_READ = 2000
"""The search reads at most so many positives and so many negatives, and then those that its result gets wrong."""
_MAX_TOKENS_READ = 40_000
_MAX_CORRECTIONS = 200
_FEWEST_TO_HOLD_OUT_FROM = 30
_HELD_OUT = 0.1
_TIME_BEFORE_THE_TEST = 0.6
_SHORTEST_TOKENS = 6000
_TIME_FOR_THE_SHORTEST = 0.3
_PATIENCE_FOR_THE_SHORTEST = 0.2
_MAX_THIN_RULES = 50


def objection(sample: Sample) -> str | None:
    longest = max(map(len, sample.positive + sample.negative))
    if longest > LONGEST_EXAMPLE:
        return f"an example has {longest} tokens, and the limit is {LONGEST_EXAMPLE}"
    words = len(set().union(*sample.positive))
    if words > MAX_TERMINALS:
        return f"the sample has {words} different tokens, and the limit is {MAX_TERMINALS}"
    return None


class Search:
    """Iterating gives successively better grammars, and leaves an account of the last in the run.

    `terminal_of` gives the terminal that stands for a token: by default the token itself, or its class in the grammar
    that the run extends. The search also starts from the `guesses`, but owes them nothing.
    """

    def __init__(
        self,
        sample: Sample,
        run: Run,
        schedule: Schedule,
        patience: float = 1,
        terminal_of: Callable[[str], Terminal] | None = None,
        guesses: Sequence[Grammar[Any]] = (),
    ) -> None:
        self._given = [*guesses, *([run.start] if run.start else [])]
        self._run = run
        self._tokenizer = sample.tokenizer
        self._patience = patience
        self._pool = WorkerPool(run.jobs, warm_up)
        self._population = Population(schedule, run, self._pool)
        self._rng = random.Random(run.seed)
        self._accepts_empty = () in sample.positive
        self._allowed_errors = allowed_errors(sample, run)
        self._noise = run.noise if self._allowed_errors else 0

        positive = [*sample.positive]
        given = [terminal for grammar in self._given for terminal in grammar.terminals]
        if run.start:
            from meta.grammar.learning.mdl.extending import unexercised

            positive += unexercised(run.start, sample)  # type: ignore[arg-type]
            terminal_of = terminal_of or terminals_of(run.start)
        words = set().union(*positive)
        terminals = {token: (terminal_of or Terminal)(token) for token in words.union(*sample.negative)}
        self._alphabet = alphabet = Alphabet(given + [terminals[token] for token in words])
        codes = {token: alphabet.codes.get(terminal, UNKNOWN) for token, terminal in terminals.items()}
        self._spellings = {code: terminal.name for terminal, code in alphabet.codes.items()}
        self._spellings |= {code: token for token, code in sorted(codes.items(), reverse=True)}
        self._positive = alphabet.encode(positive, codes)
        self._negative = alphabet.encode(sample.negative, codes)

    def __iter__(self) -> Iterator[Grammar[Any]]:
        if not self._positive:
            yield Grammar([ProductionRule(NonTerminal("S"), ())])
            return
        with self._pool, threadpool_limits(1):  # every core has an attempt of its own
            yield from self._search()

    def _search(self) -> Iterator[Grammar[Any]]:
        positive, held_positive = self._split(self._positive)
        negative, held_negative = self._split(self._negative)
        data = self._training_set(positive, negative)
        given = list(map(self._alphabet.hypothesis, self._given))

        def stage(part: TrainingSet, time: float = 1, patience: float = 1) -> Iterator[Grammar[Any]]:
            deadline = self._run.deadline.part(time)
            for best in self._population.search(part, deadline, patience * self._patience, given):
                yield self._grammar(factored(best, data.punctuation))

        if len(self._positive[-1]) > LONG and len(self._positive) <= _MAX_READ:
            # One step on long examples can outlast the time limit, so there is something to show from the start.
            yield self._grammar(Hypothesis.of(data.start, {}).including(self._positive))
        if data.tokens >= 2 * _SHORTEST_TOKENS:
            yield from stage(_shortest(data), _TIME_FOR_THE_SHORTEST, _PATIENCE_FOR_THE_SHORTEST)
        if held_positive or held_negative:
            yield from stage(data, _TIME_BEFORE_THE_TEST)
            self._test(held_positive, held_negative)
            data = self._training_set(data.positive + held_positive, data.negative + held_negative)
        while True:
            yield from stage(data)
            given.clear()
            missed = self._mistakes(self._positive, data.positive, label=True)
            admitted = self._mistakes(self._negative, data.negative, label=False)
            if self._run.expired or not missed + admitted:
                break
            positive = data.positive + missed[:_MAX_CORRECTIONS]
            negative = data.negative + admitted[:_MAX_CORRECTIONS]
            data = self._training_set(positive, negative)
        best = self._best.including(missed) if missed else self._best
        yield self._result(self._within_noise(best), data)

    @property
    def _best(self) -> Hypothesis:
        return self._population.best.hypothesis

    def _training_set(self, positive: list[str], negative: list[str]) -> TrainingSet:
        return TrainingSet.of(self._alphabet.names, positive, negative, self._noise)

    def _split(self, sentences: list[str]) -> tuple[list[str], list[str]]:
        """Those to search on, and those to test on first. The shortest teach most, so they are never held out."""
        short = min(len(sentences) // 3, _MAX_READ // 10)
        others = self._rng.sample(sentences[short:], len(sentences) - short)
        held = 0
        if len(self._positive) >= _FEWEST_TO_HOLD_OUT_FROM:
            held = min(round(_HELD_OUT * len(sentences)), _MAX_CORRECTIONS)
        # Parsing may take cubic time, so examples far longer than others are read only if the result gets them wrong.
        median = len(self._positive[len(self._positive) // 2])
        longest = max(LONG, 3 * median)
        chosen = [sentence for sentence in sentences[:short] + others[held:] if len(sentence) <= longest]
        fitting = np.cumsum(list(map(len, chosen))).searchsorted(_MAX_TOKENS_READ)
        return sorted(chosen[: min(int(fitting), _MAX_READ)], key=len), others[:held]

    def _test(self, positive: list[str], negative: list[str]) -> None:
        self._run.account["held out"] = {
            "positives": len(positive),
            "accepted": len(self._best.accepted(positive)),
            "negatives": len(negative),
            "rejected": len(negative) - len(self._best.accepted(negative)),
        }

    def _mistakes(self, sentences: list[str], read: list[str], label: bool) -> list[str]:
        """Among the sentences that the search has not read, unless there are so few that they may be noise."""
        known = set(read)
        unread = [sentence for sentence in sentences if sentence not in known]
        verdicts = self._best.derive(pack(unread)).verdicts
        wrong = [unread[at] for at in np.flatnonzero(verdicts != label)]
        return wrong if len(wrong) > self._noise * len(unread) else []

    def _within_noise(self, hypothesis: Hypothesis) -> Hypothesis:
        """The search may doubt more labels than the run allows for. The shortest of those positives get a rule each."""
        if not self._noise:
            return hypothesis
        rejected = hypothesis.derive(pack(self._positive)).rejected
        excess = len(rejected) + len(hypothesis.accepted(self._negative)) - self._allowed_errors
        if not rejected or excess <= 0:
            return hypothesis
        return hypothesis.including(self._positive[at] for at in rejected[:excess])

    def _rules(self, hypothesis: Hypothesis) -> dict[str, ProductionRule]:
        return named_rules(hypothesis, self._alphabet, self._accepts_empty, self._run.start)

    def _grammar(self, hypothesis: Hypothesis) -> Grammar[Any]:
        return Grammar(self._rules(hypothesis).values())

    def _result(self, hypothesis: Hypothesis, data: TrainingSet) -> Grammar[Any]:
        account, start = self._run.account, self._run.start
        account["questions"] = [
            {"sentence": self._spelt(sentence), "accepted": verdict}
            for sentence, verdict in diagnostics.questions(self._population.ranking, data)
        ]
        if start and hypothesis is self._best and self._is_as_good(start, data):
            return start.replace(tokenizer=self._tokenizer)
        hypothesis = factored(hypothesis, data.punctuation)
        rules = self._rules(hypothesis)
        thin = diagnostics.thin_rules(hypothesis, self._positive)
        thinnest = sorted((count, str(rules[rule])) for rule, count in thin.items() if rule in rules)
        account["thin rules"] = {rule: count for count, rule in thinnest[:_MAX_THIN_RULES]}
        return Grammar(rules.values())

    def _spelt(self, sentence: str) -> str:
        return self._tokenizer.join([self._spellings[code] for code in sentence])

    def _is_as_good(self, grammar: Grammar[Any], data: TrainingSet) -> bool:
        if grammar.accepts([]) != self._accepts_empty:
            return False
        given = Candidate.of(self._alphabet.hypothesis(grammar), data)
        return not given.errors and same_language(given, self._population.best, data)


def _shortest(data: TrainingSet) -> TrainingSet:
    """The shortest examples show most of the structure, and attempts on them are quick."""
    count = data.within(_SHORTEST_TOKENS)
    longer = tuple(data.positive[count:])
    return data.but(positive=data.positive[:count], negative=data.negative[:count], longer=longer)
