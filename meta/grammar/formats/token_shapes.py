"""What the tokens of each terminal look like, for the notations that have no lexer to choose among matches."""

import contextlib
from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple, cast

from meta.core.errors import MetaError
from meta.core.graphs import reachable
from meta.core.tokenizer import CharacterTokenizer, WordTokenizer
from meta.grammar.formats.program_tokens import without_exclusions
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.lexing.dfa import DFA, character_pattern, determinised, without_conditions
from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.lexer import Lexer, token_name
from meta.grammar.lexing.machine import Letters, Machine
from meta.grammar.lexing.patterns import (
    ANY,
    AT_END,
    EMPTY,
    NO_MATCH,
    Characters,
    Look,
    Pattern,
    Repeat,
    Verbatim,
    either,
    exact_structure,
    has_conditions,
    literal,
    nonempty,
    pieces,
    regex,
    single_characters,
    structure,
    without_space,
)
from meta.grammar.lexing.text_tokenizer import PatternTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Terminal, TokenClass


class Shape(NamedTuple):
    pattern: Pattern
    """Without conditions and lazy repeats."""
    openers: Characters = ANY
    """The characters with which a token may begin."""
    blockers: Characters = ANY
    """Those after which it might not be cut as it is."""


def class_pattern(symbol: TokenClass, grammar: Grammar[Any]) -> Pattern:
    """The part of a class that the tokeniser can yield."""
    tokenizer = grammar.tokenizer
    pattern = structure(symbol.pattern)
    if isinstance(tokenizer, CharacterTokenizer | LetterTokenizer):
        pattern = single_characters(symbol.pattern)
    return without_space(pattern) if isinstance(tokenizer, WordTokenizer | LetterTokenizer) else pattern


def widened(kind: TokenClass) -> TokenClass:
    """With no branch that is only there to be matched: an export for a parser needs those too."""
    return replace(kind, pattern=kind.pattern.replace("(?P<undrawn>", "(?:"))


def shape_of(terminal: Terminal, grammar: Grammar[Any], format: str, generated: bool = False) -> Shape:
    """Of the tokens that are accepted or, if `generated`, of those that are drawn."""
    tokenizer = grammar.tokenizer
    if isinstance(terminal, TokenClass) and not generated:
        terminal = widened(terminal)
    try:
        if isinstance(tokenizer, Lexer):
            return lexer_automaton(grammar, format).shape(terminal)
        if isinstance(tokenizer, PatternTokenizer):
            return _matched_shape(exact_structure(tokenizer.pattern_of(terminal)))
        if isinstance(terminal, TokenClass) and (remainder := without_exclusions(terminal)):
            return Shape(nonempty(remainder))
        pattern = class_pattern(terminal, grammar) if isinstance(terminal, TokenClass) else literal(terminal.name)
        return Shape(nonempty(without_conditions(pattern) if has_conditions(pattern) else pattern))
    except TooComplexError as error:
        raise MetaError(
            f"{format} cannot hold the token {terminal}: {error.problem}", error.remedy or "Simplify it."
        ) from None


def _matched_shape(pattern: Pattern) -> Shape:
    """Of what `re.match` finds, which for a lazy repeat is less than all that the pattern describes."""
    machine = Machine([pattern], "first")
    letters, dfa = machine.letters, determinised(machine, [0])
    blockers = {letter for row, mark in zip(dfa.moves, dfa.marks, strict=True) if mark for letter in row}
    looks = [piece for piece in pieces(pattern) if isinstance(piece, Look)]
    for letter in range(letters.end if any(not look.behind for look in looks) else 0):
        if determinised(machine, [0], letter).marks != dfa.marks:
            blockers.add(letter)
    if not any(dfa.marks):
        raise TooComplexError("its pattern needs a certain character before or after it")
    openers = letters.characters(dfa.moves[0])
    if any(machine.moves(machine.start([0], before)).keys() != dfa.moves[0].keys() for before in range(letters.end)):
        openers, blockers = ANY, blockers | set(dfa.moves[0])  # it minds what stands before it
    return Shape(_plainest(pattern, dfa, letters), openers, letters.characters(blockers))


