"""Switches off each cost, move and perturbation of the search in turn."""

import math
from unittest import mock

from meta.grammar.learning.mdl import perturbations, proposals
from meta.grammar.learning.mdl.descent import Descent
from meta.grammar.learning.mdl.incremental import Merging
from meta.grammar.learning.mdl.ngrams import UnseenNGrams
from meta.grammar.learning.scoring import weights


def _weight(name, value):
    return lambda: mock.patch.object(weights, name, value)


def _returning(owner, name, value):
    return lambda: mock.patch.object(owner, name, lambda *_: value)


def _perturbations(*names):
    return lambda: mock.patch.dict(weights.PERTURBATIONS, dict.fromkeys(names, (0, 0)))


SWITCHES = {
    "nothing": lambda: mock.patch.dict({}),
    "missing-lengths": _weight("MISSING_LENGTHS", 0),
    "missing-sentences": _weight("MISSING_SENTENCES", 0),
    "unseen-bigrams": _weight("UNSEEN_BIGRAMS", 0),
    "unseen-ngrams": _returning(UnseenNGrams, "are_let_in", False),
    "overgeneration": _weight("DECISIVE_SAVING", -math.inf),
    "word-classes": _returning(Merging, "_classes", []),
    "replacements": _returning(proposals, "replacements", {}),
    "alternations": _returning(proposals, "alternations", {}),
    "merges": _returning(proposals, "merges", {}),
    "reductions": _returning(proposals, "reductions", {}),
    "inlinings": _returning(proposals, "inlinings", []),
    "shifts": _returning(proposals, "shifts", []),
    "narrowings": _returning(Descent, "_narrow", False),
    "relocations": _returning(Descent, "_relocate", False),
    "shortenings": _returning(Descent, "_shorten", False),
    "crossover": lambda: mock.patch.object(perturbations, "crossover", lambda first, _: first),
    "perturbations": _weight("PERTURBATIONS_IN_A_ROW", 0),
    **{name: _perturbations(name) for name in weights.PERTURBATIONS},
}
"""For each part, what switches it off while it is entered."""
