"""Shrinking a counterexample until it shows one new thing, by greedy delta debugging (Zeller and Hildebrandt 2002).

Most cuts give nonsense, so only those are asked about whose joins have been seen in valid texts.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import attrgetter

from meta.core.sequences import grouped
from meta.grammar.learning.active.alphabet import Teacher
from meta.grammar.learning.active.cuts import LONG, TRIES, Cuts, Edit, Text, edited, frame_length, partners_of
from meta.grammar.learning.active.table import Frame, ObservationTable, Tokens

Focus = Callable[[Tokens], int]
"""The place of what matters in a text, or -1."""

_EDGE = "\U0010ffff"
"""Stands before and after a text in its n-grams."""
_TINY = 14
"""In a text of at most so many tokens every cut is worth a question."""
_DOUBTS = 4
_FILLERS = 4
_FRAMES = 10
_WORDS = 60
_FEW_TOKENS = 3000
_SUBSTITUTE_TRIES = 8


class Shrinker:
    def __init__(self, table: ObservationTable, teacher: Teacher) -> None:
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
                    span, edit = tokens[start:end], Edit(start, end, word)
                    is_new = 1 < len(span) <= _TINY and word not in (span[0], span[-1]) and span not in edits
                    if is_new and self._joins(tokens, edit, 2) and alphabet.is_balanced(span):
                        edits[span] = not self._joins(tokens, edit, 3), edited(tokens, [edit])
            spans = sorted(edits, key=lambda span: (edits[span][0], span[0] not in alphabet.brackets(), len(span)))
            spans = spans[:_SUBSTITUTE_TRIES]
            answers = self._teacher.each(edits[span][1] for span in spans)
            self._substitutes += itertools.islice(itertools.compress(spans, answers), 1)

    def is_atom(self, tokens: Tokens, at: int) -> bool:
        """Whether some longer span can take the place of a word in a valid text."""
        partners = partners_of(tokens, self._teacher.alphabet.brackets())
        around = [Edit(at, at + 1, tokens[start : end + 1]) for start, end in partners.items() if start < at < end]
        spans = dict.fromkeys([*self._substitutes, *(phrase.instance for phrase in self._table.live_phrases)])
        edits = [Edit(at, at + 1, span) for span in spans if len(span) > 1 and tokens[at] not in (span[0], span[-1])]
        edits.sort(key=lambda edit: len(self._unseen(tokens, edit, 2)))
        is_sparse = self.frequency.total() < _FEW_TOKENS
        plausible = [
            *around[:1],
            *(edit for edit in edits[:_SUBSTITUTE_TRIES] if is_sparse or self._joins(tokens, edit, 2)),
        ]
        return any(self._teacher.each(edited(tokens, [edit]) for edit in plausible))

    def shrink(self, text: Text, focus: Focus) -> Iterator[Text]:
        """Ever shorter texts that are valid, and in which the focus still finds something."""
        self._note(text.tokens)
        fillers = self._fillers()
        while smaller := self._step(text, fillers, focus):
            text = smaller
            if len(text.tokens) <= LONG:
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
        for column in grouped(table.contexts, lambda context: context.members >> 1).values():
            instances = [phrase.instance for phrase in table.phrases_in(column[0].members & ~1)]
            if instances:
                shortest[min(instances, key=len)] += len(column)
        known = (instance for instance, _ in shortest.most_common(_FILLERS))
        return list(dict.fromkeys([*commonest, *known]))

    def _frames(self) -> list[Frame]:
        """Those of the widest enclosed contexts, the shortest first."""
        enclosed = (context for context in self._table.live_contexts[1:] if context.is_enclosed)
        columns = sorted(grouped(enclosed, attrgetter("valid")).values(), key=lambda alike: -alike[0].valid.bit_count())
        frames = [min((context.frame for context in alike), key=frame_length) for alike in columns[:_FRAMES]]
        return sorted(frames, key=frame_length)

    def _step(self, text: Text, fillers: list[Tokens], focus: Focus) -> Text | None:
        cuts = Cuts(text, self._teacher.alphabet.brackets(), focus(text.tokens), fillers)
        for edits in self._attempts(text.tokens, cuts, focus):
            edits, asked = itertools.tee(edits)
            for edit, valid in zip(edits, self._teacher.each(edited(text.tokens, e) for e in asked), strict=True):
                if valid:
                    return text.edited(edit)
                unseen = [gram for part in edit for gram in self._unseen(text.tokens, part, 2)]
                self._doubts.update(unseen if len(unseen) == 1 else ())
        return None

    def _attempts(self, tokens: Tokens, cuts: Cuts, focus: Focus) -> Iterator[Iterator[Sequence[Edit]]]:
        """Kinds of cut, the likeliest to gain much first."""
        is_long = len(tokens) > LONG
        frames = self._frames()

        def worthwhile(places: Iterable[Iterable[Sequence[Edit]]], order: int) -> Iterator[Sequence[Edit]]:
            for place in places:
                plausible = (edits for edits in place if all(self._joins(tokens, edit, order) for edit in edits))
                rejected = (edits for edits in plausible if focus(edited(tokens, edits)) >= 0)
                yield from itertools.islice(rejected, TRIES if is_long else None)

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

    def _joins(self, tokens: Tokens, edit: Edit, order: int) -> bool:
        """Whether the n-grams that the edit makes have been seen or, with order 1, have not yet failed often."""
        if order == 1:
            return all(self._doubts[gram] < _DOUBTS for gram in self._unseen(tokens, edit, 2))
        return not self._unseen(tokens, edit, order)

    def _unseen(self, tokens: Tokens, edit: Edit, order: int) -> list[Tokens]:
        start, end, filler = edit
        before = (_EDGE + tokens[max(start - order + 1, 0) : start])[1 - order :]
        after = (tokens[end : end + order - 1] + _EDGE)[: order - 1]
        joined = before + filler + after
        grams = (joined[at : at + order] for at in range(len(joined) - order + 1))
        return [gram for gram in grams if gram not in self._grams]
