"""From a file to a table, with a row for each line."""

import json
import tempfile
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from typing import Any

from meta.core.errors import MetaError
from meta.core.files import PathLike, extension
from meta.core.jobs import map_ordered
from meta.core.saving import check_extension, replacing
from meta.core.table_writer import delimited, save_workbook
from meta.grammar.extraction.blocks import Block, matched_blocks, read_blocks
from meta.grammar.extraction.extracting import check_has_fields
from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.extraction.record import Record
from meta.grammar.extraction.rows import RowFormat
from meta.grammar.model.grammar import Grammar

DELIMITERS = {".csv": ",", ".tsv": "\t", ".xlsx": ",", ".jsonl": None, ".json": None}
_MAX_NAMES_SHOWN = 12


def extract_table(
    grammar: Grammar[Any],
    source: PathLike,
    output: PathLike,
    *,
    rules: Collection[str] = (),
    as_json: bool = False,
    encoding: str | None = None,
    jobs: int | None = None,
    watch: Callable[[Block], None] = lambda block: None,
) -> int:
    """Write a row for each line of `source`, and return how many lines are rejected.

    The output's name tells the format: CSV, TSV, xlsx or JSON Lines. With `rules`, only those templates' lines and
    fields are written. `watch` sees each block of matched lines.
    """
    check_has_fields(grammar)
    check_extension(output, [".jsonl", ".json", ".txt"] if as_json else [*DELIMITERS, ".txt"])
    rejected = 0

    def blocks() -> Iterator[Block]:
        nonlocal rejected
        for block in matched_blocks(grammar, read_blocks(source, encoding), jobs):
            rejected += sum(1 for _ in block.rejected())
            watch(block)
            yield block

    format = _format(grammar, None if as_json else DELIMITERS.get(extension(output), ","), rules)
    if format.delimiter and not grammar.derived(TemplateMatcher.of):
        _write_when_complete(output, format, (record for block in blocks() for record in block.records()))
    elif extension(output) == ".xlsx":
        _write(output, format, (record for block in blocks() for record in block.records()))
    else:
        with replacing(output) as stream:
            head = delimited([format.header], format.delimiter).encode() if format.delimiter else b""
            for rows in map_ordered(lambda block: block.rows(format), blocks(), jobs):
                stream.write(head)  # not before the input has been opened
                stream.write(rows)
                head = b""
            stream.write(head)
    return rejected


def _format(grammar: Grammar[Any], delimiter: str | None, rules: Collection[str]) -> RowFormat:
    matcher = grammar.derived(TemplateMatcher.of)
    kinds = [kind for branch in matcher.branches for kind in branch.kinds] if matcher else []
    known = list(dict.fromkeys([kind.template.name for kind in kinds] or [s.name for s in grammar.nonterminals]))
    rules = frozenset([rules] if isinstance(rules, str) else rules)
    if unknown := sorted(rules.difference(known)):
        more = ", and more" * (len(known) > _MAX_NAMES_SHOWN)
        raise MetaError(
            f"the grammar has no rule {unknown[0]}", f"It has: {', '.join(known[:_MAX_NAMES_SHOWN])}{more}."
        )
    fields = dict.fromkeys(name for kind in kinds if not rules or kind.template.name in rules for name in kind.names)
    return RowFormat(delimiter, tuple(fields), any(kind.continues for kind in kinds), rules)


def _write_when_complete(output: PathLike, format: RowFormat, records: Iterator[Record]) -> None:
    """Where a parser finds the fields, the columns are known only after the last line."""
    fields: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        for record in records:
            if format.wants(record.rule):
                fields |= dict.fromkeys(record.fields)
                waiting.write(json.dumps(record) + "\n")
        waiting.seek(0)
        _write(output, replace(format, fields=tuple(fields)), (Record(*json.loads(line)) for line in waiting))


def _write(output: PathLike, format: RowFormat, records: Iterator[Record]) -> None:
    if extension(output) == ".xlsx":
        save_workbook(output, format.header, (format.cells(r) for r in records if format.wants(r.rule)))
        return
    with replacing(output) as stream:
        stream.write(delimited([format.header], format.delimiter or ",").encode())
        stream.writelines(format.text([record]).encode() for record in records)
