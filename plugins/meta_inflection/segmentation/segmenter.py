"""The segmenter: a memory of the words that it was given, and a random field for all others."""

import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from pydantic import Field
from rapidfuzz.distance import LCSseq

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike
from meta.core.saving import loading_model, save_model
from meta_inflection.capitals import Capitals
from meta_inflection.entries import MAX_WORD_LENGTH, checked_word
from meta_inflection.segmentation.field import RandomField
from meta_inflection.segmentation.induction import induce
from meta_inflection.segmentation.pieces import JOINT, Piece, pieces
from meta_inflection.segmentation.reading import Source, read_segmented
from meta_inflection.storing import Text, Word, checked_array, checked_record
from meta_inflection.strategy import Example

_KIND, _VERSION = "segmenter", 1
_StoredPieces = Annotated[list[tuple[Word, Annotated[Text, Field(min_length=1)]]], Field(min_length=1)]


class SegmentationScore(NamedTuple):
    """In percent. As in the SIGMORPHON 2022 task, the right morphemes are the longest common subsequence."""

    words: int
    accuracy: float
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, found: Sequence[Sequence[str]], expected: Sequence[Sequence[str]]) -> Self:
        right = 100 * sum(map(LCSseq.similarity, found, expected))
        ours, theirs = sum(map(len, found)), sum(map(len, expected))
        exact = sum(list(one) == list(other) for one, other in zip(found, expected, strict=True))
        return cls(len(found), 100 * exact / len(found), right / ours, right / theirs, 2 * right / (ours + theirs))


@public
class Segmenter:
    """Made by `train` or `load`."""

    def __init__(self, examples: Sequence[Sequence[Piece]], field: RandomField) -> None:
        self.examples, self._field = examples, field

    @classmethod
    def train(cls, source: Source, seed: int = 0, *, encoding: str | None = None, separator: str | None = None) -> Self:
        """Learn from words with their morphemes, or from plain words."""
        if seed < 0:
            raise MetaError(f"the seed must be at least 0, not {seed}")
        rows = read_segmented(source, encoding, separator)
        if rows[0].morphemes:
            examples = [pieces(*row) for row in dict.fromkeys((word, tuple(morphemes)) for word, morphemes in rows)]
        else:
            words = list(dict.fromkeys(word.lower() for word, _ in rows))
            examples = list(itertools.starmap(pieces, induce(words, seed).items()))
        if not examples:
            raise MetaError("the list has only phrases or lines of text", "Give a word in each row.")
        return cls(examples, RandomField(examples).train(seed))

    def segment(self, word: str) -> list[str]:
        return self.segment_many([word])[0]

    def segment_many(self, words: Iterable[str], jobs: int | None = None) -> list[list[str]]:
        """Each word's morphemes."""
        if isinstance(words, str):
            raise MetaError("expected words, not one string", "Put the word in a list, or call segment.")
        words = [checked_word(word, "word") for word in words]
        spellings = {word: self._spelling(word) for word in words}
        new = [spelling for spelling in dict.fromkeys(spellings.values()) if spelling not in self._memory]
        guesses = dict(zip(new, self._field.segment(new, jobs), strict=True))
        found = {}
        for word, spelling in spellings.items():
            joined = self._memory.get(spelling) or guesses[spelling]
            found[word] = joined if spelling == word else self._recapitalised(joined, spelling, word)
        return [found[word].split(JOINT) for word in words]

    def _spelling(self, word: str) -> str:
        known = (spelling for spelling in (word, *self._capitals.variants(word)) if spelling in self._memory)
        return next(known, None) or self._capitals.usual(word)

    def _recapitalised(self, joined: str, spelling: str, word: str) -> str:
        return self._capitals.restored(joined, spelling, word, remembered=False)

    @functools.cached_property
    def _memory(self) -> dict[str, str]:
        """Of a word's several analyses, the first."""
        sides = (zip(*example, strict=True) for example in reversed(self.examples))
        return {"".join(letters): JOINT.join(morphemes) for letters, morphemes in sides}

    @functools.cached_property
    def _capitals(self) -> Capitals:
        return Capitals([Example(word, joined, (), word) for word, joined in self._memory.items()])

    def evaluate(
        self, test: Source, jobs: int | None = None, *, encoding: str | None = None, separator: str | None = None
    ) -> SegmentationScore:
        words, expected = zip(*read_segmented(test, encoding, separator), strict=True)
        if not expected[0]:
            raise InputError(None, None, "the test words have no morphemes", "Give them in a second column.")
        return SegmentationScore.of(self.segment_many(words, jobs), expected)

    def save(self, path: PathLike) -> None:
        sequence = list(itertools.chain.from_iterable(self.examples))
        numbers = dict(zip(dict.fromkeys(sequence), itertools.count()))
        arrays = {
            "sequence": np.array([numbers[piece] for piece in sequence], np.int32),
            "lengths": np.array(list(map(len, self.examples)), np.int32),
        }
        save_model(path, _KIND, _VERSION, {"pieces": list(numbers)}, {**arrays, **self._field.stored()})

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with loading_model(path, _KIND, _VERSION) as (record, arrays):
            known = list(map(Piece._make, checked_record(record["pieces"], _StoredPieces)))
            lengths = checked_array(arrays, "lengths", np.int32, [None], 1, MAX_WORD_LENGTH)
            numbers = checked_array(arrays, "sequence", np.int32, [int(lengths.sum())], 0, len(known) - 1)
            sequence = list(map(known.__getitem__, numbers.tolist()))
            examples = [sequence[a:b] for a, b in itertools.pairwise([0, *lengths.cumsum().tolist()])]
            return cls(examples, RandomField(examples).restore(arrays))
