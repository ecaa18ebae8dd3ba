"""The contract of builders, which make documents from files."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from meta.core.documents.document import Document
from meta.core.errors import InputError
from meta.core.files import extension
from meta.core.registry import Registry
from meta.core.strategy import Strategy

PART_SIZE = 1 << 20
"""A text with more characters than this is read in parts."""


@dataclass(frozen=True)
class SourceFile:
    """A file to read, and what the user has said about it."""

    path: str
    encoding: str | None = None
    separator: str | None = None
    text_column: str | None = None
    label_column: str | None = None

    def document(self, text: str, metadata: Mapping[Any, Any] = {}, line: int | None = None, **more: Any) -> Document:
        """A document from this file. `line` tells it from the file's others; empty metadata is left out."""
        spelt = {str(key): str(value).strip() for key, value in metadata.items() if value is not None}
        known = {key: value for key, value in spelt.items() if value}
        return Document(text, url=self.path if line is None else f"{self.path}#{line}", metadata=known, **more)


class Builder(Strategy):
    """Reads one format."""

    extensions: ClassVar[tuple[str, ...]] = ()
    """Files that end so are given to this builder."""
    streams: ClassVar[bool] = False
    """Whether it yields documents before it has read the whole file. Cores then share the work on a large one."""

    @abstractmethod
    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        """The file's documents. Yield an error for one that is unreadable; raise if the rest is, too."""


builders: Registry[Builder] = Registry("builders", Builder)


class BuilderChoice:
    """Finds a file's builder: the one named, or the one for its extension, or that for plain text."""

    def __init__(self, format: str | Builder | None) -> None:
        self._named = None if format is None else builders.get(format)
        self._by_extension = {
            ending: builder()
            for _, builder in ([] if self._named else builders.working())
            for ending in builder.extensions
        }

    def __call__(self, path: str) -> Builder:
        return self._named or self._by_extension.get(extension(path)) or self._by_extension[".txt"]
