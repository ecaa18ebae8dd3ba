"""Learning by asking. Each example that the sketch lacks is shrunk and becomes a phrase; phrases are tried in other
slots; and sentences of the result are put to the oracle, whose refusals take guesses back.

Shrinking examples and taking the shortest first is Kedavra's idea, and a table of what fits where is Crucio's. Unlike
theirs, this table is the grammar itself, so a refusal changes one cell.
"""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from meta.grammar.learning.raw.brackets import Brackets
from meta.grammar.learning.raw.chart import Chart, Mismatch, derives
from meta.grammar.learning.raw.examiner import Examiner
from meta.grammar.learning.raw.guessing import Guesser
from meta.grammar.learning.raw.placing import placings, slot_for
from meta.grammar.learning.raw.pruning import without_needless_phrases
from meta.grammar.learning.raw.shrinking import Shrinker
from meta.grammar.learning.raw.sketch import ROOT, Sketch, Tokens
from meta.grammar.learning.raw.widening import widen
from meta.grammar.model.symbols import Terminal

_EXPLORING_ROUNDS, _MAX_ROUNDS = 2, 8
_TESTS_IN_A_ROW = 120
_MAX_OF_A_KIND = 600
_RIVAL_PLACINGS = 6
_LOCAL = 1.5
"""What it costs, in symbols, that a new phrase fits nowhere but where it was found."""
_MAX_ATTEMPTS = 4
"""A lesson whose links are withdrawn is placed elsewhere, then as a rule of its own, then as one that never changes."""


