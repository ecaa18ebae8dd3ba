"""GBNF, the notation in which llama.cpp and other constrained decoders take a grammar.

llama.cpp refuses left recursion, so that is rewritten by the left-corner transform of Rosenkrantz and Lewis (1970),
applied only where it is needed, as in Moore (2000).
"""

from collections.abc import Iterator
from typing import Any

from meta.core.errors import MetaError
from meta.core.graphs import components
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.export import class_pattern, identifiers, readable_rules
from meta.grammar.lexing.patterns import (
    Characters,
    Either,
    Pattern,
    Repeat,
    Series,
    may_be_empty,
    nonempty,
    quantifier,
)
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, TokenClass
from meta.grammar.transforms.semirings import derivable

Tail = tuple[Symbol, ...]


class GBNFFormat(GrammarFormat):
    """GBNF, for the constrained decoders of language models. Written only."""

    def write(self, grammar: Grammar[Any]) -> str:
        return "".join(f"{line}\n" for line in _Writer(grammar).lines())


class _Writer:
    """Each rule that it writes stands for a symbol's non-empty yields, so spaces fall between tokens only."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self._grammar = grammar
        self._start, tails = readable_rules(grammar, "GBNF")
        self._space = '" " ' if " " in grammar.tokenizer.join(["a", "b"]) else ""
        self._nullable = derivable((head, tail) for head, group in tails.items() for tail in group)
        terminals = {symbol for group in tails.values() for tail in group for symbol in tail if symbol not in tails}
        filled = derivable([*((t, ()) for t in terminals), *((h, [s]) for h in tails for t in tails[h] for s in t)])
        self._tails = {
            head: list(
                dict.fromkeys(rest for tail in group for rest in self._begun(tuple(s for s in tail if s in filled)))
            )
            for head, group in tails.items()
            if head in filled
        }
        classes = [symbol for symbol in grammar.terminals if isinstance(symbol, TokenClass) and symbol in terminals]
        self._names = identifiers([*self._tails, *classes], "-", "rule", ["root"])
        corners = {head: [tail[0] for tail in group] for head, group in self._tails.items()}
        self._cycles = {head: group for group in components(corners) for head in group}
        """For each symbol, those with which it can begin and which can begin with it."""
        self._wanted: list[Symbol] = []
        self._seen: set[Symbol] = set()

    def _begun(self, tail: Tail) -> Iterator[Tail]:
        """The tail from each symbol that can be the first to yield something."""
        for place, symbol in enumerate(tail):
            yield tail[place:]
            if symbol not in self._nullable:
                return

    def lines(self) -> Iterator[str]:
        root = self._name(self._start) + "?" * (self._start in self._nullable) if self._start in self._tails else '""'
        yield f"root ::= {root}"
        for symbol in self._wanted:
            if isinstance(symbol, TokenClass):
                body = _expression(nonempty(class_pattern(symbol, self._grammar)), symbol)
                closing = r' "\n"' * any(map(self._closing, symbol.examples))
                yield f"{self._names[symbol]} ::= {body}{closing}"
            elif any(tail[0] in self._cycles[symbol] for tail in self._tails[symbol]):
                yield from self._without_left_recursion(symbol)
            else:
                yield _rule(self._names[symbol], [self._text(tail) for tail in self._tails[symbol]])

    def _without_left_recursion(self, goal: Symbol) -> Iterator[str]:
        cycle = sorted(self._cycles[goal], key=self._names.__getitem__)
        rules = [(head, tail) for head in cycle for tail in self._tails[head]]
        name = self._names[goal]
        # What may follow once a corner has been read. No identifier has two hyphens in a row.
        after = {
            corner: f"{name}--rest" if corner == goal else f"{name}--after-{self._names[corner]}" for corner in cycle
        }
        yield _rule(name, [f"{self._text(tail)} {after[head]}" for head, tail in rules if tail[0] not in after])
        for corner in cycle:
            alike, ways = [corner], []
            for lower in alike:
                for head, tail in rules:
                    if tail[0] == lower:
                        ways += [f"{self._space}{self._text(rest)} {after[head]}" for rest in self._begun(tail[1:])]
                        if head not in alike and self._nullable.issuperset(tail[1:]):
                            alike.append(head)
            yield _rule(after[corner], [*dict.fromkeys(ways), *['""'] * (goal in alike)])

    def _closing(self, token: str) -> str:
        """The line end that a token such as a comment needs after it, where a space would not end it."""
        return "\n" * (self._grammar.tokenizer.join([token, "a"]) == f"{token}\na")

    def _text(self, tail: Tail) -> str:
        pieces = [self._name(tail[0])]
        for symbol in tail[1:]:
            piece = self._space + self._name(symbol)
            pieces.append(piece if symbol not in self._nullable else f"({piece})?" if self._space else f"{piece}?")
        return " ".join(pieces)

    def _name(self, symbol: Symbol) -> str:
        if symbol not in self._names:
            return '"{}"'.format("".join(_character(ord(c), '"\\') for c in symbol.name + self._closing(symbol.name)))
        if symbol not in self._seen:
            self._seen.add(symbol)
            self._wanted.append(symbol)
        return self._names[symbol]


def _rule(name: str, alternatives: list[str]) -> str:
    # Only within brackets may a line break before a bar.
    line = wrapped(f"{name} ::=", alternatives)
    return wrapped(f"{name} ::= (", alternatives) + " )" if "\n" in line else line


def _character(code: int, special: str) -> str:
    character = chr(code)
    if character in special and character in '"\\':
        return "\\" + character
    if character.isprintable() and character not in special:
        return character
    return f"\\x{code:02X}" if code < 0x100 else f"\\u{code:04X}" if code < 0x10000 else f"\\U{code:08X}"


def _expression(pattern: Pattern, symbol: TokenClass) -> str:
    match pattern:
        case Characters(ranges, negated):
            if not ranges and negated:
                ranges, negated = ((0, 0x10FFFF),), False
            spans = ("-".join(_character(code, "[]\\^-") for code in dict.fromkeys(span)) for span in ranges)
            if ranges:
                return f"[{'^' * negated}{''.join(spans)}]"
        case Series(parts):
            return " ".join(_expression(part, symbol) for part in parts) or '""'
        case Either(parts) if parts:
            return f"({' | '.join(_expression(part, symbol) for part in parts)})"
        case Repeat(part, least, most):
            if may_be_empty(part):  # repeating what may be empty is left recursion
                part, least = nonempty(part), 0
            inner = _expression(part, symbol)
            return (inner if isinstance(part, Characters) else f"({inner})") + quantifier(least, most)
    reason = getattr(pattern, "description", "a part that no token can match")
    raise MetaError(f"GBNF cannot hold the token class {symbol.name}, whose pattern has {reason}", "Simplify it.")
