"""A semi-Markov conditional random field (Sarawagi and Cohen 2004) over the pieces of a word.

An edge of a word's lattice is a stretch of letters with a respelling, or with none. Its features and those of the cut
behind it are hashed into one table of weights. Stored models depend on every feature and on its number.
A count that a feature sees leaves out the word itself, so that training words look as new ones will.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel

Integers = NDArray[np.int64]
Floats = NDArray[np.float32]

BASE = 0x1F3D5B79A3C1E5
"""A text's key is the polynomial of its code points in this number, modulo 2**64."""
START, END, RULE, MORPHEME = range(4)
"""What is told of an edge. The rule is 0 for no respelling."""
RULE_OLD, RULE_WHOLE, RULE_KEY, RULE_POWER, RULE_COUNT, RULE_OPEN, RULE_NEXT = range(7)
"""What is told of a rule. An open one may make morphemes that training never showed."""
MAX_PIECE = 24
"""A longer piece is considered only if it is the whole word or training shows it."""
MAX_EDGES = 8192
EDGE_FEATURES, CUT_FEATURES = 40, 48
_WINDOWS = (
    (1, 1), (2, 2), (3, 1), (1, 3), (3, 3), (4, 2), (2, 4), (5, 1), (1, 5),
    (99, 0), (99, 1), (99, 2), (0, 99), (1, 99), (2, 99),
)  # fmt: skip
"""The letters before and after a place, for which it is counted how often training words are cut there."""
WINDOWS = len(_WINDOWS)
_RARE = 5
"""A morpheme in more words than this is forgotten ever less often."""
_LEAST_GRADIENT = 0.003

_long = cast(Callable[[Any], int], np.int64)
_inner = kernel(forceinline=True, _nrt=False, fastmath=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)
_outer = kernel(_nrt=False, fastmath=True, no_cfunc_wrapper=True)


class Words(NamedTuple):
    letters: Integers
    """The code points of all the words."""
    vowels: NDArray[np.bool_]
    starts: Integers
    pieces: Integers
    """The right edges of all the words, or none."""
    piece_starts: Integers


class Model(NamedTuple):
    weights: Floats
    """For each slot its weight and, for AdaGrad, the sum of its squared gradients."""
    morphemes: Integers
    """A hash table of keys and counts."""
    first_rules: Integers
    """A hash table from the key of an ending to the first of its rules, each of which names the next."""
    rules: Integers
    cuts: NDArray[np.uint16]
    """For each hashed window, how often words are not cut there, and how often they are."""


class Lattice(NamedTuple):
    keys: Integers
    """For each start and end, the key of the letters between."""
    shapes: Integers
    """The same for their pattern of vowels and consonants."""
    edges: Integers
    edge_slots: NDArray[np.int32]
    cut_slots: NDArray[np.int32]
    """In both, the first element of a row counts the others."""
    scores: NDArray[np.float64]
    sums: NDArray[np.float64]
    """For each place: the forward sum, the backward sum, and the score or the gradient of a cut there."""
    random: Integers
    forgotten: Integers
    """The key of a morpheme that the word is to do without, and how many other words have it."""


@_inner
def _wrapped(number: int, factor: int, addend: int) -> int:
    return _long(np.uint64(number) * np.uint64(factor) + np.uint64(addend))


@_inner
def _mix(first: int, second: int) -> int:
    mixed = _wrapped(first ^ (first >> 29), _long(0x2545F4914F6CDD1D), second)
    return _wrapped(mixed ^ (mixed >> 32), _long(0x1E3779B97F4A7C15), _long(1))


@_inner
def _place(table: Integers, key: int) -> int:
    """The row that has the key, or else an empty one. The table's size is a power of two."""
    row = (_mix(key, _long(0)) >> 20) & (len(table) - 1)
    while table[row, 1] and table[row, 0] != key:
        row = (row + 1) & (len(table) - 1)
    return row


@_outer
def fill_table(table: Integers, keys: Integers, values: Integers) -> None:
    for at in range(len(keys)):
        row = _place(table, keys[at])
        table[row, 0], table[row, 1] = keys[at], values[at]


@_inner
def _bucket(count: int) -> int:
    """0, 1, 2, 3 to 4, 5 to 8 and so on."""
    bucket = 0
    while count > (1 << bucket) >> 1 and bucket < 10:
        bucket += 1
    return bucket


