"""Learning from examples too few for statistics, by what languages of data and programs are usually like.

Phrases that share a place share all their places, as in Clark and Eyraud's (2007) substitutable languages. But a list
stays where it was seen, and so do a key before `=` or `:` and the name in a pair of tags.
"""

import itertools
from collections import Counter
from collections.abc import Mapping, Sequence

from meta.grammar.learning.raw.brackets import Brackets
from meta.grammar.learning.raw.chart import Chart, Mismatch
from meta.grammar.learning.raw.placing import placings, slot_for
from meta.grammar.learning.raw.sketch import ROOT, Link, Sketch, Tokens
from meta.grammar.model.symbols import Terminal

_SEPARATORS = {",", ";", "\n"}
_BINDERS = {"=", ":", ":="}
_MERGER = 1.5
_TELLING_ABSENCE = 5.0
"""A guess is dropped if, were it right, the examples would have shown it so many times."""


class Analogy:
    def __init__(self, examples: Mapping[Tokens, int], tag: str | None) -> None:
        """The examples come with how often each was seen. `tag` is the token for the name in a tag."""
        self._tag = tag
        counts = Counter(token for example, count in examples.items() for token in example * count)
        self._rare = {token for token, count in counts.items() if count == 1 and token.isalnum()}
        self._function: int | None = None
        self._tags: set[int] = set()
        self.sketch = Sketch()
        self._brackets = Brackets(list(examples))
        self._fixed: set[int] = set()
        self._local: set[int] = set()
        self._lists: set[int] = set()
        for example in sorted(examples, key=len):
            self._add_functions(example)
            if not (chart := Chart(self.sketch, example)).accepted:
                self._place(example, chart)
                self._spread()
        self._retreat(examples)

    def _add_functions(self, tokens: Tokens) -> None:
        """A new word before a parenthesis may stand where the first such word does."""
        sketch = self.sketch
        for word, following in itertools.pairwise(tokens):
            if following == "(" and word in self._rare:
                self._function = self._function or sketch.word(Terminal(word))
                for slot in sketch.view.hosts.get(self._function, ()):
                    sketch.link(slot, sketch.word(Terminal(word)))

    def _place(self, tokens: Tokens, chart: Chart) -> None:
        sketch = self.sketch
        natural = [
            entry for entry in placings(sketch, chart, tokens, self._brackets) if self._is_natural(tokens, *entry[1])
        ]
        start, end, slots = min(natural, key=lambda entry: entry[0] + _MERGER * self._merges(chart, entry[1]))[1]
        pieces = [part for piece in chart.pieces(start, end, slots) for part in self._uncalled(tokens, *piece, start)]
        contents = [
            chart.phrases(*piece) if piece[1] - piece[0] > 1 else [sketch.word(Terminal(tokens[piece[0]]))]
            for piece in pieces
        ]
        operands = [chart.spans(slots, *piece) for piece in pieces]
        slot = slot_for(sketch, slots)
        phrases = [known[0] if known else next(iter(sketch.members[slot])) for known in contents]
        if len(phrases) == 1:
            sketch.link(slot, phrases[0])
            return
        body = [sketch.slot(phrase) for phrase in phrases]
        sketch.link(slot, phrase := sketch.row(body))
        words = [tokens[at] if past - at == 1 else "" for at, past in pieces]
        solid = [at for at, word in enumerate(words) if word.strip(" ") or not word]
        self._fixed.update(
            body[at] for at, after in itertools.pairwise(solid) if words[after] in _BINDERS and words[at]
        )
        if self._tag in words:  # attributes may come only before the end of an opening tag
            ends = [at for at, word in enumerate(words) if word in ("/", ">")][:1]
            self._tags.update(
                body[at] for at, word in enumerate(words) if word in ("<", "/", ">", self._tag) and at not in ends
            )
            self._fixed |= self._tags
        between = {words[at] for at in solid[1:-1] if not operands[at]}
        if slot != ROOT and len(solid) > 1 and operands[solid[0]]:
            if between <= _SEPARATORS and operands[solid[-1]]:
                self._lists.add(phrase)
                for at in solid[0], solid[-1]:
                    sketch.link(body[at], phrase)
            if between <= _SEPARATORS | _BINDERS | {"."} or phrase in self._lists:
                self._local.add(phrase)

    def _merges(self, chart: Chart, mismatch: Mismatch) -> bool:
        """Whether a phrase that has its places already would join another's."""
        return any(phrase in self.sketch.view.home for phrase in chart.phrases(mismatch.start, mismatch.end))

    def _is_natural(self, tokens: Tokens, start: int, end: int, slots: Sequence[int]) -> bool:
        """A sign stands for a sign, and nothing for a bracket or a space."""
        view = self.sketch.view
        if slots == (ROOT,):
            return True
        usual = [token for slot in slots for token in view.tokens(view.filling(slot))]
        if not self._tags.isdisjoint(slots) or (self._tag in usual[1:] and len(slots) > 1):
            return False
        if self._tag and usual in (["/"], [">"]):
            return tokens[end - 1] == usual[0] and "<" not in tokens[start:end]
        if self._brackets.unmatched(usual) or " " in (usual[0], usual[-1], tokens[start], tokens[end - 1]):
            return False
        if usual[0].isalnum() or usual[-1].isalnum():
            spaced = (" ", *tokens, " ")
            infix = [
                spaced[at] == spaced[at + 2] == " " and not tokens[at].isalnum() and tokens[at] not in self._brackets
                for at in (start, end - 1)
            ]
            if any(infix) and (end - start > 1 or view.owner[slots[0]] in self._lists):
                return False
        elif len(usual) == 1 and end - start > 1:
            return False
        return not self._fixed.issuperset(slots) or usual[0] not in tokens[start + 1 : end]

    def _uncalled(self, tokens: Tokens, start: int, end: int, first: int) -> list[tuple[int, int]]:
        """Brackets after a word are that word's own, though they may look like a known phrase."""
        before = [token for token in tokens[first:start] if token != " "][-1:]
        if end - start < 3 or tokens[start] != "(" or not before or not before[0][-1].isalnum():
            return [(start, end)]
        inner = Chart(self.sketch, tokens).pieces(start + 1, end - 1)
        return [(start, start + 1), *inner, (end - 1, end)]

    def _spread(self) -> None:
        sketch = self.sketch
        free = [slot for slot in sketch.members if slot not in self._fixed]
        changed = True
        while changed:
            changed = False
            hosts: dict[int, list[int]] = {}
            for slot in free:
                for phrase in sketch.members[slot].keys() - self._local:
                    hosts.setdefault(phrase, []).append(slot)
            for slots in hosts.values():
                shared = sorted({phrase for slot in slots for phrase in sketch.members[slot]} - self._local)
                for slot, phrase in ((s, p) for s in slots for p in shared if p not in sketch.members[s]):
                    sketch.link(slot, phrase)
                    changed = True

    def _retreat(self, examples: Mapping[Tokens, int]) -> None:
        """Drop guessed words from much used slots, and the repetition of what always comes in pairs."""
        sketch, uses = self.sketch, Counter[Link]()
        for example, count in examples.items():
            for node in Chart(sketch, example).tree().walk():
                uses[node.link] += count
        totals = {slot: sum(uses[slot, phrase] for phrase in members) for slot, members in sketch.members.items()}
        hosts, unwanted = sketch.view.hosts, []
        for slot, phrase in sketch.links():
            seen = sum(uses[host, phrase] for host in hosts[phrase])
            if phrase in self._lists and slot in (body := sketch.bodies[phrase]):
                if seen > _TELLING_ABSENCE and not any(uses[inner, phrase] for inner in body):
                    unwanted.append((slot, phrase))
            elif phrase in sketch.terminals and not uses[slot, phrase]:
                rate = seen / sum(totals[host] for host in hosts[phrase] if uses[host, phrase]) if seen else 0
                unwanted += [(slot, phrase)] * (rate * totals[slot] >= _TELLING_ABSENCE)
        for link in unwanted:
            sketch.unlink(*link)
        sketch.tidy()
