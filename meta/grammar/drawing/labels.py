"""Users' text in pictures. All pictures use a fixed-width font, so that a label's width is known without one."""

import html

from rich.cells import cell_len

from meta.grammar.formats.escapes import UNSEEN, escape

CELL = 8.5
"""Pixels that a character takes, with a little to spare."""
INK, ACCENT, WORD = "#1c2128", "#0b4f9e", "#1a6b35"


def visible(text: str) -> str:
    """The text with a sign for what could not be seen."""
    shown = UNSEEN.sub(lambda unseen: escape(unseen[0]), text)
    return (shown if shown == shown.strip() else shown.replace(" ", "␣")) or '""'


def pixels(text: str) -> float:
    return CELL * cell_len(text)


def svg_text(text: str, x: float, y: float, style: str = "") -> str:
    """Text that is centred on a point."""
    return f'<text x="{x:.1f}" y="{y + 5:.1f}" stroke="none" {style}>{html.escape(text)}</text>'


def svg(width: float, height: float, lines: str, shapes: str, title: str) -> str:
    """A picture on white, so that it reads in a dark notebook too. `lines` is the data of a path."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" aria-label="{html.escape(title)}" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace" font-size="14" text-anchor="middle" '
        f'fill="{INK}" stroke="#57606a" stroke-width="1.4">'
        f'<rect width="100%" height="100%" fill="#fff" stroke="none"/><path fill="none" d="{lines}"/>{shapes}</svg>'
    )
