"""Inside-outside by matrix products, for a grammar in normal form in which most rules exist.

Words come from preterminals and longer spans from phrases, so the rule tensor falls into four blocks. Those with a
preterminal child are multiplied out once for each token. Only the small block of two phrases is paid for at each span,
after the sum over split points. Every span has a scale of its own, so long sentences do not underflow.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

from meta.core.jobs import map_ordered
from meta.core.sequences import batches, gathered
from meta.grammar.parsing.binary import Floats, Integers

Array: TypeAlias = NDArray[Any]

_NUMBERS_A_BATCH = 2_000_000
_threads = ThreadpoolController()


class DenseParameters(NamedTuple):
    """Probabilities or counts. Among the children and the starts, the phrases come before the preterminals."""

    starts: Floats
    rules: Floats
    """By phrase, left child and right child."""
    words: Floats
    """By kind of token and preterminal."""


class _Blocks(NamedTuple):
    """The rules as matrices whose rows are the children that are summed over first."""

    phrases: Array
    word_first: Array
    word_second: Array

    @classmethod
    def of(cls, rules: Floats, dtype: type[np.floating[Any]]) -> "_Blocks":
        n = len(rules)
        views = rules[:, :n, :n].reshape(n, -1).T, rules[:, n:].transpose(1, 0, 2), rules[:, :n, n:].transpose(2, 0, 1)
        return cls(*(np.ascontiguousarray(view, dtype).reshape(len(view), -1) for view in views))

    def joined(self) -> Floats:
        n, words = self.phrases.shape[1], len(self.word_first)
        rules = np.empty((n, n + words, n + words))
        rules[:, :n, :n] = self.phrases.T.reshape(n, n, n)
        rules[:, n:] = self.word_first.reshape(words, n, -1).transpose(1, 0, 2)
        rules[:, :n, n:] = self.word_second.reshape(words, n, n).transpose(1, 2, 0)
        return rules


class _Pass:
    """Sentences of one length. Arrays are by sentence, then position, then width; `*_slope` is d log P / d *."""

    def __init__(
        self, model: DenseParameters, blocks: _Blocks, kinds: Integers, times: Floats, bonus: Array | None
    ) -> None:
        self.blocks, self.dtype, self.bonus = blocks, blocks.phrases.dtype, bonus
        (count, length), n = kinds.shape, len(model.rules)
        self.length, self.n = length, n
        word_sizes = model.words[kinds].max(axis=-1, keepdims=True) + 1e-300
        self.words = (model.words[kinds] / word_sizes).astype(self.dtype)
        flat = self.words.reshape(count * length, -1)
        self.first = (flat @ blocks.word_first).reshape(count, length, n, -1)
        self.second = (flat @ blocks.word_second).reshape(count, length, n, n)
        self.by_start, self.by_end = np.zeros((2, count, length + 1, length + 1, n), self.dtype)
        self.steps: dict[int, tuple[Array, ...]] = {}
        scale = self._inside()
        top, starts = (
            (self.by_start[:, 0, length], model.starts[:n]) if length > 1 else (self.words[:, 0], model.starts[n:])
        )
        total = top @ starts
        self.log_probabilities = np.log(total) + scale + np.log(word_sizes).sum(axis=(1, 2))
        top_slope = np.divide(times, total, out=np.zeros(count), where=total > 0)[:, None] * starts
        self.start_counts = np.zeros(len(model.starts))
        self.start_counts[slice(n) if length > 1 else slice(n, None)] = (top_slope * top).sum(axis=0)
        self.slopes, word_slope = self._outside(top_slope)
        self.word_counts = word_slope * self.words

    def _inside(self) -> Floats:
        n, length = self.n, self.length
        scale_by_start, scale_by_end = np.zeros((2, *self.by_start.shape[:3]))
        for width in range(2, length + 1):
            spans = length - width + 1
            scales = scale_by_start[:, :spans, 1:width] + scale_by_end[:, width:, width - 1 : 0 : -1]
            scale = scales.max(axis=-1, keepdims=True)
            shares = np.exp(scales - scale).astype(self.dtype)
            rights = self.by_end[:, width:, width - 2 : 1 : -1] * shares[..., 1:-1, None]
            pairs = self.by_start[:, :spans, 2 : width - 1].swapaxes(-1, -2) @ rights if width > 3 else rights
            if width == 2:
                sums = _applied(self.first[:, :spans, :, n:], self.words[:, 1:])
            else:
                sums = _applied(self.first[:, :spans, :, :n], self.by_end[:, width:, width - 1]) * shares[..., :1]
                sums += _applied(self.second[:, width - 1 :], self.by_start[:, :spans, width - 1]) * shares[..., -1:]
            if width > 3:
                sums += (pairs.reshape(-1, n * n) @ self.blocks.phrases).reshape(sums.shape)
            size = sums.max(axis=-1, keepdims=True)
            # A span that nothing derives must not outweigh the others.
            scale += np.where(size > 0, np.log(size), -1e9)
            if self.bonus is not None:
                scale += self.bonus[:, :spans, width, None]
            size[size == 0] = np.inf
            self.by_start[:, :spans, width] = self.by_end[:, width:, width] = sums / size
            scale_by_start[:, :spans, width] = scale_by_end[:, width:, width] = scale[..., 0]
            self.steps[width] = shares, rights, pairs, size
        return np.asarray(scale_by_start[:, 0, length])

    def _outside(self, top_slope: Floats) -> tuple[_Blocks, Array]:
        n, length, blocks = self.n, self.length, self.blocks
        start_slope, end_slope, with_first, with_second = np.zeros((4, *self.by_start.shape), self.dtype)
        word_slope, first_slope = np.zeros_like(self.words), np.zeros_like(self.first)
        phrase_slope = np.zeros_like(blocks.phrases)
        (start_slope[:, 0, length] if length > 1 else word_slope[:, 0])[...] = top_slope
        for width in range(length, 1, -1):
            spans = length - width + 1
            shares, rights, pairs, size = self.steps[width]
            slope = (start_slope[:, :spans, width] + end_slope[:, width:, width]) / size
            if width == 2:
                first_slope[:, :spans, :, n:] = slope[..., None] * self.words[:, 1:, None]
                word_slope[:, 1:] += _applied(self.first[:, :spans, :, n:].swapaxes(-1, -2), slope)
                break
            # Kept by the word's position and the width of the phrase beside it, to be summed over all widths at once.
            after = with_first[:, :spans, width - 1] = slope * shares[..., :1]
            before = with_second[:, width - 1 : length, width - 1] = slope * shares[..., -1:]
            end_slope[:, width:, width - 1] += _applied(self.first[:, :spans, :, :n].swapaxes(-1, -2), after)
            start_slope[:, :spans, width - 1] += _applied(self.second[:, width - 1 :].swapaxes(-1, -2), before)
            if width > 3:
                phrase_slope += pairs.reshape(-1, n * n).T @ slope.reshape(-1, n)
                pair_slope = (slope.reshape(-1, n) @ blocks.phrases.T).reshape(pairs.shape)
                start_slope[:, :spans, 2 : width - 1] += rights @ pair_slope.swapaxes(-1, -2)
                right_slope = self.by_start[:, :spans, 2 : width - 1] @ pair_slope
                end_slope[:, width:, width - 2 : 1 : -1] += right_slope * shares[..., 1:-1, None]
        first_slope[..., :n] = with_first[:, :-1].swapaxes(-1, -2) @ self.by_start[:, 1:]
        second_slope = with_second[:, :-1].swapaxes(-1, -2) @ self.by_end[:, :-1]
        words = self.words.reshape(-1, self.words.shape[-1])
        first_slope, second_slope = first_slope.reshape(len(words), -1), second_slope.reshape(len(words), -1)
        word_slope += (first_slope @ blocks.word_first.T + second_slope @ blocks.word_second.T).reshape(
            self.words.shape
        )
        return _Blocks(phrase_slope, words.T @ first_slope, words.T @ second_slope), word_slope


def _applied(matrices: Array, vectors: Array) -> Array:
    return np.asarray(matrices @ vectors[..., None])[..., 0]


def expected_counts(
    model: DenseParameters,
    sentences: Sequence[Sequence[int]],
    times: Floats,
    jobs: int | None = None,
    bonuses: Sequence[Array] = (),
) -> tuple[DenseParameters, Floats]:
    """The E step over sentences, none empty, that occur so many times. Also gives the log probability of each.

    A sentence's `bonuses`, by start and width, are added to the log weight of every tree that has a phrase there.
    """
    single = _Blocks.of(model.rules, np.float32)

    def run(batch: list[int]) -> tuple[list[int], Integers, _Pass]:
        kinds = np.array([sentences[number] for number in batch], np.int64)
        bonus = np.array([bonuses[number] for number in batch]) if bonuses else None
        with np.errstate(all="ignore"):
            done = _Pass(model, single, kinds, times[batch], bonus)
            # Each token has one preterminal. If the counts say otherwise, single precision has lost a sentence.
            if not np.abs(done.word_counts.sum(axis=-1) / times[batch, None] - 1).max() < 1e-3:
                done = _Pass(model, _Blocks.of(model.rules, np.float64), kinds, times[batch], bonus)
        return batch, kinds, done

    starts, words, logs = np.zeros_like(model.starts), np.zeros_like(model.words), np.empty(len(sentences))
    slopes = _Blocks(*(np.zeros(block.shape) for block in single))
    with _threads.limit(limits=1):
        for batch, kinds, done in map_ordered(run, _batches(sentences, model), jobs):
            logs[batch] = done.log_probabilities
            starts += done.start_counts
            np.add.at(words, kinds, done.word_counts.astype(float))
            for total, slope in zip(slopes, done.slopes, strict=True):
                total += slope
    return DenseParameters(starts, slopes.joined() * model.rules, words), logs


def _batches(sentences: Sequence[Sequence[int]], model: DenseParameters) -> Iterator[list[int]]:
    by_length = gathered((len(sentence), number) for number, sentence in enumerate(sentences))
    n, children, _ = model.rules.shape
    for length, numbers in by_length.items():
        size = _NUMBERS_A_BATCH // (length * n * (length * (n + length + 12) // 2 + 3 * children)) + 1
        yield from batches(numbers, size)
