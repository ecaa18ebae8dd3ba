"""What the trees of the examples show of each rule and of each hole in a rule."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from meta.grammar.learning.programs import kernels
from meta.grammar.learning.programs.annealing import costs
from meta.grammar.learning.programs.rows import Brackets, Item, Rows, Word, kind_of
from meta.grammar.learning.programs.skeleton import CodedExample
from meta.grammar.model.symbols import TokenClass

Shape: TypeAlias = tuple[Word | None, ...]
"""A rule's words, with None for each operand."""
SIDE_BY_SIDE: Shape = None, None


@dataclass(eq=False)
class _Phrase:
    parts: list["_Phrase | Item"]
    is_local: bool
    contents: dict[int, "_Phrase"] = field(default_factory=dict)
    """Of the parts that are groups."""
    shape: Shape = ()
    start: int = 0
    end: int = 0


@dataclass(eq=False)
class PhraseContext:
    """A place for a phrase: an operand, the inside of brackets, an item of a list, or a whole example."""

    in_markup: int = 0
    """TAG or ELEMENT, if it is the inside of one."""
    brackets: Brackets | None = None
    """Those that it is the inside of."""
    is_root: bool = False
    is_first_operand: bool = False
    rules: Counter[Shape] = field(default_factory=Counter)
    """Those that fill it alone. Where it is empty, that counts as the rule `()`."""
    by_context: dict["PhraseContext", Counter[Shape]] = field(default_factory=lambda: defaultdict(Counter))
    """Of an operand: the same, by the hole that its own rule fills."""
    lists: dict[Shape, "List"] = field(default_factory=dict)
    gaps: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The spaces seen `before` and `after` a phrase within brackets, in `empty` ones, and `between` items in markup."""


@dataclass(eq=False)
class Rule:
    holes: dict[int, PhraseContext] = field(default_factory=dict)
    gaps: dict[int, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The spaces seen before each part."""
    tokens: dict[int, list[str]] = field(default_factory=lambda: defaultdict(list))


@dataclass(eq=False)
class List(Rule):
    """A local rule, with its chains flattened. Its first hole has the first items, and its last hole the others."""

    lengths: list[int] = field(default_factory=list)


class Treebank:
    """Examples with the same skeleton count once, but each shows its own spaces and spellings."""

    def __init__(self, examples: Sequence[CodedExample], numbers: dict[Word, int], parser: kernels.Parser) -> None:
        self.root = PhraseContext(is_root=True)
        self.rules: dict[Shape, Rule] = defaultdict(Rule)
        self.holes = [self.root]
        self.lists: list[tuple[PhraseContext, List]] = []
        counted = set()
        for example, tree in zip(examples, _trees(Rows(examples, numbers), parser), strict=True):
            self._example, self._weight = example, int(example.terminals not in counted)
            counted.add(example.terminals)
            self._pending = [(self.root, tree)]
            self._see_inside(self.root, tree, 0, len(example.tokens))
            while self._pending:
                self._see(*self._pending.pop())
        if all(map(is_element, self.root.rules)) and not self.root.lists:
            self.root.in_markup = kernels.ELEMENT
        self.usual_length = sum(map(len, counted)) / len(counted)

    def _see(self, hole: PhraseContext, phrase: _Phrase) -> None:
        shape = phrase.shape
        if hole.in_markup and shape == SIDE_BY_SIDE:
            hole.gaps["between"].add(self._example.gaps[phrase.parts[1].start])
            self._pending += [(hole, part) for part in phrase.parts if isinstance(part, _Phrase)]
        elif _is_list(phrase) and (shape == SIDE_BY_SIDE or not hole.in_markup):
            self._see_list(hole, phrase)
        else:
            hole.rules[shape] += self._weight
            self._see_parts(self.rules[shape], phrase, hole)

    def _see_list(self, hole: PhraseContext, phrase: _Phrase) -> None:
        if phrase.shape not in hole.lists:
            hole.lists[phrase.shape] = List()
            self.lists.append((hole, hole.lists[phrase.shape]))
        seen, links = hole.lists[phrase.shape], _chain(phrase)
        seen.lengths += [len(links) + 1] * self._weight
        for link in links:
            self._see_gaps(seen, link)
            for at, part in enumerate(link.parts):
                if isinstance(part, Item):
                    seen.tokens[at].append(self._example.tokens[part.start])
                elif part.shape != phrase.shape:
                    index = 0 if part.start == phrase.start else len(link.parts) - 1
                    self._pending.append((self._hole(seen, index), part))
                    seen.holes[index].is_first_operand = index == 0 and is_string(part.shape)

    def _see_parts(self, rule: Rule, phrase: _Phrase, context: PhraseContext) -> None:
        self._see_gaps(rule, phrase)
        for at, part in enumerate(phrase.parts):
            if isinstance(part, _Phrase):
                self._pending.append((self._hole(rule, at), part))
                rule.holes[at].is_first_operand = at == 0
                rule.holes[at].by_context[context][part.shape] += self._weight
            elif isinstance(part.word, Brackets):
                hole = self._hole(rule, at)
                hole.brackets = part.word
                hole.in_markup = kind_of(part.word) if kind_of(part.word) >= kernels.TAG else 0
                opening, closing = part.word
                self._see_inside(hole, phrase.contents[at], part.start + len(opening), part.end - len(closing))
                self._pending.append((hole, phrase.contents[at]))
            else:
                rule.tokens[at].append(self._example.tokens[part.start])

    def _see_gaps(self, rule: Rule, phrase: _Phrase) -> None:
        for at, part in enumerate(phrase.parts[1:], 1):
            is_inside = isinstance(part, Item) and kind_of(part.word) == kernels.ELEMENT
            rule.gaps[at].add("" if is_inside else self._example.gaps[part.start])

    def _see_inside(self, hole: PhraseContext, content: _Phrase, start: int, end: int) -> None:
        gaps = self._example.gaps
        hole.gaps["before" if content.shape else "empty"].add(gaps[start])
        if content.shape:
            hole.gaps["after"].add(gaps[end])

    def _hole(self, rule: Rule, at: int) -> PhraseContext:
        if at not in rule.holes:
            rule.holes[at] = PhraseContext()
            self.holes.append(rule.holes[at])
        return rule.holes[at]


