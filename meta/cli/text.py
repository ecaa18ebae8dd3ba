import functools
import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import (
    StrategyCommand,
    encoding_option,
    jobs_option,
    json_option,
    output_option,
    seed_option,
    separator_option,
)
from meta.core.saving import MODELS

if TYPE_CHECKING:
    from meta.core.documents.corpus import Corpus
    from meta.text.analyzers.base import Analysis, Analyzer

Command = Callable[..., Any]
_SPACE = re.compile(r"\s")
_BUILDER_SETTINGS = ("format", "encoding", "separator", "text_column", "label_column")
_filter_option = click.option(
    "-f",
    "--filter",
    "filters",
    multiple=True,
    metavar="NAME[:SETTINGS]",
    help="Apply a filter that `meta plugins filters` lists, such as stem:hungarian or ngrams:n=3,shortest=1.",
)


@click.group()
def text() -> None:
    """Count, search, compare, classify and cluster documents.

    A PATH is a file, a folder, a URL, or - for standard input. An unreadable document is named and passed over, and
    makes the exit status 2.
    """


def _reads_a_corpus(command: Command) -> Command:
    """Pass the command a `corpus` in place of the paths and the options that say how to read them."""

    @click.argument("paths", nargs=-1, required=True, metavar="PATH...")
    @click.option("--format", metavar="NAME", help="One of `meta plugins builders`.  [default: by the extension]")
    @click.option("--text-column", metavar="NAME", help="The column or field that holds the text, or its number.")
    @click.option("--label-column", metavar="NAME", help="The column or field that holds the label, or its number.")
    @encoding_option
    @separator_option
    @json_option
    @functools.wraps(command)
    def reading(paths: tuple[str, ...], filters: tuple[str, ...] = (), **options: Any) -> None:
        from meta.cli.output import note

        for name in _BUILDER_SETTINGS:
            del options[name]
        command(corpus=_corpus(paths, filters), **options)
        if problems := _problems():
            note(f"Unreadable documents: {len(problems):,}.")
            raise SystemExit(2)

    return reading


def _corpus(paths: tuple[str, ...], filters: tuple[str, ...] = ()) -> "Corpus":
    from meta.core.documents.corpus import Corpus
    from meta.text.filters.base import filters as registry

    context = click.get_current_context()
    corpus = Corpus.read(*paths, **{name: context.params[name] for name in _BUILDER_SETTINGS})
    context.meta.setdefault(__name__, []).append(corpus)
    return corpus.filtered(*map(registry.get, filters))


def _problems() -> list[Exception]:
    """What has proved unreadable in the corpora of this command."""
    return [problem for corpus in click.get_current_context().meta[__name__] for problem in corpus.problems]


def _analyzer_command(name: str, default: str, choosable: bool = False) -> Callable[[Command], click.Command]:
    """A command with the options of an analyzer, which prints and saves the analysis that its function returns."""

    def decorate(function: Callable[..., Any]) -> click.Command:
        @_reads_a_corpus
        @_filter_option
        @output_option("Also write a report with figures.", flag="--html")
        @click.option("--full", is_flag=True, help="Also print the tables that have a row for each document.")
        @seed_option
        @jobs_option
        @functools.wraps(function)
        def run(html: str | None, full: bool, as_json: bool, **options: Any) -> None:
            from meta.cli.output import progress

            with progress("Analysing"):
                analysis = function(**options)
            _print(analysis, full, as_json)
            if html:
                analysis.report(_problems()).save(html)

        command: click.Command = text.command(name, cls=StrategyCommand, kind="analyzers", default=default)(run)
        command.params[-1].hidden = not choosable  # type: ignore[attr-defined]
        return command

    return decorate


def _print(analysis: "Analysis", full: bool, as_json: bool) -> None:
    from meta.cli.output import note, print_table

    note(analysis.summary)
    for index, (name, table) in enumerate(analysis.tables.items()):
        if as_json and len(analysis.tables) > 1:
            print_table(["table", *table.header], ([name, *row] for row in table.rows), as_json)
        elif as_json or full or not table.detail:
            print(end="\n" * bool(index))
            print_table(table.header, table.rows, as_json)


def _analyze(corpus: "Corpus", strategy: "Analyzer", seed: int, jobs: int | None) -> "Analysis":
    return strategy.analyze(corpus, seed=seed, jobs=jobs)


