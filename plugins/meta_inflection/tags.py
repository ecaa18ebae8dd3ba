"""A tag is a set of features, however it is spelled."""

import functools
import re
from collections.abc import Iterable
from typing import TypeAlias

from meta.core.files import nfc

Features: TypeAlias = tuple[str, ...]
"""The features of a tag, sorted. No tag is the empty tuple."""

_POSITIONAL = re.compile(r"[NVAPDTRSCMQIYXZ][a-z0-9-]+")


@functools.lru_cache(maxsize=1 << 16)
def features(tag: str | None) -> Features:
    """The features of `N;ACC;SG`, `V;NOM(1,SG)`, `NOUN|Case=Acc` or the MULTEXT-East tag `Ncfsny`."""
    text = nfc(tag or "").strip()
    if is_positional(text):
        values = (f"{text[0]}{place}={value}" for place, value in enumerate(text[1:].upper(), 1) if value != "-")
        return tuple(sorted([text[0], *values]))
    found = set()
    heads: list[str] = []
    for name, delimiter in re.findall(r"([^;|,()\s]*)([;|,()\s]|$)", text.upper()):
        if name:
            found.add("".join(f"{head}(" for head in heads) + name + ")" * len(heads))
        if delimiter == "(":
            heads.append(name)
        elif delimiter == ")" and heads:
            heads.pop()
    return tuple(sorted(found))


def is_positional(tag: str) -> bool:
    """Whether the tag is spelled as MULTEXT-East's are: a category, then one letter for each attribute."""
    return bool(_POSITIONAL.fullmatch(tag))


def nearest_tag(tag: Features, known: Iterable[Features]) -> Features:
    """The known tag that shares most features and, among those, adds fewest."""
    return max(known, key=lambda other: (len(set(tag) & set(other)), -len(other)))
