"""Patterns as one automaton, whose deterministic states are made when they are first needed.

The program is Thompson's (1968). Its threads keep their order of preference, as in Pike's matcher and RE2, which is
what makes a repeat lazy. A match shows one step late, when the character after it is known, so a look can see it.
"""

import functools
import itertools
import operator
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.patterns import (
    Call,
    Characters,
    Either,
    Look,
    Pattern,
    Repeat,
    Series,
    may_be_empty,
    pieces,
    ranges_of,
    union,
)

Policy: TypeAlias = Literal["every", "first", "antlr"]
"""What a match does to the less preferred threads of its pattern: nothing; ends them, as in Python's `re.match`; or
ends those that have been in a lazy repeat, as in ANTLR."""
Thread: TypeAlias = tuple[int, int, tuple[int, ...], bool]
"""A pattern, the next instruction, the instructions to return to, and whether a match would end it."""

_READ, _FORK, _LOOK, _CALL, _RETURN = range(5)
_MAX_INSTRUCTIONS = 300_000
_MAX_THREADS = 100_000
_CHUNK = 1 << 16


class State(NamedTuple):
    threads: tuple[Thread, ...]
    behind: int
    """The letter just read, or the first that no look behind tells from it."""


def is_regular(pattern: Pattern) -> bool:
    """Whether it is never empty, and a machine matches it as Python does, which has its own way with empty repeats."""
    return not may_be_empty(pattern) and all(
        isinstance(piece, Characters | Series | Either | Look)
        or (isinstance(piece, Repeat) and (piece.most == 1 or not may_be_empty(piece.part)))
        for piece in pieces(pattern)
    )


class Letters:
    """Numbers for characters: those that none of the sets tells apart have one. The last, `end`, is for none."""

    def __init__(self, sets: Iterable[Characters]) -> None:
        members = {characters: np.array(ranges_of(characters), np.int64).reshape(-1, 2) for characters in sets}
        edges = np.concatenate(
            [[0, sys.maxunicode + 1], *((spans + np.array([0, 1])).ravel() for spans in members.values())]
        )
        self._edges = np.unique(edges)
        starts = self._edges[:-1]
        holds = np.zeros((len(starts), len(members) + 1), np.bool_)
        for column, spans in enumerate(members.values()):
            holds[:, column] = spans[:, 0].searchsorted(starts, "right") > spans[:, 1].searchsorted(starts)
        numbers: dict[bytes, int] = {}
        self._letters = np.array([numbers.setdefault(row.tobytes(), len(numbers)) for row in holds])
        self.end = len(numbers)
        if self.end >= 1 << 16:
            raise TooComplexError("the patterns tell more than 65,000 characters apart")
        bits = np.packbits(holds[np.unique(self._letters, return_index=True)[1]].T, axis=1, bitorder="little")
        self.masks = {characters: int.from_bytes(row, "little") for characters, row in zip(members, bits, strict=False)}
        """For each set, a bit for each of its letters."""
        self._table = np.repeat(self._letters.astype(np.uint16), np.diff(self._edges))

    def of(self, text: str) -> NDArray[np.uint16]:
        """The letters of a text, and then `end`."""
        letters = np.empty(len(text) + 1, np.uint16)
        for low in range(0, len(text), _CHUNK):
            part = text[low : low + _CHUNK]
            narrow = part.isascii()
            codes = np.frombuffer(
                part.encode("ascii" if narrow else "utf-32-le", "surrogatepass"), "u1" if narrow else "<u4"
            )
            self._table.take(codes, out=letters[low : low + len(part)], mode="wrap")
        letters[-1] = self.end
        return letters

    def characters(self, letters: Iterable[int]) -> Characters:
        rows = np.flatnonzero(np.isin(self._letters, list(letters)))
        spans = zip(self._edges[rows].tolist(), (self._edges[rows + 1] - 1).tolist(), strict=True)
        return union([Characters(tuple(spans))])


