"""Builders for web pages and e-mail."""

import codecs
import email
import email.errors
import email.policy
import itertools
import re
from collections.abc import Iterable, Iterator, Mapping
from email.message import EmailMessage
from typing import cast

from meta.core.documents.builder import Builder, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError, MetaError
from meta.core.files import decoded, open_bytes, read_bytes

_NOT_TEXT = frozenset({"title", "script", "style", "template", "noscript", "noframes", "svg", "iframe", "annotation"})
_BLOCK_NAMES = """
address article aside blockquote body button caption center dd details dialog div dl dt fieldset figcaption figure
footer form h1 h2 h3 h4 h5 h6 header hr legend li main nav ol option p pre section summary table td textarea th tr ul
"""
_BLOCKS = frozenset(_BLOCK_NAMES.split())
_HEADERS = {MetaData.TITLE: "subject", MetaData.AUTHOR: "from", MetaData.RECIPIENT: "to", MetaData.DATE: "date"}
_HEADER_LINE = re.compile(rb"[\w-]+:")
_DATED_ENVELOPE = re.compile(rb"From \S+ +\w{3},? .*\d\d:\d\d")
_QUOTED_ENVELOPE = re.compile(rb">+From ")


class HtmlBuilder(Builder):
    """The text of a web page, without its scripts and styles."""

    extensions = (".html", ".htm", ".xhtml")

    def build(self, file: SourceFile) -> Iterator[Document]:
        page = _Page(read_bytes(file.path), file.path, file.encoding)
        yield file.document(page.text, page.metadata)


class _Page:
    """What a reader sees, with an empty line between blocks, and the page's metadata.

    It takes the parser's events, since the parser's tree ends at the first `</html>` and at a certain depth.
    """

    def __init__(self, content: bytes, path: str, encoding: str | None) -> None:
        from lxml import etree
        from w3lib.encoding import html_encoding, resolve_encoding

        if not encoding or resolve_encoding(encoding):
            encoding = html_encoding(encoding and f"charset={encoding}", content)
        markup = decoded(content, path, encoding).removeprefix("\ufeff")
        if "\0" in markup:
            raise InputError(path, None, "not a web page", "If it has another format, name that with --format.")
        self.metadata: dict[str, str] = {}
        self._pieces: list[str] = []
        self._unseen: list[str] = []
        parser = etree.HTMLParser(target=self, encoding="utf-8", huge_tree=True)  # type: ignore[call-overload]
        etree.fromstring(markup.encode() or b" ", parser)
        blocks = (" ".join(block.split()) for block in "".join(self._pieces).split("\0"))
        self.text = "\n\n".join(filter(None, blocks))

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag in _NOT_TEXT:
            self._unseen.append(tag)
        elif tag == "html":
            self.metadata.setdefault(MetaData.LANGUAGE, attributes.get("lang", ""))
        elif tag == "meta" and (name := attributes.get("name", "").lower()) in (MetaData.AUTHOR, MetaData.DATE):
            self.metadata.setdefault(name, attributes.get("content", ""))
        elif not self._unseen:
            self._pieces.append("\0" if tag in _BLOCKS else " " if tag == "br" else "")

    def end(self, tag: str) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        elif tag in _BLOCKS and not self._unseen:
            self._pieces.append("\0")

    def data(self, text: str) -> None:
        if not self._unseen:
            self._pieces.append(text)
        elif self._unseen == ["title"]:
            self.metadata[MetaData.TITLE] = self.metadata.get(MetaData.TITLE, "") + text

    def close(self) -> None:
        """The parser insists on this method."""


class EmailBuilder(Builder):
    """The subject and body of an e-mail, without its attachments."""

    extensions = (".eml",)

    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        yield _message(file, read_bytes(file.path).removeprefix(codecs.BOM_UTF8), None)


