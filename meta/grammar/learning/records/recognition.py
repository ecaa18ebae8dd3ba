"""Whether a sample is a log. `auto` asks this of every sample, so it must be quick."""

import itertools
import math
import os
import re
import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from meta.core.files import PathLike, extension, files_in, read_lines
from meta.core.sequences import thinned

FIRST_LINES = 4000
"""A longer log is learned from so many lines, and from those that their grammar rejects."""
_MAX_READ, _FILES_OPENED = 2000, 100
_LABELLED = re.compile(r"(?i)^{0}[\t,;]|[\t,;]{0}\Z".format("(?:[-+01]|yes|no|true|false|(?:in)?valid)"))
_LONG_IF_STAMPED, _LONG = 1 << 16, 1 << 19
"""Bytes."""
_LINES_OF_A_LOG_FILE = 10
_FEWEST_STAMPED, _FEWEST_UNSTAMPED = 3, 15
_STAMP = re.compile(
    r"(?:(?<![0-9:])|(?<=/[0-9]{4}:))[0-2]?[0-9]:[0-5]?[0-9]:[0-5]?[0-9](?![0-9])|(?<![0-9])[12][0-9]{3}[-/.][01][0-9][-/.][0-3][0-9]"
    r"|^[0-9]{6,8} [0-9]{6} |(?<!\S)1[0-9]{9}(?:\.[0-9]+)?\s|^\[ *[0-9]+\.[0-9]{6}\]"
    r"|^\[?(?:DEBUG|INFO|WARN|WARNING|ERROR)[]: ]"
)
_WORD = re.compile(r"(?<![\w])[^\W\d_]{2,}")
_CALENDAR = re.compile(
    r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*|[AP]M|[A-Z]{2}T|UTC"
)
_WITH_DIGITS = re.compile(r"(?<![^\s=])[^\s=0-9]*+[0-9][^\s=]*+")
_BEGINNING = 120
OPTION = re.compile(r"--?[A-Za-z][\w-]*(?:=|\Z)")
_RUN = re.compile(r"[^\W_]+")
_BRACKET = re.compile(r"[()\[\]{}<>]")
_FEWEST_VALUES, _LONGEST_VALUE = 5, 300
_FEWEST_CHARACTERS = 8
"""A formal language has fewer letters and digits than this."""


def has_stamp(line: str) -> bool:
    return _STAMP.search(line, 0, _BEGINNING) is not None


def is_stamped(lines: Sequence[str]) -> bool:
    """Whether many lines have a time or a level near their beginning, and words too. Stack traces may stand between."""
    outer = [line for line in thinned(lines, _MAX_READ) if line[:1].strip()]
    stamped = [line for line in outer if has_stamp(line)]
    worded = sum(not all(map(_CALENDAR.fullmatch, _WORD.findall(line))) and len(line) > 24 for line in stamped[:200])
    leading = sum(bool(_STAMP.search(line, 0, 32)) for line in stamped)
    is_common = len(stamped) >= 0.8 * len(outer) or leading >= len(outer) / 4
    return len(stamped) >= _FEWEST_STAMPED and is_common and worded >= len(stamped[:200]) / 2


def is_one_record(text: str) -> bool:
    return not any(line[:1].strip() and has_stamp(line) for line in text.strip().split("\n")[1:])


def has_few_shapes(lines: Sequence[str]) -> bool:
    """Whether they are a few messages with changing values.

    The sentences of a language combine few words in many ways, whereas each kind of message brings words of its own.
    """
    some = thinned(lines, _MAX_READ)
    wordy = [line for line in some if " " in line.strip() and _has_two_words(line)]
    values = {value for line in some for value in _WITH_DIGITS.findall(line)}
    if len(some) < _FEWEST_UNSTAMPED or len(wordy) < min(len(some) / 4, 50) or len(values) < _FEWEST_UNSTAMPED:
        return False

    from meta.grammar.learning.records.mining import mine
    from meta.grammar.learning.records.shapes import WORDS, message_of

    groups = mine(Counter(message_of(line[:_LONGEST_VALUE]) for line in some), {})
    words = {word for shape in groups for word in _WORD.findall(shape)}
    # By Good and Turing, the share of the next lines that will be of a known kind. Free text shows no kind.
    known = sum(group.total() for shape, group in groups.items() if group.total() > 1 and WORDS not in shape[-1:])
    return known >= 0.7 * len(some) and len(words) >= 1.2 * len(groups)


