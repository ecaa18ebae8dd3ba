"""Chooses among a word's readings by its sentence, as Lemming does (Müller, Cotterell, Fraser and Schütze 2015).

A log-linear model scores each lemma with each of its likely parts of speech. It learns from parts of the treebank, each
seen through a lexicon and a lemmatiser of the other parts, so that it knows how far to trust them on new text.
"""

import functools
import itertools
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from meta.core.jobs import map_ordered
from meta_inflection.analysis.lexicon import FIRST_WEIGHTS, LemmaCandidate, TreebankLexicon, part_of_speech
from meta_inflection.analysis.readings import Reading
from meta_inflection.entries import Entry
from meta_inflection.reading import counted
from meta_inflection.sides import examples_of
from meta_inflection.storing import Array
from meta_inflection.strategy import Guess, InflectStrategy, Rewriter

Guesser: TypeAlias = Callable[[Sequence[str]], Sequence[Sequence[Guess]]]
"""Gives each form's likeliest lemmas."""

_GUESSES = 5
_LEAST_READING = 0.01
_FOLDS = 5
_ENOUGH_TOKENS = 60_000
_PENALTY = 6.0
_ITERATIONS = 60
_LEAST_WEIGHT = 0.01


class _Surroundings(NamedTuple):
    """What a word's place says about its part of speech, and about its capital."""

    words: list[str]
    capitals: list[str]

    @classmethod
    def of(cls, sentence: Sequence[str], lexicon: TreebankLexicon) -> Iterator["_Surroundings"]:
        words = ["", "", *map(str.lower, sentence), "", ""]
        kinds = ["", "", *map(lexicon.kind, sentence), "", ""]
        shapes = ["", "", *map(_shape, sentence), "", ""]
        is_first = True
        for at, word in enumerate(sentence, 2):
            before, after = words[at - 1], words[at + 1]
            near = [f"<{before}", f">{after}", f"<-{before[-2:]}", f">-{after[-2:]}", f">-{after[-1:]}"]
            near += [f"<k{kinds[at - 1]}", f">k{kinds[at + 1]}", f"k{kinds[at - 1]} {kinds[at + 1]}"]
            near += [f"<<k{kinds[at - 2]} {kinds[at - 1]}", f">>k{kinds[at + 1]} {kinds[at + 2]}"]
            place = f"{is_first} {shapes[at]}"
            capitals = [place, f"{place}<{shapes[at - 1]}", f"{place}>{shapes[at + 1]}", f"{place}>k{kinds[at + 1]}"]
            capitals += [f"{place}<<{shapes[at - 2]}{shapes[at - 1]}", f"{place} {lexicon.capital_use(word)}"]
            yield cls(near, capitals)
            is_first = is_first and not any(map(str.isalnum, word))


def _shape(word: str) -> str:
    if not word[0].isalnum():
        return word[0]
    return "0" if word[0].isdigit() else "A" if word.isupper() else "Aa" if word[0].isupper() else "a"


def _situated(word: str, candidate: LemmaCandidate, around: _Surroundings) -> list[str]:
    """The features that depend on the sentence."""
    features = [f"{candidate.part_of_speech} {fact}" for fact in around.words]
    features += [f"{candidate.change} {fact}" for fact in around.words[:2] + around.words[5:7]]
    if word[0].isupper():
        is_kept = candidate.lemma[0].isupper()
        features += [f"{is_kept} {fact}" for fact in around.capitals]
        features.append(f"{is_kept} {candidate.part_of_speech} {around.capitals[0]}")
    return features


def guesser_of(rewriter: Rewriter, jobs: int | None) -> Guesser:
    return lambda forms: rewriter.rewrite([(form, ()) for form in forms], _GUESSES, jobs) if forms else []


def learned_weights(
    sentences: Sequence[Sequence[Entry]], strategy: InflectStrategy, seed: int, jobs: int | None
) -> dict[str, float]:
    def seen_from_outside(part: slice) -> tuple[TreebankLexicon, dict[str, list[LemmaCandidate]]]:
        entries = counted([*sentences[: part.start], *sentences[part.stop :]])
        examples = examples_of([entry._replace(tag="") for entry in entries], "lemmatize")
        guesser, lexicon = guesser_of(strategy.cheaper().fit(examples, seed, 1), 1), TreebankLexicon(entries)
        return lexicon, _candidates((token.form for token in itertools.chain(*sentences[part])), lexicon, guesser)

    problem, parts = _Problem(), _parts(sentences)
    for part, (lexicon, candidates) in zip(parts, map_ordered(seen_from_outside, parts, jobs), strict=True):
        for sentence in sentences[part]:
            surroundings = _Surroundings.of([token.form for token in sentence], lexicon)
            for token, around in zip(sentence, surroundings, strict=True):
                problem.add(token, candidates[token.form], around)
    return problem.solved()


