"""From a hypothesis, or any learner's rules, to rules with names, in the order in which a person would write them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.presentation.factoring import factored
from meta.grammar.learning.presentation.names import names
from meta.grammar.learning.scoring.punctuation import Punctuation
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol


def presented(grammar: Grammar[Any]) -> Grammar[Any]:
    """A grammar of the same language that is simplified, factored and named."""
    alphabet = Alphabet(grammar.terminals)
    hypothesis = alphabet.hypothesis(grammar).simplified()
    if not hypothesis.rules:
        return grammar
    bodies = [rule[1:] for rule in hypothesis.rules]
    words = ["".join(symbol for symbol in body if symbol < alphabet.start) for body in bodies]
    hypothesis = factored(hypothesis, Punctuation.of(words, alphabet.names))
    rules = named_rules(hypothesis, alphabet, grammar.accepts([]))
    return Grammar(rules.values(), tokenizer=grammar.tokenizer)


def named_rules(
    hypothesis: Hypothesis, alphabet: Alphabet, accepts_empty: bool, earlier: Grammar[Any] | None = None
) -> dict[str, ProductionRule]:
    """For each rule of the hypothesis, that of the grammar. `earlier` lends its names."""
    bodies = _with_empty_sentence(hypothesis) if accepts_empty else hypothesis.bodies
    bodies = _in_order(bodies, hypothesis.start)
    symbols: dict[str, Symbol] = {code: terminal for terminal, code in alphabet.codes.items()}
    symbols |= {code: NonTerminal(name) for code, name in names(bodies, alphabet, earlier).items()}
    return {
        head + body: ProductionRule(symbols[head], [symbols[code] for code in body])
        for head, own in bodies.items()
        for body in own
    }


def _in_order(bodies: Mapping[str, list[str]], start: str) -> dict[str, list[str]]:
    """Each symbol after its first use; its short bodies first, and its recursions last."""
    order: dict[str, list[str]] = {}
    pending = [start]
    while pending:
        head = pending.pop()
        if head in bodies and head not in order:
            order[head] = sorted(bodies[head], key=lambda body: (head in body, len(body), body))
            pending += reversed("".join(order[head]))
    return order


def _with_empty_sentence(hypothesis: Hypothesis) -> dict[str, list[str]]:
    """If an empty start symbol inside rules adds nothing to the language, it saves the rules that it stands for."""
    start, rules = hypothesis.start, hypothesis.rules
    shortened = {rule[:at] + rule[at + 1 :] for rule in rules for at in range(1, len(rule)) if rule[at] == start}

    def is_derived(rule: str) -> bool:
        if len(rule) == 1:
            return rule == start
        with_rule = Hypothesis(start, [rule, *rules], np.ones(len(rules) + 1)).absorbing()
        return with_rule is not None and with_rule.counts[0] == 0

    if all(map(is_derived, shortened)):
        kept = [rule for rule in rules if rule not in shortened]
        return Hypothesis.of(start, dict.fromkeys([*kept, start], 1)).bodies
    inner = hypothesis.renamed({start: hypothesis.fresh})
    return inner.bodies | {start: ["", hypothesis.fresh]}
