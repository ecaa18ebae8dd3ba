"""NLTK's notation for grammars: `S -> 'a' S 'b' [0.5] | [0.5]`.

Whatever that notation cannot say is said in a way that NLTK either skips (a `#%` comment) or refuses, never misreads.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from pydantic import Field

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike
from meta.core.tokenizer import Tokenizer, WordTokenizer
from meta.grammar.formats.building import (
    by_head,
    located,
    make_rule,
    read_tokenizer,
    stated_starts,
    tokenizer_text,
    unique_names,
    with_one_start,
    wrapped,
)
from meta.grammar.formats.ebnf import EBNFFormat, is_ebnf
from meta.grammar.formats.escapes import UNSEEN, escape, unescape
from meta.grammar.formats.layout import ARROWS, EMPTY_MARKS, Lines, Page, numbered_text, without_prose
from meta.grammar.formats.reading import C_COMMENT
from meta.grammar.formats.textbook import TextbookFormat, is_textbook
from meta.grammar.model.format import StartedFormat, formats, started_at
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule, ProbabilisticRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.transforms.features import FEATURED

NAME = re.compile(r"[\w/](?:[\w/^<>]|-(?!>))*+")
PIECE = re.compile(
    rf"""{NAME.pattern} | '[^']*' | "[^"]*" | -> | ::= | \[[^\[\]]*\] | \#.*
    | \$'(?:[^'\\]|\\.)*+' | `(?:[^`\\]|\\.)*+` | <(?:[^<>\\]|\\.)*+> | \S""",
    re.VERBOSE,
)
DIRECTIVE = re.compile(r"\s*(?:%\s*(\w*)|\#%(tokens|starts)\b)(.*)")
NUMBER = re.compile(r"\[\s*((?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)\s*\]")


