"""The segmenter's random field: its tables, its training plan, and its stored form."""

import functools
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from meta.core.jobs import map_ordered
from meta.core.sequences import batches
from meta_inflection.entries import MAX_WORD_LENGTH
from meta_inflection.segmentation import kernels
from meta_inflection.segmentation.kernels import Integers, Lattice, Model, Words
from meta_inflection.segmentation.pieces import JOINT, Piece, Respelling
from meta_inflection.storing import Arrays, checked_array
from meta_inflection.transducer.sounds import is_vowel

_PASSES, _USUAL_STEPS, _MAX_STEPS = 30, 300_000, 1_000_000
"""Training looks at each word so often. A long list gets the usual number of steps, or one pass if that is more."""
_RATE, _DROPOUT, _FORGETTING = 0.1, 0.3, 0.15
_OPEN_RULES, _LEAST_OPEN_COUNT = 6, 2
"""Of the rules for one ending, only so many of the commonest may make a new morpheme."""
_WEIGHT_STEP = 1 / 64
_MAX_SLOT_BITS = 22
_CHUNK = 4096


@functools.lru_cache(maxsize=1 << 16)
def _key(text: str) -> int:
    key = 0
    for letter in text:
        key = (key * kernels.BASE + ord(letter)) % 2**64
    return _signed(key)


def _signed(number: int) -> int:
    return (number + 2**63) % 2**64 - 2**63


def _hash_table(values: Mapping[str, int]) -> Integers:
    table = np.zeros((4 << len(values).bit_length(), 2), np.int64)
    kernels.fill_table(table, np.array(list(map(_key, values)), np.int64), np.array(list(values.values()), np.int64))
    return table


def _words(words: Sequence[str], edges: Sequence[Sequence[Sequence[int]]] = ()) -> Words:
    letters = np.frombuffer("".join(words).encode("utf-32-le"), "<u4").astype(np.int64)
    vowels = np.isin(letters, [code for code in np.unique(letters).tolist() if is_vowel(chr(code))])
    pieces = np.array(list(itertools.chain.from_iterable(edges)), np.int64).reshape(-1, 4)
    piece_starts = np.cumsum([0, *map(len, edges)]) if edges else np.zeros(len(words) + 1, np.int64)
    return Words(letters, vowels, np.cumsum([0, *map(len, words)]), pieces, piece_starts)


def _lattice(words: Words) -> Lattice:
    places = int(np.diff(words.starts).max()) + 3
    if places > 2 * MAX_WORD_LENGTH:
        raise ValueError("a word is too long")
    return Lattice(
        keys=np.zeros((places, places), np.int64),
        shapes=np.zeros((places, places), np.int64),
        edges=np.zeros((kernels.MAX_EDGES, 4), np.int64),
        edge_slots=np.zeros((kernels.MAX_EDGES, kernels.EDGE_FEATURES), np.int32),
        cut_slots=np.zeros((places, kernels.CUT_FEATURES), np.int32),
        scores=np.zeros(kernels.MAX_EDGES),
        sums=np.zeros((3, places)),
        forgotten=np.zeros(2, np.int64),
        random=np.zeros(1, np.int64),
    )


