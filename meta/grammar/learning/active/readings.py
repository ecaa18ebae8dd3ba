"""Ways to read a counterexample as a new phrase in a known context, and the choice among them."""

import itertools
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from meta.core.sequences import representatives
from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.chart import Gap, PhraseChart
from meta.grammar.learning.active.constituents import Constituents
from meta.grammar.learning.active.lists import Lists
from meta.grammar.learning.active.table import Cell, Context, Hole, ObservationTable, Pattern, Phrase, Tokens

_MAX_CHARTED = 120
_READINGS = 5
_HOSTS = 8
_FRAGMENT = 4
_NARROW = 1.5
"""Costs, in terminals, of a reading that looks like halves of others, and of one valid in one place only."""


class PhraseReading(NamedTuple):
    pattern: Pattern
    home: Context
    doubts: int = 0
    penalty: int = 0
    is_list: bool = False

    @property
    def is_plain(self) -> bool:
        return not self.doubts and all(isinstance(part, str) or len(part.witness) < 2 for part in self.pattern)


class Reader:
    def __init__(self, table: ObservationTable, teacher: Teacher, is_atom: Callable[[Tokens, int], bool]) -> None:
        self._table, self._teacher, self._alphabet = table, teacher, teacher.alphabet
        self._constituents = Constituents(table, teacher, is_atom)
        self._lists = Lists(table, teacher)
        self.tried: set[tuple[Pattern, Context]] = set()

    def best(self, chart: PhraseChart, gaps: list[Gap]) -> PhraseReading:
        """A list; or a copy of a known phrase; or a phrase of a new shape; or else the whole text as it is."""
        gaps = [gap for gap in gaps if gap.start < gap.end and self._alphabet.is_balanced(gap.of(chart.tokens))]
        if sequence := next(self._sequences(chart, gaps), None):
            return sequence
        copy = min(self._copies(chart, gaps), key=attrgetter("penalty"), default=None)
        if copy and not copy.penalty:
            return copy
        readings = [*itertools.islice(self._new_shapes(chart, gaps), _READINGS), *filter(None, [copy])]
        if len(readings) > 1:
            return min(readings, key=self._cost)
        return readings[0] if readings else PhraseReading(tuple(chart.tokens), self._table.root, doubts=1)

    def deriving(self, tokens: Tokens) -> list[Phrase]:
        return self._table.phrases_in(self.chart(tokens).phrases(0, len(tokens)))

    def chart(self, tokens: Tokens, column: Callable[[Context], int] = attrgetter("members")) -> PhraseChart:
        known = [*self._table.live_phrases, *self._table.scoped] if len(tokens) <= _MAX_CHARTED else []
        return PhraseChart(known, tokens, self._alphabet.class_of, column=column)

    def _cost(self, reading: PhraseReading) -> tuple[float, int]:
        """The best reading leaves most to phrases that are known, and is of use in more than one place."""
        pattern, home = reading.pattern, reading.home
        if len(pattern) == 1:
            is_stray = home.has_neighbour and not self._fits_elsewhere(reading)
            return (1 + _NARROW) * is_stray, reading.doubts
        terminals = [part for part in pattern if isinstance(part, str)]
        size = sum(terminal not in self._alphabet.brackets().values() for terminal in terminals)
        is_open = isinstance(pattern[0], Hole) or isinstance(pattern[-1], Hole)
        is_parted = bool(terminals) and self._alphabet.separators().issuperset(terminals)
        is_narrow = is_open and not is_parted and bool(home.witness) and not self._fits_elsewhere(reading)
        return size + reading.penalty + _NARROW * is_narrow, reading.doubts

    def _fits(self, span: Tokens, context: Context) -> bool:
        return all(self._teacher(frame.around(span)) for frame in context.frames)

    def _sequences(self, chart: PhraseChart, gaps: list[Gap]) -> Iterator[PhraseReading]:
        for gap in gaps:
            for pattern in self._lists.patterns(chart, gap):
                if (pattern, gap.context) not in self.tried and self._fits(gap.of(chart.tokens), gap.context):
                    yield PhraseReading(pattern, gap.context, doubts=1, is_list=len(pattern) == 2)

    def _copies(self, chart: PhraseChart, gaps: list[Gap]) -> Iterator[PhraseReading]:
        """A known phrase may be too wide for this place, or too narrow. Its copy gets holes of its own."""
        table, lenient = self._table, self.chart(chart.tokens, _lenient)
        for gap in gaps:
            context, start, end = gap
            for phrase in table.phrases_in(lenient.phrases(start, end) & _lenient(context)):
                if not (phrase.terminals and phrase.holes) or not self._fits(gap.of(chart.tokens), context):
                    continue
                pieces = zip(phrase.parts, lenient.pieces(phrase, start, end), strict=True)
                pattern = tuple(part if isinstance(part, str) else Hole(piece) for part, piece in pieces)
                copied = zip(phrase.holes, (part for part in pattern if isinstance(part, Hole)), strict=True)
                fillers = [(hole, self.deriving(part.witness)) for hole, part in copied]
                if (pattern, context) in self.tried or not all(own for _, own in fillers):
                    continue
                cells = [Cell(own[0], hole) for hole, own in fillers if not any(Cell(f, hole).is_member for f in own)]
                if not any(cell.is_rotatable and not cell.is_member for cell in [*cells, Cell(phrase, context)]):
                    looser = sum(
                        bool(cell.rotated) and table.width(cell.phrase) < table.width(phrase) for cell in cells
                    )
                    is_fragment = context.has_neighbour and _wraps(chart, gap)
                    yield PhraseReading(pattern, context, penalty=_FRAGMENT * is_fragment + looser)

    def _new_shapes(self, chart: PhraseChart, gaps: list[Gap]) -> Iterator[PhraseReading]:
        """The ways to read a span as a phrase of a new shape, short spans first."""
        for gap in gaps:
            span = gap.of(chart.tokens)
            if not self._fits(span, gap.context):
                continue
            home = gap.context if gap.context.is_enclosed else next(self._hosts(span, gap.context), None)
            known = self._table.phrases_in(chart.phrases(gap.start, gap.end))
            if len(span) == 1 and any(phrase.instance == span for phrase in known):
                continue
            if home is None and not self._may_stay(chart, gap):
                continue
            home, doubt = home or gap.context, int(home is None and len(span) > 1)
            for pattern, doubts in self._constituents.patterns(chart, gap.start, gap.end, home):
                terminals = {part for part in pattern if isinstance(part, str)}
                if (pattern, home) not in self.tried and (terminals or (not doubt and len(span) == len(pattern))):
                    # `x then else if x` is valid between `if` and `then`, as the end of one and the start of another.
                    shared = terminals & home.owner.terminals - self._alphabet.separators() if home.owner else set()
                    is_fragment = _wraps(chart, gap) and not self._alphabet.brackets().keys() & shared and bool(shared)
                    yield PhraseReading(pattern, home, doubts + doubt, _FRAGMENT * is_fragment)
                    break

    def _hosts(self, span: Tokens, context: Context) -> Iterator[Context]:
        """Enclosed contexts, like this one, that take the span. At an edge it may be valid as a part of another."""
        enclosed = (other for other in self._table.live_contexts if other.is_enclosed)
        columns = [other for other in representatives(enclosed, attrgetter("valid")) if other.valid & context.valid > 1]
        columns.sort(key=lambda other: (other.valid ^ context.valid).bit_count())
        return (other for other in columns[:_HOSTS] if self._fits(span, other))

    def _fits_elsewhere(self, reading: PhraseReading) -> bool:
        home = reading.home
        span = "".join(part if isinstance(part, str) else part.witness for part in reading.pattern)
        others = (other for other in self._table.live_contexts if other.owner is not home.owner)
        sure = (other for other in others if other.is_enclosed or (len(span) == 1 and other.has_neighbour))
        nearest = sorted(sure, key=lambda other: (other.valid ^ home.valid).bit_count())
        different = representatives(nearest, lambda other: other.owner and other.owner.terminals)
        own = home.owner and home.owner.terminals
        trials = (other for other in different if not other.owner or other.owner.terminals != own)
        return any(self._fits(span, other) for other in itertools.islice(trials, _HOSTS))

    def _may_stay(self, chart: PhraseChart, gap: Gap) -> bool:
        """Whether a span that is valid in no enclosed context may still be a phrase of this one."""
        span, context = gap.of(chart.tokens), gap.context
        if not context.has_neighbour:
            owner = context.owner
            is_recursive = owner and owner.is_open_left and owner.is_open_right and owner.holes[0].members & owner.bit
            # What stands in a list or beside an operator could stand alone, and shrinking would have left it alone.
            return not _wraps(chart, gap) and not (is_recursive and len(span) > 1)
        return len(span) == 1 and self._alphabet.is_word(span)


def _wraps(chart: PhraseChart, gap: Gap) -> bool:
    """Whether the span begins or ends with a member of its context, on the side where it could reach out."""
    context, start, end = gap
    heads = (chart.phrases(start, cut) for cut in range(start + 1, end) if not context.is_first)
    tails = (chart.phrases(cut, end) for cut in range(start + 1, end) if not context.is_last)
    return any(phrases & context.valid for phrases in itertools.chain(heads, tails))


def _lenient(context: Context) -> int:
    return context.members | context.near
