"""From a short counterexample to the cell or the phrase that the table lacks."""

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.filling import Filler
from meta.grammar.learning.active.lists import grown
from meta.grammar.learning.active.readings import Reader
from meta.grammar.learning.active.scopes import Scopes
from meta.grammar.learning.active.table import Cell, Context, ObservationTable, Pattern, Phrase, Tokens
from meta.grammar.model.run import OutOfQuestions


class Repairer:
    def __init__(
        self, table: ObservationTable, teacher: Teacher, filler: Filler, scopes: Scopes, reader: Reader
    ) -> None:
        self._table, self._teacher, self._alphabet = table, teacher, teacher.alphabet
        self._filler, self._scopes, self._reader = filler, scopes, reader
        self._tried = reader.tried

    def repair(self, tokens: Tokens, generation: int, is_cautious: bool = False) -> bool:
        """False if every way has been refuted before or, if it is cautious, if the best leaves any doubt."""
        table = self._table
        if self.add_classes():
            return True
        chart = self._reader.chart(tokens)
        gaps = sorted(chart.gaps(table.root), key=lambda gap: gap.end - gap.start)
        if any(self._admits(gap.context, chart.phrases(gap.start, gap.end)) for gap in gaps):
            return True
        best = self._reader.best(chart, gaps)
        if (best.pattern, best.home) in self._tried or (is_cautious and not best.is_plain):
            return False
        self.add(best.pattern, best.home, generation, best.is_list)
        for phrase in table.phrases_in(best.home.members):
            if phrase.parts and phrase.home is best.home and grown(phrase) == best.pattern:
                table.retire(phrase)
        return True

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
                hole.frames += [home.frame] * self._teacher(home.frame.around(hole.witness))
        witnesses = [Cell(filler, hole) for hole in phrase.holes for filler in self._reader.deriving(hole.witness)]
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
