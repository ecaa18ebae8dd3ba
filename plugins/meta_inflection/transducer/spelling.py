"""Words as rows of letter numbers."""

import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

END, COPY, DELETE = range(3)
"""The actions that insert nothing. Any other action is the number of the letter that it inserts."""
UNKNOWN, SPACE, FIRST_LETTER = 1, 3, 3
CONSONANT, VOWEL, GAP = 1, 2, 3
MARGIN = 8
"""Zeros after each word. Negative indices reach them too, so a kernel may look this far past either end."""

_VOWELS = "aeiouyæøœıəɛɔɨаеиоуыэюяієәөүαεηιουωაეიოუաեէըիոօ"
_NEUTRAL = "eiеиі"
"""The vowels that harmony most often passes over."""


def _base(letter: str) -> str:
    return unicodedata.normalize("NFD", letter.lower())[0]


def is_vowel(letter: str) -> bool:
    """By script, not by language. The marks of Arabic, Hebrew and the Indic scripts count; accents do not."""
    base = _base(letter)
    return base in _VOWELS or "\u1161" <= base <= "\u1175" or (base > "\u036f" and unicodedata.category(base)[0] == "M")


def code_points(words: Sequence[str]) -> NDArray[np.int32]:
    width = max(map(len, words)) + MARGIN
    return np.array(words, dtype=f"U{width}").view(np.int32).reshape(len(words), width)


class Spelling:
    """Numbers the letters of a string, which starts with the space. Zero is the edge of a word."""

    def __init__(self, letters: str) -> None:
        self.letters = letters
        self.codes = np.array([0] * FIRST_LETTER + [ord(letter) for letter in letters], dtype=np.int32)
        self._numbers = np.full(self.codes.max() + 2, UNKNOWN, dtype=np.int32)
        self._numbers[self.codes] = np.arange(len(self.codes))
        self._numbers[0] = END
        lower = [FIRST_LETTER + letters.index(letter.lower()[0]) for letter in letters]
        self.lower = np.array([END, UNKNOWN, UNKNOWN, *lower], dtype=np.int32)
        kinds = [GAP if letter in " -" else VOWEL if is_vowel(letter) else CONSONANT for letter in letters]
        self.kinds = np.array([END, CONSONANT, CONSONANT, *kinds], dtype=np.int32)
        self.neutral = np.array([False] * FIRST_LETTER + [_base(letter) in _NEUTRAL for letter in letters])

    @classmethod
    def of(cls, sources: Sequence[str], targets: Sequence[str]) -> Self:
        """The letters that targets add come first, as only the first letters need actions."""
        added = "".join("".join(sorted(set(new) - set(old))) for old, new in zip(sources, targets, strict=True))
        text = "".join(
            letter for words in (added, "".join([*targets, *sources])) for letter, _ in Counter(words).most_common()
        )
        text += text.upper() + _VOWELS
        return cls("".join(dict.fromkeys(f" {text}{text.lower()}")))

    def numbers(self, codes: NDArray[np.int32]) -> NDArray[np.int32]:
        return self._numbers.take(codes, mode="clip")
