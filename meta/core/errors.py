"""Errors that name their cause and a remedy. The command line prints them without a traceback."""

import copyreg
from typing import Any


class MetaError(Exception):
    """Bad use or bad input."""

    exit_code = 2

    def __init__(self, problem: str, remedy: str = "") -> None:
        super().__init__(f"{problem.removesuffix('.')}. {remedy}" if remedy else problem)
        self.problem = problem
        self.remedy = remedy

    def __reduce__(self) -> tuple[Any, ...]:
        # Subclasses take other arguments than the message, yet must come back whole from worker processes.
        return copyreg.__newobj__, (type(self), *self.args), self.__dict__  # type: ignore[attr-defined]


class InputError(MetaError):
    """A fault at a known place: a file, a line, or both."""

    def __init__(self, source: object, line: int | None, problem: str, remedy: str = "") -> None:
        name = "standard input" if str(source) == "-" else str(source or "")
        place = ", ".join(part for part in (name, f"line {line}" if line else "") if part)
        super().__init__(f"{place}: {problem}" if place else problem, remedy)
        self.source = source
        self.line = line


class UndecidedError(MetaError):
    """A bounded search ran out before it had an answer."""

    exit_code = 3


def excerpt(text: str, width: int = 60) -> str:
    """Users' text, quoted and cut to fit in a message."""
    return repr(text if len(text) <= width else text[: width - 1] + "…")
