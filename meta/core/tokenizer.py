"""How text is cut into tokens and put together again."""

from abc import abstractmethod
from collections.abc import Sequence

from meta.core.registry import Registry
from meta.core.strategy import Strategy


class Tokenizer(Strategy):
    """Cuts text into tokens. A grammar keeps its tokeniser, so that it reads text as its examples were read."""

    @abstractmethod
    def split(self, text: str) -> list[str]:
        """The tokens of a text, which comes in NFC."""

    def join(self, tokens: Sequence[str]) -> str:
        """A text that splits into these tokens."""
        return " ".join(tokens)


class WordTokenizer(Tokenizer):
    """Tokens are what stands between white space."""

    def split(self, text: str) -> list[str]:
        return text.split()


class CharacterTokenizer(Tokenizer):
    """Every character is a token, spaces too."""

    def split(self, text: str) -> list[str]:
        return list(text)

    def join(self, tokens: Sequence[str]) -> str:
        return "".join(tokens)


tokenizers: Registry[Tokenizer] = Registry("tokenizers", Tokenizer)
