"""Hot loops, compiled by numba on first use and kept on disk.

A kernel sees arrays and numbers only, and may call other kernels. The disk cache notices edits to their files, but not
to a constant that comes from elsewhere. Ctrl-C waits for a kernel: keep each call short.
"""

import contextlib
import functools
import logging
import threading
import time
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeAlias, TypeVar, overload

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Call: TypeAlias = "tuple[Kernel[..., Any], tuple[Any, ...]]"
"""A kernel, and numba's types of some arguments."""

_this_thread = threading.local()
_wrapping = threading.RLock()


class Kernel(Generic[Arguments, Result]):
    """A function that imports numba only when it is first called."""

    def __init__(self, function: Callable[Arguments, Result], options: dict[str, Any]) -> None:
        self._function = function
        self._options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        if options.get("fastmath"):
            # Otherwise a first run calls the copy that was optimised alone, and later runs their caller's copy, which
            # adds up in another order. The same seed would then give two results.
            self._options["forceinline"] = True
        self._dispatcher: Callable[Arguments, Result] | None = None
        functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        if getattr(_this_thread, "interpreting", False):
            return self._function(*arguments, **named)
        if (calls := getattr(_this_thread, "calls", None)) is not None:
            calls.setdefault(self.call_with(*arguments))
            return self.interpreted(*arguments, **named)
        return (self._dispatcher or self._compiled())(*arguments, **named)

    def interpreted(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
        """Run as plain Python, with the kernels that it calls. For tiny jobs that beats loading numba."""
        before = getattr(_this_thread, "interpreting", False)
        _this_thread.interpreting = True
        try:
            return self._function(*arguments, **named)
        finally:
            _this_thread.interpreting = before

    def call_with(self, *arguments: Any) -> Call:
        from numba import typeof

        return self, tuple(map(typeof, arguments))

    def can_compile_ahead(self, types: tuple[Any, ...]) -> bool:
        """Whether the code for such arguments is yet to be compiled, and another process could leave it on disk."""
        dispatcher = self._compiled()
        has_folder = hasattr(dispatcher._cache, "holds")
        return has_folder and types not in dispatcher.overloads and not dispatcher._cache.holds(types)

    def compile(self, types: tuple[Any, ...]) -> None:
        self._compiled().compile(types)

    @property
    def _numba_type_(self) -> Any:
        """Lets compiled code call this kernel."""
        from numba import typeof

        return typeof(self._compiled())

    def _compiled(self) -> Any:
        with _wrapping:
            if self._dispatcher is None:
                from numba import njit

                from meta.core.kernel_cache import KernelCache

                _watch_compiler()
                dispatcher = njit(**self._options)(self._function)
                sources = sorted({kernel._function.__code__.co_filename for kernel in self._with_callees({})})
                with contextlib.suppress(RuntimeError, OSError):  # no folder can hold the cache
                    dispatcher._cache = KernelCache(self._function, sources)
                self._dispatcher = dispatcher
            return self._dispatcher

    def _with_callees(self, found: "dict[Kernel[..., Any], None]") -> "dict[Kernel[..., Any], None]":
        found[self] = None
        for name in self._function.__code__.co_names:
            if isinstance(callee := self._function.__globals__.get(name), Kernel) and callee not in found:
                callee._with_callees(found)
        return found

    def __reduce__(self) -> str:
        return self._function.__qualname__


def calls_of(work: Callable[[], object]) -> list[Call]:
    """The kernels that a tiny job calls, found by running it uncompiled."""
    _this_thread.calls = {}
    try:
        work()
        return list(_this_thread.calls)
    finally:
        del _this_thread.calls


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
        self.next_time: Callable[[], None] | None = None

    def start(self) -> None:
        action, self.next_time = self.next_time, None
        if action:
            action()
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


def when_compiling(action: Callable[[], None]) -> None:
    """Do something if a kernel has to be compiled, just before that. It replaces the earlier action."""
    _compiler.next_time = action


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
