"""A search for a smaller automaton than greedy merging finds.

On sparse data the first merges rest on little evidence, and one wrong merge spoils the rest. A beam search over them
ranks each hypothesis by its evidence less the bits that it takes to name its merges. Right merges make the data denser
and so raise the evidence for later ones, until a right hypothesis runs away from the field. A few wrong merges may
still be in it: repair takes out some transitions and merges again.
"""

import functools
import math
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from meta.grammar.learning.automata.automaton import Automaton, Examples
from meta.grammar.learning.automata.kernels import CONFLICT
from meta.grammar.model.run import Run

_FIRST_WIDTH, _WIDENING = 16, 4
_CHUNK = 512
_SIBLING_MARGIN, _FIELD_MARGIN = 12, 30
"""How many bits a hypothesis may trail the best choice for the same node, and the best of all."""
_RUNAWAY_BITS = 300
_FINALISTS = 6
_PATIENCE = 64
_PROMISING, _CONVINCING = 1.15, 0.6
"""Bits of the automaton for each bit of the labels. One that merely memorises them takes about 1.3."""


class _Beam(NamedTuple):
    """Hypotheses, in the order of their choices."""

    choices: NDArray[np.int32]
    bits: NDArray[np.float64]
    states: NDArray[np.intp]


class _Children(NamedTuple):
    """One more choice for a `parent` in the beam. A hypothesis that is complete has one child, with the cell 0."""

    parent: NDArray[np.intp]
    cell: NDArray[np.int32]
    target: NDArray[np.intp]
    gain: NDArray[np.float64]


