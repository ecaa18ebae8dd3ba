"""The minimal automaton of a regular grammar, and of two at once.

A grammar counts as regular here if each group of rules that call each other is right-linear or left-linear, as one made
from a regular expression is. Whether any other grammar's language is regular is undecidable.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from meta.core.errors import MetaError
from meta.core.graphs import components
from meta.core.sequences import gathered
from meta.core.tokenizer import CharacterTokenizer, WordTokenizer
from meta.grammar.formats.textbook import LetterTokenizer
from meta.grammar.formats.token_shapes import shape_of
from meta.grammar.lexing.dfa import DFA, MAX_STATES, determinised
from meta.grammar.lexing.errors import TooComplexError
from meta.grammar.lexing.machine import Letters, Machine
from meta.grammar.lexing.patterns import (
    EMPTY,
    NO_MATCH,
    Call,
    Characters,
    Pattern,
    either,
    exact_structure,
    literal,
    plainest,
    ranges_of,
    regex,
    series,
    shortest_match,
    structure,
)
from meta.grammar.lexing.text_tokenizer import TextTokenizer, is_token
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal, TokenClass
from meta.grammar.transforms.cleanup import productions, useful_productions

Tails = dict[Symbol, list[tuple[Symbol, ...]]]
Leaves = Callable[[Terminal], Pattern]


def useful_tails(grammar: Grammar[Any]) -> Tails:
    return gathered((head, tail) for head, tail, _ in useful_productions(productions(grammar), grammar.starts))


def recursions(tails: Tails) -> list[tuple[set[Symbol], str]]:
    """The groups of symbols that call each other, the lowest first, each with where they do: right, left or middle."""
    found = []
    for group in components({head: [symbol for tail in some for symbol in tail] for head, some in tails.items()}):
        own = [tail for head in group for tail in tails[head]]
        is_right, is_left = (all(group.isdisjoint(tail[part]) for tail in own) for part in (slice(-1), slice(1, None)))
        found.append((group, "right" if is_right else "left" if is_left else "middle"))
    return found


def self_embedding(grammar: Grammar[Any]) -> Symbol | None:
    """A symbol whose recursion keeps the grammar from being regular, if there is one."""
    if not grammar.is_context_free:
        return next(s for rule in grammar.rules if rule.head[1:] for s in grammar.nonterminals if s in rule.head)
    return next((min(group, key=str) for group, side in recursions(useful_tails(grammar)) if side == "middle"), None)


def require_regular(grammar: Grammar[Any], purpose: str) -> None:
    if symbol := self_embedding(grammar):
        problem = f"only a regular grammar has {purpose}, and the rules for {symbol} are neither right- nor left-linear"
        raise MetaError(problem, "If its language is regular, let those rules recurse at one end only.")


def joint_automaton(
    grammars: Sequence[Grammar[Any]], leaves: Sequence[Leaves], most: int = MAX_STATES
) -> tuple[DFA, Letters]:
    """Each mark lists the grammars that accept. `leaves` gives each grammar's terminals their patterns."""
    rules: dict[str, Pattern] = {}
    starts = [
        _add_rules(grammar, leaf, f"{n} ", rules)
        for n, (grammar, leaf) in enumerate(zip(grammars, leaves, strict=True))
    ]
    machine = Machine(starts, rules=rules)
    return determinised(machine, range(len(starts)), most=most).minimal(), machine.letters


def _add_rules(grammar: Grammar[Any], leaf: Leaves, prefix: str, rules: dict[str, Pattern]) -> Pattern:
    """Rules that recurse in their last call only, for which a machine needs no stack. Returns the start."""
    tails = useful_tails(grammar)
    numbers = {head: f"{prefix}{number}" for number, head in enumerate(tails)}
    parts = {symbol: Call(name) for symbol, name in numbers.items()} | {t: leaf(t) for t in grammar.terminals}
    for group, side in recursions(tails):
        own = [(head, tail) for head in group for tail in tails[head]]
        for goal in group:
            if side == "right":
                rules[numbers[goal]] = either(series(map(parts.__getitem__, tail)) for tail in tails[goal])
                continue
            if len(rules) + len(group) > MAX_STATES:
                raise TooComplexError(f"the automaton has more than {MAX_STATES:,} states")
            after = {corner: f"{numbers[goal]} after {numbers[corner]}" for corner in group}
            ways: dict[str, list[Pattern]] = {name: [EMPTY] * (corner == goal) for corner, name in after.items()}
            for head, tail in own:
                source, read = (after[tail[0]], tail[1:]) if tail and tail[0] in group else (numbers[goal], tail)
                ways.setdefault(source, []).append(series([*map(parts.__getitem__, read), Call(after[head])]))
            rules |= {name: either(some) for name, some in ways.items()}
    return either(parts[start] for start in grammar.starts if start in tails)


