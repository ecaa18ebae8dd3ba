"""The `transducer` and `auto` strategies: networks that read a word in different ways, and their joint verdict.

The transducer is that of Makarov and Clematide (2018), with a feed-forward network over features in place of their
recurrent one, and with pointers into related training rows.
"""

import functools
import itertools
import math
import threading
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from meta.core.jobs import map_ordered
from meta.core.sequences import batches
from meta_inflection.storing import Arrays, checked_record, checked_rows, joined, parted
from meta_inflection.strategy import Example, Guess, InflectStrategy, Query, Rewriter
from meta_inflection.transducer.analogy import Analogy
from meta_inflection.transducer.guides import Guides
from meta_inflection.transducer.network import Network, Plan, View, tag_fingerprints
from meta_inflection.transducer.sounds import shows_harmony

_VIEWS = [
    View(False, "NFC", 0.5),
    View(True, "NFC", 1.2),
    View(False, "NFD", 1.2),
    View(True, "NFD", 0.5),
    View(False, "NFC", 1.5),
    View(True, "NFC", 0.3),
]
_MAX_ROWS = 60_000
"""The networks learn from a sample of this size. The inflector still remembers every row."""
_MAX_NETWORKS = 32
_SMALL_TABLE = 5_000
"""Up to this many rows, inflection gains from classes of sounds and from a bonus for new affixes."""
_CHUNK = 1024
_MAX_REMOTE = 4
_SURE = 0.995
"""Once the networks asked so far give a word this probability, the rest are spared."""
_UNLISTED = 0.01
"""The probability of a word that a network's search did not reach."""
_LENGTH_BONUS = 0.2
"""Networks err by stopping an affix early more often than by going on too long."""
_NOVELTY_BONUS = 1.8
"""They also repeat a whole affix that they have seen where a new one is due, the more so the more affixes are rare."""
_ANALOGY_FOR_FORMS, _ANALOGY_FOR_LEMMAS, _PLAUSIBILITY = 0.5, 1.5, 0.35
"""Weights beside that of all the networks, which is 1."""


class _Weighing(NamedTuple):
    """What a table says about the corrections to its networks' votes."""

    trust: Annotated[float, Field(ge=0, le=1)]
    """In the counts of endings."""
    novelty: Annotated[float, Field(ge=0, le=100)]
    """The bonus for a form whose affixes no training row has."""


class Ensemble(Rewriter):
    def __init__(
        self,
        examples: Sequence[Example],
        kept: NDArray[np.int32],
        networks: list[Network],
        weighing: _Weighing,
    ) -> None:
        self._examples, self._kept, self._networks, self._weighing = examples, kept, networks, weighing
        self._analogy, self._lemmatising = Analogy(examples), _lemmatising(examples)

    @functools.cached_property
    def _guides(self) -> Guides:
        return Guides(self._examples)

    def rewrite(self, queries: Sequence[Query], count: int, jobs: int | None) -> list[list[Guess]]:
        chunks = batches(queries, _CHUNK)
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
        doubted = {row: queries[row] for row in rows}
        ranked = [self._verdict(cast, doubted.get(row)) for row, cast in enumerate(votes)]
        if count > 1:
            remote = self._networks[0].guess([word for word, _ in queries], tags, guides, 1e-5)
            for listed, vote in zip(ranked, remote, strict=True):
                known = dict(listed)
                ceiling = min([*known.values(), 1 - sum(known.values())]) / _MAX_REMOTE
                others = sorted(vote.keys() - known, key=lambda word: (-vote[word], word))[:_MAX_REMOTE]
                listed += [(word, max(0, min(vote[word], ceiling))) for word in others]
        return [listed[:count] for listed in ranked]

    def _verdict(self, votes: Sequence[Mapping[str, float]], doubted: Query | None) -> list[Guess]:
        """Rank by the geometric mean, and hand out the arithmetic means, which are better calibrated, in that order."""
        if len(votes) == 1 == len(votes[0]) and not doubted:
            return list(votes[0].items())
        trust, novelty = self._weighing
        ballots = [(vote, 1 / len(votes), _UNLISTED) for vote in votes]
        if doubted and trust:
            weight = trust * (_ANALOGY_FOR_LEMMAS if self._lemmatising else _ANALOGY_FOR_FORMS)
            ballots.append((self._analogy.targets(doubted), weight, 10 * _UNLISTED))
        scores: dict[str, float] = defaultdict(float)
        shares: dict[str, float] = defaultdict(float)
        total = sum(weight for vote, weight, _ in ballots if vote)
        for vote, weight, unlisted in ballots:
            for word, probability in vote.items():
                scores[word] += weight * math.log1p(probability / unlisted)
                shares[word] += weight * probability / total
        for word in scores:
            if not self._lemmatising:
                scores[word] += _LENGTH_BONUS * len(word)
                if doubted and novelty and not self._analogy.is_familiar(doubted[0], word):
                    scores[word] += novelty
            elif doubted and trust:
                scores[word] += _PLAUSIBILITY * trust * self._analogy.plausibility(word, doubted[1])
        order = sorted(scores, key=scores.__getitem__, reverse=True)
        return list(zip(order, sorted(shares.values(), reverse=True), strict=True))

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        parts = [network.stored() for network in self._networks]
        arrays = {"kept": self._kept} | joined({number: part for number, (_, part) in enumerate(parts)})
        return {"networks": [record for record, _ in parts], **self._weighing._asdict()}, arrays


