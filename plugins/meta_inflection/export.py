"""The rules and the known forms as a weighted finite-state transducer, in the AT&T text that foma and HFST read.

foma ignores weights, so the order of the rules cannot be left to them. For each tag an automaton follows which rules
fit the letters read, and a change may be made only if it is that of the first rule which fits the whole word.
"""

import functools
import itertools
import math
import re
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

from rapidfuzz.distance import Postfix, Prefix

from meta_inflection.rules import AffixRule

_Edit: TypeAlias = tuple[str, str]
"""The letters that go, and those that come."""

_EPSILON, _OTHER = "@0@", "@_IDENTITY_SYMBOL_@"
_ANY_OTHER = "\0"
"""Stands for every letter that the transducer does not name."""
_SYMBOL = re.compile(".[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u20d0-\u20ff\ufe20-\ufe2f]*", re.DOTALL)
"""foma takes a letter with its combining accents as one symbol."""
_UNCHANGED = AffixRule("", "", "", "", right=0, reached=998)
"""For a word that no rule fits."""


class Inflection(NamedTuple):
    """How the words of one tag inflect."""

    tag: str
    rules: Sequence[AffixRule]
    known: Mapping[str, Sequence[str]]


def tag_symbols(tag: str) -> list[str]:
    """`N;ACC;SG` is +N+ACC+SG."""
    return [f"+{feature}" for feature in re.split(r"[;|\s]+", tag) if feature]


class _State(NamedTuple):
    start: str | None
    """The letters read, while a rule's prefix may begin so."""
    tails: tuple[tuple[str, str], ...]
    """For each prefix that fits, the longest end of the word with which one of its rules' suffixes begins."""


class _Matcher:
    """The automaton that finds the first rule to fit."""

    def __init__(self, rules: Sequence[AffixRule]) -> None:
        self.rules = [*rules, _UNCHANGED]
        self._starts = {rule.prefix[:size] for rule in self.rules for size in range(len(rule.prefix) + 1)}
        self._tails: dict[str, set[str]] = defaultdict(set)
        self._numbers: dict[tuple[str, str], int] = {}
        for number, rule in enumerate(self.rules):
            self._tails[rule.prefix].update(rule.suffix[:size] for size in range(len(rule.suffix) + 1))
            self._numbers.setdefault((rule.prefix, rule.suffix), number)
        self.after = functools.cache(self._after)

    def _after(self, state: _State, letters: str) -> _State:
        for letter in letters:
            tails = [(prefix, self._tail(prefix, tail + letter)) for prefix, tail in state.tails]
            if state.start in self._tails:  # the letter is the first of the star
                tails.append((state.start, ""))
            is_start = state.start is not None and state.start + letter in self._starts
            state = _State(f"{state.start}{letter}" if is_start else None, tuple(tails))
        return state

    def _tail(self, prefix: str, text: str) -> str:
        return next(text[at:] for at in range(len(text) + 1) if text[at:] in self._tails[prefix])

    def first_rule(self, state: _State) -> AffixRule | None:
        ends = ((prefix, tail[at:]) for prefix, tail in state.tails for at in range(len(tail) + 1))
        numbers = [self._numbers[both] for both in ends if both in self._numbers]
        return self.rules[min(numbers)] if numbers else None


def _front(rule: AffixRule) -> _Edit:
    kept = Postfix.similarity(rule.prefix, rule.new_prefix)
    return rule.prefix[: len(rule.prefix) - kept], rule.new_prefix[: len(rule.new_prefix) - kept]


def _back(rule: AffixRule) -> _Edit:
    kept = Prefix.similarity(rule.suffix, rule.new_suffix)
    return rule.suffix[kept:], rule.new_suffix[kept:]


def _pairs(old: str, new: str) -> list[tuple[str, str]]:
    return list(itertools.zip_longest(_SYMBOL.findall(old), _SYMBOL.findall(new), fillvalue=_EPSILON))


class _Writer:
    """States are named by anything hashable. The start is 0, and the only final state 1."""

    def __init__(self, space: str) -> None:
        self.lines: list[str] = []
        self._numbers: dict[Hashable, int] = {"start": 0, "end": 1}
        self._spelled = {_ANY_OTHER: _OTHER, " ": space}

    def is_new(self, state: Hashable) -> bool:
        return state not in self._numbers

    def arc(self, source: Hashable, target: Hashable, old: str, new: str, weight: float = 0) -> None:
        states = (self._numbers.setdefault(state, len(self._numbers)) for state in (source, target))
        symbols = self._spelled.get(old, old), self._spelled.get(new, new)
        self.lines.append("{}\t{}\t{}\t{}\t{:.4g}\n".format(*states, *symbols, weight))

    def path(self, source: Hashable, target: Hashable, pairs: Sequence[tuple[str, str]], weight: float = 0) -> None:
        """Paths to one target share their ends."""
        pairs = pairs or [(_EPSILON, _EPSILON)]
        for at, pair in enumerate(pairs, 1):
            following = (target, tuple(pairs[at:])) if at < len(pairs) else target
            is_written = not self.is_new(following)
            self.arc(source, following, *pair, weight)
            if is_written:
                return
            source, weight = following, 0


