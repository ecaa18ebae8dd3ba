"""All sentences of one length as a minimal acyclic automaton, built length by length.

Equal sets of sentences are the same node, so two grammars are compared on billions of sentences without listing them.
With `counting`, an automaton also tells which sentences have more than one derivation.
"""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from meta.core.errors import UndecidedError
from meta.core.graphs import sources_first
from meta.grammar.analysis.outline import Outline
from meta.grammar.lexing.lexer import Lexer
from meta.grammar.model.grammar import Grammar

NOTHING, ONCE, TWICE = 0, 1, 2
"""The nodes without edges: no sentence, and the end of a sentence with one derivation or with more."""

Products = tuple[tuple[int, int], ...]
"""A union of concatenations, each of two nodes."""


class Automata:
    """A store of nodes. A letter stands for tokens that no rule of the given grammars tells apart."""

    def __init__(self, grammars: Sequence[Grammar[Any]], tokens: Iterable[str], budget: int, counting: bool = False):
        self._tokenizers = [grammar.tokenizer for grammar in grammars]
        self.budget = budget
        """How much more work may be done before `UndecidedError`."""
        self.edges: list[tuple[tuple[int, int], ...]] = [(), (), ()]
        """For each node, its letters in order, each with the node that follows."""
        self._counting = counting
        self._leads_to_twice = [False, False, True]
        self._nodes: dict[tuple[tuple[int, int], ...], int] = {}
        self._unions: dict[Products, int] = {(): NOTHING}
        self._outlines = [grammar.derived(Outline) for grammar in grammars]
        self._spellings: list[dict[int, list[int]]] = [defaultdict(list) for _ in grammars]
        self.letters = self._group(sorted(set(tokens)))
        """The tokens of each letter, in order."""

    def _group(self, tokens: list[str]) -> list[list[str]]:
        matches: dict[str, list[tuple[int, int]]] = {token: [] for token in tokens}
        roles: dict[tuple[int, int], list[tuple[Any, ...]]] = defaultdict(list)
        for side, outline in enumerate(self._outlines):
            for symbol, leaf in outline.leaves.items():
                if isinstance(leaf, str):
                    found: Iterable[str] = [leaf]
                elif isinstance(lexer := self._tokenizers[side], Lexer):  # a keyword is no name there
                    found = [token for token in tokens if lexer.yields(token, leaf)]
                else:
                    found = filter(re.compile(leaf.pattern).fullmatch, tokens)
                for token in found:
                    matches[token].append((side, symbol))
            for rule in outline.useful_rules:
                for symbol in (tail := outline.tails[rule]):
                    if symbol in outline.leaves:
                        roles[side, symbol].append((side, outline.heads[rule] if len(tail) == 1 else symbol))
        groups: dict[frozenset[Any], list[str]] = defaultdict(list)
        for token, terminals in matches.items():
            groups[frozenset(Counter(role for key in terminals for role in roles[key]).items())].append(token)
        # The first token of a letter acts for the others.
        for letter, group in enumerate(groups.values()):
            for side, symbol in matches[group[0]]:
                self._spellings[side][symbol].append(letter)
        return list(groups.values())

    def slices(self, side: int = 0, longest: int | None = None) -> Iterator[int]:
        """The node of a grammar's sentences of length 0, 1, 2 and so on, up to `longest` if that is known."""
        terminals = {s: self._node(tuple((x, ONCE) for x in letters)) for s, letters in self._spellings[side].items()}
        return _Filling(self, self._outlines[side], terminals).slices(longest)

    def spend(self, work: int) -> None:
        self.budget -= work
        if self.budget < 0:
            raise UndecidedError("the sentences of the next length are too many to work out", "Ask for shorter ones.")

    def _node(self, edges: tuple[tuple[int, int], ...]) -> int:
        node = self._nodes.setdefault(edges, len(self.edges))
        if node == len(self.edges):
            self.edges.append(edges)
        return node

    def _canonical(self, products: list[tuple[int, int]]) -> Products:
        """The products in order, each beginning with a letter unless it is empty, and at most as often as counts."""
        if len(products) == 1 and products[0][0] > TWICE:
            return (products[0],)
        if not self._counting:
            return tuple(sorted({(second, ONCE) if first == ONCE else (first, second) for first, second in products}))
        copies: dict[tuple[int, int], int] = defaultdict(int)
        for first, second in products:
            times = 1
            if first <= TWICE:
                first, second, times = second, ONCE, first
            if second == TWICE:
                second, times = ONCE, 2
            copies[first, second] += times
        return tuple(sorted([*copies, *(product for product, times in copies.items() if times > 1)]))

    def union(self, products: list[tuple[int, int]]) -> int:
        """The node of a union of concatenations of one length, found by following them all at once."""
        unions, edges, canonical = self._unions, self.edges, self._canonical
        goal = canonical(products)
        pending: list[tuple[Products, list[tuple[int, Products]] | None]] = [(goal, None)]
        while pending:
            state, moves = pending.pop()
            if moves is not None:
                unions[state] = self._node(tuple([(letter, unions[rest]) for letter, rest in moves]))
            elif state in unions:
                continue
            elif len(state) == 1 and state[0][1] == ONCE:
                unions[state] = state[0][0]
            elif state[0][0] <= TWICE:
                unions[state] = TWICE
            else:
                following, work = defaultdict(list), 5
                for first, second in state:
                    work += len(edges[first])
                    for letter, rest in edges[first]:
                        following[letter].append((rest, second))
                self.spend(work)
                moves = [(letter, canonical(following[letter])) for letter in sorted(following)]
                pending.append((state, moves))
                pending += [(rest, None) for _, rest in moves if rest not in unions]
        return unions[goal]

    def sentences(self, node: int) -> Iterator[list[str]]:
        """The sentences of a node in alphabetical order."""
        if node <= TWICE:
            yield from [[]] * (node != NOTHING)
            return
        spelt: dict[int, list[tuple[str, int]]] = {}

        def moves(node: int) -> Iterator[tuple[str, int]]:
            if node not in spelt:
                spelt[node] = sorted((token, rest) for x, rest in self.edges[node] for token in self.letters[x])
            return iter(spelt[node])

        prefix: list[str] = []
        pending = [moves(node)]
        while pending:
            for token, rest in pending[-1]:
                if rest > TWICE:
                    prefix.append(token)
                    pending.append(moves(rest))
                    break
                yield [*prefix, token]
            else:
                pending.pop()
                del prefix[-1:]

    def first_ambiguous(self, node: int) -> list[str] | None:
        """A sentence of the node that has several derivations."""
        checked = self._leads_to_twice
        for new in range(len(checked), len(self.edges)):  # a node comes after those that it leads to
            checked.append(any(checked[rest] for _, rest in self.edges[new]))
        if not checked[node]:
            return None
        tokens = []
        while node != TWICE:
            letter, node = next(edge for edge in self.edges[node] if checked[edge[1]])
            tokens.append(self.letters[letter][0])
        return tokens

    def first_difference(self, first: int, second: int) -> tuple[list[str], bool]:
        """A sentence that only one of two different nodes has, and whether that is the first."""
        tokens = []
        while max(first, second) > TWICE:
            ours, theirs = dict(self.edges[first]), dict(self.edges[second])
            letter = min(x for x in ours | theirs if ours.get(x) != theirs.get(x))
            first, second = ours.get(letter, NOTHING), theirs.get(letter, NOTHING)
            tokens.append(self.letters[letter][0])
        return tokens, first != NOTHING


