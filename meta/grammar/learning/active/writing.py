"""From the table to a grammar that a person can read."""

from collections.abc import Sequence
from typing import Any

from meta.grammar.learning.active.alphabet import CodedAlphabet
from meta.grammar.learning.active.factoring import factored
from meta.grammar.learning.active.naming import names_of
from meta.grammar.learning.active.nonterminals import rules_of
from meta.grammar.learning.active.table import ObservationTable, Tokens
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, TokenClass


def grammar_of(table: ObservationTable, alphabet: CodedAlphabet, listed: Sequence[Tokens]) -> Grammar[Any]:
    """`listed` are texts that get a rule each."""
    rules = factored(rules_of(table, alphabet.class_of))
    if listed:
        rules = {-1: [*[(head,) for head in list(rules)[:1] if rules[head]], *map(tuple, listed)], **rules}
    used = {part for bodies in rules.values() for body in bodies for part in body if isinstance(part, str)}
    lexicon = alphabet.lexicon
    terminals = {code: alphabet.terminals[code] for code in sorted(used)}
    terminals |= {code: lexicon.final(kind) for code, kind in terminals.items() if isinstance(kind, TokenClass)}
    symbols: dict[str | int, Symbol] = {head: NonTerminal(name) for head, name in names_of(rules, terminals).items()}
    symbols.update(terminals)
    written = [
        ProductionRule(symbols[head], [symbols[part] for part in body])
        for head, bodies in rules.items()
        for body in sorted(bodies, key=lambda body: (head in body, len(body)))
    ]
    return Grammar(written, NonTerminal("S"), tokenizer=lexicon.tokenizer)
