"""Options that mean the same in every command, and options made from a strategy's fields."""

import contextlib
import functools
import itertools
import json
import os
import types
import typing
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import click

from meta.core.errors import MetaError
from meta.core.registry import Registry

if typing.TYPE_CHECKING:
    from meta.core.strategy import Strategy

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON Lines.")
seed_option = click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="The same seed gives the same result."
)
jobs_option = click.option("--jobs", type=click.IntRange(min=1), metavar="N", help="Cores to use.  [default: all]")
encoding_option = click.option("--encoding", metavar="NAME", help="Encoding of the input.  [default: UTF-8]")
separator_option = click.option(
    "--separator",
    type=click.Choice(["tab", "semicolon", "comma"]),
    help="What parts the cells of a table.  [default: told from the content]",
)
sample_format_option = click.option(
    "--format",
    type=click.Choice(["sentences", "labelled"]),
    help="The form of the examples.  [default: told from the content]",
)
time_limit_option = click.option(
    "--time-limit",
    type=click.FloatRange(min=0, min_open=True),
    metavar="SECONDS",
    help="Stop then, and keep the best so far.  [default: 60, or 300 with an oracle]",
)


def output_option(
    help: str,
    required: bool = False,
    flag: str = "--output",
    in_place: bool = False,
    extensions: Collection[str] = (),
    any_name: bool = False,
    or_folder: bool = False,
) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`-o FILE`, or another `flag` that names a file to write. What would keep it from being written shows at once.

    Unless `in_place`, it must not be one of the inputs. Its name must end in one of the `extensions` or, with
    `any_name`, in none of another well-known format. Without them the flag tells: `--html`, `--csv`, `--plot`, or text.
    """

    def checking(ctx: click.Context, param: click.Parameter, path: str | None) -> str | None:
        if path is not None and not (or_folder and names_folder(path)):
            from meta.core.saving import PAGES, PICTURES, TABLES, TEXT_FORMATS, check_extension, check_writable

            usual = extensions or {"html": PAGES, "csv": (*TABLES, ".txt"), "plot": PICTURES}.get(flag.split("-")[2])
            check_extension(path, usual or TEXT_FORMATS, any_name or not usual)
            check_writable(path)
            _claim(ctx, path, in_place)
        return path

    def decorate(command: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(command)
        def guarded(**given: Any) -> Any:
            _spare_inputs(click.get_current_context(), flag.removeprefix("--").replace("-", "_"))
            return command(**given)

        flags = ("-o", flag) if flag == "--output" else (flag,)
        option = click.option(*flags, metavar="FILE", callback=checking, required=required, help=help)
        return option(command if in_place else guarded)

    return decorate


def names_folder(path: str) -> bool:
    """Whether it is a folder, or ends as one that is yet to be made does."""
    return path.endswith(("/", os.sep)) or Path(path).is_dir()


def _claim(ctx: click.Context, path: str, in_place: bool) -> None:
    """From now on no other output may go there, and nothing may read it, by whatever way it is named."""
    from meta.core.files import outputs_to_come

    claimed = ctx.meta.setdefault("outputs", set())
    if (target := os.path.realpath(path)) in claimed and target != os.devnull:
        raise MetaError(f"two outputs would go to {path}", "Give each a path of its own.")
    claimed.add(target)
    if not in_place and path != "-" and Path(path).is_file():
        outputs_to_come.add(path)
        ctx.find_root().call_on_close(outputs_to_come.clear)


def _spare_inputs(ctx: click.Context, name: str) -> None:
    """Refuse before any work, as far as the command line shows the inputs. Other processes may be those to read."""
    from meta.core.files import OutputIsInputError, file_and_sheet, outputs_to_come, walk

    if (output := ctx.params[name]) not in outputs_to_come:
        return
    is_revised = False
    for param in ctx.command.params:
        for path in _paths_given(ctx, param) if param.name != name else ():
            with contextlib.suppress(OSError, ValueError):  # not every argument is a file
                if Path(output).samefile(file_and_sheet(path)[0]):
                    if not {"--extend", "--grammar"} & set(param.opts):
                        raise OutputIsInputError(output)
                    is_revised = True
                elif Path(path).resolve() in Path(output).resolve().parents:
                    list(walk(Path(path)))  # which refuses it, unless it is an earlier output
    if is_revised:
        outputs_to_come.remove(output)


def _paths_given(ctx: click.Context, param: click.Parameter) -> list[str]:
    given = ctx.params.get(param.name or "")
    texts = [text for text in (given if isinstance(given, tuple) else [given]) if text and isinstance(text, str)]
    if param.metavar == "COMMAND":
        return [word.strip("'\"") for text in texts for word in text.split() if word.strip("./'\"")]
    return texts if isinstance(param, click.Argument) or param.metavar in ("FILE", "GRAMMAR") else []


class StrategyCommand(click.Command):
    """A command with `--strategy NAME`, and with an option for each field of the strategy named.

    `@click.command(cls=StrategyCommand, kind="learners")` passes its function the finished `strategy`.
    """

    def __init__(self, *arguments: Any, kind: str, default: str = "auto", **named: Any) -> None:
        super().__init__(*arguments, **named)
        self._registry: Registry[Any] = Registry(kind)
        self._default = default
        description = f"One of the {kind} that `meta plugins` lists. With --help, shows its options too."
        self.params.append(click.Option(["--strategy"], default=default, metavar="NAME", help=description))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        words = [part for word in args for part in (word.split("=", 1) if word.startswith("--strategy=") else [word])]
        chosen = [value for word, value in itertools.pairwise(words) if word == "--strategy"]
        strategy = self._registry.load(chosen[-1].partition(":")[0] if chosen else self._default)
        taken = {flag for param in self.params for flag in param.opts}
        ctx.meta[__name__] = [field_option(strategy, name, taken) for name in strategy.model_fields]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(__name__, ())]

    def invoke(self, ctx: click.Context) -> Any:
        given = {option.name.removeprefix("setting_"): ctx.params.pop(option.name) for option in ctx.meta[__name__]}
        settings = {name: value for name, value in given.items() if value not in (None, ())}
        ctx.params["strategy"] = self._registry.get(ctx.params["strategy"], **settings)
        return super().invoke(ctx)


class _SettingOption(click.Option):
    """Its help is read from the strategy's source, and so only when it is shown."""

    def __init__(self, flags: list[str], describe: Callable[[], str], **named: Any) -> None:
        super().__init__(flags, show_default=False, **named)
        self._describe = describe

    def get_help_record(self, ctx: click.Context) -> tuple[str, str] | None:
        self.help = self._describe()
        return super().get_help_record(ctx)


