"""A skeleton is a grammar without its agreement, spelt as strings so that an edit is a few string operations.

A rule is its head and then its body, with one character for each symbol, coded as `chart` says.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from meta.grammar.learning.sentences import chart, weights
from meta.grammar.parsing.binary import Integers

Rules: TypeAlias = tuple[str, ...]

BETWEEN = "\uffff"
"""Parts the rules when they are edited as one text."""
_NODES_A_TOKEN = 8


def letter(number: int) -> str:
    return chr(2 * number)


def is_optional(symbol: str) -> bool:
    return ord(symbol) % 2 == 1


def optional(symbol: str) -> str:
    return chr(ord(symbol) | 1)


def plain(symbol: str) -> str:
    return chr(ord(symbol) & ~1)


def renamed(rules: Iterable[str], old: str, new: str) -> list[str]:
    text = BETWEEN.join(rules).replace(old, new).replace(optional(old), optional(new))
    return text.split(BETWEEN) if text else []


def encoded(rules: Iterable[str]) -> Integers:
    return np.frombuffer(("\0".join(rules) + "\0").encode("utf-32-le"), np.int32)


class Skeleton(NamedTuple):
    rules: Rules
    """Those that are used most come first."""
    grammar_length: float
    data_length: float

    def length(self, trust: float = 1.0) -> float:
        """The description length. With less `trust` in the sample, a smaller and wider grammar is the shortest."""
        return self.grammar_length + trust * self.data_length


class Trees(NamedTuple):
    nodes: Integers
    roots: Integers
    """Where each sentence's nodes begin, and last where they end."""


class CodedSample:
    """Sentences of words that are numbered from 1. Every skeleton begins with the `given` rules."""

    def __init__(
        self, words: int, positive: Sequence[Sequence[int]], negative: Sequence[Sequence[int]] = (), given: Rules = ()
    ) -> None:
        self.start = letter(words + 1)
        self.positive, self.negative, self.given = positive, negative, given
        self._given_size = sum(len(rule) + 1 for rule in given)
        self._last_given = max(self.start + "".join(given))
        self._given_words = {symbol for rule in given for symbol in rule if symbol < self.start}
        self._given_classes = {rule[0] for rule in given} - {rule[0] for rule in given if max(rule[1:]) >= self.start}
        self._given_classes.discard(self.start)
        self._text = np.array([word for sentence in (*positive, *negative) for word in (*sentence, 0)], np.int64)
        self._nodes = np.empty((_NODES_A_TOKEN * len(self._text), 5), np.int64)
        self._roots = np.empty(len(positive) + len(negative) + 1, np.int64)
        self._known: dict[int, tuple[float, float]] = {}

    def trees(self, rules: Iterable[str]) -> Trees:
        count = self._parse(encoded(rules), needed=0)
        return Trees(self._nodes[: max(count, 0)].copy(), self._roots.copy() * (count >= 0))

    def length(self, rules: Sequence[str], trust: float) -> float:
        """Infinite if the rules reject a positive."""
        key = hash(tuple(rules))
        if key not in self._known:
            self._known[key] = self._measure(rules)[:2]
        grammar, data = self._known[key]
        return grammar + trust * data

    def skeleton(self, rules: Sequence[str]) -> Skeleton:
        """Without what the positives leave unused."""
        grammar, data, uses = self._measure(rules)
        if grammar == math.inf:
            return Skeleton(tuple(rules), grammar, data)
        counts: Counter[str] = Counter()
        used, at = uses.tolist(), self._given_size
        for rule in rules[len(self.given) :]:
            if total := used[at]:
                places = zip(rule, used[at : at + len(rule)], strict=True)
                kept = (plain(s) if n == total else s for s, n in places if n or not is_optional(s))
                counts["".join(kept)] += total
            at += len(rule) + 1
        tidy = [*self.given, *simplified([rule for rule, _ in counts.most_common()], self._last_given)]
        return Skeleton(tuple(tidy), *self._measure(tidy)[:2])

    def _keeps_given(self, rules: Sequence[str]) -> bool:
        """A given class takes in nothing but new words."""
        added = (rule[1:] for rule in rules[len(self.given) :] if rule[0] in self._given_classes)
        return all(len(body) == 1 and body < self.start and body not in self._given_words for body in added)

    def _parse(self, code: Integers, needed: int) -> int:
        return chart.parse(code, ord(self.start) // 2, self._text, needed, self._nodes, self._roots)

    def _measure(self, rules: Sequence[str]) -> tuple[float, float, Integers]:
        code, positives = encoded(rules), len(self.positive)
        uses = np.zeros(len(code), np.int64)
        if (self.given and not self._keeps_given(rules)) or self._parse(code, positives) < 0:
            return math.inf, 0.0, uses
        nodes = self._nodes[: self._roots[positives]]
        grammar, data = chart.lengths(code, ord(self.start) // 2, self._given_size, nodes, uses, weights.SKELETON)
        if self.negative:
            grammar += weights.STUBBORN_NEGATIVE * np.count_nonzero(np.diff(self._roots[positives:]))
        return grammar, data, uses


def simplified(rules: Sequence[str], last_kept: str) -> list[str]:
    """Without the symbols that only stand for one other, or that serve in one place and can be written out there."""
    rules = list(dict.fromkeys(rule for rule in rules if rule[0] != rule[1:]))
    sizes = Counter(rule[0] for rule in rules)
    bodies = "".join(rule[1:] for rule in rules)
    for rule in rules:
        head, body = rule[0], rule[1:]
        if head <= last_kept:
            continue
        is_single_use = bodies.count(head) == 1 and optional(head) not in bodies
        if sizes[head] == 1 and head not in body and (len(body) == 1 or is_single_use):
            others = [other for other in rules if other != rule]
            others = renamed(others, head, body) if len(body) == 1 else [r.replace(head, body) for r in others]
            return simplified(others, last_kept)
        if is_single_use and (owner := next((other for other in rules if other[1:] == head), None)):
            return simplified(renamed([other for other in rules if other != owner], head, owner[0]), last_kept)
    return rules
