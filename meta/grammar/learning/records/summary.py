"""What a log holds: its templates with their counts, the rarest first, and its rejected lines by kind."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from meta.core.files import PathLike
from meta.core.log_tokenizer import LogTokenizer
from meta.core.reports import Report, text_table
from meta.grammar.extraction.blocks import Block, Tally, matched_blocks, read_blocks
from meta.grammar.extraction.extracting import check_has_fields
from meta.grammar.extraction.record import SHOWN_HOLE
from meta.grammar.learning.records.mining import mine
from meta.grammar.learning.records.shapes import MARKS, message_of, shape_of
from meta.grammar.model.grammar import Grammar

_MAX_KINDS = 5000
"""Of templates, and of shapes of rejected lines. The rest are counted together."""
_OTHERS = "(others)"
_SHOWN = str.maketrans(dict.fromkeys(MARKS, SHOWN_HOLE) | {"\n": " "})


class RejectedKind(NamedTuple):
    template: str
    lines: int
    first_line: int


class LogSummary:
    def __init__(self, grammar: Grammar[Any]) -> None:
        tokenizer = grammar.tokenizer
        self._tokenizer = tokenizer if isinstance(tokenizer, LogTokenizer) else LogTokenizer()
        self._templates: dict[tuple[str, str], Tally] = {}
        self._rejected: dict[str, RejectedKind] = {}

    def add(self, block: Block) -> None:
        for tally in block.tallies():
            key = tally.rule, tally.template
            if key not in self._templates and len(self._templates) >= _MAX_KINDS:
                key = "", _OTHERS
            before = self._templates.get(key, Tally(*key, 0, tally.first_line))
            self._templates[key] = Tally(*key, before.lines + tally.lines, min(before.first_line, tally.first_line))
        for record in block.rejected():
            header, message = self._tokenizer.cut(record.text)
            shape = shape_of(message_of(message))
            if self._tokenizer.headers and not header:
                shape = "(indented)" if self._tokenizer.is_continuation(record.text) else f"(no header)\n{shape}"
            if shape not in self._rejected and len(self._rejected) >= _MAX_KINDS:
                shape = _OTHERS
            kind = self._rejected.get(shape, RejectedKind(shape, 0, record.line))
            self._rejected[shape] = RejectedKind(shape, kind.lines + 1, kind.first_line)

    @property
    def templates(self) -> list[Tally]:
        return sorted(self._templates.values(), key=lambda tally: (tally.lines, tally.first_line))

    @property
    def rejected(self) -> list[RejectedKind]:
        """Without their headers."""
        kinds = []
        for shape, members in mine({}, {shape: kind.lines for shape, kind in self._rejected.items()}).items():
            first = min(self._rejected[member].first_line for member in members)
            kinds.append(RejectedKind(shape.translate(_SHOWN), members.total(), first))
        return sorted(kinds, key=lambda kind: (kind.lines, kind.first_line))

    def _sections(self) -> Iterable[tuple[str, list[str], list[list[object]]]]:
        if rejected := self.rejected:
            rows: list[list[object]] = [[kind.lines, kind.first_line, kind.template] for kind in rejected]
            yield f"Rejected: {_counted(rows, 'kind')}", ["lines", "first", "kind"], rows
        rows = [[tally.lines, tally.first_line, tally.rule, tally.template] for tally in self.templates]
        yield f"Accepted: {_counted(rows, 'template')}", ["lines", "first", "rule", "template"], rows

    def __str__(self) -> str:
        return "\n\n".join(f"{title}\n{text_table(header, rows)}" for title, header, rows in self._sections())

    def report(self, title: str = "Templates") -> Report:
        page = Report(title).paragraph("The rarest come first. “first” is the number of the first such line.")
        for heading, header, rows in self._sections():
            page.heading(heading).table(header, rows)
        return page

    def save(self, path: PathLike, title: str = "Templates") -> None:
        """As an HTML page."""
        self.report(title).save(path)


def _counted(rows: list[list[Any]], noun: str) -> str:
    lines = sum(row[0] for row in rows)
    return f"{lines:,} line{'s' * (lines != 1)} of {len(rows):,} {noun}{'s' * (len(rows) != 1)}"


def summarize(
    grammar: Grammar[Any], source: PathLike, *, encoding: str | None = None, jobs: int | None = None
) -> LogSummary:
    """The summary of a file's lines."""
    check_has_fields(grammar)
    summary = LogSummary(grammar)
    for block in matched_blocks(grammar, read_blocks(source, encoding), jobs):
        summary.add(block)
    return summary
