"""Which words are keywords and which belong to open classes, from examples alone, by minimum description length.

The text is coded by a class-based bigram model (Brown and others 1992). A keyword is a class of its own, and is spelt
once. The other words of a family share a class, which draws them from a Chinese restaurant process over spellings. Each
word in turn goes where the text is shorter, until none moves.
"""

import functools
import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias

from meta.core.code_tokenizer import WORD, shape
from meta.grammar.learning.lexical.patterns import QUOTES
from meta.grammar.learning.scoring import weights

Event: TypeAlias = tuple[Hashable, Hashable]
"""A context, and what follows it."""

NUMBER = re.compile(r"(\W?)([0-9]+)(\W[0-9]+)?")
_CLOCK = re.compile("[0-2][0-9]:[0-5][0-9]")
_EDGE = ""
_CONCENTRATIONS = 1, 10, 100, 1000, 100_000
_SWEEPS = 6
_FEWEST_MEMBERS = 4
_USUAL = frozenset(
    re.findall(
        r"\w+",
        """if then else elif elsif fi end begin do done od while for in loop repeat until break continue return switch
        case default of try catch finally throw goto let var val const def fn func function class struct enum import new
        int char float double long bool void unsigned static public private print true false null nil none and or not
        xor forall exists select from where""",
    )
)
"""Many languages have these as keywords, so that they take less to spell as such."""
_MAX_TOKENS = 20_000
_LETTER, _DIGIT = math.log(26), math.log(10)
_KINDS = 4
"""What may come next in a word: a small letter, a capital, a digit or the end. Anything else is rare."""


@functools.lru_cache(1 << 16)
def family(token: str) -> str:
    """Tokens of different families are never of one class. Signs have none."""
    first = token[0]
    if first in QUOTES and len(token) > 1:
        return first
    if NUMBER.fullmatch(token) and not _CLOCK.fullmatch(token):
        return "0"
    if first.isdecimal() or (len(token) > 1 and shape(token)[1:] == "a"):
        return "0" + shape(token)
    if not WORD.fullmatch(token):
        return ""
    return "_" if first == "_" else "A" if first.isupper() else "a"


def keywords(sentences: Sequence[Sequence[str]]) -> set[str]:
    """The words that stand for themselves. Numbers, strings and words with a sigil never do."""
    lengths = itertools.accumulate(map(len, sentences), initial=0)
    some = [sentence for sentence, before in zip(sentences, lengths, strict=False) if before < _MAX_TOKENS]
    counts = Counter(itertools.chain(*some))
    usual = {word for word in counts if word.lower() in _USUAL}
    recurring = {word for word, count in counts.items() if count > 1 and len(word) > 1}
    models = [_Model(some, first) for first in (set(), usual, usual | recurring)]
    for model in models:
        for _ in range(_SWEEPS):
            if not model.sweep():
                break
    model = min(models, key=_Model.cost)
    return model.keywords | model.closed_classes()


class _Counts:
    """An adaptive code: each context has a Dirichlet prior over what follows it."""

    def __init__(self) -> None:
        self.events = Counter[Event]()
        self._contexts = Counter[Hashable]()

    def change(self, events: Counter[Event], by: int) -> None:
        for event, count in events.items():
            self.events[event] += by * count
            self._contexts[event[0]] += by * count

    def cost(self, events: Counter[Event], priors: Iterable[float]) -> float:
        """Of further events, each with its probability before any is seen."""
        totals = Counter[Hashable]()
        nats = 0.0
        for (event, count), prior in zip(events.items(), priors, strict=True):
            totals[event[0]] += count
            nats -= _log_rising(self.events[event] + prior, count)
        return nats + sum(_log_rising(self._contexts[context] + 1, count) for context, count in totals.items())


