"""Tokens of log lines, queries, data and programs."""

import functools
import re
from collections.abc import Sequence
from typing import Annotated, NamedTuple

from pydantic import Field

from meta.core.tokenizer import Tokenizer

WORD = re.compile(r"\w+")
_RUNS = {"0": r"\d\w*", "a": r"[^\W\d]\w*", "e": r"\d+[eE]"}
_SHAPED = re.compile(r"(?P<e>\d+[eE](?=[-+]\d))|(?P<number>\d\w*)|(?P<a>\w+)")


class CodeTokenizer(Tokenizer):
    """Words, numbers, quoted strings and signs, whether or not spaces part them."""

    skip: str = Field(" \t\r\n", pattern=r"^[ \t\r\n]*$")
    """The white space that means nothing. Other line ends, and runs of other spaces, are tokens."""
    quotes: str = Field('"', pattern="^[\"'`]*$")
    """Each of these opens a string that it closes on the same line. A backslash escapes what follows it."""
    comments: tuple[Annotated[str, Field(pattern=r"^[^\w\s]+$")], ...] = ()
    """Each of these begins a token that runs to the end of the line."""
    compounds: tuple[Annotated[str, Field(pattern=r"^\S\S+$")], ...] = ()
    """Shapes that are one token, such as `<=` or `-0.0`, where 0 stands for a number, a for a word, and e for the `1e`
    of `1e-5`."""

    def split(self, text: str) -> list[str]:
        return _scanner(self).findall(text.rstrip(self.skip))

    def join(self, tokens: Sequence[str]) -> str:
        if " " not in self.skip:
            return "".join(tokens)
        if not self.comments and "\n" in self.skip:
            return " ".join(tokens)
        after_comment = "\n" * ("\n" in self.skip)
        text = "".join(token + (after_comment if token.startswith(self.comments) else " ") for token in tokens)
        return text.removesuffix(" ").replace(" \n", "\n").replace("\n ", "\n")

    def gap(self) -> str:
        """The pattern of what is skipped."""
        return f"[{self.skip}]+" if self.skip else ""

    def guarded(self, pattern: str, examples: Sequence[str]) -> str:
        """A pattern of tokens like the examples, made to match in a text only where such a token would be cut."""
        kinds = _kinds(self)
        places = {
            next(at for at, kind in enumerate(kinds) if re.fullmatch(kind.pattern, example))
            for example in examples
            if self.split(example) == [example]
        }
        # A class may hold more shapes than its examples show. Those that it matches in full are no rivals.
        places |= {at for at, kind in enumerate(kinds) if re.fullmatch(pattern, kind.specimen)}
        starts = {shape(token)[0] for token in (*examples, *(kinds[at].specimen for at in places)) if token}
        rivals = [
            kind.pattern
            for at, kind in enumerate(kinds[: max(places, default=0)])
            if at not in places and shape(kind.specimen)[0] in starts
        ]
        endings = dict.fromkeys(kinds[at].ending for at in sorted(places))
        return (f"(?!{'|'.join(rivals)})" if rivals else "") + pattern + "".join(endings)


def shape(token: str) -> str:
    """The token in the notation of `compounds`."""
    return _SHAPED.sub(lambda run: "0" if run["number"] else str(run.lastgroup), token)


class _Kind(NamedTuple):
    pattern: str
    specimen: str
    ending: str = ""
    """What shows that such a token has ended."""


@functools.lru_cache(64)
def _kinds(tokenizer: CodeTokenizer) -> list[_Kind]:
    """In the order in which they are tried."""
    kinds = [_Kind(re.escape(mark) + r"[^\n]*", mark, r"(?![^\n])") for mark in tokenizer.comments]
    kinds += [_Kind(rf"{quote}(?:[^{quote}\\\n]|\\.)*{quote}", f"{quote}a{quote}") for quote in tokenizer.quotes]
    for compound in [*sorted(tokenizer.compounds, key=lambda compound: (-len(compound), compound)), "0", "a"]:
        pattern = "".join(_RUNS.get(part) or re.escape(part) for part in compound)
        kinds.append(_Kind(pattern, compound.replace("0", "1").replace("e", "1e"), r"(?!\w)" * (compound[-1] in _RUNS)))
    if " " not in tokenizer.skip:
        kinds.append(_Kind(" +", " ", "(?! )"))
    return [*kinds, _Kind(r"[\s\S]", "\0")]


@functools.lru_cache(64)
def _scanner(tokenizer: CodeTokenizer) -> re.Pattern[str]:
    skipped = f"[{tokenizer.skip}]*+" if tokenizer.skip else ""
    return re.compile(f"{skipped}({'|'.join(kind.pattern for kind in _kinds(tokenizer))})")
