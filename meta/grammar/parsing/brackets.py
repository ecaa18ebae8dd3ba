"""Labelled bracket precision, recall and F1, by the conventions of evalb."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.jobs import map_ordered
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import ParseStrategy
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.treebank import TOP, category, cleaned

_PUNCTUATION_TAGS = frozenset([",", ":", "``", "''", "."])
_UNSCORED = frozenset([TOP, "TOP", "VROOT", ""])
_ALIKE = {"PRT": "ADVP"}


@dataclass(frozen=True)
class BracketScore:
    sentences: int = 0
    unparsed: int = 0
    exact: int = 0
    """Sentences with every bracket right."""
    matched: int = 0
    predicted: int = 0
    gold: int = 0

    @property
    def precision(self) -> float:
        return self.matched / self.predicted if self.predicted else 0.0

    @property
    def recall(self) -> float:
        return self.matched / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        return 2 * self.matched / (self.predicted + self.gold) if self.matched else 0.0

    def __add__(self, other: "BracketScore") -> "BracketScore":
        return BracketScore(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))


def compare_trees(predicted: Tree | None, gold: Tree) -> BracketScore:
    """Part-of-speech tags, the top bracket and what the gold tree tags as punctuation are not scored."""
    punctuation = {start for node, start, _ in gold.spans() if _is_tag(node) and node.label in _PUNCTUATION_TAGS}
    words_before = [0, *accumulate(place not in punctuation for place in range(len(gold.leaves())))]

    def brackets(tree: Tree) -> Counter[tuple[str, int, int]]:
        return Counter(
            (_ALIKE.get(label, label), words_before[start], words_before[end])
            for node, start, end in tree.spans()
            if words_before[start] < words_before[end] and not _is_tag(node)
            if (label := category(node.label)) not in _UNSCORED
        )

    wanted, found = brackets(gold), brackets(predicted or Tree(""))
    exact = predicted is not None and wanted == found
    return BracketScore(1, int(predicted is None), int(exact), (wanted & found).total(), found.total(), wanted.total())


def _is_tag(node: Tree) -> bool:
    return len(node.children) == 1 and isinstance(node.children[0], str)


@public
def score_trees(
    grammar: Grammar[Any],
    trees: Iterable[Tree],
    max_length: int | None = None,
    jobs: int | None = None,
    progress: Callable[[str], None] | None = None,
    strategy: str | ParseStrategy = "auto",
) -> BracketScore:
    """Parse the words of each tree, and compare. A sentence without a parse misses all its brackets."""
    golds = [gold for gold in map(cleaned, trees) if gold and (max_length is None or len(gold.leaves()) <= max_length)]
    if not golds:
        raise MetaError("there is no tree to score", "Raise the limit on length." if max_length is not None else "")
    total = BracketScore()
    for score in map_ordered(
        lambda gold: compare_trees(grammar.parse(gold.leaves(), strategy).tree, gold), golds, jobs
    ):
        total += score
        if progress:
            progress(f"{total.sentences} of {len(golds)} sentences, F1 {total.f1:.1%}")
    return total
