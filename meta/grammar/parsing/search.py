"""Membership for context-sensitive and unrestricted grammars, by searching for a derivation.

One search rewrites the start symbols and another undoes rules on the sentence. They accept when they meet. If either
runs out of forms there is no derivation, as must happen in the end when no rule shortens. `invariants` rules out many
sentences and forms unsearched.
"""

import heapq
import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any

from pydantic import Field

from meta.core.errors import UndecidedError, excerpt
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.parser import Parse, ParseStrategy, Rejection, TraceStep
from meta.grammar.model.sentence import EMPTY, Sentence
from meta.grammar.parsing.invariants import Invariants, Pairs, has_only, pairs_in, reachable_pairs
from meta.grammar.parsing.spelling import FIRST_LETTER, SpeltGrammar, endless_expansion

_SYMBOLS_A_FORM = 50
"""A longer form counts as several, so that the bound limits time and memory whatever the grammar."""


class _Search:
    """The forms reached so far, each with the form that it came from. Those nearest a length are followed first."""

    def __init__(self, origins: Iterable[str], neighbours: Callable[[str], Iterator[str]], length: int = 0) -> None:
        self._length = length
        self.came_from: dict[str, str | None] = dict.fromkeys(origins)
        self.queue = sorted((0, 0, form) for form in self.came_from)
        self.neighbours = neighbours
        self.work = 0

    def add(self, form: str, source: str) -> None:
        self.came_from[form] = source
        heapq.heappush(self.queue, (abs(len(form) - self._length), -len(self.came_from), form))

    def path(self, form: str | None) -> Iterator[str]:
        while form is not None:
            yield form
            form = self.came_from[form]


def _erasable(grammar: Grammar[Any]) -> dict[int, None]:
    """Letters to leave out of a form's length, so that no rule makes that length less."""
    erasable: dict[int, None] = {}
    rules = grammar.derived(SpeltGrammar).rules
    while heads := [
        rule.head for rule in rules if len(rule.head.translate(erasable)) > len(rule.tail.translate(erasable))
    ]:
        erasable |= dict.fromkeys(map(ord, "".join(heads)))
    return erasable


class _SearchParse(Parse):
    def __init__(self, grammar: Grammar[Any], sentence: Sentence, bound: int) -> None:
        super().__init__(grammar, sentence)
        self._bound = bound
        self._spelling = spelling = grammar.derived(SpeltGrammar)
        self._erasable = grammar.derived(_erasable)
        self._lasting = "".join(set(spelling.terminals).difference(*(rule.head for rule in spelling.rules)))
        self._options = list(map(spelling.matching, sentence))
        # A token that matches several terminals gets a letter of its own, which matches each of them.
        several = dict.fromkeys(options for options in self._options if len(options) > 1)
        self._shared = {options: chr(n) for n, options in enumerate(several, FIRST_LETTER + len(spelling.symbols))}

    @property
    def accepted(self) -> bool:
        return bool(self._derivation)

    @property
    def rejection(self) -> Rejection | None:
        if self.grammar.is_context_free or all(self._options):
            return super().rejection
        place = self._options.index("")
        return Rejection(place, self.sentence[place], unknown=True)

    def trace(self) -> Iterator[TraceStep]:
        """A derivation of the sentence, if it has one."""
        plain = {ord(letter): options[0] for options, letter in self._shared.items()}
        for number, form in enumerate(self._derivation):
            yield TraceStep("=>" if number else "start", self._spelling.shown(form.translate(plain)) or EMPTY)

    @cached_property
    def _derivation(self) -> list[str]:
        if self.grammar.is_context_free:
            down = _Search(self._spelling.starts, self._rewritten)
        elif self.grammar.derived(Invariants).allow(self._options):
            down = _Search(self._spelling.starts, self._rewritten, len(self._options))
        else:
            return []
        up = _Search(["".join(self._shared.get(options, options) for options in self._options)], self._undone)
        while down.queue and up.queue and all(self._options):
            search, other = (down, up) if down.work <= up.work else (up, down)
            _, _, source = heapq.heappop(search.queue)
            for form in search.neighbours(source):
                search.work += 1 + len(form) // _SYMBOLS_A_FORM
                if down.work + up.work > self._bound:
                    problem = f"the search for {excerpt(str(self.sentence))} reached its bound of {self._bound:,} forms"
                    raise UndecidedError(f"undecided: {problem}", "Raise it with --strategy search --max-forms N.")
                if form in search.came_from or (search is down and not self._may_lead_to_sentence(form)):
                    continue
                search.add(form, source)
                if form in other.came_from:
                    return [*reversed(list(down.path(form))), *itertools.islice(up.path(form), 1, None)]
                if (
                    search is down
                    and len(form) == len(self._options)
                    and all(map(str.__contains__, self._options, form))
                ):
                    return list(down.path(form))[::-1]
        return []

    def _rewritten(self, form: str) -> Iterator[str]:
        # In a context-free grammar the order of rewriting makes no difference, so the leftmost symbol is enough.
        end = len(form) - len(form.lstrip(self._lasting)) + 1 if self.grammar.is_context_free else len(form)
        for head, tail, _ in self._spelling.rules:
            place = -1
            while (place := form.find(head, place + 1, end)) >= 0:
                yield form[:place] + tail + form[place + len(head) :]

    def _may_lead_to_sentence(self, form: str) -> bool:
        if len(form) > len(self._options) and len(form.translate(self._erasable)) > len(self._options):
            return False
        if not (self.grammar.is_context_free or has_only(self._useful_pairs, form)):
            return False
        # Terminals that no rule rewrites are there to stay, so those at either end must be the sentence's.
        opening, closing = form[: len(form) - len(form.lstrip(self._lasting))], form[len(form.rstrip(self._lasting)) :]
        return all(map(str.__contains__, self._options, opening)) and all(
            map(str.__contains__, reversed(self._options), reversed(closing))
        )

    @cached_property
    def _useful_pairs(self) -> Pairs:
        return reachable_pairs(pairs_in(self._options), [(rule.tail, rule.head) for rule in self._spelling.rules])

    def _undone(self, form: str) -> Iterator[str]:
        for (head, tail, _), pattern in zip(self._spelling.rules, self._tails, strict=True):
            for found in pattern.finditer(form):
                yield form[: found.start()] + head + form[found.start() + len(tail) :]

    @cached_property
    def _tails(self) -> list[re.Pattern[str]]:
        def alike(letter: str) -> str:
            return f"[{letter}{''.join(shared for options, shared in self._shared.items() if letter in options)}]"

        return [re.compile(f"(?={''.join(map(alike, rule.tail))})") for rule in self._spelling.rules]


class SearchStrategy(ParseStrategy):
    """Search for a derivation in a grammar of any class. Exact where it ends within its bound, otherwise undecided."""

    max_forms: int = Field(default=1_000_000, ge=1)
    """How many sentential forms to try before giving up."""

    def objection(self, grammar: Grammar[Any]) -> str | None:
        return grammar.derived(endless_expansion) if grammar.is_context_free else None

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _SearchParse(grammar, sentence, self.max_forms)
