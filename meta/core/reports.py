"""Self-contained HTML pages and plots. Users' text is escaped on the way in."""

import base64
import contextlib
import html
import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Self

from meta.core.errors import MetaError
from meta.core.files import PathLike, extension
from meta.core.saving import replacing, save

if TYPE_CHECKING:
    from matplotlib.figure import Figure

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


def text_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns with numbers to the right. Nothing is cut to fit."""
    from rich.cells import cell_len

    lines = [header, *rows]
    columns = []
    for values in zip(*lines, strict=True):
        texts = [cell_text(value) for value in values]
        width = max(map(cell_len, texts))
        numeric = any(isinstance(value, int | float) for value in values)
        gaps = [" " * (width - cell_len(text)) for text in texts]
        columns.append([gap + text if numeric else text + gap for gap, text in zip(gaps, texts, strict=True)])
    return "\n".join("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))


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
    kind = extension(path).removeprefix(".")
    if kind not in ("svg", "png", "pdf"):
        raise MetaError(f"cannot tell a picture format from the name {path}", "End it in .svg, .png or .pdf.")
    with replacing(path) as stream:
        stream.write(_rendered(figure, kind))


def _rendered(figure: "Figure", kind: str) -> bytes:
    import matplotlib

    picture = io.BytesIO()
    # An SVG keeps its text as text, which the browser shapes in any script, whatever matplotlib's font lacks.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "meta"}), warnings.catch_warnings():
        if kind == "svg":
            warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")
        figure.savefig(picture, format=kind, dpi=150, metadata={"Date": None} if kind == "svg" else None)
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
        save(path, str(self))
