"""The prefix tree of a sample on its way to becoming a small automaton. At every stage it fits the sample."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.automata import kernels
from meta.grammar.learning.automata.kernels import ACCEPT, CHILDREN, CONFLICT, RED, REJECT, WEIGHT, Cells
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Deadline
from meta.grammar.model.symbols import NonTerminal, Terminal

Sentences: TypeAlias = Sequence[Sequence[str]]

MAX_CELLS = 200_000_000
_EFFORT_PER_CALL = 50_000_000
"""A small part of a second, after which the deadline is looked at."""


@dataclass
class Automaton:
    """The table that `kernels` describes, and its red nodes: the first `states` of `reds`. The start is `width`."""

    table: Cells
    width: int
    reds: Cells
    states: int

    def copy(self) -> "Automaton":
        return Automaton(self.table.copy(), self.width, self.reds.copy(), self.states)

    def merge_greedily(self, deadline: Deadline, first_fit: bool = False, effort: float = math.inf) -> bool:
        """Place every blue node, by evidence (EDSM) or at the first state that fits (RPNI). False if cut short."""
        pairs, filled = self._scratch()
        refused = np.zeros((0, 0, 0), np.bool_)
        finished = False
        while not finished and effort > 0 and not deadline.expired:
            if self.states >= len(refused):
                room = min(2 * self.states + 256, len(self.reds))
                # Pages of zeros cost nothing until they are written, and with many tokens most of these never are.
                known, refused = np.nonzero(refused), np.zeros((room, self.width - CHILDREN, room), np.bool_)
                refused[known] = True
            self.states, finished, left = kernels.merge_greedily(
                self.table, self.width, self.reds, self.states, refused, pairs, filled, first_fit, _EFFORT_PER_CALL
            )
            effort -= _EFFORT_PER_CALL - left
        return finished

    def look_ahead(self, choices: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32], "Automaton"]:
        """What `kernels.look_ahead` finds from this unmerged tree, and the automaton of the last hypothesis."""
        last = self.copy()
        last.states = 1 + int(choices[-1, :, 1].max(initial=0))
        heaviest = np.zeros(len(choices), np.int32)
        evidence = np.full((len(choices), 2 + choices[:, :, 1].max(initial=0)), CONFLICT, np.int32)
        marks = np.zeros((choices.shape[1], 3), np.int64)
        kernels.look_ahead(last.table, self.width, last.reds, choices, *self._scratch(), marks, heaviest, evidence)
        return heaviest, evidence, last

    def _scratch(self) -> tuple[Cells, Cells]:
        # A node is folded away once at most, and a cell is filled once at most.
        return np.empty(2 * len(self.reds) + 2, np.uint32), np.empty(len(self.table), np.uint32)


class Examples:
    """The distinct sentences of a sample, each token as its column in the table."""

    def __init__(self, positive: Sentences, negative: Sentences) -> None:
        self.tokens = sorted(set().union(*positive))
        self.width = CHILDREN + len(self.tokens)
        columns = {token: CHILDREN + index for index, token in enumerate(self.tokens)}
        # A negative with a token that no positive has is rejected by any grammar that could come of this.
        self.positive, self.negative = (
            list(dict.fromkeys(tuple(map(columns.__getitem__, sentence)) for sentence in sentences))
            for sentences in (positive, filter(set(columns).issuperset, negative))
        )

    def tree(self, kept: Mapping[int, int] = {}) -> Automaton:
        """The prefix tree. It grows around those transitions `kept`, from cell to node, that the start can reach."""
        width = self.width
        reds = {width: width}
        children: dict[int, int] = {}
        for old in (queue := [width]):
            for column in range(CHILDREN, width):
                if target := kept.get(old + column):
                    if target not in reds:
                        reds[target] = (len(reds) + 1) * width
                        queue.append(target)
                    children[reds[old] + column] = reds[target]
        first_row = len(reds) + 1 - len(children)
        labels = {}
        for label, sentences in (ACCEPT, self.positive), (REJECT, self.negative):
            for sentence in sentences:
                node = width
                for column in sentence:
                    node = children.get(node + column) or children.setdefault(
                        node + column, (first_row + len(children)) * width
                    )
                labels[node] = label
        weights = [0] * (first_row + len(children))
        for node in labels:
            weights[node // width] = 1
        for cell, child in reversed(children.items()):
            weights[cell // width] += weights[child // width]
        weights[1 : len(reds) + 1] = [RED] * len(reds)

        table = np.zeros(len(weights) * width, np.uint32)
        table[list(children)] = list(children.values())
        table[list(labels)] = list(labels.values())
        table[WEIGHT::width] = weights
        return Automaton(table, width, np.arange(1, len(weights) + 1, dtype=np.uint32) * width, len(reds))

    def traffic(self, automaton: Automaton, negative_too: bool = True) -> Counter[int]:
        """How often each cell's transition is taken."""
        table = automaton.table.data
        taken = []
        for sentence in self.positive + self.negative if negative_too else self.positive:
            node = self.width
            for column in sentence:
                taken.append(node + column)
                node = table[node + column]
        return Counter(taken)

    def grammar(self, automaton: Automaton) -> Grammar[ProductionRule]:
        """The right-linear grammar of the transitions that positives take. Nothing speaks for the others."""
        taken = self.traffic(automaton, negative_too=False)
        names = {self.width: NonTerminal("S")}
        rules = []
        for node in (queue := [self.width]):
            for cell, token in enumerate(self.tokens, node + CHILDREN):
                if cell in taken:
                    if (child := int(automaton.table[cell])) not in names:
                        names[child] = NonTerminal(f"Q{len(names)}")
                        queue.append(child)
                    rules.append(ProductionRule(names[node], [Terminal(token), names[child]]))
            if automaton.table[node] == ACCEPT:
                rules.append(ProductionRule(names[node], []))
        return Grammar(rules, names[self.width])


def edsm_grammar(positive: Sentences, negative: Sentences, effort: float = 1e9) -> Grammar[ProductionRule] | None:
    """The grammar of plain EDSM, or None if that takes more than `effort` steps, of which a second has about 1e9."""
    if table_cells(positive, negative) > MAX_CELLS:
        return None
    examples = Examples(positive, negative)
    automaton = examples.tree()
    return examples.grammar(automaton) if automaton.merge_greedily(Deadline(), effort=effort) else None


def table_cells(positive: Sentences, negative: Sentences) -> int:
    """An upper bound on the size of the table."""
    return (sum(map(len, positive)) + sum(map(len, negative))) * (CHILDREN + len(set().union(*positive)))
