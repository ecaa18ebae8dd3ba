"""The CYK table as textbooks draw it: the tokens at the bottom, and longer spans higher up."""

import html
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from rich.cells import cell_len, set_cell_size

from meta.core.arguments import public
from meta.core.errors import MetaError
from meta.core.reports import Report
from meta.grammar.drawing.labels import INK, WORD, visible
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.sentence import EMPTY, Sentence, SentenceLike
from meta.grammar.model.symbols import NonTerminal
from meta.grammar.parsing.cyk import cyk_cells

MAX_TOKENS = 200
_CELL_STYLE = "border:1px solid #afb8c1;padding:.25em .6em;text-align:center;min-width:1.5em"


@dataclass(frozen=True)
class CYKTable:
    sentence: Sentence
    cells: Mapping[tuple[int, int], Sequence[NonTerminal]]
    """The nonterminals that derive the tokens from a start up to an end."""
    accepted: bool

    def _rows(self) -> list[tuple[int, list[str]]]:
        count = len(self.sentence)
        return [
            (
                width,
                [
                    " ".join(visible(s.name) for s in self.cells.get((i, i + width), ()))
                    for i in range(count - width + 1)
                ],
            )
            for width in range(count, 0, -1)
        ]

    def __str__(self) -> str:
        if not self.sentence:
            return f"{EMPTY} has no cells."
        rows = [(str(width), [cell or "·" for cell in cells]) for width, cells in self._rows()]
        tokens = list(map(visible, self.sentence))
        widths = [max(map(cell_len, [token, *(cells[i] for _, cells in rows[i:])])) for i, token in enumerate(tokens)]

        def line(label: str, cells: list[str], bar: str) -> str:
            padded = (f" {set_cell_size(cell, width)} {bar}" for cell, width in zip(cells, widths, strict=False))
            return f"{label:>{len(rows[0][0])}} {bar}{''.join(padded)}".rstrip()

        def rule(count: int, marks: str) -> str:
            bars = ["─" * (width + 2) for width in widths[:count]]
            return f"{' ' * len(rows[0][0])} {marks[0]}{marks[1].join(bars)}{marks[2]}"

        lines: list[str] = []
        for label, cells in rows:
            lines += [rule(len(cells), "├┼┐" if lines else "┌┬┐"), line(label, cells, "│")]
        return "\n".join([*lines, rule(len(tokens), "└┴┘"), line("", tokens, " ")])

    def _repr_html_(self) -> str:
        def row(label: object, cells: list[str], style: str) -> str:
            shown = "".join(f'<td dir="auto" style="{style}">{html.escape(cell)}</td>' for cell in cells)
            return f'<tr style="background:none"><th style="border:0;color:#57606a">{label}</th>{shown}</tr>'

        top = f";background:{'#d3f5dc' if self.accepted else '#ffe0dd'}"
        rows = [row(width, cells, _CELL_STYLE + top * (len(cells) == 1)) for width, cells in self._rows()]
        rows.append(row("", list(map(visible, self.sentence)), f"{_CELL_STYLE};border:0;color:{WORD}"))
        style = f"border-collapse:collapse;font:14px monospace;background:#fff;color:{INK}"
        return f'<table style="{style}">\n' + "\n".join(rows) + "\n</table>"

    def html(self) -> str:
        """A page of its own."""
        verdict = f"{'Accepted' if self.accepted else 'Rejected'}: {visible(str(self.sentence) or EMPTY)}"
        key = "The cell in row n above a token holds the symbols that derive the n tokens which begin there."
        return str(Report("CYK table").paragraph(verdict).markup(self._repr_html_()).paragraph(key))


@public
def cyk_table(grammar: Grammar[Any], sentence: SentenceLike) -> CYKTable:
    """The table of a sentence, accepted or not, in the grammar's own symbols."""
    sentence = grammar.sentence(sentence)
    if len(sentence) > MAX_TOKENS:
        raise MetaError(
            f"a table is drawn for at most {MAX_TOKENS} tokens, not {len(sentence)}", "Use a shorter sentence."
        )
    cells = cyk_cells(grammar, sentence)
    whole = cells.get((0, len(sentence)), ())
    return CYKTable(
        sentence, cells, any(start in whole for start in grammar.starts) if sentence else grammar.accepts(sentence)
    )
