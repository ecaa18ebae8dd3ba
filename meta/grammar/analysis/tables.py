"""What a course draws on the board: FIRST and FOLLOW, and the tables of the LL(1) and LALR(1) parsers."""

from collections import defaultdict
from typing import Any, NamedTuple

from meta.core.arguments import public
from meta.core.reports import text_table
from meta.core.sequences import set_bits
from meta.grammar.analysis.conflicts import predictions
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import EMPTY
from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.automaton import LRAutomaton


class ParserTable(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        return text_table(self.header, self.rows)


@public
def first_and_follow(grammar: Grammar[Any]) -> ParserTable:
    """A row for each useful nonterminal. `$` is the end."""
    numbered = grammar.derived(NumberedGrammar)

    def shown(bits: int, empty: bool = False) -> str:
        return " ".join([*(_name(numbered, terminal) for terminal in set_bits(bits)), *[EMPTY] * empty])

    rows = [
        [_name(numbered, head), shown(numbered.first[head], head in numbered.nullable), shown(numbered.follow[head])]
        for head in _nonterminals(numbered)
    ]
    return ParserTable(["symbol", "FIRST", "FOLLOW"], rows)


@public
def ll1_table(grammar: Grammar[Any]) -> ParserTable:
    """For each nonterminal and terminal, what to expand the one into. A conflict shows as several, parted by /."""
    numbered = grammar.derived(NumberedGrammar)
    cells = defaultdict(list)
    for rule, bits in enumerate(predictions(numbered)):
        for terminal in set_bits(bits):
            cells[numbered.heads[rule], terminal].append(numbered.rule_text(rule).partition(" -> ")[2])
    columns = range(numbered.end + 1)
    rows = [[_name(numbered, head), *(" / ".join(cells[head, t]) for t in columns)] for head in _nonterminals(numbered)]
    return ParserTable(["symbol", *(_name(numbered, t) for t in columns)], rows)


@public
def lalr1_table(grammar: Grammar[Any]) -> ParserTable:
    """For each state its actions and gotos, as `s4`, `r2`, `acc` and `7`, and its kernel.

    A reduction names a rule by its place among the grammar's, from 1.
    """
    automaton = grammar.derived(LRAutomaton)
    numbered, rows = automaton.grammar, []
    places = {(rule.left, rule.tail): place for place, rule in enumerate(grammar.rules, 1)}
    columns = [*range(numbered.end + 1), *range(numbered.top + 1, len(numbered.symbols))]
    for state, (moves, kernel) in enumerate(zip(automaton.moves, automaton.kernels, strict=True)):
        cells = defaultdict(list, {s: [f"{'s' * (s < numbered.end)}{target}"] for s, target in moves.items()})
        for rule, bits in sorted(automaton.reductions[state].items()):
            head, *tail = (numbered.symbols[s] for s in (numbered.heads[rule], *numbered.tails[rule]))
            action = "acc" if numbered.heads[rule] == numbered.top else f"r{places[head, tuple(tail)]}"
            for terminal in set_bits(bits):
                cells[terminal].append(action)
        items = ";  ".join(numbered.rule_text(*item) for item in kernel)
        rows.append([str(state), *("/".join(cells[symbol]) for symbol in columns), items])
    return ParserTable(["state", *(_name(numbered, symbol) for symbol in columns), "kernel"], rows)


def _name(numbered: NumberedGrammar, symbol: int) -> str:
    return str(numbered.symbols[symbol])


def _nonterminals(numbered: NumberedGrammar) -> range:
    """The new start symbol is shown only where it has a choice."""
    return range(numbered.top + (len(numbered.rules_of[numbered.top]) < 2), len(numbered.symbols))
