"""The commands for word classes."""

from typing import Any

import click

from meta.cli.options import StrategyCommand, encoding_option, json_option, output_option, separator_option
from meta.core.saving import MODELS
from meta_inflection.cli.options import errors_option, frequencies_option, language_option


@click.group()
def classes() -> None:
    """Tell word classes, such as epenthetic nouns, from how words end."""


@classes.command(cls=StrategyCommand, kind="word_classifiers")
@click.argument("table")
@output_option("The model to write.", required=True, extensions=MODELS, any_name=True)
@language_option
@encoding_option
@separator_option
def train(table: str, output: str, encoding: str | None, separator: str | None, **training: Any) -> None:
    """Learn from TABLE, which has a word and its class in each row."""
    from meta.cli.output import progress
    from meta_inflection.classes.classifier import WordClassifier, read_labelled

    with progress("Training"):
        WordClassifier.train(read_labelled(table, encoding, separator), **training).save(output)


@classes.command()
@click.argument("model")
@click.argument("file", default="-")
@encoding_option
@json_option
def apply(model: str, file: str, encoding: str | None, as_json: bool) -> None:
    """Print the class of each word of FILE or standard input, one a line."""
    from meta.cli.output import print_table
    from meta_inflection.classes.classifier import WordClassifier
    from meta_inflection.reading import read_queries

    classifier, words = WordClassifier.load(model), [word for word, _ in read_queries(file, "lemma", encoding)]
    rows = [(word, *answer) for word, answer in zip(words, classifier.classify_many(words), strict=True)]
    print_table(["word", "class", "score"], rows, as_json)


@classes.command(cls=StrategyCommand, kind="word_classifiers")
@click.argument("table")
@click.option("--folds", type=click.IntRange(min=2), default=10, help="How many folds.")
@errors_option
@frequencies_option
@language_option
@encoding_option
@separator_option
@json_option
def evaluate(
    table: str,
    errors: bool,
    frequencies: str | None,
    encoding: str | None,
    separator: str | None,
    as_json: bool,
    **training: Any,
) -> None:
    """Print precision, recall and F on folds of TABLE, by type and, given frequencies, by token."""
    from meta.cli.output import print_table, progress
    from meta_inflection.classes.classifier import ClassScore, class_scores, cross_classify, read_labelled
    from meta_inflection.reading import read_frequencies

    words = read_labelled(table, encoding, separator)
    if frequencies:
        counts = read_frequencies(frequencies, encoding)
        words = [row._replace(frequency=counts.get(row.word, 0)) for row in words]
    with progress("Evaluating"):
        results = cross_classify(words, **training)
    if errors:
        wrong = [(row.word, row.label, answer, round(row.frequency)) for row, answer in results if answer != row.label]
        print_table(["word", "class", "answer", "frequency"], sorted(wrong, key=lambda row: -row[3]), as_json)
    else:
        print_table(ClassScore._fields, class_scores(results), as_json)
