"""A program that says whether a text is valid."""

import contextlib
import os
import re
import shlex
import signal
import subprocess
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path

from meta.core.errors import MetaError, excerpt

_FILE_ARGUMENT = re.compile(r"([-\w]+=)?\{\}(\.\w+)?")


class CommandOracle:
    """Runs a command on a text, never through a shell. Exit status 0 means that the text is valid.

    The text goes to standard input or, if an argument is `{}`, `{}.ext` or `--option={}`, into a temporary file whose
    path takes that place. A command given as one string is cut into arguments as a shell would cut it.
    """

    def __init__(self, command: str | Sequence[str]) -> None:
        try:
            self._arguments = shlex.split(command) if isinstance(command, str) else list(command)
        except ValueError as error:
            raise MetaError(f"the oracle's command cannot be read: {error}", "Close its quotes.") from None
        if not self._arguments:
            raise MetaError("the oracle's command is empty", "Name a program that exits with 0 for valid input.")
        if isinstance(command, str) and re.search(
            r"\s(\||&&|\|\||\d?>|<)\s", re.sub(r"'[^']*'|\"[^\"]*\"", "", command)
        ):
            remedy = "Put the pipeline in a script, and name the script."
            raise MetaError(f"the oracle is not run by a shell, so {excerpt(command)} cannot work", remedy)
        self._running: dict[str, subprocess.Popen[bytes]] = {}
        self._lock = threading.Lock()

    def __call__(self, text: str) -> bool:
        return self.run(text)[0] == 0

    def run(self, text: str) -> tuple[int, str]:
        """The exit status, and the end of what the program wrote to standard error."""
        places = [_FILE_ARGUMENT.fullmatch(argument) for argument in self._arguments]
        suffix = next((place[2] or "" for place in places if place), "")
        with tempfile.TemporaryDirectory(prefix="meta-") as folder, Path(folder, "errors").open("w+b") as errors:
            path = Path(folder, f"input{suffix}")
            path.write_bytes(text.encode(errors="surrogatepass"))
            arguments = [
                f"{p[1] or ''}{path}" if p else given for p, given in zip(places, self._arguments, strict=True)
            ]
            with Path(os.devnull if any(places) else path).open("rb") as source, self._lock:
                try:
                    process = self._running[text] = subprocess.Popen(
                        arguments, stdin=source, stdout=subprocess.DEVNULL, stderr=errors, start_new_session=True
                    )
                except OSError as error:
                    problem = f"the oracle {excerpt(arguments[0])} cannot start: {error.strerror}"
                    raise MetaError(problem, "Give the path of a program that you may run.") from None
            try:
                status = process.wait()
            finally:
                self.stop(text)
            errors.seek(max(errors.seek(0, os.SEEK_END) - 2000, 0))
            return status, errors.read().decode(errors="replace")

    def stop(self, text: str) -> None:
        """End the run on that text, with every process that it started."""
        with self._lock, contextlib.suppress(ProcessLookupError, PermissionError):
            if process := self._running.pop(text, None):
                if os.name == "posix":
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()