class RandomField:
    """All but the weights is counted from the examples."""

    def __init__(self, examples: Sequence[Sequence[Piece]]) -> None:
        pieces = Counter(itertools.chain.from_iterable(examples))
        morphemes: Counter[str] = Counter()
        rules: Counter[Respelling] = Counter()
        for piece, count in pieces.items():
            morphemes[piece.morpheme] += count
            if piece.letters != piece.morpheme:
                rules[Respelling.of(piece)] += count
        self._rules = [Respelling("", "", False), *(rule for rule, _ in rules.most_common())]
        self._training = self._laid_out(examples, list(pieces))
        letters = len(self._training.letters)
        weights = np.zeros((1 << min(letters.bit_length() + 6, _MAX_SLOT_BITS), 2), np.float32)
        cuts = np.zeros((1 << min(letters.bit_length() + 5, _MAX_SLOT_BITS + 2), 2), np.uint16)
        self._model = Model(weights, _hash_table(morphemes), *self._rule_tables(rules), cuts)
        kernels.count_cuts(self._training, _lattice(self._training), cuts)

    def _laid_out(self, examples: Sequence[Sequence[Piece]], distinct: Sequence[Piece]) -> Words:
        numbers = {rule: number for number, rule in enumerate(self._rules)}
        facts = {
            piece: (numbers[Respelling.of(piece)] if piece.letters != piece.morpheme else 0, _key(piece.morpheme))
            for piece in distinct
        }
        words, edges = [], []
        for example in examples:
            word, own = "", []
            for piece in example:
                own.append((len(word) + 1, len(word) + len(piece.letters) + 1, *facts[piece]))
                word += piece.letters
            words.append(word)
            edges.append(own)
        return _words(words, edges)

    def _rule_tables(self, counts: Mapping[Respelling, int]) -> tuple[Integers, Integers]:
        rows, latest, rivals = [(0,) * 7], dict[str, int](), Counter[str]()
        for number, rule in enumerate(self._rules[1:], 1):
            rivals[rule.old] += 1
            is_open = rivals[rule.old] <= _OPEN_RULES and counts[rule] >= _LEAST_OPEN_COUNT
            power = _signed(pow(kernels.BASE, len(rule.new), 2**64))
            following = latest.get(rule.old, 0)
            rows.append((len(rule.old), rule.whole, _key(rule.new), power, counts[rule], is_open, following))
            latest[rule.old] = number
        return _hash_table(latest), np.array(rows, np.int64)

    def train(self, seed: int) -> Self:
        random, lattice = np.random.default_rng(seed), _lattice(self._training)
        lattice.random[0] = random.integers(1 << 62)
        words = len(self._training.starts) - 1
        steps = min(_PASSES * words, max(_USUAL_STEPS, words), _MAX_STEPS)
        order = np.concatenate([random.permutation(words) for _ in range(0, steps, words)])[:steps]
        step = min(_CHUNK, words)
        for start in range(0, len(order), step):
            rate = _RATE * min(1, 2 * (1 - start / len(order)))
            kernels.train(
                self._model, self._training, order[start : start + step], lattice, rate, _DROPOUT, _FORGETTING
            )
        # Rounded now, not on saving, so that a stored model answers exactly as the fresh one does.
        return self.restore(self.stored())

    def stored(self) -> Arrays:
        return {"weights": np.rint(self._model.weights[:, 0] / _WEIGHT_STEP).clip(-127, 127).astype(np.int8)}

    def restore(self, arrays: Arrays) -> Self:
        self._model.weights[:, 0] = checked_array(arrays, "weights", np.int8, [len(self._model.weights)]) * _WEIGHT_STEP
        return self

    def segment(self, words: Sequence[str], jobs: int | None) -> list[str]:
        """The morphemes of each word, joined."""
        chunks = batches(words, _CHUNK)
        return list(itertools.chain.from_iterable(map_ordered(self._segment, chunks, jobs if len(chunks) > 1 else 1)))

    def _segment(self, words: Sequence[str]) -> list[str]:
        batch = _words(words)
        last_edges = np.zeros((len(batch.letters), 2), np.int64)
        kernels.decode(self._model, batch, _lattice(batch), last_edges)
        starts, rules = last_edges.T.tolist()
        results = []
        for word, offset in zip(words, batch.starts.tolist(), strict=False):
            morphemes, end = [], len(word)
            while end:
                start, rule = starts[offset + end - 1], rules[offset + end - 1]
                morphemes.append(self._rules[rule].applied(word[start:end]) or word[start:end])
                end = start
            results.append(JOINT.join(reversed(morphemes)))
        return results
