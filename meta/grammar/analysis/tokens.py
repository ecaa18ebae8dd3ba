"""Turning terminals into tokens: a token class gives one of its examples, or a new match of its pattern."""

import functools
import itertools
from collections.abc import Iterable
from random import Random
from typing import Any

from meta.core.errors import MetaError
from meta.core.files import nfc
from meta.core.tokenizer import Tokenizer
from meta.grammar.lexing.lexer import Lexer
from meta.grammar.lexing.patterns import (
    Characters,
    Either,
    Pattern,
    Repeat,
    Series,
    literal,
    ranges_of,
    shortest_match,
    structure,
)
from meta.grammar.lexing.text_tokenizer import TextTokenizer, is_token
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass

Leaf = str | TokenClass
"""A token, or a class from which one is still to be drawn."""

_ATTEMPTS = 100
_PRINTABLE = "".join(map(chr, range(32, 127)))


class LexedSentence(Sentence):
    """One whose text the lexer is known to cut into the terminals that were meant."""


def leaf(terminal: Symbol) -> Leaf:
    return terminal if isinstance(terminal, TokenClass) else terminal.name


def without_unwritable(grammar: Grammar[Any]) -> Grammar[Any]:
    """Without the rules that need a token which a lexer never gives, because other rules take all its matches."""
    if not isinstance(grammar.tokenizer, Lexer) or grammar.is_probabilistic:
        return grammar
    lacking = {terminal for terminal, tokens in grammar.derived(_lexed_tokens).items() if not tokens}
    return (
        grammar.replace(rules=[rule for rule in grammar.rules if lacking.isdisjoint(rule.tail)]) if lacking else grammar
    )


def _lexed_tokens(grammar: Grammar[Any]) -> dict[Terminal, list[str]]:
    """For each terminal a token that the lexer gives it, if one is found."""
    found: dict[Terminal, list[str]] = {}
    if isinstance(lexer := grammar.tokenizer, Lexer):
        random = Random(0)
        for terminal in grammar.terminals:
            pattern = structure(terminal.pattern) if isinstance(terminal, TokenClass) else literal(terminal.name)
            drawn = itertools.chain([shortest_match(pattern)], (_drawn(pattern, random) for _ in range(3 * _ATTEMPTS)))
            found[terminal] = list(itertools.islice((t for t in drawn if t and lexer.yields(t, terminal)), 1))
    return found


class TokenSource:
    """Makes the sentences of one grammar from leaves."""

    def __init__(self, grammar: Grammar[Any], random: Random) -> None:
        self._random = random
        self._tokenizer: Tokenizer = grammar.tokenizer
        self._found = grammar.derived(_lexed_tokens)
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
        if not examples or "(?P<undrawn>" in leaf.pattern or self._random.random() < 0.5:
            for _ in range(_ATTEMPTS // 10 if examples else _ATTEMPTS):
                token = _drawn(structure(leaf.pattern), self._random)
                if isinstance(self._tokenizer, TextTokenizer):
                    if token and self._tokenizer.yields(token, leaf):
                        return token
                    if token and not isinstance(self._tokenizer, Lexer):  # it may look at the text around it
                        matching = token
                elif (token := nfc(token)) and leaf.matches(token):
                    matching = token
                    if is_token(token, self._tokenizer):
                        return token
        if found := examples or self._found.get(leaf):
            return self._random.choice(found)
        if matching is None:
            raise MetaError(f"no token could be drawn for the class {leaf.name}", "Give the class some examples.")
        return matching

    def typical(self, leaf: Leaf) -> str:
        """The token that stands for a class in a listing."""
        if isinstance(leaf, str):
            return leaf
        if leaf in self._found:
            return next(iter(self._found[leaf]), leaf.name)
        return next(iter(self._examples[leaf]), None) or self.token(leaf)


def _drawn(pattern: Pattern, random: Random) -> str:
    match pattern:
        case Characters():
            return random.choice(_palette(pattern))
        case Series(parts):
            return "".join([_drawn(part, random) for part in parts])
        case Either(parts) if parts:
            return _drawn(random.choice(parts), random)
        case Repeat(part, least, most):
            if least > 100_000:
                raise MetaError(f"a token class repeats something {least} times, which is too long to draw")
            extra = int(random.expovariate(1 / 3)) % (1000 if most is None else most - least + 1)
            return "".join([_drawn(part, random) for _ in range(least + extra)])
    return ""  # a condition, which is checked on the finished token


@functools.lru_cache(maxsize=1024)
def _palette(characters: Characters) -> list[str]:
    """The characters to draw from. In a huge set, such as "anything but a quote", those are printable ASCII."""
    small = not characters.negated and sum(high - low + 1 for low, high in characters.ranges) <= 300
    if not small and (plain := list(filter(characters.holds, _PRINTABLE))):
        return plain
    members = (chr(code) for low, high in ranges_of(characters) for code in range(low, min(high, low + 0x3000) + 1))
    sound = [character for character in members if not "\ud800" <= character <= "\udfff"]
    return (sound if small else list(filter(str.isprintable, sound))) or sound or [""]
