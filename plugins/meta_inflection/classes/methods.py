"""Maximum entropy over sequences of phonetic features, and the nearest neighbour by the complex feature measure.

The features are the categories of the language file and vowel or consonant. `hu-binary` has the paper's own.
"""

import itertools
import sys
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from pydantic import Field

from meta.core.errors import MetaError
from meta.core.registry import Registry
from meta.core.sequences import gathered
from meta.core.strategy import Strategy
from meta_inflection.storing import Array, Arrays, checked_array
from meta_inflection.transducer.sounds import is_vowel
from meta_phonetic import Alphabet

_EDGE = ""
_MAX_SEQUENCES = 20_000
"""Of features, in one stretch of letters."""
_NEAREST_LETTERS = 12
_CHUNK = 1024
_ENDING_WEIGHT = 2
"""How much a whole ending counts beside all the features of a stretch of letters."""


class ClassStrategy(Strategy):
    """A way to tell word classes."""

    @abstractmethod
    def fit(self, alphabet: Alphabet, words: Sequence[str], labels: Array) -> Arrays:
        """Learn labels that run from 0 without gaps."""

    def checked(self, alphabet: Alphabet, stored: Arrays, classes: int) -> Arrays:
        """What `fit` learned, as it comes from a file. Any error here counts as a damaged file."""
        return stored

    @abstractmethod
    def scores(self, alphabet: Alphabet, learned: Arrays, words: Sequence[str]) -> Array:
        """For each word and class a number from 0 to 1; the highest wins."""


class_strategies: Registry[ClassStrategy] = Registry("word_classifiers", ClassStrategy)


def _endings(alphabet: Alphabet, words: Sequence[str], length: int) -> Array:
    """Each word's letters from its end, as places in `_sounds`. Letters outside the alphabet share one."""
    places = {letter: place for place, letter in enumerate(alphabet.letters, 2)}
    rows = np.zeros((len(words), length), dtype=np.int64)
    for row, word in zip(rows, words, strict=True):
        ending = [places.get(letter, 1) for letter in alphabet.split(word, keep_unknown=True)[: -length - 1 : -1]]
        row[: len(ending)] = ending
    return rows


def _sounds(alphabet: Alphabet) -> list[list[str]]:
    """The features of the word's edge, of an unknown letter, and of each letter. The first is its kind."""
    kinds = (" vowel" if is_vowel(letter[0]) and text else " consonant" for letter, text in alphabet.letters.items())
    return [
        [_EDGE],
        [" unknown"],
        *([kind, *text.split()] for kind, text in zip(kinds, alphabet.letters.values(), strict=True)),
    ]


def _feature_numbers(sounds: Sequence[Sequence[str]]) -> Array:
    """A row for each sound with the numbers of its features, from 1, filled up with zeros."""
    numbers = {name: number for number, name in enumerate(dict.fromkeys(itertools.chain(*sounds)), 1)}
    width = max(map(len, sounds))
    return np.array([[numbers[name] for name in sound] + [0] * (width - len(sound)) for sound in sounds])


