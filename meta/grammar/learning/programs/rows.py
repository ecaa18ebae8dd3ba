"""Examples cut into rows at their brackets and tags, as in a visibly pushdown language (Alur and Madhusudan 2004)."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from meta.core.code_tokenizer import WORD
from meta.grammar.learning.programs import kernels
from meta.grammar.learning.programs.nesting import Group
from meta.grammar.learning.programs.skeleton import CodedExample
from meta.grammar.model.symbols import Terminal, TokenClass


class Brackets(NamedTuple):
    """The word that stands for a group."""

    opening: tuple[str, ...]
    closing: tuple[str, ...]


Word: TypeAlias = Terminal | Brackets


class Item(NamedTuple):
    """A word where it stands."""

    word: Word
    example: CodedExample
    start: int
    end: int
    """Its tokens in the example."""


class Rows:
    def __init__(self, examples: Sequence[CodedExample], numbers: dict[Word, int]) -> None:
        """`numbers` gains any new words."""
        self.items: list[Item] = []
        self.owners = [-1] * len(examples)
        self.bounds = [0]
        pending = [(example, example.tree) for example in examples]
        for example, group in pending:
            for child in group.children:
                if isinstance(child, Group):
                    pending.append((example, child))
                    self.owners.append(len(self.items))
                    self.items.append(Item(Brackets(child.opening, child.closing), example, child.start, child.end))
                else:
                    self.items.append(Item(example.terminals[child], example, child, child + 1))
            self.bounds.append(len(self.items))
        words = [numbers.setdefault(item.word, len(numbers)) for item in self.items]
        columns = words, self.bounds, self.owners, list(map(kind_of, numbers))
        self.arrays: kernels.Rows = tuple(np.array(column, np.int64) for column in columns)  # type: ignore[assignment]

    def edges(self) -> Iterator[tuple[int, int]]:
        """The first and last word of each row that has any."""
        words = self.arrays[0]
        for start, end in itertools.pairwise(self.bounds):
            if start < end:
                yield words[start], words[end - 1]


def kind_of(word: Word) -> int:
    if isinstance(word, Brackets):
        return {0: kernels.ELEMENT, 1: kernels.GROUP}.get(len(word.opening), kernels.TAG)
    if isinstance(word, TokenClass):
        return kernels.VALUE
    return kernels.KEYWORD if WORD.search(word.name) else kernels.SIGN
