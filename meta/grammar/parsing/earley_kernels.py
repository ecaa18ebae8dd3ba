"""The loops of Earley's algorithm (1970), with Leo's short cut for right recursion (1991) and a token of lookahead.

A *call* is a symbol predicted at a position. A *waiter* is an Earley item that waits for a call: it names the call of
its own head, and the symbol that it needs next. Items point straight at each other, so nothing is hashed or searched.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import FIELD, HEAD, LEFT, NOTHING, RIGHT, Indices, Integers

SYMBOL, ORIGIN, WAITER, TOP, END, LATEST = range(6)
"""A call: its newest waiter; the call that completing it leads to without a choice; its last end and completion."""
NEXT, PARENT, NEEDS, AFTER = range(4)
"""A waiter: the next one of the same call; its head's call; what it needs next; the completion of its left child."""
CALL, POSITION, LINK = range(3)
"""A completion: a call, where it ended, and its newest link."""
OTHER, CHILD, THROUGH = range(3)
"""A link is one cause of a completion: the completion's next link, a child's completion, and the waiter it advanced."""
SETS, CALLS, WAITERS, COMPLETIONS, LINKS, WORK, ENDED = range(7)
"""The counters. Row 0 of every array stands for none."""
ROOT_CALL = 1

Arrays: TypeAlias = tuple[Indices, Indices, Indices, Indices]


@kernel
def advance(
    kinds: Indices,
    leaf_first: Indices,
    leaf_symbols: Indices,
    upward: tuple[Indices, Indices],
    downward: tuple[Indices, Indices],
    opens: NDArray[np.bool_],
    call_of: Indices,
    arrays: Arrays,
    counters: Integers,
    recording: bool,
    most_work: int,
) -> None:
    """Build sets until the tokens or the parses end, the work is used up, or an array might overflow.

    `kinds` has one more at the end, to look ahead at. `opens[kind]` caches the symbols that may begin with a kind.
    """
    calls, waiters, completions, links = arrays
    first, steps = downward
    position, call_count, waiter_count = counters[SETS], counters[CALLS], counters[WAITERS]
    completion_count, link_count, work = counters[COMPLETIONS], counters[LINKS], counters[WORK]
    stack = np.empty(len(calls), np.uint32)

    # Inner functions, since passing arrays to another kernel costs more in reference counts than these do in all.
    def complete(call: int, end: int, completion: int) -> None:
        calls[call, END], calls[call, LATEST] = end, completion
        if recording:
            completions[completion, CALL], completions[completion, POSITION] = call, end
            completions[completion, LINK] = 0

    def wait(waiter: int, symbol: int, origin: int, opened: int, count: int) -> int:
        """Put a waiter on the symbol's call, which is new unless it is among those from `opened` to `count`."""
        if call_of[symbol] < opened:
            call_of[symbol] = count
            calls[count, SYMBOL], calls[count, ORIGIN], calls[count, WAITER], calls[count, END] = symbol, origin, 0, 0
            count += 1
        waiters[waiter, NEXT] = calls[call_of[symbol], WAITER]
        calls[call_of[symbol], WAITER] = waiter
        return count

    while work < most_work and not counters[ENDED]:
        if call_count + len(first) > len(calls) or 2 * waiter_count + len(steps) > len(waiters):
            break
        if recording and (completion_count + call_count > len(completions) or link_count + waiter_count > len(links)):
            break
        kind = kinds[position]
        if not opens[kind, NOTHING]:
            _mark_openers(opens[kind], leaf_symbols[leaf_first[kind] : leaf_first[kind + 1]], upward, stack)
        depth = 0
        opened = call_count if position else ROOT_CALL
        # Scan
        if position:
            for leaf in range(leaf_first[kinds[position - 1]], leaf_first[kinds[position - 1] + 1]):
                call = call_of[leaf_symbols[leaf]]
                if call and calls[call, ORIGIN] == position - 1:
                    complete(call, position, completion_count)
                    completion_count += 1
                    stack[depth] = call
                    depth += 1
            if not depth:
                counters[ENDED] = 1
                break
        # Complete
        while depth:
            depth -= 1
            child, waiter = calls[stack[depth], LATEST], calls[stack[depth], WAITER]
            while waiter:
                work += 1
                parent, symbol = waiters[waiter, PARENT], waiters[waiter, NEEDS]
                if symbol == NOTHING:
                    call = calls[parent, TOP]
                    if calls[call, END] != position:
                        complete(call, position, completion_count)
                        completion_count += 1
                        stack[depth] = call
                        depth += 1
                    if recording:
                        links[link_count, OTHER] = completions[calls[call, LATEST], LINK]
                        links[link_count, CHILD], links[link_count, THROUGH] = child, waiter
                        completions[calls[call, LATEST], LINK] = link_count
                        link_count += 1
                elif opens[kind, symbol]:
                    call_count = wait(waiter_count, symbol, position, opened, call_count)
                    waiters[waiter_count, PARENT], waiters[waiter_count, NEEDS] = parent, NOTHING
                    waiters[waiter_count, AFTER] = child
                    waiter_count += 1
                waiter = waiters[waiter, NEXT]
        # Predict
        caller = opened
        while caller < call_count:
            for step in range(first[calls[caller, SYMBOL]], first[calls[caller, SYMBOL] + 1]):
                if opens[kind, steps[step, LEFT]]:
                    call_count = wait(waiter_count, steps[step, LEFT], position, opened, call_count)
                    waiters[waiter_count, PARENT], waiters[waiter_count, NEEDS] = caller, steps[step, RIGHT]
                    waiters[waiter_count, AFTER] = 0
                    waiter_count += 1
            caller += 1
        # Leo: a call whose one waiter needs nothing more is as good as that waiter's head.
        for caller in range(opened, call_count):
            waiter = calls[caller, WAITER]
            alone = waiter != 0 and waiters[waiter, NEXT] == 0 and waiters[waiter, NEEDS] == NOTHING
            calls[caller, TOP] = calls[waiters[waiter, PARENT], TOP] if alone else caller
        work += call_count - opened
        position += 1
        counters[ENDED] = position == len(kinds)
    counters[SETS], counters[CALLS], counters[WAITERS] = position, call_count, waiter_count
    counters[COMPLETIONS], counters[LINKS], counters[WORK] = completion_count, link_count, work


