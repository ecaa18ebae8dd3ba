"""From no draft, or one that gets examples wrong, to one that fits: the shortest examples first, a few at a time."""

import functools
import math
import random
from dataclasses import dataclass

import numpy as np

from meta.grammar.learning.mdl.descent import Care, Descent
from meta.grammar.learning.mdl.draft import UNLIMITED, Draft, pack
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.learning.mdl.gaps import Gaps
from meta.grammar.learning.mdl.word_classes import word_classes
from meta.grammar.model.run import Deadline

WRONG_POSITIVE = 7.5
"""In nats, what it costs to take a positive's label to be wrong: saying so, and how it differs from a sentence."""
_FINISHING = Care(40, thorough=True, wary=True)
_HOPELESS = 40.0
_REPAIRS = 2
_MAX_WRONG_ALIKE = 3
_FEWEST_NEGATIVES = 300
_FEWEST_WORDS = 4
"""With fewer, words are alike in their neighbours even where the grammar sets them apart."""

_word_classes = functools.lru_cache(16)(word_classes)
_gaps = functools.lru_cache(16)(Gaps)


@dataclass(frozen=True)
class Temper:
    """How one attempt goes about it. Attempts differ so that they fall into different optima."""

    thrift: float = 1.0
    unbalanced: float = 1.0
    plain: float = 0.5
    """These three are as in `Examples`."""
    batch: int = 12
    """How many rejected examples are taken in at a time."""
    gap_evidence: float = 6
    """See `Gaps`; infinite for none."""
    gap_share: float = 0.15
    class_doubt: float = 5
    """See `word_classes`; 0 for no classes."""
    class_odds: float = 8
    forgetful: bool = True
    """Whether rules that one example alone uses are given up as more examples come in."""
    stubborn: bool = False
    """Whether rules that a jolt took out stay out until the draft fits again."""

    @classmethod
    def random(cls, chance: random.Random) -> "Temper":
        return cls(
            thrift=chance.choice([0.7, 1.0, 1.0, 1.4, 2.0]),
            unbalanced=chance.choice([-1.0, 1.0, 4.0, 4.0]),
            plain=chance.choice([0.0, 0.5, 1.0]),
            batch=chance.choice([3, 6, 12, 24]),
            gap_evidence=chance.choice([3, 4, 6, 8, math.inf]),
            gap_share=chance.choice([0.1, 0.15, 0.25]),
            class_doubt=chance.choice([0, 2, 3, 5, 5, 8]),
            class_odds=chance.choice([1, 3, 6, 10]),
            forgetful=chance.random() < 0.7,
            stubborn=chance.random() < 0.6,
        )


class HopelessError(Exception):
    """The draft has fallen so far behind the best known that it will not catch up, or has become that again."""


