"""`meta parse`: trees, counts and probabilities of sentences, or a filter for lines."""

import itertools
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meta.cli.grammar_argument import grammar_argument
from meta.cli.options import StrategyCommand, jobs_option, json_option, output_option

if TYPE_CHECKING:
    from meta.cli.answers import Input
    from meta.grammar.model.grammar import Grammar
    from meta.grammar.model.parser import ParseStrategy

NO, UNDECIDED = 1, 3
_LINES_TO_JUDGE_BY = 20
_LINES_A_BATCH, _FILES_A_BATCH = 16_384, 64
_RULES_WORTH_THREADS = 5000
"""With a smaller grammar most of the time goes to Python, which threads only slow down."""


@click.command(cls=StrategyCommand, kind="parsers")
@grammar_argument(then="files")
@click.option("--whole", is_flag=True, help="Each FILE is one sentence, and so is each file in a folder.")
@click.option("-s", "--sentence", "sentences", multiple=True, metavar="TEXT", help="Parse this instead of a file.")
@click.option("--accepted", is_flag=True, help="Only print the lines that are accepted, as grep does.")
@click.option("-v", "--rejected", is_flag=True, help="Only print the lines that are rejected.")
@click.option("--count", is_flag=True, help="Give the exact number of trees.")
@click.option("--probability", is_flag=True, help="Give the probability of the sentence and of each tree.")
@click.option("-k", "--best", type=click.IntRange(min=0), default=1, metavar="K", help="Give the K best trees.")
@click.option("--all", "every_tree", is_flag=True, help="Give every tree.")
@click.option("--trace", is_flag=True, help="Show the steps of top-down, bottom-up or search.")
@click.option("--table", is_flag=True, help="Show the CYK table.")
@click.option("--draw", type=click.Choice(["text", "tex", "svg", "html"]), help="Draw the trees, or the table.")
@output_option(
    "Write here. A name that ends in .svg, .tex or .html implies --draw, and .json or .jsonl implies --json.",
    extensions=(".txt", ".svg", ".tex", ".html", ".json", ".jsonl"),
    any_name=True,
)
@json_option
@jobs_option
def parse(
    grammar: "Grammar[Any]",
    files: tuple[str, ...],
    whole: bool,
    encoding: str | None,
    strategy: "ParseStrategy",
    sentences: tuple[str, ...],
    accepted: bool,
    rejected: bool,
    output: str | None,
    jobs: int | None,
    **wanted: Any,
) -> None:
    """Parse each line of FILE, or of standard input, and print its tree or why it is rejected.

    Blank lines are skipped, and ε alone is the empty sentence. With --whole, the filters print the names of files, and
    -k 0 prints verdicts without trees. Exit status: 0 if all are accepted, 1 if one is rejected, 3 if one is
    undecided. As a filter: 0 if a line was printed, otherwise 1.
    """
    from meta.cli.answers import Questions
    from meta.cli.output import note, printing_to
    from meta.core.errors import InputError
    from meta.core.files import extension, read_lines

    file = files[0] if files else None
    if not whole and (files[1:] or (file and Path(file).is_dir())):
        raise click.UsageError("Give one FILE of lines, or --whole for files and folders. To name an output, use -o.")
    if sentences and file:
        raise click.UsageError("Give a FILE or --sentence, not both.")
    if accepted and rejected:
        raise click.UsageError("Give --accepted or --rejected, not both.")
    if output and not wanted["draw"] and extension(output) in (".svg", ".tex", ".html"):
        wanted["draw"] = extension(output)[1:]
    filtering = accepted or rejected
    if output and extension(output) in (".json", ".jsonl") and not filtering:
        wanted["as_json"] = True
    questions = Questions(**wanted)
    if filtering and questions != Questions():
        raise click.UsageError("A filter prints only the lines. Leave out the options that ask for more.")
    questions.check(grammar)
    grammar.accepts_many([], strategy)  # A parser that cannot serve says so before any input is awaited.
    if whole and not sentences:
        lines, size = _files(files or ["-"], encoding), _FILES_A_BATCH
    else:
        given = _given(sentences) if sentences else _lines(read_lines(file or "-", encoding))
        lines, size = _abbadingo_tests(given, grammar) if file else given, _LINES_A_BATCH
    typed = not sentences and not whole and file in (None, "-") and sys.stdin.isatty()
    if typed:
        click.echo("Type a sentence on each line; Ctrl-D ends.", err=True)
    elif not filtering:
        first = next(lines, None)
        if first is None:
            raise InputError(file or "-", None, "there are no sentences in it", "Write one on each line.")
        lines = itertools.chain([first], lines)
    with printing_to(output):
        if filtering:
            status = _filter(grammar, strategy, lines, accepted, 1 if typed else size, jobs)
        else:
            threads = jobs if len(grammar.rules) >= _RULES_WORTH_THREADS and not typed else 1
            verdicts = questions.print_answers(grammar, strategy, lines, threads)
            status = UNDECIDED if None in verdicts else NO if False in verdicts else 0
    if status == NO and file and not whole and not filtering and _is_for_files(grammar):
        note("Each line was parsed on its own. To parse the file as one text, give --whole.")
    sys.exit(status)


