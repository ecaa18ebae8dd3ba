"""What each trait of a draft costs in symbols, and what a symbol costs in nats.

The fitted prices were chosen so that, among the drafts that the search finds for samples of development languages, one
of the true language is the cheapest as often as can be. The plain ones about count symbols. They reward each step away
from a list of examples more evenly, so some attempts grow their drafts by them.
"""

import math

import numpy as np

from meta.grammar.learning.mdl import writing
from meta.grammar.learning.mdl.chart import Floats

# Plain, and fitted.
_PRICES = {
    # For each nonterminal, one of four.
    writing.PHRASE: (1.0, 0.7),
    writing.CLASS: (1.0, 0.45),  # of single words
    writing.LIST: (3.3, 0.0),  # nothing but `X | L ',' X` or `X | L X`
    writing.CHAIN: (3.3, 1.35),  # the same with an operator
    # For `A -> B`, where A is no list.
    writing.LEVEL: (0.0, 0.65),  # A's other rules only make longer phrases, which a small sample may lack anywhere
    writing.INNER_USE: (0.0, 1.45),  # B is used where A could be
    # For each rule, one of seven.
    writing.RULE: (1.0, 0.55),
    writing.UNIT: (1.0, 0.15),
    writing.MEMBER: (1.0, 0.2),  # a single word
    writing.JOIN: (3.0, 1.6),  # `A -> A op A` among other rules
    writing.OPTION: (1.35, 0.25),  # a sibling with a part put in, which alone is paid for
    writing.COMBINATION: (3.0, 0.55),  # two options at once
    writing.COUNTED: (4.0, 3.0),  # a sibling with a part once more: people write lists, and seldom "once or twice"
    writing.SIBLINGS: (0.5, 0.4),  # for each nat that it takes to say which sibling
    # For each symbol that is paid for.
    writing.MENTION: (1.1, 0.35),
    writing.BRACKET: (1.1, 0.05),
    writing.THIN: (0.0, 0.35),  # one example uses its rule; with n, divided by n squared
    # Oddities.
    writing.UNBALANCED: (2.0, 1.75),  # half a pair of brackets
    writing.DANGLING: (0.0, 0.85),  # a rule ends in a word that no phrase is seen to end in
    writing.STRAY_SEPARATOR: (0.0, 1.35),  # a comma outside a list; any that opens a rule, or joins a symbol that nests
    writing.SUFFIX: (0.0, 0.7),  # `A -> A x`
    writing.HIDDEN_SUFFIX: (0.0, 1.5),  # the same by way of another symbol
}
_PLAIN, _FITTED = np.array([_PRICES[trait] for trait in range(writing.TRAITS)]).T

_NONTERMINAL_PRICE, _GUARDED_PRICE = 2.3, 3.2
_THRIFT = 1.05
_THRIFT_WITH_NOISE = 1.6
"""A wrong label must not be cheap to build into the grammar."""
_TINY_SAMPLE, _SMALL_SAMPLE, _AMPLE_SAMPLE = 50, 100, 300


def prices(plain: float, unbalanced: float) -> Floats:
    """By trait: that share of the plain prices and the rest of the fitted, and more for half a pair of brackets."""
    mixed: Floats = plain * _PLAIN + (1 - plain) * _FITTED
    mixed[writing.UNBALANCED] += unbalanced
    return mixed


def nonterminal_price(words: int) -> float:
    """However many words there are, a rule chooses among few nonterminals."""
    return min(math.log(words + 4), _NONTERMINAL_PRICE)


def doubt(positives: int, negatives: int) -> float:
    """From 0 to 1. Negatives guard against too wide a language, so what a small sample lacks need not be believed."""
    smallness = float(np.interp(positives, [_SMALL_SAMPLE, _AMPLE_SAMPLE], [1, 0]))
    return smallness * min(negatives / max(positives, 1), 1)


def thrift(words: int, positives: int, doubt: float, noise: float) -> float:
    """How dear a symbol is, as a multiple of `nonterminal_price`."""
    guarded = 1 + doubt * (_GUARDED_PRICE / nonterminal_price(words) - 1)
    # A tiny sample of many words was chosen by a person, so what it lacks tells less.
    chosen = 1 + max(1 - positives / _TINY_SAMPLE, 0) * min(words / 10, 1)
    return _THRIFT * max(guarded, chosen, _THRIFT_WITH_NOISE if noise else 1)
