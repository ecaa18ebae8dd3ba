"""A lexer as ANTLR has it: each token is of one kind, which the lexer decides without regard to the parser."""

import functools
import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, model_validator

from meta.core.errors import MetaError
from meta.core.startup import allowance
from meta.grammar.lexing import lexer_kernel as loop
from meta.grammar.lexing.machine import Machine
from meta.grammar.lexing.patterns import Call, Pattern, exact_structure, pieces
from meta.grammar.lexing.scanner import Numbers, Scanner, with_room
from meta.grammar.lexing.text_tokenizer import TextTokenizer, check_length
from meta.grammar.model.symbols import Terminal, TokenClass

DEFAULT_MODE = "DEFAULT_MODE"
Modes = tuple[int, ...]
_TOKENS_A_CALL = 1 << 22


class LexerRule(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    token: str
    """The kind of its tokens: the name of a token class, or in single quotes a literal terminal."""
    pattern: str
    mode: str = DEFAULT_MODE
    commands: tuple[Annotated[str, Field(pattern=r"^(skip|more|popMode|(mode|pushMode) \w+)$")], ...] = ()


def token_name(terminal: Terminal) -> str:
    return terminal.name if isinstance(terminal, TokenClass) else f"'{terminal.name}'"


class Cut(NamedTuple):
    """A text's tokens, and the stack of modes after them."""

    kinds: NDArray[np.uint16]
    spans: Numbers
    modes: Modes


class Lexer(TextTokenizer):
    """The next token is the longest match among the rules of the mode, and of the first rule that has it."""

    rules: tuple[LexerRule, ...] = ()
    """Each has a token, a pattern, a mode and commands."""
    fragments: tuple[tuple[str, str], ...] = ()
    """Names and patterns of what patterns call, which is how they recurse."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        try:
            patterns = [exact_structure(rule.pattern) for rule in self.rules] + list(self.called().values())
        except (re.error, OverflowError) as error:
            raise ValueError(str(error)) from None
        calls = {piece.name for pattern in patterns for piece in pieces(pattern) if isinstance(piece, Call)}
        if missing := calls - set(self.called()):
            raise ValueError(f"there is no fragment named {min(missing)}")
        return self

    def called(self) -> dict[str, Pattern]:
        return {name: exact_structure(pattern) for name, pattern in self.fragments}

    @property
    def kinds(self) -> dict[str, int]:
        """The number of each kind of token, by its name. 0 is for stray characters."""
        return self.tables.kinds

    def cut(self, text: str, modes: Modes = (0,)) -> Cut:
        check_length(text)
        return self._cut(self.tables.scanner.letters.of(text), modes)

    def gives(self, texts: Sequence[str], kinds: NDArray[np.uint16], ends: NDArray[np.int64]) -> list[bool]:
        """Whether each text is cut into just its part of the kinds. One pass decides them all."""
        letters = self.tables.scanner.letters.of(" ".join([*texts, ""]))
        letters[np.cumsum([len(text) + 1 for text in texts]) - 1] = letters[-1]
        found = self._cut(letters, (0,)).kinds
        if np.array_equal(found, np.insert(kinds, ends, loop.BOUNDARY)):
            return [True] * len(texts)
        theirs = itertools.pairwise([-1, *np.flatnonzero(found == loop.BOUNDARY).tolist()])
        ours, found_bytes, meant_bytes = itertools.pairwise([0, *ends.tolist()]), found.tobytes(), kinds.tobytes()
        return [
            found_bytes[2 * before + 2 : 2 * after] == meant_bytes[2 * begin : 2 * end]
            for (before, after), (begin, end) in zip(theirs, ours, strict=True)
        ]

    def _cut(self, letters: NDArray[np.uint16], modes: Modes) -> Cut:
        tables, registers = self.tables, np.zeros(7, np.int64)
        stack = np.array([*modes, *[0] * (8 + tables.rules.shape[1])], np.int32)
        kinds, spans = np.empty(len(letters), np.uint16), np.empty((len(letters), 2), np.int32)
        registers[loop.DEPTH], room = len(modes) - 1, _TOKENS_A_CALL
        while True:
            run = allowance.quickest(loop.cut, 3 * (len(letters) - registers.item(loop.POSITION)))
            status = run(letters, tables.scanner.arrays, tables.rules, stack, kinds[:room], spans, registers)
            _, _, count, depth, _, state, letter = registers.tolist()
            if status == loop.DONE:
                return Cut(kinds[:count], spans[:count], tuple(stack[: depth + 1].tolist()))
            if status == loop.MISSING:
                tables.scanner.make(stack.item(depth), state, letter)
            else:
                kinds, spans, room = with_room(kinds, count + 1), with_room(spans, count + 1), count + _TOKENS_A_CALL
                stack = with_room(stack, depth + tables.rules.shape[1] + 1)

    def spans(self, text: str) -> list[tuple[int, int]]:
        return list(map(tuple, self.cut(text).spans.tolist()))

    def yields(self, token: str, terminal: Terminal) -> bool:
        kind = self.kinds.get(token_name(terminal))
        return kind in self.tables.kinds_of(token)

    def join(self, tokens: Sequence[str]) -> str:
        separators = self.tables.separators
        plain = len(self.tables.modes) == 1 or separators == [""]
        return separators[0].join(tokens) if plain else self._joined_by_pairs(tokens)

    def other_joins(self, tokens: Sequence[str]) -> Iterator[str]:
        yield self._joined_by_pairs(tokens)
        yield from (separator.join(tokens) for separator in self.tables.separators[1:])

    def _joined_by_pairs(self, tokens: Sequence[str]) -> str:
        modes: Modes = (0,)
        parts = list(tokens[:1])
        for token, following in itertools.pairwise(tokens):
            separator, modes = self.tables.parting(modes, token, following)
            parts += separator, following
        return "".join(parts)

    @functools.cached_property
    def tables(self) -> "_Tables":
        return _tables_of(self)


class _Tables:
    def __init__(self, lexer: Lexer) -> None:
        self._lexer = lexer
        self.kinds = {name: n for n, name in enumerate(dict.fromkeys(rule.token for rule in lexer.rules), 1)}
        self.modes = list(dict.fromkeys([DEFAULT_MODE, *(rule.mode for rule in lexer.rules)]))
        rows = [[self.kinds[rule.token], *self._commands(rule)] for rule in lexer.rules]
        self.rules = np.zeros((len(rows), max(map(len, rows), default=loop.CHANGES) + 1), np.int32)
        for number, row in enumerate(rows):
            self.rules[number, : len(row)] = row
        machine = Machine([exact_structure(rule.pattern) for rule in lexer.rules], "antlr", lexer.called())
        contexts = [[n for n, rule in enumerate(lexer.rules) if rule.mode == mode] for mode in self.modes]
        self.scanner = Scanner(machine, contexts)
        self.separators = lexer.separators([rule.pattern for rule in lexer.rules if "skip" in rule.commands])
        self.kinds_of = functools.lru_cache(1 << 16)(self._kinds_of)
        self.parting = functools.lru_cache(1 << 16)(self._parting)

    def _commands(self, rule: LexerRule) -> list[int]:
        fate, changes = loop.KEEP, []
        for command, _, mode in (command.partition(" ") for command in rule.commands):
            if command in ("skip", "more"):
                fate = loop.DROP if command == "skip" else loop.EXTEND
            elif command == "popMode":
                changes.append(loop.POP)
            elif mode in self.modes:
                changes.append((loop.PUSH if command == "pushMode" else loop.SET) + 4 * self.modes.index(mode))
            else:
                raise MetaError(f"the rule for {rule.token} enters the mode {mode}, which has no rules")
        return [fate, *changes]

    def _kinds_of(self, token: str) -> set[int]:
        """Those that it has on its own, in one mode or another."""
        cuts = (self._lexer.cut(token, (0, 0, 0, mode)) for mode in range(len(self.modes)))
        return {cut.kinds.item(0) for cut in cuts if cut.spans.tolist() == [[0, len(token)]]}

    def _parting(self, modes: Modes, token: str, following: str) -> tuple[str, Modes]:
        """What keeps two tokens apart, and the modes after it."""
        for separator in self.separators:
            text = token + separator + following
            if self._lexer.cut(text, modes).spans.tolist() == [
                [0, len(token)],
                [len(text) - len(following), len(text)],
            ]:
                break
        return separator, self._lexer.cut(token + separator, modes).modes


_tables_of = functools.lru_cache(32)(_Tables)
