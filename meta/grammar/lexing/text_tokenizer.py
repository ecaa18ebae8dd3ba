"""Tokenisers that are made of patterns. With them a sentence is its text, and the parser finds its tokens."""

import functools
import itertools
import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import field_validator

from meta.core.errors import MetaError
from meta.core.tokenizer import Tokenizer
from meta.grammar.lexing.patterns import shortest_match, structure
from meta.grammar.model.symbols import Terminal, TokenClass

MAX_CHARACTERS = 1 << 29


def check_length(text: str) -> None:
    if len(text) > MAX_CHARACTERS:
        raise MetaError(f"a text of {len(text):,} characters is too long", f"The limit is {MAX_CHARACTERS:,}.")


def is_token(text: str, tokenizer: Tokenizer) -> bool:
    """Whether some text has it as a token. A tokeniser that adds tokens of its own tells by a method of this name."""
    return bool(tokenizer.is_token(text)) if hasattr(tokenizer, "is_token") else tokenizer.split(text) == [text]


class TextTokenizer(Tokenizer):
    """Which terminal a token is depends on more than its spelling: on the order of rules, a mode, or the parser."""

    @abstractmethod
    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where the tokens begin and end, as far as can be told without a parser."""

    @abstractmethod
    def yields(self, token: str, terminal: Terminal) -> bool:
        """Whether some text has that token as that terminal."""

    @abstractmethod
    def other_joins(self, tokens: Sequence[str]) -> Iterator[str]:
        """Texts to try where that of `join` is cut otherwise than it was meant."""

    def split(self, text: str) -> list[str]:
        return [text[start:end] for start, end in self.spans(text)]

    @staticmethod
    def separators(skipped: Iterable[str]) -> list[str]:
        """What may stand between tokens, the plainest first."""
        skipped = list(skipped)
        plain = [gap for gap in (" ", "\n", "\t") if any(re.fullmatch(pattern, gap) for pattern in skipped)]
        others = [shortest_match(structure(pattern)) or "" for pattern in skipped]
        return list(dict.fromkeys([*plain[:1], "", *plain, *others, *(other + "\n" for other in others if other)]))

    def __getstate__(self) -> dict[Any, Any]:
        state = super().__getstate__()
        return state | {"__dict__": {name: getattr(self, name) for name in type(self).model_fields}}


class PatternTokenizer(TextTokenizer):
    """The next token is a match of any terminal that the parser expects, as with Lark's dynamic lexer."""

    patterns: tuple[str, ...] = ()
    """Regular expressions of the tokens."""
    skip: tuple[str, ...] = ()
    """Regular expressions of what may be skipped."""
    tight: bool = False
    """Write tokens with nothing between them, though something may be skipped."""

    @field_validator("patterns", "skip")
    @classmethod
    def _compile(cls, patterns: tuple[str, ...]) -> tuple[str, ...]:
        try:
            _compiled(patterns)
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(str(error)) from None
        return patterns

    def pattern_of(self, terminal: Terminal) -> str:
        """A keyword among the `patterns` may be guarded against the letters that could follow it."""
        if isinstance(terminal, TokenClass):
            return terminal.pattern
        plain = re.escape(terminal.name)
        return next((p for p in (plain, plain + r"(?!\w)", plain + r"(?!\S)") if p in self.patterns), plain)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """By the longest match of any pattern, or else one character."""
        spans, at, kinds = [], 0, (_compiled(self.patterns), _compiled(self.skip))
        while at < len(text):
            token, gap = (max((m.end() for p in some if (m := p.match(text, at))), default=at) for some in kinds)
            end = max(token, gap, at + 1)
            if gap <= token:
                spans.append((at, end))
            at = end
        return spans

    def yields(self, token: str, terminal: Terminal) -> bool:
        match = re.match(self.pattern_of(terminal), token)
        return match is not None and match.end() == len(token)

    def join(self, tokens: Sequence[str]) -> str:
        return ("" if self.tight else _separator(self.skip)).join(tokens)

    def other_joins(self, tokens: Sequence[str]) -> Iterator[str]:
        parts, separators = list(tokens[:1]), self.separators(self.skip)
        for token, following in itertools.pairwise(tokens):
            parts += next((gap for gap in separators if self._parts(token, gap + following)), ""), following
        yield "".join(parts)
        yield from (separator.join(tokens) for separator in separators[1:])

    def _parts(self, token: str, rest: str) -> bool:
        ends = [match.end() for pattern in _compiled(self.patterns) if (match := pattern.match(token + rest))]
        return max(ends, default=0) == len(token)

    def gap(self) -> str:
        return "|".join(self.skip)


@functools.lru_cache(64)
def _compiled(patterns: tuple[str, ...]) -> list[re.Pattern[str]]:
    return list(map(re.compile, patterns))


@functools.lru_cache(64)
def _separator(skip: tuple[str, ...]) -> str:
    return TextTokenizer.separators(skip)[0]
