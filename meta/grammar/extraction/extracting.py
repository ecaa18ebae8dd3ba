"""What `Grammar.extract` and `Grammar.extract_many` do."""

from collections.abc import Iterable, Iterator
from typing import Any

from meta.core.errors import MetaError
from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.extraction.record import Record
from meta.grammar.extraction.trees import TreeReader
from meta.grammar.model.grammar import Grammar


def extract_many(grammar: Grammar[Any], lines: Iterable[str]) -> Iterator[Record]:
    """A record for each line, made as it is asked for. A line may come with its line end."""
    if isinstance(lines, str):
        raise MetaError("extract_many takes a list of lines, or an open file", "For one line, call extract.")
    check_has_fields(grammar)
    return _records(grammar, lines)


def check_has_fields(grammar: Grammar[Any]) -> None:
    if not grammar.is_context_free:
        raise MetaError("only a context-free grammar has fields", "To check lines, parse them.")


def _records(grammar: Grammar[Any], lines: Iterable[str]) -> Iterator[Record]:
    extractor = Extractor(grammar)
    for number, line in enumerate(lines, 1):
        if not isinstance(line, str):
            raise MetaError(f"a line is a text, not {line!r}", "Open a file in text mode.")
        yield extractor.record(number, line.removesuffix("\n").removesuffix("\r"))


class Extractor:
    """Reads the lines of one file in their order, and remembers where the present record began."""

    def __init__(self, grammar: Grammar[Any], begun: int = 0) -> None:
        self._grammar = grammar
        self._matcher = grammar.derived(TemplateMatcher.of)
        self.begun = begun

    def record(self, number: int, line: str) -> Record:
        if self._matcher is None:
            return self._parsed(number, line)
        if "\n" in line:
            return self._folded(number, line)
        found = self._matcher.match(line)
        continues = found[0].continues if found else self._matcher.tokenizer.is_headless(line)
        if not (continues and self.begun):
            self.begun = number
        if found is None:
            return Record(number, line, None, {}, None, self.begun)
        kind, values = found
        return Record(
            number, line, kind.shown, dict(zip(kind.names, values, strict=True)), kind.template.name, self.begun
        )

    def _parsed(self, number: int, line: str) -> Record:
        if (tree := self._grammar.parse(line).tree) is None:
            return Record(number, line, None, {}, None, number)
        return Record(number, line, *self._grammar.derived(TreeReader).read(tree), number)

    def _folded(self, number: int, text: str) -> Record:
        """A whole record in one text: its further lines are one field."""
        if not self._grammar.accepts(text):
            return Record(number, text, None, {}, None, number)
        first, _, others = text.lstrip("\n").partition("\n")
        record = self.record(number, first)._replace(text=text)
        return record._replace(fields=record.fields | {"continuation": others}) if others.strip() else record
