"""Whether a sample is a log. `auto` asks this of every sample, so it must be quick."""

import itertools
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from meta.core.files import PathLike, extension, files_in, read_lines

_MAX_READ, _FIRST_LINES, _FILES_OPENED = 2000, 4000, 100
_LONG = 1 << 19
"""Bytes."""
_LINES_OF_A_LOG_FILE = 10
_FEWEST_STAMPED, _FEWEST_UNSTAMPED = 3, 15
_STAMP = re.compile(
    r"(?<![0-9:])[0-2]?[0-9]:[0-5]?[0-9]:[0-5]?[0-9](?![0-9])|(?<![0-9])[12][0-9]{3}[-/.][01][0-9][-/.][0-3][0-9]"
    r"|^[0-9]{6,8} [0-9]{6} |(?<!\S)1[0-9]{9}(?:\.[0-9]+)?\s|^\[ *[0-9]+\.[0-9]{6}\]"
)
_WORD = re.compile(r"(?<![\w])[^\W\d_]{2,}")
_CALENDAR = re.compile(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*|[AP]M|[A-Z]{2}T|UTC"
)
_WITH_DIGITS = re.compile(r"(?<![^\s=])[^\s=0-9]*+[0-9][^\s=]*+")
_BEGINNING = 120


def some_of(lines: Sequence[str]) -> Sequence[str]:
    return lines[:: len(lines) // _MAX_READ + 1]


def is_stamped(lines: Sequence[str]) -> bool:
    """Whether many lines have a time near their beginning, and words too. Stack traces may stand between."""
    outer = [line for line in some_of(lines) if line[:1].strip()]
    stamped = [line for line in outer if _STAMP.search(line, 0, _BEGINNING)]
    worded = sum(not all(map(_CALENDAR.fullmatch, _WORD.findall(line))) and len(line) > 24 for line in stamped[:200])
    leading = sum(bool(_STAMP.search(line, 0, 32)) for line in stamped)
    is_common = len(stamped) >= 0.8 * len(outer) or leading >= len(outer) / 4
    return len(stamped) >= _FEWEST_STAMPED and is_common and worded >= len(stamped[:200]) / 2


def has_few_shapes(lines: Sequence[str]) -> bool:
    """Whether they are a few messages with changing values.

    The sentences of a language combine few words in many ways, whereas each kind of message brings words of its own.
    """
    some = some_of(lines)
    shapes = Counter(_WITH_DIGITS.sub("0", line) for line in some)
    words = {word for shape in shapes for word in _WORD.findall(shape)}
    # By Good and Turing, the share of the next lines that will have a known shape.
    coverage = 1 - sum(count == 1 for count in shapes.values()) / len(some)
    values_vary = len(set(some)) >= len(shapes) + max(_FEWEST_UNSTAMPED / 2, len(some) / 100)
    spaced = sum(" " in line.strip() for line in some) >= len(some) / 4
    return len(some) >= _FEWEST_UNSTAMPED and spaced and values_vary and coverage >= 0.7 and len(words) >= len(shapes)


def are_long_logs(paths: Sequence[str], encoding: str | None = None) -> bool:
    """Whether these are logs that are better streamed than read as a sample: several, a folder, or a long one."""
    if list(paths) == ["-"]:
        beginning = getattr(sys.stdin.buffer, "peek", lambda size: b"")(1)
        return is_stamped(beginning.decode("latin-1").split("\n")[:-1])
    if any(Path(path).is_dir() for path in paths):
        files = [file for path in paths for file in (files_in(path) if Path(path).is_dir() else [path])]
        lines = first_lines(files, encoding)
        return len(lines) >= _LINES_OF_A_LOG_FILE * min(len(files), _FILES_OPENED) and is_stamped(lines)
    if not paths[1:]:
        is_table = extension(paths[0]) in (".csv", ".tsv", ".xlsx")
        if is_table or not Path(paths[0]).is_file() or unpacked_size(paths[0]) < _LONG:
            return False
    lines = first_lines(paths, encoding)
    return bool(lines) and (is_stamped(lines) or has_few_shapes(lines))


def first_lines(files: Sequence[PathLike], encoding: str | None) -> list[str]:
    some = files[:: len(files) // _FILES_OPENED + 1]
    lines: list[str] = []
    for file in some:
        lines += itertools.islice(filter(str.strip, read_lines(file, encoding)), _FIRST_LINES // len(some))
    return lines


def unpacked_size(file: PathLike) -> int:
    """At a guess."""
    return Path(file).stat().st_size * (10 if os.fspath(file).lower().endswith(".gz") else 1)
