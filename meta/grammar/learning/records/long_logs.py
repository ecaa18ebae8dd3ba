"""Learning from files of any length: only lines that the grammar so far rejects are kept, a few of each shape."""

import contextlib
import functools
import itertools
import math
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, files_in, open_bytes, read_lines
from meta.core.jobs import job_count
from meta.core.sequences import batches
from meta.grammar.extraction.blocks import BLOCK_SIZE, block_of, read_blocks
from meta.grammar.learning.records.log_grammar import extended, log_grammar, notes_on
from meta.grammar.learning.records.recognition import FIRST_LINES, first_lines, unpacked_size
from meta.grammar.model.grammar import Grammar, Origin
from meta.grammar.model.learner import LearningError
from meta.grammar.model.run import Deadline, Run

_LINES_OF_A_SHAPE, _MAX_NEW_LINES = 3, 20_000
_MAX_RULES, _FEWEST_TO_JUDGE = 20_000, 3000
"""A template takes two rules."""
_PASSES_ANEW = 2
"""So many times the grammar is learned from all the lines kept. Later it is only widened, which must come to an end."""
_TEXTS_A_BLOCK = 10_000
_WITHOUT_DIGITS = str.maketrans("", "", "0123456789")


def learn_logs(
    paths: PathLike | Iterable[PathLike],
    *,
    extend: Grammar[Any] | None = None,
    encoding: str | None = None,
    time_limit: float = math.inf,
    jobs: int | None = None,
    executor: Executor | None = None,
    progress: Callable[[str], None] = lambda text: None,
) -> Grammar[Any]:
    """The grammar of all the lines in some files or folders, in memory that does not grow with their length.

    Blocks of lines are matched on `jobs` cores, or on the executor's workers, which need no access to the files.
    """
    with _rereadable(_files(paths)) as files:
        run = Run(deadline=Deadline(time_limit), jobs=job_count(jobs), executor=executor, progress=progress)
        study = _Study(_log_in(files, encoding), extend, run)
        try:
            ending = study.complete()
        except KeyboardInterrupt:
            ending = "interrupted"
    notes = notes_on(study.grammar, extend, study.kept)
    if ending != "finished":
        notes.append("Not every line was checked, so some may be rejected.")
    account = {"seed": 0, "learner": "templates", "positives": study.accepted, "negatives": 0, "noise": 0, "errors": 0}
    account |= {"missed": 0, "rejected positives": [], "accepted negatives": [], "ending": ending, "notes": notes}
    return study.grammar.replace(origin=Origin("templates", {}, account))


def studied(texts: Sequence[str], run: Run) -> tuple[Grammar[Any], list[str]]:
    """The grammar of a long sample, as `learn_logs` finds it, and the lines that it was learned from."""

    def blocks() -> Iterator[str]:
        return ("\n".join(batch) + "\n" for batch in batches(texts, _TEXTS_A_BLOCK))

    lines = [line for text in texts[:FIRST_LINES] for line in text.split("\n") if line.strip()]
    study = _Study(_Log(lines, blocks, sum(map(len, texts))), run.start, run)
    study.complete()
    return study.grammar, study.kept


class _Log(NamedTuple):
    first_lines: list[str]
    blocks: Callable[[], Iterable[str]]
    """Reads all of it anew."""
    size: int


def _log_in(files: Sequence[PathLike], encoding: str | None) -> _Log:
    def blocks() -> Iterator[str]:
        return (block for file in files for block in read_blocks(file, encoding))

    lines = first_lines(files, encoding)
    if not lines and not any(line.strip() for file in files for line in read_lines(file, encoding)):
        raise InputError(files[0], None, "there are no lines in it", "Name a log that has some.")
    return _Log(lines, blocks, sum(map(unpacked_size, files)))


