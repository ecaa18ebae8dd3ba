"""Why a grammar is not LL(1) or LALR(1): each choice that one token does not decide, with a sentence to show it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any, Literal, NamedTuple

from meta.core.arguments import public
from meta.core.sequences import gathered, set_bits
from meta.grammar.analysis.outline import MAX_LENGTH
from meta.grammar.analysis.tokens import TokenSource, leaf
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Symbol
from meta.grammar.parsing.lookahead import NumberedGrammar
from meta.grammar.parsing.lr.automaton import LRAutomaton
from meta.grammar.transforms.semirings import openers

Yield = tuple[int, ...]


@dataclass(frozen=True)
class Conflict:
    kind: Literal["first/first", "first/follow", "shift/reduce", "reduce/reduce"]
    lookaheads: tuple[Symbol, ...]
    """The terminals on which it arises. `$` is the end."""
    choices: tuple[str, ...]
    """The rules, or for LALR(1) the items, between which the parser cannot choose."""
    sentence: Sentence
    position: int
    """The parser meets the conflict when it has read so many tokens of the sentence."""
    state: int | None = None

    @property
    def example(self) -> str:
        return " ".join([*self.sentence[: self.position], "•", *self.sentence[self.position :]])

    def __str__(self) -> str:
        shown = " ".join(map(str, self.lookaheads[:5])) + " …" * (len(self.lookaheads) > 5)
        place = "" if self.state is None else f" in state {self.state}"
        return f"{self.kind} on {shown}{place}, as in: {self.example}"


def predictions(numbered: NumberedGrammar) -> list[int]:
    """For each rule, the terminals on which an LL(1) parser takes it."""
    return [
        numbered.first_of(tail) | (numbered.follow[head] if numbered.nullable.issuperset(tail) else 0)
        for head, tail in zip(numbered.heads, numbered.tails, strict=True)
    ]


@public
def ll1_conflicts(grammar: Grammar[Any]) -> list[Conflict]:
    """Among the useful rules of a context-free grammar. There are none if it is LL(1)."""
    numbered = grammar.derived(NumberedGrammar)
    uses: dict[Hashable, list[_Use]] = defaultdict(list)
    for rule, (head, tail) in enumerate(zip(numbered.heads, numbered.tails, strict=True)):
        for place, symbol in enumerate(tail):
            uses[symbol].append(_Use(head, rule, place))
    examples, predicted, conflicts = _Examples(grammar, uses, numbered.top), predictions(numbered), []
    for head, own in enumerate(numbered.rules_of):
        rules_on = gathered((terminal, rule) for rule in own for terminal in set_bits(predicted[rule]))
        clashes = gathered((tuple(rules), terminal) for terminal, rules in sorted(rules_on.items()) if rules[1:])
        for rules, terminals in clashes.items():
            begun = [rule for rule in rules if numbered.first_of(numbered.tails[rule]) >> terminals[0] & 1]
            if len(begun) > 1:
                before, after = examples.around([head])
                after = examples.beginning_with(terminals[0], numbered.tails[begun[0]]) + after
            else:
                before, after = examples.around([head], terminals[0])
            kind: Any = "first/first" if len(begun) > 1 else "first/follow"
            conflicts.append(examples.conflict(kind, terminals, map(numbered.rule_text, rules), before, after))
    return conflicts


@public
def lalr1_conflicts(grammar: Grammar[Any]) -> list[Conflict]:
    """Among the useful rules of a context-free grammar. There are none if it is LALR(1)."""
    automaton = grammar.derived(LRAutomaton)
    numbered = automaton.grammar
    if not (clashes := {s: found for s in range(len(automaton.moves)) if (found := automaton.conflicts(s))}):
        return []
    uses, origins = _moves_used(automaton)
    examples, conflicts = _Examples(grammar, uses, (0, numbered.top)), []
    for state, rules_on in clashes.items():
        groups = gathered(((*rules, t in automaton.moves[state]), t) for t, rules in rules_on.items())
        for (*rules, shifts), terminals in groups.items():
            choices = [f"reduce {numbered.rule_text(rule, len(numbered.tails[rule]))}" for rule in rules]
            shifted = automaton.kernels[automaton.moves[state][terminals[0]]] if shifts else ()
            choices += [f"shift {numbered.rule_text(rule, dot - 1)}" for rule, dot in shifted]
            before, after = examples.around(origins[state, rules[0]], terminals[0])
            before += examples.shortest(numbered.tails[rules[0]])
            kind: Any = "shift/reduce" if shifts else "reduce/reduce"
            conflicts.append(examples.conflict(kind, terminals, choices, before, after, state))
    return conflicts


class _Use(NamedTuple):
    """A place in a rule, which is being used for a parent."""

    parent: Hashable
    rule: int
    place: int


def _moves_used(automaton: LRAutomaton) -> tuple[dict[Hashable, list[_Use]], dict[tuple[int, int], list[Hashable]]]:
    """Where each move on a nonterminal is used; and for each state and rule, the moves that reducing there leads to."""
    numbered, moves = automaton.grammar, automaton.moves
    uses: dict[Hashable, list[_Use]] = defaultdict(list)
    origins: dict[tuple[int, int], list[Hashable]] = defaultdict(list)
    for move in [(0, numbered.top), *((p, s) for p, row in enumerate(moves) for s in row if s > numbered.end)]:
        for rule in numbered.rules_of[move[1]]:
            state = move[0]
            for place, symbol in enumerate(numbered.tails[rule]):
                if symbol > numbered.end:
                    uses[state, symbol].append(_Use(move, rule, place))
                state = moves[state][symbol]
            origins[state, rule].append(move)
    return uses, origins


class _Examples:
    """Short sentences around a node, which is a nonterminal or an LR move on one."""

    def __init__(self, grammar: Grammar[Any], uses: dict[Hashable, list[_Use]], root: Hashable) -> None:
        self._grammar, self._uses, self._root = grammar, uses, root
        self._numbered = numbered = grammar.derived(NumberedGrammar)
        self._source, self._tokens = TokenSource(grammar, Random(0)), dict[int, str]()
        self._yields: dict[int, Yield] = {terminal: (terminal,) for terminal in range(numbered.end)}
        while self._shorten():
            pass
        self._corners = defaultdict(list)
        for rule, tail in enumerate(numbered.tails):
            for place, symbol in enumerate(openers(tail, numbered.nullable)):
                self._corners[symbol].append((rule, place))
        self._beginnings: dict[int, dict[int, Yield]] = {}
        below = gathered((use.parent, (node, use)) for node, some in uses.items() for use in some)
        self._contexts: dict[Hashable, tuple[Yield, Yield]] = {root: ((), ())}
        pending = [root]
        for parent in pending:
            for node, use in below.get(parent, ()):
                if node not in self._contexts:
                    self._contexts[node] = self._inside(self._contexts[parent], use)
                    pending.append(node)

    def _shorten(self) -> bool:
        changed = False
        for head, tail in reversed(list(zip(self._numbered.heads, self._numbered.tails, strict=True))):
            if all(map(self._yields.__contains__, tail)):
                found = self.shortest(tail)[:MAX_LENGTH]
                if head not in self._yields or len(found) < len(self._yields[head]):
                    self._yields[head], changed = found, True
        return changed

    def shortest(self, symbols: Sequence[int]) -> Yield:
        return tuple(token for symbol in symbols for token in self._yields[symbol])

    def _inside(self, context: tuple[Yield, Yield], use: _Use) -> tuple[Yield, Yield]:
        tail = self._numbered.tails[use.rule]
        return context[0] + self.shortest(tail[: use.place]), self.shortest(tail[use.place + 1 :]) + context[1]

    def beginning_with(self, terminal: int, symbols: Sequence[int]) -> Yield:
        if terminal not in self._beginnings:
            self._beginnings[terminal] = dict(self._begun(terminal))
        begun = self._beginnings[terminal]
        firsts = enumerate(openers(symbols, self._numbered.nullable))
        return min((begun[s] + self.shortest(symbols[place + 1 :]) for place, s in firsts if s in begun), key=len)

    def _begun(self, terminal: int) -> Iterator[tuple[int, Yield]]:
        pending, seen = [(terminal, (terminal,))], {terminal}
        for symbol, tokens in pending:
            yield symbol, tokens
            for rule, place in self._corners[symbol]:
                if (head := self._numbered.heads[rule]) not in seen:
                    seen.add(head)
                    pending.append((head, tokens + self.shortest(self._numbered.tails[rule][place + 1 :])))  # type: ignore[arg-type]

    def around(self, nodes: Sequence[Hashable], terminal: int | None = None) -> tuple[Yield, Yield]:
        """The tokens before and after one of the nodes. With a terminal, those after it begin so."""
        if terminal is None:
            return self._contexts[nodes[0]]
        numbered = self._numbered
        leads: dict[Hashable, Yield] = dict.fromkeys(nodes, ())
        pending = list(nodes)
        for node in pending:
            if node == self._root and terminal == numbered.end:
                break
            for use in self._uses.get(node, ()):
                tail = numbered.tails[use.rule]
                rest = tail[use.place + 1 :]
                if numbered.first_of(rest) >> terminal & 1:
                    before, after = self._contexts[use.parent]
                    return before + self.shortest(tail[: use.place]) + leads[node], self.beginning_with(
                        terminal, rest
                    ) + after
                if use.parent not in leads and numbered.nullable.issuperset(rest):
                    leads[use.parent] = self.shortest(tail[: use.place]) + leads[node]
                    pending.append(use.parent)
        return leads[self._root], ()

    def conflict(
        self,
        kind: Any,
        terminals: list[int],
        choices: Iterable[str],
        before: Yield,
        after: Yield,
        state: int | None = None,
    ) -> Conflict:
        symbols = self._numbered.symbols
        for terminal in set(before + after) - set(self._tokens):
            self._tokens[terminal] = self._source.typical(leaf(symbols[terminal]))
        sentence = self._grammar.sentence([self._tokens[terminal] for terminal in before + after])
        return Conflict(kind, tuple(symbols[t] for t in terminals), tuple(choices), sentence, len(before), state)
