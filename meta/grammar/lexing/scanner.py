"""A machine's states as arrays for kernels. A kernel stops at a move that is not known yet, and has it made."""

import threading
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.machine import Machine, State

Numbers: TypeAlias = NDArray[np.int32]
ScannerArrays: TypeAlias = tuple[Numbers, Numbers, Numbers, Numbers, Numbers]

UNKNOWN = 0
"""The state that a move leads to until it is made."""
_MAX_CELLS = 1 << 27


def with_room(array: NDArray[Any], rows: int) -> NDArray[Any]:
    """The array or, if it has fewer rows, a longer copy."""
    if rows <= len(array):
        return array
    longer = np.zeros((2 * rows, *array.shape[1:]), array.dtype)
    longer[: len(array)] = array
    return longer


class Scanner:
    """A *context* is a choice of the machine's patterns. The `arrays` are:

    - `entries[context, letter before]` and `moves[state, letter]`, which are states;
    - `marks[state]`: twice the number of the set of patterns that match up to the last letter, plus 1 if none goes on;
    - `members[first[set]:first[set + 1]]`, the patterns of a set in their order. Set 0 is empty.
    """

    def __init__(self, machine: Machine, contexts: Sequence[Sequence[int]]) -> None:
        self.letters = machine.letters
        self._machine, self._contexts = machine, contexts
        width = self.letters.end + 1
        entries, moves = np.zeros((len(contexts), width), np.int32), np.zeros((64, width), np.int32)
        self.arrays: ScannerArrays = entries, moves, *(np.zeros(64, np.int32) for _ in range(3))  # type: ignore[assignment]
        self._states = [State((), 0)]
        self._numbers: dict[tuple[tuple[int, ...], State], int] = {}
        self._sets: dict[tuple[int, ...], int] = {(): 0}
        self._lock = threading.Lock()

    def make(self, context: int, state: int, letter: int) -> None:
        """The move from a state or, from UNKNOWN, the entry to a context after that letter."""
        with self._lock:
            if state == UNKNOWN:
                target = self._number((), self._machine.start(self._contexts[context], letter))
                self.arrays[0][context, letter] = target
            else:
                target = self._number(*self._machine.step(self._states[state], letter))
                self.arrays[1][state, letter] = target

    def _number(self, matched: tuple[int, ...], state: State) -> int:
        if (number := self._numbers.get((matched, state))) is not None:
            return number
        entries, moves, marks, first, members = self.arrays
        if moves.size > _MAX_CELLS:
            raise TooComplexError("the tokens' patterns need too large an automaton for this text", "Simplify them.")
        if matched not in self._sets:
            count = self._sets[matched] = len(self._sets)
            end = int(first[count]) + len(matched)
            first, members = with_room(first, count + 2), with_room(members, end)
            first[count + 1], members[end - len(matched) : end] = end, matched
        number = self._numbers[matched, state] = len(self._states)
        self._states.append(state)
        arrays = with_room(moves, number + 1), with_room(marks, number + 1), first, members
        if any(new is not old for new, old in zip(arrays, self.arrays[1:], strict=True)):
            # Another thread's kernel may be reading the old arrays, and must not be led beyond their ends.
            entries, arrays = entries.copy(), (arrays[0].copy(), *arrays[1:])
        arrays[1][number] = 2 * self._sets[matched] + (not state.threads)
        self.arrays = entries, *arrays
        return number