def _has_two_words(line: str) -> bool:
    words = (match for match in _WORD.finditer(line) if not _CALENDAR.fullmatch(match[0]))
    return len(list(itertools.islice(words, 2))) == 2


def are_commands(lines: Sequence[str]) -> bool:
    """Whether they begin with one of a few words, and many have options."""
    rows = [line.split() for line in dict.fromkeys(thinned(lines, _MAX_READ))]
    if len(rows) < _FEWEST_VALUES or not all(row and re.fullmatch(r"[A-Za-z./][\w./-]*", row[0]) for row in rows):
        return False
    with_options = sum(any(map(OPTION.match, row)) for row in rows)
    is_script = any(word in ("|", ";", "&&", "||", "(") for row in rows for word in row)
    return with_options >= len(rows) / 3 and len({row[0] for row in rows}) <= len(rows) / 3 and not is_script


def are_values(texts: Sequence[str], is_raw: bool) -> bool:
    """Whether they are codes, numbers or addresses: flat, with digits or signs, and with parts that seldom recur."""
    some = thinned(list(dict.fromkeys(text.strip() for text in texts)), _MAX_READ)
    if len(some) < _FEWEST_VALUES or not all(0 < len(text) <= _LONGEST_VALUE and "\n" not in text for text in some):
        return False
    runs = [run for text in some for run in _RUN.findall(text)]
    if len(set("".join(runs))) < _FEWEST_CHARACTERS or len(set(runs)) < min(0.6 * len(some), 30):
        return False
    if len({"".join(_BRACKET.findall(text)) for text in some} - {""}) > 1:  # they may nest
        return False
    forms = {re.sub(r"\w+(?:[.,]\w+)*", "a", text) for text in some}
    if {"a", "(a)"} < forms and len(forms) > 3:  # so may expressions of which one is another in brackets
        return False
    numeric = sum(any(map(str.isdecimal, run)) for run in runs) / len(runs)
    sizes = {len(text.replace(", ", ",").split()) for text in some}
    if max(sizes) == 1:
        return is_raw or sum(not text.isalpha() for text in some) >= len(some) / 2
    has_layout = len(sizes) == 1 or (max(sizes) <= 3 and not any(re.search(r" [-+*/=] ", text) for text in some))
    return has_layout and (is_raw or (numeric >= 0.3 and any(len(run) > 1 for run in runs if not run.isalpha())))


def are_long_logs(paths: Sequence[str], encoding: str | None = None) -> bool:
    """Whether these are logs that are better streamed than read as a sample: several, a folder, or a long one."""
    if list(paths) == ["-"]:
        beginning = getattr(sys.stdin.buffer, "peek", lambda size: b"")(1)
        return is_stamped(beginning.decode("latin-1").split("\n")[:-1])
    if any(Path(path).is_dir() for path in paths):
        files = [file for path in paths for file in (files_in(path) if Path(path).is_dir() else [path])]
        lines = first_lines(files, encoding)
        return len(lines) >= _LINES_OF_A_LOG_FILE * min(len(files), _FILES_OPENED) and is_stamped(lines)
    if not all(Path(path).is_file() for path in paths) or extension(paths[0]) in (".csv", ".tsv", ".xlsx"):
        return bool(paths[1:]) and is_stamped(first_lines([path for path in paths if Path(path).is_file()], encoding))
    size = math.inf if paths[1:] else unpacked_size(paths[0])
    lines = first_lines(paths, encoding) if size >= _LONG_IF_STAMPED else []
    if sum(bool(_LABELLED.search(line)) for line in lines) >= 0.8 * len(lines):
        return False
    return is_stamped(lines) or (size >= _LONG and has_few_shapes(lines))


def first_lines(files: Sequence[PathLike], encoding: str | None) -> list[str]:
    some = thinned(files, _FILES_OPENED)
    lines: list[str] = []
    for file in some:
        lines += itertools.islice(filter(str.strip, read_lines(file, encoding)), FIRST_LINES // len(some))
    return lines


def unpacked_size(file: PathLike) -> int:
    """At a guess."""
    return Path(file).stat().st_size * (10 if os.fspath(file).lower().endswith(".gz") else 1)
