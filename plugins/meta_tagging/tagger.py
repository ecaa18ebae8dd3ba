import itertools
import logging
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from meta.core.arguments import public
from meta.core.conllu import UNSPECIFIED, AnnotatedSentence, Word, column_index, read_conllu
from meta.core.errors import InputError, MetaError
from meta.core.files import PathLike, nfc
from meta.core.jobs import map_ordered
from meta.core.saving import loading_model, save_model
from meta.text.tokenizer import UnicodeTokenizer
from meta_tagging.batch import Batch, looked_up, numbered
from meta_tagging.columns import as_tags, as_values
from meta_tagging.evaluation import Evaluation
from meta_tagging.strategy import Learned, TagStrategy, Training, taggers

Treebank: TypeAlias = PathLike | Iterable[AnnotatedSentence | Sequence[tuple[str, str]]]
"""A CoNLL-U file, its sentences, or sentences of (word, tag) pairs."""
Item = TypeVar("Item")

MAX_TAGS = 2000
_OFTEN_EMPTY = ("feats", "misc")
_KIND = "tagger"
_VERSION = 1
_SCORES_AT_A_TIME = 1 << 21
_MAX_WORDS_AT_A_TIME = 50_000
_flat = itertools.chain.from_iterable


@public
class Tagger:
    """A trained tagger. Get one from `Tagger.train` or `Tagger.load`."""

    def __init__(self, strategy: TagStrategy, header: dict[str, Any], learned: Learned) -> None:
        self.strategy = strategy
        self.column: str = header["column"]
        self.types: str | None = header["types"]
        """The column that must come with the words as input, if any."""
        self._header, self._learned = header, learned
        self._tags = np.array(header["tags"], object)
        self._type_numbers = numbered(header["type_names"])
        self._decode = strategy.decoder(learned)

    @classmethod
    def train(
        cls,
        treebank: Treebank,
        column: str = "upos",
        strategy: str | TagStrategy = "crf",
        *,
        types: str | None = None,
        encoding: str | None = None,
        **settings: Any,
    ) -> Self:
        """Learn to fill `column` from the words and, if `types` names another column, from that too."""
        method = taggers.get(strategy, **settings)
        column, types = Word._fields[column_index(column)], types and Word._fields[column_index(types)]
        if column in ("id", "form", types):
            raise MetaError(f"the column {column} is the tagger's input", "Choose another to learn, such as upos.")
        sentences = list(_annotated(treebank, column, types, encoding))
        words = [list(map(nfc, sentence.column("form"))) for sentence in sentences]
        tags = list(_flat(as_tags(column, forms, s.column(column)) for forms, s in zip(words, sentences, strict=True)))
        tag_numbers = numbered(tag for tag, _ in Counter(tags).most_common())
        if len(tag_numbers) > MAX_TAGS:
            problem = f"the column {column} needs {len(tag_numbers):,} different tags, and the limit is {MAX_TAGS:,}"
            raise MetaError(problem, "Choose another column; `meta inflect` learns lemmas without such a limit.")
        type_names = list(_flat(sentence.column(types or "upos") for sentence in sentences))
        type_numbers = numbered(type_names)
        known_types = (
            looked_up(type_names, type_numbers) if types or (column != "upos" and len(type_numbers) > 1) else None
        )
        batch = Batch.of(words, known_types if types else None)
        learned = method.fit(Training(batch, looked_up(tags, tag_numbers), known_types))
        header = {"column": column, "types": types, "tags": list(tag_numbers), "type_names": list(type_numbers)}
        return cls(method, header | {"words": batch.words}, learned)

    def tag(self, words: Sequence[str], types: Sequence[str] | None = None) -> list[str]:
        """The tags of one sentence. A str is tokenised; a list is taken as words."""
        return self.tag_many([words], None if types is None else [types], jobs=1)[0]

    def tag_many(
        self, sentences: Iterable[Sequence[str]], types: Iterable[Sequence[str]] | None = None, jobs: int | None = None
    ) -> list[list[str]]:
        if isinstance(sentences, str):
            raise MetaError("tag_many takes a list of sentences", "For one sentence, call tag.")
        words = [UnicodeTokenizer().split(nfc(given)) if isinstance(given, str) else given for given in sentences]
        if (types is None) != (self.types is None):
            need = f"needs each word's {self.types} as input" if self.types else "was trained on words alone"
            raise MetaError(f"this tagger {need}", "Pass types." if self.types else "Leave out types.")
        kinds = words if types is None else list(types)
        if list(map(len, kinds)) != list(map(len, words)):
            raise MetaError("the types do not match the words", "Give one type for each word of each sentence.")
        groups = self._groups(zip(words, kinds, strict=True), lambda pair: len(pair[0]))
        return list(_flat(map_ordered(self._tag_group, groups, jobs)))

    def annotate(
        self, sentences: Iterable[AnnotatedSentence], jobs: int | None = None
    ) -> Iterator[tuple[AnnotatedSentence, list[str]]]:
        """Each sentence of a treebank with its new tags, streamed."""

        def work(group: list[AnnotatedSentence]) -> Iterable[tuple[AnnotatedSentence, list[str]]]:
            pairs = [(sentence.column("form"), sentence.column(self.types or "form")) for sentence in group]
            if self.types and set(_flat(kinds for _, kinds in pairs)) == {UNSPECIFIED}:
                remedy = f"Fill it first, with a tagger trained with --column {self.types}."
                raise MetaError(f"this tagger needs the column {self.types} as input, which is empty", remedy)
            return zip(group, self._tag_group(pairs), strict=True)

        return _flat(map_ordered(work, self._groups(sentences, lambda sentence: len(sentence.words)), jobs))

    def evaluate(self, treebank: Treebank, encoding: str | None = None, jobs: int | None = None) -> Evaluation:
        seen = set(self._header["words"])
        outcomes = Counter[tuple[bool, str, str]]()
        for sentence, guesses in self.annotate(_annotated(treebank, self.column, self.types, encoding), jobs):
            are_known = map(seen.__contains__, sentence.column("form"))
            outcomes.update(zip(are_known, sentence.column(self.column), guesses, strict=True))
        evaluation = Evaluation(Counter(), Counter())
        for (is_known, truth, guess), count in outcomes.items():
            (evaluation.known if is_known else evaluation.unknown)[truth, guess] = count
        return evaluation

    def save(self, path: PathLike) -> None:
        name = taggers.name_to_save(self.strategy)
        record = {"strategy": name, "settings": self.strategy.settings(), "learned": self._learned.record}
        save_model(path, _KIND, _VERSION, record | {"header": self._header}, self._learned.arrays)

    @classmethod
    def load(cls, path: PathLike) -> Self:
        with loading_model(path, _KIND, _VERSION) as (record, arrays):
            strategy = taggers.get(record["strategy"], **record["settings"])
            tagger = cls(strategy, record["header"], Learned(record["learned"], arrays))
            tagger._tag_group([(["a"], ["a"])])  # arrays that do not fit together fail here, as a damaged file
        return tagger

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.strategy, self._header, self._learned)

    def __repr__(self) -> str:
        return f"<Tagger of {self.column} by {taggers.name_of(self.strategy)}, with {len(self._tags)} tags>"

    def _groups(self, items: Iterable[Item], length: Callable[[Item], int]) -> Iterator[list[Item]]:
        """Runs of sentences whose scores fit in a little memory."""
        limit = min(_SCORES_AT_A_TIME // len(self._tags), _MAX_WORDS_AT_A_TIME)
        group: list[Item] = []
        words = 0
        for item in items:
            group.append(item)
            if (words := words + length(item)) >= limit:
                yield group
                group, words = [], 0
        if group:
            yield group

    def _tag_group(self, group: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[str]]:
        sentences, kinds = zip(*group, strict=True)
        batch = Batch.of(sentences, looked_up(_flat(kinds), self._type_numbers) if self.types else None)
        tags = self._tags[self._decode(batch)].tolist() if batch.words else []
        ends = itertools.accumulate(map(len, sentences))
        return [
            as_values(self.column, words, tags[end - len(words) : end])
            for words, end in zip(sentences, ends, strict=True)
        ]


def _annotated(treebank: Treebank, column: str, types: str | None, encoding: str | None) -> Iterator[AnnotatedSentence]:
    """The sentences in which the column has been filled in, streamed."""
    sentences: Iterator[AnnotatedSentence]
    if isinstance(treebank, str | os.PathLike):
        source, sentences = treebank, read_conllu(treebank, encoding)
    else:
        source = ""
        sentences = (
            given if isinstance(given, AnnotatedSentence) else _from_pairs(given, column) for given in treebank if given
        )
    for name in filter(None, (types, column)):
        sentences = _filled(sentences, name, source)
    return sentences


def _filled(sentences: Iterator[AnnotatedSentence], column: str, source: PathLike) -> Iterator[AnnotatedSentence]:
    index, filled, empty = column_index(column), 0, 0
    for sentence in sentences:
        if any(word[index] != UNSPECIFIED for word in sentence.words):
            filled += 1
            yield sentence
        else:
            empty += 1
            if column in _OFTEN_EMPTY:
                yield sentence
    if not filled and not empty:
        raise InputError(source, None, "there are no sentences", "Give a treebank in CoNLL-U.")
    if not filled:
        raise InputError(source, None, f"the column {column} is empty", "Choose a column that the treebank fills in.")
    if empty and column not in _OFTEN_EMPTY:
        logging.getLogger("meta").warning("Sentences left out for lack of %s: %d.", column, empty)


def _from_pairs(pairs: Sequence[tuple[str, str]], column: str) -> AnnotatedSentence:
    if any(isinstance(pair, str) or len(pair) != 2 for pair in pairs):
        raise MetaError("a sentence to learn from is a list of (word, tag) pairs")
    words = [Word(str(number), nfc(word), **{column: tag}) for number, (word, tag) in enumerate(pairs, 1)]
    return AnnotatedSentence(words, ())
