"""Two kinds of every symbol, told apart by EM on the examples' trees, after Petrov and others (2006).

Agreement passes through several symbols, and splitting any one of them alone gains nothing.
"""

import itertools
import random

import numpy as np

from meta.core.kernels import kernel
from meta.grammar.learning.mdl.chart import Floats, Longs
from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.learning.mdl.examples import Examples

_MAX_NONTERMINALS_IN_A_RULE = 7
_MAX_RULES = 150
_ROUNDS = 40
_MAX_RESTARTS = 5
_STEPS_OF_ALL_RESTARTS = 25_000


def split_in_two(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """With the variants of each rule that the examples use.

    A variant is a number with a bit for the kind of each nonterminal: the head's, then the body's from right to left.
    """
    symbols = [[symbol for symbol in rule[0] + rule[:0:-1] if symbol >= draft.start] for rule in draft.rules]
    sizes = np.array(list(map(len, symbols)))
    if len(sizes) > _MAX_RULES or sizes.max() > _MAX_NONTERMINALS_IN_A_RULE:
        return draft
    owners, firsts = np.repeat(np.arange(len(sizes)), 1 << sizes), np.append(0, np.cumsum(1 << sizes))
    variants = np.arange(len(owners)) - firsts[owners]
    heads = 2 * np.array([ord(own[0]) for own in symbols])[owners] + variants % 2
    recursive = np.array([sum(1 << at for at, symbol in enumerate(own) if symbol == own[0]) for own in symbols])[owners]
    # A recursion mostly keeps its kind. Otherwise the kinds are spent on how deep it goes.
    allowed = (variants & recursive == recursive * (variants % 2)) | (chance.random() < 0.2)

    rules, places = draft.derive(examples.positive_text).steps.T.astype(np.int64)
    trees = firsts[rules], np.flatnonzero(places), np.append(0, np.cumsum(sizes[rules] - 1))
    generator = np.random.default_rng(chance.getrandbits(32))

    def fitted() -> tuple[float, Floats]:
        counts = (draft.counts / (1 << sizes))[owners] * generator.gamma(3, size=len(owners))
        for round in range(_ROUNDS + 1):
            counts = (counts + 1e-9) * allowed
            weights = counts / np.bincount(heads, counts)[heads]
            counts = _count_variants(*trees, weights, round == _ROUNDS)
        return counts @ np.log(weights + 1e-300), counts

    restarts = min(_STEPS_OF_ALL_RESTARTS // (len(rules) + 1) + 1, _MAX_RESTARTS)
    _, counts = max((fitted() for _ in range(restarts)), key=lambda result: result[0])
    twins = dict(zip(draft.bodies, draft.spare_symbols(), strict=False))
    split = {_variant(draft.rules[owners[at]], variants[at], twins): counts[at] for at in np.flatnonzero(counts)}
    return Draft.of(draft.start, split).tidied()


def _variant(rule: str, number: int, twins: dict[str, str]) -> str:
    bits = (number >> at & 1 for at in itertools.count())
    head, *body = (twins[symbol] if symbol in twins and next(bits) else symbol for symbol in rule[0] + rule[:0:-1])
    return head + "".join(reversed(body))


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
