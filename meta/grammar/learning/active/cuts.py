"""The ways to make a text shorter, by its lines and its brackets."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from meta.grammar.learning.active.table import Frame, Tokens

LONG = 30
"""A text of more tokens is cut by its lines first, and with few tries at each place."""
TRIES = 3
_INSIDE_A_LINE = -1
_WINDOW = 200
"""How many tokens from the failure a kept part may begin, unless it begins a line."""


class Text(NamedTuple):
    tokens: Tokens
    columns: Sequence[int]
    """For each token, its indentation if it begins a line."""

    @classmethod
    def unlined(cls, tokens: Tokens) -> "Text":
        return cls(tokens, [_INSIDE_A_LINE] * len(tokens))

    def edited(self, edits: "Sequence[Edit]") -> "Text":
        """The edits come last first."""
        columns = list(self.columns)
        for start, end, filler in edits:
            columns[start:end] = [*columns[start : start + 1], *[_INSIDE_A_LINE] * len(filler)][: len(filler)]
        return Text(edited(self.tokens, edits), columns)


class Edit(NamedTuple):
    start: int
    end: int
    filler: Tokens = ""


def edited(tokens: Tokens, edits: Sequence[Edit]) -> Tokens:
    for start, end, filler in edits:
        tokens = tokens[:start] + filler + tokens[end:]
    return tokens


def partners_of(tokens: Tokens, brackets: dict[str, str]) -> dict[int, int]:
    """Where each opening bracket is closed."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token in brackets:
            opened.append(at)
        elif opened and token == brackets[tokens[opened[-1]]]:
            partners[opened.pop()] = at
    return partners


def frame_length(frame: Frame) -> int:
    return len(frame.before) + len(frame.after)


class Cuts:
    """The ways to cut one text, in groups that begin at one place. `failure` is where the recogniser stopped."""

    def __init__(self, text: Text, brackets: dict[str, str], failure: int, fillers: list[Tokens]) -> None:
        self._tokens, self._columns = text
        self._failure, self._fillers = min(failure, len(text.tokens) - 1), fillers
        self._closers = set(brackets.values())
        self._partner = partners_of(text.tokens, brackets)
        self._lines = [at for at, column in enumerate(self._columns) if column != _INSIDE_A_LINE]
        self.has_lines = len(self._lines) > 1

    def kept_lines(self) -> Iterator[Iterator[list[Edit]]]:
        """A line with the deeper ones after it is nearly always a phrase. Those that hold the failure, inmost first."""
        deepest, tries = len(self._tokens) * 100, 0
        for start in (line for line in reversed(self._lines) if line <= self._failure):
            tries = tries + 1 if self._columns[start] == deepest else 0
            if self._columns[start] <= deepest:
                deepest = self._columns[start]
                if tries < TRIES or not start:
                    yield self._kept(start, self._block_ends(start))

    def dropped_lines(self) -> Iterator[Iterator[list[Edit]]]:
        for start in self._lines:
            yield ([Edit(start, end)] for end in self._sparing(start, self._block_ends(start)))

    def emptied_brackets(self) -> Iterator[list[list[Edit]]]:
        for start, end in sorted(self._partner.items()):
            if end > start + 1 and not self._is_spared(start + 1, end):
                yield [[Edit(start + 1, end)]]

    def kept_spans(self) -> Iterator[Iterator[list[Edit]]]:
        for start in range(self._failure, max(self._failure - _WINDOW, -1), -1):
            yield self._kept(start, self._ends(start))

    def replaced_spans(self) -> Iterator[Iterator[list[Edit]]]:
        for start in range(len(self._tokens)):
            ends = self._sparing(start, self._ends(start))
            yield ([Edit(start, end, filler)] for end in ends for filler in self._plainer(self._tokens[start:end]))

    def unwrapped(self) -> Iterator[Iterator[list[Edit]]]:
        """Brackets go, with or without the tokens before them, and what they held stays."""
        for start, end in sorted(self._partner.items()):
            firsts = range(max(start - TRIES + 1, 0), start + 1)
            yield (
                [Edit(end, end + 1), Edit(first, start + 1)] for first in firsts if start in {first, *self._ends(first)}
            )

    def moved(self, frames: list[Frame]) -> Iterator[Iterator[list[Edit]]]:
        """A span with the failure in it goes into a known context."""
        length = len(self._tokens)
        for start in range(self._failure, -1, -1):
            yield (
                [Edit(end, length, frame.after), Edit(0, start, frame.before)]
                for end in self._ends(start)
                for frame in frames
                if end > self._failure and frame_length(frame) + end - start < length
            )

    def hoisted(self) -> Iterator[list[list[Edit]]]:
        """The token at the failure takes the place of a span around it."""
        at = self._failure
        for start in range(at):
            yield [[Edit(start, end, self._tokens[at])] for end in self._ends(start) if end > at + 1]

    def _kept(self, start: int, ends: Iterable[int]) -> Iterator[list[Edit]]:
        length = len(self._tokens)
        return ([Edit(end, length), Edit(0, start)] for end in ends if end > self._failure and end - start < length)

    def _plainer(self, span: Tokens) -> list[Tokens]:
        earlier = itertools.takewhile(span.__ne__, self._fillers)
        return ["", *(filler for filler in earlier if len(filler) < len(span) or len(filler) == len(span) == 1)]

    def _sparing(self, start: int, ends: Iterable[int]) -> list[int]:
        """The longest first."""
        return list(itertools.takewhile(lambda end: not self._is_spared(start, end), ends))[::-1]

    def _is_spared(self, start: int, end: int) -> bool:
        """In a long text the failure stays, or the search would wander from one novelty to the next."""
        return len(self._tokens) > LONG and start <= self._failure < end

    def _ends(self, start: int) -> Iterator[int]:
        """Where a span with balanced brackets may end."""
        at = start
        while at < len(self._tokens) and self._tokens[at] not in self._closers:
            at = self._partner.get(at, at) + 1
            yield at

    def _block_ends(self, start: int) -> Iterator[int]:
        """Where whole lines may end, none of which is less deep than the first."""
        depth = self._columns[start]
        for end in self._ends(start):
            if end == len(self._tokens) or self._tokens[end] in self._closers:
                yield end
            elif _INSIDE_A_LINE != self._columns[end] <= depth:
                yield end
                if self._columns[end] < depth:
                    return
