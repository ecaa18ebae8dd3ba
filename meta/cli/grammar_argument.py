"""How every command takes a grammar."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

from meta.cli.options import encoding_option

if TYPE_CHECKING:
    from meta.grammar.model.grammar import Grammar

Command = Callable[..., Any]

grammar_format_option = click.option(
    "--grammar-format", metavar="NAME", help="One of the formats that `meta plugins` lists.  [default: the extension]"
)
predicates_option = click.option(
    "--ignore-predicates", "lenient", is_flag=True, help="Read an ANTLR or yacc grammar as if its code decided nothing."
)
start_option = click.option("--start", metavar="NAME", help="The rule to start from.  [default: the grammar's own]")


def grammar_argument(then: str | None = None) -> Callable[[Command], Command]:
    """Gives a command the argument GRAMMAR, which may be several .gr files, and passes it the loaded `grammar`.

    With `then="file"` an optional FILE may follow, and the command also gets `file` (or None) and `encoding`. With
    `then="files"` any number may, and it gets them as a tuple.
    """

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def loading(
            paths: tuple[str, ...],
            grammar_format: str | None,
            start: str | None,
            lenient: bool,
            encoding: str | None,
            **options: Any,
        ) -> Any:
            from meta.core.files import extension

            count = max(1, len(list(itertools.takewhile(lambda path: extension(path) == ".gr", paths))))
            if then == "files":
                options |= {then: paths[count:], "encoding": encoding}
            elif extra := paths[count + bool(then) :]:
                hint = " To name an output file, use -o." * ("output" in options)
                raise click.UsageError(f"Got an unexpected extra argument ({extra[0]}).{hint}")
            elif then:
                options |= {then: paths[count] if paths[count:] else None, "encoding": encoding}
            return command(grammar=load_grammar(paths[:count], grammar_format, encoding, start, lenient), **options)

        metavar = "GRAMMAR [FILE]..." if then == "files" else f"GRAMMAR [{then.upper()}]" if then else "GRAMMAR"
        argument = click.argument("paths", nargs=-1, required=True, metavar=metavar)
        return argument(grammar_format_option(start_option(predicates_option(encoding_option(loading)))))

    return decorate


def check_format(output: str | None, format: str | None = None) -> None:
    """Whatever would keep a grammar from being saved must show before the work, not after it."""
    from meta.grammar.model.format import format_for
    from meta.grammar.model.grammar import Grammar

    if format or output not in (None, "-"):
        format_for(output or "", format).write(Grammar.from_text("S -> 'a'"))


def print_grammar(grammar: "Grammar[Any]") -> None:
    """For reading: probabilities have six digits, and a grammar that agrees is shown once, with its features."""
    from meta.grammar.formats.fcfg import FeatureFormat

    print(FeatureFormat(digits=6).write(grammar), end="", flush=True)


def load_grammar(
    paths: Sequence[str],
    format: str | None = None,
    encoding: str | None = None,
    start: str | None = None,
    lenient: bool = False,
) -> "Grammar[Any]":
    """The grammar in one file, or in several .gr files."""
    from meta.grammar.model.format import format_for, started_at

    if len(paths) > 1:
        from meta.grammar.formats.gr import load_gr

        return started_at(load_gr(paths, encoding), start)
    reader = format_for(paths[0], format)
    if lenient and "ignore_predicates" in type(reader).model_fields:
        reader = reader.model_copy(update={"ignore_predicates": True})
    return reader.load(paths[0], encoding, start)
