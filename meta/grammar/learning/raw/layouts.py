"""The layout of flat records, such as log lines and addresses: the fields, options, choices and lists in them.

The lines are taken apart from the top, as in LearnPADS, by whichever step describes them in the fewest bits. A token is
a character here and a line a string, so that the steps are string methods.
"""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from meta.grammar.model.run import Deadline

VALUE = "\0"
"""The kind of every token that is no sign."""
_PART_BITS = 8.0
"""The price of one more part in the layout."""
_BREADTH = 3
"""How many of the steps that look best are followed to the end. Each is followed with one fewer."""
_MAX_KEYS = 8

Rows = tuple[str, ...]


class Step(NamedTuple):
    kind: Literal["field", "series", "choice", "list"]
    parts: tuple[Rows, ...]
    bits: float = 0.0
    """For saying which alternative a row takes, or how long its list is."""
    separator: str = ""


class Layout(NamedTuple):
    """A field's rows are its tokens, or all empty."""

    step: Step
    rows: Rows
    parts: "tuple[Layout, ...]"
    bits: float

    def walk(self) -> "Iterator[Layout]":
        yield self
        for part in self.parts:
            yield from part.walk()


class _OutOfTimeError(Exception):
    pass


class Surveyor:
    def __init__(self, rows: Iterable[str], families: Mapping[str, str], deadline: Deadline) -> None:
        """`families` has the tokens that are values, each with its family, such as numbers."""
        self._families, self._deadline = families, deadline
        self._kinds = str.maketrans(dict.fromkeys(families, VALUE))
        counts = Counter(token for row in rows for token in row if token in families)
        totals = Counter(families[token] for token in counts.elements())
        # A value costs as much in any field, so that fields are not merged merely because they share words.
        self._prices = {token: math.log2(totals[families[token]] / count) for token, count in counts.items()}
        self._layouts: dict[tuple[Rows, int], Layout] = {}
        self._estimates: dict[Rows, float] = {}
        self._ranked: dict[Rows, list[Step]] = {}

    def best_layout(self, rows: Rows) -> Layout | None:
        """That of the broadest search for which there is time."""
        best = None
        with contextlib.suppress(_OutOfTimeError, RecursionError):
            for breadth in range(1, _BREADTH + 1):
                best = self._layout(rows, breadth)
        return best

    def _layout(self, rows: Rows, breadth: int) -> Layout:
        if (rows, breadth) not in self._layouts:
            if self._deadline.expired:
                raise _OutOfTimeError
            if rows not in self._ranked:
                self._ranked[rows] = sorted(dict.fromkeys(self._steps(rows)), key=self._promise)[:_BREADTH]
            best = min(
                (self._taken(step, rows, max(1, breadth - 1)) for step in self._ranked[rows][:breadth]),
                key=lambda it: it.bits,
            )
            self._layouts[rows, breadth] = best if breadth == 1 else self._taken(best.step, rows, breadth)
        return self._layouts[rows, breadth]

    def _taken(self, step: Step, rows: Rows, breadth: int) -> Layout:
        parts = tuple(self._layout(part, breadth) for part in step.parts)
        return Layout(step, rows, parts, step.bits + sum(part.bits for part in parts))

    def _promise(self, step: Step) -> float:
        return step.bits + sum(map(self._estimate, step.parts))

    def _steps(self, rows: Rows) -> Iterator[Step]:
        if max(map(len, rows)) == 0 or {row.translate(self._kinds) for row in rows} == {VALUE}:
            yield Step("field", (), self._field_bits("".join(rows)) + _PART_BITS * bool(rows[0]))
        elif len(rows[0]) == 1 and len(set(rows)) == 1:
            yield Step("field", (), _PART_BITS)
        elif not all(rows):
            yield _choice(rows, map(bool, rows))
        elif (sign := rows[0][0]) not in self._families and all(row.rfind(sign) == 0 for row in rows):
            yield _series([sign] * len(rows), (row[1:] for row in rows))
        else:
            shapes = [row.translate(self._kinds) for row in rows]
            if len(set(shapes)) == 1:
                yield _series(*zip(*rows, strict=True))
            yield from self._by_ends(rows, shapes)
            if len(set(shapes)) > 1:
                for separator in _separators(shapes):
                    yield from _by_separator(rows, separator)

    def _by_ends(self, rows: Rows, shapes: list[str]) -> Iterator[Step]:
        for at, cut in (0, 1), (-1, -1):
            if len({shape[at] for shape in shapes}) > 1:
                yield _choice(rows, (shape[at] for shape in shapes))
                continue
            yield _series([row[:cut] for row in rows], [row[cut:] for row in rows])
            if len(families := {self._families.get(row[at]) for row in rows}) > 1 and len(families) < len(rows):
                yield _choice(rows, (self._families[row[at]] for row in rows))
        keys = Counter(row[0] for row in rows)
        if 1 < len(keys) <= min(_MAX_KEYS, len(rows) / 2):
            yield _choice(rows, (row[0] for row in rows))
        for key, count in keys.most_common(3) if len(keys) > 2 else ():
            if count > 2:
                yield _choice(rows, (row[0] == key for row in rows))

    def _field_bits(self, tokens: Collection[str]) -> float:
        """Each value at its price or, if that is cheaper, only the first time that it comes."""
        counts = Counter(tokens)
        plain = sum(self._prices[token] * count for token, count in counts.items())
        repeats = [count - 1 for count in counts.values()]
        listed = sum(map(self._prices.__getitem__, counts)) + _entropy([len(counts), *repeats]) + len(counts)
        return min(plain, listed) + _entropy(Counter(map(self._families.__getitem__, tokens)).values())

    def _estimate(self, rows: Rows) -> float:
        """A quick guess at the bits of the best layout, from which token follows which."""
        if rows not in self._estimates:
            text = f"\1{chr(1).join(rows)}\1"
            kinds = text.translate(self._kinds)
            shapes = Counter(kinds[1:-1].split("\1"))
            fields: dict[tuple[str, str], list[str]] = {}
            for before, token, kind, after in zip(kinds, text[1:], kinds[1:], kinds[2:], strict=False):
                if kind == VALUE:
                    fields.setdefault((before, after), []).append(token)
            # A value says little of what follows, so the sign before it counts too.
            steps = Counter(zip("\1" + kinds, kinds, kinds[1:], strict=False))
            contexts = Counter(zip("\1" + kinds, kinds[:-1], strict=False))
            chained = _entropy(steps.values()) - _entropy(contexts.values()) + _PART_BITS * len(steps)
            listed = _entropy(shapes.values()) + _PART_BITS * sum(map(len, shapes))
            self._estimates[rows] = min(chained, listed) + sum(map(self._field_bits, fields.values()))
        return self._estimates[rows]