def _parts(sentences: Sequence[Sequence[Entry]]) -> list[slice]:
    """Stretches of the treebank, so that a name recurs within one, not across them. Of a large one a few will do."""
    count = max(_FOLDS, round(_FOLDS * sum(map(len, sentences)) / _ENOUGH_TOKENS))
    count = min(count, len(sentences))
    parts = [slice(len(sentences) * at // count, len(sentences) * (at + 1) // count) for at in range(count)]
    return parts[:: max(count // _FOLDS, 1)][:_FOLDS] if count > 1 else []


def readings_in_context(
    sentences: Sequence[Sequence[str]], weights: Mapping[str, float], lexicon: TreebankLexicon, guesser: Guesser
) -> list[list[list[Reading]]]:
    """For each word of each sentence its readings. The first has the likeliest lemma."""
    candidates = _candidates(itertools.chain(*sentences), lexicon, guesser)

    @functools.cache
    def own_scores(word: str) -> list[float]:
        return [sum(weights.get(name, 0) * value for name, value in found.features) for found in candidates[word]]

    def ranked(word: str, around: _Surroundings) -> list[Reading]:
        if len(candidates[word]) == 1:
            return _ranked(candidates[word], [0])
        situated = (_situated(word, candidate, around) for candidate in candidates[word])
        scores = (sum(filter(None, map(weights.get, features))) for features in situated)
        return _ranked(candidates[word], [a + b for a, b in zip(scores, own_scores(word), strict=True)])

    return [list(map(ranked, sentence, _Surroundings.of(sentence, lexicon))) for sentence in sentences]


def _candidates(words: Iterable[str], lexicon: TreebankLexicon, guesser: Guesser) -> dict[str, list[LemmaCandidate]]:
    distinct = list(dict.fromkeys(words))
    doubtful = [word for word in distinct if not lexicon.is_settled(word)]
    guesses = dict(zip(doubtful, guesser(doubtful), strict=True))
    return {word: lexicon.candidates(word, guesses.get(word, ())) for word in distinct}


def _ranked(candidates: Sequence[LemmaCandidate], scores: Sequence[float]) -> list[Reading]:
    best = max(scores)
    weights = [math.exp(score - best) for score in scores]
    total = sum(weights)
    of_lemma: dict[str, float] = defaultdict(float)
    readings = []
    for candidate, weight in zip(candidates, weights, strict=True):
        of_lemma[candidate.lemma] += weight
        readings.append(Reading(candidate.lemma, candidate.tag, candidate.remembered, weight / total))
    chosen, *others = sorted(readings, key=lambda reading: (-of_lemma[reading.lemma], -reading.confidence))
    return [chosen, *(reading for reading in others if reading.remembered or reading.confidence >= _LEAST_READING)]


class _Problem:
    """Groups of candidates with their features, of which some are right."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._columns: list[int] = []
        self._values: list[float] = []
        self._row_starts, self._group_starts = [0], list[int]()
        self._right: list[bool] = []

    def add(self, token: Entry, candidates: Sequence[LemmaCandidate], around: _Surroundings) -> None:
        right_lemma = [candidate.lemma == token.lemma for candidate in candidates]
        expected = token.lemma, part_of_speech(token.tag)
        right = [(candidate.lemma, candidate.part_of_speech) == expected for candidate in candidates]
        if len(candidates) == 1 or not any(right_lemma):
            return
        self._group_starts.append(len(self._right))
        self._right += right if any(right) else right_lemma
        for candidate in candidates:
            names, values = zip(*candidate.features, strict=True)
            situated = _situated(token.form, candidate, around)
            self._columns += map(self._numbers.__getitem__, itertools.chain(names, situated))
            self._values += (*values, *[1.0] * len(situated))
            self._row_starts.append(len(self._columns))

    def solved(self) -> dict[str, float]:
        """The weights under which the right candidates are likeliest. They start from trust in the lemmatiser."""
        from scipy.optimize import minimize
        from scipy.sparse import csr_array
        from threadpoolctl import threadpool_limits

        if not self._right:
            return dict(FIRST_WEIGHTS)
        places = [self._numbers[name] for name in FIRST_WEIGHTS]
        first = np.zeros(len(self._numbers))
        first[places] = list(FIRST_WEIGHTS.values())
        design = csr_array((self._values, self._columns, self._row_starts), (len(self._right), len(first)))
        sizes = np.diff([*self._group_starts, len(self._right)])
        right = np.array(self._right)

        def loss(weights: Array) -> tuple[float, Array]:
            scores = design @ weights
            odds = np.exp(scores - np.maximum.reduceat(scores, self._group_starts).repeat(sizes)) + 1e-30
            total, wanted = (np.add.reduceat(part, self._group_starts) for part in (odds, odds * right))
            errors = odds / total.repeat(sizes) - odds * right / wanted.repeat(sizes)
            moved = weights - first
            return np.log(total / wanted).sum() + _PENALTY * moved @ moved / 2, errors @ design + _PENALTY * moved

        with threadpool_limits(1):
            found = minimize(loss, first, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
        weights = zip(self._numbers, found.round(3).tolist(), strict=True)
        return {name: weight for name, weight in weights if abs(weight) >= _LEAST_WEIGHT}