@_inner
def _read(words: Words, row: int, lattice: Lattice) -> int:
    """Fill in the keys. The word stands between two marks, so its letters are at 1 to n. Returns n."""
    first = words.starts[row] - 1
    n = words.starts[row + 1] - words.starts[row]
    for start in range(n + 3):
        key = shape = _long(0)
        lattice.keys[start, start] = lattice.shapes[start, start] = 0
        for at in range(start, n + 2):
            inside = 0 < at <= n
            key = _wrapped(key, _long(BASE), words.letters[first + at] if inside else _long(1))
            shape = _wrapped(shape, _long(5), _long(2 + words.vowels[first + at] if inside else 1))
            lattice.keys[start, at + 1], lattice.shapes[start, at + 1] = key, shape
    return int(n)


@_inner
def _window(keys: Integers, n: int, place: int, before: int, after: int) -> int:
    return _mix(
        _mix(keys[max(place - before, 0), place], _long(before)), keys[place, min(place + after, n + 2)] + after
    )


@_inner
def _is_cut(pieces: Integers, place: int) -> int:
    found = 0
    for piece in range(len(pieces)):
        found += pieces[piece, END] == place
    return found


@_outer
def count_cuts(words: Words, lattice: Lattice, cuts: NDArray[np.uint16]) -> None:
    for row in range(len(words.starts) - 1):
        n = _read(words, row, lattice)
        pieces = words.pieces[words.piece_starts[row] : words.piece_starts[row + 1]]
        for place in range(2, n + 1):
            cut = _is_cut(pieces, place)
            for before, after in _WINDOWS:
                slot = (_window(lattice.keys, n, place, before, after) >> 20) & (len(cuts) - 1)
                cuts[slot, cut] += cuts[slot, cut] < 60_000


@kernel(forceinline=True, _nrt=False, signature_or_function="void(i4[::1], i8, i8, i8)")
def _put(slots: NDArray[np.int32], feature: int, first: int, second: int) -> None:
    slots[0] += 1
    slots[slots[0]] = (_mix(_mix(first, feature), second) >> 20) & 0x7FFFFFFF


@_inner
def _see_cut(model: Model, lattice: Lattice, n: int, place: int, pieces: Integers) -> None:
    slots, keys = lattice.cut_slots[place], lattice.keys
    slots[0] = 0
    for before in range(5):
        for after in range(5):
            if before + after < 7:
                _put(slots, 100, _window(keys, n, place, _long(before), _long(after)), 0)
    _put(slots, 101, _window(lattice.shapes, n, place, _long(2), _long(2)), 0)
    _put(slots, 102, _window(lattice.shapes, n, place, _long(4), _long(1)), 0)
    cut, own = _is_cut(pieces, place), (len(pieces) > 0) + lattice.forgotten[1]
    for number in range(WINDOWS):
        before, after = _WINDOWS[number]
        counts = model.cuts[(_window(keys, n, place, before, after) >> 20) & (len(model.cuts) - 1)]
        joined, parted = max(counts[0] - own * (1 - cut), 0), max(counts[1] - own * cut, 0)
        share = (8 * parted + joined + parted - 1) // max(joined + parted, 1) + (joined == 0)
        _put(slots, 110 + number, share, min(_bucket(_long(joined + parted)), 4))