class _Model:
    def __init__(self, sentences: Sequence[Sequence[str]], keywords: set[str]) -> None:
        text = [_EDGE, *(token for sentence in sentences for token in (*sentence, _EDGE))]
        self._size = len(text)
        self._counts = Counter(text)
        self._words = [word for word, _ in self._counts.most_common() if word and family(word) in ("a", "A", "_")]
        self.keywords = keywords.intersection(self._words)
        self._pairs: dict[str, Counter[tuple[str, str]]] = defaultdict(Counter)
        for pair in itertools.pairwise(text):
            for token in set(pair):
                self._pairs[token][pair] += 1
        labels = list(map(self._label, text))
        self._frequencies = Counter(labels)
        self._bigrams, self._spellings = _Counts(), _Counts()
        self._bigrams.change(Counter(itertools.pairwise(labels)), +1)
        for word in self._words:
            if word not in self.keywords:
                self._spellings.change(_spelling(word), +1)

    def sweep(self) -> bool:
        """Whether a word moved."""
        before = set(self.keywords)
        concentrations = self._concentrations()
        for word in self._words:
            self._count(word, -1)
            self.keywords.discard(word)
            as_member = self._in_context(word) + self._drawn(word, concentrations[family(word)])
            self.keywords.add(word)
            as_keyword = self._in_context(word) + _spelt_as_keyword(word)
            if as_member <= as_keyword:
                self.keywords.discard(word)
            self._count(word, +1)
        return self.keywords != before

    def cost(self) -> float:
        """Of the whole text, in nats. The model is used up."""
        concentrations = self._concentrations()
        bigrams = +self._bigrams.events
        nats = _Counts().cost(bigrams, map(self._prior, bigrams))
        for word in self._words:
            self._count(word, -1)
            is_keyword = word in self.keywords
            nats += _spelt_as_keyword(word) if is_keyword else self._drawn(word, concentrations[family(word)])
        return nats

    def closed_classes(self) -> set[str]:
        """The members of the classes that show no sign of having more, in the manner of Good and Turing."""
        closed = set()
        for kind in set(map(family, self._words)):
            members = self._members(kind)
            new = [word for word in members if self._counts[word] == 1]
            if len(members) < _FEWEST_MEMBERS:
                made_up = [word for word in new if len(word) == 1 or not word.isalpha()]
                is_open = len(made_up) > 1 or len(new) > 2
            else:
                is_open = bool(new) or len(members) >= 2 * _FEWEST_MEMBERS
            if not is_open:
                closed.update(members)
        return closed

    def _members(self, kind: str) -> list[str]:
        return [word for word in self._words if family(word) == kind and word not in self.keywords]

    def _label(self, token: str) -> Hashable:
        is_literal = not token or token in self.keywords or not family(token)
        return token if is_literal else (family(token),)

    def _events(self, word: str) -> Counter[Event]:
        events = Counter[Event]()
        for (left, right), count in self._pairs[word].items():
            events[self._label(left), self._label(right)] += count
        return events

    def _count(self, word: str, by: int) -> None:
        self._bigrams.change(self._events(word), by)
        self._frequencies[self._label(word)] += by * self._counts[word]
        if word not in self.keywords:
            self._spellings.change(_spelling(word), by)

    def _in_context(self, word: str) -> float:
        events = self._events(word)
        own = {self._label(word): self._counts[word]}
        return self._bigrams.cost(events, (self._prior(event, own.get(event[1], 0)) for event in events))

    def _prior(self, event: Event, uncounted: int = 0) -> float:
        before, label = event
        share = (self._frequencies[label] + uncounted) / self._size
        return share * weights.NAMES_SIDE_BY_SIDE if before == label and isinstance(label, tuple) else share

    def _drawn(self, word: str, concentration: float) -> float:
        """The cost of choosing the word from its class, each time that it comes."""
        count, others = self._counts[word], self._frequencies[(family(word),)]
        novelty = math.log(concentration) - _spelt(word, self._spellings)
        repeats = _log_rising(1 + math.exp(novelty), count - 1)
        return _log_rising(others + concentration, count) - novelty - repeats

    def _concentrations(self) -> dict[str, float]:
        return {kind: self._concentration(kind) for kind in set(map(family, self._words))}

    def _concentration(self, kind: str) -> float:
        """How readily the class makes up a new word: that of the choices which makes its words likeliest."""
        members = self._members(kind)
        spelt = {word: math.exp(-_spelt(word, self._spellings)) for word in members}

        def cost(concentration: float) -> float:
            repeats = (_log_rising(1 + concentration * spelt[word], self._counts[word] - 1) for word in members)
            choices = _log_rising(concentration, self._frequencies[(kind,)])
            return choices - len(members) * math.log(concentration) - sum(repeats)

        return min(_CONCENTRATIONS, key=cost)


def _log_rising(start: float, count: int) -> float:
    """Of start (start + 1) ... with so many factors."""
    return math.lgamma(start + count) - math.lgamma(start)


@functools.lru_cache(1 << 16)
def _spelling(word: str) -> Counter[Event]:
    """The kind of each later character, given the kind before it and whether that was the first."""
    kinds = ["0" if c.isdecimal() else "A" if c.isupper() else "a" if c.isalpha() else c for c in word]
    steps = enumerate(itertools.pairwise([*kinds, _EDGE]))
    return Counter(((family(word), min(at, 2), before), kind) for at, (before, kind) in steps)


def _spelt_as_keyword(word: str) -> float:
    by_letters = _spelt(word, _Counts()) + weights.KEYWORD
    return min(by_letters, math.log(len(_USUAL))) if word.lower() in _USUAL else by_letters


def _spelt(word: str, spellings: _Counts) -> float:
    characters = sum(_DIGIT if character.isdecimal() else _LETTER for character in word)
    events = _spelling(word)
    return characters + spellings.cost(events, [1 / _KINDS] * len(events))