def _chunks(rows: Array) -> list[Array]:
    return np.array_split(rows, len(rows) // _CHUNK + 1)


def _telling(words: Sequence[str], labels: Array) -> list[int]:
    """The rows to learn from. Where all words with the same last two letters are of one class, a dozen say as much."""
    groups = gathered((word[-2:], row) for row, word in enumerate(words))
    return [row for rows in groups.values() for row in rows[:: 1 if np.ptp(labels[rows]) else len(rows) // 12 + 1]]


def _compounds(words: Sequence[str], known: Arrays) -> list[int]:
    """For each word a number that tells the class of its known last part, and whether the rest is a known word too."""
    classes = dict(zip(known["words"].tolist(), known["labels"].tolist(), strict=True))

    def kind(word: str) -> int:
        cuts = [(word[:cut] in classes, -cut) for cut in range(2, len(word) - 2) if word[cut:] in classes]
        if not cuts:
            return 0
        whole, back = max(cuts)
        return int(4 * (1 + classes[word[-back:]]) + 2 * whole + (len(word) + back > 3))

    return list(map(kind, words))


class MaximumEntropy(ClassStrategy):
    """Maximum entropy over every sequence of phonetic features in a word's last letters."""

    suffix: int = Field(default=5, ge=1, le=8)
    """How many letters from the end are looked at."""
    sequence: int = Field(default=4, ge=1, le=4)
    """The most features in a sequence."""
    endings: int = Field(default=0, ge=0, le=30)
    """Also weigh the word's very endings, up to this many letters."""
    compounds: bool = False
    """Also weigh the class of a training word that this word ends in."""
    penalty: float = Field(default=0.01, gt=0)
    """How strongly weights are held near zero."""

    def _design(self, alphabet: Alphabet, words: Sequence[str], known: Arrays) -> tuple[Any, Any, Array]:
        """Words by stretches of letters, stretches by features, and the features' keys.

        A word has thousands of features but few stretches, and words share stretches, so the two are kept apart.
        """
        from scipy.sparse import block_diag, csr_array, hstack

        sounds = _sounds(alphabet)
        if (most := max(map(len, sounds))) ** self.sequence > _MAX_SEQUENCES:
            problem = f"letters with {most} features make more than the limit of {_MAX_SEQUENCES:,} sequences"
            raise MetaError(problem, "Lower --sequence.")
        table = _feature_numbers(sounds)
        letters = _endings(alphabet, words, max(self.suffix, self.endings))
        spans = [(at, size, True) for size in range(1, self.sequence + 1) for at in range(self.suffix - size + 1)]
        spans += [(0, size, False) for size in range(1, self.endings + 1)]
        holders, meanings, keys = [], [], []
        for number, (at, size, phonetic) in enumerate(spans):
            hashed = letters[:, at : at + size] @ np.cumprod(np.full(size, 1_000_003))
            found, first, which = np.unique(hashed, return_index=True, return_inverse=True)
            rows = np.arange(len(found))
            if phonetic:
                found = np.zeros(len(rows), dtype=np.int64)
                for column in letters[first, at : at + size].T:
                    kept, choice = table[column[rows]].nonzero()
                    rows, found = rows[kept], found[kept] * (table.max() + 1) + table[column[rows[kept]], choice]
            distinct = np.unique(found)
            weights = (1 if phonetic else _ENDING_WEIGHT) / np.sqrt(np.bincount(rows))[rows]
            meanings.append(csr_array((weights, (rows, distinct.searchsorted(found)))))
            holders.append(csr_array((np.ones(len(words)), (np.arange(len(words)), which))))
            keys.append(distinct * 128 + number)
        if known:
            found, which = np.unique(_compounds(words, known), return_inverse=True)
            meanings.append(csr_array(np.eye(len(found)) * _ENDING_WEIGHT))
            holders.append(csr_array((np.ones(len(words)), (np.arange(len(words)), which))))
            keys.append(found * 128 + 127)
        return hstack(holders, format="csr"), block_diag(meanings, format="csr"), np.concatenate(keys)

    def fit(self, alphabet: Alphabet, words: Sequence[str], labels: Array) -> Arrays:
        rows = _telling(words, labels)
        known = {"words": np.array(words), "labels": labels} if self.compounds else {}
        holders, meanings, keys = self._design(alphabet, [words[row] for row in rows], known)
        weights, order = self._weights(holders, meanings, labels[rows]), np.argsort(keys)
        return known | {"keys": keys[order], "weights": weights[order].astype(np.float32)}

    def _weights(self, holders: Any, meanings: Any, labels: Array) -> Array:
        """A column for each class but the first, against which the others are measured."""
        from scipy.optimize import minimize
        from scipy.special import log_softmax
        from threadpoolctl import threadpool_limits

        truth, shape = np.eye(labels.max() + 1)[labels], (meanings.shape[1], labels.max())

        def loss(flat: Array) -> tuple[float, Array]:
            logs = log_softmax(np.pad(holders @ (meanings @ flat.reshape(shape)), ((0, 0), (1, 0))), axis=1)
            gradient = meanings.T @ (holders.T @ (np.exp(logs) - truth)[:, 1:])
            return -(logs * truth).sum() + self.penalty * flat @ flat / 2, gradient.ravel() + self.penalty * flat

        with threadpool_limits(1):
            found = minimize(loss, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options={"maxiter": 100})
        return np.asarray(found.x.reshape(shape))

    def checked(self, alphabet: Alphabet, stored: Arrays, classes: int) -> Arrays:
        keys = checked_array(stored, "keys", np.int64, [None], -np.inf, np.inf)
        learned = {"keys": keys, "weights": checked_array(stored, "weights", np.float32, [len(keys), classes - 1])}
        if self.compounds:
            learned["words"] = checked_array(stored, "words", str, [None])
            learned["labels"] = checked_array(stored, "labels", np.int64, learned["words"].shape, 0, classes - 1)
            # NumPy lets a file hold numbers that are no code points.
            checked_array({"words": learned["words"].view(np.int32)}, "words", np.int32, [None], 0, sys.maxunicode)
        return learned

    def scores(self, alphabet: Alphabet, learned: Arrays, words: Sequence[str]) -> Array:
        from scipy.special import softmax

        holders, meanings, keys = self._design(alphabet, words, learned if self.compounds else {})
        places = learned["keys"].searchsorted(keys).clip(max=len(learned["keys"]) - 1)
        weights = learned["weights"][places] * (learned["keys"][places] == keys)[:, None]
        return np.asarray(softmax(np.pad(holders @ (meanings @ weights), ((0, 0), (1, 0))), axis=1))


class AutoClasses(MaximumEntropy):
    """A support vector machine over phonetic sequences and whole endings, which carry a class into compounds."""

    sequence: int = Field(default=3, ge=1, le=4)
    """The most features in a sequence."""
    endings: int = Field(default=10, ge=0, le=30)
    """Also weigh the word's very endings, up to this many letters."""
    compounds: bool = True
    """Also weigh the class of a training word that this word ends in."""
    penalty: float = Field(default=2, gt=0)
    """How strongly weights are held near zero."""

    def _weights(self, holders: Any, meanings: Any, labels: Array) -> Array:
        from sklearn.svm import LinearSVC

        design = holders @ meanings
        design.indices, design.indptr = design.indices.astype(np.int32), design.indptr.astype(np.int32)
        machine = LinearSVC(C=1 / self.penalty, dual=True, fit_intercept=False, tol=0.02, max_iter=100, random_state=0)
        with warnings.catch_warnings(action="ignore"):  # that the iterations ran out
            weights = machine.fit(design, labels).coef_.T
        # Scaled so that a word on the margin scores about 0.95.
        return np.asarray(3 * weights if labels.max() == 1 else 1.5 * (weights[:, 1:] - weights[:, :1]))


class NearestNeighbour(ClassStrategy):
    """The class of the likest word by the complex feature measure. The scores are likenesses."""

    fading: float = Field(default=0.6, gt=0, le=1)
    """Each letter from the end counts this many times as much as the one after it."""

    def fit(self, alphabet: Alphabet, words: Sequence[str], labels: Array) -> Arrays:
        return {"endings": _endings(alphabet, words, _NEAREST_LETTERS).astype(np.int16), "labels": labels}

    def checked(self, alphabet: Alphabet, stored: Arrays, classes: int) -> Arrays:
        endings = checked_array(stored, "endings", np.int16, [None, _NEAREST_LETTERS], 0, len(_sounds(alphabet)) - 1)
        return {"endings": endings, "labels": checked_array(stored, "labels", np.int64, [len(endings)], 0, classes - 1)}

    def scores(self, alphabet: Alphabet, learned: Arrays, words: Sequence[str]) -> Array:
        sounds, known, labels = _sounds(alphabet), learned["endings"], learned["labels"]
        kinds, table = np.unique([sound[0] for sound in sounds], return_inverse=True)[1], _feature_numbers(sounds)
        has = np.zeros((len(sounds), table.max() + 1), dtype=np.float32)
        np.put_along_axis(has, table, table > 0, axis=1)
        # Each feature that differs halves the likeness, and a vowel has none with a consonant.
        differing = np.maximum.outer(has.sum(axis=1), has.sum(axis=1)) - has @ has.T
        likeness = np.equal.outer(kinds, kinds) * 0.5**differing
        asked, weights = _endings(alphabet, words, _NEAREST_LETTERS), self.fading ** np.arange(_NEAREST_LETTERS)
        patterns = kinds[known[:, :4]]
        groups = gathered((tuple(pattern), row) for row, pattern in enumerate(kinds[asked[:, :4]].tolist()))
        letters, result = np.eye(len(sounds), dtype=np.float32), np.zeros((len(words), labels.max() + 1))
        for shape, rows in groups.items():
            # Only words whose last four letters have the same pattern of vowels compete, if there are any.
            same = (patterns == shape).all(axis=1)
            rivals = np.flatnonzero(same if same.any() else ~same)
            for chunk in _chunks(np.array(rows)):
                wants = (likeness[asked[chunk]] * (weights / weights.sum())[:, None]).astype(np.float32)
                for label in np.unique(labels[rivals]):
                    for members in _chunks(rivals[labels[rivals] == label]):
                        alike = letters[known[members]].reshape(len(members), -1) @ wants.reshape(len(chunk), -1).T
                        result[chunk, label] = np.maximum(result[chunk, label], alike.max(axis=0))
        return result.round(6)
