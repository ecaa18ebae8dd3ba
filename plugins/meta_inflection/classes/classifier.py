"""A classifier of words: its table, its training and storing, and its scores by type and by token."""

import itertools
import logging
import os
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, Any, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import Field

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError, excerpt
from meta.core.files import PathLike
from meta.core.saving import loading_model, save_model
from meta.core.sequences import batches
from meta.core.tables import read_table
from meta_inflection.classes.methods import ClassStrategy, class_strategies
from meta_inflection.entries import HEADINGS, checked_word
from meta_inflection.evaluation import folds_of
from meta_inflection.reading import frequency
from meta_inflection.storing import Arrays, Text, Word, checked_record
from meta_phonetic import Alphabet

_KIND, _VERSION = "word classifier", 1
_MAX_CLASSES = 100
_CHUNK = 20_000
_HEADINGS = {
    "word": {"word", "noun", "verb", "lemma", "stem"},
    "class": {"class", "label", "category", "type"},
    "frequency": HEADINGS["frequency"],
}
Labelled: TypeAlias = PathLike | Iterable[Sequence[Any]]


class LabelledWord(NamedTuple):
    word: str
    label: str
    frequency: float = 1


class ClassScore(NamedTuple):
    label: str
    by: str
    """`type` counts each word once, `token` by its frequency."""
    size: float
    precision: float
    recall: float
    f: float


def read_labelled(source: Labelled, encoding: str | None = None, separator: str | None = None) -> list[LabelledWord]:
    """From a file or rows of word, class and, if wanted, frequency."""
    if not isinstance(source, str | os.PathLike):
        return [LabelledWord(checked_word(row[0], "word"), str(row[1]), *row[2:]) for row in source]
    table = read_table(source, encoding, separator)
    places, rows = table.find_header(_HEADINGS, ["word", "class"]) or (
        {"word": 0, "class": 1, "frequency": 2},
        table.rows,
    )
    words = []
    for row in rows:
        word, label, count = (row.cell(places[name]) if name in places else "" for name in _HEADINGS)
        if not label:
            raise InputError(source, row.line, "the row has no class", "Write the word, a tab and its class.")
        words.append(
            LabelledWord(checked_word(word, "word", source, row.line), label, frequency(count or "1", source, row.line))
        )
    labels = sorted({word.label for word in words}, key=lambda label: (label.casefold(), label))
    for one, other in itertools.pairwise(labels):
        if one.casefold() == other.casefold():
            message = "%s: %s and %s are two classes. Spell them alike if they are one."
            logging.getLogger("meta").warning(message, source, excerpt(one), excerpt(other))
    return words


@public
class WordClassifier(NamedTuple):
    strategy: ClassStrategy
    alphabet: Alphabet
    labels: list[str]
    known: dict[str, str]
    learned: Arrays

    @classmethod
    def train(
        cls, source: Labelled, strategy: str | ClassStrategy = "auto", language: str = "hu", **settings: Any
    ) -> Self:
        chosen, alphabet, rows = (
            class_strategies.get(strategy, **settings),
            Alphabet.find(language),
            read_labelled(source),
        )
        labels = [label for label, _ in Counter(row.label for row in rows).most_common()]
        if not 2 <= len(labels) <= _MAX_CLASSES:
            problem = f"there must be from 2 to {_MAX_CLASSES} classes, not {len(labels)}"
            raise MetaError(problem, "Give each row a word and then its class.")
        words = [row.word for row in rows]
        spelled = [
            letter in alphabet.letters for word in words[:1000] for letter in alphabet.split(word, keep_unknown=True)
        ]
        if sum(spelled) < 0.9 * len(spelled):
            problem = f"many letters of the words are not in the {alphabet.name or 'given'} alphabet"
            raise MetaError(problem, "Name their language, or a language file, with --language.")
        learned = chosen.fit(alphabet, words, np.array([labels.index(row.label) for row in rows]))
        return cls(chosen, alphabet, labels, {row.word: row.label for row in rows}, learned)

    def classify(self, word: str) -> str:
        return self.classify_many([word])[0][0]

    def classify_many(self, words: Iterable[str]) -> list[tuple[str, float]]:
        """Each word's class and its score. A training word keeps its class, with the score 1."""
        words = [checked_word(word, "word") for word in words]
        answers = {word: (self.known[word], 1.0) for word in words if word in self.known}
        new = [word for word in dict.fromkeys(words) if word not in answers]
        for chunk in batches(new, _CHUNK):
            scores = self.strategy.scores(self.alphabet, self.learned, chunk)
            labels = [self.labels[number] for number in scores.argmax(axis=1)]
            answers.update(zip(chunk, zip(labels, scores.max(axis=1).tolist(), strict=True), strict=True))
        return [answers[word] for word in words]

    def save(self, path: PathLike) -> None:
        record = {
            "strategy": class_strategies.name_to_save(self.strategy),
            "settings": self.strategy.settings(),
            "alphabet": self.alphabet.model_dump(),
            "labels": self.labels,
            "known": self.known,
        }
        save_model(path, _KIND, _VERSION, record, self.learned)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with loading_model(path, _KIND, _VERSION) as (record, arrays):
            strategy = class_strategies.get(record["strategy"], **record["settings"])
            alphabet = Alphabet.from_record(record["alphabet"], path)
            labels = checked_record(
                record["labels"], Annotated[list[Text], Field(min_length=2, max_length=_MAX_CLASSES)]
            )
            known = checked_record(record["known"], dict[Word, Text])
            return cls(strategy, alphabet, labels, known, strategy.checked(alphabet, arrays, len(labels)))


@public
def cross_classify(source: Labelled, folds: int = 10, **training: Any) -> list[tuple[LabelledWord, str]]:
    """Each word with the class that a classifier trained on the other folds gives it."""
    results: list[tuple[LabelledWord, str]] = []
    for train, test in folds_of(read_labelled(source), folds):
        answers = WordClassifier.train(train, **training).classify_many(row.word for row in test)
        results += zip(test, (label for label, _ in answers), strict=True)
    return results


@public
def class_scores(results: Sequence[tuple[LabelledWord, str]]) -> list[ClassScore]:
    """Precision, recall and F in percent for each class; by token too if the words have frequencies."""
    scores = []
    for by in ["type", "token"] if any(row.frequency != 1 for row, _ in results) else ["type"]:
        for label in sorted({row.label for row, _ in results}):
            marks = [
                (row.label == label, answer == label, row.frequency if by == "token" else 1) for row, answer in results
            ]
            real, chosen = (sum(mark[2] for mark in marks if mark[side]) for side in (0, 1))
            hits = 100 * sum(weight for truly, said, weight in marks if truly and said)
            scores.append(
                ClassScore(
                    label, by, round(real), hits / (chosen or 1), hits / (real or 1), 2 * hits / (real + chosen or 1)
                )
            )
    return scores
