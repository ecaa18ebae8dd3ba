"""Guesses beyond the examples, each made if the oracle accepts one sentence that shows it."""

import itertools
import string
from collections.abc import Iterator

from meta.grammar.learning.raw.brackets import Brackets
from meta.grammar.learning.raw.chart import Chart, derives, positions
from meta.grammar.learning.raw.examiner import Examiner
from meta.grammar.learning.raw.placing import slot_for
from meta.grammar.learning.raw.sketch import ROOT, Link
from meta.grammar.learning.raw.widening import takes_its_class
from meta.grammar.model.symbols import Terminal, TokenClass

_LONGEST_EDIT = 8
_SECOND_THOUGHTS, _MAX_THOUGHTS = 12, 300
_LONE_SIGNS = set(string.punctuation) - set("()[]{}\"'`\\")


class Guesser:
    def __init__(self, examiner: Examiner, brackets: Brackets) -> None:
        self._examiner, self._brackets = examiner, brackets
        self._swept: set[int] = set()

    def carve(self) -> bool:
        """Give a slot to each stretch of a phrase that is a known phrase, where another may take its place."""
        carved, sketch = False, self._examiner.sketch
        for phrase in list(sketch.bodies):
            while found := next(self._inner_phrases(phrase), None):
                slots, *phrases = found
                slot = slot_for(sketch, slots)
                self._examiner.earned.update((slot, chunk) for chunk in sketch.members[slot])
                for other in phrases:
                    sketch.link(slot, other)
                carved = True
        return carved

    def _inner_phrases(self, phrase: int) -> Iterator[tuple[tuple[int, ...], int, int]]:
        sketch = self._examiner.sketch
        view, body = sketch.view, sketch.bodies[phrase]
        fillings = [view.tokens(view.filling(slot)) for slot in body]
        bounds = [0, *itertools.accumulate(map(len, fillings))]
        chart = Chart(sketch, [token for filling in fillings for token in filling])
        for width in range(len(body) - 1, 1, -1):
            for start in range(len(body) - width + 1):
                slots = body[start : start + width]
                for known in chart.phrases(bounds[start], bounds[start + width]):
                    others = {tuple(view.hosts[other]): other for other in view.siblings(known)[::-1]}
                    for other in list(others.values())[:4]:
                        trial = view.with_tokens(slots, view.tokens(view.filling(ROOT, other)))
                        if not derives(sketch, trial) and self._examiner.valid(trial):
                            yield slots, known, other

    def spread(self) -> None:
        """Try phrases in slots, until none is left to try."""
        examiner = self._examiner
        while trials := {link: self._trial(link) for link in self._untried()}:
            examiner.tried.update(trials)
            passed = list(itertools.compress(trials, examiner.valid_each(trials.values())))
            for link in [link for link in passed if takes_its_class(examiner, link)]:
                examiner.sketch.link(*link)

    def _untried(self) -> Iterator[Link]:
        """For a new slot any phrase, and for an old one the siblings of those that it holds."""
        sketch, tried = self._examiner.sketch, self._examiner.tried
        view = sketch.view
        movable = [phrase for phrase in view.home if not self._is_rigid(phrase)]
        # Words that have so far been found in the same slots are tried one at a time, and refused together.
        kinds = {phrase: frozenset(view.hosts[phrase]) for phrase in movable if phrase in sketch.terminals}
        siblings = {phrase: view.siblings(phrase) for phrase in view.home}
        for slot, members in sketch.members.items():
            if slot in self._examiner.closed:
                continue
            is_new = slot not in self._swept and not all(map(self._is_rigid, members))
            self._swept.add(slot)
            near = dict.fromkeys(itertools.chain(*(siblings[member] for member in members), movable if is_new else ()))
            candidates = [phrase for phrase in near if phrase not in members and not self._is_covered(slot, phrase)]
            done = {kinds[phrase] for phrase in candidates if (slot, phrase) in tried and phrase in kinds}
            for phrase in candidates:
                if (slot, phrase) not in tried and kinds.get(phrase) not in done:
                    done.update([kinds[phrase]] if phrase in kinds else [])
                    yield slot, phrase

    def _trial(self, link: Link) -> list[str]:
        """The usual sentence with the link or, if its tokens would run together, one with other neighbours."""
        sketch, text = self._examiner.sketch, self._examiner.text
        view = sketch.view
        node = view.filling(*link)
        if text(tokens := view.tokens(view.completed(node))) is None and node.slot != ROOT:
            outer = view.wrapped(node)
            for at, child in enumerate(outer.children):
                for other in itertools.islice(sketch.members[child.slot], 8) if child is not node else ():
                    apart = view.tokens(view.completed(outer.with_child(at, view.filling(child.slot, other))))
                    if text(apart) is not None:
                        return apart
        return tokens

    def _is_rigid(self, phrase: int) -> bool:
        terminal = self._examiner.sketch.terminals.get(phrase)
        return terminal is not None and (terminal.name in self._brackets or terminal.matches(" "))

    def _is_covered(self, slot: int, phrase: int) -> bool:
        """Whether the phrase is a literal that a class in the slot holds."""
        sketch = self._examiner.sketch
        if (terminal := sketch.terminals.get(phrase)) is None or isinstance(terminal, TokenClass):
            return False
        return any(kind in sketch.members[slot] for kind in sketch.matching(terminal.name))

    def edits(self, phrase: int) -> Iterator[list[str]]:
        """Sentences in which a part of the phrase is left out, or repeated."""
        sketch = self._examiner.sketch
        view = sketch.view
        before, tokens, after = view.around(view.filling(view.home[phrase], phrase))
        bounds = {0, *itertools.accumulate(len(view.tokens(view.filling(slot))) for slot in sketch.bodies[phrase])}
        for start, end in self._brackets.spans(tokens):
            if end - start <= _LONGEST_EDIT and {start, end} <= bounds:
                yield [*before, *tokens[:start], *tokens[end:], *after]
                yield [*before, *tokens[:end], *tokens[start:], *after]
        for opening, closing in self._brackets.pairs(tokens):
            for separator in ([","], [",", " "]) if opening + 1 < closing else ():
                yield [*before, *tokens[:closing], *separator, *tokens[opening + 1 :], *after]
        # Words run together when they are repeated, where phrases would not.
        for slot in sketch.bodies[phrase]:
            for inner in [member for member in sketch.members[slot] if member in sketch.bodies][:1]:
                longer, usual = view.tokens(view.filling(slot, inner)), view.tokens(view.filling(slot))
                if self._examiner.text(usual + usual) is None:
                    yield from (view.with_tokens([slot], pair) for pair in (longer * 2, longer + usual, usual + longer))

    def swaps(self) -> Iterator[list[str]]:
        """Sentences in which a stretch that could be another phrase gives way to that phrase's siblings.

        If `!` was put before the `a` of `a = b`, this shows that it belongs before the whole.
        """
        sketch = self._examiner.sketch
        view = sketch.view
        for phrase in sketch.bodies:
            for host in list({view.groups[slot]: slot for slot in view.hosts[phrase][::-1]}.values())[:4]:
                tree = view.completed(view.filling(host, phrase))
                tokens, own = view.tokens(tree), {(n.phrase, len(view.tokens(n))) for n in tree.walk()}
                for start, ends in enumerate(Chart(sketch, tokens).phrase_ends):
                    for known, end in ((p, end) for p in ends if p in sketch.bodies for end in positions(ends[p])):
                        others = view.siblings(known) if (known, end - start) not in own else []
                        for other in others[:2] + others[2:][-2:]:
                            yield [*tokens[:start], *view.tokens(view.filling(ROOT, other)), *tokens[end:]]

    def borrowed_endings(self) -> Iterator[list[str]]:
        """Sentences in which what may follow one keyword, like the attributes of a tag, follows another."""
        sketch = self._examiner.sketch
        view = sketch.view
        usual = {slot: sketch.terminals.get(view.filling(slot).phrase) for slot in sketch.members}
        keywords = {slot: t.name for slot, t in usual.items() if type(t) is Terminal and t.name.isalnum()}
        endings = {
            tuple(token for slot in body[1:] for token in view.tokens(view.filling(slot))): None
            for phrase, body in sketch.bodies.items()
            if body[0] in keywords and phrase in sketch.members[body[0]]
        }
        for ending, (slot, keyword) in itertools.product(endings, keywords.items()):
            yield view.with_tokens([slot], [keyword, *ending])

    def other_signs(self) -> Iterator[list[str]]:
        """Sentences in which a sign, or the letter of an option, that no example has stands for one that some have."""
        sketch = self._examiner.sketch
        view = sketch.view
        known = {
            phrase: t.name for phrase, t in sketch.terminals.items() if phrase in view.home and type(t) is Terminal
        }
        unseen = sorted(_LONE_SIGNS - set(known.values()))
        signs = [phrase for phrase, name in known.items() if name in _LONE_SIGNS and not self._is_rigid(phrase)]
        for slot in dict.fromkeys(view.groups[view.home[sign]] for sign in signs):
            yield from (view.with_tokens([slot], [sign]) for sign in unseen)
        for slot in dict.fromkeys(view.groups.values()):
            if sum(len(name := known.get(phrase, "")) == 1 and name.isalpha() for phrase in sketch.members[slot]) > 1:
                yield from (view.with_tokens([slot], [letter]) for letter in string.ascii_letters)

    def second_thoughts(self) -> Iterator[list[str]]:
        """Sentences through links that were withdrawn. Such a link was wrong somewhere, but maybe not everywhere."""
        examiner = self._examiner
        sketch = examiner.sketch.copy()
        links = sorted(link for link in examiner.withdrawn if link[0] in sketch.members and link[1] in sketch.view.home)
        # That `a < b < c` was refused says nothing of `a + b + c`, though one phrase may stand for both.
        varied = [phrase for phrase, body in sketch.bodies.items() if any(map(self._is_choice_of_words, body))]
        links += [
            (slot, phrase)
            for phrase in varied
            for slot in sketch.bodies[phrase]
            if phrase not in sketch.members[slot]
            and not sketch.members[slot].keys().isdisjoint(sketch.view.siblings(phrase))
        ]
        for link in links:
            sketch.link(*link)
        chance = examiner.chance
        for link in chance.sample(links * _SECOND_THOUGHTS, min(_SECOND_THOUGHTS * len(links), _MAX_THOUGHTS)):
            yield sketch.view.tokens(sketch.view.random_sentence(link, chance, chance.choice([0, 1, 1, 2])))

    def _is_choice_of_words(self, slot: int) -> bool:
        sketch = self._examiner.sketch
        return sum(type(sketch.terminals.get(phrase)) is Terminal for phrase in sketch.members[slot]) > 1
