"""The loops of the bit-parallel CYK.

`ends[symbol, start]` is a set of bits: the positions up to which the symbol derives the tokens from `start`. Rows
are filled from the last start to the first. When B is found to end at k, a rule A -> B C gives A all the ends of C
from k, 64 to an instruction. Only what is found costs time, so a sparse table is filled in far less than cubic time.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import FIELD, HEAD, LEFT, NOTHING, RIGHT, ROOT, Indices, Integers

Bits: TypeAlias = NDArray[np.uint64]

_NONE, _ONE = np.uint64(0), np.uint64(1)


@kernel
def _lowest_bit(bits: np.uint64) -> int:
    """The place of the lowest bit that is set. The compiler knows this loop, and makes one instruction of it."""
    place = 64
    while bits:
        bits <<= _ONE
        place -= 1
    return place


@kernel
def recognise(
    kinds: Indices,
    lengths: Integers,
    leaf_first: Indices,
    leaf_symbols: Indices,
    first: Indices,
    steps: Indices,
    ends: Bits,
    verdicts: NDArray[np.bool_],
) -> None:
    """Decide sentences that stand one after another in `kinds`, saying no to the empty one.

    `ends` is flat, with room for the longest, and keeps the last one's table. After the table come bits that mark
    the starts at which a symbol has any end.
    """
    symbols = len(first) - 1
    pending = np.zeros(symbols, np.uint64)
    queue = np.empty(symbols + 1, np.uint32)
    offset = length = 0
    for sentence in range(len(lengths)):
        offset += length
        length = lengths[sentence]
        words = (length >> 6) + 1
        stride = (length + 1) * words
        begun = symbols * stride
        for place in range(begun + symbols * words):
            ends[place] = _NONE
        for start in range(length - 1, -1, -1):
            row = start * words
            start_bit = _ONE << np.uint64(start & 63)
            kind = kinds[offset + start]
            for leaf in range(leaf_first[kind], leaf_first[kind + 1]):
                ends[leaf_symbols[leaf] * stride + row + ((start + 1) >> 6)] = _ONE << np.uint64((start + 1) & 63)
            for word in range((start + 1) >> 6, words):
                taken = put = 0
                opening = word == (start + 1) >> 6
                for seed in range(np.int64(leaf_first[kind + 1] - leaf_first[kind]) if opening else symbols):
                    symbol = leaf_symbols[leaf_first[kind] + seed] if opening else np.uint32(seed)
                    if not pending[symbol] and ends[symbol * stride + row + word]:
                        pending[symbol] = ends[symbol * stride + row + word]
                        queue[put] = symbol
                        put += 1
                while taken != put:
                    left = queue[taken]
                    taken = 0 if taken == symbols else taken + 1
                    fresh = pending[left]
                    pending[left] = _NONE
                    ends[np.uint64(begun + (start >> 6) * symbols + left)] |= start_bit
                    for step in range(first[left], first[left + 1]):
                        right = steps[step, RIGHT]
                        splits = fresh & ends[np.uint64(begun + word * symbols + right)]
                        if right != NOTHING and not splits:
                            continue
                        head = steps[step, HEAD]
                        target = head * stride + row
                        found = fresh if right == NOTHING else _NONE
                        while splits:
                            source = right * stride + (word * 64 + _lowest_bit(splits)) * words
                            splits &= splits - _ONE
                            found |= ends[np.uint64(source + word)]
                            for later in range(word + 1, words):
                                ends[np.uint64(target + later)] |= ends[np.uint64(source + later)]
                        found &= ~ends[np.uint64(target + word)]
                        if found:
                            ends[np.uint64(target + word)] |= found
                            if not pending[head]:
                                queue[put] = head
                                put = 0 if put == symbols else put + 1
                            pending[head] |= found
        verdicts[sentence] = (ends[ROOT * stride + words - 1] >> np.uint64(length & 63)) & _ONE != _NONE


@kernel
def recognise_abreast(
    kinds: Indices,
    offsets: Integers,
    lengths: Integers,
    leaf_first: Indices,
    leaf_symbols: Indices,
    units: Indices,
    pairs: Indices,
    symbols: int,
    verdicts: NDArray[np.bool_],
) -> None:
    """As `recognise`, but each bit is a sentence, 64 of them at a time. They come sorted by length.

    On short sentences and small grammars the other kernel spends its time on branches that cannot be foreseen.
    """
    positions = lengths[-1] + 1
    table = np.zeros((positions, symbols, positions), np.uint64)
    begun = np.zeros((positions, symbols), np.uint64)
    for low in range(0, len(lengths), 64):
        lanes = min(64, len(lengths) - low)
        longest = lengths[low + lanes - 1]
        for start in range(longest - 1, -1, -1):
            row, starting = table[start], begun[start]
            for symbol in range(symbols):
                starting[symbol] = _NONE
                for end in range(np.uint64(start), np.uint64(longest + 1)):
                    row[symbol, end] = _NONE
            for lane in range(lanes):
                if start < lengths[low + lane]:
                    kind = kinds[np.uint64(offsets[low + lane] + start)]
                    for leaf in range(leaf_first[kind], leaf_first[kind + 1]):
                        row[leaf_symbols[leaf], start + 1] |= _ONE << np.uint64(lane)
            for split in range(np.uint64(start + 1), np.uint64(longest + 1)):
                grown = _ONE
                while grown:
                    grown = _NONE
                    for unit in range(len(units)):
                        found = row[units[unit, LEFT], split]
                        grown |= found & ~row[units[unit, HEAD], split]
                        row[units[unit, HEAD], split] |= found
                for symbol in range(symbols):
                    starting[symbol] |= row[symbol, split]
                for pair in range(len(pairs)):
                    head, right = pairs[pair, HEAD], pairs[pair, RIGHT]
                    found = row[pairs[pair, LEFT], split] & begun[split, right]
                    if found:
                        for end in range(split + _ONE, np.uint64(longest + 1)):
                            row[head, end] |= found & table[split, right, end]
        for lane in range(lanes):
            verdicts[low + lane] = (table[0, ROOT, lengths[low + lane]] >> np.uint64(lane)) & _ONE != _NONE


@kernel
def useful_items(ends: Bits, begun: Bits, first: Indices, steps: Indices) -> Integers:
    """The items of a filled table that stand in some tree of the whole sentence, in order: the same walk, backwards."""
    symbols, positions, words = ends.shape
    useful = np.zeros((positions, symbols, words), np.uint64)
    pending = np.zeros(symbols, np.uint64)
    queue = np.empty(symbols + 1, np.uint32)
    useful[0, ROOT, words - 1] = _ONE << np.uint64((positions - 1) & 63)
    count = 0
    for start in range(positions - 1):
        for word in range(words - 1, (start >> 6) - 1, -1):
            taken = put = 0
            for symbol in range(symbols):
                if useful[start, symbol, word]:
                    pending[symbol] = useful[start, symbol, word]
                    queue[put] = symbol
                    put += 1
            while taken != put:
                head = queue[taken]
                taken = 0 if taken == symbols else taken + 1
                fresh = uncounted = pending[head]
                pending[head] = _NONE
                while uncounted:
                    uncounted &= uncounted - _ONE
                    count += 1
                for earlier in range(start >> 6, word + 1):
                    for step in range(first[head], first[head + 1]):
                        left, right = steps[step, LEFT], steps[step, RIGHT]
                        splits = ends[left, start, earlier]
                        if not splits:
                            continue
                        found = splits & fresh if right == NOTHING and earlier == word else _NONE
                        splits &= begun[earlier, right]
                        while splits:
                            bit = np.uint64(_lowest_bit(splits))
                            splits &= splits - _ONE
                            split = np.uint64(earlier * 64) + bit
                            met = ends[right, split, word] & fresh
                            useful[split, right, word] |= met
                            found |= np.uint64(met != _NONE) << bit
                        found &= ~useful[start, left, earlier]
                        useful[start, left, earlier] |= found
                        if found and earlier == word:
                            if not pending[left]:
                                queue[put] = left
                                put = 0 if put == symbols else put + 1
                            pending[left] |= found
    items = np.empty(count, np.int64)
    flat = useful.reshape(-1)
    count = 0
    for place in range(len(flat)):
        bits = flat[place]
        if bits:
            row, word = divmod(place, words)
            stem = (row // symbols << FIELD | row % symbols) << FIELD | word * 64
            while bits:
                items[count] = stem + _lowest_bit(bits)
                bits &= bits - _ONE
                count += 1
    return items
