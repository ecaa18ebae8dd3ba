"""Results go to standard output, everything else to standard error."""

import contextlib
import io
import json
import math
import shutil
import sys
import textwrap
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

from meta.core.reports import text_table, without_controls
from meta.core.saving import replacing

_QUIET_SECONDS = 1.0


def note(text: str) -> None:
    sys.stdout.flush()  # where both streams go to one file, a note stays behind the results that it is about
    click.echo(folded(text), err=True)


def folded(message: str) -> str:
    """For a terminal, with long lines broken between words. Indented lines are users' text, and stay whole."""
    if not sys.stderr.isatty():
        return message
    wrapper = textwrap.TextWrapper(shutil.get_terminal_size().columns, break_long_words=False, break_on_hyphens=False)
    return "\n".join(line if line.startswith(" ") else wrapper.fill(line) for line in message.split("\n"))


def print_json(record: Mapping[str, Any]) -> None:
    """One line of JSON, which has no infinity or NaN: those are written as text."""

    def finite(value: Any) -> Any:
        if isinstance(value, float) and not math.isfinite(value):
            return str(value)
        if isinstance(value, Mapping):
            return {key: finite(item) for key, item in value.items()}
        return [finite(item) for item in value] if isinstance(value, list | tuple) else value

    print(json.dumps(finite(record), ensure_ascii=False))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], as_json: bool = False) -> None:
    """Aligned columns, or one JSON object a row."""
    if as_json:
        for row in rows:
            print_json(dict(zip(header, row, strict=True)))
        return
    print(text_table(header, rows, shutil.get_terminal_size().columns if sys.stdout.isatty() else None))


@contextlib.contextmanager
def printing_to(path: str | None) -> Iterator[None]:
    """What the block prints goes to that file, whole or not at all."""
    if path is None or path == "-":
        yield
        return
    with replacing(path) as raw:
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace")
        try:
            with contextlib.redirect_stdout(stream):
                yield
        finally:
            stream.detach()


@contextlib.contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """Show on a terminal that work goes on, once it has taken a second. Yields a function that updates the text."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    display = Progress(*columns, console=Console(file=sys.__stderr__), transient=True, redirect_stdout=False)
    task = display.add_task(doing)
    delay = threading.Timer(_QUIET_SECONDS, display.start)
    delay.start()
    try:
        yield lambda text: display.update(task, description=without_controls(f"{doing}: {text}"))
    finally:
        delay.cancel()
        delay.join()
        display.stop()
