"""The tags that a form may have as a form of a given lemma."""

import functools
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from meta_inflection.changes import Change
from meta_inflection.entries import Entry
from meta_inflection.tags import category

_CONTEXT, _ENDING = 3, 5
"""How many letters count of a lemma's end beside its change, and of a form's end where the change is new."""
_OTHER_PART_OF_SPEECH = 0.05
"""What is left of a tag's weight if the lemma is known, but not in that part of speech."""


class Reading(NamedTuple):
    lemma: str
    tag: str
    """Empty where the model cannot tell, or has no tags."""
    remembered: bool
    """Whether the table has this very row."""
    confidence: float


def _clues(form: str, lemma: str) -> Iterator[Hashable]:
    """What a pair may share with rows of the table, the most telling first."""
    form, lemma = form.lower(), lemma.lower()
    change = Change.between(form, lemma)
    for length in range(_CONTEXT, -1, -1):
        yield change, form[max(len(form) - len(change.suffix) - length, 0) :], length
    yield from (form[-length:] for length in range(min(_ENDING, len(form)), 0, -1))


class TagGuesser:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries

    @functools.cached_property
    def _attested(self) -> dict[tuple[str, str], dict[str, float]]:
        found: dict[tuple[str, str], dict[str, float]] = defaultdict(dict)
        for lemma, form, tag, frequency in self._entries:
            tags = found[form.lower(), lemma.lower()]
            tags[tag] = tags.get(tag, 0) + (frequency or 1e-9)
        return dict(found)

    @functools.cached_property
    def _by_clue(self) -> dict[Hashable, list[str]]:
        found: dict[Hashable, list[str]] = defaultdict(list)
        for pair, tags in self._attested.items():
            for clue in _clues(*pair):
                found[clue] += tags
        return dict(found)

    @functools.cached_property
    def parts_of_speech(self) -> dict[str, set[str]]:
        """Of each lemma."""
        found = defaultdict(set)
        for entry in self._entries:
            found[entry.lemma].add(category(entry.tag))
        return dict(found)

    def attested(self, form: str, lemma: str) -> list[tuple[str, float]]:
        """The tags of the table's rows with their shares, the commonest first."""
        return _shares(self._attested.get((form.lower(), lemma.lower()), {}))

    def guessed(self, form: str, lemma: str, by_ending: bool = True) -> list[tuple[str, float]]:
        """The tags of the rows that change alike or, failing that and if `by_ending`, that end alike."""
        clues = [clue for clue in _clues(form, lemma) if clue in self._by_clue]
        by_change = [clue for clue in clues if not isinstance(clue, str)]
        shares = self._smoothed(tuple(by_change or (clues[:2] if by_ending else ())))
        if own := self.parts_of_speech.get(lemma):
            return _shares({tag: p * (category(tag) in own or _OTHER_PART_OF_SPEECH) for tag, p in shares})
        return shares

    @functools.cached_property
    def _smoothed(self) -> "functools._lru_cache_wrapper[list[tuple[str, float]]]":
        counted = functools.cache(lambda clue: Counter(self._by_clue[clue]))

        @functools.lru_cache(maxsize=1 << 14)
        def smoothed(clues: tuple[Hashable, ...]) -> list[tuple[str, float]]:
            """By Witten and Bell's method."""
            weights: dict[str, float] = defaultdict(float)
            left = 1.0
            for counts in map(counted, clues):
                total = counts.total() + len(counts)
                for tag, count in counts.items():
                    weights[tag] += left * count / total
                left *= len(counts) / total
            return _shares(weights)

        return smoothed


def _shares(weights: dict[str, float]) -> list[tuple[str, float]]:
    total = sum(weights.values())
    return sorted(((tag, weight / total) for tag, weight in weights.items()), key=lambda item: -item[1])
