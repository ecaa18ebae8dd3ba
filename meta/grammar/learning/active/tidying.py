"""Taking out of the table what later phrases have made needless."""

import itertools
from collections.abc import Sequence
from operator import attrgetter

from meta.core.sequences import grouped, representatives
from meta.grammar.learning.active.earley import Recogniser
from meta.grammar.learning.active.table import Cell, Context, Frame, ObservationTable, Phrase, Tokens

_PLACES = 3
_FEWEST_TWINS = 4


def retire_needless(table: ObservationTable, recogniser: Recogniser) -> None:
    for phrase in _narrowest_first(table):
        if _is_needless(phrase, table.contexts_in(phrase.row), table, recogniser):
            table.retire(phrase)


def clear_needless(table: ObservationTable, recogniser: Recogniser) -> None:
    """Columns that take the same texts should come to have the same members."""
    for phrase in _narrowest_first(table):
        variants = [phrase.instance, *(text for hole in phrase.holes for text in _variants(phrase, hole, table))]
        for alike in grouped(table.contexts_in(phrase.row), attrgetter("members")).values():
            table.set_member(Cell(phrase, alike[0]), False)
            is_needless = all(recogniser.failure(variant, alike[0].index) < 0 for variant in variants)
            for context in alike:
                table.set_member(Cell(phrase, context), not is_needless)


def align_twins(table: ObservationTable) -> None:
    """Operators that are valid in the same enclosed contexts go where most of them go, and take what most take."""

    def kind(phrase: Phrase) -> tuple[object, ...]:
        return phrase.valid & enclosed, *(isinstance(part, str) or part.valid & atoms for part in phrase.parts)

    enclosed = sum(1 << context.index for context in table.live_contexts if context.is_enclosed)
    atoms = sum(phrase.bit for phrase in table.live_phrases if not phrase.holes)
    operators = (phrase for phrase in table.live_phrases if phrase.holes and len(phrase.terminals) == 1 and phrase.row)
    for twins in (alike for alike in grouped(operators, kind).values() if len(alike) >= _FEWEST_TWINS):
        for context in table.live_contexts:
            _follow_most([Cell(phrase, context) for phrase in twins], table)
        for holes in zip(*(phrase.holes for phrase in twins), strict=True):
            for filler in table.live_phrases:
                _follow_most([Cell(filler, hole) for hole in holes], table)


def _follow_most(cells: list[Cell], table: ObservationTable) -> None:
    if 2 * sum(cell.is_member for cell in cells) > len(cells):
        for cell in cells:
            if cell.is_valid and not cell.is_forbidden:
                table.set_member(cell, True)


def _variants(phrase: Phrase, hole: Context, table: ObservationTable) -> list[Tokens]:
    frame = phrase.frame_of(hole, Frame())
    return [frame.around(filler.instance) for filler in table.phrases_in(hole.members)]


def _narrowest_first(table: ObservationTable) -> list[Phrase]:
    def breadth(phrase: Phrase) -> tuple[int, int]:
        return -len(phrase.terminals), sum(hole.members.bit_count() for hole in phrase.holes)

    return sorted((phrase for phrase in table.live_phrases if phrase.holes and not phrase.followers), key=breadth)


def _is_needless(phrase: Phrase, contexts: Sequence[Context], table: ObservationTable, recogniser: Recogniser) -> bool:
    """Whether other phrases derive it in those contexts, whatever stands in one of its holes."""
    outer = [context for context in contexts if context.owner is not phrase]
    if contexts and not outer:
        return False
    some = representatives(outer, attrgetter("members"))[:_PLACES]
    texts = itertools.chain(
        (context.frame.around(phrase.instance) for context in outer),
        (
            phrase.frame_of(hole, context.frame).around(filler.instance)
            for context in some
            for hole in phrase.holes
            for filler in table.phrases_in(hole.members | phrase.bit * (hole in contexts))
        ),
    )
    for context in contexts:
        table.set_member(Cell(phrase, context), False)
    is_needless = all(map(recogniser.accepts, texts))
    for context in contexts:
        table.set_member(Cell(phrase, context), True)
    return is_needless
