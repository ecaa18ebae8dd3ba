"""The examples of a learned token class come from its pattern: real values may be passwords or keys."""

import contextlib
import random
from typing import Any

from meta.core.code_tokenizer import shape
from meta.core.errors import MetaError
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProbabilisticRule, ProductionRule
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass

_EXAMPLES = 5
_DRAWS = 40


def with_drawn_examples(grammar: Grammar[Any]) -> Grammar[Any]:
    """The same grammar, in which no class has the examples that it came with."""
    classes = [terminal for terminal in grammar.terminals if isinstance(terminal, TokenClass)]
    classes = [kind for kind in classes if kind.examples]
    if not classes:
        return grammar
    bare = _substituted(grammar, {kind: TokenClass(kind.name, kind.pattern) for kind in classes})
    return _substituted(bare, {kind: TokenClass(kind.name, kind.pattern, _drawn(kind, bare)) for kind in classes})


def _drawn(kind: TokenClass, grammar: Grammar[Any]) -> tuple[str, ...]:
    """Tokens of as many shapes as can be, and no keyword."""
    from meta.grammar.analysis.tokens import TokenSource

    source = TokenSource(grammar, random.Random(kind.pattern))
    tokens: list[str] = []
    with contextlib.suppress(MetaError):  # nothing can be drawn from some patterns
        tokens = [source.token(kind) for _ in range(_DRAWS)]
    terminals = set(grammar.terminals)
    tokens = [token for token in tokens if Terminal(token) not in terminals]
    by_shape = {shape(token): token for token in tokens}
    return tuple(dict.fromkeys([*by_shape.values(), *tokens]))[:_EXAMPLES]


def _substituted(grammar: Grammar[Any], symbols: dict[Symbol, Symbol]) -> Grammar[Any]:
    rules: list[Any] = []
    for rule in grammar.rules:
        head = [symbols.get(symbol, symbol) for symbol in rule.head]
        tail = [symbols.get(symbol, symbol) for symbol in rule.tail]
        if isinstance(rule, ProbabilisticRule):
            rules.append(ProbabilisticRule(head, tail, rule.probability))
        else:
            rules.append(ProductionRule(head, tail))
    return grammar.replace(rules=rules)
