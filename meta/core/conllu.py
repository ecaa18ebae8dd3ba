"""The one reader of CoNLL-U, the format of the Universal Dependencies treebanks."""

import itertools
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike, nfc, read_lines

UNSPECIFIED = "_"
_NOT_A_WORD = re.compile(r"\d+[-.]\d+")


class Word(NamedTuple):
    """The ten columns, as text in NFC."""

    id: str
    form: str
    lemma: str = UNSPECIFIED
    upos: str = UNSPECIFIED
    xpos: str = UNSPECIFIED
    feats: str = UNSPECIFIED
    head: str = UNSPECIFIED
    deprel: str = UNSPECIFIED
    deps: str = UNSPECIFIED
    misc: str = UNSPECIFIED


def column_index(name: str) -> int:
    if name.lower() not in Word._fields:
        raise MetaError(f"CoNLL-U has no column named {name!r}", f"Choose from: {', '.join(Word._fields[1:])}.")
    return Word._fields.index(name.lower())


@dataclass(frozen=True)
class AnnotatedSentence:
    words: Sequence[Word]
    """Multiword ranges (`3-4`) and empty nodes (`5.1`) are not words."""
    lines: Sequence[str]
    """Every line as it was read, comments too."""
    line: int = 1
    """The number of the first of them."""

    @classmethod
    def of(cls, forms: Iterable[str]) -> "AnnotatedSentence":
        words = [Word(str(number), form) for number, form in enumerate(forms, 1)]
        return cls(words, ["\t".join(word) for word in words])

    def column(self, name: str) -> list[str]:
        return list(map(operator.itemgetter(column_index(name)), self.words))

    def comment(self, key: str) -> str | None:
        """The value in `# key = value`; empty for `# key` alone."""
        for line in itertools.takewhile(lambda line: line.startswith("#"), self.lines):
            name, _, value = line[1:].partition("=")
            if name.strip() == key:
                return value.strip()
        return None

    def rewritten(self, column: str, values: Iterable[str]) -> str:
        """The sentence as CoNLL-U, with these values in one column and all else untouched."""
        index, remaining, lines = column_index(column), iter(values), []
        for line in self.lines:
            cells = line.split("\t")
            if cells[0].strip().isdecimal():
                cells[index] = next(remaining)
            lines.append("\t".join(cells))
        return "\n".join(lines) + "\n\n"


def read_conllu(path: PathLike, encoding: str | None = None) -> Iterator[AnnotatedSentence]:
    """The sentences of a file, streamed."""
    return parse_conllu(read_lines(path, encoding), path)


def parse_conllu(lines: Iterable[str], source: PathLike = "") -> Iterator[AnnotatedSentence]:
    words: list[Word] = []
    block: list[str] = []
    first = 1
    for number, line in enumerate(itertools.chain(lines, [""]), 1):
        line = line.strip()
        # Numbering that starts again shows a new sentence, even where the empty line was lost.
        if words and (not line or line.startswith(("1\t", "1-", "#"))):
            yield AnnotatedSentence(words, block, first)
            words, block = [], []
        if not line:
            continue
        if not block:
            first = number
        block.append(line)
        if line.startswith("#"):
            continue
        cells = nfc(line).split("\t")
        if len(cells) != len(Word._fields):
            problem = f"expected the 10 columns of CoNLL-U, found {len(cells)} in {excerpt(line)}"
            raise InputError(source, number, problem, "Part the columns with tabs, and write _ in an empty one.")
        if " " in line or "" in cells:
            cells = [cell.strip() or UNSPECIFIED for cell in cells]
        if cells[0] == str(len(words) + 1):
            words.append(Word._make(cells))
        elif not _NOT_A_WORD.fullmatch(cells[0]):
            problem = f"expected word number {len(words) + 1}, found {excerpt(cells[0])}"
            raise InputError(source, number, problem, "Number each sentence's words from 1, with no empty line inside.")
