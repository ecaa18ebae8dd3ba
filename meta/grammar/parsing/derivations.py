"""The trees of a chart, best first, each found only when it is asked for.

The lazy algorithm of Huang and Chiang (2005), with a stack in place of recursion. It needs no special care for cycles,
because a derivation is made only of derivations that were found before it.
"""

import heapq
import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from meta.core.startup import allowance
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.tree import Tree
from meta.grammar.parsing.binary import FIELD, MASK
from meta.grammar.parsing.chart import Chart
from meta.grammar.parsing.chart_kernels import best_edges, edges_into
from meta.grammar.transforms.semirings import log

Built: TypeAlias = tuple[tuple[Tree | str, ...], float]
"""What a derivation adds to its parent's children, and the logarithm of its probability."""


class Derivation(NamedTuple):
    """An edge, and which derivation of each child it takes: 0 is the best."""

    cost: float
    rule: int
    left: int
    right: int
    left_rank: int = 0
    right_rank: int = 0


@dataclass
class _Listing:
    """How far the derivations of one node are known."""

    found: list[Derivation]
    candidates: list[Derivation]
    built: list[Built] = field(default_factory=list)
    exhausted: bool = False


class RankedTrees:
    def __init__(self, chart: Chart, sentence: Sentence) -> None:
        self._chart = chart
        self._sentence = sentence
        self._weights = chart.weighings.ranking
        self._leaves = self._weights.leaves(chart.kinds)
        self._values = chart.values(self._weights)
        self._best_edges = np.full((len(chart.cells), 3), -1, np.int64)
        self._best_edges[chart.nothing] = chart.nothing
        self._best: dict[int, Built] = {chart.nothing: ((), 0.0)}
        self._listings = {chart.nothing: _Listing([Derivation(0, 0, 0, 0)], [], [((), 0.0)], exhausted=True)}

    def __iter__(self) -> Iterator[tuple[Tree, float]]:
        """Each tree, with the logarithm of its probability."""
        root = self._chart.root
        for rank in itertools.count():
            if rank and len(self._listing(root).found) == rank and not self._find_next(root):
                return
            parts, log_probability = self._built(root, rank)
            yield parts[0] if len(parts) == 1 and isinstance(parts[0], Tree) else Tree("", parts), log_probability

    def _built(self, node: int, rank: int) -> Built:
        if rank:
            return self._listings[node].built[rank]
        if node not in self._best:
            chart, best = self._chart, self._best
            run = allowance.quickest(best_edges, chart.steps)
            nodes = run(chart.forest, self._leaves, self._weights.rules, self._values, node, self._best_edges)
            rows = np.column_stack([nodes, chart.cells[nodes], self._best_edges[nodes]])
            for low in range(0, len(rows), 1000):
                for new, item, rule, left, right in rows[low : low + 1000].tolist():
                    best[new] = self._joined(item, rule, best[left], best[right])
        return self._best[node]

    def _joined(self, item: int, rule: int, left: Built, right: Built) -> Built:
        grammar = self._chart.grammar
        parts: tuple[Tree | str, ...]
        if rule < 0:
            parts, own = (self._sentence[item >> 2 * FIELD],), log(grammar.lexicon.probabilities.item(~rule))
        else:
            parts, own = left[0] + right[0], grammar.log_probabilities[rule]
        label = grammar.labels[item & MASK]
        return (Tree(label, parts),) if label else parts, own + left[1] + right[1]

    def _listing(self, node: int) -> _Listing:
        if node not in self._listings:
            built = self._built(node, 0)
            run = allowance.quickest(edges_into, self._chart.steps // 10)
            edges, count = run(self._chart.forest, self._leaves, node, np.empty((1, 3), np.int64))
            candidates = [self._derivation(*edge) for edge in edges[:count].tolist()]
            best = self._derivation(*self._best_edges[node].tolist())
            candidates.remove(best)
            heapq.heapify(candidates)
            self._listings[node] = _Listing([best], candidates, [built])
        return self._listings[node]

    def _derivation(self, rule: int, left: int, right: int, left_rank: int = 0, right_rank: int = 0) -> Derivation:
        cost = -(self._weights.rules.item(rule) if rule >= 0 else self._leaves[3].item(~rule))
        for child, rank in (left, left_rank), (right, right_rank):
            cost += self._listings[child].found[rank].cost if rank else -self._values.item(child)
        return Derivation(cost, rule, left, right, left_rank, right_rank)

    def _find_next(self, top: int) -> bool:
        """Find one more derivation of a node, if it has one."""
        stack = [] if self._listings[top].exhausted else [top]
        while stack:
            listing = self._listings[stack[-1]]
            _, rule, left, right, left_rank, right_rank = listing.found[-1]
            # The left rank rises only while the right one is 0, so that each pair of ranks is reached in one way.
            moves = [(right, right_rank + 1, (left_rank, right_rank + 1))]
            moves += [(left, left_rank + 1, (left_rank + 1, 0))] * (right_rank == 0)
            for child, rank, _ in moves:
                if len((below := self._listing(child)).found) == rank and not below.exhausted:
                    stack.append(child)
                    break
            else:
                for child, rank, ranks in moves:
                    if rank < len(self._listings[child].found):
                        heapq.heappush(listing.candidates, self._derivation(rule, left, right, *ranks))
                self._take_candidate(stack.pop(), listing)
        return not self._listings[top].exhausted

    def _take_candidate(self, node: int, listing: _Listing) -> None:
        listing.exhausted = not listing.candidates
        if listing.candidates:
            taken = heapq.heappop(listing.candidates)
            left, right = self._built(taken.left, taken.left_rank), self._built(taken.right, taken.right_rank)
            listing.found.append(taken)
            listing.built.append(self._joined(self._chart.cells.item(node), taken.rule, left, right))
