"""Matches the ASCII lines of a block, and writes their rows. Whatever is unusual is left to the matcher in Python.

The machine is a backtracking one (Cox 2009, "Regular expression matching: the virtual machine approach"), so it
prefers the same matches as `re`. An instruction is an operation and three numbers.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel

Bytes = NDArray[np.uint8]
Numbers = NDArray[np.int32]

BYTE, RUN, LAZY_RUN, SPLIT, JUMP, SAVE, HEADER_END, MESSAGE_END, GIVE_UP = range(9)
REJECTED, UNDECIDED, BLANK = -1, -2, -3
"""In place of a line's kind, or of the end of a match."""
LINE_NUMBER, RECORD_NUMBER, ROW_END = -1, -2, -3
"""In place of a field, in a row's layout."""
_TAB, _NEWLINE, _SPACE, _QUOTE, _BACKSLASH = 9, 10, 32, 34, 92
_BEGINS_A_FORMULA = np.array([chr(byte) in "=+-@\t" for byte in range(256)])
_MAX_STEPS = 200_000

_lean = kernel(_nrt=False)
"""These allocate nothing, so calls need not count references to their arrays."""
_long: Any = np.int64
"""With one type for all numbers, a kernel is compiled once."""
_at = np.uint64
"""An index that is known not to count from the end saves a test."""


@_lean
def _run(
    code: Numbers,
    sets: NDArray[np.bool_],
    step: int,
    text: Bytes,
    at: int,
    end: int,
    spans: Numbers,
    base: int,
    stack: Numbers,
) -> int:
    """Where the match ends. A row of `stack` is a step, a place and a limit, or a negative span and its old value."""
    depth = 0
    for _ in range(_MAX_STEPS):
        operation, first, failed = code[_at(step), 0], code[_at(step), 1], False
        if operation == BYTE:
            while code[_at(step), 0] == BYTE and not failed:
                failed = at == end or text[_at(at)] != code[_at(step), 1]
                step, at = step + 1, at + 1
        elif operation <= LAZY_RUN:
            least, most = at + code[step, 2], min(end, at + code[step, 3])
            stop = most if operation == RUN else min(least, most)
            while at < stop and sets[_at(first), text[_at(at)]]:
                at += 1
            failed = at < least
            limit = least if operation == RUN else most
            if not failed and at != limit:
                stack[depth, 0], stack[depth, 1], stack[depth, 2] = step, at, limit
                depth += 1
            step += 1
        elif operation == SPLIT:
            if code[first, 0] == BYTE and (at == end or text[at] != code[first, 1]):
                step = code[step, 2]
            else:
                stack[depth, 0], stack[depth, 1] = step, at
                step, depth = first, depth + 1
        elif operation == JUMP:
            step = first
        elif operation == SAVE:
            stack[depth, 0], stack[depth, 1] = -1 - first, spans[base + first]
            spans[base + first] = at
            step, depth = step + 1, depth + 1
        elif operation == GIVE_UP:
            return UNDECIDED
        elif at == end or (operation == HEADER_END and (text[at] <= _SPACE or not first)):
            return at
        else:
            failed = True
        if depth == len(stack):
            return UNDECIDED
        while failed:
            if depth == 0:
                return REJECTED
            depth -= 1
            step, at = stack[depth, 0], stack[depth, 1]
            if step < 0:
                spans[base - 1 - step] = at
            elif code[step, 0] == SPLIT:
                step, failed = code[step, 2], False
            elif code[step, 0] == RUN or sets[code[step, 1], text[at]]:
                at += -1 if code[step, 0] == RUN else 1
                stack[depth, 1] = at
                depth += at != stack[depth, 2]
                step, failed = step + 1, False
    return UNDECIDED


@_lean
def _cut_words(text: Bytes, at: int, end: int, cut: Bytes, to: int) -> tuple[int, int]:
    """Copies the words, each after a line end. Returns where they end, and their number."""
    count, spaced, string_end = 0, True, 0
    for place in range(at, end):
        byte = text[_at(place)]
        if byte <= _SPACE and place >= string_end:
            spaced = True
            continue
        if spaced:
            cut[to] = _NEWLINE
            to, count, spaced = to + 1, count + 1, False
        cut[_at(to)] = byte
        to += 1
        if byte == _QUOTE and place >= string_end:
            closer = place + 1
            while closer < end and text[closer] != _QUOTE:
                closer += 2 if text[closer] == _BACKSLASH else 1
            string_end = closer + 1 if closer < end else 0
    return to, count


