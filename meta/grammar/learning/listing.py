"""Grammars that list examples: how to tell one, and how to complete a search that was cut short."""

import functools
import graphlib
import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass


def terminals_of(grammar: Grammar[Any]) -> Callable[[str], Terminal]:
    """The terminal for a token: itself if the grammar has that, or else the first class that it fits."""
    literals = set(grammar.terminals)
    classes = [terminal for terminal in grammar.terminals if isinstance(terminal, TokenClass)]

    @functools.cache
    def terminal_of(token: str) -> Terminal:
        literal = Terminal(token)
        if literal in literals:
            return literal
        return next((kind for kind in classes if kind.matches(token)), literal)

    return terminal_of


def with_sentences(grammar: Grammar[Any], sentences: Iterable[Sentence]) -> Grammar[Any]:
    """With a rule for each sentence, under a new start symbol so that no recursion reaches them."""
    name = "Start"
    while NonTerminal(name) in grammar.nonterminals:
        name += "_"
    start, terminal_of = NonTerminal(name), terminals_of(grammar)
    tails: list[tuple[Symbol, ...]] = [(old,) for old in grammar.starts]
    tails += [tuple(map(terminal_of, sentence)) for sentence in sentences]
    added = [ProductionRule(start, tail) for tail in dict.fromkeys(tails)]
    return Grammar([*added, *grammar.rules], start, tokenizer=grammar.tokenizer)


def derivation_count(grammar: Grammar[Any]) -> float:
    """At least the number of its sentences. Infinite with a recursion or a token class."""
    if not grammar.is_context_free or any(isinstance(terminal, TokenClass) for terminal in grammar.terminals):
        return math.inf
    tails: dict[Symbol, list[tuple[Symbol, ...]]] = defaultdict(list)
    for rule in grammar.rules:
        tails[rule.left].append(rule.tail)
    uses = {head: set().union(*own) for head, own in tails.items()}
    counts: dict[Symbol, float] = dict.fromkeys(grammar.terminals, 1.0)
    try:
        for symbol in graphlib.TopologicalSorter(uses).static_order():
            counts.setdefault(symbol, sum(math.prod(map(counts.__getitem__, tail)) for tail in tails[symbol]))
    except graphlib.CycleError:
        return math.inf
    return sum(counts.get(start, 0) for start in grammar.starts)
