"""The thesis's random search (Figure 5.9): add rules by chance, and undo those that let a negative in.

The thesis's version often did not end. Here each rule shortens a cover of the sentence by symbols, so an attempt ends
within twice its length, and a sentence on which every attempt fails is added as it stands.
"""

import itertools
import random

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.thesis.inductive_cyk.problem import SearchProblem, rules_for, with_each
from meta.grammar.learning.thesis.population import NOTHING, Rows, needed_rules
from meta.grammar.model.run import Deadline

_MAX_CANDIDATES = 256


class RandomSearch:
    def __init__(self, problem: SearchProblem, attempts: int, reuse: float, deadline: Deadline, seed: str) -> None:
        self._problem, self._attempts, self._reuse, self._deadline = problem, attempts, reuse, deadline
        self._random = random.Random(seed)

    def rules(self) -> tuple[Rows, bool]:
        """A grammar, and whether the search finished. Once the time is up, sentences are added as they stand."""
        problem = self._problem
        rules = problem.base
        for sentence in range(len(problem.sentences)):
            attempts = (self._attempt(rules, sentence) for _ in range(self._attempts))
            grown = next((found for found in attempts if found is not None), None)
            if grown is None and self._deadline.expired:
                return problem.memorised(rules, self._rejected(rules, sentence)), False
            if grown is None:
                rules = problem.memorised(rules, [sentence])
            elif len(grown) > len(rules):
                rules = needed_rules(grown, problem.alone(sentence), self._deadline, protected=len(rules))
        return needed_rules(rules, problem.positive, self._deadline, protected=len(problem.base)), True

    def _rejected(self, rules: Rows, first: int) -> list[int]:
        later = self._problem.sentences[first:]
        verdicts = self._problem.grammar(rules).accepts_many(later, jobs=1)
        return [at for at, accepted in enumerate(verdicts, first) if not accepted]

    def _attempt(self, rules: Rows, sentence: int) -> Rows | None:
        problem = self._problem
        while (table := problem.shortfall(rules, sentence)) is not None:
            if self._deadline.expired:
                return None
            new = problem.next_symbol(rules)
            heads = np.arange(problem.first_head, new)
            words = [(terminal, NOTHING) for terminal in table[:, 1].argmax(axis=0).tolist()]
            bare = [words[start] for start in np.flatnonzero(~table[problem.first_head :, 1].any(axis=0))]
            pairs = [] if bare else self._neighbours(table)
            options = self._harmless(rules, rules_for(heads, np.array([*dict.fromkeys(pairs + words)])), sentence)
            if len(options):
                reach = problem.positive.accepted(with_each(rules, options))
                options = options[reach == reach.max()]
            elif bare or len(pairs) > 1:
                tail = self._random.choice(bare or pairs)
                if self._random.random() < self._reuse:
                    options = self._harmless(rules, rules_for(heads, np.array([tail])))
                if not len(options):
                    options = np.array([[new, *tail]], np.int32)
            else:
                return None
            rules = np.concatenate([rules, options[[self._random.randrange(len(options))]]])
        return rules

    def _harmless(self, rules: Rows, candidates: Rows, sentence: int | None = None) -> Rows:
        """The candidates that let no negative in and, if a sentence is given, complete it."""
        if len(candidates) > _MAX_CANDIDATES:  # those for the start symbol come first
            later = self._random.sample(range(_MAX_CANDIDATES // 4, len(candidates)), _MAX_CANDIDATES * 3 // 4)
            candidates = candidates[[*range(_MAX_CANDIDATES // 4), *later]]
        if sentence is not None:
            candidates = candidates[self._problem.alone(sentence).accepted(with_each(rules, candidates)) > 0]
        harmless: Rows = candidates[self._problem.negative.accepted(with_each(rules, candidates), until_any=True) == 0]
        return harmless

    def _neighbours(self, table: NDArray[np.bool_]) -> list[tuple[int, int]]:
        """The neighbours in a random one of the shortest covers of the sentence by several nonterminals."""
        first, length = self._problem.first_head, table.shape[2]
        pieces = np.argwhere(table[first:].T).tolist()
        self._random.shuffle(pieces)
        covers: dict[int, list[int]] = {0: []}
        for start, width, symbol in sorted(pieces, key=lambda piece: piece[0]):
            end = start + width
            if (width < length or length == 1) and (end not in covers or len(covers[start]) + 1 < len(covers[end])):
                covers[end] = [*covers[start], first + symbol]
        return list(itertools.pairwise(covers[length]))
