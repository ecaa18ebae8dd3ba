"""On-line model merging (Stolcke 1994): the shortest examples come in first, a few at a time, each as a rule."""

import functools
import math
import random
from dataclasses import dataclass

import numpy as np

from meta.grammar.learning.hypotheses.hypothesis import UNLIMITED, Hypothesis, pack
from meta.grammar.learning.mdl.descent import Descent, DescentSettings
from meta.grammar.learning.mdl.ngrams import UnseenNGrams
from meta.grammar.learning.mdl.word_classes import word_classes
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.length import description_length
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline

_REPAIRS = 2
_FEWEST_NEGATIVES = 300
_FEWEST_WORDS = 4
"""With fewer, words are alike in their neighbours even where the grammar sets them apart."""
_GROWTH_BETWEEN_FORGETTING = 1.3

_word_classes = functools.lru_cache(16)(word_classes)
_unseen_ngrams = functools.lru_cache(16)(UnseenNGrams)


@dataclass(frozen=True)
class MergingSettings:
    """Attempts differ in these, so that they fall into different optima."""

    prior_weight: float = 1.0
    unbalanced: float = 1.0
    plain: float = 0.5
    """These three replace those of the `Prior` while examples come in."""
    batch: int = 12
    """How many rejected examples are taken in at a time."""
    ngram_evidence: float = 6
    """See `UnseenNGrams`; infinite for none."""
    ngram_share: float = 0.15
    class_evidence: float = 5
    """See `word_classes`; 0 for no classes."""
    class_odds: float = 8
    forgetful: bool = True
    """Whether rules that one example alone uses are given up as more examples come in."""

    @classmethod
    def random(cls, rng: random.Random) -> "MergingSettings":
        drawn = {name: rng.choice(values) for name, values in weights.SETTINGS.items()}
        return cls(**drawn, forgetful=rng.random() < weights.FORGETFUL)


class HopelessError(Exception):
    """The hypothesis has fallen so far behind the best known that it will not catch up, or has become that again."""


