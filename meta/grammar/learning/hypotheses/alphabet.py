"""Between grammars, whose symbols are objects, and hypotheses, whose symbols are characters."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from meta.grammar.learning.hypotheses.hypothesis import UNLIMITED, Hypothesis
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.transforms.cnf import cnf_steps

MAX_TERMINALS = 30_000
UNKNOWN = "\0"
"""The code of a token that no terminal stands for."""


class Alphabet:
    def __init__(self, terminals: Iterable[Terminal]) -> None:
        self.terminals = sorted(set(terminals), key=_order)
        self.codes: dict[Symbol, str] = {}
        for code, terminal in enumerate(self.terminals, 1):
            self.codes[terminal] = chr(code)
        self.start = chr(len(self.terminals) + 1)

    @property
    def names(self) -> list[str]:
        return [terminal.name for terminal in self.terminals]

    @staticmethod
    def encode(sentences: Iterable[Sequence[str]], codes: Mapping[str, str]) -> list[str]:
        """The distinct sentences, shortest first, but for the empty one and those with an unknown token."""
        encoded = ("".join(map(codes.__getitem__, sentence)) for sentence in sentences)
        known = (sentence for sentence in encoded if sentence and UNKNOWN not in sentence)
        return sorted(dict.fromkeys(known), key=len)

    def terminal(self, code: str) -> Terminal:
        return self.terminals[ord(code) - 1]

    def hypothesis(self, grammar: Grammar[Any]) -> Hypothesis:
        """One of the grammar's language, less the empty sentence. The grammar's terminals must be known."""
        *_, without_empty_rules, _, normal_form = cnf_steps(grammar)
        acyclic = self._encoded(without_empty_rules.grammar).absorbing(known=UNLIMITED)
        return acyclic or self._encoded(normal_form.grammar)

    def _encoded(self, grammar: Grammar[Any]) -> Hypothesis:
        codes = dict(self.codes)
        for code, symbol in enumerate(grammar.nonterminals, ord(self.start)):
            codes[symbol] = chr(code)
        flat = (rule.head + rule.tail for rule in grammar.rules if rule.tail)
        rules = ("".join(map(codes.__getitem__, symbols)) for symbols in flat)
        return Hypothesis.of(self.start, dict.fromkeys(rules, 1))


def _order(terminal: Terminal) -> tuple[str, str]:
    return terminal.name, type(terminal).__name__
