"""Random grammars, and answers about them by methods too simple to be wrong."""

import functools
import itertools
import math
import random
from collections import defaultdict

from meta import Grammar, NonTerminal, ProbabilisticRule, ProductionRule, Terminal, TokenClass, Tree

EITHER = TokenClass("either", "a|b", ("a", "b"))


def random_grammar(seed, weighted=False, lengths=(0, 1, 1, 2, 2, 2, 3, 4), classes=False):
    """Small, with empty rules, cycles, useless symbols and sometimes two start symbols."""
    rng = random.Random(seed)
    heads = [NonTerminal(name) for name in "SABC"[: rng.randint(1, 4)]]
    symbols = [*heads, Terminal("a"), Terminal("b"), EITHER if classes else Terminal("a")]
    rules = []
    for head in heads:
        tails = [tuple(rng.choices(symbols, k=rng.choice(lengths))) for _ in range(rng.randint(1, 4))]
        weights = {tail: rng.uniform(0.2, 1) for tail in tails}
        for tail, weight in weights.items():
            share = weight / sum(weights.values())
            rules.append(ProbabilisticRule(head, tail, share) if weighted else ProductionRule(head, tail))
    return Grammar(rules, heads[: rng.choice((1, 1, 1, 2))])


def sentences(longest):
    return [list(tokens) for length in range(longest + 1) for tokens in itertools.product("ab", repeat=length)]


def language(grammar, longest):
    """The sentences of up to so many tokens, as a least fixed point."""
    found = defaultdict(set, {t: {(token,) for token in "ab" if t.matches(token)} for t in grammar.terminals})
    size = None
    while size != (size := sum(map(len, found.values()))):
        for rule in grammar.rules:
            made = {()}
            for symbol in rule.tail:
                made = {a + b for a in made for b in found[symbol] if len(a + b) <= longest}
            found[rule.left] |= made
    return set().union(*(found[start] for start in grammar.starts))


def trees_of_size(grammar, tokens, most):
    """Every tree of up to `most` nodes, as (tree, nodes, probability)."""

    @functools.cache
    def rows(symbols, tokens, room):
        if not symbols:
            return [] if tokens else [((), 0, 1.0)]
        first = symbols[0]
        if isinstance(first, Terminal):
            fits = tokens and first.matches(tokens[0])
            return [((tokens[0], *rest), n, p) for rest, n, p in rows(symbols[1:], tokens[1:], room)] if fits else []
        return [
            ((Tree(first.name, children), *rest), 1 + n + m, getattr(rule, "probability", 1) * p * q)
            for rule in grammar.rules
            if rule.left == first and room
            for cut in range(len(tokens) + 1)
            for children, n, p in rows(rule.tail, tokens[:cut], room - 1)
            for rest, m, q in rows(symbols[1:], tokens[cut:], room - 1 - n)
        ]

    return [
        (tree, nodes, share * p)
        for start, share in grammar.starts.items()
        for (tree,), nodes, p in rows((start,), tuple(tokens), most)
    ]


def summed(grammar, tokens, weight, rounds):
    """The sums over the trees of height up to 1, 2, ... `rounds`, for the whole sentence."""
    spans = [(i, j) for i in range(len(tokens) + 1) for j in range(i, len(tokens) + 1)]
    leaves = {(t, i): {i + 1: 1} for t in grammar.terminals for i, token in enumerate(tokens) if t.matches(token)}
    inside, sums = leaves, []
    for _ in range(rounds):
        taller = defaultdict(lambda: defaultdict(int), leaves)
        for rule, start in itertools.product(grammar.rules, {i for i, _ in spans}):
            reach = {start: weight(rule)}
            for symbol in rule.tail:
                further = defaultdict(int)
                for middle, before in reach.items():
                    for end, after in inside.get((symbol, middle), {}).items():
                        further[end] += before * after
                reach = further
            for end, total in reach.items():
                taller[rule.left, start][end] = min(taller[rule.left, start][end] + total, 10**30)
        inside = taller
        sums.append({start: inside.get((start, 0), {}).get(len(tokens), 0) for start in grammar.starts})
    return sums


def count(grammar, tokens):
    """A tree taller than this repeats a symbol over one span, and can then be pumped."""
    height = len(grammar.nonterminals) * (len(tokens) + 1) + 1
    sums = [sum(row.values()) for row in summed(grammar, tokens, lambda rule: 1, 2 * height)]
    return sums[-1] if sums[height] == sums[-1] < 10**30 else math.inf


def probability(grammar, tokens):
    last = summed(grammar, tokens, lambda rule: rule.probability, 120)[-1]
    return sum(share * last[start] for start, share in grammar.starts.items())
