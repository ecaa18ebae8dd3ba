"""A plain two-part code (Rissanen 1978), by which `auto` compares the grammars of any learners, in bits."""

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

    def cost(symbol: Symbol, child: Tree | str) -> float:
        if not isinstance(symbol, Terminal):
            return 0 if isinstance(child, Tree) and child.label == symbol.name else math.inf
        if isinstance(child, Tree) or not symbol.matches(child):
            return math.inf
        return math.log2(choices(symbol) / tokens[child])

    bits = float(_SYMBOL_BITS * (grammar.size + len(grammar.rules)))
    uses = Counter[GrammaticalRule]()
    pending = [parse.tree for parse in grammar.parse_many(some)]
    while pending:
        node = pending.pop()
        if node is None:
            return math.inf
        alike = rules[node.label, len(node.children)]
        costs = {rule: sum(map(cost, rule.tail, node.children)) for rule in alike}
        cheapest = min(costs, key=costs.__getitem__)
        uses[cheapest] += 1
        bits += costs[cheapest]
        pending += [child for child in node.children if isinstance(child, Tree)]
    heads = Counter(rule.left for rule in uses.elements())
    return bits + sum(count * math.log2(heads[rule.left] / count) for rule, count in uses.items())
