"""The loops of the LR parser, and of making a tree from what it did.

The parser goes depth first. Where it has a choice, of a token or of an action, it notes the others, and comes back to
them if it fails. Its stack is a chain of cells, so that noting a choice copies nothing, and a cell is used again unless
a noted choice still needs it. Each cell has a hash of the stack below it: a stack that comes to a choice where the same
stack has failed before is given up at once, which keeps most ambiguity from multiplying.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.lexing.scanner import UNKNOWN, Numbers, ScannerArrays
from meta.grammar.parsing.lr.table import ERROR, FORK, SHIFT, TableArrays

Wide: TypeAlias = NDArray[np.int64]
Memory: TypeAlias = tuple[Numbers, Wide, Numbers, Wide, Numbers, Numbers, Numbers]
"""Cells, their hashes, noted choices, hashes of failures, the log, the tokens' spans, and notes on each terminal."""

STATE, BELOW = range(2)
"""A cell."""
TOP, POSITION, TERMINAL, TOKEN_END, ACTION, LOGGED, TOKENS, KEPT = range(8)
"""A noted choice, and the first registers. Cells up to KEPT are needed by earlier choices."""
NOTED, STEPS, FURTHEST, FURTHEST_TOKENS, CHOSE, CONTEXT, SCANNER_STATE, LETTER = range(8, 16)
"""The other registers. The last three tell the scanner's move that is missing."""
CANDIDATE, END, STAMP, EXPECTED = range(4)
"""The notes: a list of the terminals that can come next; and by terminal, its end, when that was found, and whether it
can be read at the position that is probed."""
ACCEPTED, REJECTED, FULL, PAUSED, MISSING = range(5)
NONE = -1
MIXER = 0x2545F4914F6CDD1D


@kernel
def drive(
    table: TableArrays,
    letters: NDArray[np.uint16],
    scanner: ScannerArrays,
    contexts: Numbers,
    memory: Memory,
    registers: Wide,
    settings: tuple[int, int, int, int],
) -> int:
    """Parse until there is a verdict, an array is full, the steps are used up, or the scanner lacks a move.

    With `contexts`, the scanner's for each state, the letters are characters; a terminal past the end is skipped text.
    Without, each letter is a token, and is the number of its set of terminals. At the position `probe`, every terminal
    is tried and none is read. The log has a rule for each reduction, and the complement of each terminal that is read.
    """
    actions, forks, heads, lengths = table
    entries, moves, marks, first, members = scanner
    cells, hashes, choices, failures, log, spans, notes = memory
    end, probe, recording, most_steps = settings
    top, position, terminal, token_end, action, logged, tokens, kept = registers[:NOTED]
    noted, steps, furthest = registers[NOTED], registers[STEPS], registers[FURTHEST]
    length, scanning, status = len(letters) - 1, len(contexts) > 0, PAUSED
    room, state = len(notes) + len(heads), cells[top, STATE]

    while steps < most_steps:
        if max(top, kept) + 1 >= len(cells) or noted + room > len(choices) or (recording and logged >= len(log)):
            status = FULL
            break
        steps += 1
        if terminal == NONE:
            count = 0
            if position > furthest:
                furthest, registers[FURTHEST_TOKENS] = position, tokens
            if position == probe:
                for candidate in range(end + 1):
                    if actions[state, candidate]:
                        notes[count, CANDIDATE], notes[candidate, END] = candidate, position
                        count += 1
            elif position == length:
                notes[0, CANDIDATE], notes[end, END], count = end, position, 1
            elif not scanning:
                for place in range(first[letters[position]], first[letters[position] + 1]):
                    if actions[state, members[place]]:
                        notes[count, CANDIDATE], notes[members[place], END] = members[place], position + 1
                        count += 1
            else:
                current, letter, at, matched, reach = UNKNOWN, letters[position - 1], position, 0, 0
                following = entries[contexts[state], letter]
                while following != UNKNOWN:
                    current = following
                    mark = marks[np.uint32(current)]
                    # The terminals that have matched are written down only when the set of them changes.
                    for closing in range(1 + (mark & 1)):
                        if matched and (closing or mark >> 1 != matched):
                            for place in range(first[matched], first[matched + 1]):
                                candidate = members[place]
                                if notes[candidate, STAMP] != steps & 0x7FFFFFFF:
                                    notes[count, CANDIDATE], notes[candidate, STAMP] = candidate, steps & 0x7FFFFFFF
                                    count += 1
                                notes[candidate, END] = reach
                        matched, reach = mark >> 1, at - 1
                    if mark & 1:
                        break
                    while True:
                        letter = letters[np.uint64(at)]
                        following = moves[np.uint32(current), letter]
                        at += 1
                        if following != current:
                            break
                    reach = at - 2
                if following == UNKNOWN:
                    registers[CONTEXT], registers[SCANNER_STATE], registers[LETTER] = contexts[state], current, letter
                    status = MISSING
                    break
            if count > 1:
                key = hashes[top] + position * 65537 + NONE
                if failures[key >> 20 & len(failures) - 1] == key:
                    count = 0
            while count > 1:  # note the shortest, or the last among equals
                worst = 0
                for place in range(1, count):
                    ours, theirs = notes[place, CANDIDATE], notes[worst, CANDIDATE]
                    if (notes[ours, END], theirs) < (notes[theirs, END], ours):
                        worst = place
                candidate, kept, count = notes[worst, CANDIDATE], max(top, kept), count - 1
                notes[worst, CANDIDATE] = notes[count, CANDIDATE]
                choices[noted, TOP], choices[noted, POSITION], choices[noted, TERMINAL] = top, position, candidate
                choices[noted, TOKEN_END], choices[noted, ACTION] = notes[candidate, END], NONE
                choices[noted, LOGGED], choices[noted, TOKENS], choices[noted, KEPT] = logged, tokens, kept
                noted, registers[CHOSE] = noted + 1, 1
            action = ERROR
            if count:
                terminal, action = notes[0, CANDIDATE], NONE
                token_end = notes[terminal, END]
        if terminal > end:
            position, terminal = token_end, NONE
            continue
        if action == NONE:
            action = actions[np.uint32(state), np.uint32(terminal)]
        if action & 3 == FORK:
            key, fork, action = hashes[top] + position * 65537 + token_end * 257 + terminal, action >> 2, ERROR
            if failures[key >> 20 & len(failures) - 1] != key:
                action, kept, last = forks[fork], max(top, kept), fork
                while forks[last + 1] != ERROR:
                    last += 1
                for place in range(last, fork, -1):
                    choices[noted, TOP], choices[noted, POSITION], choices[noted, TERMINAL] = top, position, terminal
                    choices[noted, TOKEN_END], choices[noted, ACTION] = token_end, forks[place]
                    choices[noted, LOGGED], choices[noted, TOKENS], choices[noted, KEPT] = logged, tokens, kept
                    noted, registers[CHOSE] = noted + 1, 1
        is_last = action & 3 == SHIFT or (action != ERROR and heads[action >> 2] == end + 1)
        if is_last and position == probe:
            notes[terminal, EXPECTED], action = 1, ERROR
        if action == ERROR:
            if not noted:
                status = REJECTED
                break
            noted -= 1
            top, position, terminal = choices[noted, TOP], choices[noted, POSITION], choices[noted, TERMINAL]
            token_end, action = choices[noted, TOKEN_END], choices[noted, ACTION]
            logged, tokens = choices[noted, LOGGED], choices[noted, TOKENS]
            kept, state = choices[noted - 1, KEPT] if noted else 0, cells[top, STATE]
            key = (
                hashes[top]
                + np.int64(position) * 65537
                + (NONE if action == NONE else np.int64(token_end) * 257 + terminal)
            )
            failures[key >> 20 & len(failures) - 1] = key
            continue
        if action & 3 == SHIFT:
            if recording:
                log[logged] = ~terminal
                if scanning:
                    spans[tokens, 0], spans[tokens, 1] = position, token_end
            state, position, terminal, tokens = action >> 2, token_end, NONE, tokens + 1
        elif is_last:
            status = ACCEPTED
            break
        else:
            rule = np.uint32(action >> 2)
            if recording:
                log[logged] = rule
            for _ in range(lengths[rule]):
                top = cells[np.uint32(top), BELOW]
            state = actions[np.uint32(cells[np.uint32(top), STATE]), np.uint32(heads[rule])] >> 2
        cell = np.uint32(max(top, kept) + 1)
        cells[cell, STATE], cells[cell, BELOW] = state, top
        below = hashes[np.uint32(top)]
        hashes[cell] = ((below ^ below >> 29) + state) * MIXER
        top, action, logged = np.int64(cell), NONE, logged + recording

    registers[TOP], registers[POSITION], registers[TERMINAL], registers[TOKEN_END] = top, position, terminal, token_end
    registers[ACTION], registers[LOGGED], registers[TOKENS], registers[KEPT] = action, logged, tokens, kept
    registers[NOTED], registers[STEPS], registers[FURTHEST] = noted, steps, furthest
    return status