def _plainest(written: Pattern, dfa: DFA, letters: Letters) -> Pattern:
    """The pattern as it is written, if that says just what the automaton does."""
    exact = dfa.marked(bool).minimal()
    if not has_conditions(written) and not any(isinstance(p, Repeat) and p.lazy for p in pieces(written)):
        with contextlib.suppress(TooComplexError):
            if determinised(Machine([written], letters=letters), [0]).marked(bool).minimal() == exact:
                return nonempty(written)
    return nonempty(character_pattern(exact, letters))


def lexer_automaton(grammar: Grammar[Any], format: str) -> "LexerAutomaton":
    try:
        return grammar.derived(LexerAutomaton)
    except TooComplexError as error:
        raise MetaError(f"{format} cannot hold this grammar: {error.problem}", "Save it as .xml or .cfg.") from None


class LexerAutomaton:
    """A lexer's whole automaton, whose marks are the kinds of token that win."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        lexer = cast(Lexer, grammar.tokenizer)
        if lexer.fragments or any(set(rule.commands) - {"skip"} for rule in lexer.rules):
            raise TooComplexError("its lexer has modes, `more` or a recursive rule")
        self._rules = lexer.rules
        machine = Machine([exact_structure(rule.pattern) for rule in lexer.rules], "antlr")
        self._letters = machine.letters
        self._names = [" skip" if rule.commands else rule.token for rule in lexer.rules]
        # A rule with EOF matches at the end of the text, and not before a character.
        within, at_end = (determinised(machine, range(len(lexer.rules)), follower) for follower in (0, None))
        winners = [tuple(map(self._winner, marks)) for marks in zip(within.marks, at_end.marks, strict=True)]
        self._moves, both = DFA(within.moves, [any(pair) and pair for pair in winners]).minimal()
        pairs = [cast(tuple[str, str], pair or ("", "")) for pair in both]
        self._dfa, self._last = DFA(self._moves, [pair[0] for pair in pairs]), [pair[1] for pair in pairs]
        self._sources: dict[int, set[int]] = defaultdict(set)
        for source, row in enumerate(self._moves):
            for target in row.values():
                self._sources[target].add(source)

    def _winner(self, rules: Any) -> str:
        return self._names[rules[0]] if rules else ""

    def shape(self, terminal: Terminal) -> Shape:
        name = token_name(terminal)
        own, letters = self._part({n: True for n, mark in enumerate(self._dfa.marks) if mark == name}), self._letters
        blockers = {n for row, mark in zip(*self._dfa, strict=True) if mark == name for n in row}
        written = either(exact_structure(r.pattern) for r, n in zip(self._rules, self._names, strict=True) if n == name)
        return Shape(_plainest(written, own, letters), letters.characters(own.moves[0]), letters.characters(blockers))

    def guarded(self, terminal: Terminal | None) -> str:
        """A regular expression that matches only where no rule matches more. For None, that of what is skipped."""
        name = token_name(terminal) if terminal else " skip"
        guards: dict[int, Pattern] = {state: AT_END for state, last in enumerate(self._last) if last == name}
        guards |= {state: self._guard(state) for state, mark in enumerate(self._dfa.marks) if mark == name}
        return regex(self._part(guards).pattern(self._letters.characters, lambda guard: cast(Pattern, guard))) or ""

    def _guard(self, state: int) -> Pattern:
        """Against every way to read on from the state to a longer match."""
        moves, marks = self._dfa
        states, numbers, longer = [state], dict[int, int](), DFA([], [])
        for place, source in enumerate(states):
            is_match = bool(place and marks[source])
            row = {} if is_match else moves[source]
            for target in row.values():
                if target not in numbers:
                    numbers[target] = len(states)
                    states.append(target)
            longer.moves.append({letter: numbers[target] for letter, target in row.items()})
            longer.marks.append(is_match)
        pattern = character_pattern(longer, self._letters)
        return EMPTY if pattern == NO_MATCH else Verbatim(AT_END.description, f"(?!{regex(pattern)})")

    def _part(self, marks: Mapping[int, Hashable]) -> DFA:
        """The minimal automaton with just these marks. For a keyword that is a few states among thousands."""
        states = reachable([0, *marks], lambda state: self._sources[state] if state else ())
        numbers = {state: number for number, state in enumerate(states)}
        rows = (
            {n: numbers[target] for n, target in self._moves[state].items() if target in numbers} for state in numbers
        )
        return DFA(list(rows), list(map(marks.get, numbers))).minimal()
