"""Derivations in the table."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from meta.grammar.learning.active.table import Cell, Context, Frame, Phrase, Tokens


@dataclass(eq=False, slots=True)
class Node:
    phrase: Phrase
    children: dict[Context, "Node"] = field(default_factory=dict)
    """A hole without a child holds its witness."""

    @property
    def tokens(self) -> Tokens:
        return "".join(self._pieces()) if self.children else self.phrase.instance

    def frame_of(self, hole: Context, outer: Frame) -> Frame:
        pieces = self._pieces()
        return outer.inner("".join(pieces[: hole.place]), "".join(pieces[hole.place + 1 :]))

    def _pieces(self) -> list[Tokens]:
        return [
            part if isinstance(part, str) else self.children[part].tokens if part in self.children else part.witness
            for part in self.phrase.parts
        ]


class FramedTree(NamedTuple):
    """A derivation from a context, and the text around it."""

    context: Context
    node: Node
    frame: Frame
    depth: int = 0

    @classmethod
    def of(cls, context: Context, node: Node) -> "FramedTree":
        return cls(context, node, context.frame)

    @property
    def cell(self) -> Cell:
        return Cell(self.node.phrase, self.context)

    @property
    def text(self) -> Tokens:
        return self.frame.around(self.node.tokens)

    def subtrees(self) -> Iterator["FramedTree"]:
        """Children come before their parent, and the tree itself last."""
        for hole, child in self.node.children.items():
            yield from FramedTree(hole, child, self.node.frame_of(hole, self.frame), self.depth + 1).subtrees()
        yield self


def cells_below(node: Node) -> Iterator[tuple[Context, Node]]:
    """Breadth first, since a long list is too deep for recursion."""
    found = list(node.children.items())
    for _, child in found:
        found += child.children.items()
    return iter(found)
