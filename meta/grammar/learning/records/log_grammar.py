"""The grammar of a log: its headers, and a rule for each template. An earlier grammar's templates keep their names."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from meta.core.errors import MetaError
from meta.core.files import nfc
from meta.core.graphs import reachable
from meta.core.log_tokenizer import INDENTED, LogTokenizer
from meta.core.sequences import gathered, numberings
from meta.grammar.extraction.classes import form_of
from meta.grammar.extraction.matcher import CONTINUATION, LINE_END, TemplateMatcher
from meta.grammar.extraction.record import HOLE
from meta.grammar.learning.records.headers import headers_of
from meta.grammar.learning.records.mining import literals, mine
from meta.grammar.learning.records.recognition import has_stamp
from meta.grammar.learning.records.shapes import VALUE, WORDS, message_of
from meta.grammar.learning.records.templates import Fields, Tail
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass

_START, _MESSAGE, _OTHER, _INDENTED = map(NonTerminal, ("S", "Message", "OtherLine", "IndentedLine"))
_CHOICES = _MESSAGE, _OTHER, CONTINUATION
"""Messages after a header; lines without one that have a time stamp; and those that have neither."""
_STACK_FRAME = re.compile(r'\t\S|[ \t]+(?:at \S|File ")')
_WORDS_IN_A_NAME, _LONGEST_NAME = 4, 36
_DRAWS, _MAX_LISTED = 30, 10


def log_grammar(texts: Iterable[str], earlier: Grammar[Any] | None = None) -> Grammar[Any]:
    """With an `earlier` one, give only the lines that it rejects."""
    lines = [line for text in texts for line in nfc(text).split("\n") if line.strip()]
    tokenizer = _tokenizer(lines, earlier)
    book = _RuleBook(tokenizer, earlier)
    messages = {choice: Counter[str]() for choice in _CHOICES}
    for line, count in Counter(lines).items():
        header, message = tokenizer.cut(line)
        if not header and tokenizer.is_continuation(line):
            book.allow_indented_lines()
        elif header or not tokenizer.headers:
            messages[_MESSAGE][message_of(message)] += count
        else:
            messages[_OTHER if has_stamp(line) else CONTINUATION][message_of(message)] += count
    for choice, counts in messages.items():
        book.add_templates(choice, counts)
    return book.grammar()


def extended(earlier: Grammar[Any], texts: Sequence[str]) -> Grammar[Any]:
    matcher = earlier.derived(TemplateMatcher.of)
    if matcher is None:
        raise MetaError(
            "only a grammar of a log's templates can be extended with a log", "Learn anew, without --extend."
        )
    lines = (line for text in texts for line in text.split("\n"))
    return log_grammar([line for line in lines if not matcher.match(line)], earlier)


def notes_on(grammar: Grammar[Any], earlier: Grammar[Any] | None, lines: Sequence[str]) -> list[str]:
    """`lines` are those that it was learned from."""
    names, before = _templates(grammar), _templates(earlier) if earlier else {}
    assert isinstance(grammar.tokenizer, LogTokenizer)
    fields = dict.fromkeys(name for header in grammar.tokenizer.headers for name in re.compile(header).groupindex)
    header = f"Its header has: {', '.join(fields)}." if fields else "It has no header."
    notes = [f"Read as a log of {len(names)} template{'s' * (len(names) != 1)}. {header} `meta extract` makes a table."]
    uses = Counter(record.rule for record in grammar.extract_many(lines))
    if (single := sum(count == 1 and rule not in before for rule, count in uses.items())) > 1:
        notes.append(f"{single} templates rest on one line each. They keep its words, of which some may be values.")
    lists = {
        "New templates": [name for name in names if name not in before] if earlier else [],
        "Widened templates": [name for name, tail in before.items() if names.get(name) != tail],
        "Templates that end in free text": [
            name for name, tail in names.items() if tail[-1:] == (NonTerminal("TEXT"),)
        ],
    }
    for title, listed in lists.items():
        if listed:
            notes.append(f"{title}: {', '.join(listed[:_MAX_LISTED])}{', and more' * (len(listed) > _MAX_LISTED)}.")
    return notes


def _templates(grammar: Grammar[Any]) -> dict[str, Tail]:
    names = {rule.tail[0] for rule in grammar.rules if rule.left in _CHOICES and rule.tail}
    return {rule.left.name: rule.tail for rule in grammar.rules if rule.left in names}


def _tokenizer(lines: Sequence[str], earlier: Grammar[Any] | None) -> LogTokenizer:
    known = earlier.tokenizer if earlier else None
    if not isinstance(known, LogTokenizer):
        headers = headers_of(lines)
        return LogTokenizer(headers=headers, continuations=bool(headers) or any(map(_STACK_FRAME.match, lines)))
    if not known.headers:
        return known
    more = headers_of([line for line in lines if not known.cut(line)[0]])
    return known.model_copy(update={"headers": known.headers + more})


class _RuleBook:
    def __init__(self, tokenizer: LogTokenizer, earlier: Grammar[Any] | None) -> None:
        self._tokenizer, self._earlier = tokenizer, earlier
        self._fields = Fields()
        self._tails: dict[NonTerminal, list[Tail]] = {}
        if earlier:
            self._tails = gathered((rule.left, rule.tail) for rule in earlier.rules)
            self._fields.classes = {kind.name: kind for kind in earlier.terminals if isinstance(kind, TokenClass)}
            self._fields.phrases = {head: tails for head, tails in self._tails.items() if head.name.isupper()}

    def allow_indented_lines(self) -> None:
        if _INDENTED not in self._tails:
            self._tails[_INDENTED] = [(self._fields.token_class("INDENTED", INDENTED),)]
            self._tails.setdefault(CONTINUATION, []).append((_INDENTED,))

    def add_templates(self, choice: NonTerminal, messages: Mapping[str, int]) -> None:
        if not messages:
            return
        options = self._tails.setdefault(choice, [])
        known = {self._shape(name): name for (name,) in options if name != _INDENTED and self._is_single(name)}
        for shape, group in mine(messages, dict.fromkeys(known, 2)).items():
            own = {message: count for message, count in group.items() if message in messages}
            older = [known[message] for message in group if message not in messages]
            if own and len(older) == 1:
                self._tails[_named(older[0])] = [self._fields.tail(shape, own | self._drawn(older[0]))]
            elif own:
                name = self._name(shape)
                self._tails[name] = [self._fields.tail(shape, own)]
                options.append((name,))
        options.sort(key=lambda option: self._vagueness(option[0]))

    def _is_single(self, name: Symbol) -> bool:
        return len(self._tails.get(_named(name), ())) == 1

    def _shape(self, name: Symbol) -> str:
        def words(symbol: Symbol) -> Iterator[str]:
            if isinstance(symbol, TokenClass):
                yield form_of(symbol).marked.replace(HOLE, VALUE)
            elif isinstance(symbol, Terminal):
                yield symbol.name
            elif len(tails := self._fields.phrases.get(_named(symbol)) or self._tails[_named(symbol)]) > 1:
                yield WORDS
            else:
                yield from (word for part in tails[0] for word in words(part))

        return "\n".join(words(name))

    def _vagueness(self, name: Symbol) -> tuple[bool, int, int, str]:
        """Of the templates that fit a line the first counts, so the most definite must come first."""
        shape = self._shape(name)
        return WORDS in shape, -literals(shape), shape.count(VALUE) - len(shape), name.name

    def _drawn(self, name: Symbol) -> dict[str, int]:
        """Made-up messages of an earlier template, which the wider one must accept too."""
        from meta.grammar.analysis.generation import generate

        assert self._earlier
        alone = self._earlier.replace(starts=name, tokenizer=LogTokenizer(), origin=None)
        return {"\n".join(sentence): 1 for sentence in generate(alone, _DRAWS, seed=0)}

    def _name(self, shape: str) -> NonTerminal:
        words = re.findall(r"[^\W\d_]{2,}", shape)[:_WORDS_IN_A_NAME]
        stem = ""
        for word in words:
            if not stem or len(stem + word) <= _LONGEST_NAME:
                stem += word.title() if word.isupper() else word[0].upper() + word[1:]
        reserved = (_START, _INDENTED, *_CHOICES)
        names = map(NonTerminal, numberings(stem[:_LONGEST_NAME] or ("Values" if shape else "Empty")))
        return next(name for name in names if name not in self._tails and name not in reserved)

    def grammar(self) -> Grammar[Any]:
        headers = [self._fields.token_class("HEADER", header) for header in self._tokenizer.headers]
        starts: list[Tail] = [(header, _MESSAGE) for header in headers] or [(_MESSAGE,)]
        if _OTHER in self._tails:
            starts.append((_OTHER,))
        if CONTINUATION in self._tails:
            starts += [(CONTINUATION,), (_START, LINE_END, CONTINUATION)]
        tails = self._tails | self._fields.phrases | {_START: starts}

        def used_by(head: NonTerminal) -> list[NonTerminal]:
            return [symbol for tail in tails.get(head, ()) for symbol in tail if isinstance(symbol, NonTerminal)]

        order = reachable([_START], used_by)
        rules = [ProductionRule(head, tail) for head in order for tail in tails.get(head, ())]
        return Grammar(rules, _START, tokenizer=self._tokenizer)


def _named(symbol: Symbol) -> NonTerminal:
    return NonTerminal(symbol.name)
