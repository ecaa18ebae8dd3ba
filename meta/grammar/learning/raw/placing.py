"""Where an example that a sketch lacks differs from what it has."""

from collections.abc import Sequence

from meta.grammar.learning.raw.brackets import Brackets
from meta.grammar.learning.raw.chart import Chart, Mismatch
from meta.grammar.learning.raw.sketch import ROOT, Sketch

_NEW_SLOT = 1.5
_HALF_A_BRACKET = 2.0
_AT_A_GAP = 1.25
"""For a phrase that takes the place of a space or a bracket, as the attributes in a tag may."""


def placings(sketch: Sketch, chart: Chart, tokens: Sequence[str], brackets: Brackets) -> list[tuple[float, Mismatch]]:
    """The mismatches with about how many symbols it takes to mend each, the most natural first."""
    view = sketch.view
    ranked: list[tuple[float, int, int, int, int, Mismatch]] = []
    for mismatch in chart.mismatches():
        start, end, slots = mismatch
        usual = [token for slot in slots if slot != ROOT for token in view.tokens(view.filling(slot))]
        if (unmatched := brackets.unmatched(tokens[start:end])) != brackets.unmatched(usual):
            continue
        pieces = chart.pieces(start, end, slots)
        cost = sum(not tokens[at].isspace() or past - at > 1 for at, past in pieces) + _NEW_SLOT * (len(slots) > 1)
        cost += _HALF_A_BRACKET * bool(set(unmatched) - set("<>")) + _AT_A_GAP * (
            bool(unmatched) or set(usual) == {" "}
        )
        # Both `a + b` and `b` + `+ c` mend `a + b + c`, but an operator belongs between operands.
        operands = sum(chart.spans(slots, *piece) for piece in (pieces[0], pieces[-1]))
        ranked.append((cost, -operands, -len(sketch.members[slots[0]]), end - start, len(ranked), mismatch))
    return [(entry[0], entry[-1]) for entry in sorted(ranked)]


def slot_for(sketch: Sketch, slots: Sequence[int]) -> int:
    """One slot in place of those, which stand side by side."""
    if len(slots) == 1:
        return slots[0]
    owner = sketch.view.owner[slots[0]]
    start = sketch.bodies[owner].index(slots[0])
    return sketch.carve(owner, start, start + len(slots))
