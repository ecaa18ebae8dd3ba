"""The observation table (Angluin 1987) of phrases against contexts, as in distributional learning (Clark 2010).

The table is itself the hypothesis. A phrase is a rule's right-hand side, and each of its holes is a context, whose
column is a nonterminal. Rows and columns are bit sets.
"""

import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from meta.core.sequences import set_bits

Tokens: TypeAlias = str
"""A sequence of terminals, one character each, since Python joins and hashes strings fastest."""
_WIDE = 8


class Frame(NamedTuple):
    """A valid text with a part left out."""

    before: Tokens = ""
    after: Tokens = ""

    def around(self, tokens: Tokens) -> Tokens:
        return self.before + tokens + self.after

    def inner(self, before: Tokens, after: Tokens) -> "Frame":
        return Frame(self.before + before, after + self.after)


class Hole(NamedTuple):
    """In the pattern of a phrase, a place for other phrases. The witness is what was seen there."""

    witness: Tokens


Pattern: TypeAlias = tuple[str | Hole, ...]


@dataclass(eq=False, slots=True)
class Context:
    """A hole of a phrase, or the whole text. Its bit sets are over phrases."""

    index: int
    frames: list[Frame]
    """A phrase must be valid in all of these. The first is the simplest; refutations add the others."""
    witness: Tokens = ""
    owner: "Phrase | None" = None
    place: int = 0
    is_first: bool = False
    is_last: bool = False
    valid: int = 0
    """The phrases whose instances the oracle accepts here, or is expected to."""
    asked: int = 0
    members: int = 0
    """The valid phrases that the hypothesis has here."""
    banned: int = 0
    near: int = 0
    """The phrases that are valid here in some instances or frames, and not in others."""

    @property
    def frame(self) -> Frame:
        return self.frames[0]

    @property
    def is_edge(self) -> bool:
        return self.is_first or self.is_last

    @property
    def may_be_empty(self) -> bool:
        """At an edge, `a - b` with nothing for `a` would only pose as `- b`."""
        return not self.is_edge or not self.witness

    @property
    def has_neighbour(self) -> bool:
        """Whether another hole stands next to it."""
        return self.owner is not None and any(abs(hole.place - self.place) == 1 for hole in self.owner.holes)

    @property
    def is_enclosed(self) -> bool:
        """Between terminals, or the ends of the text, nothing can reach out."""
        return not self.is_edge and not self.has_neighbour


@dataclass(eq=False, slots=True)
class Phrase:
    """Terminals and holes. Its bit sets are over contexts."""

    index: int
    instances: list[Tokens]
    """All must be valid in a context. The first has the witnesses in its holes; refutations add the others."""
    home: Context
    """Where it was first seen."""
    generation: int = 0
    """0 if an example showed it, and else one more than that of the phrase which led to it."""
    is_copy: bool = False
    """Whether an older phrase has the same terminals in the same places."""
    is_list: bool = False
    """Whether it is two members of its home in a row."""
    parts: tuple[str | Context, ...] = ()
    holes: tuple[Context, ...] = ()
    terminals: frozenset[str] = frozenset()
    valid: int = 0
    row: int = 0
    """The contexts that have it as a member."""
    scope: "Scope | None" = None
    followers: list["Phrase"] = field(default_factory=list)
    """The phrases with a scope that are members wherever this one is."""

    @property
    def bit(self) -> int:
        return 1 << self.index

    @property
    def instance(self) -> Tokens:
        return self.instances[0]

    @property
    def is_open_left(self) -> bool:
        return bool(self.holes) and self.holes[0].is_first

    @property
    def is_open_right(self) -> bool:
        return bool(self.holes) and self.holes[-1].is_last

    @property
    def pattern(self) -> Pattern:
        return tuple(part if isinstance(part, str) else Hole(part.witness) for part in self.parts)

    def frame_of(self, hole: Context, outer: Frame) -> Frame:
        """The frame of one hole, when the phrase stands in the outer frame."""
        return outer.inner(_filled(self.parts[: hole.place]), _filled(self.parts[hole.place + 1 :]))


class Scope(NamedTuple):
    """Some phrases are valid only somewhere within another, as `break` is within a loop."""

    inside: Context
    outside: Context


class Cell(NamedTuple):
    phrase: Phrase
    context: Context

    @property
    def text(self) -> Tokens:
        return self.context.frame.around(self.phrase.instance)

    @property
    def is_valid(self) -> bool:
        return bool(self.context.valid >> self.phrase.index & 1)

    @property
    def is_asked(self) -> bool:
        return bool(self.context.asked >> self.phrase.index & 1)

    @property
    def is_member(self) -> bool:
        return bool(self.context.members >> self.phrase.index & 1)

    @property
    def is_banned(self) -> bool:
        return bool(self.context.banned >> self.phrase.index & 1)

    @property
    def is_forbidden(self) -> bool:
        """A list within its own item would only make parsing slow."""
        phrase, context = self
        if self.is_banned or phrase.scope:
            return True
        if context is phrase.home or context.owner is None:
            return False
        if phrase.is_copy and not phrase.holes:  # its twin has a scope, from which it would escape
            return context.is_edge and context.witness != phrase.instance
        return phrase.is_list and (context.is_last if context.owner.is_list else self.is_rotatable)

    @property
    def rotated(self) -> "Cell | None":
        """The other way to bracket the same tokens: `a + (b * c)` for `(a + b) * c`."""
        phrase, context = self
        if context.owner and context.is_first and phrase.is_open_right:
            return Cell(context.owner, phrase.holes[-1])
        if context.owner and context.is_last and phrase.is_open_left:
            return Cell(context.owner, phrase.holes[0])
        return None

    @property
    def may_leak(self) -> bool:
        """Whether the phrase may be valid here only as a part of something else."""
        phrase, context = self
        if context.owner is None or (context.owner.is_list and not context.owner.is_copy):
            return phrase.is_list and context.is_edge
        if not context.witness and context.valid.bit_count() < _WIDE:
            return True
        return context.has_neighbour or self.rotated is not None

    @property
    def is_rotatable(self) -> bool:
        other = self.rotated
        if other is None or (other.phrase is self.phrase and self.context.is_first):
            return False
        return other.is_valid and not other.is_banned


