"""From a skeleton and its features to a feature grammar that a person can read."""

import itertools
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence

from meta.grammar.learning.sentences.agreement import Feature, FeaturedSkeleton
from meta.grammar.learning.sentences.annealing import FREE, HEAD
from meta.grammar.learning.sentences.knowledge import Knowledge
from meta.grammar.learning.sentences.moves import unused_symbol
from meta.grammar.learning.sentences.skeleton import is_optional, plain
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol
from meta.grammar.transforms.features import Category, is_variable

_MOST_WRITTEN_OUT = 2
"""A rule with more optional parts gets a symbol for each, in place of a copy for each combination."""


class Writer:
    """A class is named after its commonest word, and so is a value of a feature. A phrase is named after a class."""

    def __init__(self, analysis: FeaturedSkeleton, knowledge: Knowledge, start: str) -> None:
        analysis = _with_own_classes(analysis, knowledge, start)
        self._analysis, self._knowledge, self._start = analysis, knowledge, start
        self._bodies: dict[str, list[str]] = {}
        for rule in analysis.skeleton.rules:
            self._bodies.setdefault(rule[0], []).append(rule[1:])
        self._symbols = dict(knowledge.symbols)
        order = [start]
        for head in order:
            order += dict.fromkeys(s for s in map(plain, "".join(self._bodies.get(head, ()))) if s not in order)
        order += [head for head in self._bodies if head not in order]
        self._heads = sorted((head for head in order if head in self._bodies), key=self._is_class)
        for head in sorted(self._heads, key=lambda head: not self._is_class(head)):
            if head not in self._symbols:
                self._symbols[head] = self._fresh("S" if head == start else self._name(head))
        self._features: dict[str, tuple[Feature, Mapping[int, str]]] = {}
        for feature in analysis.features:
            names = (f"agr{number}" for number in itertools.count(1))
            name = feature.name or next(n for n in names if n not in self._features and n not in knowledge.values)
            self._features[name] = feature, self._value_names(feature)

    def grammar(self) -> Grammar[ProductionRule]:
        rules = [parts for head in self._heads for body in self._bodies[head] for parts in self._versions(head + body)]
        _drop_idle_features(rules, self._knowledge.values)
        joined = [[part.joined() for part in parts] for parts in rules]
        return Grammar(
            [ProductionRule(head, tail) for head, *tail in joined], NonTerminal(self._symbols[self._start].name)
        )

    # Names

    def _is_class(self, head: str) -> bool:
        return head != self._start and all(len(body) == 1 and body < self._start for body in self._bodies[head])

    def _fresh(self, stem: str) -> NonTerminal:
        options = (NonTerminal(f"{stem}{number if number > 1 else ''}") for number in itertools.count(1))
        return next(symbol for symbol in options if symbol not in self._symbols.values())

    def _name(self, head: str) -> str:
        if self._is_class(head):
            return _identifier(self._symbols[self._bodies[head][0]].name).capitalize() or "Mark"
        # The largest class in a phrase is likely to be that of its content words.
        parts = [part for body in self._bodies[head] for part in body if not is_optional(part)]
        classes = [part for part in parts if part in self._bodies and self._is_class(part)]
        known = [part for part in parts if part in self._symbols and _identifier(self._symbols[part].name)]
        if not known:
            return "Phrase"
        name = _identifier(self._symbols[max(classes, key=lambda c: len(self._bodies[c]), default=known[0])].name)
        return f"{name[0].upper()}{re.sub(r'Phrase[0-9]*$', '', name[1:])}Phrase"

    def _value_names(self, feature: Feature) -> dict[int, str]:
        names = dict(enumerate(self._knowledge.values.get(feature.name, ()), 1))
        for rule in self._analysis.skeleton.rules:
            word = _identifier(self._symbols[rule[1]].name) if len(rule) == 2 and rule[1] < self._start else ""
            if word[:1].isalpha() and word not in names.values() and (value := feature.values.get((rule, 0))):
                names.setdefault(value, word)
        return names

    # Rules

    def _versions(self, rule: str) -> Iterator[list[Category]]:
        """The rule with and without each optional part."""
        optionals = [at for at, symbol in enumerate(rule) if is_optional(symbol)]
        marked = {
            abs(at) for f, _ in self._features.values() for (owner, at), v in f.values.items() if owner == rule and v
        }
        wrapped = [at for at in optionals if at not in marked] if len(optionals) > _MOST_WRITTEN_OUT else []
        maybe: dict[int, Symbol] = {at: self._maybe(rule[at]) for at in wrapped}
        for signs in itertools.product(*((at, -at) for at in optionals if at not in wrapped)):
            terms = {name: self._terms(name, rule, signs) for name in self._features}
            if all(terms.values()):
                yield [
                    Category(
                        maybe.get(at) or self._symbols[plain(symbol)],
                        {name: found[at] for name, found in terms.items() if found[at]},
                    )
                    for at, symbol in enumerate(rule)
                    if not at or at not in signs
                ]
        for at, symbol in maybe.items():
            shared = {name: f"?{name}" for name in self._features}
            yield [Category(symbol, dict(shared)), Category(self._symbols[plain(rule[at])], shared)]
            yield [Category(symbol, {})]

    def _maybe(self, symbol: str) -> Symbol:
        if symbol not in self._symbols:
            name = _identifier(self._symbols[plain(symbol)].name) or "Mark"
            self._symbols[symbol] = self._fresh(f"Maybe{name[0].upper()}{name[1:]}")
        return self._symbols[symbol]

    def _terms(self, name: str, rule: str, signs: Sequence[int]) -> list[str]:
        """A value or variable for each symbol of the rule, or nothing at all if these optional parts clash."""
        feature, value_names = self._features[name]
        links = [feature.links.get((rule, at), HEAD) for at in range(len(rule))]
        domains = [link if link < FREE else FREE + at for at, link in enumerate(links)]
        values = {domain: link - FREE for domain, link in zip(domains, links, strict=True) if link > FREE}
        for sign in 0, *signs:
            if (value := feature.values.get((rule, sign))) and values.setdefault(domains[abs(sign)], value) != value:
                return []
        variables = {HEAD: f"?{name}", HEAD + 1: f"?{name}b"}
        return [value_names.get(values[d], f"v{values[d]}") if d in values else variables.get(d, "") for d in domains]


