"""Whether a table gives any ground for a guessed lemma. A network answers every word, also those of no paradigm."""

import functools
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import LCSseq, Prefix

from meta_inflection.changes import Change
from meta_inflection.entries import Entry

_Edit = tuple[str, str]
"""The letters that go, and those that come. A space marks the edge of the word."""
_GRAM = 3
_SHORT_STEM = 3
_MAX_NOVELTY = 0.01
"""A lemma's last letters must have a precedent as far back as all but this share of the table's lemmas have one."""
_LONGEST_ENDING = 4


def _edits(form: str, lemma: str) -> Iterator[_Edit]:
    form, lemma = f" {form} ", f" {lemma} "
    kept = Prefix.similarity(form, lemma)
    if 2 * kept > min(len(form), len(lemma)):
        yield form[kept:], lemma[kept:]
        return
    # A single shared letter is chance as often as not.
    blocks = [block for block in LCSseq.editops(form, lemma).as_matching_blocks() if block.size > 1]
    old = new = 0
    for start, new_start, size in [*((block.a, block.b, block.size) for block in blocks), (len(form), len(lemma), 0)]:
        if start > old or new_start > new:
            yield form[old:start], lemma[new:new_start]
        old, new = start + size, new_start + size


def _grams(text: str) -> set[str]:
    text = f"\t{text}\t"
    return {text[at : at + _GRAM] for at in range(max(len(text) - _GRAM, 0) + 1)}


def _parts(edit: _Edit) -> set[Hashable]:
    """Short stretches of what is lost and of what is gained, and how the two end."""
    old, new = edit
    return {
        *(("lost", gram) for gram in _grams(old)),
        *(("gained", gram) for gram in _grams(new)),
        (old[-2:], new[-3:]),
    }


class Precedents:
    def __init__(self, entries: Sequence[Entry]) -> None:
        self._entries = entries

    @functools.cached_property
    def _lemmas(self) -> set[str]:
        return {entry.lemma.lower() for entry in self._entries}

    @functools.cached_property
    def _parts(self) -> set[Hashable]:
        edits = {edit for lemma, form, _, _ in self._entries for edit in _edits(form.lower(), lemma.lower())}
        return set().union(*map(_parts, edits))

    @functools.cached_property
    def _letters_of_affixes(self) -> set[str]:
        """Those that forms have, and no lemma."""
        return set("".join(entry.form for entry in self._entries).lower()) - set("".join(self._lemmas))

    @functools.cached_property
    def _short_changes(self) -> set[tuple[int, Change]]:
        pairs = ((form.lower(), lemma.lower()) for lemma, form, _, _ in self._entries)
        return {(shared, Change.between(*pair)) for pair in pairs if (shared := LCSseq.similarity(*pair)) < _SHORT_STEM}

    @functools.cached_property
    def _endings(self) -> tuple[str, ...]:
        for length in range(_LONGEST_ENDING, 0, -1):
            counts = Counter(lemma[-length:] for lemma in self._lemmas)
            if list(counts.values()).count(1) <= _MAX_NOVELTY * len(self._lemmas):
                return tuple(counts)
        return ("",)

    def allow(self, form: str, lemma: str) -> bool:
        form, lemma = form.lower(), lemma.lower()
        if form == lemma:
            return True
        shared = LCSseq.similarity(form, lemma)
        if lemma in self._lemmas and shared >= max(_SHORT_STEM, len(lemma) / 2):
            return True
        if shared < _SHORT_STEM:  # as in most function words: any ending can be made of such a word
            return (shared, Change.between(form, lemma)) in self._short_changes
        is_usual = all(_parts(edit) <= self._parts for edit in _edits(form, lemma))
        return is_usual and lemma.endswith(self._endings) and self._letters_of_affixes.isdisjoint(lemma[-_GRAM:])
