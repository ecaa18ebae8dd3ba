"""From a shape and its messages to the right-hand side of a rule, with a type for each field."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping

from meta.core.sequences import numberings
from meta.grammar.learning.records.field_types import TYPES, escaped, few_words, type_of
from meta.grammar.learning.records.shapes import PIECES, VALUE, WORDS
from meta.grammar.model.symbols import NonTerminal, Symbol, Terminal, TokenClass

Tail = tuple[Symbol, ...]

_IN_QUOTES = [name for name in TYPES if name not in ("FIGURE", "WORD")]
_UNQUOTED = [name for name in TYPES if name != "STRING"]
_WIDE = ("NAME", "FIGURE", "WORD", "TOKEN")
_STAMP = re.compile(r"(?:WEEKDAY MONTH NUMBER TIME NUMBER|(?:WEEKDAY )?MONTH NUMBER TIME|DATE TIME)(?!\S)")


class Fields:
    """Makes the symbols of one grammar, each under a name of its own."""

    def __init__(self) -> None:
        self.classes: dict[str, TokenClass] = {}
        self.phrases: dict[NonTerminal, list[Tail]] = {}
        """The rules of the fields that have several words."""

    def tail(self, shape: str, messages: Mapping[str, int]) -> Tail:
        columns = iter(_values(shape, messages))
        has_wording = bool(re.search(r"[^\W\d_]", shape))
        symbols = [self._symbol(word, columns, has_wording) for word in shape.split("\n") if shape]
        return tuple(self._with_whole_stamps(symbols))

    def token_class(self, name: str, pattern: str) -> TokenClass:
        return next(
            kind
            for numbered in numberings(name)
            if (kind := self.classes.get(numbered) or self._new_class(numbered, pattern)).pattern == pattern
        )

    def _new_class(self, name: str, pattern: str) -> TokenClass:
        self.classes[name] = TokenClass(name, pattern)
        return self.classes[name]

    def _symbol(self, word: str, columns: Iterator[Counter[str]], has_wording: bool) -> Symbol:
        if word == WORDS:
            return self._list(next(columns))
        if VALUE not in word:
            return Terminal(word)
        if word == VALUE:
            return self.token_class(*_typed(next(columns), _UNQUOTED, has_wording))
        first, *others = word.split(VALUE)
        name, pattern, quotes, groups = first, escaped(first), first.count('"'), set[str]()
        for text in others:
            values = next(columns)
            kind, body = _typed(values, _IN_QUOTES if quotes % 2 else _UNQUOTED, has_wording)
            if kind == "NAME" and quotes % 2 and name.endswith('"') and text.startswith('"'):
                kind, body = "STRING", TYPES["STRING"]  # the quotes are there for values that are no names
            group = next(numbered for numbered in numberings(kind) if numbered not in groups)
            groups.add(group)
            name += kind + text
            pattern += f"(?P<{group}>{body}){'?' * ('' in values and kind != 'STRING')}{escaped(text)}"
            quotes += text.count('"')
        return self.token_class(name, pattern)

    def _list(self, values: Counter[str]) -> NonTerminal:
        words = {word for value in values for word in value.split("\n") if word}
        kind = type_of(words, [name for name in _UNQUOTED if name != "NAME"])
        if kind in ("WORD", "TOKEN"):
            kind, name = "TOKEN", "TEXT"
        else:
            name = f"{kind}_LIST"
        item = self.token_class(kind, TYPES[kind])
        head = NonTerminal(f"OPTIONAL_{name}" if "" in values else name)
        self.phrases[head] = [(item, head), () if "" in values else (item,)]
        return head

    def _with_whole_stamps(self, symbols: list[Symbol]) -> Iterator[Symbol]:
        """A date and a time in several words are one field."""
        names = [symbol.name.replace(" ", "") if isinstance(symbol, TokenClass) else "-" for symbol in symbols]
        names = [name.replace("INTEGER", "NUMBER") for name in names]
        at = 0
        while at < len(symbols):
            stamp = _STAMP.match(" ".join(names[at : at + 5]))
            tail = tuple(symbols[at : at + (len(stamp[0].split()) if stamp else 1)])
            if stamp:
                heads = map(NonTerminal, numberings("TIMESTAMP"))
                yield next(head for head in heads if self.phrases.setdefault(head, [tail]) == [tail])
            else:
                yield tail[0]
            at += len(tail)


def _typed(values: Counter[str], among: list[str], has_wording: bool) -> tuple[str, str]:
    given = [value for value in values if value]
    kind = type_of(given, among, values.total())
    if kind == "NAME" and (listed := few_words(values)):
        return "CHOICE", listed
    if kind in _WIDE and not has_wording:  # or the template would accept nearly anything
        kinds = dict.fromkeys(type_of([value], among) for value in given)
        return kind, "|".join(TYPES[name] for name in among if name in kinds)
    return kind, TYPES[kind]


def _values(shape: str, messages: Mapping[str, int]) -> list[Counter[str]]:
    """What stands in each hole."""
    columns = [Counter[str]() for character in shape if character in (VALUE, WORDS)]
    if not columns:
        return columns
    parts = PIECES.split(shape)
    holes = [at for at, part in enumerate(parts) if part == VALUE]
    pattern = None
    for message, count in messages.items():
        own = PIECES.split(message)
        values = [own[at] for at in holes] if len(own) == len(parts) else []
        for at in holes[: len(values)]:
            own[at] = VALUE
        if own != parts or len(values) != len(columns):
            pattern = pattern or _aligner(shape)
            match = pattern.fullmatch("\n" + message)
            assert match, "a message has the shape of its group"
            values = [value.removeprefix("\n") for value in match.groups()]
        for column, value in zip(columns, values, strict=True):
            column[value] += count
    return columns


def _aligner(shape: str) -> re.Pattern[str]:
    words = (
        "((?:\n.+)*?)" if word == WORDS else "\n" + "(.*?)".join(map(re.escape, word.split(VALUE)))
        for word in shape.split("\n")
    )
    return re.compile("".join(words))
