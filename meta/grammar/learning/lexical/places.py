"""Places in valid texts, where other tokens can be tried, and how to try many with few questions."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple, Protocol, TypeVar

from meta.core.program_tokenizer import ProgramTokenizer, look

Item = TypeVar("Item")
Fits = Callable[[str], bool]
JUNK = " zq ) ] ? } ( zq = , "
"""No language takes this, outside its strings and comments."""


class Oracle(Protocol):
    def __call__(self, text: str, /) -> bool: ...

    def each(self, texts: Iterable[str], /) -> Iterator[bool]: ...


class Place(NamedTuple):
    """What stands on both sides of a token in a valid text."""

    before: str
    after: str
    ask: Oracle

    def fits(self, token: str) -> bool:
        return self.ask(self.before + token + self.after)

    def fitting(self, tokens: Iterable[str]) -> list[str]:
        tokens = list(tokens)
        answers = self.ask.each(self.before + token + self.after for token in tokens)
        return list(itertools.compress(tokens, answers))


class Scan:
    """A valid text and its tokens. Gap i is what stands before token i, and the last gap ends the text."""

    def __init__(self, text: str, tokenizer: ProgramTokenizer) -> None:
        self.text = text
        self.spans = tokenizer.solid_spans(text)
        self.tokens = [text[start:end] for start, end in self.spans]
        edges = [0, *itertools.chain.from_iterable(self.spans), len(text)]
        self.gaps = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]

    def place(self, at: int, ask: Oracle, count: int = 1) -> Place:
        return Place(self.text[: self.spans[at][0]], self.text[self.spans[at + count - 1][1] :], ask)

    def with_gaps(self, changes: dict[int, str]) -> str:
        gaps = (changes.get(at, gap) for at, gap in enumerate(self.gaps))
        return "".join(gap + token for gap, token in zip(gaps, [*self.tokens, ""], strict=True))

    def with_tokens(self, changes: dict[int, str]) -> str:
        tokens = (changes.get(at, token) for at, token in enumerate([*self.tokens, ""]))
        return "".join(gap + token for gap, token in zip(self.gaps, tokens, strict=True))

    def touching(self) -> list[int]:
        """The empty gaps between tokens."""
        return [at for at in range(1, len(self.tokens)) if not self.gaps[at]]

    def looks(self, gap: int) -> tuple[str, str]:
        """Those of the tokens on both sides of it."""
        return look(self.tokens[gap - 1]), look(self.tokens[gap])

    def spaced_pairs(self) -> set[tuple[str, str]]:
        """The looks of tokens that have a space between them, and another behind them."""
        gaps = (at for at in range(1, len(self.tokens)) if self.gaps[at] == self.gaps[at + 1] == " ")
        return set(map(self.looks, gaps))

    def context(self, at: int) -> tuple[str, str]:
        """The looks of a token's neighbours."""
        before, after = self.tokens[at - 1] if at else "", "".join(self.tokens[at + 1 : at + 2])
        return look(before), look(after)


def is_sign(token: str) -> bool:
    """Whether it could be an operator, or a part of one."""
    return bool(token) and not any(c.isalnum() or c.isspace() or c in "_\"'`()[]{}" for c in token)


def scans(texts: Iterable[str], tokenizer: ProgramTokenizer) -> list[Scan]:
    """The fewest tokens first."""
    return sorted((Scan(text, tokenizer) for text in texts), key=lambda scan: len(scan.tokens))


def places_of(wanted: Callable[[str], object], hosts: Sequence[Scan], ask: Oracle) -> Iterator[Place]:
    """Places of such tokens, one for each pair of neighbours."""
    seen: set[Hashable] = set()
    for host in hosts:
        for at, token in enumerate(host.tokens):
            if wanted(token) and host.context(at) not in seen:
                seen.add(host.context(at))
                yield host.place(at, ask)


def sift(items: Sequence[Item], fit: Callable[[Sequence[Item]], bool], refused: bool = False) -> list[Item]:
    """The items that fit, found by group testing: all at once, then by halves. `refused` spares the first question."""
    if not items or (not refused and fit(items)):
        return list(items)
    if len(items) == 1:
        return []
    half = len(items) // 2
    first = sift(items[:half], fit)
    return first + sift(items[half:], fit, refused=len(first) == half)
