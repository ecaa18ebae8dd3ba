"""Reading users' files. `-` is standard input, and `.gz` is read as what it holds."""

import codecs
import contextlib
import gzip
import hashlib
import io
import itertools
import os
import re
import stat
import sys
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, TypeAlias, cast

from meta.core.errors import InputError, MetaError

PathLike: TypeAlias = str | os.PathLike[str]

MAX_BYTES = 1 << 29
"""The most that is read into memory at once, after unpacking."""
LONGEST_LINE = 50_000_000
_NOT_TEXT = (".xlsx", ".xls", ".ods", ".numbers", ".docx", ".doc", ".odt", ".pages", ".pdf", ".zip", ".npz")
_OUTPUTS = ".meta-outputs"
"""In a folder that META both read and wrote to: the checksum of each file that it wrote there."""
_folders_read: set[Path] = set()
outputs_to_come: set[str] = set()
"""The files that the running command will replace, and so must not read."""


class OutputIsInputError(MetaError):
    """Unlike an unreadable document, this is never passed over."""

    def __init__(self, output: PathLike) -> None:
        super().__init__(f"the output {output} is also an input", "Choose another output path.")


def nfc(text: str) -> str:
    """The form in which words are compared."""
    return unicodedata.normalize("NFC", text)


def extension(path: PathLike) -> str:
    """The extension that tells a file's format, in lower case: `.tsv` for `Words.TSV.gz`."""
    return Path(file_and_sheet(path)[0].lower().removesuffix(".gz")).suffix


def file_and_sheet(path: PathLike) -> tuple[str, str]:
    """`words.xlsx#Nouns` names one sheet of a workbook. Other paths have no sheet."""
    named = re.fullmatch(r"(.*\.xlsx)#([^/\\]+)", os.fspath(path), re.IGNORECASE)
    return (named[1], named[2]) if named else (os.fspath(path), "")


def files_in(folder: PathLike) -> list[Path]:
    """Its files and those of its subfolders, by name, without clutter and without META's own earlier output."""
    files = []
    for found in walk(Path(folder)):
        if isinstance(found, InputError):
            raise found
        files.append(found)
    return files


def walk(folder: Path) -> Iterator[Path | InputError]:
    """As `files_in`, with an error in place of each folder that cannot be read."""
    _folders_read.add(folder.resolve())
    try:
        paths = sorted(path for path in folder.iterdir() if not is_clutter(path))
    except OSError as error:
        yield InputError(folder, None, f"cannot be read: {error.strerror}", "Name a folder that you may read.")
        return
    outputs, printed_to = _outputs_in(folder), _redirections()
    for path in paths:
        if path.is_dir():
            if not (path.is_symlink() and any(map(path.samefile, path.absolute().parents))):
                yield from walk(path)
        elif (path.is_file() or not path.exists()) and not _is_unchanged(path, outputs):
            _refuse_if_output(path)
            if not (printed_to and path.exists() and any(os.path.samestat(path.stat(), one) for one in printed_to)):
                yield path


def _redirections() -> list[os.stat_result]:
    """The files that this process prints to: `meta learn ex > ex/g.cfg` must not learn from g.cfg."""
    found = []
    for descriptor in 1, 2:
        with contextlib.suppress(OSError):
            found.append(os.fstat(descriptor))
    return [status for status in found if stat.S_ISREG(status.st_mode)]


def without_repeats(paths: Iterable[PathLike]) -> list[str]:
    """Without those that name a file again, by another spelling or as a part of a folder that is named too."""
    real: dict[Path, str] = {}
    for path in paths:
        real.setdefault(Path(os.path.realpath(path)), os.fspath(path))

    def is_inside_another(path: Path) -> bool:
        visible = itertools.takewhile(lambda inner: not is_clutter(inner), [path, *path.parents])
        return path.exists() and any(inner.parent in real for inner in visible if inner.name)

    return [given for path, given in real.items() if not is_inside_another(path)]


def note_output(path: Path) -> None:
    """If the file was written into a folder that has been read, keep the next run from taking it for input."""
    if _folders_read.isdisjoint(path.parents) or is_clutter(path):
        return
    with contextlib.suppress(OSError), (path.parent / _OUTPUTS).open("ab") as notes:
        notes.write(_checksum(path) + b"  " + os.fsencode(path.name) + b"\n")


