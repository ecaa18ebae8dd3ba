"""Parse trees as terminal text, SVG and TeX."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from rich.cells import cell_len

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.reports import Report
from meta.grammar.drawing.labels import ACCENT, CELL, WORD, svg, svg_text, visible
from meta.grammar.model.sentence import EMPTY
from meta.grammar.model.tree import Tree

MAX_TEXT_HEIGHT = 2000
_GAP = 2
_ROW, _MARGIN = 48, 14
_TEX = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    "`": r"\textasciigrave{}",
    "'": r"\textquotesingle{}",
    "␣": r"\textvisiblespace{}",
    "ε": r"$\varepsilon$",
}


class _Box(NamedTuple):
    """A subtree laid out in character cells. Offsets count from its own left edge."""

    label: str
    width: int
    centre: int
    children: list[tuple[int, "_Box"]]


def _leaf(label: str) -> _Box:
    width = max(cell_len(label), 1)
    return _Box(label, width, (width - 1) // 2, [])


def _box(label: str, children: list[Any]) -> _Box:
    own = _leaf(visible(label))
    boxes = [_leaf(visible(child)) if isinstance(child, str) else child for child in children] or [_leaf(EMPTY)]
    placed, edge = [], 0
    for box in boxes:
        placed.append((edge, box))
        edge += box.width + _GAP
    centre = (boxes[0].centre + placed[-1][0] + boxes[-1].centre) // 2
    if near := [x + box.centre for x, box in placed if abs(x + box.centre - centre) <= 1]:
        centre = near[0]  # a straight line reads better than a kink
    shift = max(own.centre - centre, 0)
    width = max(edge - _GAP + shift, centre + shift - own.centre + own.width)
    return _Box(own.label, width, centre + shift, [(x + shift, box) for x, box in placed])


def _levels(root: _Box) -> Iterator[list[tuple[str, int, list[int]]]]:
    """For each depth, the nodes from left to right: label, column, and the columns of the children."""
    level = [(0, root)]
    while level:
        yield [(box.label, x + box.centre, [x + dx + c.centre for dx, c in box.children]) for x, box in level]
        level = [(x + dx, child) for x, box in level for dx, child in box.children]


@public
def tree_text(tree: Tree, width: int = 120) -> str:
    """The tree from the top down or, if that would be wider than `width` columns, as an indented outline."""
    root = tree.fold(_box)
    if root.width > width:
        return _outline(tree, root)
    lines = []
    for level in _levels(root):
        labels = branches = ""
        for label, column, below in level:
            labels += " " * (column - _leaf(label).centre - cell_len(labels)) + label
            if below:
                branches = branches.ljust(below[0]) + _branch(column, below)
        lines += [labels, branches]
    return "\n".join(lines).rstrip()


def _branch(column: int, below: list[int]) -> str:
    if len(below) == 1:
        return "│"
    marks = dict.fromkeys(below, "┬") | {below[0]: "┌", below[-1]: "┐"}
    marks[column] = {"┬": "┼", "┌": "├", "┐": "┤"}.get(marks.get(column, ""), "┴")
    return "".join(marks.get(x, "─") for x in range(below[0], below[-1] + 1))


def _outline(tree: Tree, root: _Box) -> str:
    if tree.height > MAX_TEXT_HEIGHT:
        raise MetaError(f"a tree of more than {MAX_TEXT_HEIGHT} levels is too deep to draw as text", "Use brackets.")
    lines = []
    pending = [("", "", root)]
    while pending:
        lead, indent, box = pending.pop()
        children = [child for _, child in box.children]
        if len(children) == 1 and not children[0].children:
            lines.append(f"{lead}{box.label} ── {children[0].label}")
            continue
        lines.append(lead + box.label)
        for place, child in enumerate(reversed(children)):
            pending.append((indent + ("├─ " if place else "└─ "), indent + ("│  " if place else "   "), child))
    return "\n".join(lines)


@public
def tree_svg(tree: Tree) -> str:
    """The tree as an SVG picture."""

    def x(column: float) -> float:
        return _MARGIN + (column + 0.5) * CELL

    root = tree.fold(_box)
    lines, shapes = [], []
    for depth, level in enumerate(_levels(root)):
        y = _MARGIN + 6 + depth * _ROW
        for label, column, below in level:
            shapes.append(
                svg_text(label, x(column), y, f'fill="{ACCENT}" font-weight="bold"' if below else f'fill="{WORD}"')
            )
            lines += [f"M{x(column):.1f} {y + 11}L{x(child):.1f} {y + _ROW - 12}" for child in below]
    return svg(x(root.width - 0.5) + _MARGIN, y + 6 + _MARGIN, "".join(lines), "".join(shapes), "Parse tree")


@public
def tree_tex(tree: Tree) -> str:
    """A `forest` environment, for a document that has `\\usepackage{forest}`."""
    lines: list[str] = []
    pending: list[tuple[int, _Box | None]] = [(0, tree.fold(_box))]
    while pending:
        depth, box = pending.pop()
        if box is None:
            lines[-1] += "]"
            continue
        # Braces hide commas, brackets and equals signs from forest, and {} parts hyphens that would make a dash.
        label = re.sub("-(?=-)", "-{}", "".join(_TEX.get(character, character) for character in box.label))
        if box.children or lines[-1].endswith("]"):
            lines.append(f"{'  ' * min(depth, 30)}[{{{label}}}")
        else:
            lines[-1] += f" [{{{label}}}"
        pending += [(depth, None), *((depth + 1, child) for _, child in reversed(box.children))]
    return "\n".join([r"\begin{forest}", *lines, r"\end{forest}"])


def trees_page(trees: Iterable[tuple[str, Tree | None]]) -> str:
    """One HTML page of captions, each with its tree."""
    page = Report("Parse trees")
    for caption, tree in trees:
        page.heading(visible(caption or EMPTY))
        if tree is None:
            page.paragraph("Rejected: there is no tree.")
        else:
            page.markup(tree_svg(tree))
    return str(page)
