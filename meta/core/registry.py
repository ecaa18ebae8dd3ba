"""Finds strategies and commands by name. Built-in ones register as outsiders' do: by entry point."""

import functools
import inspect
import logging
import re
import typing
from collections.abc import Iterator
from importlib import metadata
from typing import Any, Generic, NamedTuple, TypeVar, cast

from meta.core.errors import MetaError

PREFIX = "meta."
_OWN_PACKAGE = "meta-grammar"
T = TypeVar("T")


@functools.cache
def _installed() -> dict[str, dict[str, metadata.EntryPoint]]:
    kinds: dict[str, dict[str, metadata.EntryPoint]] = {}
    for distribution in metadata.distributions():
        for entry in distribution.entry_points:
            if entry.group.startswith(PREFIX):
                named = kinds.setdefault(entry.group.removeprefix(PREFIX), {})
                _register(entry, named)
    return kinds


def _register(entry: metadata.EntryPoint, named: dict[str, metadata.EntryPoint]) -> None:
    """Installing a plugin must not change what a name means, so one whose name is taken is called PACKAGE.NAME."""
    rival = named.setdefault(entry.name, entry)
    if rival.value != entry.value:
        owner, other = sorted([rival, entry], key=lambda claim: (_package(claim) != _OWN_PACKAGE, _package(claim)))
        named[entry.name] = owner
        named[f"{_package(other)}.{entry.name}"] = other


def _package(entry: metadata.EntryPoint) -> str:
    return entry.dist.name if entry.dist else ""


@functools.cache
def _warn_of_namesakes(kind: str, name: str) -> None:
    for other, entry in _installed()[kind].items():
        if entry.name == name != other:
            message = "%s also has a %s named %r, but that name is taken. Ask for it as %s."
            logging.getLogger("meta").warning(message, _package(entry), kind.removesuffix("s"), name, other)


class Registry(Generic[T]):
    """The plugins of one kind: `Registry("learners", LearnStrategy)` reads the entry points `meta.learners`."""

    def __init__(self, kind: str, base: type[T] | Any = object) -> None:
        self.kind = kind
        self._base = base
        self._defaults: dict[str, T] = {}

    def names(self) -> list[str]:
        return sorted(_installed().get(self.kind, {}))

    def load(self, name: str) -> Any:
        """What the entry point refers to: a strategy's class, or a command."""
        noun = self.kind.removesuffix("s")
        if name not in self.names():
            raise MetaError(f"there is no {noun} named {name!r}", f"Choose from: {', '.join(self.names())}.")
        entry = _installed()[self.kind][name]
        _warn_of_namesakes(self.kind, name)
        try:
            loaded = entry.load()
            if not issubclass(loaded if isinstance(loaded, type) else type(loaded), self._base):
                raise TypeError(f"it is not a {self._base.__name__}")
            if inspect.isabstract(loaded):
                raise TypeError(f"it lacks {', '.join(sorted(loaded.__abstractmethods__))}")
        except Exception as error:
            raise MetaError(
                f"the {noun} {name!r} ({entry.value}) is broken: {type(error).__name__}: {error}",
                "Repair or uninstall the package that provides it.",
            ) from error
        return loaded

    def get(self, choice: str | T, /, **settings: Any) -> T:
        """A strategy, given itself, its name and settings, or both in one text: `NAME:SETTING=VALUE,...`."""
        if isinstance(choice, str):
            choice, _, spelt = choice.partition(":")
            if spelt:
                settings = _spelt_settings(spelt, self.load(choice).model_fields) | settings
            if settings:
                return cast(T, self.load(choice)(**settings))
            if choice not in self._defaults:
                self._defaults[choice] = self.load(choice)()
            return self._defaults[choice]
        if not isinstance(choice, self._base):
            raise MetaError(f"expected a name or an instance of {self._base.__name__}, not {choice!r}")
        if settings:
            raise MetaError(f"settings ({', '.join(settings)}) go with a name", "Give them to the instance instead.")
        return choice

    def working(self) -> Iterator[tuple[str, type[T]]]:
        """Every name with its class, passing over broken plugins."""
        for name in self.names():
            try:
                yield name, self.load(name)
            except MetaError:
                continue

    def name_of(self, strategy: T) -> str:
        """The name that the strategy's class is registered under or, failing that, the class's own."""
        cls = type(strategy)
        for name, entry in _installed().get(self.kind, {}).items():
            if entry.attr == cls.__qualname__ and entry.module.partition(".")[0] == cls.__module__.partition(".")[0]:
                return name
        return cls.__name__

    def name_to_save(self, strategy: T) -> str:
        """The name by which a stored file finds the strategy again. Only one that is registered has such a name."""
        if (name := self.name_of(strategy)) not in self.names():
            remedy = f"Register it in the entry points {PREFIX}{self.kind}."
            raise MetaError(f"cannot save the {self.kind.removesuffix('s')} {name}", remedy)
        return name


def _spelt_settings(text: str, fields: dict[str, Any]) -> dict[str, Any]:
    """A value alone goes to the first setting. A setting that is a list takes several values, between commas."""
    settings: dict[str, Any] = {}
    for part in re.split(r",\s*(?=[\w-]+=)", text):
        named = re.fullmatch(r"\s*([\w-]+)=(.*)", part, re.DOTALL)
        key, value = (named[1].replace("-", "_"), named[2]) if named else (next(iter(fields), part), part)
        is_list = key in fields and typing.get_origin(fields[key].annotation) in (tuple, list, set, frozenset)
        settings[key] = value.split(",") if is_list else value
    return settings


class Plugin(NamedTuple):
    kind: str
    name: str
    package: str
    summary: str
    broken: bool


def plugins() -> Iterator[Plugin]:
    """Everything that is installed. A broken plugin has its fault as its summary."""
    for kind, named in sorted(_installed().items()):
        for name, entry in sorted(named.items()):
            package = _package(entry)
            try:
                description = inspect.getdoc(Registry[object](kind).load(name)) or ""
                yield Plugin(kind, name, package, description.partition("\n")[0], broken=False)
            except MetaError as error:
                yield Plugin(kind, name, package, error.problem, broken=True)
