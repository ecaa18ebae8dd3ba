"""Tokens of programs and data files: comments are skipped, and line ends and indentation may be tokens."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import Field, model_validator

from meta.core.tokenizer import Tokenizer

LINE_END, INDENT, DEDENT = "\n", "<indent>", "<dedent>"
END_TAG = "</"
BRACKETS = {"(": ")", "[": "]", "{": "}"}
_CLOSING = frozenset(BRACKETS.values())
_TAB = 8
_START_TAG = re.compile(r"<\w")
_WORD = re.compile(r"\w")


class ProgramTokenizer(Tokenizer):
    """Cuts text by patterns, which an oracle's answers choose. At each place the first that matches wins."""

    skip: str = Field(default=" \t\r\n", pattern=r"^[ \t\r\n\f]*$")
    """The white space that means nothing. Runs of other spaces are tokens."""
    comments: tuple[str, ...] = ()
    """Patterns of what else is skipped: comments, and marks that continue a line."""
    strings: tuple[str, ...] = ()
    """Patterns of strings."""
    compounds: tuple[str, ...] = ()
    """Patterns of other tokens that hold signs, such as dates or `$name`."""
    number: str = r"\d\w*"
    """The pattern of numbers."""
    word: str = r"\w+"
    """The pattern of names and keywords."""
    operators: tuple[str, ...] = ()
    """Tokens of several signs. The longest wins. Any other character is a token on its own."""
    tight: tuple[tuple[str, str], ...] = ()
    """Pairs of tokens that are written with no space between them. `a` stands for any word, `"` for any string."""
    caseless: tuple[str, ...] = ()
    """Keywords that may be written in any case. Their tokens are in capitals."""
    lines: bool = False
    """Whether each line that holds a token ends in one line-end token, the last line too."""
    open_lines: str = Field(default="", pattern=r"^[(\[{]*$")
    """A line does not end directly inside these brackets."""
    continue_after: tuple[str, ...] = ()
    """A line does not end after these tokens."""
    continue_before: tuple[str, ...] = ()
    """A line does not end before these tokens."""
    indent: str = Field(default="", pattern=r"^[ \t]*$")
    """One step of indentation, if that matters. A deeper block then stands between `<indent>` and `<dedent>`."""
    tags: bool = False
    """Whether `</name` is the token `</` where it closes the element that `<name` opened. `/` closes one too."""

    @model_validator(mode="after")
    def _compiles(self) -> "ProgramTokenizer":
        try:
            self._scanner  # noqa: B018
        except (re.error, RecursionError, OverflowError) as error:
            raise ValueError(f"a pattern is not valid: {error}") from None
        return self

    def replace(self, **settings: Any) -> "ProgramTokenizer":
        return ProgramTokenizer(**{name: getattr(self, name) for name in type(self).model_fields} | settings)

    def split(self, text: str) -> list[str]:
        scanner = self._scanner
        tokens = scanner.findall(LINE_END + text if self.lines else text)
        if scanner.groups > 1:
            own = scanner.groupindex["token"] - 1
            tokens = [groups[own] for groups in tokens]
        while tokens and not tokens[-1]:
            tokens.pop()
        if self.caseless:
            keywords = self._keywords
            tokens = [folded if (folded := token.upper()) in keywords else token for token in tokens]
        if self.tags:
            tokens = [END_TAG if token == due else token for token, due in _with_end_tags(tokens)]
        return self._logical_lines(tokens) if self.lines else tokens

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Where each token of `split` stands. Line ends and indentation take no room."""
        solid, spans, end = iter(self.solid_spans(text)), [], 0
        for token in self.split(text):
            start = end
            if not (token.isspace() or self.is_layout(token)):
                start, end = next(solid)
            elif text.startswith(token, end) and not self.is_layout(token):
                end += len(token)
            spans.append((start, end))
        return spans

    def solid_spans(self, text: str) -> list[tuple[int, int]]:
        """Where the tokens stand that are not white space or layout."""
        return [match.span("token") for match in self._scanner.finditer(text) if match["token"].strip()]

    def is_token(self, token: str) -> bool:
        """Whether some text has this token. `split` alone cannot tell, since it ends the line."""
        if self.is_layout(token):
            return token == LINE_END or bool(self.indent)
        if self.tags and token == END_TAG:
            return True
        match = self._scanner.match(token)
        is_folded = token.upper() not in self._keywords or token == token.upper()
        return match is not None and match["token"] == token != "" and is_folded

    def is_layout(self, token: str) -> bool:
        return self.lines and token in (LINE_END, INDENT, DEDENT)

    @property
    def separator(self) -> str | None:
        """What `join` puts between any two tokens, or None if that depends on the tokens."""
        return None if self.lines or self.tight or self.tags else self._space

    @functools.cached_property
    def spaces_suffice(self) -> bool:
        """Whether any tokens, with spaces between them, are cut into the same tokens again."""
        return self.separator == " " and not any("(?<" in pattern for pattern in self.strings)

    def join(self, tokens: Sequence[str]) -> str:
        space = self._space
        if self.separator is not None:
            return space.join(tokens)
        if self.tags:
            tokens = [due if token == END_TAG else token for token, due in _with_end_tags(tokens)]
        parts, depth, previous = [], 0, LINE_END
        for token in tokens:
            if self.indent and token in (INDENT, DEDENT):
                depth += 1 if token == INDENT else -1
                continue
            if previous == LINE_END:
                parts.append(self.indent * depth)
            elif token != LINE_END and not self._touch(previous, token):
                parts.append(space)
            parts.append(token)
            previous = token
        return "".join(parts)

    def kinds(self) -> list[str]:
        """The patterns of tokens, in the order in which they are tried."""
        operators = sorted(self.operators, key=lambda operator: (-len(operator), operator))
        spaces = [] if " " in self.skip else [" +"]
        return [*self.strings, *self.compounds, self.number, self.word, *map(re.escape, operators), *spaces]

    def gap(self) -> str:
        """The pattern of what is skipped."""
        return "|".join([*([f"[{self.skip}]+"] if self.skip else []), *self.comments])

    @property
    def _space(self) -> str:
        return " " if " " in self.skip else ""

    @functools.cached_property
    def _keywords(self) -> frozenset[str]:
        return frozenset(keyword.upper() for keyword in self.caseless)

    @functools.cached_property
    def _tight(self) -> frozenset[tuple[str, str]]:
        return frozenset(self.tight)

    @functools.cached_property
    def _scanner(self) -> re.Pattern[str]:
        skipped = f"(?:{self.gap()})*" if self.gap() else ""
        line_end = [r"\n[ \t]*"] if self.lines else []
        return re.compile(f"{skipped}(?P<token>{'|'.join([*line_end, *self.kinds()])}|[\\s\\S]|\\Z)")

    def _touch(self, left: str, right: str) -> bool:
        if self.tags and right.startswith(">"):
            return True
        return bool(self.tight) and (look(left), look(right)) in self._tight

    def _logical_lines(self, scanned: list[str]) -> list[str]:
        """A scanned line end comes with the indentation of the next line."""
        tokens: list[str] = []
        inside, levels, line_start = [""], [0], ""
        for token in scanned:
            if token[:1] == LINE_END:
                line_start = token
                continue
            if line_start:
                _drop_trailing_space(tokens)
                if self._continues(tokens, inside[-1], token):
                    tokens += [] if self._space else [" "]
                else:
                    tokens += [LINE_END] if tokens else []
                    tokens += _indentation(levels, len(line_start.expandtabs(_TAB)) - 1) if self.indent else []
                line_start = ""
            if token in BRACKETS:
                inside.append(token)
            elif token in _CLOSING and len(inside) > 1:
                inside.pop()
            tokens.append(token)
        _drop_trailing_space(tokens)
        return [*tokens, LINE_END, *_indentation(levels, 0)] if tokens else []

    def _continues(self, tokens: list[str], bracket: str, following: str) -> bool:
        if bracket and bracket in self.open_lines:
            return True
        return bool(tokens) and (tokens[-1] in self.continue_after or following in self.continue_before)


def look(token: str) -> str:
    """The token in the notation of `tight`."""
    if len(token) > 1 and (token[-1] in "\"'`" or len(token.split()) > 1):
        return '"'
    return "a" if _WORD.search(token) else token


def _with_end_tags(tokens: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each token, and the end tag that is due where it stands."""
    due = [END_TAG]
    for token in tokens:
        yield token, due[-1]
        if _START_TAG.match(token):
            due.append(END_TAG + token[1:])
        elif (token == "/" or token.startswith(END_TAG)) and len(due) > 1:
            due.pop()


def _drop_trailing_space(tokens: list[str]) -> None:
    while tokens and tokens[-1].isspace():
        tokens.pop()


def _indentation(levels: list[int], column: int) -> list[str]:
    """The tokens that lead to that column. One that no open block has closes a block and opens another."""
    tokens = []
    while column < levels[-1]:
        levels.pop()
        tokens.append(DEDENT)
    if column > levels[-1]:
        levels.append(column)
        tokens.append(INDENT)
    return tokens
