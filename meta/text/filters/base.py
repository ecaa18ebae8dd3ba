"""What every filter is, and how filters chain."""

import re
import typing
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator

from meta.core.documents.document import Document
from meta.core.registry import Registry
from meta.core.strategy import Strategy


class Filter(Strategy):
    """Makes a new document from a document. `first | second` is a filter that applies both."""

    @abstractmethod
    def apply(self, document: Document) -> Document: ...

    def __call__(self, document: Document | str) -> Document:
        return self.apply(Document(document) if isinstance(document, str) else document)

    def __or__(self, following: "Filter") -> "Chain":
        return Chain(filters=(self, following))


class Chain(Filter):
    """Several filters, one after another."""

    filters: tuple[Filter, ...]

    def apply(self, document: Document) -> Document:
        for step in self.filters:
            document = step.apply(document)
        return document


filters: Registry[Filter] = Registry("filters", Filter)


def unchained(steps: Iterable[Callable[[Document], Document]]) -> Iterator[Callable[[Document], Document]]:
    for step in steps:
        yield from unchained(step.filters) if isinstance(step, Chain) else [step]


def parse_filter(description: str) -> Filter:
    """The filter for `NAME` or `NAME:SETTING=VALUE,...`. A value alone goes to the filter's first setting."""
    name, _, given = description.partition(":")
    fields = filters.load(name).model_fields
    settings: dict[str, str | list[str]] = {}
    for part in re.split(r",(?=[\w-]+=)", given) if given else ():
        named = re.fullmatch(r"([\w-]+)=(.*)", part, re.DOTALL)
        key, value = (named[1].replace("-", "_"), named[2]) if named else (next(iter(fields), part), part)
        is_list = key in fields and typing.get_origin(fields[key].annotation) in (tuple, list, set, frozenset)
        settings[key] = value.split(",") if is_list else value
    return filters.get(name, **settings)
