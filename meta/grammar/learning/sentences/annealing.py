"""Finds one agreement feature in the trees of a skeleton, by simulated annealing.

A tree is a list of choices: which rule a symbol takes, or whether an optional part is there. A choice may have a value
of the feature, as `sleeps` is singular. Each place of a rule shares its value with the head, or with other places, or
is free, or demands one value. A choice that clashes with an earlier one is ruled out, which makes the other choices
cheaper to write. That saving must pay for the values.
"""

import math
from typing import NamedTuple

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.sentences.weights import FeatureWeights
from meta.grammar.parsing.binary import Floats, Integers

HEAD, LOCAL, FREE = range(3)
"""How a place is linked. `FREE + v` demands the value v. Values count from 1, and 0 is none."""
MOST_VALUES = 8
_FIRST_CLASH = 0.25
_FIRST_DISCOUNT = 0.9
_RAREST = 0.03
"""Ruling out options saves no more than if this share were left. With none left, a clash would cost nothing."""
_NEVER = 1e-100
"""How likely a clash is once the annealing has ended."""


class Choices(NamedTuple):
    """The trees of the positives and then of the negatives, in preorder, and what can be chosen in them."""

    option: Integers
    """For each node, what was chosen."""
    parent: Integers
    place: Integers
    menu: Integers
    """For each node, the options that the earlier features leave it."""
    negative: Integers
    """For each node, the number of its negative, or -1 in a positive."""
    menu_starts: Integers
    menu_options: Integers
    menu_shares: Floats
    """The probability of each option of each menu."""
    groupings: Integers
    """Each row puts the options in groups that tend to have one value: by symbol, and then also by spelling. What is
    not a word has -1 in the later rows."""
    rule_of_place: Integers
    penalties: Floats
    """What it gains to rule out each negative."""


@kernel(fastmath=True)
def saving(choices: Choices, values: Integers, links: Integers, clash: float, current: Integers) -> float:
    """The nats that a feature saves, if a clash has that probability. `current` gets the value that binds each node."""
    option, parent, place, menu, negative = choices[:5]
    size = len(option)
    domain, bound = np.empty(size, np.int32), np.zeros(2 * size, np.int8)
    counts = np.zeros((len(choices.menu_starts), MOST_VALUES + 1), np.int32)
    total, clashes, ruled_out = 0.0, 0, -1
    for node in range(size):
        link, own = links[place[node]], node
        if link == HEAD:
            own = domain[parent[node]]
        elif link == LOCAL:
            own = size + parent[node]
        else:
            bound[node] = link - FREE
        domain[node] = own
        value, earlier = values[option[node]], bound[own]
        current[node] = earlier
        if earlier == 0:
            bound[own] = value
        elif negative[node] < 0:
            counts[menu[node], earlier] += 1
            clashes += value != 0 and value != earlier
        elif value != 0 and value != earlier and negative[node] != ruled_out:
            ruled_out = negative[node]
            total += choices.penalties[ruled_out]
    shares = np.zeros(MOST_VALUES + 1)
    for number in range(len(counts) - 1):
        shares[:] = 0
        for at in range(choices.menu_starts[number], choices.menu_starts[number + 1]):
            shares[values[choices.menu_options[at]]] += choices.menu_shares[at]
        for value in range(1, MOST_VALUES + 1):
            allowed = shares[0] + shares[value]
            if counts[number, value] and allowed < 0.9999:
                total -= counts[number, value] * math.log(max(allowed + clash * (1 - allowed), _RAREST))
    return total + clashes * math.log(clash)


@kernel(fastmath=True)
def values_cost(groupings: Integers, values: Integers, weights: FeatureWeights) -> float:
    """The nats to write the values of each symbol's options, in the best of the groupings. Options come by symbol."""
    seen = 0
    for value in values:
        seen |= 1 << value
    kinds = 1
    for value in range(1, MOST_VALUES + 1):
        kinds += seen >> value & 1
    kinds = max(kinds, 3)
    counts = np.zeros((len(values), MOST_VALUES + 2), np.int16)
    total, low = 0.0, 0
    while low < len(values):
        high, is_marked = low, False
        while high < len(values) and groupings[0, high] == groupings[0, low]:
            if groupings[1, high] >= 0:
                is_marked |= values[high] != 0
            elif values[high]:
                total += weights.marked_rule
            high += 1
        best = 0.0
        for way in range(len(groupings) if is_marked else 0):
            prior = weights.affix_smoothing if way else weights.value_smoothing
            probability = 1.0
            counts[low:high] = 0
            for at in range(low, high):
                group = groupings[way, at]
                if groupings[1, at] < 0:
                    continue
                probability *= (counts[group, values[at]] + prior) / (counts[group, -1] + kinds * prior)
                counts[group, values[at]] += 1
                counts[group, -1] += 1
            best = max(best, probability + 1e-300)
        if is_marked:
            total += weights.marked_class - math.log(best)
        low = high
    return total * weights.values


@kernel
def links_cost(links: Integers, weights: FeatureWeights) -> float:
    total = weights.feature
    for link in links[1:]:
        if link != HEAD:
            total += weights.local if link == LOCAL else weights.free if link == FREE else weights.fixed
    return total


@kernel
def anneal(
    choices: Choices,
    setting: Integers,
    movable: Integers,
    most_values: int,
    heat: float,
    draws: Floats,
    weights: FeatureWeights,
) -> float:
    """Improve the `movable` parts of a setting, which is the values and then the links. Returns the feature's gain.

    A step takes one row of random `draws`. At a `heat` of 1 the start is forgotten, and at 0 only gains are taken.
    """
    current = np.empty(len(choices.option), np.int64)
    values, links = setting[: choices.groupings.shape[1]], setting[choices.groupings.shape[1] :]
    before = setting.copy()
    gain = clash = cost = 0.0
    for step in range(len(draws)):
        warmth = heat * max(1 - 1.15 * step / len(draws), 0)
        if step % 50 == 0:
            clash = _FIRST_CLASH * warmth**2 + 0.001 if warmth else _NEVER
            cost = values_cost(choices.groupings, values, weights)
            gain = saving(choices, values, links, clash, current) - links_cost(links, weights)
        at = movable[int(draws[step, 0] * len(movable))]
        before[:] = setting
        kinds = most_values + 1 + FREE * (at >= len(values))
        setting[at] = (setting[at] + 1 + int(draws[step, 1] * (kinds - 1))) % kinds
        way = int(draws[step, 3] * 2 * len(choices.groupings))
        if at < len(values) and way < len(choices.groupings) and choices.groupings[1, at] >= 0:
            for other in movable:
                if (
                    other < len(values)
                    and choices.groupings[way, other] == choices.groupings[way, at]
                    and choices.groupings[1, other] >= 0
                ):
                    values[other] = values[at]
        elif at >= len(values) and way < 2 and setting[at] < FREE:  # the places on one side begin to agree together
            rule = choices.rule_of_place[at - len(values)]
            for other in movable:
                if other >= len(values) and choices.rule_of_place[other - len(values)] == rule and (other > at) == way:
                    setting[other] = setting[at]
        new_cost = values_cost(choices.groupings, values, weights) if at < len(values) else cost
        new_gain = saving(choices, values, links, clash, current) - links_cost(links, weights)
        # While it is warm, values cost less, so that a class can take them on one word at a time.
        change = new_gain - gain - (new_cost - cost) * (1 - _FIRST_DISCOUNT * warmth)
        if change > warmth * math.log(draws[step, 2]):
            gain, cost = new_gain, new_cost
        else:
            setting[:] = before
    return saving(choices, values, links, _NEVER, current) - links_cost(links, weights) - cost
