"""A grammar's tokeniser as ANTLR's lexer rules."""

import functools
import operator
from collections import defaultdict
from typing import Any

from meta.core.errors import MetaError
from meta.core.tokenizer import WordTokenizer
from meta.grammar.formats.antlr_notation import ANTLRNotation
from meta.grammar.formats.building import wrapped
from meta.grammar.formats.export import gap_regex, identifiers
from meta.grammar.formats.regular import is_of_characters
from meta.grammar.formats.token_shapes import shape_of
from meta.grammar.lexing.dfa import character_pattern, determinised
from meta.grammar.lexing.lexer import DEFAULT_MODE, Lexer, token_name
from meta.grammar.lexing.machine import Machine
from meta.grammar.lexing.patterns import (
    ANY,
    Call,
    Pattern,
    either,
    exact_structure,
    structure,
    with_leaves,
)
from meta.grammar.lexing.text_tokenizer import PatternTokenizer
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Terminal, TokenClass
from meta.grammar.transforms.left_recursion import Tails

Written = tuple[dict[Terminal, Pattern], list[str]]
"""How parser rules say each terminal, and the lines of the lexer."""

_RESERVED = ["eof", "skip", "more", "hidden", "default_mode", "gap", "stray"]


def lexer_rules(grammar: Grammar[Any], tails: Tails) -> Written:
    used = list(dict.fromkeys(s for some in tails.values() for tail in some for s in tail if isinstance(s, Terminal)))
    return _own_rules(grammar.tokenizer, used) if isinstance(grammar.tokenizer, Lexer) else _made_rules(grammar, used)


def _names(spellings: list[str]) -> dict[str, str]:
    names = identifiers(map(NonTerminal, spellings), "_", "token", _RESERVED)
    return {spelling: names[NonTerminal(spelling)].upper() for spelling in spellings}


def _line(name: str, pattern: Pattern, commands: str = "") -> str:
    alternatives = ANTLRNotation().alternatives(pattern)
    if commands and alternatives[1:]:
        return f"{wrapped(f'{name} : (', alternatives)} ) -> {commands} ;"
    return wrapped(f"{name} :", alternatives) + (f" -> {commands} ;" if commands else " ;")


def _own_rules(lexer: Lexer, used: list[Terminal]) -> Written:
    if any(rule.mode != DEFAULT_MODE for rule in lexer.rules):
        raise MetaError(
            "ANTLR takes a lexer with modes only in a file of its own", "Keep the original, or save as .xml."
        )
    names = _names([*lexer.kinds, *(f"{name} part" for name in lexer.called())])
    lines, written = [], dict[str, int]()

    def renamed(leaf: Pattern) -> Pattern:
        return Call(names[f"{leaf.name} part"]) if isinstance(leaf, Call) else leaf

    for rule in lexer.rules:
        name, count = names[rule.token], written.get(rule.token, 0)
        written[rule.token] = count + 1
        commands = ", ".join([f"type({name})"] * bool(count) + list(rule.commands))
        lines.append(
            _line(f"{name}__{count}" if count else name, with_leaves(exact_structure(rule.pattern), renamed), commands)
        )
    lines += [f"fragment {_line(names[f'{name} part'], with_leaves(p, renamed))}" for name, p in lexer.called().items()]
    return {terminal: Call(names[token_name(terminal)]) for terminal in used}, lines


def _made_rules(grammar: Grammar[Any], used: list[Terminal]) -> Written:
    """ANTLR gives a token one kind, where here it may match several terminals: so each set of them is a kind."""
    patterns = [shape_of(terminal, grammar, "ANTLR").pattern for terminal in used]
    machine = Machine(patterns)
    dfa = determinised(machine, range(len(used))).minimal()
    sets = sorted({mark for mark in dfa.marks if isinstance(mark, tuple) and mark}, key=lambda mark: (-len(mark), mark))
    classes = [mark for mark in sets if all(isinstance(used[n], TokenClass) for n in mark)]
    names = _names([" and ".join(used[n].name for n in mark) + " " * place for place, mark in enumerate(classes)])
    kinds: dict[int, list[Pattern]] = defaultdict(list)
    for mark in set(sets).difference(classes):
        word = next(used[n].name for n in mark if not isinstance(used[n], TokenClass))
        for number in mark:
            kinds[number].append(Call(ANTLRNotation().text(word)))
    lines = []
    for mark, name in zip(classes, names.values(), strict=True):
        for number in mark:
            kinds[number].append(Call(name))
        own = character_pattern(dfa.marked(functools.partial(operator.eq, mark)), machine.letters) if mark[1:] else None
        lines.append(_line(name, own or patterns[mark[0]]))
    tokens = {terminal: either(sorted(kinds[n], key=str)) for n, terminal in enumerate(used)}
    return tokens, lines + _gap_and_strays(grammar)


def _gap_and_strays(grammar: Grammar[Any]) -> list[str]:
    """The last rule takes what the tokeniser would make a token of, so that no terminal matches a part of it."""
    tokenizer, gap = grammar.tokenizer, gap_regex(grammar, "ANTLR")
    stray = structure(r"\S+") if isinstance(tokenizer, WordTokenizer) else ANY
    if not is_of_characters(grammar) and not isinstance(tokenizer, WordTokenizer | PatternTokenizer):
        stray = structure(r"\w+|[\s\S]")
    return [_line("GAP", structure(gap), "skip")] * bool(gap) + [_line("STRAY", stray)]
