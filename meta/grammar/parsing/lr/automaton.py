"""The LR(0) automaton, with LALR(1) lookaheads by the relations of DeRemer and Pennello (1982)."""

from collections import defaultdict
from typing import Any, TypeAlias

from meta.core.errors import UndecidedError
from meta.core.sequences import set_bits
from meta.grammar.model.grammar import Grammar
from meta.grammar.parsing.lookahead import NumberedGrammar, propagated

Item: TypeAlias = tuple[int, int]
"""A rule, and how many symbols of it have been read."""

MAX_MOVES = 3_000_000


class LRAutomaton:
    """State 0 is the first. Raises `UndecidedError` past `most_moves`, since states can be exponentially many."""

    def __init__(self, grammar: Grammar[Any], most_moves: float = MAX_MOVES) -> None:
        self.grammar = numbered = grammar.derived(NumberedGrammar)
        self.kernels: list[tuple[Item, ...]] = [tuple((rule, 0) for rule in numbered.rules_of[numbered.top])]
        self.moves: list[dict[int, int]] = []
        """For each state, where each symbol leads."""
        self._numbers = {self.kernels[0]: 0}
        self._predictions: dict[frozenset[int], dict[int, tuple[Item, ...]]] = {}
        work = 0.0
        for kernel in self.kernels:
            self.moves.append(self._moves_from(kernel))
            work += len(self.moves[-1]) + len(kernel)
            if work > most_moves or len(self.kernels) * len(numbered.symbols) > 30 * most_moves:
                raise UndecidedError("the grammar's LR automaton has too many states")
        self.reductions = self._lookaheads()
        """For each state, the rules to reduce by, each with its lookaheads as bits."""

    def _moves_from(self, kernel: tuple[Item, ...]) -> dict[int, int]:
        tails, advanced = self.grammar.tails, defaultdict(list)
        for rule, dot in kernel:
            if dot < len(tails[rule]):
                advanced[tails[rule][dot]].append((rule, dot + 1))
        predicted = self._predicted(frozenset(symbol for symbol in advanced if symbol > self.grammar.end))
        targets = predicted | {s: tuple(sorted([*items, *predicted.get(s, ())])) for s, items in advanced.items()}
        moves = {}
        for symbol, target in targets.items():
            if (number := self._numbers.get(target)) is None:
                number = self._numbers[target] = len(self.kernels)
                self.kernels.append(target)
            moves[symbol] = number
        return moves

    def _predicted(self, expected: frozenset[int]) -> dict[int, tuple[Item, ...]]:
        """The items that expecting these nonterminals adds to a state, after their first symbol, by that symbol."""
        if expected not in self._predictions:
            grammar, items = self.grammar, defaultdict(list)
            pending = sorted(expected)
            for head in pending:
                for rule in grammar.rules_of[head]:
                    if tail := grammar.tails[rule]:
                        if tail[0] > grammar.end and tail[0] not in items and tail[0] not in expected:
                            pending.append(tail[0])
                        items[tail[0]].append((rule, 1))
            self._predictions[expected] = {symbol: tuple(sorted(some)) for symbol, some in items.items()}
        return self._predictions[expected]

    def _lookaheads(self) -> list[dict[int, int]]:
        grammar, moves = self.grammar, self.moves
        # What is read after a move on a nonterminal follows from the kernel that it leads to.
        after = [0] * len(moves)
        for state, kernel in enumerate(self.kernels):
            for rule, dot in kernel:
                after[state] |= grammar.first_of(grammar.tails[rule][dot:])
        reads = {
            (p, symbol): after[q] for p, row in enumerate(moves) for symbol, q in row.items() if symbol > grammar.end
        }
        reads[0, grammar.top] = 1 << grammar.end
        last_solid = [
            max((place for place, symbol in enumerate(tail) if symbol not in grammar.nullable), default=0)
            for tail in grammar.tails
        ]
        includes, lookbacks = defaultdict(list), []
        for move in reads:
            for rule in grammar.rules_of[move[1]]:
                state = move[0]
                for place, symbol in enumerate(grammar.tails[rule]):
                    if symbol > grammar.end and place >= last_solid[rule]:
                        includes[state, symbol].append(move)
                    state = moves[state][symbol]
                lookbacks.append((state, rule, move))
        follow = propagated(reads, includes)
        reductions: list[dict[int, int]] = [{} for _ in moves]
        for state, rule, move in lookbacks:
            reductions[state][rule] = reductions[state].get(rule, 0) | follow[move]
        return reductions

    def conflicts(self, state: int) -> dict[int, list[int]]:
        """The terminals on which a state has several actions, each with the rules that it could reduce by."""
        if not (reductions := self.reductions[state]):
            return {}
        taken, clashes = sum(1 << symbol for symbol in self.moves[state] if symbol < self.grammar.end), 0
        for bits in reductions.values():
            clashes |= taken & bits
            taken |= bits
        return {t: [rule for rule in sorted(reductions) if reductions[rule] >> t & 1] for t in set_bits(clashes)}
