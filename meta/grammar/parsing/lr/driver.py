"""Runs the LR kernel on one text or sentence, and gives it what it asks for."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from meta.core.startup import allowance
from meta.grammar.lexing.scanner import Numbers, Scanner, ScannerArrays, with_room
from meta.grammar.model.grammar import Grammar
from meta.grammar.parsing.lr import kernels as loop
from meta.grammar.parsing.lr.automaton import MAX_MOVES, LRAutomaton
from meta.grammar.parsing.lr.table import table_arrays

_STEPS_A_CALL = 30_000_000
_STEPS_A_RULE, _STEPS_A_LETTER = 100, 100
"""Past so many steps, backtracking is taken to have met real ambiguity, and gives way to a chart."""
_NO_NUMBERS = np.zeros(0, np.int32)


class ParserOutcome(NamedTuple):
    """What a parser that keeps a single derivation found."""

    accepted: bool
    log: Numbers = _NO_NUMBERS
    """A rule for each reduction and the complement of each terminal that was read, if a record was asked for."""
    spans: Numbers = _NO_NUMBERS
    """Of the tokens, if the parser chose them."""
    unique: bool = False
    """Whether there was never a choice, so that there is no other derivation."""
    furthest: int = 0
    """Of a rejected input: how many of its letters begin some sentence."""
    tokens: int = 0
    """How many tokens those are."""
    expected: tuple[int, ...] = ()
    """The terminals that could follow them, if they were asked for."""


class Source(NamedTuple):
    """Tokens, each the number of a set of terminals; or characters, with a scanner and each state's context."""

    letters: NDArray[np.uint16]
    """With one more at the end."""
    sets: tuple[Numbers, Numbers] | Scanner
    contexts: Numbers = _NO_NUMBERS

    def arrays(self) -> ScannerArrays:
        if isinstance(self.sets, Scanner):
            return self.sets.arrays
        return _NO_NUMBERS.reshape(0, 0), _NO_NUMBERS.reshape(0, 0), _NO_NUMBERS, *self.sets


class LRParser:
    def __init__(self, grammar: Grammar[Any], most_moves: float = MAX_MOVES) -> None:
        automaton = LRAutomaton(grammar, most_moves)
        self.end = automaton.grammar.end
        self.table = table_arrays(automaton)

    def run(
        self, source: Source, recording: bool = False, probe: int = loop.NONE, skips: int = 0
    ) -> ParserOutcome | None:
        """None if it gives up. With a `probe` it finds what is expected there. `skips` counts the skipped patterns."""
        length, note_count = len(source.letters), self.end + 1 + skips
        room = note_count + len(self.table[2])
        cells, hashes = np.empty((length + 64, 2), np.int32), np.empty(length + 64, np.int64)
        cells[0], hashes[0] = 0, loop.MIXER  # no hash may be 0, which is what `failures` begins with
        choices, notes = np.empty((room + length // 4, 8), np.int32), np.zeros((note_count, 4), np.int32)
        failures = np.zeros(min(256 << length.bit_length() // 2, 1 << 20), np.int64)
        log = np.empty(recording * (4 * length + 64), np.int32)
        spans = np.empty((recording * len(source.contexts) and length, 2), np.int32)
        registers = np.zeros(16, np.int64)
        registers[loop.TERMINAL] = loop.NONE
        status, steps, furthest = loop.PAUSED, 0, 0
        while status not in (loop.ACCEPTED, loop.REJECTED):
            if (
                steps >= (budget := _STEPS_A_RULE * len(self.table[2]) + _STEPS_A_LETTER * furthest)
                and registers[loop.CHOSE]
            ):
                return None
            portion = min(max(budget - steps, 100 + 30 * length), _STEPS_A_CALL)
            memory = cells, hashes, choices, failures, log, spans, notes
            settings = self.end, probe, int(recording), steps + portion
            drive = allowance.quickest(loop.drive, 20 * (length - furthest) + steps)
            with np.errstate(over="ignore"):
                status = drive(
                    self.table, source.letters, source.arrays(), source.contexts, memory, registers, settings
                )
            top, _, _, _, _, logged, tokens, kept, noted, steps, furthest, reached, chose, *missing = registers.tolist()
            if status == loop.MISSING and isinstance(source.sets, Scanner):
                source.sets.make(*missing)
            elif status == loop.FULL:
                cells, hashes = with_room(cells, max(top, kept) + 2), with_room(hashes, max(top, kept) + 2)
                choices, log = with_room(choices, noted + room), with_room(log, recording * (logged + 1))
        if status == loop.ACCEPTED:
            return ParserOutcome(True, log[:logged], spans[:tokens], unique=not chose)
        expected = notes[:, loop.EXPECTED].nonzero()[0].tolist() if probe != loop.NONE else ()
        return ParserOutcome(False, furthest=furthest, tokens=reached, expected=tuple(expected))
