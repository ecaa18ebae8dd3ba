"""Builders for Word and PDF, whose libraries come with the extra `documents`."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator
from typing import Any

from meta.core.documents.builder import Builder, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError, MetaError
from meta.core.extras import import_extra
from meta.core.files import MAX_BYTES, read_bytes

_NOTES = ("footnotes+xml", "endnotes+xml")
_UNSEEN = frozenset({"del", "moveFrom", "pPr", "rPr", "rt"})
"""Deleted text, the place that text was moved away from, formatting, and reading aids above a word."""
_SIGNS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_LIGATURES = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(ord("ﬀ"), ord("ﬆ") + 1)}
_BROKEN_WORD = re.compile(r"\b([^\W\d_]+)[-‐] ?\n([^\W\d_]+)")


class WordBuilder(Builder):
    """The paragraphs of a Word file with its tracked changes accepted, those in tables and notes too."""

    extensions = (".docx",)

    def build(self, file: SourceFile) -> Iterator[Document]:
        docx = import_extra("docx", "documents")
        content = io.BytesIO(read_bytes(file.path))
        if not zipfile.is_zipfile(content):
            raise InputError(file.path, None, "not a whole .docx file", "Save it again from Word, without a password.")
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_BYTES:
            raise InputError(file.path, None, f"unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        word = docx.Document(content)
        parts = sorted(word.part.package.iter_parts(), key=lambda part: part.content_type, reverse=True)
        notes = [docx.oxml.parse_xml(part.blob) for part in parts if part.content_type.endswith(_NOTES)]
        paragraphs = "".join(map(_shown, [word.element.body, *notes])).split("\0")
        about = word.core_properties
        metadata = {MetaData.TITLE: about.title, MetaData.AUTHOR: about.author, MetaData.DATE: about.created}
        yield file.document("\n\n".join(filter(str.strip, paragraphs)), metadata)


def _shown(element: Any, boxes: list[str] | None = None) -> str:
    """The text below an element, with a null after each paragraph. Text boxes go to `boxes`, to follow theirs.

    Links, smart tags, fields and insertions nest freely, so any element that is not known here is looked into.
    """
    name = element.tag.rpartition("}")[2] if isinstance(element.tag, str) else "del"
    if name == "t":
        return element.text or ""
    if name in _UNSEEN or name in _SIGNS:
        return _SIGNS.get(name, "")
    if name == "altChunk":
        raise MetaError("some of its text is embedded in another format", "Open it in Word, and save it again.")
    if name == "AlternateContent":  # the same thing several times, for programs of different ages
        for choice in element:
            inside: list[str] = []
            if (text := _shown(choice, inside)) or inside:
                return text + _set_aside("".join(inside), boxes)
        return ""
    if name == "txbxContent":
        return _set_aside("".join(map(_shown, element)), boxes)
    if name != "p":
        return "".join([_shown(child, boxes) for child in element])
    inside = []
    text = "".join([_shown(child, inside) for child in element])
    runs_on = element.find("{*}pPr/{*}rPr/{*}del") is not None and not inside  # its paragraph mark was deleted
    return text if runs_on else f"{text}\0{''.join(inside)}"


def _set_aside(text: str, boxes: list[str] | None) -> str:
    if boxes is None or not text:
        return text
    boxes.append(text)
    return ""


class PdfBuilder(Builder):
    """The text of a PDF file."""

    extensions = (".pdf",)

    def build(self, file: SourceFile) -> Iterator[Document]:
        pypdf = import_extra("pypdf", "documents")
        pdf = pypdf.PdfReader(io.BytesIO(read_bytes(file.path)))
        if pdf.is_encrypted and not pdf.decrypt(""):
            raise InputError(file.path, None, "it needs a password", "Save a copy without one.")
        text = "\n".join(page.extract_text().strip() for page in pdf.pages)
        if not text.strip():
            raise InputError(file.path, None, "there is no text in it", "If it is a scan, run OCR on it first.")
        about = pdf.metadata
        metadata = {MetaData.TITLE: about.title, MetaData.AUTHOR: about.author} if about else {}
        yield file.document(_unhyphenated(text.translate(_LIGATURES)), metadata)


def _unhyphenated(text: str) -> str:
    """Joins the words that line ends break. The hyphen stays if the rest of the text shows a compound."""
    words = set(re.findall(r"\w+(?:-\w+)*", _BROKEN_WORD.sub(" ", text).casefold()))

    def joined(broken: re.Match[str]) -> str:
        first, second = broken[1].casefold(), broken[2].casefold()
        has_capital = broken[2].istitle() or (broken[1].isupper() and not broken[2].isupper())
        is_compound = has_capital or f"{first}-{second}" in words or {first, second} <= words
        return f"{broken[1]}{'-' * (is_compound and first + second not in words)}{broken[2]}"

    return _BROKEN_WORD.sub(joined, text)
