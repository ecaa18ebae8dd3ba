"""Rewrites rules, and keeps their language: lists that parse in one way, and a symbol for each repeated part."""

from collections import Counter

from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.scoring.punctuation import Punctuation

_MAX_RULES = 400
_LONGEST_RULE = 40
_LEAST_SAVING = 3


def factored(hypothesis: Hypothesis, punctuation: Punctuation) -> Hypothesis:
    if len(hypothesis.rules) > _MAX_RULES:
        return hypothesis
    for symbol in sorted(hypothesis.bodies):
        hypothesis = _as_list(hypothesis, symbol)
    while part := _repeated_part(hypothesis, punctuation):
        fresh = hypothesis.fresh
        counts = {rule[0] + rule[1:].replace(part, fresh): count for rule, count in hypothesis.items()}
        hypothesis = Hypothesis.of(hypothesis.start, counts | {fresh + part: 1})
    return hypothesis


def _as_list(hypothesis: Hypothesis, symbol: str) -> Hypothesis:
    """`A -> A ',' A | x` becomes `A -> B | A ',' B` with `B -> x`."""
    bodies, item = hypothesis.bodies[symbol], hypothesis.fresh
    joins = [body for body in bodies if len(body) > 1 and body[0] == symbol == body[-1]]
    if not joins:
        return hypothesis
    counts = {rule: count for rule, count in hypothesis.items() if rule[0] != symbol}
    counts[symbol + item] = 1
    for body in bodies:
        if body[-1] == symbol:
            ended = body[:-1] + item
            counts[symbol + ended if body in joins else item + ended] = 1
        elif body[0] == symbol:  # a prefix or suffix of any part of the list applies just as well to one item
            counts[item + item + body[1:]] = 1
        else:
            counts[item + body] = 1
    listed = Hypothesis.of(hypothesis.start, counts)
    only, *others = listed.bodies[item]
    return listed if others or len(only) > 1 else listed.inlined(item)


def _repeated_part(hypothesis: Hypothesis, punctuation: Punctuation) -> str | None:
    bodies = [rule[1:] for rule in hypothesis.rules if len(rule) < _LONGEST_RULE]
    everything = "\0".join(bodies)
    counts = Counter[str]()
    for body in bodies:
        for start in range(len(body)):
            counts.update(body[start:end] for end in range(start + 2, len(body) + 1))

    def saving(part: str) -> int:
        return (everything.count(part) - 1) * (len(part) - 1) - 1

    parts = [part for part, count in counts.items() if count > 1 and saving(part) >= _LEAST_SAVING]
    return max(filter(punctuation.is_balanced, parts), key=saving, default=None)
