"""Lets a grammar read new text as its corpus was read."""

from collections.abc import Iterable, Sequence
from typing import Any, cast

from pydantic import Field, field_serializer, field_validator

from meta.core.documents.corpus import Step
from meta.core.documents.document import Document
from meta.core.tokenizer import Tokenizer
from meta.text.filters.base import Filter, filters, unchained
from meta.text.filters.cutting import SentenceSplitter, Tokenize, tokenized


class FilteringTokenizer(Tokenizer):
    """The tokens that a chain of text filters makes of a sentence."""

    filters: tuple[Filter, ...] = ()
    """The filters, or their names."""

    @field_validator("filters", mode="before")
    @classmethod
    def _by_name(cls, choices: Any) -> list[Any]:
        steps = [
            filters.get(choice["name"], **choice["settings"]) if isinstance(choice, dict) else filters.get(choice)
            for choice in choices
        ]
        return [step for step in unchained(steps) if not isinstance(step, SentenceSplitter)]

    @field_serializer("filters")
    def _as_records(self, steps: tuple[Filter, ...]) -> list[dict[str, Any]]:
        return [{"name": filters.name_of(step), "settings": step.settings()} for step in steps]

    @staticmethod
    def of(steps: Iterable[Step]) -> "FilteringTokenizer":
        steps = list(unchained(steps))
        if steps and isinstance(steps[0], Tokenize):  # after a treebank's own cutting, any other did nothing
            steps[1:] = [step for step in steps[1:] if not isinstance(step, Tokenize | SentenceSplitter)]
        if all(isinstance(step, Filter) and filters.name_of(step) in filters.names() for step in steps):
            return FilteringTokenizer(filters=cast(tuple[Filter, ...], tuple(steps)))
        return OwnFilters(functions=tuple(steps))

    def split(self, text: str) -> list[str]:
        document = Document(text)
        for step in self._steps():
            document = step(document)
        return [token for sentence in tokenized(document).tokens or () for token in sentence]

    def _steps(self) -> Sequence[Step]:
        return self.filters


class OwnFilters(FilteringTokenizer):
    """Filters of which some are not registered. Nor is this class, so a grammar that has it refuses to be stored."""

    functions: tuple[Step, ...] = Field(exclude=True)

    def _steps(self) -> Sequence[Step]:
        return self.functions
