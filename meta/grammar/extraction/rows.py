"""How records are written as rows of CSV, TSV or JSON Lines."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from meta.core.table_writer import delimited
from meta.grammar.extraction.record import OWN_COLUMNS, Record

_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class RowFormat:
    delimiter: str | None
    """None for JSON Lines."""
    fields: tuple[str, ...] = ()
    has_continuations: bool = False
    rules: frozenset[str] = frozenset()
    """If there are any, only their lines are written."""

    @property
    def header(self) -> list[str]:
        own = [name for name in OWN_COLUMNS[:-1] if name != "record" or self.has_continuations]
        return [*own, *self.fields, OWN_COLUMNS[-1]]

    def wants(self, rule: str | None) -> bool:
        return not self.rules or rule in self.rules

    def cells(self, record: Record) -> Sequence[object]:
        numbers = [record.line, record.record][: 1 + self.has_continuations]
        verdict = ["true", record.rule, record.template] if record.accepted else ["false", None, None]
        return [*numbers, *verdict, *map(record.fields.get, self.fields), None if record.accepted else record.text]

    def text(self, records: Iterable[Record]) -> str:
        wanted = (record for record in records if self.wants(record.rule))
        if self.delimiter:
            return delimited(map(self.cells, wanted), self.delimiter)
        return "".join([_encode(self._object(record)) + "\n" for record in wanted])

    def _object(self, record: Record) -> dict[str, Any]:
        row: dict[str, Any] = {"line": record.line}
        if self.has_continuations:
            row["record"] = record.record
        row |= {"accepted": record.accepted, "rule": record.rule, "template": record.template, "fields": record.fields}
        return row if record.accepted else row | {"rejected": record.text}