def _with_own_classes(analysis: FeaturedSkeleton, knowledge: Knowledge, start: str) -> FeaturedSkeleton:
    """Words that stand beside phrases among a symbol's rules become a class, and so a slot that can be extracted."""
    rules = analysis.skeleton.rules
    words = [rule for rule in rules[len(knowledge.rules) :] if len(rule) == 2 and rule[1] < start]
    sizes, word_counts = Counter(rule[0] for rule in rules), Counter(rule[0] for rule in words)
    class_of: dict[str, str] = {}
    for head, count in word_counts.items():
        if 1 < count < sizes[head] and head not in knowledge.symbols.keys() - {start}:
            class_of[head] = unused_symbol((*rules, *class_of.values()), start)
    moved = {rule: class_of[rule[0]] + rule[1] for rule in words if rule[0] in class_of}
    rules = (*(moved.get(rule, rule) for rule in rules), *(head + symbol for head, symbol in class_of.items()))
    features = tuple(
        feature._replace(values={(moved.get(rule, rule), at): value for (rule, at), value in feature.values.items()})
        for feature in analysis.features
    )
    return analysis._replace(skeleton=analysis.skeleton._replace(rules=rules), features=features)


def _identifier(text: str) -> str:
    return re.sub(r"\W", "", text)


def _drop_idle_features(rules: Sequence[list[Category]], given: Container[str]) -> None:
    """Those that no rule gives a value, that no rule asks for, or whose variable stands alone."""
    valued: set[tuple[Symbol, str]] = set()
    size = -1
    while size < len(valued):
        size = len(valued)
        for head, *tail in rules:
            for name, term in head.features.items():
                linked = (part.symbol for part in tail if part.features.get(name) == term)
                if not is_variable(term) or any((symbol, name) in valued for symbol in linked):
                    valued.add((head.symbol, name))
    is_settled = False
    while not is_settled:
        is_settled = True
        asked = {(part.symbol, name) for head, *tail in rules for part in tail for name in part.features}
        for parts in rules:
            terms = Counter(term for part in parts for term in part.features.values())
            for at, part in enumerate(parts):
                for name, term in list(part.features.items()):
                    is_wanted = at > 0 or (part.symbol, name) in asked or (name in given and not is_variable(term))
                    if not is_wanted or (part.symbol, name) not in valued or (is_variable(term) and terms[term] < 2):
                        del part.features[name]
                        is_settled = False
