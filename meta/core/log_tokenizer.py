"""Tokens of a log: the header of a line, and then the words of its message."""

import functools
import re
from collections.abc import Sequence

from pydantic import field_validator

from meta.core.tokenizer import Tokenizer

WORD = re.compile(r'(?:"(?:[^"\\\n]|\\.)*+"|\S)++')
"""A string in double quotes stays in its word, with its spaces."""
INDENTED = r"[ \t]+(?P<continuation>\S.*)"
_LAST_SEPARATOR = re.compile(r"\[([^\w ])\]\Z")
"""A header that ends in a set of one sign, such as `[|]`, has no space before the message."""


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
        signs = tuple(match[1] for header in self.headers if (match := _LAST_SEPARATOR.search(header[-3:])))
        if tokens and tokens[0].endswith(signs):
            tokens = ["".join(tokens[:2]), *tokens[2:]]
        return " ".join(tokens).replace(" \n ", "\n")

    def gap(self) -> str:
        """The pattern of what is skipped."""
        return r"\s+"

    def guarded(self, pattern: str, examples: Sequence[str]) -> str:
        """A pattern of tokens, made to match in a text only where such a token would end."""
        if any(header in pattern and not needs_space(header) for header in self.headers):
            return pattern
        if INDENTED in pattern:
            return rf"(?<![^\n]){pattern}"
        return pattern if examples == ["\n"] else pattern + r"(?!\S)"


class LineTokenizer(Tokenizer):
    """The whole text is one token, without the white space around it."""

    def split(self, text: str) -> list[str]:
        return [text.strip()] if text.strip() else []

    def gap(self) -> str:
        return r"\s+"


def needs_space(header: str) -> bool:
    """Whether white space, or the end of the line, must follow a match of this pattern."""
    return not (header.endswith(r"\]") or _LAST_SEPARATOR.search(header[-3:]))


def words_of(message: str) -> list[str]:
    return WORD.findall(message) if '"' in message else message.split()


@functools.lru_cache(64)
def compiled_headers(headers: tuple[str, ...]) -> list[re.Pattern[str]]:
    return [re.compile(f"(?:{header})" + r"(?!\S)" * needs_space(header)) for header in headers]
