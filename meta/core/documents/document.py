import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from meta.core.arguments import ArgumentError
from meta.core.conllu import AnnotatedSentence
from meta.core.files import nfc

_INVISIBLE = re.compile("\u00ad\n?|[\u2060\ufeff]")


class MetaData(StrEnum):
    """The common keys of `DataSource.metadata`. Any other text may be a key too."""

    TITLE = "title"
    AUTHOR = "author"
    RECIPIENT = "recipient"
    DATE = "date"
    LANGUAGE = "language"
    LABEL = "label"


@dataclass(frozen=True, kw_only=True)
class DataSource:
    """Anything that has an address and metadata."""

    url: str = ""
    """A path or a web address. After `#` comes the line at which a row or a message starts."""
    metadata: Mapping[str, str] = field(default_factory=dict)

    @property
    def label(self) -> str | None:
        return self.metadata.get(MetaData.LABEL)

    def documents(self) -> "Iterable[Document | str] | None":
        """A source of your own, such as a database, gives its texts here. With None, `Corpus.read` opens its URL."""
        return None


@dataclass(frozen=True)
class Document(DataSource):
    """A text in NFC, without soft hyphens and word joiners, and what filters have made of it."""

    text: str
    _: KW_ONLY
    sentences: Sequence[str] | None = None
    """The text of each sentence, once it has been split."""
    tokens: Sequence[Sequence[str]] | None = None
    """The tokens of each sentence, once it has been tokenised."""
    annotations: Sequence[AnnotatedSentence] | None = field(default=None, repr=False)
    """A treebank's sentences as they were read. Filters leave them alone."""
    part: int = 0
    """A text too long to hold at once comes in parts that share its URL, numbered from 0."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise ArgumentError(
                f"a document takes a text, not {type(self.text).__name__}", "For a file, call Corpus.read."
            )
        object.__setattr__(self, "text", nfc(visible(self.text)))

    def replace(self, **changes: Any) -> Self:
        return replace(self, **changes)

    def source(self) -> DataSource:
        """The address and metadata without the text."""
        return DataSource(url=self.url, metadata=self.metadata)


def visible(text: str) -> str:
    """Without the hints on where lines may break, which would make one word look like several."""
    return _INVISIBLE.sub("", text) if "\u00ad" in text or "\u2060" in text or "\ufeff" in text else text
