"""Greedy descent to a skeleton that no single edit shortens."""

import random
from collections.abc import Sequence

import numpy as np

from meta.grammar.learning.sentences import moves
from meta.grammar.learning.sentences.skeleton import Rules, Skeleton, TrainingSet, letter, plain

_LEAST_GAIN = 1e-6
_SHARE_OF_BEST = 0.5
"""Further edits of one round are made if they still gain this share of what its best did."""


def listing(examples: TrainingSet, classes: Sequence[Sequence[int]], rules: Rules = ()) -> Skeleton:
    """The rules, and one more for each sentence that they reject, over the classes of its words.

    The new words of a class go where the rules have its first word.
    """
    rules = rules or examples.given
    symbol_of = {rule[1]: rule[0] for rule in reversed(rules) if len(rule) == 2 and rule[1] < examples.start < rule[0]}
    symbol_of = {word: word for rule in rules for word in map(plain, rule) if word < examples.start} | symbol_of
    members: list[str] = []
    for words in ([letter(word) for word in group] for group in classes):
        symbol = symbol_of.get(words[0], "")
        if symbol < examples.start:
            symbol = moves.unused_symbol((*rules, *members), examples.start)
        members += [symbol + word for word in words if word not in symbol_of]
        symbol_of = dict.fromkeys(words, symbol) | symbol_of
    sizes = np.diff(examples.trees([*rules, *members]).roots)
    rejected = (sentence for sentence, size in zip(examples.positive, sizes, strict=False) if not size)
    listed = (examples.start + "".join(symbol_of[letter(word)] for word in sentence) for sentence in rejected)
    return examples.skeleton([*rules, *dict.fromkeys(listed), *members])


def descend(
    skeleton: Skeleton, examples: TrainingSet, rng: random.Random, trust: float = 1.0, noise: float = 0.0
) -> Skeleton:
    while True:
        length = skeleton.length(trust)
        gains = []
        for move in moves.candidates(skeleton.rules, examples.start):
            gain = length - examples.length(moves.applied(move, skeleton.rules, examples), trust)
            if gain > -4:
                gains.append((gain * rng.uniform(1 - noise, 1), move))
        gains.sort(key=lambda entry: -entry[0])
        needed, before = _LEAST_GAIN, skeleton
        for gain, move in gains[:25]:
            if gain < needed and skeleton is not before:
                break
            edited = examples.skeleton(moves.applied(move, skeleton.rules, examples))
            if (gain := skeleton.length(trust) - edited.length(trust)) >= needed:
                needed = max(needed, _SHARE_OF_BEST * gain)
                skeleton = edited
        if skeleton is before:
            return skeleton
