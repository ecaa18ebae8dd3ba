"""Small jobs on sequences that the standard library lacks: groups, batches, thinning and counting off."""

import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)
Items = TypeVar("Items", bound=Sequence[Any])


def gathered(pairs: Iterable[tuple[Key, Item]]) -> dict[Key, list[Item]]:
    """For each key, the items that come with it. Both keep their order."""
    groups: dict[Key, list[Item]] = {}
    for key, item in pairs:
        groups.setdefault(key, []).append(item)
    return groups


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    """As `gathered`, where an item tells its key."""
    groups: dict[Key, list[Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def representatives(items: Iterable[Item], key: Callable[[Item], Hashable]) -> list[Item]:
    """The first item with each key."""
    return [group[0] for group in grouped(items, key).values()]


def batches(items: Items, size: int) -> list[Items]:
    """Slices of that size. The last may be shorter."""
    return [cast(Items, items[start : start + size]) for start in range(0, len(items), size)]


def thinned(items: Items, most: int) -> Items:
    """At most so many, evenly spread and beginning with the first."""
    return cast(Items, items[:: len(items) // most + 1])


def numberings(name: str) -> Iterator[str]:
    """`name`, `name_2`, `name_3` and so on, of which to take the first that is free."""
    yield name
    for number in itertools.count(2):
        yield f"{name}_{number}"


def set_bits(bits: int) -> Iterator[int]:
    """The places of the ones, from the lowest."""
    digits = bin(bits)[:1:-1]
    place = digits.find("1")
    while place >= 0:
        yield place
        place = digits.find("1", place + 1)
