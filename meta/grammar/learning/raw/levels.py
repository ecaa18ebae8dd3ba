"""Long examples, taken apart into short ones for the search over grammars, and its grammar put together again.

What stands within a pair of brackets is an example of its own, which begins with a mark for its kind of bracket. Where
it stood, one token is left. A space that always goes with a word is made part of that word.
"""

import itertools
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.presentation.rules import named_rules
from meta.grammar.learning.raw.brackets import Brackets
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal
from meta.grammar.model.tree import Tree
from meta.grammar.transforms.cleanup import remove_useless

_MARK, _GROUP = "mark", "group"
Row = tuple[str, ...]


class Levels:
    """In the texts, each character is a token."""

    def __init__(self, texts: Sequence[str], nested: bool) -> None:
        self._brackets = Brackets(texts if nested else (), angles=False)
        counts = Counter("".join(texts))
        pairs = Counter(pair for text in texts for pair in itertools.pairwise(text))
        self._spaced_after = {token for token, count in counts.items() if pairs[token, " "] == count}
        self._spaced_before = {token for token, count in counts.items() if pairs[" ", token] == count}

    def examples(self, text: str) -> Iterator[Row]:
        """The outermost comes last."""
        pairs = dict(self._brackets.pairs(text))
        closings = set(pairs.values())
        levels = [[_MARK]]
        for at, token in enumerate(text):
            if at in pairs:
                # The brackets of a call may hold other things than those of a sum.
                kind = f"{token}{text[pairs[at]]}{'c' * (token == '(' and text[at - 1 : at].isalnum())}"
                levels[-1].append(_GROUP + kind)
                levels.append([_MARK + kind])
            elif at in closings:
                yield self._with_spaces(levels.pop())
            else:
                levels[-1].append(token)
        yield self._with_spaces(levels[0])

    def _with_spaces(self, tokens: Sequence[str]) -> Row:
        joined: list[str] = []
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            if token != " " or not (before in self._spaced_after or after in self._spaced_before):
                leading = before == " " and token in self._spaced_before and joined[-1][-1] != " "
                joined.append(" " * leading + token + " " * (after == " " and token in self._spaced_after))
        return tuple(joined)

    def assembled(
        self, grammar: Grammar[Any], examples: Iterable[Row], meanings: Mapping[str, Terminal]
    ) -> Grammar[Any]:
        """A grammar of the texts from one of their parts. A mark keeps only the rules that its examples begin with."""
        (start,) = grammar.starts

        def after(name: str, mark: str) -> NonTerminal:
            return NonTerminal(f"{name} after {mark}")

        def spelt(tail: Iterable[Symbol]) -> Iterator[Symbol]:
            for symbol in tail:
                if isinstance(symbol, NonTerminal):
                    yield symbol
                elif symbol.name.startswith(_GROUP):
                    kind = symbol.name.removeprefix(_GROUP)
                    yield from (meanings[kind[0]], after(start.name, _MARK + kind), meanings[kind[1]])
                else:
                    yield from map(meanings.__getitem__, symbol.name)

        inner = (rule for rule in grammar.rules if not any(symbol.name.startswith(_MARK) for symbol in rule.tail))
        rules = [ProductionRule(rule.head, spelt(rule.tail)) for rule in inner]
        for example in examples:
            node: Tree | str | None = grammar.parse(example).tree
            while isinstance(node, Tree):
                first, *rest = node.children
                tail: list[Symbol] = [after(first.label, example[0])] if isinstance(first, Tree) else []
                tail += spelt(NonTerminal(part.label) if isinstance(part, Tree) else Terminal(part) for part in rest)
                rules.append(ProductionRule(after(node.label, example[0]), tail))
                node = first
        whole = remove_useless(Grammar(rules, after(start.name, _MARK)))
        alphabet = Alphabet(whole.terminals)
        return Grammar(named_rules(alphabet.hypothesis(whole).simplified(), alphabet, whole.accepts([]), None).values())
