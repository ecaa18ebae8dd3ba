"""Spares small jobs the wait for numba: for its loading, and in a first run for its compiler.

A small job runs its kernels as plain Python while a helper process compiles them for next time. A job that needs many
kernels has helpers compile some while it compiles others. Helpers only fill the disk cache, and end when that is done.
"""

import contextlib
import functools
import gc
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO, Any, ParamSpec, TypeVar, cast

from meta.core.jobs import job_count
from meta.core.kernels import Call, Kernel, calls_of, when_compiling

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SECONDS_A_STEP = 1e-6
_LEAST_SAVING = 1e-4
_MOST_HELPERS = 4
_COMMAND = [sys.executable, "-P", "-c", "from meta.core.startup import serve; serve()"]


class Allowance:
    """The time that a process may spend interpreting kernels. A long run soon uses it up, and loses no more.

    It is `seconds` to avoid loading numba, and `first_run_seconds` more to avoid compiling.
    """

    def __init__(self, seconds: float, first_run_seconds: float) -> None:
        self.seconds, self.first_run_seconds = seconds, first_run_seconds
        self._loaded: set[Kernel[..., Any]] = set()
        self._ordered: set[Call] = set()
        self._helper = _Helper()

    def quickest(self, kernel: Kernel[Arguments, Result], steps: float) -> Callable[Arguments, Result]:
        """The kernel, interpreted or compiled, for a job of about so many steps. Both must give the same result."""
        if kernel in self._loaded:
            return kernel

        def run(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
            if kernel in self._loaded or not self._can_afford(steps * _SECONDS_A_STEP, kernel, arguments):
                self._loaded.add(kernel)
                return kernel(*arguments, **named)
            began = time.perf_counter()
            result = kernel.interpreted(*arguments, **named)
            self.seconds -= time.perf_counter() - began
            return result

        return run

    def is_worth_loading(self, saving: float) -> bool:
        """For a job that another way does too, so many seconds more slowly. Those are spent if the answer is no."""
        if saving < _LEAST_SAVING:
            return False
        self.seconds -= saving
        return self.seconds < 0

    def _can_afford(self, seconds: float, kernel: Kernel[..., Any], arguments: tuple[Any, ...]) -> bool:
        if seconds < self.seconds:
            return True
        if seconds >= self.seconds + self.first_run_seconds:
            return False
        _, types = call = kernel.call_with(*arguments)
        if not kernel.can_compile_ahead(types):
            return False
        if call not in self._ordered:
            self._ordered.add(call)
            self._helper.order(functools.partial(kernel.compile, types))
        return True


def compile_ahead(rehearsal: Callable[[], object]) -> None:
    """If this process has to compile, have the other cores compile the kernels that `rehearsal` calls.

    That is a function of a module, which does the coming job on a tiny input.
    """
    when_compiling(functools.partial(_start_helpers, rehearsal))


@functools.cache
def _start_helpers(rehearsal: Callable[[], object]) -> None:
    count = min(job_count() - 1, _MOST_HELPERS)
    for number in range(count):
        helper = _Helper()
        helper.order(functools.partial(_compile_share, rehearsal, slice(number, None, count)))
        helper.dismiss()


def _compile_share(rehearsal: Callable[[], object], share: slice) -> None:
    # The job itself compiles the first ones.
    for kernel, types in calls_of(rehearsal)[::-1][share]:
        if kernel.can_compile_ahead(types):
            kernel.compile(types)


class _Helper:
    """A process that does what it is told, and may outlive this one. Nothing depends on its success."""

    def __init__(self) -> None:
        self._orders: IO[bytes] | None = None
        self._lock = threading.Lock()

    def order(self, task: Callable[[], None]) -> None:
        with self._lock, contextlib.suppress(OSError):
            self._orders = self._orders or self._start()
            self._orders.write(pickle.dumps(task))

    def dismiss(self) -> None:
        """Let it end when its tasks are done. The end of this process does the same."""
        if self._orders:
            self._orders.close()

    @staticmethod
    def _start() -> IO[bytes]:
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
        pipes: Any = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(_COMMAND, env=environment, bufsize=0, start_new_session=True, **pipes)
        threading.Thread(target=process.wait, daemon=True).start()
        return cast(IO[bytes], process.stdin)


def serve() -> None:
    gc.set_threshold(20_000)  # the compiler makes many objects that live to the end
    with contextlib.suppress(EOFError):
        while True:
            pickle.load(sys.stdin.buffer)()


allowance = Allowance(0.15, 1.5)
