"""What the readers and writers share."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from operator import attrgetter
from typing import Any, TypeVar

from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike
from meta.core.sequences import grouped
from meta.core.tokenizer import Tokenizer, tokenizers
from meta.grammar.formats.escapes import json_object, json_text
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule, ProbabilisticRule, ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, TokenClass

Symbols = tuple[Symbol, ...]
Named = TypeVar("Named", bound=Symbol)


@contextlib.contextmanager
def located(source: PathLike, line: Callable[[], int | None] = lambda: None) -> Iterator[None]:
    """Adds the file, and the line being read at that moment, to errors that lack them."""
    try:
        yield
    except InputError:
        raise
    except MetaError as error:
        raise InputError(source, line(), error.problem, error.remedy) from None


def text_lines(text: str) -> Iterator[tuple[int, str]]:
    """Numbered lines. Unlike `str.splitlines`, this leaves form feeds and the like inside their lines."""
    return enumerate(re.split(r"\r\n?|\n", text.removeprefix("\ufeff")), 1)


def tokenizer_text(tokenizer: Tokenizer) -> str:
    """Its name and any settings, on one line."""
    settings = tokenizer.settings()
    return tokenizers.name_of(tokenizer) + (f" {json_text(settings)}" if settings else "")


def read_tokenizer(text: str) -> Tokenizer:
    name, _, settings = text.strip().partition(" ")
    return tokenizers.get(name, **json_object(settings))


def require(grammar: Grammar[Any], format: str, context_free: bool = False, literal: bool = False) -> None:
    """Refuse a grammar that a format cannot hold."""
    remedy = "Save it as .xml or .cfg."
    if context_free and not grammar.is_context_free:
        rule = next(rule for rule in grammar.rules if len(rule.head) > 1)
        raise MetaError(f"{format} cannot hold the rule {rule}, which is not context-free", remedy)
    if literal and (classes := [symbol for symbol in grammar.terminals if isinstance(symbol, TokenClass)]):
        raise MetaError(f"{format} cannot hold the token class {classes[0]}", remedy)


def make_rule(head: Symbol | Iterable[Symbol], tail: Iterable[Symbol], probability: float | None) -> GrammaticalRule:
    return ProductionRule(head, tail) if probability is None else ProbabilisticRule(head, tail, probability)


def stated_starts(starts: dict[NonTerminal, float | None]) -> dict[NonTerminal, float] | list[NonTerminal] | None:
    """What `Grammar` takes, from start symbols that a file lists with or without probabilities."""
    shares = {symbol: share for symbol, share in starts.items() if share is not None}
    if shares and len(shares) < len(starts):
        raise MetaError("only some start symbols have a probability", "Give one to each, or to none.")
    return shares or list(starts) or None


def unique_names(
    symbols: Iterable[Named], spell: Callable[[Named], str], taken: Iterable[str] = ()
) -> dict[Named, str]:
    """A name for each symbol, numbered where two would be spelt alike. A name that is its own spelling is kept."""
    used, names, numbers = set(taken), {}, dict[str, int]()
    for symbol in sorted(symbols, key=lambda symbol: spell(symbol) != symbol.name):
        name = stem = spell(symbol)
        while name in used:
            numbers[stem] = numbers.get(stem, 1) + 1
            name = f"{stem}{numbers[stem]}"
        used.add(name)
        names[symbol] = name
    return names


def with_one_start(grammar: Grammar[Any], name: str = "START") -> tuple[NonTerminal, list[GrammaticalRule]]:
    """A single start symbol, new if there are several, and the rules, with the start symbol's own first."""
    if len(grammar.starts) == 1:
        (start,) = grammar.starts
        return start, sorted(grammar.rules, key=lambda rule: rule.head != (start,))
    taken = {symbol.name for symbol in grammar.symbols}
    start = NonTerminal(*unique_names([NonTerminal(name)], str, taken).values())
    choices = [
        make_rule(start, [symbol], share if grammar.is_probabilistic else None)
        for symbol, share in grammar.starts.items()
    ]
    return start, [*choices, *grammar.rules]


def by_head(rules: Iterable[GrammaticalRule]) -> dict[Symbols, list[GrammaticalRule]]:
    return grouped(rules, attrgetter("head"))


def wrapped(lead: str, alternatives: list[str], line_end: str = "", width: int = 100, bar: str = "|") -> str:
    """`lead a | b | c`, going on under the arrow where it grows too long.

    Phrases get a line each; single words fill their lines.
    """
    line = f"{lead} {f' {bar} '.join(alternatives)}"
    if len(line) <= width:
        return line.rstrip()
    fill = sum(map(len, alternatives)) < 16 * len(alternatives)
    lines = [f"{lead} {alternatives[0]}"]
    for alternative in alternatives[1:]:
        if fill and len(lines[-1]) + len(alternative) + 5 <= width:
            lines[-1] += f" {bar} {alternative}"
        else:
            lines.append(f"{bar:>{min(len(lead), 40)}} {alternative}")
    return f"{line_end}\n".join(line.rstrip() for line in lines)
