"""Trees that are kept as arrays. A node becomes an object when its parent's children are first asked for."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from meta.core.startup import allowance
from meta.grammar.lexing.scanner import Numbers
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.tree import ANNOTATION, Tree, escaped
from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.kernels import NONE, assemble, flatten

_LARGE = 50_000


class _Store:
    __slots__ = ("children", "names", "nodes", "token")

    def __init__(self, nodes: Numbers, children: Numbers, names: Sequence[str], token: Callable[[int], str]) -> None:
        self.nodes, self.children, self.names, self.token = nodes.ravel().data, children.data, names, token


class _StoredTree(Tree):
    __slots__ = ("_below", "_node", "_store")

    def __init__(self, store: _Store, node: int) -> None:
        self.label, self._store, self._node = store.names[store.nodes[2 * node]], store, node
        self._below: tuple[Tree | str, ...] | None = None

    @property
    def children(self) -> tuple[Tree | str, ...]:  # type: ignore[override]
        if (below := self._below) is None:
            store, place = self._store, 2 * self._node
            numbers, token = store.children[store.nodes[place - 1] : store.nodes[place + 1]], store.token
            below = self._below = tuple([_StoredTree(store, n) if n > 0 else token(~n) for n in numbers])
        return below

    def __str__(self) -> str:
        """A large tree is written from the arrays, with no object for a node."""
        store = self._store
        if len(store.children) < _LARGE or self._node + 2 < len(store.nodes) // 2:
            return super().__str__()
        nodes, children = np.asarray(store.nodes).reshape(-1, 2), np.asarray(store.children)
        events = np.empty(len(nodes) + len(children) + 2, np.int32)
        events = events[: flatten(nodes, children, self._node, events)]
        # The root above a start symbol without a label has the last, empty name.
        events[0] %= len(store.names)
        tokens = [f" {escaped(store.token(n))}" for n in reversed(range(-1 - events.min()))]
        pieces = np.array([*(f" ({escaped(name)}" for name in store.names), *tokens, ")"], object)
        return "".join(pieces.take(events).tolist())[1:]


class TreeMaker:
    """Get it through `grammar.derived(TreeMaker)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        numbered = grammar.derived(NumberedGrammar)
        self._names = [symbol.name.partition(ANNOTATION)[0] for symbol in numbered.symbols] + [""]
        self._labels = np.array([head if self._names[head] else NONE for head in numbered.heads], np.int32)
        self._lengths = np.array(list(map(len, numbered.tails)), np.int32)

    def tree(self, log: Numbers, token: Callable[[int], str]) -> Tree:
        """From a parser's log, and a function that gives the token with each number."""
        nodes, children = np.empty((len(log) + 2, 2), np.int32), np.empty(len(log), np.int32)
        root, count = allowance.quickest(assemble, 3 * len(log))(log, self._lengths, self._labels, nodes, children)
        top = _StoredTree(_Store(nodes[: root + 1], children[:count], self._names, token), int(root))
        return top.children[0] if len(top.children) == 1 and isinstance(top.children[0], Tree) else top


def with_first(first: Tree | None, every_tree: Callable[[], Iterator[Tree]]) -> Iterator[Tree]:
    """Derivations that differ only in hidden symbols look alike, so just one tree like the first is passed over."""
    if first is not None:
        yield first
        others = every_tree()
        yield from itertools.takewhile(first.__ne__, others)
        yield from others