class _Study:
    def __init__(self, log: _Log, start: Grammar[Any] | None, run: Run) -> None:
        self._log, self._start, self._run = log, start, run
        self.kept = list(log.first_lines)
        self.grammar = self._learned()
        if len(self.kept) > _FEWEST_TO_JUDGE and len(self.grammar.rules) > 1.8 * len(self.kept):
            problem = "hardly two of these lines share a template, so the grammar would be a copy of them"
            raise LearningError(problem, "Check that this is a program's log.")
        self.accepted = len(self.kept)
        """How many lines the grammar is known to accept."""

    def _learned(self) -> Grammar[Any]:
        return extended(self._start, self.kept) if self._start else log_grammar(self.kept)

    def complete(self) -> str:
        """Go over the files until no line is rejected. Returns how it ended."""
        for count in itertools.count(1):
            found = self._findings(count)
            if self._run.expired:
                break
            if not found.rejected:
                self.accepted = found.lines
                return "finished"
            if count <= _PASSES_ANEW:
                self.kept += found.rejected
                self.grammar = self._learned()
            else:
                self.grammar = extended(self.grammar, found.rejected)
            _check_progress(self.grammar, found.rejected)
        return "time limit"

    def _findings(self, count: int) -> "_Findings":
        found = _Findings()
        check = functools.partial(_check, self.grammar, self._log.size > BLOCK_SIZE)
        for lines, rejected in self._run.map(check, self._log.blocks()):
            found.add(lines, rejected)
            self._run.progress(f"pass {count}, {found.lines:,} lines")
            if len(found.rejected) >= _MAX_NEW_LINES or self._run.expired:
                break
        return found


@dataclass
class _Findings:
    lines: int = 0
    rejected: list[str] = field(default_factory=list)
    _shapes: Counter[str] = field(default_factory=Counter)

    def add(self, lines: int, rejected: Iterable[str]) -> None:
        self.lines += lines
        for line in rejected:
            shape = line.translate(_WITHOUT_DIGITS)
            self._shapes[shape] += 1
            if self._shapes[shape] <= _LINES_OF_A_SHAPE:
                self.rejected.append(line)


def _check(grammar: Grammar[Any], is_large: bool, text: str) -> tuple[int, list[str]]:
    """How many lines there are, and some that are rejected."""
    block = block_of(_shared(grammar), text, is_large)
    block.follow(0, 0)
    rejected = [record.text for record in block.rejected()]
    found = _Findings()
    found.add(sum(tally.lines for tally in block.tallies()) + len(rejected), rejected)
    return found.lines, found.rejected


@functools.lru_cache(1)
def _shared(grammar: Grammar[Any]) -> Grammar[Any]:
    """A worker gets a new copy of the grammar with each block. The first copy has the tables."""
    return grammar


def _check_progress(grammar: Grammar[Any], learned: Sequence[str]) -> None:
    if len(grammar.rules) > _MAX_RULES:
        problem = f"these lines have more than {_MAX_RULES // 2:,} templates, so they are hardly a log"
        raise LearningError(problem, "Learn from the lines of one program at a time.")
    if not all(grammar.accepts_many(learned)):
        raise LearningError("no templates were found that fit all the lines", "Learn from a part of the file.", grammar)


def _files(paths: PathLike | Iterable[PathLike]) -> list[PathLike]:
    named = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not named:
        raise MetaError("there is no log to learn from", "Name a file or a folder.")
    return [file for path in named for file in (files_in(path) if Path(path).is_dir() else [path])] or named


@contextlib.contextmanager
def _rereadable(files: list[PathLike]) -> Iterator[list[PathLike]]:
    """Standard input and pipes are copied, since they are read more than once."""
    with contextlib.ExitStack() as stack:
        for at, file in enumerate(files):
            if os.fspath(file) == "-" or not Path(file).is_file():
                files[at] = Path(stack.enter_context(tempfile.TemporaryDirectory()), "input")
                with open_bytes(file) as stream, Path(files[at]).open("wb") as copy:
                    shutil.copyfileobj(stream, copy)
        yield files
