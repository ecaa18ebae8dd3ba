"""Finds the pattern with the shortest description of some values, by cutting them up from the top.

A step cuts all the values in two, parts them into two sets, or takes them for lists. Steps are ranked by a quick
estimate, and the best few are followed. That beam widens until a fixed amount of work is done.
"""

import functools
import itertools
import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from meta.core.sequences import grouped
from meta.grammar.learning.records.stamps import DAY, HOUR, MINUTE, MONTH, YEAR
from meta.grammar.learning.records.values.leaves import CHARACTER_BITS, NODE_BITS, Description, Leaves, choice_bits
from meta.grammar.learning.records.values.nodes import (
    NOTHING,
    Choice,
    Concatenation,
    Leaf,
    Node,
    SeparatedList,
    as_quantities,
    literal,
)

Texts = tuple[str, ...]

_MAX_WORK, _WIDEST_BEAM, _DEEPEST = 350_000, 6, 40
"""Work is counted in characters that are looked at."""
_MOST_SIGNS, _FEWEST_TO_SHOW_A_MINIMUM = 8, 8
_RUN = re.compile(r"[0-9]+|[^\W\d_]+|.")
_UNIT, _MOST_UNITS = re.compile("(?<=[0-9])[A-Za-z](?=[0-9])"), 4
"""Such letters part numbers, as signs do: `1h30m5s`."""
_ENDS = [re.compile(pattern) for pattern in ("[0-9]*", r"[^\W\d_]*", "[A-Z]*", r"[^\W_]*")]
_SIGN, _MOST_SIGNS_OF_A_PART = re.compile(r"[\W_]"), 1
_BEGINNINGS = [re.compile(form) for form in (f"{YEAR}-{MONTH}-{DAY}", f"{HOUR}:{MINUTE}:{MINUTE}")]
_LIST_SIGNS = ",;&|/"
"""With these, even two items make a list."""
_COINCIDENCE = 0.04
_ODD_LIST_BITS, _LINK_BITS = 30.0, 12.0


class _Step(NamedTuple):
    bits: float
    parts: tuple[Texts, ...]
    build: Callable[[tuple[Node, ...]], Node]


class _OutOfWorkError(Exception):
    pass


def best_pattern(values: Iterable[str], secrets: str = "") -> Node:
    texts = tuple(sorted(values))
    search = _Search(Leaves(texts, secrets))
    best = search.run(texts, 1, math.inf)
    for width in range(2, _WIDEST_BEAM + 1):
        try:
            best = min(best, search.run(texts, width, _MAX_WORK), key=lambda description: description.bits)
        except _OutOfWorkError:
            break
    return best.node


class _Search:
    def __init__(self, leaf_maker: Leaves) -> None:
        self._leaf_maker = leaf_maker
        self._leaves: dict[Texts, Description] = {}
        self._estimates: dict[Texts, float] = {}
        self._ranked: dict[Texts, list[_Step]] = {}
        self._best: dict[Texts, Description] = {}
        self._width, self._work, self._most_work = 1, 0, math.inf

    def run(self, texts: Texts, width: int, most_work: float) -> Description:
        self._width, self._most_work, self._best = width, most_work, {}
        return self._describe(texts, 0)

    def _describe(self, texts: Texts, depth: int) -> Description:
        if texts not in self._best:
            options = [] if "" in texts and any(texts) else [self._leaf(texts)]
            for step in self._steps(texts)[: self._width] if depth < _DEEPEST or not options else ():
                parts = [self._describe(part, depth + 1) for part in step.parts]
                bits = step.bits + sum(part.bits for part in parts)
                options.append(Description(bits, step.build(tuple(part.node for part in parts))))
            self._best[texts] = min(options, key=lambda description: description.bits)
        return self._best[texts]

    def _leaf(self, texts: Texts) -> Description:
        if texts not in self._leaves:
            self._leaves[texts] = self._leaf_maker.best(texts) if any(texts) else Description(0, NOTHING)
        return self._leaves[texts]

    def _steps(self, texts: Texts) -> list[_Step]:
        if texts not in self._ranked:
            leaf = None if "" in texts else self._leaf(texts)
            is_settled = not any(texts) or (leaf and leaf.node == literal(texts[0]))
            steps = {step.parts: step for step in ([] if is_settled else _steps(texts))}
            self._ranked[texts] = sorted(steps.values(), key=lambda s: s.bits + sum(map(self._estimate, s.parts)))
        return self._ranked[texts]

    def _estimate(self, texts: Texts) -> float:
        if texts not in self._estimates:
            self._work += sum(map(len, texts)) + 100
            if self._work > self._most_work:
                raise _OutOfWorkError
            filled = tuple(filter(None, texts))
            bits = min(self._leaf(filled).bits, _bits_by_shape(filled))
            self._estimates[texts] = bits + choice_bits(Counter(map(bool, texts)).values())
        return self._estimates[texts]


