"""Which parts of a new phrase are holes, by the linguist's test of substitution."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from meta.core.sequences import representatives, thinned
from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.chart import PhraseChart
from meta.grammar.learning.active.table import Cell, Context, Frame, Hole, ObservationTable, Pattern, Phrase, Tokens

Span = tuple[int, int]
_VARIANTS = 3
_COLUMNS = 4
_RELATIVES = 6
_FEWEST_RELATIVES = 3


class Constituents:
    def __init__(self, table: ObservationTable, teacher: Teacher, is_atom: Callable[[Tokens, int], bool]) -> None:
        self._table, self._teacher, self._is_atom = table, teacher, is_atom

    def patterns(self, chart: PhraseChart, start: int, end: int, home: Context) -> Iterator[tuple[Pattern, int]]:
        """Patterns of a span, the most general first, each with the number of its holes that are in doubt."""
        tokens, span = chart.tokens, (start, end)
        if end - start == 1:
            yield (tokens[start],), 0
            return
        classes = self._atoms(tokens, span, home)
        holes, doubts = self._holes(chart, span, home, classes)
        yield from ((pattern, 0) for pattern in self._separated(chart, start, end, home))
        yield self._pattern(tokens, span, holes), doubts
        yield self._pattern(tokens, span, classes), 0

    def _pattern(self, tokens: Tokens, span: Span, holes: list[Span]) -> Pattern:
        """Between two terminals there is a hole too, for what may be left out."""
        ends, is_blank = dict(holes), self._teacher.alphabet.is_blank
        parts: list[str | Hole] = []
        at = span[0]
        while at < span[1]:
            if at in ends:
                parts.append(Hole(tokens[at : ends[at]]))
                at = ends[at]
            else:
                has_gap = parts and isinstance(parts[-1], str) and not any(map(is_blank, tokens[at - 1 : at + 1]))
                parts += [Hole(""), tokens[at]] if has_gap else [tokens[at]]
                at += 1
        return tuple(parts)

    def _atoms(self, tokens: Tokens, span: Span, home: Context) -> list[Span]:
        """The tokens of classes, and words that are phrases by themselves."""
        (start, end), alphabet = span, self._teacher.alphabet
        brackets = alphabet.brackets()
        atoms = [(at, at + 1) for at in range(start, end) if tokens[at] in alphabet.classes]
        text, offset = home.frame.around(tokens[start:end]), len(home.frame.before) - start
        for at in range(start, end):
            is_reserved = alphabet.is_word(tokens[at]) and alphabet.class_of(tokens[at]) == tokens[at]
            # At an edge it may be one half of a pair: `do` can replace `if x then` before `end`.
            is_inner = (
                start < at < end - 1 and tokens[at - 1] not in brackets.values() and tokens[at + 1] not in brackets
            )
            is_safe = (is_inner and alphabet.terminals[tokens[at - 1]].name != "\n") or not alphabet.classes
            if is_reserved and is_safe and not _overlaps((at - 1, at + 2), atoms) and self._is_atom(text, at + offset):
                atoms.append((at, at + 1))
        return atoms

    def _separated(self, chart: PhraseChart, start: int, end: int, home: Context) -> Iterator[Pattern]:
        """Two members with a terminal between them, each of which can take the other's place."""
        for cut in range(start + 1, end - 1):
            sides = chart.phrases(start, cut), chart.phrases(cut + 1, end)
            first, joint, second = chart.tokens[start:cut], chart.tokens[cut], chart.tokens[cut + 1 : end]
            if joint in self._teacher.alphabet.classes or not all(side & home.members for side in sides):
                continue
            if all(self._teacher.each(home.frame.around(item + joint + item) for item in (first, second))):
                yield Hole(first), joint, Hole(second)

    def _holes(self, chart: PhraseChart, span: Span, home: Context, classes: list[Span]) -> tuple[list[Span], int]:
        """Known phrases may be there by accident, as `- b` is in `a - b`. A true one can be varied and replaced.

        One that can only be varied is a hole too if the new phrase extends it, as `if x: ...` does a statement.
        """
        start, end = span
        inner = [(a, b) for a in range(start, end) for b in chart.inside[a] if b <= end and (a, b) != span]
        sure: list[Span] = []
        unsure: list[Span] = []
        is_open: dict[Span, bool] = {}
        for a, b in sorted(inner, key=lambda part: (part[0] - part[1], part[0])):
            if (a, b) in classes or _overlaps((a, b), sure):
                continue
            frame = home.frame.inner(chart.tokens[start:a], chart.tokens[b:end])
            phrases = [phrase for phrase in self._table.phrases_in(chart.phrases(a, b)) if not phrase.is_list]
            phrase = next((phrase for phrase in phrases if self._varies(phrase, frame)), None)
            if phrase is None:
                continue
            is_extended = (a == start or b == end) and phrase.bit & home.members
            beside = [part for part in [*sure, *classes] if not _overlaps((a, b), [part])]
            if _overlaps((a - 1, b + 1), beside) and not (is_extended and phrase.holes):
                continue
            share, count = self._relatives(phrase, frame, home)
            if is_extended and not phrase.holes and self._has_rival(phrase, frame, home):
                share = 1
            if share >= 2 / 3 or (is_extended and share >= 1 / 3 and count > 1):
                sure.append((a, b))
            elif is_extended and phrase.holes and phrase.parts[0] not in self._teacher.alphabet.brackets():
                unsure.append((a, b))
                is_open[a, b] = phrase.is_open_left if b == end else phrase.is_open_right
        holes = [*sure, *(part for part in classes if not _overlaps(part, sure))]
        # What begins with a hole may reach too far, as `x : y` does in `if x : y`, so there the shortest is taken.
        for a, b in sorted(unsure, key=lambda part: is_open[part] * (part[1] - part[0])):
            kept = [*unsure, *sure] if is_open[a, b] else unsure
            others = [part for part in holes if part in kept or not (a <= part[0] and part[1] <= b)]
            if not _overlaps((a - 1, b + 1), others):
                holes = [*others, (a, b)]
        return holes, sum(part in unsure for part in holes)

    def _varies(self, phrase: Phrase, frame: Frame) -> bool:
        """Whether the phrase stays valid there with other things in its holes."""
        texts = [frame.around(phrase.instance)]
        for hole in phrase.holes:
            members = representatives(self._table.phrases_in(hole.members & ~1), attrgetter("valid"))
            # Those that could be bracketed otherwise may fail in any case.
            plain = [member for member in members if not Cell(member, hole).is_rotatable]
            inner = phrase.frame_of(hole, frame)
            texts += [inner.around(member.instance) for member in sorted(plain, key=self._table.width)[:_VARIANTS]]
        return all(self._teacher.each(texts))

    def _has_rival(self, phrase: Phrase, frame: Frame, home: Context) -> bool:
        """Whether another member of the home can take its place, as `{ }` can that of the `;` in `if (x) ;`."""
        others = self._table.phrases_in(home.members & ~1 & ~phrase.bit)
        rivals = [other for other in others if not other.is_open_left and other.parts[-1] != phrase.instance]
        return any(self._teacher.each(frame.around(other.instance) for other in rivals[:_RELATIVES]))

    def _relatives(self, phrase: Phrase, frame: Frame, home: Context) -> tuple[float, int]:
        """The share and number of the members of some column with the phrase that can take its place."""
        enclosed = [context for context in self._table.contexts_in(phrase.row) if context.is_enclosed]
        columns = {context.members & ~1 & ~phrase.bit for context in enclosed}
        fair = [column for column in columns if column.bit_count() >= _FEWEST_RELATIVES]
        best = 0.0, 0
        for column in sorted(fair, key=lambda column: (-(column & home.members).bit_count(), column))[:_COLUMNS]:
            members = self._table.phrases_in(column)
            relatives = thinned(members, _RELATIVES)
            count = sum(self._teacher.each(frame.around(other.instance) for other in relatives))
            best = max(best, (count / (len(relatives) or 1), count))
            if best[0] >= 2 / 3:
                break
        return best


def _overlaps(span: Span, others: list[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
