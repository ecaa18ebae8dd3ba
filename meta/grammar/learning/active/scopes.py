"""Phrases that are valid only somewhere within another, as `break` is within a loop.

A context-free grammar says that by a copy of every rule on the way there. Learning each copy would be slow and untidy,
so such a phrase is set aside, and the copies are made at the end, as for an indexed grammar (Aho 1968) with flags.
"""

import itertools

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.table import Cell, ObservationTable, Phrase, Scope
from meta.grammar.learning.active.trees import FramedTree

_PROBES = 6
_LEAST_RELATIVES = 5


class Scopes:
    def __init__(self, table: ObservationTable, teacher: Teacher) -> None:
        self._table, self._teacher = table, teacher

    def notice(self, phrase: Phrase) -> None:
        """A new phrase has a scope if, below its home, it is valid in holes that refuse it otherwise."""
        home, below = phrase.home, []
        if not self._may_have_scope(phrase):
            return
        for other in self._table.phrases_in(home.members & ~phrase.bit):
            for hole in other.holes:
                if not Cell(phrase, hole).is_valid and (hole.members & home.members).bit_count() >= _LEAST_RELATIVES:
                    below.append((hole, other.frame_of(hole, home.frame).around(phrase.instance)))
        enclosed = [(hole, text) for hole, text in below if hole.is_enclosed][:_PROBES]
        passed = list(itertools.compress(enclosed, self._teacher.each(text for _, text in enclosed)))
        refusing = [hole for hole, _ in passed if not self._teacher(Cell(phrase, hole).text)]
        if refusing and 3 * len(refusing) >= len(enclosed):
            self._confine(phrase, Scope(home, refusing[0]), refusing[0].members & home.members)

    def explains(self, phrase: Phrase, tree: FramedTree) -> bool:
        """Whether the phrase at the end of a refuted chain is refused in every hole below the top."""
        top = tree.context
        if top.owner is None or not self._may_have_scope(phrase):
            return False
        texts = [
            other.frame_of(hole, top.frame).around(phrase.instance)
            for other in self._table.phrases_in(top.members)
            for hole in other.holes
            if hole.members & phrase.bit and hole.is_enclosed
        ][:_PROBES]
        if len(texts) < 2 or 3 * sum(self._teacher.each(texts)) > len(texts):
            return False
        self._confine(phrase, Scope(phrase.home, top), phrase.home.members)
        return True

    def _may_have_scope(self, phrase: Phrase) -> bool:
        """A keyword or a sign, with perhaps an operand."""
        is_short = len(phrase.terminals) <= 2 and sum(bool(hole.witness) for hole in phrase.holes) <= 1
        is_atom = phrase.instance in self._teacher.alphabet.classes
        return is_short and not (phrase.is_open_left or phrase.is_copy or is_atom)

    def _confine(self, phrase: Phrase, scope: Scope, candidates: int) -> None:
        """Its model is a closed phrase that is valid in much the same contexts."""
        others = [other for other in self._table.phrases_in(candidates & ~1 & ~phrase.bit) if not other.is_list]
        items = [
            hole
            for other in self._table.phrases_in(candidates)
            if other.is_list and not other.is_copy
            for hole in other.holes
        ]

        def difference(other: Phrase) -> tuple[bool, int]:
            is_last = any(hole.members & other.bit == 0 for hole in items)
            return other.is_open_left or other.is_open_right or is_last, (other.valid ^ phrase.valid).bit_count()

        self._table.confine(phrase, scope, min(others, key=difference))
