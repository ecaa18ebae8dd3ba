"""The operators of the search: chunking and merging as in Stolcke (1994), their inverses, and added rules.

A move takes a hypothesis and gives another, whose counts still describe derivations of the same examples; or None.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, unpack

NEW = "\uffff"
"""Stands for a fresh symbol until the move is made."""
ROOT = 0
"""The place of the start symbol above a whole sentence. Other places are positions in the hypothesis's text."""
_MAX_RULES_WRITTEN_OUT = 24


class Move(NamedTuple):
    edit: Callable[..., Hypothesis | None]
    arguments: tuple[Any, ...]

    def __call__(self, hypothesis: Hypothesis) -> Hypothesis | None:
        return self.edit(hypothesis, *self.arguments)


def add(hypothesis: Hypothesis, *rules: str) -> Hypothesis | None:
    """Add rules, and let them take over from those that they make needless."""
    added = [rule.replace(NEW, hypothesis.fresh) for rule in dict.fromkeys(rules)]
    counts = np.concatenate([hypothesis.counts, np.zeros(len(added))])
    wider = Hypothesis(hypothesis.start, hypothesis.rules + added, counts)
    return wider.absorbing(known=len(hypothesis.rules))


def chunk(hypothesis: Hypothesis, *definitions: str) -> Hypothesis | None:
    """Add rules for a symbol, and put that symbol wherever one of their bodies stands."""
    symbol = definitions[0][0]
    bodies = [rule[1:] for rule in definitions]
    added = [rule for rule in definitions if rule not in hypothesis.rules]
    for rule in hypothesis.rules:
        if any(body in rule for body in bodies) and rule not in definitions:
            reduced = rule[0] + _reduced(rule[1:], symbol, bodies)
            if reduced not in (rule, 2 * symbol):
                added.append(reduced)
    return add(hypothesis, *added)


def _reduced(form: str, symbol: str, bodies: list[str]) -> str:
    """Recursive bodies go first, and work outwards from the base case, so that a whole list becomes one symbol."""
    bodies = sorted(bodies, key=lambda body: (symbol not in body, -len(body)))
    partition = str.rpartition if bodies[0].endswith(symbol) else str.partition
    while present := [body for body in bodies if body in form]:
        before, _, after = partition(form, present[0])
        form = before + symbol + after
    return form


def merge(hypothesis: Hypothesis, kept: str, dropped: str) -> Hypothesis | None:
    if kept not in hypothesis.bodies or dropped not in hypothesis.bodies:
        return None
    return hypothesis.renamed({dropped: kept}).absorbing()


def inline(hypothesis: Hypothesis, symbol: str) -> Hypothesis | None:
    bodies = hypothesis.bodies.get(symbol)
    if not bodies or symbol in "".join(bodies):
        return None
    users = (rule for rule in hypothesis.rules if symbol in rule[1:])
    if sum(len(bodies) ** rule.count(symbol) for rule in users) > _MAX_RULES_WRITTEN_OUT:
        return None
    return hypothesis.inlined(symbol).absorbing()


def shift(hypothesis: Hypothesis, symbol: str, outwards: bool, way: int) -> Hypothesis | None:
    """Move a symbol that begins all of a nonterminal's bodies out to its uses, or one before all its uses in.

    With a `way` of -1 it is the symbol at the end. The language stays the same.
    """
    rules = [(rule[0], rule[1:][::way]) for rule in hypothesis.rules]
    shared = _openings(rules, symbol) if outwards else _forerunners(rules, symbol)
    if len(shared) != 1 or shared & {"", symbol}:
        return None
    moved = shared.pop()
    shifted = []
    for head, body in rules:
        own = moved if head == symbol else ""
        if outwards:
            body = body.replace(symbol, moved + symbol).removeprefix(own)
        else:
            body = (own + body).replace(moved + symbol, symbol)
        shifted.append(head + body[::way])
    return Hypothesis(hypothesis.start, shifted, hypothesis.counts).absorbing()


def _openings(rules: list[tuple[str, str]], symbol: str) -> set[str]:
    # A body that begins with its own head begins with the shared symbol by recursion.
    bodies = (body for head, body in rules if head == symbol != body[0])
    return {body[0] if len(body) > 1 else "" for body in bodies}


def _forerunners(rules: list[tuple[str, str]], symbol: str) -> set[str]:
    found = set()
    for head, body in rules:
        for at, used in enumerate(body):
            if used == symbol and (at or head != symbol):
                found.add(body[at - 1 : at])
    return found


def narrow(hypothesis: Hypothesis, places: frozenset[int], subset: frozenset[int], passing: float) -> Hypothesis:
    """Split a symbol: give a subset of its rules to a fresh one, and use that at some places.

    The old symbol keeps the subset through a unit rule, which the examples use `passing` times.
    """
    symbol, fresh = hypothesis.rules[min(subset)][0], hypothesis.fresh
    rules = with_symbols(hypothesis, dict.fromkeys(places, fresh))
    for index in subset:
        rules[index] = fresh + rules[index][1:]
    narrowed = Hypothesis(hypothesis.start, [*rules, symbol + fresh], np.append(hypothesis.counts, passing))
    if ROOT in places:
        narrowed = narrowed.renamed({symbol: fresh, fresh: symbol})
    return narrowed.simplified()


def with_symbols(hypothesis: Hypothesis, symbols: dict[int, str]) -> list[str]:
    """The rules, with other symbols at those places."""
    text = hypothesis.text.copy()
    for place, symbol in symbols.items():
        if place != ROOT:
            text[place] = ord(symbol)
    return unpack(text)