class CFGFormat(StartedFormat):
    """NLTK's text notation, with or without probabilities. Textbook notation, EBNF and XML are recognised too."""

    digits: int | None = Field(None, ge=3)
    """Round probabilities to so many significant digits. By default they are exact."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        if re.match(r"\W*<(\?xml|structure>\s*<|structure \w+=|grammar version)", text[:100]):
            return formats.get("xml").read_from(start, text, source)
        if re.match(rf"(?:\s|{C_COMMENT})*+(?:lexer\s+|parser\s+)?grammar\s+\w+\s*;", text.removeprefix("\ufeff")):
            return formats.get("g4").read_from(start, text, source)
        if "=" in text and re.search(rf"^\s*{FEATURED.pattern}\s*->", text, re.MULTILINE):
            return formats.get("fcfg").read_from(start, text, source)
        page = without_prose(text)
        if is_ebnf(rules := numbered_text(page.lines)):
            return EBNFFormat().read_from(start, rules, source)
        if is_textbook(page.lines):
            return TextbookFormat().read_from(start, text, source)
        reader = _Reader()
        with located(source, lambda: reader.line):
            return started_at(reader.grammar(page, source), start)

    def write(self, grammar: Grammar[Any]) -> str:
        spelt = _spellings(grammar)
        start, rules = with_one_start(grammar)
        spelt[start] = _spell_name(start.name)
        lines = [] if grammar.tokenizer == WordTokenizer() else [f"#%tokens {tokenizer_text(grammar.tokenizer)}"]
        for symbol in grammar.terminals:
            if isinstance(symbol, TokenClass):
                lines.append(" ".join(["%class", spelt[symbol], *map(_quote, (symbol.pattern, *symbol.examples))]))
        if len(grammar.starts) > 1:
            lines.append(f"#%starts {spelt[start]}")
            if not grammar.is_probabilistic and set(grammar.starts.values()) != {1 / len(grammar.starts)}:
                rules[: len(grammar.starts)] = [make_rule(start, [s], share) for s, share in grammar.starts.items()]
        elif not grammar.terminals or rules[0].head != (start,):
            lines.append(f"%start {spelt[start]}")
        for head, group in by_head(rules).items():
            alternatives = [
                _alternative(rule, spelt, self.digits) for rule in sorted(group, key=lambda rule: not rule.tail)
            ]
            lines.append(wrapped(" ".join(spelt[symbol] for symbol in head) + " ->", alternatives, " \\"))
        return "".join(line.rstrip(" ") + "\n" for line in lines)


class BNFFormat(StartedFormat):
    """BNF, plain or extended. Read only."""

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> Grammar[Any]:
        rules = numbered_text(without_prose(text).lines)
        return (
            EBNFFormat().read_from(start, rules, source)
            if is_ebnf(rules)
            else TextbookFormat().read_from(start, text, source)
        )


def _alternative(rule: GrammaticalRule, spelt: dict[Symbol, str], digits: int | None) -> str:
    pieces = [spelt[symbol] for symbol in rule.tail]
    if isinstance(rule, ProbabilisticRule):
        share = float(f"{rule.probability:.{digits}g}") if digits else rule.probability
        pieces.append(f"[{Decimal(repr(abs(share))):f}]")  # NLTK reads no exponents
    return " ".join(pieces)


def _spellings(grammar: Grammar[Any]) -> dict[Symbol, str]:
    classes = unique_names((s for s in grammar.terminals if isinstance(s, TokenClass)), str)
    spelt: dict[Symbol, str] = {symbol: _quote(symbol.name) for symbol in grammar.terminals}
    spelt.update((symbol, _spell_name(symbol.name)) for symbol in grammar.nonterminals)
    spelt.update((symbol, f"<{escape(name, '<>')}>") for symbol, name in classes.items())
    return spelt


def _spell_name(name: str) -> str:
    return name if NAME.fullmatch(name) and name not in EMPTY_MARKS else f"`{escape(name, '`')}`"


def _quote(text: str) -> str:
    if UNSEEN.search(text) or ("'" in text and '"' in text):
        return "$'" + escape(text, "'") + "'"
    return f'"{text}"' if "'" in text else f"'{text}'"


def _unquote(piece: str) -> str | None:
    if len(piece) < 2 or piece[0] not in "'\"$":
        return None
    return unescape(piece[2:-1]) if piece[0] == "$" else piece[1:-1]


class _Reader:
    def __init__(self) -> None:
        self.line: int | None = None
        self.symbols: dict[str, Symbol] = {}
        self.starts: dict[NonTerminal, float | None] = {}
        self.stand_in: Symbol | None = None
        """The symbol whose rules stand for a choice among several start symbols."""
        self.tokenizer: Tokenizer | None = None

    def grammar(self, page: Page, source: PathLike) -> Grammar[Any]:
        statements = list(self.statements(page.lines))
        heads = {pieces[0] for _, pieces in statements}
        empty_marks = {mark for mark in EMPTY_MARKS if mark not in heads}
        rules: list[GrammaticalRule] = []
        for self.line, pieces in statements:
            for rule in self.rules(pieces, empty_marks):
                if self.stand_in and rule.head == (self.stand_in,):
                    self.add_start(rule.tail, getattr(rule, "probability", None))
                elif rules and type(rule) is not type(rules[0]):
                    raise MetaError("only some rules have a probability", "Give one to every rule, or to none.")
                else:
                    rules.append(rule)
        self.line = None
        if self.stand_in and any(self.stand_in in rule.head + rule.tail for rule in rules):
            raise MetaError(
                f"{self.stand_in} stands for the start symbols, yet rules use it", "Delete the #%starts line."
            )
        if not rules and not self.starts:
            raise InputError(source, None, "there are no rules", "Write one a line, such as: S -> 'a' S 'b' |")
        return Grammar(
            rules,
            stated_starts(self.starts) or (NonTerminal(page.start) if page.start else None),
            tokenizer=self.tokenizer,
        )

    def statements(self, lines: Lines) -> Iterator[tuple[int, list[str]]]:
        """The pieces of each rule, with the line where it begins. Directives are obeyed on the way."""
        begun, pending, goes_on = 0, list[str](), False
        for self.line, line in lines:
            if directive := DIRECTIVE.match(line):
                self.obey(directive[1] or directive[2] or "", directive[3])
            elif pieces := self.pieces(line):
                if not (pending and (goes_on or pieces[0] == "|")):
                    if pending:
                        yield begun, pending
                    begun, pending = self.line, []
                goes_on = pieces[-1] == "\\"
                pending += pieces[:-1] if goes_on else pieces
        if pending:
            yield begun, pending

    @staticmethod
    def pieces(line: str) -> list[str]:
        pieces: list[str] = PIECE.findall(line)
        if pieces and pieces[-1][0] == "#":
            pieces.pop()
        if "'" in pieces or '"' in pieces:
            raise MetaError("a quote is not closed", "Close it on the same line.")
        return pieces

    def obey(self, directive: str, rest: str) -> None:
        if directive == "tokens":
            self.tokenizer = read_tokenizer(rest)
            return
        pieces = self.pieces(rest)
        if directive == "start" and pieces:
            for piece, following in zip(pieces, [*pieces[1:], "|"], strict=True):
                if piece[0] not in "|,[":
                    self.add_start((self.symbol(piece),), _probability(following) if following[0] == "[" else None)
        elif directive == "starts" and len(pieces) == 1:
            self.stand_in = self.symbol(pieces[0])
        elif directive == "class":
            texts = [text for piece in pieces[1:] if (text := _unquote(piece)) is not None]
            if not texts or len(texts) < len(pieces) - 1 or not re.fullmatch("<.*>", pieces[0]):
                raise MetaError("this is no token class", "Write it like: %class <NUMBER> '[0-9]+' '42'")
            if pieces[0] in self.symbols:
                raise MetaError(f"the token class {pieces[0]} is declared twice", "Rename one.")
            self.symbols[pieces[0]] = TokenClass(unescape(pieces[0][1:-1]), texts[0], tuple(texts[1:]))
        else:
            raise MetaError(f"{excerpt(f'%{directive}{rest}')} is not understood", "Use %start S, %tokens or %class.")

    def add_start(self, symbols: tuple[Symbol, ...], share: float | None) -> None:
        if len(symbols) != 1 or not isinstance(symbols[0], NonTerminal):
            raise MetaError("a start symbol must be one nonterminal")
        self.starts[symbols[0]] = share

    def rules(self, pieces: list[str], empty_marks: set[str]) -> Iterator[GrammaticalRule]:
        arrow = next((place for place, piece in enumerate(pieces) if piece in ARROWS), 0)
        if not arrow:
            raise MetaError(f"{excerpt(' '.join(pieces))} is no rule", "Write a rule like: S -> 'a' S 'b' |")
        head = tuple(map(self.symbol, pieces[:arrow]))
        known, tail, probability = self.symbols, list[Symbol](), None
        for piece in [*pieces[arrow + 1 :], "|"]:
            if piece == "|":
                yield make_rule(head, tail, probability)
                tail, probability = [], None
            elif piece[0] == "[":
                if probability is not None:
                    raise MetaError("an alternative has two probabilities", "Part alternatives with |.")
                probability = _probability(piece)
            elif piece not in empty_marks:
                tail.append(known.get(piece) or self.symbol(piece))

    def symbol(self, piece: str) -> Symbol:
        if piece not in self.symbols:
            if (text := _unquote(piece)) is not None:
                self.symbols[piece] = Terminal(text)
            elif NAME.match(piece):
                self.symbols[piece] = NonTerminal(piece)
            elif piece[0] == "`" and len(piece) > 1:
                self.symbols[piece] = NonTerminal(unescape(piece[1:-1]))
            elif piece[0] == "<" and len(piece) > 1:
                remedy = "Declare it with %class, or, if it is a nonterminal, drop the angle brackets."
                raise MetaError(f"there is no token class {excerpt(piece)}", remedy)
            elif piece in ARROWS:
                raise MetaError("a rule has two arrows", "Write one rule a line.")
            else:
                raise MetaError(f"unexpected {excerpt(piece)}", "Put terminals in straight quotes, like 'a'.")
        return self.symbols[piece]


def _probability(piece: str) -> float:
    if not (number := NUMBER.fullmatch(piece)):
        raise MetaError(f"{excerpt(piece)} is no probability", "Write it like [0.25], and terminals in quotes.")
    return float(number[1])
