"""From a short counterexample to the cell or the phrase that the table lacks."""

import itertools
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.chart import Chart, Gap
from meta.grammar.learning.active.constituents import Constituents, grown
from meta.grammar.learning.active.filling import Filler
from meta.grammar.learning.active.scopes import Scopes
from meta.grammar.learning.active.table import Cell, Context, Hole, Pattern, Phrase, Table, Tokens, grouped
from meta.grammar.learning.oracle.membership import OutOfQuestions

_MAX_CHARTED = 120
_READINGS = 5
_HOSTS = 8
_FRAGMENT = 4


class _Reading(NamedTuple):
    pattern: Pattern
    home: Context
    doubts: int = 0
    penalty: int = 0
    is_list: bool = False

    @property
    def is_plain(self) -> bool:
        return not self.doubts and all(isinstance(part, str) or len(part.witness) < 2 for part in self.pattern)

    @property
    def cost(self) -> int:
        """The best reading leaves most to phrases that are known."""
        return sum(isinstance(part, str) for part in self.pattern) * (len(self.pattern) > 1) + self.penalty


class Repairer:
    def __init__(
        self, table: Table, teacher: Teacher, filler: Filler, scopes: Scopes, is_atom: Callable[[Tokens, int], bool]
    ) -> None:
        self._scopes = scopes
        self._table, self._teacher, self._filler = table, teacher, filler
        self._alphabet = teacher.alphabet
        self._constituents = Constituents(table, teacher, is_atom)
        self._tried: set[tuple[Pattern, Context]] = set()

    def repair(self, tokens: Tokens, generation: int, is_cautious: bool = False) -> bool:
        """False if every way has been refuted before or, if it is cautious, if the best leaves any doubt."""
        table = self._table
        if self.add_classes():
            return True
        known = [*table.live_phrases, *table.scoped] if len(tokens) <= _MAX_CHARTED else []
        chart = Chart(known, tokens, self._alphabet.class_of)
        gaps = sorted(chart.gaps(table.root), key=lambda gap: gap.end - gap.start)
        if any(self._admits(gap.context, chart.phrases(gap.start, gap.end)) for gap in gaps):
            return True
        gaps = [gap for gap in gaps if gap.start < gap.end and self._alphabet.is_balanced(gap.of(tokens))]
        lenient = Chart(known, tokens, self._alphabet.class_of, column=_lenient)
        best = min(self._copies(chart, lenient, gaps), key=attrgetter("penalty"), default=None)
        if best is None or best.penalty:
            readings = [*itertools.islice(self._readings(chart, gaps), _READINGS), *filter(None, [best])]
            best = self._best(readings or [_Reading(tuple(tokens), table.root, 1)])
        if (best.pattern, best.home) in self._tried or (is_cautious and not best.is_plain):
            return False
        self.add(best.pattern, best.home, generation, best.is_list)
        for phrase in table.phrases_in(best.home.members):
            if phrase.parts and phrase.home is best.home and grown(phrase) == best.pattern != phrase.pattern:
                table.retire(phrase)
        return True

    def _best(self, readings: list[_Reading]) -> _Reading:
        least = min(reading.cost for reading in readings)
        cheapest = [reading for reading in readings if reading.cost == least]
        if len(cheapest) == 1:
            return cheapest[0]
        return min(cheapest, key=lambda reading: (reading.doubts, -min(self._breadth(reading), 2)))

    def add_classes(self, ask: bool = True) -> bool:
        """Each token class is a phrase, even before it has a place. True if any was new."""
        root = self._table.root
        fresh = [code for code in self._alphabet.classes if ((code,), root) not in self._tried]
        for code in fresh:
            if ask:
                self.add((code,), root, 0)
            else:
                self._tried.add((self._table.add((code,), root).pattern, root))
        return bool(fresh)

    def add(self, pattern: Pattern, home: Context, generation: int, is_list: bool = False) -> Phrase:
        table = self._table
        self._tried.add((pattern, home))
        phrase = table.add(pattern, home, generation)
        if is_list:
            phrase.is_list = True
            phrase.is_copy = any(other.is_list for other in table.phrases_in(home.members))
            for hole in phrase.holes:
                hole.frames += [home.frame] * self._fits(hole.witness, home)
        witnesses = [Cell(filler, hole) for hole in phrase.holes for filler in self._deriving(hole.witness)]
        try:
            self._filler.introduce(phrase, witnesses)
        except OutOfQuestions:
            table.retire(phrase)
            self._tried.remove((pattern, home))
            raise
        if Cell(phrase, home).is_valid:
            table.set_member(Cell(phrase, home), True)
        if phrase.parts and home.owner and not (phrase.is_open_left or phrase.is_copy):
            self._scopes.notice(phrase)
        return phrase

    def _deriving(self, tokens: Tokens) -> list[Phrase]:
        chart = Chart([*self._table.live_phrases, *self._table.scoped], tokens, self._alphabet.class_of)
        return self._table.phrases_in(chart.phrases(0, len(tokens)))

    def _admits(self, context: Context, phrases: int) -> bool:
        """Whether one of the phrases becomes a member."""
        for phrase in self._table.phrases_in(phrases & ~context.members):
            cell = Cell(phrase, context)
            if cell.is_forbidden:
                continue
            if not cell.is_asked:
                self._filler.correct(cell)
            if cell.is_valid:
                self._table.set_member(cell, True)
                return True
        return False

    def _fits(self, span: Tokens, context: Context) -> bool:
        return all(self._teacher(frame.around(span)) for frame in context.frames)

    def _copies(self, chart: Chart, lenient: Chart, gaps: list[Gap]) -> Iterator[_Reading]:
        """A known phrase may be too wide for this place, or too narrow. Its copy gets holes of its own."""
        table = self._table
        for gap in gaps:
            context, start, end = gap
            for phrase in table.phrases_in(lenient.phrases(start, end) & _lenient(context)):
                may_copy = Cell(phrase, context).is_member if phrase.is_list else phrase.terminals and phrase.holes
                if not may_copy or not self._fits(gap.of(chart.tokens), context):
                    continue
                pieces = zip(phrase.parts, lenient.pieces(phrase, start, end), strict=True)
                pattern = tuple(part if isinstance(part, str) else Hole(piece) for part, piece in pieces)
                copied = zip(phrase.holes, (part for part in pattern if isinstance(part, Hole)), strict=True)
                fillers = [(hole, self._deriving(part.witness)) for hole, part in copied]
                if (pattern, context) in self._tried or not all(own for _, own in fillers):
                    continue
                cells = [Cell(own[0], hole) for hole, own in fillers if not any(Cell(f, hole).is_member for f in own)]
                if not any(cell.is_rotatable and not cell.is_member for cell in [*cells, Cell(phrase, context)]):
                    looser = sum(
                        bool(cell.rotated) and table.width(cell.phrase) < table.width(phrase) for cell in cells
                    )
                    is_fragment = context.has_neighbour and _wraps(chart, gap)
                    yield _Reading(pattern, context, penalty=_FRAGMENT * is_fragment + looser, is_list=phrase.is_list)

    def _readings(self, chart: Chart, gaps: list[Gap]) -> Iterator[_Reading]:
        """The ways to read a span as a phrase of a new shape, short spans first."""
        for gap in gaps:
            span = gap.of(chart.tokens)
            if not self._fits(span, gap.context):
                continue
            home = gap.context if gap.context.is_enclosed else next(self._hosts(span, gap.context), None)
            is_known = len(span) == 1 and self._table.phrases_in(chart.phrases(gap.start, gap.end))
            if is_known and any(phrase.instance == span for phrase in is_known):
                continue
            if home is None and not self._may_stay(chart, gap):
                continue
            home, doubt = self._strictest(span, home) if home else gap.context, int(home is None and len(span) > 1)
            for pattern in self._constituents.sequences(chart, gap.start, gap.end, home):
                if (pattern, home) not in self._tried:
                    yield _Reading(pattern, home, doubts=1, penalty=-len(pattern), is_list=len(pattern) == 2)
            for pattern, doubts in self._constituents.patterns(chart, gap.start, gap.end, home):
                terminals = {part for part in pattern if isinstance(part, str)}
                if (pattern, home) not in self._tried and (terminals or (not doubt and len(span) == len(pattern))):
                    # `x then else if x` is valid between `if` and `then`, as the end of one and the start of another.
                    shared = terminals & home.owner.terminals - self._alphabet.separators() if home.owner else set()
                    is_fragment = _wraps(chart, gap) and not self._alphabet.brackets().keys() & shared and bool(shared)
                    yield _Reading(pattern, home, doubts + doubt, _FRAGMENT * is_fragment)
                    break

    def _hosts(self, span: Tokens, context: Context) -> Iterator[Context]:
        """Enclosed contexts, like this one, that take the span. At an edge it may be valid as a part of another."""
        enclosed = (other for other in self._table.live_contexts if other.is_enclosed)
        columns = [alike[0] for alike in grouped(enclosed, attrgetter("valid")) if alike[0].valid & context.valid > 1]
        columns.sort(key=lambda other: (other.valid ^ context.valid).bit_count())
        return (other for other in columns[:_HOSTS] if self._fits(span, other))

    def _strictest(self, span: Tokens, home: Context) -> Context:
        """`a + b` is better learned in `( _ )` than in `f ( _ )`, where `a + b , c` would put a list in its hole."""
        narrower = (other for other in self._table.live_contexts if other.is_enclosed and other.valid != home.valid)
        subsets = [other for other in narrower if not other.valid & ~home.valid]
        near = [alike[0] for alike in grouped(subsets, attrgetter("valid"))]
        near = [other for other in near if 3 * other.valid.bit_count() > 2 * home.valid.bit_count()]
        near.sort(key=lambda other: other.valid.bit_count())
        return next((other for other in near[:2] if home.owner and self._fits(span, other)), home)

    def _breadth(self, reading: _Reading) -> int:
        span = "".join(part if isinstance(part, str) else part.witness for part in reading.pattern)
        return len(list(self._hosts(span, reading.home)))

    def _may_stay(self, chart: Chart, gap: Gap) -> bool:
        """Whether a span that is valid in no enclosed context may still be a phrase of this one."""
        span, context = gap.of(chart.tokens), gap.context
        if not context.has_neighbour:
            owner = context.owner
            is_recursive = owner and owner.is_open_left and owner.is_open_right and owner.holes[0].members & owner.bit
            # What stands in a list or beside an operator could stand alone, and shrinking would have left it alone.
            return not _wraps(chart, gap) and not (is_recursive and len(span) > 1)
        return len(span) == 1 and self._alphabet.is_word(span)


def _wraps(chart: Chart, gap: Gap) -> bool:
    """Whether the span begins or ends with a member of its context, on the side where it could reach out."""
    context, start, end = gap
    heads = (chart.phrases(start, cut) for cut in range(start + 1, end) if not context.is_first)
    tails = (chart.phrases(cut, end) for cut in range(start + 1, end) if not context.is_last)
    return any(phrases & context.valid for phrases in itertools.chain(heads, tails))


def _lenient(context: Context) -> int:
    return context.members | context.near
