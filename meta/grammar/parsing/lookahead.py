"""A grammar's useful rules by number, with the FIRST and FOLLOW sets of its symbols as bits."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, TypeVar

from meta.core.graphs import components
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass
from meta.grammar.transforms.cleanup import Names, productions, useful_productions
from meta.grammar.transforms.semirings import derivable, openers

Node = TypeVar("Node", bound=Hashable)


class _End(Terminal):
    __slots__ = ()

    def __str__(self) -> str:
        return self.name


END = _End("$")
"""The end of the input."""


def propagated(own: Mapping[Node, int], sources: Mapping[Node, Iterable[Node]]) -> dict[Node, int]:
    """For each node its own bits, and those of every node that it reaches through `sources`."""
    found: dict[Node, int] = {}
    for group in components({node: sources.get(node, ()) for node in own}):
        bits = 0
        for node in group:
            bits |= own[node]
            for source in sources.get(node, ()):
                bits |= found.get(source, 0)
        found.update(dict.fromkeys(group, bits))
    return found


class NumberedGrammar:
    """Terminals come first, then `end`, then a new start symbol, whose rules are the first, and the nonterminals."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        useful = useful_productions(productions(grammar), grammar.starts)
        heads = dict.fromkeys(head for head, _, _ in useful)
        top = Names(grammar).fresh(f"{next(iter(grammar.starts))}'")
        # Where a keyword and a name are both expected, the lower number is tried first.
        self.terminals = sorted(grammar.terminals, key=_is_open_class)
        self.symbols: list[Symbol] = [*self.terminals, END, top, *heads]
        self.end = len(self.terminals)
        self.top = self.end + 1
        number = {symbol: n for n, symbol in enumerate(self.symbols) if n != self.end}
        rules = [(top, (start,)) for start in grammar.starts if start in heads] + [rule[:2] for rule in useful]
        self.heads = [number[head] for head, _ in rules]
        self.tails = [tuple(map(number.__getitem__, tail)) for _, tail in rules]
        self.rules_of: list[list[int]] = [[] for _ in self.symbols]
        for rule, head in enumerate(self.heads):
            self.rules_of[head].append(rule)
        self.nullable: set[int] = derivable(zip(self.heads, self.tails, strict=True))

    @cached_property
    def first(self) -> dict[int, int]:
        """The terminals with which each symbol can begin."""
        corners: dict[int, list[int]] = defaultdict(list)
        for head, tail in zip(self.heads, self.tails, strict=True):
            corners[head] += openers(tail, self.nullable)
        return propagated({n: (n <= self.end) << n for n in range(len(self.symbols))}, corners)

    @cached_property
    def follow(self) -> dict[int, int]:
        """The terminals that can come after each nonterminal."""
        own = dict.fromkeys(range(self.top, len(self.symbols)), 0)
        enclosing: dict[int, list[int]] = defaultdict(list)
        own[self.top] = 1 << self.end
        for head, tail in zip(self.heads, self.tails, strict=True):
            for place, symbol in enumerate(tail):
                if symbol > self.end:
                    own[symbol] |= self.first_of(tail[place + 1 :])
                    enclosing[symbol] += [head] * self.nullable.issuperset(tail[place + 1 :])
        return propagated(own, enclosing)

    def first_of(self, symbols: Sequence[int]) -> int:
        bits = 0
        for symbol in openers(symbols, self.nullable):
            bits |= self.first[symbol]
        return bits

    def rule_text(self, rule: int, dot: int | None = None) -> str:
        tail = [str(self.symbols[symbol]) for symbol in self.tails[rule]]
        if dot is not None:
            tail.insert(dot, "•")
        return f"{self.symbols[self.heads[rule]]} -> {' '.join(tail) or 'ε'}"


def _is_open_class(terminal: Terminal) -> bool:
    return isinstance(terminal, TokenClass) and bool(re.search(r"(?<!\\)[*+{]", terminal.pattern))