class Inquiry:
    """`trusted` is the last sketch whose guesses had all been tested."""

    def __init__(self, examples: Sequence[Tokens], examiner: Examiner) -> None:
        self.trusted = Sketch()
        self._examples, self._examiner, self._brackets = examples, examiner, Brackets(examples, valid=examiner.valid)
        self._shrinker = Shrinker(examples, self._brackets, examiner.valid_each)
        self._guesser = Guesser(examiner, self._brackets)
        self._attempts: Counter[Tokens] = Counter()
        self._placed: set[tuple[Tokens, int, int]] = set()
        self._explored: set[int] = set()

    def study(self, announce: Callable[[int, Tokens], None]) -> None:
        """Learn the examples, look beyond them, and test. A withdrawn guess may lose examples, so they come again."""
        examiner, withdrawn = self._examiner, None
        for round in range(_MAX_ROUNDS):
            if withdrawn == len(examiner.withdrawn):
                if round > _EXPLORING_ROUNDS:
                    return
            else:
                withdrawn = len(examiner.withdrawn)
                alike: set[tuple[int, ...]] = set()
                for done, example in enumerate(self._examples):
                    # Examples whose tokens match the same terminals need only be parsed once.
                    terminals = tuple(p for token in example for p in (*examiner.sketch.matching(token), ROOT))
                    if terminals in alike or not self._lacks(example):
                        alike.add(terminals)
                    else:
                        announce(done, example)
                        self._learn(example)
            if round < _EXPLORING_ROUNDS:
                self._explore()
            examiner.test(_TESTS_IN_A_ROW)
            self.trusted = examiner.sketch.copy()

    def _lacks(self, tokens: Tokens) -> bool:
        self._examiner.ask.check_time()
        return not derives(self._examiner.sketch, tokens)

    def _explore(self) -> None:
        guesser = self._guesser
        for trials in guesser.other_signs, guesser.second_thoughts, guesser.swaps, guesser.borrowed_endings:
            self._learn_the_valid(itertools.islice(trials(), _MAX_OF_A_KIND))
        for phrase in list(self._examiner.sketch.bodies):
            if phrase not in self._explored and phrase in self._examiner.sketch.bodies:
                self._explored.add(phrase)
                self._learn_the_valid(self._guesser.edits(phrase))

    def _learn_the_valid(self, sentences: Iterable[Sequence[str]]) -> None:
        trials = [trial for trial in dict.fromkeys(map(tuple, sentences)) if trial and self._lacks(trial)]
        for trial in list(itertools.compress(trials, self._examiner.valid_each(trials))):
            self._learn(trial)

    def _learn(self, example: Tokens) -> None:
        examiner, attempts = self._examiner, self._attempts
        for _ in itertools.takewhile(lambda _: self._lacks(example), range(len(example) + 20)):
            hopeless = {lesson for lesson, count in attempts.items() if count == _MAX_ATTEMPTS}
            lost = (lesson for lesson in attempts if lesson not in hopeless and self._lacks(lesson))
            lesson = next(lost, None) or self._shrinker.shrunk(example, examiner.sketch, hopeless)
            if lesson in hopeless:
                return
            attempts[lesson] += 1
            self._place(lesson)
            self._guesser.carve()
            self._guesser.spread()
            examiner.test()
            if self._guesser.carve():
                self._guesser.spread()
                examiner.test()
            examiner.sketch = without_needless_phrases(examiner.sketch, examiner.chance)
            self.trusted = examiner.sketch.copy()

    def _place(self, tokens: Tokens) -> None:
        """The last way, a rule for the whole lesson, is taken if no other holds."""
        examiner, before = self._examiner, self._examiner.sketch
        for (start, end, slots), known in list(self._ways(tokens)):
            sketch = examiner.sketch = before.copy()
            slot = slot_for(sketch, slots)
            phrase = known or sketch.phrase(list(map(Terminal, tokens[start:end])))
            sketch.link(slot, phrase)
            sketch.tidy()
            if examiner.holds((slot, phrase)):
                break
        examiner.earned.update(link for link in sketch.links() if link[1] not in before.members.get(link[0], ()))
        self._placed.add((tokens, start, end))
        if self._attempts[tokens] == _MAX_ATTEMPTS:
            examiner.closed.update(sketch.bodies.get(phrase, ()))
        if not known:
            for at, place in enumerate(sketch.bodies.get(phrase, (slot,)), start):
                widen(examiner, place, tokens, at)

    def _ways(self, tokens: Tokens) -> Iterator[tuple[Mismatch, int | None]]:
        """Where the lesson's new part might go, and the phrase that it is already, if any."""
        examiner, attempt = self._examiner, self._attempts[tokens]
        chart = Chart(examiner.sketch, tokens)
        ranked = placings(examiner.sketch, chart, tokens, self._brackets)
        ranked = [(cost, mismatch) for cost, mismatch in ranked if examiner.closed.isdisjoint(mismatch.slots)]
        choices = [mismatch for _, mismatch in ranked[: 2 * _RIVAL_PLACINGS]]
        if attempt == 1:
            best: dict[Mismatch, float] = {}
            for cost, mismatch in ranked[:_RIVAL_PLACINGS]:
                if not best or cost < min(best.values()):
                    best[mismatch] = cost + _LOCAL * (cost > 1 and not self._fits_elsewhere(mismatch, tokens))
            choices = [*sorted(best, key=best.__getitem__), *choices]
        else:
            choices = [m for m in choices if attempt == 2 and (tokens, m.start, m.end) not in self._placed][:4]
        whole = Mismatch(0, len(tokens), (ROOT,))
        for mismatch in dict.fromkeys([*choices, whole]):
            known = [phrase for phrase in chart.phrases(*mismatch[:2]) if phrase in examiner.sketch.bodies]
            if known and attempt == 1 and (mismatch.slots[0], known[0]) not in examiner.tried:
                yield mismatch, known[0]
            yield mismatch, None
        yield whole, None

    def _fits_elsewhere(self, mismatch: Mismatch, tokens: Tokens) -> bool:
        start, end, slots = mismatch
        sketch = self._examiner.sketch
        if len(slots) > 1 or not sketch.members[ROOT]:
            return False
        others = [slot for slot in sketch.view.hosts[sketch.view.filling(slots[0]).phrase] if slot != slots[0]]
        return any(self._examiner.valid_each(sketch.view.with_tokens([slot], tokens[start:end]) for slot in others[:8]))
