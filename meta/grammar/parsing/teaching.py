"""Plain top-down and bottom-up parsing with backtracking, to be watched step by step. Both can take exponential time.

Unlike the textbook's, they never try a configuration twice, and top-down gives up a prediction that needs more tokens
than are left. So left recursion and cycles of unit rules do not make them loop.
"""

import math
from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

from pydantic import Field

from meta.core.errors import UndecidedError, excerpt
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy, TraceStep
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Terminal
from meta.grammar.parsing.spelling import SpeltGrammar, endless_expansion
from meta.grammar.parsing.traits import typed

Configuration: TypeAlias = tuple[str, int]
"""A stack, with a character for each symbol, and how many tokens have been read."""
Move: TypeAlias = tuple[str, Configuration]

_SYMBOLS_A_STEP = 200
"""A step with a deeper stack counts as several, so that the bound limits memory too."""


def _shortest(grammar: Grammar[Any]) -> dict[str, float]:
    """The fewest tokens that each letter derives."""
    spelling = grammar.derived(SpeltGrammar)
    lengths = dict.fromkeys(spelling.symbols, math.inf) | dict.fromkeys(spelling.terminals, 1)
    shortened = True
    while shortened:
        shortened = False
        for head, tail, _ in spelling.rules:
            if (length := sum(lengths[letter] for letter in tail)) < lengths[head]:
                lengths[head], shortened = length, True
    return lengths


class _Backtracking(Parse):
    def __init__(self, grammar: Grammar[Any], sentence: Sentence, max_steps: int) -> None:
        super().__init__(grammar, sentence)
        self._spelling = grammar.derived(SpeltGrammar)
        self._max_steps = max_steps

    @abstractmethod
    def _openings(self) -> Iterator[Move]: ...

    @abstractmethod
    def _moves(self, stack: str, position: int) -> Iterator[Move]: ...

    @abstractmethod
    def _is_goal(self, stack: str) -> bool: ...

    @cached_property
    def accepted(self) -> bool:
        return any(action == "accept" for action, _ in self._run())

    def trace(self) -> Iterator[TraceStep]:
        for action, (stack, position) in self._run():
            yield TraceStep(action, self._spelling.shown(stack), position)

    def _run(self) -> Iterator[Move]:
        tried: set[Configuration] = set()
        path = [(("", 0), self._openings())]
        stuck, steps = False, 0
        while path:
            here, moves = path[-1]
            move = next((move for move in moves if move[1] not in tried), None)
            if move is None:
                path.pop()
                stuck = True
                continue
            if stuck and len(path) > 1:
                yield "go back", here
            stuck = False
            yield move
            stack, position = reached = move[1]
            if position == len(self.sentence) and self._is_goal(stack):
                yield "accept", reached
                return
            tried.add(reached)
            steps += 1 + len(stack) // _SYMBOLS_A_STEP
            if steps >= self._max_steps:
                problem = f"undecided: {excerpt(str(self.sentence))} takes more than {self._max_steps:,} steps"
                raise UndecidedError(problem, "Raise --max-steps, or use the default strategy.")
            path.append((reached, self._moves(stack, position)))
        yield "reject", ("", 0)


class _TopDown(_Backtracking):
    def _openings(self) -> Iterator[Move]:
        return (("start", (start, 0)) for start in self._spelling.starts)

    def _moves(self, stack: str, position: int) -> Iterator[Move]:
        if not stack:
            return
        symbol, rest = self._spelling.symbols[stack[0]], stack[1:]
        if isinstance(symbol, Terminal):
            if position < len(self.sentence) and symbol.matches(self.sentence[position]):
                yield f"match {symbol}", (rest, position + 1)
            return
        shortest = self.grammar.derived(_shortest).__getitem__
        spare = len(self.sentence) - position - sum(map(shortest, rest))
        for head, tail, shown in self._spelling.rules:
            if head == stack[0] and sum(map(shortest, tail)) <= spare:
                yield f"expand {shown}", (tail + rest, position)

    def _is_goal(self, stack: str) -> bool:
        return not stack


class _BottomUp(_Backtracking):
    def _openings(self) -> Iterator[Move]:
        yield "start", ("", 0)

    def _moves(self, stack: str, position: int) -> Iterator[Move]:
        for head, tail, shown in self._spelling.rules:
            if stack.endswith(tail):
                yield f"reduce {shown}", (stack.removesuffix(tail) + head, position)
        if position < len(self.sentence):
            for letter in self._spelling.matching(self.sentence[position]):
                yield f"shift {self._spelling.shown(letter)}", (stack + letter, position + 1)

    def _is_goal(self, stack: str) -> bool:
        return len(stack) == 1 and stack in self._spelling.starts


class _TeachingStrategy(ParseStrategy):
    max_steps: int = Field(100_000, ge=1)
    """How many steps to take before giving up."""


class TopDownStrategy(_TeachingStrategy):
    """Recursive descent with backtracking and a trace, for teaching."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        return grammar.derived(endless_expansion) if grammar.is_context_free else "the grammar is not context-free"

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _TopDown(grammar, typed(grammar, sentence), self.max_steps)


class BottomUpStrategy(_TeachingStrategy):
    """Shift and reduce with backtracking and a trace, for teaching."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        if not grammar.is_context_free:
            return "the grammar is not context-free"
        empty = (rule.text for rule in grammar.derived(SpeltGrammar).rules if not rule.tail)
        return next((f"the rule {text} could be reduced for ever" for text in empty), None)

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _BottomUp(grammar, typed(grammar, sentence), self.max_steps)
