"""Words in capitals, which a table in small letters knows by another spelling."""

import functools
from collections import Counter
from collections.abc import Sequence
from typing import Literal, TypeAlias

from rapidfuzz.distance import Prefix

from meta_inflection.strategy import Example

_Shape: TypeAlias = Literal["lower", "title", "upper"]
_RARE_TITLES = 0.01
"""A table with fewer capitalised words than this share has taught nothing about them."""
_COMMON_TITLES = 0.3
_MAX_ACRONYM = 4


def _shape(word: str) -> _Shape:
    if word.isupper() and len(word) > 1:
        return "upper"
    return "title" if word[0].isupper() else "lower"


class Capitals:
    """How one direction of a table uses capitals."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self._examples = examples

    @functools.cached_property
    def _shapes(self) -> Counter[_Shape]:
        return Counter(_shape(example.source) for example in self._examples)

    @functools.cached_property
    def _has_dotless_i(self) -> bool:
        return any("ı" in example.source for example in self._examples)

    @functools.cached_property
    def _drops_capitals(self) -> bool:
        """As the lemmas of a treebank do."""
        return any(source[0].isupper() and target[0].islower() for source, target, _, _ in self._examples)

    @functools.cached_property
    def _titles_matter(self) -> bool:
        """Whether a first capital may make another word, as in German, or tell a name, as in a treebank."""
        return self._drops_capitals or self._shapes["title"] > _COMMON_TITLES * self._shapes.total()

    def _lower(self, text: str) -> str:
        return (text.replace("I", "ı") if self._has_dotless_i else text).replace("İ", "i").lower()

    def _upper(self, text: str) -> str:
        return (text.replace("i", "İ") if self._has_dotless_i else text).upper()

    def variants(self, word: str) -> list[str]:
        """The other spellings under which the table may have the word."""
        shape = _shape(word)
        if shape == "upper":
            return [self._lower(word), word[0] + self._lower(word[1:])]
        return [self._untitled(word)] if shape == "title" and not self._titles_matter else []

    def _untitled(self, word: str) -> str:
        return self._lower(word[0]) + word[1:]

    def usual(self, word: str) -> str:
        """The word as the table would spell it."""
        shape = _shape(word)
        if shape == "lower":
            return word
        shapes = self._shapes
        if shape == "title":
            return word if shapes["title"] > _RARE_TITLES * shapes.total() else self._untitled(word)
        if shapes["upper"] > (0 if len(word) <= _MAX_ACRONYM else shapes.total() / 2):
            return word
        return self.variants(word)[shapes["title"] > shapes["lower"]]

    def restored(self, answer: str, spelling: str, word: str, remembered: bool) -> str:
        """The answer for another `spelling` of the word, with the word's own capitals."""
        if spelling == word or (remembered and self._drops_capitals):
            return answer
        if _shape(word) == "upper":
            kept = Prefix.similarity(answer, spelling)
            return word[:kept] + self._upper(answer[kept:])
        return self._upper(answer[0]) + answer[1:]
