"""Hot loops, compiled by numba on first use and kept on disk.

A kernel sees arrays and numbers only. It may call other kernels, but the disk cache notices edits to its own file
alone, so kernels that call each other share a file. Ctrl-C waits for a kernel: keep each call short.
"""

import functools
import logging
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar, overload

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_this_thread = threading.local()
_wrapping = threading.RLock()


class Kernel(Generic[Arguments, Result]):
    """A function that imports numba only when it is first called."""

    def __init__(self, function: Callable[Arguments, Result], options: dict[str, Any]) -> None:
        self._function = function
        self._options = {"nogil": True, "error_model": "numpy", **options}
        self._dispatcher: Callable[Arguments, Result] | None = None
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        if getattr(_this_thread, "interpreting", False):
            return self._function(*arguments, **named)
        return (self._dispatcher or self._compiled())(*arguments, **named)

    def interpreted(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        """Run as plain Python, with the kernels that it calls. For tiny jobs that beats loading numba."""
        before = getattr(_this_thread, "interpreting", False)
        _this_thread.interpreting = True
        try:
            return self._function(*arguments, **named)
        finally:
            _this_thread.interpreting = before

    def _compiled(self) -> Callable[Arguments, Result]:
        with _wrapping:
            if self._dispatcher is None:
                from numba import njit

                _watch_compiler()
                try:
                    self._dispatcher = njit(cache=True, **self._options)(self._function)
                except RuntimeError:  # no folder can hold the cache
                    self._dispatcher = njit(**self._options)(self._function)
            return self._dispatcher

    @property
    def _numba_type_(self) -> Any:
        """Lets compiled code call this kernel."""
        from numba import typeof

        return typeof(self._compiled())


@overload
def kernel(function: Callable[Arguments, Result], /) -> Kernel[Arguments, Result]: ...
@overload
def kernel(**options: Any) -> Callable[[Callable[Arguments, Result]], Kernel[Arguments, Result]]: ...
def kernel(function: Any = None, /, **options: Any) -> Any:
    """Mark a hot loop: `@kernel`, or `@kernel(fastmath=True)` with options of `numba.njit`."""
    return Kernel(function, options) if function else lambda marked: Kernel(marked, options)


class _CompilerClock:
    """Adds up the time spent compiling, and tells the user when that first happens."""

    def __init__(self) -> None:
        self.depth = 0
        self.spent = 0.0
        self.since = 0.0

    def start(self) -> None:
        if not self.depth:
            if not self.since:
                logging.getLogger("meta").warning("Compiling for this machine; later runs start at once.")
            self.since = time.monotonic()
        self.depth += 1

    def stop(self) -> None:
        if self.depth == 1:
            self.spent += time.monotonic() - self.since
        self.depth -= 1


_compiler = _CompilerClock()


def working_clock() -> float:
    """A clock in seconds that stands still while kernels compile, so that a first run gets its whole time limit."""
    return (_compiler.since if _compiler.depth else time.monotonic()) - _compiler.spent


@functools.cache
def _watch_compiler() -> None:
    from numba.core import event

    def is_ours(happening: Any) -> bool:
        # numba compiles small helpers of its own on every run.
        return not happening.data["dispatcher"].py_func.__module__.startswith("numba")

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, happening: Any) -> None:
            if is_ours(happening):
                _compiler.start()

        def on_end(self, happening: Any) -> None:
            if is_ours(happening):
                _compiler.stop()

    event.register("numba:compile", Listener())
