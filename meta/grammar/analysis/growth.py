"""Long and varied sentences, such as a fuzzer wants, from a grammar of any size."""

import itertools
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from meta.core.graphs import components
from meta.core.startup import allowance
from meta.grammar.analysis import growth_kernel as machine
from meta.grammar.analysis.growth_kernel import NONE, Table
from meta.grammar.analysis.outline import MAX_GROWN, MAX_LENGTH, Outline
from meta.grammar.analysis.tokens import LexedSentence, TokenSource
from meta.grammar.lexing.lexer import Lexer, token_name
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import Terminal, TokenClass

_TOKENS_A_BATCH = 200_000
_FRESH_TOKENS = 300
"""So many tokens of each class are drawn one by one. After that most are repeats, as the names in a program are."""
_MAX_POOL = 5000
_STEPS_A_TOKEN = 40
_THIN_TOKENS = 16


class _Tables:
    """The useful rules, as `growth_kernel` reads them."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        outline = grammar.derived(Outline)
        shortest, longest, preferred = outline.shortest, outline.longest_yields(), _preferred_lengths(outline)
        endless = {symbol for symbol, length in longest.items() if length == math.inf}
        branches = 2 if math.inf in preferred.values() else 1
        longest = preferred if branches == 2 else longest
        extra = {rule: outline.rule_length[rule] - shortest[outline.heads[rule]] for rule in outline.useful_rules}
        settled = _settled_rules(outline, [rule for rule in extra if not extra[rule]])
        order = sorted(extra, key=lambda rule: (outline.heads[rule], extra[rule], rule not in settled))
        number = {rule: row for row, rule in enumerate(order)}
        self.symbols: Table = np.zeros((len(outline.symbols), 10), np.int64)
        self.symbols[:, [machine.FIRST, machine.LOOP, machine.WAY]] = NONE
        rows, tails = [], list[int]()
        for row, rule in enumerate(order):
            head, tail = outline.heads[rule], outline.tails[rule]
            reach = min(sum(longest[symbol] for symbol in tail) - shortest[head], MAX_GROWN)
            through = min(outline.length_through(rule) - (outline.least_length or 0), MAX_GROWN)
            rows.append((head, len(tails), len(tails) + len(tail), min(extra[rule], MAX_GROWN + 1), reach, through, 0))
            tails += tail
            entry = self.symbols[head]
            if entry[machine.FIRST] == NONE:
                entry[machine.FIRST] = row
            if rule in settled:
                entry[machine.SETTLED] = row + 1
            is_list = len(tail) > 1 and head in tail and sum(symbol in endless for symbol in tail) >= branches
            if is_list and entry[machine.LOOP] == NONE:
                entry[machine.LOOP] = row
            if step := outline.ways[head].step:
                entry[machine.WAY], entry[machine.WAY_PLACE] = number[step[0]], step[1]
            entry[machine.LAST], entry[machine.ROOM] = row + 1, min(longest[head] - shortest[head], MAX_GROWN)
            entry[machine.UNUSED] += 1
        self.rules: Table = np.array(rows, np.int64)
        self.tails: Table = np.array(tails, np.int64)
        self.goals = np.flatnonzero(self.rules[:, machine.THROUGH] <= MAX_LENGTH).tolist()


def _preferred_lengths(outline: Outline) -> dict[int, float]:
    """The longest yields, were every thin recursion, such as `not not not x`, kept short.

    Length is better spent where recursion branches: a long chain tests nothing new, and overflows parsers' stacks.
    """
    longest, preferred = outline.longest_yields(), dict[int, float]()
    for group in outline.recursions():
        tails = [outline.tails[rule] for head in group for rule in outline.rules_of[head]]
        most = max((sum(preferred.get(s, outline.shortest[s]) for s in tail) for tail in tails), default=1)
        if recursive := [tail for tail in tails if not group.isdisjoint(tail) and longest[min(group)] == math.inf]:
            branches = any(sum(longest[symbol] == math.inf for symbol in tail) > 1 for tail in recursive)
            most += math.inf if branches else _THIN_TOKENS
        preferred.update(dict.fromkeys(group, most))
    return preferred


def _settled_rules(outline: Outline, shortest_rules: list[int]) -> set[int]:
    """Those among which any choice ends: a rule may go round a cycle only towards a shorter derivation."""
    below: dict[int, list[int]] = {}
    for rule in shortest_rules:
        below.setdefault(outline.heads[rule], []).extend(outline.tails[rule])
    cycle = {symbol: group for group in components(below) for symbol in group}
    rank = {symbol: place for place, symbol in enumerate(outline.shortest)}

    def descends(head: int, tail: list[int]) -> bool:
        return all(symbol not in cycle[head] or rank[symbol] < rank[head] for symbol in tail)

    return {rule for rule in shortest_rules if descends(outline.heads[rule], outline.tails[rule])}


def grown_sentences(grammar: Grammar[Any], lengths: Sequence[int], random: Random) -> Iterator[Sentence]:
    """Without end. Each aims at one of the `lengths` and, while there is one, at a rule that has not been used."""
    outline, tables = grammar.derived(Outline), grammar.derived(_Tables)
    symbols, rules = tables.symbols.copy(), tables.rules.copy()
    goals = np.array(random.sample(tables.goals, len(tables.goals)), np.int64)
    state = np.array([random.randrange(1, 1 << 32), 0], np.int64)
    starts = [start for start in outline.starts if outline.shortest[start] <= MAX_LENGTH]
    fewest = max(outline.shortest[start] for start in starts) + int(rules[goals, machine.THROUGH].max())
    pools = _Pools(grammar, random)
    count = 1
    while True:
        wanted = zip(random.choices(starts, k=count), random.choices(lengths, k=count), strict=True)
        texts = np.array([(start, max(length - outline.shortest[start], 0)) for start, length in wanted], np.int64)
        slack = int(texts[:, 1].sum())
        leaves = np.empty(slack + count * 2 * fewest, np.int32)
        run = allowance.quickest(machine.grow, _STEPS_A_TOKEN * (slack + count))
        made = run(symbols, rules, tables.tails, goals, state, texts, leaves)
        tokens = pools.tokens(leaves[:made])
        parts = [tokens[begin:end] for begin, end in itertools.pairwise([0, *texts[:, 1].tolist()])]
        written = list(map(grammar.tokenizer.join, parts))
        lexed = _lexed_as_meant(grammar, written, leaves[:made], texts[:, 1])
        for own, text, is_lexed in zip(parts, written, lexed, strict=True):
            yield (LexedSentence if is_lexed else Sentence)(own, text)
        count *= 2 if made + count < _TOKENS_A_BATCH / 2 else 1


def _lexed_as_meant(grammar: Grammar[Any], texts: list[str], leaves: NDArray[np.int32], ends: Table) -> list[bool]:
    if not isinstance(lexer := grammar.tokenizer, Lexer):
        return [False] * len(texts)
    kinds = [lexer.kinds.get(token_name(s), 0) if isinstance(s, Terminal) else 0 for s in grammar.symbols]
    return lexer.gives(texts, np.array(kinds, np.uint16).take(leaves), ends)


class _Pools:
    """Turns many leaves into tokens at once."""

    def __init__(self, grammar: Grammar[Any], random: Random) -> None:
        outline = grammar.derived(Outline)
        self._source = TokenSource(grammar, random)
        self._generator = np.random.default_rng(random.getrandbits(64))
        self._classes = {symbol: leaf for symbol, leaf in outline.leaves.items() if isinstance(leaf, TokenClass)}
        self._pools = [[] if n in self._classes else [symbol.name] for n, symbol in enumerate(outline.symbols)]

    def tokens(self, leaves: NDArray[np.int32]) -> list[str]:
        needs = np.bincount(leaves, minlength=len(self._pools)).tolist()
        for symbol, leaf in self._classes.items():
            pool = self._pools[symbol]
            fresh = min(needs[symbol], max(_FRESH_TOKENS - len(pool), 1 + needs[symbol] // 1000))
            pool += [self._source.token(leaf) for _ in range(fresh)]
            del pool[:-_MAX_POOL]
        sizes = np.array(list(map(len, self._pools)))
        vocabulary = np.array([token for pool in self._pools for token in pool], object)
        chosen = self._generator.integers(1 << 16, size=len(leaves), dtype=np.uint16) * sizes.take(leaves) >> 16
        chosen += (sizes.cumsum() - sizes).take(leaves)
        tokens: list[str] = vocabulary.take(chosen).tolist()
        return tokens
