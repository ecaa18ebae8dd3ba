"""How likely each span is to be a phrase, from the statistics of the classes at its edges.

A sentence is a phrase, so classes that begin and end sentences tend to begin and end phrases; and a phrase often opens
with a small class and to hold together more than it clings to its neighbours. No feature names a word. Their weights
are a logistic regression on English trees, made by `tests/tuning/prose.py`.
"""

import functools
import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from meta.grammar.learning.prose.word_classes import MarkovModel, joined
from meta.grammar.parsing.binary import Floats, Integers
from meta.grammar.parsing.training.dense import Array

SIZES = 16, 32, 48
"""The traits of a token are averaged over models with so many classes."""
WEIGHTS = Path(__file__).with_name("weights.json")
_SENTENCES_AT_ONCE = 100
_PAIRED = 3
"""So many of the traits are also multiplied with each other."""


@functools.cache
def spans(length: int) -> tuple[Integers, Integers]:
    """The starts and ends of the spans of two tokens or more."""
    starts, ends = np.triu_indices(length + 1, 2)
    return starts, ends


def log_odds(sentences: Sequence[Sequence[int]], models: Sequence[MarkovModel]) -> Iterator[Array]:
    """For each sentence, those of its `spans`."""
    weights = np.array(json.loads(WEIGHTS.read_text(encoding="utf-8")), np.float32)
    for low in range(0, len(sentences), _SENTENCES_AT_ONCE):
        some = sentences[low : low + _SENTENCES_AT_ONCE]
        sizes = [len(spans(len(sentence))[0]) for sentence in some]
        yield from np.split(features(some, models) @ weights, np.cumsum(sizes)[:-1])


def features(sentences: Sequence[Sequence[int]], models: Sequence[MarkovModel]) -> Array:
    """A row for each of the `spans` of each sentence."""
    edge = len(models[0].emissions) - 1
    text = joined(sentences, edge)
    measured = [_measured(text, model) for model in models]
    traits, bonds = (np.asarray(np.mean(part, axis=0, dtype=np.float32)) for part in zip(*measured, strict=True))
    traits[text == edge] = 0
    offsets = np.flatnonzero(text == edge) + 1
    start, end = np.hstack([np.add(spans(len(s)), offset) for s, offset in zip(sentences, offsets, strict=False)])
    width = (end - start).astype(np.float32)[:, None]
    opens, closes = (text[start - 1] == edge)[:, None], (text[end] == edge)[:, None]
    around = [traits[at] for at in (start, end - 1, start - 1, end)]
    edges = np.hstack([*around, bonds[start - 1] * ~opens, bonds[end - 1] * ~closes, bonds[start], bonds[end - 2]])
    sums = traits.cumsum(axis=0)
    shape = [
        np.ones_like(width),
        np.log(width),
        width == 2,
        opens,
        closes,
        opens * np.log(width),
        closes * np.log(width),
    ]
    paired = np.hstack([part[:, :_PAIRED] for part in around])
    one, other = np.triu_indices(paired.shape[1])
    inside = (sums[end - 1] - sums[start - 1]) / width
    return np.hstack([*shape, edges, edges * closes, edges / width, inside, paired[:, one] * paired[:, other]])


def _measured(text: Integers, model: MarkovModel) -> tuple[Floats, Floats]:
    """Each token's traits, and its bond with the next: the pointwise mutual information of their classes."""
    joint = model.transitions / model.transitions.sum()
    shares = joint.sum(axis=1)
    bonds = np.log(joint / np.outer(shares, shares) + 0.05)
    opening, closing = bonds[-1], bonds[:, -1]
    traits = np.column_stack([opening, closing, _entropy(model.emissions.T) / 3, _entropy(joint), _entropy(joint.T)])
    states = model.states(text)
    return states @ (traits - shares @ traits), ((states[:-1] @ bonds) * states[1:]).sum(axis=1, keepdims=True)


def _entropy(rows: Floats) -> Floats:
    shares = rows / rows.sum(axis=1, keepdims=True)
    return np.asarray(-(shares * np.log(shares + 1e-12)).sum(axis=1))
