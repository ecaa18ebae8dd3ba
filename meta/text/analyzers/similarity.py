"""How alike documents are, by the measures in slides 110 to 112 of Maskey's lecture (2012)."""

import itertools
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from meta.core.documents.corpus import Corpus
from meta.core.errors import MetaError, excerpt
from meta.core.jobs import map_ordered
from meta.core.ranking import smallest
from meta.text.analyzers import weights
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable
from meta.text.analyzers.weights import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_CELLS_AT_A_TIME = 1 << 19
_COMMON_SHARE = 0.07
_MAX_IN_A_HEAT_MAP = 40


class Similarity(Analyzer):
    """Find the documents that are most like each document, or like a query."""

    measure: Literal["cosine", "euclidean", "cross-entropy"] = "cosine"
    """A high cosine means alike; so does a low distance or cross entropy (in bits a word)."""
    vectors: Literal["tf-idf", "counts", "binary"] = "tf-idf"
    """What the cosine and the Euclidean distance compare."""
    smoothing: float = Field(0.5, gt=0, lt=1)
    """For cross entropy, the whole corpus's share in a document's word probabilities."""
    query: str | None = None
    """A text to compare the documents with, in place of each other."""
    top: int = Field(3, ge=1)
    """Neighbours to list."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        terms = self.terms(corpus)
        sources, vocabulary, counts = terms.matrix(corpus, jobs)
        urls = [source.url for source in sources]
        names, probes = urls, counts
        if self.query is not None:
            names, probes = [self.query], terms.matrix(Corpus([self.query]), 1, vocabulary).counts
            if not probes.nnz:
                raise MetaError(f"no word of {excerpt(self.query)} occurs in the corpus")
        elif len(urls) < 2:
            raise MetaError("there is only one document", "Give several, or a --query.")
        sign = -1 if self.measure == "cosine" else 1
        wordless = np.diff(counts.indptr) == 0
        measured, step = self._measurer(probes, counts), max(1, _CELLS_AT_A_TIME // len(urls))

        def neighbours(start: int) -> list[tuple[str, str, float]]:
            block = measured(slice(start, start + step))
            block *= sign
            block[:, wordless] = np.inf
            if self.query is None:
                np.fill_diagonal(block[:, start:], np.inf)
                block[wordless[start : start + step]] = np.inf
            return [
                (names[index], urls[at], sign * float(distances[at]))
                for index, distances in enumerate(block, start)
                for at in smallest(distances, self.top)
            ]

        rows = list(itertools.chain.from_iterable(map_ordered(neighbours, range(0, len(names), step), jobs)))

        def draw(axes: "Axes") -> None:
            image = axes.imshow(self.compare(counts, counts), cmap="Blues" if sign < 0 else "Blues_r")
            axes.set_xticks(range(len(urls)), urls, rotation=90, fontsize="small")
            axes.set_yticks(range(len(urls)), urls, fontsize="small")
            axes.figure.colorbar(image, label=self.measure)

        table = ResultTable(("document" if self.query is None else "query", "neighbour", self.measure), rows)
        figures = {"all pairs": draw} if self.query is None and len(urls) <= _MAX_IN_A_HEAT_MAP else {}
        summary = f"Documents: {len(urls):,}." + f" Left out for lack of words: {wordless.sum():,}." * bool(
            wordless.any()
        )
        return Analysis("Similar documents", summary, {"neighbours": table}, figures)

    def compare(self, probes: csr_array, counts: csr_array) -> Array:
        """The measure for each row of `probes` against each row of `counts`."""
        return self._measurer(probes, counts)(slice(None))

    def _measurer(self, probes: csr_array, counts: csr_array) -> Callable[[slice], Array]:
        """A function that compares some of the probes. A measure is a dot product, and a term for either side."""
        if self.measure == "cross-entropy":
            # -Σ p log((1-s) q + s c) = -Σ p log(s c) - Σ p log(1 + (1-s) q / (s c)), and the last sum is sparse.
            floor = self.smoothing * counts.sum(axis=0) / counts.sum()
            left, shares = (weights.divided_rows(side, side.sum(axis=1)) for side in (probes, counts))
            right = weights.with_values(
                shares, -np.log2(1 + (1 - self.smoothing) * shares.data / floor[shares.indices])
            )
            own, others = -(left @ np.log2(floor)), np.zeros(counts.shape[0])
        else:
            left, right = self._vectors(probes, counts), self._vectors(counts, counts)
            if self.measure == "cosine":
                left, right = weights.unit_rows(left), weights.unit_rows(right)
                own, others = np.zeros(left.shape[0]), np.zeros(right.shape[0])
            else:
                own, others, right = weights.squared_lengths(left), weights.squared_lengths(right), -2 * right
        # Nearly all the work is on the few words that many documents share, and it is far quicker on dense rows.
        common = np.minimum(*map(weights.document_frequencies, (left, right))) > _COMMON_SHARE * right.shape[0]
        left_common, right_common = left[:, common], right[:, common].T.toarray(order="C")
        left_rare, right_rare = left[:, ~common], right[:, ~common].T.tocsr()

        def measured(rows: slice) -> Array:
            block: Array = left_common[rows] @ right_common
            block += (left_rare[rows] @ right_rare).toarray()
            if self.measure != "cosine":
                block += own[rows, None] + others
            return np.sqrt(np.maximum(block, 0)) if self.measure == "euclidean" else block

        return measured

    def _vectors(self, rows: csr_array, counts: csr_array) -> csr_array:
        if self.vectors == "tf-idf":
            return weights.tf_idf(rows, weights.inverse_document_frequencies(counts))
        return rows if self.vectors == "counts" else rows.sign()
