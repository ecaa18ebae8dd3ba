"""An equivalence oracle made of membership queries: derivations of the hypothesis that the oracle may refute."""

import functools
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator
from operator import attrgetter
from random import Random

from meta.core.sequences import grouped, representatives, set_bits
from meta.grammar.learning.active.table import Cell, Context, ObservationTable, Phrase
from meta.grammar.learning.active.trees import FramedTree, Node

_DEPTH_FIRST = 0.5
"""How often a random derivation grows at its newest hole."""
_MAX_DEPTH = 14
_CHAIN = 4
_EXTREMES = 3


class Tests:
    def __init__(self, table: ObservationTable, rng: Random) -> None:
        self._table, self._rng = table, rng
        self._nested: dict[tuple[Context, Context], int] = defaultdict(int)
        """For an outer context and a hole, the phrases that have been tried in the one within the other."""
        self._paired: set[tuple[Context, Phrase, Phrase]] = set()
        self._combined: set[tuple[Phrase, ...]] = set()
        self._seen: dict[Phrase, tuple[tuple[int, ...], int]] = {}
        """The fillers and the contexts that each phrase had when it was last tested."""
        self._uses: Counter[Cell] = Counter()
        self._cached = functools.lru_cache(4096)(lambda bits, _: table.phrases_in(bits))
        self._kinds = functools.lru_cache(4096)(lambda bits, _: [*grouped(table.phrases_in(bits), _kind).values()])

    def _phrases_in(self, bits: int) -> list[Phrase]:
        return self._cached(bits, len(self._table.scoped))

    def systematic(self) -> list[FramedTree]:
        """The untried derivations of two levels that are likeliest to be wrong, one of each kind."""
        table = self._table
        columns = representatives(table.live_contexts, attrgetter("members", "valid"))
        fillers = sum(phrase.bit for phrase in representatives(table.live_phrases, _as_filler))
        owners = [phrase for phrase in representatives(table.live_phrases, _as_owner) if phrase.holes and phrase.row]
        trees: list[FramedTree] = []
        places = {context.index: context for context in columns}
        mask = sum(1 << index for index in places)
        for owner in owners:
            holes = tuple(hole.members & fillers for hole in owner.holes)
            earlier_holes, earlier_row = self._seen.get(owner, ((), 0))
            self._seen[owner] = holes, owner.row & mask
            for index in set_bits(owner.row & mask & ~(earlier_row if holes == earlier_holes else 0)):
                trees += self._nestings(places[index], owner, fillers)
                trees += self._chains(places[index], owner)
            if holes != earlier_holes:
                trees += self._pairs(owner, fillers)
                trees += self._extremes(owner)
        return trees

    def random(self, size: int) -> FramedTree | None:
        """It favours the cells that have been used least."""
        rng, contexts = self._rng, self._table.live_contexts
        outside = [phrase.scope.outside for phrase in self._table.scoped if phrase.scope]
        context = rng.choice(contexts if rng.random() < 0.5 else [self._table.root, *outside])
        context = context if context.members > 1 and (context.owner is None or context.owner.row) else contexts[0]
        if context.members <= 1:
            return None
        top = Node(self._pick(context, grow=True))
        holes = [(top, hole, 1) for hole in top.phrase.holes if hole.members > 1]
        for _ in range(size):
            if not holes:
                break
            parent, hole, depth = holes.pop(-1 if rng.random() < _DEPTH_FIRST else rng.randrange(len(holes)))
            child = parent.children[hole] = Node(self._pick(hole, grow=len(holes) < 3))
            inner = [(child, own, depth + 1) for own in child.phrase.holes if own.members > 1 and depth < _MAX_DEPTH]
            rng.shuffle(inner)
            holes += inner
        return FramedTree.of(context, top)

    def _pick(self, context: Context, grow: bool) -> Phrase:
        """Each kind of phrase is equally likely, so that twenty operators do not crowd out one list."""
        kinds = self._rng.choices(self._kinds(context.members, len(self._table.scoped)), k=2)
        cells = [Cell(self._rng.choice(kind), context) for kind in kinds]
        cell = min(cells, key=lambda cell: (grow and not cell.phrase.holes, self._uses[cell]))
        self._uses[cell] += 1
        return cell.phrase

    def _nestings(self, context: Context, owner: Phrase, fillers: int) -> Iterator[FramedTree]:
        """A phrase may be valid in a context with its witnesses only. What is not valid there by itself will tell."""
        for hole in owner.holes:
            tried = self._nested[context, hole]
            untried = hole.members & fillers & ~context.valid & ~tried
            if not untried or (tried and not hole.is_edge):
                continue
            self._nested[context, hole] |= untried
            phrases = self._phrases_in(untried)
            for phrase in phrases if hole.is_edge else [self._rng.choice(phrases)]:
                if phrase.instance != hole.witness:
                    yield FramedTree.of(context, Node(owner, {hole: Node(phrase)}))

    def _extremes(self, owner: Phrase) -> Iterator[FramedTree]:
        """The members that are valid in fewest places, in all holes at once."""
        holes = [hole for hole in owner.holes if self._phrases_in(hole.members & ~1)]
        oddest = [sorted(self._phrases_in(hole.members & ~1), key=self._table.width) for hole in holes]
        for rank in range(_EXTREMES) if len(holes) > 1 and owner.home.members & owner.bit else ():
            fillers = tuple(members[rank % len(members)] for members in oddest)
            if (owner, *fillers) not in self._combined:
                self._combined.add((owner, *fillers))
                yield FramedTree.of(owner.home, Node(owner, dict(zip(holes, map(Node, fillers), strict=True))))

    def _chains(self, context: Context, owner: Phrase) -> Iterator[FramedTree]:
        """Some places take a list of two or three, and no more."""
        for hole in owner.holes:
            if hole.is_edge and hole.members & owner.bit and not self._nested[context, hole] & 1:
                self._nested[context, hole] |= 1
                node = Node(owner)
                for _ in range(_CHAIN):
                    node = Node(owner, {hole: node})
                yield FramedTree.of(context, node)

    def _pairs(self, owner: Phrase, fillers: int) -> Iterator[FramedTree]:
        """Holes side by side may hold two halves of something else."""
        for left, right in itertools.pairwise(owner.holes):
            if right.place == left.place + 1:
                sides = (self._phrases_in(hole.members & fillers) for hole in (left, right))
                for first, second in self._covering(left, *sides):
                    yield FramedTree.of(owner.home, Node(owner, {left: Node(first), right: Node(second)}))

    def _covering(self, hole: Context, lefts: list[Phrase], rights: list[Phrase]) -> Iterator[tuple[Phrase, Phrase]]:
        """Pairs in which each phrase comes once, with a random partner."""
        empty = self._table.empty
        for phrase in lefts if rights else ():
            if (hole, phrase, empty) not in self._paired:
                self._paired.add((hole, phrase, empty))
                yield phrase, self._rng.choice(rights)
        for phrase in rights if lefts else ():
            if (hole, empty, phrase) not in self._paired:
                self._paired.add((hole, empty, phrase))
                yield self._rng.choice(lefts), phrase


def _kind(phrase: Phrase) -> tuple[int, ...]:
    return phrase.valid, len(phrase.holes)


def _as_filler(phrase: Phrase) -> tuple[object, ...]:
    return phrase.row, phrase.valid


def _as_owner(phrase: Phrase) -> tuple[object, ...]:
    return phrase.row, *((hole.members, hole.place, hole.is_last) for hole in phrase.holes)
