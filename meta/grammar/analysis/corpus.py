"""A folder with a file for each text, as fuzzers take their seeds."""

import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from meta.core.errors import MetaError
from meta.core.files import PathLike


def save_texts(texts: Iterable[str], folder: PathLike, suffix: str = ".txt") -> int:
    """Write each text, exactly, under the next number that is free: no file is replaced. Returns how many."""
    ending = f".{suffix.removeprefix('.')}" if suffix else ""
    paths = (Path(folder, f"{number:06}{ending}") for number in itertools.count(1))
    count = 0
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        for text in texts:
            _create(next(path for path in paths if not os.path.lexists(path)), text)
            count += 1
    except OSError as error:
        raise MetaError(f"cannot write to {folder}: {error.strerror}", "Choose another output path.") from None
    return count


def _create(path: Path, text: str) -> None:
    with path.open("xb") as stream:
        try:
            stream.write(text.encode(errors="backslashreplace"))
            stream.flush()
        except BaseException:
            path.unlink()
            raise
