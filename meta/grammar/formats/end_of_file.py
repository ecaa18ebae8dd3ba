"""Rules that mention the end of the input, such as `line: text (NEWLINE | EOF)`, rewritten without it.

A symbol gets up to two more forms: one that holds the first EOF, and one for after that, where nothing more is read.
"""

from typing import Any

from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, TokenClass
from meta.grammar.model.tree import ANNOTATION
from meta.grammar.transforms.cleanup import Production, useful_productions
from meta.grammar.transforms.semirings import derivable

EOF = TokenClass("EOF", r"\Z")


def without_end_of_file(grammar: Grammar[Any]) -> Grammar[Any]:
    used = {symbol for rule in grammar.rules for symbol in rule.tail}
    # Where only the end of the text can follow, as it does an entry rule, EOF says nothing.
    rules = [(r.left, r.tail[:-1] if r.tail[-1:] == (EOF,) and r.left not in used else r.tail) for r in grammar.rules]
    kept = [(head, tail) for head, tail in rules if EOF not in tail]
    (start,) = grammar.starts
    ending = derivable([(EOF, ()), *((head, [symbol]) for head, tail in rules for symbol in tail)])
    if start not in ending:
        return grammar.replace(rules=[ProductionRule(*rule) for rule in kept])
    vanishing = derivable([(EOF, ()), *rules])

    def form(symbols: tuple[Symbol, ...], mark: str) -> tuple[Symbol, ...]:
        return tuple(NonTerminal(f"{symbol.name}{ANNOTATION}{mark}") for symbol in symbols if symbol != EOF)

    forms: list[Production] = []
    for head, tail in rules:
        if vanishing.issuperset(tail):
            forms.append((form((head,), "after")[0], form(tail, "after"), 1))
        for place, symbol in enumerate(tail):
            if symbol in ending and EOF not in tail[:place] and vanishing.issuperset(tail[place + 1 :]):
                ended = tail[:place] + form((symbol,), "end") + form(tail[place + 1 :], "after")
                forms.append((form((head,), "end")[0], ended, 1))
    starts = [start, *form((start,), "end")]
    useful = useful_productions([*((head, tail, 1) for head, tail in kept), *forms], starts)
    heads = {head for head, _, _ in useful}
    finished = [ProductionRule(head, tail) for head, tail, _ in useful]
    return grammar.replace(rules=finished, starts=[symbol for symbol in starts if symbol in heads] or start)
