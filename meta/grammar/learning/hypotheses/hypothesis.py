"""The grammar that a search edits. A symbol is a character and a rule a string, so that edits are string methods."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from meta.grammar.learning.hypotheses import chart, lengths
from meta.grammar.learning.hypotheses.chart import Floats, Ints

UNLIMITED = 1 << 30
TINY = 1e-300
"""Stands in for 0 as a divisor, and under a logarithm."""


def pack(strings: Iterable[str]) -> Ints:
    """Rules or sentences as the kernels take them."""
    text = "\0".join([*strings, ""])
    return np.frombuffer(text.encode("utf-32-le"), np.int32).copy()


def unpack(text: Ints) -> list[str]:
    return text.tobytes().decode("utf-32-le").split("\0")[:-1]


class Derivations(NamedTuple):
    """The Viterbi derivations of some sentences."""

    log_weights: Floats
    """Of each sentence that was read, over all its derivations; minus infinity if it has none."""
    steps: Ints
    """Rows of (rule, position in the hypothesis's text of the symbol that it rewrites, or 0 at the root)."""
    offsets: Ints
    """Where each sentence's steps begin."""

    @property
    def verdicts(self) -> NDArray[np.bool_]:
        return np.isfinite(self.log_weights)

    @property
    def accepted(self) -> int:
        return int(self.verdicts.sum())

    @property
    def rejected(self) -> list[int]:
        return np.flatnonzero(~self.verdicts).tolist()

    def users(self, rules: int) -> list[Ints]:
        """For each rule, the sentences that use it, in order and once for each use."""
        numbers = np.arange(len(self.log_weights), dtype=np.int32)
        sentences = np.repeat(numbers, np.diff(self.offsets))
        taken = self.steps[:, 0]
        by_rule = sentences[np.argsort(taken, kind="stable")]
        ends = np.bincount(taken, minlength=rules).cumsum()
        return np.split(by_rule, ends[:-1])


class Hypothesis:
    """Rules, each its head followed by its body, and how often the examples use them.

    Terminals are the characters below `start`. No body is empty, and unit rules form no cycle.
    A count of 0 bars a rule.
    """

    def __init__(self, start: str, rules: list[str], counts: Floats) -> None:
        self.start = start
        self.rules = rules
        self.counts = counts

    @classmethod
    def of(cls, start: str, counts: Mapping[str, float]) -> "Hypothesis":
        return cls(start, list(counts), np.array(list(counts.values()), np.float64))

    @classmethod
    def summed(cls, start: str, items: Iterable[tuple[str, float]]) -> "Hypothesis":
        """From rules with their counts, where a rule may come several times."""
        counts: dict[str, float] = defaultdict(float)
        for rule, count in items:
            counts[rule] += count
        return cls.of(start, counts)

    def items(self) -> Iterator[tuple[str, float]]:
        return zip(self.rules, self.counts.tolist(), strict=True)

    @cached_property
    def text(self) -> Ints:
        return pack(self.rules)

    @cached_property
    def layout(self) -> tuple[Ints, Ints, Ints]:
        """The text, its `rule_bounds` and its `unit_ranks`."""
        bounds = chart.rule_bounds(self.text)
        return self.text, bounds, chart.unit_ranks(self.text, bounds, ord(self.start))

    @cached_property
    def bodies(self) -> dict[str, list[str]]:
        """Each nonterminal's alternatives."""
        bodies = defaultdict(list)
        for rule in self.rules:
            bodies[rule[0]].append(rule[1:])
        return dict(bodies)

    @property
    def inner_symbols(self) -> list[str]:
        """The nonterminals other than the start."""
        return sorted(self.bodies)[1:]

    @property
    def size(self) -> int:
        """How many symbols the rules have."""
        return len(self.text) - len(self.rules)

    def fresh_symbols(self) -> Iterator[str]:
        codes = itertools.count(ord(self.start) + 1)
        return (symbol for symbol in map(chr, codes) if symbol not in self.bodies)

    def fresh_names(self, things: Iterable[str]) -> dict[str, str]:
        return dict(zip(things, self.fresh_symbols(), strict=False))

    @cached_property
    def fresh(self) -> str:
        """A nonterminal that is not in use."""
        return next(self.fresh_symbols())

    @cached_property
    def frequencies(self) -> Floats:
        """Each rule's share of its head's uses."""
        heads = np.array([ord(rule[0]) for rule in self.rules], np.int64)
        totals = np.bincount(heads, self.counts)
        return self.counts / np.maximum(totals[heads], TINY)

    def derive(
        self,
        sentences: Ints,
        weights: Floats | None = None,
        most_rejected: int = UNLIMITED,
        most_accepted: int = UNLIMITED,
    ) -> Derivations:
        """Parse packed sentences, stopping once so many are rejected or accepted. A weight of 0 bars a rule."""
        with np.errstate(divide="ignore"):
            logs = np.log(self.frequencies if weights is None else weights)
        found = chart.derive(self.text, logs, ord(self.start), sentences, most_rejected, most_accepted)
        return Derivations(*found)

    def accepted(self, sentences: list[str]) -> list[str]:
        verdicts = self.derive(pack(sentences)).verdicts
        return list(itertools.compress(sentences, verdicts))

    def accepts_all(self, sentences: Iterable[str], weights: Floats | None = None) -> bool:
        return not self.derive(pack(sentences), weights, most_rejected=1).rejected

    def draw(self, weights: Floats, sizes: Ints, rng: np.random.Generator) -> Ints:
        """A packed sentence of each of the sizes that the rules allow."""
        return lengths.draw(*self.layout, weights, ord(self.start), sizes, rng)

    def with_counts(self, counts: Floats) -> "Hypothesis":
        return Hypothesis(self.start, self.rules, counts)

    def keeping(self, kept: ArrayLike) -> "Hypothesis":
        """With the rules barred for which `kept` is false."""
        return self.with_counts(self.counts * np.asarray(kept))

    def recounted(self, derivations: Derivations) -> "Hypothesis":
        counts = np.bincount(derivations.steps[:, 0], minlength=len(self.rules))
        return self.with_counts(counts.astype(np.float64))

    def trained_on(self, sentences: Ints, weights: Floats | None = None) -> "Hypothesis":
        """One step of Viterbi training, after which unused rules are dropped."""
        return self.recounted(self.derive(sentences, weights)).simplified()

    def absorbing(self, known: int = 0) -> "Hypothesis | None":
        """With each rule barred that the others derive. None if unit rules form a cycle.

        The first `known` rules are taken not to derive each other.
        """
        absorbed = self.with_counts(self.counts.copy())
        absorbed.text = self.text
        is_acyclic = chart.absorb(self.text, absorbed.counts, ord(self.start), known)
        return absorbed if is_acyclic else None

    def renamed(self, names: Mapping[str, str]) -> "Hypothesis":
        table = str.maketrans(dict(names))
        rules = [rule.translate(table) for rule in self.rules]
        return Hypothesis(self.start, rules, self.counts)

    def including(self, sentences: Iterable[str]) -> "Hypothesis":
        """With a rule for each of the sentences, and no other sentence gained."""
        start = self.start
        counts = dict(self.items())
        if any(start in rule[1:] for rule in self.rules):
            expansions = sum(count for rule, count in self.items() if rule[0] == start)
            inner_uses = sum(count * rule.count(start, 1) for rule, count in self.items())
            counts = dict(self.renamed({start: self.fresh}).items())
            counts[start + self.fresh] = max(expansions - inner_uses, 1)
        listed = Counter(start + sentence for sentence in sentences)
        return Hypothesis.of(start, counts | listed)

    def inlined(self, symbol: str) -> "Hypothesis":
        """With the alternatives of a symbol that is not recursive written out wherever it stood."""
        own = [(rule[1:], count) for rule, count in self.items() if rule[0] == symbol]
        total = sum(count for _, count in own)
        items = []
        for rule, count in self.items():
            if symbol not in rule:
                items.append((rule, count))
            elif rule[0] != symbol:
                first, *parts = rule.split(symbol)
                for choice in itertools.product(own, repeat=len(parts)):
                    rest = (body + part for (body, _), part in zip(choice, parts, strict=True))
                    share = math.prod(uses / total for _, uses in choice)
                    items.append((first + "".join(rest), count * share))
        return Hypothesis.summed(self.start, items)

    def simplified(self) -> "Hypothesis":
        """Without barred and repeated rules, and without symbols that only stand for one thing or in for another."""
        useful = (item for item in self.items() if item[1] > 0)
        proper = ((rule, count) for rule, count in useful if rule != 2 * rule[0])
        simpler = Hypothesis.summed(self.start, proper)
        while symbol := simpler._needless_symbol():
            if symbol == self.start:
                (only,) = simpler.bodies[symbol]
                return simpler.renamed({only: symbol}).simplified()
            simpler = simpler.inlined(symbol)
        return simpler

    def _needless_symbol(self) -> str | None:
        uses = Counter("".join(rule[1:] for rule in self.rules))
        units = {rule[1] for rule in self.rules if len(rule) == 2}
        for symbol, bodies in self.bodies.items():
            if symbol == self.start:
                if len(bodies) == 1 and bodies[0] in self.bodies:
                    return symbol
            elif len(bodies) == 1 or (uses[symbol] == 1 and symbol in units):
                return symbol
        return None
