"""Analyzers that stream: word frequencies and concordances."""

import functools
import heapq
import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING

from pydantic import Field

from meta.core.documents.corpus import Corpus
from meta.core.documents.document import Document
from meta.core.errors import MetaError, excerpt
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable
from meta.text.filters.words import TokenFilter, WordFilter
from meta.text.terms import Terms

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_BARS = 30


class Frequencies(Analyzer):
    """Count how often each word occurs."""

    top: int = Field(20, ge=0)
    """Words to list; 0 for all."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        counts, documents = self.terms(corpus).count(corpus, jobs)
        total = counts.total()
        commonest = heapq.nsmallest(self.top or len(counts), counts.items(), key=lambda item: (-item[1], item[0]))

        def draw(axes: "Axes") -> None:
            shown = commonest[:_MAX_BARS][::-1]
            axes.barh([word for word, _ in shown], [count for _, count in shown])
            axes.set_xlabel("occurrences")

        table = ResultTable(("word", "count", "percent"), [(word, n, 100 * n / total) for word, n in commonest])
        summary = f"Documents: {documents:,}. Words: {total:,}. Distinct words: {len(counts):,}."
        return Analysis("Word frequencies", summary, {"frequencies": table}, {"commonest words": draw})


class Concordance(Analyzer):
    """Show every occurrence of a word or phrase in its context. With a stemmer, all its forms are found."""

    word: str
    """The word or phrase to look for."""
    context: int = Field(6, ge=0)
    """Tokens to show on either side."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        terms = self.terms(corpus)
        if any(isinstance(step, TokenFilter) and not isinstance(step, WordFilter) for step in terms.filters):
            raise MetaError(
                "a concordance needs filters that keep words apart", "Look for a phrase instead of n-grams."
            )
        phrase = terms.of(Document(self.word))
        if not phrase:
            remedy = "Leave out the filter that drops it, or pass --keep-punctuation."
            raise MetaError(f"nothing is left of {excerpt(self.word)} after filtering", remedy)
        found = corpus.unfiltered().map(functools.partial(self._find, terms, phrase), jobs)
        rows = list(itertools.chain.from_iterable(found))
        table = ResultTable(("document", "left", "match", "right"), rows)
        return Analysis(f"Concordance of {self.word}", f"Occurrences: {len(rows):,}.", {"concordance": table})

    def _find(self, terms: Terms, phrase: list[str], documents: Iterator[Document]) -> list[tuple[str, ...]]:
        cutting = Terms(tuple(step for step in terms.filters if not isinstance(step, WordFilter)))
        texts = [(document.url, cutting.of(document)) for document in documents]
        term_of = terms.converted(itertools.chain.from_iterable(tokens for _, tokens in texts))
        openers = {token for token, term in term_of.items() if term == phrase[0]}
        rows: list[tuple[str, ...]] = []
        for url, tokens in texts:
            for start in itertools.compress(itertools.count(), map(openers.__contains__, tokens)):
                kept = list(
                    itertools.islice((at for at in range(start, len(tokens)) if tokens[at] in term_of), len(phrase))
                )
                if [term_of[tokens[at]] for at in kept] == phrase:
                    edges = max(start - self.context, 0), start, kept[-1] + 1, kept[-1] + 1 + self.context
                    rows.append((url, *(" ".join(tokens[a:b]) for a, b in itertools.pairwise(edges))))
        return rows
