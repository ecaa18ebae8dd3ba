"""Which symbols of a context-free grammar are of use, and the grammar without the others."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from meta.core.errors import MetaError
from meta.core.graphs import reachable
from meta.grammar.model.grammar import PROBABILITY_TOLERANCE, Grammar
from meta.grammar.model.rules import GrammaticalRule, ProbabilisticRule, ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol
from meta.grammar.transforms.semirings import derivable

Production: TypeAlias = tuple[Symbol, tuple[Symbol, ...], float]
"""A rule while it is being transformed: head, tail and probability."""


def probability(rule: GrammaticalRule) -> float:
    return rule.probability if isinstance(rule, ProbabilisticRule) else 1.0


def productions(grammar: Grammar[Any]) -> list[Production]:
    if not grammar.is_context_free:
        rule = next(rule for rule in grammar.rules if len(rule.head) > 1)
        raise MetaError(f"the rule {rule} is not context-free", "This needs one symbol on the left of every rule.")
    return [(rule.head[0], rule.tail, probability(rule)) for rule in grammar.rules]


def nullable_symbols(grammar: Grammar[Any]) -> set[Symbol]:
    """The nonterminals that derive the empty sentence."""
    return derivable((head, tail) for head, tail, _ in productions(grammar))


def productive_symbols(grammar: Grammar[Any]) -> set[Symbol]:
    """The nonterminals that derive some sentence."""
    return derivable((head, _nonterminals(tail)) for head, tail, _ in productions(grammar))


def useful_symbols(grammar: Grammar[Any]) -> set[Symbol]:
    """The nonterminals that stand in the tree of some sentence."""
    return {head for head, _, _ in useful_productions(productions(grammar), grammar.starts)}


def remove_useless(grammar: Grammar[Any]) -> Grammar[Any]:
    """The same language and probabilities, without the rules that no sentence uses."""
    return rebuilt(grammar, useful_productions(productions(grammar), grammar.starts))


def useful_productions(rules: list[Production], starts: Iterable[Symbol]) -> list[Production]:
    needs = [(head, _nonterminals(tail)) for head, tail, _ in rules]
    productive = derivable(needs)
    finishing = [productive.issuperset(needed) for _, needed in needs]
    below: dict[Symbol, list[Symbol]] = defaultdict(list)
    for head, needed in itertools.compress(needs, finishing):
        below[head] += needed
    reached = set(reachable(starts, below.__getitem__))
    return [rule for rule in itertools.compress(rules, finishing) if rule[0] in reached]


def _nonterminals(tail: Iterable[Symbol]) -> list[Symbol]:
    return [symbol for symbol in tail if isinstance(symbol, NonTerminal)]


class Names:
    """Makes up nonterminals whose names a grammar does not use."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self._taken = {symbol.name for symbol in grammar.symbols}
        self._numbers: dict[str, int] = defaultdict(int)

    def fresh(self, stem: str, numbered: bool = False) -> NonTerminal:
        name = stem
        while name in self._taken or (numbered and name == stem):
            self._numbers[stem] += 1
            name = f"{stem}_{self._numbers[stem]}"
        self._taken.add(name)
        return NonTerminal(name)


def rebuilt(
    grammar: Grammar[Any], rules: Iterable[Production], starts: Mapping[NonTerminal, float] | None = None
) -> Grammar[Any]:
    """A grammar like the given one, with these rules, those of the start symbols first.

    Probability that led to no sentence goes to a symbol that derives none, so that the rest keep theirs.
    """
    starts = starts or grammar.starts
    tails: dict[Symbol, dict[tuple[Symbol, ...], float]] = {start: {} for start in starts}
    for head, tail, weight in rules:
        row = tails.setdefault(head, {})
        row[tail] = row.get(tail, 0.0) + weight
    if not grammar.is_probabilistic:
        return grammar.replace(rules=[ProductionRule(h, tail) for h in tails for tail in tails[h]], starts=starts)
    sink = Names(grammar).fresh("Nothing")
    made, leaks = [], False
    for head, row in tails.items():
        total = sum(row.values())
        excess = total if total > 1 + PROBABILITY_TOLERANCE else 1.0
        made += [ProbabilisticRule(head, tail, min(weight / excess, 1.0)) for tail, weight in row.items()]
        if row and total < 1 - PROBABILITY_TOLERANCE:
            made.append(ProbabilisticRule(head, (sink, sink), 1 - total))
            leaks = True
    return grammar.replace(rules=made + [ProbabilisticRule(sink, (sink, sink), 1.0)] * leaks, starts=starts)
