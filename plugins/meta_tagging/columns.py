"""Columns whose values are no fixed set are learned as what they have in common."""

from collections.abc import Sequence

from rapidfuzz.distance import Prefix

from meta.core.conllu import UNSPECIFIED

_ROOT = "root"
_FARTHEST_HEAD = 20


def as_tags(column: str, words: Sequence[str], values: Sequence[str]) -> Sequence[str]:
    """A lemma becomes the change of ending that makes it, and a head its distance."""
    if column == "lemma":
        return list(map(_change, words, values))
    if column == "head":
        return [_distance(number, head) for number, head in enumerate(values, 1)]
    return values


def as_values(column: str, words: Sequence[str], tags: list[str]) -> list[str]:
    if column == "lemma":
        return list(map(_changed, words, tags))
    if column == "head":
        return [_head(number, tag, len(tags)) for number, tag in enumerate(tags, 1)]
    return tags


def _change(word: str, lemma: str) -> str:
    lowers = lemma == lemma.lower()
    word = word.lower() if lowers else word
    kept = Prefix.similarity(word, lemma)
    return f"{int(lowers)} {len(word) - kept} {lemma[kept:]}"


def _changed(word: str, change: str) -> str:
    lowers, dropped, ending = change.split(" ", 2)
    word = word.lower() if lowers == "1" else word
    return word[: max(len(word) - int(dropped), 0)] + ending or word


def _distance(number: int, head: str) -> str:
    if not head.isdecimal():
        return UNSPECIFIED
    return str(max(-_FARTHEST_HEAD, min(int(head) - number, _FARTHEST_HEAD))) if int(head) else _ROOT


def _head(number: int, distance: str, length: int) -> str:
    if distance == UNSPECIFIED:
        return distance
    head = number if distance == _ROOT else max(1, min(number + int(distance), length))
    return "0" if head == number else str(head)
