"""From extended rules, which are patterns that call each other, to plain ones, for the readers of all notations.

A choice, an option or a repeat becomes a helper symbol, whose name begins with // and so stays out of trees. Repeats
recurse on the right, which keeps a grammar that is LL(1) as it was written LL(1).
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, nfc
from meta.core.graphs import reachable
from meta.core.sequences import gathered
from meta.core.tokenizer import Tokenizer
from meta.grammar.lexing.patterns import (
    EMPTY,
    NO_MATCH,
    Call,
    Characters,
    Condition,
    Either,
    Pattern,
    Repeat,
    Series,
    WholeToken,
    as_characters,
    may_be_empty,
    nonempty,
    pieces,
    ranges_of,
    regex,
    series,
    union,
)
from meta.grammar.model.format import known_rule
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.model.tree import ANNOTATION

MAX_REPEAT = 20_000
_LONGEST_NAME = 40


@dataclass(frozen=True)
class Refusal(Condition):
    """Stands for what cannot be read with its meaning."""

    remedy: str = ""
    source: PathLike = field(default="", compare=False)
    line: int | None = None


def raise_refusal(pattern: Pattern) -> None:
    """The first one in it, if there is any."""
    for piece in pieces(pattern):
        if isinstance(piece, Refusal):
            raise InputError(piece.source, piece.line, piece.description, piece.remedy)


def calls_in(pattern: Pattern) -> list[str]:
    return [piece.name for piece in pieces(pattern) if isinstance(piece, Call)]


def called_from(roots: Iterable[str], rules: Mapping[str, Pattern]) -> list[str]:
    """The roots and every name that they lead to, whether it has a rule or not."""
    return reachable(roots, lambda name: calls_in(rules.get(name, EMPTY)))


def grouping(rules: dict[str, Pattern], head: str, alternative: Pattern, side: str) -> Pattern:
    """`head operator head`, marked so that its trees lean to one side. The mark is a helper, added to the rules."""
    if not isinstance(alternative, Series) or alternative.parts[:1] != (Call(head),) or not alternative.parts[2:]:
        return alternative
    name = f"{ANNOTATION}{head}_{len(rules)}{side}"
    rules[name] = series(alternative.parts[1:-1])
    return Series((alternative.parts[0], Call(name), alternative.parts[-1]))


def lowered(rules: Mapping[str, Pattern], start: str | None, tokenizer: str | Tokenizer = "chars") -> Grammar[Any]:
    """By default from the first rule. A refusal that it reaches is raised; other rules with one are left out."""
    if not rules:
        raise MetaError("there are no rules")
    start = known_rule(start, rules) if start else next(iter(rules))
    faults = {name: piece for name in rules for piece in pieces(rules[name]) if isinstance(piece, Condition)}
    if fault := next((faults[name] for name in called_from([start], rules) if name in faults), None):
        raise_refusal(fault)
        raise MetaError(f"no context-free rule can say {fault.description}", "Write it without that.")
    callers = gathered((called, name) for name, pattern in rules.items() for called in calls_in(pattern))
    spoilt = set(reachable(faults, lambda name: callers.get(name, ())))
    lowering = _Lowering(rules)
    for name, pattern in rules.items():
        if name not in spoilt:
            lowering.define(name, pattern)
    return Grammar(lowering.rules, NonTerminal(start), tokenizer=tokenizer)


class _Lowering:
    def __init__(self, names: Iterable[str]) -> None:
        self.rules: list[ProductionRule] = []
        self._taken = set(names)
        self._symbols: dict[Pattern, Symbol] = {}
        """Equal parts share a helper, which spares an LR parser a choice between them."""
        self._helpers: list[ProductionRule] = []
        self._stem, self._count = "", 0

    def define(self, name: str, pattern: Pattern) -> None:
        self._stem, self._count, self._helpers = name.removeprefix(ANNOTATION).partition("^")[0], 0, []
        self.rules += [ProductionRule(NonTerminal(name), tail) for tail in self._tails(pattern)] + self._helpers

    def _tails(self, pattern: Pattern) -> list[list[Symbol]]:
        return [self._tail(part) for part in (pattern.parts if isinstance(pattern, Either) else [pattern])]

    def _tail(self, pattern: Pattern) -> list[Symbol]:
        match pattern:
            case Series(parts):
                return [symbol for part in parts for symbol in self._tail(part)]
            case Call(name):
                return [NonTerminal(name)]
            case WholeToken(terminal):
                return [terminal]
            case Repeat(part, least, most) if most is not None and most < least:
                raise MetaError(f"a repeat in {self._stem} is of at least {least} and at most {most}", "Swap the two.")
            case Repeat(part, least, most) if max(least, most or 0) > MAX_REPEAT:
                raise MetaError(
                    f"a repeat in {self._stem} is past the limit of {MAX_REPEAT:,}", "Leave its bound open."
                )
            case Repeat(part, _, None) if may_be_empty(part):  # that would give endlessly many trees
                return [] if (part := nonempty(part)) == NO_MATCH else self._tail(Repeat(part, 0, None))
            case Repeat(part, least, most) if least or most == 0 or part == EMPTY:
                once = self._tail(part) if least == 1 or not isinstance(part, Series | Repeat) else [self._symbol(part)]
                more = most != least and part != EMPTY
                return once * least + ([self._symbol(Repeat(part, 0, most and most - least))] if more else [])
        return [self._symbol(pattern)]

    def _symbol(self, pattern: Pattern) -> Symbol:
        if pattern not in self._symbols:
            if (characters := as_characters(pattern)) and ranges_of(characters):
                self._symbols[pattern] = character_terminal(characters)
            elif isinstance(pattern, Repeat) and not pattern.least:
                self._symbols[pattern] = self._repeat(pattern)
            else:
                self._symbols[pattern] = self._helper(self._tails(pattern) if characters is None else [])
        return self._symbols[pattern]

    def _repeat(self, repeat: Repeat) -> Symbol:
        whole = as_characters(repeat.part) or (repeat.most or 0) > 1
        tails = [self._tail(repeat.part)] if whole else self._tails(repeat.part)
        if repeat.most is None:
            symbol = self._helper([])
            self._helpers += [ProductionRule(symbol, tail) for tail in (*([*t, symbol] for t in tails if t), [])]
            return symbol
        symbol = self._helper([*tails, []])
        for _ in range(repeat.most - 1):
            symbol = self._helper([[*tails[0], symbol], []])
        return symbol

    def _helper(self, tails: list[list[Symbol]]) -> NonTerminal:
        self._count += 1
        while (name := f"{ANNOTATION}{self._stem}_{self._count}") in self._taken:
            self._count += 1
        self._taken.add(name)
        self._helpers += [ProductionRule(NonTerminal(name), tail) for tail in tails]
        return NonTerminal(name)


def character_terminal(characters: Characters) -> Terminal:
    """A literal for one character, or else a class that is named by its pattern."""
    (low, high), *others = ranges_of(characters)
    if low == high and not others and nfc(chr(low)) == chr(low):
        return Terminal(chr(low))
    pattern = regex(union([characters])) or ""
    return TokenClass(pattern if len(pattern) <= _LONGEST_NAME else f"{pattern[:_LONGEST_NAME]}…]", pattern)
