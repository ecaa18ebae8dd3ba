"""What both searches work on: the sample, and the grammar that they begin with, in the form of `population`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.thesis.population import (
    NOTHING,
    ROOT,
    PackedGrammars,
    Rows,
    SentenceBatch,
    spelt,
    with_empty_sentence,
)
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.transforms.cleanup import Names, productions, remove_useless
from meta.grammar.transforms.cnf import to_cnf


class SearchProblem:
    """The symbols are the root, the terminals, the start grammar's helpers, its nonterminals, and new ones.

    Helpers cut its long rules into pairs, and new rules never mention them. A search adds rows to `base`.
    """

    def __init__(self, sample: Sample, start: Grammar[Any] | None) -> None:
        start = start or Grammar([], NonTerminal("S"))
        self._has_empty = () in sample.positive
        if any(not tail for _, tail, _ in productions(start)):
            self._has_empty |= () not in sample.negative and start.accepts([])
            start = to_cnf(start)
        self._starts = list(start.starts)
        self._old = [ProductionRule(rule.head, rule.tail) for rule in start.rules if rule.tail]
        literals = [Terminal(token) for token in sorted(set().union(*sample.positive))]
        covered = {token for token in literals if any(known.matches(token.name) for known in start.terminals)}
        shadowed = [token for token in literals if token in covered and token not in start.terminals]
        self.offered = [*start.terminals, *(token for token in literals if token not in covered)]
        """The terminals for new rules: a token of a class goes by that class, unless its sentence is memorised."""
        self.terminals = [*self.offered, *shadowed]
        names = Names(start)
        helpers = [names.fresh("Part") for rule in self._old for _ in rule.tail[2:]]
        self._known: list[Symbol] = [names.fresh("Start"), *self.terminals, *helpers, *start.nonterminals]
        self.first_new = len(self._known)
        self.first_head = self.first_new - len(start.nonterminals)

        self.sentences = sorted(filter(None, dict.fromkeys(sample.positive)), key=len)
        self.positive = SentenceBatch(self.sentences, self.terminals)
        self.negative = SentenceBatch(sample.negative, self.terminals)
        self._alone: dict[int, SentenceBatch] = {}

        numbers = {symbol: number for number, symbol in enumerate(self._known)}
        spare = iter(helpers)
        whole, parts = [], [[ROOT, numbers[symbol], NOTHING] for symbol in self._starts]
        for rule in self._old:
            tail = [numbers[symbol] for symbol in rule.tail]
            while len(tail) > 2:
                parts.append([numbers[next(spare)], *tail[-2:]])
                tail[-2:] = parts[-1][:1]
            whole.append([numbers[rule.left], *tail, NOTHING][:3])
        self.base: Rows = np.array(whole + parts, np.int32)
        self.dropped: list[str] = []
        """The start grammar's rules that let negatives in. No rule that is added could keep those out."""
        while admitted := self.negative.accepted_by(self.base):
            self._drop_a_rule(admitted)

    def _drop_a_rule(self, admitted: int) -> None:
        """The one whose loss keeps a negative out at the least cost in positives."""
        count = len(self._old)
        rules = np.repeat(self.base[None], count, axis=0)
        rules[range(count), range(count)] = -1
        without = PackedGrammars(rules)
        negatives, positives = self.negative.accepted(without), self.positive.accepted(without)
        worst = min(range(count), key=lambda rule: (negatives[rule] == admitted, -positives[rule], negatives[rule]))
        self.dropped.append(str(self._old.pop(worst)))
        self.base = np.delete(self.base, worst, axis=0)

    def alone(self, sentence: int) -> SentenceBatch:
        if sentence not in self._alone:
            self._alone[sentence] = SentenceBatch([self.sentences[sentence]], self.terminals)
        return self._alone[sentence]

    def shortfall(self, rules: Rows, sentence: int) -> NDArray[np.bool_] | None:
        """The sentence's table of the symbols that a new tail may hold; None if the rules accept it."""
        table = self.alone(sentence).table(rules)
        if table[ROOT, -1, 0]:
            return None
        table[ROOT] = table[1 + len(self.offered) : self.first_head] = False
        return table

    def memorised(self, rules: Rows, sentences: Iterable[int]) -> Rows:
        """With rules for the sentences as they stand. The root is in no tail, so nothing else gets in."""
        numbers = {terminal: number for number, terminal in enumerate(self.terminals, 1)}
        chains, new = [rules], self.next_symbol(rules)
        for sentence in sentences:
            tokens = [numbers[Terminal(token)] for token in self.sentences[sentence]]
            links = range(new, new + len(tokens) - 1)
            chains.append(np.array([[ROOT, *links], tokens, [*links, NOTHING]], np.int32).T)
            new = links.stop
        return np.concatenate(chains)

    def next_symbol(self, rules: Rows) -> int:
        return max(self.first_new, 1 + int(rules[:, 0].max()))

    def grammar(self, rules: Rows) -> Grammar[Any]:
        """The start grammar's rules as they were written, and those that were added."""
        added = rules[len(self.base) :]
        starts = self._starts
        if (added[:, 0] == ROOT).any():
            added = np.concatenate([self.base[self.base[:, 0] == ROOT], added])
            starts = [NonTerminal(self._known[ROOT].name)]
        written = [*self._old, *spelt(added, self._known)]
        order = {head: rank for rank, head in enumerate(dict.fromkeys([*starts, *(rule.left for rule in written)]))}
        grammar = Grammar(sorted(written, key=lambda rule: order[rule.left]), starts)
        grammar = grammar if self._old else remove_useless(grammar)
        return with_empty_sentence(grammar) if self._has_empty else grammar


def with_each(rules: Rows, candidates: Rows) -> PackedGrammars:
    """For each candidate, the grammar of the rules and that one."""
    grammars = np.empty((len(candidates), len(rules) + 1, 3), np.int32)
    grammars[:, :-1] = rules
    grammars[:, -1] = candidates
    return PackedGrammars(grammars)


def rules_for(heads: NDArray[np.intp], tails: NDArray[np.intp]) -> Rows:
    """Every head with every tail."""
    rules = np.empty((len(heads), len(tails), 3), np.int32)
    rules[:, :, 0] = heads[:, None]
    rules[:, :, 1:] = tails
    return rules.reshape(-1, 3)
