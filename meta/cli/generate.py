import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

import click

from meta.cli.grammar_argument import grammar_argument
from meta.cli.options import jobs_option, json_option, names_folder, output_option, seed_option
from meta.cli.oracle_options import oracle_options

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
@oracle_options
@seed_option
@output_option(
    "Write to this file or, if the name ends in /, a file for each text into this folder.",
    extensions=(".txt", ".csv", ".tsv", ".json", ".jsonl"),
    any_name=True,
    or_folder=True,
)
@click.option("--suffix", default=".txt", metavar=".EXT", help="How the names of the files in a folder end.")
@jobs_option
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
    oracle: Callable[[str], bool] | None,
    oracle_timeout: float,
    seed: int,
    output: str | None,
    suffix: str,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Print sentences of a grammar, one a line. The empty sentence is ε. With an oracle, only the valid ones."""
    import itertools

    from meta.cli.output import note
    from meta.grammar.analysis.generation import random_sentences

    if listing and (misses or by):
        raise click.UsageError("--all goes with neither --near-misses nor --by.")
    if not re.fullmatch(r"[\w.+-]*", suffix):
        raise click.UsageError("--suffix takes an ending such as .lua.")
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
    sentences = (sentence for sentence, _ in zip(sentences, made, strict=False))
    _write(_valid(list(sentences), oracle, oracle_timeout, jobs) if oracle else sentences, output, suffix, as_json)
    if (total := next(made)) < wanted and not listing:
        note(f"Only {total} {'near misses' if misses else 'distinct sentences'} were found.")


def _valid(
    sentences: list["Sentence"], oracle: Callable[[str], bool], timeout: float, jobs: int | None
) -> list["Sentence"]:
    from meta.cli.output import note
    from meta.core.jobs import job_count
    from meta.grammar.learning.oracle.membership import MembershipOracle
    from meta.grammar.model.run import OutOfQuestions, Run

    ask = MembershipOracle(Run(oracle=oracle, jobs=job_count(jobs), oracle_timeout=timeout))
    verdicts: list[bool] = []
    try:
        ask.supervise(lambda: verdicts.extend(ask.each(map(str, sentences))))
    except OutOfQuestions:
        note(f"The oracle stopped answering, so {len(sentences) - len(verdicts):,} texts are left out.")
    for remark in ask.notes():
        note(remark)
    kept, tried = sum(verdicts), len(verdicts)
    note(f"The oracle accepts {kept:,} of {tried:,} texts ({kept / max(tried, 1):.1%}).")
    return [sentence for sentence, valid in zip(sentences, verdicts, strict=False) if valid]


def _write(sentences: Iterable["Sentence"], output: str | None, suffix: str, as_json: bool) -> None:
    import sys

    from meta.cli.output import note, printing_to
    from meta.core.files import extension
    from meta.core.saving import TABLES

    if output and names_folder(output):
        if as_json:
            raise click.UsageError("--json writes one file, not a folder.")
        from meta.grammar.analysis.corpus import save_texts

        count = save_texts(map(str, sentences), output, suffix)
        note(f"Wrote {count:,} {'file' if count == 1 else 'files'} to {output}")
    elif output and extension(output) in TABLES and not as_json:
        from meta.core.tables import save_table

        save_table(output, ["sentence"], ([sentence.text or "ε"] for sentence in sentences))
    else:
        with printing_to(output):
            sys.stdout.writelines(_lines(sentences, as_json or extension(output or "") in (".json", ".jsonl")))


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
            note("Some sentences have several lines. Use --json or -o FOLDER/ to tell them apart.")
            told = True
        yield (sentence.text or "ε") + "\n"
