"""The grammar that the search edits. A symbol is a character and a rule a string, so that edits are string methods."""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from meta.grammar.learning.mdl import chart, lengths
from meta.grammar.learning.mdl.chart import Floats, Ints

UNLIMITED = 1 << 30


def pack(strings: Iterable[str]) -> Ints:
    """Rules or sentences as the kernels take them."""
    return np.frombuffer("\0".join([*strings, ""]).encode("utf-32-le"), np.int32).copy()


def unpack(text: Ints) -> list[str]:
    return text.tobytes().decode("utf-32-le").split("\0")[:-1]


class Derivations(NamedTuple):
    """The best derivations of some sentences."""

    log_weights: Floats
    """Of each sentence that was read, over all its derivations; minus infinity if it has none."""
    steps: Ints
    """Rows of (rule, position in the draft's text of the symbol that it rewrites, or 0 at the root)."""
    offsets: Ints

    @property
    def accepted(self) -> int:
        return int(np.isfinite(self.log_weights).sum())

    @property
    def rejected(self) -> list[int]:
        return np.flatnonzero(np.isinf(self.log_weights)).tolist()

    def users(self, rules: int) -> list[Ints]:
        """For each rule, the sentences that use it, in order and once for each use."""
        sentences = np.repeat(np.arange(len(self.log_weights), dtype=np.int32), np.diff(self.offsets))
        taken = self.steps[:, 0]
        return np.split(
            sentences[np.argsort(taken, kind="stable")], np.cumsum(np.bincount(taken, minlength=rules))[:-1]
        )


class Draft:
    """Rules, each its head followed by its body, and how often the examples use them.

    Terminals are the characters below `start`. No body is empty, and unit rules form no cycle.
    """

    def __init__(self, start: str, rules: list[str], counts: Floats) -> None:
        self.start = start
        self.rules = rules
        self.counts = counts

    @classmethod
    def of(cls, start: str, counts: Mapping[str, float]) -> "Draft":
        return cls(start, list(counts), np.array(list(counts.values()), np.float64))

    def items(self) -> Iterator[tuple[str, float]]:
        return zip(self.rules, self.counts.tolist(), strict=True)

    @cached_property
    def text(self) -> Ints:
        return pack(self.rules)

    @cached_property
    def bodies(self) -> dict[str, list[str]]:
        """Each nonterminal's alternatives."""
        bodies = defaultdict(list)
        for rule in self.rules:
            bodies[rule[0]].append(rule[1:])
        return dict(bodies)

    @property
    def size(self) -> int:
        """How many symbols the rules have."""
        return len(self.text) - len(self.rules)

    def spare_symbols(self) -> Iterator[str]:
        return (symbol for symbol in map(chr, itertools.count(ord(self.start) + 1)) if symbol not in self.bodies)

    @cached_property
    def spare(self) -> str:
        return next(self.spare_symbols())

    @cached_property
    def frequencies(self) -> Floats:
        """Each rule's share of its head's uses."""
        heads = np.array([ord(rule[0]) for rule in self.rules], np.int64)
        return self.counts / np.maximum(np.bincount(heads, self.counts)[heads], 1e-300)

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
        return Derivations(*chart.derive(self.text, logs, ord(self.start), sentences, most_rejected, most_accepted))

    def draw(self, weights: Floats, sizes: Ints, chance: np.random.Generator) -> Ints:
        """A packed sentence of each of the sizes that the rules allow."""
        return lengths.draw(self.text, weights, ord(self.start), sizes, chance)

    def keeping(self, kept: ArrayLike) -> "Draft":
        """With a count of 0, which bars a rule, where `kept` is false."""
        return Draft(self.start, self.rules, self.counts * np.asarray(kept))

    def recounted(self, derivations: Derivations) -> "Draft":
        counts = np.bincount(derivations.steps[:, 0], minlength=len(self.rules))
        return Draft(self.start, self.rules, counts.astype(np.float64))

    def absorbing(self, known: int = 0) -> "Draft | None":
        """With a count of 0 for each rule that the others derive. None if unit rules form a cycle."""
        counts = self.counts.copy()
        if not chart.absorb(self.text, counts, ord(self.start), known):
            return None
        absorbed = Draft(self.start, self.rules, counts)
        absorbed.text = self.text
        return absorbed

    def renamed(self, names: Mapping[str, str]) -> "Draft":
        table = str.maketrans(dict(names))
        return Draft(self.start, [rule.translate(table) for rule in self.rules], self.counts)

    def including(self, sentences: Iterable[str]) -> "Draft":
        """With a rule for each of the sentences, and no other sentence gained."""
        counts = dict(self.items())
        if any(self.start in rule[1:] for rule in self.rules):
            counts = dict(self.renamed({self.start: self.spare}).items())
            balance = sum(count * ((rule[0] == self.start) - rule.count(self.start, 1)) for rule, count in self.items())
            counts[self.start + self.spare] = max(balance, 1)
        return Draft.of(self.start, counts | Counter(self.start + sentence for sentence in sentences))

    def inlined(self, symbol: str) -> "Draft":
        """With the alternatives of a symbol that is not recursive written out wherever it stood."""
        own = [(rule[1:], count) for rule, count in self.items() if rule[0] == symbol]
        total = sum(count for _, count in own)
        counts: dict[str, float] = defaultdict(float)
        for rule, count in self.items():
            if symbol not in rule:
                counts[rule] += count
            elif rule[0] != symbol:
                first, *parts = rule.split(symbol)
                for choice in itertools.product(own, repeat=len(parts)):
                    written = first + "".join(body + part for (body, _), part in zip(choice, parts, strict=True))
                    counts[written] += count * math.prod(uses / total for _, uses in choice)
        return Draft.of(self.start, counts)

    def tidied(self) -> "Draft":
        """Without unused and repeated rules, and without symbols that only stand for one thing or in for another."""
        counts: dict[str, float] = defaultdict(float)
        for rule, count in self.items():
            if count > 0 and rule != 2 * rule[0]:
                counts[rule] += count
        draft = Draft.of(self.start, counts)
        while True:
            uses = Counter("".join(rule[1:] for rule in draft.rules))
            units = {rule[1] for rule in draft.rules if len(rule) == 2}
            for symbol, bodies in draft.bodies.items():
                if symbol != self.start and (len(bodies) == 1 or (uses[symbol] == 1 and symbol in units)):
                    draft = draft.inlined(symbol)
                    break
                if symbol == self.start and len(bodies) == 1 and bodies[0] in draft.bodies:
                    return draft.renamed({bodies[0]: self.start}).tidied()
            else:
                return draft
