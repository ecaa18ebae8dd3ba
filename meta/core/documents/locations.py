"""From the paths and URLs that a user names to files, and from files to documents."""

import os
import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from meta.core.documents.builder import Builder, BuilderChoice, SourceFile
from meta.core.documents.document import Document, MetaData
from meta.core.errors import InputError, MetaError
from meta.core.files import MAX_BYTES, OutputIsInputError, extension, file_and_sheet, walk

_TIMEOUT_SECONDS = 30
_MEDIA_TYPES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/csv": ".csv",
    "message/rfc822": ".eml",
}


@dataclass(frozen=True)
class UnreadFile:
    """A file with its builder: all that another process needs to read it."""

    file: SourceFile
    builder: Builder
    label: str | None = None

    @property
    def size(self) -> int | None:
        """In bytes, about; None for a pipe, which only this process can read, and only once."""
        path = Path(self.file.path)
        if self.file.path == "-" or not path.is_file():
            return None
        return path.stat().st_size * (4 if path.suffix.lower() == ".gz" else 1)

    def read(self) -> Iterator[Document | MetaError]:
        started = False
        try:
            for found in self.builder.build(self.file):
                if self.label and isinstance(found, Document) and not found.label:
                    found = found.replace(metadata={**found.metadata, MetaData.LABEL.value: self.label})
                started = True
                yield found
        except OutputIsInputError:
            raise
        except MetaError as error:
            yield self._failure(error, started)
        except Exception as error:  # the libraries behind builders let all kinds through
            problem = f"cannot be read ({type(error).__name__}: {error})"
            yield self._failure(MetaError(problem, "Save it again, or name its format with --format."), started)

    def _failure(self, error: MetaError, started: bool) -> MetaError:
        problem = error.problem + "; only what came before was read" * started
        if isinstance(error, InputError):
            return MetaError(problem, error.remedy)
        return InputError(self.file.path, None, problem, error.remedy)


@dataclass(frozen=True)
class Location:
    """A file, a folder or a URL."""

    file: SourceFile
    builder_for: BuilderChoice

    def exists(self) -> bool:
        """As far as can be told without reading or fetching."""
        return self.file.path == "-" or self._is_url or Path(file_and_sheet(self.file.path)[0]).exists()

    @property
    def _is_url(self) -> bool:
        return bool(re.match("https?://", self.file.path, re.IGNORECASE))

    def contents(self) -> Iterator[UnreadFile | Document | MetaError]:
        if self._is_url:
            yield from self._fetched()
        elif self.file.path != "-" and Path(self.file.path).is_dir():
            yield from self._folder(Path(self.file.path))
        else:
            yield UnreadFile(self.file, self.builder_for(self.file.path))

    def _folder(self, folder: Path) -> Iterator[UnreadFile | MetaError]:
        """Its files in the order of their names. Those in a subfolder get that folder's name as their label."""
        for found in walk(folder):
            if isinstance(found, MetaError):
                yield found
                continue
            first, *deeper = found.parts[len(folder.parts) :]
            file = replace(self.file, path=str(found))
            yield UnreadFile(file, self.builder_for(found.name), first if deeper else None)

    def _fetched(self) -> Iterator[Document | MetaError]:
        url = self.file.path
        with tempfile.TemporaryDirectory() as folder:
            try:
                path, charset = _download(url, Path(folder))
            except InputError as error:
                yield error
                return
            file = replace(self.file, path=os.fspath(path), encoding=self.file.encoding or charset)
            for found in UnreadFile(file, self.builder_for(file.path)).read():
                if isinstance(found, Document):
                    yield found.replace(url=found.url.replace(file.path, url))
                else:
                    yield MetaError(found.problem.replace(file.path, url), found.remedy)


def _download(url: str, folder: Path) -> tuple[Path, str | None]:
    """Save what the URL names under the extension of its format. Returns the file and its declared encoding."""
    from http.client import HTTPException
    from urllib import parse, request

    try:
        with request.urlopen(parse.quote(url, safe="%/:=&?~#+!$,;'@()*[]"), timeout=_TIMEOUT_SECONDS) as response:
            name = parse.urlsplit(response.url).path
            ending = _MEDIA_TYPES.get(response.headers.get_content_type()) or extension(name)
            path = folder / f"download{ending}{'.gz' * name.endswith('.gz')}"
            if path.write_bytes(response.read(MAX_BYTES + 1)) > MAX_BYTES:
                raise InputError(url, None, f"larger than the limit of {MAX_BYTES >> 20} MB", "Download it first.")
            if response.length:
                raise OSError("the connection closed early")
            return path, response.headers.get_content_charset()
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(url, None, f"cannot be fetched ({error})", "Check the address.") from None
