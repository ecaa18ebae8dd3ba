"""Splits the symbols of a treebank into kinds that behave alike, such as subject and object noun phrases.

The split-merge training of Petrov, Barrett, Thibaux and Klein (2006): halve every symbol, fit the halves by EM on the
given trees, and undo the splits that helped least.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta.grammar.parsing.binary import HEAD, LEFT, NOTHING, RIGHT, Floats, Integers

_LEAST_USES_TO_SPLIT = 50
"""How often a symbol must occur for each of its substates."""
_NOISE = 0.3
_STEPS_AFTER_SPLIT, _STEPS_AFTER_MERGE = 30, 10
_MERGED_SHARE = 0.6
_RULE_SMOOTHING, _WORD_SMOOTHING = 0.03, 0.05
"""How far a substate's rules are drawn towards those of its siblings."""


@kernel(fastmath=True)
def _expect(
    nodes: Integers, shapes: Integers, weights: Floats, inside: Floats, outside: Floats, counts: Floats
) -> None:
    """One inside and one outside pass. A node is (rule, left node, right node), after its children; node 0 is none.

    A rule's shape is where its weights begin, and how many substates its three symbols have. Each inside vector is
    scaled to add up to 1. `outside` comes with a count for each root, and `inside * outside` ends as the posterior.
    """
    scales = np.zeros(len(nodes))
    for node in range(1, len(nodes)):
        rule, left, right = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        place = np.uint64(shapes[rule, 0])
        for a in range(shapes[rule, 1]):
            total = 0.0
            for b in range(shapes[rule, 2]):
                for c in range(shapes[rule, 3]):
                    total += weights[place] * inside[left, b] * inside[right, c]
                    place += np.uint64(1)
            inside[node, a] = total
            scales[node] += total
        for a in range(shapes[rule, 1]):
            inside[node, a] /= scales[node]
    for node in range(len(nodes) - 1, 0, -1):
        rule, left, right = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        place = np.uint64(shapes[rule, 0])
        for a in range(shapes[rule, 1]):
            above = outside[node, a] / scales[node]
            for b in range(shapes[rule, 2]):
                beside, total = above * inside[left, b], 0.0
                for c in range(shapes[rule, 3]):
                    weight = weights[place]
                    total += weight * inside[right, c]
                    outside[right, c] += weight * beside
                    counts[place] += weight * beside * inside[right, c]
                    place += np.uint64(1)
                outside[left, b] += above * total


class _Layout:
    """One flat array holds a number for each rule and each choice of substates for its three symbols."""

    def __init__(self, rules: Integers, sizes: Integers) -> None:
        self.sizes = sizes
        self.first = sizes.cumsum() - sizes
        """The substates of all symbols are numbered in one row, and these are each symbol's first."""
        shapes = sizes[rules]
        volumes = shapes.prod(axis=1)
        self.shapes = np.column_stack([volumes.cumsum() - volumes, shapes])
        self.rule = np.repeat(np.arange(len(rules)), volumes)
        begins, _, lefts, rights = self.shapes[self.rule].T
        head, tail = np.divmod(np.arange(len(self.rule)) - begins, lefts * rights)
        self.substates = np.column_stack([head, *np.divmod(tail, rights)]) + self.first[rules[self.rule]]
        self.siblings = begins + tail
        """Equal for the entries that differ only in their head's substate."""
        self._rules = rules

    def places(self, rule: Integers, substates: Integers) -> Integers:
        head, left, right = (substates - self.first[self._rules[rule]]).T
        begins, _, lefts, rights = self.shapes[rule].T
        return np.asarray(begins + (head * lefts + left) * rights + right)


