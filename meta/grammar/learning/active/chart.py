"""The inside and outside charts of a short text that the hypothesis need not accept."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from operator import attrgetter
from typing import NamedTuple

from meta.grammar.learning.active.table import Context, Phrase, Tokens

Positions = set[int]


class Gap(NamedTuple):
    """The text would be accepted if this span were a member of this context."""

    context: Context
    start: int
    end: int

    def of(self, tokens: Tokens) -> Tokens:
        return tokens[self.start : self.end]


class PhraseChart:
    """`inside[start][end]` has the phrases that derive that span.

    `stand_ins` are tokens that each stand for all of some phrases, as a nonterminal does in a sentential form.
    """

    def __init__(
        self,
        phrases: Iterable[Phrase],
        tokens: Tokens,
        class_of: Callable[[str], str],
        stand_ins: Mapping[str, int] | None = None,
        column: Callable[[Context], int] = attrgetter("members"),
    ) -> None:
        self.tokens, self._column = tokens, column
        self._stand_ins = [(stand_ins or {}).get(token, -1) for token in tokens]
        self._readings = [(token, class_of(token)) for token in tokens]
        present = {terminal for reading in self._readings for terminal in reading}
        self._phrases = [phrase for phrase in phrases if phrase.parts and phrase.terminals <= present]
        self._length = len(tokens)
        self.inside: list[dict[int, int]] = [defaultdict(int) for _ in range(len(tokens) + 1)]
        self._fill()

    def phrases(self, start: int, end: int) -> int:
        return self.inside[start].get(end, 0) if start < end else 1

    def pieces(self, phrase: Phrase, start: int, end: int) -> list[Tokens]:
        """What each part of the phrase derives, in one derivation of the span."""
        cuts = [start]
        for part, possible in zip(phrase.parts, self._tails(phrase, end)[1:], strict=True):
            cuts.append(max(self._after({cuts[-1]}, part) & possible))
        return [self.tokens[left:right] for left, right in itertools.pairwise(cuts)]

    def gaps(self, root: Context) -> list[Gap]:
        heads, tails = functools.cache(self._heads), functools.cache(self._tails)
        found = [Gap(root, 0, self._length)]
        seen = set(found)
        expanded: dict[tuple[int, int], int] = defaultdict(int)
        for context, start, end in found:
            new = context.members & ~expanded[start, end]
            expanded[start, end] |= new
            for phrase in self._phrases if new else ():
                for hole in phrase.holes if new >> phrase.index & 1 else ():
                    for left in sorted(heads(phrase, start)[hole.place]):
                        for right in sorted(tails(phrase, end)[hole.place + 1]):
                            if left <= right and (hole, left, right) not in seen:
                                seen.add(Gap(hole, left, right))
                                found.append(Gap(hole, left, right))
        return found

    def _fill(self) -> None:
        rest = functools.cache(self._rest)
        opened = [phrase for phrase in self._phrases if phrase.is_open_left]
        for start in reversed(range(self._length)):
            ends = self.inside[start]
            for phrase in self._phrases:
                if phrase.parts[0] in self._readings[start]:
                    for end in rest(phrase, start + 1):
                        ends[end] |= phrase.bit
            for middle in range(start, self._length):
                for phrase in opened if middle in ends or middle <= start + 1 else ():
                    if self._fills(phrase.holes[0], start, middle):
                        for end in rest(phrase, middle):
                            ends[end] |= phrase.bit

    def _fills(self, hole: Context, start: int, end: int) -> bool:
        if end == start + 1 and not self._stand_ins[start] & ~hole.members:
            return True
        return bool(self.phrases(start, end) & self._column(hole))

    def _rest(self, phrase: Phrase, start: int) -> Positions:
        """Where the phrase may end, if its first part ends at the start."""
        return functools.reduce(self._after, phrase.parts[1:], {start})

    def _after(self, starts: Positions, part: str | Context) -> Positions:
        if isinstance(part, str):
            return {start + 1 for start in starts if start < self._length and part in self._readings[start]}
        return {
            end
            for start in starts
            for end in (start, min(start + 1, self._length), *self.inside[start])
            if self._fills(part, start, end)
        }

    def _before(self, ends: Positions, part: str | Context) -> Positions:
        if isinstance(part, str):
            return {end - 1 for end in ends if end and part in self._readings[end - 1]}
        return {start for end in ends for start in range(end + 1) if self._fills(part, start, end)}

    def _heads(self, phrase: Phrase, start: int) -> list[Positions]:
        """For each number of parts, where so many may end."""
        reached = [{start}]
        for part in phrase.parts:
            reached.append(self._after(reached[-1], part))
        return reached

    def _tails(self, phrase: Phrase, end: int) -> list[Positions]:
        """For each place, where the parts from there on may begin."""
        reached = [{end}]
        for part in reversed(phrase.parts):
            reached.append(self._before(reached[-1], part))
        return reached[::-1]
