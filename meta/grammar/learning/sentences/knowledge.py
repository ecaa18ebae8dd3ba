"""What the user gave, a word list or a grammar to extend, in the terms of the search. It is never edited."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence

from meta.core.errors import MetaError
from meta.grammar.learning.sentences.agreement import Feature
from meta.grammar.learning.sentences.annealing import FREE, HEAD, LOCAL, MOST_VALUES
from meta.grammar.learning.sentences.skeleton import letter
from meta.grammar.learning.sentences.vocabulary import Vocabulary
from meta.grammar.model.rules import GrammaticalRule
from meta.grammar.model.symbols import NonTerminal, Symbol
from meta.grammar.transforms.features import Category, categories, is_variable
from meta.grammar.transforms.semirings import derivable


class Knowledge:
    def __init__(self, rules: Sequence[GrammaticalRule], start: NonTerminal | None, vocabulary: Vocabulary) -> None:
        self.is_grammar = start is not None
        parts = list(_without_empty_rules(list(map(categories, rules))))
        named = [part.symbol for rule in parts for part in rule if isinstance(part.symbol, NonTerminal)]
        symbols: list[Symbol | None] = [
            *vocabulary.terminals,
            start,
            *(symbol for symbol in dict.fromkeys(named) if symbol != start),
        ]
        letters = {symbol: letter(number) for number, symbol in enumerate(symbols, 1)}
        self.symbols: dict[str, Symbol] = {spelt: symbol for symbol, spelt in letters.items() if symbol is not None}
        self._versions: dict[str, list[list[Category]]] = defaultdict(list)
        for rule in parts:
            self._versions["".join(letters[part.symbol] for part in rule)].append(rule)
        self.rules = tuple(self._versions)
        self.values: dict[str, list[str]] = defaultdict(list)
        """The values of each feature."""
        for feature, value in (pair for rule in parts for part in rule for pair in part.features.items()):
            if not is_variable(value) and value not in self.values[feature]:
                self.values[feature].append(value)
            if len(self.values[feature]) > MOST_VALUES:
                raise MetaError(f"the feature {feature} has more than {MOST_VALUES} values", "Make two features of it.")
        self.features = tuple(map(self._feature, self.values))

    def _feature(self, name: str) -> Feature:
        """Where a rule is given with several values, it has none. What a word list leaves open is left out."""
        marked = {rule[0] for rule, versions in self._versions.items() if any(name in v[0].features for v in versions)}
        values, links = {}, {}
        for rule, versions in self._versions.items():
            options = ({parts[at].features.get(name, "") for parts in versions} for at in range(len(rule)))
            own, *others = (terms.pop() if len(terms) == 1 else "" for terms in options)
            if self.is_grammar or rule[0] in marked:
                values[rule, 0] = self._number(name, own)
            shared = own or next(filter(is_variable, others), "")
            for at, term in enumerate(others, 1):
                variable = HEAD if term == shared else LOCAL
                links[rule, at] = variable if is_variable(term) else FREE + self._number(name, term)
        return Feature(values, links, name)

    def _number(self, feature: str, term: str) -> int:
        return self.values[feature].index(term) + 1 if term in self.values[feature] else 0


def _without_empty_rules(rules: Sequence[list[Category]]) -> Iterator[list[Category]]:
    nullable = derivable((head.symbol, [part.symbol for part in tail]) for head, *tail in rules)
    for head, *tail in rules:
        for kept in itertools.product(*([[part], []] if part.symbol in nullable else [[part]] for part in tail)):
            if any(kept):
                yield [head, *itertools.chain(*kept)]
