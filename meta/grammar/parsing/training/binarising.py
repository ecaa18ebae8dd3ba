"""A treebank cut into nodes of two children, as arrays."""

from collections.abc import Mapping
from typing import NamedTuple

from meta.grammar.model.tree import Tree
from meta.grammar.parsing.binary import ANNOTATION, NOTHING, ROOT

NO_NODE = 0


class AnnotatedLabel(NamedTuple):
    label: str
    """What trees show. Empty for a symbol that they leave out."""
    annotation: str = ""

    def name(self, substate: int | None = None) -> str:
        notes = "_".join(str(note) for note in (self.annotation, substate) if note not in ("", None))
        return f"{self.label}{ANNOTATION}{notes}" if notes else self.label


_TOP = AnnotatedLabel("", "top")


class BinarisedTreebank:
    """`rules` numbers (head, left, right, spelling), and a row of `nodes` is (rule, left node, right node).

    Words of one spelling share their rules. `siblings` is None to remember all of a rule.
    """

    def __init__(self, trees: list[Tree], parents: int, siblings: int | None, spellings: Mapping[str, object]) -> None:
        self.categories = {AnnotatedLabel("", "nothing"): NOTHING, _TOP: ROOT}
        self.rules: dict[tuple[int, int, int, object], int] = {}
        self.nodes = [(0, NO_NODE, NO_NODE)]
        self.words: dict[int, str] = {}
        """By node."""
        self._heads = [NOTHING]
        self._parents, self._siblings, self._spellings = parents, siblings, spellings
        self.roots = [self._node(_TOP, self._tree(tree)) for tree in trees]

    def _tree(self, tree: Tree) -> int:
        ancestors: dict[int, tuple[str, ...]] = {id(tree): ()}
        for node in tree.walk():
            if isinstance(node, Tree):
                line = (node.label, *ancestors[id(node)])[: self._parents]
                ancestors |= dict.fromkeys(map(id, node.children), line)
        finished: dict[int, int] = {}
        for node, _, _ in tree.spans():
            if len(node.children) == 1 and isinstance(word := node.children[0], str):
                finished[id(node)] = self._word(AnnotatedLabel(node.label), word)
            else:
                finished[id(node)] = self._phrase(node, ancestors[id(node)], finished)
        return finished[id(tree)]

    def _phrase(self, node: Tree, ancestors: tuple[str, ...], finished: dict[int, int]) -> int:
        labels = [child.label if isinstance(child, Tree) else f"'{child}'" for child in node.children]
        parts = [
            finished[id(child)] if isinstance(child, Tree) else self._word(AnnotatedLabel("", label), child)
            for child, label in zip(node.children, labels, strict=True)
        ]
        while len(parts) > 2:
            first = len(parts) - 2
            remembered = labels[first : None if self._siblings is None else first + self._siblings]
            rest = AnnotatedLabel("", f"{'^'.join((node.label, *ancestors))}<{'|'.join(remembered)}>")
            parts[first:] = [self._node(rest, *parts[first:])]
        return self._node(AnnotatedLabel(node.label, "^".join(ancestors)), *parts)

    def _word(self, category: AnnotatedLabel, word: str) -> int:
        self.words[len(self.nodes)] = word
        return self._node(category, spelling=self._spellings[word])

    def _node(
        self, category: AnnotatedLabel, left: int = NO_NODE, right: int = NO_NODE, *, spelling: object = None
    ) -> int:
        head = self.categories.setdefault(category, len(self.categories))
        rule = self.rules.setdefault((head, self._heads[left], self._heads[right], spelling), len(self.rules))
        self.nodes.append((rule, left, right))
        self._heads.append(head)
        return len(self.nodes) - 1
