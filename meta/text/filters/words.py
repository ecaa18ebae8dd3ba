"""Filters of tokens. Each tokenises a document that has no tokens yet."""

import itertools
import re
from abc import abstractmethod
from collections.abc import Iterable, Sequence
from importlib import resources
from typing import Any

import Stemmer as snowball  # noqa: N813
from pydantic import Field, field_validator, model_validator

from meta.core.arguments import public
from meta.core.documents.document import Document
from meta.core.errors import MetaError
from meta.core.files import nfc, read_text
from meta.text.filters.base import Filter
from meta.text.filters.cutting import tokenized

_COMMENT = re.compile(r"(?:^|(?<=\s))(?:#+|\|) .*", re.MULTILINE)
"""In a list of stop words. Snowball's lists use the bar."""


class TokenFilter(Filter):
    """A filter that turns each sentence's tokens into other tokens."""

    @abstractmethod
    def rewrite(self, sentences: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]: ...

    @public
    def apply(self, document: Document) -> Document:
        document = tokenized(document)
        return document.replace(tokens=self.rewrite(document.tokens or ()))


class WordFilter(TokenFilter):
    """A filter that looks at each word alone, so that it is asked once for all of a word's occurrences."""

    @abstractmethod
    def convert(self, words: list[str]) -> list[str]:
        """What each word becomes. An empty string drops it."""

    def rewrite(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        words = list(dict.fromkeys(itertools.chain.from_iterable(sentences)))
        converted = dict(zip(words, self.convert(words), strict=True))
        return [list(filter(None, map(converted.__getitem__, sentence))) for sentence in sentences]


class Stemmer(WordFilter):
    """A filter that brings the forms of a word to one stem or lemma."""

    @abstractmethod
    def stem(self, word: str) -> str: ...

    def convert(self, words: list[str]) -> list[str]:
        """Override this too where many words at once go faster."""
        return [self.stem(word) for word in words]


class CaseFolding(WordFilter):
    """Remove differences of letter case, as Unicode defines them."""

    def convert(self, words: list[str]) -> list[str]:
        return [word.lower() if word.isascii() else nfc(word.casefold()) for word in words]


class StraightApostrophes(WordFilter):
    """Spell the curly apostrophe inside a word as the straight one."""

    def convert(self, words: list[str]) -> list[str]:
        return [_straight(word) if "’" in word else word for word in words]


def _straight(word: str) -> str:
    return word.replace("’", "'") if len(word) > 1 else word


class DropPunctuation(WordFilter):
    """Drop tokens that hold no letter or digit."""

    def convert(self, words: list[str]) -> list[str]:
        return [word if word.isalnum() or any(map(str.isalnum, word)) else "" for word in words]


class StopWords(WordFilter):
    """Drop a language's function words, or the words of your own list, in any letter case."""

    language: str | None = None
    """Whose built-in list to use; English, unless you give words of your own."""
    words: tuple[str, ...] = ()
    """Words to drop."""

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, settings: dict[str, Any]) -> dict[str, Any]:
        """The setting `file` adds to `words`, so that a saved model needs no other file."""
        settings = dict(settings)
        words = settings.get("words", ())
        if not isinstance(words, Iterable):
            raise MetaError(f"stop words are a list of words, not {words!r}")
        words = words.split() if isinstance(words, str) else list(words)
        if "file" in settings:
            words += _COMMENT.sub("", read_text(settings.pop("file"))).replace(",", " ").split()
        elif "words" not in settings:
            settings.setdefault("language", "english")
        if settings.get("language"):
            words.extend(_built_in_stop_words(settings["language"]))
        return settings | {"words": sorted({nfc(word.casefold()) for word in words})}

    def convert(self, words: list[str]) -> list[str]:
        dropped = frozenset(map(_straight, self.words))
        return ["" if _straight(nfc(word.casefold())) in dropped else word for word in words]


def stop_word_lists() -> dict[tuple[str, str], set[str]]:
    """The built-in lists, by their language's name and code."""
    lists: dict[tuple[str, str], set[str]] = {}
    for line in resources.files("meta.text.filters").joinpath("stop_words.tsv").read_text("utf-8").splitlines():
        name, code, words = line.split("\t")
        lists.setdefault((name, code), set()).update(words.split())
    return lists


def _built_in_stop_words(language: str) -> set[str]:
    lists = stop_word_lists()
    for names, words in lists.items():
        if language.lower() in names:
            return words
    known = ", ".join(name for name, _ in lists)
    raise MetaError(f"there are no stop words for {language!r}", f"Choose from {known}, or give stopwords:file=PATH.")


class SnowballStemmer(Stemmer):
    """Cut words down to their Snowball stems. It expects lower case."""

    language: str = "english"
    """The language's English name or ISO 639 code."""

    @field_validator("language")
    @classmethod
    def _known(cls, language: str) -> str:
        try:
            snowball.Stemmer(language.lower())
        except (KeyError, UnicodeError):
            remedy = f"Choose from: {', '.join(snowball.algorithms())}."
            raise MetaError(f"there is no Snowball stemmer for {language!r}", remedy) from None
        return language.lower()

    def stem(self, word: str) -> str:
        return self.convert([word])[0]

    def convert(self, words: list[str]) -> list[str]:
        # The words are distinct, so the stemmer's cache would only cost time.
        stems = snowball.Stemmer(self.language, 0).stemWords(list(map(_straight, words)))
        return [stem or word for stem, word in zip(stems, words, strict=True)]


class NGrams(TokenFilter):
    """Replace tokens by runs of neighbours within a sentence, joined by spaces."""

    n: int = Field(2, ge=1, le=20)
    """Tokens in a run."""
    shortest: int | None = Field(None, ge=1)
    """Keep shorter runs too, down to this length."""

    def rewrite(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        sizes = range(min(self.shortest or self.n, self.n), self.n + 1)
        return [
            [" ".join(tokens[at : at + size]) for size in sizes for at in range(len(tokens) - size + 1)]
            for tokens in sentences
        ]
