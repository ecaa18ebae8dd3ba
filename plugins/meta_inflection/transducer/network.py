"""One network of the transducer: how it reads words, its training plan, and its stored form."""

import dataclasses
import functools
import threading
import unicodedata
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from meta.core.files import nfc
from meta_inflection.storing import Arrays, checked_array, checked_record
from meta_inflection.strategy import Example, Query
from meta_inflection.transducer import kernels
from meta_inflection.transducer.alignment import align
from meta_inflection.transducer.guides import NO_GUIDE, fingerprint
from meta_inflection.transducer.layout import AFFIX, AGREEMENTS, POINTERS, WIDTH, Minibatch, NetworkWeights, Scratch
from meta_inflection.transducer.spelling import (
    CONSONANT,
    COPY,
    DELETE,
    FIRST_LETTER,
    VOWEL,
    Spelling,
    code_points,
    spell_out,
)

_MAX_FEATURES = 18_000
_MAX_SLOTS = 1 << 21
_MAX_WEIGHT = 60_000
"""It fits half precision, and no sum in a network can overflow."""
_OUTPUT_BLOCK = 32
"""Outputs come in multiples of this, which suits vector instructions."""
_MAX_ADDED_LETTERS = 48
_TINY_TABLE, _COARSE_STEP = 80, 2**-5
"""The weights for so few pairs are rounded to this step. Larger tables would lose about 0.1 points of accuracy."""
_PATHS = 6
_MIN_ROWS_FOR_GUIDES = 400


class View(NamedTuple):
    """How a network reads words. Networks that read differently make different mistakes."""

    backwards: bool
    normal_form: Literal["NFC", "NFD"]
    gap_cost: float
    harmony: bool = False
    """Whether it knows classes of sounds, and can make vowels agree."""

    def spell(self, words: Sequence[str]) -> list[str]:
        spelled = [unicodedata.normalize(self.normal_form, word) for word in words]
        return [word[::-1] for word in spelled] if self.backwards else spelled


@dataclasses.dataclass(frozen=True)
class Plan:
    """How to train. Small tables need more noise, and must lean on the tag rather than on particular words."""

    epochs: float
    decay: float
    dropout: float
    unit_dropout: float
    tag_rate: float
    affix_rate: float
    word_rate: float
    sequence_rate: float
    invention: float
    """The chance that a copied consonant is replaced, in the half of the rounds that use made-up stems."""
    guidance: float
    """The share of rounds with guides. A network that always has them fails where they mislead."""
    least_count: float

    @classmethod
    def for_rows(cls, rows: int, effort: float) -> Self:
        """Between the plans found best on development data."""
        plans = {
            10: cls(300, 0.01, 0.3, 0.1, 10, 0.03, 0.2, 0.3, 0.5, 0.3, 1),
            100: cls(180, 0.025, 0.3, 0.1, 10, 0.03, 0.15, 0.3, 1.0, 0.3, 3),
            1_000: cls(90, 0.03, 0.2, 0.1, 10, 0.1, 0.2, 0.6, 0.6, 0.3, 2),
            10_000: cls(54, 0.02, 0.2, 0.0, 5, 0.4, 0.5, 1.0, 0.0, 0.6, 2),
            50_000: cls(14, 0.02, 0.2, 0.0, 5, 0.6, 0.5, 1.0, 0.0, 0.6, 2),
        }
        columns = zip(*map(dataclasses.astuple, plans.values()), strict=True)
        plan = cls(*(float(np.interp(np.log(rows), np.log(list(plans)), column)) for column in columns))
        guidance = plan.guidance if rows >= _MIN_ROWS_FOR_GUIDES else 0
        return dataclasses.replace(plan, epochs=max(1, round(plan.epochs * effort)), guidance=guidance)


