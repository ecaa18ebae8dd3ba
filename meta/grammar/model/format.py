"""What a file format for grammars must do. A format is registered under the extension of its files."""

import difflib
import os
import re
from abc import abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, decoded, extension, read_bytes
from meta.core.registry import Registry
from meta.core.strategy import Strategy

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar


class GrammarFormat(Strategy):
    """A notation for grammars, to be read, written, or both."""

    def read(self, text: str, source: PathLike = "") -> "Grammar[Any]":
        """The grammar in a text. `source` names it in messages."""
        raise InputError(source, None, f"the format {formats.name_of(self)} cannot be read", "Keep grammars as .xml.")

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> "Grammar[Any]":
        """As `read`, with the rule of that name as the start."""
        return started_at(self.read(text, source), start)

    def for_file(self, path: PathLike) -> "GrammarFormat":
        """The format as it is to be used with that file, if the file's name matters to it."""
        return self

    def load(self, path: PathLike, encoding: str | None = None, start: str | None = None) -> "Grammar[Any]":
        content = read_bytes(path)
        return self.read_from(start, decoded(content, path, encoding or _declared_encoding(content)), path)

    def write(self, grammar: "Grammar[Any]") -> str:
        raise MetaError(f"the format {formats.name_of(self)} cannot be written", "Keep grammars as .xml.")


class StartedFormat(GrammarFormat):
    """A format whose reader must know the start symbol, and so has `read_from` for its main method."""

    def read(self, text: str, source: PathLike = "") -> "Grammar[Any]":
        return self.read_from(None, text, source)

    @abstractmethod
    def read_from(self, start: str | None, text: str, source: PathLike = "") -> "Grammar[Any]": ...


formats: Registry[GrammarFormat] = Registry("formats", GrammarFormat)


def _declared_encoding(content: bytes) -> str | None:
    """That of an XML document, as its parser sees it."""
    if not re.match(rb"(?:\xff\xfe|\xfe\xff)?\0?<\0?\?\0?x", content):
        return None
    from lxml import etree

    parser = etree.XMLParser(resolve_entities=False, no_network=True, recover=True)
    try:
        root = etree.fromstring(content, parser)
    except etree.XMLSyntaxError:  # the reader will say where
        return None
    return None if root is None else root.getroottree().docinfo.encoding


def started_at(grammar: "Grammar[Any]", start: str | None) -> "Grammar[Any]":
    if start is None:
        return grammar
    heads = {rule.head[0].name: rule.head[0] for rule in grammar.rules if len(rule.head) == 1}
    return grammar.replace(starts=heads[known_rule(start, heads)])


def known_rule(name: str, names: Collection[str]) -> str:
    """The name, refused unless it is one of the rules'."""
    if name not in names:
        close = difflib.get_close_matches(name, names, 5, 0.5) or list(names)[:5]
        raise MetaError(f"there is no rule named {excerpt(name)}", f"Start from one such as {', '.join(close)}.")
    return name


class _Unnamed(StartedFormat):
    """The format of a file whose name tells none. The content can tell it, but only for reading."""

    path: str

    def read_from(self, start: str | None, text: str, source: PathLike = "") -> "Grammar[Any]":
        return formats.get("cfg").read_from(start, text, source)

    def write(self, grammar: "Grammar[Any]") -> str:
        remedy = "End it in .xml, .cfg, or another of those that `meta plugins formats` lists."
        raise InputError(self.path, None, "the name does not tell the grammar's format", remedy)


def format_for(path: PathLike, choice: str | GrammarFormat | None = None) -> GrammarFormat:
    """The format chosen or, by default, the one that the file's extension names."""
    name = extension(path).removeprefix(".")
    if choice is None and name not in formats.names():
        return _Unnamed(path=os.fspath(path))
    return formats.get(choice or name).for_file(path)
