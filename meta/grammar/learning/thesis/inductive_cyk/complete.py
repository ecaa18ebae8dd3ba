"""The complete search (after Nakamura and Matsumoto 2002): backtracking, with a rising bound on the number of rules.

A rule is `A -> x y`, of terminals or nonterminals, or `A -> a`. If the grammar can still become one that fits, the tree
that a rejected sentence would then have holds a lowest missing rule, and its tail stands in the present table. So the
search misses nothing, and the first grammar that it finds has the fewest rules.
"""

import itertools

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.thesis.inductive_cyk.problem import SearchProblem, rules_for, with_each
from meta.grammar.learning.thesis.population import NOTHING, Rows
from meta.grammar.model.run import Run


class CompleteSearch:
    def __init__(self, problem: SearchProblem, run: Run, steps: float) -> None:
        self.steps = steps
        """How many more grammars may have their table looked at."""
        self._problem, self._run = problem, run
        self._random = np.random.default_rng(run.seed)
        self._refuted: set[tuple[int, ...]] = set()
        tokens = set().union(*problem.sentences)
        # A token that only one terminal matches needs that terminal in some rule.
        matching = ([n for n, terminal in enumerate(problem.offered, 1) if terminal.matches(t)] for t in tokens)
        self._needed = {numbers[0] for numbers in matching if len(numbers) == 1}

    def fewest_rules(self) -> Rows | None:
        """None if the steps or the time ran out first."""
        for bound in itertools.count():
            self._run.progress(f"trying {bound} rules")
            found = self._extended(self._problem.base, 0, bound)
            if found is not None or self._spent:
                break
        return found

    @property
    def _spent(self) -> bool:
        return self.steps <= 0 or self._run.expired

    def _extended(self, rules: Rows, beginning: int, allowed: int) -> Rows | None:
        """A grammar that fits, with at most `allowed` more rules. The sentences before `beginning` are accepted."""
        problem = self._problem
        for sentence in range(beginning, len(problem.sentences)):
            if (table := problem.shortfall(rules, sentence)) is not None:
                break
        else:
            return rules
        if not allowed:
            return None
        self.steps -= 1
        candidates = self._candidates(rules, table, allowed - 1)
        if allowed == 1:
            for batch in problem.alone(sentence), problem.positive:
                candidates = candidates[batch.accepted(with_each(rules, candidates)) == batch.size]
                if not len(candidates):
                    return None
        harmless = problem.negative.accepted(with_each(rules, candidates), until_any=True) == 0
        # A rule that has failed here fails with any further rules too, so no set of rules is tried in two orders.
        refuted = set(map(tuple, candidates[~harmless].tolist())) - self._refuted
        self._refuted |= refuted
        found = None
        # Of several grammars with as few rules, the first found is then likely to be the plainest.
        shuffled = map(tuple, self._random.permutation(candidates[harmless]).tolist())
        for rule in sorted(shuffled, key=lambda rule: (rule[2] == NOTHING, rule[0])):
            if rule not in self._refuted:
                self._refuted.add(rule)
                refuted.add(rule)
                found = self._extended(np.concatenate([rules, [rule]], dtype=np.int32), sentence, allowed - 1)
                if found is not None or self._spent:
                    break
        self._refuted -= refuted
        return found

    def _candidates(self, rules: Rows, table: NDArray[np.bool_], later: int) -> Rows:
        """Neighbours in the table, and terminals, under any head; `later` rules must be able to use what is unused."""
        problem = self._problem
        symbols, widths, starts = table.nonzero()
        begins, ends = np.zeros((2, len(table), table.shape[1]), np.bool_)
        begins[symbols, starts] = ends[symbols, starts + widths] = True
        neighbours = ends @ begins.T
        terminals = slice(1, 1 + len(problem.offered))
        neighbours[terminals, NOTHING] = begins[terminals].any(axis=1)
        new = problem.next_symbol(rules)
        candidates = rules_for(np.arange(problem.first_head, new + 1), np.argwhere(neighbours))

        unused = np.zeros(new + 1, np.int32)
        unused[[*self._needed, *range(problem.first_new, new)]] = 1
        unused[rules[:, 1:]] = 0
        head, left, right = candidates.T
        remaining = unused.sum() + (head == new) - unused[left] - unused[right] * (left != right)
        fresh = ~(candidates[:, None] == rules).all(axis=2).any(axis=1)
        return candidates.compress(fresh & (remaining <= 2 * later), axis=0)
