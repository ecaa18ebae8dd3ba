"""Membership for context-sensitive and unrestricted grammars, by searching for a derivation.

One search rewrites the start symbols and another undoes rules on the sentence. They accept when they meet. If either
runs out of forms there is no derivation, as must happen in the end when no rule shortens.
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
from meta.grammar.model.parser import Parse, ParseStrategy, TraceStep
from meta.grammar.model.sentence import EMPTY, Sentence
from meta.grammar.model.symbols import Symbol
from meta.grammar.parsing.tokens import Matcher

_MOST_SYMBOLS_A_FORM = 200
"""With longer forms than this on average, fewer are kept, so that the bound limits memory too."""


class _Search:
    """The forms reached so far, each with the form that it came from. Short forms are followed first."""

    def __init__(self, origins: Iterable[str], neighbours: Callable[[str], Iterator[str]]) -> None:
        self.came_from: dict[str, str | None] = dict.fromkeys(origins)
        self.queue = sorted((len(form), 0, form) for form in self.came_from)
        self._neighbours = neighbours

    def widen(self) -> Iterator[str]:
        _, _, form = heapq.heappop(self.queue)
        for new in self._neighbours(form):
            if new not in self.came_from:
                self.came_from[new] = form
                heapq.heappush(self.queue, (len(new), -len(self.came_from), new))
                yield new

    def path(self, form: str | None) -> Iterator[str]:
        while form is not None:
            yield form
            form = self.came_from[form]


class _Rewriting:
    """A grammar and a sentence with a character for each symbol, so that string search does the matching."""

    def __init__(self, grammar: Grammar[Any], sentence: Sentence) -> None:
        letters: dict[Symbol, str] = {symbol: chr(0x10000 + n) for n, symbol in enumerate(grammar.symbols)}
        self.names = {letter: str(symbol) for symbol, letter in letters.items()}
        self.starts = [letters[start] for start in grammar.starts]
        self.rules = [
            ("".join(map(letters.__getitem__, r.head)), "".join(map(letters.__getitem__, r.tail)))
            for r in grammar.rules
        ]
        matcher = Matcher(grammar.terminals)
        self._options = ["".join(letters[terminal] for terminal in matcher.terminals(token)) for token in sentence]
        self.known = all(self._options)
        # A token that matches several terminals gets a letter of its own, which matches each of them.
        several = dict.fromkeys(options for options in self._options if len(options) > 1)
        shared = {options: chr(0x10000 + len(letters) + n) for n, options in enumerate(several)}
        self.names |= {letter: self.names[options[0]] for options, letter in shared.items()}
        self.sentence = "".join(shared.get(options, options) for options in self._options)
        alike = {letter: letter + "".join(shared[o] for o in shared if letter in o) for letter in letters.values()}
        self._tails = [re.compile(f"(?={''.join(f'[{alike[letter]}]' for letter in tail)})") for _, tail in self.rules]
        self._fixed = "".join({letters[t] for t in grammar.terminals} - {s for head, _ in self.rules for s in head})
        self._weightless = dict.fromkeys(map(ord, self._erasable()))

    def _erasable(self) -> set[str]:
        """Symbols to leave out of a form's length, so that no rule makes that length less."""
        erasable: set[str] = set()
        while shrinking := [
            head
            for head, tail in self.rules
            if sum(s not in erasable for s in head) > sum(s not in erasable for s in tail)
        ]:
            erasable.update(*shrinking)
        return erasable

    def is_sentence(self, form: str) -> bool:
        return len(form) == len(self._options) and all(map(str.__contains__, self._options, form))

    def forward(self, form: str) -> Iterator[str]:
        for head, tail in self.rules:
            place = form.find(head)
            while place >= 0:
                if self._may_lead_to_sentence(new := form[:place] + tail + form[place + len(head) :]):
                    yield new
                place = form.find(head, place + 1)

    def _may_lead_to_sentence(self, form: str) -> bool:
        if len(form.translate(self._weightless)) > len(self._options):
            return False
        # Terminals that no rule rewrites are there to stay, so those at either end must be the sentence's.
        before, after = len(form) - len(form.lstrip(self._fixed)), len(form) - len(form.rstrip(self._fixed))
        ends = zip(
            itertools.chain(self._options[:before], self._options[::-1]),
            form[:before] + form[::-1][:after],
            strict=False,
        )
        return all(letter in options for options, letter in ends)

    def backward(self, form: str) -> Iterator[str]:
        for (head, tail), pattern in zip(self.rules, self._tails, strict=True):
            for found in pattern.finditer(form):
                yield form[: found.start()] + head + form[found.start() + len(tail) :]


class _SearchParse(Parse):
    def __init__(self, grammar: Grammar[Any], sentence: Sentence, bound: int) -> None:
        super().__init__(grammar, sentence)
        self._bound = bound
        self._rewriting = _Rewriting(grammar, sentence)

    @property
    def accepted(self) -> bool:
        return bool(self._derivation)

    def trace(self) -> Iterator[TraceStep]:
        for number, form in enumerate(self._derivation):
            yield TraceStep(
                "rewrite" if number else "start", " ".join(map(self._rewriting.names.__getitem__, form)) or EMPTY
            )

    @cached_property
    def _derivation(self) -> list[str]:
        rewriting = self._rewriting
        down, up = _Search(rewriting.starts, rewriting.forward), _Search([rewriting.sentence], rewriting.backward)
        symbols = 0
        while rewriting.known and down.queue and up.queue:
            search, other = (down, up) if len(down.came_from) <= len(up.came_from) else (up, down)
            for form in search.widen():
                if form in other.came_from:
                    return [*reversed(list(down.path(form))), *itertools.islice(up.path(form), 1, None)]
                if search is down and rewriting.is_sentence(form):
                    return list(down.path(form))[::-1]
                symbols += len(form)
                if max(len(down.came_from) + len(up.came_from), symbols // _MOST_SYMBOLS_A_FORM) > self._bound:
                    problem = f"undecided: the search for {excerpt(str(self.sentence))} reached its bound of {self._bound:,} forms"
                    raise UndecidedError(problem, "Raise it with --strategy search --max-forms N.")
        return []


class SearchStrategy(ParseStrategy):
    """Search for a derivation in a grammar of any class. Exact where it ends within its bound, otherwise undecided."""

    max_forms: int = Field(300_000, ge=1)
    """How many sentential forms to visit before giving up."""

    def parse(self, grammar: Grammar[Any], sentence: Sentence) -> Parse:
        return _SearchParse(grammar, sentence, self.max_forms)
