"""Matches the ASCII lines of a block, and writes their rows. Whatever is unusual is left to the matcher in Python.

The machine is a backtracking one (Cox 2009, "Regular expression matching: the virtual machine approach"), so it
prefers the same matches as `re`. An instruction is an operation and three numbers.
"""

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
_MAX_STEPS, _DEPTH = 200_000, 4096


@kernel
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
        operation, first, failed = code[step, 0], code[step, 1], False
        if operation == BYTE:
            while code[step, 0] == BYTE and not failed:
                failed = at == end or text[at] != code[step, 1]
                step, at = step + 1, at + 1
        elif operation in (RUN, LAZY_RUN):
            least, most = at + code[step, 2], min(end, at + code[step, 3])
            stop = most if operation == RUN else min(least, most)
            while at < stop and sets[first, text[at]]:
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
        if depth == _DEPTH:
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


@kernel
def _cut_words(text: Bytes, at: int, end: int, cut: Bytes, to: int) -> tuple[int, int]:
    """Copies the words, each after a line end. Returns where they end, and their number."""
    count, spaced, string_end = 0, True, 0
    for place in range(at, end):
        byte = text[place]
        if byte <= _SPACE and place >= string_end:
            spaced = True
            continue
        if spaced:
            cut[to] = _NEWLINE
            to, count, spaced = to + 1, count + 1, False
        cut[to] = byte
        to += 1
        if byte == _QUOTE and place >= string_end:
            closer = place + 1
            while closer < end and text[closer] != _QUOTE:
                closer += 2 if text[closer] == _BACKSLASH else 1
            string_end = closer + 1 if closer < end else 0
    return to, count


@kernel
def match_lines(
    text: Bytes,
    starts: Numbers,
    code: Numbers,
    sets: NDArray[np.bool_],
    branches: Numbers,
    entries: Numbers,
    continuations: bool,
    cut: Bytes,
    kinds: Numbers,
    bases: Numbers,
    spans: Numbers,
) -> None:
    """For each line, its kind, and from `spans[bases[line]]` on the start and end of each field in `cut`."""
    stack = np.empty((_DEPTH, 3), np.int32)
    base, width = 0, 2 * max(entries[:, 3].max(), 1)
    for line in range(len(kinds)):
        start, end = starts[line], starts[line + 1] - 1
        kinds[line], bases[line] = UNDECIDED, base
        unusual = base + 2 * width > len(spans)
        for place in range(start, end):
            unusual |= (text[place] > 126) | ((text[place] < _SPACE) & (text[place] != _TAB))
        at = start
        while at < end and text[at] <= _SPACE:
            at += 1
        if unusual or at == end:
            kinds[line] = UNDECIDED if unusual else BLANK
            continue
        spans[base : base + width] = 0
        branch, found = 0, REJECTED
        while branch < len(branches) - 1:
            found = _run(code, sets, branches[branch, 0], text, at, end, spans, base, stack)
            if found != REJECTED:
                break
            branch += 1
        if found == UNDECIDED:
            continue
        # The header keeps its place. Line ends of the text leave no room for one before the message, but `cut` has.
        shift = line
        for span in range(base, base + width):
            spans[span] += shift
        message = (found if found != REJECTED else start) + shift
        for place in range(start, message - shift):
            cut[place + shift] = text[place]
        if found == REJECTED and continuations and at > start:
            while text[end - 1] <= _SPACE:
                end -= 1
            cut[message] = _NEWLINE
            for place in range(start, end):
                cut[place + shift + 1] = text[place]
            stop, words = end + shift + 1, 1
        else:
            stop, words = _cut_words(text, message - shift, end, cut, message)
        kinds[line] = REJECTED
        for kind in range(branches[branch, 1], branches[branch, 2]):
            count, first = entries[kind, 1], entries[kind, 2]
            if (count < 0 or count == words) and (not first or first == cut[message + 1]):
                found = _run(code, sets, entries[kind, 0], cut, message, stop, spans, base, stack)
                if found != REJECTED:
                    kinds[line] = UNDECIDED if found == UNDECIDED else kind
                    base += 2 * entries[kind, 3]
                    break


@kernel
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
        to += end - start > 1 and cut[start] in (61, 43, 45, 64, _TAB) and not is_number
    for place in range(start, end):
        byte = cut[place]
        if byte == _QUOTE or (not delimiter and byte in (_BACKSLASH, _TAB)):
            out[to] = _QUOTE if delimiter else _BACKSLASH
            to += 1
        out[to] = _SPACE if byte == _NEWLINE else 116 if byte == _TAB and not delimiter else byte
        to += 1
    out[to] = _QUOTE
    return to + quoted


@kernel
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
        if kinds[line] in (REJECTED, UNDECIDED):
            for place in range(taken, ready_ends[others]):
                out[to + place - taken] = ready[place]
            to, taken, others = to + ready_ends[others] - taken, ready_ends[others], others + 1
        if kinds[line] < 0:
            continue
        piece, field = layouts[kinds[line]], 0
        while field != ROW_END:
            start, end, field = pieces[piece, 0], pieces[piece, 1], pieces[piece, 2]
            for place in range(end - start):
                out[np.uint64(to + place)] = texts[np.uint64(start + place)]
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
