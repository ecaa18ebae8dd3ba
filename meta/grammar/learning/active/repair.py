"""From a short counterexample to the cell or the phrase that the table lacks."""

import itertools
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.chart import Chart, Gap
from meta.grammar.learning.active.constituents import Constituents
from meta.grammar.learning.active.filling import Filler
from meta.grammar.learning.active.lists import Lists, grown
from meta.grammar.learning.active.scopes import Scopes
from meta.grammar.learning.active.table import Cell, Context, Hole, Pattern, Phrase, Table, Tokens, grouped
from meta.grammar.learning.oracle.membership import OutOfQuestions

_MAX_CHARTED = 120
_READINGS = 5
_HOSTS = 8
_FRAGMENT = 4
_NARROW = 1.5


class _Reading(NamedTuple):
    pattern: Pattern
    home: Context
    doubts: int = 0
    penalty: int = 0
    is_list: bool = False

    @property
    def is_plain(self) -> bool:
        return not self.doubts and all(isinstance(part, str) or len(part.witness) < 2 for part in self.pattern)


class Repairer:
    def __init__(
        self, table: Table, teacher: Teacher, filler: Filler, scopes: Scopes, is_atom: Callable[[Tokens, int], bool]
    ) -> None:
        self._scopes = scopes
        self._table, self._teacher, self._filler = table, teacher, filler
        self._alphabet = teacher.alphabet
        self._constituents = Constituents(table, teacher, is_atom)
        self._lists = Lists(table, teacher)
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
        whole = _Reading(tuple(tokens), table.root, doubts=1)
        best = next(self._sequences(chart, gaps), None)
        if best is None:
            lenient = Chart(known, tokens, self._alphabet.class_of, column=_lenient)
            best = min(self._copies(chart, lenient, gaps), key=attrgetter("penalty"), default=None)
        if best is None or best.penalty:
            readings = [*itertools.islice(self._readings(chart, gaps), _READINGS), *filter(None, [best])]
            best = min(readings, key=self._cost) if len(readings) > 1 else (readings or [whole])[0]
        if (best.pattern, best.home) in self._tried or (is_cautious and not best.is_plain):
            return False
        self.add(best.pattern, best.home, generation, best.is_list)
        for phrase in table.phrases_in(best.home.members):
            if phrase.parts and phrase.home is best.home and grown(phrase) == best.pattern:
                table.retire(phrase)
        return True

    def _cost(self, reading: _Reading) -> tuple[float, int]:
        """The best reading leaves most to phrases that are known, and is of use in more than one place."""
        terminals = [part for part in reading.pattern if isinstance(part, str)]
        closers = self._alphabet.brackets().values()
        size = sum(terminal not in closers for terminal in terminals) if len(reading.pattern) > 1 else 0
        is_open = len(reading.pattern) == 1 or not all(isinstance(reading.pattern[end], str) for end in (0, -1))
        is_parted = bool(terminals) and self._alphabet.separators().issuperset(terminals)
        is_narrow = is_open and not is_parted and reading.home.owner is not None and not self._fits_elsewhere(reading)
        if is_narrow and len(reading.pattern) == 1 and not reading.home.has_neighbour:
            is_narrow = False
        narrowness = _NARROW + (reading.home.has_neighbour and not size) if is_narrow else 0
        return size + reading.penalty + narrowness, reading.doubts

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
            phrase.is_copy = pattern[0] != pattern[1]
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

    def _sequences(self, chart: Chart, gaps: list[Gap]) -> Iterator[_Reading]:
        for gap in gaps:
            for pattern in self._lists.patterns(chart, gap):
                if (pattern, gap.context) not in self._tried and self._fits(gap.of(chart.tokens), gap.context):
                    yield _Reading(pattern, gap.context, doubts=1, is_list=len(pattern) == 2)

    def _copies(self, chart: Chart, lenient: Chart, gaps: list[Gap]) -> Iterator[_Reading]:
        """A known phrase may be too wide for this place, or too narrow. Its copy gets holes of its own."""
        table = self._table
        for gap in gaps:
            context, start, end = gap
            for phrase in table.phrases_in(lenient.phrases(start, end) & _lenient(context)):
                if not (phrase.terminals and phrase.holes) or not self._fits(gap.of(chart.tokens), context):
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
                    yield _Reading(pattern, context, penalty=_FRAGMENT * is_fragment + looser)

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
            home, doubt = home or gap.context, int(home is None and len(span) > 1)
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

    def _fits_elsewhere(self, reading: _Reading) -> bool:
        home = reading.home
        span = "".join(part if isinstance(part, str) else part.witness for part in reading.pattern)
        others = (other for other in self._table.live_contexts if other.owner is not home.owner)
        sure = (other for other in others if other.is_enclosed or (len(span) == 1 and other.has_neighbour))
        nearest = sorted(sure, key=lambda other: (other.valid ^ home.valid).bit_count())
        different = (alike[0] for alike in grouped(nearest, lambda other: other.owner and other.owner.terminals))
        own = home.owner and home.owner.terminals
        trials = (other for other in different if not other.owner or other.owner.terminals != own)
        return any(self._fits(span, other) for other in itertools.islice(trials, _HOSTS))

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
