"""Names the argument of a wrong type that made a public function fail.

Types are looked at only after a failure, so a call that works is hardly slowed and never refused.
"""

import functools
import importlib
import inspect
import numbers
import reprlib
import types
import typing
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar, cast

from meta.core.errors import MetaError

Public = TypeVar("Public", bound=Callable[..., Any])

_SIGNS_OF_A_WRONG_TYPE = TypeError, AttributeError, ValueError, LookupError
_NUMBERS: dict[Any, type] = {int: numbers.Integral, float: numbers.Real}


class ArgumentError(MetaError, TypeError):
    """An argument of the wrong type."""


def public(entry: Public) -> Public:
    """Marks a function that users call, or a class whose constructor and public methods they call."""
    if not isinstance(entry, type):
        return cast(Public, _explaining(entry))
    for name, member in list(vars(entry).items()):
        if name == "__init__" or not name.startswith("_"):
            if isinstance(member, staticmethod | classmethod):
                setattr(entry, name, type(member)(_explaining(member.__func__)))
            elif inspect.isfunction(member):
                setattr(entry, name, _explaining(member))
    return cast(Public, entry)


def _explaining(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **named: Any) -> Any:
        try:
            return function(*arguments, **named)
        except _SIGNS_OF_A_WRONG_TYPE:
            _check(function, arguments, named)
            raise

    def iterate(*arguments: Any, **named: Any) -> Any:
        try:
            yield from function(*arguments, **named)
        except _SIGNS_OF_A_WRONG_TYPE:
            _check(function, arguments, named)
            raise

    return functools.wraps(function)(iterate if inspect.isgeneratorfunction(function) else call)


def _check(function: Callable[..., Any], arguments: tuple[Any, ...], named: dict[str, Any]) -> None:
    signature = inspect.signature(function)
    try:
        given = signature.bind(*arguments, **named).arguments
    except TypeError:  # Python's own message says what is missing or unknown
        return
    for name, value in given.items():
        parameter = signature.parameters[name]
        if parameter.kind is parameter.VAR_KEYWORD:
            continue
        hint = _resolved(parameter.annotation, function)
        for one in value if parameter.kind is parameter.VAR_POSITIONAL else [value]:
            if not _fits(one, hint):
                called = function.__qualname__.removesuffix(".__init__")
                problem = f"{called}() takes {name} as {_written(hint)}, not {reprlib.repr(one)}"
                raise ArgumentError(problem, _remedy(one, hint)) from None


def _resolved(annotation: Any, function: Callable[..., Any]) -> Any:
    """A name in quotes may be one that the function's module imports for the type checker only."""
    holder = types.SimpleNamespace(__annotations__={"hint": annotation})
    names = dict(function.__globals__)
    while True:
        try:
            return Any if annotation is inspect.Parameter.empty else typing.get_type_hints(holder, names)["hint"]
        except NameError as error:
            names[str(error.name)] = getattr(importlib.import_module("meta"), str(error.name), Any)
        except TypeError:
            return Any


def _fits(value: Any, hint: Any) -> bool:
    """True where in doubt. An iterator's items cannot be looked at."""
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (typing.Union, types.UnionType):
        return any(_fits(value, part) for part in parts)
    if isinstance(hint, TypeVar):
        return _fits(value, hint.__bound__ or Any)
    if kind is typing.Literal:
        return value in parts
    if kind is Any or not isinstance(kind, type) or typing.Protocol in kind.__bases__:
        return True
    if not isinstance(value, _NUMBERS.get(kind, kind)):
        return False
    if len(parts) == 1 and issubclass(kind, Iterable) and isinstance(value, Collection):
        return all(_fits(item, parts[0]) for item in value)
    if len(parts) == 2 and isinstance(value, Mapping):
        return all(_fits(key, parts[0]) and _fits(item, parts[1]) for key, item in value.items())
    return True


def _written(hint: Any) -> str:
    kind, parts = typing.get_origin(hint) or hint, typing.get_args(hint)
    if kind in (typing.Union, types.UnionType):
        return " | ".join(dict.fromkeys(map(_written, parts)))
    if isinstance(hint, TypeVar):
        return _written(hint.__bound__ or Any)
    name = "None" if kind is types.NoneType else "..." if kind is ... else getattr(kind, "__name__", repr(kind))
    is_container = parts and isinstance(kind, type) and issubclass(kind, Iterable)
    return f"{name}[{', '.join(map(_written, parts))}]" if is_container or kind is typing.Literal else name


def _remedy(value: Any, hint: Any) -> str:
    """The commonest slip is a file's name in place of what the file holds."""
    kind = typing.get_origin(hint) or hint
    readers = [name for name in ("load", "read") if hasattr(kind, name)]
    return f"For a file, pass {kind.__name__}.{readers[0]}(path)." if readers and isinstance(value, str) else ""
