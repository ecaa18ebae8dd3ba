"""Translates a matcher's regular expressions into a program for the backtracking machine in `kernels`."""

from typing import Any

import numpy as np

from meta.core.log_tokenizer import needs_space
from meta.grammar.extraction.classes import holds, parsed_pattern
from meta.grammar.extraction.kernels import (
    BYTE,
    GIVE_UP,
    HEADER_END,
    JUMP,
    LAZY_RUN,
    MESSAGE_END,
    RUN,
    SAVE,
    SPLIT,
    Numbers,
)
from meta.grammar.extraction.matcher import LineKind, TemplateMatcher
from meta.grammar.model.grammar import Grammar

_ENDLESS = 1 << 30
_MOST_COPIES = 64
_ASCII = [chr(code) for code in range(128)]


class MatchingProgram:
    """Get it through `grammar.derived(MatchingProgram)`."""

    def __init__(self, grammar: Grammar[Any]) -> None:
        matcher = grammar.derived(TemplateMatcher.of)
        assert matcher
        self.matcher = matcher
        self._code: list[list[int]] = []
        self._sets: dict[tuple[bool, ...], int] = {}
        self._parsed_sets: dict[str, int] = {}
        self.kinds: list[LineKind] = []
        headers = [*matcher.tokenizer.headers, ""]
        branches: list[list[int]] = []
        kinds: list[list[int]] = []
        for header, branch in zip(headers, matcher.branches, strict=True):
            branches.append(
                [self._entry(header, branch.groups, 0, HEADER_END), len(kinds), len(kinds) + len(branch.kinds)]
            )
            for kind in branch.kinds:
                template = kind.template
                entry = self._entry(template.pattern, template.groups, len(branch.groups), MESSAGE_END)
                kinds.append([entry, -1 if template.has_phrases else len(template.tail), len(kind.names)])
                self.kinds.append(kind)
        self.code = np.array(self._code, np.int32)
        self.sets = np.array([*self._sets, (False,) * 128], np.bool_)
        self.branches = np.array(branches, np.int32)
        """For each header, and then for none: its entry, and the range of its kinds."""
        self.entries = np.array(kinds, np.int32).reshape(-1, 3)
        """For each kind: its entry, its number of words or -1, and its number of fields."""
        self.candidates = self._candidates([entry for entry, _, _ in kinds])
        """For a message's first byte and a kind: the next kind from there on that may begin so."""

    def _candidates(self, entries: list[int]) -> Numbers:
        table = np.full((128, len(entries) + 1), len(entries), np.int32)
        for kind, entry in reversed(list(enumerate(entries))):
            # After the line end that begins every word
            operation, byte, *_ = next(
                (step for step in self._code[entry + 1 : entry + 3] if step[0] != SAVE), [RUN, 0]
            )
            is_fixed = self._code[entry][0] == operation == BYTE and byte < 128
            table[:, kind] = table[:, kind + 1]
            table[byte if is_fixed else slice(None), kind] = kind
        return table

    def _entry(self, pattern: str, groups: tuple[int, ...] | list[int], first_field: int, end: int) -> int:
        entry = len(self._code)
        fields = {group: at for at, group in enumerate(groups, first_field)}
        if 0 in fields:
            self._add(SAVE, 2 * fields[0])
        self._series(parsed_pattern(pattern), fields)
        if 0 in fields:
            self._add(SAVE, 2 * fields[0] + 1)
        self._add(end, needs_space(pattern))
        if parsed_pattern(pattern).state.flags != parsed_pattern("").state.flags:
            self._code[entry][0] = GIVE_UP
        return entry

    def _add(self, operation: int, *arguments: int) -> list[int]:
        self._code.append([operation, *arguments, 0, 0, 0][:4])
        return self._code[-1]

    def _series(self, items: Any, fields: dict[int, int]) -> None:
        for operation, argument in items:
            match str(operation):
                case "LITERAL":
                    self._add(BYTE, argument)
                case "ANY" | "IN" | "NOT_LITERAL":
                    self._add(RUN, self._set(str(operation), argument), 1, 1)
                case "SUBPATTERN" if not any(argument[1:3]):
                    self._group(fields.get(argument[0]), argument[3], fields)
                case "BRANCH":
                    self._branch(argument[1], fields)
                case "MAX_REPEAT" | "MIN_REPEAT":
                    least, most, part = argument
                    self._repeat(least, most, part, str(operation) == "MIN_REPEAT", fields)
                case _:
                    self._add(GIVE_UP)

    def _group(self, field: int | None, items: Any, fields: dict[int, int]) -> None:
        if field is not None:
            self._add(SAVE, 2 * field)
        self._series(items, fields)
        if field is not None:
            self._add(SAVE, 2 * field + 1)

    def _branch(self, options: Any, fields: dict[int, int]) -> None:
        jumps = []
        for option in options[:-1]:
            split = self._add(SPLIT, len(self._code) + 1)
            self._series(option, fields)
            jumps.append(self._add(JUMP))
            split[2] = len(self._code)
        self._series(options[-1], fields)
        for jump in jumps:
            jump[1] = len(self._code)

    def _repeat(self, least: int, most: int, items: Any, lazy: bool, fields: dict[int, int]) -> None:
        most = min(most, _ENDLESS)
        if len(items) == 1 and str(items[0][0]) in ("LITERAL", "ANY", "IN", "NOT_LITERAL"):
            self._add(LAZY_RUN if lazy else RUN, self._set(str(items[0][0]), items[0][1]), least, most)
            return
        if max(least, most % _ENDLESS) > _MOST_COPIES or (most > 1 and items.getwidth()[0] == 0):
            self._add(GIVE_UP)
            return
        for _ in range(least):
            self._series(items, fields)
        splits = []
        for _ in range(1 if most == _ENDLESS else most - least):
            splits.append((len(self._code), self._add(SPLIT)))
            self._series(items, fields)
        if most == _ENDLESS:
            self._add(JUMP, splits[0][0])
        for at, split in splits:
            split[1:3] = (len(self._code), at + 1) if lazy else (at + 1, len(self._code))

    def _set(self, operation: str, argument: Any) -> int:
        if (key := f"{operation}{argument}") not in self._parsed_sets:
            if operation == "IN":
                members = [holds(argument, character) for character in _ASCII]
            else:
                named = "\n" if operation == "ANY" else chr(argument)
                members = [(character == named) == (operation == "LITERAL") for character in _ASCII]
            self._parsed_sets[key] = self._sets.setdefault(tuple(members), len(self._sets))
        return self._parsed_sets[key]