@kernel
def assemble(log: Numbers, lengths: Numbers, labels: Numbers, nodes: Numbers, children: Numbers) -> tuple[int, int]:
    """A node for each reduction by a rule whose label is not NONE: its label, and where its children end.

    A child is a node, or the complement of a token's number. Returns the root, and the count of children.
    """
    pending, sizes = np.empty(len(log), np.int32), np.empty(len(log) + 1, np.int32)
    height = depth = tokens = made = placed = 0
    for entry in log:
        if entry < 0:
            sizes[depth], pending[height] = height, ~tokens
            height, depth, tokens = height + 1, depth + 1, tokens + 1
            continue
        sizes[depth] = height
        depth -= lengths[entry]
        if labels[entry] != NONE:
            for place in range(sizes[depth], height):
                children[placed] = pending[place]
                placed += 1
            height, made = sizes[depth] + 1, made + 1
            pending[height - 1], nodes[made, 0], nodes[made, 1] = made, labels[entry], placed
        depth += 1
    children[placed : placed + height] = pending[:height]
    nodes[0, 1], nodes[made + 1, 0], nodes[made + 1, 1] = 0, NONE, placed + height
    return made + 1, placed + height


@kernel
def flatten(nodes: Numbers, children: Numbers, root: int, events: Numbers) -> int:
    """From left to right: each node's label, its children, and then NONE. A token is -2 less its number."""
    pending = np.empty(len(events), np.int32)
    pending[0], depth, count = root, 1, 0
    while depth:
        depth -= 1
        node = pending[depth]
        events[count] = nodes[node, 0] if node > 0 else node - 1
        count += 1
        if node > 0:
            pending[depth] = 0
            depth += 1
            for place in range(nodes[node, 1] - 1, nodes[node - 1, 1] - 1, -1):
                pending[depth] = children[place]
                depth += 1
    return count
