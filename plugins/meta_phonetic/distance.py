"""An edit distance in which letters that sound alike are cheap to exchange (thesis, section 5.3.1)."""

import functools
from collections.abc import Sequence
from typing import cast

import numpy as np
from pydantic import Field

from meta.core.distance import Costs, LetterCostDistance, Numbers, Text
from meta.core.errors import MetaError
from meta_phonetic.alphabet import Alphabet


class PhoneticLevenshteinDistance(LetterCostDistance):
    """Levenshtein's distance with the costs that the letters' phonetic features give."""

    language: str | Alphabet = "hu"
    """A built-in language, or the path of a language file."""
    dimensions: int | None = Field(default=None, ge=1)
    """Measure in this many principal components, not in the features; 1 is the phonetic alphabet."""
    phonetic_gaps: bool = False
    """Inserting or deleting a letter costs its distance from silence, not 1."""
    least: float = Field(default=0.05, ge=0, le=1)
    """The least cost of an edit, which keeps letters with the same features apart."""
    keep_unknown: bool = False
    """Take a letter outside the alphabet as unlike any other, instead of failing."""

    @functools.cached_property
    def _alphabet(self) -> Alphabet:
        return Alphabet.find(self.language) if isinstance(self.language, str) else self.language

    @functools.cached_property
    def _costs(self) -> tuple[dict[str, int], Costs]:
        """The furthest two letters cost 1. So does a letter outside the alphabet, which has the last place."""
        apart = self._alphabet.distance_matrix(self.dimensions)
        loudness = np.linalg.norm(self._alphabet.as_sounded(self._alphabet.vectors), axis=1)
        gaps = loudness / (loudness.max() or 1) if self.phonetic_gaps else np.ones(len(apart))
        gaps, apart = (
            np.pad(part, (0, 1), constant_values=1).clip(self.least) for part in (gaps, apart / (apart.max() or 1))
        )
        return {letter: place for place, letter in enumerate(self._alphabet.letters)}, Costs(gaps, gaps, apart)

    def split(self, word: Text) -> list[str]:
        if not isinstance(word, str):
            raise MetaError("the phonetic distance compares strings, not lists of words", "Use levenshtein.")
        return self._alphabet.split(word, self.keep_unknown)

    def number_letters(self, words: Sequence[Text]) -> tuple[list[str], Numbers, Numbers]:
        """As one text, which is several times faster than word by word."""
        try:
            text = self._alphabet.signs("\n".join([*cast(Sequence[str], words), ""]))
        except TypeError:
            return super().number_letters(words)
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype=np.uint32)
        ends, codes = np.flatnonzero(codes == ord("\n")), codes[codes != ord("\n")]
        present = np.flatnonzero(np.bincount(codes))
        letters = [self._alphabet.letter(chr(code)) for code in present]
        if len(ends) != len(words) or not (self.keep_unknown or self._alphabet.letters.keys() >= set(letters)):
            return super().number_letters(words)  # which names the word at fault
        number_of = np.zeros(codes.max(initial=0) + 1, dtype=np.intp)
        number_of[present] = np.arange(len(present))
        return letters, number_of[codes], np.append(0, ends - np.arange(len(ends)))

    def costs(self, letters: Sequence[str]) -> Costs:
        place_of, costs = self._costs
        places = np.array([place_of.get(letter, -1) for letter in letters], dtype=np.intp)
        substitution = costs.substitution[np.ix_(places, places)]
        np.fill_diagonal(substitution, 0)
        return Costs(costs.insertion[places], costs.deletion[places], substitution)
