"""Analyzers of the company that words keep: collocations, and words that are used alike."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

import numpy as np
from pydantic import Field, field_validator
from scipy import sparse
from scipy.special import xlogy

from meta.core.documents.corpus import Corpus
from meta.core.documents.document import Document
from meta.core.errors import MetaError, excerpt
from meta.core.ranking import smallest
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable
from meta.text.analyzers.weights import Array, unit_rows, with_values
from meta.text.analyzers.words import cutting_filters
from meta.text.filters.cutting import tokenized
from meta.text.terms import Terms

_GAP = -1
"""The number of a dropped token, and of the end of a sentence."""
_CONTEXT_SMOOTHING = 0.75
"""Raising the counts of contexts to this power keeps rare ones from weighing most (Levy, Goldberg and Dagan 2015)."""


class Neighbours(NamedTuple):
    terms: list[str]
    counts: Array
    words: int
    """All the words of the text, also those that a filter dropped."""
    pairs: list[sparse.csr_array]
    """For each distance from 1, how often the row's term stands that far before the column's, within a sentence."""


def count_neighbours(corpus: Corpus, terms: Terms, reach: int, jobs: int | None) -> Neighbours:
    """A dropped token keeps its place, so the words on either side of it do not become neighbours."""
    numbers: dict[str, int] = {}
    counts, words = np.zeros(0), 0
    pairs = [sparse.csr_array((0, 0)) for _ in range(reach)]
    for batch in corpus.unfiltered().map(functools.partial(_count_batch, terms, reach), jobs):
        own = np.array([numbers.setdefault(term, len(numbers)) for term in batch.terms], np.int32)
        counts = np.pad(counts, (0, len(numbers) - len(counts)))
        counts[own] += batch.counts
        words += batch.words
        for distance, found in enumerate(part.tocoo() for part in batch.pairs):
            shape = len(numbers), len(numbers)
            pairs[distance].resize(shape)
            pairs[distance] += sparse.csr_array((found.data, (own[found.row], own[found.col])), shape)
    if not numbers:
        raise MetaError("the documents hold no words", "Check the path, --text-column and the filters.")
    return Neighbours(list(numbers), counts, words, pairs)


def _count_batch(terms: Terms, reach: int, documents: Iterator[Document]) -> Neighbours:
    cutting, tokens = cutting_filters(terms), list[str]()
    for document in documents:
        for step in cutting:
            document = step(document)
        for sentence in tokenized(document).tokens or ():
            tokens += sentence
            tokens += [""] * reach
    distinct = dict(zip(dict.fromkeys(tokens), itertools.count()))
    term_of = terms.converted(filter(None, distinct))
    numbers = dict(zip(dict.fromkeys(term_of.values()), itertools.count()))
    places = np.fromiter(map(distinct.__getitem__, tokens), np.int32, len(tokens))
    text = np.array([numbers[term_of[token]] if token in term_of else _GAP for token in distinct], np.int32)[places]
    is_word = np.array([token in term_of or any(map(str.isalnum, token)) for token in distinct], bool)
    pairs = []
    for distance in range(1, reach + 1):
        first, second = text[:-distance], text[distance:]
        kept = (first != _GAP) & (second != _GAP)
        pairs.append(sparse.csr_array((np.ones(kept.sum()), (first[kept], second[kept])), (len(numbers),) * 2))
    counts = np.bincount(text[text != _GAP], minlength=len(numbers))
    return Neighbours(list(numbers), counts, int(is_word[places].sum()), pairs)


class Collocations(Analyzer):
    """Find the pairs of neighbouring words that occur together far more often than by chance."""

    measure: Literal["log-likelihood", "pmi", "t-score"] = "log-likelihood"
    """What ranks the pairs. Pointwise mutual information favours rare words, and the t-score common ones."""
    word: str | None = None
    """Only the pairs that have this word."""
    least_count: int = Field(2, ge=1)
    """Leave out pairs that occur less often."""
    top: int = Field(20, ge=0)
    """Pairs to list; 0 for all."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        terms = self.terms(corpus)
        found = count_neighbours(corpus, terms, 1, jobs)
        pairs = found.pairs[0].tocoo()
        kept = pairs.data >= self.least_count
        if self.word is not None:
            number = _number_of(self.word, terms, found.terms)
            kept &= (pairs.row == number) | (pairs.col == number)
        first, second, together = pairs.row[kept], pairs.col[kept], pairs.data[kept]
        scores = association_scores(together, found.counts[first], found.counts[second], found.words)
        # Words that shun each other have a high log-likelihood ratio too.
        rank = np.copysign(scores[self.measure], scores["pmi"])
        alphabetical = np.argsort(np.argsort(np.array(found.terms, object)))
        best = np.lexsort((alphabetical[second], alphabetical[first], -rank))[: self.top or None]
        words = ([found.terms[number] for number in side[best].tolist()] for side in (first, second))
        numbers = (column[best].tolist() for column in (together.astype(int), *scores.values()))
        table = ResultTable(("first", "second", "count", *scores), list(zip(*words, *numbers, strict=True)))
        summary = f"Words: {found.words:,}. Pairs that occur {self.least_count} or more times: {len(together):,}."
        return Analysis("Collocations", summary, {"collocations": table})


