"""From a draft that covers the examples to the best one nearby."""

import heapq
import itertools
import random
from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np

from meta.grammar.learning.mdl import moves
from meta.grammar.learning.mdl.chart import Floats
from meta.grammar.learning.mdl.draft import Derivations, Draft, pack
from meta.grammar.learning.mdl.examples import Examples, Price
from meta.grammar.learning.mdl.gaps import Gaps
from meta.grammar.learning.mdl.moves import Move
from meta.grammar.model.run import Deadline

WRONG_NEGATIVE = 1.5
"""In nats, what it costs to take a negative's label to be wrong, where labels may be.
It is little, because a sentence is a likelier thing to write down than a string that just misses being one."""
_LEAST_GAIN = 0.05
_WORTH_A_CAREFUL_LOOK = -15.0
_WORTH_MEASURING = 3.0
_MAX_NARROWINGS = 8


def settled(draft: Draft, examples: Examples) -> tuple[Draft, Derivations]:
    """With the counts of the best derivations, and without the rules that the examples can do without."""
    while True:
        derivations = draft.derive(examples.positive_text)
        draft = draft.recounted(derivations)
        weights, users = draft.frequencies.copy(), derivations.users(len(draft.rules))
        rerouted: set[str] = set()
        for rule in np.argsort(draft.counts, kind="stable").tolist():
            weight, weights[rule] = weights[rule], 0
            # Most rules are needed, and their first few users show it.
            if weight and _derives(draft, weights, (examples.positive[index] for index in users[rule][:3].tolist())):
                sentences = rerouted | {examples.positive[index] for index in users[rule].tolist()}
                if _derives(draft, weights, sentences):
                    rerouted = sentences
                    continue
            weights[rule] = weight
        if rerouted:
            draft = draft.recounted(draft.derive(examples.positive_text, weights))
        tidy = draft.tidied()
        if tidy.rules == draft.rules:
            return draft, derivations
        draft = tidy


def _derives(draft: Draft, weights: Floats | None, sentences: Iterable[str]) -> bool:
    return not draft.derive(pack(sentences), weights, most_rejected=1).rejected


class Care(NamedTuple):
    breadth: int
    """How many moves of each kind are tried at a time."""
    thorough: bool
    """Whether moves that failed are tried again once the draft has changed."""
    wary: bool
    """Whether a gain in likelihood must be borne out by the sentences that a move lets in."""
    barred: frozenset[str] = frozenset()
    """Rules that no move may bring back."""


class _Tried(NamedTuple):
    gain: float
    draft: Draft
    price: Price