def is_of_characters(grammar: Grammar[Any]) -> bool:
    return isinstance(grammar.tokenizer, CharacterTokenizer | LetterTokenizer)


def character_leaves(grammar: Grammar[Any]) -> Leaves:
    def leaf(terminal: Terminal) -> Pattern:
        is_read = isinstance(terminal, TokenClass) or is_token(terminal.name, grammar.tokenizer)
        return shape_of(terminal, grammar, "an automaton").pattern if is_read else NO_MATCH

    return leaf


def numbered(numbers: Sequence[int]) -> Characters:
    """Stands for the kinds of token with those numbers."""
    return Characters(tuple((number, number) for number in numbers))


class TokenAutomaton(NamedTuple):
    """The minimal automaton of some regular grammars. Each mark lists those that accept."""

    dfa: DFA
    letters: Letters
    kinds: list[tuple[str, str]] | None
    """For each kind of token that the terminals tell apart, its name and one token. None if tokens are characters."""

    @classmethod
    def of(cls, grammars: Sequence[Grammar[Any]], most: int = MAX_STATES) -> "TokenAutomaton":
        if all(map(is_of_characters, grammars)):
            return cls(*joint_automaton(grammars, list(map(character_leaves, grammars)), most), None)
        terminals = list(dict.fromkeys(terminal for grammar in grammars for terminal in grammar.terminals))
        kinds = _kinds(terminals, grammars[0])

        def leaf(terminal: Terminal) -> Pattern:
            return numbered([number for number, matched in enumerate(kinds) if terminal in matched])

        named = [(_kind_name(matched), token) for matched, token in kinds.items()]
        return cls(*joint_automaton(grammars, [leaf] * len(grammars), most), named)

    def label(self, letters: Sequence[int]) -> str:
        characters = self.letters.characters(letters)
        spans = ranges_of(characters)
        if self.kinds is None and sum(high - low + 1 for low, high in spans) > 4:
            return regex(characters) or ""
        codes = (code for low, high in spans for code in range(low, high + 1))
        return ", ".join(self.kinds[code][0] if self.kinds else _visible(chr(code)) for code in codes)

    def token(self, letter: int) -> str:
        characters = self.letters.characters([letter])
        return self.kinds[ranges_of(characters)[0][0]][1] if self.kinds else plainest(characters) or ""


def _visible(character: str) -> str:
    return character if character.isprintable() and character not in " ," else repr(character)


def _kind_name(matched: tuple[Terminal, ...]) -> str:
    literals = [terminal for terminal in matched if not isinstance(terminal, TokenClass)]
    return " & ".join(terminal.name for terminal in literals or matched)


def _kinds(terminals: list[Terminal], grammar: Grammar[Any]) -> dict[tuple[Terminal, ...], str]:
    """Each set of terminals that some token matches, with such a token."""
    if isinstance(grammar.tokenizer, TextTokenizer) or not any(isinstance(t, TokenClass) for t in terminals):
        return {(terminal,): _shortest_token(terminal) for terminal in terminals}
    patterns = [exact_structure(t.pattern) if isinstance(t, TokenClass) else literal(t.name) for t in terminals]
    whole = r"\S+" if isinstance(grammar.tokenizer, WordTokenizer) else r"[\s\S]+"
    machine = Machine([*patterns, structure(whole)])
    words = determinised(machine, range(len(terminals) + 1)).shortest_words()
    return {
        tuple(terminals[n] for n in mark[:-1]): "".join(plainest(machine.letters.characters([n])) or "" for n in word)
        for mark, word in words.items()
        if isinstance(mark, tuple) and mark[1:] and mark[-1] == len(terminals)
    }


def _shortest_token(terminal: Terminal) -> str:
    if not isinstance(terminal, TokenClass):
        return terminal.name
    return shortest_match(structure(terminal.pattern)) or ""