def association_scores(together: Array, first: Array, second: Array, total: int) -> dict[str, Array]:
    """From the counts of pairs and of their words, as in Manning and Schütze (1999), chapter 5."""
    observed = np.array([together, first - together, second - together, total - first - second + together]).clip(0)
    expected = np.array([row * column / total for row in (first, total - first) for column in (second, total - second)])
    ratios = np.divide(observed, expected, out=np.ones_like(observed), where=expected > 0)
    return {
        "log-likelihood": 2 * xlogy(observed, ratios).sum(axis=0),
        "pmi": np.log2(ratios[0]),
        "t-score": (together - expected[0]) / np.sqrt(together),
    }


class SimilarWords(Analyzer):
    """Find the words that stand in the same contexts as a word."""

    word: tuple[str, ...] = ()
    """The words to find others for; by default the ten commonest."""
    window: int = Field(2, ge=1, le=10)
    """How many places on either side are a word's context."""
    least_count: int = Field(2, ge=1)
    """Leave out words that occur less often."""
    top: int = Field(10, ge=1)
    """Words to list for each."""

    @field_validator("word", mode="before")
    @classmethod
    def _one_or_several(cls, word: object) -> object:
        return (word,) if isinstance(word, str) else word

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        terms = self.terms(corpus)
        found = count_neighbours(corpus, terms, self.window, jobs)
        contexts = sparse.hstack([side for pairs in found.pairs for side in (pairs, pairs.T)], format="csr")
        vectors = unit_rows(_positive_pmi(contexts))
        asked = [_number_of(word, terms, found.terms) for word in self.word]
        rows = []
        for number in asked or smallest(-found.counts, 10).tolist():
            cosines = vectors @ vectors[[number]].toarray()[0]
            cosines[found.counts < self.least_count] = cosines[number] = 0
            best = (at for at in smallest(-cosines, self.top).tolist() if cosines[at] > 0)
            rows += [(found.terms[number], found.terms[at], int(found.counts[at]), float(cosines[at])) for at in best]
        table = ResultTable(("word", "similar", "count", "cosine"), rows)
        return Analysis("Similar words", f"Words: {found.words:,}.", {"similar words": table})


def _positive_pmi(counts: sparse.csr_array) -> sparse.csr_array:
    of_contexts = counts.sum(axis=0) ** _CONTEXT_SMOOTHING
    of_words = np.repeat(counts.sum(axis=1), np.diff(counts.indptr))
    ratios = counts.data / of_words * of_contexts.sum() / of_contexts[counts.indices]
    weights = with_values(counts, np.log(ratios).clip(0))
    weights.eliminate_zeros()
    return weights


def _number_of(word: str, terms: Terms, known: Sequence[str]) -> int:
    found = terms.of(Document(word))
    if len(found) != 1:
        raise MetaError(
            f"{excerpt(word)} is {len(found)} words after filtering", "Give one word that the filters keep."
        )
    if found[0] not in known:
        raise MetaError(f"{excerpt(word)} does not occur in the corpus", "Check its spelling.")
    return known.index(found[0])