@_inner
def _see_edge(model: Model, lattice: Lattice, n: int, number: int, count: int, rule_count: int) -> None:
    edge, slots, keys = lattice.edges[number], lattice.edge_slots[number], lattice.keys
    start, end, rule, morpheme = edge[START], edge[END], edge[RULE], edge[MORPHEME]
    position, length, often = (start == 1) + 2 * (end == n + 1), min(end - start, 12), _bucket(count)
    kind = position * 2 + (count > 0)
    next_two, last_two = keys[end, min(end + 2, n + 2)], keys[max(start - 2, 0), start]
    slots[0] = 0
    _put(slots, 0, often * 16 + length, position * 2 + (rule > 0))
    _put(slots, 1, often, length)
    _put(slots, 2, lattice.shapes[start, end], kind)
    _put(slots, 3, lattice.shapes[start - 1, end + 1], min(often, 2))
    _put(slots, 4, keys[end, n + 2], min(often, 3) * 4 + min(length, 3))
    _put(slots, 5, keys[0, start], min(often, 3) * 4 + min(length, 3))
    if count:
        _put(slots, 6, morpheme, 0)
        _put(slots, 7, morpheme, position)
        _put(slots, 8, morpheme, keys[end, end + 1])
        _put(slots, 9, morpheme, next_two)
        _put(slots, 10, morpheme, keys[end, min(end + 3, n + 2)])
        _put(slots, 11, morpheme, keys[end, n + 2])
        _put(slots, 12, morpheme, keys[start - 1, start])
        _put(slots, 13, morpheme, last_two)
        _put(slots, 14, morpheme, keys[0, start])
        _put(slots, 15, _mix(morpheme, keys[start - 1, start]), keys[end, end + 1])
        _put(slots, 16, morpheme, min(start, 6) * 8 + min(n + 1 - end, 6))
    if count < 3:
        for size in range(1, min(length, 4)):
            _put(slots, 17, keys[start, start + size], kind)
            _put(slots, 18, keys[end - size, end], kind)
            _put(slots, 19, keys[end - size, end + 1], length * (size == 1))
    if rule:
        name = _mix(model.rules[rule, RULE_KEY], keys[end - model.rules[rule, RULE_OLD], end])
        _put(slots, 20, _bucket(rule_count), often * 2 + model.rules[rule, RULE_WHOLE])
    else:
        name = 0
    if len(model.rules) > 1:
        _put(slots, 21, name, kind)
        _put(slots, 22, name, keys[end, end + 1])
        _put(slots, 23, name, next_two)
        _put(slots, 24, name, keys[end, n + 2])
        _put(slots, 25, _mix(name, keys[max(end - 2, start), end]), keys[end, end + 1])
        _put(slots, 26, _mix(name, keys[max(end - 3, start), end]), lattice.shapes[end, end + 1])
        _put(slots, 27, _mix(name, lattice.shapes[max(end - 4, start - 1), end + 1]), kind)


@_inner
def _add_edge(
    model: Model, lattice: Lattice, n: int, edges: int, start: int, end: int, rule: int, pieces: Integers
) -> int:
    """Returns how many edges there are then."""
    morpheme, facts = lattice.keys[start, end], model.rules[rule]
    if rule:
        morpheme = _wrapped(lattice.keys[start, end - facts[RULE_OLD]], facts[RULE_POWER], facts[RULE_KEY])
    count, rule_count = model.morphemes[_place(model.morphemes, morpheme), 1], facts[RULE_COUNT]
    is_likely = end - start <= MAX_PIECE or end - start == n
    may_be_new = is_likely and (not rule or (facts[RULE_OPEN] and end - start > 2))
    if not (count or may_be_new):
        return edges
    # Room is kept for single letters, so that a path always leads through.
    if edges >= MAX_EDGES - (0 if end - start == 1 and not rule else n):
        return edges
    for piece in range(len(pieces)):
        count -= pieces[piece, MORPHEME] == morpheme
        rule_count -= pieces[piece, RULE] == rule
    count *= morpheme != lattice.forgotten[0]
    edge = lattice.edges[edges]
    edge[START], edge[END], edge[RULE], edge[MORPHEME] = start, end, rule, morpheme
    _see_edge(model, lattice, n, edges, count, rule_count)
    return edges + 1


@_inner
def _chance(random: Integers) -> float:
    random[0] = _wrapped(random[0], _long(6364136223846793005), _long(1442695040888963407))
    return float((random[0] >> 40) & 0xFFFF) / 0x10000


@_inner
def _forget(model: Model, pieces: Integers, lattice: Lattice, chance: float) -> None:
    """Now and then a word's rarest morpheme counts as new, or a list with many words for each stem would teach none."""
    lattice.forgotten[0] = lattice.forgotten[1] = 0
    drawn = _chance(lattice.random)
    least = _RARE / (drawn / chance + 1e-9) if drawn < chance else 0
    for piece in pieces:
        count = model.morphemes[_place(model.morphemes, piece[MORPHEME]), 1]
        if count < least:
            least, lattice.forgotten[0], lattice.forgotten[1] = count, piece[MORPHEME], count - 1


@_inner
def _drop_out(weights: Floats, slots: NDArray[np.int32], dropout: float, random: Integers) -> None:
    """Takes some features off the list, and makes the others places among the weights."""
    kept = 0
    for at in range(1, slots[0] + 1):
        slots[kept + 1] = slots[at] & (len(weights) - 1)
        kept += _chance(random) >= dropout  # a branch here could not be foreseen
    slots[0] = kept


@_inner
def _score(weights: Floats, slots: NDArray[np.int32], dropout: float) -> float:
    total = 0.0
    for at in range(1, slots[0] + 1):
        total += weights[slots[at], 0]
    return total / (1 - dropout)