class BeamSearch:
    def __init__(self, examples: Examples, greedy: Automaton, run: Run) -> None:
        self.best = greedy
        self._examples, self._run = examples, run
        self._tree = examples.tree()
        self._random = random.Random(run.seed)
        count = len(examples.positive) + len(examples.negative)
        shares = [(len(labelled) + 0.5) / (count + 1) for labelled in (examples.positive, examples.negative)]
        self._label_bits = -count * sum(share * math.log2(share) for share in shares)
        self._bits_per_match = -math.log2(sum(share**2 for share in shares))
        # Greedy merging that fails leaves several times the true size, and the first sixth of it is the hard part.
        self._merge_bits = math.log2(1 + greedy.states / 2)
        self._steps = max(80, len(examples.traffic(greedy)) // 6)

    def improvements(self, widest: int) -> Iterator[Automaton]:
        """Ever smaller automata, from ever wider beams."""
        found, width, crowded = self.best, min(_FIRST_WIDTH, widest), True
        shortest = self._size(self.best)
        while True:
            for automaton in self._repairs(found):
                if automaton.states <= self.best.states and (size := self._size(automaton)) < shortest:
                    self.best, shortest = automaton, size
                    yield automaton
            if self._run.expired or not crowded or self._cost(self.best) < _CONVINCING:
                return
            self._run.progress(f"{self.best.states} states; searching with {width} hypotheses")
            found, crowded = self._beam_search(width)
            crowded &= width < widest
            width = min(width * _WIDENING, widest)

    def _size(self, automaton: Automaton) -> tuple[int, int]:
        """Its states and then, as small samples often fit several with as many, the transitions of its grammar."""
        return automaton.states, len(self._examples.traffic(automaton, negative_too=False))

    def _cost(self, automaton: Automaton) -> float:
        """The bits that describe an automaton, whose states have no names, as a share of those of the labels."""
        states = automaton.states
        transitions = len(self._examples.traffic(automaton))
        return (states + transitions * math.log2(states + 1) - math.lgamma(states) / math.log(2)) / self._label_bits

    def _repairs(self, automaton: Automaton) -> Iterator[Automaton]:
        """The automaton, then others no larger: each keeps most of the busiest transitions and merges the rest."""
        yield automaton
        cost = self._cost(automaton)
        # The more data stands behind each state, the sooner a flaw shows.
        patience = 2 + int(1500 * cost**2) if cost < _CONVINCING else _PATIENCE if cost < _PROMISING else 0
        failures, busiest = 0, self._busiest(automaton)
        while failures < patience:
            risk = self._random.choice([0.025, 0.05, 0.1, 0.15])
            dropped = {node for node in automaton.reds[: automaton.states].tolist() if self._random.random() < risk}
            kept = {
                cell: node
                for cell in busiest[: int(len(busiest) * 8 ** -self._random.random())]
                if (node := int(automaton.table[cell])) not in dropped and self._random.random() > risk
            }
            other = self._examples.tree(kept)
            if not other.merge_greedily(self._run.deadline):
                return
            failures = 0 if other.states < automaton.states else failures + 1
            if other.states <= automaton.states:
                automaton, busiest = other, self._busiest(other)
                yield other

    def _busiest(self, automaton: Automaton) -> list[int]:
        return [cell for cell, _ in self._examples.traffic(automaton).most_common()]

    def _beam_search(self, width: int) -> tuple[Automaton, bool]:
        """The smallest automaton that a beam leads to, and whether the beam was ever too narrow."""
        beam = _Beam(np.zeros((1, 0, 2), np.int32), np.zeros(1), np.ones(1, np.intp))
        finalists = []
        bound, crowded = self.best.states, False
        for _ in range(self._steps):
            if (children := self._children(beam)) is None:
                return self.best, False
            parent, cell, target, gain = children
            bits = beam.bits[parent] + gain
            if len(complete := parent[cell == 0]):
                smallest = min(complete, key=lambda row: (beam.states[row], -beam.bits[row]))
                finalists.append(beam.choices[smallest])
                bound = int(beam.states[smallest])
            states = np.maximum(beam.states[parent], target + 1)
            alive = (cell != 0) & (states < bound)
            lead = bits[alive].max(initial=-math.inf)
            # Once evidence comes thick, being one merge ahead is worth many bits, so the margin grows with the lead.
            kept = np.flatnonzero(alive & (bits > lead - _FIELD_MARGIN - 0.6 * max(lead, 0)))
            if len(kept) > width:
                crowded = True
                kept = np.sort(kept[np.argsort(-bits[kept], kind="stable")[:width]])
            chosen = np.stack([cell[kept], target[kept]], axis=1).astype(np.int32)
            choices = np.concatenate([beam.choices[parent[kept]], chosen[:, None]], axis=1)
            beam = _Beam(choices, bits[kept], states[kept])
            if not len(kept) or lead > _RUNAWAY_BITS:
                break
        finalists.extend(beam.choices[np.argsort(-beam.bits, kind="stable")[:_FINALISTS]])
        automata = (self._tree.look_ahead(choices[None])[2] for choices in finalists)
        finished = (automaton for automaton in automata if automaton.merge_greedily(self._run.deadline))
        return min(finished, key=lambda automaton: automaton.states, default=self.best), crowded

    def _children(self, beam: _Beam) -> _Children | None:
        """None if the time ran out."""
        expand = functools.partial(_expand, self._tree, self._bits_per_match, self._merge_bits)
        starts = range(0, len(beam.bits), _CHUNK)
        chunks = ((beam.choices[start : start + _CHUNK], beam.states[start : start + _CHUNK]) for start in starts)
        parts = []
        for start, part in zip(starts, (self._run.map if len(starts) > 1 else map)(expand, chunks), strict=True):
            if self._run.expired:
                return None
            parts.append(part._replace(parent=part.parent + start))
        return _Children(*map(np.concatenate, zip(*parts, strict=True)))


def _expand(
    tree: Automaton, bits_per_match: float, merge_bits: float, chunk: tuple[NDArray[np.int32], NDArray[np.intp]]
) -> _Children:
    choices, states = chunk
    heaviest, evidence, _ = tree.look_ahead(choices)
    gain = np.where(evidence == CONFLICT, -np.inf, evidence * bits_per_match - merge_bits)
    gain[np.arange(len(states)), states] = 0  # becoming a state claims nothing, and costs nothing
    parent, target = np.nonzero(gain > gain.max(axis=1, keepdims=True) - _SIBLING_MARGIN)
    return _Children(parent, heaviest[parent], target, gain[parent, target])
