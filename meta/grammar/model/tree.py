"""Parse trees. Nothing here recurses, so a tree may be of any depth."""

from collections.abc import Iterable, Iterator


class Tree:
    """A node: the name of a nonterminal, and children that are trees or tokens."""

    __slots__ = ("children", "label")

    def __init__(self, label: str, children: Iterable["Tree | str"] = ()) -> None:
        self.label = label
        self.children = tuple(children)

    def walk(self) -> Iterator["Tree | str"]:
        """Every node and token, parents first and left to right."""
        pending: list[Tree | str] = [self]
        while pending:
            node = pending.pop()
            yield node
            if isinstance(node, Tree):
                pending.extend(reversed(node.children))

    def leaves(self) -> list[str]:
        return [node for node in self.walk() if isinstance(node, str)]