class _Branch:
    """The words of one tag that the table lacks, under the rules that make one change at the front."""

    def __init__(
        self, writer: _Writer, alphabet: Sequence[str], matcher: _Matcher, own: Inflection, front: _Edit
    ) -> None:
        self._writer, self._alphabet, self._matcher, self._front = writer, alphabet, matcher, front
        self._known, self._end = own.known, ("tag", own.tag)
        rules = [rule for rule in matcher.rules if _front(rule) == front]
        self._prefixes = {rule.prefix for rule in rules}
        self._backs = list(dict.fromkeys(map(_back, rules)))
        self._clusters = [symbol for symbol in alphabet if len(symbol) > 1]
        self._endings = functools.cache(self._find_endings)

    def write(self, following: Mapping[str, Sequence[str]]) -> None:
        """`following` has the symbols that may come after each beginning of a known lemma."""
        old, new = self._front
        accents = [cluster[1:] for cluster in self._clusters if old.endswith(cluster[0])]
        waiting = []
        for accent in "", *accents:
            node = (
                self._matcher.after(_State("", ()), old + accent),
                old + accent if old + accent in following else None,
            )
            waiting.append(node)
            self._writer.path("start", (self, node), _pairs(old + accent, new + accent))
        done = set(waiting)
        while waiting:
            for node in self._write_state(*waiting.pop(), following):
                if node not in done:
                    done.add(node)
                    waiting.append(node)

    def _write_state(
        self, state: _State, word: str | None, following: Mapping[str, Sequence[str]]
    ) -> Iterator[tuple[_State, str | None]]:
        """`word` is what was read, as long as a known lemma begins so. Yields the states that follow."""
        source: Hashable = self, (state, word)
        for (old, new), weight in self._endings(state):
            if word is None or word + old not in self._known:
                self._writer.path(source, self._end, _pairs(old, new), weight)
        taken = () if word is None else tuple(following[word])
        for symbol in taken:
            yield from self._copy(source, state, symbol, f"{word}{symbol}")
        if taken:
            # The many states that leave the known lemmas by the same letters share those arcs.
            others = self, state, taken
            is_written = not self._writer.is_new(others)
            self._writer.arc(source, others, _EPSILON, _EPSILON)
            if is_written:
                return
            source = others
        for symbol in self._alphabet:
            if symbol not in taken:
                yield from self._copy(source, state, symbol, None)

    def _copy(
        self, source: Hashable, state: _State, symbol: str, word: str | None
    ) -> Iterator[tuple[_State, str | None]]:
        state = self._matcher.after(state, symbol)
        may_fit = state.start is not None and any(prefix.startswith(state.start) for prefix in self._prefixes)
        if may_fit or any(prefix in self._prefixes for prefix, _ in state.tails):
            self._writer.arc(source, (self, (state, word)), symbol, symbol)
            yield state, word

    def _find_endings(self, state: _State) -> list[tuple[_Edit, float]]:
        """The changes with which a word may end from here, and their weights."""
        found = []
        for old, new in self._backs:
            letters = [cluster[:-1] for cluster in self._clusters if old.startswith(cluster[-1])]
            for letter in "", *letters:
                rule = self._matcher.first_rule(self._matcher.after(state, letter + old))
                if rule and _front(rule) == self._front and _back(rule) == (old, new):
                    found.append(((letter + old, letter + new), -math.log((rule.right + 1) / (rule.reached + 2))))
        return found


def att_text(inflections: Sequence[Inflection], space: str = " ") -> str:
    """From a lemma and its tag, as in alma+N+ACC+SG, to the form. HFST wants a `space` written as @_SPACE_@."""
    words = (word for own in inflections for lemma, forms in own.known.items() for word in (lemma, *forms))
    affixes = (affix for own in inflections for rule in own.rules for affix in rule[:4])
    symbols = {symbol for text in itertools.chain(words, affixes) for symbol in _SYMBOL.findall(str(text))}
    alphabet, writer = sorted({_ANY_OTHER, *symbols, *"".join(symbols)}), _Writer(space)
    for own in inflections:
        writer.path(("tag", own.tag), "end", [(symbol, _EPSILON) for symbol in tag_symbols(own.tag)])
        following = _write_known(writer, own)
        matcher = _Matcher(own.rules)
        for front in dict.fromkeys(map(_front, matcher.rules)):
            _Branch(writer, alphabet, matcher, own, front).write(following)
    # The start's arcs come first, as the format expects.
    return "".join(sorted(writer.lines, key=lambda line: not line.startswith("0\t"))) + "1\t0\n"


def _write_known(writer: _Writer, own: Inflection) -> dict[str, list[str]]:
    """Returns the symbols that follow each beginning of a lemma."""
    following: dict[str, dict[str, None]] = defaultdict(dict)
    for lemma, forms in own.known.items():
        symbols, read = _SYMBOL.findall(lemma), ""
        for symbol in symbols:
            following[read][symbol] = None
            read += symbol
        following.setdefault(lemma, {})
        for rank, form in enumerate(forms, 1):
            kept = Prefix.similarity(symbols, _SYMBOL.findall(form))
            source: Hashable = "start"
            for symbol, stem in zip(symbols, itertools.accumulate(symbols[:kept]), strict=False):
                if writer.is_new(("known", stem)):
                    writer.arc(source, ("known", stem), symbol, symbol)
                source = "known", stem
            size = len("".join(symbols[:kept]))
            writer.path(source, ("tag", own.tag), _pairs(lemma[size:], form[size:]), math.log(rank))
    return {read: list(symbols) for read, symbols in following.items()}
