"""Counts what a chain of filters makes of a corpus.

Most chains look at one word at a time. Then the pieces between white space are counted first, which C does, and only
the distinct pieces go through the tokeniser and the filters.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from meta.core.documents.corpus import Corpus, Step
from meta.core.documents.document import DataSource, Document
from meta.core.errors import MetaError
from meta.core.tokenizer import Tokenizer, WordTokenizer
from meta.text.filters.base import unchained
from meta.text.filters.cutting import SentenceSplitter, Tokenize, tokenized
from meta.text.filters.words import CaseFolding, DropPunctuation, StraightApostrophes, TokenFilter, WordFilter
from meta.text.tokenizer import UnicodeTokenizer

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_flat = itertools.chain.from_iterable


class TermMatrix(NamedTuple):
    sources: list[DataSource]
    terms: list[str]
    counts: "csr_array"
    """A row for each source, a column for each term."""


@dataclass(frozen=True)
class Terms:
    filters: tuple[Step, ...]

    @classmethod
    def normalising(cls, filters: Iterable[Step], keep_case: bool, keep_punctuation: bool) -> Self:
        """These filters, with words brought to one spelling and punctuation removed before the first on tokens."""
        steps = list(unchained(filters))
        first = next((at for at, step in enumerate(steps) if isinstance(step, TokenFilter)), len(steps))
        dropping, folding = [DropPunctuation()] * (not keep_punctuation), [CaseFolding()] * (not keep_case)
        steps[first:first] = [*dropping, *folding, StraightApostrophes()]
        return cls(tuple(steps))

    def of(self, document: Document) -> list[str]:
        steps = self.filters
        if (tokenizer := self._piece_tokenizer()) and document.sentences is document.tokens is None:
            # Where sentences end makes no difference then, and finding that would take half the time.
            document = document.replace(sentences=[document.text], tokens=[tokenizer.split(document.text)])
            steps = tuple(step for step in steps if isinstance(step, WordFilter))
        for step in steps:
            document = step(document)
        return list(_flat(tokenized(document).tokens or ()))

    def count(self, corpus: Corpus, jobs: int | None = None) -> tuple[Counter[str], int]:
        """How often each term occurs, and the number of documents."""
        total: Counter[str] = Counter()
        documents = 0
        for counts, started in corpus.unfiltered().map(self._count_batch, jobs):
            total.update(counts)
            documents += started
        return total, _some(documents, corpus)

    def matrix(self, corpus: Corpus, jobs: int | None = None, terms: Sequence[str] | None = None) -> TermMatrix:
        """How often each term occurs in each document. Given `terms`, those are the columns."""
        import numpy as np
        from scipy import sparse

        column_of = _numbering(terms or ())
        sources: list[DataSource] = []
        owners, blocks = [], []
        for parts, names, counts in corpus.unfiltered().map(self._matrix_batch, jobs):
            for source, part in parts:
                sources += [source] * (not part or not sources)
                owners.append(len(sources) - 1)
            columns = np.fromiter(map(column_of.__getitem__, names), np.int32, len(names))
            blocks.append((counts.data, columns[counts.indices], counts.indptr))
        _some(len(sources), corpus)
        counts = sparse.vstack([sparse.csr_array(block, (len(block[2]) - 1, len(column_of))) for block in blocks])
        if len(owners) > len(sources):
            counts = summed_rows(counts, owners)
        counts = counts.tocsr() if terms is None else counts.tocsr()[:, : len(terms)]
        counts.sort_indices()
        return TermMatrix(sources, list(column_of if terms is None else terms), counts)

    def converted(self, tokens: Iterable[str]) -> dict[str, str]:
        """What the word filters make of each token that they keep."""
        words = terms = list(dict.fromkeys(tokens))
        for step in self.filters:
            if isinstance(step, WordFilter):
                terms = step.convert(terms)
                if "" in terms:
                    words, terms = list(itertools.compress(words, terms)), list(filter(None, terms))
        return dict(zip(words, terms, strict=True))

    def _count_batch(self, documents: Iterator[Document]) -> tuple[dict[str, int], int]:
        tokenizer = self._piece_tokenizer()
        pieces: Counter[str] = Counter()
        terms: Counter[str] = Counter()
        started = 0
        for document in documents:
            started += not document.part
            if tokenizer and document.sentences is document.tokens is None:
                pieces.update(document.text.split())
            else:
                terms.update(self.of(document))
        if tokenizer:
            tokens: dict[str, int] = defaultdict(int)
            for piece, count in pieces.items():
                for token in tokenizer.split(piece):
                    tokens[token] += count
            for token, term in self.converted(tokens).items():
                terms[term] = terms.get(term, 0) + tokens[token]
        return dict(terms), started

    def _matrix_batch(self, stream: Iterator[Document]) -> tuple[list[tuple[DataSource, int]], list[str], "csr_array"]:
        tokenizer = self._piece_tokenizer()
        documents = list(stream)
        pieces, tokens, terms = _numbering(), _numbering(), _numbering()
        if tokenizer and all(document.sentences is document.tokens is None for document in documents):
            counts = _occurrences((document.text.split() for document in documents), pieces)
            in_pieces = _occurrences(map(tokenizer.split, pieces), tokens)
            term_of = self.converted(tokens)
            in_tokens = _occurrences(([term_of[token]] if token in term_of else () for token in tokens), terms)
            counts = counts @ (in_pieces @ in_tokens)
        else:
            counts = _occurrences(map(self.of, documents), terms)
            counts.sum_duplicates()
        return [(document.source(), document.part) for document in documents], list(terms), counts

    def _piece_tokenizer(self) -> Tokenizer | None:
        """The tokeniser, if neither it nor any filter looks across white space."""
        steps = list(itertools.dropwhile(lambda step: type(step) is SentenceSplitter, self.filters))
        cutting = steps.pop(0) if steps and type(steps[0]) is Tokenize else None
        tokenizer = cutting.tokenizer if isinstance(cutting, Tokenize) else UnicodeTokenizer()
        wordwise = all(isinstance(step, WordFilter) for step in steps)
        return tokenizer if wordwise and type(tokenizer) in (UnicodeTokenizer, WordTokenizer) else None


def summed_rows(matrix: "csr_array", groups: Sequence[int]) -> "csr_array":
    """A row for each group, numbered from 0, with the sum of its members' rows."""
    return (_occurrences(([group] for group in groups), range(max(groups) + 1)).T @ matrix).tocsr()


def _some(documents: int, corpus: Corpus) -> int:
    if not documents and corpus.problems:
        first = corpus.problems[0]
        raise MetaError(f"there is no readable document: {first.problem}", first.remedy)
    if not documents:
        raise MetaError("there is no readable document", "Name a file or folder that holds text.")
    return documents


def _numbering(known: Iterable[str] = ()) -> dict[str, int]:
    """Gives each new key the next number."""
    numbers = dict(zip(known, itertools.count()))
    return defaultdict(itertools.count(len(numbers)).__next__, numbers)


def _occurrences(rows: Iterable[Iterable[Any]], column_of: Any) -> "csr_array":
    """A matrix with a 1 for each item of each row. Those of a repeated item add up."""
    import numpy as np
    from scipy import sparse

    columns: list[int] = []
    starts = [0]
    for row in rows:
        columns += map(column_of.__getitem__, row)
        starts.append(len(columns))
    content = np.ones(len(columns)), np.array(columns, np.int32), np.array(starts, np.int32)
    return sparse.csr_array(content, (len(starts) - 1, len(column_of)))
