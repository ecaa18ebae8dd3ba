"""A grammar for flat records without an oracle: their layout, with a pattern for each field."""

import itertools
import re
import statistics
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from meta.grammar.learning.lexical.patterns import token_class
from meta.grammar.learning.raw.fields import Fields, family_of, look_of
from meta.grammar.learning.raw.layouts import Layout, Surveyor
from meta.grammar.learning.raw.writing import distinctly_named
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.rules import ProductionRule
from meta.grammar.model.run import Deadline
from meta.grammar.model.sample import Sample
from meta.grammar.model.sentence import Sentence
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass
from meta.grammar.model.tree import Tree

_FEWEST_RECORDS = 15
_MAX_SURVEYED, _ROUNDS = 150, 6
_MAX_PLAIN_RULES = 15
_FIRST_CODE = 0x10000
_OPENERS = {")": "(", "]": "[", "}": "{"}
_SIGN_NAMES = {".": "Dot", "/": "Slash", "-": "Dash", "#": "Hash", "@": "At", "_": "Line", "\t": "Tab"}
_SPACES = token_class(" +", [" "])
_ANYTHING = TokenClass("TEXT", ".+", ("text", " "))

Item = TypeVar("Item")
Tail = tuple[Symbol, ...]


class Survey(NamedTuple):
    grammar: Grammar[Any]
    is_plain: bool
    """Whether the layout is so simple, or has such free text, that no other method need be tried."""


