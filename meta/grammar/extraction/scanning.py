"""A block that compiled code matches and writes."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from meta.grammar.extraction import kernels
from meta.grammar.extraction.blocks import Tally
from meta.grammar.extraction.extracting import Extractor
from meta.grammar.extraction.kernels import BLANK, REJECTED, UNDECIDED, Bytes, Numbers
from meta.grammar.extraction.program import MatchingProgram
from meta.grammar.extraction.record import HOLE, Record
from meta.grammar.extraction.rows import RowFormat
from meta.grammar.model.grammar import Grammar

_LINE, _RECORD = 10**30 + 1, 10**30 + 2
"""Stand for the numbers in a model row."""
_DEEPEST = 4096
_MARK = re.compile(f"({HOLE}[0-9]+{HOLE}|{_LINE}|{_RECORD})")


class ScannedBlock:
    def __init__(self, grammar: Grammar[Any], text: str) -> None:
        self._grammar, self._program = grammar, grammar.derived(MatchingProgram)
        self._content = text.encode()
        content = np.frombuffer(self._content, np.uint8)
        self._starts = np.append(0, np.flatnonzero(content == 10) + 1).astype(np.int32)
        count, program = len(self._starts) - 1, self._program
        self._cut = np.empty(len(content) + count + 2, np.uint8)
        self._kinds, self._bases = np.full(count, UNDECIDED, np.int32), np.zeros(count, np.int32)
        self._spans = np.empty(len(content), np.int32)
        if program.kinds:
            machine = program.code, program.sets, program.branches, program.entries, program.candidates
            continuations = program.matcher.tokenizer.continuations
            stack, width = np.empty((_DEEPEST, 3), np.int32), 2 * int(program.entries[:, 2].max())
            found = self._cut, self._kinds, self._bases, self._spans
            kernels.match_lines(content, self._starts, *machine, continuations, *found, stack, width)
        self._line = self._record = 0
        self._records = np.zeros(count, np.int64)
        self._others: list[Record] = []
        """The lines without a kind."""

    def _text(self, at: int) -> str:
        return self._content[self._starts[at] : self._starts[at + 1] - 1].decode()

    def follow(self, line: int, record: int) -> tuple[int, int]:
        self._line, self._record = line, record
        continues = np.array([kind.continues for kind in self._program.kinds] + [True] * -BLANK)[self._kinds]
        others = []
        for at in np.flatnonzero((self._kinds == REJECTED) | (self._kinds == UNDECIDED)).tolist():
            if not (text := self._text(at)).strip():
                self._kinds[at] = BLANK
                continue
            others.append(Extractor(self._grammar, begun=-1).record(line + at + 1, text))
            continues[at] = others[-1].record == -1
        if not record:  # nothing comes before the first line
            continues[np.flatnonzero(self._kinds != BLANK)[:1]] = False
        numbers = np.arange(line + 1, line + 1 + len(continues))
        self._records = np.maximum.accumulate(np.where(continues, record, numbers))
        self._others = [other._replace(record=int(self._records[other.line - line - 1])) for other in others]
        return line + len(continues), int(self._records[-1])

    def records(self) -> Iterator[Record]:
        extractor = Extractor(self._grammar, self._record)
        for at in np.flatnonzero(self._kinds != BLANK).tolist():
            yield extractor.record(self._line + at + 1, self._text(at))

    def rejected(self) -> Iterable[Record]:
        return (record for record in self._others if not record.accepted)

    def tallies(self) -> Iterator[Tally]:
        for at, first, count in zip(*np.unique(self._kinds, return_index=True, return_counts=True), strict=True):
            if at >= 0:
                kind = self._program.kinds[at]
                yield Tally(kind.template.name, kind.shown, int(count), self._line + int(first) + 1)
        yield from (Tally(r.rule or "", r.template, 1, r.line) for r in self._others if r.template is not None)

    def rows(self, format: RowFormat) -> memoryview:
        layouts = self._grammar.derived(_Layouts(format))
        ready = [format.text([record]).encode() for record in self._others]
        ends = np.cumsum([0, *map(len, ready)], dtype=np.int32)[1:]
        size = layouts.sizes[self._kinds[self._kinds >= 0]].sum() + sum(map(len, ready)) + 2 * len(self._cut) + 8
        out = np.empty(size, np.uint8)
        found = self._cut, self._kinds, self._bases, self._spans, self._line + 1, self._records
        others = np.frombuffer(b"".join(ready), np.uint8), ends
        length = kernels.write_rows(*found, *layouts[:3], ord(format.delimiter or "\0"), *others, out)
        return out[:length].data


class _RowLayouts(NamedTuple):
    firsts: Numbers
    pieces: Numbers
    texts: Bytes
    sizes: Numbers
    """The most that a row of each kind takes, besides twice the length of its values."""


@dataclass(frozen=True)
class _Layouts:
    """Takes apart a model row of each kind, so that only `RowFormat` knows what rows look like."""

    format: RowFormat

    def __call__(self, grammar: Grammar[Any]) -> _RowLayouts:
        firsts, sizes, texts = [], [], bytearray()
        pieces: list[tuple[int, int, int]] = []
        numbers = {str(_LINE): kernels.LINE_NUMBER, str(_RECORD): kernels.RECORD_NUMBER, "": kernels.ROW_END}
        for kind in grammar.derived(MatchingProgram).kinds:
            marks = {name: f"{HOLE}{at}{HOLE}" for at, name in enumerate(kind.names)}
            model = self.format.text([Record(_LINE, "", kind.shown, marks, kind.template.name, _RECORD)])
            parts = [*_MARK.split(model), ""]
            firsts.append(len(pieces))
            sizes.append(len(model.encode()))
            for text, mark in zip(parts[::2], parts[1::2], strict=True):
                start = len(texts)
                texts += text.encode()
                pieces.append((start, len(texts), numbers[mark] if mark in numbers else int(mark.strip(HOLE))))
        arrays = np.array(firsts, np.int32), np.array(pieces, np.int32).reshape(-1, 3)
        return _RowLayouts(*arrays, np.array(texts, np.uint8), np.array(sizes, np.int32))
