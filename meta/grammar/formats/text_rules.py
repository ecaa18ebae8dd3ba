"""A grammar as extended rules over characters, without left recursion: what GBNF and ABNF are written from."""

import functools
import itertools
from collections.abc import Iterator
from typing import Any

from meta.core.errors import MetaError
from meta.core.graphs import components
from meta.core.program_tokenizer import ProgramTokenizer
from meta.core.tokenizer import CharacterTokenizer, WordTokenizer
from meta.grammar.formats.export import folded, identifiers, readable_rules
from meta.grammar.formats.program_tokens import must_touch
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.formats.token_shapes import shape_of
from meta.grammar.lexing.patterns import (
    EMPTY,
    NO_MATCH,
    Call,
    Characters,
    Pattern,
    Repeat,
    complement,
    either,
    literal,
    matching,
    may_be_empty,
    ranges_of,
    series,
    shortest_match,
    union,
    with_leaves,
)
from meta.grammar.lexing.text_tokenizer import TextTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass
from meta.grammar.transforms.left_recursion import Expansion, Rest, Rightwards, Tail
from meta.grammar.transforms.semirings import openers

_PUNCTUATION = frozenset("()[]{},;:")
_SPACE = "white--space"
"""No identifier has two hyphens in a row."""


def text_rules(grammar: Grammar[Any], format: str, root: str, any_spacing: bool) -> dict[str, Pattern]:
    """The first rule is `root`. Tokens are parted as `join` parts them or, with `any_spacing`, by any white space."""
    return _Writer(grammar, format, root, any_spacing).rules()


