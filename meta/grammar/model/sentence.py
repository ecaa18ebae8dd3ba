"""A sentence: its tokens, and the text that they came from."""

from collections.abc import Iterable, Sequence
from typing import Self, TypeAlias

from meta.core.errors import MetaError
from meta.core.files import nfc
from meta.core.tokenizer import Tokenizer

SentenceLike: TypeAlias = str | Sequence[str]

EMPTY = "ε"
"""How files and messages spell the sentence without tokens."""


class Sentence(tuple[str, ...]):
    """A tuple of tokens whose `str` is its text."""

    text: str
    source: str = ""
    """The file that holds this example and no other, if it came from a folder."""
    brackets: frozenset[tuple[int, int]] = frozenset()
    """The spans of tokens, as (start, end), that an example marks as phrases."""

    def __new__(cls, tokens: Iterable[str] = (), text: str | None = None) -> Self:
        sentence = super().__new__(cls, tokens)
        sentence.text = " ".join(sentence) if text is None else text
        return sentence

    @classmethod
    def of(cls, given: SentenceLike, tokenizer: Tokenizer) -> "Sentence":
        """Text is cut by the tokeniser; any other sequence is taken as tokens."""
        if isinstance(given, Sentence):
            return given
        if isinstance(given, str):
            return cls(tokenizer.split(nfc(given)), given)
        try:
            tokens = list(map(nfc, given))
        except TypeError:
            raise MetaError(f"a sentence is a text or a list of tokens, not {given!r}") from None
        return cls(tokens, tokenizer.join(tokens))

    def __str__(self) -> str:
        return self.text
