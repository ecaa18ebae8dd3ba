"""Plain top-down and bottom-up parsing with backtracking, to be watched step by step. Both can take exponential time.

Unlike the textbook's, they never try a configuration twice, and top-down gives up a prediction that needs more tokens
than are left. So left recursion and cycles of unit rules do not make them loop.
"""

import math
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any, TypeAlias

from pydantic import Field

from meta.core.errors import UndecidedError, excerpt
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy, TraceStep
from meta.grammar.model.rules import GrammaticalRule
from meta.grammar.model.sentence import EMPTY, Sentence
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.parsing.tokens import Matcher
from meta.grammar.transforms.cleanup import nullable_symbols
from meta.grammar.transforms.semirings import COUNT, closure

Configuration: TypeAlias = tuple[str, int]
"""A stack, with a character for each symbol, and how many tokens have been read."""
Move: TypeAlias = tuple[str, Configuration]


class _Alphabet:
    """A grammar's symbols as characters: a stack is then a string, which is quick to copy, hash and match."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self.letters: dict[Symbol, str] = {symbol: chr(0x100 + n) for n, symbol in enumerate(grammar.symbols)}
        self.symbols = {letter: symbol for symbol, letter in self.letters.items()}
        self.rules = [
            (self.letters[rule.left], "".join(map(self.letters.__getitem__, rule.tail)), _shown(rule))
            for rule in grammar.rules
        ]
        self.starts = [self.letters[start] for start in grammar.starts]
        self.matcher = Matcher(grammar.terminals)

    @cached_property
    def shortest(self) -> dict[str, float]:
        """The fewest tokens that each symbol derives."""
        lengths: dict[str, float] = defaultdict(lambda: math.inf)
        lengths |= {letter: 1 for letter, symbol in self.symbols.items() if isinstance(symbol, Terminal)}
        shortened = True
        while shortened:
            shortened = False
            for head, tail, _ in self.rules:
                if (length := sum(lengths[letter] for letter in tail)) < lengths[head]:
                    lengths[head], shortened = length, True
        return lengths


def _shown(rule: GrammaticalRule) -> str:
    return f"{rule.left} -> {' '.join(map(str, rule.tail)) or EMPTY}"


class _Backtracking(Parse):
    def __init__(self, grammar: Grammar[Any], sentence: Sentence, max_steps: int) -> None:
        super().__init__(grammar, sentence)
        self._alphabet = grammar.derived(_Alphabet)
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
            yield TraceStep(action, " ".join(str(self._alphabet.symbols[letter]) for letter in stack), position)

    def _run(self) -> Iterator[Move]:
        tried: set[Configuration] = set()
        path = [(("", 0), self._openings())]
        stuck = False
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
            if len(tried) >= self._max_steps:
                problem = f"undecided: {excerpt(str(self.sentence))} takes more than {self._max_steps:,} steps"
                raise UndecidedError(problem, "Raise --max-steps, or use the default strategy.")
            path.append((reached, self._moves(stack, position)))
        yield "reject", ("", 0)


class _TopDown(_Backtracking):
    def _openings(self) -> Iterator[Move]:
        return (("start", (start, 0)) for start in self._alphabet.starts)

    def _moves(self, stack: str, position: int) -> Iterator[Move]:
        if not stack:
            return
        symbol, rest = self._alphabet.symbols[stack[0]], stack[1:]
        if isinstance(symbol, Terminal):
            if position < len(self.sentence) and symbol.matches(self.sentence[position]):
                yield f"match {symbol}", (rest, position + 1)
            return
        shortest = self._alphabet.shortest.__getitem__
        spare = len(self.sentence) - position - sum(map(shortest, rest))
        for head, tail, shown in self._alphabet.rules:
            if head == stack[0] and sum(map(shortest, tail)) <= spare:
                yield f"expand {shown}", (tail + rest, position)

    def _is_goal(self, stack: str) -> bool:
        return not stack


class _BottomUp(_Backtracking):
    def _openings(self) -> Iterator[Move]:
        yield "start", ("", 0)

    def _moves(self, stack: str, position: int) -> Iterator[Move]:
        for head, tail, shown in self._alphabet.rules:
            if stack.endswith(tail):
                yield f"reduce {shown}", (stack.removesuffix(tail) + head, position)
        if position < len(self.sentence):
            for terminal in self._alphabet.matcher.terminals(self.sentence[position]):
                yield f"shift {terminal}", (stack + self._alphabet.letters[terminal], position + 1)

    def _is_goal(self, stack: str) -> bool:
        return stack in self._alphabet.starts


def _endless_prediction(grammar: Grammar[Any]) -> Symbol | None:
    """A symbol that can predict itself, with more symbols behind it that may all be empty."""
    nullable = nullable_symbols(grammar)
    alone = [
        (rule.left, symbol, place < len(rule.tail) - 1)
        for rule in grammar.rules
        for place, symbol in enumerate(rule.tail)
        if nullable.issuperset(rule.tail[:place] + rule.tail[place + 1 :])
    ]
    below = closure([(head, symbol, 1) for head, symbol, _ in alone], COUNT)
    return next((head for head, symbol, grows in alone if grows and head in below.get(symbol, ())), None)


class _TeachingStrategy(ParseStrategy):
    max_steps: int = Field(100_000, ge=1)
    """How many steps to take before giving up."""


class TopDownStrategy(_TeachingStrategy):
    """Recursive descent with backtracking and a trace, for teaching."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        if not grammar.is_context_free:
            return "the grammar is not context-free"
        symbol = grammar.derived(_endless_prediction)
        return symbol and f"{symbol} can predict itself for ever, since the symbols beside it may be empty"

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _TopDown(grammar, sentence, self.max_steps)


class BottomUpStrategy(_TeachingStrategy):
    """Shift and reduce with backtracking and a trace, for teaching."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        if not grammar.is_context_free:
            return "the grammar is not context-free"
        return next(
            (f"the rule {_shown(rule)} could be reduced for ever" for rule in grammar.rules if not rule.tail), None
        )

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _BottomUp(grammar, sentence, self.max_steps)
