"""Words as vectors of equal length (thesis, sections 3.5.1 and 4.2)."""

import functools
import logging
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc
from meta.core.strategy import Strategy
from meta_phonetic.alphabet import Alphabet

MAX_NUMBERS = 200_000_000


class WordEncoding(Strategy):
    """Each letter becomes a number, and zeros fill the row."""

    letters: Literal["code-point", "alphabetical", "phonetic"] = "phonetic"
    """A letter's number: its code point, its place in the traditional alphabet from 1, or its phonetic position."""
    adjust: Literal["left", "right"] = "left"
    """Whether the row starts or ends with the word."""
    language: str | Alphabet = "hu"
    """A built-in language, or the path of a language file. Code points need none."""
    dimensions: int = Field(default=1, ge=1)
    """How many phonetic coordinates a letter has."""
    keep_unknown: bool = False
    """Give letters outside the alphabet the number after its last, with a warning, instead of failing."""

    @functools.cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet.find(self.language) if isinstance(self.language, str) else self.language

    def split(self, word: str) -> Sequence[str]:
        return nfc(word) if self.letters == "code-point" else self.alphabet.split(word, self.keep_unknown)

    def encode(self, words: Sequence[str], length: int | None = None, cut: bool = False) -> NDArray[np.float64]:
        """A row of `length` letters for each word, by default as many as the longest has.

        A longer word is an error unless `cut` is set; then it loses letters on the side where zeros would go.
        """
        spelled = list(map(self.split, words))
        longest = max(map(len, spelled), default=0)
        length = longest if length is None else length
        if longest > length and not cut:
            culprit = next(word for word, letters in zip(words, spelled, strict=True) if len(letters) == longest)
            raise MetaError(f"{excerpt(culprit)} has {longest} letters, more than {length}", "Choose a greater length.")
        if len(words) * length * self.dimensions > MAX_NUMBERS:
            raise MetaError(f"the encoding is past the limit of {MAX_NUMBERS:,} numbers", "Use fewer or shorter words.")
        found = sorted({letter for word in spelled for letter in word})
        place_of = {letter: place for place, letter in enumerate(found, 1)}
        places = np.zeros((len(words), length), dtype=np.intp)
        for row, word in zip(places, spelled, strict=True):
            if self.adjust == "left":
                row[: len(word)] = [place_of[letter] for letter in word[:length]]
            elif word:
                row[-len(word) :] = [place_of[letter] for letter in word[-length:]]
        numbers = np.pad(self._numbers(found), ((1, 0), (0, 0)))
        return numbers[places].reshape(len(words), length * numbers.shape[1])

    def _numbers(self, letters: Sequence[str]) -> NDArray[np.float64]:
        if self.letters == "code-point":
            return np.array(list(map(ord, letters)), dtype=float).reshape(-1, 1)
        known = {letter: place for place, letter in enumerate(self.alphabet.letters)}
        if unknown := [letter for letter in letters if letter not in known]:
            _warn_of(" ".join(map(repr, unknown)))
        ranks = np.arange(1.0, len(known) + 1)[:, None]
        table = self.alphabet.coordinates(self.dimensions) if self.letters == "phonetic" else ranks
        return np.vstack([table, table.max(axis=0) + 1])[[known.get(letter, -1) for letter in letters]]


@functools.cache
def _warn_of(letters: str) -> None:
    logging.getLogger("meta").warning("Outside the alphabet, and numbered after its last letter: %s", letters)
