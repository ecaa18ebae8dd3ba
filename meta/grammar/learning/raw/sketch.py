"""A grammar as a relation between slots and phrases, in which one guess can be made or withdrawn on its own.

A phrase is a terminal or a row of slots. Each slot stands in one phrase, but for the root, and holds the phrases that
may fill it. Slots that hold the same phrases become one nonterminal when the sketch is written as a grammar.
"""

import itertools
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeAlias

from meta.grammar.model.symbols import Terminal, TokenClass

ROOT = 0
Tokens: TypeAlias = tuple[str, ...]
Link: TypeAlias = tuple[int, int]
"""A slot, and a phrase that it holds."""


class Node(NamedTuple):
    """A derivation."""

    slot: int
    phrase: int
    children: tuple["Node", ...] = ()
    token: str | None = None
    """For a token class, how it is spelt, if not in the usual way."""

    @property
    def link(self) -> Link:
        return self.slot, self.phrase

    def with_child(self, at: int, child: "Node") -> "Node":
        return self._replace(children=(*self.children[:at], child, *self.children[at + 1 :]))

    def unspelt(self) -> "Node":
        return Node(self.slot, self.phrase, tuple(child.unspelt() for child in self.children))

    def walk(self) -> Iterator["Node"]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += node.children[::-1]


class Sketch:
    """Phrases and slots are numbers. A slot's members are kept oldest first, each with the time when it came."""

    def __init__(self) -> None:
        self.terminals: dict[int, Terminal] = {}
        self.bodies: dict[int, tuple[int, ...]] = {}
        self.members: dict[int, dict[int, int]] = {ROOT: {}}
        self._numbers = itertools.count(1)
        self._matching: dict[str, list[int]] = {}
        self._view: View | None = None

    def copy(self) -> "Sketch":
        other = Sketch()
        other.terminals, other.bodies, other._numbers = dict(self.terminals), dict(self.bodies), self._numbers
        other.members = {slot: dict(members) for slot, members in self.members.items()}
        other._matching = dict(self._matching)
        return other

    @property
    def view(self) -> "View":
        """What follows from the sketch as it is now."""
        self._view = self._view or View(self)
        return self._view

    def matching(self, token: str) -> list[int]:
        if token not in self._matching:
            self._matching[token] = [phrase for phrase, terminal in self.terminals.items() if terminal.matches(token)]
        return self._matching[token]

    def word(self, terminal: Terminal) -> int:
        """The phrase that is this terminal alone."""
        phrase = next((phrase for phrase, known in self.terminals.items() if known == terminal), None)
        if phrase is None:
            self.terminals[phrase := next(self._numbers)] = terminal
            self._matching = {}
        return phrase

    def slot(self, *phrases: int) -> int:
        self.members[slot := next(self._numbers)] = {}
        for phrase in phrases:
            self.link(slot, phrase)
        return slot

    def row(self, slots: Iterable[int]) -> int:
        self.bodies[phrase := next(self._numbers)] = tuple(slots)
        return phrase

    def phrase(self, terminals: Sequence[Terminal]) -> int:
        words = list(map(self.word, terminals))
        return words[0] if len(words) == 1 else self.row(map(self.slot, words))

    def link(self, slot: int, phrase: int) -> None:
        self.members[slot].setdefault(phrase, next(self._numbers))
        self._view = None

    def unlink(self, slot: int, phrase: int) -> None:
        self.members[slot].pop(phrase, None)
        self._view = None

    def carve(self, phrase: int, start: int, end: int) -> int:
        """One slot for a stretch of a phrase, which becomes a phrase of its own. The language stays the same."""
        body = self.bodies[phrase]
        if end - start == 1:
            return body[start]
        slot = self.slot(self.row(body[start:end]))
        self.bodies[phrase] = (*body[:start], slot, *body[end:])
        return slot

    def tidy(self) -> None:
        """Drop what no sentence can use."""
        for slot, members in self.members.items():
            self.members[slot] = {phrase: time for phrase, time in members.items() if self.view.is_whole(phrase)}
        self._view = None
        reached = self.view.home
        self.bodies = {phrase: body for phrase, body in self.bodies.items() if phrase in reached}
        self.members = {slot: self.members[slot] for slot in (ROOT, *itertools.chain(*self.bodies.values()))}
        self._view = None

    def links(self) -> list[Link]:
        return [(slot, phrase) for slot, members in self.members.items() for phrase in members]


