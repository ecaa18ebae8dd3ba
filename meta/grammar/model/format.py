"""What a file format for grammars must do. A format is registered under the extension of its files."""

import os
from typing import TYPE_CHECKING, Any

from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, extension
from meta.core.registry import Registry
from meta.core.strategy import Strategy

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar


class GrammarFormat(Strategy):
    """A notation for grammars, to be read, written, or both."""

    def read(self, text: str, source: PathLike = "") -> "Grammar[Any]":
        """The grammar in a text. `source` names it in messages."""
        raise InputError(source, None, f"the format {formats.name_of(self)} cannot be read", "Keep grammars as .xml.")

    def write(self, grammar: "Grammar[Any]") -> str:
        raise MetaError(f"the format {formats.name_of(self)} cannot be written", "Keep grammars as .xml.")


formats: Registry[GrammarFormat] = Registry("formats", GrammarFormat)


class _Unnamed(GrammarFormat):
    """The format of a file whose name tells none. The content can tell it, but only for reading."""

    path: str

    def read(self, text: str, source: PathLike = "") -> "Grammar[Any]":
        return formats.get("cfg").read(text, source)

    def write(self, grammar: "Grammar[Any]") -> str:
        remedy = "End it in .xml, .cfg, or another of those that `meta plugins formats` lists."
        raise InputError(self.path, None, "the name does not tell the grammar's format", remedy)


def format_for(path: PathLike, choice: str | GrammarFormat | None = None) -> GrammarFormat:
    """The format chosen or, by default, the one that the file's extension names."""
    name = extension(path).removeprefix(".")
    if choice is None and name not in formats.names():
        return _Unnamed(path=os.fspath(path))
    return formats.get(choice or name)
