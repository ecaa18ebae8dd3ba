"""Maximum entropy over sequences of phonetic features, and the nearest neighbour by the complex feature measure.

The features are the categories of the language file and vowel or consonant, not the paper's own binary ones.
"""

import itertools
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from meta.core.registry import Registry
from meta.core.strategy import Strategy
from meta_inflection.strategy import Arrays
from meta_inflection.transducer.spelling import is_vowel
from meta_phonetic import Alphabet

Table = NDArray[Any]
_EDGE = ""


class ClassStrategy(Strategy):
    """A way to tell word classes."""

    @abstractmethod
    def fit(self, alphabet: Alphabet, words: Sequence[str], labels: Table) -> Arrays:
        """Learn labels that run from 0 without gaps."""

    @abstractmethod
    def scores(self, alphabet: Alphabet, learned: Arrays, words: Sequence[str]) -> Table:
        """For each word and class a number from 0 to 1; the highest wins."""


class_strategies: Registry[ClassStrategy] = Registry("word_classifiers", ClassStrategy)


def _endings(alphabet: Alphabet, words: Sequence[str], length: int) -> Table:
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


class MaximumEntropy(ClassStrategy):
    """Maximum entropy over every sequence of phonetic features in a word's last letters."""

    suffix: int = Field(default=5, ge=1, le=8)
    """How many letters from the end are looked at."""
    sequence: int = Field(default=4, ge=1, le=4)
    """The most features in a sequence."""
    endings: int = Field(default=0, ge=0, le=30)
    """Also weigh the word's very endings, up to this many letters."""
    penalty: float = Field(default=0.01, gt=0)
    """How strongly weights are held near zero."""

    def _design(self, alphabet: Alphabet, words: Sequence[str]) -> tuple[Any, Any, Table]:
        """Words by stretches of letters, stretches by features, and the features' keys.

        A word has thousands of features but few stretches, and words share stretches, so the product is never formed.
        """
        from scipy.sparse import block_diag, csr_array, hstack

        sounds = _sounds(alphabet)
        names = {name: number for number, name in enumerate(dict.fromkeys(itertools.chain(*sounds)), 1)}
        table = np.array(
            [[names[name] for name in sound] + [0] * (max(map(len, sounds)) - len(sound)) for sound in sounds]
        )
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
                    rows, found = rows[kept], found[kept] * (len(names) + 1) + table[column[rows[kept]], choice]
            distinct = np.unique(found)
            weights = 1 / np.sqrt(np.bincount(rows))[rows]
            meanings.append(csr_array((weights, (rows, distinct.searchsorted(found)))))
            holders.append(csr_array((np.ones(len(words)), (np.arange(len(words)), which))))
            keys.append(distinct * 128 + number)
        return hstack(holders, format="csr"), block_diag(meanings, format="csr"), np.concatenate(keys)

    def fit(self, alphabet: Alphabet, words: Sequence[str], labels: Table) -> Arrays:
        from scipy.optimize import minimize
        from scipy.special import log_softmax
        from threadpoolctl import threadpool_limits

        holders, meanings, keys = self._design(alphabet, words)
        truth = np.eye(labels.max() + 1)[labels]

        def loss(flat: Table) -> tuple[float, Table]:
            # The first class has no weights: the others are measured against it.
            logs = log_softmax(np.pad(holders @ (meanings @ flat.reshape(len(keys), -1)), ((0, 0), (1, 0))), axis=1)
            gradient = meanings.T @ (holders.T @ (np.exp(logs) - truth)[:, 1:])
            return -(logs * truth).sum() + self.penalty * flat @ flat / 2, gradient.ravel() + self.penalty * flat

        with threadpool_limits(1):
            start, options = np.zeros(len(keys) * labels.max()), {"maxiter": 80, "maxcor": 6}
            weights = minimize(loss, start, jac=True, method="L-BFGS-B", options=options).x.reshape(len(keys), -1)
        order = np.argsort(keys)
        return {"keys": keys[order], "weights": weights[order].astype(np.float32)}

    def scores(self, alphabet: Alphabet, learned: Arrays, words: Sequence[str]) -> Table:
        from scipy.special import softmax

        holders, meanings, keys = self._design(alphabet, words)
        places = learned["keys"].searchsorted(keys).clip(max=len(learned["keys"]) - 1)
        weights = learned["weights"][places] * (learned["keys"][places] == keys)[:, None]
        return np.asarray(softmax(np.pad(holders @ (meanings @ weights), ((0, 0), (1, 0))), axis=1))


class AutoClasses(MaximumEntropy):
    """Maximum entropy over phonetic sequences and whole endings, which carry a class into compounds."""

    endings: int = Field(default=10, ge=0, le=30)
    """Also weigh the word's very endings, up to this many letters."""


class NearestNeighbour(ClassStrategy):
    """The class of the likest word by the complex feature measure. The scores are likenesses."""

    fading: float = Field(default=0.6, gt=0, le=1)
    """Each letter from the end counts this many times as much as the one after it."""

    def fit(self, alphabet: Alphabet, words: Sequence[str], labels: Table) -> Arrays:
        return {"endings": _endings(alphabet, words, 12).astype(np.int16), "labels": labels}

    def scores(self, alphabet: Alphabet, learned: Arrays, words: Sequence[str]) -> Table:
        sounds, known, labels = _sounds(alphabet), learned["endings"], learned["labels"]
        # Each feature that differs halves the likeness, and a vowel has none with a consonant.
        likeness = np.array(
            [[(a[0] == b[0]) * 0.5 ** max(len({*a} - {*b}), len({*b} - {*a})) for b in sounds] for a in sounds]
        )
        asked, weights = _endings(alphabet, words, known.shape[1]), self.fading ** np.arange(known.shape[1])
        kinds = np.unique([sound[0] for sound in sounds], return_inverse=True)[1]
        groups, patterns = defaultdict(list), kinds[known[:, :4]]
        for row, pattern in enumerate(kinds[asked[:, :4]].tolist()):
            groups[tuple(pattern)].append(row)
        result = np.zeros((len(words), labels.max() + 1))
        for shape, rows in groups.items():
            # Only words whose last four letters have the same pattern of vowels compete, if there are any.
            same = (patterns == shape).all(axis=1)
            rivals = np.flatnonzero(same if same.any() else ~same)
            has = np.eye(len(sounds), dtype=np.float32)[known[rivals]].reshape(len(rivals), -1)
            for chunk in np.array_split(rows, len(rows) // 1024 + 1):
                wants = likeness[asked[chunk]] * (weights / weights.sum())[:, None]
                alike = has @ wants.reshape(len(chunk), -1).T.astype(np.float32)
                for label in np.unique(labels[rivals]):
                    result[chunk, label] = alike[labels[rivals] == label].max(axis=0)
        return result.round(6)
