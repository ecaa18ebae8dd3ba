import itertools
import random

import pytest

from meta import Grammar, SearchStrategy, UndecidedError

THREE_RUNS = [
    "S>aBSc S>abc Ba>aB Bb>bb",
    "S>aSBC S>aBC CB>BC aB>ab bB>bb bC>bc cC>cc",
    "S>abc S>aSBc cB>Bc bB>bb",
    "S>abc S>aAbc Ab>bA Ac>Bbcc bB>Bb aB>aa aB>aaA",
]


def grammar_of(rules):
    def spelt(side):
        return " ".join(f"'{letter}'" if letter.islower() else letter for letter in side)

    return Grammar.from_text("\n".join(f"{spelt(head)} -> {spelt(tail)}" for head, tail in rules))


def forms_of(rules, longest):
    found, waiting = {"S"}, ["S"]
    for form in waiting:
        for (head, tail), at in itertools.product(rules, range(len(form))):
            new = form[:at] + tail + form[at + len(head) :]
            if form.startswith(head, at) and len(new) <= longest and new not in found:
                found.add(new)
                waiting.append(new)
    return found


@pytest.mark.parametrize("rules", THREE_RUNS)
def test_long_runs_are_decided(rules):
    grammar = grammar_of(rule.split(">") for rule in rules.split())
    a, b, c = "a" * 20, "b" * 20, "c" * 20
    sentences = [a + b + c, a + b + "b" + c[1:], a + b[1:] + "cb" + c[1:]]
    assert grammar.accepts_many(map(list, sentences)) == [True, False, False]


@pytest.mark.parametrize("shortening", [False, True])
def test_random_grammars_agree_with_listing_their_forms(shortening):
    rng, accepted = random.Random(0), 0

    def word(low, high):
        return "".join(rng.choices("SAab", k=rng.randint(low, high)))

    for _ in range(120):
        heads = ["S", "S", "A", rng.choice("SA") + word(1, 1), word(1, 1) + rng.choice("SA")]
        rules = [(head, word(0 if shortening else len(head), 3)) for head in heads]
        grammar, forms = grammar_of(rules), forms_of(rules, 5)
        for tokens in itertools.chain.from_iterable(itertools.product("ab", repeat=n) for n in range(5)):
            if "".join(tokens) in forms:
                try:
                    assert grammar.accepts(tokens, SearchStrategy(max_forms=2000)), (rules, tokens)
                    accepted += 1
                except UndecidedError:
                    assert shortening
            elif not shortening:
                assert not grammar.accepts(tokens), (rules, tokens)
    assert accepted > 100
