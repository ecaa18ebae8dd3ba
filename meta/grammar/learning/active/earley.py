"""Earley's (1970) recogniser, run on the table itself, so that no grammar is built after each change."""

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.learning.active.alphabet import CodedAlphabet
from meta.grammar.learning.active.table import Cell, ObservationTable, Tokens
from meta.grammar.learning.active.trees import Node

_TERMINAL, _HOLE, _END = 0, 1, 2
_FULL = -2


class Recogniser:
    """It follows the changes of its table."""

    def __init__(self, table: ObservationTable, alphabet: CodedAlphabet) -> None:
        self._table, self._alphabet = table, alphabet
        self._dots = [(_HOLE, table.root.index), (_END, -1)]
        """What follows each dot of each phrase: a terminal, a context, or the end and the phrase."""
        self._starts: list[int] = []
        self._dot_array = self._start_array = self._classes = np.zeros(0, np.int32)
        self._members = np.zeros((0, 0), np.uint8)
        self._items = np.zeros((1 << 14, 5), np.int32)

    def accepts(self, tokens: Tokens) -> bool:
        return self.failure(tokens) < 0

    def has_already(self, cell: Cell, tokens: Tokens) -> bool:
        """Whether these tokens can stand in the cell's context. If they may reach out of it, by any derivation."""
        if cell.may_leak:
            return self.accepts(cell.context.frame.around(tokens))
        return self.failure(tokens, cell.context.index) < 0

    def failure(self, tokens: Tokens, start: int = 0) -> int:
        """How many tokens begin a sentence, or -1 if they all are one."""
        if len(self._starts) < len(self._table.phrases):
            self._read_phrases()
        if self._table.changed:
            self._read_columns()
        if len(self._classes) < len(self._alphabet):
            self._classes = np.array([ord(self._alphabet.class_of(code)) for code in self._alphabet], np.int32)
        self._dot_array[0, 1] = start
        codes = np.frombuffer(tokens.encode("utf-32-le", "surrogatepass"), np.int32)
        while True:
            reached = _reach(codes, self._classes, self._dot_array, self._start_array, self._members, self._items)
            if reached != _FULL:
                return reached
            self._items = np.zeros((2 * len(self._items), 5), np.int32)

    def derivation(self, tokens: Tokens) -> Node | None:
        if not self.accepts(tokens):
            return None
        items, table = self._items, self._table
        top = Node(table.empty)
        pending = [(top, int(items[0, 2]))]
        while pending:
            node, at = pending.pop()
            _, _, _, previous, child = items[at].tolist()
            if previous < 0:
                continue
            kind, index = self._dots[items[previous, 0]]
            if kind == _HOLE:
                phrase = table.phrases[self._dots[items[child, 0]][1]] if child >= 0 else table.empty
                node.children[table.contexts[index]] = inner = Node(phrase)
                pending += [(inner, child)] * (child >= 0)
            pending.append((node, previous))
        return top.children[table.root]

    def _read_phrases(self) -> None:
        table = self._table
        for phrase in table.phrases[len(self._starts) :]:
            self._starts.append(len(self._dots))
            self._dots += [(_TERMINAL, ord(p)) if isinstance(p, str) else (_HOLE, p.index) for p in phrase.parts]
            self._dots.append((_END, phrase.index))
        self._dot_array = np.array(self._dots, np.int32)
        self._start_array = np.array(self._starts, np.int32)
        contexts, octets = self._members.shape
        if contexts < len(table.contexts) or octets * 8 < len(table.phrases):
            self._members = np.zeros((2 * len(table.contexts), len(table.phrases) // 8 + 8), np.uint8)
            table.changed.update(table.contexts)

    def _read_columns(self) -> None:
        octets = self._members.shape[1]
        for context in self._table.changed:
            self._members[context.index] = np.frombuffer(context.members.to_bytes(octets, "little"), np.uint8)
        self._table.changed.clear()


@kernel
def _reach(
    tokens: NDArray[np.int32],
    classes: NDArray[np.int32],
    dots: NDArray[np.int32],
    starts: NDArray[np.int32],
    members: NDArray[np.uint8],
    items: NDArray[np.int32],
) -> int:
    """A row of `items` is a dot, its origin, the set's previous item with that dot, and the items that made it: the one
    with the dot a step back, and the one that completed that step. Row 0 gets the last item. Phrase 0 is empty."""
    begins = np.zeros(len(tokens) + 2, np.int64)
    latest = np.full(len(dots), -1, np.int32)
    predicted = np.zeros(members.shape[1], np.uint8)
    items[0, :2], items[0, 2:] = 0, -1
    count = 1
    for position in range(len(tokens) + 1):
        token = tokens[position] if position < len(tokens) else -1
        kind = classes[token] if token >= 0 else -1
        first = at = begins[position]
        predicted[:] = 0
        predicted[0] = 1
        while at < count:
            dot, origin = items[at, 0], items[at, 1]
            value = dots[dot, 1]
            at += 1
            if dots[dot, 0] == _HOLE:
                if count + len(starts) >= len(items):
                    return _FULL
                if members[value, 0] & 1:
                    count = _add(items, count, first, latest, dots, dot + 1, origin, at - 1, -1, token, kind)
                for octet in range(len(predicted)):
                    new = members[value, octet] & ~predicted[octet]
                    if new:
                        predicted[octet] |= new
                        for bit in range(8):
                            if new >> bit & 1:
                                start = starts[8 * octet + bit]
                                count = _add(items, count, first, latest, dots, start, position, -1, -1, token, kind)
            elif dots[dot, 0] == _END and value < 0:
                if token < 0:
                    items[0, 2] = at - 1
                    return -1
            elif dots[dot, 0] == _END:
                if count + begins[origin + 1] - begins[origin] >= len(items):
                    return _FULL
                for waiting in range(begins[origin], begins[origin + 1]):
                    before = items[waiting, 0]
                    if dots[before, 0] == _HOLE and members[dots[before, 1], value >> 3] >> (value & 7) & 1:
                        since = items[waiting, 1]
                        count = _add(items, count, first, latest, dots, before + 1, since, waiting, at - 1, token, kind)
        begins[position + 1] = last = count
        if 2 * count - first >= len(items):
            return _FULL
        for at in range(first, last):
            dot = items[at, 0]
            if dots[dot, 0] == _TERMINAL and (dots[dot, 1] == token or dots[dot, 1] == kind):
                items[count, 0], items[count, 1], items[count, 2] = dot + 1, items[at, 1], -1
                items[count, 3], items[count, 4] = at, -1
                count += 1
        if count == last:
            return position
    return len(tokens)


@kernel
def _add(
    items: NDArray[np.int32],
    count: int,
    first: int,
    latest: NDArray[np.int32],
    dots: NDArray[np.int32],
    dot: int,
    origin: int,
    previous: int,
    child: int,
    token: int,
    kind: int,
) -> int:
    """Add an item to the set that begins at `first`, unless it is there or the next token rules it out."""
    if dots[dot, 0] == _TERMINAL and dots[dot, 1] != token and dots[dot, 1] != kind:
        return count
    other = latest[dot]
    while other >= first:
        if items[other, 1] == origin:
            return count
        other = items[other, 2]
    items[count, 0], items[count, 1], items[count, 2] = dot, origin, latest[dot]
    items[count, 3], items[count, 4] = previous, child
    latest[dot] = count
    return count + 1
