import contextlib
import functools
import itertools
import logging
import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from typing import TypeAlias, TypeVar

from meta.core.arguments import ArgumentError, public
from meta.core.conllu import column_index
from meta.core.documents.builder import Builder, BuilderChoice, SourceFile
from meta.core.documents.document import DataSource, Document
from meta.core.documents.locations import Location, UnreadFile
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, without_repeats
from meta.core.jobs import job_count, map_ordered
from meta.core.registry import Registry

Result = TypeVar("Result")
Step: TypeAlias = Callable[[Document], Document]
_Item: TypeAlias = Document | UnreadFile | MetaError

_BATCH_SIZE = 1 << 22
"""About this many characters go to a process at a time."""
_COST_OF_AN_ITEM = 200
_BATCHES_WORTH_PROCESSES = 4
_filters: Registry[Step] = Registry("filters")


class FilteredTokens(list[str]):
    """A sentence of a corpus. It knows its filters, so that a grammar learned from it can read text alike."""

    __slots__ = ("filters",)

    def __init__(self, tokens: Iterable[str], filters: tuple[Step, ...]) -> None:
        super().__init__(tokens)
        self.filters = filters


@public
class Corpus:
    """A collection of documents. Those in files are read as they are needed, so it may be larger than memory.

    A document that cannot be read is logged, listed in `problems` and passed over.
    """

    def __init__(self, documents: Iterable[Document | str] = ()) -> None:
        if isinstance(documents, str | os.PathLike):
            raise MetaError("a corpus takes a list of documents or texts", "For files, call Corpus.read.")
        self.filters: tuple[Step, ...] = ()
        self._locations: list[Location] = []
        self._added: dict[str, list[Document]] = {}
        self._removed: frozenset[str] = frozenset()
        self._problems: dict[str, MetaError] = {}
        for document in documents:
            self.add(document)

    @classmethod
    def read(
        cls,
        *paths: PathLike | DataSource,
        format: str | Builder | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        text_column: str | None = None,
        label_column: str | None = None,
    ) -> "Corpus":
        """The documents in files, folders, URLs and data sources. `format`, or else the extension, picks a builder."""
        corpus, builder_for = cls(), BuilderChoice(format)
        files = [path for path in paths if not isinstance(path, DataSource)]
        for path in without_repeats(files):
            file = SourceFile(path, encoding, separator, text_column, label_column)
            corpus._locations.append(Location(file, builder_for))
        if files and not any(location.exists() for location in corpus._locations):
            raise InputError(files[0], None, "there is no such file or folder", "Check the path.")
        for source in (path for path in paths if isinstance(path, DataSource)):
            found = [source] if isinstance(source, Document) else source.documents()
            if found is None:
                columns = {"text_column": text_column, "label_column": label_column}
                found = cls.read(source.url, format=format, encoding=encoding, separator=separator, **columns)
            for item in found:
                document = Document(item) if isinstance(item, str) else item
                corpus.add(document.replace(metadata={**source.metadata, **document.metadata}))
        return corpus

    @property
    def problems(self) -> list[MetaError]:
        """One error for each document that has proved unreadable so far."""
        return list(self._problems.values())

    def add(self, document: Document | str) -> Document:
        """Add a document, in place of any with its URL. One without a URL gets a number as its URL."""
        document = Document(document) if isinstance(document, str) else document
        if not document.url:
            numbers = map(str, itertools.count(len(self._added) + 1))
            document = document.replace(url=next(number for number in numbers if number not in self._added))
        earlier_parts = self._added.get(document.url, []) if document.part else []
        self._added[document.url] = [*earlier_parts, document]
        return document

    def remove(self, document: Document | str) -> None:
        """Take out a document, given itself or its URL. Its file is left alone."""
        url = self.get(document if isinstance(document, str) else document.url).url
        self._added.pop(url, None)
        self._removed |= {url}

    def get(self, url: PathLike) -> Document:
        """The whole document with that URL, filtered."""
        url = os.fspath(url)
        items = (item for item in self._items() if not isinstance(item, UnreadFile) or url.startswith(item.file.path))
        documents = _documents(items, (), self._hidden(), self._note)
        following = itertools.dropwhile(lambda document: document.url != url, documents)
        parts = self._added.get(url) or list(itertools.takewhile(lambda document: document.url == url, following))
        if not parts:
            raise MetaError(f"there is no document {url!r} in the corpus")
        return _filtered(_joined(parts), self.filters)

    def __iter__(self) -> Iterator[Document]:
        yield from _documents(self._items(), self.filters, self._hidden(), self._note)
        yield from (_filtered(document, self.filters) for parts in self._added.values() for document in parts)

    def count(self) -> int:
        """The number of documents. It reads the files, which is why a corpus has no `len`."""
        return sum(not document.part for document in self.unfiltered())

    def filtered(self, *filters: str | Step) -> "Corpus":
        """A new corpus, whose documents pass through these filters as they are read."""
        if stray := [step for step in filters if not (isinstance(step, str) or callable(step))]:
            raise ArgumentError(f"expected a filter or its name, not {stray[0]!r}", "Give each as an argument.")
        corpus = self.unfiltered()
        corpus.filters = (*self.filters, *map(_filters.get, filters))
        return corpus

    def unfiltered(self) -> "Corpus":
        corpus = Corpus()
        corpus._locations, corpus._added = self._locations, dict(self._added)
        corpus._removed, corpus._problems = self._removed, self._problems
        return corpus

    def sentences(self, column: str | None = None, jobs: int | None = None) -> Iterator[list[str]]:
        """The tokens of every sentence, ready for a `Sample`; or what a treebank has in a column, such as `upos`."""
        if column is not None:
            column_index(column)
        documents = itertools.chain.from_iterable(self.map(functools.partial(_sentences, column), jobs))
        spaced = (_filters.get("tokenize:words"), *self.filters)  # a treebank's words come cut

        def marked(is_treebank: bool, sentences: Iterable[Sequence[str]]) -> Iterable[list[str]]:
            if column or (is_treebank and not self.filters):
                return map(list, sentences)
            return (FilteredTokens(tokens, spaced if is_treebank else self.filters) for tokens in sentences if tokens)

        return itertools.chain.from_iterable(itertools.starmap(marked, documents))

    def map(self, work: Callable[[Iterator[Document]], Result], jobs: int | None = None) -> Iterator[Result]:
        """What `work` makes of each batch of documents, in order. A large corpus is shared among processes."""
        batches = self._batches()
        first = list(itertools.islice(batches, _BATCHES_WORTH_PROCESSES))
        task = functools.partial(_work_on, work, self.filters)
        shared = job_count(jobs) > 1 and len(first) == _BATCHES_WORTH_PROCESSES
        every_batch = itertools.chain((first.pop(0) for _ in range(len(first))), batches)
        with _processes(job_count(jobs)) if shared else contextlib.nullcontext() as pool:
            for result, problems in map_ordered(task, every_batch, jobs if shared else 1, pool):
                for problem in problems:
                    self._note(problem)
                yield result

    def _items(self) -> Iterator[_Item]:
        return itertools.chain.from_iterable(location.contents() for location in self._locations)

    def _hidden(self) -> frozenset[str]:
        """The URLs of documents in files that have been removed or replaced."""
        return self._removed.union(self._added) if self._locations else frozenset()

    def _batches(self) -> Iterator[tuple[list[_Item], frozenset[str]]]:
        from_files = itertools.chain.from_iterable(map(_spread, self._items()))
        added = itertools.chain.from_iterable(self._added.values())
        for items, hidden in (from_files, self._hidden()), (added, frozenset[str]()):
            batch: list[_Item] = []
            total = 0
            for item in items:
                batch.append(item)
                total += _COST_OF_AN_ITEM + _size(item)
                if total >= _BATCH_SIZE * 0.9:
                    yield batch, hidden
                    batch, total = [], 0
            if batch:
                yield batch, hidden

    def _note(self, problem: MetaError) -> None:
        if self._problems.setdefault(str(problem), problem) is problem:
            logging.getLogger("meta").warning("Skipped: %s", problem)


