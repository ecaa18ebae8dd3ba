"""What each cost, move and perturbation of the search is worth.

Each run has a few parts switched off at random, and least squares tells their effects apart. So every run speaks for
several parts, where switching them off in turn would take several times as many runs for the same certainty.
"""

import contextlib
import math
from unittest import mock

import numpy as np

from meta.grammar.learning.mdl import initializers, perturbations, proposals
from meta.grammar.learning.mdl.descent import Descent
from meta.grammar.learning.mdl.incremental import Merging
from meta.grammar.learning.mdl.ngrams import UnseenNGrams
from meta.grammar.learning.scoring import weights

SHARE_OFF = 0.12


def _weight(name, value):
    return lambda: mock.patch.object(weights, name, value)


def _returning(owner, name, value):
    return lambda: mock.patch.object(owner, name, lambda *_: value)


def _zero(table, name):
    return lambda: mock.patch.dict(table, {name: (0, 0)})


_ODDITIES = "LEVEL", "INNER_USE", "THIN", "UNBALANCED", "DANGLING", "STRAY_SEPARATOR", "SUFFIX", "HIDDEN_SUFFIX"

SWITCHES = {
    "missing-lengths": _weight("MISSING_LENGTHS", 0),
    "missing-sentences": _weight("MISSING_SENTENCES", 0),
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
    "shortenings": _returning(Descent, "_shorten", False),
    "crossover": lambda: mock.patch.object(perturbations, "crossover", lambda first, _: first),
    "perturbations": _weight("PERTURBATIONS_IN_A_ROW", 0),
    "bracket-starts": lambda: mock.patch.object(initializers, "from_brackets", initializers.from_examples),
    "dense-starts": _returning(initializers, "from_dense", None),
    "automaton-start": _returning(initializers, "from_automaton", None),
    "forgetting": _weight("FORGETFUL", 0),
    **{name: _zero(weights.PERTURBATIONS, name) for name in weights.PERTURBATIONS},
    **{name: _zero(weights.FEATURES, name) for name in _ODDITIES},
}
"""For each part, what switches it off while it is entered."""


@contextlib.contextmanager
def without(names):
    with contextlib.ExitStack() as stack:
        for name in names:
            stack.enter_context(SWITCHES[name]())
        yield


def some_parts(rng):
    return [name for name in SWITCHES if rng.random() < SHARE_OFF]


def effects(runs, values):
    """For each part, what switching it off adds to the value of a run, and the standard error of that.

    A run is a case and the parts that were off. Each case has a mean of its own.
    """
    cases = sorted({case for case, _ in runs})
    design = np.array(
        [[name in off for name in SWITCHES] + [case == one for one in cases] for case, off in runs], float
    )
    fitted, _, rank, _ = np.linalg.lstsq(design, values, rcond=None)
    variance = np.sum((design @ fitted - values) ** 2) / (len(runs) - rank)
    errors = np.sqrt(variance * np.diag(np.linalg.pinv(design.T @ design)))
    return dict(zip(SWITCHES, zip(fitted, errors, strict=True), strict=False))
