"""Between grammars, whose symbols are objects, and drafts, whose symbols are characters."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.transforms.cnf import cnf_steps

MAX_TERMINALS = 30_000


class Alphabet:
    def __init__(self, terminals: Iterable[Terminal]) -> None:
        self.terminals = sorted(set(terminals), key=lambda terminal: (terminal.name, type(terminal).__name__))
        self.codes: dict[Symbol, str] = {terminal: chr(code) for code, terminal in enumerate(self.terminals, 1)}
        self.start = chr(len(self.terminals) + 1)

    @staticmethod
    def encode(sentences: Iterable[Sequence[str]], codes: Mapping[str, str]) -> list[str]:
        """The distinct sentences, shortest first, but for the empty one and those with a token whose code is 0."""
        encoded = dict.fromkeys("".join(map(codes.__getitem__, sentence)) for sentence in sentences)
        return sorted((sentence for sentence in encoded if sentence and "\0" not in sentence), key=len)

    def terminal(self, code: str) -> Terminal:
        return self.terminals[ord(code) - 1]

    def draft(self, grammar: Grammar[Any]) -> Draft:
        """A draft of the grammar's language, less the empty sentence. The grammar's terminals must be known."""
        *_, without_empty_rules, _, normal_form = (step.grammar for step in cnf_steps(grammar))
        return self._encoded(without_empty_rules).absorbing(known=1 << 30) or self._encoded(normal_form)

    def _encoded(self, grammar: Grammar[Any]) -> Draft:
        codes = self.codes | {symbol: chr(ord(self.start) + at) for at, symbol in enumerate(grammar.nonterminals)}
        rules = ("".join(codes[symbol] for symbol in rule.head + rule.tail) for rule in grammar.rules if rule.tail)
        return Draft.of(self.start, dict.fromkeys(rules, 1))