for _name, _default, _help in (
    ("frequencies", "frequencies", "Count how often each word occurs."),
    ("keywords", "keywords", "Find the words that set each label, or each document, apart."),
    ("concordance", "concordance", "Show every occurrence of a word or phrase in its context."),
    ("collocations", "collocations", "Find the pairs of words that go together."),
    ("similar-words", "similar-words", "Find the words that stand in the same contexts as a word."),
    ("similarity", "similarity", "Find the documents that are most like each document, or like a query."),
    ("analyze", "frequencies", "Run any analyzer, such as one that a plugin brings."),
):
    _analyzer_command(_name, _default, choosable=_name != _default)(_analyze).help = _help


@_analyzer_command("classify", "maximum-entropy", choosable=True)
@click.option("--test", metavar="PATH", multiple=True, help="Score on these documents instead of cross-validating.")
@output_option(
    "Save the model, trained on all the documents, for `meta text predict`.", extensions=MODELS, any_name=True
)
def classify(
    corpus: "Corpus", strategy: "Analyzer", test: tuple[str, ...], output: str | None, seed: int, jobs: int | None
) -> "Analysis":
    """Learn to tell documents' labels, and measure how well that goes.

    Labels are a column of a table, or the names of subfolders. The strategies are maximum-entropy, naive-bayes and
    decision-tree.
    """
    from meta.core.errors import MetaError
    from meta.text.analyzers.classification import Classifier

    if not isinstance(strategy, Classifier):
        raise MetaError("that analyzer is no classifier", "Choose maximum-entropy, naive-bayes or decision-tree.")
    held_out = _corpus(test)
    terms = strategy.terms(corpus)
    matrix = terms.matrix(corpus, jobs)
    model = strategy.train_on(terms, matrix, seed) if test or output else None
    if model and test:
        analysis = strategy.test(matrix, model, held_out, jobs)
    else:
        analysis = strategy.cross_validate(matrix, seed, jobs)
    if model and output:
        model.save(output)
    return analysis


@_analyzer_command("cluster", "k-means", choosable=True)
def cluster(corpus: "Corpus", strategy: "Analyzer", seed: int, jobs: int | None) -> "Analysis":
    """Sort documents into groups of similar ones.

    The strategies are k-means, gaussian-mixture and hierarchical. The report has a map and a dendrogram.
    """
    from meta.core.errors import MetaError
    from meta.text.analyzers.clustering import Clusterer

    if not isinstance(strategy, Clusterer):
        raise MetaError("that analyzer does not cluster", "Choose k-means, gaussian-mixture or hierarchical.")
    return _analyze(corpus, strategy, seed, jobs)


@text.command()
@click.argument("model")
@_reads_a_corpus
@jobs_option
def predict(model: str, corpus: "Corpus", as_json: bool, jobs: int | None) -> None:
    """Label documents with a model that `meta text classify` saved."""
    from meta.cli.output import print_table, progress
    from meta.text.analyzers.classification import ClassifierModel

    with progress("Classifying"):
        predictions = ClassifierModel.load(model).predict_many(corpus, jobs)
    rows = ((source.url, label, probability) for source, label, probability in predictions)
    print_table(["document", "label", "probability"], rows, as_json)


@text.command()
@_reads_a_corpus
def documents(corpus: "Corpus", as_json: bool) -> None:
    """List the documents as they are read. With --json, print their whole text and metadata."""
    from meta.cli.output import print_json, print_table

    if as_json:
        for document in corpus:
            print_json({**document.metadata, "document": document.url, "text": document.text})
        return
    starts = (document for document in corpus if not document.part)
    rows = (
        (start.url, start.label, start.metadata.get("title"), " ".join(start.text[:50].split())) for start in starts
    )
    print_table(["document", "label", "title", "beginning"], rows)


@text.command()
@_reads_a_corpus
@_filter_option
@click.option("--column", metavar="NAME", help="Print this column of a treebank, such as upos, in place of the words.")
@click.option("--max-length", type=click.IntRange(min=1), metavar="N", help="Leave out sentences with more tokens.")
@jobs_option
def sentences(corpus: "Corpus", column: str | None, max_length: int | None, as_json: bool, jobs: int | None) -> None:
    """Print the filtered tokens, a sentence a line. Any space inside a token becomes _.

    For example: meta text sentences letters/ | meta learn -
    """
    from meta.cli.output import print_json

    for tokens in corpus.sentences(column, jobs):
        if len(tokens) > (max_length or len(tokens)):
            continue
        if as_json:
            print_json({"tokens": tokens})
        else:
            print(_SPACE.sub("_", "\0".join(tokens)).replace("\0", " "))
