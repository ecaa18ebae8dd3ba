"""The inflector: a memory of the forms that it was given, and a strategy for all others, in both directions."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self, TypeAlias

from pydantic import Field

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, extension
from meta.core.saving import loading_model, save, save_model
from meta_inflection.capitals import Capitals
from meta_inflection.entries import MAX_FREQUENCY, MAX_TAG_LENGTH, Entry, checked_tag, checked_word
from meta_inflection.paradigms import Paradigms
from meta_inflection.reading import Source, read_entries
from meta_inflection.storing import Word, checked_record, joined, parted
from meta_inflection.strategy import Example, Guess, InflectStrategy, Query, Rewriter, inflectors
from meta_inflection.tags import Features, TagSet, features

Direction: TypeAlias = Literal["inflect", "lemmatize"]
Rows: TypeAlias = Iterable[str | Sequence[str | None]]
"""Words, or rows of a word and its tag."""

DIRECTIONS: tuple[Direction, ...] = ("inflect", "lemmatize")
_KIND, _VERSION = "inflector", 2
_Tag: TypeAlias = Annotated[str, Field(max_length=MAX_TAG_LENGTH)]
_StoredEntry: TypeAlias = tuple[Word, Word, _Tag, Annotated[float, Field(ge=0, le=MAX_FREQUENCY)]]
_ALTERNATIVES = 5
_SLOT = re.compile(r"\{([^{}|\n]*[^{}|\s][^{}|\n]*)\|([^{}\n]*)\}")


class Answer(NamedTuple):
    word: str
    remembered: bool
    confidence: float
    """A predicted word's probability, or a remembered word's share of those given."""
    unknown: Features = ()
    """The features of the tag that training never showed, and that were left out."""


class _Question(NamedTuple):
    word: str
    query: Query
    """The word as the table would spell it, and the known features of its tag."""
    remembered: list[str]
    unknown: Features


class _Side:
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

    def answers(self, question: _Question, guesses: Sequence[Guess], count: int) -> list[Answer]:
        word, (spelling, _), remembered, unknown = question
        answers = [Answer(found, not unknown, 1 / len(remembered), unknown) for found in remembered]
        if len(answers) < count:
            answers += [Answer(found, False, p, unknown) for found, p in guesses if found and found not in remembered]
            del answers[count:]
        if spelling != word:
            respelled = functools.partial(self.capitals.restored, spelling=spelling, word=word)
            answers = [old._replace(word=respelled(old.word, remembered=old.remembered)) for old in answers]
        return answers or [Answer(word, False, 0.0, unknown)]


@public
class Inflector:
    """Made by `train` or `load`."""

    def __init__(
        self,
        strategy: InflectStrategy,
        entries: Sequence[Entry],
        tags: Iterable[str],
        sides: Mapping[Direction, _Side],
    ) -> None:
        self.strategy, self.entries, self._sides = strategy, entries, sides
        self._tags = TagSet(tags)

    @classmethod
    def train(
        cls,
        source: Source,
        strategy: str | InflectStrategy = "auto",
        seed: int = 0,
        *,
        direction: Direction | Literal["both"] = "both",
        jobs: int | None = None,
        columns: str | None = None,
        encoding: str | None = None,
        separator: str | None = None,
        **settings: Any,
    ) -> Self:
        """Learn from a file, or from rows of (lemma, form[, tag]). Other keywords are the strategy's settings."""
        chosen = inflectors.get(strategy, **settings)
        directions = _directions(direction)
        if seed < 0:
            raise MetaError(f"the seed must be at least 0, not {seed}")
        entries, sides = read_entries(source, columns, encoding, separator), {}
        for way in directions:
            examples = _examples(entries, way)
            sides[way] = _Side(chosen.fit(examples, seed, jobs), examples)
        return cls(chosen, entries, dict.fromkeys(entry.tag for entry in entries), sides)

    @property
    def tags(self) -> list[str]:
        """The tags of the training data, each as it was first spelled."""
        return list(self._tags.spelled.values())

    def inflect(self, lemma: str, tag: str | None = None) -> str:
        return self.inflect_many([(lemma, tag)])[0]

    def inflect_many(self, rows: Rows, jobs: int | None = None) -> list[str]:
        return [answers[0].word for answers in self.answers(rows, "inflect", jobs=jobs)]

    def lemmatize(self, form: str, tag: str | None = None) -> str:
        return self.lemmatize_many([(form, tag)])[0]

    def lemmatize_many(self, rows: Rows, jobs: int | None = None) -> list[str]:
        return [answers[0].word for answers in self.answers(rows, "lemmatize", jobs=jobs)]

    def forms(self, lemma: str, tag: str | None = None) -> list[str]:
        """All attested forms, then other candidates."""
        return [answer.word for answer in self.answers([(lemma, tag)], "inflect", _ALTERNATIVES)[0]]

    def lemmas(self, form: str, tag: str | None = None) -> list[str]:
        """All attested lemmas, then other candidates."""
        return [answer.word for answer in self.answers([(form, tag)], "lemmatize", _ALTERNATIVES)[0]]

    def paradigm(self, lemma: str, like: str | None = None) -> dict[str, list[Answer]]:
        """The answers for each tag that has the features of `like`.

        These are the tags of the lemma's part of speech, if it is known, and of its gender and the like.
        """
        lemma, wanted = checked_word(lemma, "lemma"), set(self._tags.meant(like))
        spelled = {key: tag for key, tag in self._tags.spelled.items() if wanted <= set(key)}
        if not spelled:
            raise MetaError(f"no tag has the features {like!r}", f"The tags are such as {self.tags[0]}.")
        tags = self._paradigms.tags(lemma, spelled, wanted)
        return dict(zip(tags, self.answers([(lemma, tag) for tag in tags]), strict=True))

    @functools.cached_property
    def _paradigms(self) -> Paradigms:
        return Paradigms(self.entries)

    def fill(self, text: str) -> str:
        """The text with each slot such as `{alma|N;ACC;SG}` replaced by its form. Other braces stay."""
        slots = list(dict.fromkeys(_SLOT.findall(text)))
        forms = dict(zip(slots, self.inflect_many(slots), strict=True))
        return _SLOT.sub(lambda slot: forms[slot.groups()], text)

    def answers(
        self, rows: Rows, direction: Direction = "inflect", count: int = 1, jobs: int | None = None
    ) -> list[list[Answer]]:
        """For each row all that is remembered, and predictions until there are `count` answers; never none."""
        side = self._side(direction)
        if isinstance(rows, str):
            raise MetaError("expected rows, not one string", "Put the word in a list.")
        resolved = functools.cache(lambda tag: self._tags.resolved(tag, required=direction == "inflect"))
        questions = []
        for row in rows:
            word, tag = (row, None) if isinstance(row, str) else (*row, None)[:2]
            known, unknown = resolved(checked_tag(tag))
            word = checked_word(word, "lemma" if direction == "inflect" else "form")
            may_be_lemma = direction == "lemmatize" and (not known or len(self._tags.spelled) == 1)
            spelling, remembered = side.recalled(word, known, may_be_lemma)
            questions.append(_Question(word, (spelling, known), remembered, unknown))
        wanted = list(dict.fromkeys(question.query for question in questions if len(question.remembered) < count))
        guesses = dict(zip(wanted, side.rewriter.rewrite(wanted, count, jobs) if wanted else [], strict=True))
        return [side.answers(question, guesses.get(question.query, []), count) for question in questions]

    def _side(self, direction: Direction) -> _Side:
        if direction not in self._sides:
            raise MetaError(f"this model was not trained or loaded to {direction}", "Train it with --direction both.")
        return self._sides[direction]

    def rules(self) -> str:
        """The rules as text to read, edit and load again. For another strategy, they are learned anew."""
        from meta_inflection.rules import RuleBook, Rules, format_rules

        ruled = self if isinstance(self.strategy, Rules) else self.train(self.entries, Rules())
        books = {way: side.rewriter for way, side in ruled._sides.items() if isinstance(side.rewriter, RuleBook)}
        return format_rules(books, self._tags.spelled)

    def save(self, path: PathLike) -> None:
        """Store the model or, if the name ends in `.rules`, the text of its rules."""
        if extension(path) == ".rules":
            if inflectors.name_of(self.strategy) != "rules":
                raise MetaError("only the rules strategy is saved as .rules", "Choose it, or another name.")
            save(path, self.rules())
            return
        stored = {way: side.rewriter.stored() for way, side in self._sides.items()}
        record = {
            "strategy": inflectors.name_to_save(self.strategy),
            "settings": self.strategy.settings(),
            "entries": self.entries,
            "tags": self.tags,
            "directions": {way: part for way, (part, _) in stored.items()},
        }
        save_model(path, _KIND, _VERSION, record, joined({way: part for way, (_, part) in stored.items()}))

    @classmethod
    def load(cls, path: PathLike, direction: Direction | Literal["both"] = "both") -> Self:
        """A stored model, or a `.rules` file. One direction alone is ready sooner."""
        directions = _directions(direction)
        if extension(path) == ".rules":
            from meta_inflection.rules import Rules, read_rules

            books, tags = read_rules(path)
            return cls(Rules(), [], tags, {way: _Side(books[way], []) for way in directions if way in books})
        with loading_model(path, _KIND, _VERSION) as (record, arrays):
            try:
                strategy = inflectors.get(record["strategy"], **record["settings"])
            except MetaError as error:
                raise InputError(path, None, error.problem, error.remedy) from None
            entries = list(map(Entry._make, checked_record(record["entries"], list[_StoredEntry])))
            tags = checked_record(record["tags"], Annotated[list[_Tag], Field(min_length=1)])
            stored, parts, sides = checked_record(record["directions"], dict[Direction, Any]), parted(arrays), {}
            for way in filter(stored.__contains__, directions):
                examples = _examples(entries, way)
                sides[way] = _Side(strategy.restore(examples, stored[way], parts[way]), examples)
            return cls(strategy, entries, tags, sides)


def _directions(choice: Direction | Literal["both"]) -> Sequence[Direction]:
    if choice not in ("both", *DIRECTIONS):
        raise MetaError(f"there is no direction {choice!r}", "Choose from: both, inflect, lemmatize.")
    return DIRECTIONS if choice == "both" else [choice]


def _examples(entries: Sequence[Entry], direction: Direction) -> list[Example]:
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
