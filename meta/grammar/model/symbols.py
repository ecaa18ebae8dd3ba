"""The symbols of a grammar (thesis, section 5.3.3.1). Symbols of different classes differ even if spelt alike."""

import re
from dataclasses import dataclass, field

from meta.core.arguments import ArgumentError
from meta.core.errors import MetaError
from meta.core.files import nfc


@dataclass(frozen=True, slots=True)
class Symbol:
    name: str

    def __post_init__(self) -> None:
        if type(self) is Symbol:
            raise MetaError("Symbol is only a base class", "Use Terminal or NonTerminal.")
        if not isinstance(self.name, str):
            raise ArgumentError(f"{type(self).__name__}() takes name as str, not {self.name!r}")
        object.__setattr__(self, "name", nfc(self.name))

    def __hash__(self) -> int:
        return hash(self.name)

    def __str__(self) -> str:
        return self.name

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.name!r})"


class NonTerminal(Symbol):
    """A symbol that rules rewrite."""

    __slots__ = ()


class Terminal(Symbol):
    """A literal token. Any string can be one."""

    __slots__ = ()

    def matches(self, token: str) -> bool:
        return token == self.name

    def __str__(self) -> str:
        return repr(self.name)


@dataclass(frozen=True, slots=True)
class TokenClass(Terminal):
    """A terminal that stands for many tokens, such as numbers or names."""

    pattern: str
    """A regular expression that matches each of its tokens whole."""
    examples: tuple[str, ...] = field(default=(), compare=False)
    """Some of its tokens."""

    def __post_init__(self) -> None:
        Symbol.__post_init__(self)
        try:
            re.compile(self.pattern)
        except (re.error, RecursionError, OverflowError) as error:
            raise MetaError(f"the pattern of the token class {self.name} is not valid: {error}") from None

    def matches(self, token: str) -> bool:
        return re.fullmatch(self.pattern, token) is not None

    def __str__(self) -> str:
        return self.name
