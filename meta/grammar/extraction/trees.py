"""The template and fields of a sentence of any context-free grammar, read from its tree."""

import re
from typing import Any

from meta.core.log_tokenizer import LogTokenizer
from meta.core.sequences import gathered
from meta.grammar.extraction.classes import form_of
from meta.grammar.extraction.record import HOLE, field_names, shown
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.model.tree import Tree

Tail = tuple[Symbol, ...]


class TreeReader:
    """A field is a token class, a nonterminal that chooses among plain words, or one that is a list of such."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self._tokenizer = grammar.tokenizer
        self._tails: dict[str, list[Tail]] = gathered((rule.left.name, rule.tail) for rule in grammar.rules)
        starts = {start.name for start in grammar.starts}
        self._is_log = isinstance(grammar.tokenizer, LogTokenizer)
        if self._is_log:
            self._fields = {name for name in self._tails if name.isupper()} - starts
        else:
            choices = {name for name in self._tails if self._is_choice(name)} - starts
            self._fields = choices | {name for name in self._tails if self._is_list(name, choices)} - starts

    def _is_choice(self, name: str) -> bool:
        tails = self._tails[name]
        plain = all(type(symbol) is Terminal for tail in tails for symbol in tail)
        single = all(len(tail) == 1 and isinstance(tail[0], Terminal) for tail in tails)
        return (single and isinstance(tails[0][0], TokenClass)) or ((plain or single) and len(tails) > 1)

    def _is_list(self, name: str, choices: set[str]) -> bool:
        parts = {symbol.name for tail in self._tails[name] for symbol in tail if isinstance(symbol, NonTerminal)}
        return name in parts and parts <= {name, *choices}

    def read(self, tree: Tree) -> tuple[str, dict[str, str], str]:
        """The template, the fields, and the name of the rule."""
        words: list[str] = []
        symbols: list[str] = []
        values: list[str] = []
        pending: list[tuple[Symbol, Tree | str]] = [(NonTerminal(tree.label), tree)]
        while pending:
            symbol, node = pending.pop()
            if isinstance(node, Tree) and node.label not in self._fields:
                pending += reversed(list(zip(self._tail_of(node), node.children, strict=True)))
            elif isinstance(node, Tree):
                words.append(HOLE)
                symbols.append(node.label)
                values.append(self._text(node.leaves()))
            elif isinstance(symbol, TokenClass) and (match := re.fullmatch(symbol.pattern, node)):
                form = form_of(symbol)
                words.append(form.marked)
                symbols += form.names
                values += [match[group] or "" for group in form.groups]
            else:
                words.append(node.replace(HOLE, "\ufffd"))
        marked = self._tokenizer.join(words)
        names = field_names(marked, symbols, by_words=self._is_log)
        return shown(marked), dict(zip(names, values, strict=True)), self._rule(tree)

    def _text(self, tokens: list[str]) -> str:
        return tokens[0] if len(tokens) == 1 else self._tokenizer.join(tokens)

    def _tail_of(self, node: Tree) -> Tail:
        """Trees hold tokens, not the terminals that they matched."""

        def fits(symbol: Symbol, child: Tree | str) -> bool:
            if isinstance(symbol, Terminal):
                return isinstance(child, str) and symbol.matches(child)
            return isinstance(child, Tree) and child.label == symbol.name

        for tail in self._tails.get(node.label, ()):
            if len(tail) == len(node.children) and all(map(fits, tail, node.children)):
                return tail
        # A trained grammar's trees show its symbols as they were before they were split.
        return tuple(
            NonTerminal(child.label) if isinstance(child, Tree) else Terminal(child) for child in node.children
        )

    def _rule(self, tree: Tree) -> str:
        """The lowest symbol that spans all of the sentence, or all of a log line's message."""
        below = tree.children[-1:] if self._is_log else tree.children
        while len(below) == 1 and isinstance(below[0], Tree) and below[0].label not in self._fields:
            tree = below[0]
            below = tree.children
        return tree.label