@_inner
def _build(model: Model, words: Words, row: int, lattice: Lattice, dropout: float) -> tuple[int, int]:
    """The word's scored edges, in the order of their ends. Returns its length and their number."""
    n, edges = _read(words, row, lattice), _long(0)
    pieces = words.pieces[words.piece_starts[row] : words.piece_starts[row + 1]]
    for end in range(2, n + 2):
        first = edges
        for start in range(end - 1, 0, -1):
            edges = _add_edge(model, lattice, n, edges, start, end, _long(0), pieces)
            rule = model.first_rules[_place(model.first_rules, lattice.keys[start, end]), 1]
            while rule:
                for earlier in range(start if model.rules[rule, RULE_WHOLE] else 1, start + 1):
                    edges = _add_edge(model, lattice, n, edges, earlier, end, rule, pieces)
                rule = model.rules[rule, RULE_NEXT]
        if end <= n:
            _see_cut(model, lattice, n, end, pieces)
            _drop_out(model.weights, lattice.cut_slots[end], dropout, lattice.random)
        for edge in range(first, edges):
            _drop_out(model.weights, lattice.edge_slots[edge], dropout, lattice.random)
    # The weights lie far apart in memory. Read in loops of their own, many are fetched at once.
    cuts = lattice.sums[2]
    for end in range(2, n + 2):
        cuts[end] = _score(model.weights, lattice.cut_slots[end], dropout) if end <= n else 0
    for edge in range(edges):
        lattice.scores[edge] = cuts[lattice.edges[edge, END]] + _score(model.weights, lattice.edge_slots[edge], dropout)
    return n, edges


@_inner
def _log_add(first: float, second: float) -> float:
    high, gap = max(first, second), abs(first - second)
    return high if gap > 12 else high + float(np.log1p(np.exp(-gap)))


@_inner
def _descend(weights: Floats, slots: NDArray[np.int32], gradient: float, rate: float) -> None:
    for at in range(1, slots[0] + 1 if abs(gradient) > _LEAST_GRADIENT else 0):
        weight = weights[slots[at]]
        weight[1] += gradient * gradient
        weight[0] -= rate * gradient / np.sqrt(weight[1] + 0.3)


@_outer
def train(
    model: Model, words: Words, rows: Integers, lattice: Lattice, rate: float, dropout: float, forgetting: float
) -> None:
    """A step of AdaGrad for each row."""
    forward, backward, cuts = lattice.sums[0], lattice.sums[1], lattice.sums[2]
    for row in rows:
        pieces = words.pieces[words.piece_starts[row] : words.piece_starts[row + 1]]
        _forget(model, pieces, lattice, forgetting)
        n, edges = _build(model, words, row, lattice, dropout)
        for place in range(n + 2):
            forward[place], backward[place], cuts[place] = -1e30, -1e30, 0
        forward[1] = backward[n + 1] = 0
        for number in range(edges):
            edge = lattice.edges[number]
            forward[edge[END]] = _log_add(forward[edge[END]], forward[edge[START]] + lattice.scores[number])
        for number in range(edges - 1, -1, -1):
            edge = lattice.edges[number]
            onward = backward[edge[END]] + lattice.scores[number]
            backward[edge[START]] = _log_add(backward[edge[START]], onward)
            gradient = np.exp(forward[edge[START]] + onward - forward[n + 1]) - _is_right(edge, pieces)
            _descend(model.weights, lattice.edge_slots[number], gradient, rate)
            cuts[edge[END]] += gradient
        for place in range(2, n + 1):
            _descend(model.weights, lattice.cut_slots[place], cuts[place], rate)


@_inner
def _is_right(edge: Integers, pieces: Integers) -> int:
    found = 0
    for piece in pieces:
        found += piece[START] == edge[START] and piece[END] == edge[END] and piece[RULE] == edge[RULE]
    return found


@_outer
def decode(model: Model, words: Words, lattice: Lattice, last_edges: Integers) -> None:
    """For each letter, the start and the rule of the last edge on the best path that ends with it."""
    best = lattice.sums[0]
    for row in range(len(words.starts) - 1):
        n, edges = _build(model, words, row, lattice, 0.0)
        for place in range(n + 2):
            best[place] = -1e30 * (place != 1)
        for number in range(edges):
            edge = lattice.edges[number]
            if best[edge[START]] + lattice.scores[number] > best[edge[END]]:
                best[edge[END]] = best[edge[START]] + lattice.scores[number]
                last = last_edges[words.starts[row] + edge[END] - 2]
                last[0], last[1] = edge[START] - 1, edge[RULE]
