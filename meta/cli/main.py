"""The root command, which finds the others by entry point and turns errors into messages."""

import atexit
import contextlib
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator

import click

from meta.core.errors import MetaError
from meta.core.registry import Registry

commands: Registry[click.Command] = Registry("commands", click.Command)
INTERRUPTED = 130
PIPE_CLOSED = 141


class Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, _ in commands.working()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        command: click.Command = commands.load(cmd_name)
        return command

    def main(self, *arguments: object, **named: object) -> None:  # type: ignore[override]
        try:
            super().main(*arguments, **named)  # type: ignore[call-overload]
        except MetaError as error:
            from meta.cli.output import folded

            with contextlib.suppress(OSError):
                click.echo(folded(f"{'Error: ' * (error.exit_code == 2)}{error}"), err=True)
            sys.exit(error.exit_code)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _ending_cleanly(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> None:
        with _ending_cleanly(ctx):
            super().invoke(ctx)


@contextlib.contextmanager
def _ending_cleanly(ctx: click.Context) -> Iterator[None]:
    # click would end Ctrl-C and a closed pipe with status 1, which here means "no".
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        click.echo("\nInterrupted.", err=True)
        ctx.exit(INTERRUPTED)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        if isinstance(error, BrokenPipeError):
            ctx.exit(PIPE_CLOSED)
        raise MetaError(f"{error.filename or 'input or output failed'}: {error.strerror or error}") from None
    except MemoryError:
        raise MetaError("out of memory", "Try a smaller input, or fewer --jobs.") from None


@click.group(cls=Program, name="meta", context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="meta-grammar", message="META %(version)s")
def program() -> None:
    """Learn grammars and word inflection from examples, parse and generate with them, and mine text.

    \b
    Start with these three:
      meta learn examples.txt -o g.xml   Examples in, a grammar out
      meta parse g.xml new.txt           Which lines fit it, and how
      meta generate g.xml                What else it allows

    No examples at hand? `meta examples` lists some.

    Exit status: 0 yes, 1 no, 2 bad use or bad input, 3 undecided.
    """


class _Terminal(io.TextIOWrapper):
    """Shows the control characters in users' text, which a terminal would obey."""

    def write(self, text: str) -> int:
        from meta.core.reports import without_controls

        if not isinstance(text, str):  # click tries bytes, to tell what kind of stream this is
            return super().write(text)
        super().write(without_controls(text, spared="\t\n"))
        return len(text)


def main() -> None:
    # Libraries make many objects that live to the end. Searching them for garbage took up to a third of a short run.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:  # closed by whoever started the program
            setattr(sys, name, open(os.devnull, mode))  # noqa: PTH123, SIM115
    for name in "stdout", "stderr":
        if isinstance(stream := getattr(sys, name), io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
            if stream.isatty():
                setattr(sys, name, _Terminal(stream.buffer, "utf-8", "backslashreplace", line_buffering=True))
    logging.basicConfig(format="%(message)s")
    program(prog_name="meta")
