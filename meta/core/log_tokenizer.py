"""Tokens of a log: the header of a line, and then the words of its message."""

import functools
import re
from collections.abc import Sequence

from pydantic import field_validator

from meta.core.tokenizer import Tokenizer

WORD = re.compile(r'(?:"(?:[^"\\\n]|\\.)*+"|\S)++')
"""A string in double quotes stays in its word, with its spaces."""
SEPARATORS = "|\t;,"
"""These may part the columns of a header without a space."""
INDENTED = r"[ \t]+(?P<continuation>\S.*)"
HEADER_END = rf"(?:(?!\S)|(?<=[{SEPARATORS}\]]))"


class LogTokenizer(Tokenizer):
    """The header of a line as one token, and then words."""

    headers: tuple[str, ...] = ()
    """Regular expressions. The first that matches the beginning of a line cuts off its header."""
    continuations: bool = False
    """Whether an indented line without a header is one token."""

    @field_validator("headers")
    @classmethod
    def _compile(cls, headers: tuple[str, ...]) -> tuple[str, ...]:
        try:
            compiled_headers(headers)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(str(error)) from None
        return headers

    def split(self, text: str) -> list[str]:
        """Line ends between the lines of one record are tokens."""
        if "\n" in text:
            lines = filter(None, map(self.split, text.split("\n")))
            return [token for line in lines for token in ("\n", *line)][1:]
        header, message = self.cut(text)
        if header:
            return [header, *words_of(message)]
        if self.is_continuation(text):
            return [text.rstrip()]
        return words_of(text)

    def cut(self, line: str) -> tuple[str, str]:
        """The header, which is empty if there is none, and the rest."""
        line = line.lstrip()
        for pattern in compiled_headers(self.headers):
            if match := pattern.match(line):
                return match[0], line[match.end() :]
        return "", line

    def is_headless(self, line: str) -> bool:
        """Whether it is indented or blank, and has no header."""
        return self.continuations and not line[:1].strip() and not self.cut(line)[0]

    def is_continuation(self, headless: str) -> bool:
        return self.continuations and headless.startswith((" ", "\t")) and not headless.isspace()

    def join(self, tokens: Sequence[str]) -> str:
        if self.headers and tokens and tokens[0].endswith(self._last_separators()):
            tokens = ["".join(tokens[:2]), *tokens[2:]]
        return " ".join(tokens).replace(" \n ", "\n")

    def _last_separators(self) -> tuple[str, ...]:
        """The signs that end a header, with no space before the message."""
        return tuple(sign for sign in SEPARATORS for header in self.headers if header.endswith(sign))

    def gap(self) -> str:
        """The pattern of what is skipped."""
        return r"\s+"

    def guarded(self, pattern: str, examples: Sequence[str]) -> str:
        """A pattern of tokens, made to match in a text only where such a token would end."""
        if any(header in pattern for header in self.headers):
            return pattern + HEADER_END
        if INDENTED in pattern:
            return rf"(?<![^\n]){pattern}"
        return pattern if examples == ["\n"] else pattern + r"(?!\S)"


class LineTokenizer(Tokenizer):
    """The whole text is one token, without the white space around it."""

    def split(self, text: str) -> list[str]:
        return [text.strip()] if text.strip() else []

    def gap(self) -> str:
        return r"\s+"


def words_of(message: str) -> list[str]:
    return WORD.findall(message) if '"' in message else message.split()


@functools.lru_cache(64)
def compiled_headers(headers: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(f"(?:{header}){HEADER_END}") for header in headers]
