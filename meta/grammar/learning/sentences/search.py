"""Iterated local search for the skeleton and features that together have the shortest description.

The descent knows nothing of features, which keeps it quick. Each skeleton that it ends at is judged with its features.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from meta.grammar.learning.sentences import moves, weights
from meta.grammar.learning.sentences.agreement import Agreement, Feature, FeaturedSkeleton
from meta.grammar.learning.sentences.descent import descend, listing
from meta.grammar.learning.sentences.knowledge import Knowledge
from meta.grammar.learning.sentences.skeleton import CodedSample, Rules, Skeleton, plain
from meta.grammar.learning.sentences.spelling import affixes, paradigms
from meta.grammar.learning.sentences.word_classes import word_classes
from meta.grammar.model.run import Deadline

Sentences = Sequence[Sequence[int]]

_FIRST_STARTS = 3
_RESTART_EVERY = 8
_PARENTS = 5
_EFFORT = 50
_MOST_VISITS = 3
_PATIENCE = 50
_POLISHES = 20
_LEAST_GAIN = 2.0
"""A smaller gain is kept, but does not prolong the search."""


def _key(skeleton: Skeleton) -> float:
    """The same for skeletons that differ only in their symbols' numbers."""
    return round(skeleton.length(), 6)


class SkeletonSearch:
    def __init__(
        self, words: Sequence[str], positive: Sentences, negative: Sentences, knowledge: Knowledge, seed: int
    ) -> None:
        self._words, self._knowledge = words, knowledge
        self._examples = CodedSample(len(words), positive, (), knowledge.rules)
        self._labelled = CodedSample(len(words), positive, negative, knowledge.rules)
        self._penalties = [weights.NEGATIVE] * len(negative)
        self._affixes = affixes(words)
        self._stems = [[word + 1 for word in group] for group in paradigms(words)]
        self._rng, self._generator = random.Random(seed), np.random.default_rng(seed)
        self._found: dict[float, FeaturedSkeleton] = {}
        self._deadline = Deadline()
        self._visits: Counter[float] = Counter()

    def ranking(self) -> list[FeaturedSkeleton]:
        return sorted(self._found.values(), key=lambda analysis: analysis.length)

    def run(self, deadline: Deadline, patience: float, seeds: Sequence[FeaturedSkeleton] = ()) -> None:
        """Go on from the `seeds`, which may have been found for other sentences, and from new starts."""
        self._deadline, starts = deadline, max(_FIRST_STARTS - len(seeds) // 2, 1)
        for seed in seeds:
            rules = seed.skeleton.rules
            skeleton = listing(self._examples, self._classes(rules, self._stems, 3), rules)
            self._analyse(self._descended(skeleton, 1), seed.features)
            if deadline.expired and self._found:
                return
        shortest, idle = math.inf, 0
        for step in itertools.count():
            ranking = self.ranking()
            if ranking and ranking[0].length < shortest - _LEAST_GAIN:
                shortest, idle = ranking[0].length, 0
            if (step and deadline.expired) or (step >= starts and idle >= _PATIENCE * patience):
                return
            idle += 1
            if step < starts or step % _RESTART_EVERY == 0 or not ranking:
                self._analyse(self._restart(), ranking[0].features if ranking and step % 2 else ())
            else:
                parent = ranking[int(self._rng.random() ** 2 * min(len(ranking), _PARENTS))]
                self._analyse(self._perturbed(parent.skeleton), parent.features)

    def polish(self) -> None:
        """Seek the features of the best few skeletons again, since one annealing often ends short of the best."""
        for turn in range(_POLISHES):
            ranking = self.ranking()
            if not ranking or self._deadline.expired:
                return
            self._reanalyse(ranking[turn % min(len(ranking), _PARENTS)])

    def insist(self, harder: bool) -> bool:
        """Raise the cost of the negatives that the best analysis lets in, and say whether there are any.

        Features can then keep them out on little other evidence. If `harder`, the descent heeds them too.
        """
        ranking = self.ranking()
        if not ranking or not ranking[0].admitted:
            return False
        for number in ranking[0].admitted:
            self._penalties[number] = weights.STUBBORN_NEGATIVE
        if harder:
            stubborn = [self._labelled.negative[number] for number in ranking[0].admitted]
            self._examples = CodedSample(len(self._words), self._examples.positive, stubborn, self._knowledge.rules)
        self._found.clear()
        self._visits.clear()
        for analysis in ranking[: 2 * _PARENTS]:
            self._analyse(self._examples.skeleton(analysis.skeleton.rules), analysis.features)
        return True

    def _analyse(self, skeleton: Skeleton, hints: Sequence[Feature]) -> None:
        key = _key(skeleton)
        self._visits[key] += 1
        if key == math.inf or (self._visits[key] > _MOST_VISITS and self._visits[key] % _MOST_VISITS):
            return
        if key in self._found:
            self._reanalyse(self._found[key])
        else:
            self._found[key] = self._analysis(skeleton, hints)

    def _reanalyse(self, known: FeaturedSkeleton) -> None:
        hints = [hint for hint in known.features if self._rng.random() < 0.6]
        self._rng.shuffle(hints)
        analysis = self._analysis(known.skeleton, hints)
        if analysis.length < known.length:
            self._found[_key(known.skeleton)] = analysis

    def _analysis(self, skeleton: Skeleton, hints: Sequence[Feature]) -> FeaturedSkeleton:
        agreement = Agreement(skeleton, self._labelled, self._affixes, self._penalties, self._knowledge.features)
        # A new feature would narrow a given grammar, which only a negative can call for.
        may_add = not self._knowledge.is_grammar or weights.STUBBORN_NEGATIVE in self._penalties
        most_values = (2, self._rng.choice((2, 3, 4, 6))) if may_add else ()
        return agreement.analysis(self._generator, hints, most_values, _EFFORT)

    def _descended(self, skeleton: Skeleton, *trusts: float) -> Skeleton:
        for trust in dict.fromkeys(trusts):
            skeleton = descend(skeleton, self._examples, self._rng, trust, self._deadline)
        return skeleton

    def _restart(self) -> Skeleton:
        groups = self._stems if self._rng.random() < 0.7 else [[word] for group in self._stems for word in group]
        classes = self._classes(self._knowledge.rules, groups, pair_cost=1.5 * 5 ** self._rng.random())
        return self._descended(listing(self._examples, classes), self._rng.choice((0.5, 1, 2, 3)), 1)

    def _classes(self, rules: Rules, groups: Sentences, pair_cost: float) -> list[list[int]]:
        """The classes that the rules have, with the other words joined to them or to each other."""
        places = defaultdict(set)
        for rule in rules:
            for symbol in map(plain, rule[1:]):
                if symbol < self._examples.start:
                    places[ord(symbol) // 2].add(rule[0] if len(rule) == 2 else symbol)
        kept = defaultdict(list)
        for word, heads in places.items():
            kept[frozenset(heads)].append(word)
        seen = {word for sentence in self._examples.positive for word in sentence} - places.keys()
        others = [new for group in groups if (new := [word for word in group if word in seen])]
        return word_classes(self._examples.positive, [*kept.values(), *others], pair_cost, self._rng, len(kept))

    def _perturbed(self, skeleton: Skeleton) -> Skeleton:
        rng, start = self._rng, self._examples.start
        match rng.choice(["dissolve", "dissolve", "edit", "edit", "neighbour", "fold", "relist", "widen", "narrow"]):
            case "widen":
                return self._descended(skeleton, rng.uniform(0.15, 0.6), 1)
            case "narrow":
                return self._descended(skeleton, rng.uniform(2, 6), 1)
            case "neighbour":
                return self._edited(skeleton, moves.candidates(skeleton.rules, start), tries=60)
            case "relist":
                skeleton = listing(self._examples, self._classes(skeleton.rules, (), 0))
            case "fold":
                skeleton = self._edited(skeleton, moves.folds(skeleton.rules, start), tries=4)
            case "dissolve":
                for _ in range(rng.randint(1, 3)):
                    skeleton = self._edited(skeleton, moves.dissolutions(skeleton.rules, start), tries=1)
            case "edit":
                for _ in range(rng.randint(1, 3)):
                    skeleton = self._edited(skeleton, moves.candidates(skeleton.rules, start), tries=4)
        return self._descended(skeleton, rng.choice((0.5, 1, 2)), 1)

    def _edited(self, skeleton: Skeleton, options: Sequence[moves.Move], tries: int) -> Skeleton:
        """After the least harmful of so many random moves."""
        examples = self._examples
        drawn = self._rng.sample(options, min(len(options), tries))
        edits = [moves.applied(move, skeleton.rules, examples) for move in drawn]
        edits = [rules for rules in edits if 1e-6 < abs(examples.length(rules, 1) - skeleton.length()) < math.inf]
        return examples.skeleton(min(edits, key=lambda rules: examples.length(rules, 0.5))) if edits else skeleton
