"""From texts to tokens, and from tokens to terminals."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import Any, cast

from meta.core.tokenizer import WordTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.places import Span
from meta.grammar.model.sentence import Sentence, SentenceLike
from meta.grammar.model.symbols import Terminal, TokenClass


class Token(str):
    """A token whose place in a text has decided which terminals it can be."""

    terminals: tuple[Terminal, ...]


class TypedSentence(Sentence):
    """A sentence of such tokens."""

    spans: Sequence[Span]

    @classmethod
    def at(cls, text: str, spans: Sequence[Span], terminals: Iterable[tuple[Terminal, ...]]) -> "TypedSentence":
        tokens = [Token(text[start:end]) for start, end in spans]
        for token, matched in zip(tokens, terminals, strict=True):
            token.terminals = matched
        sentence = cls(tokens, text)
        sentence.spans = spans
        return sentence


class TerminalMatcher:
    """Finds the terminals that a token matches: at most one literal, and any number of classes."""

    def __init__(self, terminals: Iterable[Terminal]) -> None:
        self._literals: dict[str, tuple[Terminal, ...]] = {}
        self._classes = []
        for terminal in terminals:
            if isinstance(terminal, TokenClass):
                self._classes.append(terminal)
            else:
                self._literals[terminal.name] = (terminal,)

    def terminals(self, token: str) -> tuple[Terminal, ...]:
        if isinstance(token, Token):
            return token.terminals
        return (*self._literals.get(token, ()), *(terminal for terminal in self._classes if terminal.matches(token)))


def token_lists(grammar: Grammar[Any], sentences: Sequence[SentenceLike]) -> Iterator[Sequence[str]]:
    """As `map(grammar.sentence, sentences)`, but texts are cut without a step of Python for each."""
    if set(map(type, sentences)) != {str}:
        return map(grammar.sentence, sentences)
    split = str.split if type(grammar.tokenizer) is WordTokenizer else grammar.tokenizer.split
    return map(split, map(partial(unicodedata.normalize, "NFC"), cast(Sequence[str], sentences)))
