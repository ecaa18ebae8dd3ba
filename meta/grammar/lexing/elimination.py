"""From an automaton to a pattern by eliminating states, with the rewriting that keeps the pattern short."""

from collections import defaultdict
from collections.abc import Iterable

from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.patterns import (
    EMPTY,
    NO_MATCH,
    Characters,
    Either,
    Pattern,
    Repeat,
    Series,
    either,
    series,
    union,
)

MAX_DEPTH = 120
_MAX_PIECES = 100_000


class PatternGraph:
    """Arrows with patterns, each with about its size."""

    def __init__(self) -> None:
        self.leaving: dict[int, dict[int, tuple[Pattern, int]]] = defaultdict(dict)
        self._entering: dict[int, set[int]] = defaultdict(set)

    def add(self, source: int, target: int, pattern: Pattern, size: int) -> None:
        earlier, more = self.leaving[source].get(target, (NO_MATCH, 0))
        if size + more > _MAX_PIECES:
            raise TooComplexError(f"the pattern would have more than {_MAX_PIECES:,} parts")
        pattern = _choice(earlier, pattern)
        if size + more > MAX_DEPTH and depth_of(pattern) > MAX_DEPTH:
            raise TooComplexError(f"the pattern would be nested more than {MAX_DEPTH} deep")
        self.leaving[source][target] = pattern, size + more
        self._entering[target].add(source)

    def cost(self, state: int) -> int:
        """How much the patterns grow if it is eliminated (Delgado and Morais 2004)."""
        before = [self.leaving[source][state][1] for source in self._entering[state] if source != state]
        after = [size for target, (_, size) in self.leaving[state].items() if target != state]
        loop = self.leaving[state].get(state, (EMPTY, 0))[1]
        return sum(before) * (len(after) - 1) + sum(after) * (len(before) - 1) + loop * (len(before) * len(after) - 1)

    def eliminate(self, state: int) -> set[int]:
        """Returns its neighbours."""
        onward, sources = self.leaving.pop(state, {}), self._entering.pop(state, set()) - {state}
        loop, loop_size = onward.pop(state, (None, 0))
        for source in sorted(sources):
            before, before_size = self.leaving[source].pop(state)
            before = counted([before, Repeat(loop, 0, None)]) if loop else before
            for target, (after, size) in onward.items():
                self.add(source, target, counted([before, after]), before_size + loop_size + size)
        for target in onward:
            self._entering[target].discard(state)
        return sources | set(onward)


def _choice(one: Pattern, other: Pattern) -> Pattern:
    """With what the two begin or end with in common written once."""
    if one in (NO_MATCH, other):
        return other
    ours, theirs = parts_of(one), parts_of(other)
    if not ours or not theirs:
        return optional(one if ours else other)
    shortest = min(len(ours), len(theirs))
    if same := next((n for n in range(shortest) if ours[n] != theirs[n]), shortest):
        return counted([*ours[:same], _choice(series(ours[same:]), series(theirs[same:]))])
    if same := next((n for n in range(shortest) if ours[~n] != theirs[~n]), shortest):
        return counted([_choice(series(ours[:-same]), series(theirs[:-same])), *ours[-same:]])
    if isinstance(one, Characters) and isinstance(other, Characters):
        return union([one, other])
    if isinstance(one, Repeat) and (one.least, one.most) == (0, 1) and not isinstance(other, Either):
        return Repeat(_choice(one.part, other), 0, 1)
    return either([one, other])


def counted(parts: Iterable[Pattern]) -> Pattern:
    """A series in which neighbours that are the same, or repeats of it, are one repeat: `x x x?` is `x{2,3}`."""
    merged: list[Pattern] = []
    for part in parts_of(series(parts)):
        last = _as_repeat(merged[-1]) if merged else None
        if isinstance(part, Repeat) and (body := list(parts_of(part.part)))[1:] and merged[-len(body) :] == body:
            merged[-len(body) :] = [last := Repeat(part.part, 1, 1)]
        if last is None or last.part != (following := _as_repeat(part)).part:
            merged.append(part)
        else:
            most = None if last.most is None or following.most is None else last.most + following.most
            merged[-1] = Repeat(last.part, last.least + following.least, most)
    return series(merged)


def optional(pattern: Pattern) -> Pattern:
    repeat = _as_repeat(pattern)
    return Repeat(repeat.part, 0, repeat.most) if repeat.least <= 1 else Repeat(pattern, 0, 1)


def _as_repeat(pattern: Pattern) -> Repeat:
    return pattern if isinstance(pattern, Repeat) else Repeat(pattern, 1, 1)


def parts_of(pattern: Pattern) -> tuple[Pattern, ...]:
    """As a series."""
    return pattern.parts if isinstance(pattern, Series) else (pattern,)


def depth_of(pattern: Pattern) -> int:
    depth, level = 0, [pattern]
    while level:
        inner = (
            p.parts if isinstance(p, Series | Either) else [p.part] if isinstance(p, Repeat) else () for p in level
        )
        depth, level = depth + 1, list({id(part): part for parts in inner for part in parts}.values())
    return depth
