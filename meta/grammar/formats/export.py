"""What Lark and GBNF share: they describe text, so the tokeniser's work must be written into the grammar."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any

from meta.core.errors import MetaError
from meta.core.tokenizer import CharacterTokenizer, WordTokenizer
from meta.grammar.formats.building import require, unique_names, with_one_start
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.lexing.patterns import Pattern, single_characters, structure, without_space
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.transforms.cleanup import useful_productions

Tails = dict[Symbol, list[tuple[Symbol, ...]]]


def readable_rules(grammar: Grammar[Any], format: str) -> tuple[NonTerminal, Tails]:
    """One start symbol, and the rules that some text can use."""
    require(grammar, format, context_free=True)
    start, rules = with_one_start(grammar)
    unreadable = set(unreadable_terminals(grammar))
    tails: Tails = {}
    for head, tail, _ in useful_productions(
        [(r.left, r.tail, 1) for r in rules if unreadable.isdisjoint(r.tail)], [start]
    ):
        tails.setdefault(head, []).append(tail)
    if not tails:
        raise MetaError(f"{format} cannot hold a grammar that accepts no text", "See `meta grammar check`.")
    return start, tails


def unreadable_terminals(grammar: Grammar[Any]) -> list[Terminal]:
    """The literals that the tokeniser would cut up or drop."""
    cut = grammar.tokenizer.split
    return [t for t in grammar.terminals if not isinstance(t, TokenClass) and cut(t.name) != [t.name]]


def class_pattern(symbol: TokenClass, grammar: Grammar[Any]) -> Pattern:
    """The part of a class that the tokeniser can yield."""
    tokenizer = grammar.tokenizer
    pattern = structure(symbol.pattern)
    if isinstance(tokenizer, CharacterTokenizer | LetterTokenizer):
        pattern = single_characters(symbol.pattern)
    return without_space(pattern) if isinstance(tokenizer, WordTokenizer | LetterTokenizer) else pattern


def identifiers(symbols: Iterable[Symbol], joiner: str, fallback: str, taken: Iterable[str]) -> dict[Symbol, str]:
    """Distinct names of lower-case ASCII letters and digits. Signs are named after themselves: `+` is `plus`."""

    def spell(symbol: Symbol) -> str:
        text = unicodedata.normalize("NFKD", symbol.name).encode("ascii", "ignore").decode()
        if not re.search("[A-Za-z0-9]", text):
            text = " ".join(unicodedata.name(sign, "").removesuffix(" SIGN") for sign in symbol.name[:3])
        words = re.findall("[a-z0-9]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", text).lower())
        return joiner.join(words if words and words[0][0].isalpha() else [fallback, *words])

    return unique_names(symbols, spell, taken)
