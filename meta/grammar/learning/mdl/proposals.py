"""Which `moves` are worth trying. Pairs of rules are aligned as in alignment-based learning (van Zaanen 2000)."""

import itertools
import math
import random
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import TypeAlias

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from meta.grammar.learning.hypotheses import chart
from meta.grammar.learning.hypotheses.hypothesis import Derivations, Hypothesis, unpack
from meta.grammar.learning.mdl import moves
from meta.grammar.learning.mdl.moves import NEW, Move

Promising: TypeAlias = dict[Move, float]
"""Moves, each with about how many symbols it may save."""
Usage: TypeAlias = dict[int, dict[int, int]]
"""For each place where a nonterminal stands, how often each of its rules rewrites it there."""

_MAX_RULES_COMPARED = 70
_MAX_ALTERNATIONS = 150
_JITTER = 0.3
_TIE_BREAKERS = 31


def generalisations(hypothesis: Hypothesis, rng: random.Random) -> list[list[Move]]:
    """Moves that may shorten the hypothesis, by kind, the most promising of each kind first."""

    def ranked(kind: Promising) -> list[Move]:
        return sorted(kind, key=lambda move: -kind[move] * (1 + _JITTER * rng.random()))

    kinds = replacements(hypothesis, rng), alternations(hypothesis), merges(hypothesis), reductions(hypothesis)
    return [*map(ranked, kinds), inlinings(hypothesis) + shifts(hypothesis)]


def inlinings(hypothesis: Hypothesis) -> list[Move]:
    return [Move(moves.inline, (symbol,)) for symbol in hypothesis.inner_symbols]


def shifts(hypothesis: Hypothesis) -> list[Move]:
    options = itertools.product(hypothesis.inner_symbols, (True, False), (1, -1))
    return [Move(moves.shift, option) for option in options]


def replacements(hypothesis: Hypothesis, rng: random.Random) -> Promising:
    """Rules with which the others would derive some rule."""
    noise = np.array([rng.random() for _ in range(_TIE_BREAKERS)])
    proposed, replaced = chart.replacements(hypothesis.text, ord(hypothesis.start), noise)
    saved = Counter[str]()
    for rule, index in dict.fromkeys(zip(unpack(proposed), replaced.tolist(), strict=True)):
        saved[rule] += len(hypothesis.rules[index])
    for rule in hypothesis.rules:
        del saved[rule]
    return {Move(moves.add, (rule,)): size - len(rule) + 0.5 for rule, size in saved.items()}


def reductions(hypothesis: Hypothesis) -> Promising:
    """A rule's head may take the place of its body in other rules."""
    everything = "\0".join(rule[1:] for rule in hypothesis.rules)
    found = {}
    for rule in hypothesis.rules:
        if uses := everything.count(rule[1:]) - 1:
            found[Move(moves.chunk, (rule,))] = uses * (len(rule) - 1.5)
    return found


def merges(hypothesis: Hypothesis) -> Promising:
    """Symbols are alike if they share bodies or neighbours, or one rewrites to the other."""
    traits = {symbol: {symbol, *bodies} for symbol, bodies in hypothesis.bodies.items()}
    for rule in hypothesis.rules:
        for at, symbol in enumerate(rule[1:], 1):
            if symbol in traits:
                traits[symbol].add("\0" + rule[at - 1])
                traits[symbol].add(rule[at + 1 : at + 2] + "\0")
    pairs = itertools.combinations(sorted(traits), 2)
    return {Move(moves.merge, (a, b)): len(traits[a] & traits[b]) + 0.5 for a, b in pairs}


