"""Training rows that may show the way for a word: its other forms, and words that end or begin like it."""

import zlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from meta.core.kernels import kernel
from meta_inflection.strategy import Example, Query
from meta_inflection.tags import Features
from meta_inflection.transducer.spelling import code_points

_BY_ENDING, _BY_TAG_AND_ENDING, _BY_BEGINNING = range(3)
_SLOTS = (3, 2, 1)
"""How many guides are taken from each of those orders."""
_REACH = (40, 6, 6)
"""How far from the word's own place each order is searched."""
GUIDES = sum(_SLOTS)
ROW, SHARED, DIFFERENCE, CHANGE, TAGGED_CHANGE, _LIKENESS, _FACTS = range(7)
"""What is told of each guide. The difference has a bit for each feature that only one of the tags has."""
NO_GUIDE = -1
SAME_WORD = 1000
"""Otherwise SHARED is twice the letters shared, and one more if they are a whole word, as a compound's head is."""


class _Words(NamedTuple):
    codes: NDArray[np.int32]
    lengths: NDArray[np.intp]
    tags: NDArray[np.int64]
    """A bit for each feature."""
    lemmas: NDArray[np.int64]


def fingerprint(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def no_guides(words: int) -> NDArray[np.int64]:
    return np.full((words, GUIDES, _FACTS), NO_GUIDE, dtype=np.int64)


class Guides:
    def __init__(self, examples: Sequence[Example]) -> None:
        tags = {tag: f" {tag}" for tag in {example.tag for example in examples}}
        names = sorted({feature for tag in tags for feature in tag})
        self._bits = {feature: 1 << number % 63 for number, feature in enumerate(names)}
        self._queries = [(example.source, example.tag) for example in examples]
        self._known = self._words(self._queries, [fingerprint(example.lemma) for example in examples])
        changes = [_class_sign(example) for example in examples]
        tagged = [change + tags[example.tag] for change, example in zip(changes, examples, strict=True)]
        self._changes = np.array([list(map(fingerprint, changes)), list(map(fingerprint, tagged))], dtype=np.int64)
        keys = _sort_keys(self._queries, self._known)
        orders = [sorted(range(len(examples)), key=column.__getitem__) for column in keys]
        self._sorted = [[column[row] for row in order] for column, order in zip(keys, orders, strict=True)]
        self._orders = np.array(orders)

    def of_new(self, queries: Sequence[Query]) -> NDArray[np.int64]:
        """An array of query, guide and fact."""
        return self._find(queries, self._words(queries, [-1] * len(queries)), training=False)

    def of_training(self, lemma_seen: bool) -> NDArray[np.int64]:
        """The same for the training rows, each as if it were new and, unless `lemma_seen`, its lemma too."""
        words = self._known._replace(lemmas=np.full_like(self._known.lemmas, -1)) if lemma_seen else self._known
        return self._find(self._queries, words, training=True)

    def _words(self, queries: Sequence[Query], lemmas: Sequence[int]) -> _Words:
        masks = {tag: self._mask(tag) for tag in {tag for _, tag in queries}}
        codes = code_points([word for word, _ in queries])
        tags = np.array([masks[tag] for _, tag in queries], dtype=np.int64)
        return _Words(codes, np.count_nonzero(codes, axis=1), tags, np.array(lemmas, dtype=np.int64))

    def _mask(self, tag: Features) -> int:
        return sum({self._bits.get(feature, 0) for feature in tag})

    def _find(self, queries: Sequence[Query], words: _Words, training: bool) -> NDArray[np.int64]:
        found = []
        for kind, keys in enumerate(_sort_keys(queries, words)):
            places = np.array([bisect_left(self._sorted[kind], key) for key in keys])
            facts = np.full((len(queries), _SLOTS[kind], _FACTS), NO_GUIDE, dtype=np.int64)
            _choose(words, self._known, self._changes, self._orders[kind], places, kind, training, facts)
            found.append(facts)
        return np.concatenate(found, axis=1)


def _sort_keys(queries: Sequence[Query], words: _Words) -> list[list[str]]:
    tags = list(map(str, words.tags.tolist()))
    endings = [word[::-1] for word, _ in queries]
    # The tag after the word puts the likest forms of a large paradigm within reach.
    return [
        [f"{ending}\0{tag}" for ending, tag in zip(endings, tags, strict=True)],
        [f"{tag}\0{ending}" for ending, tag in zip(endings, tags, strict=True)],
        [word for word, _ in queries],
    ]


def _class_sign(example: Example) -> str:
    """A sign of the word's inflection class: the last letters on either side, as far as they differ."""
    shared = Prefix.similarity(example.source, example.target)
    return f"{example.source[shared:][-2:]} {example.target[shared:][-4:]}"


@kernel(_nrt=False)
def _choose(
    words: _Words,
    known: _Words,
    changes: NDArray[np.int64],
    order: NDArray[np.intp],
    places: NDArray[np.intp],
    kind: int,
    training: bool,
    facts: NDArray[np.int64],
) -> None:
    """Keep the rows that share most letters with each word and, among equals, most of its tag."""
    slots = facts.shape[1]
    for query in range(len(places)):
        word, n, tag, best = words.codes[query], words.lengths[query], words.tags[query], facts[query]
        for place in range(max(places[query] - _REACH[kind], 0), min(places[query] + _REACH[kind], len(order))):
            row = order[place]
            other, m, difference = known.codes[row], known.lengths[row], tag ^ known.tags[row]
            if known.lemmas[row] == words.lemmas[query] or (kind == _BY_TAG_AND_ENDING and difference):
                continue
            shared = 0
            while shared < min(n, m) and (
                word[shared] == other[shared]
                if kind == _BY_BEGINNING
                else word[n - 1 - shared] == other[m - 1 - shared]
            ):
                shared += 1
            same = shared == n == m
            if same and training and not (difference and tag and known.tags[row]):
                continue
            apart, bits = 0, difference
            while bits:
                apart, bits = apart + 1, bits & (bits - 1)
            shared = SAME_WORD if same else 2 * shared + (shared == min(n, m))
            likeness = shared * 64 + 63 - apart
            slot = slots
            while slot and likeness > best[slot - 1, _LIKENESS]:
                slot -= 1
            if slot < slots:
                for later in range(slots - 1, slot, -1):
                    for fact in range(best.shape[1]):
                        best[later, fact] = best[later - 1, fact]
                best[slot, ROW], best[slot, SHARED], best[slot, DIFFERENCE] = row, shared, difference
                best[slot, _LIKENESS] = likeness
                best[slot, CHANGE], best[slot, TAGGED_CHANGE] = changes[0, row], changes[1, row]
