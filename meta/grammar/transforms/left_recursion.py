"""Rules without left recursion, for the tools that parse from the top.

This is the left-corner transform of Rosenkrantz and Lewis (1970), applied only where it is needed, as in Moore (2000).
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from meta.core.graphs import components
from meta.grammar.model.symbols import Symbol
from meta.grammar.transforms.semirings import derivable, openers

Tail: TypeAlias = tuple[Symbol, ...]
Tails: TypeAlias = Mapping[Symbol, Sequence[Tail]]


class Rest(NamedTuple):
    """What a goal still has to read once a symbol at its left corner has been read."""

    goal: Symbol
    corner: Symbol


class Expansion(NamedTuple):
    """Read the tail, whose first symbol yields something, and go on with the rest if there is one."""

    tail: Tail
    rest: Rest | None = None


class Rightwards:
    """A symbol stands for its non-empty yields. Where a `nullable` one is not first in a tail, it is optional."""

    def __init__(self, tails: Tails) -> None:
        self.nullable = derivable((head, tail) for head, group in tails.items() for tail in group)
        terminals = {symbol for group in tails.values() for tail in group for symbol in tail if symbol not in tails}
        filled = derivable([*((t, ()) for t in terminals), *((h, [s]) for h in tails for t in tails[h] for s in t)])
        self.tails: dict[Symbol, list[Tail]] = {}
        for head in filter(filled.__contains__, tails):
            solid = (tuple(filter(filled.__contains__, tail)) for tail in tails[head])
            self.tails[head] = list(dict.fromkeys(rest for tail in solid for rest in self._begun(tail)))
        corners = {head: [tail[0] for tail in group] for head, group in self.tails.items()}
        self.cycles = {head: group for group in components(corners) for head in group}
        """For each symbol, those with which it can begin and which can begin with it."""

    def is_recursive(self, head: Symbol) -> bool:
        return any(tail[0] in self.cycles[head] for tail in self.tails[head])

    def ways(self, subject: Symbol | Rest) -> list[Expansion]:
        """Those of a rest end in one that reads nothing, if the goal may end there."""
        goal = subject.goal if isinstance(subject, Rest) else subject
        if not self.is_recursive(goal):
            return list(map(Expansion, self.tails[goal]))
        cycle = sorted(self.cycles[goal], key=str)
        rules = [(head, tail) for head in cycle for tail in self.tails[head]]
        if not isinstance(subject, Rest):
            return [Expansion(tail, Rest(goal, head)) for head, tail in rules if tail[0] not in self.cycles[goal]]
        alike, ways = [subject.corner], []
        for lower in alike:
            for head, tail in rules:
                if tail[0] == lower:
                    ways += [Expansion(rest, Rest(goal, head)) for rest in self._begun(tail[1:])]
                    if head not in alike and self.nullable.issuperset(tail[1:]):
                        alike.append(head)
        return [*dict.fromkeys(ways), *[Expansion(())] * (goal in alike)]

    def _begun(self, tail: Tail) -> Iterator[Tail]:
        """The tail from each symbol that can be the first to yield something."""
        return (tail[place:] for place, _ in enumerate(openers(tail, self.nullable)))