class Machine:
    """Runs several patterns side by side. They may call the `rules`, and those each other."""

    def __init__(
        self,
        patterns: Sequence[Pattern],
        policy: Policy = "every",
        rules: Mapping[str, Pattern] | None = None,
        letters: Letters | None = None,
    ) -> None:
        rules = rules or {}
        self.letters = letters or letters_of([*patterns, *rules.values()])
        self._policy = policy
        self._program: list[tuple[int, Any, Any]] = [(_RETURN, None, None)]
        self._entries = [self._compile(pattern, 0) for pattern in patterns]
        self._rules = {name: self._compile(pattern, 0) for name, pattern in rules.items()}
        looks = [look for operation, look, _ in self._program if operation == _LOOK]
        self._behind, self._ahead = (self._alike([k for k in looks if k.behind == behind]) for behind in (True, False))
        self._expansions: dict[tuple[State, int], tuple[tuple[int, ...], list[tuple[int, Thread]]]] = {}

    def start(self, patterns: Iterable[int], behind: int | None = None) -> State:
        threads = tuple((pattern, self._entries[pattern], (), self._policy == "first") for pattern in patterns)
        return State(threads, self._behind[self.letters.end if behind is None else behind])

    def step(self, state: State, letter: int) -> tuple[tuple[int, ...], State]:
        """The patterns that match up to the letter, and the state after it."""
        if (expansion := self._expansions.get(key := (state, self._ahead[letter]))) is None:
            expansion = self._expansions[key] = self._expand(state, letter)
        threads = dict.fromkeys([thread for mask, thread in expansion[1] if mask >> letter & 1])
        ordered = sorted(threads) if self._policy == "every" else threads
        return expansion[0], State(tuple(ordered), self._behind[letter] if threads else 0)

    def moves(self, state: State) -> dict[int, State]:
        """For each letter after which some thread goes on, the state."""
        if any(self._ahead):
            steps = ((letter, self.step(state, letter)[1]) for letter in range(self.letters.end))
            return {letter: target for letter, target in steps if target.threads}
        self.step(state, 0)
        possible = functools.reduce(operator.or_, (mask for mask, _ in self._expansions[state, 0][1]), 0)
        return {letter: self.step(state, letter)[1] for letter in range(self.letters.end) if possible >> letter & 1}

    def _expand(self, state: State, ahead: int) -> tuple[tuple[int, ...], list[tuple[int, Thread]]]:
        """The patterns that match here, and for each thread that reads, its letters and the thread after one."""
        matched: dict[int, None] = {}
        readers, seen, pending = [], set(), list(reversed(state.threads))
        while pending:
            pattern, at, stack, frail = thread = pending.pop()
            if thread in seen or (frail and pattern in matched):
                continue
            seen.add(thread)
            if len(seen) > _MAX_THREADS or len(stack) > _MAX_THREADS // 50:
                raise TooComplexError("a token's rule is left-recursive, or the token is nested too deeply")
            operation, argument, onward = self._program[at]
            if operation == _READ:
                readers.append((argument, (pattern, onward, stack, frail)))
            elif operation == _FORK:
                frail = frail or (argument and self._policy == "antlr")
                pending += [(pattern, branch, stack, frail) for branch in reversed(onward)]
            elif operation == _LOOK:
                if self._holds(argument, state.behind if argument.behind else ahead):
                    pending.append((pattern, onward, stack, frail))
            elif operation == _CALL:
                pending.append((pattern, self._rules[argument], (*stack, onward) if onward else stack, frail))
            elif stack:
                pending.append((pattern, stack[-1], stack[:-1], frail))
            else:
                matched[pattern] = None
        return tuple(matched), readers

    def _holds(self, look: Look, letter: int) -> bool:
        return bool(self.letters.masks[look.characters] >> letter & 1) != look.negated

    def _alike(self, looks: list[Look]) -> list[int]:
        """For each letter, the first that the looks do not tell from it."""
        first: dict[tuple[bool, ...], int] = {}
        looks, letters = list(set(looks)), range(self.letters.end + 1)
        return [first.setdefault(tuple(self._holds(look, n) for look in looks), n) for n in letters]

    def _compile(self, pattern: Pattern, onward: int) -> int:
        """Add instructions that match the pattern and go on, and return the first."""
        match pattern:
            case Characters():
                return self._add(_READ, self.letters.masks[pattern], onward)
            case Series(parts):
                for part in reversed(parts):
                    onward = self._compile(part, onward)
                return onward
            case Either(parts):
                return self._add(_FORK, False, [self._compile(part, onward) for part in parts])
            case Repeat():
                return self._compile_repeat(pattern, onward)
            case Look():
                return self._add(_LOOK, pattern, onward)
            case Call(name):
                return self._add(_CALL, name, onward)
        raise TooComplexError(f"a pattern has {getattr(pattern, 'description', 'a whole token in it')}")

    def _compile_repeat(self, repeat: Repeat, onward: int) -> int:
        order = -1 if repeat.lazy else 1
        first, least = onward, repeat.least
        if repeat.most is None:
            branches: list[int] = []
            loop = self._add(_FORK, repeat.lazy, branches)
            body = self._compile(repeat.part, loop)
            branches += [body, onward][::order]
            first, least = (body, least - 1) if least else (loop, 0)
        else:
            for _ in range(repeat.most - least):
                first = self._add(_FORK, repeat.lazy, [self._compile(repeat.part, first), onward][::order])
        for _ in range(min(least, _MAX_INSTRUCTIONS)):
            first = self._compile(repeat.part, first)
        return first

    def _add(self, operation: int, argument: object, onward: object) -> int:
        if len(self._program) >= _MAX_INSTRUCTIONS:
            raise TooComplexError("the patterns are too large for an automaton", "Lower the bounds of their repeats.")
        self._program.append((operation, argument, onward))
        return len(self._program) - 1


def letters_of(patterns: Iterable[Pattern]) -> Letters:
    parts = itertools.chain.from_iterable(map(pieces, patterns))
    sets = (part.characters if isinstance(part, Look) else part for part in parts)
    return Letters(dict.fromkeys(part for part in sets if isinstance(part, Characters)))
