"""The stack machine that grows derivations to about a given length, in time that is linear in that length.

Each pending symbol has a *slack*: how many tokens it may yield beyond its fewest. A rule takes what it needs of that,
and shares the rest among its children. What a finished symbol leaves over goes to the next one.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel

Table: TypeAlias = NDArray[np.int64]

FIRST, LAST, SETTLED, ROOM, LOOP, WAY, WAY_PLACE, UNUSED, ROUTE, ROUTE_PLACE = range(10)
"""A symbol: its rules, by rising EXTRA; the end of those that surely lead to its fewest tokens; the slack that it can
use; a rule that has it in its own tail; the last step of the way down to it; how many of its rules no text has used;
and the step from it towards the rule that this text must use."""
HEAD, BEGIN, END, EXTRA, REACH, THROUGH, USED = range(7)
"""A rule: its tail in `tails`; the least and the most slack that it uses; and its shortest sentence's length."""
SYMBOL, SLACK, ROUTED = range(3)
"""A pending symbol."""
SEED, GOAL = range(2)
NONE = -1
_ATTEMPTS = 8
_PATIENCE = 60
"""Steps without a new token, after which a cycle of unit and empty rules is suspected."""


@kernel
def _shuffled(bits: int) -> int:
    """The next 32 random bits, by Marsaglia's xorshift, which gives the same ones interpreted and compiled."""
    bits ^= bits << 13 & 0xFFFFFFFF
    bits ^= bits >> 17
    return bits ^ bits << 5 & 0xFFFFFFFF


@kernel
def _below(bits: int, bound: int) -> int:
    return bits * bound >> 32


@kernel
def _choose(symbols: Table, rules: Table, symbol: int, slack: int, draw: int) -> int:
    """Any rule that fits, but seldom one that would leave much of the slack unused."""
    first, last = symbols[symbol, FIRST], symbols[symbol, LAST if slack else SETTLED]
    while rules[last - 1, EXTRA] > slack:
        last -= 1
    if last - first == 1:
        return first  # type: ignore[no-any-return]
    for attempt in range(_ATTEMPTS):
        draw = draw * 69069 + 1 & 0xFFFFFFFF
        rule = first + _below(draw, last - first)
        if 2 * attempt < _ATTEMPTS and symbols[symbol, UNUSED] and rules[rule, USED]:
            continue
        lack = min(slack - rules[rule, REACH], 1000)
        if lack <= 0 or not _below(_shuffled(draw), 1 + lack * lack):
            return rule  # type: ignore[no-any-return]
    for other in range(first, last):
        if rules[other, REACH] > rules[rule, REACH]:
            rule = other
    return rule  # type: ignore[no-any-return]


@kernel
def grow(
    symbols: Table, rules: Table, tails: Table, goals: Table, state: Table, texts: Table, leaves: NDArray[np.int32]
) -> int:
    """Derive a text for each row of `texts`, a start symbol and a slack. The slack is replaced by the text's end."""
    pending = np.empty((64 + 3 * len(tails) + 2 * texts[:, 1].max(), 3), np.int64)
    bits = state[SEED]

    count = 0
    for text in range(len(texts)):
        start, slack = texts[text, 0], texts[text, 1]
        while state[GOAL] < len(goals) and rules[goals[state[GOAL]], USED]:
            state[GOAL] += 1
        routed = 0
        if state[GOAL] < len(goals):
            routed, rule, place = 1, goals[state[GOAL]], NONE
            slack = max(slack - rules[rule, THROUGH], 0)
            while rule != NONE:
                start = rules[rule, HEAD]
                symbols[start, ROUTE], symbols[start, ROUTE_PLACE] = rule, place
                rule, place = symbols[start, WAY], symbols[start, WAY_PLACE]
        pending[0, SYMBOL], pending[0, SLACK], pending[0, ROUTED] = start, slack, routed
        depth, spare, idle = 1, 0, 0
        while depth:
            depth -= 1
            symbol, slack, routed = pending[depth, SYMBOL], pending[depth, SLACK] + spare, pending[depth, ROUTED]
            if symbols[symbol, FIRST] == NONE:
                leaves[count] = symbol
                count += 1
                spare, idle = slack, 0
                continue
            idle += 1
            if idle > _PATIENCE + slack or depth + 3 * len(tails) >= len(pending):
                slack = 0
            if depth and slack > symbols[symbol, ROOM]:
                bits = _shuffled(bits)
                kept = _below(bits, symbols[symbol, ROOM] + 1)
                pending[depth - 1, SLACK] += slack - kept
                slack = kept
            slack = min(slack, symbols[symbol, ROOM])
            # On the way to the goal a list is drawn out, since the shortest way has no room for the slack.
            rule, onward = symbols[symbol, LOOP], NONE
            detour = routed and rule != NONE and slack > rules[rule, EXTRA]
            if routed and not detour:
                rule, onward = symbols[symbol, ROUTE], symbols[symbol, ROUTE_PLACE]
            else:
                if not detour:
                    bits = _shuffled(bits)
                    rule = _choose(symbols, rules, symbol, slack, bits)
                slack -= rules[rule, EXTRA]
                if rules[rule, EXTRA]:
                    idle = 0
            if not rules[rule, USED]:
                rules[rule, USED] = 1
                symbols[symbol, UNUSED] -= 1
            # One child, the rest of the list if there is one, gets what the others' small shares leave.
            heir, rivals, begin, end = NONE, 0, rules[rule, BEGIN], rules[rule, END]
            for place in range(begin, end if slack or detour else begin):
                if tails[place] == symbol:
                    heir = place
                    break
                if symbols[tails[place], ROOM] >= slack:
                    rivals += 1
                    bits = _shuffled(bits)
                    if not _below(bits, rivals):
                        heir = place
            onward = heir if detour else NONE if onward == NONE else begin + onward
            for place in range(begin, end):
                child, row, share = tails[place], depth + end - 1 - place, 0
                if slack and place != heir and symbols[child, ROOM]:
                    bits = _shuffled(bits)
                    share = _below(bits, min(slack, symbols[child, ROOM]) + 1) >> bits % 5
                    slack -= share
                pending[row, SYMBOL], pending[row, SLACK], pending[row, ROUTED] = child, share, place == onward
            spare = slack
            if heir != NONE:
                pending[depth + end - 1 - heir, SLACK], spare = slack, 0
            depth += end - begin
        texts[text, 1] = count
    state[SEED] = bits
    return count
