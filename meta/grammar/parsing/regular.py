"""A deterministic automaton whose states are made as sentences reach them, so that it never explodes."""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import Any

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.parsing.tokens import TerminalMatcher, token_lists
from meta.grammar.transforms.automata import NFA

_MAX_MOVES = 100_000


class _State(dict[str, "_State"]):
    """Maps a token to the next state."""

    __slots__ = ("final", "machine", "members")

    def __init__(self, machine: "LazyAutomaton", members: frozenset[int]) -> None:
        self.machine = machine
        self.members = members
        self.final = not members.isdisjoint(machine.automaton.final)

    def __missing__(self, token: str) -> "_State":
        state = self[token] = self.machine.move(self.members, token)
        return state


class LazyAutomaton:
    """Get it through `grammar.derived(LazyAutomaton)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self.automaton = NFA(grammar)
        self._matcher = TerminalMatcher(grammar.terminals)
        self._start = _State(self, self.automaton.initial)
        self._states = {self._start.members: self._start}
        self._moves = 0

    def accepts(self, tokens: Iterable[str]) -> bool:
        return functools.reduce(operator.getitem, tokens, self._start).final

    def move(self, members: frozenset[int], token: str) -> _State:
        self._moves += 1
        if self._moves % _MAX_MOVES == 0:
            forgotten, self._states = self._states, {self._start.members: self._start}
            for state in list(forgotten.values()):
                state.clear()
        members = self.automaton.after(members, self._matcher.terminals(token))
        return self._states.setdefault(members, _State(self, members))


class RegularStrategy(ParseStrategy):
    """The automaton decides tokens. Trees, and the reasons for a rejection, come from the chart."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        from meta.grammar.parsing.chart_parse import ChartParse

        parse = ChartParse(grammar, sentence)
        parse.accepted = grammar.derived(LazyAutomaton).accepts(sentence)
        return parse

    def accepts_many(self, grammar: Grammar[Any], sentences: Sequence[SentenceLike], jobs: int) -> list[bool]:
        return list(map(grammar.derived(LazyAutomaton).accepts, token_lists(grammar, sentences)))
