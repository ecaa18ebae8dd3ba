"""Parses with a sketch, which changes too often to be worth compiling. A set of positions is the bits of an integer."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from meta.grammar.learning.raw.sketch import ROOT, Node, Sketch
from meta.grammar.model.symbols import TokenClass


class Mismatch(NamedTuple):
    """A sentence would be derived if some of its tokens could stand for a stretch of a phrase, or for the root."""

    start: int
    end: int
    slots: tuple[int, ...]


def positions(bits: int) -> Iterator[int]:
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


class Chart:
    """Where each phrase and each slot can end, from each position."""

    def __init__(self, sketch: Sketch, tokens: Sequence[str]) -> None:
        self._sketch, self._tokens, self._groups = sketch, tokens, sketch.view.groups
        self.phrase_ends: list[dict[int, int]] = [{} for _ in range(len(tokens) + 1)]
        self._ends: list[dict[int, int]] = [{} for _ in range(len(tokens) + 1)]
        self._beginnings: dict[int, int] = defaultdict(int)
        holders, begun = sketch.view.tables
        for start in reversed(range(len(tokens))):
            phrases, groups = self.phrase_ends[start], self._ends[start]
            agenda = [(phrase, 2 << start) for phrase in sketch.matching(tokens[start])]
            for phrase, ends in agenda:
                if ends := ends & ~phrases.get(phrase, 0):
                    phrases[phrase] = phrases.get(phrase, 0) | ends
                    for group in holders.get(phrase, ()):
                        if fresh := ends & ~groups.get(group, 0):
                            groups[group] = groups.get(group, 0) | fresh
                            self._beginnings[group] |= 1 << start
                            agenda += [(p, e) for p, rest in begun.get(group, ()) if (e := self._past(fresh, rest))]

    def _past(self, starts: int, groups: Sequence[int]) -> int:
        for group in groups:
            waiting, starts = starts & self._beginnings[group], 0
            if not waiting:
                break
            while waiting:
                starts |= self._ends[(waiting & -waiting).bit_length() - 1][group]
                waiting &= waiting - 1
        return starts

    def ends(self, slots: Sequence[int], start: int) -> int:
        return self._past(1 << start, [self._groups[slot] for slot in slots])

    def spans(self, slots: Sequence[int], start: int, end: int) -> bool:
        return bool(self.ends(slots, start) >> end & 1)

    def phrases(self, start: int, end: int) -> list[int]:
        return [phrase for phrase, ends in self.phrase_ends[start].items() if ends >> end & 1]

    @property
    def accepted(self) -> bool:
        return self.spans([ROOT], 0, len(self._tokens))

    def tree(self, slot: int = ROOT, start: int = 0, end: int | None = None) -> Node:
        """One derivation, by the oldest links."""
        end = len(self._tokens) if end is None else end
        phrase = next(p for p in self._sketch.members[slot] if self.phrase_ends[start].get(p, 0) >> end & 1)
        if phrase in self._sketch.terminals:
            spelt = isinstance(self._sketch.terminals[phrase], TokenClass)
            return Node(slot, phrase, token=self._tokens[start] if spelt else None)
        children, body = [], self._sketch.bodies[phrase]
        for at, inner in enumerate(body):
            middle = next(m for m in positions(self.ends([inner], start)) if self.spans(body[at + 1 :], m, end))
            children.append(self.tree(inner, start, middle))
            start = middle
        return Node(slot, phrase, tuple(children))

    def mismatches(self) -> list[Mismatch]:
        """Every way to align the sentence with a derivation so that they differ in one place."""
        found = [Mismatch(0, len(self._tokens), (ROOT,))]
        seen, aligned = set(found), set[tuple[int, int, int]]()
        for start, end, slots in found:
            for phrase in self._sketch.members[slots[0]] if len(slots) == 1 else ():
                if phrase in self._sketch.bodies and (phrase, start, end) not in aligned:
                    aligned.add((phrase, start, end))
                    fresh = [m for m in self._aligned(self._sketch.bodies[phrase], start, end) if m not in seen]
                    seen.update(fresh)
                    found += fresh
        return found

    def _aligned(self, body: tuple[int, ...], start: int, end: int) -> Iterator[Mismatch]:
        rights = [
            [at for at in range(start, end + 1) if self.spans(body[cut:], at, end)] for cut in range(len(body) + 1)
        ]
        for first in range(len(body)):
            for left in positions(self.ends(body[:first], start)):
                for last in range(first + 1, len(body) + (first > 0)):
                    yield from (Mismatch(left, right, body[first:last]) for right in rights[last] if right > left)

    def pieces(self, start: int, end: int, also: Sequence[int] = ()) -> list[tuple[int, int]]:
        """The fewest stretches that cover a span: each a token, a phrase in wide use, or a filling of `also`."""
        best: dict[int, list[tuple[int, int]]] = {end: []}
        for at in reversed(range(start, end)):
            ends = 2 << at | (self.ends(also, at) if also else 0)
            for phrase, more in self.phrase_ends[at].items():
                ends |= 0 if phrase in self._sketch.view.local else more
            cut = min((cut for cut in positions(ends) if cut <= end), key=lambda cut: len(best[cut]))
            best[at] = [(at, cut), *best[cut]]
        return best[start]


def derives(sketch: Sketch, tokens: Sequence[str]) -> bool:
    return all(map(sketch.matching, tokens)) and Chart(sketch, tokens).accepted
