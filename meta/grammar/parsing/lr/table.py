"""An LALR(1) table as arrays. Where actions conflict it keeps them all, in the order in which they are to be tried."""

from typing import TypeAlias

import numpy as np

from meta.grammar.lexing.scanner import Numbers
from meta.grammar.model.tree import RIGHT_ASSOCIATIVE
from meta.grammar.parsing.lr.automaton import LRAutomaton

TableArrays: TypeAlias = tuple[Numbers, Numbers, Numbers, Numbers]

ERROR, SHIFT, REDUCE, FORK = range(4)
"""An action is one of these, plus four times a state, a rule, or the place in `forks` of a list that ends in ERROR."""


def table_arrays(automaton: LRAutomaton) -> TableArrays:
    """`actions[state, symbol]`, `forks`, and each rule's head and length."""
    grammar = automaton.grammar
    actions = np.zeros((len(automaton.moves), len(grammar.symbols)), np.int32)
    forks: list[int] = [ERROR]
    places: dict[tuple[int, ...], int] = {}
    for state, (moves, reductions) in enumerate(zip(automaton.moves, automaton.reductions, strict=True)):
        row = actions[state]
        for rule, bits in reductions.items():
            packed = np.frombuffer(bits.to_bytes(grammar.end // 8 + 1, "little"), np.uint8)
            row[np.unpackbits(packed, bitorder="little").nonzero()] = REDUCE + 4 * rule
        if moves:
            row[list(moves)] = [SHIFT + 4 * target for target in moves.values()]
        if conflicts := automaton.conflicts(state):
            early = _early_reductions(automaton, state)
            for terminal, rules in conflicts.items():
                ranked = [(0 if early.get(rule, 0) >> terminal & 1 else 2, REDUCE + 4 * rule) for rule in rules]
                ranked += [(1, SHIFT + 4 * moves[terminal])] if terminal in moves else []
                ranked = [(rank + (rank == 2 and action >> 2 in early), action) for rank, action in ranked]
                order = tuple(action for _, action in sorted(ranked))
                if order not in places:
                    places[order] = len(forks)
                    forks += [*order, ERROR]
                row[terminal] = FORK + 4 * places[order]
    lengths = list(map(len, grammar.tails))
    return actions, np.array(forks, np.int32), np.array(grammar.heads, np.int32), np.array(lengths, np.int32)


def _early_reductions(automaton: LRAutomaton, state: int) -> dict[int, int]:
    """For each rule that ends in an operand, the lookaheads on which to reduce by it rather than read on.

    As in ANTLR, of two operators the one with the earlier rule binds more tightly, and equals group to the left.
    """
    grammar, kernel = automaton.grammar, automaton.kernels[state]
    early = {}
    for rule, dot in kernel:
        head, tail = grammar.heads[rule], grammar.tails[rule]
        if dot == len(tail) > 1 and tail[-1] == head:
            to_right = any(
                grammar.symbols[symbol].name.endswith(RIGHT_ASSOCIATIVE) for symbol in tail if symbol > grammar.end
            )
            looser = tighter = 0
            for other, place in kernel:
                if place == 1 and grammar.heads[other] == head:
                    bits = grammar.first_of(grammar.tails[other][1:])
                    if other < rule + to_right:
                        tighter |= bits
                    else:
                        looser |= bits
            early[rule] = looser & ~tighter
    return early
