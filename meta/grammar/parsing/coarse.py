"""Coarse-to-fine parsing (Petrov and Klein 2007), for a grammar whose symbols were split in training.

The sentence is first parsed with the splits undone. Only the items that are likely there are tried with the splits.
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol
from meta.grammar.parsing import cyk
from meta.grammar.parsing.binary import ANNOTATION, FIELD, MASK, ROOT, BinaryGrammar, Floats, Indices, Integers
from meta.grammar.parsing.chart import Chart
from meta.grammar.parsing.chart_kernels import USES
from meta.grammar.parsing.weights import Weighings

_SUBSTATE = re.compile(rf"(.*{ANNOTATION}(?:.*_)?)\d+")
_FEWEST_RULES = 5_000
"""A smaller grammar is parsed as quickly in one pass."""
_LEVELS = 100
"""How deep into trees the expected uses of symbols are followed."""


def coarse_grammar(grammar: Grammar[Any]) -> "CoarseGrammar | None":
    """None unless the grammar is large, and its training asked for pruning. Get it through `grammar.derived`."""
    pruning = grammar.origin.settings.get("pruning") if grammar.origin else None
    if not (isinstance(pruning, float) and pruning > 0 and len(grammar.rules) >= _FEWEST_RULES):
        return None
    coarse = CoarseGrammar(grammar, pruning)
    return coarse if coarse.is_complete else None


class CoarseGrammar:
    def __init__(self, grammar: Grammar[Any], least_use: float) -> None:
        self._least_use = least_use
        self._fine = grammar.derived(Weighings)
        fine = self._fine.grammar
        merged: dict[Symbol, Any] = {terminal: terminal for terminal in grammar.terminals}
        merged |= {symbol: NonTerminal(_SUBSTATE.sub(r"\1", symbol.name)) for symbol in grammar.nonterminals}
        uses = dict(zip(grammar.nonterminals, _expected_uses(fine)[ROOT + 1 :].tolist(), strict=False))
        self._coarse = _projected(grammar, merged, uses).derived(Weighings)
        parents = _coarse_numbers(fine, self._coarse.grammar, merged)
        self.is_complete = bool(parents[ROOT:].min() >= 0)
        """Not so if a terminal has been written into a longer rule."""
        self._members = parents.argsort(kind="stable")
        self._first_member = parents[self._members].searchsorted(np.arange(self._coarse.grammar.symbol_count + 1))

    def pruned_chart(self, tokens: Sequence[str], kinds: Indices) -> Chart | None:
        """The split grammar's chart over the likely items. It may have lost every tree."""
        coarse_kinds = self._coarse.grammar.lexicon.kinds(tokens)
        table = cyk.BitTable(self._coarse.grammar, coarse_kinds)
        if not table.accepted:
            return None
        chart = Chart(self._coarse, coarse_kinds, table.useful_items())
        uses = chart.expectations(self._least_use).flows[USES, : chart.nothing]
        likely = chart.cells[np.flatnonzero(uses > self._least_use)]
        return Chart(self._fine, kinds, self._split_items(likely)) if len(likely) else None

    def _split_items(self, likely: Integers) -> Integers:
        """For nodes of the coarse chart, an item with each symbol that theirs stands for."""
        first, counts = self._first_member[likely & MASK], np.diff(self._first_member)[likely & MASK]
        symbols = self._members[np.repeat(first - counts.cumsum() + counts, counts) + np.arange(counts.sum())]
        spans = np.repeat(likely >> FIELD, counts)
        starts, ends = spans >> FIELD, spans & MASK
        return np.sort((starts << FIELD | symbols) << FIELD | ends)


def _expected_uses(grammar: BinaryGrammar) -> Floats:
    """How often each symbol is in a random tree, and never quite 0."""
    heads, lefts, rights, _ = grammar.rules.T.astype(np.intp)
    level = np.eye(1, grammar.symbol_count, ROOT)[0]
    total: Floats = level + 1e-12
    for _ in range(_LEVELS):
        flow = level[heads] * grammar.probabilities
        level = np.bincount(lefts, flow, len(level)) + np.bincount(rights, flow, len(level))
        total += level
    return total


def _projected(grammar: Grammar[Any], merged: dict[Symbol, Any], uses: dict[NonTerminal, float]) -> Grammar[Any]:
    """A merged symbol has its members' rules, each weighed by how often that member is used."""
    weights: dict[NonTerminal, dict[tuple[Symbol, ...], float]] = defaultdict(lambda: defaultdict(float))
    for rule in grammar.rules:
        tail = tuple(map(merged.__getitem__, rule.tail))
        weights[merged[rule.left]][tail] += uses[rule.left] * rule.probability
    starts: dict[NonTerminal, float] = defaultdict(float)
    for start, share in grammar.starts.items():
        starts[merged[start]] += share
    totals = {head: sum(row.values()) for head, row in weights.items()}
    rules = [ProbabilisticRule(head, tail, w / totals[head]) for head in weights for tail, w in weights[head].items()]
    return Grammar(rules, starts)


def _coarse_numbers(fine: BinaryGrammar, coarse: BinaryGrammar, merged: dict[Symbol, Any]) -> Integers:
    """For each symbol of the fine grammar, the one that stands for it in the coarse grammar, or -1."""
    numbers = {symbol: number for number, symbol in enumerate(coarse.nonterminals, ROOT + 1)}
    parents = np.full(fine.symbol_count, -1)
    parents[ROOT : ROOT + 1 + len(fine.nonterminals)] = [ROOT, *(numbers[merged[s]] for s in fine.nonterminals)]
    # Binarising adds a symbol for each beginning of a long rule, after those for the shorter beginnings.
    added = {(left, right): head for head, left, right, _ in coarse.rules[coarse.sources < 0].tolist()}
    for head, left, right, _ in fine.rules[fine.sources < 0].tolist():
        if head != ROOT:
            parents[head] = added.get((parents[left], parents[right]), -1)
    return parents
