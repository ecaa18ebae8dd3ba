"""From sorts and rules to a grammar. Each place in a rule gets the spaces and the spellings that were seen there."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

from meta.grammar.learning.lexical.spelling import is_spelt_apart, listing, narrowed
from meta.grammar.learning.programs.kernels import TAG
from meta.grammar.learning.programs.rows import Brackets
from meta.grammar.learning.programs.sorts import Sort, fillers_within, repeats, sorts_of
from meta.grammar.learning.programs.trees import SIDE_BY_SIDE, List, PhraseContext, Rule, Shape, Treebank, is_element
from meta.grammar.learning.scoring import weights
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.transforms.cleanup import remove_useless

_SPACES = TokenClass("SPACE", " +", (" ",))
_PARENTHESES = Brackets(("(",), (")",))
_PLACES = "before", "after", "empty", "between"


def grammar_of(treebank: Treebank) -> Grammar[Any]:
    writer = _Writer(treebank)
    return remove_useless(Grammar(writer.rules, writer.symbol(("inside", treebank.root))))


class _Writer:
    def __init__(self, treebank: Treebank) -> None:
        self.rules: list[ProductionRule] = []
        self._symbols: dict[Hashable, NonTerminal] = {}
        self._classes: dict[str, Terminal] = {}
        self._rules = treebank.rules
        self._sorts = sorts_of(treebank)
        self._members: dict[Hashable, list[str]] = defaultdict(list)
        lists = (pair for hole in treebank.holes for pair in hole.lists.items())
        called: dict[Hashable, list[str]] = defaultdict(list)
        for shape, rule in itertools.chain(treebank.rules.items(), lists):
            for at, tokens in rule.tokens.items():
                (called if shape[at + 1 : at + 2] == (_PARENTHESES,) else self._members)[shape[at]] += tokens
        # The names of functions may be reserved words, which shows if they are spelt unlike the other names.
        self._reserved: set[str] = set()
        for word, tokens in called.items():
            if is_spelt_apart(set(tokens), set(self._members[word])):
                self._reserved.update(tokens)
            else:
                self._members[word] += tokens
        for shape, rule in treebank.rules.items():
            self._add(shape, *self._body(shape, rule))
        members = {
            sort: [self._member(sort, shape, treebank.rules[shape]) for shape in sort.rules if shape]
            for sort in dict.fromkeys(self._sorts.values())
        }
        for sort in members:
            self._write_sort(sort, members)
        for hole in treebank.holes:
            if hole.in_markup and not hole.is_root:
                self._write_markup(hole)
            else:
                self._write_hole(hole)

    def symbol(self, key: Hashable) -> NonTerminal:
        return self._symbols.setdefault(key, NonTerminal(f"N{len(self._symbols)}"))

    def _add(self, key: Hashable, *body: Symbol) -> None:
        self.rules.append(ProductionRule(self.symbol(key), body))

    def _member(self, sort: Sort, shape: Shape, rule: Rule) -> NonTerminal:
        """The symbol for the rule, or for a copy with narrower operands that is this sort's own."""
        narrower: dict[Symbol, Symbol] = {}
        for hole in rule.holes.values():
            for filler in fillers_within(hole, sort) or ():
                narrower[self.symbol(hole)] = self.symbol((sort, hole))
                self._add((sort, hole), self.symbol(filler))
        if not narrower:
            return self.symbol(shape)
        self._add((sort, shape), *(narrower.get(symbol, symbol) for symbol in self._body(shape, rule)))
        return self.symbol((sort, shape))

    def _write_sort(self, sort: Sort, members: Mapping[Sort, list[NonTerminal]]) -> None:
        """In terms of the largest sort that it includes."""
        own = set(members[sort])
        included = [other for other in members if len(members[other]) > 1 and set(members[other]) < own]
        if base := max(included, key=lambda other: len(members[other]), default=None):
            self._add(sort, self.symbol(base))
            own -= set(members[base])
        for member in filter(own.__contains__, members[sort]):
            self._add(sort, member)

    def _write_hole(self, hole: PhraseContext) -> None:
        if hole.in_markup:  # text may stand beside elements, but not at the top
            for shape in filter(is_element, self._sorts[hole].rules):
                self._add(hole, self.symbol(shape))
        elif hole in self._sorts:
            self._add(hole, self.symbol(self._sorts[hole]))
        for shape, seen in hole.lists.items():
            self._add(hole, self.symbol(seen))
            self._write_list(hole, shape, seen)
        if hole.brackets and not hole.lists and hole in self._sorts and hole.rules.total() < weights.HABIT:
            # A block that was only seen with one phrase may have as many as other blocks of its sort.
            alike = (other for other in self._sorts[hole].holes if other.brackets == hole.brackets)
            for other in [other for other in alike if SIDE_BY_SIDE in other.lists][:1]:
                self._add(hole, self.symbol(other.lists[SIDE_BY_SIDE]))
        before, after, empty = (self._spaces(hole.gaps[place]) for place in ("before", "after", "empty"))
        self._add(("inside", hole), *before, self.symbol(hole), *after)
        if () in hole.rules:
            self._add(("inside", hole), *empty)

    def _write_list(self, hole: PhraseContext, shape: Shape, seen: List) -> None:
        first, *rest = self._body(shape, seen)
        if not repeats(hole, seen):
            self._add(seen, first, *rest)
            return
        self._add(seen, self.symbol(seen), *rest)
        sorts = {self._sorts.get(part) for part in seen.holes.values()}
        may_be_single = self._sorts.get(hole) in sorts or (not hole.rules and len(seen.lengths) < weights.HABIT)
        self._add(seen, first, *([] if may_be_single and len(sorts) == 1 else rest))

    def _write_markup(self, hole: PhraseContext) -> None:
        """Attributes and contents may be repeated, unless many were seen and none was."""
        sort = self._sorts[hole]
        holes = [other for other in sort.holes if not other.is_root]
        gaps = {place: set().union(*(other.gaps[place] for other in holes)) for place in _PLACES}
        if hole.in_markup == TAG:  # what comes before `/>` need not come before `>`
            gaps["after"] = gaps["empty"] = hole.gaps["after"] | hole.gaps["empty"]
        before, after, empty = (self._spaces(gaps[place]) for place in _PLACES[:3])
        items = "items", sort
        self._add(("inside", hole), *before, self.symbol(items), *after)
        if () in sort.rules:
            self._add(("inside", hole), *empty)
        if hole is holes[0]:
            self._add(items, self.symbol(sort))
            # One attribute of a fixed name cannot come twice.
            first, *others = sort.rules.keys() - {()} or [()]
            is_single = hole.in_markup == TAG and not others and self._has_fixed_name(first)
            if gaps["between"] or (sort.rules.total() - sort.rules[()] < weights.HABIT and not is_single):
                between = self._spaces(gaps["between"] or gaps["before"])
                self._add(items, self.symbol(items), *between, self.symbol(sort))

    def _has_fixed_name(self, shape: Shape) -> bool:
        shapes = self._rules[shape].holes[0].rules if shape[:1] == (None,) else [shape]
        first, *others = {word for shape in shapes for word in shape[:1]} or [None]
        return not others and not isinstance(first, TokenClass)

    def _body(self, shape: Shape, rule: Rule) -> Iterator[Symbol]:
        for at, word in enumerate(shape):
            yield from self._spaces(rule.gaps[at])
            if word is None:
                yield self.symbol(rule.holes[at])
            elif isinstance(word, Brackets):
                yield from map(Terminal, word.opening)
                yield self.symbol(("inside", rule.holes[at]))
                yield from map(Terminal, word.closing)
            elif isinstance(word, TokenClass) and not word.name.startswith(("BOOLEAN", "COMMENT")):
                tokens = rule.tokens[at]
                is_reserved = self._reserved.issuperset(tokens)
                yield self._distinct(listing(tokens) if is_reserved else narrowed(tokens, self._members[word]))
            else:
                yield word

    def _spaces(self, seen: set[str]) -> list[Symbol]:
        runs = seen - {""}
        if not runs:
            return []
        space = Terminal(*runs) if len(runs) == 1 else _SPACES
        if "" not in seen:
            return [space]
        if space not in self._symbols:
            self._add(space)
            self._add(space, space)
        return [self.symbol(space)]

    def _distinct(self, terminal: Terminal) -> Terminal:
        """One class for each pattern, with a name of its own."""
        if not isinstance(terminal, TokenClass):
            return terminal
        if terminal.pattern not in self._classes:
            namesakes = Counter(kind.name.rstrip("0123456789") for kind in self._classes.values())[terminal.name]
            name = terminal.name + (str(namesakes + 1) if namesakes else "")
            self._classes[terminal.pattern] = TokenClass(name, terminal.pattern, terminal.examples)
        return self._classes[terminal.pattern]
