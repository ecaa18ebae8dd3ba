"""The weight of a word in each role: the probability of its letters, by n-grams, and of the word itself if known."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from meta_tagging.batch import Array, Batch, positions, tally
from meta_tagging.kernels import SparseRows, sparse_table

_CODE_BITS = 21
_EDGE = 0x110000
"""Stands before and after every word. It is no character."""
_LETTER_SMOOTHING = 100.0


def _grams(words: Sequence[str], order: int) -> Iterator[Array]:
    """For each length up to `order`, the n-gram that ends at each letter and at each word's end, as a number."""
    ends = np.cumsum([len(word) + 1 for word in words]) - 1
    letters = np.frombuffer(" ".join([*words, ""]).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
    letters[ends] = _EDGE
    grams = letters
    for _ in range(order):
        yield grams
        before = np.roll(grams, 1)
        before[np.append(0, ends[:-1] + 1)] = _EDGE
        grams = before << _CODE_BITS | letters


def count_weights(batch: Batch, tags: Array, order: int, name: str) -> dict[str, Array]:
    """What `WordWeights` needs. A word's letters count once for each of its roles: new words are like rare ones."""
    width = int(tags.max()) + 1
    pairs, counts = np.unique(batch.tokens * width + tags, return_counts=True)
    words, roles = np.divmod(pairs, width)
    arrays = sparse_table(f"{name}_words", words, roles, counts)
    spelt = [batch.words[word] for word in words]
    letter_roles = np.repeat(roles, [len(word) + 1 for word in spelt])
    for length, grams in enumerate(_grams(spelt, order), 1):
        known, numbers = np.unique(grams, return_inverse=True)
        arrays[f"{name}_grams_{length}"] = known
        arrays[f"{name}_counts_{length}"] = tally(numbers, letter_roles, (len(known), width)).astype(np.int32)
    return arrays


class WordWeights:
    """ln P(word | role). Each n-gram's estimate leans on the shorter one's, and a known word's on its letters'."""

    def __init__(self, arrays: Mapping[str, Array], name: str, order: int, words: int) -> None:
        self._levels = []
        for length in range(1, order + 1):
            grams, counts = arrays[f"{name}_grams_{length}"], arrays[f"{name}_counts_{length}"]
            contexts, firsts = np.unique(grams >> _CODE_BITS, return_index=True)
            # The row of zeros at the end is what -1, an unknown n-gram, finds.
            tables = (np.pad(table, ((0, 1), (0, 0))) for table in (counts, np.add.reduceat(counts, firsts)))
            self._levels.append((grams, contexts, *tables))
        self.width = self._levels[0][2].shape[1]
        self._words = SparseRows(arrays, f"{name}_words", words, self.width)
        self.totals = np.bincount(self._words.tags, self._words.values, self.width)
        # As Good and Turing found, new words are about as frequent as those seen once.
        self._novelty = np.bincount(self._words.tags, self._words.values == 1, self.width) + 0.5

    def of(self, guesses: Array, known: Array | None) -> Array:
        """Words' weights, from guesses that do not use their counts and from their numbers in training, or -1."""
        if known is None:
            return guesses
        counts = self._words.sums([known], len(known))
        weights = guesses + np.log(self._novelty)
        seen = counts > 0
        weights[seen] = np.log(counts[seen] + np.exp(weights[seen]))
        return np.asarray(weights - np.log(self.totals + self._novelty))

    def spelling(self, words: Sequence[str]) -> Array:
        """The weights of words by their letters alone."""
        by_length = list(_grams(words, len(self._levels)))
        _, examples, occurrences = np.unique(by_length[-1], return_index=True, return_inverse=True)
        probabilities = np.array(1 / (len(self._levels[0][0]) + 1))
        for grams, (known, contexts, counts, totals) in zip(by_length, self._levels, strict=True):
            distinct = grams[examples]
            count, total = counts[positions(distinct, known)], totals[positions(distinct >> _CODE_BITS, contexts)]
            probabilities = (count + _LETTER_SMOOTHING * probabilities) / (total + _LETTER_SMOOTHING)
        firsts = np.cumsum([0, *(len(word) + 1 for word in words[:-1])])
        return np.add.reduceat(np.log(probabilities)[occurrences], firsts)
