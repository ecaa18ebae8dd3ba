"""From the table to rules: a nonterminal for each different column, without the phrases that others make needless."""

from collections.abc import Callable, Iterable

from meta.core.sequences import set_bits
from meta.grammar.learning.active.chart import PhraseChart
from meta.grammar.learning.active.table import Cell, Context, ObservationTable, Phrase

Body = tuple[str | int, ...]
"""Terminals, and the numbers of nonterminals."""
Rules = dict[int, list[Body]]
"""The start comes first."""

_ROUNDS = 3
_FIRST_STAND_IN = 0x100000


def rules_of(table: ObservationTable, class_of: Callable[[str], str]) -> Rules:
    """It changes the table's cells, but not its language."""
    _drop_barren(table)
    derivers: dict[int, int] = {}
    for _ in range(_ROUNDS):
        derivers = _drop_needless(table, class_of)
    columns = list(dict.fromkeys(context.members for context in _reachable(table)))
    numbers = {column: number for number, column in enumerate(columns)}

    def body(phrase: Phrase) -> Body:
        parts = (part for part in phrase.parts if isinstance(part, str) or part.members != table.empty.bit)
        return tuple(part if isinstance(part, str) else numbers[part.members] for part in parts)

    rules: Rules = {}
    for column in columns:
        left = column
        bodies: list[Body] = []
        subsets = [other for other in columns if other != column and not other & ~column and other.bit_count() > 1]
        while (best := max(subsets, key=lambda other: (other & left).bit_count(), default=0)) & left:
            if (best & left).bit_count() < 2:
                break
            bodies.append((numbers[best],))
            left &= ~best
        kept = column
        for index in set_bits(left):
            if derivers.get(index, 0) & kept:
                kept &= ~(1 << index)
            else:
                bodies.append(body(table.phrases[index]))
        rules[numbers[column]] = bodies
    return rules


def _reachable(table: ObservationTable) -> list[Context]:
    contexts, reached = [table.root], 0
    for context in contexts:
        for phrase in table.phrases_in(context.members & ~reached):
            contexts += phrase.holes
        reached |= context.members
    return contexts


def _drop_barren(table: ObservationTable) -> None:
    """Those that derive nothing."""
    fruitful, barren = 0, table.phrases
    while found := [phrase for phrase in barren if all(hole.members & fruitful for hole in phrase.holes)]:
        fruitful |= sum(phrase.bit for phrase in found)
        barren = [phrase for phrase in barren if not fruitful & phrase.bit]
    for phrase in barren:
        _drop(table, phrase)


def _drop(table: ObservationTable, phrase: Phrase) -> None:
    for context in table.contexts_in(phrase.row):
        table.set_member(Cell(phrase, context), False)


def _drop_needless(table: ObservationTable, class_of: Callable[[str], str]) -> dict[int, int]:
    """Drop each phrase that others derive wherever it is. One that stays joins every column that derives it anyway,
    so that columns with one language become one. Returns, for each that stays, the phrases that derive it."""
    derivers = {}
    contexts = _reachable(table)
    used = {phrase: None for context in contexts for phrase in table.phrases_in(context.members & ~1)}
    for phrase in sorted(used, key=lambda phrase: (-len(phrase.parts), -phrase.index)):
        others = (other for other in used if other is not phrase)
        if not (deriving := _deriving(phrase, others, class_of)):
            continue
        if all(context.members & deriving for context in contexts if context.members & phrase.bit):
            _drop(table, phrase)
            del used[phrase]
            continue
        derivers[phrase.index] = deriving
        for context in contexts:
            if context.members & deriving:
                table.set_member(Cell(phrase, context), True)
    return derivers


def _deriving(phrase: Phrase, others: Iterable[Phrase], class_of: Callable[[str], str]) -> int:
    """The phrases that derive all that this one does, as far as its own form shows."""
    stand_ins = {chr(_FIRST_STAND_IN + hole.place): hole.members for hole in phrase.holes if hole.members != 1}
    parts = (part if isinstance(part, str) else chr(_FIRST_STAND_IN + part.place) for part in phrase.parts)
    form = "".join(part for part in parts if part < chr(_FIRST_STAND_IN) or part in stand_ins)
    return PhraseChart(others, form, class_of, stand_ins).phrases(0, len(form))
