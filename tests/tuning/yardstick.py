"""The development cases, and how a learner scores on them.

Time limits are in CPU seconds, so that a busy machine gives the same results as an idle one.
"""

import functools
import random
import re
import time
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import meta_corpora
from meta import Grammar, LearningError, Sample, near_misses
from meta.grammar.analysis.scoring import evaluate_against, spread

_BUNDLED = [example.path for example in meta_corpora.examples() if re.match("formal-|syntax-", example.name)]
_OWN = sorted((Path(__file__).parent / "languages").glob("*.cfg"))
LANGUAGES = {path.stem: path for path in _BUNDLED + _OWN}
LARGE = {example.path.stem: example.path for example in meta_corpora.examples() if example.name.startswith("large-")}
"""The languages of the setting `large`, each of which needs a minute or more."""
SETTINGS = {
    "large": (1500, 1500),
    "usual": (300, 300),
    "positives": (300, 0),
    "fifty": (50, 50),
    "thirty": (30, 0),
    "noisy": (300, 300),
}
"""How many positives and negatives a sample has at most."""
WRONG_LABELS, NOISE = 0.03, 0.05
"""The share of labels that are wrong in a noisy sample, and the share that the learner is told to allow for."""
_SCORING_SEED = 1_000_003


class Case(NamedTuple):
    language: str
    setting: str
    seed: int = 0

    def __str__(self):
        return f"{self.language}/{self.setting}/{self.seed}"

    @property
    def longest(self):
        return {"formal": 16, "large": 40}.get(self.language.partition("-")[0], 20)

    @functools.cache  # noqa: B019
    def target(self):
        return Grammar.load((LANGUAGES | LARGE)[self.language])

    @functools.cache  # noqa: B019
    def sample(self):
        positives, negatives = SETTINGS[self.setting]
        positive = spread(self.target(), positives, self.longest, self.seed)
        negative = near_misses(self.target(), negatives, self.seed, sentences=positive, jobs=1) if negatives else []
        if self.setting == "noisy":
            positive, negative = _mislabelled(positive, negative, random.Random(self.seed))
        return Sample(positive, negative, tokens="words")

    @functools.cache  # noqa: B019
    def score(self, grammar):
        return evaluate_against(grammar, self.target(), 200, 2 * self.longest, _SCORING_SEED, jobs=1)


def _mislabelled(positive, negative, rng):
    sides = [], []
    for side, sentences in enumerate((positive, negative)):
        for sentence in sentences:
            sides[1 - side if rng.random() < WRONG_LABELS else side].append(sentence)
    return sides


class Outcome(NamedTuple):
    grammar: Grammar | None
    identified: bool
    f1: float
    seconds: float


def cases(settings, seeds=(0,), pattern=""):
    every = [
        Case(name, setting, seed)
        for seed in seeds
        for setting in settings
        for name in (LARGE if setting == "large" else LANGUAGES)
    ]
    return [case for case in every if re.search(pattern, str(case))]


def cpu_clock():
    """While this is entered, deadlines count CPU time."""
    return mock.patch("meta.grammar.model.run.working_clock", time.process_time)


def learned(sample, strategy="auto", seed=0, time_limit=60, noise=0):
    """The grammar, even if it does not fit, or None; and the CPU seconds that it took."""
    began = time.process_time()
    with cpu_clock():
        try:
            grammar = Grammar.learn(sample, strategy, seed=seed, time_limit=time_limit, noise=noise, jobs=1)
        except LearningError as error:
            grammar = error.grammar
    return grammar, time.process_time() - began


@functools.cache
def warm_up():
    """Compiling and loading the kernels should count against no case."""
    learned(Case("formal-equal-ab", "fifty").sample(), time_limit=600)
    learned(Case("syntax-gender", "thirty").sample(), time_limit=600)


def run(case, strategy="mdl", time_limit=5):
    warm_up()
    noise = NOISE if case.setting == "noisy" else 0
    grammar, seconds = learned(case.sample(), strategy, case.seed, time_limit, noise)
    if grammar is None:
        return Outcome(None, False, 0, seconds)
    score = case.score(grammar)
    return Outcome(grammar, score.identified, score.f1, seconds)
