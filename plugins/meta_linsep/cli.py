from typing import TYPE_CHECKING

import click

from meta.cli.options import encoding_option, json_option, output_option, separator_option

if TYPE_CHECKING:
    from meta_linsep.separation import Separation


@click.command()
@click.argument("table")
@click.option("--label-column", "label", metavar="COLUMN", help="Its heading or number.  [default: told]")
@click.option("--between", nargs=2, metavar="CLASS CLASS", help="Test these two only, and print the evidence.")
@click.option("--matrix", is_flag=True, help="Print the verdict on every pair.")
@output_option("Draw the matrix, as .svg, .png or .pdf.", flag="--plot")
@encoding_option
@separator_option
@json_option
def linsep(
    table: str,
    label: str | None,
    between: tuple[str, str] | None,
    matrix: bool,
    plot: str | None,
    encoding: str | None,
    separator: str | None,
    as_json: bool,
) -> None:
    """Test whether the classes in a table of numbers are linearly separable.

    The status is 0 if every pair is, 1 if one is not, and 3 if the solver could not tell.
    """
    from meta.cli.output import note, print_table, progress
    from meta.core.reports import save_figure
    from meta_linsep import ClassSeparability, read_points

    with progress("Testing"):
        result = ClassSeparability(*read_points(table, label, encoding, separator))
        if plot:
            save_figure(result.picture(), plot)
        if between or (len(result.classes) == 2 and not matrix):
            first, second = between or map(str, result.classes)
            separation = result.between(first, second)
            _print_evidence(first, second, separation, as_json)
            raise SystemExit(0 if separation else 1)
        verdicts, alone = result.matrix.tolist(), [] if matrix else result.against_rest
    names = list(map(str, result.classes))
    shown = {True: True, False: False} if as_json else {True: "yes", False: "no"}
    if matrix:
        rows = [[name, *map(shown.get, row)] for name, row in zip(names, verdicts, strict=True)]
        print_table(["", *names], rows, as_json)
    else:
        facts = zip(names, result.sizes, map(sum, verdicts), map(shown.get, alone), strict=True)
        print_table(["class", "points", "separable from", "separable from the rest"], facts, as_json)
    note(f"{result.inseparable_pairs} of {result.pairs} pairs are not separable ({result.ratio:.4%}).")
    raise SystemExit(1 if result.inseparable_pairs else 0)


def _print_evidence(first: str, second: str, separation: "Separation", as_json: bool) -> None:
    from meta.cli.output import print_json

    evidence = {"normal": separation.normal, "point": separation.point}
    facts = {name: vector.tolist() for name, vector in evidence.items() if vector is not None}
    if as_json:
        offset = {"offset": separation.offset} if separation else {}
        print_json({"classes": [first, second], "separable": bool(separation), **facts, **offset})
    elif separation:
        print(f"separable: x · normal + offset is positive for {first} and negative for {second}")
        print(f"normal: {facts['normal']}\noffset: {separation.offset}")
    else:
        print(f"not separable: this point lies in the convex hulls of {first} and {second}\npoint: {facts['point']}")