def learn_records(sample: Sample, deadline: Deadline) -> Survey | None:
    """None if the examples are no records."""
    distinct = list(dict.fromkeys(sample.positive))
    surveyed = distinct[:: len(distinct) // _MAX_SURVEYED + 1]
    for _ in range(_ROUNDS):
        if not _are_flat(surveyed) or (survey := _survey(surveyed, deadline)) is None:
            break
        grammar = survey.grammar.replace(tokenizer=sample.tokenizer)
        missed = [record for record, known in zip(distinct, grammar.accepts_many(distinct), strict=True) if not known]
        if not missed:
            return Survey(_with_single_spaces(grammar, distinct), survey.is_plain)
        surveyed += missed[:: len(missed) // (_MAX_SURVEYED // 3) + 1]
    return None


def _with_single_spaces(grammar: Grammar[Any], records: Sequence[Sentence]) -> Grammar[Any]:
    """Several spaces may stand only where some record has them."""
    if _SPACES not in grammar.terminals:
        return grammar
    padded = {tuple(map(family_of, r)) + tuple(t[:2] == "  " for t in r): r for r in records if "  " in r.text}
    wide, pending = set(), [parse.tree for parse in grammar.parse_many(padded.values())]
    while pending:
        if isinstance(node := pending.pop(), Tree):
            pending += [child for child in node.children if isinstance(child, Tree)]
            places = (at for at, child in enumerate(node.children) if isinstance(child, str) and child[:2] == "  ")
            wide |= {(node.label, len(node.children), at) for at in places}

    def narrowed(rule: ProductionRule) -> ProductionRule:
        single = (s == _SPACES and (rule.left.name, len(rule.tail), at) not in wide for at, s in enumerate(rule.tail))
        return ProductionRule(
            rule.head, (Terminal(" ") if one else s for one, s in zip(single, rule.tail, strict=True))
        )

    narrow = grammar.replace(rules=map(narrowed, grammar.rules))
    return narrow if all(narrow.accepts_many(records)) else grammar


def _are_flat(records: Sequence[Sentence]) -> bool:
    """Whether they are enough single lines, and no brackets hold their like or what could be a whole record."""
    if len(records) < _FEWEST_RECORDS or any("\n" in record for record in records):
        return False
    shapes = [tuple("" if family_of(token) else token for token in record if token.strip()) for record in records]
    if statistics.median(map(len, shapes)) <= 3 and any(_OPENERS.keys() & set(shape) for shape in shapes):
        return False  # the smallest texts of a language with brackets
    wholes, nested = set(shapes), 0
    for shape in shapes:
        opened: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
        nests = False
        for at, token in enumerate(shape):
            if token in opened:
                opened[token].append(at)
            elif places := opened.get(_OPENERS.get(token, "")):
                inner = shape[places.pop() + 1 : at]
                is_index = token == "]" and len(inner) == 1
                nests |= bool(places) or (inner in wholes and not is_index)
        nested += nests
    return nested <= len(records) // 25


def _survey(records: Sequence[Sentence], deadline: Deadline) -> Survey | None:
    # Runs of spaces are one sign, whatever their lengths.
    plain = [[" " if not token.strip(" ") else token for token in record] for record in records]
    codes = {token: chr(_FIRST_CODE + at) for at, token in enumerate(sorted({t for record in plain for t in record}))}
    rows = tuple(sorted("".join(map(codes.__getitem__, record)) for record in plain))
    families = {code: family for token, code in codes.items() if (family := look_of(token))}
    if (layout := Surveyor(rows, families, deadline).best_layout(rows)) is None:
        return None
    aligned = any(token.startswith("  ") for record in records for token in record)
    writer = _Writer({code: token for token, code in codes.items()}, Fields(records), aligned)
    grammar = writer.grammar(layout)
    has_lists = any(part.step.kind == "list" for part in layout.walk())
    return Survey(grammar, _ANYTHING in grammar.terminals or (not has_lists and len(grammar.rules) <= _MAX_PLAIN_RULES))


def _shared(rows: Sequence[Sequence[Item]]) -> tuple[Item, ...]:
    """What they all begin with."""
    return tuple(same[0] for same in itertools.takewhile(lambda items: len(set(items)) == 1, zip(*rows, strict=False)))


class _Writer:
    def __init__(self, tokens: dict[str, str], fields: Fields, aligned: bool) -> None:
        self._tokens, self._fields = tokens, fields
        self._space = _SPACES if aligned else Terminal(" ")
        self._heads: dict[tuple[str, tuple[Tail, ...]], NonTerminal] = {}
        self._tails: dict[Symbol, list[Tail]] = {}
        self._stems: dict[Symbol, str] = {}
        self._uses = Counter[str]()

    def grammar(self, layout: Layout) -> Grammar[Any]:
        start = NonTerminal("S")
        self._tails[start] = self._alternatives(layout, last=True)
        order: dict[Symbol, None] = {}
        pending: list[Symbol] = [start]
        while pending:
            if (symbol := pending.pop()) not in order:
                order[symbol] = None
                pending += reversed([inner for tail in self._tails.get(symbol, ()) for inner in tail])
        named = distinctly_named({symbol: symbol for symbol in order if isinstance(symbol, Terminal)})
        tails = ((head, tail) for head in order for tail in self._tails.get(head, ()))
        return Grammar(ProductionRule(head, [named.get(s, s) for s in tail]) for head, tail in tails)  # type: ignore[call-overload]

    def _alternatives(self, layout: Layout, last: bool) -> list[Tail]:
        """`last` says that nothing follows in the record."""
        kind = layout.step.kind
        if kind == "field":
            return self._field([self._tokens[code] for code in layout.rows if code])
        if last and self._is_prose(layout.rows):
            shared = map(self._tokens.__getitem__, _shared(layout.rows))
            signs = map(self._sign, itertools.takewhile(lambda token: not family_of(token), shared))
            return [(*signs, self._list((_ANYTHING,), ()))]
        if kind == "choice":
            return list(dict.fromkeys(tail for part in layout.parts for tail in self._alternatives(part, last)))
        if kind == "list":
            separator = tuple(self._sign(self._tokens[code]) for code in layout.step.separator)
            return [(self._list(self._tail(layout.parts[0], last=False), separator),)]
        tails = (self._tail(part, last and at == len(layout.parts)) for at, part in enumerate(layout.parts, 1))
        return [sum(tails, ())]

    def _field(self, values: list[str]) -> list[Tail]:
        if not values or not family_of(values[0]):
            return [tuple(map(self._sign, values[:1]))]
        return [(terminal,) for terminal in self._fields.terminals(values)]

    def _sign(self, token: str) -> Terminal:
        return self._space if token == " " else Terminal(token)

    def _is_prose(self, rows: Sequence[str]) -> bool:
        """Whether they are words between spaces, of many lengths, that begin in many ways."""
        texts = ["".join(map(self._tokens.__getitem__, row)) for row in rows]
        words = [text.split() for text in texts]
        plain = sum(word.isalpha() for own in words for word in own) >= 0.7 * sum(map(len, words))
        plain &= sum(own[0].isalpha() for text in texts if (own := re.sub(r"^\W+", "", text).split())) > len(rows) / 2
        beginnings = Counter(word for own in words for word in [word for word in own if word.isalnum()][:1])
        open_ended = sum(count == 1 for count in beginnings.values()) >= max(4, len(rows) / 8)
        return plain and open_ended and len(set(map(len, words))) >= 4 and all(texts)

    def _tail(self, layout: Layout, last: bool) -> Tail:
        tails = self._alternatives(layout, last)
        if len(tails) == 1:
            return tails[0]
        shared = _shared(tails)
        tails = [tail[len(shared) :] for tail in tails]
        tails.sort(key=lambda tail: not tail)
        stems = list(dict.fromkeys(self._stem(tail) for tail in tails if tail))
        stem = "Or".join(stems) if len(stems) <= 2 and len("".join(stems)) < 16 else f"{stems[0]}Etc"
        return (*shared, self._head("Optional" * (() in tails) + stem, stem, tails))

    def _list(self, item: Tail, separator: Tail) -> NonTerminal:
        stem = self._stem(item)
        head = self._head(f"{stem}List", stem, [item, separator])
        self._tails[head] = [item, (head, *separator, *item)]
        return head

    def _head(self, name: str, stem: str, tails: list[Tail]) -> NonTerminal:
        """Equal parts share one."""
        if (key := (name, tuple(tails))) not in self._heads:
            self._uses[name] += 1
            head = NonTerminal(name + (f"_{self._uses[name]}" if self._uses[name] > 1 or name == "S" else ""))
            self._heads[key], self._tails[head], self._stems[head] = head, tails, stem
        return self._heads[key]

    def _stem(self, tail: Iterable[Symbol]) -> str:
        """A word for the first symbol that is no space."""
        for symbol in tail:
            if symbol != self._space:
                name = self._stems.get(symbol) or symbol.name.title()
                if not re.search(r"[^\W_]", name):
                    name = _SIGN_NAMES.get(name[0]) or unicodedata.name(name[0], "Sign").split()[0].title()
                return re.sub(r"[\W_]", "", name)[:20]
        return "Space"
