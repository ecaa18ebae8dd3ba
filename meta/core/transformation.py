"""Transformation strings such as `*(a/á)(-/t)`: the edits of a word pair, made general (thesis, section 4.2.1).

`*` keeps one letter or more, and `(a/b)` replaces a letter, with `-` for none. The thesis does not say where a `*`
ends; here each edit falls as far right as it can. Where that would miss the very pair that the string was made from,
the later stars get their lengths, as in `*(-/n)*{2}`.
"""

import functools
import itertools
import os
import re
from dataclasses import dataclass
from typing import Self, TypeAlias

from meta.core.arguments import public
from meta.core.errors import MetaError, excerpt
from meta.core.files import nfc

Step: TypeAlias = tuple[str, str] | int
"""An old and a new letter, or how many letters to keep, where 0 is any number."""

_LETTER = r"(\\.|[^\\()/*])"
_STEP = re.compile(rf"\*(?:\{{([1-9][0-9]{{0,8}})\}})?|\({_LETTER}/{_LETTER}\)", re.DOTALL)


@public
@dataclass(frozen=True)
class Transformation:
    steps: tuple[Step, ...]

    @classmethod
    def between(cls, source: str, target: str) -> Self:
        """The transformation that turns `source` into `target`."""
        source, target = nfc(source), nfc(target)
        shared = len(os.path.commonprefix([source, target]))  # noqa: RUF071
        exact = ((shared,) if shared else ()) + _steps(source[shared:], target[shared:])
        general = cls(tuple(0 if isinstance(step, int) else step for step in exact))
        if general.apply(source) == target:
            return general
        free = general.steps.index(0)
        return cls((*exact[:free], 0, *exact[free + 1 :]))

    @classmethod
    def parse(cls, text: str) -> Self:
        text = nfc(text)
        steps: list[Step] = []
        place = 0
        while place < len(text):
            if not (match := _STEP.match(text, place)):
                remedy = r"Write * to keep letters and (a/b) to replace one, with - for none and \ before * ( ) / - \."
                raise MetaError(f"{excerpt(text)} is no transformation from letter {place + 1} on", remedy)
            old, new = ("" if letter in (None, "-") else letter[-1] for letter in match.group(2, 3))
            steps.append((old, new) if match[2] else int(match[1] or 0))
            place = match.end()
        return cls(tuple(steps))

    def apply(self, word: str) -> str | None:
        """The changed word, or None if the word lacks the letters to be replaced."""
        word = nfc(word)
        # Settled from the right, which needs no backtracking.
        first, *others = self._pieces
        end, done = len(word), ""
        for number, (pattern, length, steps) in reversed(list(enumerate(others, 1))):
            last = number == len(others)
            starts = [end - length] if last else range(end - 1 - length, 0, -1)
            start = next((at for at in starts if at > 0 and pattern.match(word, at)), None)
            if start is None:
                return None
            end, done = start, _changed(steps, word[start:end]) + done
        pattern, length, steps = first
        if pattern.match(word) and (length < end if others else length == end):
            return nfc(_changed(steps, word[:end]) + done)
        return None

    @functools.cached_property
    def _pieces(self) -> list[tuple[re.Pattern[str], int, list[Step]]]:
        """What stands between the free stars: a pattern, its length, and its steps."""
        runs: list[list[Step]] = [[]]
        for step in self.steps:
            runs[-1].append(step) if step else runs.append([])
        return [
            (
                re.compile("".join(f".{{{s}}}" if isinstance(s, int) else re.escape(s[0]) for s in run), re.DOTALL),
                sum(step if isinstance(step, int) else len(step[0]) for step in run),
                run,
            )
            for run in runs
        ]

    def __str__(self) -> str:
        def shown(step: Step) -> str:
            if isinstance(step, int):
                return f"*{{{step}}}" if step else "*"
            old, new = (f"\\{letter}" if letter in tuple("*()/-\\") else letter or "-" for letter in step)
            return f"({old}/{new})"

        return "".join(map(shown, self.steps))


@functools.lru_cache(maxsize=1 << 14)
def _steps(source: str, target: str) -> tuple[Step, ...]:
    from meta.core.distance import LevenshteinDistance  # it loads numpy, which applying a transformation does not need

    steps: list[Step] = []
    alignment = LevenshteinDistance().alignment(source, target)
    for kept, run in itertools.groupby(alignment, lambda pair: pair[0] == pair[1]):
        pairs = list(run)
        steps += [len(pairs)] if kept else pairs
    return tuple(steps)


def _changed(steps: list[Step], text: str) -> str:
    """The steps applied to the start of a text that they fit, and the rest of it kept."""
    parts, place = [], 0
    for step in steps:
        parts.append(text[place : place + step] if isinstance(step, int) else step[1])
        place += step if isinstance(step, int) else len(step[0])
    return "".join(parts) + text[place:]