class Descent:
    """Makes the move that lowers the price most, until none does.

    No move may let in a negative, beyond those that noise allows, or fill `gaps`.
    """

    def __init__(
        self, draft: Draft, examples: Examples, gaps: Gaps | None, care: Care, chance: random.Random, end: Deadline
    ) -> None:
        self._examples, self._gaps, self._care, self._chance, self._end = examples, gaps, care, chance, end
        self._generator = np.random.default_rng(chance.getrandbits(32))
        self._admitted = draft.derive(examples.negative_text).accepted
        self._visited: set[frozenset[str]] = set()
        self._failed: set[Hashable] = set()
        self._refused: set[Hashable] = set()
        self._shorter: dict[Move, float] = {}
        """Moves that shorten the draft at a loss, with their gain for each symbol saved."""
        self._take(draft)

    def run(self) -> Draft:
        changed = False
        while not self._end.expired:
            if self._generalise():
                changed = True
                continue
            draft, derivations = settled(self._draft, self._examples)
            changed |= draft.rules != self._draft.rules
            self._take(draft)
            if self._narrow(derivations) or self._simplify() or (self._care.wary and self._relocate(derivations)):
                changed = True
            elif changed and self._care.thorough:
                changed = False
                self._failed.clear()
            else:
                break
        return self._draft

    def narrowed(self) -> Draft:
        """The draft after a few moves that narrow it, and no others."""
        for _ in range(_MAX_NARROWINGS):
            draft, derivations = settled(self._draft, self._examples)
            self._take(draft)
            if not self._narrow(derivations):
                break
        return self._draft

    def _take(self, draft: Draft) -> None:
        self._draft = draft
        self._price, self._careful = self._examples.price(draft), self._examples.careful_price(draft)
        self._visited.add(frozenset(draft.rules))

    def _until_the_end(self, candidates: Iterable[Move], count: int) -> Iterable[Move]:
        fresh = (move for move in candidates if move not in self._refused)
        return itertools.takewhile(lambda _: not self._end.expired, itertools.islice(fresh, count))

    def _try(self, move: Move) -> _Tried | None:
        """What the move leads to, if that seems a gain."""
        if (edited := move(self._draft)) is not None:
            price = self._examples.price(edited)
            gain = self._price.total - price.total
            if gain > _LEAST_GAIN:
                return _Tried(gain, edited, price)
            if price.size < self._price.size:
                self._shorter[move] = gain / (self._price.size - price.size)
        self._failed.add(move)
        return None

    def _generalise(self) -> bool:
        """Make the moves that gain, best first. A gain is worked out anew before its move is made."""
        before = self._draft
        queue: list[tuple[float, int, Move]] = []
        for kind in moves.generalisations(self._draft, self._chance):
            for move in self._until_the_end((move for move in kind if move not in self._failed), self._care.breadth):
                if tried := self._try(move):
                    queue.append((-tried.gain, len(queue), move))
        heapq.heapify(queue)
        floor = 0.0
        while queue and not self._end.expired:
            _, order, move = heapq.heappop(queue)
            if not (tried := self._try(move)):
                continue
            if queue and tried.gain < -0.8 * queue[0][0]:
                heapq.heappush(queue, (-tried.gain, order, move))
            elif tried.gain < floor:  # what is left is too small to prefer to the moves that have opened up
                break
            elif self._take_if_better(move, tried.draft.tidied()):
                floor = floor or tried.gain / 3
        return self._draft is not before

    def _narrow(self, derivations: Derivations) -> bool:
        names = {move: name for name, move in moves.narrowings(self._draft, derivations) if name not in self._refused}
        tried: list[tuple[float, int, Move, Draft]] = []
        for move in self._until_the_end(names, self._care.breadth):
            edited = moves.narrow(self._draft, *move.arguments)
            tried.append((self._price.total - self._examples.price(edited).total, len(tried), move, edited))
        for gain, _, move, edited in sorted(tried, reverse=True):
            self._refused.add(names[move])
            if gain > _WORTH_A_CAREFUL_LOOK and self._take_if_better(move, edited, generalises=False):
                return True
        return False

    def _relocate(self, derivations: Derivations) -> bool:
        """Put one rule in place of another, if the examples that used that can be parsed anew."""
        draft, examples = self._draft, self._examples
        users = derivations.users(len(draft.rules))
        for index, rule in moves.relocations(draft):
            if (name := (draft.rules[index], rule)) in self._refused or self._end.expired:
                continue
            self._refused.add(name)
            edited = Draft(draft.start, [*draft.rules[:index], rule, *draft.rules[index + 1 :]], draft.counts)
            # The longest is the likeliest to fail.
            sentences = [examples.positive[at] for at in np.unique(users[index])[::-1].tolist()]
            if not (_derives(edited, None, sentences[:3]) and _derives(edited, None, sentences[3:])):
                continue
            edited = edited.recounted(edited.derive(examples.positive_text)).tidied()
            price = examples.careful_price(edited)
            if price.total > self._careful.total + _WORTH_MEASURING or frozenset(edited.rules) in self._visited:
                continue
            gain = self._careful.grammar - price.grammar + examples.novelty(draft, self._careful.weights, edited, 5)
            gain -= examples.novelty(edited, price.weights, draft, 5, gain) if gain > 0 else 0
            if gain > _LEAST_GAIN and self._take_if_allowed(name, edited, gain):
                return True
        return False

    def _simplify(self) -> bool:
        """Shorten the draft at a loss of likelihood, if the loss is not for sentences that this would let in."""
        before = self._draft
        for move in self._until_the_end(
            sorted(self._shorter, key=self._shorter.__getitem__)[::-1], self._care.breadth // 3
        ):
            del self._shorter[move]
            if (edited := move(self._draft)) is not None:
                edited = edited.tidied()
                price = self._examples.careful_price(edited)
                saving = self._careful.grammar - price.grammar
                if price.size < self._price.size and saving > 0 and frozenset(edited.rules) not in self._visited:
                    saving -= self._examples.novelty(edited, price.weights, self._draft, saving, saving)
                    if saving > 0:
                        self._take_if_allowed(move, edited, saving)
                    else:
                        self._refused.add(move)
        return self._draft is not before

    def _take_if_better(self, move: Move, edited: Draft, generalises: bool = True) -> bool:
        self._failed.add(move)
        if frozenset(edited.rules) in self._visited or not self._care.barred.isdisjoint(edited.rules):
            return False
        price = self._examples.careful_price(edited)
        gain, growth = self._careful.total - price.total, price.grammar - self._careful.grammar
        if gain < _LEAST_GAIN:
            return False
        # Merely fitting the sentences' frequencies better is no reason to grow, nor to let others in.
        novelty = self._examples.novelty
        if growth > 0 and price.size > self._price.size:
            if novelty(self._draft, self._careful.weights, edited, growth, growth) < growth:
                return False
        elif (
            self._care.wary
            and generalises
            and novelty(edited, price.weights, self._draft, 5 - growth, -growth) > -growth
        ):
            return False
        return self._take_if_allowed(move, edited, gain, generalises)

    def _take_if_allowed(self, move: Hashable, edited: Draft, gain: float, generalises: bool = True) -> bool:
        examples = self._examples
        if generalises and self._gaps and self._gaps.are_filled(self._draft, edited, examples, self._generator):
            self._refused.add(move)
            return False
        if generalises or self._admitted:
            affordable = min(examples.tolerated(examples.negative), self._admitted + int(gain / WRONG_NEGATIVE))
            most = max(self._admitted, affordable)
            admitted = edited.derive(examples.negative_text, most_accepted=most + 1).accepted
            if admitted > most:
                self._refused.add(move)
                return False
            self._admitted = admitted
        self._take(edited)
        return True
