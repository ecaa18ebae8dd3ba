"""Analyzers that stream: word frequencies and concordances."""

import functools
import heapq
import itertools
import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from meta.core.documents.corpus import Corpus, Step
from meta.core.documents.document import Document
from meta.core.errors import MetaError, excerpt
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable
from meta.text.filters.words import TokenFilter, WordFilter
from meta.text.terms import Terms

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_BARS = 30
_STAR = "\N{LATIN LETTER ALVEOLAR CLICK}" * 2
"""Stands for a wildcard while a query is cut into words. It is made of letters, and has no capitals."""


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


def cutting_filters(terms: Terms) -> tuple[Step, ...]:
    """The filters that make the tokens, for an analyzer that needs each token in its place."""
    if any(isinstance(step, TokenFilter) and not isinstance(step, WordFilter) for step in terms.filters):
        raise MetaError("this analyzer needs filters that keep words apart", "Leave out the n-grams.")
    return tuple(step for step in terms.filters if not isinstance(step, WordFilter))


class Concordance(Analyzer):
    """Show every occurrence of a word or phrase in its context. With a stemmer, all its forms are found."""

    word: str
    """The word or phrase to look for. A star stands for any letters, and alone for any word."""
    context: int = Field(6, ge=0)
    """Tokens to show on either side."""
    sort: Literal["document", "left", "match", "right"] = "document"
    """The order of the lines: that of the text, or alphabetical from the match outwards."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Analysis:
        terms = self.terms(corpus)
        found = corpus.unfiltered().map(functools.partial(self._find, terms, self._phrase(terms)), jobs)
        rows = list(itertools.chain.from_iterable(found))
        if self.sort != "document":
            rows.sort(key=self._sort_key)
        table = ResultTable(("document", "left", "match", "right"), rows)
        return Analysis(f"Concordance of {self.word}", f"Occurrences: {len(rows):,}.", {"concordance": table})

    def _phrase(self, terms: Terms) -> list[str]:
        """The terms to look for. A word with a wildcard goes through no filter."""
        # Where punctuation counts, a star by itself is the mark.
        star = r"(?<=\w)\*+|\*+(?=\w)" if self.keep_punctuation else r"\*+"
        tokens = Terms(cutting_filters(terms)).of(Document(re.sub(star, _STAR, self.word)))
        term_of = terms.converted(tokens) | {token: token for token in tokens if _STAR in token}
        if phrase := [term_of[token] for token in tokens if token in term_of]:
            return phrase
        remedy = "Leave out the filter that drops it, or pass --keep-punctuation."
        raise MetaError(f"nothing is left of {excerpt(self.word)} after filtering", remedy)

    def _matching(self, wanted: str, term_of: dict[str, str]) -> set[str]:
        if _STAR not in wanted:
            return {token for token, term in term_of.items() if term == wanted}
        first, *inner, last = map(re.escape, wanted.split(_STAR))
        # Each inner part is taken at its first place and never given back, which keeps the search linear.
        text = first + "".join(f"(?>.*?{part})" for part in inner) + f".*{last}"
        pattern = re.compile(text, re.NOFLAG if self.keep_case else re.IGNORECASE)
        return set(filter(pattern.fullmatch, term_of))

    def _find(self, terms: Terms, phrase: list[str], documents: Iterator[Document]) -> list[tuple[str, ...]]:
        cutting = Terms(cutting_filters(terms))
        texts = [(document.url, cutting.of(document)) for document in documents]
        term_of = terms.converted(itertools.chain.from_iterable(tokens for _, tokens in texts))
        allowed = [self._matching(wanted, term_of) for wanted in phrase]
        rows: list[tuple[str, ...]] = []
        for url, tokens in texts:
            for start in itertools.compress(itertools.count(), map(allowed[0].__contains__, tokens)):
                following = (at for at in range(start, len(tokens)) if tokens[at] in term_of)
                kept = list(itertools.islice(following, len(phrase)))
                if len(kept) == len(phrase) and all(tokens[at] in fit for at, fit in zip(kept, allowed, strict=True)):
                    edges = max(start - self.context, 0), start, kept[-1] + 1, kept[-1] + 1 + self.context
                    rows.append((url, *(" ".join(tokens[a:b]) for a, b in itertools.pairwise(edges))))
        return rows

    def _sort_key(self, row: tuple[str, ...]) -> list[list[str]]:
        # Taken apart, an accented letter sorts beside its plain one.
        left, match, right = (unicodedata.normalize("NFD", text.casefold()).split() for text in row[1:])
        return {"left": [left[::-1], match], "match": [match, right], "right": [right, match]}[self.sort]
