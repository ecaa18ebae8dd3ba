"""From a grammar to a table, so that learning can go on from it."""

import itertools
from collections.abc import Iterator
from typing import Any

from meta.core.sequences import gathered
from meta.grammar.learning.active.learner import Learner
from meta.grammar.learning.active.table import Cell, Context, Hole, Phrase, Tokens
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.transforms.cleanup import remove_useless

Body = tuple[Symbol, ...]
_MAX_VARIANTS = 64


def read_grammar(grammar: Grammar[Any], learner: Learner) -> None:
    """Its cells count as guesses, which tests may refute."""
    _Reader(remove_useless(grammar), learner).read()


class _Reader:
    def __init__(self, grammar: Grammar[Any], learner: Learner) -> None:
        self._grammar, self._learner, self._alphabet = grammar, learner, learner.teacher.alphabet
        self._bodies: dict[Symbol, list[Body]] = gathered((rule.left, rule.tail) for rule in grammar.rules)
        self._shortest: dict[Symbol, Tokens] = {symbol: self._alphabet.code(symbol) for symbol in grammar.terminals}
        """Of the texts that are not empty."""
        self._nullable: set[Symbol] = set()
        while self._measure():
            pass

    def read(self) -> None:
        table = self._learner.table
        self._learner.repairer.add_classes(ask=False)
        phrases: dict[Body, Phrase] = {
            (self._alphabet.terminals[atom.instance],): atom for atom in table.live_phrases[1:]
        }
        pending: list[tuple[Context, Symbol]] = [(table.root, start) for start in self._grammar.starts]
        for context, symbol in pending:
            members = [table.empty] if symbol in self._nullable and context.may_be_empty else []
            for body in self._alternatives(symbol):
                if body not in phrases:
                    phrase = phrases[body] = table.add(
                        tuple(map(self._part, body)) if len(body) > 1 else (self._shortest[body[0]],), context
                    )
                    phrase.is_list = len(phrase.holes) == len(body) == 2 and body in self._alternatives(body[0])
                    pending += [(hole, body[hole.place]) for hole in phrase.holes]
                members.append(phrases[body])
            for member in members:
                table.set_valid(Cell(member, context), True)
                table.set_member(Cell(member, context), True)

    def _part(self, symbol: Symbol) -> str | Hole:
        return self._shortest[symbol] if type(symbol) is Terminal else Hole(self._shortest[symbol])

    def _measure(self) -> bool:
        """True if it has found anything new."""
        before = len(self._nullable), dict(self._shortest)
        for head, bodies in self._bodies.items():
            for body in bodies:
                if self._nullable.issuperset(body):
                    self._nullable.add(head)
                needed = [symbol for symbol in body if symbol not in self._nullable]
                for kept in [needed] if needed else [[symbol] for symbol in body]:
                    if all(symbol in self._shortest for symbol in kept):
                        text = "".join(self._shortest[symbol] for symbol in kept)
                        self._shortest[head] = min(self._shortest.get(head, text), text, key=len)
        return before != (len(self._nullable), self._shortest)

    def _alternatives(self, symbol: Symbol) -> list[Body]:
        """Those of more than one symbol or of a terminal, also by way of others."""
        if not isinstance(symbol, NonTerminal):
            return [(symbol,)]
        found: dict[Body, None] = {}
        heads: list[Symbol] = [symbol]
        for head in heads:
            for body in (variant for own in self._bodies.get(head, ()) for variant in self._variants(own)):
                if len(body) == 1 and isinstance(body[0], NonTerminal):
                    heads += [body[0]] * (body[0] not in heads)
                elif body:
                    found[body] = None
        return list(found)

    def _variants(self, body: Body) -> Iterator[Body]:
        """With and without what may be empty at an edge, and with each operator written out."""
        terminals = [at for at, symbol in enumerate(body) if type(symbol) is Terminal]
        options: list[list[Body]] = []
        for at, symbol in enumerate(body):
            own = self._bodies.get(symbol, [])
            is_operator = own and all(len(one) == 1 and type(one[0]) is Terminal for one in own)
            choices: list[Body] = (
                list(own) if is_operator and len(own) <= _MAX_VARIANTS and len(body) < 4 else [(symbol,)]
            )
            is_inner = bool(terminals) and terminals[0] < at < terminals[-1]
            if symbol not in self._shortest:
                choices = [()]
            elif symbol in self._nullable and not is_inner:
                choices.append(())
            options.append(choices)
        return (tuple(itertools.chain(*choice)) for choice in itertools.product(*options))
