"""Keywords by Dunning's log-likelihood ratio."""

from typing import Literal

import numpy as np
from pydantic import Field

from meta.core.documents.corpus import Corpus
from meta.core.errors import MetaError
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable
from meta.text.analyzers.labels import HOW_TO_LABEL, labels_of
from meta.text.analyzers.weights import Array
from meta.text.filters.words import stop_word_lists
from meta.text.terms import TermMatrix, summed_rows


class Keywords(Analyzer):
    """Find the words that set each label, or each document, apart from the rest of the corpus."""

    by: Literal["label", "document"] | None = None
    """What to find keywords for; labels if there are several, or else documents."""
    top: int = Field(10, ge=1)
    """Keywords for each."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        matrix = self.terms(corpus).matrix(corpus, jobs)
        if not matrix.terms:
            raise MetaError("the documents hold no words", "Check --text-column and the filters.")
        labels = labels_of(matrix.sources)
        by = self.by or ("label" if len(set(labels) - {""}) > 1 else "document")
        names, counts = [source.url for source in matrix.sources], matrix.counts
        if by == "label":
            if not any(labels):
                raise MetaError("no document has a label", HOW_TO_LABEL)
            distinct, groups = np.unique(labels, return_inverse=True)
            names, counts = distinct.tolist(), summed_rows(counts, groups.tolist())
        totals = counts.sum(axis=0)
        everything = totals.sum()
        rows = []
        for index, name in enumerate(names):
            span = slice(counts.indptr[index], counts.indptr[index + 1])
            columns, here = counts.indices[span], counts.data[span]
            if len(names) > 1:
                scores = _log_likelihood_ratios(here, totals[columns], everything)
            else:
                scores = here * ~_function_words(matrix)[columns]
            best = np.argsort(-scores, kind="stable")[: self.top]
            rows += [
                (name, matrix.terms[columns[at]], int(here[at]), float(scores[at])) for at in best if scores[at] > 0
            ]
        method = "by log-likelihood ratio" if len(names) > 1 else "by count, as there is nothing to compare with"
        table = ResultTable((by, "word", "count", "score"), rows)
        return Analysis("Keywords", f"Documents: {len(labels):,}. Keywords are ranked {method}.", {"keywords": table})


def _log_likelihood_ratios(here: Array, anywhere: Array, everything: float) -> Array:
    """G² of the table of (this word, others) by (here, elsewhere); 0 for a word that is no commoner here."""
    size = here.sum()
    observed = np.array([here, size - here, anywhere - here, everything - size - anywhere + here])
    expected = np.array(
        [part * kind for part in (size, everything - size) for kind in (anywhere, everything - anywhere)]
    )
    ratios = np.divide(observed * everything, expected, out=np.ones_like(observed), where=observed > 0)
    return np.where(ratios[0] > 1, 2 * (observed * np.log(ratios)).sum(axis=0), 0)


def _function_words(matrix: TermMatrix) -> Array:
    """Which terms are on the built-in list of stop words that covers most of the text."""
    totals = matrix.counts.sum(axis=0)
    masks = [
        np.array([term.casefold() in words for term in matrix.terms], bool) for words in stop_word_lists().values()
    ]
    return max(masks, key=lambda mask: totals[mask].sum())