class View:
    """The usual filling and the usual surroundings of each slot. Both are the oldest, so that they seldom change."""

    def __init__(self, sketch: Sketch) -> None:
        self._sketch = sketch

    @cached_property
    def hosts(self) -> dict[int, list[int]]:
        """The slots that hold each phrase, oldest link first."""
        hosts, members = defaultdict(list), self._sketch.members
        for slot, phrase in sorted(self._sketch.links(), key=lambda link: members[link[0]][link[1]]):
            hosts[phrase].append(slot)
        return hosts

    @cached_property
    def owner(self) -> dict[int, int]:
        return {slot: phrase for phrase, body in self._sketch.bodies.items() for slot in body}

    @cached_property
    def _usual(self) -> dict[int, Node]:
        sketch, usual = self._sketch, dict[int, Node]()

        def settle(slot: int, choices: Iterable[int]) -> bool:
            for phrase in choices:
                if all(inner in usual for inner in sketch.bodies.get(phrase, ())):
                    usual[slot] = Node(slot, phrase, tuple(usual[inner] for inner in sketch.bodies.get(phrase, ())))
                    return True
            return False

        while waiting := [(slot, members) for slot, members in sketch.members.items() if slot not in usual]:
            by_oldest = [settle(slot, itertools.islice(members, 1)) for slot, members in waiting]
            if not any(by_oldest) and not any(settle(slot, members) for slot, members in waiting):
                break
        return usual

    @cached_property
    def home(self) -> dict[int, int]:
        """For each phrase that the root leads to, a slot that holds it."""
        home, reached = {}, {ROOT}

        def settle(phrase: int, choices: Iterable[int]) -> bool:
            if (slot := next((slot for slot in choices if slot in reached), None)) is not None:
                home[phrase] = slot
                reached.update(self._sketch.bodies.get(phrase, ()))
            return slot is not None

        while waiting := [(phrase, slots) for phrase, slots in self.hosts.items() if phrase not in home]:
            by_oldest = [settle(phrase, slots[:1]) for phrase, slots in waiting]
            if not any(by_oldest) and not any(settle(phrase, slots) for phrase, slots in waiting):
                break
        return home

    @cached_property
    def local(self) -> set[int]:
        """Phrases that stand in one inner slot only, and perhaps in themselves, like the items of one kind of list."""
        bodies = self._sketch.bodies
        return {
            p for p, slot in self.home.items() if slot != ROOT and {slot, *bodies.get(p, ())}.issuperset(self.hosts[p])
        }

    def is_whole(self, phrase: int) -> bool:
        return all(slot in self._usual for slot in self._sketch.bodies.get(phrase, ()))

    def is_usual(self, node: Node) -> bool:
        return node.phrase == self._usual[node.slot].phrase and node.token is None

    def filling(self, slot: int, phrase: int | None = None) -> Node:
        if phrase is None:
            return self._usual[slot]
        return Node(slot, phrase, tuple(self._usual[inner] for inner in self._sketch.bodies.get(phrase, ())))

    def wrapped(self, node: Node, host: int | None = None) -> Node:
        """The node within the phrase that owns its slot."""
        owner = self.owner[node.slot]
        children = tuple(node if slot == node.slot else self._usual[slot] for slot in self._sketch.bodies[owner])
        return Node(self.home[owner] if host is None else host, owner, children)

    def completed(self, node: Node) -> Node:
        """A whole sentence around the node."""
        while node.slot != ROOT:
            node = self.wrapped(node)
        return node

    def tokens(self, node: Node) -> list[str]:
        """An endless class is spelt differently each time, since many languages forbid a name to be defined twice."""
        tokens, terminals, used = [], self._sketch.terminals, defaultdict[int, int](int)
        for leaf in node.walk():
            if isinstance(terminal := terminals.get(leaf.phrase), TokenClass):
                tokens.append(leaf.token or terminal.examples[used[leaf.phrase] % len(terminal.examples)])
                used[leaf.phrase] += "]+" in terminal.pattern or "]*" in terminal.pattern
            elif terminal:
                tokens.append(terminal.name)
        return tokens

    def around(self, node: Node) -> tuple[list[str], list[str], list[str]]:
        """The tokens before, of and after the node in its usual sentence."""
        tokens, before, inner = self.tokens(self.completed(node)), 0, node
        while inner.slot != ROOT:
            outer = self.wrapped(inner)
            earlier = outer.children[: self._sketch.bodies[outer.phrase].index(inner.slot)]
            before, inner = before + sum(len(self.tokens(child)) for child in earlier), outer
        end = before + len(self.tokens(node))
        return tokens[:before], tokens[before:end], tokens[end:]

    def with_tokens(self, slots: Sequence[int], tokens: Sequence[str]) -> list[str]:
        """The usual sentence, with the tokens in place of those slots."""
        return [*self.around(self.filling(slots[0]))[0], *tokens, *self.around(self.filling(slots[-1]))[2]]

    def siblings(self, phrase: int) -> list[int]:
        """The other phrases of the slots that hold this one."""
        members = self._sketch.members
        return [
            other
            for other in dict.fromkeys(p for s in self.hosts.get(phrase, ()) for p in members[s])
            if other != phrase
        ]

    def random_filling(self, slot: int, chance: random.Random, depth: int, phrase: int | None = None) -> Node:
        bodies, members = self._sketch.bodies, self._sketch.members[slot]
        if phrase is None:
            deeper = depth > 0 and chance.random() < (0.6 if depth < 3 else 0.8)
            choices = [phrase for phrase in members if (phrase in bodies) == deeper]
            if not choices and depth <= 0:
                return self._usual[slot]
            phrase = chance.choice(choices or list(members))
        return Node(slot, phrase, tuple(self.random_filling(s, chance, depth - 1) for s in bodies.get(phrase, ())))

    def random_sentence(self, link: Link, chance: random.Random, depth: int) -> Node:
        """A sentence that uses the link, with random phrases within it, beside it and around it."""
        node = self.random_filling(link[0], chance, min(depth, 3), link[1])
        for _ in range(max(depth, 1)):
            if node.slot == ROOT:
                break
            hosts = self.hosts[self.owner[node.slot]]
            # Trouble is likeliest where the phrase may not stand itself, as with operators of lower precedence.
            closed = [host for host in hosts if link[1] not in self._sketch.members[host]]
            outer = self.wrapped(node, chance.choice(closed if closed and chance.random() < 0.6 else hosts))
            children = (
                c if c is node else self.random_filling(c.slot, chance, min(depth - 1, 2)) for c in outer.children
            )
            node = outer._replace(children=tuple(children))
        return self.completed(node)

    @cached_property
    def groups(self) -> dict[int, int]:
        """For each slot, the first that holds the same phrases."""
        first: dict[frozenset[int], int] = {}
        return {slot: first.setdefault(frozenset(members), slot) for slot, members in self._sketch.members.items()}

    @cached_property
    def tables(self) -> tuple[dict[int, list[int]], dict[int, list[tuple[int, list[int]]]]]:
        """For parsing: the groups that hold each phrase, and the phrases that each group begins, with their rest."""
        holders, begun = defaultdict(list), defaultdict(list)
        for group in dict.fromkeys(self.groups.values()):
            for phrase in self._sketch.members[group]:
                holders[phrase].append(group)
        for phrase, body in self._sketch.bodies.items():
            begun[self.groups[body[0]]].append((phrase, [self.groups[slot] for slot in body[1:]]))
        return holders, begun
