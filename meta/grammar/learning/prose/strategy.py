"""The learner for free prose."""

import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic import Field

from meta.core.sequences import thinned
from meta.grammar.model.grammar import Grammar
from meta.grammar.model.learner import LearnStrategy
from meta.grammar.model.run import Run
from meta.grammar.model.sample import Sample

LONGEST = 40
"""Longer sentences are parsed, but are too slow to train on."""
_FEWEST_SENTENCES = 20
_JUDGED = 1000
_FEWEST_WORDS = 300
_WORD = re.compile(r"""[¿¡"'“„‘«(]*([^\W\d_](?:[^\W\d_]|['’\u0300-\u036f\u0900-\u0dff\u200c-])*)[.,;:!?…"”»)،؟]*""")
_MARK = re.compile(r"""[.,;:!?…"“”«»()،؟–—-]+""")


class ProseStrategy(LearnStrategy):
    """Fit a probabilistic grammar over word classes to free text. It gives any sentence its likely tree."""

    phrases: int = Field(16, ge=2, le=64)
    """How many kinds of phrase there are."""
    passes: float = Field(10, gt=0)
    """How many times to read a sample of 3,000 sentences. A larger one is read less often."""

    def objection(self, sample: Sample) -> str | None:
        if sample.negative:
            return "its grammar accepts every sentence, and so takes no negatives"
        if not all(sample.positive):
            return "it takes no empty sentence"
        if sum(2 < len(sentence.text.split()) <= LONGEST for sentence in sample.positive) < _FEWEST_SENTENCES:
            return f"it needs {_FEWEST_SENTENCES} sentences of 3 to {LONGEST} words, one on each line"
        return None

    def suitability(self, sample: Sample, run: Run) -> float:
        return 1.9 if is_free_prose(sample) else 0

    def grace(self, run: Run) -> float:
        """It has one grammar to give, at the end."""
        return 20.0

    def learn(self, sample: Sample, run: Run) -> Iterator[Grammar[Any]]:
        from meta.grammar.learning.prose.training import learn_prose

        yield learn_prose(sample, run, self.phrases, self.passes)


def is_free_prose(sample: Sample) -> bool:
    """Whether it is made of words, of which many, and most pairs, are seen once: no small grammar would cover more."""
    texts = list(dict.fromkeys(sentence.text for sentence in sample.positive))
    lines = [text.lower().split() for text in thinned(texts, _JUDGED)]
    pieces = [piece for line in lines for piece in line if not _MARK.fullmatch(piece)]
    words = [found[1] for found in map(_WORD.fullmatch, pieces) if found]
    counts, pairs = Counter(words), Counter(itertools.pairwise(words))
    if len(counts) < _FEWEST_WORDS or len(words) < 0.85 * len(pieces):
        return False
    return list(counts.values()).count(1) > 0.4 * len(counts) and list(pairs.values()).count(1) > 0.45 * len(words)
