"""The options that name an oracle, for every command that can ask one."""

import functools
import importlib
import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from meta.core.errors import MetaError, excerpt

if TYPE_CHECKING:
    from meta.core.programs import ProgramOracle

Command = Callable[..., Any]

_JUNK = ")(\"]{'", "[\x01}", '*(<&"', "{ ] ="
_BUGS = TypeError, NameError, AttributeError, ImportError, OSError
"""These are no parser's verdict on a text."""


def oracle_options(command: Command) -> Command:
    """Pass the command `oracle`, which is a function of a text or None, and `oracle_timeout`."""

    @click.option("--oracle", metavar="COMMAND",
                  help="A program that exits with 0 if standard input, or the file {}, is valid.")  # fmt: skip
    @click.option("--oracle-function", metavar="MODULE:NAME",
                  help="A function that returns True for valid text, or a parser such as json:loads.")  # fmt: skip
    @click.option("--oracle-server", metavar="COMMAND",
                  help="A program that goes on reading a line with a length, then that many bytes, and answers each "
                       "with a line: valid or invalid.")  # fmt: skip
    @click.option("--oracle-timeout", type=click.FloatRange(0, min_open=True), default=10.0, metavar="SECONDS",
                  help="How long the oracle may take over one text.")  # fmt: skip
    @click.option("--oracle-failures", default="oracle-failures", metavar="FOLDER",
                  help="Where to keep the texts on which the oracle crashes or hangs.")  # fmt: skip
    @functools.wraps(command)
    def asking(
        oracle: str | None, oracle_function: str | None, oracle_server: str | None, oracle_failures: str, **options: Any
    ) -> Any:
        if sum(given is not None for given in (oracle, oracle_function, oracle_server)) > 1:
            raise click.UsageError("Give only one of --oracle, --oracle-function and --oracle-server.")
        if oracle is None and oracle_server is None:
            return command(oracle=None if oracle_function is None else _function(oracle_function), **options)
        from meta.core.programs import CommandOracle, ServerOracle

        program = ServerOracle(oracle_server or "") if oracle is None else CommandOracle(oracle)
        try:
            return command(oracle=program, **options)
        finally:
            _save_failures(program, Path(oracle_failures))

    return asking


def _function(spelt: str) -> Callable[[str], bool]:
    module, _, name = spelt.rpartition(":")
    if not (module and name):
        raise MetaError(f"expected MODULE:NAME, found {excerpt(spelt)}", "For is_valid in check.py: check:is_valid.")
    is_file = module.endswith(".py")
    sys.path.insert(0, str((Path(module).parent if is_file else Path()).resolve()))
    try:
        imported = importlib.import_module(Path(module).stem if is_file else module)
        if is_file and not Path(module).samefile(imported.__file__ or ""):
            raise ImportError(f"another module is named {imported.__name__}")
        function: Callable[[str], bool] = functools.reduce(getattr, name.split("."), imported)  # type: ignore[assignment]
    except (Exception, SystemExit) as error:
        problem = f"the oracle {spelt} cannot be loaded ({type(error).__name__}: {error})"
        raise MetaError(problem, "Name a module that is installed or in this folder, and a function in it.") from None
    if not callable(function):
        raise MetaError(
            f"the oracle {spelt} is not a function", "Name one that takes a text and returns True or False."
        )
    return _by_raising(function) if _is_parser(function) else function


def _is_parser(function: Callable[[str], object]) -> bool:
    """Whether it refuses junk by raising, as `json.loads` does, and never by its result."""
    has_raised = False
    for junk in _JUNK:
        try:
            if not function(junk):
                return False
        except (*_BUGS, SystemExit):
            return False  # the first real question will report it
        except Exception:
            has_raised = True
    return has_raised


def _by_raising(parse: Callable[[str], object]) -> Callable[[str], bool]:
    for category in SyntaxWarning, FutureWarning:  # about made-up texts, by the thousand
        warnings.simplefilter("ignore", category)

    def is_valid(text: str) -> bool:
        try:
            parse(text)
        except _BUGS:
            raise
        except Exception:
            return False
        return True

    return is_valid


def _save_failures(program: "ProgramOracle", folder: Path) -> None:
    import hashlib

    from meta.cli.output import note
    from meta.core.saving import save

    if not (failures := dict(program.failures)):
        return
    shortest = min(failures, key=len)
    note(f"The shortest text that the oracle failed on is {excerpt(shortest)} ({failures[shortest].detail}).")
    folder.mkdir(parents=True, exist_ok=True)
    for text, reply in failures.items():
        content = text.encode(errors="surrogatepass")
        save(folder / f"{reply.verdict}-{hashlib.sha256(content).hexdigest()[:12]}", content)
    note(f"Texts that it crashed or hung on: {len(failures):,}, kept in {folder}.")
