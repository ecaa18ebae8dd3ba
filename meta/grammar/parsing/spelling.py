"""What the parsers that search share: a grammar spelt with one character for each symbol.

A stack or a sentential form is then a string, which is quick to copy, hash and match.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import EMPTY
from meta.grammar.model.symbols import Symbol
from meta.grammar.parsing.tokens import TerminalMatcher
from meta.grammar.transforms.cleanup import nullable_symbols
from meta.grammar.transforms.semirings import COUNT, closure

FIRST_LETTER = 0x10000
"""Past all the characters that mean something in a regular expression."""


class SpeltRule(NamedTuple):
    head: str
    tail: str
    text: str


class SpeltGrammar:
    """Get it through `grammar.derived(SpeltGrammar)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self._letters = {symbol: chr(FIRST_LETTER + number) for number, symbol in enumerate(grammar.symbols)}
        self.symbols = {letter: symbol for symbol, letter in self._letters.items()}
        self.starts = self.spelt(grammar.starts)
        self.terminals = self.spelt(grammar.terminals)
        sides = [(self.spelt(rule.head), self.spelt(rule.tail)) for rule in grammar.rules]
        self.rules = [
            SpeltRule(head, tail, f"{self.shown(head)} -> {self.shown(tail) or EMPTY}") for head, tail in sides
        ]
        self._matcher = TerminalMatcher(grammar.terminals)

    def spelt(self, symbols: Iterable[Symbol]) -> str:
        return "".join(map(self._letters.__getitem__, symbols))

    def shown(self, letters: str) -> str:
        return " ".join(str(self.symbols[letter]) for letter in letters)

    def matching(self, token: str) -> str:
        """The letters of the terminals that a token matches."""
        return self.spelt(self._matcher.terminals(token))


def endless_expansion(grammar: Grammar[Any]) -> str | None:
    """Why expanding a context-free grammar's symbols could go on for ever without needing one more token."""
    nullable = nullable_symbols(grammar)
    alone = [
        (rule.left, symbol, len(rule.tail) > 1)
        for rule in grammar.rules
        for place, symbol in enumerate(rule.tail)
        if nullable.issuperset(rule.tail[:place] + rule.tail[place + 1 :])
    ]
    below = closure([(head, symbol, 1) for head, symbol, _ in alone], COUNT)
    growing = (head for head, symbol, grows in alone if grows and head in below.get(symbol, ()))
    return next((f"{head} can expand into itself for ever, beside symbols that may be empty" for head in growing), None)
