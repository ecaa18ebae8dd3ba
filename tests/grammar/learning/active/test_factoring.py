import copy
import itertools
from random import Random

import pytest

from meta.grammar.learning.active.factoring import factored

LONGEST = 5


def language(rules):
    """By brute force: the start symbol's strings up to a length."""
    strings = {head: set() for head in rules}
    while True:
        before = sum(map(len, strings.values()))
        for head, bodies in rules.items():
            for body in bodies:
                made = {""}
                for part in body:
                    pairs = itertools.product(made, strings.get(part, {part}))
                    made = {left + right for left, right in pairs if len(left + right) <= LONGEST}
                strings[head] |= made
        if sum(map(len, strings.values())) == before:
            return strings[next(iter(rules))]


def random_rules(rng):
    symbols = [*"abc", 0, 1, 2, 3]
    rules = {}
    for head in range(3):
        bodies = [tuple(rng.choices(symbols, k=rng.randrange(4))) for _ in range(rng.randint(1, 4))]
        without_list = [tuple(part for part in body if part != 3) for body in bodies if rng.random() < 0.8]
        rules[head] = [body for body in dict.fromkeys([("a",), *bodies, *without_list]) if body != (head,)]
    item = rng.choice([("b",), (1,), ("c", 2)])
    return rules | {3: [item, (3, *item)]}


@pytest.mark.parametrize("seed", range(150))
def test_factoring_keeps_the_language(seed):
    rules = random_rules(Random(seed))
    assert language(factored(copy.deepcopy(rules))) == language(rules)


def test_a_list_that_may_be_left_out_may_be_empty():
    rules = {0: [("(", 1, ")"), ("(", ")"), ("[", 1, "]"), ("[", "]")], 1: [(0,), (1, 0)]}
    assert factored(rules) == {0: [("(", 1, ")"), ("[", 1, "]")], 1: [(), (1, 0)]}
