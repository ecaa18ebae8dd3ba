"""Parse trees, and Penn brackets. Nothing here recurses, so a tree may be of any depth."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from meta.core.arguments import public
from meta.core.errors import InputError, excerpt
from meta.core.files import PathLike, nfc
from meta.core.registry import Registry

Folded = TypeVar("Folded")

ANNOTATION = "//"
"""Trees show a nonterminal's name up to this mark. If nothing comes before it, they leave the node out."""
LEFT_ASSOCIATIVE, RIGHT_ASSOCIATIVE = "^left", "^right"
"""A rule with a symbol whose name ends so is that of an operator which groups to that side."""

_PIECE = re.compile(r"[()]|(?<=\()[^\s()]+|[^\s()]+(?:[\u00a0\u2007\u202f][^\s()]+)*")
"""A no-break space parts a label from what follows, but may stand inside a word."""
_NAMES = {"(": "-LRB-", ")": "-RRB-", "": "-EMPTY-"}
_NAMED = {name: text for text, name in _NAMES.items()}
_ESCAPE = re.compile(r"-(?:LRB|RRB|EMPTY|U\+([0-9A-F]{4}))-")
# A hyphen is escaped wherever it could begin an escape, even one whose last hyphen is yet to be written.
_UNSAFE = re.compile(r"[()\s]|-(?=(?:LRB|RRB|EMPTY|U\+[0-9A-F]{4})[-()\s])|\A\Z")


class Tree:
    """A node: the name of a nonterminal, and children that are trees or tokens. Trees may share nodes."""

    __slots__ = ("children", "label")

    def __init__(self, label: str, children: Iterable["Tree | str"] = ()) -> None:
        self.label = label
        self.children = tuple(children)

    def walk(self) -> Iterator["Tree | str"]:
        """Every node and token, parents first and left to right."""
        return (node for node in self.events() if node is not None)

    def events(self) -> Iterator["Tree | str | None"]:
        """As `walk`, with None after the last child of each node."""
        pending: list[Tree | str | None] = [self]
        while pending:
            node = pending.pop()
            yield node
            if isinstance(node, Tree):
                pending.append(None)
                pending += node.children[::-1]

    def leaves(self) -> list[str]:
        return [node for node in self.events() if isinstance(node, str)]

    def spans(self) -> Iterator[tuple["Tree", int, int]]:
        """Every node with the start and end of its tokens, children before their parent."""
        position = 0
        opened: list[tuple[Tree, int]] = []
        for node in self.events():
            if node is None:
                yield *opened.pop(), position
            elif isinstance(node, Tree):
                opened.append((node, position))
            else:
                position += 1

    def fold(self, combine: Callable[[str, list[Any]], Folded]) -> Folded:
        """`combine(label, children)` from the leaves up; a child is a token or the result for a subtree."""
        labels: list[str] = []
        children: list[list[Any]] = [[]]
        for node in self.events():
            if node is None:
                folded = combine(labels.pop(), children.pop())
                children[-1].append(folded)
            elif isinstance(node, Tree):
                labels.append(node.label)
                children.append([])
            else:
                children[-1].append(node)
        return folded

    @property
    def height(self) -> int:
        """The number of nodes on the longest path down, tokens not counted."""
        return self.fold(lambda _, below: 1 + max((h for h in below if isinstance(h, int)), default=0))

    @staticmethod
    @public
    def from_text(text: str) -> "Tree":
        """The tree that `str` wrote."""
        trees = list(read_trees(text))
        if len(trees) != 1:
            raise InputError("", None, f"expected one tree in brackets, found {len(trees)}")
        return trees[0]

    def __str__(self) -> str:
        """Penn brackets on one line. `(` is written -LRB-, `)` -RRB-, and white space like -U+0020-."""
        pieces = [
            ")" if node is None else f" ({escaped(node.label)}" if isinstance(node, Tree) else f" {escaped(node)}"
            for node in self.events()
        ]
        return "".join(pieces)[1:]

    def __repr__(self) -> str:
        return f"Tree.from_text({str(self)!r})"

    def _repr_svg_(self) -> str:
        return str(Registry[Any]("drawings").load("tree")(self))

    def __eq__(self, other: object) -> bool:
        return self._flat() == other._flat() if isinstance(other, Tree) else NotImplemented

    def __hash__(self) -> int:
        return hash(self._flat())

    def _flat(self) -> tuple[object, ...]:
        return tuple((node.label,) if isinstance(node, Tree) else node for node in self.events())

    def __reduce__(self) -> tuple[Any, ...]:
        return Tree.from_text, (str(self),)


@functools.lru_cache(maxsize=1 << 14)
def escaped(text: str) -> str:
    return _UNSAFE.sub(lambda unsafe: _NAMES.get(unsafe[0]) or f"-U+{ord(unsafe[0]):04X}-", text)


def _unescaped(text: str) -> str:
    if "-" not in text:
        return text
    return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)) if escape[1] else _NAMED[escape[0]], text)


def read_trees(text: str, source: PathLike = "") -> Iterator[Tree]:
    """The trees in Penn brackets, on any number of lines. Between trees, lines that begin with # or * are comments."""
    labels: list[str] = []
    children: list[list[Tree | str]] = []
    began, previous = 0, ""
    for number, line in enumerate(nfc(text).split("\n"), 1):
        if not labels and line.lstrip().startswith(("#", "*")):
            continue
        for piece in _PIECE.findall(line):
            if piece == "(":
                began = began if labels else number
                labels.append("")
                children.append([])
            elif not labels:
                problem = f"{excerpt(piece)} stands outside any tree"
                raise InputError(source, number, problem, "Write trees as (S (NP she) (VP runs)), brackets balanced.")
            elif piece == ")":
                tree = Tree(labels.pop(), children.pop())
                if labels:
                    children[-1].append(tree)
                else:
                    yield tree
            elif previous == "(":
                labels[-1] = _unescaped(piece)
            else:
                children[-1].append(_unescaped(piece))
            previous = piece
    if labels:
        raise InputError(source, began, "the tree that begins here is never closed", "Add the missing ).")