@dataclass(frozen=True)
class Merging:
    data: TrainingSet
    settings: MergingSettings
    rng: random.Random
    deadline: Deadline
    ceiling: float = math.inf
    """The size at which to give up."""

    def from_nothing(self) -> Hypothesis:
        """Learn with one word for each class of words, then with the words themselves."""
        data, classes = self.data, self._classes()
        if classes:
            table = str.maketrans({word: words[0] for words in classes for word in words})
            # A class that is too wide turns some negatives into sentences, so they count as noisy.
            data = data.translated(table).but(noise=max(data.noise, weights.CLASS_NOISE))
        grown = self._grown(Hypothesis.of(data.start, {}), data, whole=False)
        names = grown.fresh_names(words[0] for words in classes)
        counts = dict(grown.renamed(names).items())
        counts |= {names[words[0]] + word: 1 for words in classes for word in words}
        return self.repaired(Hypothesis.of(data.start, counts))

    def repaired(self, hypothesis: Hypothesis, parent: Hypothesis | None = None) -> Hypothesis:
        """A hypothesis near the given one that fits the examples, but for those that noise excuses."""
        data = self.data
        if hypothesis.derive(data.positive_text, most_rejected=1).rejected:
            hypothesis = self._grown(hypothesis, data, whole=True)
            if parent and not data.noise:
                self._check_hope(hypothesis, parent)
        hypothesis = self.finished(hypothesis)
        for _ in range(_REPAIRS):
            strict = _without_negatives(hypothesis, data)
            if strict is hypothesis:
                break
            # Growing reads only the first negatives, so those that got in are put there.
            admitted = set(hypothesis.accepted(data.negative))
            data = data.but(negative=sorted(data.negative, key=admitted.__contains__, reverse=True))
            hypothesis = self.finished(self._grown(strict, data, whole=True))
        lenient = _without_exceptions(hypothesis, data) if data.noise else hypothesis
        return hypothesis if lenient is hypothesis else self.finished(lenient)

    def finished(self, hypothesis: Hypothesis) -> Hypothesis:
        """The best hypothesis nearby under the true prior, for the examples that it accepts."""
        data = self.data.explained_by(hypothesis)
        if not data.positive:
            return hypothesis
        hypothesis = hypothesis.trained_on(data.positive_text)
        unseen = self._unseen(self.data) if data.longer else None
        settings = DescentSettings(thorough=True, final=True)
        return Descent(hypothesis, data, unseen, settings, self.rng, self.deadline).run()

    def _classes(self) -> list[str]:
        if not self.settings.class_evidence or self.data.prior.words < _FEWEST_WORDS:
            return []
        return _word_classes(self.data.all_positive, self.settings.class_evidence, self.settings.class_odds)

    def _unseen(self, data: TrainingSet) -> UnseenNGrams:
        return _unseen_ngrams(data.all_positive, self.settings.ngram_evidence, self.settings.ngram_share)

    def _check_hope(self, hypothesis: Hypothesis, parent: Hypothesis) -> None:
        theirs = description_length(parent, self.data).total
        excess = description_length(hypothesis, self.data).total - theirs
        nats, share = weights.HOPELESS
        if abs(excess) < 1e-6 or excess > nats + share * theirs:
            raise HopelessError

    def _grown(self, hypothesis: Hypothesis, data: TrainingSet, whole: bool) -> Hypothesis:
        """Give the shortest rejected examples a rule each, descend, and repeat.

        The descent sees the examples up to the last of those or, if `whole`, all that the hypothesis accepts.
        """
        settings = self.settings
        unseen = self._unseen(data)
        shuffled = self.rng.sample(data.positive, len(data.positive))
        data = data.but(positive=sorted(shuffled, key=len))
        data = data.with_prior(weight=settings.prior_weight, unbalanced=settings.unbalanced, plain=settings.plain)
        seen_at_last_forgetting = 0
        while True:
            hypothesis, seen = self._with_next_batch(hypothesis, data, whole)
            descent = DescentSettings(thorough=not whole)
            hypothesis = Descent(hypothesis, seen, unseen, descent, self.rng, self.deadline).run()
            if hypothesis.size > self.ceiling and not self.deadline.expired:
                raise HopelessError
            count = len(seen.positive)
            if count == len(data.positive):
                return hypothesis
            if settings.forgetful and count > _GROWTH_BETWEEN_FORGETTING * seen_at_last_forgetting:
                seen_at_last_forgetting = count
                hypothesis = hypothesis.keeping(hypothesis.counts > 1)

    def _with_next_batch(
        self, hypothesis: Hypothesis, data: TrainingSet, whole: bool
    ) -> tuple[Hypothesis, TrainingSet]:
        """The wider hypothesis, and the examples that it is now to be judged on."""
        size = max(self.settings.batch, len(hypothesis.rules) // 4)
        if self.deadline.expired:
            size = UNLIMITED
        derivations = hypothesis.derive(data.positive_text, most_rejected=UNLIMITED if whole else size)
        batch, later = derivations.rejected[:size], set(derivations.rejected[size:])
        hypothesis = hypothesis.recounted(derivations).simplified()
        if batch:
            hypothesis = hypothesis.including(data.positives_at(batch))
        read = range(len(derivations.log_weights))
        positive = data.positives_at(at for at in read if at not in later)
        negative = data.negative[: max(_FEWEST_NEGATIVES, len(positive) // 2)]
        return hypothesis, data.but(positive=positive, negative=negative)


def _without_negatives(hypothesis: Hypothesis, data: TrainingSet) -> Hypothesis:
    """Bar the rule that negatives use most, relative to positives, until no more get in than noise allows."""
    admitted = hypothesis.accepted(data.negative)
    while len(admitted) > data.tolerated(data.negative):
        misuses = hypothesis.recounted(hypothesis.derive(pack(admitted))).counts
        blame = misuses / (hypothesis.counts + 1e-9)
        hypothesis = hypothesis.keeping(np.arange(len(blame)) != blame.argmax())
        admitted = hypothesis.accepted(admitted)
    return hypothesis


def _without_exceptions(hypothesis: Hypothesis, data: TrainingSet) -> Hypothesis:
    """Bar the rules that cost more than it would to doubt the few examples that use them."""
    rules = hypothesis.rules
    users = [some.tolist() for some in hypothesis.derive(data.positive_text).users(len(rules))]
    most = min(data.tolerated(data.positive), len(data.positive) - 1)
    doubted: set[int] = set()
    for rule, own in sorted(zip(rules, users, strict=True), key=lambda pair: (len(pair[1]), -len(pair[0]))):
        more = len(set(own) - doubted)
        cost = data.prior.symbol_cost * len(rule) + more * math.log(len(data.positive))
        if more <= min(weights.WRONG_ALIKE, most - len(doubted)) and more * weights.WRONG_POSITIVE < cost:
            doubted.update(own)
    if not doubted:
        return hypothesis
    return hypothesis.keeping([not doubted.issuperset(own) for own in users])
