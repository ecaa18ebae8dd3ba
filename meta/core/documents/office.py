"""Builders for Word and PDF, whose libraries come with the extra `documents`."""

import io
import zipfile
from collections.abc import Iterator

from meta.core.documents.builder import Builder, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError
from meta.core.extras import import_extra
from meta.core.files import MAX_BYTES, read_bytes


class WordBuilder(Builder):
    """The paragraphs of a Word file, those in tables too."""

    extensions = (".docx",)

    def build(self, file: SourceFile) -> Iterator[Document]:
        docx = import_extra("docx", "documents")
        content = io.BytesIO(read_bytes(file.path))
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_BYTES:
            raise InputError(file.path, None, f"unpacks to more than the limit of {MAX_BYTES >> 20} MB")
        word = docx.Document(content)
        # Runs are read directly, since a paragraph's own text leaves out tracked insertions. A text box is stored
        # twice, the second time as a fallback for older programs.
        paragraphs = (
            "".join(run.text for run in paragraph.xpath("w:r | */w:r | w:sdt/*/w:r | w:ins/*/w:r"))
            for paragraph in word.element.body.xpath(".//w:p[not(ancestor::*[local-name()='Fallback'])]")
        )
        about = word.core_properties
        metadata = {MetaData.TITLE: about.title, MetaData.AUTHOR: about.author, MetaData.DATE: about.created}
        yield file.document("\n\n".join(filter(str.strip, paragraphs)), metadata)


class PdfBuilder(Builder):
    """The text of a PDF file."""

    extensions = (".pdf",)

    def build(self, file: SourceFile) -> Iterator[Document]:
        pdf = import_extra("pypdf", "documents").PdfReader(io.BytesIO(read_bytes(file.path)))
        text = "\n".join(page.extract_text() for page in pdf.pages)
        if not text.strip():
            raise InputError(file.path, None, "there is no text in it", "If it is a scan, run OCR on it first.")
        about = pdf.metadata
        yield file.document(text, {MetaData.TITLE: about.title, MetaData.AUTHOR: about.author} if about else {})
