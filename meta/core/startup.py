"""Spares tiny jobs the loading of numba, which takes far longer than they do."""

import time
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from meta.core.kernels import Kernel

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_SECONDS_A_STEP = 1e-6


class Allowance:
    """The time that a process may spend interpreting kernels. A long run soon uses it up, and loses no more."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._loaded: set[Kernel[..., Any]] = set()

    def quickest(self, kernel: Kernel[Arguments, Result], steps: float) -> Callable[Arguments, Result]:
        """The kernel, interpreted or compiled, for a job of about so many steps."""
        if kernel in self._loaded or steps * _SECONDS_A_STEP >= self.seconds:
            self._loaded.add(kernel)
            return kernel

        def interpreted(*arguments: Arguments.args, **named: Arguments.kwargs) -> Result:
            began = time.perf_counter()
            result = kernel.interpreted(*arguments, **named)
            self.seconds -= time.perf_counter() - began
            return result

        return interpreted


allowance = Allowance(0.2)
