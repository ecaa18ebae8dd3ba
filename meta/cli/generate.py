import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from meta.cli.grammar_argument import grammar_argument
from meta.cli.options import json_option, output_option, seed_option

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar
    from meta.grammar.model.sentence import Sentence

_USUAL_COUNT, _USUAL_LISTING = 10, 100


def _lengths(ctx: click.Context, param: click.Parameter, text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (match := re.fullmatch(r"(\d{1,9})(?:(?:-|\.\.|:)(\d{1,9}))?", text.strip())):
        raise click.BadParameter("Give a number of tokens, like 12, or a range, like 5-12.")
    return int(match[1]), int(match[2] or match[1])


@click.command()
@click.option(
    "-n", "--number", "count", type=click.IntRange(min=0), metavar="N", help="How many sentences.  [default: 10]"
)
@click.option("--length", callback=_lengths, metavar="N[-M]", help="Exactly so many tokens, or from N to M.")
@click.option(
    "--by",
    type=click.Choice(["probability", "variety", "uniform"]),
    help="How to draw.  [default: probability if the grammar has probabilities, or else variety]",
)
@click.option("--distinct", is_flag=True, help="Never repeat a sentence.")
@click.option("--all", "listing", is_flag=True, help="Every sentence, shortest first, up to -n or --length.")
@click.option(
    "--near-misses", "misses", is_flag=True, help="Strings that the grammar rejects, each close to a sentence."
)
@seed_option
@output_option("Write to this file.")
@json_option
@grammar_argument()
def generate(
    grammar: "Grammar[Any]",
    count: int | None,
    length: tuple[int, int] | None,
    by: Any,
    distinct: bool,
    listing: bool,
    misses: bool,
    seed: int,
    output: str | None,
    as_json: bool,
) -> None:
    """Print sentences of a grammar, one a line. The empty sentence is ε."""
    import itertools
    import sys

    from meta.cli.output import note, printing_to
    from meta.grammar.analysis.generation import random_sentences

    if listing and (misses or by):
        raise click.UsageError("--all goes with neither --near-misses nor --by.")
    wanted = _USUAL_COUNT if count is None else count
    sentences: Iterable[Sentence]
    if listing:
        sentences = _listed(grammar, count, length)
    elif misses:
        from meta.grammar.analysis.misses import near_misses

        sentences = near_misses(grammar, wanted, seed, length=length, by=by or "variety")
    else:
        sentences = itertools.islice(random_sentences(grammar, seed, length=length, by=by, distinct=distinct), wanted)
    made = itertools.count()
    lines = _lines((sentence for sentence, _ in zip(sentences, made, strict=False)), as_json)
    with printing_to(output):
        sys.stdout.writelines(lines)
    if (total := next(made)) < wanted and not listing:
        note(f"Only {total} {'near misses' if misses else 'distinct sentences'} were found.")


def _listed(grammar: "Grammar[Any]", count: int | None, length: tuple[int, int] | None) -> Iterator["Sentence"]:
    import itertools
    import math

    from meta.cli.output import note
    from meta.grammar.analysis.generation import no_sentence
    from meta.grammar.analysis.listing import all_sentences
    from meta.grammar.analysis.outline import Outline

    endless = not grammar.is_context_free or grammar.derived(Outline).longest() == math.inf
    if count is None and length is None and endless:
        note(f"Listing the first {_USUAL_LISTING} sentences. Choose another end with -n or --length.")
        count = _USUAL_LISTING
    sentences = all_sentences(grammar, length[1], length[0]) if length else all_sentences(grammar)
    if (first := next(sentences, None)) is None:
        raise no_sentence(length and range(length[0], length[1] + 1))
    return itertools.islice(itertools.chain([first], sentences), count)


def _lines(sentences: Iterable["Sentence"], as_json: bool) -> Iterator[str]:
    import json

    from meta.cli.output import note

    told = False
    for sentence in sentences:
        if as_json:
            yield json.dumps({"text": sentence.text, "tokens": sentence}, ensure_ascii=False) + "\n"
            continue
        if "\n" in sentence.text and not told:
            note("Some sentences have several lines. Use --json to tell them apart.")
            told = True
        yield (sentence.text or "ε") + "\n"