def field_option(strategy: "type[Strategy]", name: str, taken: set[str]) -> click.Option:
    """An option that hands its text to pydantic, which converts and checks it."""
    field = strategy.model_fields[name]
    flag = name.replace("_", "-")
    if f"--{flag}" in taken:
        flag = f"strategy-{flag}"
    kind: Any = field.annotation
    if typing.get_origin(kind) in (typing.Union, types.UnionType):
        kinds = [member for member in typing.get_args(kind) if member is not type(None)]
        kind = kinds[0] if len(kinds) == 1 else kind
    shown = field.get_default(call_default_factory=True)
    default = "" if field.is_required() or shown is None else f"  [default: {shown}]"
    common: dict[str, Any] = {"describe": lambda: strategy.help_for(name) + default, "default": None}
    if kind is bool:
        return _SettingOption([f"--{flag}/--no-{flag}", f"setting_{name}"], **common)
    origin = typing.get_origin(kind)
    if origin is typing.Literal and all(isinstance(choice, str) for choice in typing.get_args(kind)):
        common["type"] = click.Choice(typing.get_args(kind))
    elif origin in (tuple, list, set, frozenset):
        common["multiple"] = True
    elif origin is dict:
        common |= {"type": json.loads, "metavar": "JSON"}
    elif kind in (int, float):
        common["type"] = kind
    return _SettingOption([f"--{flag}", f"setting_{name}"], **common)
