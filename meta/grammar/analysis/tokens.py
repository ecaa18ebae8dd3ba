"""Turning terminals into tokens: a token class gives one of its examples, or a new match of its pattern."""

import functools
from collections.abc import Iterable
from random import Random
from typing import Any

from meta.core.errors import MetaError
from meta.core.files import nfc
from meta.core.tokenizer import Tokenizer
from meta.grammar.lexing.patterns import Characters, Either, Pattern, Repeat, Series, structure
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Symbol, TokenClass

Leaf = str | TokenClass
"""A token, or a class from which one is still to be drawn."""

_ATTEMPTS = 100
_PRINTABLE = "".join(map(chr, range(32, 127)))


def leaf(terminal: Symbol) -> Leaf:
    return terminal if isinstance(terminal, TokenClass) else terminal.name


class TokenSource:
    """Makes the sentences of one grammar from leaves."""

    def __init__(self, grammar: Grammar[Any], random: Random) -> None:
        self._random = random
        self._tokenizer: Tokenizer = grammar.tokenizer
        self._examples = {
            symbol: [token for token in map(nfc, symbol.examples) if symbol.matches(token)]
            for symbol in grammar.terminals
            if isinstance(symbol, TokenClass)
        }

    def sentence(self, leaves: Iterable[Any]) -> Sentence:
        tokens: Any = [self.token(leaf) for leaf in leaves] if self._examples else leaves
        return Sentence(tokens, self._tokenizer.join(tokens))

    def token(self, leaf: Leaf) -> str:
        if isinstance(leaf, str):
            return leaf
        examples, matching = self._examples[leaf], None
        if not examples or self._random.random() < 0.5:
            for _ in range(_ATTEMPTS // 10 if examples else _ATTEMPTS):
                token = nfc(self._draw(structure(leaf.pattern)))
                if token and leaf.matches(token):
                    matching = token
                    if self._tokenizer.split(token) == [token]:
                        return token
        if not examples and matching is None:
            raise MetaError(f"no token could be drawn for the class {leaf.name}", "Give the class some examples.")
        return self._random.choice(examples) if examples else matching or ""

    def typical(self, leaf: Leaf) -> str:
        """The token that stands for a class in a listing."""
        return leaf if isinstance(leaf, str) else next(iter(self._examples[leaf]), None) or self.token(leaf)

    def _draw(self, pattern: Pattern) -> str:
        random = self._random
        match pattern:
            case Characters():
                return random.choice(_palette(pattern))
            case Series(parts):
                return "".join(map(self._draw, parts))
            case Either(parts):
                return self._draw(random.choice(parts))
            case Repeat(part, least, most):
                if least > 100_000:
                    raise MetaError(f"a token class repeats something {least} times, which is too long to draw")
                extra = int(random.expovariate(1 / 3)) % (1000 if most is None else most - least + 1)
                return "".join(self._draw(part) for _ in range(least + extra))
        return ""  # a condition, which is checked on the finished token


@functools.lru_cache(maxsize=1024)
def _palette(characters: Characters) -> list[str]:
    """The characters to draw from. In a huge set, such as "anything but a quote", those are printable ASCII."""
    small = not characters.negated and sum(high - low + 1 for low, high in characters.ranges) <= 300
    if not small and (plain := list(filter(characters.holds, _PRINTABLE))):
        return plain
    ranges = ((0, 0x3000),) if characters.negated else characters.ranges
    members = (chr(code) for low, high in ranges for code in range(low, min(high, low + 0x3000) + 1))
    return [c for c in members if (small or c.isprintable()) and characters.holds(c)] or [""]