@kernel
def _mark_openers(opens: NDArray[np.bool_], leaves: Indices, upward: tuple[Indices, Indices], stack: Indices) -> None:
    """Mark the symbols that may begin with one of the leaves, and NOTHING to show that this has been done."""
    first, steps = upward
    opens[NOTHING] = True
    for place in range(len(leaves)):
        opens[leaves[place]] = True
        stack[place] = leaves[place]
    depth = len(leaves)
    while depth:
        depth -= 1
        for step in range(first[stack[depth]], first[stack[depth] + 1]):
            if not opens[steps[step, HEAD]]:
                opens[steps[step, HEAD]] = True
                stack[depth] = steps[step, HEAD]
                depth += 1


@kernel
def useful_items(arrays: Arrays, counters: Integers, items: Integers) -> int:
    """Write the items below the root's last completion, those that Leo's short cut skipped too, some perhaps twice.

    Returns how many there are, which may be more than `items` has room for.
    """
    calls, waiters, completions, links = arrays
    seen = np.zeros(counters[COMPLETIONS], np.bool_)
    climbed_at = np.zeros(counters[CALLS], np.uint32)
    stack = np.empty(counters[COMPLETIONS], np.uint32)
    stack[0] = calls[ROOT_CALL, LATEST]
    seen[0] = True
    depth, count = 1, 0
    while depth:
        depth -= 1
        call, end, link = (
            completions[stack[depth], CALL],
            completions[stack[depth], POSITION],
            completions[stack[depth], LINK],
        )
        waiter = np.uint32(0)
        while True:
            if call:
                if count < len(items):
                    items[count] = (np.int64(calls[call, ORIGIN]) << FIELD | calls[call, SYMBOL]) << FIELD | end
                count += 1
            child = np.uint32(0)
            if not waiter:
                if not link:
                    break
                child, waiter, link = links[link, CHILD], links[link, THROUGH], links[link, OTHER]
            for below in (child, waiters[waiter, AFTER]):
                if not seen[below]:
                    seen[below] = True
                    stack[depth] = below
                    depth += 1
            call = waiters[waiter, PARENT]
            if calls[call, TOP] == call or climbed_at[call] == end:
                call = waiter = np.uint32(0)
            else:
                climbed_at[call] = end
                waiter = calls[call, WAITER]
    return count
