"""Rules (thesis, section 5.3.3.2). Unlike the thesis's, a probabilistic rule has one tail."""

from collections.abc import Iterable
from dataclasses import dataclass

from meta.core.errors import MetaError
from meta.grammar.model.symbols import NonTerminal, Symbol


@dataclass(frozen=True, slots=True, init=False)
class GrammaticalRule:
    """The head may be replaced by the tail."""

    head: tuple[Symbol, ...]
    tail: tuple[Symbol, ...]

    def __init__(self, head: Symbol | Iterable[Symbol], tail: Iterable[Symbol]) -> None:
        if type(self) is GrammaticalRule:
            raise MetaError("GrammaticalRule is only a base class", "Use ProductionRule or ProbabilisticRule.")
        object.__setattr__(self, "head", (head,) if isinstance(head, Symbol | str) else tuple(head))
        object.__setattr__(self, "tail", tuple(tail))
        for symbol in self.head + self.tail:
            if not isinstance(symbol, Symbol):
                raise MetaError(f"a rule is made of symbols, not of {symbol!r}", "Use Terminal or NonTerminal.")
        if not any(isinstance(symbol, NonTerminal) for symbol in self.head):
            raise MetaError(f"the rule {GrammaticalRule.__str__(self)} has no nonterminal on its left")

    @property
    def left(self) -> NonTerminal:
        """The head of a context-free rule, as a single symbol."""
        symbol = self.head[0]
        if len(self.head) > 1 or not isinstance(symbol, NonTerminal):
            raise MetaError(f"the rule {self} is not context-free")
        return symbol

    def __str__(self) -> str:
        return " ".join(map(str, (*self.head, "->", *self.tail)))


class ProductionRule(GrammaticalRule):
    """A rule without a weight."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, init=False)
class ProbabilisticRule(GrammaticalRule):
    """A rule with the probability of its tail, given its head."""

    probability: float

    def __init__(self, head: Symbol | Iterable[Symbol], tail: Iterable[Symbol], probability: float) -> None:
        GrammaticalRule.__init__(self, head, tail)
        object.__setattr__(self, "probability", float(probability))
        if not 0 <= probability <= 1 + 1e-9:
            raise MetaError(f"the probability of {self} is not between 0 and 1")

    def __str__(self) -> str:
        return f"{GrammaticalRule.__str__(self)} [{self.probability!r}]"
