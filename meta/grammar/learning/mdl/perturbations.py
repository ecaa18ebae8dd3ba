"""Perturbations, which take an iterated local search out of a local optimum.

The result may reject examples: `Merging.repaired` takes them in again.
"""

import itertools
import math
import random
from collections import Counter, deque
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from meta.grammar.learning.hypotheses.chart import Floats
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis
from meta.grammar.learning.mdl import moves, proposals
from meta.grammar.learning.mdl.agreement import split_in_two
from meta.grammar.learning.mdl.descent import Descent, DescentSettings
from meta.grammar.learning.mdl.moves import ROOT
from meta.grammar.learning.scoring import weights
from meta.grammar.learning.scoring.length import description_length
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline

Perturbation: TypeAlias = Callable[[Hypothesis, TrainingSet, random.Random], Hypothesis]

_MAX_SPLICED_RULES = 50
_MAX_RULES_TO_COPY = 400


def forget_rare_rules(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Patches for earlier mistakes are seldom used."""
    bound = np.quantile(hypothesis.counts, rng.uniform(0.05, 0.6))
    luck = np.array([rng.uniform(0.3, 1) for _ in hypothesis.rules])
    return hypothesis.keeping(hypothesis.counts * luck > bound * 0.6)


def forget_word(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """A word that many rules mention has not found its place."""
    word = rng.choice([symbol for symbol in "".join(hypothesis.rules) if symbol < hypothesis.start])
    return hypothesis.keeping([word not in rule for rule in hypothesis.rules])


def forget_rules(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    forgotten = rng.choices(hypothesis.rules, k=rng.randint(1, 3))
    return hypothesis.keeping([rule not in forgotten for rule in hypothesis.rules])


def forget_misfit(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """A rule that its head very seldom uses most likely belongs somewhere more special."""
    siblings = [len(hypothesis.bodies[rule[0]]) for rule in hypothesis.rules]
    rarity = 1 / (hypothesis.frequencies * siblings)
    (misfit,) = rng.choices(hypothesis.rules, rarity.tolist())
    return hypothesis.keeping([rule != misfit for rule in hypothesis.rules])


def split_symbol(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Give each place where a symbol stands a copy of it, with just the rules that are used there."""
    table = proposals.usage(hypothesis, hypothesis.derive(data.positive_text))
    odds = [math.sqrt(len(places) - 0.9) for places in table.values()]
    (symbol,) = rng.choices(list(table), odds)
    fresh = hypothesis.fresh_symbols()
    copies = {place: symbol if place == ROOT else next(fresh) for place in table[symbol]}
    rules = moves.with_symbols(hypothesis, copies)
    items = [item for item in zip(rules, hypothesis.counts.tolist(), strict=True) if item[0][0] != symbol]
    for place, used in table[symbol].items():
        items += [(copies[place] + rules[rule][1:], count) for rule, count in used.items()]
    return Hypothesis.summed(hypothesis.start, items)


def split_below(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Give one place its own copy of all that is used below it. A place that uses few of the rules is likeliest."""
    if len(hypothesis.rules) > _MAX_RULES_TO_COPY:
        return hypothesis
    used = _uses_below(hypothesis, data)
    is_used = used > 0
    heads = [rule[0] for rule in hypothesis.rules]
    shares = (is_used * hypothesis.frequencies) @ np.equal.outer(heads, heads)
    gains = -(used * np.log(np.maximum(shares, 1e-9))).sum(axis=1)
    costs = 10 + is_used @ list(map(len, hypothesis.rules))
    odds = (gains / costs) ** 2 + 1e-9 * is_used.any(axis=1)
    (place,) = rng.choices(range(len(odds)), odds.tolist())
    if place == ROOT:
        return hypothesis
    copies = hypothesis.fresh_names(hypothesis.bodies)
    rules = moves.with_symbols(hypothesis, {place: copies[chr(hypothesis.text[place])]})
    counts = np.append(used[ROOT] - used[place], used[place])
    return Hypothesis(hypothesis.start, rules + hypothesis.renamed(copies).rules, counts).simplified()


def _uses_below(hypothesis: Hypothesis, data: TrainingSet) -> Floats:
    """For each place, how often each rule is used anywhere below it in the examples' trees."""
    rules, places = hypothesis.derive(data.positive_text).steps.T
    arity = np.array([sum(symbol >= hypothesis.start for symbol in rule[1:]) for rule in hypothesis.rules])
    steps = above = np.arange(len(rules))
    parents = np.full(len(rules), -1)
    parents[places != ROOT] = np.repeat(steps, arity[rules])
    pairs = []  # of a step and a place on the way from it to the root
    while len(steps):
        pairs.append(places[above].astype(np.int64) * len(rules) + steps)
        goes_on = parents[above] >= 0
        steps, above = steps[goes_on], parents[above][goes_on]
    owners, steps = np.divmod(np.unique(np.concatenate(pairs)), len(rules))
    used = np.zeros((len(hypothesis.text), len(hypothesis.rules)))
    np.add.at(used, (owners, rules[steps]), 1)
    return used


def dissolve_symbols(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Splice a few linked symbols out of the examples' trees, so that what they covered can be cut anew."""
    dissolved = {rng.choice(sorted(hypothesis.bodies))}
    while rng.random() < 0.6:
        linked = "".join(rule for rule in hypothesis.rules if dissolved.intersection(rule))
        dissolved.add(rng.choice([symbol for symbol in linked if symbol >= hypothesis.start]))
    counts = _spliced(hypothesis, data, dissolved)
    new = sorted(counts.keys() - set(hypothesis.rules))
    new.sort(key=lambda rule: len(rule) - math.log(counts[rule]))
    for rule in new[_MAX_SPLICED_RULES:]:
        del counts[rule]
    return Hypothesis.of(hypothesis.start, counts)


def _spliced(hypothesis: Hypothesis, data: TrainingSet, dissolved: set[str]) -> Counter[str]:
    """The rules that the examples' trees have once those symbols are spliced out, with their counts."""
    derivations = hypothesis.derive(data.positive_text)
    rules = derivations.steps[:, 0].tolist()
    counts = Counter[str]()
    for root, end in itertools.pairwise(derivations.offsets.tolist()):
        # Steps come breadth first and right to left, so going backwards meets children in order, before their parent.
        ready: deque[str] = deque()
        for step in reversed(range(root, end)):
            head, *symbols = hypothesis.rules[rules[step]]
            body = "".join(symbol if symbol < hypothesis.start else ready.popleft() for symbol in symbols)
            if head in dissolved and step != root:
                ready.append(body)
            else:
                ready.append(head)
                counts[head + body] += 1
    return counts


def write_out(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Inline a symbol or two, and narrow what then proves to depend on their alternatives."""
    for _ in range(rng.randint(1, 2)):
        flat = [symbol for symbol in hypothesis.inner_symbols if moves.inline(hypothesis, symbol)]
        if flat:
            hypothesis = hypothesis.inlined(rng.choice(flat))
    data = data.with_prior(weight=data.prior.weight * rng.choice([0.3, 1]))
    return Descent(hypothesis, data, None, DescentSettings(), rng, Deadline()).narrowed()


def force_moves(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Make a move that shortens the rules, whatever it costs, and whichever negatives it lets in."""
    before = description_length(hypothesis, data)
    losses: dict[Hypothesis, float] = {}
    for kind in proposals.generalisations(hypothesis, rng):
        for edited in filter(None, (move(hypothesis) for move in kind[: weights.FINAL_BREADTH])):
            after = description_length(edited, data)
            if after.size < before.size:
                losses[edited] = (after.total - before.total) / (before.size - after.size)
    if not losses:
        return hypothesis
    cheapest_first = sorted(losses, key=losses.__getitem__)
    return cheapest_first[int(len(losses) * rng.random() ** 3)].simplified()


def shift_symbols(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    shifts = proposals.shifts(hypothesis)
    for shift in rng.sample(shifts, len(shifts) // 2):
        hypothesis = shift(hypothesis) or hypothesis
    return hypothesis


def doubt_short_negative(hypothesis: Hypothesis, data: TrainingSet, rng: random.Random) -> Hypothesis:
    """Accept a negative that is shorter than every positive, and that some symbol derives.

    It may be the language's shortest sentence with the wrong label, which no other example speaks for.
    """
    start = hypothesis.start
    counts = dict(hypothesis.renamed({start: hypothesis.fresh}).items())
    counts |= {start + symbol: 1 for symbol in hypothesis.inner_symbols}
    phrases = Hypothesis.of(start, counts).accepted(data.negatives_under(len(data.positive[0])))
    return hypothesis.including([rng.choice(phrases)]) if phrases else hypothesis


def crossover(hypothesis: Hypothesis, other: Hypothesis) -> Hypothesis:
    """Both side by side. Each example picks its better derivation, and like symbols then merge."""
    apart = other.renamed(hypothesis.fresh_names(other.inner_symbols))
    return Hypothesis.summed(hypothesis.start, [*hypothesis.items(), *apart.items()])


_PERTURBATIONS: tuple[Perturbation, ...] = (
    forget_rare_rules,
    forget_word,
    forget_rules,
    forget_misfit,
    split_symbol,
    split_in_two,
    split_below,
    dissolve_symbols,
    write_out,
    force_moves,
    shift_symbols,
)


def choose(hypothesis: Hypothesis, rng: random.Random) -> Perturbation:
    column = 1 if hypothesis.size > weights.LARGE else 0
    odds = [weights.PERTURBATIONS[perturb.__name__][column] for perturb in _PERTURBATIONS]
    return rng.choices(_PERTURBATIONS, odds)[0]