def _bits_by_shape(texts: Texts) -> float:
    """A text is coded by its order of numbers, words and signs, with a Markov chain, and then by those."""
    following: dict[str, Counter[str]] = defaultdict(Counter)
    words, bits = Counter[str](), 0.0
    for text in texts:
        shape, spelling, own_words = _shape(text)
        bits += spelling
        words.update(own_words)
        for before, kind in shape:
            following[before][kind] += 1
    bits += sum(2 + 4.7 * len(word) + 3 * math.log2(count) for word, count in words.items())
    return bits + sum(choice_bits(kinds.values()) + _LINK_BITS * len(kinds) for kinds in following.values())


@functools.lru_cache(1 << 12)
def _shape(text: str) -> tuple[list[tuple[str, str]], float, list[str]]:
    """Its links, the bits of its numbers, and its words. A number or word goes by the sign before it."""
    links, before, bits, words = [], "", 0.0, []
    for run in _RUN.findall(text):
        kind = "0" if run.isdecimal() else "a" if run.isalnum() else run
        links.append((before, kind))
        before = before[:1].strip("0a") + kind if run.isalnum() else kind
        bits += 1 + 3.3 * len(run) if kind == "0" else 0
        words += [run] * (kind == "a")
    return [*links, (before, "")], bits, words


def _steps(texts: Texts) -> Iterator[_Step]:
    if "" in texts:
        yield from _parted(texts, bool)
        return
    for form in _BEGINNINGS:
        if all(map(form.match, texts)):
            yield from _cut(texts, [_length(form, text) for text in texts])
            return
    for end, place in (0, 1), (-1, -1):
        if len({text[end] for text in texts}) == 1 and not texts[0][end].isalnum():  # a sign that they all have there
            yield from _cut(texts, [place % len(text) if text[1:] else 1 + end for text in texts])
            if all(text.count(text[end]) == 1 for text in texts):
                return
    counts = Counter(sign for text in texts for sign in dict.fromkeys(text) if not sign.isalnum())
    for sign, count in counts.most_common(_MOST_SIGNS):
        yield from _at_sign(texts, sign) if count == len(texts) else _at_optional_sign(texts, sign)
        yield from _listed(texts, sign)
        if all(sign + " " in text for text in texts if sign in text):
            yield from _listed(texts, sign + " ")
    # Among many signs, taking off one run at a time seems to gain, and ends in a heap of options.
    is_short = max(len(_SIGN.findall(text)) for text in texts) <= _MOST_SIGNS_OF_A_PART
    yield from _cut(texts, [_length(_SIGN, text) for text in texts])
    for run in _ENDS if is_short else ():
        yield from _cut(texts, [_length(run, text) for text in texts])
        yield from _cut(texts, [len(text) - _length(run, text[::-1]) for text in texts])
    if len(set(texts)) >= 4:
        yield from _cut(texts, [_shared(texts)] * len(texts))
        ending = _shared([text[::-1] for text in texts])
        yield from _cut(texts, [len(text) - ending for text in texts])
    units = {letter for text in texts for letter in _UNIT.findall(text)}
    for letter in sorted(units) if len(units) <= _MOST_UNITS else ():
        yield from _cut(texts, [text.find(letter) + 1 for text in texts])
    yield from _parted(texts, lambda text: text[0].isalnum() or text[0])
    yield from _parted(texts, str.isdecimal)
    yield from _parted(texts, lambda text: text[0].isdecimal())


def _at_sign(texts: Texts, sign: str) -> Iterator[_Step]:
    """At the first, at the last, and at all that every text has."""

    is_fraction = sign == "." and all(text.count(sign) == 1 for text in texts)

    def joined(parts: tuple[Node, ...]) -> Node:
        if sign == "=":
            parts = parts[0], *map(as_quantities, parts[1:])
        elif is_fraction and isinstance(last := parts[-1], Leaf) and last.as_code:
            parts = *parts[:-1], Leaf(last.as_code, last.alphabet)
        return Concatenation(tuple(node for part in parts for node in (literal(sign), part))[1:])

    fewest = min(text.count(sign) for text in texts)
    for split, count in (str.split, 1), (str.rsplit, 1), (str.split, fewest):
        columns = zip(*(split(text, sign, count) for text in texts), strict=True)
        yield _Step(count * (NODE_BITS + CHARACTER_BITS), tuple(tuple(sorted(column)) for column in columns), joined)


