"""Trees that are kept as arrays. A node becomes an object when its parent's children are first asked for."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from meta.core.startup import allowance
from meta.grammar.lexing.scanner import Numbers
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.tree import ANNOTATION, Tree
from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.kernels import NONE, assemble


class _Store:
    __slots__ = ("children", "names", "nodes", "token")

    def __init__(self, nodes: Numbers, children: Numbers, names: Sequence[str], token: Callable[[int], str]) -> None:
        self.nodes, self.children, self.names, self.token = nodes.ravel().data, children.data, names, token


class _StoredTree(Tree):
    __slots__ = ("_below", "_store")

    def __init__(self, store: _Store, node: int) -> None:
        self.label, self._store = store.names[store.nodes[2 * node]], store
        self._below: int | tuple[Tree | str, ...] = node

    @property
    def children(self) -> tuple[Tree | str, ...]:  # type: ignore[override]
        if isinstance(below := self._below, int):
            store = self._store
            numbers, token = store.children[store.nodes[2 * below - 1] : store.nodes[2 * below + 1]], store.token
            below = self._below = tuple([_StoredTree(store, n) if n > 0 else token(~n) for n in numbers])
        return below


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
