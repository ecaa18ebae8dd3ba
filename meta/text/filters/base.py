"""What every filter is, and how filters chain."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator

from meta.core.arguments import public
from meta.core.documents.document import Document
from meta.core.registry import Registry
from meta.core.strategy import Strategy


class Filter(Strategy):
    """Makes a new document from a document. `first | second` is a filter that applies both."""

    @abstractmethod
    def apply(self, document: Document) -> Document: ...

    @public
    def __call__(self, document: Document | str) -> Document:
        return self.apply(Document(document) if isinstance(document, str) else document)

    def __or__(self, following: "Filter") -> "Chain":
        return Chain(filters=(self, following))


class Chain(Filter):
    """Several filters, one after another."""

    filters: tuple[Filter, ...]

    @public
    def apply(self, document: Document) -> Document:
        for step in self.filters:
            document = step.apply(document)
        return document


filters: Registry[Filter] = Registry("filters", Filter)


def unchained(steps: Iterable[Callable[[Document], Document]]) -> Iterator[Callable[[Document], Document]]:
    for step in steps:
        yield from unchained(step.filters) if isinstance(step, Chain) else [step]
