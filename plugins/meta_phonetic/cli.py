import functools
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import encoding_option, json_option, output_option

if TYPE_CHECKING:
    from meta_phonetic.alphabet import Alphabet

plot_option = output_option("Draw it too, as .svg, .png or .pdf.", flag="--plot")


def _numbers(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> dict[str, float]:
    try:
        return {name.strip(): float(number) for name, number in (text.split("=") for text in given)}
    except ValueError:
        raise click.BadParameter("write a name, = and a number.") from None


def with_alphabet(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--language", default="hu", metavar="CODE|FILE", help="hu, mk, or a language file.")
    @click.option("--value", multiple=True, callback=_numbers, metavar="CATEGORY=N", help="Such as nasal=2.5.")
    @click.option("--weight", multiple=True, callback=_numbers, metavar="FEATURE=N", help="Such as place=2.")
    @click.option("--normalize/--no-normalize", default=None, help="Scale each feature to a deviation of 1.")
    @functools.wraps(command)
    def run(
        language: str, value: dict[str, float], weight: dict[str, float], normalize: bool | None, **rest: Any
    ) -> None:
        from meta_phonetic.alphabet import Alphabet

        command(alphabet=Alphabet.find(language).adjusted(value, weight, normalize), **rest)

    return run


@click.group()
def phonetic() -> None:
    """Order letters by how they sound, and encode words with them."""


@phonetic.command("alphabet")
@with_alphabet
@click.option("--dimensions", type=click.IntRange(min=1), default=1, help="How many principal components.")
@plot_option
@json_option
def show_alphabet(alphabet: "Alphabet", dimensions: int, plot: str | None, as_json: bool) -> None:
    """Print the letters in the order of the phonetic alphabet."""
    from meta.core.reports import save_figure
    from meta_phonetic.charts import alphabet_chart

    rows = zip(alphabet.letters, alphabet.coordinates(dimensions).tolist(), strict=True)
    if plot:
        save_figure(alphabet_chart(alphabet, dimensions), plot)
    header = ["letter", "value", *(f"value {number}" for number in range(2, dimensions + 1))]
    _print_numbers(header, sorted(rows, key=lambda row: round(row[1][0], 9)), as_json)


@phonetic.command()
@with_alphabet
@click.option("--dimensions", type=click.IntRange(min=1), help="Measure in principal components, not in features.")
@plot_option
@json_option
def distances(alphabet: "Alphabet", dimensions: int | None, plot: str | None, as_json: bool) -> None:
    """Print the distances between the letters."""
    from meta.core.reports import save_figure
    from meta_phonetic.charts import distance_chart

    rows = zip(alphabet.letters, alphabet.distance_matrix(dimensions).tolist(), strict=True)
    if plot:
        save_figure(distance_chart(alphabet, dimensions), plot)
    _print_numbers(["letter", *alphabet.letters], rows, as_json)


@phonetic.command()
@click.argument("words", nargs=-1)
@with_alphabet
@click.option("--letters", type=click.Choice(["code-point", "alphabetical", "phonetic"]), default="phonetic")
@click.option("--adjust", type=click.Choice(["left", "right"]), default="left", help="The side that words keep to.")
@click.option("--length", type=click.IntRange(min=1), help="Letters in a row.  [default: the longest word's]")
@click.option("--dimensions", type=click.IntRange(min=1), default=1, help="Phonetic coordinates for each letter.")
@click.option("--keep-unknown", is_flag=True, help="Number letters outside the alphabet after its last.")
@encoding_option
@json_option
def encode(
    alphabet: "Alphabet", words: Sequence[str], length: int | None, encoding: str | None, as_json: bool, **settings: Any
) -> None:
    """Print WORDS, or the lines of standard input, as vectors."""
    from meta.core.files import read_lines
    from meta_phonetic.encoding import WordEncoding

    words = words or [line.strip() for line in read_lines("-", encoding) if line.strip()]
    vectors = WordEncoding(language=alphabet, **settings).encode(words, length)
    header = ["word", *map(str, range(1, vectors.shape[1] + 1))]
    _print_numbers(header, zip(words, vectors.tolist(), strict=True), as_json)


@phonetic.command()
@with_alphabet
@output_option("The HTML file to write.", required=True)
def page(alphabet: "Alphabet", output: str) -> None:
    """Write one self-contained page with the alphabet's chart and the distance matrix."""
    from meta_phonetic.charts import alphabet_page

    alphabet_page(alphabet).save(output)


@phonetic.command()
@click.argument("code", type=click.Choice(["hu", "mk"]), default="hu")
def language(code: str) -> None:
    """Print a built-in language file, to start your own from."""
    from importlib import resources

    print(resources.files("meta_phonetic").joinpath(f"languages/{code}.toml").read_text(encoding="utf-8"), end="")


def _print_numbers(header: Sequence[str], rows: Iterable[tuple[str, list[float]]], as_json: bool) -> None:
    """To four decimals, as in the thesis."""
    from meta.cli.output import print_table

    shown = functools.cache("{: .4f}".format)
    table = [[name, *(row if as_json else map(shown, row))] for name, row in rows]
    print_table(header, table, as_json)