class Substates:
    """The expected counts of a treebank's rules, `counts[i]` for the substates `layout.substates[i]`."""

    def __init__(self, rules: Integers, nodes: Integers, roots: Integers) -> None:
        self._rules, self._nodes, self._roots = rules, nodes, roots
        self.symbols = np.append(NOTHING, rules[nodes[1:, 0], HEAD])
        """The symbol of each node."""
        self.layout = _Layout(rules, np.ones(rules.max() + 1, np.int64))
        self.counts = np.bincount(nodes[1:, 0]).astype(float)
        self.inside = self.outside = np.ones((len(nodes), 1))

    def refine(self, rounds: int, seed: int, progress: Callable[[str], None]) -> None:
        rng = np.random.default_rng(seed)
        uses = np.bincount(self.symbols)
        uses[self.symbols[self._roots]] = 0
        for number in range(1, rounds + 1):
            split = uses >= 2 * _LEAST_USES_TO_SPLIT * self.layout.sizes
            if split.any():
                progress(f"splitting symbols, round {number} of {rounds}")
                self._split(split, rng)
                self._fit(_STEPS_AFTER_SPLIT)
                self._merge(split)
                self._fit(_STEPS_AFTER_MERGE)

    def smoothed_counts(self) -> Floats:
        return np.asarray(self._weights() * self._totals()[self.layout.substates[:, HEAD]])

    def _totals(self) -> Floats:
        return np.asarray(np.bincount(self.layout.substates[:, HEAD], self.counts) + 1e-30)

    def _weights(self) -> Floats:
        layout = self.layout
        weights = self.counts / self._totals()[layout.substates[:, HEAD]]
        mean = np.bincount(layout.siblings, weights)[layout.siblings] / layout.shapes[layout.rule, 1]
        lexical = (self._rules[:, LEFT] == NOTHING) & (self._rules[:, RIGHT] == NOTHING)
        return np.asarray(weights + np.where(lexical, _WORD_SMOOTHING, _RULE_SMOOTHING)[layout.rule] * (mean - weights))

    def _fit(self, steps: int) -> None:
        """Equal subtrees are worked out once, but for the last step, which leaves a posterior for every node."""
        for _ in range(steps - 1):
            self._step(*self._shared)
        self._step(self._nodes, self._roots)

    def _step(self, nodes: Integers, roots: Integers) -> None:
        weights = self._weights()
        self.inside, self.outside = np.zeros((2, len(nodes), self.layout.sizes.max()))
        self.inside[0, 0] = 1
        self.outside[:, 0] = np.bincount(roots, minlength=len(nodes))
        self.counts = np.zeros(len(weights))
        _expect(nodes, self.layout.shapes, weights, self.inside, self.outside, self.counts)

    @cached_property
    def _shared(self) -> tuple[Integers, Integers]:
        """The nodes and the roots, with equal subtrees made one."""
        numbers: dict[tuple[int, int, int], int] = {}
        renumbered = [0]
        for rule, left, right in self._nodes[1:].tolist():
            renumbered.append(numbers.setdefault((rule, renumbered[left], renumbered[right]), len(numbers) + 1))
        return np.array([self._nodes[0], *numbers], np.int64), np.array(renumbered)[self._roots]

    def _split(self, split: NDArray[np.bool_], rng: np.random.Generator) -> None:
        old, self.layout = self.layout, _Layout(self._rules, self.layout.sizes * (1 + split))
        parents = np.repeat(np.arange(old.sizes.sum()), np.repeat(1 + split, old.sizes))
        places = old.places(self.layout.rule, parents[self.layout.substates])
        self.counts = (self.counts / np.bincount(places))[places] * rng.uniform(1 - _NOISE, 1 + _NOISE, len(places))

    def _merge(self, split: NDArray[np.bool_]) -> None:
        """Undo the splits whose loss of likelihood, estimated at each node by itself, is least."""
        old, totals = self.layout, self._totals()
        losses = {}
        for symbol in np.flatnonzero(split):
            inside, outside = self.inside[self.symbols == symbol], self.outside[self.symbols == symbol]
            for half in range(0, old.sizes[symbol], 2):
                pair, first = slice(half, half + 2), old.first[symbol] + half
                merged = inside[:, pair] @ totals[first : first + 2] / totals[first : first + 2].sum()
                kept = 1 - (inside[:, pair] * outside[:, pair]).sum(axis=1) + merged * outside[:, pair].sum(axis=1)
                losses[first + 1] = -np.log(np.maximum(kept, 1e-30)).sum()
        stays = np.ones(old.sizes.sum(), np.int64)
        stays[sorted(losses, key=losses.__getitem__)[: int(len(losses) * _MERGED_SHARE)]] = 0
        self.layout = _Layout(self._rules, np.add.reduceat(stays, old.first))
        self.counts = np.bincount(self.layout.places(old.rule, (stays.cumsum() - 1)[old.substates]), self.counts)
