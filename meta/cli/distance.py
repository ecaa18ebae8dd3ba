import functools
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from meta.cli.options import StrategyCommand, encoding_option, jobs_option, json_option

if TYPE_CHECKING:
    from meta.core.distance import EditDistanceCalculator

words_option = click.option(
    "--words", "by_word", is_flag=True, help="Compare texts word by word, not letter by letter."
)


@click.group()
def distance() -> None:
    """Measure how far words are apart, and what turns one into another."""


@distance.command(cls=StrategyCommand, kind="distances", default="levenshtein")
@click.argument("source")
@click.argument("target")
@click.option("--matrix", is_flag=True, help="Print the distances between all their prefixes instead.")
@words_option
@json_option
def between(
    source: str, target: str, strategy: "EditDistanceCalculator", matrix: bool, by_word: bool, as_json: bool
) -> None:
    """Print the distance of two words, their alignment and their transformation string."""
    from meta.cli.output import print_json, print_table
    from meta.core.distance import LetterCostDistance, bigram_overlap, longest_common_subsequence
    from meta.core.errors import MetaError
    from meta.core.transformation import Transformation

    pair = _units([source, target], by_word)
    if matrix:
        if not isinstance(strategy, LetterCostDistance):
            raise MetaError("this distance has no matrix", "Use --strategy levenshtein or phonetic.")
        down, across = (["*", *strategy.split(text)] for text in pair)
        _print_matrix(down, across, strategy.matrix(*pair).tolist(), as_json)
        return
    facts: dict[str, object] = {"distance": strategy.distance(*pair)}
    if isinstance(strategy, LetterCostDistance):
        steps = strategy.alignment(*pair)
        shown = (old if old == new else f"{old or '-'}/{new or '-'}" for old, new in steps)
        facts["alignment"] = steps if as_json else " ".join(shown)
    if not by_word:
        facts["transformation"] = str(Transformation.between(source, target))
    facts["common subsequence"] = longest_common_subsequence(*pair)
    facts["bigram overlap"] = bigram_overlap(*pair)
    if as_json:
        print_json(facts)
    else:
        print_table(["pair", f"{source} {target}"], [(name, _text(value)) for name, value in facts.items()])


@distance.command("all", cls=StrategyCommand, kind="distances", default="levenshtein")
@click.argument("file")
@words_option
@encoding_option
@jobs_option
@json_option
def all_pairs(
    file: str, strategy: "EditDistanceCalculator", by_word: bool, encoding: str | None, jobs: int | None, as_json: bool
) -> None:
    """Print the distances between all the words of FILE, which has one a line."""
    words = _read_words(file, encoding)
    _print_matrix(words, words, strategy.all_pairs(_units(words, by_word), jobs=jobs).tolist(), as_json)


@distance.command(cls=StrategyCommand, kind="distances", default="levenshtein")
@click.argument("file")
@click.argument("words", nargs=-1)
@click.option(
    "-n", "--number", "count", type=click.IntRange(min=1), default=1, metavar="N", help="How many for each word."
)
@encoding_option
@jobs_option
@json_option
def nearest(
    file: str,
    words: tuple[str, ...],
    strategy: "EditDistanceCalculator",
    count: int,
    encoding: str | None,
    jobs: int | None,
    as_json: bool,
) -> None:
    """Find the words of FILE nearest to WORDS, or to the lines of standard input."""
    from meta.cli.output import print_table

    choices, queries = _read_words(file, encoding), words or _read_words("-", encoding)
    found = strategy.nearest_many(queries, choices, count, jobs)
    rows = [(query, *hit) for query, hits in zip(queries, found, strict=True) for hit in hits]
    print_table(["word", "nearest", "distance"], rows, as_json)


@distance.command()
@click.argument("wordnet")
@click.argument("first")
@click.argument("second")
@click.option("--part-of-speech", type=click.Choice(["noun", "verb"]), help="Only such senses.  [default: both]")
@json_option
def wordnet(wordnet: str, first: str, second: str, part_of_speech: str | None, as_json: bool) -> None:
    """Print how alike two words are in meaning, by their closest senses in the folder WORDNET."""
    from meta.cli.output import print_table
    from meta.text.wordnet import Relatedness, WordNet

    print_table(Relatedness._fields, WordNet(wordnet).similarity(first, second, part_of_speech), as_json)


@distance.command()
@click.argument("transformation")
@click.argument("words", nargs=-1, required=True)
def apply(transformation: str, words: tuple[str, ...]) -> None:
    """Apply a transformation string such as '*(a/á)(-/t)'. The status is 1 if it does not fit a word."""
    from meta.cli.output import note
    from meta.core.transformation import Transformation

    results = list(map(Transformation.parse(transformation).apply, words))
    for word, result in zip(words, results, strict=True):
        print(result or "")
        if result is None:
            note(f"{transformation} does not fit {word}")
    if None in results:
        raise SystemExit(1)


def _units(texts: list[str], by_word: bool) -> Sequence[Sequence[str]]:
    return [text.split() for text in texts] if by_word else texts


def _read_words(file: str, encoding: str | None) -> list[str]:
    from meta.core.errors import InputError
    from meta.core.files import read_lines

    if words := [line.strip() for line in read_lines(file, encoding) if line.strip()]:
        return words
    raise InputError(file, None, "there are no words", "Write one a line.")


def _text(value: object) -> str:
    return f"{value:g}" if isinstance(value, float) else str(value)


def _print_matrix(down: list[str], across: list[str], rows: list[list[float]], as_json: bool) -> None:
    from meta.cli.output import print_json, print_table

    if as_json:
        for name, row in zip(down, rows, strict=True):
            print_json({"from": name, "distances": row})
    else:
        shown = functools.cache(_text)
        print_table(["", *across], [[name, *map(shown, row)] for name, row in zip(down, rows, strict=True)])
