"""How long generated sentences should be."""

from typing import Any

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sample import Sample
from meta.grammar.model.symbols import Terminal

_MAX_LENGTHS = 200
_NESTED_LENGTH = 100
_OPENING_BRACKETS = set(map(Terminal, "([{<"))


def usual_lengths(grammar: Grammar[Any], sample: Sample) -> list[int]:
    """How many tokens generated sentences should have. Where brackets nest, short examples are no measure of that."""
    some = sample.positive[:: len(sample.positive) // _MAX_LENGTHS + 1]
    lengths = sorted(len(grammar.sentence(sentence.text)) for sentence in some)
    if lengths[-1] < _NESTED_LENGTH // 3 and _nests(grammar):
        lengths += [lengths[-1] + at * _NESTED_LENGTH // (2 * len(some)) for at in range(2 * len(some))]
    return lengths


def _nests(grammar: Grammar[Any]) -> bool:
    """Whether a rule with a bracket can come within itself."""
    for rule in grammar.rules:
        within = set(rule.tail) if _OPENING_BRACKETS.intersection(rule.tail) else set()
        while more := {symbol for other in grammar.rules if other.left in within for symbol in other.tail} - within:
            within |= more
        if rule.left in within:
            return True
    return False