def _entropy(counts: Collection[int]) -> float:
    """The bits for all the choices that were counted."""
    total = sum(counts)
    return sum(count * math.log2(total / count) for count in counts if count)


def _sorted(rows: Iterable[str]) -> Rows:
    return tuple(sorted(rows))


def _series(*columns: Iterable[str]) -> Step:
    return Step("series", tuple(map(_sorted, columns)))


def _choice(rows: Rows, keys: Iterable[object]) -> Step:
    groups: dict[object, list[str]] = {}
    for row, key in zip(rows, keys, strict=True):
        groups.setdefault(key, []).append(row)
    bits = _entropy(list(map(len, groups.values()))) + _PART_BITS / 2 * len(groups)
    return Step("choice", tuple(sorted(map(tuple, groups.values()), key=len, reverse=True)), bits)


def _separators(shapes: list[str]) -> list[str]:
    """Signs, and the beginnings of runs of signs."""
    runs = {run for shape in shapes for run in shape.split(VALUE) if run}
    return sorted({*"".join(runs), *(run[:end] for run in runs for end in (2, 3))})


def _by_separator(rows: Rows, separator: str) -> Iterator[Step]:
    counts = [row.count(separator) for row in rows]
    if not all(counts) and any(counts):
        yield _choice(rows, map(bool, counts))
    # The separator goes with what follows it or what precedes it, and a row without one goes to the other side.
    for find in (str.find, str.rfind)[: 1 + (max(counts) > 1)]:
        places = [find(row, separator) for row in rows]
        for cuts in (
            [place if place >= 0 else len(row) for row, place in zip(rows, places, strict=True)],
            [place + len(separator) if place >= 0 else 0 for place in places],
        ):
            left, right = zip(*((row[:cut], row[cut:]) for row, cut in zip(rows, cuts, strict=True)), strict=True)
            if any(map(all, zip(left, right, strict=True))):
                # Other things being equal, it is the later part that is optional.
                yield _series(left, right)._replace(bits=_PART_BITS / 2 * (not all(left)))
    if len(set(counts)) == 1:
        if counts[0] > 1:
            first, *others = zip(*(row.split(separator) for row in rows), strict=True)
            yield _series(first, *(part for column in others for part in ([separator] * len(rows), column)))
        return
    leads, trails = (all(has(row, separator) for row in rows) for has in (str.startswith, str.endswith))
    pieces = [row.split(separator)[leads : -1 if trails and not leads else None] for row in rows]
    # Where there are never more than two, the second is taken for an option.
    if max(map(len, pieces)) > 2 and all(items := _sorted(itertools.chain(*pieces))):
        bits = _entropy([len(rows), len(items) - len(rows)]) + 2 * _PART_BITS
        if leads or trails:
            yield Step("list", (_sorted(separator + item if leads else item + separator for item in items),), bits)
        else:
            yield Step("list", (items,), bits, separator)
