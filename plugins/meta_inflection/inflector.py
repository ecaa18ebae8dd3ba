"""The inflector: a memory of the forms that it was given, and a strategy for all others, in both directions."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeAlias, TypeVar

from pydantic import Field

from meta.core.arguments import public
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, extension, nfc
from meta.core.saving import check_extension, loading_model, save, save_model
from meta_inflection.analysis.precedents import Precedents
from meta_inflection.analysis.readings import Reading, TagGuesser
from meta_inflection.entries import MAX_FREQUENCY, MAX_TAG_LENGTH, Entry, checked_tag, checked_word, is_word
from meta_inflection.paradigms import Paradigms
from meta_inflection.reading import Source, counted, read_entries, read_treebank
from meta_inflection.sides import Answer, Direction, Lookup, Side, examples_of
from meta_inflection.storing import Text, Word, checked_record, joined, parted
from meta_inflection.strategy import InflectStrategy, inflectors
from meta_inflection.tags import Features, TagSet

if TYPE_CHECKING:
    from meta_inflection.analysis.lexicon import TreebankLexicon

Item = TypeVar("Item")
Rows: TypeAlias = Iterable[str | Sequence[str | None]]
"""Words, or rows of a word and its tag."""

DIRECTIONS: tuple[Direction, ...] = ("inflect", "lemmatize")
_KIND, _VERSION = "inflector", 3
_Tag: TypeAlias = Annotated[str, Field(max_length=MAX_TAG_LENGTH)]
_StoredEntry: TypeAlias = tuple[Word, Word, _Tag, Annotated[float, Field(ge=0, le=MAX_FREQUENCY)]]
_Weights: TypeAlias = dict[Text, Annotated[float, Field(ge=-1e6, le=1e6)]]
_ALTERNATIVES = 5
_LEAST_READING = 0.05
_SLOT = re.compile(r"\{([^{}|\n]*[^{}|\s][^{}|\n]*)\|([^{}\n]*)\}")


@public
class Inflector:
    """Made by `train` or `load`."""

    def __init__(
        self,
        strategy: InflectStrategy,
        entries: Sequence[Entry],
        tags: Iterable[str],
        sides: Mapping[Direction, Side],
        wants_precedents: bool = False,
        context: Mapping[str, float] | None = None,
    ) -> None:
        self.strategy, self.entries, self._sides = strategy, entries, sides
        self._tags, self._guesser = TagSet(tags), TagGuesser(entries)
        self._precedents = Precedents(entries) if wants_precedents else None
        self._context = context
        """The weights by which a sentence chooses among readings, if the model is of a treebank."""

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
        sentences = read_treebank(source, encoding)
        entries = counted(sentences) if sentences else read_entries(source, columns, encoding, separator)
        sides, context = {}, None
        for way in directions:
            examples = examples_of(entries, way)
            sides[way] = Side(chosen.fit(examples, seed, jobs), examples)
        if sentences and "lemmatize" in sides:
            from meta_inflection.analysis.context import learned_weights

            context = learned_weights(sentences, chosen, seed, jobs)
        # A treebank has words of every kind. Rules are applied as they are written.
        wants_precedents = not sentences and not chosen.is_explicit
        return cls(chosen, entries, dict.fromkeys(entry.tag for entry in entries), sides, wants_precedents, context)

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

    def analyze(self, form: str, tag: str | None = None) -> list[Reading]:
        """All the readings: the table's, then other likely ones. A word that has none is its own lemma."""
        return self.analyze_many([(form, tag)])[0]

    def analyze_many(self, rows: Rows, jobs: int | None = None) -> list[list[Reading]]:
        rows = [(row, None) if isinstance(row, str) else (*row, None)[:2] for row in _listed(rows)]
        results = []
        for (form, tag), answers in zip(rows, self.answers(rows, "lemmatize", _ALTERNATIVES, jobs), strict=True):
            is_known = answers[0].remembered
            likely = [other for other in answers[1:] if other.remembered or (not is_known and other.confidence > 0.1)]
            readings = [found for answer in (answers[0], *likely) for found in self.readings(str(form), answer, tag)]
            results.append(sorted(readings, key=lambda reading: not reading.remembered))
        return results

    def readings(self, form: str, answer: Answer, tag: str | None = None) -> list[Reading]:
        """An answer of the lemmatiser with the tag given, or else with each of its likely tags; never none."""
        lemma, form = answer.word, checked_word(form, "form")
        if tag or not answer.confidence:
            return [Reading(lemma, tag or "", answer.remembered, answer.confidence)]
        attested = dict(self._guesser.attested(form, lemma))
        guessed = self._guesser.guessed(form, lemma, by_ending=not attested and form.lower() != lemma.lower())
        least = _LEAST_READING if attested else min(_LEAST_READING, guessed[0][1] if guessed else 0)
        readings = [Reading(lemma, own, True, answer.confidence * share) for own, share in attested.items()]
        others = ((own, share) for own, share in guessed if own not in attested and share >= least)
        readings += [Reading(lemma, own, False, answer.confidence * share) for own, share in others]
        return readings or [Reading(lemma, "", answer.remembered, answer.confidence)]

    def lemmatize_sentences(self, sentences: Iterable[Sequence[str]], jobs: int | None = None) -> list[list[str]]:
        """The lemma of each word. With a model of a treebank, the sentence chooses it."""
        return [[found[0].lemma for found in sentence] for sentence in self.analyze_sentences(sentences, jobs)]

    def analyze_sentences(
        self, sentences: Iterable[Sequence[str]], jobs: int | None = None
    ) -> list[list[list[Reading]]]:
        """The readings of each word, the chosen one first. A string is tokenised; a list is taken as words."""
        tokenised = [_tokens(sentence) for sentence in _listed(sentences)]
        if self._context is not None:
            from meta_inflection.analysis.context import guesser_of, readings_in_context

            guesser = guesser_of(self._side("lemmatize").rewriter, jobs)
            return readings_in_context(tokenised, self._context, self._lexicon, guesser)
        distinct = dict.fromkeys(word for sentence in tokenised for word in sentence)
        words = [word for word in distinct if is_word(word)]
        found = dict(zip(words, self.analyze_many(words, jobs), strict=True))
        return [[found.get(word) or [Reading(word, "", False, 0.0)] for word in sentence] for sentence in tokenised]

    @functools.cached_property
    def _lexicon(self) -> "TreebankLexicon":
        from meta_inflection.analysis.lexicon import TreebankLexicon

        return TreebankLexicon(self.entries)

    def paradigm(self, lemma: str, like: str | None = None) -> dict[str, list[Answer]]:
        """The answers for each tag that has the features of `like`.

        These are the tags of the lemma's part of speech, if it is known, and of its gender and the like.
        """
        return next(iter(self.paradigms([lemma], like).values()))

    def paradigms(self, lemmas: Iterable[str], like: str | None = None) -> dict[str, dict[str, list[Answer]]]:
        wanted = set(self._tags.meant(like))
        spelled = {key: tag for key, tag in self._tags.spelled.items() if wanted <= set(key)}
        if not spelled:
            raise MetaError(f"no tag has the features {like!r}", f"The tags are such as {self.tags[0]}.")
        lemmas = [checked_word(lemma, "lemma") for lemma in _listed(lemmas)]
        tags = {lemma: self._paradigms.tags(lemma, spelled, wanted) for lemma in lemmas}
        answers = iter(self.answers([(lemma, tag) for lemma, own in tags.items() for tag in own]))
        return {lemma: {tag: next(answers) for tag in own} for lemma, own in tags.items()}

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
        resolved = functools.cache(lambda tag: self._tags.resolved(tag, required=direction == "inflect"))
        questions = []
        for row in _listed(rows):
            word, tag = (row, None) if isinstance(row, str) else (*row, None)[:2]
            known, unknown = resolved(checked_tag(tag))
            word = checked_word(word, "lemma" if direction == "inflect" else "form")
            may_be_lemma = direction == "lemmatize" and (not known or len(self._tags.spelled) == 1)
            spelling, remembered = side.recalled(word, known, may_be_lemma)
            precedents = self._precedents if direction == "lemmatize" and not tag else None
            questions.append(Lookup(word, (spelling, known), remembered, unknown, precedents))
        wanted = list(dict.fromkeys(question.query for question in questions if len(question.remembered) < count))
        guesses = dict(zip(wanted, side.rewriter.rewrite(wanted, count, jobs) if wanted else [], strict=True))
        return [side.answers(question, guesses.get(question.query, []), count) for question in questions]

    def _side(self, direction: Direction) -> Side:
        if direction not in self._sides:
            raise MetaError(f"this model was not trained or loaded to {direction}", "Train it with --direction both.")
        return self._sides[direction]

    def rules(self) -> str:
        """The rules as text to read, edit and load again. For another strategy, they are learned anew."""
        from meta_inflection.rules import RuleBook, Rules, format_rules

        ruled = self if isinstance(self.strategy, Rules) else self.train(self.entries, Rules())
        books = {way: side.rewriter for way, side in ruled._sides.items() if isinstance(side.rewriter, RuleBook)}
        return format_rules(books, self._tags.spelled)

    def export(self, path: PathLike, to: Literal["foma", "hfst", "unimorph"] | None = None) -> None:
        """Write the rules and the known forms as a transducer, or the paradigms of the known lemmas.

        By default a name that ends in `.att` is for foma, and any other gets paradigms.
        """
        to = to or ("foma" if extension(path) == ".att" else "unimorph")
        if to not in ("foma", "hfst", "unimorph"):
            raise MetaError(f"cannot export to {to!r}", "Choose from: foma, hfst, unimorph.")
        check_extension(path, (".tsv", ".txt") if to == "unimorph" else (".att", ".txt"), any_name=True)
        if to == "unimorph":
            if not self.entries:
                raise MetaError("a file of rules has no lemmas", "Name them: meta inflect paradigm --unimorph.")
            save(path, self.unimorph(dict.fromkeys(entry.lemma for entry in self.entries)))
        else:
            save(path, self._transducer(space=" " if to == "foma" else "@_SPACE_@"))

    def _transducer(self, space: str) -> str:
        from meta_inflection.export import Inflection, att_text
        from meta_inflection.rules import RuleBook, Rules

        ruled = self if isinstance(self.strategy, Rules) else self.train(self.entries, Rules(), direction="inflect")
        side = ruled._side("inflect")
        assert isinstance(side.rewriter, RuleBook)
        known: dict[Features, dict[str, list[str]]] = defaultdict(dict)
        for (lemma, key), forms in side.memory.items():
            known[key][lemma] = forms
        lists = side.rewriter.lists.items()
        return att_text([Inflection(self._tags.spelled[key], own.rules, known[key]) for key, own in lists], space)

    def unimorph(self, lemmas: Iterable[str], like: str | None = None) -> str:
        """The paradigms as UniMorph lays them out: lemma, form and tag, with an empty line after each lemma."""
        return "".join(
            "".join(f"{lemma}\t{answer.word}\t{tag}\n" for tag, found in table.items() for answer in found) + "\n"
            for lemma, table in self.paradigms(lemmas, like).items()
        )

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
            "precedents": self._precedents is not None,
            "context": self._context,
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
            return cls(Rules(), [], tags, {way: Side(books[way], []) for way in directions if way in books})
        with loading_model(path, _KIND, _VERSION) as (record, arrays):
            try:
                strategy = inflectors.get(record["strategy"], **record["settings"])
            except MetaError as error:
                raise InputError(path, None, error.problem, error.remedy) from None
            entries = list(map(Entry._make, checked_record(record["entries"], list[_StoredEntry])))
            tags = checked_record(record["tags"], Annotated[list[_Tag], Field(min_length=1)])
            stored, parts, sides = checked_record(record["directions"], dict[Direction, Any]), parted(arrays), {}
            for way in filter(stored.__contains__, directions):
                examples = examples_of(entries, way)
                sides[way] = Side(strategy.restore(examples, stored[way], parts[way]), examples)
            context = checked_record(record.get("context"), _Weights | None) if "lemmatize" in sides else None
            return cls(strategy, entries, tags, sides, bool(record.get("precedents")), context)


def _listed(rows: Iterable[Item]) -> Iterable[Item]:
    if isinstance(rows, str):
        raise MetaError("expected rows, not one string", "Put it in a list.")
    return rows


def _tokens(sentence: Sequence[str]) -> list[str]:
    from meta.text.tokenizer import UnicodeTokenizer

    if isinstance(sentence, str):
        return UnicodeTokenizer().split(nfc(sentence))
    if not all(map(str.strip, sentence)):
        raise MetaError("a sentence has an empty word", "Leave it out.")
    return [nfc(word.strip()) for word in sentence]


def _directions(choice: Direction | Literal["both"]) -> Sequence[Direction]:
    if choice not in ("both", *DIRECTIONS):
        raise MetaError(f"there is no direction {choice!r}", "Choose from: both, inflect, lemmatize.")
    return DIRECTIONS if choice == "both" else [choice]
