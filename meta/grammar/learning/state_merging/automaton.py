"""The prefix tree of a sample on its way to becoming a small automaton. At every stage it fits the sample."""

import copy
import math
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.state_merging import kernels
from meta.grammar.learning.state_merging.kernels import ACCEPT, CHILDREN, CONFLICT, RED, REJECT, WEIGHT, Cells
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Deadline
from meta.grammar.model.symbols import NonTerminal, Terminal

MAX_CELLS = 500_000_000
_EFFORT_PER_CALL = 50_000_000
"""About a twentieth of a second, after which the deadline is looked at."""


class Automaton:
    """The table that `kernels` describes, with its tokens and its red states."""

    def __init__(self, positive: Sequence[Sequence[str]], negative: Sequence[Sequence[str]]) -> None:
        self.tokens = sorted({token for sentence in positive for token in sentence})
        self.width = width = CHILDREN + len(self.tokens)
        columns = {token: CHILDREN + index for index, token in enumerate(self.tokens)}
        children: dict[int, int] = {}
        labels: dict[int, int] = {}
        # A negative with a token that no positive has is rejected by any grammar that could come of this.
        for label, sentences in (ACCEPT, positive), (REJECT, filter(set(columns).issuperset, negative)):
            for sentence in sentences:
                node = width
                for token in sentence:
                    node = children.setdefault(node + columns[token], (len(children) + 2) * width)
                labels[node] = label
        weights = [0] * (len(children) + 2)
        for node in labels:
            weights[node // width] = 1
        for cell, child in reversed(children.items()):
            weights[cell // width] += weights[child // width]
        weights[1] += RED

        self.table = np.zeros(len(weights) * width, np.uint32)
        self.table[list(children)] = list(children.values())
        self.table[list(labels)] = list(labels.values())
        self.table[WEIGHT::width] = weights
        self.reds = np.full(len(weights), width, np.uint32)
        self.states = 1
        self.accepted = sum(label == ACCEPT for label in labels.values())
        self.rejected = len(labels) - self.accepted

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.table, twin.reds = self.table.copy(), self.reds.copy()
        return twin

    def merge_greedily(self, deadline: Deadline, first_fit: bool = False, effort: float = math.inf) -> bool:
        """Place every blue node, by evidence (EDSM) or at the first state that fits (RPNI). False if cut short."""
        pairs, filled = self._scratch()
        refused = np.zeros((0, len(self.tokens), 0), np.bool_)
        finished = False
        while not finished and effort > 0 and not deadline.expired:
            if self.states >= len(refused):
                room = min(2 * self.states + 64, len(self.reds))
                # Pages of zeros cost nothing until they are written, and most of these never are.
                known, refused = np.nonzero(refused), np.zeros((room, len(self.tokens), room), np.bool_)
                refused[known] = True
            self.states, finished, left = kernels.merge_greedily(
                self.table, self.width, self.reds, self.states, refused, pairs, filled, first_fit, _EFFORT_PER_CALL
            )
            effort -= _EFFORT_PER_CALL - left
        return finished

    def look_ahead(self, choices: NDArray[np.int32]) -> tuple[NDArray[np.int32], NDArray[np.int32], Self]:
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

    def grammar(self, positive: Sequence[Sequence[str]]) -> Grammar[ProductionRule]:
        """The right-linear grammar of the transitions that these sentences take. For others there is no evidence."""
        columns = {token: CHILDREN + index for index, token in enumerate(self.tokens)}
        table = self.table.data
        taken: dict[int, int] = {}
        for sentence in positive:
            node = self.width
            for token in sentence:
                cell = node + columns[token]
                taken[cell] = node = table[cell]
        names = {self.width: NonTerminal("S")}
        rules = []
        for node in (queue := [self.width]):
            for token, column in columns.items():
                if child := taken.get(node + column):
                    if child not in names:
                        names[child] = NonTerminal(f"Q{len(names)}")
                        queue.append(child)
                    rules.append(ProductionRule(names[node], [Terminal(token), names[child]]))
            if table[node] == ACCEPT:
                rules.append(ProductionRule(names[node], []))
        return Grammar(rules, names[self.width])


def edsm_grammar(
    positive: Sequence[Sequence[str]], negative: Sequence[Sequence[str]], effort: float = 1e9
) -> Grammar[ProductionRule] | None:
    """The grammar of plain EDSM, or None if that takes more than `effort` steps, of which a second has about 1e9."""
    if table_cells(positive, negative) > MAX_CELLS:
        return None
    automaton = Automaton(positive, negative)
    return automaton.grammar(positive) if automaton.merge_greedily(Deadline(), effort=effort) else None


def table_cells(positive: Sequence[Sequence[str]], negative: Sequence[Sequence[str]]) -> int:
    """An upper bound on the size of the table."""
    return (sum(map(len, positive)) + sum(map(len, negative))) * (CHILDREN + len(set().union(*positive)))
