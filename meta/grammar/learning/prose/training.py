"""Stepwise inside-outside (Liang and Klein 2009), in which the prior's log odds are a bonus for each phrase.

Left to itself, inside-outside finds likely grammars whose phrases are not a linguist's. The bonus lessens at the end.
"""

import math
import random
from collections.abc import Sequence
from typing import Any

import numpy as np

from meta.core.sentence_tokenizer import SentenceTokenizer
from meta.grammar.learning.prose import prior
from meta.grammar.learning.prose.corpus import NumberedText
from meta.grammar.learning.prose.strategy import LONGEST
from meta.grammar.learning.prose.word_classes import MarkovModel, joined, markov_models
from meta.grammar.learning.prose.writing import written
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample
from meta.grammar.parsing.binary import Floats
from meta.grammar.parsing.training.dense import Array, DenseParameters, expected_counts

_MOST_SENTENCES = 12_000
_USUAL_SENTENCES = 3000
_BATCH = 400
_LAST_GUIDANCE = 0.8
_MARK_AT_EDGE = -3.0
"""The bonus of a phrase that begins or ends with a mark, which therefore hangs high in the tree."""
_SHARE_OF_TIME = 0.6
"""The rest is for writing the grammar, and for parsing the sample with it."""


def learn_prose(sample: Sample, run: Run, phrases: int, passes: float) -> Grammar[Any]:
    if sample.is_plain_text:
        sample = sample.recut(SentenceTokenizer.fitted(sentence.text for sentence in sample.positive))
    usable = [sentence for sentence in sample.positive if len(sentence) <= 2 * LONGEST]
    corpus = NumberedText(random.Random(run.seed).sample(usable, min(len(usable), _MOST_SENTENCES)))
    run.progress("finding word classes")
    models = class_models(corpus, run.seed)
    sentences = [sentence for sentence in corpus.sentences if 0 < len(corpus.words(sentence)) <= LONGEST]
    odds = prior.log_odds(list(map(corpus.words, sentences)), models)
    bonuses = [_bonuses(sentence, corpus, row) for sentence, row in zip(sentences, odds, strict=True)]
    steps = math.ceil(passes * _USUAL_SENTENCES / _BATCH)
    counts = _trained(sentences, bonuses, _preterminals(corpus, models[1]), phrases, steps, run)
    once = sum(count == 1 for count in corpus.counts.values())
    run.account["notes"] = [
        f"This is free prose: {once:,} of its {len(corpus.counts):,} words occur once, and no crisp grammar would "
        "cover new sentences.",
        "The grammar is probabilistic, over word classes. It accepts any sentence: `meta parse` gives the tree.",
    ]
    return written(counts, corpus).replace(tokenizer=sample.tokenizer)


def class_models(corpus: NumberedText, seed: int) -> list[MarkovModel]:
    """Marks are left out: a full stop would hide which words end sentences."""
    text = joined([words for sentence in corpus.sentences if (words := corpus.words(sentence))], len(corpus.kinds))
    return markov_models(text, prior.SIZES, seed)


def _preterminals(corpus: NumberedText, model: MarkovModel) -> Floats:
    """The counts of each kind of token in each class. Marks make a class of their own."""
    marks = np.zeros((len(corpus.kinds), 1))
    for token, kind in corpus.kind_of.items():
        marks[kind] += corpus.counts[token] * (kind in corpus.marks)
    return np.hstack([model.emissions[:-1, :-1], marks]) if corpus.marks else model.emissions[:-1, :-1]


def _bonuses(sentence: Sequence[int], corpus: NumberedText, odds: Array) -> Array:
    """By start and width, among all tokens, from the log odds of the spans of words."""
    is_word = np.array([kind not in corpus.marks for kind in sentence])
    words_before = np.append(0, is_word.cumsum())
    by_words = np.zeros((words_before[-1] + 1,) * 2)
    by_words[prior.spans(words_before[-1])] = odds
    start, end = prior.spans(len(sentence))
    bonuses = np.zeros((len(sentence) + 1,) * 2, np.float32)
    is_bare = is_word[start] & is_word[end - 1]
    bonuses[start, end - start] = by_words[words_before[start], words_before[end]] + _MARK_AT_EDGE * ~is_bare
    return bonuses


def _trained(
    sentences: Sequence[Sequence[int]], bonuses: Sequence[Array], classes: Floats, phrases: int, steps: int, run: Run
) -> DenseParameters:
    rng, deadline = np.random.default_rng(run.seed), run.deadline.part(_SHARE_OF_TIME)
    children, seconds = phrases + classes.shape[1], deadline.remaining
    counts = DenseParameters(np.ones(children), 0.1 * rng.lognormal(size=(phrases, children, children)), classes)
    size = min(_BATCH, math.ceil(len(sentences) / 2))
    for step in range(steps):
        # Under a short time limit the schedule is hurried, not cut off.
        done = max(step / steps, 1 - deadline.remaining / seconds if 0 < seconds < math.inf else 0)
        run.progress(f"inside-outside, {done:.0%}")
        guidance = min(1, 1 - (1 - _LAST_GUIDANCE) * (2 * done - 1))
        batch = rng.choice(len(sentences), size, replace=False).tolist()
        found, _ = expected_counts(
            _probabilities(counts, classes),
            [sentences[number] for number in batch],
            np.full(size, len(sentences) / size),
            run.jobs,
            [bonuses[number] * guidance for number in batch],
        )
        rate = 0.5 if done < 0.85 else 0.2
        counts = DenseParameters(
            *(old + r * (new - old) for old, new, r in zip(counts, found, (rate, rate, 0.1), strict=True))
        )
        if deadline.expired:
            run.account["ending"] = "time limit"
            break
    return counts._replace(words=counts.words + 0.2 * classes)


def _probabilities(counts: DenseParameters, classes: Floats) -> DenseParameters:
    """The words keep some of the Markov model's classes."""
    starts, rules, words = counts.starts + 1e-3, counts.rules + 1e-3, counts.words + 0.2 * classes + 2e-3
    return DenseParameters(
        starts / starts.sum(), rules / rules.sum(axis=(1, 2), keepdims=True), words / words.sum(axis=0)
    )
