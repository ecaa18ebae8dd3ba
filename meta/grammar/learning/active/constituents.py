"""Which parts of a new phrase are holes, by the linguist's test of substitution."""

from collections.abc import Callable, Iterator
from operator import attrgetter

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.chart import Chart
from meta.grammar.learning.active.table import Cell, Context, Frame, Hole, Pattern, Phrase, Table, Tokens, grouped

Span = tuple[int, int]
_VARIANTS = 3
_COLUMNS = 4
_RELATIVES = 6
_FEWEST_RELATIVES = 3


class Constituents:
    def __init__(self, table: Table, teacher: Teacher, is_atom: Callable[[Tokens, int], bool]) -> None:
        self._table, self._teacher, self._is_atom = table, teacher, is_atom

    def sequences(self, chart: Chart, start: int, end: int, home: Context) -> Iterator[Pattern]:
        """Two known phrases in a row are a list, or one is a joint, like `else`, that takes what stands beside it."""
        for cut in range(start + 1, end) if home.is_enclosed else ():
            first, second = chart.phrases(start, cut), chart.phrases(cut, end)
            if first and second:
                yield from self._sequences(first, second, home)

    def patterns(self, chart: Chart, start: int, end: int, home: Context) -> Iterator[tuple[Pattern, int]]:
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

    def _sequences(self, first: int, second: int, home: Context) -> Iterator[Pattern]:
        table = self._table
        lefts, rights = (table.phrases_in(side & home.members) for side in (first, second))
        if any(phrase.is_open_left and phrase.holes[0].members & second for phrase in lefts):
            return  # as in `a , b`, where `a ,` is known
        lists = [phrase for phrase in table.phrases_in(home.members) if phrase.is_list]
        if lefts and rights and not lists and self._teacher(home.frame.around(2 * lefts[0].instance)):
            # The item should tell this list from others, and end so that nothing can join it.
            items = [item for item in table.phrases_in(home.members & ~1) if not item.is_open_right] or lefts
            items.sort(key=lambda item: (not item.holes, table.width(item), item.is_open_left))
            for item in items[:_RELATIVES]:
                if self._teacher(home.frame.around(lefts[0].instance + 2 * item.instance + rights[0].instance)):
                    yield Hole(item.instance), Hole(item.instance)
                    break
            yield Hole(lefts[0].instance), Hole(lefts[0].instance)
        for phrase in (*lefts, *rights) if home.owner else ():
            is_item = any(hole.valid & phrase.bit for known in lists for hole in known.holes)
            is_closed = not (phrase.is_open_left or phrase.is_open_right)
            if phrase.home is home and is_closed and not (is_item or phrase.is_copy) and self._is_joint(phrase):
                yield grown(phrase)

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
        atoms = [(at, at + 1) for at in range(start, end) if tokens[at] in alphabet.classes]
        text, offset = home.frame.around(tokens[start:end]), len(home.frame.before) - start
        for at in range(start, end):
            is_reserved = alphabet.is_word(tokens[at]) and alphabet.class_of(tokens[at]) == tokens[at]
            # At an edge it may be one half of a pair: `do` can replace `if x then` before `end`.
            is_safe = start < at < end - 1 or not alphabet.classes
            if is_reserved and is_safe and not _overlaps((at - 1, at + 2), atoms) and self._is_atom(text, at + offset):
                atoms.append((at, at + 1))
        return atoms

    def _separated(self, chart: Chart, start: int, end: int, home: Context) -> Iterator[Pattern]:
        """Two members with a terminal between them, each of which can take the other's place."""
        for cut in range(start + 1, end - 1):
            sides = chart.phrases(start, cut), chart.phrases(cut + 1, end)
            first, joint, second = chart.tokens[start:cut], chart.tokens[cut], chart.tokens[cut + 1 : end]
            if joint in self._teacher.alphabet.classes or not all(side & home.members for side in sides):
                continue
            if all(self._teacher.each(home.frame.around(item + joint + item) for item in (first, second))):
                yield Hole(first), joint, Hole(second)

    def _is_joint(self, phrase: Phrase) -> bool:
        alphabet = self._teacher.alphabet
        brackets = alphabet.brackets()
        is_bracketed = phrase.parts[0] in brackets or phrase.parts[-1] in brackets.values()
        return not is_bracketed and phrase.instance not in alphabet.classes

    def _holes(self, chart: Chart, span: Span, home: Context, classes: list[Span]) -> tuple[list[Span], int]:
        """Known phrases may be there by accident, as `- b` is in `a - b`. A true one can be varied and replaced.

        One that can only be varied is a hole too if the new phrase extends it, as `if x: ...` does a statement.
        """
        start, end = span
        inner = [(a, b) for a in range(start, end) for b in chart.inside[a] if b <= end and (a, b) != span]
        sure: list[Span] = []
        unsure: list[Span] = []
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
            if share >= 2 / 3 or (is_extended and share >= 1 / 3 and count > 1):
                sure.append((a, b))
            elif is_extended and phrase.holes and phrase.parts[0] not in self._teacher.alphabet.brackets():
                unsure.append((a, b))
        holes = [*sure, *(part for part in classes if not _overlaps(part, sure))]
        for a, b in unsure:
            others = [part for part in holes if not (a <= part[0] and part[1] <= b)]
            if not _overlaps((a - 1, b + 1), others):
                holes = [*others, (a, b)]
        return holes, sum(part in unsure for part in holes)

    def _varies(self, phrase: Phrase, frame: Frame) -> bool:
        """Whether the phrase stays valid there with other things in its holes."""
        texts = [frame.around(phrase.instance)]
        for hole in phrase.holes:
            rows = grouped(self._table.phrases_in(hole.members & ~1), attrgetter("valid"))
            # Those that could be bracketed otherwise may fail in any case.
            plain = [row[0] for row in rows if not Cell(row[0], hole).is_rotatable]
            inner = phrase.frame_of(hole, frame)
            texts += [inner.around(member.instance) for member in sorted(plain, key=self._table.width)[:_VARIANTS]]
        return all(self._teacher.each(texts))

    def _relatives(self, phrase: Phrase, frame: Frame, home: Context) -> tuple[float, int]:
        """The share and number of the members of some column with the phrase that can take its place."""
        enclosed = [context for context in self._table.contexts_in(phrase.row) if context.is_enclosed]
        columns = {context.members & ~1 & ~phrase.bit for context in enclosed}
        fair = [column for column in columns if column.bit_count() >= _FEWEST_RELATIVES]
        best = 0.0, 0
        for column in sorted(fair, key=lambda column: (-(column & home.members).bit_count(), column))[:_COLUMNS]:
            members = self._table.phrases_in(column)
            relatives = members[:: len(members) // _RELATIVES + 1]
            count = sum(self._teacher.each(frame.around(other.instance) for other in relatives))
            best = max(best, (count / (len(relatives) or 1), count))
            if best[0] >= 2 / 3:
                break
        return best


def grown(phrase: Phrase) -> Pattern:
    """Its pattern, with a hole that may be empty at each end that has none."""
    before, after = ([] if is_open else [Hole("")] for is_open in (phrase.is_open_left, phrase.is_open_right))
    return *before, *phrase.pattern, *after


def _overlaps(span: Span, others: list[Span]) -> bool:
    return any(start < span[1] and span[0] < end for start, end in others)
