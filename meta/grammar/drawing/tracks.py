"""The pieces of a railroad diagram. Each is entered on the left and left on the right, at the same height."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence

from meta.grammar.drawing.labels import pixels, svg, svg_text

BEND = 10
_HALF_BOX, _GAP, _LINK = 12, 8, 12


class Canvas:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.shapes: list[str] = []

    def line(self, x: float, y: float, to: float) -> None:
        self.lines.append(f"M{x:.1f} {y:.1f}H{to:.1f}")


class Track(ABC):
    width: float = 0
    up: float = 0
    down: float = 0
    """How far the piece reaches above and below its line."""

    @abstractmethod
    def draw(self, canvas: Canvas, x: float, y: float, backwards: bool) -> None: ...


class Station(Track):
    """A box with a label. `frame` is its SVG attributes, and `link` the id of the place that it leads to."""

    up = down = _HALF_BOX

    def __init__(self, label: str, frame: str, link: str | None = None) -> None:
        self._label, self._frame, self._link = label, frame, link
        self.width = pixels(label) + 18

    def draw(self, canvas: Canvas, x: float, y: float, backwards: bool) -> None:
        box = f'<rect x="{x:.1f}" y="{y - self.up:.1f}" width="{self.width:.1f}" height="{2 * self.up}" {self._frame}/>'
        shape = box + svg_text(self._label, x + self.width / 2, y, 'fill="#1c2128"')
        canvas.shapes.append(f'<a href="#{self._link}">{shape}</a>' if self._link else shape)


class Stretch(Track):
    def __init__(self, parts: Sequence[Track]) -> None:
        self._parts = parts
        self.width = sum(part.width for part in parts) + _LINK * max(len(parts) - 1, 0)
        self.up = max((part.up for part in parts), default=0)
        self.down = max((part.down for part in parts), default=0)

    def draw(self, canvas: Canvas, x: float, y: float, backwards: bool) -> None:
        for place, part in enumerate(reversed(self._parts) if backwards else self._parts):
            if place:
                canvas.line(x, y, x + _LINK)
                x += _LINK
            part.draw(canvas, x, y, backwards)
            x += part.width


class _Stack(Track):
    """Pieces one below another, with room for bends on either side."""

    def __init__(self, parts: Sequence[Track]) -> None:
        self._parts = parts
        self._drops = [0.0]
        for above, below in itertools.pairwise(parts):
            self._drops.append(self._drops[-1] + max(above.down + _GAP + below.up, 2 * BEND))
        self.width = max(part.width for part in parts) + 4 * BEND
        self.up, self.down = parts[0].up, self._drops[-1] + parts[-1].down

    def _row(self, canvas: Canvas, place: int, x: float, y: float, backwards: bool) -> None:
        part, margin = self._parts[place], 2 * BEND if place else 0
        y += self._drops[place]
        canvas.line(x + margin, y, x + 2 * BEND)
        part.draw(canvas, x + 2 * BEND, y, backwards)
        canvas.line(x + 2 * BEND + part.width, y, x + self.width - margin)


class Switch(_Stack):
    """Any one of the pieces."""

    def draw(self, canvas: Canvas, x: float, y: float, backwards: bool) -> None:
        for place, drop in enumerate(self._drops):
            self._row(canvas, place, x, y, backwards)
            for edge, step in ((x, BEND), (x + self.width, -BEND)) if place else ():
                canvas.lines.append(
                    f"M{edge:.1f} {y:.1f}q{step} 0 {step} {BEND}v{drop - 2 * BEND:.1f}q0 {BEND} {step} {BEND}"
                )


class Loop(_Stack):
    """The first piece, and then any number of times back along the second and through the first again."""

    def draw(self, canvas: Canvas, x: float, y: float, backwards: bool) -> None:
        self._row(canvas, 0, x, y, backwards)
        self._row(canvas, 1, x, y, not backwards)
        drop = self._drops[1]
        for edge, step in (x + 2 * BEND, -BEND), (x + self.width - 2 * BEND, BEND):
            canvas.lines.append(
                f"M{edge:.1f} {y:.1f}q{step} 0 {step} {BEND}v{drop - 2 * BEND:.1f}q0 {BEND} {-step} {BEND}"
            )
        side = x + BEND if backwards else x + self.width - BEND
        canvas.lines.append(f"M{side - 4:.1f} {y + drop / 2 - 3:.1f}l4 6l4 -6")  # the way round


def diagram(track: Track, title: str) -> str:
    canvas, margin = Canvas(), 24
    y = max(track.up, 8) + 4
    end = margin + track.width
    canvas.lines.append(f"M4 {y - 7}v14M8 {y - 7}v14M8 {y}H{margin}M{end:.1f} {y}h16m0 -7v14m4 -14v14")
    track.draw(canvas, margin, y, backwards=False)
    return svg(end + margin, y + max(track.down, 8) + 4, "".join(canvas.lines), "".join(canvas.shapes), title)
