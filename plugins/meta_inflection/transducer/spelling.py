"""Words as rows of letter numbers."""

from collections import Counter
from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import NDArray

from meta.core.kernels import kernel
from meta_inflection.transducer.sounds import VOWELS, is_neutral, is_vowel, sound

END, COPY, DELETE = range(3)
"""The actions that insert nothing. Any other action is the number of the letter that it inserts."""
UNKNOWN, SPACE, FIRST_LETTER = 1, 3, 3
CONSONANT, VOWEL, GAP = 1, 2, 3
MARGIN = 8
"""Zeros after each word. Negative indices reach them too, so a kernel may look this far past either end."""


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
        places = {letter: place for place, letter in enumerate(letters, FIRST_LETTER)}
        lower = [places[letter.lower()[0]] for letter in letters]
        self.lower = np.array([END, UNKNOWN, UNKNOWN, *lower], dtype=np.int32)
        kinds = [GAP if letter in " -" else VOWEL if is_vowel(letter) else CONSONANT for letter in letters]
        self.kinds = np.array([END, CONSONANT, CONSONANT, *kinds], dtype=np.int32)
        self.neutral = np.array([False] * FIRST_LETTER + [is_neutral(letter) for letter in letters])
        self.sounds = np.array([0] * FIRST_LETTER + list(map(sound, letters)), dtype=np.int32)

    @classmethod
    def of(cls, sources: Sequence[str], targets: Sequence[str]) -> Self:
        """The letters that targets add come first, as only the first letters need actions."""
        added = "".join("".join(sorted(set(new) - set(old))) for old, new in zip(sources, targets, strict=True))
        text = "".join(
            letter for words in (added, "".join([*targets, *sources])) for letter, _ in Counter(words).most_common()
        )
        text += text.upper() + VOWELS
        return cls("".join(dict.fromkeys(f" {text}{text.lower()}")))

    def numbers(self, codes: NDArray[np.int32]) -> NDArray[np.int32]:
        return self._numbers.take(codes, mode="clip")


@kernel(_nrt=False)
def spell_out(
    paths: NDArray[np.int32],
    words: NDArray[np.intp],
    codes: NDArray[np.int32],
    letter_codes: NDArray[np.int32],
    backwards: bool,
) -> None:
    """Turn each row of actions, in place, into the code points that it makes of its word."""
    for row in range(len(paths)):
        path, i, j = paths[row], 0, 0
        for action in path:
            if action == END:
                break
            path[j] = codes[words[row], i] if action == COPY else letter_codes[action]
            i, j = i + (action == COPY) + (action == DELETE), j + (action != DELETE)
        for place in range(j, len(path)):
            path[place] = 0
        for place in range(j // 2 if backwards else 0):
            path[place], path[j - 1 - place] = path[j - 1 - place], path[place]