def alternations(hypothesis: Hypothesis) -> Promising:
    """Two bodies of one head that differ in the middle suggest a symbol for the two middles."""
    saved = Counter[tuple[str, str]]()
    frames = defaultdict(list)
    for head, bodies in hypothesis.bodies.items():
        shortest = sorted(bodies, key=len)[:_MAX_RULES_COMPARED]
        for short, long in itertools.combinations(shortest, 2):
            if short[0] != long[0] and short[-1] != long[-1]:
                continue
            for before, after in _shared_ends(short, long):
                one = short[before : len(short) - after]
                other = long[before : len(long) - after]
                frame = head + short[:before] + NEW + short[len(short) - after :]
                for pair in _definitions(one, other):
                    saved[pair] += before + after + (len(one) if NEW in pair[1] else 0)
                    frames[pair].append(frame)
    found = {}
    for pair, size in saved.most_common(_MAX_ALTERNATIONS):
        definitions = NEW + pair[0], NEW + pair[1]
        everywhere = Move(moves.chunk, definitions)
        where_seen = Move(moves.add, (*definitions, *frames[pair]))
        found[everywhere] = found[where_seen] = size / len(pair[1])
    return found


def _shared_ends(short: str, long: str) -> set[tuple[int, int]]:
    """Lengths of a shared beginning and end that leave some of the shorter body between them."""
    before = Prefix.similarity(short, long)
    after = Postfix.similarity(short, long)
    if before + after < len(short):
        return {(before, after)}
    # The longer body is the shorter with something put in. That may belong with what is on either side of it.
    extra = len(long) - len(short)
    widths = {1, 2, extra - 1, extra} - {0}
    tail = len(short) - after
    starts = {before - width for width in widths} | {before - 1, before, tail, tail - 1}
    ends = {(at, len(short) - at - width) for width in widths for at in starts}
    return {(left, right) for left, right in ends if 0 <= left <= before and 0 <= right <= after and left + right}


def _definitions(one: str, other: str) -> Iterator[tuple[str, str]]:
    """The two bodies of a symbol that derives both strings: themselves, or the one and a recursion around it."""
    yield (one, other) if (len(one), one) < (len(other), other) else (other, one)
    for at in dict.fromkeys((other.find(one), other.rfind(one))):
        if at >= 0:
            yield one, other[:at] + NEW + other[at + len(one) :]


def usage(hypothesis: Hypothesis, derivations: Derivations) -> dict[str, Usage]:
    rules = hypothesis.rules
    codes = derivations.steps.astype(np.int64) @ [1, len(rules)]
    distinct, counts = np.unique(codes, return_counts=True)
    table: dict[str, Usage] = defaultdict(lambda: defaultdict(dict))
    for code, count in zip(distinct.tolist(), counts.tolist(), strict=True):
        place, rule = divmod(code, len(rules))
        table[rules[rule][0]][place][rule] = count
    return table


def narrowings(hypothesis: Hypothesis, derivations: Derivations) -> list[tuple[Hashable, Move]]:
    """Where a symbol never uses some of its rules, it may stand for less there. The most telling come first.

    Each move comes with a name that outlasts changes to other rules.
    """
    tables = usage(hypothesis, derivations).values()
    found = [entry for places in tables for entry in _narrowings(hypothesis, places)]
    found.sort(key=lambda entry: -entry[0])
    return [(name, move) for _, name, move in found]


def _narrowings(hypothesis: Hypothesis, places: Usage) -> Iterator[tuple[float, Hashable, Move]]:
    counts = hypothesis.counts.tolist()
    every = frozenset().union(*places.values())
    totals = {place: sum(used.values()) for place, used in places.items()}
    busiest = sorted(places, key=totals.__getitem__, reverse=True)
    subsets = [frozenset(used) for used in places.values()]
    subsets += [every - {rule} for rule in sorted(every)]
    for subset in dict.fromkeys(subsets):
        inside = [place for place in busiest if places[place].keys() <= subset]
        if not inside or subset == every:
            continue
        name = frozenset(hypothesis.rules[rule] for rule in subset)
        within = sum(counts[rule] for rule in subset)
        surprise = math.log(sum(totals.values()) / within)
        new_rules = min(len(subset), 2)
        # A place that is seldom used may avoid the other rules by chance, so those are taken last.
        for count in sorted({1, (len(inside) + 1) // 2, len(inside)}):
            chosen = frozenset(inside[:count])
            uses = sum(totals[place] for place in chosen)
            yield uses * surprise / new_rules, (name, count), Move(moves.narrow, (chosen, subset, within - uses))