def is_element(shape: Shape) -> bool:
    return any(word and kind_of(word) == kernels.TAG for word in shape[:1])


def is_string(shape: Shape) -> bool:
    return len(shape) == 1 and isinstance(shape[0], TokenClass) and shape[0].name.startswith("STRING")


def _is_list(phrase: _Phrase) -> bool:
    """Two phrases, side by side or with one token between them. A group there, such as a heading, is no separator."""
    operands = [word is None for word in phrase.shape]
    return phrase.is_local and not phrase.contents and operands in ([True, True], [True, False, True])


def _chain(phrase: _Phrase) -> list[_Phrase]:
    """The phrase, and those of its shape that it has as operands."""
    links = [phrase]
    for link in links:
        links += [part for part in link.parts if isinstance(part, _Phrase) and part.shape == phrase.shape]
    return links


def _trees(rows: Rows, parser: kernels.Parser) -> list[_Phrase]:
    """One for each example."""
    room = 2 * len(rows.items) + len(rows.owners)
    nodes, positions = (
        np.empty((room, kernels.NODE_COLUMNS), np.int64),
        np.empty((len(rows.items), kernels.POSITION_COLUMNS), np.int64),
    )
    order = kernels.parse(rows.arrays, parser, costs(), nodes, np.empty(room), positions)
    is_local = kernels.label(nodes, order)[:, 3].tolist()
    table = nodes.tolist()
    unfilled = _Phrase([], False)
    phrases = {node: _Phrase([unfilled] * table[node][kernels.SIZE], bool(is_local[node])) for node in order.tolist()}
    for item, (node, index, *_) in zip(rows.items, positions.tolist(), strict=True):
        phrases[node].parts[index] = item
    roots = []
    for node, phrase in phrases.items():
        phrase.shape = tuple(part.word if isinstance(part, Item) else None for part in phrase.parts)
        if phrase.parts:
            phrase.start, phrase.end = phrase.parts[0].start, phrase.parts[-1].end
        parent, hole = table[node][kernels.PARENT], table[node][kernels.HOLE]
        if parent < 0:
            roots.append(phrase)
        elif hole < 0:
            phrases[parent].contents[-1 - hole] = phrase
        else:
            phrases[parent].parts[hole] = phrase
    return roots[::-1]
