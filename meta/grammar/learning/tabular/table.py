"""The tabular representation (Sakakibara 2005), and its two pre-reductions (thesis, Figures 5.7 and 5.8).

`X{s}_{i}_{j}_{k}` stands for the j tokens from position i of sentence s, split after the first k of them.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeAlias

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule, ProductionRule
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal

_Place: TypeAlias = tuple[int, int, int]
"""A start, a width and a split."""


def primitive_grammar(sample: Sample) -> Grammar[ProductionRule]:
    """The grammar of every binary tree of every positive sentence that crosses none of its brackets."""
    rules, starts = [], []
    for number, sentence in enumerate(_distinct(sample.positive), 1):
        names: dict[_Place, NonTerminal] = {}
        for head, tail in _rules(sentence):
            start, width, split = head
            if head not in names:
                names[head] = NonTerminal(f"X{number}_{start + 1}_{width}_{split}")
                if width == len(sentence):
                    starts.append(names[head])
            symbols: list[Symbol] = [Terminal(sentence[start])] if width == 1 else [names[part] for part in tail]
            rules.append(ProductionRule(names[head], symbols))
    return Grammar(rules, starts, tokenizer=sample.tokenizer)


def has_more_rules(sample: Sample, limit: int) -> bool:
    """Whether the primitive grammar would exceed the limit. Finding out takes no longer than reaching the limit."""
    rules = itertools.chain.from_iterable(map(_rules, _distinct(sample.positive)))
    return next(itertools.islice(rules, limit, None), None) is not None


def _distinct(sentences: Iterable[Sentence]) -> list[Sentence]:
    """A sentence that is given twice keeps the brackets of the version that has most."""
    found: dict[Sentence, Sentence] = {}
    for sentence in sentences:
        found[sentence] = max(found.get(sentence, sentence), sentence, key=lambda version: len(version.brackets))
    return list(found.values())


def _rules(sentence: Sentence) -> Iterator[tuple[_Place, tuple[_Place, ...]]]:
    """Heads and tails, from the narrowest. The tail of a single token is empty."""
    if not sentence:
        yield (0, 0, 0), ()
    places = {(start, start + 1): [(start, 1, 1)] for start in range(len(sentence))}
    yield from ((place, ()) for (place,) in places.values())
    for width in range(2, len(sentence) + 1):
        for start in range(len(sentence) - width + 1):
            end = start + width
            if any(start < low < end < high or low < start < high < end for low, high in sentence.brackets):
                continue
            for middle in range(start + 1, end):
                if (start, middle) in places and (middle, end) in places:
                    head = start, width, middle - start
                    places.setdefault((start, end), []).append(head)
                    yield from ((head, tail) for tail in itertools.product(places[start, middle], places[middle, end]))


def merge_terminal_heads(grammar: Grammar[Any]) -> Grammar[ProductionRule]:
    """The first pre-reduction: nonterminals that rewrite to the same terminal become one."""
    return _merged(grammar, lambda rule: len(rule.tail) == 1 and isinstance(rule.tail[0], Terminal))


def merge_equal_tails(grammar: Grammar[Any]) -> Grammar[ProductionRule]:
    """The second pre-reduction: nonterminals that rewrite to the same two symbols become one, until none are left.

    Both steps keep the language of a primitive grammar, whose symbols derive one string each. Others' may grow.
    """
    while True:
        merged = _merged(grammar, lambda rule: len(rule.tail) > 1)
        if len(merged.nonterminals) == len(grammar.nonterminals):
            return merged
        grammar = merged


def _merged(grammar: Grammar[Any], counts: Callable[[GrammaticalRule], bool]) -> Grammar[ProductionRule]:
    joined: dict[Symbol, Symbol] = {}

    def name(symbol: Any) -> Any:
        while symbol in joined:
            symbol = joined[symbol]
        return symbol

    owners: dict[tuple[Symbol, ...], Symbol] = {}
    for rule in filter(counts, grammar.rules):
        head, owner = name(rule.left), name(owners.setdefault(tuple(map(name, rule.tail)), rule.left))
        if head != owner:
            joined[head] = owner
    renamed = dict.fromkeys((name(rule.left), tuple(map(name, rule.tail))) for rule in grammar.rules)
    rules = [ProductionRule(head, tail) for head, tail in renamed]
    return Grammar(rules, map(name, grammar.starts), tokenizer=grammar.tokenizer)
