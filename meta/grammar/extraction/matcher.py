"""Matches lines against a log's grammar with one regular expression for each template, and without a parser.

It serves grammars of the form that `templates` learns, also after editing:

    S -> <HEADER> Message | Continuation | S '\\n' Continuation
    Message -> OneTemplate | AnotherTemplate

Below a template, each token class and each nonterminal is a field. If several templates fit, the first one counts.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from meta.core.files import nfc
from meta.core.log_tokenizer import LogTokenizer, compiled_headers, words_of
from meta.core.sequences import gathered
from meta.grammar.extraction.classes import form_of, is_plain
from meta.grammar.extraction.record import HOLE, field_names, shown
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass

CONTINUATION = NonTerminal("Continuation")
LINE_END = Terminal("\n")

Tail = tuple[Symbol, ...]
_NAMED_GROUP = re.compile(r"(\\.|\[\^?\]?(?:\\.|[^\]\\])*\])|\(\?P<\w+>|\((?!\?)")
"""Also an escape or a set, in which a bracket opens no group."""


class _UnusualFormError(Exception):
    """Only a parser can serve this grammar."""


class Template:
    """One rule, as a pattern over tokens that each follow a line end."""

    def __init__(self, name: str, tail: Tail, tails: dict[Symbol, list[Tail]]) -> None:
        self.name, self.tail = name, tail
        self.pattern = ""
        self.words: list[str] = []
        self.symbols: list[str] = []
        self.groups: list[int] = []
        """The group of each field."""
        self.has_phrases = any(isinstance(symbol, NonTerminal) for symbol in tail)
        self._count = 0
        for symbol in tail:
            self._add(symbol, tails)

    def _add(self, symbol: Symbol, tails: dict[Symbol, list[Tail]]) -> None:
        if isinstance(symbol, TokenClass):
            form = form_of(symbol)
            self.pattern += f"\n({_checked(symbol, '(')})"
            self.words.append(form.marked)
            self.symbols += form.names
            self.groups += [self._count + 1 + group for group in form.groups]
            self._count += 1 + re.compile(symbol.pattern).groups
        elif isinstance(symbol, NonTerminal):
            self.pattern += f"({_phrase(symbol, tails, ())})"
            self.words.append(HOLE)
            self.symbols.append(symbol.name)
            self._count += 1
            self.groups.append(self._count)
        else:
            self.pattern += _phrase(symbol, tails, ())
            self.words.append(symbol.name)

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)

    def may_fit(self, count: int, first: str | None) -> bool:
        """`first` is the first word, or None if no template has it as such."""
        if not self.has_phrases and count != len(self.tail):
            return False
        return not self.tail or type(self.tail[0]) is not Terminal or self.tail[0].name == first


def _checked(kind: TokenClass, opener: str) -> str:
    if not is_plain(kind.pattern):
        raise _UnusualFormError
    return _NAMED_GROUP.sub(lambda match: match[1] or opener, kind.pattern)


def _phrase(symbol: Symbol, tails: dict[Symbol, list[Tail]], above: Tail) -> str:
    """A pattern without groups. A nonterminal may recur only at the end of its own rules."""
    if isinstance(symbol, TokenClass):
        return f"\n(?:{_checked(symbol, '(?:')})"
    if symbol in above or symbol == LINE_END or (isinstance(symbol, NonTerminal) and symbol not in tails):
        raise _UnusualFormError
    if isinstance(symbol, Terminal):
        return "\n" + re.escape(symbol.name)

    def either(options: list[Tail]) -> str:
        spelt = ("".join(_phrase(part, tails, (*above, symbol)) for part in tail) for tail in options)
        return f"(?:{'|'.join(spelt)})"

    loops = [tail[:-1] for tail in tails[symbol] if tail[-1:] == (symbol,)]
    ends = [tail for tail in tails[symbol] if tail[-1:] != (symbol,)]
    if not ends:
        raise _UnusualFormError
    if set(loops) == set(ends):
        return either(loops) + "+"
    return (either(loops) + "*" if loops else "") + either(ends)


class LineKind(NamedTuple):
    """A template under one form of header."""

    template: Template
    shown: str
    names: list[str]
    continues: bool
    """Whether such a line belongs to the record before it."""


class Branch:
    """The lines that have one form of header, or none."""

    def __init__(self, header: TokenClass | None, tokenizer: LogTokenizer) -> None:
        self.header, self._tokenizer = header, tokenizer
        self.kinds: list[LineKind] = []
        self.groups = form_of(header).groups if header else ()
        self._firsts: set[str] = set()
        self._candidates: dict[tuple[int, str | None], list[LineKind]] = {}

    def add(self, template: Template, continues: bool) -> None:
        head, names = [], []
        if self.header:
            form = form_of(self.header)
            head, names = [form.marked], field_names(form.marked, form.names)
        names += field_names(" ".join(template.words), template.symbols, names)
        text = shown(self._tokenizer.join([*head, *template.words]))
        self.kinds.append(LineKind(template, text, names, continues))
        self._firsts.update(symbol.name for symbol in template.tail[:1])

    def match(self, words: Sequence[str]) -> tuple[LineKind, re.Match[str]] | None:
        key = len(words), words[0] if words and words[0] in self._firsts else None
        if (candidates := self._candidates.get(key)) is None:
            candidates = self._candidates[key] = [kind for kind in self.kinds if kind.template.may_fit(*key)]
        message = "\n" + "\n".join(words) if words else ""
        for kind in candidates:
            if match := kind.template.compiled.fullmatch(message):
                return kind, match
        return None


class TemplateMatcher:
    """Get it through `grammar.derived(TemplateMatcher.of)`."""

    def __init__(self, grammar: Grammar[Any], tokenizer: LogTokenizer) -> None:
        self.tokenizer = tokenizer
        self._tails: dict[Symbol, list[Tail]] = gathered((rule.left, rule.tail) for rule in grammar.rules)
        self._templates: dict[Symbol, list[Template]] = {}
        self.headless = Branch(None, tokenizer)
        self.headed = [(pattern, Branch(None, tokenizer)) for pattern in compiled_headers(tokenizer.headers)]
        self._goes_on = False
        (start,) = grammar.starts
        for tail in self._tails.get(start, ()):
            self._add(start, tail)

    @classmethod
    def of(cls, grammar: Grammar[Any]) -> "TemplateMatcher | None":
        if not isinstance(grammar.tokenizer, LogTokenizer) or not grammar.is_context_free or len(grammar.starts) > 1:
            return None
        try:
            return cls(grammar, grammar.tokenizer)
        except (_UnusualFormError, RecursionError):
            return None

    def _add(self, start: Symbol, tail: Tail) -> None:
        headers = self.tokenizer.headers
        match tail:
            case (NonTerminal() as choice,):
                branch = self.headless
            case (TokenClass() as header, NonTerminal() as choice) if header.pattern in headers:
                at = headers.index(header.pattern)
                if self.headed[at][1].header is None:
                    self.headed[at] = self.headed[at][0], Branch(header, self.tokenizer)
                branch = self.headed[at][1]
            case _ if tail == (start, LINE_END, CONTINUATION) and (CONTINUATION,) in self._tails[start]:
                self._goes_on = True
                return
            case _:
                raise _UnusualFormError
        for template in self._choices(choice):
            branch.add(template, continues=choice == CONTINUATION)

    def _choices(self, choice: Symbol) -> list[Template]:
        if choice not in self._templates:
            options = self._tails.get(choice, [])
            if not all(len(option) == 1 and option[0] in self._tails for option in options):
                raise _UnusualFormError
            self._templates[choice] = [
                Template(name.name, tail, self._tails) for (name,) in options for tail in self._tails[name]
            ]
        return self._templates[choice]

    @property
    def branches(self) -> list[Branch]:
        return [*(branch for _, branch in self.headed), self.headless]

    def match(self, line: str) -> tuple[LineKind, list[str]] | None:
        """The kind of a line, and the values of its fields."""
        if not line.isascii():
            line = nfc(line)
        bare = line.lstrip()
        for pattern, branch in self.headed:
            if head := pattern.match(bare):
                if not (found := branch.match(words_of(bare[head.end() :]))):
                    return None
                return found[0], [head[group] or "" for group in branch.groups] + _values(*found)
        found = self.headless.match([line.rstrip()] if self.tokenizer.is_continuation(line) else words_of(line))
        return found and (found[0], _values(*found))

    def accepts(self, text: str) -> bool:
        if "\n" not in text:
            return self.match(text) is not None
        first, *others = [line for line in text.split("\n") if line.strip()] or [""]
        if others and not self._goes_on:
            return False
        return bool(self.match(first)) and all(found and found[0].continues for found in map(self.match, others))


def _values(kind: LineKind, match: re.Match[str]) -> list[str]:
    values = [match[group] or "" for group in kind.template.groups]
    if kind.template.has_phrases:
        return [value.removeprefix("\n").replace("\n", " ") for value in values]
    return values
