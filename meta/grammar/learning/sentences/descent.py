"""Greedy descent to a skeleton that no single edit shortens."""

import random
from collections.abc import Sequence

import numpy as np

from meta.grammar.learning.sentences import moves
from meta.grammar.learning.sentences.skeleton import CodedSample, Rules, Skeleton, letter, plain
from meta.grammar.model.run import Deadline

_LEAST_GAIN = 1e-6
_TIDYING = 4.0
"""A move that loses less than this may still gain once the skeleton is tidied."""
_MUCH_HARM = 6.0
_MOST_A_ROUND = 25
_SHARE_OF_BEST = 0.35
"""Further edits of one round are made if they still gain this share of what its best did."""


def listing(examples: CodedSample, classes: Sequence[Sequence[int]], rules: Rules = ()) -> Skeleton:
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
    skeleton: Skeleton, examples: CodedSample, rng: random.Random, trust: float, deadline: Deadline
) -> Skeleton:
    """A move that did much harm is not tried again until the others have run out."""
    harmful: set[moves.Move] = set()
    is_thorough = True
    while not deadline.expired:
        length, gains = skeleton.length(trust), []
        for move in moves.candidates(skeleton.rules, examples.start):
            if move not in harmful:
                gain = length - examples.length(moves.applied(move, skeleton.rules, examples), trust)
                if gain > -_TIDYING:
                    gains.append((gain * rng.uniform(0.5, 1), move))
                elif gain < -_MUCH_HARM:
                    harmful.add(move)
        gains.sort(key=lambda entry: -entry[0])
        improved = _after_best(gains[:_MOST_A_ROUND], skeleton, examples, trust)
        if improved is skeleton and is_thorough:
            break
        is_thorough = improved is skeleton
        if is_thorough:
            harmful.clear()
        skeleton = improved
    return skeleton


def _after_best(
    gains: Sequence[tuple[float, moves.Move]], skeleton: Skeleton, examples: CodedSample, trust: float
) -> Skeleton:
    needed, improved = _LEAST_GAIN, skeleton
    for estimate, move in gains:
        if estimate < needed and improved is not skeleton:
            break
        edited = examples.skeleton(moves.applied(move, improved.rules, examples))
        if (gain := improved.length(trust) - edited.length(trust)) >= needed:
            needed, improved = max(needed, _SHARE_OF_BEST * gain), edited
    return improved
