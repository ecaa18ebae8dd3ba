"""A context-free grammar as the arrays that the kernels read.

Every rule has two children. Shorter rules are padded with NOTHING, and longer ones are cut from the left, so that
rules which begin alike share their work. Unlike Chomsky normal form, this keeps every derivation and so every tree.
"""

import itertools
import threading
from array import array
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from meta.core.errors import MetaError
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import Symbol, Terminal
from meta.grammar.model.tree import ANNOTATION as ANNOTATION
from meta.grammar.parsing.tokens import TerminalMatcher, TypedSentence
from meta.grammar.transforms.cleanup import productions
from meta.grammar.transforms.semirings import derivable, log

Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares compiled code the check for negative indices."""
Integers: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]

NOTHING = 0
"""The symbol that derives the empty sentence alone."""
ROOT = 1
"""The symbol above the start symbols."""
HEAD, LEFT, RIGHT, RULE = range(4)
"""The columns of a table of rules."""
UNKNOWN = 0
"""The kind of a token that matches no terminal."""
FIELD = 21
"""An item is one integer: its start, symbol and end, of so many bits each."""
MASK = (1 << FIELD) - 1
MAX_TOKENS = 2_000_000

_UNWEIGHTED = 0.5
"""Stands in for a missing probability: the best tree is then the one with the fewest nodes."""
_MAX_REMEMBERED_TOKENS = 1 << 20


class RuleIndex(NamedTuple):
    """The rules of symbol s are `rows[first[s]:first[s + 1]]`."""

    first: Indices
    rows: Indices

    @classmethod
    def of(cls, rows: Indices, column: int, symbol_count: int) -> "RuleIndex":
        rows = rows[np.lexsort((rows[:, LEFT], rows[:, column]))]
        return cls(np.searchsorted(rows[:, column], np.arange(symbol_count + 1)).astype(np.uint32), rows)


class LexicalRule(NamedTuple):
    """A rule whose tail is one terminal."""

    symbol: int
    probability: float
    source: int
    """Its place among the grammar's rules, or -1 if it stands for a terminal inside a longer rule."""


class TokenKinds(dict[str, int]):
    """Gives each token its kind. Tokens that match the same terminals are of one kind.

    The leaves `first[kind]:first[kind + 1]` are the symbols that derive such a token, and with what probability.
    """

    def __init__(self, entries: dict[Terminal, list[LexicalRule]]) -> None:
        self.entries = entries
        self.terminals: list[tuple[Terminal, ...]] = [()]
        self.first = np.zeros(64, np.uint32)
        self.symbols = np.zeros(64, np.uint32)
        self.probabilities = np.zeros(64)
        self._matcher = TerminalMatcher(entries)
        self._kinds: dict[tuple[Terminal, ...], int] = {(): UNKNOWN}
        self._lock = threading.Lock()

    def kinds(self, tokens: Iterable[str]) -> Indices:
        if isinstance(tokens, TypedSentence):
            return np.array([self.kind_of(self._matcher.terminals(token)) for token in tokens], np.uint32)
        return np.frombuffer(array("I", list(map(self.__getitem__, tokens))), np.uint32)

    @cached_property
    def any_kind(self) -> int:
        """The kind of a token that would match every terminal."""
        return self.kind_of(tuple(self.entries))

    def __missing__(self, token: str) -> int:
        kind = self.kind_of(self._matcher.terminals(token))
        if len(self) < _MAX_REMEMBERED_TOKENS:
            self[token] = kind
        return kind

    def kind_of(self, terminals: tuple[Terminal, ...]) -> int:
        with self._lock:
            if terminals not in self._kinds:
                # A tree shows the token, not the terminal, so a symbol's rules for one token are one leaf.
                leaves: dict[int, float] = defaultdict(float)
                for entry in itertools.chain.from_iterable(map(self.entries.__getitem__, terminals)):
                    leaves[entry.symbol] = min(leaves[entry.symbol] + entry.probability, 1.0)
                kind = len(self.terminals)
                used = int(self.first[kind])
                self.symbols = _extended(self.symbols, used, list(leaves))
                self.probabilities = _extended(self.probabilities, used, list(leaves.values()))
                self.first = _extended(self.first, kind + 1, [used + len(leaves)])
                self.terminals.append(terminals)
                self._kinds[terminals] = kind
            return self._kinds[terminals]


def _extended(store: NDArray[Any], used: int, values: list[Any]) -> NDArray[Any]:
    if used + len(values) > len(store):
        store = np.concatenate([store, np.zeros(used + len(values), store.dtype)])
    store[used : used + len(values)] = values
    return store


class _Rule(NamedTuple):
    head: int
    tail: tuple[int, int]
    probability: float = 1.0
    source: int = -1


