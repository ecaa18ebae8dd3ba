"""The finite automaton of a regular grammar."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any, Literal

from meta.core.errors import MetaError
from meta.core.graphs import reachable
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal


def linear_side(grammar: Grammar[Any]) -> Literal["right", "left"] | None:
    """The end of the tail at which alone rules have a nonterminal. None if the grammar is not regular in form."""
    if grammar.is_context_free:
        if not any(isinstance(symbol, NonTerminal) for rule in grammar.rules for symbol in rule.tail[:-1]):
            return "right"
        if not any(isinstance(symbol, NonTerminal) for rule in grammar.rules for symbol in rule.tail[1:]):
            return "left"
    return None


class NFA:
    """A nondeterministic automaton: `moves[state][terminal]` lists states, and a move on None reads nothing."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        side = linear_side(grammar)
        if side is None:
            raise MetaError("the grammar is neither right-linear nor left-linear", "Only those have an automaton.")
        states: dict[Symbol | None, int] = {symbol: n for n, symbol in enumerate([None, *grammar.nonterminals])}
        self.moves: list[dict[Symbol | None, list[int]]] = [defaultdict(list) for _ in states]
        for rule in grammar.rules:
            inner = next((symbol for symbol in rule.tail if isinstance(symbol, NonTerminal)), None)
            source, target = (rule.head[0], inner) if side == "right" else (inner, rule.head[0])
            *before, last = [symbol for symbol in rule.tail if isinstance(symbol, Terminal)] or [None]  # type: ignore[list-item]
            state = states[source]
            for terminal in before:
                self.moves[state][terminal].append(len(self.moves))
                state = len(self.moves)
                self.moves.append(defaultdict(list))
            self.moves[state][last].append(states[target])
        starts, outside = [states[start] for start in grammar.starts], [states[None]]
        self.initial = self._closed(starts if side == "right" else outside)
        self.final = frozenset(outside if side == "right" else starts)

    def after(self, states: Iterable[int], terminals: tuple[Terminal, ...]) -> frozenset[int]:
        """Where a token that matches these terminals leads."""
        return self._closed(
            target for s in states for terminal in terminals for target in self.moves[s].get(terminal, ())
        )

    def _closed(self, states: Iterable[int]) -> frozenset[int]:
        return frozenset(reachable(states, lambda state: self.moves[state].get(None, ())))