class _Writer:
    """Each rule stands for a symbol's non-empty yields, so that spaces fall between tokens only."""

    def __init__(self, grammar: Grammar[Any], format: str, root: str, any_spacing: bool) -> None:
        self._grammar, self._format, self._root = grammar, format, root
        self._start, self._tails = readable_rules(grammar, format)
        self._rightwards = Rightwards(self._tails)
        used = {symbol for group in self._tails.values() for tail in group for symbol in tail}
        self._shapes = {
            t: shape_of(t, grammar, format, generated=not any_spacing) for t in grammar.terminals if t in used
        }
        named = [t for t in self._shapes if isinstance(t, TokenClass) and not t.name.startswith(("[", "\\"))]
        self._names = identifiers([*self._tails, *named], "-", "rule", [root])
        self._separator = grammar.tokenizer.join(["a", "b"])[1:-1]
        self._spaces = self._skipped_characters() if any_spacing else None
        self._wanted: dict[str, Symbol | Rest] = {}

    def rules(self) -> dict[str, Pattern]:
        rightwards = self._rightwards
        is_plain = not self._separator and not self._spaces and not any(map(rightwards.is_recursive, rightwards.tails))
        if is_plain and not isinstance(self._grammar.tokenizer, TextTokenizer) and self._is_solid:
            kept = folded(self._tails, self._start, self._leaf)
            rules = {self._root: self._leaf(self._start), **{self._names[head]: rule for head, rule in kept.items()}}
            return rules | {name: self._token(t) for name, t in self._wanted.items() if isinstance(t, Terminal)}
        whole = self._leaf(self._start) if self._start in rightwards.tails else EMPTY
        rules = {self._root: Repeat(whole, 0, 1) if self._start in rightwards.nullable and whole != EMPTY else whole}
        while pending := [(name, subject) for name, subject in self._wanted.items() if name not in rules]:
            for name, subject in pending:
                rules[name] = self._token(subject) if isinstance(subject, Terminal) else either(self._ways(subject))
        if self._spaces:
            around = Repeat(Call(_SPACE), 0, None)
            rules |= {self._root: series([around, rules[self._root], around]), _SPACE: self._spaces}
        return rules

    @property
    def _is_solid(self) -> bool:
        """Whether no symbol is always empty, as one that hides left recursion may be."""
        return len(self._rightwards.tails) == len(self._tails)

    def _ways(self, subject: Symbol | Rest) -> Iterator[Pattern]:
        for way in self._rightwards.ways(subject):
            yield self._series(way, (subject.corner,) if isinstance(subject, Rest) else ())

    def _series(self, way: Expansion, before: Tail) -> Pattern:
        parts = []
        for place, symbol in enumerate(way.tail):
            part = series([self._gap(before + way.tail[:place], symbol), self._leaf(symbol)])
            parts.append(Repeat(part, 0, 1) if place and symbol in self._rightwards.nullable else part)
        return series([*parts, *([self._leaf(way.rest)] if way.rest else [])])

    def _leaf(self, subject: Symbol | Rest) -> Pattern:
        if isinstance(subject, Rest):
            goal, corner = map(self._names.__getitem__, subject)
            name = f"{goal}--rest" if goal == corner else f"{goal}--after-{corner}"
        elif isinstance(subject, Terminal) and subject not in self._names:
            return self._token(subject)
        else:
            name = self._names[subject]
        self._wanted.setdefault(name, subject)
        return Call(name)

    def _token(self, terminal: Terminal) -> Pattern:
        """With the line end that a token such as a comment needs after it, where a space would not end it."""
        tokens = terminal.examples if isinstance(terminal, TokenClass) else [terminal.name]
        needs_line = self._separator != "\n" and any(
            self._grammar.tokenizer.join([t, "a"]) == f"{t}\na" for t in tokens
        )
        pattern = with_leaves(self._shapes[terminal].pattern, _encodable)
        if pattern == NO_MATCH or may_be_empty(pattern):
            raise MetaError(f"{self._format} cannot hold the token {terminal}, which no text has", "Remove its rules.")
        return series([pattern, literal("\n" * needs_line)])

    def _gap(self, before: Tail, symbol: Symbol) -> Pattern:
        if not before:
            return EMPTY
        tokenizer = self._grammar.tokenizer
        is_tight = isinstance(tokenizer, ProgramTokenizer) and tokenizer.tight
        if is_tight and must_touch(self._lasts(before), self._ends[False][symbol], tokenizer, self._format):  # type: ignore[arg-type]
            return EMPTY
        must_part = bool(self._separator)
        if isinstance(tokenizer, TextTokenizer):
            must_part = self._may_run_together(before, symbol)
        elif self._spaces and must_part and not isinstance(tokenizer, WordTokenizer):
            pairs = itertools.product(self._lasts(before), self._ends[False][symbol])
            must_part = not all(itertools.starmap(self._may_touch, pairs))
        if self._spaces:
            return Repeat(Call(_SPACE), int(must_part), None)
        return literal(self._separator or " " * must_part)

    def _lasts(self, before: Tail) -> set[Terminal]:
        closers = openers(reversed(before), self._rightwards.nullable)
        return {last for closer in closers for last in self._ends[True][closer]}

    def _may_touch(self, one: Terminal, other: Terminal) -> bool:
        """Whether one of the two is punctuation, which the tokeniser is seen to cut off from the other."""
        if not any(type(terminal) is Terminal and terminal.name in _PUNCTUATION for terminal in (one, other)):
            return False
        split = self._grammar.tokenizer.split
        first, second = (shortest_match(self._shapes[terminal].pattern) or "" for terminal in (one, other))
        return split(first + second) == split(f"{first} {second}")

    def _may_run_together(self, before: Tail, symbol: Symbol) -> bool:
        """Refuses tokens that the separator does not surely part."""
        found, spaces = False, self._skipped_characters()
        for one in sorted(self._lasts(before), key=str):
            blockers = self._shapes[one].blockers
            is_parted = bool(spaces) and not any(map(blockers.holds, self._separator or " "))
            if found and is_parted:
                continue
            if rivals := [t for t in self._ends[False][symbol] if _meet(blockers, self._shapes[t].openers)]:
                if not is_parted:
                    problem = (
                        f"{self._format} has no lexer to tell where {one} ends when {min(map(str, rivals))} follows it"
                    )
                    raise MetaError(problem, "Save it as .xml or .cfg.")
                found = True
        return found

    @functools.cached_property
    def _ends(self) -> list[dict[Symbol, set[Terminal]]]:
        """The terminals with which each symbol can begin, and those with which it can end."""
        found: list[dict[Symbol, set[Terminal]]] = []
        for side in 1, -1:
            corners = {
                head: [symbol for tail in tails for symbol in openers(tail[::side], self._rightwards.nullable)]
                for head, tails in self._tails.items()
            }
            ends: dict[Symbol, set[Terminal]] = {terminal: {terminal} for terminal in self._shapes}
            for group in components(corners):
                terminals = {t for head in group for corner in corners[head] for t in ends.get(corner, ())}
                ends.update(dict.fromkeys(group, terminals))
            found.append(ends)
        return found

    def _skipped_characters(self) -> Characters | None:
        """The white space that the tokeniser skips."""
        tokenizer = self._grammar.tokenizer
        if isinstance(tokenizer, WordTokenizer | LetterTokenizer):
            return Characters(matching(r"\s"))
        codes = [ord(space) for space in "\t\n\f\r " if tokenizer.split(space) == [] != tokenizer.split(f"a{space}b")]
        is_skipped = codes and not isinstance(tokenizer, CharacterTokenizer)
        return union([Characters(tuple((code, code) for code in codes))]) if is_skipped else None


def _encodable(leaf: Pattern) -> Pattern:
    """No text has half of a surrogate pair, though grammars from the days of UTF-16 ask for some."""
    spans = ranges_of(leaf) if isinstance(leaf, Characters) else ()
    return NO_MATCH if spans and 0xD800 <= spans[0][0] <= spans[-1][1] <= 0xDFFF else leaf


@functools.lru_cache(1 << 14)
def _meet(one: Characters, other: Characters) -> bool:
    return bool(ranges_of(complement(union([complement(one), complement(other)]))))