class BinaryGrammar:
    """Build it through `grammar.derived(BinaryGrammar)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        numbers: dict[Symbol | tuple[int, int], int] = {s: n for n, s in enumerate(grammar.nonterminals, ROOT + 1)}
        entries: dict[Terminal, list[LexicalRule]] = defaultdict(list)
        rules = [_Rule(ROOT, (numbers[start], NOTHING), share) for start, share in grammar.starts.items()]

        def number(part: Symbol | tuple[int, int]) -> int:
            if (known := numbers.get(part)) is None:
                known = numbers[part] = len(numbers) + ROOT + 1
                if isinstance(part, Terminal):
                    entries[part].append(LexicalRule(known, 1.0, -1))
                elif isinstance(part, tuple):
                    rules.append(_Rule(known, part))
            return known

        weighted = grammar.is_probabilistic
        for source, (head, tail, probability) in enumerate(productions(grammar)):
            probability = probability if weighted else _UNWEIGHTED
            if len(tail) == 1 and isinstance(tail[0], Terminal):
                entries[tail[0]].append(LexicalRule(numbers[head], probability, source))
                continue
            left, right, *others = [*map(number, tail), *[NOTHING] * (2 - len(tail))]
            for following in others:
                left, right = number((left, right)), following
            rules.append(_Rule(numbers[head], (left, right), probability, source))

        lexical = {entry.symbol for row in entries.values() for entry in row}
        ends = [(symbol, ()) for symbol in (NOTHING, *lexical)]
        productive = derivable([*ends, *(rule[:2] for rule in rules)])
        rules = [rule for rule in rules if productive.issuperset(rule.tail)]

        self.symbol_count = len(numbers) + ROOT + 1
        if self.symbol_count > MASK:
            raise MetaError(
                f"a grammar of {grammar.size:,} symbols is too large to parse with", "The limit is 2,000,000."
            )
        self.nonterminals = grammar.nonterminals
        """Those of the user's grammar, which are numbered from ROOT + 1."""
        self.lexicon = TokenKinds(dict(entries))
        self._lexical = lexical
        self.rules = np.array([(rule.head, *rule.tail, n) for n, rule in enumerate(rules)], np.uint32).reshape(-1, 4)
        self.probabilities = np.array([rule.probability for rule in rules])
        self.sources = np.array([rule.source for rule in rules], np.int64)
        """For each rule, its place among the grammar's rules, or -1."""
        empty = derivable([(NOTHING, ()), *(rule[:2] for rule in rules)])
        self.nullable_symbols: Integers = np.array(sorted(empty), np.int64)
        self.nullable = np.bincount(self.nullable_symbols, minlength=self.symbol_count) > 0

    @cached_property
    def labels(self) -> list[str]:
        """What a tree calls each symbol. One without a label gives way to its children."""
        shown = [symbol.name.partition(ANNOTATION)[0] for symbol in self.nonterminals]
        return [""] * (ROOT + 1) + shown + [""] * (self.symbol_count - len(shown) - ROOT - 1)

    @cached_property
    def log_probabilities(self) -> list[float]:
        return list(map(log, self.probabilities.tolist()))

    @cached_property
    def by_head(self) -> RuleIndex:
        return RuleIndex.of(self.rules, HEAD, self.symbol_count)

    @cached_property
    def upward(self) -> RuleIndex:
        """The steps, by left child."""
        return RuleIndex.of(self._steps, LEFT, self.symbol_count)

    @cached_property
    def downward(self) -> RuleIndex:
        """The steps, by head."""
        return RuleIndex.of(self._steps, HEAD, self.symbol_count)

    @cached_property
    def units_and_pairs(self) -> tuple[Indices, Indices]:
        """The steps with one child, the lower symbols' first as grammars are usually written, and those with two."""
        steps = self.downward.rows[::-1]
        return steps[steps[:, RIGHT] == NOTHING], steps[steps[:, RIGHT] != NOTHING]

    @cached_property
    def _steps(self) -> Indices:
        """The rules as recognisers see them: no child is empty, and a child that may be gives a unit rule as well."""
        rules = self.rules
        left_alone = rules[self.nullable[rules[:, RIGHT]]]
        right_alone = rules[self.nullable[rules[:, LEFT]]][:, [HEAD, RIGHT, LEFT, RULE]]
        units = np.concatenate([left_alone, right_alone])
        units[:, RIGHT] = NOTHING
        steps = np.concatenate([rules[rules[:, RIGHT] != NOTHING], units])
        # A rule with a child that is always empty can never be completed, but would hide right recursion from Leo.
        needs = [(head, [left, right] if right != NOTHING else [left]) for head, left, right, _ in steps.tolist()]
        filled = np.zeros(self.symbol_count, np.bool_)
        filled[list(derivable([*((symbol, []) for symbol in self._lexical), *needs]))] = True
        steps = steps[filled[steps[:, LEFT]] & (filled[steps[:, RIGHT]] | (steps[:, RIGHT] == NOTHING))]
        return np.ascontiguousarray(steps)
