"""Which letters of a word stand for which of its morphemes, where those need not spell it: happi-ness, happy + ness."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein, Prefix

JOINT = "\t"
"""Parts morphemes in one string."""
_CHANGE_COST = 0.5
_FIRST_LETTER_COST = 1.5
"""Morphemes change at their ends far more often than at their beginnings."""
_MAX_GROWTH = 6
"""By how many letters a morpheme's spelling may be longer than it is, unless it is the word's last."""


class Piece(NamedTuple):
    letters: str
    morpheme: str
    """With it stand those that have no letters of their own, as the plural in mice."""


class Respelling(NamedTuple):
    """How a piece ends, and how its morpheme ends instead."""

    old: str
    new: str
    whole: bool
    """Whether `old` must be the whole piece."""

    @classmethod
    def of(cls, piece: Piece) -> "Respelling":
        kept = Prefix.similarity(*piece)
        start = min(kept, len(piece.letters) - 1)
        return cls(piece.letters[start:], piece.morpheme[start:], not kept)

    def applied(self, letters: str) -> str:
        return letters[: len(letters) - len(self.old)] + self.new


def pieces(word: str, morphemes: Sequence[str]) -> list[Piece]:
    """The letters of the pieces spell the word, and none is empty."""
    if "".join(morphemes) == word:
        return list(map(Piece, morphemes, morphemes))
    found: list[Piece] = []
    waiting = ""
    for letters, morpheme in zip(_spellings(word, morphemes), morphemes, strict=True):
        if letters:
            found.append(Piece(letters, waiting + morpheme))
            waiting = ""
        elif found:
            found[-1] = Piece(found[-1].letters, found[-1].morpheme + JOINT + morpheme)
        else:
            waiting += morpheme + JOINT
    return found


def _spellings(word: str, morphemes: Sequence[str]) -> Sequence[str]:
    """The cheapest way to deal out the word's letters."""
    if len(morphemes) == 1:
        return [word]
    if word.endswith(morphemes[-1]) and word != morphemes[-1]:
        return [*_spellings(word.removesuffix(morphemes[-1]), morphemes[:-1]), morphemes[-1]]

    @functools.cache
    def best(start: int, number: int) -> tuple[float, tuple[str, ...]]:
        morpheme = morphemes[number]
        if number == len(morphemes) - 1:
            return _cost(word[start:], morpheme), (word[start:],)
        least, spellings = math.inf, tuple[str, ...]()
        for end in range(start, min(start + len(morpheme) + _MAX_GROWTH, len(word)) + 1):
            cost, rest = best(end, number + 1)
            cost += _cost(word[start:end], morpheme)
            if cost < least:
                least, spellings = cost, (word[start:end], *rest)
        return least, spellings

    return best(0, 0)[1]


def _cost(letters: str, morpheme: str) -> float:
    if letters == morpheme:
        return 0
    if not letters:
        return len(morpheme) + _CHANGE_COST
    return Levenshtein.distance(letters, morpheme) + _CHANGE_COST + _FIRST_LETTER_COST * (letters[0] != morpheme[0])
