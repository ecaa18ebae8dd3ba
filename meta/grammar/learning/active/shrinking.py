"""Shrinking a counterexample until it shows one new thing, by greedy delta debugging (Zeller and Hildebrandt 2002).

Most cuts give nonsense, so only those are asked about whose joins have been seen in valid texts.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.table import Frame, Table, Tokens, grouped

Focus = Callable[[Tokens], int]
"""The place of what matters in a text, or -1."""

_EDGE = "\U0010ffff"
"""Stands before and after a text in its n-grams."""
_INSIDE_A_LINE = -1
_LONG = 30
"""A text of more tokens is cut by its lines first, and with few tries at each place."""
_TINY = 14
"""In a text of at most so many tokens every cut is worth a question."""
_TRIES = 3
_DOUBTS = 4
_WINDOW = 200
"""How many tokens from the failure a kept part may begin, unless it begins a line."""
_FILLERS = 4
_FRAMES = 10
_WORDS = 60
_FEW_TOKENS = 3000
_SUBSTITUTE_TRIES = 8


class Text(NamedTuple):
    tokens: Tokens
    columns: Sequence[int]
    """For each token, its indentation if it begins a line."""

    @classmethod
    def unlined(cls, tokens: Tokens) -> "Text":
        return cls(tokens, [_INSIDE_A_LINE] * len(tokens))

    def edited(self, edits: "Sequence[_Edit]") -> "Text":
        """The edits come last first."""
        columns = list(self.columns)
        for start, end, filler in edits:
            columns[start:end] = [*columns[start : start + 1], *[_INSIDE_A_LINE] * len(filler)][: len(filler)]
        return Text(_edited(self.tokens, edits), columns)


class _Edit(NamedTuple):
    start: int
    end: int
    filler: Tokens = ""


def _edited(tokens: Tokens, edits: Sequence[_Edit]) -> Tokens:
    for start, end, filler in edits:
        tokens = tokens[:start] + filler + tokens[end:]
    return tokens


def _partners(tokens: Tokens, brackets: dict[str, str]) -> dict[int, int]:
    """Where each opening bracket is closed."""
    partners: dict[int, int] = {}
    opened: list[int] = []
    for at, token in enumerate(tokens):
        if token in brackets:
            opened.append(at)
        elif opened and token == brackets[tokens[opened[-1]]]:
            partners[opened.pop()] = at
    return partners


def _length(frame: Frame) -> int:
    return len(frame.before) + len(frame.after)


class Shrinker:
    def __init__(self, table: Table, teacher: Teacher) -> None:
        self._table, self._teacher = table, teacher
        self._grams: set[Tokens] = set()
        self._doubts: Counter[Tokens] = Counter()
        self._substitutes: list[Tokens] = []
        self.frequency: Counter[str] = Counter()

    def read(self, tokens: Tokens) -> None:
        """Note the joins of a valid text."""
        self.frequency.update(tokens)
        self._note(tokens)

    def find_substitutes(self, texts: Sequence[Tokens]) -> None:
        """Spans that a word can replace, as `true` can a comparison. Such a word is no part of what is around it."""
        alphabet = self._teacher.alphabet
        words = [word for word, _ in self.frequency.most_common() if alphabet.is_word(word)]
        for word in [word for word in words if alphabet.class_of(word) == word][:_WORDS]:
            edits: dict[Tokens, tuple[bool, Tokens]] = {}
            for tokens in texts:
                for start, end in itertools.combinations(range(len(tokens) + 1), 2):
                    span, edit = tokens[start:end], _Edit(start, end, word)
                    is_new = 1 < len(span) <= _TINY and word not in (span[0], span[-1]) and span not in edits
                    if is_new and self._joins(tokens, edit, 2) and alphabet.is_balanced(span):
                        edits[span] = not self._joins(tokens, edit, 3), _edited(tokens, [edit])
            spans = sorted(edits, key=lambda span: (edits[span][0], span[0] not in alphabet.brackets(), len(span)))
            spans = spans[:_SUBSTITUTE_TRIES]
            answers = self._teacher.each(edits[span][1] for span in spans)
            self._substitutes += itertools.islice(itertools.compress(spans, answers), 1)

    def is_atom(self, tokens: Tokens, at: int) -> bool:
        """Whether some longer span can take the place of a word in a valid text."""
        partners = _partners(tokens, self._teacher.alphabet.brackets())
        around = [_Edit(at, at + 1, tokens[start : end + 1]) for start, end in partners.items() if start < at < end]
        spans = dict.fromkeys([*self._substitutes, *(phrase.instance for phrase in self._table.live_phrases)])
        edits = [_Edit(at, at + 1, span) for span in spans if len(span) > 1 and tokens[at] not in (span[0], span[-1])]
        edits.sort(key=lambda edit: len(self._unseen(tokens, edit, 2)))
        is_sparse = self.frequency.total() < _FEW_TOKENS
        plausible = [
            *around[:1],
            *(edit for edit in edits[:_SUBSTITUTE_TRIES] if is_sparse or self._joins(tokens, edit, 2)),
        ]
        return any(self._teacher.each(_edited(tokens, [edit]) for edit in plausible))

    def shrink(self, text: Text, focus: Focus) -> Iterator[Text]:
        """Ever shorter texts that are valid, and in which the focus still finds something."""
        self._note(text.tokens)
        fillers = self._fillers()
        while smaller := self._step(text, fillers, focus):
            text = smaller
            if len(text.tokens) <= _LONG:
                self._note(text.tokens)
            yield text

    def _note(self, tokens: Tokens) -> None:
        padded = _EDGE + tokens + _EDGE
        self._grams.update(padded[at : at + size] for size in (2, 3) for at in range(len(padded)))

    def _fillers(self) -> list[Tokens]:
        """What may replace a span, the plainest first: the commonest class, and the shortest members of columns."""
        table = self._table
        commonest = sorted(self._teacher.alphabet.classes, key=self.frequency.__getitem__)[-1:]
        shortest: Counter[Tokens] = Counter()
        for column in grouped(table.contexts, lambda context: context.members >> 1):
            instances = [phrase.instance for phrase in table.phrases_in(column[0].members & ~1)]
            if instances:
                shortest[min(instances, key=len)] += len(column)
        known = (instance for instance, _ in shortest.most_common(_FILLERS))
        return list(dict.fromkeys([*commonest, *known]))

    def _frames(self) -> list[Frame]:
        """Those of the widest enclosed contexts, the shortest first."""
        enclosed = (context for context in self._table.live_contexts[1:] if context.is_enclosed)
        columns = sorted(grouped(enclosed, attrgetter("valid")), key=lambda alike: -alike[0].valid.bit_count())
        frames = [min((context.frame for context in alike), key=_length) for alike in columns[:_FRAMES]]
        return sorted(frames, key=_length)

    def _step(self, text: Text, fillers: list[Tokens], focus: Focus) -> Text | None:
        cuts = _Cuts(text, self._teacher.alphabet.brackets(), focus(text.tokens), fillers)
        for edits in self._attempts(text.tokens, cuts, focus):
            edits, asked = itertools.tee(edits)
            for edit, valid in zip(edits, self._teacher.each(_edited(text.tokens, e) for e in asked), strict=True):
                if valid:
                    return text.edited(edit)
                unseen = [gram for part in edit for gram in self._unseen(text.tokens, part, 2)]
                self._doubts.update(unseen if len(unseen) == 1 else ())
        return None

    def _attempts(self, tokens: Tokens, cuts: "_Cuts", focus: Focus) -> Iterator[Iterator[Sequence[_Edit]]]:
        """Kinds of cut, the likeliest to gain much first."""
        is_long = len(tokens) > _LONG
        frames = self._frames()

        def worthwhile(places: Iterable[Iterable[Sequence[_Edit]]], order: int) -> Iterator[Sequence[_Edit]]:
            for place in places:
                plausible = (edits for edits in place if all(self._joins(tokens, edit, order) for edit in edits))
                rejected = (edits for edits in plausible if focus(_edited(tokens, edits)) >= 0)
                yield from itertools.islice(rejected, _TRIES if is_long else None)

        if cuts.has_lines:
            yield worthwhile(cuts.kept_lines(), 2)
            yield worthwhile(cuts.dropped_lines(), 2)
        yield worthwhile(cuts.emptied_brackets(), 1)
        for order in 3, 2, *[1] * (len(tokens) <= _TINY):
            yield worthwhile(cuts.kept_spans(), order)
            yield worthwhile(cuts.replaced_spans(), order)
            yield worthwhile(cuts.moved(frames) if not is_long else (), max(order, 2))
            yield worthwhile(cuts.unwrapped(), order)
            yield worthwhile(cuts.hoisted() if not is_long else (), order)

    def _joins(self, tokens: Tokens, edit: _Edit, order: int) -> bool:
        """Whether the n-grams that the edit makes have been seen or, with order 1, have not yet failed often."""
        if order == 1:
            return all(self._doubts[gram] < _DOUBTS for gram in self._unseen(tokens, edit, 2))
        return not self._unseen(tokens, edit, order)

    def _unseen(self, tokens: Tokens, edit: _Edit, order: int) -> list[Tokens]:
        start, end, filler = edit
        before = (_EDGE + tokens[max(start - order + 1, 0) : start])[1 - order :]
        after = (tokens[end : end + order - 1] + _EDGE)[: order - 1]
        joined = before + filler + after
        grams = (joined[at : at + order] for at in range(len(joined) - order + 1))
        return [gram for gram in grams if gram not in self._grams]


class _Cuts:
    """The ways to cut one text, in groups that begin at one place. `failure` is where the recogniser stopped."""

    def __init__(self, text: Text, brackets: dict[str, str], failure: int, fillers: list[Tokens]) -> None:
        self._tokens, self._columns = text
        self._failure, self._fillers = min(failure, len(text.tokens) - 1), fillers
        self._closers = set(brackets.values())
        self._partner = _partners(text.tokens, brackets)
        self._lines = [at for at, column in enumerate(self._columns) if column != _INSIDE_A_LINE]
        self.has_lines = len(self._lines) > 1

    def kept_lines(self) -> Iterator[Iterator[list[_Edit]]]:
        """A line with the deeper ones after it is nearly always a phrase. Those that hold the failure, inmost first."""
        deepest, tries = len(self._tokens) * 100, 0
        for start in (line for line in reversed(self._lines) if line <= self._failure):
            tries = tries + 1 if self._columns[start] == deepest else 0
            if self._columns[start] <= deepest:
                deepest = self._columns[start]
                if tries < _TRIES or not start:
                    yield self._kept(start, self._block_ends(start))

    def dropped_lines(self) -> Iterator[Iterator[list[_Edit]]]:
        for start in self._lines:
            yield ([_Edit(start, end)] for end in self._sparing(start, self._block_ends(start)))

    def emptied_brackets(self) -> Iterator[list[list[_Edit]]]:
        for start, end in sorted(self._partner.items()):
            if end > start + 1 and not self._is_spared(start + 1, end):
                yield [[_Edit(start + 1, end)]]

    def kept_spans(self) -> Iterator[Iterator[list[_Edit]]]:
        for start in range(self._failure, max(self._failure - _WINDOW, -1), -1):
            yield self._kept(start, self._ends(start))

    def replaced_spans(self) -> Iterator[Iterator[list[_Edit]]]:
        for start in range(len(self._tokens)):
            ends = self._sparing(start, self._ends(start))
            yield ([_Edit(start, end, filler)] for end in ends for filler in self._plainer(self._tokens[start:end]))

    def unwrapped(self) -> Iterator[Iterator[list[_Edit]]]:
        """Brackets go, with or without the tokens before them, and what they held stays."""
        for start, end in sorted(self._partner.items()):
            firsts = range(max(start - _TRIES + 1, 0), start + 1)
            yield (
                [_Edit(end, end + 1), _Edit(first, start + 1)]
                for first in firsts
                if start in {first, *self._ends(first)}
            )

    def moved(self, frames: list[Frame]) -> Iterator[Iterator[list[_Edit]]]:
        """A span with the failure in it goes into a known context."""
        length = len(self._tokens)
        for start in range(self._failure, -1, -1):
            yield (
                [_Edit(end, length, frame.after), _Edit(0, start, frame.before)]
                for end in self._ends(start)
                for frame in frames
                if end > self._failure and _length(frame) + end - start < length
            )

    def hoisted(self) -> Iterator[list[list[_Edit]]]:
        """The token at the failure takes the place of a span around it."""
        at = self._failure
        for start in range(at):
            yield [[_Edit(start, end, self._tokens[at])] for end in self._ends(start) if end > at + 1]

    def _kept(self, start: int, ends: Iterable[int]) -> Iterator[list[_Edit]]:
        length = len(self._tokens)
        return ([_Edit(end, length), _Edit(0, start)] for end in ends if end > self._failure and end - start < length)

    def _plainer(self, span: Tokens) -> list[Tokens]:
        earlier = itertools.takewhile(span.__ne__, self._fillers)
        return ["", *(filler for filler in earlier if len(filler) < len(span) or len(filler) == len(span) == 1)]

    def _sparing(self, start: int, ends: Iterable[int]) -> list[int]:
        """The longest first."""
        return list(itertools.takewhile(lambda end: not self._is_spared(start, end), ends))[::-1]

    def _is_spared(self, start: int, end: int) -> bool:
        """In a long text the failure stays, or the search would wander from one novelty to the next."""
        return len(self._tokens) > _LONG and start <= self._failure < end

    def _ends(self, start: int) -> Iterator[int]:
        """Where a span with balanced brackets may end."""
        at = start
        while at < len(self._tokens) and self._tokens[at] not in self._closers:
            at = self._partner.get(at, at) + 1
            yield at

    def _block_ends(self, start: int) -> Iterator[int]:
        """Where whole lines may end, none of which is less deep than the first."""
        depth = self._columns[start]
        for end in self._ends(start):
            if end == len(self._tokens) or self._tokens[end] in self._closers:
                yield end
            elif _INSIDE_A_LINE != self._columns[end] <= depth:
                yield end
                if self._columns[end] < depth:
                    return
