"""Greedy descent on the description length, with lazy evaluation of the moves (Minoux 1978)."""

import heapq
import itertools
import random
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from meta.grammar.learning.hypotheses.hypothesis import Derivations, Hypothesis
from meta.grammar.learning.mdl import moves, proposals
from meta.grammar.learning.mdl.moves import Move
from meta.grammar.learning.mdl.ngrams import UnseenNGrams
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.length import DescriptionLength, description_length, fitted_length, overgeneration
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline

_MAX_NARROWINGS = 8
_FIRST_FEW = 3
"""Most checks on a rule's users fail, and so many of them show it."""
_NEARLY_BEST = 0.8
_EVIDENCE_SCALE = 5


def pruned(hypothesis: Hypothesis, data: TrainingSet) -> tuple[Hypothesis, Derivations]:
    """With the counts of the Viterbi derivations, and without the rules that the examples can do without."""
    while True:
        derivations = hypothesis.derive(data.positive_text)
        hypothesis = hypothesis.recounted(derivations)
        users = derivations.users(len(hypothesis.rules))
        kept = hypothesis.frequencies.copy()
        rerouted: set[str] = set()
        for rule in np.argsort(hypothesis.counts, kind="stable").tolist():
            weight, kept[rule] = kept[rule], 0
            if weight and hypothesis.accepts_all(data.positives_at(users[rule][:_FIRST_FEW]), kept):
                sentences = rerouted.union(data.positives_at(users[rule]))
                if hypothesis.accepts_all(sentences, kept):
                    rerouted = sentences
                    continue
            kept[rule] = weight
        if rerouted:
            hypothesis = hypothesis.recounted(hypothesis.derive(data.positive_text, kept))
        simpler = hypothesis.simplified()
        if simpler.rules == hypothesis.rules:
            return hypothesis, derivations
        hypothesis = simpler


class DescentSettings(NamedTuple):
    thorough: bool = False
    """Whether moves that failed are tried again once the hypothesis has changed."""
    final: bool = False
    """Whether all examples are in. A gain in likelihood must then be borne out by the sentences that a move lets in."""

    @property
    def breadth(self) -> int:
        return weights.FINAL_BREADTH if self.final else weights.BREADTH


