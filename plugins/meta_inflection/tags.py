"""A tag is a set of features, however it is spelled."""

import functools
import logging
import re
from collections.abc import Iterable
from typing import TypeAlias

from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc

Features: TypeAlias = tuple[str, ...]
"""The features of a tag, sorted. No tag is the empty tuple."""

_TAG_LIKE = re.compile(r"[A-Z0-9][A-Z0-9;.+/(),_ -]*|.*[;|=].*")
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


def looks_like_tag(cell: str) -> bool:
    return bool(_TAG_LIKE.fullmatch(cell))


def category(tag: str) -> str:
    """The part of speech, where a tag starts with one."""
    known = re.match(r"(N|NOUN|PROPN|V|VERB|AUX|ADJ|ADV|PRON?|DET|NUM)(?=[;.|])|[NVAPRM](?=[a-z])", tag)
    return known[0] if known else ""


def nearest_tag(tag: Features, known: Iterable[Features]) -> Features:
    """The known tag that shares most features and, among those, adds fewest."""
    return max(known, key=lambda other: (len(set(tag) & set(other)), -len(other)))


class TagSet:
    """The tags that a model was trained on, and what any other tag means to it."""

    def __init__(self, tags: Iterable[str]) -> None:
        self.spelled: dict[Features, str] = {}
        """Each tag as it was first spelled."""
        for tag in tags:
            self.spelled.setdefault(features(tag), tag)
        self._by_text = {tag.casefold().removesuffix("."): key for key, tag in self.spelled.items()}
        self._features = {feature for key in self.spelled for feature in key}
        self._categories = set(map(category, self.spelled.values()))
        self._warned: set[str] = set()

    def meant(self, tag: str | None) -> Features:
        """The features of a tag as it is typed: `past` for the heading `Past`, or `gen sg` for `Gen. sg.`."""
        key = features(tag)
        if key in self.spelled:
            return key
        dotted = (f"{name}." if name not in self._features and f"{name}." in self._features else name for name in key)
        return self._by_text.get(nfc(tag or "").strip().casefold().removesuffix("."), tuple(sorted(dotted)))

    def resolved(self, tag: str, required: bool) -> tuple[Features, Features]:
        """The tag's known features and its others."""
        key = self.meant(tag)
        if key in self.spelled:
            return key, ()
        # Without a part of speech a tag is no new combination but an abbreviation, as ACC is of N;ACC;SG.
        if key and set(key).isdisjoint(self._categories) and "" not in self._categories:
            fuller = [known for known in self.spelled if set(key) < set(known)]
            if len(fuller) == 1:
                return fuller[0], ()
        unknown = tuple(feature for feature in key if feature not in self._features)
        if news := [feature for feature in unknown if feature not in self._warned]:
            self._warned.update(news)
            message = "The tag %s has %s, which training never showed; predicting from its other features."
            logging.getLogger("meta").warning(message, excerpt(tag), ", ".join(news))
        if len(self.spelled) == 1:
            return next(iter(self.spelled)), unknown
        if not key and required:
            first = next(iter(self.spelled.values()))
            raise MetaError(f"the model knows {len(self.spelled)} tags", f"Say which, such as {first}.")
        return tuple(feature for feature in key if feature in self._features), unknown
