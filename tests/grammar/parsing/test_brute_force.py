"""Every parser against brute force, on random grammars."""

import itertools
import math
import random
from collections import Counter

import pytest

from meta import Grammar, NonTerminal, ProductionRule, Terminal, UndecidedError
from meta.grammar.model.parser import parsers
from tests.grammar.parsing import brute_force
from tests.grammar.parsing.brute_force import language, random_grammar, sentences, trees_of_size

CHARTS = ["cyk", "earley"]


def accepted_examples(weighted, seeds, longest=4):
    for seed in seeds:
        grammar = random_grammar(seed, weighted)
        known = sorted(language(grammar, longest))
        for tokens in random.Random(seed).sample(known, min(2, len(known))):
            yield grammar, tokens


@pytest.mark.parametrize("name", ["auto", "cyk", "earley", "lr"])
def test_verdicts(name, either_way):
    for seed in range(60):
        grammar = random_grammar(seed, classes=seed % 2)
        known = language(grammar, 4)
        expected = [tuple(tokens) in known for tokens in sentences(4)]
        assert grammar.accepts_many(sentences(4), name) == expected, grammar
        assert [grammar.accepts(tokens, name) for tokens in sentences(2)] == expected[:7], grammar


@pytest.mark.parametrize(("name", "settings"), [("search", {"max_forms": 300}), ("top-down", {}), ("bottom-up", {})])
def test_searches_are_right_whenever_they_decide(name, settings):
    parser, decided = parsers.get(name, **settings), Counter()
    for seed in range(80):
        grammar = random_grammar(seed, classes=seed % 2)
        known = language(grammar, 3)
        for tokens in [] if parser.objection(grammar) else sentences(3):
            try:
                assert grammar.accepts(tokens, parser) == (tuple(tokens) in known), (grammar, tokens)
                decided[tuple(tokens) in known] += 1
            except UndecidedError:
                assert name == "search"
    assert min(decided[True], decided[False]) > 30


@pytest.mark.parametrize("side", [1, -1])
def test_automaton(side):
    for seed in range(100):
        grammar = random_grammar(seed, classes=True)
        words = [
            [s for s in rule.tail[:-1] if isinstance(s, Terminal)] + list(rule.tail[-1:]) for rule in grammar.rules
        ]
        rules = [ProductionRule(rule.head, tail[::side]) for rule, tail in zip(grammar.rules, words, strict=True)]
        grammar = grammar.replace(rules=rules)
        known = language(grammar, 4)
        assert grammar.accepts_many(sentences(4), "automaton") == [tuple(s) in known for s in sentences(4)], grammar


def test_counts(either_way):
    seen = set()
    for grammar, tokens in accepted_examples(False, range(100)):
        count = brute_force.count(grammar, tokens)
        assert [grammar.parse(tokens, name).count for name in CHARTS] == [count, count], (grammar, tokens)
        seen.add(count)
    assert seen > {1, 2, 3, math.inf}


@pytest.mark.parametrize("name", CHARTS)
def test_trees_come_once_each_and_smallest_first(name, either_way):
    for grammar, tokens in accepted_examples(False, range(100, 180), longest=3):
        small = {tree: nodes for tree, nodes, _ in trees_of_size(grammar, tokens, 6)}
        parse = grammar.parse(tokens, name)
        listed = list(itertools.islice(parse.trees(), len(small) + 5))
        assert set(listed[: len(small)]) == set(small), (grammar, tokens)
        assert [small[tree] for tree in listed[: len(small)]] == sorted(small.values())
        assert len(set(listed)) == len(listed) == min(parse.count, len(small) + 5)
        assert parse.tree == listed[0]
        assert all(tree.leaves() == list(tokens) for tree in listed)


def test_probabilities(either_way):
    for grammar, tokens in accepted_examples(True, range(200, 240), longest=3):
        total = brute_force.probability(grammar, tokens)
        small = {tree: p for tree, _, p in trees_of_size(grammar, tokens, 6)}
        for name in CHARTS:
            parse = grammar.parse(tokens, name)
            assert math.exp(parse.log_probability) == pytest.approx(total, rel=1e-4), (grammar, tokens)
            best = {tree: math.exp(score) for tree, score in parse.best(8)}
            assert all(a >= b * (1 - 1e-9) for a, b in itertools.pairwise(best.values()))
            assert best[parse.tree] == math.exp(parse.best_log_probability)
            for tree, probability in small.items():
                if tree in best:
                    assert best[tree] == pytest.approx(probability, rel=1e-9)
                else:
                    assert len(best) == 8 and probability <= min(best.values()) * (1 + 1e-9)


def test_rejections_name_the_longest_prefix_and_what_may_follow(either_way):
    for seed in range(60):
        grammar = random_grammar(seed, lengths=(0, 1, 2, 2))
        known = language(grammar, 3)
        beginnings = language(prefix_grammar(grammar), 4)
        for tokens in map(tuple, sentences(3)):
            rejection = grammar.parse(tokens).rejection
            assert (rejection is None) == (tokens in known)
            if rejection:
                fitting = tokens[: max((n for n in range(len(tokens) + 1) if tokens[:n] in beginnings), default=0)]
                assert rejection.position == len(fitting), (grammar, tokens)
                assert {t.name for t in rejection.expected} == {t for t in "ab" if (*fitting, t) in beginnings}
                assert rejection.may_end == (fitting in known)


def prefix_grammar(grammar):
    """Derives the beginnings of the grammar's sentences."""
    alive = {s for s in grammar.nonterminals if language(grammar.replace(starts=s), 8)} | set(grammar.terminals)
    begun = {symbol: NonTerminal(f"{symbol}'") for symbol in grammar.symbols}
    rules = [ProductionRule(begun[t], [t]) for t in grammar.terminals] + [ProductionRule(begun[s], []) for s in alive]
    for rule in grammar.rules:
        if alive.issuperset(rule.tail):
            rules += [ProductionRule(begun[rule.left], [*rule.tail[:n], begun[s]]) for n, s in enumerate(rule.tail)]
    return Grammar([*grammar.rules, *rules], [begun[start] for start in grammar.starts])


def test_cyk_and_earley_agree_past_a_machine_word():
    compared = 0
    for seed in range(300):
        grammar, rng = random_grammar(seed, weighted=True), random.Random(seed)
        for tokens in rng.choices("ab", k=rng.randint(60, 70)), ["a"] * rng.randint(126, 131):
            cyk, earley = (grammar.parse(tokens, name) for name in CHARTS)
            assert cyk.accepted == earley.accepted == grammar.accepts_many([tokens, "a"])[0], grammar
            if cyk.accepted and compared < 40:
                compared += 1
                assert cyk.log_probability == pytest.approx(earley.log_probability)
                assert cyk.best_log_probability == pytest.approx(earley.best_log_probability)
                assert cyk.tree.leaves() == tokens
    assert compared == 40
