"""The loop of a lexer: the longest match, the first rule among equals, and then that rule's commands."""

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.lexing.scanner import UNKNOWN, Numbers, ScannerArrays

KIND, FATE, CHANGES = range(3)
"""A rule: its kind of token, what becomes of the token, and from there on its changes of mode."""
KEEP, DROP, EXTEND = range(3)
"""A token's fate."""
NO_CHANGE, POP, SET, PUSH = range(4)
"""A change of mode is one of these, plus four times the mode."""
POSITION, BEGUN, COUNT, DEPTH, STILL, STATE, LETTER = range(7)
"""The registers. STILL counts empty tokens in a row. STATE and LETTER tell the move that is missing."""
DONE, FULL, MISSING = range(3)
STRAY = 0
"""The kind of a character that begins no token."""
BOUNDARY = 0xFFFF
"""Stands among the kinds where the letters have an end of a text before their last."""
_MAX_STILL = 100


@kernel
def cut(
    letters: NDArray[np.uint16],
    scanner: ScannerArrays,
    rules: Numbers,
    modes: Numbers,
    kinds: NDArray[np.uint16],
    spans: Numbers,
    registers: NDArray[np.int64],
) -> int:
    """Go on until the text ends, `kinds` or the stack of `modes` is full, or a move is missing."""
    entries, moves, marks, first, members = scanner
    position, begun, count, depth = registers[POSITION], registers[BEGUN], registers[COUNT], registers[DEPTH]
    status, still = DONE, registers[STILL]
    while position < len(letters) - 1:
        if count == len(kinds) or depth + rules.shape[1] >= len(modes):
            status = FULL
            break
        if letters[position] == letters[-1]:
            kinds[count], modes[0] = BOUNDARY, 0
            position, begun, count, depth = position + 1, position + 1, count + 1, 0
            continue
        state, letter, at, end, matched = UNKNOWN, letters[-1], position, position + 1, 0
        following = entries[modes[depth], letter]
        while following != UNKNOWN:
            state = following
            mark = marks[np.uint32(state)]
            if mark > 1:
                matched, end = mark >> 1, at - 1
            if mark & 1:
                break
            letter = letters[np.uint64(at)]
            following = moves[np.uint32(state), letter]
            at += 1
        if following == UNKNOWN:
            registers[STATE], registers[LETTER], status = state, letter, MISSING
            break
        kind, fate = STRAY, KEEP
        if matched:
            rule = members[first[matched]]
            kind, fate = rules[rule, KIND], rules[rule, FATE]
            still = still + 1 if end == position else 0
            if still > (_MAX_STILL if rules[rule, CHANGES] else 0):
                kind, fate, end = STRAY, KEEP, position + 1
            for column in range(CHANGES, rules.shape[1]):
                change = rules[rule, column]
                if change == NO_CHANGE:
                    break
                if change != POP:
                    depth += change & 3 == PUSH
                    modes[depth] = change >> 2
                elif depth:
                    depth -= 1
                else:
                    kind, fate = STRAY, KEEP
        if fate == KEEP:
            kinds[count], spans[count, 0], spans[count, 1] = kind, begun, end
            count += 1
        position = end
        if fate != EXTEND:
            begun = end
    registers[POSITION], registers[BEGUN], registers[COUNT], registers[DEPTH] = position, begun, count, depth
    registers[STILL] = still
    return status
