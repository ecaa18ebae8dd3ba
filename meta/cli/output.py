"""Results go to standard output, everything else to standard error."""

import contextlib
import json
import math
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import click

from meta.core.reports import cell_text

_QUIET_SECONDS = 1.0


def note(text: str) -> None:
    click.echo(text, err=True)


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
    """Aligned columns with numbers to the right, or one JSON object a row. Nothing is cut to fit."""
    if as_json:
        for row in rows:
            print_json(dict(zip(header, row, strict=True)))
        return
    from rich.cells import cell_len

    lines = [header, *rows]
    columns = []
    for values in zip(*lines, strict=True):
        texts = [cell_text(value) for value in values]
        width = max(map(cell_len, texts))
        numeric = any(isinstance(value, int | float) for value in values)
        gaps = [" " * (width - cell_len(text)) for text in texts]
        columns.append([gap + text if numeric else text + gap for gap, text in zip(gaps, texts, strict=True)])
    for cells in zip(*columns, strict=True):
        print("  ".join(cells).rstrip())


@contextlib.contextmanager
def progress(doing: str) -> Iterator[Callable[[str], None]]:
    """Show on a terminal that work goes on, once it has taken a second. Yields a function that updates the text."""
    if not sys.stderr.isatty():
        yield lambda text: None
        return
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    display = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = display.add_task(doing)
    delay = threading.Timer(_QUIET_SECONDS, display.start)
    delay.start()
    try:
        yield lambda text: display.update(task, description=f"{doing}: {text}")
    finally:
        delay.cancel()
        delay.join()
        display.stop()
