"""One measure for grammars that different methods found: the bits for the grammar, and for the examples given it."""

import functools
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.model.tree import Tree

_SYMBOL_BITS = 4
_MAX_MEASURED = 300


def description_length(grammar: Grammar[Any], sentences: Sequence[Sentence]) -> float:
    """Infinite if a sentence is rejected. A class's token is one of those in the sentences that the class matches."""
    some = sentences[:: len(sentences) // _MAX_MEASURED + 1]
    tokens = Counter(token for sentence in some for token in sentence)
    rules: dict[tuple[str, int], list[GrammaticalRule]] = defaultdict(list)
    for rule in grammar.rules:
        rules[rule.left.name, len(rule.tail)].append(rule)

    @functools.cache
    def choices(terminal: Terminal) -> int:
        return sum(count for token, count in tokens.items() if terminal.matches(token))

    def price(symbol: Symbol, child: Tree | str) -> float:
        if isinstance(child, Tree):
            return math.inf if isinstance(symbol, Terminal) or symbol.name != child.label else 0
        fits = isinstance(symbol, Terminal) and symbol.matches(child)
        return math.log2(choices(symbol) / tokens[child]) if fits else math.inf

    bits, uses = float(_SYMBOL_BITS * (grammar.size + len(grammar.rules))), Counter[GrammaticalRule]()
    pending = [parse.tree for parse in grammar.parse_many(some)]
    while pending:
        if (node := pending.pop()) is None:
            return math.inf
        prices = {rule: sum(map(price, rule.tail, node.children)) for rule in rules[node.label, len(node.children)]}
        uses[rule := min(prices, key=prices.__getitem__)] += 1
        bits += prices[rule]
        pending += [child for child in node.children if isinstance(child, Tree)]
    heads = Counter(rule.left for rule in uses.elements())
    return bits + sum(count * math.log2(heads[rule.left] / count) for rule, count in uses.items())
