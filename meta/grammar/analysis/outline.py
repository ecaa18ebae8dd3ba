"""The shortest ways through a context-free grammar, and sentences that try each of its rules.

Shortest yields follow Knuth (1977), "A generalization of Dijkstra's algorithm". The covering sentences follow the idea
of Purdom (1972), "A sentence generator for testing parsers".
"""

import heapq
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any, NamedTuple

from meta.core.graphs import components
from meta.grammar.analysis.tokens import Leaf, leaf
from meta.grammar.model.grammar import Grammar

MAX_LENGTH = 10_000
"""The most tokens in a sentence that is listed, or drawn by weight."""
MAX_GROWN = 10_000_000
"""The most tokens in a sentence that is generated for variety."""

Step = tuple[int, int]
"""A rule, and the place in its tail at which a derivation goes on."""


class Way(NamedTuple):
    """The cheapest way down to a symbol: the tokens that it puts around the symbol, and its last step."""

    tokens: int
    step: Step | None


class Outline:
    """A grammar's symbols and rules by number. Get it with `grammar.derived(Outline)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        self.symbols = grammar.symbols
        number = {symbol: index for index, symbol in enumerate(self.symbols)}
        self.heads = [number[rule.left] for rule in grammar.rules]
        self.tails = [[number[symbol] for symbol in rule.tail] for rule in grammar.rules]
        self.leaves: dict[int, Leaf] = {number[terminal]: leaf(terminal) for terminal in grammar.terminals}
        self.shortest = dict.fromkeys(self.leaves, 1)
        """The length of the shortest yield of each symbol that has one."""
        self._shortest_rule: dict[int, int] = {}
        self.rule_length: dict[int, int] = {}
        self._find_shortest()
        self.rules_of: dict[int, list[int]] = defaultdict(list)
        """The rules that yield something, by head."""
        for rule in sorted(self.rule_length):
            self.rules_of[self.heads[rule]].append(rule)
        self.starts = [number[start] for start in grammar.starts if number[start] in self.shortest]
        self.ways = self._ways_from(self.starts)
        """The way to each useful symbol: one that takes part in some sentence."""
        self.useful_rules = [rule for rule in sorted(self.rule_length) if self.heads[rule] in self.ways]
        self.least_length = min((self.shortest[start] for start in self.starts), default=None)
        """None if the language is empty."""

    def _find_shortest(self) -> None:
        users, missing = defaultdict(list), []
        for rule, tail in enumerate(self.tails):
            unknown = [symbol for symbol in tail if symbol not in self.leaves]
            missing.append(len(unknown))
            for symbol in unknown:
                users[symbol].append(rule)
        ready = sorted((len(self.tails[rule]), rule) for rule, count in enumerate(missing) if not count)
        while ready:
            length, rule = heapq.heappop(ready)
            self.rule_length[rule] = length
            if (head := self.heads[rule]) not in self.shortest:
                self.shortest[head], self._shortest_rule[head] = length, rule
                for user in users[head]:
                    missing[user] -= 1
                    if not missing[user]:
                        heapq.heappush(ready, (sum(self.shortest[symbol] for symbol in self.tails[user]), user))

    def _ways_from(self, roots: Iterable[int], goal: int | None = None) -> dict[int, Way]:
        ways = {root: Way(0, None) for root in roots}
        pending = sorted((0, root) for root in ways)
        while pending:
            tokens, head = heapq.heappop(pending)
            if head == goal:
                break
            for rule in self.rules_of[head] if tokens == ways[head].tokens else ():
                for place, symbol in enumerate(self.tails[rule]):
                    around = tokens + self.rule_length[rule] - self.shortest[symbol]
                    if symbol not in ways or around < ways[symbol].tokens:
                        ways[symbol] = Way(around, (rule, place))
                        heapq.heappush(pending, (around, symbol))
        return ways

    def _path(self, ways: dict[int, Way], symbol: int) -> list[Step]:
        steps = []
        while step := ways[symbol].step:
            steps.append(step)
            symbol = self.heads[step[0]]
        return steps[::-1]

    def length_through(self, rule: int) -> int:
        """The length of the shortest sentence that uses the rule."""
        return self.ways[self.heads[rule]].tokens + self.rule_length[rule]

    def _spell(self, path: list[Step], last: int, choose: Callable[[int], int | None] = lambda _: None) -> list[Leaf]:
        """The sentence that follows a path and then the rule `last`. Elsewhere it takes the rules that `choose` names,
        and the shortest where it names none."""
        before = [symbol for rule, place in path for symbol in self.tails[rule][:place]]
        after = [symbol for rule, place in reversed(path) for symbol in self.tails[rule][place + 1 :]]
        pending, leaves = (before + self.tails[last] + after)[::-1], []
        while pending:
            if (symbol := pending.pop()) in self.leaves:
                leaves.append(self.leaves[symbol])
            elif (rule := choose(symbol)) is not None:
                pending += reversed(self.tails[rule])
            elif self.shortest[symbol]:
                pending += reversed(self.tails[self._shortest_rule[symbol]])
        return leaves

    def recursions(self) -> Iterator[set[int]]:
        """The useful symbols, in groups that derive each other, the lowest first."""
        return components({head: [s for rule in self.rules_of[head] for s in self.tails[rule]] for head in self.ways})

    def longest(self) -> float:
        """The length of the longest sentence: infinity if there is no bound, and -1 if there is no sentence."""
        longest = self.longest_yields()
        return max((longest[start] for start in self.starts), default=-1)

    def longest_yields(self) -> dict[int, float]:
        """The most tokens that each useful symbol yields."""
        longest: dict[int, float] = {}
        for group in self.recursions():
            tails = [self.tails[rule] for head in group for rule in self.rules_of[head]]
            # Each tail as its tokens from outside the group, and its number of symbols within.
            shapes = [(sum(longest.get(s, 0) for s in tail), sum(s in group for s in tail)) for tail in tails]
            most = max((tokens for tokens, _ in shapes), default=1)
            endless = any((inner and tokens) or (inner > 1 and most) for tokens, inner in shapes)
            longest.update(dict.fromkeys(group, math.inf if endless else most))
        return longest

    def shortest_sentence(self) -> list[Leaf] | None:
        if self.least_length is None or self.least_length > MAX_LENGTH:
            return None
        return self._spell([], self._shortest_rule[min(self.starts, key=self.shortest.__getitem__)])

    def probes(self, longest: int) -> Iterator[list[Leaf]]:
        """The shortest sentence through each rule, where that has at most `longest` tokens."""
        for rule in self.useful_rules:
            if self.length_through(rule) <= longest:
                yield self._spell(self._path(self.ways, self.heads[rule]), rule)

    def pumped(self, length: int, random: Random) -> Iterator[list[Leaf]]:
        """For each recursion, in random order, a sentence that repeats it for about `length` tokens."""
        group_of = {symbol: group for group in self.recursions() for symbol in group}
        steps = [
            (rule, place)
            for rule in self.useful_rules
            for place, symbol in enumerate(self.tails[rule])
            if symbol in group_of[self.heads[rule]]
        ]
        random.shuffle(steps)
        for rule, place in steps:
            head, symbol = self.heads[rule], self.tails[rule][place]
            ways_back = self._ways_from([symbol], goal=head)
            gain = self.rule_length[rule] - self.shortest[symbol] + ways_back[head].tokens
            if gain and self.length_through(rule) + gain <= MAX_LENGTH:
                loop = [(rule, place), *self._path(ways_back, head)]
                path = self._path(self.ways, head) + loop * max(1, length // gain)
                yield self._spell(path, self._shortest_rule[head])

    def covering(self, lengths: list[int], random: Random) -> Iterator[list[Leaf]]:
        """Few sentences that between them use every rule, each growing towards one of `lengths`."""
        order = [rule for rule in self.useful_rules if self.length_through(rule) <= MAX_LENGTH]
        random.shuffle(order)
        unused: dict[int, dict[int, None]] = defaultdict(dict)
        for rule in order:
            unused[self.heads[rule]][rule] = None
        slack = 0

        def choose(symbol: int) -> int | None:
            nonlocal slack
            for rule in itertools.islice(reversed(unused[symbol]), 20):
                if (extra := self.rule_length[rule] - self.shortest[symbol]) <= max(slack, 0):
                    slack -= extra
                    del unused[symbol][rule]
                    return rule
            return None

        for rule in order:
            if rule in unused[self.heads[rule]]:
                path = self._path(self.ways, self.heads[rule])
                for used in (rule, *(step[0] for step in path)):
                    unused[self.heads[used]].pop(used, None)
                slack = random.choice(lengths) - self.length_through(rule)
                yield self._spell(path, rule, choose)
