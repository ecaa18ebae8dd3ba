"""A linear-chain conditional random field (Lafferty, McCallum and Pereira 2001)."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized

import numpy as np
from pydantic import Field

from meta_tagging.batch import Array, Batch, looked_up, numbered, positions
from meta_tagging.features import Lexicon, Template, lexicon_of, templates_for, trait_values
from meta_tagging.gradients import train
from meta_tagging.kernels import SparseRows, sparse_table, viterbi
from meta_tagging.strategy import Decoder, Learned, TagStrategy, Training

_FOLDS = 10
_MAX_KEYS_IN_A_TABLE = 1 << 20
_GIVEN_TYPE = "type"
_TYPE_BASE = 1 << 20


class CRFStrategy(TagStrategy):
    """A conditional random field over words, their affixes, and the tags that they had in training."""

    l1: float = Field(0.3, ge=0)
    """How strongly weights are set to zero."""
    l2: float = Field(0.2, ge=0)
    """How strongly weights are kept small."""
    iterations: int = Field(6, ge=1)
    """Passes over the treebank."""

    def fit(self, training: Training) -> Learned:
        batch = training.batch
        columns = {"tag": training.tags} | ({} if training.types is None else {"type": training.types})
        templates = templates_for(training.types is not None, batch.types is not None)
        vocabularies, values = _held_out_traits(batch, columns, _word_traits(templates))
        keys = _keys(batch, templates, values, vocabularies)
        known, numbers = zip(*(np.unique(row, return_inverse=True) for row in keys), strict=True)
        offsets = np.cumsum([0, *map(len, known)])
        attributes = np.array(numbers).T + offsets[:-1]
        rows, tags, weights, transitions = train(
            attributes, training.tags, batch.starts, self.l1, self.l2, self.iterations
        )
        used, rows = np.unique(rows, return_inverse=True)
        lexicons = _lexicons(batch, columns, slice(None))
        record = {
            "templates": templates,
            "traits": {trait: list(numbers) for trait, numbers in vocabularies.items()},
            "lexicons": lexicons,
            "words": batch.words,
        }
        arrays = {
            "word_traits": _described(batch.words, vocabularies, lexicons),
            "keys": np.concatenate(known)[used],
            "offsets": np.searchsorted(used, offsets),
            "transitions": transitions,
        }
        return Learned(record, arrays | sparse_table("weights", rows, tags, weights))

    def decoder(self, learned: Learned) -> Decoder:
        record, arrays = learned
        templates, transitions = record["templates"], arrays["transitions"]
        vocabularies = {trait: numbered(values) for trait, values in record["traits"].items()}
        word_numbers = numbered(record["words"])
        weights = SparseRows(arrays, "weights", len(arrays["keys"]), len(transitions))
        finders = [_row_finder(arrays["keys"][at:end], at) for at, end in itertools.pairwise(arrays["offsets"])]

        def decode(batch: Batch) -> Array:
            numbers = looked_up(batch.words, word_numbers)
            new = np.flatnonzero(numbers < 0)
            traits = arrays["word_traits"][:, numbers]
            traits[:, new] = _described([batch.words[at] for at in new.tolist()], vocabularies, record["lexicons"])
            values = dict(zip(vocabularies, traits.take(batch.tokens, axis=1), strict=True))
            rows = (
                find(keys) for find, keys in zip(finders, _keys(batch, templates, values, vocabularies), strict=True)
            )
            return viterbi(weights.sums(rows, len(batch.tokens)), transitions, batch.starts)

        return decode


def _row_finder(known: Array, first: int) -> Callable[[Array], Array]:
    """Maps a template's keys to their rows of weights, or to -1."""
    if not len(known) or known[-1] > _MAX_KEYS_IN_A_TABLE:
        return lambda keys: np.where((at := positions(keys, known)) < 0, -1, at + first)
    table = np.full(known[-1] + 2, -1, np.int32)
    table[known] = np.arange(len(known)) + first
    return lambda keys: table.take(keys, mode="clip")


def _described(
    words: Sequence[str], vocabularies: Mapping[str, Mapping[str, int]], lexicons: Mapping[str, Lexicon]
) -> Array:
    """A row for each trait, with the number of each word's value."""
    lowered = [word.lower() for word in words]
    rows = [looked_up(trait_values(trait, words, lowered, lexicons), known) for trait, known in vocabularies.items()]
    return np.array(rows, np.int32)


def _word_traits(templates: Sequence[Template]) -> list[str]:
    return sorted({trait for template in templates for trait, _ in template} - {_GIVEN_TYPE})


def _lexicons(batch: Batch, columns: Mapping[str, Array], tokens: Array | slice) -> dict[str, Lexicon]:
    words = [batch.words[word].lower() for word in batch.tokens[tokens].tolist()]
    return {name: lexicon_of(words, column[tokens].tolist()) for name, column in columns.items()}


def _held_out_traits(
    batch: Batch, columns: Mapping[str, Array], traits: Sequence[str]
) -> tuple[dict[str, dict[str, int]], dict[str, Array]]:
    """Each trait's values, and each token's by number.

    A sentence is described by the lexicons of the other folds. Its rare words are then unknown, as in new text, and
    the model learns how far a lexicon can be trusted.
    """
    fold_of = batch.sentence_of * _FOLDS // (len(batch.starts) - 1)
    numbers: dict[str, dict[str, int]] = {trait: {} for trait in traits}
    values = {trait: np.zeros_like(batch.tokens) for trait in traits}
    for fold in np.unique(fold_of):
        inside = fold_of == fold
        lexicons = _lexicons(batch, columns, ~inside)
        distinct, tokens = np.unique(batch.tokens[inside], return_inverse=True)
        words = [batch.words[word] for word in distinct]
        lowered = [word.lower() for word in words]
        for trait, known in numbers.items():
            found = [known.setdefault(value, len(known)) for value in trait_values(trait, words, lowered, lexicons)]
            values[trait][inside] = np.array(found)[tokens]
    return numbers, values


def _keys(
    batch: Batch, templates: Sequence[Template], values: Mapping[str, Array], vocabularies: Mapping[str, Sized]
) -> Iterator[Array]:
    """For each template, a number for each token that tells what the template sees there."""
    values = {**values, **({} if batch.types is None else {_GIVEN_TYPE: batch.types})}
    # 0 is outside the sentence, and 1 a value that training never saw.
    codes = {trait: np.append(column + 2, 0) for trait, column in values.items()}
    bases = {trait: len(vocabulary) + 2 for trait, vocabulary in vocabularies.items()} | {_GIVEN_TYPE: _TYPE_BASE}
    seen = {(trait, offset) for template in templates for trait, offset in template}
    neighbours = {offset: batch.neighbours(offset) for offset in {offset for _, offset in seen}}
    digits = {(trait, offset): codes[trait][neighbours[offset]] for trait, offset in seen}
    for (trait, offset), *others in templates:
        key = digits[trait, offset]
        for trait, offset in others:
            key = key * bases[trait] + digits[trait, offset]
        yield key
