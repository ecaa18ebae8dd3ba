"""Jolts that take a draft out of a local optimum. The result may reject examples: growing takes them in again."""

import itertools
import math
import random
from collections import defaultdict

import numpy as np

from meta.grammar.learning.search import moves
from meta.grammar.learning.search.draft import Draft, unpack
from meta.grammar.learning.search.examples import Examples


def forget_rare_rules(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Patches for earlier mistakes are seldom used."""
    bound = np.quantile(draft.counts, chance.uniform(0.05, 0.6))
    luck = np.array([chance.uniform(0.3, 1) for _ in draft.rules])
    return draft.keeping(draft.counts * luck > bound * 0.6)


def forget_symbol(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    symbol = chance.choice(sorted(draft.bodies))
    return draft.keeping([rule[0] != symbol for rule in draft.rules])


def forget_word(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """A word that many rules mention has not found its place."""
    words = [word for rule in draft.rules for word in rule if word < draft.start]
    word = chance.choice(words)
    return draft.keeping([word not in rule for rule in draft.rules])


def forget_rules(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    forgotten = chance.choices(draft.rules, k=chance.randint(1, 3))
    return draft.keeping([rule not in forgotten for rule in draft.rules])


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


def write_out(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Replace a symbol, wherever it stands, by the bodies that are used there, so that it can be cut anew."""
    symbol = chance.choice(sorted(draft.bodies)[1:] or [draft.start])
    derivations = draft.derive(examples.positive_text)
    places = moves.usage(draft, derivations).get(symbol, {})
    counts: dict[str, float] = defaultdict(float)
    position = 0
    for rule, count in draft.items():
        choices = [[(used, 1.0)] for used in rule]
        for at in range(1, len(rule)):
            if rule[at] == symbol != rule[0] and position + at in places and math.prod(map(len, choices)) < 8:
                used = places[position + at]
                choices[at] = [(draft.rules[index][1:], uses / sum(used.values())) for index, uses in used.items()]
        for choice in itertools.product(*choices):
            counts["".join(part for part, _ in choice)] += count * math.prod(share for _, share in choice)
        position += len(rule) + 1
    return Draft.of(draft.start, counts)


def force_moves(draft: Draft, examples: Examples, chance: random.Random) -> Draft:
    """Make a promising move whatever it costs, and whichever negatives it lets in."""
    before = examples.price(draft)
    tried = []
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


def crossed(draft: Draft, other: Draft) -> Draft:
    """Both drafts side by side. Each example picks its better derivation, and like symbols then merge."""
    names = dict(zip(sorted(other.bodies)[1:], draft.spare_symbols(), strict=False))
    counts: dict[str, float] = defaultdict(float, draft.items())
    for rule, count in other.renamed(names).items():
        counts[rule] += count
    return Draft.of(draft.start, counts)


SHAKES = (
    forget_rare_rules,
    forget_symbol,
    forget_word,
    forget_rules,
    split_symbol,
    write_out,
    force_moves,
    shift_symbols,
)