class ObservationTable:
    """Only the empty phrase derives nothing, and no phrase derives just what one of its holes does."""

    def __init__(self) -> None:
        self.root = Context(0, [Frame()])
        self.contexts = [self.root]
        self.phrases: list[Phrase] = []
        self.live_contexts = [self.root]
        self.live_phrases: list[Phrase] = []
        """Those that have not been retired."""
        self.scoped: list[Phrase] = []
        self.uses: Counter[Cell] = Counter()
        """How often derivations of the examples have used each cell."""
        self.closed = 1
        """The contexts that are at no edge."""
        self.changed = {self.root}
        """The contexts whose members the recogniser has yet to read."""
        self._shapes: set[tuple[str, ...]] = set()
        self.empty = self.add((), self.root)

    def add(self, pattern: Pattern, home: Context, generation: int = 0) -> Phrase:
        """A new phrase, with an empty row and empty columns."""
        phrase = Phrase(len(self.phrases), [_filled(pattern)], home, generation)
        shape = tuple(part if isinstance(part, str) else "" for part in pattern)
        phrase.is_copy = any(shape) and shape in self._shapes
        self._shapes.add(shape)
        parts: list[str | Context] = []
        for place, part in enumerate(pattern):
            if isinstance(part, str):
                parts.append(part)
                continue
            frame = home.frame.inner(_filled(pattern[:place]), _filled(pattern[place + 1 :]))
            is_last = place == len(pattern) - 1
            hole = Context(len(self.contexts), [frame], part.witness, phrase, place, place == 0, is_last)
            self.closed |= (not hole.is_edge) << hole.index
            self.contexts.append(hole)
            parts.append(hole)
        phrase.parts = tuple(parts)
        phrase.holes = tuple(part for part in parts if isinstance(part, Context))
        phrase.terminals = frozenset(part for part in parts if isinstance(part, str))
        self.phrases.append(phrase)
        self.live_phrases = [*self.live_phrases, phrase]
        self.live_contexts = [*self.live_contexts, *phrase.holes]
        return phrase

    def confine(self, phrase: Phrase, scope: Scope, model: Phrase) -> None:
        """Leave the scope aside for now: the phrase goes wherever its model does, and is in no question."""
        self.live_phrases = [other for other in self.live_phrases if other is not phrase]
        self.scoped.append(phrase)
        for context in self.contexts_in(phrase.valid):
            self.set_valid(Cell(phrase, context), False)
        phrase.scope = scope
        model.followers.append(phrase)
        for context in self.contexts_in(model.row):
            self.set_member(Cell(phrase, context), True)

    def retire(self, phrase: Phrase) -> None:
        """Take a phrase that was a misreading out of the table."""
        self.live_phrases = [other for other in self.live_phrases if other is not phrase]
        self.live_contexts = [context for context in self.live_contexts if context.owner is not phrase]
        for context in self.contexts_in(phrase.valid):
            self.set_valid(Cell(phrase, context), False)
        for hole in phrase.holes:
            for other in self.phrases_in(hole.valid):
                self.set_valid(Cell(other, hole), False)

    def set_valid(self, cell: Cell, valid: bool) -> None:
        phrase, context = cell
        if cell.is_valid != valid:
            context.valid ^= phrase.bit
            phrase.valid ^= 1 << context.index
        if not valid:
            self.set_member(cell, False)

    def set_member(self, cell: Cell, member: bool) -> None:
        phrase, context = cell
        if cell.is_member != member:
            context.members ^= phrase.bit
            phrase.row ^= 1 << context.index
            self.changed.add(context)
            for follower in phrase.followers:
                self.set_member(Cell(follower, context), member)

    def ban(self, cell: Cell) -> None:
        cell.context.banned |= cell.phrase.bit
        cell.context.near |= 0 if cell.is_rotatable else cell.phrase.bit
        self.set_member(cell, False)

    def columns(self) -> list[int]:
        return [context.members for context in self.contexts]

    def restore(self, columns: Sequence[int]) -> None:
        """Give the contexts the members that they once had. Only the hypothesis is restored, not the observations."""
        for context, members in zip(self.contexts, itertools.chain(columns, itertools.repeat(0)), strict=False):
            for index in set_bits(context.members ^ members):
                self.phrases[index].row ^= 1 << context.index
            context.members = members
        self.changed.update(self.contexts)

    def phrases_in(self, bits: int) -> list[Phrase]:
        """But for those with a scope."""
        return [phrase for index in set_bits(bits) if not (phrase := self.phrases[index]).scope]

    def contexts_in(self, bits: int) -> list[Context]:
        return [self.contexts[index] for index in set_bits(bits)]

    def width(self, phrase: Phrase) -> tuple[int, int]:
        """How freely a phrase is used. At an edge it may be valid by accident, so those contexts count less."""
        return (phrase.valid & self.closed).bit_count(), phrase.valid.bit_count()


def _filled(parts: Sequence[str | Hole | Context]) -> Tokens:
    return "".join(part if isinstance(part, str) else part.witness for part in parts)
