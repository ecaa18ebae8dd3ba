"""The grammar of command lines: commands, their options in any order, and for each option the pattern of its value."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from meta.core.log_tokenizer import LogTokenizer, words_of
from meta.core.sequences import gathered, grouped, numberings
from meta.grammar.learning.records.field_types import escaped
from meta.grammar.learning.records.recognition import OPTION
from meta.grammar.learning.records.shapes import secrets_in
from meta.grammar.learning.records.templates import Fields, Tail
from meta.grammar.learning.records.values.patterns import value_pattern
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass

_START = NonTerminal("S")
_USES_OF_A_SUBCOMMAND = 3
_MISSED_USES = 3
"""An option does not belong to a command that should have used it so often by now, and never did."""


class _Call(NamedTuple):
    command: tuple[str, ...]
    options: list[tuple[str, str]]
    """Each with its value, or an empty one. The name ends in `=` if the value is joined to it."""
    arguments: list[str]
    is_mixed: bool
    """Whether an option follows an argument."""


def command_grammar(lines: Sequence[str]) -> Grammar[Any]:
    rows = [words_of(line) for line in dict.fromkeys(lines)]
    commands = _commands(rows)
    rests = [row[len(command) :] for row, command in zip(rows, commands, strict=True)]
    valued = _options_with_values(commands, rests)
    calls = [_call(command, rest, valued) for command, rest in zip(commands, rests, strict=True)]
    return _Writer(calls, secrets_in(lines)).grammar()


def _commands(rows: Sequence[list[str]]) -> list[tuple[str, ...]]:
    """The first word of each line, and the next if it is one of a few that always follow."""
    seconds: dict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        seconds[row[0]]["".join(row[1:2])] += 1
    with_subcommands = {
        first
        for first, counts in seconds.items()
        if all(re.fullmatch("[a-z][a-z-]*", word) for word in counts)
        and counts.total() >= _USES_OF_A_SUBCOMMAND * len(counts)
    }
    return [tuple(row[: 1 + (row[0] in with_subcommands)]) for row in rows]


def _options_with_values(commands: Sequence[tuple[str, ...]], rests: Sequence[list[str]]) -> set[str]:
    """Those that a word always follows, which cannot be one of the arguments that end every line of its command."""
    last_words: dict[tuple[str, ...], int] = {}
    for command, rest in zip(commands, rests, strict=True):
        count = len(list(itertools.takewhile(lambda word: not OPTION.match(word), reversed(rest))))
        last_words[command] = min(count, last_words.get(command, count))
    followed, bare = set[str](), set[str]()
    for command, rest in zip(commands, rests, strict=True):
        for at, word in enumerate(rest):
            if OPTION.match(word) and "=" not in word:
                has_next = at + 1 < len(rest) - last_words[command] and not OPTION.match(rest[at + 1])
                (followed if has_next else bare).add(word)
    return followed - bare


def _call(command: tuple[str, ...], rest: list[str], valued: set[str]) -> _Call:
    options, arguments, is_mixed = [], list[str](), False
    words = iter(rest)
    for word in words:
        if OPTION.match(word):
            name, sign, value = word.partition("=")
            options.append((name + sign, next(words) if word in valued else value))
            is_mixed |= bool(arguments)
        else:
            arguments.append(word)
    return _Call(command, options, arguments, is_mixed)


class _Writer:
    def __init__(self, calls: Sequence[_Call], secrets: str) -> None:
        self._calls, self._secrets = calls, secrets
        self._fields = Fields()
        self._tails: dict[NonTerminal, list[Tail]] = {_START: []}
        self._values = gathered(option for call in calls for option in call.options)
        self._options = {name: self._option(name, values) for name, values in sorted(self._values.items())}
        self._lists: dict[tuple[str, ...], NonTerminal] = {}

    def grammar(self) -> Grammar[Any]:
        for command, calls in sorted(grouped(self._calls, attrgetter("command")).items()):
            head = self._new("".join(re.findall(r"[^\W_]+", " ".join(command).title())) or "Command")
            self._tails[_START].append((head,))
            self._tails[head] = [(*map(Terminal, command), *tail) for tail in self._rests(head.name, calls)]
        rules = [ProductionRule(head, tail) for head, tails in self._tails.items() for tail in tails]
        return Grammar(rules, tokenizer=LogTokenizer())

    def _new(self, stem: str) -> NonTerminal:
        stem += "Command" * stem.isupper()  # a name in capitals would be a field
        head = next(head for head in map(NonTerminal, numberings(stem)) if head not in self._tails)
        self._tails[head] = []
        return head

    def _class(self, name: str, values: Sequence[str]) -> TokenClass:
        return self._fields.token_class(name, value_pattern(values, secrets=self._secrets))

    def _option(self, name: str, values: list[str]) -> Tail:
        kind = re.sub(r"\W+", "_", name.strip("-=")).upper()
        if not any(values):
            return (Terminal(name),)
        if not name.endswith("="):
            return Terminal(name), self._class(kind, values)
        pattern = f"{escaped(name)}(?P<{kind}>{value_pattern(values, secrets=self._secrets)})"
        return (self._fields.token_class(name + kind, pattern),)

    def _option_list(self, stem: str, calls: Sequence[_Call]) -> Tail:
        own = {name for call in calls for name, _ in call.options}
        share = len(calls) / max(len(self._calls) - len(calls), 1)
        names = tuple(name for name in self._options if name in own or len(self._values[name]) * share < _MISSED_USES)
        if names and names not in self._lists:
            stem *= len(names) < len(self._options)
            options, option = self._new(f"{stem}Options"), self._new(f"{stem}Option")
            self._tails[options], self._tails[option] = [(option, options), ()], [self._options[n] for n in names]
            self._lists[names] = options
        return (self._lists[names],) if names else ()

    def _rests(self, stem: str, calls: Sequence[_Call]) -> Iterator[Tail]:
        options = self._option_list(stem, calls)
        between = options * any(call.is_mixed for call in calls)
        counts = sorted({len(call.arguments) for call in calls})
        if len(counts) > 2:
            argument = self._class("ARGUMENT", [word for call in calls for word in call.arguments])
            more = self._new(f"{stem}Arguments")
            self._tails[more] = [(argument, *between, more), ()]
            yield (*options, *(argument, *between) * counts[0], more)
            return
        places = [[call.arguments[at] for call in calls if call.arguments[at:]] for at in range(counts[-1])]
        arguments: list[Symbol] = [self._class("ARGUMENT", values) for values in places]
        for count in counts:
            yield (*options, *(symbol for argument in arguments[:count] for symbol in (argument, *between)))