class MailboxBuilder(Builder):
    """Each e-mail in an mbox file."""

    extensions = (".mbox",)
    streams = True

    def build(self, file: SourceFile) -> Iterator[Document | InputError]:
        with open_bytes(file.path) as stream:
            pieces = itertools.chain([stream.readline().removeprefix(codecs.BOM_UTF8)], stream)
            lines = (line for piece in pieces for line in piece.splitlines(keepends=True))
            for first, content in _messages(lines):
                if content.strip():
                    yield _message(file, content, first)


def _messages(lines: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """Each message with its first line's number. Not every program escapes a paragraph that begins with `From `."""
    held: list[bytes] = []
    first = 1
    for number, (line, following) in enumerate(itertools.pairwise(itertools.chain(lines, [b""])), 1):
        is_envelope = line.startswith(b"From ") and held and _HEADER_LINE.match(following)
        if is_envelope and (not held[-1].strip() or _DATED_ENVELOPE.match(line)):
            yield first, b"".join(held)
            held, first = [], number
        held.append(line[1:] if _QUOTED_ENVELOPE.match(line) else line)
    yield first, b"".join(held)


def _message(file: SourceFile, content: bytes, line: int | None) -> Document | InputError:
    message: EmailMessage = email.message_from_bytes(content.lstrip(), policy=email.policy.default)
    if not message.keys():
        return InputError(file.path, line, "not an e-mail: it has no headers", "For plain text, pass --format text.")
    try:
        body = _body(message, file.encoding)
    except MetaError as error:
        return InputError(file.path, line, error.problem, error.remedy)
    metadata: dict[str, str | None] = {key: message[header] for key, header in _HEADERS.items()}
    return file.document(f"{metadata[MetaData.TITLE] or ''}\n\n{body}".strip(), metadata, line)


def _body(part: EmailMessage, encoding: str | None) -> str:
    """Every text that a mail program shows, but only one of several alternatives."""
    kind = part.get_content_type()
    if kind in ("text/plain", "text/html"):
        return _part_text(part, encoding).strip()
    if kind in ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"):
        raise MetaError("the message is encrypted, or wrapped in its signature", "Save it from a mail program as text.")
    if not part.is_multipart():
        if part.get_content_maintype() == "multipart":
            raise MetaError("the boundary between the message's parts is missing", "Save the message again.")
        return ""
    inner = cast(list[EmailMessage], part.get_payload())
    if kind == "multipart/alternative":
        plainest_first = sorted(inner, key=lambda other: other.get_content_type() != "text/plain")
        return next(filter(None, (_body(other, encoding) for other in plainest_first)), "")
    texts: list[str] = []
    for other in inner:
        # Some programs call an attached file inline, and some give the body a file name.
        if not other.is_attachment() and not (other.get_filename() and texts):
            texts += filter(None, [_body(other, encoding)])
    return "\n\n".join(texts)


def _part_text(part: EmailMessage, encoding: str | None) -> str:
    from w3lib.encoding import resolve_encoding

    content = bytes(part.get_payload(decode=True))
    if any(isinstance(defect, email.errors.InvalidBase64LengthDefect) for defect in part.defects):
        raise MetaError("the message's base64 text is cut off", "Save the message again.")
    declared = part.get_content_charset("us-ascii")
    # Mail programs misname encodings as web servers do: their iso-8859-1 has curly quotes.
    charset = encoding if declared == "us-ascii" else resolve_encoding(declared) or declared
    if part.get_content_subtype() == "html":
        return _Page(content, "", charset).text
    try:
        text = decoded(content, "", charset).removeprefix("\ufeff")
    except MetaError:
        if declared == "us-ascii":
            raise
        raise MetaError(f"the message is not {declared} text", "Correct its charset.") from None
    if str(part.get_param("format")).lower() == "flowed":  # RFC 3676: a space before the line end makes it a soft one
        return re.sub(r"(?<!^--) \n ?", "" if str(part.get_param("delsp")).lower() == "yes" else " ", text, flags=re.M)
    return text
