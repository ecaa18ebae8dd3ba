"""Giving phrases their scopes back: a copy of each rule for each set of such phrases that may stand within it."""

from collections.abc import Callable, Collection, Iterable
from typing import NamedTuple

from meta.core.sequences import set_bits
from meta.grammar.learning.active.table import Cell, Context, Frame, ObservationTable, Phrase, Tokens
from meta.grammar.learning.active.trees import Node, cells_below

_MAX_PLACES = 30
_MAX_SMALL = 12
"""Only in a hole that leads to so few phrases, such as a list of parameters, is a mark looked for."""


class _State(NamedTuple):
    """What a hole takes in one of its copies."""

    members: int
    allowed: frozenset[Phrase]
    mark: str = ""
    """A terminal that it must hold."""


def with_scopes(
    table: ObservationTable, is_valid: Callable[[Tokens], bool], derivations: Iterable[Node]
) -> ObservationTable:
    """A table in which no phrase has a scope. Only its cells are of use. The derivations are those of examples."""
    return _Expansion(table, is_valid, _carriers(table, derivations)).result if table.scoped else table


def _carriers(table: ObservationTable, derivations: Iterable[Node]) -> dict[Phrase, set[Context]]:
    """A phrase that goes nearly anywhere would double the grammar. It gets only the ways to it that examples took."""
    carriers = {phrase: {table.root} for phrase in table.scoped if phrase.row.bit_count() > _MAX_PLACES}
    for top in derivations if carriers else ():
        nodes = [top, *(node for _, node in cells_below(top))]
        above = {child: (hole, node) for node in nodes for hole, child in node.children.items()}
        for node in (node for node in nodes if node.phrase in carriers):
            own = carriers[node.phrase]
            while node in above:
                hole, node = above[node]
                own.add(hole)

    def kind(hole: Context) -> object:
        """The left holes of all operators are of one kind."""
        owner = hole.owner
        return (owner.row, hole.members) if owner else hole

    kinds = {phrase: set(map(kind, own)) for phrase, own in carriers.items()}
    return {phrase: {hole for hole in table.contexts if kind(hole) in own} for phrase, own in kinds.items()}