class Growth:
    def __init__(
        self, examples: Examples, temper: Temper, chance: random.Random, end: Deadline, ceiling: float = math.inf
    ) -> None:
        self._examples, self._temper, self._chance, self._end, self._ceiling = examples, temper, chance, end, ceiling

    def from_nothing(self) -> Draft:
        """Learn with one word for each class of words, then with the words themselves."""
        examples, doubt = self._examples, self._temper.class_doubt
        classes = (
            _word_classes((*examples.positive, *examples.longer), doubt, self._temper.class_odds)
            if doubt and ord(examples.start) > _FEWEST_WORDS
            else []
        )
        table = str.maketrans({word: words[0] for words in classes for word in words})
        if classes:
            # A class that is too wide turns some negatives into sentences, so they count as noisy.
            examples = examples.translated(table).but(noise=max(examples.noise, 0.03))
        draft = self._grown(Draft.of(examples.start, {}), examples, whole=False)
        names = dict(zip(classes, draft.spare_symbols(), strict=False))
        counts = dict(draft.renamed({words[0]: name for words, name in names.items()}).items())
        counts |= {name + word: 1 for words, name in names.items() for word in words}
        return self.mended(Draft.of(draft.start, counts))

    def mended(self, draft: Draft, rival: Draft | None = None) -> Draft:
        """A draft near the given one that fits the examples, but for those that noise excuses."""
        examples = self._examples
        if draft.derive(examples.positive_text, most_rejected=1).rejected:
            draft = self._grown(draft, examples, whole=True)
            if rival and not examples.noise:
                excess = examples.price(draft).total - examples.price(rival).total
                if abs(excess) < 1e-6 or excess > _HOPELESS + 0.02 * examples.price(rival).total:
                    raise HopelessError
        draft = self.finished(draft)
        for _ in range(_REPAIRS):
            if (strict := _without_negatives(draft, examples)) is draft:
                break
            # Growing reads only the first negatives, so those that got in are put there.
            admitted = np.isfinite(draft.derive(examples.negative_text).log_weights)
            examples = examples.but(negative=[examples.negative[at] for at in np.argsort(~admitted, kind="stable")])
            draft = self.finished(self._grown(strict, examples, whole=True))
        if examples.noise and (lenient := _without_exceptions(draft, examples)) is not draft:
            draft = self.finished(lenient)
        return draft

    def finished(self, draft: Draft) -> Draft:
        """The best draft nearby at the true price, for the examples that it accepts."""
        examples = self._examples.explained_by(draft)
        if not examples.positive:
            return draft
        draft = draft.recounted(draft.derive(examples.positive_text)).tidied()
        gaps = self._gaps(self._examples) if examples.longer else None
        return Descent(draft, examples, gaps, _FINISHING, self._chance, self._end).run()

    def _gaps(self, examples: Examples) -> Gaps:
        return _gaps((*examples.positive, *examples.longer), self._temper.gap_evidence, self._temper.gap_share)

    def _grown(self, draft: Draft, examples: Examples, whole: bool) -> Draft:
        """Give the shortest rejected examples a rule each, descend, and repeat.

        The descent sees the examples up to the last of those or, if `whole`, all that the draft accepts.
        """
        temper = self._temper
        gaps = self._gaps(examples)
        shuffled = sorted(self._chance.sample(examples.positive, len(examples.positive)), key=len)
        examples = examples.but(
            positive=shuffled, thrift=temper.thrift, unbalanced=temper.unbalanced, plain=temper.plain
        )
        # What a jolt has barred is not simply put back, or the same draft would come of it.
        barred = frozenset(rule for rule, count in draft.items() if not count and temper.stubborn)
        care, horizon = Care(25, thorough=not whole, wary=False, barred=barred), 0
        while True:
            batch = UNLIMITED if self._end.expired else max(temper.batch, len(draft.rules) // 4)
            derivations = draft.derive(examples.positive_text, most_rejected=UNLIMITED if whole else batch)
            rejected = derivations.rejected
            seen = examples.only(sorted(set(range(len(derivations.log_weights))) - set(rejected[batch:])))
            draft = draft.recounted(derivations).tidied()
            if rejected:
                draft = draft.including(examples.positive[at] for at in rejected[:batch])
            care = care._replace(barred=care.barred - set(draft.rules))
            seen = seen.but(negative=examples.negative[: max(_FEWEST_NEGATIVES, len(seen.positive) // 2)])
            draft = Descent(draft, seen, gaps, care, self._chance, self._end).run()
            if draft.size > self._ceiling and not self._end.expired:
                raise HopelessError
            if len(seen.positive) == len(examples.positive):
                return draft
            if temper.forgetful and len(seen.positive) > 1.3 * horizon:
                horizon = len(seen.positive)
                draft = draft.keeping(draft.counts > 1)


def _without_negatives(draft: Draft, examples: Examples) -> Draft:
    """Bar the rule that negatives use most, relative to positives, until no more get in than noise allows."""
    negatives = examples.negative
    while True:
        derivations = draft.derive(pack(negatives))
        if derivations.accepted <= examples.tolerated(examples.negative):
            return draft
        negatives = [negatives[at] for at in np.flatnonzero(np.isfinite(derivations.log_weights)).tolist()]
        blame = draft.recounted(derivations).counts / (draft.counts + 1e-9)
        draft = draft.keeping(np.arange(len(blame)) != blame.argmax())


def _without_exceptions(draft: Draft, examples: Examples) -> Draft:
    """Bar the rules that cost more than it would to doubt the few examples that use them."""
    users = draft.derive(examples.positive_text).users(len(draft.rules))
    doubted: set[int] = set()
    for rule in sorted(range(len(users)), key=lambda rule: (len(users[rule]), -len(draft.rules[rule]))):
        more = set(users[rule].tolist()) - doubted
        cost = examples.symbol_price * len(draft.rules[rule]) + len(more) * math.log(len(examples.positive))
        affordable = len(doubted | more) <= min(examples.tolerated(examples.positive), len(examples.positive) - 1)
        if len(more) <= _MAX_WRONG_ALIKE and len(more) * WRONG_POSITIVE < cost and affordable:
            doubted |= more
    return draft.keeping([not doubted.issuperset(some.tolist()) for some in users]) if doubted else draft