def _sentences(column: str | None, documents: Iterator[Document]) -> list[tuple[bool, Sequence[Sequence[str]]]]:
    """For each document, whether it is a treebank, and its sentences."""
    tokenize = _filters.get("tokenize")
    found = []
    for document in documents:
        if column is None:
            tokens = tokenize(document).tokens if document.tokens is None else document.tokens
            found.append((document.annotations is not None, tokens or ()))
        elif document.annotations is None:
            remedy = "Give a CoNLL-U file, such as `meta tag apply` writes; on standard input, add --format conllu."
            raise InputError(document.url, None, f"plain text has no column {column}", remedy)
        else:
            found.append((True, [sentence.column(column) for sentence in document.annotations]))
    return found


@contextlib.contextmanager
def _processes(jobs: int) -> Iterator[Executor]:
    # Unlike the standard pool, this one can send a filter that was defined in a notebook.
    from loky import ProcessPoolExecutor

    ignore_ctrl_c = signal.SIGINT, signal.SIG_IGN  # it is this process that ends them
    pool = ProcessPoolExecutor(
        jobs, initializer=signal.signal, initargs=ignore_ctrl_c, env={"OPENBLAS_NUM_THREADS": "1"}
    )
    try:
        yield pool
    finally:
        pool.shutdown()


def _spread(item: _Item) -> Iterable[_Item]:
    """A large file is read here, so that its documents can go to several processes."""
    if isinstance(item, UnreadFile) and ((size := item.size) is None or (item.builder.streams and size > _BATCH_SIZE)):
        return item.read()
    return [item]


def _size(item: _Item) -> int:
    if isinstance(item, Document):
        return len(item.text) * (10 if item.annotations else 1)
    return item.size or 0 if isinstance(item, UnreadFile) else 0


def _documents(
    items: Iterable[_Item], filters: Sequence[Step], hidden: frozenset[str], note: Callable[[MetaError], None]
) -> Iterator[Document]:
    for item in items:
        for found in item.read() if isinstance(item, UnreadFile) else [item]:
            if isinstance(found, MetaError):
                note(found)
            elif found.url not in hidden:
                yield _filtered(found, filters)


def _work_on(
    work: Callable[[Iterator[Document]], Result], filters: Sequence[Step], batch: tuple[list[_Item], frozenset[str]]
) -> tuple[Result, list[MetaError]]:
    problems: list[MetaError] = []
    items, hidden = batch
    return work(_documents(items, filters, hidden, problems.append)), problems


def _filtered(document: Document, filters: Sequence[Step]) -> Document:
    for step in filters:
        document = step(document)
    return document


def _joined(parts: Sequence[Document]) -> Document:
    lists = {
        name: [item for part in parts for item in getattr(part, name)]
        for name in ("sentences", "tokens", "annotations")
        if getattr(parts[0], name) is not None
    }
    return parts[0].replace(text="".join(part.text for part in parts), **lists)
