"""The lemmatiser as a filter of `meta.text`."""

import functools
from pathlib import Path
from typing import TYPE_CHECKING

from meta.text.filters.words import Stemmer
from meta_inflection.entries import is_word

if TYPE_CHECKING:
    from meta_inflection.inflector import Inflector


class Lemmatizer(Stemmer):
    """Replace words by their lemmas, with a model of `meta inflect train`."""

    model: str
    """The path of the model."""

    def stem(self, word: str) -> str:
        return self.convert([word])[0]

    def convert(self, words: list[str]) -> list[str]:
        """Numbers, punctuation and whatever else cannot be a word pass unchanged."""
        path = Path(self.model)
        inflector = _loaded(path.absolute(), path.stat().st_mtime_ns if path.exists() else 0)
        real = list(filter(is_word, words))
        lemmas = dict(zip(real, inflector.lemmatize_many(real), strict=True))
        return [lemmas.get(word, word) for word in words]


@functools.lru_cache(maxsize=4)
def _loaded(path: Path, modified: int) -> "Inflector":
    from meta_inflection.inflector import Inflector

    return Inflector.load(path, "lemmatize")
