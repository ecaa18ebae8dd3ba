"""Writing files so that nothing is ever half written, and the archive in which models are stored."""

import contextlib
import gzip
import io
import json
import os
import shutil
import sys
import zipfile
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, cast

from meta.core.errors import InputError, MetaError
from meta.core.files import MAX_BYTES, PathLike, extension, note_output, read_bytes

if TYPE_CHECKING:
    from numpy.typing import NDArray

_STANDARD_OUTPUT = ("-", "/dev/stdout")
TABLES = (".csv", ".tsv")
PAGES = (".html", ".htm")
PICTURES = (".svg", ".png", ".pdf")
MODELS = (".npz", ".zip")
TEXT_FORMATS = (".txt", ".csv", ".tsv", ".json", ".jsonl", ".xml", ".html", ".htm", ".svg", ".tex", ".md", ".conllu")
_OTHER_FORMATS = """
.xlsx .xls .xlsm .ods .numbers .docx .doc .odt .rtf .pages .pptx .pdf .ps .eps .png .jpg .jpeg .gif .webp .tif .tiff
.npy .tar .tgz .bz2 .xz .zst .7z .parquet .sqlite .onnx .yaml .yml .toml .lexc .foma .hfst .fst .att .dot
"""


def check_extension(path: PathLike, written: Collection[str], any_name: bool = False) -> None:
    """Refuse a name that promises another format than those `written`. With `any_name`, only a well-known one does."""
    ending = extension(path)
    promises = ending in (*TEXT_FORMATS, *_OTHER_FORMATS.split()) or not any_name
    if ending and promises and ending not in written:
        usual = ".txt for text, .xml for a grammar, or another format that --help names"
        remedy = f"End the name in {usual if written is TEXT_FORMATS else ' or '.join(written)}."
        raise MetaError(f"cannot write {path}: this output does not come as {ending}", remedy)


def check_writable(path: PathLike) -> None:
    """Fail now, before long work, if saving to `path` would fail."""
    if os.fspath(path) in _STANDARD_OUTPUT:
        return
    with _writing(path) as (target, temporary):
        if not _is_device(target):
            temporary.touch()


@contextlib.contextmanager
def replacing(path: PathLike) -> Iterator[IO[bytes]]:
    """A stream whose content takes the place of `path` only if the block ends well. `-` is standard output."""
    if os.fspath(path) in _STANDARD_OUTPUT:
        sys.stdout.flush()
        yield sys.stdout.buffer
        return
    with _writing(path) as (target, temporary):
        if _is_device(target):
            with target.open("wb") as stream:
                yield stream
            return
        with temporary.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, temporary)
            if os.fspath(path).lower().endswith(".gz"):
                with gzip.GzipFile("", "wb", fileobj=stream, mtime=0) as packed:
                    yield cast(IO[bytes], packed)
            else:
                yield stream
            stream.flush()
            os.fsync(stream.fileno())
        temporary.replace(target)
        note_output(target)


def save(path: PathLike, content: str | bytes) -> None:
    with replacing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)


def _is_device(path: Path) -> bool:
    return path.is_char_device() or path.is_fifo()


@contextlib.contextmanager
def _writing(path: PathLike) -> Iterator[tuple[Path, Path]]:
    remedy = "Choose another output path."
    target = Path(path) if _is_device(Path(path)) else Path(os.path.realpath(path))
    temporary = target.parent / f".meta-{os.urandom(8).hex()}.tmp"
    try:
        if target.is_dir():
            raise MetaError(f"cannot write {path}: it is a folder", remedy)
        if not target.parent.is_dir():
            raise MetaError(f"cannot write {path}: there is no folder {Path(path).parent}", remedy)
        if target.exists() and not os.access(target, os.W_OK):
            raise MetaError(f"cannot write {path}: it is read-only", remedy)
        yield target, temporary
    except OSError as error:
        raise MetaError(f"cannot write {path}: {error.strerror}", remedy) from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()


def save_model(
    path: PathLike, kind: str, version: int, record: Mapping[str, Any], arrays: Mapping[str, "NDArray[Any]"]
) -> None:
    """Store a model as one `.npz` archive: its arrays, and `model.json` with its kind, version and record."""
    import numpy as np

    check_extension(path, MODELS, any_name=True)
    packed = io.BytesIO()  # zipfile goes back over what it wrote, which not every output allows
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open("model.json", "w") as member:
            member.write(json.dumps({"kind": kind, "version": version, "record": record}).encode())
        for name, array in arrays.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)
    save(path, packed.getvalue())


@contextlib.contextmanager
def loading_model(
    path: PathLike, kind: str, version: int
) -> Iterator[tuple[dict[str, Any], dict[str, "NDArray[Any]"]]]:
    """The record and arrays of a model. Build the model in the block: what fails there counts as a damaged file."""
    import numpy as np

    try:
        with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                raise InputError(path, None, f"unpacks to more than the limit of {MAX_BYTES >> 20} MB")
            header = json.loads(archive.read("model.json"))
            if header["kind"] != kind:
                raise InputError(path, None, f"holds a model of the kind {header['kind']!r}, not {kind!r}")
            if header["version"] > version:
                raise InputError(path, None, "was written by a newer META", "Upgrade META to open it.")
            arrays = {
                name.removesuffix(".npy"): np.load(io.BytesIO(archive.read(name)), allow_pickle=False)
                for name in archive.namelist()
                if name.endswith(".npy")
            }
        yield header["record"], arrays
    except MetaError:
        raise
    except Exception as error:  # zipfile, json and numpy each have errors of their own, and their parts have more
        raise InputError(path, None, f"not a whole {kind} model ({error})", "Train and save it again.") from None
