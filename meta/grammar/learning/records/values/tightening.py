"""Negatives tighten a pattern: each one narrows a part in which it lies outside of all the positives."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import regex as captures

from meta.grammar.learning.lexical.patterns import numbers_between, one_of
from meta.grammar.learning.records.field_types import escaped
from meta.grammar.learning.records.values.nodes import (
    Concatenation,
    Leaf,
    Node,
    SeparatedList,
    literal,
    quantifier,
    rebuilt,
    regex,
    walk,
)

_MOST_DIGITS, _MOST_UNROLLED, _MOST_CHANGES = 9, 12, 8
_USES_OF_AN_OPTION = 2


def tightened(node: Node, positives: Sequence[str], negatives: Iterable[str]) -> Node:
    """A negative that differs from the positives in no single part is still accepted."""
    wrong = [text for text in negatives if re.fullmatch(regex(node), text)]
    if wrong:
        node = rebuilt(node, _unrolled)
    for text in wrong:
        narrower = node
        for _ in range(_MOST_CHANGES):
            if not re.fullmatch(regex(narrower), text):
                node = narrower
                break
            if (changed := _narrowed(narrower, positives, text)) is None:
                break
            narrower = changed
    return node


def _unrolled(node: Node) -> Node | None:
    """Each place in a list of fixed length may have bounds of its own."""
    if not isinstance(node, SeparatedList) or node.least != node.most or node.least > _MOST_UNROLLED:
        return None
    parts = [part for _ in range(node.least) for part in (literal(node.separator), rebuilt(node.item, _unrolled))]
    return Concatenation(tuple(parts[1:]))


def _narrowed(tree: Node, positives: Sequence[str], negative: str) -> Node | None:
    names = {id(node): f"n{at}" for at, node in enumerate(walk(tree))}
    pattern = captures.compile(regex(tree, lambda node, text: f"(?P<{names[id(node)]}>{text})" if text else ""))

    def parts(texts: Iterable[str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = defaultdict(list)
        for match in filter(None, map(pattern.fullmatch, texts)):
            for name, values in match.capturesdict().items():
                found[name] += values
        return found

    right, wrong = parts(positives), parts([negative])
    changes = [
        (rank, node, narrower)
        for node in walk(tree)
        if (good := right[names[id(node)]])
        for bad in wrong[names[id(node)]]
        for rank, narrower in _changes(node, good, bad)
    ]
    for _, old, new in sorted(changes, key=lambda change: change[0]):
        changed = rebuilt(tree, lambda node, old=old, new=new: rebuilt(new, lambda _: None) if node is old else None)  # type: ignore[misc]
        if all(map(re.compile(regex(changed)).fullmatch, positives)):
            return changed
    return None


def _changes(node: Node, good: list[str], bad: str) -> Iterator[tuple[float, Node]]:
    """Nodes that have the good texts but not the bad one, each with a rank. The likeliest reason has the lowest."""
    if isinstance(node, SeparatedList):
        sizes, size = [text.count(node.separator) + 1 for text in good], bad.count(node.separator) + 1
        if size > max(sizes):
            yield 2, replace(node, most=size - 1)
        if size < min(sizes):
            yield 2, replace(node, least=size + 1)
    if not isinstance(node, Leaf) or bad in good:
        return
    if all(re.fullmatch(f"[0-9]{{1,{_MOST_DIGITS}}}", text) for text in [*good, bad]):
        yield from _ranges(node, good, bad)
    elif node.alphabet:
        yield from _runs(node, good, bad)
    if len(good) >= _USES_OF_AN_OPTION * len(set(good)) and not bad.isdecimal():
        yield 4, Leaf(f"(?:{'|'.join(map(escaped, sorted(set(good))))})")


def _ranges(node: Leaf, good: list[str], bad: str) -> Iterator[tuple[float, Node]]:
    numbers, number, widths = list(map(int, good)), int(bad), set(map(len, good))
    is_padded = any(text[0] == "0" != text for text in good)
    width = min(widths) if is_padded else 1
    limit = 10 ** max(widths) - 1

    def allowed(candidates: Iterable[int]) -> list[int]:
        return [value for value in candidates if re.fullmatch(node.pattern, str(value).zfill(width))]

    # Bounds that earlier negatives have set still hold.
    low = min(allowed([*range(min(numbers), -1, -max(1, min(numbers) // 1000)), 0]))
    high = max(allowed([*range(max(numbers), limit, max(1, limit // 1000)), limit]), default=max(numbers))
    is_open = bool(allowed([10 * limit]))
    if number > max(numbers):
        # A negative just past the positives shows the bound; one far away may be wrong for another reason.
        yield 1 - 1 / (number - max(numbers)), Leaf(numbers_between(low, min(number - 1, high), width))
    elif number < min(numbers) or (bad[0] == "0" != bad and not is_padded):
        first = number + 1 if number < min(numbers) else low
        pattern = numbers_between(first, high, width)
        yield 1.5, Leaf(f"(?:{pattern}|[1-9][0-9]{{{max(widths)},}})" if is_open else pattern)
    if len(bad) not in widths and node.alphabet:
        yield from _runs(node, good, bad)


def _runs(node: Leaf, good: list[str], bad: str) -> Iterator[tuple[float, Node]]:
    sizes = set(map(len, good))
    bounds = node.pattern.removeprefix(node.alphabet)
    if len(bad) > max(sizes):
        least = min(sizes) if "{" in bounds and not bounds.startswith("{1,") else 1
        yield 2, Leaf(node.alphabet + quantifier(least, len(bad) - 1), node.alphabet)
    if len(bad) < min(sizes):
        most = re.search(r"(\d+)\}", bounds)
        yield 2, Leaf(node.alphabet + quantifier(len(bad) + 1, int(most[1]) if most else None), node.alphabet)
    if strangers := set(bad).difference(*good):
        members = [chr(code) for code in range(32, 127) if re.fullmatch(node.alphabet, chr(code))]
        alphabet = one_of(set(members).union(*good) - strangers)
        yield 3, Leaf(alphabet + bounds, alphabet)