class Network:
    """What it needs to answer is unpacked on first use, since most words are settled by the first network alone."""

    def __init__(self, examples: Sequence[Example], view: View, letters: str | None = None) -> None:
        self._examples, self._view, self._agreements = examples, view, AGREEMENTS * view.harmony
        self._spelling = Spelling(letters) if letters else Spelling.of(self._spelled("source"), self._spelled("target"))
        self._arrays: Arrays = {}

    def _spelled(self, side: Literal["source", "target"]) -> list[str]:
        return self._view.spell([getattr(example, side) for example in self._examples])

    @functools.cached_property
    def _targets(self) -> NDArray[np.int32]:
        return self._spelling.numbers(code_points(self._spelled("target")))

    @functools.cached_property
    def _source_lengths(self) -> NDArray[np.intp]:
        return np.array(list(map(len, self._spelled("source"))))

    @functools.cached_property
    def _weights(self) -> NetworkWeights:
        arrays = self._arrays
        layers = arrays["hidden"].astype(np.float32), arrays["outputs"].astype(np.float32)
        row_of = _rows_of(arrays["slots"][:-1], arrays["slots"][-1])
        return NetworkWeights(row_of, arrays["embeddings"] * arrays["scales"], *layers)

    def train(
        self,
        tags: NDArray[np.int64],
        guides: Sequence[NDArray[np.int64]],
        plan: Plan,
        random: np.random.Generator,
        stop: threading.Event,
    ) -> Self:
        """Learn the examples, each round with one of `guides` or with none."""
        sources = self._spelling.numbers(code_points(self._spelled("source")))
        actions = align(sources, self._targets, self._view.gap_cost)
        outputs = max(int(actions.max()) + 1, min(len(self._spelling.codes), 40)) + POINTERS + self._agreements
        outputs += -outputs % _OUTPUT_BLOCK
        scratch = Scratch.of_size(outputs, len(self._spelling.codes), self._agreements, actions.shape[1])
        scratch.random[0] = random.integers(1 << 62)
        guided = [self._batch(sources, tags, found) for found in guides]
        plain = guided[0]._replace(guides=np.full_like(guides[0], NO_GUIDE))
        slots, weights = _first_weights(guided[0] if plan.guidance else plain, actions, scratch, plan, random)
        scratch.dropouts[AFFIX >> 6 :], scratch.dropouts[-1] = plan.dropout, plan.unit_dropout
        rates = np.array([1, plan.tag_rate, plan.affix_rate, plan.word_rate, plan.sequence_rate, 1, 4, 0.3]) * 0.03
        ease = np.zeros(actions.shape, dtype=np.uint8)
        rounds = int(np.clip(len(actions) // 16, 1, max(6, len(actions) // 400)))
        for epoch in range(int(plan.epochs)):
            invented = self._invented(sources, actions, plan.invention, random) if plan.invention > 0.05 else sources
            for number, rows in enumerate(np.array_split(random.permutation(len(actions)), rounds)):
                if stop.is_set():
                    raise InterruptedError
                batch = guided[random.integers(len(guided))] if random.random() < plan.guidance else plain
                if batch is plain and random.random() < 0.7:
                    batch = batch._replace(words=invented)
                scratch.group_rates[:] = rates * (1 - (epoch + number / rounds) / plan.epochs)
                kernels.train(weights, batch, actions, ease, rows, scratch)
            for array in weights[1:]:
                array *= np.float32(1 - plan.decay * (1 - epoch / plan.epochs))
        # Rounded now, not on saving, so that a stored model answers exactly as the fresh one does.
        is_tiny = len({example[:2] for example in self._examples}) <= _TINY_TABLE
        self._arrays = _rounded(weights, slots, _COARSE_STEP * is_tiny)
        return self

    @classmethod
    def restore(cls, examples: Sequence[Example], record: dict[str, Any], arrays: Arrays) -> Self:
        """Kernels check no bounds, so all that they will be given is checked here."""
        letters = checked_record(record["letters"], Annotated[str, Field(pattern=r"^ [^\x00\t\n\r]*$")])
        network = cls(examples, checked_record(record["view"], View), letters)
        slots = checked_array(arrays, "slots", np.int32, [None], 0, _MAX_SLOTS)
        if len(slots) > 1 << 16 or slots[-1] <= slots[:-1].max(initial=0):
            raise ValueError("the slots do not fit their table")
        outputs = checked_array(arrays, "outputs", np.float16, [2 * WIDTH, None], -_MAX_WEIGHT, _MAX_WEIGHT)
        actions = outputs.shape[1] - POINTERS - network._agreements
        if not FIRST_LETTER <= actions < len(network._spelling.codes) + _OUTPUT_BLOCK:
            raise ValueError("the outputs do not fit the letters")
        network._arrays = {
            "slots": slots,
            "embeddings": checked_array(arrays, "embeddings", np.int8, [len(slots), WIDTH]),
            "scales": checked_array(arrays, "scales", np.float32, [len(slots), 1], 0, _MAX_WEIGHT),
            "hidden": checked_array(arrays, "hidden", np.float16, [WIDTH, WIDTH], -_MAX_WEIGHT, _MAX_WEIGHT),
            "outputs": outputs,
        }
        return network

    def stored(self) -> tuple[dict[str, Any], Arrays]:
        return {"view": self._view, "letters": self._spelling.letters}, self._arrays

    def guess(
        self, words: Sequence[str], tags: NDArray[np.int64], guides: NDArray[np.int64], floor: float
    ) -> list[dict[str, float]]:
        """For each word its likeliest targets with their probabilities, down to `floor` times the best."""
        codes = code_points(self._view.spell(words))
        paths = np.zeros((len(words), _PATHS, codes.shape[1] + _MAX_ADDED_LETTERS), dtype=np.int32)
        probabilities = np.zeros(paths.shape[:2], dtype=np.float32)
        batch = self._batch(self._spelling.numbers(codes), tags, guides)
        scratch = Scratch.of_size(
            self._weights.outputs.shape[1], len(self._spelling.codes), self._agreements, paths.shape[2]
        )
        kernels.search(self._weights, batch, floor, scratch, np.zeros((256, 4), np.float32), paths, probabilities)
        found = probabilities.nonzero()
        paths = paths[found]
        spell_out(paths, found[0].copy(), codes, self._spelling.codes, self._view.backwards)
        targets = map(nfc, paths.view(f"U{paths.shape[1]}").ravel().tolist())
        guesses: list[dict[str, float]] = [{} for _ in words]
        for row, target, probability in zip(found[0].tolist(), targets, probabilities[found].tolist(), strict=True):
            guesses[row][target] = guesses[row].get(target, 0) + probability
        return guesses

    def _batch(self, words: NDArray[np.int32], tags: NDArray[np.int64], guides: NDArray[np.int64]) -> Minibatch:
        letters = self._spelling.lower, self._spelling.kinds, self._spelling.neutral, self._spelling.sounds
        return Minibatch(
            words, np.count_nonzero(words, axis=1), tags, guides, self._targets, self._source_lengths, *letters
        )

    def _invented(
        self, sources: NDArray[np.int32], actions: NDArray[np.int32], chance: float, random: np.random.Generator
    ) -> NDArray[np.int32]:
        """The sources with copied letters replaced at random, so that the same actions hold for made-up stems."""
        words, kinds = sources.copy(), self._spelling.kinds[sources]
        copies = actions == COPY
        inside = copies & np.roll(copies, 1, axis=1) & np.roll(copies, -1, axis=1)
        free = np.zeros(words.shape, dtype=bool)
        free[words > 0] = inside[copies | (actions == DELETE)]
        for kind, share in (CONSONANT, chance), (VOWEL, chance / 6):
            chosen = free & (kinds == kind) & (random.random(words.shape, dtype=np.float32) < share)
            words[chosen] = random.choice(words[kinds == kind], np.count_nonzero(chosen))
        return words


def tag_fingerprints(queries: Sequence[Query]) -> NDArray[np.int64]:
    numbers = {tag: number for number, tag in enumerate(dict.fromkeys(tag for _, tag in queries))}
    table = np.zeros((len(numbers), 1 + max(map(len, numbers))), dtype=np.int64)
    for tag, number in numbers.items():
        table[number, : 1 + len(tag)] = [fingerprint(text) + 1 for text in (";".join(tag) + ";", *tag)]
    return table[[numbers[tag] for _, tag in queries]]


def _rounded(weights: NetworkWeights, slots: NDArray[np.intp], step: float) -> Arrays:
    """Coarse steps leave few different numbers, which pack well, and features that are all zero are dropped."""
    scales = np.abs(weights.embeddings).max(axis=1, keepdims=True) / 127 + np.float32(1e-12)
    scales = np.maximum(scales, np.float32(step))
    embeddings = np.rint(weights.embeddings / scales).astype(np.int8)
    kept = np.append(True, embeddings[1:].any(axis=1))
    layers = (np.rint(layer / step) * step + 0 if step else layer for layer in (weights.hidden, weights.outputs))
    return {
        "slots": np.append(slots[kept[1:]], len(weights.row_of)).astype(np.int32),
        "embeddings": embeddings[kept],
        "scales": scales[kept],
        **{name: layer.astype(np.float16) for name, layer in zip(("hidden", "outputs"), layers, strict=True)},
    }


def _rows_of(slots: NDArray[Any], size: int) -> NDArray[np.uint16]:
    row_of = np.zeros(size, dtype=np.uint16)
    row_of[slots] = np.arange(1, len(slots) + 1)
    return row_of


def _first_weights(
    batch: Minibatch, actions: NDArray[np.int32], scratch: Scratch, plan: Plan, random: np.random.Generator
) -> tuple[NDArray[np.intp], NetworkWeights]:
    """The hash slots of the commonest features, and random weights. Rare features start near zero."""
    counts = np.zeros((2, min(1 << len(actions).bit_length() + 11, _MAX_SLOTS)), dtype=np.int32)
    kernels.count_features(batch, actions, scratch, counts)
    slots = np.flatnonzero(counts[0] >= round(plan.least_count))
    slots = slots[np.argsort(-counts[0, slots], kind="stable")][:_MAX_FEATURES]
    normal: Callable[..., Any] = functools.partial(random.standard_normal, dtype=np.float32)
    embeddings = normal((len(slots) + 1, WIDTH)) * 0.03
    embeddings[1:] *= np.minimum(1, counts[0, slots, None] / (0.05 * len(actions)))
    layers = normal((WIDTH, WIDTH)) / WIDTH**0.5, normal((2 * WIDTH, len(scratch.scores))) * 0.1
    layers[1][:, scratch.actions :] = 0  # a pointer that training never uses must stay silent
    return slots, NetworkWeights(_rows_of(slots, counts.shape[1]), embeddings, *layers)