class _Expansion:
    def __init__(
        self, table: ObservationTable, is_valid: Callable[[Tokens], bool], carriers: dict[Phrase, set[Context]]
    ) -> None:
        self._carriers = carriers
        self._table, self._is_valid = table, is_valid
        self._probes = {phrase: self._shortest_with([phrase]) for phrase in table.scoped}
        self._copies: dict[tuple[Phrase, tuple[_State, ...]], Phrase] = {}
        self._variants: dict[tuple[Phrase, frozenset[Phrase]], list[tuple[_State, ...]]] = {}
        self._marked: dict[str, dict[Context, Tokens]] = {}
        self.result = ObservationTable()
        root = table.root
        self._pending = [(self.result.root, _State(root.members, self._allowed(root, root.frame)), root.frame)]
        for context, state, frame in self._pending:
            for phrase in self._members(state, frame):
                self.result.set_member(Cell(phrase, context), True)

    def _members(self, state: _State, frame: Frame) -> list[Phrase]:
        found = []
        for phrase in (self._table.phrases[index] for index in set_bits(state.members)):
            if phrase.scope and phrase not in state.allowed:
                continue
            if (phrase, state.allowed) not in self._variants:
                self._variants[phrase, state.allowed] = self._states(phrase, frame, state.allowed)
            for states in self._variants[phrase, state.allowed]:
                if not state.mark or state.mark in phrase.terminals:
                    found.append(self._copy(phrase, states, frame))
                    continue
                for at, hole in enumerate(phrase.holes):
                    if hole in self._marked[state.mark]:
                        marked = (*states[:at], states[at]._replace(mark=state.mark), *states[at + 1 :])
                        found.append(self._copy(phrase, marked, frame))
        return found

    def _copy(self, phrase: Phrase, states: tuple[_State, ...], frame: Frame) -> Phrase:
        if not phrase.parts:
            return self.result.empty
        if (phrase, states) not in self._copies:
            copy = self._copies[phrase, states] = self.result.add(phrase.pattern, self.result.root)
            marks = {hole: self._marked[s.mark][hole] for hole, s in zip(phrase.holes, states, strict=True) if s.mark}
            for hole, new, state in zip(phrase.holes, copy.holes, states, strict=True):
                self._pending.append((new, state, _frame_of(phrase, hole, frame, marks)))
        return self._copies[phrase, states]

    def _states(self, phrase: Phrase, frame: Frame, outer: frozenset[Phrase]) -> list[tuple[_State, ...]]:
        """Those of its holes. A mark in one may open a scope in another, as `...` among parameters does."""

        def states(marks: dict[Context, Tokens], mark: str = "") -> tuple[_State, ...]:
            frames = ((hole, _frame_of(phrase, hole, frame, marks)) for hole in phrase.holes)
            # Off the examples' ways a phrase may be valid though it is not allowed, and must not come back by itself.
            gone = set() if marks else self._carriers.keys() - outer
            return tuple(_State(h.members, self._allowed(h, inner) - gone, mark * (h in marks)) for h, inner in frames)

        found = [plain := states({})]
        lacking = any(
            hole in probes and scoped not in state.allowed
            for hole, state in zip(phrase.holes, plain, strict=True)
            for scoped, probes in self._probes.items()
        )
        for hole in phrase.holes if lacking else ():
            opening: set[str] = set()
            bare = states({hole: hole.witness})
            for mark in sorted(self._marks(hole), key=lambda mark: len(self._marked[mark][hole])):
                text = self._marked[mark][hole]
                marked = bare if opening.intersection(text) else states({hole: text}, mark)
                if any(new.allowed > old.allowed for new, old in zip(marked, bare, strict=True)):
                    found.append(marked)
                    opening.add(mark)
        return found

    def _marks(self, hole: Context) -> list[str]:
        reached, holes = 0, [hole]
        for inner in holes:
            holes += [own for phrase in self._table.phrases_in(inner.members & ~reached) for own in phrase.holes]
            reached |= inner.members
            if reached.bit_count() > _MAX_SMALL:
                return []
        marks = sorted({mark for phrase in self._table.phrases_in(reached) for mark in phrase.terminals})
        for mark in (mark for mark in marks if mark not in self._marked):
            self._marked[mark] = self._shortest_with([p for p in self._table.live_phrases if mark in p.terminals])
        return [mark for mark in marks if hole in self._marked[mark]]

    def _allowed(self, context: Context, frame: Frame) -> frozenset[Phrase]:
        probes = ((phrase, own[context]) for phrase, own in self._probes.items() if context in own)
        probes = (pair for pair in probes if context in self._carriers.get(pair[0], [context]))
        return frozenset(phrase for phrase, probe in probes if self._is_valid(frame.around(probe)))

    def _shortest_with(self, wanted: Collection[Phrase]) -> dict[Context, Tokens]:
        """For each context that can lead to one of the phrases, a short text that does."""
        texts: dict[Context, Tokens] = {}
        level = [(phrase.instance, phrase) for phrase in wanted]
        while level:
            reached = []
            for text, phrase in sorted(level, key=lambda pair: len(pair[0])):
                for context in self._table.contexts_in(phrase.row):
                    if context not in texts:
                        texts[context] = text
                        reached.append(context)
            level = [(c.owner.frame_of(c, Frame()).around(texts[c]), c.owner) for c in reached if c.owner]
        return texts


def _frame_of(phrase: Phrase, hole: Context, outer: Frame, fillers: dict[Context, Tokens]) -> Frame:
    pieces = [part if isinstance(part, str) else fillers.get(part, part.witness) for part in phrase.parts]
    return outer.inner("".join(pieces[: hole.place]), "".join(pieces[hole.place + 1 :]))
