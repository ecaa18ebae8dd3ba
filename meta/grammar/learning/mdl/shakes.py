"""Jolts that take a draft out of a local optimum. The result may reject examples: growing takes them in again."""

import itertools
import math
import random
from collections import Counter, defaultdict, deque

import numpy as np

from meta.grammar.learning.mdl import moves
from meta.grammar.learning.mdl.agreement import split_in_two
from meta.grammar.learning.mdl.descent import Care, Descent
from meta.grammar.learning.mdl.draft import Draft, pack, unpack
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.model.run import Deadline

_MAX_SPLICED_RULES = 50
_MAX_RULES_TO_COPY = 400


def forget_rare_rules(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Patches for earlier mistakes are seldom used."""
    bound = np.quantile(draft.counts, chance.uniform(0.05, 0.6))
    luck = np.array([chance.uniform(0.3, 1) for _ in draft.rules])
    return draft.keeping(draft.counts * luck > bound * 0.6)


def forget_word(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """A word that many rules mention has not found its place."""
    words = [word for rule in draft.rules for word in rule if word < draft.start]
    word = chance.choice(words)
    return draft.keeping([word not in rule for rule in draft.rules])


def forget_rules(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    forgotten = chance.choices(draft.rules, k=chance.randint(1, 3))
    return draft.keeping([rule not in forgotten for rule in draft.rules])


def forget_misfit(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """A rule that its head very seldom uses most likely belongs somewhere more special."""
    (misfit,) = chance.choices(
        draft.rules,
        [
            1 / (share * len(draft.bodies[rule[0]]))
            for rule, share in zip(draft.rules, draft.frequencies.tolist(), strict=True)
        ],
    )
    return draft.keeping([rule != misfit for rule in draft.rules])


def split_symbol(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Give each place where a symbol stands a copy of it, with just the rules that are used there."""
    table = moves.usage(draft, draft.derive(examples.positive_text))
    symbol = chance.choices(list(table), [math.sqrt(len(places) - 0.9) for places in table.values()])[0]
    names = draft.spare_symbols()
    text, copies = draft.text.copy(), {}
    for place in table[symbol]:
        copies[place] = next(names) if place else symbol
        text[place] = ord(copies[place]) if place else text[place]
    rules = unpack(text)
    counts: dict[str, float] = defaultdict(float)
    counts |= {rule: count for rule, count in zip(rules, draft.counts.tolist(), strict=True) if rule[0] != symbol}
    for place, used in table[symbol].items():
        for rule, count in used.items():
            counts[copies[place] + rules[rule][1:]] += count
    return Draft.of(draft.start, counts)


def split_below(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Give one place its own copy of all that is used below it. A place that uses few of the rules is likeliest."""
    if len(draft.rules) > _MAX_RULES_TO_COPY:
        return draft
    rules, places = draft.derive(examples.positive_text).steps.T
    arity = np.array([sum(symbol >= draft.start for symbol in rule[1:]) for rule in draft.rules])
    parents = np.full(len(rules), -1)
    parents[places > 0] = np.repeat(np.arange(len(rules)), arity[rules])
    # Every pair of a step and a place on the way from it to the root.
    pairs, steps = [], np.arange(len(rules))
    above = steps
    while len(steps):
        pairs.append(places[above].astype(np.int64) * len(rules) + steps)
        steps, above = steps[parents[above] >= 0], parents[above][parents[above] >= 0]
    owners, steps = np.divmod(np.unique(np.concatenate(pairs)), len(rules))
    used = np.zeros((len(draft.text), len(draft.rules)))
    np.add.at(used, (owners, rules[steps]), 1)
    siblings = np.equal.outer(*2 * [[rule[0] for rule in draft.rules]])
    shares = ((used > 0) * draft.frequencies) @ siblings
    promise = -(used * np.log(np.maximum(shares, 1e-9))).sum(axis=1) / (10 + (used > 0) @ list(map(len, draft.rules)))
    place = chance.choices(range(len(promise)), (promise**2 + 1e-9 * used.any(axis=1)).tolist())[0]
    copies = dict(zip(draft.bodies, draft.spare_symbols(), strict=False))
    text = draft.text.copy()
    text[place] = ord(copies[chr(text[place])]) if place else text[place]
    outside = np.bincount(rules, minlength=len(draft.rules)) - used[place]
    both = Draft(draft.start, unpack(text) + draft.renamed(copies).rules, np.append(outside, used[place]))
    return both.tidied() if place else draft


def dissolve_symbols(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Splice a few linked symbols out of the examples' trees, so that what they covered can be cut anew."""
    dissolved = {chance.choice(sorted(draft.bodies))}
    while chance.random() < 0.6:
        linked = [rule for rule in draft.rules if dissolved & set(rule)]
        dissolved.add(chance.choice([symbol for rule in linked for symbol in rule if symbol >= draft.start]))
    counts = _spliced(draft, examples, dissolved)
    new = sorted(counts.keys() - set(draft.rules), key=lambda rule: (len(rule) - math.log(counts[rule]), rule))
    for rule in new[_MAX_SPLICED_RULES:]:
        del counts[rule]
    return Draft.of(draft.start, counts)


def _spliced(draft: Draft, examples: Examples, dissolved: set[str]) -> Counter[str]:
    """The rules that the examples' trees have once those symbols are spliced out, with their counts."""
    derivations = draft.derive(examples.positive_text)
    counts = Counter[str]()
    for first, last in itertools.pairwise(derivations.offsets.tolist()):
        # Steps come breadth first and right to left, so going backwards meets children in order, before their parent.
        ready: deque[str] = deque()
        for step, index in reversed(list(enumerate(derivations.steps[first:last, 0].tolist()))):
            head, *symbols = draft.rules[index]
            body = "".join(symbol if symbol < draft.start else ready.popleft() for symbol in symbols)
            if head in dissolved and step:
                ready.append(body)
            else:
                ready.append(head)
                counts[head + body] += 1
    return counts


def write_out(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Write out a symbol or two, and narrow what then proves to depend on their alternatives."""
    for _ in range(chance.randint(1, 2)):
        if flat := [symbol for symbol in sorted(draft.bodies)[1:] if moves.inline(draft, symbol)]:
            draft = draft.inlined(chance.choice(flat))
    examples = examples.but(thrift=examples.thrift * chance.choice([0.3, 1]))
    return Descent(draft, examples, None, Care(25, thorough=False, wary=False), chance, Deadline()).narrowed()


def force_moves(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Make a promising move whatever it costs, and whichever negatives it lets in."""
    before = examples.price(draft)
    tried: list[tuple[float, int, Draft]] = []
    for kind in moves.generalisations(draft, chance):
        for move in itertools.islice(kind, 40):
            if (edited := move(draft)) and (price := examples.price(edited)).size < before.size:
                tried.append(((price.total - before.total) / (before.size - price.size), len(tried), edited))
    return sorted(tried)[int(len(tried) * chance.random() ** 3)][2].tidied() if tried else draft


def shift_symbols(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    options = list(itertools.product(sorted(draft.bodies)[1:], (True, False), (1, -1)))
    for option in chance.sample(options, len(options) // 2):
        draft = moves.shift(draft, *option) or draft
    return draft


def doubt_short_negative(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Accept a negative that is shorter than every positive, and that some symbol derives.

    It may be the language's shortest sentence with the wrong label, which no other example speaks for.
    """
    short = [sentence for sentence in examples.negative if len(sentence) < len(examples.positive[0])]
    start, *others = sorted(draft.bodies)
    any_symbol = Draft.of(start, dict(draft.renamed({start: draft.spare}).items()) | {start + s: 1 for s in others})
    phrases = list(itertools.compress(short, np.isfinite(any_symbol.derive(pack(short)).log_weights)))
    return draft.including([chance.choice(phrases)]) if phrases else draft


def crossed(draft: Draft, other: Draft) -> Draft:
    """Both drafts side by side. Each example picks its better derivation, and like symbols then merge."""
    names = dict(zip(sorted(other.bodies)[1:], draft.spare_symbols(), strict=False))
    counts: dict[str, float] = defaultdict(float, draft.items())
    for rule, count in other.renamed(names).items():
        counts[rule] += count
    return Draft.of(draft.start, counts)


SHAKES = {
    forget_rare_rules: (0.4, 0.0),
    forget_word: (0.7, 0.15),
    forget_rules: (1.2, 0.2),
    forget_misfit: (3.5, 3.5),
    split_symbol: (0.8, 1.2),
    split_in_two: (1.0, 0.5),
    split_below: (2.5, 2.5),
    dissolve_symbols: (2.5, 2.5),
    write_out: (3.5, 3.5),
    force_moves: (2.0, 1.5),
    shift_symbols: (0.7, 0.7),
}
"""Each with how often it is chosen for a small draft, and for a large one, where much forgotten is slowly relearned."""
