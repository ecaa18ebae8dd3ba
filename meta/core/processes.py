"""Other programs, run so that neither they nor their files outlive this one."""

import contextlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import IO, Any

from meta.core.errors import MetaError, excerpt

_POSIX = os.name == "posix"
_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_NEEDLESS_REDIRECTION = re.compile(r"(?<!\S)(?:[12]?>&[12]|[12&]?>[>&]? *(?:/dev/null|NUL)|< *\{\}(?:\.\w+)?)(?!\S)")
_GUARD = 'read -r _; read -r group < "$0/group"; [ -z "$group" ] || kill -s KILL -- "-$group"; rm -rf -- "$0"'
"""Waits for the end of a pipe from this process, which comes however it dies: no signal handler could say as much."""
_LAST_WORDS = 2000


def command_arguments(command: str | Sequence[str]) -> list[str]:
    """A string is cut as a shell would cut it. Output is dropped anyway, so redirections that drop it are too."""
    if isinstance(command, str):
        masked = _QUOTED.sub(lambda quoted: "x" * len(quoted[0]), command)
        for found in _NEEDLESS_REDIRECTION.finditer(masked):
            command, masked = (
                text[: found.start()].ljust(found.end()) + text[found.end() :] for text in (command, masked)
            )
        try:
            arguments = shlex.split(command)
        except ValueError as error:
            raise MetaError(f"the oracle's command cannot be read: {error}", "Close its quotes.") from None
        if sign := re.search(r"[|&;<>]+", masked):
            remedy = "Put the command in a script and name that, or put the sign in quotes if it is meant as text."
            raise MetaError(f"the oracle is not run by a shell, so {sign[0]} in {excerpt(command)} cannot work", remedy)
    else:
        arguments = list(map(os.fspath, command))
    if not arguments:
        raise MetaError("the oracle's command is empty", "Name a program that tells valid text from invalid.")
    return arguments


class Workplace:
    """Runs one process at a time, and has a temporary folder for it."""

    def __init__(self) -> None:
        root = Path(tempfile.mkdtemp(prefix="meta-"))
        self.folder = root / "work"
        self.folder.mkdir()
        self._errors = (root / "errors").open("a+b", buffering=0)
        self._group = (root / "group").open("wb", buffering=0)
        self._process: subprocess.Popen[bytes] | None = None
        self._programs: dict[str, str | None] = {}
        guard = _start(["/bin/sh", "-c", _GUARD, str(root)], stdin=subprocess.PIPE) if _POSIX else None
        self.close = weakref.finalize(self, _clear_away, root, guard, [self._errors, self._group])

    def start(self, arguments: list[str], **streams: Any) -> "subprocess.Popen[bytes]":
        if (name := arguments[0]) not in self._programs:
            self._programs[name] = shutil.which(name)
        self._errors.truncate(0)
        self._process = _start(arguments, executable=self._programs[name], stderr=self._errors, **streams)
        self._note_group(self._process.pid)
        return self._process

    def stop(self) -> None:
        """End the process, with every process that it started. Any thread may call this."""
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if (process := self._process) and _POSIX:
                os.killpg(process.pid, signal.SIGKILL)
            elif process:
                process.kill()

    def wait(self) -> int:
        """The exit status. Whatever the process has left running is ended."""
        assert self._process
        status = self._process.wait()
        self.stop()
        self._process = None
        self._note_group("")
        return status

    def last_words(self) -> str:
        """The last line that the process wrote to standard error."""
        self._errors.seek(max(self._errors.seek(0, os.SEEK_END) - _LAST_WORDS, 0))
        return (self._errors.read(_LAST_WORDS) or b"").decode(errors="replace").strip().rpartition("\n")[2]

    def _note_group(self, leader: int | str) -> None:
        self._group.seek(0)
        self._group.write(f"{leader}\n".encode())


def _start(arguments: list[str], **options: Any) -> "subprocess.Popen[bytes]":
    silent: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    return subprocess.Popen(arguments, start_new_session=True, **silent | options)


def _clear_away(root: Path, guard: "subprocess.Popen[bytes] | None", files: list[IO[bytes]]) -> None:
    for file in files:
        file.close()
    if guard:
        guard.communicate(b"\n")
    shutil.rmtree(root, ignore_errors=True)
