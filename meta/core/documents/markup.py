"""Builders for web pages and e-mail."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage

from meta.core.documents.builder import Builder, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError
from meta.core.files import open_bytes, read_bytes

_NOT_TEXT = ("title", "script", "style", "template", "noscript", "svg", "iframe")
_BLOCK_NAMES = """
address article aside blockquote body button caption dd details div dl dt fieldset figcaption figure footer form
h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td textarea th tr ul
"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_DECLARED_ENCODING = re.compile(rb"""<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_HEADERS = {MetaData.TITLE: "subject", MetaData.AUTHOR: "from", MetaData.RECIPIENT: "to", MetaData.DATE: "date"}


class HtmlBuilder(Builder):
    """The text of a web page, without its scripts and styles."""

    extensions = (".html", ".htm", ".xhtml")

    def build(self, file: SourceFile) -> Iterator[Document]:
        content = read_bytes(file.path)
        encoding = file.encoding or "utf-8-sig"
        if not (file.encoding or content.startswith(b"\xef\xbb\xbf")) and (tag := _DECLARED_ENCODING.search(content)):
            encoding = tag[1].decode().lower().replace("iso-8859-1", "latin-1").replace("utf-16", "utf-8")
        try:
            page = content.decode("cp1252" if encoding == "latin-1" else encoding)  # as browsers do
        except (UnicodeError, LookupError):
            remedy = "Save it as UTF-8, or name its encoding with --encoding."
            raise InputError(file.path, None, f"not {encoding.removesuffix('-sig')} text", remedy) from None
        yield file.document(*_page_text(page))


def _page_text(page: str) -> tuple[str, dict[str, str | None]]:
    """What a reader sees, with an empty line between blocks, and the page's metadata."""
    from lxml import etree

    root = etree.fromstring(page.encode(), etree.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True))
    if root is None:
        return "", {}
    named = {tag.get("name", "").lower(): tag.get("content") for tag in root.iter("meta")}
    metadata: dict[str, str | None] = {
        MetaData.TITLE: root.findtext("head/title"),
        MetaData.LANGUAGE: root.get("lang"),
        MetaData.AUTHOR: named.get("author"),
        MetaData.DATE: named.get("date"),
    }
    etree.strip_elements(root, *_NOT_TEXT, with_tail=False)
    pieces = []
    for event, element in etree.iterwalk(root, ("start", "end")):
        pieces.append("\0" if element.tag in _BLOCKS else " " if element.tag == "br" else "")
        pieces.append((element.text if event == "start" else element.tail) or "")
    blocks = (" ".join(block.split()) for block in "".join(pieces).split("\0"))
    return "\n\n".join(filter(None, blocks)), metadata


class EmailBuilder(Builder):
    """The subject and body of an e-mail, without its attachments."""

    extensions = (".eml",)

    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        yield _message(file, read_bytes(file.path).removeprefix(b"\xef\xbb\xbf").lstrip(), None)


class MailboxBuilder(Builder):
    """Each e-mail in an mbox file."""

    extensions = (".mbox",)
    streams = True

    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        lines: list[bytes] = []
        first = 1
        with open_bytes(file.path) as stream:
            for number, line in enumerate((line for piece in stream for line in piece.splitlines(keepends=True)), 1):
                if line.startswith(b"From ") and lines and not lines[-1].strip():
                    yield _message(file, b"".join(lines), first)
                    lines, first = [], number
                lines.append(line[1:] if line.startswith(b">From ") else line)
        if lines:
            yield _message(file, b"".join(lines), first)


def _message(file: SourceFile, content: bytes, line: int | None) -> Document | InputError:
    message: EmailMessage = email.message_from_bytes(content, policy=email.policy.default)
    if not message.keys():
        return InputError(file.path, line, "not an e-mail: it has no headers", "For plain text, pass --format text.")
    text = ""
    if (body := message.get_body(("plain", "html"))) is not None:
        charset = body.get_content_charset(file.encoding or "utf-8")
        try:
            text = bytes(body.get_payload(decode=True)).decode(charset)
        except (UnicodeError, LookupError):
            return InputError(file.path, line, f"the message is not {charset} text", "Correct its charset.")
        if body.get_content_subtype() == "html":
            text, _ = _page_text(text)
    metadata: dict[str, str | None] = {key: message[header] for key, header in _HEADERS.items()}
    text = f"{metadata[MetaData.TITLE] or ''}\n\n{text}".replace("\r\n", "\n").strip()
    return file.document(text, metadata, line)
