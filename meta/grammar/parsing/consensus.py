"""The tree of the most probable brackets, for a grammar whose symbols were split in training.

There one tree has many derivations, and the best derivation is a poor guide to the best tree. Summing over all of them
for each labelled bracket, after Goodman (1996), gets more brackets right.
"""

import re
from collections import defaultdict
from typing import Any

import numpy as np

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.binary import ANNOTATION, FIELD, MASK
from meta.grammar.parsing.chart import Chart
from meta.grammar.parsing.chart_kernels import AS_LEAF, DEPTH, USES

_SPLIT_SYMBOL = re.compile(rf".+{ANNOTATION}(.*_)?\d+")
_NEGLIGIBLE = 1e-4
_LEAST_PROBABILITY = 0.4
"""A bracket raises the expected F1 if its probability is above half of that F1."""

Bracket = tuple[int, int, str]


def has_split_symbols(grammar: Grammar[Any]) -> bool:
    """Grammars with empty rules are left out, since brackets around nothing have no place in the chart."""
    split = any(_SPLIT_SYMBOL.fullmatch(symbol.name) for symbol in grammar.nonterminals)
    return split and grammar.is_probabilistic and all(rule.tail for rule in grammar.rules)


def consensus_tree(chart: Chart, sentence: Sentence) -> Tree | None:
    """None if the sentence has probability 0, or its derivations do not agree on a top bracket."""
    flows = chart.expectations(_NEGLIGIBLE).flows
    nodes = np.flatnonzero(flows[USES, : chart.nothing] > _NEGLIGIBLE)
    tags: list[dict[str, float]] = [defaultdict(float) for _ in sentence]
    brackets: dict[Bracket, float] = defaultdict(float)
    depths: dict[Bracket, float] = defaultdict(float)
    for item, (uses, as_leaf, depth) in zip(
        chart.cells[nodes].tolist(), flows[[USES, AS_LEAF, DEPTH]].T[nodes].tolist(), strict=True
    ):
        bracket = start, _, label = item >> 2 * FIELD, item >> FIELD & MASK, chart.grammar.labels[item & MASK]
        if as_leaf:
            tags[start][label] += as_leaf
        if label and uses > as_leaf:
            brackets[bracket] += uses - as_leaf
            depths[bracket] += depth * (1 - as_leaf / uses)
    if not all(tags):
        return None
    chosen = _uncrossed(brackets)
    chosen.sort(key=lambda bracket: (bracket[1] - bracket[0], -depths[bracket] / brackets[bracket]))
    likeliest = [max(options, key=options.__getitem__) for options in tags]
    built: list[Tree | str | None] = [
        Tree(tag, [word]) if tag else word for tag, word in zip(likeliest, sentence, strict=True)
    ]
    for start, end, label in chosen:
        built[start:end] = [
            Tree(label, [part for part in built[start:end] if part is not None]),
            *[None] * (end - start - 1),
        ]
    top, *others = built
    return top if isinstance(top, Tree) and not any(others) else None


def _uncrossed(brackets: dict[Bracket, float]) -> list[Bracket]:
    """The likely brackets, without those that cross a likelier one."""
    chosen: list[Bracket] = []
    for bracket in sorted(brackets, key=brackets.__getitem__, reverse=True):
        start, end, _ = bracket
        if brackets[bracket] < _LEAST_PROBABILITY:
            break
        if not any(start < left < end < right or left < start < right < end for left, right, _ in chosen):
            chosen.append(bracket)
    return chosen
