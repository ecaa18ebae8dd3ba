"""Simulated annealing (Kirkpatrick and others 1983) over the settings of an operator-precedence parser."""

import itertools
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from meta.grammar.learning.hypotheses.chart import Floats
from meta.grammar.learning.programs import kernels
from meta.grammar.learning.programs.kernels import CLOSED, LEFT, RIGHT, STRONGEST, Parser
from meta.grammar.learning.programs.rows import Rows
from meta.grammar.learning.scoring import weights
from meta.grammar.model.run import Deadline, Run

_STAGES = 20
_AT_A_TIME = 4
_SAME = 0.5
_TRUST_IN_A_CHAIN = 0.8


class Annealed(NamedTuple):
    length: float
    parser: Parser


def costs() -> Floats:
    found = np.zeros(len(weights.OPERATOR_GRAMMAR))
    for name, cost in weights.OPERATOR_GRAMMAR.items():
        found[getattr(kernels, name)] = cost
    return found


def _annealed(rows: Rows, deadline: Deadline, start: tuple[int, Parser | None]) -> Annealed:
    seed, given = start
    rng = np.random.default_rng(seed)
    parser = (given[0].copy(), given[1].copy()) if given else _first_guess(rows, rng)
    words, _, _, kinds = rows.arrays
    # Each word gets about as many proposals, however rare it is.
    odds = np.where(kinds[words] >= kernels.TAG, 0.01, 1) / np.bincount(words)[words] ** 0.75
    steps = weights.STEPS_A_WORD * (1 + int((kinds < kernels.TAG).sum())) // _STAGES
    hottest, per_token, coldest = weights.HEAT
    length = np.inf
    for heat in [*np.geomspace(hottest + per_token * len(words), coldest, _STAGES - 1), 0]:
        places = rng.choice(len(words), steps, p=odds / odds.sum())
        length = kernels.anneal(rows.arrays, parser, costs(), places, float(heat), rng)
        if deadline.expired:
            break
    return Annealed(length, parser)


def _first_guess(rows: Rows, rng: np.random.Generator) -> Parser:
    """Values and groups are operands. Other words take operands wherever their neighbours let them."""
    words, _, _, kinds = rows.arrays
    takes = np.zeros((len(kinds), 2), bool)
    takes[(kinds == kernels.SIGN) | (kinds == kernels.KEYWORD)] = True
    for first, last in rows.edges():
        takes[first, LEFT] = takes[last, RIGHT] = False
    within = np.setdiff1d(np.arange(1, len(words)), rows.bounds)
    before, after = words[within - 1], words[within]
    counts = np.maximum(np.bincount(words, minlength=len(kinds)), 1)
    # Of two neighbours, only one can take the other as its operand.
    while (clashes := takes[before, RIGHT] & takes[after, LEFT]).any():
        sides = [np.bincount(side, clashes, len(kinds)) / counts for side in (after, before)]
        shares = np.stack(sides, axis=1) * rng.uniform(0.5, 1, takes.shape)
        takes.flat[shares.argmax()] = False
    # Signs between operands bind most tightly, then those that end a phrase, then keywords.
    third = STRONGEST // 3
    strengths = rng.integers(CLOSED + 2, third, len(kinds))
    strengths[kinds == kernels.SIGN] += np.where(takes[kinds == kernels.SIGN, RIGHT], 2 * third, third)
    powers = np.zeros((len(kinds) + 1, 3), np.int64)
    powers[:-1, :2] = np.where(takes, strengths[:, None], CLOSED)
    powers[-1, :2] = CLOSED + 1
    exceptions = np.zeros(kernels.EXCEPTIONS, np.int8)
    for chain in _chains(rows):
        if rng.random() < _TRUST_IN_A_CHAIN:
            opens = kinds[chain[-1]] == kernels.GROUP and rng.random() < 0.5
            kernels.join(exceptions, np.array(chain, np.int64), strengths[chain[0]] if opens else np.int64(0))
    return powers, exceptions


def _chains(rows: Rows) -> Iterator[list[int]]:
    """Guesses at rules: keywords that every row has equally often, or a keyword with the groups that always follow."""
    words, _, _, kinds = rows.arrays
    row = np.repeat(np.arange(len(rows.owners)), np.diff(rows.bounds))
    alike = defaultdict(list)
    for word in dict.fromkeys(words.tolist()):
        if kinds[word] == kernels.KEYWORD:
            alike[row[words == word].tobytes()].append(word)
    for chain in alike.values():
        if len(chain) > 1:
            yield chain
        groups, places = [], np.flatnonzero(words == chain[0])
        while not np.isin(places := places + 1, rows.bounds).any():
            following = np.unique(words[places])
            if len(following) > 1 or kinds[following[0]] != kernels.GROUP:
                break
            groups.append(following[0])
        if groups:
            yield [chain[0], *groups, *chain[1:]]


def best_parsers(rows: Rows, run: Run, patience: float) -> Iterator[Parser]:
    """Successively better ones. Every other restart reheats the best so far."""
    seeds = itertools.count(run.seed << 32)
    best: Annealed | None = None
    quiet = confirmations = 0
    wait = patience * weights.RESTARTS
    while best is None or (quiet < wait and confirmations < wait / 2 and not run.expired):
        starts = [(next(seeds), best.parser if best and at % 2 else None) for at in range(_AT_A_TIME)]
        earlier = best
        results = run.map(partial(_annealed, rows, run.deadline), starts)
        for (_, start), result in zip(starts, results, strict=True):
            quiet += 1
            if best is None or result.length < best.length - _SAME:
                best, quiet, confirmations = result, 0, 0
            confirmations += start is None and result.length < best.length + _SAME
        assert best
        if best is not earlier:
            run.progress(f"{best.length:.0f} nats")
            yield best.parser