def _is_for_files(grammar: "Grammar[Any]") -> bool:
    """Whether its tokeniser is that of a language of programs or data."""
    from meta.core.program_tokenizer import ProgramTokenizer
    from meta.grammar.lexing.text_tokenizer import TextTokenizer

    return isinstance(grammar.tokenizer, ProgramTokenizer | TextTokenizer)


def _lines(texts: Iterable[str]) -> Iterator["Input"]:
    from meta.cli.answers import Input

    for number, text in enumerate(texts, 1):
        if bare := text.strip():
            yield Input(number, text, "" if bare == "ε" else text)


def _abbadingo_tests(lines: Iterator["Input"], grammar: "Grammar[Any]") -> Iterator["Input"]:
    """Of Abbadingo's lines `LABEL LENGTH tokens`, below their count or labelled -1, the tokens are the sentence."""
    from meta.grammar.model.sample_files import abbadingo_tokens

    top = list(itertools.islice(lines, 1))
    is_counted = bool(top and re.fullmatch(r"\s*[1-9]\d*\s+[1-9]\d*\s*", top[0].shown))
    if is_counted or (top and top[0].shown.startswith("-1 ")):
        top += itertools.islice(lines, _LINES_TO_JUDGE_BY)
        body = top[is_counted:]
        if body and all(abbadingo_tokens(line.shown) is not None for line in body):
            for line in itertools.chain(body, lines):
                tokens = abbadingo_tokens(line.shown)
                yield line if tokens is None else line._replace(sentence=grammar.tokenizer.join(tokens))
            return
    yield from itertools.chain(top, lines)


def _given(texts: Iterable[str]) -> Iterator["Input"]:
    from meta.cli.answers import Input

    return (Input(number, text or "ε", "" if text.strip() == "ε" else text) for number, text in enumerate(texts, 1))


def _files(paths: Iterable[str], encoding: str | None) -> Iterator["Input"]:
    """Each exactly as it is, with its own line ends."""
    from meta.cli.answers import Input
    from meta.core.errors import InputError
    from meta.core.files import files_in, read_text

    for path in paths:
        files = list(map(str, files_in(path))) if Path(path).is_dir() else [path]
        if not files:
            raise InputError(path, None, "there are no files in it", "Name files, or a folder that has some.")
        yield from (Input(file, file, read_text(file, encoding, exact=True)) for file in files)


def _filter(
    grammar: "Grammar[Any]",
    strategy: "ParseStrategy",
    lines: Iterator["Input"],
    kept: bool,
    size: int,
    jobs: int | None,
) -> int:
    from meta.core.errors import UndecidedError

    def decided(batch: list["Input"]) -> list[bool | None]:
        try:
            return list(grammar.accepts_many([line.sentence for line in batch], strategy, jobs))
        except UndecidedError as error:
            if len(batch) > 1:
                return [verdict for line in batch for verdict in decided([line])]
            click.echo(f"{'line ' * isinstance(batch[0].place, int)}{batch[0].place}: {error}", err=True)
            return [None]

    seen: set[bool | None] = set()
    while batch := list(itertools.islice(lines, size if grammar.is_context_free else 1)):
        verdicts = decided(batch)
        seen.update(verdicts)
        sys.stdout.write(
            "".join([f"{line.shown}\n" for line, said in zip(batch, verdicts, strict=True) if said is kept])
        )
    return UNDECIDED if None in seen else 0 if kept in seen else NO