class _Filling:
    """Finds the nodes of one grammar's items: its symbols, the ends of its rules' tails, and the choice of a start."""

    def __init__(self, automata: Automata, outline: Outline, terminals: dict[int, int]) -> None:
        self._automata = automata
        self._empty, self._top = len(outline.symbols), len(outline.symbols) + 1
        self._parts: list[list[tuple[int, int]]] = [[] for _ in range(self._top + 1)]
        """Each item is a union of concatenations of two items."""
        self._least = {**outline.shortest, self._empty: 0, self._top: outline.least_length or 0}
        self._around = {symbol: way.tokens for symbol, way in outline.ways.items()} | {self._top: 0}
        """The fewest tokens that a sentence has beside each item."""
        self._parts[self._top] = [(start, self._empty) for start in outline.starts]
        ends: dict[tuple[int, int], int] = {}
        for rule in outline.useful_rules:
            head, tail = outline.heads[rule], outline.tails[rule] or [self._empty]
            rest, total = self._empty, self._around[head] + sum(self._least[symbol] for symbol in tail)
            for symbol in reversed(tail[1:]):
                if rest != self._empty and (symbol, rest) not in ends:
                    ends[symbol, rest] = len(self._parts)
                    self._least[len(self._parts)] = self._least[symbol] + self._least[rest]
                    self._parts.append([(symbol, rest)])
                rest = ends.get((symbol, rest), symbol)
                self._around[rest] = min(self._around.get(rest, total), total - self._least[rest])
            self._parts[head].append((tail[0], rest))
        self._found: list[dict[int, int]] = [{} for _ in self._parts]
        """For each item, the node of each length at which it yields something."""
        self._found[self._empty][0] = ONCE
        for symbol, node in terminals.items():
            self._found[symbol][1] = node

    def slices(self, longest: int | None) -> Iterator[int]:
        # For sentences of n tokens, an item is needed at n less the tokens around it. Within such a round an item may
        # depend on others, even in a cycle, so it is worked out again whenever one of those changes.
        users: dict[int, set[int]] = defaultdict(set)
        items = [item for item, parts in enumerate(self._parts) if parts]
        for item in items:
            for pair in self._parts[item]:
                for part, other in pair, pair[::-1]:
                    if self._parts[part] and self._around[item] + self._least[other] == self._around[part]:
                        users[part].add(item)
        order = sources_first(items, users)
        rank = {item: place for place, item in enumerate(order)}
        length = 0
        while longest is None or length <= longest:
            pending = [rank[item] for item in order if self._around[item] + self._least[item] <= length]
            waiting = set(pending)
            while pending:
                waiting.remove(place := heapq.heappop(pending))
                if self._update(order[place], length - self._around[order[place]]):
                    for user in {rank[user] for user in users[order[place]]} - waiting:
                        waiting.add(user)
                        heapq.heappush(pending, user)
            yield self._found[self._top].get(length, NOTHING)
            length += 1

    def _update(self, item: int, length: int) -> bool:
        products: list[tuple[int, int]] = []
        work = 0
        for first, second in self._parts[item]:
            left, right = self._found[first], self._found[second]
            work += 1 + min(len(left), len(right)) // 8
            if len(left) <= len(right):
                products += [(node, right[length - size]) for size, node in left.items() if length - size in right]
            else:
                products += [(left[length - size], node) for size, node in right.items() if length - size in left]
        self._automata.spend(work)
        node = self._automata.union(products)
        if node == self._found[item].get(length, NOTHING):
            return False
        self._found[item][length] = node
        return True