def _at_optional_sign(texts: Texts, sign: str) -> Iterator[_Step]:
    """The sign begins or ends a part that some texts lack, or it marks those of another form."""
    for find in str.find, str.rfind:
        yield from _cut(texts, [find(text, sign) % (len(text) + 1) for text in texts])
        yield from _cut(texts, [find(text, sign) + 1 for text in texts])
    yield from _parted(texts, lambda text: sign in text)


def _length(run: re.Pattern[str], text: str) -> int:
    match = run.match(text)
    return match.end() if match else 0


def _shared(texts: Sequence[str]) -> int:
    """The length of their common beginning. Numbers begin alike by chance, so it does not end within one."""
    columns = itertools.takewhile(lambda column: len(set(column)) == 1, zip(*texts, strict=False))
    return len("".join(column[0] for column in columns).rstrip("0123456789"))


def _cut(texts: Texts, places: Sequence[int]) -> Iterator[_Step]:
    fronts = tuple(sorted(text[:at] for text, at in zip(texts, places, strict=True)))
    backs = tuple(sorted(text[at:] for text, at in zip(texts, places, strict=True)))
    # If either part may be missing and no text has both, they are alternatives.
    if any(0 < at < len(text) for text, at in zip(texts, places, strict=True)) and not ("" in fronts and "" in backs):
        yield _Step(1, (fronts, backs), Concatenation)


def _parted(texts: Texts, key: Callable[[str], object]) -> Iterator[_Step]:
    sets = grouped(texts, key)
    if len(sets) > 1:
        bits = NODE_BITS * len(sets) + choice_bits(map(len, sets.values()))
        yield _Step(bits, tuple(map(tuple, sets.values())), Choice)


def _listed(texts: Texts, separator: str) -> Iterator[_Step]:
    opener = separator * all(text.startswith(separator) for text in texts)
    lists = [text.removeprefix(opener).split(separator) for text in texts]
    items = tuple(sorted(item for own in lists for item in own))
    sizes = Counter(map(len, lists))
    is_even = len(sizes) == 1 and len(lists) >= (_FEWEST_TO_SHOW_A_MINIMUM if separator in "&;" else 3)
    if "" in items or max(sizes) < (2 if separator[0] in _LIST_SIGNS and not is_even else 3):
        return
    if _has_odd_end(lists):
        return
    least, most, bits = min(sizes), None, choice_bits([len(lists), len(items) - min(sizes) * len(lists)])
    if is_even:
        if _differ(list(zip(*lists, strict=True))):
            return
        most, bits = least, 0
    elif sizes[least] < _FEWEST_TO_SHOW_A_MINIMUM:
        least = 1 if separator[0] in _LIST_SIGNS else min(least, 2)
    bits += NODE_BITS + CHARACTER_BITS + _ODD_LIST_BITS * (most is None and separator[0] not in _LIST_SIGNS)

    def listed(parts: tuple[Node, ...]) -> Node:
        return Concatenation(
            (literal(opener), SeparatedList(parts[0] if most else as_quantities(parts[0]), separator, least, most))
        )

    yield _Step(bits, (items,), listed)


def _has_odd_end(lists: list[list[str]]) -> bool:
    """Whether some sign keeps to the first items, or to the last, more than chance would have it."""

    def signs(items: Iterable[str]) -> Counter[str]:
        return Counter(sign for item in items for sign in set(_SIGN.findall(item)))

    everywhere = signs(itertools.chain(*lists))
    share = len(lists) / sum(map(len, lists))
    at_ends = (pair for end in (0, -1) for pair in signs(own[end] for own in lists).items())
    return any(count == everywhere[sign] and share**count < _COINCIDENCE for sign, count in at_ends)


def _differ(columns: Sequence[Texts]) -> bool:
    """Whether they are plainly not of one kind: one is a fixed word, or each has a width of its own."""
    widths = [frozenset(map(len, column)) for column in columns]
    has_word = any(len(set(column)) == 1 and column[0].isalpha() for column in columns)
    return has_word or (len(set(widths)) > 1 and max(map(len, widths)) == 1)