@_lean
def match_lines(
    text: Bytes,
    starts: Numbers,
    code: Numbers,
    sets: NDArray[np.bool_],
    branches: Numbers,
    entries: Numbers,
    candidates: Numbers,
    continuations: bool,
    cut: Bytes,
    kinds: Numbers,
    bases: Numbers,
    spans: Numbers,
    stack: Numbers,
    width: int,
) -> None:
    """For each line, its kind, and from `spans[bases[line]]` on the start and end of each field in `cut`.

    There a line has one byte more than in `text`, for the line end before its first word.
    No kind has more than `width` spans.
    """
    base = 0 * width
    for line in range(len(kinds)):
        start, end = _long(starts[line]), _long(starts[line + 1] - 1)
        kinds[line], bases[line] = UNDECIDED, base
        unusual = base + width > len(spans)
        for place in range(start, end):
            byte = cut[_at(place + line)] = text[_at(place)]
            unusual |= (byte > 126) | ((byte < _SPACE) & (byte != _TAB))
        at = start
        while at < end and text[at] <= _SPACE:
            at += 1
        if unusual or at == end:
            kinds[line] = UNDECIDED if unusual else BLANK
            continue
        for span in range(base, base + width):
            spans[span] = 0
        branch, found = 0, REJECTED
        while branch < len(branches) - 1 and found == REJECTED:
            found = _run(code, sets, _long(branches[branch, 0]), cut, at + line, end + line, spans, base, stack)
            branch += found == REJECTED
        if found == UNDECIDED:
            continue
        message = start + line if found == REJECTED else found
        if found == REJECTED and continuations and at > start:
            while text[end - 1] <= _SPACE:
                end -= 1
            cut[message] = _NEWLINE
            for place in range(start, end):
                cut[place + line + 1] = text[place]
            stop, words = end + line + 1, 1
        else:
            stop, words = _cut_words(text, message - line, end, cut, message)
        kinds[line] = REJECTED
        first = cut[message + 1] if words else 0
        kind = candidates[first, branches[branch, 1]]
        while kind < branches[branch, 2]:
            if entries[kind, 1] < 0 or entries[kind, 1] == words:
                found = _run(code, sets, _long(entries[kind, 0]), cut, message, stop, spans, base, stack)
                if found != REJECTED:
                    kinds[line] = UNDECIDED if found == UNDECIDED else kind
                    base += 2 * entries[kind, 2]
                    break
            kind = candidates[first, kind + 1]


@_lean
def _write_value(cut: Bytes, start: int, end: int, delimiter: int, out: Bytes, to: int) -> int:
    """As `table_writer.delimited` writes a cell or, without a delimiter, as JSON writes the inside of a string."""
    start += start < end and cut[start] == _NEWLINE
    quoted = False
    if delimiter:
        is_number = cut[start] == 45
        for place in range(start, end):
            quoted |= (cut[place] == delimiter) | (cut[place] == _QUOTE)
            is_number &= (place == start) | (cut[place] == 46) | (48 <= cut[place] <= 57)
        out[to] = _QUOTE
        to += quoted
        out[to] = 39
        to += end - start > 1 and _BEGINS_A_FORMULA[cut[start]] and not is_number
    for place in range(start, end):
        byte = cut[place]
        if byte == _QUOTE or (not delimiter and (byte == _BACKSLASH) | (byte == _TAB)):
            out[to] = _QUOTE if delimiter else _BACKSLASH
            to += 1
        out[to] = _SPACE if byte == _NEWLINE else 116 if byte == _TAB and not delimiter else byte
        to += 1
    out[to] = _QUOTE
    return to + quoted


@_lean
def write_rows(
    cut: Bytes,
    kinds: Numbers,
    bases: Numbers,
    spans: Numbers,
    first_line: int,
    records: NDArray[np.int64],
    layouts: Numbers,
    pieces: Numbers,
    texts: Bytes,
    delimiter: int,
    ready: Bytes,
    ready_ends: Numbers,
    out: Bytes,
) -> int:
    """A kind's row begins at `pieces[layouts[kind]]`. A piece is a range of `texts`, and the field that follows it.

    The rows of lines without a kind are `ready`.
    """
    to = taken = others = 0
    for line in range(len(kinds)):
        if BLANK < kinds[line] < 0:
            for place in range(taken, ready_ends[others]):
                out[to + place - taken] = ready[place]
            to, taken, others = to + ready_ends[others] - taken, ready_ends[others], others + 1
        if kinds[line] < 0:
            continue
        piece, field = layouts[kinds[line]], 0
        while field != ROW_END:
            start, end, field = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
            for place in range(end - start):
                out[_at(to + place)] = texts[_at(start + place)]
            to, piece = to + end - start, piece + 1
            if field >= 0:
                span = bases[line] + 2 * field
                to = _write_value(cut, spans[span], spans[span + 1], delimiter, out, to)
            elif field != ROW_END:
                number = first_line + line if field == LINE_NUMBER else records[line]
                digits, rest = 1, number
                while rest >= 10:
                    digits, rest = digits + 1, rest // 10
                for place in range(to + digits - 1, to - 1, -1):
                    out[place], number = 48 + number % 10, number // 10
                to += digits
    return to
