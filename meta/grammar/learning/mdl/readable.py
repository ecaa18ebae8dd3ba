"""Turns a draft into the grammar that a person would have written, with the same language."""

from collections import Counter
from typing import Any

import numpy as np

from meta.grammar.learning.mdl.alphabet import Alphabet
from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.learning.mdl.names import names
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol

_MAX_RULES_POLISHED = 400
_LEAST_SAVING = 3


def polished(draft: Draft, examples: Examples) -> Draft:
    """Lists that parse in one way, and a symbol for each long part that several rules repeat."""
    if len(draft.rules) > _MAX_RULES_POLISHED:
        return draft
    for symbol in sorted(draft.bodies):
        draft = _as_list(draft, symbol)
    while part := _repeated_part(draft, examples):
        counts = {rule[0] + rule[1:].replace(part, draft.spare): count for rule, count in draft.items()}
        draft = Draft.of(draft.start, counts | {draft.spare + part: 1})
    return draft


def _as_list(draft: Draft, symbol: str) -> Draft:
    """`A -> A ',' A | x` becomes `A -> B | A ',' B` with `B -> x`."""
    bodies, item = draft.bodies[symbol], draft.spare
    joins = [body for body in bodies if len(body) > 1 and body[0] == symbol == body[-1]]
    if not joins:
        return draft
    counts = {rule: count for rule, count in draft.items() if rule[0] != symbol} | {symbol + item: 1}
    for body in bodies:
        if body in joins:
            counts[symbol + body[:-1] + item] = 1
        else:  # a prefix or suffix that applied to any part of the list applies just as well to one item
            inner = body[1:] if body[0] == symbol else body
            inner = inner[:-1] + item if inner[-1] == symbol else inner
            counts[item + item * (body[0] == symbol) + inner] = 1
    listed = Draft.of(draft.start, counts)
    only, *others = listed.bodies[item]
    return listed if others or len(only) > 1 else listed.inlined(item)


def _repeated_part(draft: Draft, examples: Examples) -> str | None:
    depths = dict(enumerate(examples.depths.tolist()))
    bodies = [rule[1:] for rule in draft.rules if len(rule) < 40]
    parts = Counter(body[a:b] for body in bodies for a in range(len(body)) for b in range(a + 2, len(body) + 1))
    everything = "\0".join(bodies)

    def saving(part: str) -> int:
        return (everything.count(part) - 1) * (len(part) - 1) - 1

    def is_phrase(part: str) -> bool:
        levels = np.cumsum([depths.get(ord(symbol), 0) for symbol in part])
        return bool(levels[-1] == 0 and levels.min() >= 0)

    best = max((part for part, count in parts.items() if count > 1 and is_phrase(part)), key=saving, default=None)
    return best if best and saving(best) >= _LEAST_SAVING else None


def written(
    draft: Draft, alphabet: Alphabet, accepts_empty: bool, earlier: Grammar[Any] | None
) -> dict[str, ProductionRule]:
    """The draft's rules with names, the start's first and each symbol's after its first use.

    `earlier` lends its names.
    """
    bodies = _with_empty_sentence(draft) if accepts_empty else draft.bodies
    bodies = {head: sorted(own, key=lambda body: (head in body, len(body), body)) for head, own in bodies.items()}
    order, pending = {}, [draft.start]
    while pending:
        if (head := pending.pop()) not in order:
            order[head] = bodies[head]
            pending += [symbol for symbol in "".join(bodies[head])[::-1] if symbol in bodies]
    named = names(order, alphabet, earlier)

    def symbol(code: str) -> Symbol:
        return NonTerminal(named[code]) if code in named else alphabet.terminal(code)

    return {head + body: ProductionRule(symbol(head), map(symbol, body)) for head in order for body in order[head]}


def _with_empty_sentence(draft: Draft) -> dict[str, list[str]]:
    """If an empty start symbol inside rules adds nothing to the language, it saves the rules that it stands for."""
    start = draft.start
    shortened = {rule[:at] + rule[at + 1 :] for rule in draft.rules for at in range(1, len(rule)) if rule[at] == start}

    def is_derived(rule: str) -> bool:
        ones = np.ones(len(draft.rules) + 1)
        with_rule = Draft(start, [rule, *draft.rules], ones).absorbing() if len(rule) > 1 else None
        return with_rule is not None and with_rule.counts[0] == 0

    if all(rule == start or is_derived(rule) for rule in shortened):
        kept = [rule for rule in draft.rules if rule not in shortened]
        return Draft.of(start, dict.fromkeys([*kept, start], 1)).bodies
    inner = draft.renamed({start: draft.spare})
    return inner.bodies | {start: ["", draft.spare]}