class Descent:
    """Makes the move that shortens the description most, until none does.

    No move may let in a negative, beyond those that noise allows, or many of the `unseen` n-grams.
    """

    def __init__(
        self,
        hypothesis: Hypothesis,
        data: TrainingSet,
        unseen: UnseenNGrams | None,
        settings: DescentSettings,
        rng: random.Random,
        deadline: Deadline,
    ) -> None:
        self._data = data
        self._unseen = unseen
        self._settings = settings
        self._rng = rng
        self._generator = np.random.default_rng(rng.getrandbits(32))
        self._deadline = deadline
        self._admitted = hypothesis.derive(data.negative_text).accepted
        self._visited: set[frozenset[str]] = set()
        self._failed: set[Hashable] = set()
        """Moves that gained nothing when last tried."""
        self._refused: set[Hashable] = set()
        """Moves that are never tried again."""
        self._shorter: dict[Move, float] = {}
        """Moves that shorten the rules at a loss, with their gain for each symbol saved."""
        self._take(hypothesis)

    def run(self) -> Hypothesis:
        rules_at_last_retry = self._current.rules
        while not self._deadline.expired:
            if self._generalise():
                rules_at_last_retry = []
                continue
            if self._narrow(self._prune()) or self._shorten():
                rules_at_last_retry = []
            elif self._settings.thorough and self._current.rules != rules_at_last_retry:
                rules_at_last_retry = self._current.rules
                self._failed.clear()
            else:
                break
        return self._current

    def narrowed(self) -> Hypothesis:
        """The hypothesis after a few moves that narrow it, and no others."""
        for _ in range(_MAX_NARROWINGS):
            if not self._narrow(self._prune()):
                break
        return self._current

    def _take(self, hypothesis: Hypothesis) -> None:
        self._current = hypothesis
        self._length = description_length(hypothesis, self._data)
        self._fitted = fitted_length(hypothesis, self._data)
        self._visited.add(frozenset(hypothesis.rules))

    def _prune(self) -> Derivations:
        hypothesis, derivations = pruned(self._current, self._data)
        self._take(hypothesis)
        return derivations

    def _is_new(self, hypothesis: Hypothesis) -> bool:
        return frozenset(hypothesis.rules) not in self._visited

    def _first(self, candidates: Iterable[Move], count: int) -> Iterable[Move]:
        """So many that have not been refused, while there is time."""
        fresh = (move for move in candidates if move not in self._refused)
        return itertools.takewhile(lambda _: not self._deadline.expired, itertools.islice(fresh, count))

    def _lets_in(self, edited: Hypothesis, length: DescriptionLength, scale: float, limit: float) -> float:
        return overgeneration(edited, length.weights, self._current, self._data, scale, limit)

    def _keeps_out(self, edited: Hypothesis, scale: float, limit: float) -> float:
        return overgeneration(self._current, self._fitted.weights, edited, self._data, scale, limit)

    def _try(self, move: Move) -> tuple[float, Hypothesis] | None:
        """The move's gain and its result, if it seems to gain."""
        edited = move(self._current)
        if edited is not None:
            length = description_length(edited, self._data)
            gain = self._length.total - length.total
            if gain > weights.LEAST_GAIN:
                return gain, edited
            if length.size < self._length.size:
                self._shorter[move] = gain / (self._length.size - length.size)
        self._failed.add(move)
        return None

    def _generalise(self) -> bool:
        """Make the moves that gain, best first. A gain is worked out anew before its move is made."""
        before = self._current
        queue: list[tuple[float, int, Move]] = []
        for kind in proposals.generalisations(before, self._rng):
            untried = (move for move in kind if move not in self._failed)
            for move in self._first(untried, self._settings.breadth):
                if tried := self._try(move):
                    heapq.heappush(queue, (-tried[0], len(queue), move))
        floor = 0.0
        while queue and not self._deadline.expired:
            _, order, move = heapq.heappop(queue)
            tried = self._try(move)
            if tried is None:
                continue
            gain, edited = tried
            if queue and gain < -_NEARLY_BEST * queue[0][0]:
                heapq.heappush(queue, (-gain, order, move))
            elif gain < floor:  # what is left is too small to prefer to the moves that have opened up
                break
            elif self._take_if_better(move, edited.simplified()):
                floor = floor or gain / 3
        return self._current is not before

    def _narrow(self, derivations: Derivations) -> bool:
        named = proposals.narrowings(self._current, derivations)
        names = {move: name for name, move in named if name not in self._refused}
        tried: list[tuple[float, int, Move, Hypothesis]] = []
        for move in self._first(names, self._settings.breadth):
            edited = moves.narrow(self._current, *move.arguments)
            gain = self._length.total - description_length(edited, self._data).total
            tried.append((gain, len(tried), move, edited))
        for gain, _, move, edited in sorted(tried, reverse=True):
            self._refused.add(names[move])
            if gain > -weights.NARROWING_MARGIN and self._take_if_better(move, edited, generalises=False):
                return True
        return False

    def _shorten(self) -> bool:
        """Shorten the rules at a loss of likelihood, if the loss is not for sentences that this would let in."""
        before = self._current
        cheapest_last = sorted(self._shorter, key=self._shorter.__getitem__)
        for move in self._first(reversed(cheapest_last), self._settings.breadth // 3):
            del self._shorter[move]
            edited = move(self._current)
            if edited is None:
                continue
            edited = edited.simplified()
            length = fitted_length(edited, self._data)
            saving = self._fitted.grammar - length.grammar
            if length.size >= self._length.size or saving <= 0 or not self._is_new(edited):
                continue
            saving -= self._lets_in(edited, length, saving, saving)
            if saving > 0:
                self._take_if_allowed(move, edited, saving)
            else:
                self._refused.add(move)
        return self._current is not before

    def _take_if_better(self, move: Move, edited: Hypothesis, generalises: bool = True) -> bool:
        self._failed.add(move)
        if not self._is_new(edited):
            return False
        length = fitted_length(edited, self._data)
        gain = self._fitted.total - length.total
        if gain < weights.LEAST_GAIN:
            return False
        # Merely fitting the sentences' frequencies better is no reason to grow, nor to let others in.
        saving = self._fitted.grammar - length.grammar
        if saving < 0 and length.size > self._length.size:
            if self._keeps_out(edited, -saving, -saving) < -saving:
                return False
        elif self._settings.final and generalises:
            lets_in = self._lets_in(edited, length, _EVIDENCE_SCALE + saving, saving)
            if lets_in > saving:
                return False
        return self._take_if_allowed(move, edited, gain, generalises)

    def _take_if_allowed(self, move: Hashable, edited: Hypothesis, gain: float, generalises: bool = True) -> bool:
        data = self._data
        if generalises and self._unseen and self._unseen.are_let_in(self._current, edited, data, self._generator):
            self._refused.add(move)
            return False
        if generalises or self._admitted:
            affordable = self._admitted + int(gain / weights.WRONG_NEGATIVE)
            most = max(self._admitted, min(affordable, data.tolerated(data.negative)))
            admitted = edited.derive(data.negative_text, most_accepted=most + 1).accepted
            if admitted > most:
                self._refused.add(move)
                return False
            self._admitted = admitted
        self._take(edited)
        return True
