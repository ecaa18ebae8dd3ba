"""Agreement: the features that a skeleton's trees obey, found one at a time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from meta.grammar.learning.sentences import weights
from meta.grammar.learning.sentences.annealing import FREE, HEAD, Choices, anneal, saving
from meta.grammar.learning.sentences.skeleton import CodedSample, Rules, Skeleton, is_optional
from meta.grammar.parsing.binary import Integers

Option: TypeAlias = tuple[str, int]
"""A rule with 0; or with a place in it, for that optional part being absent; or with minus the place, for present."""

_MOST_FEATURES = 8


class Feature(NamedTuple):
    values: Mapping[Option, int]
    links: Mapping[tuple[str, int], int]
    """By rule and place. Those left out share the head's value."""
    name: str = ""
    """Only a feature that the user gave has one."""


class FeaturedSkeleton(NamedTuple):
    skeleton: Skeleton
    features: tuple[Feature, ...]
    length: float
    """The description length of the skeleton, the features and the sample, with the penalties for negatives."""
    admitted: tuple[int, ...]
    """The numbers of the negatives that it lets in."""


class _Setting(NamedTuple):
    values: Integers
    links: Integers
    name: str


class Agreement:
    """The search for the features of one skeleton."""

    def __init__(
        self,
        skeleton: Skeleton,
        examples: CodedSample,
        affixes: Sequence[Sequence[str]],
        penalties: Sequence[float],
        given: Sequence[Feature] = (),
    ) -> None:
        self._given: dict[str | int, Feature] = {feature.name: feature for feature in given}
        self._skeleton, self._affixes, self._start = skeleton, affixes, examples.start
        self._weights = weights.FEATURES.scaled(len(examples.positive))
        self._penalties = np.array(penalties, float)
        rules = sorted(skeleton.rules)
        optionals = [(rule, at) for rule in rules for at, symbol in enumerate(rule) if is_optional(symbol)]
        self._options: list[Option] = [(rule, 0) for rule in rules]
        self._options += [(rule, way * at) for rule, at in optionals for way in (1, -1)]
        places = [
            (rule, at) for rule in rules for at, s in enumerate(rule) if at and (s >= self._start or is_optional(s))
        ]
        # The first two places stand for the top of a tree, and for an optional part within its choice.
        self._places = [("", 0), ("", 1), *places]
        self._rule_of_place = np.array([-1, -1, *(rules.index(rule) for rule, _ in places)])
        self._nodes = self._choice_trees(skeleton.rules, examples)
        self._phrasal = [
            n for n, (rule, at) in enumerate(self._options) if at or len(rule) > 2 or rule[1] >= self._start
        ]
        self._groupings = self._grouped()
        positive = self._nodes[3] < 0
        self._counts = np.bincount(self._nodes[0][positive], minlength=len(self._options)).astype(float)

    def analysis(
        self, rng: np.random.Generator, hints: Sequence[Feature], most_values: Sequence[int], effort: int
    ) -> FeaturedSkeleton:
        """Given features, `hints` that pay, and new ones: each the best of an annealing for each `most_values`."""
        found: list[_Setting] = []
        length = self._skeleton.grammar_length + self._skeleton.data_length
        for hint in {**self._given, **{hint.name or at: hint for at, hint in enumerate(hints)}}.values():
            setting = self._setting(hint)
            gain = self._anneal(self._choices(found), setting, max(2, setting.values.max()), 0.4, effort // 2, rng)
            if gain > 0 or hint.name:
                found.append(setting)
                length -= gain
        while len(found) < _MOST_FEATURES and most_values:
            choices = self._choices(found)
            settings = [self._setting(Feature({}, {})) for _ in most_values]
            gains = [
                self._anneal(choices, s, most, 1, effort, rng) for s, most in zip(settings, most_values, strict=True)
            ]
            if max(gains) <= 0:
                break
            found.append(settings[int(np.argmax(gains))])
            length -= max(gains)
        length += self._penalties[self._admitted([])].sum()
        return FeaturedSkeleton(
            self._skeleton, tuple(map(self._feature, found)), length, tuple(self._admitted(found).tolist())
        )

    def _anneal(
        self, choices: Choices, setting: _Setting, most_values: int, heat: float, effort: int, rng: np.random.Generator
    ) -> float:
        fixed = self._given.get(setting.name, Feature({}, {}))
        is_movable = [option not in fixed.values for option in self._options] + [False, False]
        movable = np.flatnonzero(is_movable + [place not in fixed.links for place in self._places[2:]])
        if (
            heat == 1
        ):  # a value for a phrase's rule could stand in for its words' values, and keep them from being found
            movable = movable[~np.isin(movable, self._phrasal)]
        draws = rng.random((effort * len(movable), 4))
        joined = np.concatenate(setting[:2])
        gain = anneal(choices, joined, movable, int(most_values), float(heat), draws, self._weights)
        setting.values[:], setting.links[:] = np.split(joined, [len(self._options)])
        return self._anneal(choices, setting, most_values, 0.3, effort // 3, rng) if heat == 1 else gain

    def _setting(self, feature: Feature) -> _Setting:
        """A feature of another skeleton keeps the values of its words."""
        given = self._given.get(feature.name, feature)
        feature = Feature({**feature.values, **given.values}, {**feature.links, **given.links}, feature.name)
        by_word = {rule[1:]: value for (rule, at), value in feature.values.items() if not at and rule[1] < self._start}
        values = [feature.values.get((rule, at), 0 if at else by_word.get(rule[1:], 0)) for rule, at in self._options]
        links = [feature.links.get(place, HEAD) for place in self._places]
        return _Setting(np.array(values), np.array([FREE, *links[1:]]), feature.name)

    def _feature(self, setting: _Setting) -> Feature:
        values = {option: value for option, value in zip(self._options, setting.values.tolist(), strict=True) if value}
        links = dict(zip(self._places[2:], setting.links[2:].tolist(), strict=True))
        return Feature(values, {place: link for place, link in links.items() if link != HEAD}, setting.name)

    def _choice_trees(self, rules: Rules, examples: CodedSample) -> Integers:
        """For each choice its option, parent, place and negative."""
        options = {option: number for number, option in enumerate(self._options)}
        places = {place: number for number, place in enumerate(self._places)}
        spots = [(rule, at) for rule in rules for at in range(len(rule) + 1)]
        trees = examples.trees(rules)
        nodes = trees.nodes[:, :3].tolist()
        taken = {(parent, place) for _, parent, place in nodes}
        negatives = np.repeat(np.arange(len(trees.roots) - 1) - len(examples.positive), np.diff(trees.roots)).tolist()
        choices: list[tuple[int, int, int, int]] = []
        numbers = {-1: -1}
        for node, (position, parent, place) in enumerate(nodes):
            above, link, negative = numbers[parent], 0, max(negatives[node], -1)
            if place >= 0:
                rule, at = spots[place]
                link = places[rule, at]
                if is_optional(rule[at]):
                    choices.append((options[rule, -at], above, link, negative))
                    above, link = len(choices) - 1, 1
            if position >= 0:
                rule, numbers[node] = spots[position][0], len(choices)
                choices.append((options[rule, 0], above, link, negative))
                absent = (at for at, s in enumerate(rule) if is_optional(s) and (node, position + at) not in taken)
                choices += [(options[rule, at], numbers[node], places[rule, at], negative) for at in absent]
        return np.array(choices, np.int64).T.copy()

    def _grouped(self) -> Integers:
        """Each group is numbered by its first option."""
        keys = []
        for rule, at in self._options:
            symbol = (rule, abs(at)) if at else rule[0]
            is_word = len(rule) == 2 and rule[1] < self._start
            affixes = self._affixes[ord(rule[1]) // 2 - 1] if is_word else [(rule, at)] * len(self._affixes[0])
            keys.append([(symbol, affix) for affix in ("", *affixes)])
        groupings = np.array([[way.index(key) for key in way] for way in zip(*keys, strict=True)])
        groupings[1:, self._phrasal] = -1
        return groupings

    def _bindings(self, found: Sequence[_Setting]) -> Integers:
        """For each feature, the value that binds each node."""
        bindings = np.zeros((len(found), self._nodes.shape[1]), np.int64)
        for setting, row in zip(found, bindings, strict=True):
            saving(self._choices([]), setting.values, setting.links, 1.0, row)
        return bindings

    def _admitted(self, found: Sequence[_Setting]) -> Integers:
        option, _, _, negative = self._nodes
        clashing = np.zeros(len(option), bool)
        for setting, bound in zip(found, self._bindings(found), strict=True):
            clashing |= (bound > 0) & (setting.values[option] > 0) & (setting.values[option] != bound)
        return np.setdiff1d(negative[negative >= 0], negative[clashing])

    def _choices(self, found: Sequence[_Setting]) -> Choices:
        option, parent, place, negative = self._nodes
        symbols = self._groupings[0]
        menus, menu = np.unique(np.vstack([symbols[option], self._bindings(found)]), axis=1, return_inverse=True)
        allowed = symbols == menus[0][:, None]
        for setting, bound in zip(found, menus[1:, :, None], strict=True):
            allowed &= (bound == 0) | (setting.values == 0) | (setting.values == bound)
        rows, options = np.nonzero(allowed)
        shares = self._counts[options] / np.maximum(allowed @ self._counts, 1)[rows]
        penalties = self._penalties * np.isin(np.arange(len(self._penalties)), self._admitted(found))
        starts = np.searchsorted(rows, np.arange(len(allowed) + 1))
        menu = menu.ravel()
        return Choices(
            option,
            parent,
            place,
            menu,
            negative,
            starts,
            options.copy(),
            shares,
            self._groupings,
            self._rule_of_place,
            penalties,
        )
