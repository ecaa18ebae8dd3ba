"""Chomsky normal form (thesis, section 2.3), keeping the probability of every sentence.

Rules are cut into pairs before empty rules go, which keeps the result's size polynomial.
"""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from meta.core.arguments import public
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.transforms.cleanup import (
    Names,
    Production,
    nullable_symbols,
    productions,
    rebuilt,
    useful_productions,
)
from meta.grammar.transforms.semirings import TOTAL, closure, empty_weights, log


class Step(NamedTuple):
    title: str
    grammar: Grammar[Any]


@public
def to_cnf(grammar: Grammar[Any]) -> Grammar[Any]:
    """An equivalent grammar with one start symbol whose rules are `A -> B C` or `A -> 'a'`.

    If the language holds the empty sentence, the start symbol has an empty rule and stands in no tail.
    """
    *_, (_, rules, start) = _convert(grammar)
    return rebuilt(grammar, rules, {start: 1.0})


def cnf_steps(grammar: Grammar[Any]) -> list[Step]:
    """The grammar after each step of the conversion. The last is `to_cnf(grammar)`."""
    return [Step(title, rebuilt(grammar, rules, {start: 1.0})) for title, rules, start in _convert(grammar)]


def is_cnf(grammar: Grammar[Any]) -> bool:
    inner = {symbol for rule in grammar.rules for symbol in rule.tail}

    def fits(head: Symbol, tail: tuple[Symbol, ...]) -> bool:
        if not tail:
            return head in grammar.starts and head not in inner
        return [isinstance(symbol, Terminal) for symbol in tail] in ([True], [False, False])

    return grammar.is_context_free and all(fits(rule.head[0], rule.tail) for rule in grammar.rules)


def _convert(grammar: Grammar[Any]) -> Iterator[tuple[str, list[Production], NonTerminal]]:
    names = Names(grammar)
    rules = useful_productions(productions(grammar), grammar.starts)
    start, *others = grammar.starts
    if others or (start in nullable_symbols(grammar) and any(start in tail for _, tail, _ in rules)):
        start = names.fresh(f"{start.name}0")
        rules = [*((start, (old,), share) for old, share in grammar.starts.items()), *rules]
    yield "Keep the useful rules, under one start symbol", rules, start
    rules = _wrap_terminals(rules, names)
    yield "Give each terminal in a longer rule a symbol of its own", rules, start
    rules = _cut_into_pairs(rules, names)
    yield "Cut long rules into pairs", rules, start
    rules = _remove_empty(rules, start, grammar.is_probabilistic)
    yield "Remove empty rules", rules, start
    rules = _remove_units(rules)
    yield "Remove unit rules", rules, start
    yield "Remove the symbols that are no longer used", useful_productions(rules, [start]), start


def _wrap_terminals(rules: list[Production], names: Names) -> list[Production]:
    wrappers: dict[Symbol, Symbol] = {}
    for _, tail, _ in rules:
        for symbol in tail:
            if len(tail) > 1 and isinstance(symbol, Terminal) and symbol not in wrappers:
                plain = symbol.name.isalnum()
                wrappers[symbol] = names.fresh(f"T_{symbol.name}" if plain else "T", numbered=not plain)
    wrapped = [(head, tuple(wrappers.get(s, s) for s in tail) if len(tail) > 1 else tail, p) for head, tail, p in rules]
    return wrapped + [(wrapper, (terminal,), 1.0) for terminal, wrapper in wrappers.items()]


def _cut_into_pairs(rules: list[Production], names: Names) -> list[Production]:
    """Rules that end alike share the symbols for their endings."""
    endings: dict[tuple[Symbol, ...], Symbol] = {}
    cut = []
    for head, tail, weight in rules:
        pair = tail[-2:]
        for symbol in reversed(tail[:-2]):
            if pair not in endings:
                endings[pair] = names.fresh(head.name, numbered=True)
            pair = (symbol, endings[pair])
        cut.append((head, pair, weight))
    return cut + [(symbol, pair, 1.0) for pair, symbol in endings.items()]


def _remove_empty(rules: list[Production], start: Symbol, weighted: bool) -> list[Production]:
    """Each symbol but the start comes to stand for its other sentences, with their probabilities scaled up."""
    logs = empty_weights([(head, tail, log(p) if weighted else -math.inf) for head, tail, p in rules], TOTAL)
    empty = {symbol: math.exp(weight) for symbol, weight in logs.items()}
    # Where rounding leaves nothing, any small scale serves: it cancels between a symbol's rules and its uses.
    filled = {symbol: max(1 - share, 1e-12) for symbol, share in empty.items() if symbol != start}
    kept: list[Production] = []
    for head, tail, weight in rules:
        variants = [(tail, weight)] if tail else []
        if len(tail) == 2:
            variants += [((stays,), weight * empty[goes]) for stays, goes in (tail, tail[::-1]) if goes in empty]
        kept += [
            (head, rest, p * math.prod(filled.get(s, 1) for s in rest) / filled.get(head, 1)) for rest, p in variants
        ]
    if start in empty:
        kept.append((start, (), empty[start]))
    return useful_productions(kept, [start])


def _remove_units(rules: list[Production]) -> list[Production]:
    units = []
    proper: dict[Symbol, list[tuple[tuple[Symbol, ...], float]]] = defaultdict(list)
    for head, tail, weight in rules:
        if len(tail) == 1 and isinstance(tail[0], NonTerminal):
            units.append((head, tail[0], log(weight)))
        else:
            proper[head].append((tail, weight))
    chains = closure(units, TOTAL)
    return [
        (head, tail, math.exp(chain) * weight)
        for head in dict.fromkeys(head for head, _, _ in rules)
        for lower, chain in [(head, 0.0), *chains.get(head, {}).items()]
        for tail, weight in proper[lower]
    ]
