"""Self-contained HTML pages and plots. Users' text is escaped on the way in."""

import base64
import contextlib
import html
import io
import logging
import re
import textwrap
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from meta.core.errors import MetaError
from meta.core.files import PathLike, extension
from meta.core.saving import PAGES, PICTURES, check_extension, replacing, save

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff; margin: 2rem auto; padding: 0 1rem;
       max-width: 70rem }
h2 { margin-top: 2rem }
div.wide { overflow-x: auto; margin: 1rem 0 }
table { border-collapse: collapse; width: max-content }
th, td { padding: .2rem .7rem; border-bottom: 1px solid #d0d7de; text-align: left; max-width: 36rem }
td.number { text-align: right; font-variant-numeric: tabular-nums }
img { max-width: 100% }
"""


def cell_text(value: object) -> str:
    """How every table shows a value."""
    if isinstance(value, float):
        return f"{value:.3f}" if abs(value) < 1000 else f"{value:.0f}"
    return "" if value is None else str(value)


def without_controls(text: str, spared: str = "") -> str:
    """With escapes in place of the control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda control: control[0] if control[0] in spared else repr(control[0])[1:-1], text)


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]], width: int | None = None) -> str:
    """Aligned columns with numbers to the right. Nothing is cut: past `width`, the table is wrapped or continued."""
    from rich.cells import cell_len

    columns, numeric = [], []
    for values in zip(header, *rows, strict=True):
        numeric.append(any(issubclass(kind, int | float) for kind in set(map(type, values))))
        texts = list(map(cell_text, values))
        # Large tables repeat few texts.
        shown = {text: without_controls(text) for text in set(texts)}
        sizes = {text: cell_len(safe) for text, safe in shown.items()}
        widest, pad = max(sizes.values()), str.rjust if numeric[-1] else str.ljust
        padded = {text: pad(safe, len(safe) + widest - sizes[text]) for text, safe in shown.items()}
        columns.append(list(map(padded.__getitem__, texts)))
    widths = [cell_len(column[0]) + 2 for column in columns]
    if width is None or sum(widths) - 2 <= width or len(columns) < 2:
        return "\n".join(_joined(columns))
    if not numeric[-1] and not any(numeric[1:]) and sum(widths[:-2]) < width / 2:
        return "\n".join(_wrapped(columns, sum(widths[:-1]), width))
    # The columns that tell the rows apart stand before each part.
    keys = 2 if not numeric[1] and len(columns) > 2 and sum(widths[:2]) <= width * 0.6 else 1
    parts = [list(range(keys + 1))]
    for at in range(keys + 1, len(columns)):
        if sum(widths[other] for other in (*parts[-1], at)) - 2 > width:
            parts.append(list(range(keys)))
        parts[-1].append(at)
    return "\n\n".join("\n".join(_joined([columns[at] for at in part])) for part in parts)


def _joined(columns: list[list[str]]) -> list[str]:
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _wrapped(columns: list[list[str]], margin: int, width: int) -> Iterator[str]:
    """The last column's text goes on below. If it has little room, it begins below the long cells before it."""
    from rich.cells import cell_len

    margin = min(margin, width // 2)
    for lead, text in zip(_joined(columns[:-1]), columns[-1], strict=True):
        lines = textwrap.wrap(text, width - margin, break_on_hyphens=False)
        if lines and (gap := margin - cell_len(lead)) >= 2:
            lead += " " * gap + lines.pop(0)
        yield from (lead, *(" " * margin + line for line in lines))


def html_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        kind = ' class="number"' if isinstance(value, int | float) else ' dir="auto"'
        return f"<td{kind}>{html.escape(cell_text(value))}</td>"

    head = "".join(f"<th>{html.escape(name)}</th>" for name in header)
    body = "\n".join(f"<tr>{''.join(map(cell, row))}</tr>" for row in rows)
    return f"<table>\n<thead><tr>{head}</tr></thead>\n<tbody>\n{body}\n</tbody>\n</table>"


@contextlib.contextmanager
def plotting(width: float = 7, height: float = 4.5) -> Iterator["Figure"]:
    """A figure of that size in inches. Labels made in the block stay text: `$x$` is not read as mathematics."""
    import matplotlib
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        yield Figure(figsize=(width, height), layout="constrained")


def save_figure(figure: "Figure", path: PathLike) -> None:
    if extension(path) not in PICTURES:
        raise MetaError(f"cannot tell a picture format from the name {path}", "End it in .svg, .png or .pdf.")
    with replacing(path) as stream:
        stream.write(_rendered(figure, extension(path).removeprefix(".")))


def _rendered(figure: "Figure", kind: str) -> bytes:
    import matplotlib

    picture = io.BytesIO()
    # An SVG keeps its text as text, which the browser shapes in any script, whatever matplotlib's font lacks.
    with (
        matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "meta"}),
        warnings.catch_warnings(record=True) as faults,
    ):
        warnings.simplefilter("always")
        figure.savefig(picture, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
    if kind == "svg":
        return _NOT_XML.sub("\ufffd", picture.getvalue().decode()).encode()
    if any("Glyph" in str(fault.message) for fault in faults):
        logging.getLogger("meta").warning("The picture's font lacks some of the letters. An .svg would show them.")
    return picture.getvalue()


class Report:
    """A page built from top to bottom. It needs no network and runs no script."""

    def __init__(self, title: str, style: str = "") -> None:
        self._title = html.escape(title)
        self._style = _STYLE + style
        self._parts = [f"<h1>{self._title}</h1>"]

    def markup(self, trusted: str) -> Self:
        """Add HTML or SVG in which users' text is escaped already."""
        self._parts.append(f'<div class="wide">{trusted}</div>')
        return self

    def heading(self, text: str) -> Self:
        self._parts.append(f"<h2>{html.escape(text)}</h2>")
        return self

    def paragraph(self, text: str) -> Self:
        self._parts.append(f"<p>{html.escape(text)}</p>")
        return self

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Self:
        return self.markup(html_table(header, rows))

    def figure(self, figure: "Figure", description: str) -> Self:
        picture = base64.b64encode(_rendered(figure, "svg")).decode()
        return self.markup(f'<img alt="{html.escape(description)}" src="data:image/svg+xml;base64,{picture}">')

    def __str__(self) -> str:
        body = "\n".join(self._parts)
        return (
            '<!DOCTYPE html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
            '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
            f"<title>{self._title}</title>\n<style>{self._style}</style>\n</head>\n<body>\n{body}\n</body>\n</html>\n"
        )

    def save(self, path: PathLike) -> None:
        check_extension(path, PAGES)
        save(path, str(self))
