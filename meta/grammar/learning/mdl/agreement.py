"""Latent annotation (Petrov and others 2006): two kinds of every symbol, told apart by EM on the examples' trees.

Agreement passes through several symbols, and splitting any one of them alone gains nothing.
"""

import random

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.hypotheses.chart import Floats, Longs
from meta.grammar.learning.hypotheses.hypothesis import TINY, Hypothesis
from meta.grammar.learning.scoring.training import TrainingSet

_MAX_NONTERMINALS_IN_A_RULE = 7
_MAX_RULES = 150
_ROUNDS = 40
_MAX_RESTARTS = 5
_STEPS_OF_ALL_RESTARTS = 25_000
_FREE_RECURSION = 0.2
"""A recursion mostly has to keep its kind. Otherwise the kinds are spent on how deep it goes."""


def split_in_two(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """With the variants of each rule that the examples use.

    A variant is a number with a bit for the kind of each nonterminal: the head's, then the body's from right to left.
    """
    symbols = [[symbol for symbol in _mirrored(rule) if symbol >= hypothesis.start] for rule in hypothesis.rules]
    sizes = np.array(list(map(len, symbols)))
    if len(sizes) > _MAX_RULES or sizes.max() > _MAX_NONTERMINALS_IN_A_RULE:
        return hypothesis
    choices = 1 << sizes
    firsts = np.append(0, choices.cumsum())
    owners = np.repeat(np.arange(len(sizes)), choices)
    variants = np.arange(len(owners)) - firsts[owners]
    kinds = variants % 2
    heads = 2 * np.array([ord(own[0]) for own in symbols])[owners] + kinds
    recursive = np.array(list(map(_bits_of_head, symbols)))[owners]
    allowed = variants & recursive == recursive * kinds
    allowed |= rng.random() < _FREE_RECURSION

    rules, places = hypothesis.derive(data.positive_text).steps.T.astype(np.int64)
    trees = firsts[rules], np.flatnonzero(places), np.append(0, np.cumsum(sizes[rules] - 1))
    generator = np.random.default_rng(rng.getrandbits(32))

    def fitted() -> tuple[float, Floats]:
        counts = (hypothesis.counts / choices)[owners] * generator.gamma(3, size=len(owners))
        for round in range(_ROUNDS + 1):
            counts = (counts + 1e-9) * allowed
            weights = counts / np.bincount(heads, counts)[heads]
            counts = _count_variants(*trees, weights, round == _ROUNDS)
        return counts @ np.log(weights + TINY), counts

    restarts = min(_STEPS_OF_ALL_RESTARTS // (len(rules) + 1) + 1, _MAX_RESTARTS)
    _, counts = max((fitted() for _ in range(restarts)), key=lambda result: result[0])
    twins = hypothesis.fresh_names(hypothesis.bodies)
    split = {}
    for at in np.flatnonzero(counts):
        split[_variant(hypothesis.rules[owners[at]], variants[at], twins)] = counts[at]
    return Hypothesis.of(hypothesis.start, split).simplified()


def _mirrored(rule: str) -> str:
    return rule[0] + rule[:0:-1]


def _bits_of_head(symbols: list[str]) -> int:
    return sum(1 << at for at, symbol in enumerate(symbols) if symbol == symbols[0])


def _variant(rule: str, bits: int, twins: dict[str, str]) -> str:
    variant = ""
    for symbol in _mirrored(rule):
        if symbol in twins:
            bits, is_twin = divmod(bits, 2)
            symbol = twins[symbol] if is_twin else symbol
        variant += symbol
    return _mirrored(variant)


@kernel
def _count_variants(firsts: Longs, children: Longs, first_children: Longs, weights: Floats, best: bool) -> Floats:
    """The expected uses of each variant, or its uses where each step takes its `best`. A root is of the first kind.

    For each step of the trees, `firsts` is its rule's first variant, and `first_children` its place in `children`.
    """
    steps = len(firsts)
    inside, kinds, counts = np.zeros((steps, 2)), np.zeros((steps, 2)), np.zeros(len(weights))
    for visit in range(2 * steps):
        upwards = visit < steps
        step = steps - 1 - visit if upwards else visit - steps
        first, arity = first_children[step], first_children[step + 1] - first_children[step]
        if not upwards and kinds[step, 0] + kinds[step, 1] == 0:
            kinds[step, 0] = 1
        chosen, most = 0, 0.0
        for variant in range(2 << arity):
            share = weights[firsts[step] + variant]
            for at in range(arity):
                child = children[first + at]
                share *= inside[child, variant >> at + 1 & 1] / (inside[child, 0] + inside[child, 1])
            if upwards:
                inside[step, variant & 1] += share
                continue
            share *= kinds[step, variant & 1] / inside[step, variant & 1]
            if share > most:
                chosen, most = variant, share
            if not best:
                counts[firsts[step] + variant] += share
                for at in range(arity):
                    kinds[children[first + at], variant >> at + 1 & 1] += share
        if best and not upwards:
            counts[firsts[step] + chosen] += 1
            for at in range(arity):
                kinds[children[first + at], chosen >> at + 1 & 1] = 1
    return counts
