"""Guesses at what the examples lack: known phrases in new places, or with a part dropped, repeated or exchanged.

Most guesses are invalid or accepted already. The others are counterexamples.
"""

import itertools
from collections.abc import Iterator
from operator import attrgetter

from meta.core.sequences import representatives
from meta.grammar.learning.active.alphabet import CodedAlphabet
from meta.grammar.learning.active.table import Context, ObservationTable, Phrase, Tokens
from meta.grammar.model.symbols import Terminal

_SEPARATORS = ",;"
_LONGEST_SPAN = 5
_ITEMS = 4


class Mutations:
    """Each method gives the guesses of one kind about phrases that examples have shown."""

    def __init__(self, table: ObservationTable, alphabet: CodedAlphabet) -> None:
        self._table, self._alphabet = table, alphabet
        self._brackets = alphabet.brackets()
        self._paired = {*self._brackets, *self._brackets.values()}
        self._separators = [alphabet.code(Terminal(sign)) for sign in _SEPARATORS]
        alphabet.encode(alphabet.lexicon.spare)

    def kinds(self) -> list[Iterator[Tokens]]:
        """Those that gain most for their questions first."""
        return [
            self.nestings(),
            self.lists(),
            self.drops(),
            self.exchanges(),
            self.words(),
            self.repeats(),
            self.nestings(),
        ]

    def nestings(self) -> Iterator[Tokens]:
        """Phrases that are valid in a hole, within a phrase that is valid in a context."""
        table = self._table
        fillers = sum(phrase.bit for phrase in representatives(table.live_phrases, attrgetter("valid")))
        columns = sum(1 << context.index for context in self._columns())
        for phrase in self._kinds():
            for context in [phrase.home, *table.contexts_in(phrase.valid & columns & table.closed)[:_ITEMS]]:
                for hole in phrase.holes:
                    frame = phrase.frame_of(hole, context.frame)
                    for filler in table.phrases_in((hole.valid | hole.near) & fillers):
                        yield frame.around(filler.instance)

    def lists(self) -> Iterator[Tokens]:
        """Members in a row, with or without a separator, and with one after the last."""
        for context in self._columns():
            items = self._items(context) if context.is_enclosed else []
            for separator in "", *self._separators:
                for first, second in itertools.product(items, repeat=2):
                    yield context.frame.around(first + separator + second)
                    yield context.frame.around(first + separator + second + separator)
                    yield context.frame.around(first + separator + first + separator + second)
                yield from (context.frame.around(item + separator) for item in items)

    def drops(self) -> Iterator[Tokens]:
        for phrase in self._shown():
            tokens, frame = phrase.instance, phrase.home.frame
            for start, end in self._spans(tokens):
                yield frame.around(tokens[:start] + tokens[end:])

    def repeats(self) -> Iterator[Tokens]:
        for phrase in self._kinds():
            tokens, frame = phrase.instance, phrase.home.frame
            for start, end in self._spans(tokens):
                yield frame.around(tokens[:end] + tokens[start:])
                yield frame.around(tokens[:end] + self._separators[0] + tokens[start:])

    def words(self) -> Iterator[Tokens]:
        """Each terminal that no phrase has, as a phrase of its own."""
        used = {terminal for phrase in self._table.live_phrases for terminal in phrase.terminals}
        for context in self._columns():
            yield from (context.frame.around(terminal) for terminal in self._terminals() if terminal not in used)

    def exchanges(self) -> Iterator[Tokens]:
        """Each terminal of a phrase, for each other."""
        for phrase in self._kinds():
            tokens, frame = phrase.instance, phrase.home.frame
            places = itertools.accumulate(len(p if isinstance(p, str) else p.witness) for p in phrase.parts)
            for part, end in zip(phrase.parts, places, strict=True):
                if isinstance(part, str) and part not in self._paired and len(tokens) > 1:
                    yield from (frame.around(tokens[: end - 1] + other + tokens[end:]) for other in self._terminals())

    def _shown(self) -> list[Phrase]:
        return [phrase for phrase in self._table.live_phrases if phrase.parts and phrase.row and not phrase.generation]

    def _kinds(self) -> list[Phrase]:
        """One of each set of phrases that differ only in their terminals."""

        def kind(phrase: Phrase) -> tuple[int, ...]:
            return phrase.valid, len(phrase.parts), *(hole.valid for hole in phrase.holes)

        return representatives(self._shown(), kind)

    def _columns(self) -> list[Context]:
        used = (context for context in self._table.live_contexts if context.owner is None or context.owner.row)
        return representatives(used, attrgetter("valid", "is_enclosed"))

    def _terminals(self) -> list[str]:
        return [code for code in self._alphabet if code not in self._paired]

    def _items(self, context: Context) -> list[Tokens]:
        """The plainest member, and those that are most particular to the context."""
        members = [phrase for phrase in self._table.phrases_in(context.members & ~1) if not phrase.is_list]
        particular = sorted(members, key=self._table.width)
        return list(dict.fromkeys(phrase.instance for phrase in [*members[:1], *particular]))[:_ITEMS]

    def _spans(self, tokens: Tokens) -> Iterator[tuple[int, int]]:
        for start in range(len(tokens)):
            for end in range(start + 1, min(start + _LONGEST_SPAN, len(tokens)) + 1):
                if self._alphabet.is_balanced(tokens[start:end]):
                    yield start, end
