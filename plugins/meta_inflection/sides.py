"""One direction of an inflector: what it remembers, and what its strategy guesses."""

import functools
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from meta_inflection.analysis.precedents import Precedents
from meta_inflection.capitals import Capitals
from meta_inflection.entries import Entry
from meta_inflection.strategy import Example, Guess, Query, Rewriter
from meta_inflection.tags import Features, features

Direction: TypeAlias = Literal["inflect", "lemmatize"]


class Answer(NamedTuple):
    word: str
    remembered: bool
    confidence: float
    """A predicted word's probability, or a remembered word's share of those given."""
    unknown: Features = ()
    """The features of the tag that training never showed, and that were left out."""


class Lookup(NamedTuple):
    word: str
    query: Query
    """The word as the table would spell it, and the known features of its tag."""
    remembered: list[str]
    unknown: Features
    precedents: Precedents | None
    """What must give ground for a guess, if anything."""


class Side:
    """One direction. Its memory is built on first use."""

    def __init__(self, rewriter: Rewriter, examples: Sequence[Example]) -> None:
        self.rewriter, self._examples = rewriter, examples
        self.capitals = Capitals(rewriter.memory(examples))

    @functools.cached_property
    def memory(self) -> dict[Query, list[str]]:
        memory = defaultdict(list)
        for example in self.rewriter.memory(self._examples):
            memory[example.source, example.tag].append(example.target)
        return dict(memory)

    @functools.cached_property
    def lemmas(self) -> set[str]:
        return {example.lemma for example in self.rewriter.memory(self._examples)}

    def recalled(self, word: str, tag: Features, may_be_lemma: bool) -> tuple[str, list[str]]:
        """The word as the table spells it or would, and what the table gives for it."""
        for spelling in word, *self.capitals.variants(word):
            if found := self.memory.get((spelling, tag)):
                return spelling, found
            if may_be_lemma and spelling in self.lemmas:
                return spelling, [spelling]
        return self.capitals.usual(word), []

    def answers(self, question: Lookup, guesses: Sequence[Guess], count: int) -> list[Answer]:
        word, (spelling, _), remembered, unknown, precedents = question
        if precedents and not remembered and guesses and not precedents.allow(spelling, guesses[0][0]):
            guesses = []
        answers = [Answer(found, not unknown, 1 / len(remembered), unknown) for found in remembered]
        if len(answers) < count:
            answers += [Answer(found, False, p, unknown) for found, p in guesses if found and found not in remembered]
            del answers[count:]
        if spelling != word:
            respelled = functools.partial(self.capitals.restored, spelling=spelling, word=word)
            answers = [old._replace(word=respelled(old.word, remembered=old.remembered)) for old in answers]
        return answers or [Answer(word, False, 0.0, unknown)]


def examples_of(entries: Sequence[Entry], direction: Direction) -> list[Example]:
    """Distinct examples, the most frequent first. The lemmatiser also gets each without its tag."""
    counts: dict[tuple[str, str, Features, str], float] = defaultdict(float)
    for lemma, form, tag, frequency in entries:
        source, target = (lemma, form) if direction == "inflect" else (form, lemma)
        counts[source, target, features(tag), lemma] += frequency
    if direction == "lemmatize" and len({key for _, _, key, _ in counts}) > 1:
        for (source, target, key, lemma), count in list(counts.items()):
            if key:
                counts[source, target, (), lemma] += count
    return list(map(Example._make, sorted(counts, key=counts.__getitem__, reverse=True)))
