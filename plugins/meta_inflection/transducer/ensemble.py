"""The `transducer` and `auto` strategies: networks that read a word in different ways, and their joint verdict.

The transducer is that of Makarov and Clematide (2018), with a feed-forward network over features in place of their
recurrent one, and with pointers into related training rows.
"""

import itertools
import math
import threading
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import Field

from meta.core.jobs import map_ordered
from meta_inflection.strategy import Arrays, Example, Guess, InflectStrategy, Query, Rewriter, prefixed, within
from meta_inflection.transducer.guides import Guides
from meta_inflection.transducer.network import Network, Plan, View, tag_fingerprints

_VIEWS = [
    View(False, "NFC", 0.5),
    View(True, "NFC", 1.2),
    View(False, "NFD", 1.2),
    View(True, "NFD", 0.5),
    View(False, "NFC", 1.5),
    View(True, "NFC", 0.3),
]
_MOST_ROWS = 60_000
"""The networks learn from a sample of this size. The inflector still remembers every row."""
_CHUNK = 1024
_SURE = 0.995
"""Once the networks asked so far give a word this probability, the rest are spared."""
_UNLISTED = 0.01
"""The probability of a word that a network's search did not reach."""
_LENGTH_BONUS = 0.2
"""Networks err by stopping an affix early more often than by going on too long."""


class Ensemble(Rewriter):
    def __init__(self, examples: Sequence[Example], guides: Guides, networks: list[Network], kept: Arrays) -> None:
        self._guides, self._networks, self._kept = guides, networks, kept
        growth = sum(len(example.target) - len(example.source) for example in examples)
        self._bonus = _LENGTH_BONUS if growth > 0 else 0

    def rewrite(self, queries: Sequence[Query], count: int, jobs: int | None) -> list[list[Guess]]:
        chunks = [queries[start : start + _CHUNK] for start in range(0, len(queries), _CHUNK)]
        results = map_ordered(lambda chunk: self._rewrite(chunk, count), chunks, jobs if len(chunks) > 1 else 1)
        return list(itertools.chain.from_iterable(results))

    def _rewrite(self, queries: Sequence[Query], count: int) -> list[list[Guess]]:
        tags, guides = tag_fingerprints(queries), self._guides.of_new(queries)
        votes: list[list[dict[str, float]]] = [[] for _ in queries]
        rows = list(range(len(queries)))
        for network in self._networks:
            if rows:
                guesses = network.guess([queries[row][0] for row in rows], tags[rows], guides[rows], _UNLISTED)
                for row, vote in zip(rows, guesses, strict=True):
                    votes[row].append(vote)
                rows = [row for row in rows if not _settled(votes[row])]
        ranked = [self._verdict(cast) for cast in votes]
        if count > 1:
            remote = self._networks[0].guess([word for word, _ in queries], tags, guides, 1e-5)
            for listed, vote in zip(ranked, remote, strict=True):
                known = dict(listed)
                ceiling = min(*known.values(), 1 - sum(known.values()), 1) / len(vote or "?")
                others = sorted(vote.keys() - known, key=lambda word: (-vote[word], word))
                listed += [(word, max(0, min(vote[word], ceiling))) for word in others]
        return [listed[:count] for listed in ranked]

    def _verdict(self, votes: Sequence[Mapping[str, float]]) -> list[Guess]:
        """Rank by the geometric mean, and hand out the arithmetic means, which are better calibrated, in that order."""
        scores: dict[str, float] = {}
        shares: dict[str, float] = {}
        for vote in votes:
            for word, probability in vote.items():
                scores[word] = scores.get(word, self._bonus * len(word)) + math.log1p(probability / _UNLISTED) / len(
                    votes
                )
                shares[word] = shares.get(word, 0) + probability / len(votes)
        order = sorted(scores, key=scores.__getitem__, reverse=True)
        return list(zip(order, sorted(shares.values(), reverse=True), strict=True))

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        parts = [network.stored() for network in self._networks]
        arrays = dict(self._kept)
        for number, (_, part) in enumerate(parts):
            arrays |= prefixed(str(number), part)
        return {"networks": [record for record, _ in parts]}, arrays


def _settled(votes: Sequence[Mapping[str, float]]) -> bool:
    """Each further network that agrees lowers the bar."""
    best = next(iter(votes[0]), "")
    bar = _SURE if len(votes) == 1 else 0.9
    return all(vote.get(best, 0) >= bar for vote in votes)


class Transducer(InflectStrategy):
    """Copy, delete and insert letters as a small neural network directs."""

    networks: int = Field(1, ge=1, le=32)
    """How many networks vote."""
    effort: float = Field(1.0, gt=0, le=100)
    """Train this many times as long as usual."""

    def _size(self, examples: Sequence[Example]) -> int:
        return self.networks

    def fit(self, examples: Sequence[Example], seed: int, jobs: int | None) -> Ensemble:
        kept = np.sort(np.random.default_rng(seed).permutation(len(examples))[:_MOST_ROWS]).astype(np.int32)
        examples = [examples[row] for row in kept]
        guides = Guides(examples)
        seen, unseen = guides.of_training(lemma_seen=True), guides.of_training(lemma_seen=False)
        tags = tag_fingerprints([(example.source, example.tag) for example in examples])
        plan, stop = Plan.for_rows(len(examples), self.effort), threading.Event()

        def trained(number: int) -> Network:
            network = Network(examples, _VIEWS[number % len(_VIEWS)])
            return network.train(tags, [seen, seen, unseen], plan, np.random.default_rng([seed, number]), stop)

        try:
            networks = list(map_ordered(trained, range(self._size(examples)), jobs))
        finally:
            stop.set()  # after Ctrl-C, the other threads must not train on
        return Ensemble(examples, guides, networks, {"kept": kept})

    def restore(self, examples: Sequence[Example], record: dict[str, Any], arrays: Arrays) -> Ensemble:
        examples = [examples[row] for row in arrays["kept"].tolist()]
        networks = [
            Network(examples, View(*part["view"]), part["letters"]).load(within(str(number), arrays))
            for number, part in enumerate(record["networks"])
        ]
        return Ensemble(examples, Guides(examples), networks, {"kept": arrays["kept"]})


class Auto(Transducer):
    """The most accurate at each size of table: several transducers that vote."""

    networks: int = Field(0, ge=0, le=32)
    """How many networks vote; 0 chooses by the size of the table."""

    def _size(self, examples: Sequence[Example]) -> int:
        if self.networks or len(examples) <= 3_000:
            return self.networks or 6
        lemmatising = any(example.source != example.lemma for example in examples)
        return 2 if lemmatising and len(examples) > 10_000 else 4
