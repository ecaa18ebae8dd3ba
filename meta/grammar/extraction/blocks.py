"""A file is matched in blocks of lines, so that its length costs no memory. Blank lines are passed over."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, Protocol

from meta.core.files import PathLike, bounded_lines, open_text
from meta.core.jobs import map_ordered
from meta.grammar.extraction.extracting import Extractor
from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.extraction.record import Record
from meta.grammar.extraction.rows import RowFormat
from meta.grammar.model.grammar import Grammar

BLOCK_SIZE = 1 << 21
"""In characters. What fits into one block is matched sooner than compiled code is loaded."""


class Tally(NamedTuple):
    rule: str
    template: str
    lines: int
    first_line: int


class Block(Protocol):
    """The matches of some lines."""

    def follow(self, line: int, record: int) -> tuple[int, int]:
        """Take the numbers of the last line and record before the block, and give those at its end."""

    def records(self) -> Iterable[Record]: ...

    def rejected(self) -> Iterable[Record]: ...

    def tallies(self) -> Iterable[Tally]: ...

    def rows(self, format: RowFormat) -> bytes | memoryview: ...


class PlainBlock:
    def __init__(self, grammar: Grammar[Any], text: str) -> None:
        self._grammar, self._lines = grammar, text.split("\n")[:-1]
        self._records: list[Record] = []

    def follow(self, line: int, record: int) -> tuple[int, int]:
        extractor = Extractor(self._grammar, record)
        numbered = enumerate(self._lines, line + 1)
        self._records = [extractor.record(number, text) for number, text in numbered if text.strip()]
        return line + len(self._lines), extractor.begun

    def records(self) -> Iterable[Record]:
        return self._records

    def rejected(self) -> Iterable[Record]:
        return (record for record in self._records if not record.accepted)

    def tallies(self) -> Iterable[Tally]:
        return (Tally(r.rule or "", r.template, 1, r.line) for r in self._records if r.template is not None)

    def rows(self, format: RowFormat) -> bytes:
        return format.text(self._records).encode()


def read_blocks(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """Each ends with a line end."""
    with open_text(path, encoding) as stream:
        while text := stream.read(BLOCK_SIZE):
            if not text.endswith("\n"):
                text += next(bounded_lines(stream, path), "").removesuffix("\n") + "\n"
            yield text


def block_of(grammar: Grammar[Any], text: str, is_large: bool) -> Block:
    if is_large and grammar.derived(TemplateMatcher.of):
        from meta.grammar.extraction.scanning import ScannedBlock

        return ScannedBlock(grammar, text)
    return PlainBlock(grammar, text)


def matched_blocks(grammar: Grammar[Any], texts: Iterator[str], jobs: int | None = None) -> Iterator[Block]:
    first_two = list(itertools.islice(texts, 2))
    is_large = len(first_two) > 1
    line = record = 0
    texts = itertools.chain(first_two, texts)
    for block in map_ordered(lambda text: block_of(grammar, text, is_large), texts, jobs if is_large else 1):
        line, record = block.follow(line, record)
        yield block
