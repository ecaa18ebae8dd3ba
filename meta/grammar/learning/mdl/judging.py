"""Which of two drafts is better, whatever found them."""

import math
from typing import NamedTuple

from meta.grammar.learning.mdl.descent import WRONG_NEGATIVE
from meta.grammar.learning.mdl.draft import Draft
from meta.grammar.learning.mdl.examples import Examples, Price
from meta.grammar.learning.mdl.growth import WRONG_POSITIVE

_FINEST_EVIDENCE = 4.0
"""In nats. Smaller differences are not worth the trials that measuring them would take."""
_DECISIVE = 0.25
"""A draft that saves this share of the examples' cost is better, whatever the cause."""
_COMPARABLE = 0.5
"""In nats an example. Drafts that differ by more novelty than this share too little to be compared by it."""
_TIE_BREAK = 0.002
_MAX_SURPRISE = 8.0


class Candidate(NamedTuple):
    draft: Draft
    price: Price
    errors: int
    """Beyond those that noise excuses."""


def judged(draft: Draft, examples: Examples) -> Candidate:
    """The draft's exact price, in which each example that it gets wrong is taken to have a wrong label."""
    rejected, explained = draft.derive(examples.positive_text).rejected, examples.explained_by(draft)
    draft = draft.recounted(draft.derive(explained.positive_text)).tidied()
    price = explained.exact_price(draft)
    per_token = price.data / max(int(explained.lengths.sum()), 1)
    # A sentence with the wrong label is as likely as any other. A near miss that slips through a rare rule is not.
    logs = draft.derive(examples.negative_text, price.weights).log_weights.tolist()
    admitted = [(len(s), log) for s, log in zip(examples.negative, logs, strict=True) if log > -math.inf]
    surprise = sum(
        min(max(math.log(price.totals[length]) - log - per_token * length, 0), _MAX_SURPRISE)
        for length, log in admitted
        if length < len(price.totals) and price.totals[length] > 0
    )
    unexplained = len(admitted) - (len(explained.positive) - len(examples.positive) + len(rejected))
    price = price._replace(
        grammar=price.grammar + WRONG_POSITIVE * len(rejected) + WRONG_NEGATIVE * unexplained + surprise,
        data=price.data + per_token * int(examples.lengths[rejected].sum()),
    )
    errors = max(len(rejected) - examples.tolerated(examples.positive), 0)
    return Candidate(draft, price, errors + max(len(admitted) - examples.tolerated(examples.negative), 0))


def advantage(one: Candidate, other: Candidate, examples: Examples) -> float:
    """By how many nats the one is better.

    Where their languages are close, only the sentences in which they differ count, and not how well each mimics the
    examples' frequencies.
    """
    if one.errors != other.errors:
        return math.copysign(math.inf, other.errors - one.errors)
    if one.price.grammar > other.price.grammar:
        return -advantage(other, one, examples)
    saving, loss = other.price.grammar - one.price.grammar, one.price.data - other.price.data
    # Among many attempts, a draft that is too wide would sooner or later win by a lucky measurement.
    scale = max(saving / 3, _FINEST_EVIDENCE)
    if abs(loss - saving) < _DECISIVE * abs(one.price.data) + 3 * scale and (saving, loss) != (0, 0):
        limit = _COMPARABLE * len(examples.positive)
        lets_in = examples.novelty(one.draft, one.price.weights, other.draft, scale, limit)
        keeps_out = examples.novelty(other.draft, other.price.weights, one.draft, scale, limit)
        if lets_in + keeps_out < math.inf:
            return saving - (lets_in - keeps_out) - _TIE_BREAK * loss
    return saving - loss


def same_language(one: Candidate, other: Candidate, examples: Examples) -> bool:
    """As far as drawing sentences like the examples can tell."""
    pairs = (one, other), (other, one)
    return not any(examples.novelty(a.draft, a.price.weights, b.draft, 8, limit=0) for a, b in pairs)
