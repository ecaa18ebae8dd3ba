"""The minimal automaton of a regular grammar, as a picture and in Graphviz's notation. It has no dead state."""

from typing import Any, NamedTuple

from meta.core.errors import MetaError
from meta.grammar.drawing.labels import ACCENT, WORD, pixels, svg, svg_text, visible
from meta.grammar.formats.regular import TokenAutomaton, require_regular
from meta.grammar.model.format import GrammarFormat
from meta.grammar.model.grammar import Grammar

MAX_DRAWN = 60
_RADIUS, _RISE, _LOOP, _MARGIN = 20, 30, 46, 24
_LONGEST_LABEL = 40


class _Arrow(NamedTuple):
    source: int
    target: int
    label: str


def _diagram(grammar: Grammar[Any]) -> tuple[list[bool], list[_Arrow]]:
    """Whether each state accepts, and the arrows."""
    require_regular(grammar, "a finite automaton")
    automaton = TokenAutomaton.of([grammar])
    dfa = automaton.dfa
    arrows = [
        _Arrow(state, target, automaton.label(letters))
        for state in range(len(dfa.moves))
        for target, letters in dfa.arrows(state).items()
    ]
    return list(map(bool, dfa.marks)), arrows


class DotFormat(GrammarFormat):
    """The minimal automaton of a regular grammar, for Graphviz. Written only."""

    def write(self, grammar: Grammar[Any]) -> str:
        accepting, arrows = _diagram(grammar)
        lines = ["rankdir=LR", "start [shape=point]"]
        lines += [f"q{state} [shape={'double' * accepts}circle]" for state, accepts in enumerate(accepting)]
        lines.append("start -> q0")
        for source, target, label in arrows:
            quoted = visible(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
            lines.append(f'q{source} -> q{target} [label="{quoted}"]')
        return "digraph automaton {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"


class SVGFormat(GrammarFormat):
    """A picture of the minimal automaton of a regular grammar. Written only."""

    def write(self, grammar: Grammar[Any]) -> str:
        """The states stand in a row. Arrows to the right arch above it, and those to the left below."""
        accepting, arrows = _diagram(grammar)
        if len(accepting) > MAX_DRAWN:
            problem = f"the automaton has {len(accepting):,} states, and a picture holds {MAX_DRAWN}"
            raise MetaError(problem, "Write it as .dot, for Graphviz to lay out.")
        arrows = [arrow._replace(label=_cut(visible(arrow.label))) for arrow in arrows]
        step = 2 * _RADIUS + 40 + max((pixels(arrow.label) for arrow in arrows), default=0)
        rises = [_rise(arrow) for arrow in arrows]
        y = _MARGIN + _RADIUS + max([_LOOP, *rises])
        xs = [step / 2 + _MARGIN + state * step for state in range(len(accepting))]
        lines = [f"M{xs[0] - _RADIUS - 30:.1f} {y}h30", _head(xs[0] - _RADIUS, y, 1, 0)]
        shapes = []
        for arrow, rise in zip(arrows, rises, strict=True):
            start, end = xs[arrow.source], xs[arrow.target]
            lines.append(_curve(start, end, y, rise))
            height = y - rise - _RADIUS * (rise > 0) - 11 if rise >= 0 else y - rise + _RADIUS + 11
            shapes.append(svg_text(arrow.label, (start + end) / 2, height, f'fill="{WORD}"'))
        for state, (x, accepts) in enumerate(zip(xs, accepting, strict=True)):
            shapes += [
                f'<circle cx="{x:.1f}" cy="{y}" r="{r}" fill="#fff"/>' for r in [_RADIUS, _RADIUS - 4][: 1 + accepts]
            ]
            shapes.append(svg_text(f"q{state}", x, y, f'fill="{ACCENT}"'))
        height = y + _RADIUS + _MARGIN - min([0, *rises])
        return svg(xs[-1] + step / 2 + _MARGIN, height, "".join(lines), "".join(shapes), "Minimal automaton") + "\n"


def _cut(label: str) -> str:
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 1] + "…"


def _rise(arrow: _Arrow) -> float:
    """How far above the row of states it arches."""
    span = arrow.target - arrow.source
    return _RISE if span == 0 else 0 if span == 1 else _RISE * (span + (span > 0) / 2)


def _curve(start: float, end: float, y: float, rise: float) -> str:
    if not rise:
        return f"M{start + _RADIUS:.1f} {y}H{end - _RADIUS:.1f}" + _head(end - _RADIUS, y, 1, 0)
    up = 1 if rise > 0 else -1
    edge, peak = y - up * (_RADIUS - 3), y - up * (_RADIUS - 3) - (rise + 3 * up) * 4 / 3
    start, end, lean = (
        (start - 9, end + 9, -14) if start == end else (start + 10 * up, end - 10 * up, (end - start) / 5)
    )
    path = f"M{start:.1f} {edge}C{start + lean:.1f} {peak:.1f} {end - lean:.1f} {peak:.1f} {end:.1f} {edge}"
    return path + _head(end, edge, lean, edge - peak)


def _head(x: float, y: float, dx: float, dy: float) -> str:
    """Of an arrow that arrives at a point in that direction."""
    tip, way = complex(x, y), complex(dx, dy) / abs(complex(dx, dy))
    left, right = (tip - way * complex(9, side) for side in (4, -4))
    return f"M{left.real:.1f} {left.imag:.1f}L{x:.1f} {y:.1f}L{right.real:.1f} {right.imag:.1f}"