def _outputs_in(folder: Path) -> dict[bytes, bytes]:
    try:
        lines = (folder / _OUTPUTS).read_bytes().splitlines()
    except OSError:
        return {}
    return {name: checksum for checksum, _, name in (line.partition(b"  ") for line in lines)}


def _is_unchanged(path: Path, outputs: dict[bytes, bytes]) -> bool:
    """An output that was edited since is the user's."""
    name = os.fsencode(path.name)
    return name in outputs and path.is_file() and outputs[name] == _checksum(path)


def _checksum(path: Path) -> bytes:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest().encode()


def is_clutter(path: Path) -> bool:
    """Whether it is hidden, or something that systems and editors leave in folders."""
    name = path.name.lower()
    return name.startswith((".", "~$", "__macosx")) or name in ("thumbs.db", "desktop.ini", "__pycache__")


def _refuse_if_output(path: PathLike) -> None:
    for output in outputs_to_come:
        with contextlib.suppress(OSError):  # standard input need not be a file
            found = os.fstat(sys.stdin.fileno()) if os.fspath(path) == "-" else Path(path).stat()
            if os.path.samestat(found, Path(output).stat()):
                raise OutputIsInputError(output)


@contextlib.contextmanager
def open_bytes(path: PathLike) -> Iterator[IO[bytes]]:
    name = os.fspath(path)
    _refuse_if_output(name)
    try:
        if name == "-":
            yield sys.stdin.buffer
        else:
            with (gzip.open if name.lower().endswith(".gz") else open)(name, "rb") as stream:
                yield cast(IO[bytes], stream)
    except FileNotFoundError:
        raise InputError(path, None, "there is no such file", "Check the path.") from None
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InputError(path, None, f"not a whole gzip file ({error})", "Fetch or pack it again.") from None
    except OSError as error:
        raise InputError(path, None, f"cannot be read: {error.strerror}", "Name a file that you may read.") from None


def read_bytes(path: PathLike, limit: int = MAX_BYTES) -> bytes:
    with open_bytes(path) as stream:
        content = stream.read(limit + 1)
    if len(content) > limit:
        raise InputError(path, None, f"larger than the limit of {limit >> 20} MB", "Split it, or use a part of it.")
    return content


def read_text(path: PathLike, encoding: str | None = None, limit: int = MAX_BYTES, *, exact: bool = False) -> str:
    """The whole text, with every line end as `\\n` unless it is wanted `exact`."""
    return decoded(read_bytes(path, limit), path, encoding, exact=exact)


def decoded(content: bytes, source: PathLike, encoding: str | None = None, *, exact: bool = False) -> str:
    with _decoding(io.BytesIO(content), source, encoding, "" if exact else None) as stream:
        return stream.read()


@contextlib.contextmanager
def open_text(path: PathLike, encoding: str | None = None) -> Iterator[IO[str]]:
    with open_bytes(path) as raw, _decoding(raw, path, encoding) as stream:
        yield stream


def read_lines(path: PathLike, encoding: str | None = None) -> Iterator[str]:
    """The lines without their ends, streamed."""
    with open_text(path, encoding) as stream:
        for line in bounded_lines(stream, path):
            yield line.removesuffix("\n")


def bounded_lines(stream: IO[str], source: PathLike) -> Iterator[str]:
    """The lines with their ends. A file without any is refused before it fills the memory."""
    while line := stream.readline(LONGEST_LINE):
        if len(line) == LONGEST_LINE:
            problem = f"a line reaches the limit of {LONGEST_LINE:,} characters"
            raise InputError(source, None, problem, "Check that this is the file that you meant.")
        yield line


@contextlib.contextmanager
def _decoding(raw: IO[bytes], path: PathLike, encoding: str | None, newline: str | None = None) -> Iterator[IO[str]]:
    try:
        codec = codecs.lookup(encoding or "utf-8").name
        stream = io.TextIOWrapper(raw, "utf-8-sig" if codec == "utf-8" else codec, newline=newline)
    except LookupError:
        raise MetaError(f"there is no encoding named {encoding!r}", "Try utf-8, utf-16, cp1252 or cp1250.") from None
    try:
        yield stream
    except UnicodeError:
        if extension(path) in _NOT_TEXT:
            remedy = "Save it as plain text or, if it is a table, as CSV."
            raise InputError(path, None, f"a {extension(path)} file cannot be read here", remedy) from None
        raise InputError(
            path, None, f"not {codec} text", "Save it as UTF-8, or name its encoding with --encoding."
        ) from None
    finally:
        stream.detach()
