"""Runs trials in child processes, so that a learner that crashes, hangs or fills the memory takes nothing with it.

`multiprocessing` would not do: Dask's workers may not use it, and it runs the user's script again.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from typing import Any

import psutil

from meta.grammar.comparison.results import Status

_COMMAND = [sys.executable, "-P", "-c", "from meta.grammar.comparison.trial import serve; serve()"]
_ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
_POLL_SECONDS = 0.02
_POLLS_PER_CENSUS = 10
"""Finding a process's descendants costs far more than asking for their memory."""


class Sandbox:
    """One child process. It guards against accidents, not against malice."""

    def __init__(self) -> None:
        self.reusable = False
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        environment = os.environ | _ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        # In a group of its own it does not see Ctrl-C, and so never passes off a shortened run as a whole one.
        self._process = psutil.Popen(
            _COMMAND,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            process_group=0,
        )
        self._family: list[psutil.Process] = [self._process]
        self._peak = 0

    def run(self, trial: bytes, memory_limit: int) -> dict[str, Any]:
        """The fields of the trial's outcome."""
        self._peak = 0
        found: dict[str, Any] = {}
        with self._watching(memory_limit), contextlib.suppress(BrokenPipeError):
            self._process.stdin.write(trial)
            self._process.stdin.flush()
            while "reusable" not in found and (line := self._process.stdout.readline()).endswith(b"\n"):
                answer = json.loads(line)
                if "megabytes" in answer:  # the learner has finished, and what scoring takes does not count
                    answer["megabytes"] = max(answer["megabytes"], self._peak)
                found |= answer
        if (reusable := found.pop("reusable", None)) is not None:
            self.reusable = reusable and self._peak <= memory_limit
            return found
        self.reusable = False
        status, reason = (found.pop("failure"), found.pop("reason")) if "failure" in found else self._end(memory_limit)
        if "status" in found:
            return found | {"detail": f"not scored ({status}: {reason})"}
        return {"status": status, "detail": reason, "megabytes": self._peak or None}

    def _end(self, memory_limit: int) -> tuple[Status, str]:
        """Why the process ended without a word."""
        if self._peak > memory_limit:
            return Status.OUT_OF_MEMORY, f"it passed the limit of {memory_limit} MB"
        self._log.seek(max(0, self._log.seek(0, os.SEEK_END) - (1 << 16)))
        lines = self._log.read().decode(errors="replace").splitlines()
        if any(line.startswith("Timeout (") for line in lines):  # how faulthandler's timer signs
            return Status.HUNG, "it went on past the time limit, and was ended"
        self.kill()
        code = self._process.wait() or 0
        reason = f"its process was ended by signal {-code}" if code < 0 else f"its process ended with status {code}"
        return Status.CRASHED, f"{reason}: {lines[-1][:200]}" if lines and code >= 0 else reason

    @contextlib.contextmanager
    def _watching(self, memory_limit: int) -> Iterator[None]:
        over = threading.Event()

        def watch() -> None:
            polls = 0
            while not over.wait(_POLL_SECONDS):
                polls += 1
                if polls % _POLLS_PER_CENSUS == 0:
                    self._census()
                used = 0
                for member in self._family:
                    with contextlib.suppress(psutil.Error):
                        used += member.memory_info().rss
                self._peak = max(self._peak, used >> 20)
                # Processes that a dead learner has left behind would hold its pipe open.
                if self._peak > memory_limit or self._process.poll() is not None:
                    self.kill()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        finally:
            over.set()
            watcher.join()

    def _census(self) -> None:
        with contextlib.suppress(psutil.Error):
            living = [member for member in self._family[1:] if member.is_running()]
            self._family = list(dict.fromkeys([self._process, *living, *self._process.children(recursive=True)]))

    def kill(self) -> None:
        self._census()
        for member in self._family:
            with contextlib.suppress(psutil.Error):
                member.kill()

    def close(self) -> None:
        self.kill()
        self._process.wait()
        for stream in self._process.stdin, self._process.stdout, self._log:
            with contextlib.suppress(BrokenPipeError):
                stream.close()


class Sandboxes:
    """Starting a process takes longer than many a run, so one that stays in order serves the same learner again."""

    def __init__(self) -> None:
        self._held: dict[int, tuple[str, Sandbox]] = {}
        self._lock = threading.Lock()
        self._closed = False

    def run(self, learner: str, trial: bytes, memory_limit: int) -> dict[str, Any]:
        with self._lock:
            if self._closed:
                return {}
            owner, sandbox = self._held.get(thread := threading.get_ident(), ("", None))
            if sandbox is None or owner != learner or not sandbox.reusable:
                if sandbox is not None:
                    sandbox.close()
                self._held[thread] = learner, (sandbox := Sandbox())
        return sandbox.run(trial, memory_limit)

    def kill(self) -> None:
        """End the runs in progress, and start no more."""
        with self._lock:
            self._closed = True
            for _, sandbox in self._held.values():
                sandbox.kill()

    def close(self) -> None:
        for _, sandbox in self._held.values():
            sandbox.close()


def run_alone(learner: str, trial: bytes, memory_limit: int) -> dict[str, Any]:
    """`Sandboxes.run` for a worker of a cluster, which is left with no process."""
    with contextlib.closing(Sandbox()) as sandbox:
        return sandbox.run(trial, memory_limit)
