"""Filling the table with few questions: rows or columns that have agreed so far are expected to go on agreeing."""

import itertools
from collections.abc import Iterable, Sequence
from operator import attrgetter

from meta.core.sequences import grouped
from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.earley import Recogniser
from meta.grammar.learning.active.table import Cell, Context, ObservationTable, Phrase, Tokens

_WELL_KNOWN = 4
"""Lines of the table that agree in fewer valid cells than this have too little in common to vouch for each other."""
_SURE, _PLAIN, _COPY, _LOOSER, _LEAKING = range(5)


class Filler:
    def __init__(self, table: ObservationTable, teacher: Teacher, recogniser: Recogniser) -> None:
        self._table, self._teacher, self._recogniser = table, teacher, recogniser

    def introduce(self, phrase: Phrase, witnesses: Sequence[Cell]) -> None:
        """Fill the row of a new phrase and the columns of its holes. The witnesses are cells known to be valid."""
        table = self._table
        rows = grouped(table.live_phrases[1:-1], self._row_key).values()
        groups = [[Cell(member, hole) for member in row] for hole in phrase.holes for row in rows]
        groups += [[Cell(table.empty, hole)] for hole in phrase.holes]
        weak = [group[0].phrase.valid.bit_count() < _WELL_KNOWN for group in groups]
        found = self._fill(groups, weak, witnesses)
        contrast = self._contrast(phrase)
        if contrast != phrase.instance and self._teacher(phrase.home.frame.around(contrast)):
            phrase.instances.append(contrast)
        found += self._fill_row(phrase, table.live_contexts, [Cell(phrase, phrase.home)])
        self.admit(found)

    def _row_key(self, phrase: Phrase) -> tuple[int, int]:
        """Token classes are known before any context has told them apart."""
        is_new_class = phrase.valid.bit_count() < _WELL_KNOWN and phrase.instance in self._teacher.alphabet.classes
        return phrase.valid, phrase.index if is_new_class else 0

    def _contrast(self, phrase: Phrase) -> Tokens:
        """An instance with other tokens at its edges. `x = y` is valid before `(z)` by accident, and `x = 1` is not."""
        pieces = [part if isinstance(part, str) else part.witness for part in phrase.parts]
        classes = self._teacher.alphabet.classes
        for hole in (hole for hole in phrase.holes if hole.is_edge and hole.witness):
            others = [other for other in self._table.phrases_in(hole.valid) if other.instance in classes]
            if others := [other for other in others if other.instance != hole.witness]:
                pieces[hole.place] = min(others, key=self._table.width).instance
        return "".join(pieces)

    def correct(self, cell: Cell) -> None:
        """A guess may be wrong, and then so may those that were made with it."""
        guess = cell.is_valid
        alike = [context for context in self._table.live_contexts if context.valid == cell.context.valid]
        found = self.ask([cell])
        if cell.is_valid != guess:
            cells = (Cell(cell.phrase, context) for context in alike)
            found += self.ask([other for other in cells if not other.is_asked])
        self.admit(found)

    def recheck(self, phrase: Phrase) -> None:
        """After the phrase has been given another instance."""
        contexts = self._table.contexts_in(phrase.valid)
        for context in contexts:
            context.asked &= ~phrase.bit
        self._fill_row(phrase, contexts, [])

    def recheck_column(self, context: Context) -> None:
        """After the context has been given another frame."""
        context.asked &= ~context.valid
        rows = grouped(self._table.phrases_in(context.valid), attrgetter("valid")).values()
        self._fill([[Cell(phrase, context) for phrase in row] for row in rows], [False] * len(rows), [])

    def ask(self, cells: Sequence[Cell]) -> list[Cell]:
        """Record the oracle's answers, and return the valid cells."""
        empty = self._table.empty
        possible = [cell for cell in cells if cell.phrase is not empty or cell.context.may_be_empty]
        answers = self._teacher.each(cell.text for cell in possible)
        plain = list(itertools.compress(possible, list(answers)))
        valid = list(filter(self._holds, plain))
        passed = set(valid)
        for cell in plain:
            if cell not in passed and len(cell.context.frames) == 1 and not cell.is_rotatable:
                cell.context.near |= cell.phrase.bit
        for cell in cells:
            cell.context.asked |= cell.phrase.bit
            self._table.set_valid(cell, cell in passed)
        return valid

    def admit(self, cells: Iterable[Cell]) -> None:
        """Make valid cells members, if the hypothesis needs them. Many are valid only because another phrase takes in
        the same tokens, so the likeliest come first."""
        table = self._table
        open_cells = [cell for cell in cells if cell.is_valid and not (cell.is_member or cell.is_forbidden)]
        ranked = [(self._doubt(cell), cell) for cell in open_cells]
        ranked.sort(key=lambda pair: (pair[0], *self._preference(pair[1])))
        for doubt, cell in ranked:
            if doubt == _SURE or not all(self._recogniser.has_already(cell, own) for own in cell.phrase.instances[:2]):
                table.set_member(cell, True)

    def _preference(self, cell: Cell) -> tuple[int, ...]:
        closed, anywhere = self._table.width(cell.phrase)
        return (-closed, -anywhere) if cell.rotated else (0, len(cell.phrase.instance))

    def _doubt(self, cell: Cell) -> int:
        """`a + b` is valid before `. c`, though `b` alone takes it. A soft keyword is valid as a name."""
        phrase, context = cell
        alphabet = self._teacher.alphabet
        if (
            context is phrase.home
            or (phrase.instance == context.witness and not phrase.is_copy)
            or phrase.instance in alphabet.classes
        ):
            return _SURE
        if context.owner is None or (other := cell.rotated) is None:
            return _COPY if phrase.is_copy else _PLAIN
        strangers = self._table.phrases_in(other.context.members & ~context.valid)
        if any(not Cell(stranger, other.context).is_rotatable for stranger in strangers):
            return _LEAKING
        inner, outer = phrase.valid, context.owner.valid
        if inner & self._table.closed != outer & self._table.closed:
            inner, outer = inner & self._table.closed, outer & self._table.closed
        if inner != outer:
            return _LOOSER if outer & ~inner else _PLAIN
        # Between equals a suffix binds first, and else the left one, which keeps lists quick to parse.
        is_later = phrase.is_open_right if context.is_last else not context.owner.is_open_right
        return _LOOSER if is_later else _PLAIN

    def _holds(self, cell: Cell) -> bool:
        frames, instances = cell.context.frames, cell.phrase.instances
        if len(frames) == len(instances) == 1:
            return True
        return all(self._teacher(frame.around(instance)) for frame in frames for instance in instances)

    def _fill_row(self, phrase: Phrase, contexts: Sequence[Context], known: Sequence[Cell]) -> list[Cell]:
        columns = grouped(contexts, attrgetter("valid")).values()
        groups = [[Cell(phrase, context) for context in column] for column in columns]
        return self._fill(groups, [column[0].valid.bit_count() < _WELL_KNOWN for column in columns], known)

    def _fill(self, groups: list[list[Cell]], weak: Sequence[bool], known: Sequence[Cell]) -> list[Cell]:
        """Ask about each group's first cell. If a cell is valid ask about more, and if any differ about all."""
        self.ask([*known, *(group[0] for group in groups)])
        samples: list[Cell] = []
        for group, is_weak in zip(groups, weak, strict=True):
            if group[0].is_valid:
                samples += group if is_weak else [group[-1], group[len(group) // 2]]
        self._ask_anew(samples)
        disputed = [group for group in groups if len({cell.is_valid for cell in group if cell.is_asked}) > 1]
        self._ask_anew(cell for group in disputed for cell in group)
        for group in groups:
            for cell in group:
                if not cell.is_asked:
                    self._table.set_valid(cell, group[0].is_valid)
                    cell.context.near |= (group[0].context.near >> group[0].phrase.index & 1) << cell.phrase.index
        return [cell for group in groups for cell in group if cell.is_valid]

    def _ask_anew(self, cells: Iterable[Cell]) -> None:
        self.ask([cell for cell in dict.fromkeys(cells) if not cell.is_asked])
