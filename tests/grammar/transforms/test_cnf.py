import math

import pytest

from meta import Grammar, MetaError, to_cnf
from meta.grammar.transforms.cleanup import nullable_symbols, productive_symbols, remove_useless, useful_symbols
from meta.grammar.transforms.cnf import cnf_steps, is_cnf
from tests.grammar.parsing.brute_force import language, probability, random_grammar


def test_every_step_keeps_the_language():
    for seed in range(150):
        grammar = random_grammar(seed, weighted=seed % 3 == 0, classes=seed % 2)
        steps, known = cnf_steps(grammar), language(grammar, 4)
        assert all(language(step.grammar, 4) == known for step in steps), grammar
        assert steps[-1].grammar == to_cnf(grammar)
        assert is_cnf(steps[-1].grammar)


def test_every_step_keeps_the_probabilities():
    compared = 0
    for seed in range(150):
        grammar = random_grammar(seed, weighted=True)
        for tokens in sorted(language(grammar, 3))[:3]:
            expected = grammar.parse(tokens).log_probability
            for step in cnf_steps(grammar):
                assert step.grammar.parse(tokens).log_probability == pytest.approx(expected, abs=1e-9), grammar
            compared += 1
    assert compared > 100


def test_probability_that_leads_nowhere_is_not_shared_out():
    grammar = Grammar.from_text("S -> 'a' [0.5] | U [0.5]\nU -> 'b' U [1.0]\nV -> [1.0]")
    assert probability(to_cnf(grammar), ["a"]) == probability(remove_useless(grammar), ["a"]) == 0.5
    found = [{s.name for s in symbols(grammar)} for symbols in (nullable_symbols, productive_symbols, useful_symbols)]
    assert found == [{"V"}, {"S", "V"}, {"S"}]


def test_rounded_probabilities_convert():
    grammar = Grammar.from_text("S -> T [0.9] | 'a' [0.095]\nT -> S [0.9] | 'b' [0.095]")
    assert math.exp(to_cnf(grammar).parse("a").log_probability) == pytest.approx(0.095 / (1 - 0.81))


def test_many_optional_symbols_do_not_explode():
    assert len(to_cnf(Grammar.from_text("S -> " + "A " * 40 + "\nA -> 'a' |")).rules) < 1000


def test_only_context_free_grammars_convert():
    with pytest.raises(MetaError, match="not context-free"):
        to_cnf(Grammar.from_text("S -> A 'b'\nA 'b' -> 'b' 'b'"))
