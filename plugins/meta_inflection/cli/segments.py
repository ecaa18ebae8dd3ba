"""The commands that cut words into morphemes."""

from collections.abc import Sequence
from typing import Any

import click

from meta.cli.options import encoding_option, jobs_option, json_option, output_option, seed_option, separator_option
from meta.core.saving import MODELS


@click.command()
@click.argument("source")
@click.argument("file", required=False)
@click.option("-w", "--word", "words", multiple=True, help="Segment this word.")
@click.option("--test", metavar="FILE", help="Score on these words with their morphemes.")
@output_option("Save the model.", extensions=MODELS, any_name=True)
@encoding_option
@separator_option
@seed_option
@jobs_option
@json_option
def segment(
    source: str,
    file: str | None,
    words: Sequence[str],
    test: str | None,
    output: str | None,
    seed: int,
    jobs: int | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Cut the words of FILE into morphemes.

    SOURCE is a model, a table of words with their morphemes, or a plain list of words. Without FILE, a model reads
    standard input, and a list has its own words cut.
    """
    from meta.cli.output import note, print_json, print_table, progress
    from meta_inflection import Segmenter
    from meta_inflection.cli.models import is_model
    from meta_inflection.segmentation.reading import SHARED_TASK_MARK, read_segmented

    rows = [] if is_model(source) else read_segmented(source, **reading)
    with progress("Working"):
        examples = [row if row.morphemes else row.word for row in rows]
        segmenter = Segmenter.train(examples, seed) if rows else Segmenter.load(source)
        if output:
            segmenter.save(output)
    if rows:
        word, morphemes = max(rows[:20], key=lambda row: len(row.morphemes))
        example = f"such as {word}: {' + '.join(morphemes)}" if morphemes else "without morphemes"
        note(f"Learned from {len(rows):,} words, {example}.")
    if test:
        score = segmenter.evaluate(test, jobs, **reading)
        print_table(score._fields, [score], as_json)
    if file or not (words or test or output):
        asked = rows if rows and not file else read_segmented(file or "-", **reading)
        words = [*words, *(row.word for row in asked)]
    for word, morphemes in zip(words, segmenter.segment_many(words, jobs), strict=True):
        if as_json:
            print_json({"word": word, "morphemes": morphemes})
        else:
            print(word, SHARED_TASK_MARK.join(morphemes), sep="\t")