def _lemmatising(examples: Sequence[Example]) -> bool:
    return any(example.source != example.lemma for example in examples)


def _settled(votes: Sequence[Mapping[str, float]]) -> bool:
    """Each further network that agrees lowers the bar."""
    best = next(iter(votes[0]), "")
    bar = _SURE if len(votes) == 1 else 0.9
    return all(vote.get(best, 0) >= bar for vote in votes)


class Transducer(InflectStrategy):
    """Copy, delete and insert letters as a small neural network directs."""

    networks: int = Field(default=1, ge=1, le=_MAX_NETWORKS)
    """How many networks vote."""
    effort: float = Field(default=1.0, gt=0, le=100)
    """Train this many times as long as usual."""

    def cheaper(self) -> "Transducer":
        return Transducer(effort=self.effort)

    def _size(self, examples: Sequence[Example]) -> int:
        return self.networks

    def fit(self, examples: Sequence[Example], seed: int, jobs: int | None) -> Ensemble:
        kept = np.sort(np.random.default_rng(seed).permutation(len(examples))[:_MAX_ROWS]).astype(np.int32)
        examples = [examples[row] for row in kept]
        guides = Guides(examples)
        seen, unseen = guides.of_training(lemma_seen=True), guides.of_training(lemma_seen=False)
        tags = tag_fingerprints([(example.source, example.tag) for example in examples])
        plan, stop = Plan.for_rows(len(examples), self.effort), threading.Event()
        small = len(examples) <= _SMALL_TABLE and not _lemmatising(examples)
        harmony = small and shows_harmony(examples)

        def trained(number: int) -> Network:
            network = Network(examples, _VIEWS[number % len(_VIEWS)]._replace(harmony=harmony))
            return network.train(tags, [seen, seen, unseen], plan, np.random.default_rng([seed, number]), stop)

        try:
            networks = list(map_ordered(trained, range(self._size(examples)), jobs))
        finally:
            stop.set()  # after Ctrl-C, the other threads must not train on
        analogy = Analogy(examples)
        novelty = _NOVELTY_BONUS * math.sqrt(analogy.novelty()) if small else 0
        return Ensemble(examples, kept, networks, _Weighing(trust=analogy.trust(), novelty=novelty))

    def restore(self, examples: Sequence[Example], record: dict[str, Any], arrays: Arrays) -> Ensemble:
        kept, parts = checked_rows(arrays, "kept", len(examples)), parted(arrays)
        if not (len(kept) and 0 < len(record["networks"]) <= _MAX_NETWORKS):
            raise ValueError("there are no rows, or no networks or too many")
        examples = [examples[row] for row in kept.tolist()]
        networks = [Network.restore(examples, part, parts[str(at)]) for at, part in enumerate(record["networks"])]
        return Ensemble(
            examples, kept, networks, checked_record([record["trust"], record.get("novelty", 0)], _Weighing)
        )


class Auto(Transducer):
    """The most accurate at each size of table: several transducers that vote."""

    networks: int = Field(default=0, ge=0, le=_MAX_NETWORKS)
    """How many networks vote; 0 chooses by the size of the table."""

    def _size(self, examples: Sequence[Example]) -> int:
        if self.networks or len(examples) <= 3_000:
            return self.networks or 6
        return 2 if _lemmatising(examples) and len(examples) > 10_000 else 4
