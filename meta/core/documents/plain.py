"""Builders for plain text and treebanks."""

import itertools
from collections.abc import Iterator

from meta.core.conllu import AnnotatedSentence, read_conllu
from meta.core.documents.builder import PART_SIZE, Builder, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError
from meta.core.files import open_text, read_lines

_SENTENCES_IN_A_PART = 5000


class TextBuilder(Builder):
    """A text file is one document."""

    extensions = (".txt",)
    streams = True

    def build(self, file: SourceFile) -> Iterator[Document]:
        with open_text(file.path, file.encoding) as stream:
            rest = ""
            for part in itertools.count():
                block = stream.read(PART_SIZE)
                text = rest + _checked(block, file)
                if len(block) < PART_SIZE:
                    yield file.document(text, part=part)
                    return
                cut = _last_break(text)
                yield file.document(text[:cut], part=part)
                rest = text[cut:]


def _last_break(text: str) -> int:
    """Where to end a part so as to keep paragraphs, or at least sentences or words, whole."""
    for mark in "\n\n", ".\n", ". ", "\n", " ", "\t":
        if (at := text.rfind(mark, len(text) // 2)) >= 0:
            return at + len(mark)
    return len(text)


def _checked(text: str, file: SourceFile) -> str:
    if "\0" in text:
        remedy = "If it is UTF-16, pass --encoding utf-16; if it has another format, name that with --format."
        raise InputError(file.path, None, "not a text file", remedy)
    return text


class LinesBuilder(Builder):
    """Each line of a text file is a document."""

    streams = True

    def build(self, file: SourceFile) -> Iterator[Document]:
        for number, line in enumerate(read_lines(file.path, file.encoding), 1):
            if line.strip():
                yield file.document(_checked(line, file), line=number)


class ConlluBuilder(Builder):
    """A treebank in CoNLL-U, with its own sentences and words. Each `# newdoc` starts a document."""

    extensions = (".conllu",)
    streams = True

    def build(self, file: SourceFile) -> Iterator[Document]:
        held: list[AnnotatedSentence] = []
        title, line, part = None, None, 0
        for sentence in read_conllu(file.path, file.encoding):
            name = sentence.comment("newdoc id") or sentence.comment("newdoc")
            if held and (name is not None or len(held) == _SENTENCES_IN_A_PART):
                yield _treebank_document(file, held, title, line, part)
                held, part = [], part + 1
            if name is not None:
                title, line, part = name, sentence.line, 0
            held.append(sentence)
        if held:
            yield _treebank_document(file, held, title, line, part)


def _treebank_document(
    file: SourceFile, annotations: list[AnnotatedSentence], title: str | None, line: int | None, part: int
) -> Document:
    tokens = [sentence.column("form") for sentence in annotations]
    texts = [sentence.comment("text") or " ".join(words) for sentence, words in zip(annotations, tokens, strict=True)]
    return file.document(
        "\n".join(texts) + "\n",
        {MetaData.TITLE: title},
        line,
        sentences=texts,
        tokens=tokens,
        annotations=annotations,
        part=part,
    )
