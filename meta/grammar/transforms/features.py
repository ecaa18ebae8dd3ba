"""Grammars whose nonterminals have features, as in `NP[number=?n] -> Det[number=?n] N[number=?n]`.

Such a grammar is an ordinary `Grammar` in which the features are part of the names. A value that begins with `?` is a
variable, and has one value throughout a rule. A feature that a symbol leaves out may have any.
"""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from meta.core.errors import MetaError
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import GrammaticalRule, ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol
from meta.grammar.transforms.cleanup import remove_useless

FEATURE = r"\s*(\w+)\s*=\s*(\??\w+)\s*"
FEATURED = re.compile(rf"([\w/^<>-]+)\[({FEATURE}(?:,{FEATURE})*)\]")
_MAX_RULES = 200_000


class Category(NamedTuple):
    """A symbol with its features apart."""

    symbol: Symbol
    features: dict[str, str]

    @classmethod
    def of(cls, symbol: Symbol) -> "Category":
        if isinstance(symbol, NonTerminal) and (found := FEATURED.fullmatch(symbol.name)):
            return cls(NonTerminal(found[1]), dict(re.findall(FEATURE, found[2])))
        return cls(symbol, {})

    def joined(self) -> Symbol:
        listed = ",".join(f"{feature}={value}" for feature, value in self.features.items())
        return NonTerminal(f"{self.symbol.name}[{listed}]") if listed else self.symbol


def categories(rule: GrammaticalRule) -> list[Category]:
    """The head, and then the tail."""
    return [Category.of(symbol) for symbol in (rule.left, *rule.tail)]


def is_variable(value: str) -> bool:
    return value.startswith("?")


def expanded(grammar: Grammar[Any]) -> Grammar[Any]:
    """The same language without features: a symbol such as `NP<plural>` for each combination that is asked for."""
    rules: dict[Symbol, list[list[Category]]] = defaultdict(list)
    values: dict[str, dict[str, None]] = defaultdict(dict)
    for parts in map(categories, grammar.rules):
        rules[parts[0].symbol].append(parts)
        for feature, value in (pair for part in parts for pair in part.features.items()):
            values[feature].update({} if is_variable(value) else {value: None})
    _share_values(itertools.chain.from_iterable(rules.values()), values)
    uses = Counter(value for taken in values.values() for value in taken)
    names: dict[tuple[Symbol, frozenset[tuple[str, str]]], Symbol] = {}
    wanted: list[tuple[Symbol, Category]] = []

    def plain(category: Category) -> Symbol:
        key = category.symbol, frozenset(category.features.items())
        if key not in names:
            marks = [v if uses[v] == 1 else f"{f}-{v}" for f in values if (v := category.features.get(f))]
            names[key] = NonTerminal(f"{category.symbol.name}<{'-'.join(marks)}>") if marks else category.symbol
            wanted.append((names[key], category))
        return names[key]

    starts = {NonTerminal(plain(Category.of(start)).name): share for start, share in grammar.starts.items()}
    made: list[ProductionRule] = []
    for head, category in wanted:
        for parts in rules.get(category.symbol, ()):
            for tail in _instances(parts, category.features, values):
                made.append(ProductionRule(head, map(plain, tail)))
                if len(made) > _MAX_RULES:
                    raise MetaError(f"the features expand to more than {_MAX_RULES:,} rules", "Use fewer of them.")
    return remove_useless(grammar.replace(rules=made, starts=starts))


def _share_values(rules: Iterable[Sequence[Category]], values: Mapping[str, dict[str, None]]) -> None:
    """A variable may carry a value from one feature to another, which then has that value too."""
    pairs = ([pair for part in parts for pair in part.features.items() if is_variable(pair[1])] for parts in rules)
    links = dict.fromkeys((f, g) for some in pairs for f, one in some for g, other in some if one == other and f != g)
    while any(values[f].keys() - values[g].keys() for f, g in links):
        for source, target in links:
            values[target].update(values[source])


def _instances(
    parts: Sequence[Category], asked: Mapping[str, str], values: Mapping[str, Mapping[str, None]]
) -> Iterator[list[Category]]:
    """The tails of a rule whose head must have these values. A variable that binds nothing is dropped."""
    head, *tail = parts
    bound: dict[str, str] = {}
    for feature, value in asked.items():
        own = head.features.get(feature, value)
        if (bound.setdefault(own, value) if is_variable(own) else own) != value:
            return
    features_of = defaultdict(list)
    for feature, value in (pair for part in tail for pair in part.features.items()):
        if is_variable(value) and value not in bound:
            features_of[value].append(feature)
    ranges = {
        variable: list({value: None for feature in features for value in values[feature]})
        for variable, features in features_of.items()
        if len(features) > 1 and any(values[feature] for feature in features)
    }
    for chosen in itertools.product(*ranges.values()):
        known = bound | dict(zip(ranges, chosen, strict=True))
        filled = [{feature: known.get(value, value) for feature, value in part.features.items()} for part in tail]
        yield [
            Category(part.symbol, {feature: value for feature, value in features.items() if not is_variable(value)})
            for part, features in zip(tail, filled, strict=True)
        ]
