"""The base of classifiers: cross-validation, and the trained model that can be saved."""

import itertools
from abc import abstractmethod
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self, cast

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, vstack

from meta.core.arguments import public
from meta.core.documents.corpus import Corpus
from meta.core.documents.document import DataSource
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike
from meta.core.jobs import map_ordered
from meta.core.saving import loading_model, save_model
from meta.core.scores import LabelScore, label_scores
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable, analyzers
from meta.text.analyzers.copies import copy_groups
from meta.text.analyzers.labels import HOW_TO_LABEL, labels_of
from meta.text.analyzers.weights import Array, document_frequencies, one_thread
from meta.text.filters.base import Filter, filters
from meta.text.terms import TermMatrix, Terms, summed_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_KIND = "text classifier"
_VERSION = 1
_MAX_LABELS = 2000
_MAX_LABELS_IN_A_PICTURE = 40


class Classifier(Analyzer):
    """Learns to tell documents' labels from their words. Its analysis is a cross-validation."""

    folds: int = Field(5, ge=2)
    """Parts for cross-validation."""

    @abstractmethod
    def fit(self, counts: csr_array, labels: Array, seed: int) -> dict[str, Array]:
        """Arrays that hold all that was learned from term counts and labels, which are numbered from 0."""

    @abstractmethod
    def probabilities(self, learned: Mapping[str, Array], counts: csr_array) -> Array:
        """A row for each document, a column for each label."""

    def train(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> "ClassifierModel":
        terms = self.terms(corpus)
        return self.train_on(terms, terms.matrix(corpus, jobs), seed)

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        return self.cross_validate(self.terms(corpus).matrix(corpus, jobs), seed, jobs)

    def train_on(self, terms: Terms, matrix: TermMatrix, seed: int = 0) -> "ClassifierModel":
        counts, names, labels = _labelled(matrix)
        seen, is_private = _worth_learning(counts, copy_groups(counts))
        vocabulary = [matrix.terms[column] for column in seen]
        with one_thread():
            learned = self.fit(counts[:, seen], labels, seed)
        return ClassifierModel(self, terms, vocabulary, names, learned, is_private)

    def test(self, training: TermMatrix, model: "ClassifierModel", corpus: Corpus, jobs: int | None = None) -> Analysis:
        """Score a model on the documents of a corpus that are no copies of those that it was trained on."""
        terms = model.terms.matrix(corpus, jobs)
        columns = {term: column for column, term in enumerate(dict.fromkeys([*training.terms, *terms.terms]))}
        known, new = training.counts, terms.counts
        renumbered = np.array([columns[term] for term in terms.terms], np.int32)[new.indices]
        parts = (known.data, known.indices, known.indptr), (new.data, renumbered, new.indptr)
        groups = copy_groups(vstack([csr_array(part, (len(part[2]) - 1, len(columns))) for part in parts], "csr"))
        is_copy = np.isin(groups[known.shape[0] :], groups[: known.shape[0]])
        if is_copy.all():
            raise MetaError("every document to test on is a copy of a training document", "Leave out --test.")
        fresh = list(itertools.compress(model.predict_many(corpus, jobs), ~is_copy))
        return model._score(fresh, copies=int(is_copy.sum()))

    def cross_validate(self, matrix: TermMatrix, seed: int = 0, jobs: int | None = None) -> Analysis:
        """Predict each document's label with a model that has seen neither it nor a copy of it.

        Every fold gets its share of each label.
        """
        counts, names, labels = _labelled(matrix)
        groups = copy_groups(counts)
        group_labels = labels[np.unique(groups, return_index=True)[1]]
        if (folds := min(self.folds, len(group_labels))) < 2:
            raise MetaError("all the documents have the same words", "Check --text-column and the filters.")
        shuffled = np.random.default_rng(seed).permutation(len(group_labels))
        fold_of = (np.argsort(shuffled[np.argsort(group_labels[shuffled], kind="stable")]) % folds)[groups]

        def guesses(fold: int) -> Array:
            training, held_out = counts[fold_of != fold], counts[fold_of == fold]
            present, numbers = np.unique(labels[fold_of != fold], return_inverse=True)
            seen, _ = _worth_learning(training, groups[fold_of != fold])
            if len(present) == 1 or not len(seen):
                return np.full(held_out.shape[0], present[np.bincount(numbers).argmax()])
            learned = self.fit(training[:, seen], numbers, seed)
            return np.asarray(present[self.probabilities(learned, held_out[:, seen]).argmax(axis=1)])

        guessed = np.empty_like(labels)
        with one_thread():
            for fold, found in enumerate(map_ordered(guesses, range(folds), jobs)):
                guessed[fold_of == fold] = found
        sources = [source for source in matrix.sources if source.label]
        method = f"{analyzers.name_of(self)}, cross-validated in {folds} folds"
        return _scored(sources, [names[label] for label in guessed], method, len(matrix.sources) - len(sources))


def _labelled(matrix: TermMatrix) -> tuple[csr_array, list[str], Array]:
    """The rows that have a label, the labels' names, and each row's label by number."""
    rows = [row for row, source in enumerate(matrix.sources) if source.label]
    names, labels = np.unique(labels_of(matrix.sources[row] for row in rows), return_inverse=True)
    if len(names) < 2:
        raise MetaError(f"classifying needs at least two labels, and there are {len(names)}", HOW_TO_LABEL)
    if len(names) > _MAX_LABELS:
        raise MetaError(f"there are {len(names):,} labels, and the limit is {_MAX_LABELS:,}", HOW_TO_LABEL)
    counts = matrix.counts if len(rows) == len(matrix.sources) else matrix.counts[rows]
    if not counts.nnz:
        raise MetaError("the labelled documents hold no words", "Check --text-column and the filters.")
    return counts, names.tolist(), labels


def _worth_learning(counts: csr_array, groups: Array) -> tuple[Array, bool]:
    """The columns of the terms that several documents have, copies aside. One document's own may be a secret.

    If there are none, all terms must serve, and the second result says so.
    """
    has_copies = len(np.unique(groups)) < len(groups)
    frequencies = document_frequencies(summed_rows(counts, groups.tolist()) if has_copies else counts)
    is_private = bool(frequencies.max() < 2)
    return np.flatnonzero(frequencies >= (1 if is_private else 2)), is_private


class Prediction(NamedTuple):
    source: DataSource
    label: str
    probability: float


@public
@dataclass(frozen=True, eq=False, repr=False)
class ClassifierModel:
    """A trained classifier. It reads new documents through the filters that it was trained with, and no others."""

    classifier: Classifier
    terms: Terms
    vocabulary: Sequence[str]
    labels: Sequence[str]
    learned: Mapping[str, Array]
    is_private: bool = False
    """Whether the vocabulary has words that only one document had."""

    def predict(self, text: str) -> str:
        return self.predict_many([text])[0].label

    def predict_many(self, documents: Corpus | Sequence[str], jobs: int | None = None) -> list[Prediction]:
        corpus = documents if isinstance(documents, Corpus) else Corpus(documents)
        sources, _, counts = self.terms.matrix(corpus, jobs, self.vocabulary)
        table = self.classifier.probabilities(self.learned, counts)
        best = zip(sources, table.argmax(axis=1).tolist(), table.max(axis=1).tolist(), strict=True)
        return [Prediction(source, self.labels[label], probability) for source, label, probability in best]

    def groups(self, corpus: Corpus, jobs: int | None = None) -> dict[str, list[DataSource]]:
        """The documents that get each label."""
        groups: dict[str, list[DataSource]] = {label: [] for label in self.labels}
        for prediction in self.predict_many(corpus, jobs):
            groups[prediction.label].append(prediction.source)
        return groups

    def evaluate(self, corpus: Corpus, jobs: int | None = None) -> Analysis:
        return self._score(self.predict_many(corpus, jobs))

    def _score(self, predictions: Sequence[Prediction], copies: int = 0) -> Analysis:
        scored = [prediction for prediction in predictions if prediction.source.label]
        if not scored:
            raise MetaError("no document to test on has a label", HOW_TO_LABEL)
        method = f"{analyzers.name_of(self.classifier)}, tested on other documents"
        method += f". Left out as copies of training documents: {copies:,}" * bool(copies)
        sources, guesses, _ = zip(*scored, strict=True)
        return _scored(sources, guesses, method, len(predictions) - len(scored))

    def save(self, path: PathLike) -> None:
        if self.is_private:
            problem = "no two documents share a word, and a saved model never holds the words of a single one"
            raise MetaError(problem, "Train on more documents.")
        steps = cast(Sequence[Filter], self.terms.filters)  # a plain function has no name to save, and is refused
        record = {
            "classifier": {"name": analyzers.name_to_save(self.classifier), "settings": self.classifier.settings()},
            "filters": [{"name": filters.name_to_save(step), "settings": step.settings()} for step in steps],
            "vocabulary": self.vocabulary,
            "labels": self.labels,
        }
        save_model(path, _KIND, _VERSION, record, self.learned)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with loading_model(path, _KIND, _VERSION) as (record, learned):
            classifier = analyzers.get(record["classifier"]["name"], **record["classifier"]["settings"])
            if not isinstance(classifier, Classifier):
                raise InputError(path, None, "does not name a classifier", "Train and save it again.")
            terms = Terms(tuple(filters.get(step["name"], **step["settings"]) for step in record["filters"]))
            model = cls(classifier, terms, record["vocabulary"], record["labels"], learned)
            # Arrays that do not fit together fail here, as a damaged file.
            model.predict("")
            classifier.probabilities(learned, csr_array(np.ones((1, len(model.vocabulary)))))
        return model


def _scored(sources: Sequence[DataSource], guesses: Sequence[str], method: str, unlabelled: int) -> Analysis:
    truths = labels_of(sources, guesses)
    pairs = Counter(zip(truths, guesses, strict=True))
    scores = sorted(label_scores(pairs))
    names = [score.label for score in scores]
    confusion = [[pairs[truth, guess] for guess in names] for truth in names]
    accuracy = sum(pairs[name, name] for name in names) / len(truths)
    overall = len(truths), accuracy, sum(score.f1 for score in scores) / len(scores)

    def draw(axes: "Axes") -> None:
        axes.figure.colorbar(axes.imshow(confusion, cmap="Blues", vmin=0), label="documents")
        axes.set_xticks(range(len(names)), names, rotation=90 * (max(map(len, names)) > 8))
        axes.set_yticks(range(len(names)), names)
        axes.set(xlabel="predicted", ylabel="true label")

    tables = {
        "overall": ResultTable(("documents", "accuracy", "macro_f1"), [overall]),
        "labels": ResultTable(LabelScore._fields, scores),
        "confusion": ResultTable(
            ("label", *(f"as {name}" for name in names)),
            [(name, *row) for name, row in zip(names, confusion, strict=True)],
        ),
        "predictions": ResultTable(
            ("document", "label", "predicted"),
            list(zip([source.url for source in sources], truths, guesses, strict=True)),
            detail=True,
        ),
    }
    summary = f"Method: {method}." + f" Left out for lack of a label: {unlabelled:,}." * bool(unlabelled)
    figures = {"confusion matrix": draw} if len(names) <= _MAX_LABELS_IN_A_PICTURE else {}
    return Analysis("Classification", summary, tables, figures)
