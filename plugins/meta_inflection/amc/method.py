"""The `amc` strategy (thesis, section 4.4). Each tag has its own memory and classifier.

Unlike the thesis, it passes over a transformation that does not fit the word, and takes the next likeliest.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from meta.core.sequences import batches, gathered
from meta.core.transformation import Transformation
from meta_inflection.amc.classifiers import Name, VectorClassifier
from meta_inflection.storing import Array, Arrays, Text, checked_record, checked_rows, joined, parted
from meta_inflection.strategy import Example, Guess, InflectStrategy, Query, Rewriter
from meta_inflection.tags import Features, nearest_tag
from meta_phonetic import Alphabet, WordEncoding

_NUMBERS_AT_ONCE = 1 << 22
_StoredClasses = Annotated[list[tuple[tuple[Text, ...], list[Text]]], Field(min_length=1)]


class _Part(NamedTuple):
    transformations: list[Transformation]
    """The classifier's classes, then those that only the memory has, each largest first."""
    learned: Arrays


class MemoryAndClassifier(Rewriter):
    def __init__(self, settings: "AMC", parts: Mapping[Features, _Part], memorised: Array, alphabet: Alphabet) -> None:
        self._settings, self._parts, self._memorised, self._alphabet = settings, parts, memorised, alphabet

    def memory(self, examples: Sequence[Example]) -> Sequence[Example]:
        return examples if self._settings.remember_all else [examples[row] for row in self._memorised]

    def rewrite(self, queries: Sequence[Query], count: int, jobs: int | None) -> list[list[Guess]]:
        rows_of = gathered((tag, row) for row, (_, tag) in enumerate(queries))
        results: list[list[Guess]] = [[] for _ in queries]
        for tag, rows in rows_of.items():
            part = self._parts[tag if tag in self._parts else nearest_tag(tag, self._parts)]
            widest = max([len(part.transformations), *self._settings.hidden])
            chunk = _NUMBERS_AT_ONCE // (widest + len(part.learned.get("letters", " ")) * self._settings.length) + 1
            for batch in batches(rows, chunk):
                words = [queries[row][0] for row in batch]
                table = self._settings.method().probabilities(
                    part.learned, self._settings.vectors(words, self._alphabet)
                )
                for row, word, shares in zip(batch, words, table, strict=True):
                    results[row] = _fitting(word, part.transformations, shares, count)
        return results

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        arrays = joined({number: part.learned for number, part in enumerate(self._parts.values())})
        arrays["memorised"] = self._memorised
        classes = [(tag, list(map(str, part.transformations))) for tag, part in self._parts.items()]
        return {"classes": classes, "alphabet": self._alphabet.model_dump()}, arrays


def _fitting(word: str, transformations: Sequence[Transformation], shares: Array, count: int) -> list[Guess]:
    guesses: dict[str, float] = {}
    for number in [*np.argsort(-shares, kind="stable").tolist(), *range(len(shares), len(transformations))]:
        if target := transformations[number].apply(word):
            guesses.setdefault(target, float(shares[number]) if number < len(shares) else 0.0)
            if len(guesses) == count:
                break
    return list(guesses.items())


def rarest_first(classes: Sequence[object]) -> list[int]:
    """The rows in the order in which they enter the memory: the smallest class first, a class at a time."""
    ranks = {name: rank for rank, (name, _) in enumerate(Counter(classes).most_common())}
    return sorted(range(len(classes)), key=lambda row: -ranks[classes[row]])


class AMC(InflectStrategy):
    """An associative memory for rare transformation strings, and a classifier over the others."""

    classifier: Name = "mlp"
    """Naive Bayes, K* or a multilayer perceptron."""
    letters: Literal["nominal", "code-point", "alphabetical", "phonetic"] = "nominal"
    """How letters are encoded. Nominal letters are only equal or different; the last two need --language."""
    adjust: Literal["left", "right"] = "right"
    """Whether a word's vector starts or ends with the word."""
    length: int = Field(default=8, ge=1, le=200)
    """How many letters the classifier sees."""
    language: str = "hu"
    """A built-in language, or the path of a language file."""
    memory_count: int | None = Field(default=None, ge=0)
    """Put this many words of each tag in the memory. With 0, the classifier works alone."""
    memory_share: float | None = Field(default=None, ge=0, le=1)
    """Put this share of the words in the memory."""
    memory_class_size: int | None = Field(default=None, ge=0)
    """Put the classes of at most this many words in the memory. If no size is given, this is 1."""
    remember_all: bool = True
    """Give every training form back. Without this, only the memory's words are sure to come back, as in the thesis."""
    hidden: tuple[Annotated[int, Field(ge=1, le=4096)], ...] = (64,)
    """The size of a hidden layer of the perceptron; repeat it for more layers."""
    blend: float = Field(default=0.2, gt=0, lt=1)
    """How many neighbours count in K*, from the nearest alone to all alike."""

    @model_validator(mode="after")
    def _one_size(self) -> Self:
        if sum(size is not None for size in (self.memory_count, self.memory_share, self.memory_class_size)) > 1:
            raise ValueError("give the memory's size in one way only")
        return self

    def method(self) -> VectorClassifier:
        return VectorClassifier(self.classifier, self.letters == "nominal", self.hidden, self.blend)

    def vectors(self, words: Sequence[str], alphabet: Alphabet) -> Array:
        letters = "code-point" if self.letters == "nominal" else self.letters
        encoding = WordEncoding(letters=letters, adjust=self.adjust, language=alphabet, keep_unknown=True)
        return encoding.encode([word.lower() for word in words], self.length, cut=True)

    def _memory_size(self, classes: Sequence[Transformation]) -> int:
        if self.memory_count is not None:
            return self.memory_count
        if self.memory_share is not None:
            return round(self.memory_share * len(classes))
        largest = 1 if self.memory_class_size is None else self.memory_class_size
        return sum(size for size in Counter(classes).values() if size <= largest)

    def fit(self, examples: Sequence[Example], seed: int, jobs: int | None) -> MemoryAndClassifier:
        alphabet, parts, memorised = Alphabet.find(self.language), {}, []
        rows_of = gathered((example.tag, row) for row, example in enumerate(examples))
        for tag, rows in rows_of.items():
            classes = [Transformation.between(*examples[row][:2]) for row in rows]
            order, size = rarest_first(classes), self._memory_size(classes)
            memorised += [rows[at] for at in order[:size]]
            numbers = {name: number for number, name in enumerate(dict.fromkeys(classes[at] for at in order[::-1]))}
            vectors = self.vectors([examples[rows[at]].source for at in order[size:]], alphabet)
            labels = np.array([numbers[classes[at]] for at in order[size:]], dtype=np.intp)
            parts[tag] = _Part(list(numbers), self.method().fit(vectors, labels, seed))
        return MemoryAndClassifier(self, parts, np.array(sorted(memorised), dtype=np.int32), alphabet)

    def restore(self, examples: Sequence[Example], record: dict[str, Any], arrays: Arrays) -> MemoryAndClassifier:
        parts, learned = {}, parted(arrays)
        for number, (tag, texts) in enumerate(checked_record(record["classes"], _StoredClasses)):
            if not 0 < len(texts) <= len(examples):
                raise ValueError("a tag has no transformations, or more than there are words")
            checked = self.method().checked(learned[str(number)], self.length, len(texts))
            parts[tag] = _Part(list(map(Transformation.parse, texts)), checked)
        memorised = checked_rows(arrays, "memorised", len(examples))
        return MemoryAndClassifier(self, parts, memorised, Alphabet.from_record(record["alphabet"]))
