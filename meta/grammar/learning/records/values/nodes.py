"""A pattern as a tree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

from meta.grammar.learning.records.field_types import escaped


@dataclass(frozen=True)
class Leaf:
    pattern: str
    """It can stand next to others."""
    alphabet: str = ""
    """If it is a run of characters, their set."""
    as_quantity: str = ""
    """If it is a number whose length may be fixed only by chance, the pattern that allows shorter ones."""
    as_code: str = ""
    """If it is a number whose length was too weakly shown to be fixed, the pattern that fixes it."""


@dataclass(frozen=True)
class Concatenation:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class Choice:
    parts: tuple["Node", ...]


@dataclass(frozen=True)
class SeparatedList:
    item: "Node"
    separator: str
    least: int
    most: int | None


Node: TypeAlias = Leaf | Concatenation | Choice | SeparatedList
NOTHING = Leaf("")


def literal(text: str) -> Leaf:
    return Leaf(escaped(text))


def quantifier(least: int, most: int | None) -> str:
    short = {(1, 1): "", (0, 1): "?", (0, None): "*", (1, None): "+"}
    return short.get((least, most), f"{{{least}}}" if least == most else f"{{{least},{most or ''}}}")


def regex(node: Node, spell: Callable[[Node, str], str] = lambda node, pattern: pattern) -> str:
    """`spell` may change the pattern of any node."""
    match node:
        case Leaf():
            pattern = node.pattern
        case Concatenation(parts):
            pattern = "".join(regex(part, spell) for part in parts)
        case Choice(parts):
            options = "|".join(regex(part, spell) for part in parts if part != NOTHING)
            is_atom = len(options.removeprefix("\\")) == 1
            pattern = (options if is_atom else f"(?:{options})") + "?" * (NOTHING in parts)
        case SeparatedList(item, separator, least, most):
            one = regex(item, spell)
            more = quantifier(least - 1, most and most - 1)
            pattern = one if most == 1 else f"{one}(?:{escaped(separator)}{one}){more}"
    return spell(node, pattern)


def walk(node: Node) -> Iterator[Node]:
    yield node
    for part in (node.item,) if isinstance(node, SeparatedList) else getattr(node, "parts", ()):
        yield from walk(part)


def rebuilt(node: Node, change: Callable[[Node], Node | None]) -> Node:
    """A copy that shares no node with another part of itself. `change` gives a node's replacement, or None."""
    if (other := change(node)) is not None:
        return other
    match node:
        case Leaf():
            return replace(node)
        case SeparatedList():
            return SeparatedList(rebuilt(node.item, change), node.separator, node.least, node.most)
    return type(node)(tuple(rebuilt(part, change) for part in node.parts))


def as_quantities(node: Node) -> Node:
    """In a list of any length, or after `=`, a number is likelier a quantity than a code."""

    def loosened(part: Node) -> Node | None:
        return Leaf(part.as_quantity, part.alphabet) if isinstance(part, Leaf) and part.as_quantity else None

    return rebuilt(node, loosened)
