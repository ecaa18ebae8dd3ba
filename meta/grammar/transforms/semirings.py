"""Sums over the derivations that read no token: chains of unit rules, and trees of the empty sentence.

Cycles make these sums infinite series, so they are solved once for a grammar, in whichever semiring is asked for.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, TypeAlias, TypeVar

Node = TypeVar("Node", bound=Hashable)
WeightedRule: TypeAlias = tuple[Node, Sequence[Node], float]
"""A head, a tail of at most two symbols, and a weight."""

_MAX_NEWTON_STEPS = 1000


class Semiring(NamedTuple):
    plus: Callable[[float, float], float]
    times: Callable[[float, float], float]
    star: Callable[[float], float]
    """The weight of going round a cycle any number of times."""
    zero: float
    one: float


def log(probability: float) -> float:
    return math.log(probability) if probability > 0 else -math.inf


def _log_add(a: float, b: float) -> float:
    high, low = (a, b) if a > b else (b, a)
    return high if low == -math.inf else high + math.log1p(math.exp(low - high))


def _log_star(weight: float) -> float:
    # A cycle that is certain leaves no probability for the way out of it, so any finite factor will do.
    return -math.log(-math.expm1(weight)) if weight < 0 else 0.0


def _or_endless(operation: Callable[[float, float], float]) -> Callable[[float, float], float]:
    # An integer beyond the range of floats cannot meet infinity in plain arithmetic.
    return lambda a, b: math.inf if math.inf in (a, b) else operation(a, b)


COUNT = Semiring(_or_endless(operator.add), _or_endless(operator.mul), lambda _: math.inf, zero=0, one=1)
"""Numbers of derivations: exact integers, or infinity."""
BEST = Semiring(max, operator.add, lambda _: 0.0, zero=-math.inf, one=0.0)
"""The logarithm of the greatest probability."""
TOTAL = Semiring(_log_add, operator.add, _log_star, zero=-math.inf, one=0.0)
"""The logarithm of the sum of probabilities."""


def closure(edges: Iterable[tuple[Node, Node, float]], ring: Semiring) -> dict[Node, dict[Node, float]]:
    """`result[a][b]` sums the paths of one or more edges from a to b (Kleene's algorithm, on a sparse graph)."""
    plus, times = ring.plus, ring.times
    paths: dict[Node, dict[Node, float]] = defaultdict(dict)
    sources: dict[Node, dict[Node, None]] = defaultdict(dict)
    for source, target, weight in edges:
        paths[source][target] = plus(paths[source].get(target, ring.zero), weight)
        sources[target][source] = None
    for middle in list(paths):
        loop = ring.star(paths[middle][middle]) if middle in paths[middle] else ring.one
        onward = [(target, times(loop, weight)) for target, weight in paths[middle].items()]
        for source in list(sources[middle]):
            row = paths[source]
            before = row[middle]
            for target, after in onward:
                if target in row:
                    row[target] = plus(row[target], times(before, after))
                else:
                    row[target] = times(before, after)
                    sources[target][source] = None
    return dict(paths)


def unit_chains(
    rules: Iterable[WeightedRule[Node]], empty: dict[Node, float], ring: Semiring
) -> dict[Node, dict[Node, float]]:
    """`result[b][a]` sums the ways in which a derives b alone, all its siblings being empty."""
    edges = []
    for head, tail, weight in rules:
        if len(tail) == 1:
            edges.append((tail[0], head, weight))
        elif tail:
            edges += [
                (kept, head, ring.times(weight, empty[lost])) for kept, lost in (tail, tail[::-1]) if lost in empty
            ]
    return closure(edges, ring)


def empty_weights(rules: Sequence[WeightedRule[Node]], ring: Semiring) -> dict[Node, float]:
    """For each symbol that derives the empty sentence, the sum over those derivations.

    Newton's method, since plain iteration crawls on `S -> S S [0.5] | [0.5]`. The equations are quadratic, so what
    a step leaves over is the product of its own gains, and no subtraction is needed.
    """
    nullable = derivable((head, tail) for head, tail, _ in rules)
    rules = [rule for rule in rules if nullable.issuperset(rule[1])]
    empty: dict[Node, float] = {}
    rest = [(head, weight) for head, tail, weight in rules if not tail]
    for _ in range(_MAX_NEWTON_STEPS):
        chains = unit_chains(rules, empty, ring)
        gains: dict[Node, float] = {}
        for symbol, weight in rest:
            for head, chain in [(symbol, ring.one), *chains.get(symbol, {}).items()]:
                gains[head] = ring.plus(gains.get(head, ring.zero), ring.times(chain, weight))
        grown = empty | {symbol: ring.plus(empty.get(symbol, ring.zero), gain) for symbol, gain in gains.items()}
        if grown == empty:
            break
        empty = grown
        rest = [
            (head, ring.times(weight, ring.times(gains[tail[0]], gains[tail[1]])))
            for head, tail, weight in rules
            if len(tail) == 2 and tail[0] in gains and tail[1] in gains
        ]
    return empty


def derivable(rules: Iterable[tuple[Node, Sequence[Node]]]) -> set[Node]:
    """The heads that can be rewritten until no symbol is left, in linear time."""
    heads, missing, ready = [], [], []
    needed_by: dict[Node, list[int]] = defaultdict(list)
    for number, (head, tail) in enumerate(rules):
        heads.append(head)
        missing.append(len(tail))
        for symbol in tail:
            needed_by[symbol].append(number)
        if not tail:
            ready.append(head)
    found = set()
    for symbol in ready:
        if symbol not in found:
            found.add(symbol)
            for number in needed_by[symbol]:
                missing[number] -= 1
                if not missing[number]:
                    ready.append(heads[number])
    return found


def openers(symbols: Iterable[Node], nullable: Container[Node]) -> Iterator[Node]:
    """Those of the symbols that can be the first to yield a token."""
    for symbol in symbols:
        yield symbol
        if symbol not in nullable:
            return
