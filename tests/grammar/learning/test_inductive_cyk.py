import itertools
import random

import numpy as np
import pytest

from meta import Grammar, LearningError, NonTerminal, ProductionRule, Run, Sample, Terminal, TokenClass
from meta.grammar.learning.thesis.inductive_cyk.complete import CompleteSearch
from meta.grammar.learning.thesis.inductive_cyk.problem import SearchProblem
from meta.grammar.learning.thesis.population import PackedGrammars
from tests.grammar.learning.small_languages import anbn, brackets, complete_sample, identifies, language, words


def random_sample(seed, positives, negatives):
    chosen = random.Random(seed).sample(words(4), positives + negatives)
    return Sample(chosen[:positives], chosen[positives:])


@pytest.mark.parametrize("search", ["both", "random"])
@pytest.mark.parametrize("is_in", [anbn, brackets])
def test_identifies_the_language(is_in, search):
    sample = complete_sample(is_in, 6)
    grammars = [Grammar.learn(sample, "inductive-cyk", seed=seed, search=search) for seed in range(10)]
    assert sum(identifies(grammar, is_in) for grammar in grammars) >= 8
    assert grammars[0].origin.account["search"] == ("complete" if search == "both" else "random")


def test_the_complete_search_finds_the_fewest_rules():
    # Three rules reach three nonterminals at most: the start symbol 3, and 4 and 5.
    every_rule = list(itertools.product(range(3, 6), range(1, 6), range(6)))
    triples = np.array(every_rule)[list(itertools.combinations(range(len(every_rule)), 3))]
    triples = triples[((triples[:, :, 2] != 0) | (triples[:, :, 1] < 3)).all(axis=1)]
    population = PackedGrammars(np.concatenate([np.broadcast_to([0, 3, 0], (len(triples), 1, 3)), triples], axis=1))
    within_three = []
    for seed in range(25):
        problem = SearchProblem(random_sample(seed, 2, 7), None)
        if len(problem.terminals) == 2:
            fits = (problem.positive.accepted(population) == 2) & (problem.negative.accepted(population) == 0)
            found = CompleteSearch(problem, Run(seed), steps=np.inf).fewest_rules()
            assert (len(found) - len(problem.base) <= 3) == fits.any()
            within_three.append(fits.any())
    assert set(within_three) == {True, False}


def test_the_random_search_fits_any_labels():
    for seed in range(15):
        sample = random_sample(seed, 15, 15)
        grammar = Grammar.learn(sample, "inductive-cyk", search="random", restarts=1, attempts=1, seed=seed)
        assert language(grammar, 4) == set(map(str, sample.positive))


def test_it_falls_back_and_never_hangs():
    sample = random_sample(0, 15, 15)
    one, two = (Grammar.learn(sample, "inductive-cyk", steps=20, restarts=3, jobs=jobs) for jobs in (1, 2))
    assert one == two
    assert one.origin.account["search"] == "random"
    with pytest.raises(LearningError, match=r"found no grammar \(time limit\)"):
        Grammar.learn(sample, "inductive-cyk", search="complete", time_limit=0.1)


@pytest.mark.parametrize("search", ["complete", "random"])
def test_extending_keeps_the_rules_as_written(search):
    start = Grammar.from_text("Top -> Pair\nPair -> 'a' 'b' | 'a' Pair 'b'")
    grammar = Grammar.learn(complete_sample(brackets, 6), "inductive-cyk", extend=start, search=search)
    assert set(start.rules) < set(grammar.rules)
    assert len(grammar.rules) == len(start.rules) + 1
    assert identifies(grammar, brackets)
    assert grammar.starts == start.starts


def test_a_grammar_that_fits_is_left_as_it_is():
    start = Grammar.from_text("S -> 'a' 'b' | 'a' S 'b'")
    assert set(Grammar.learn(complete_sample(anbn, 6), "inductive-cyk", extend=start).rules) == set(start.rules)


def test_extending_drops_a_rule_that_lets_a_negative_in():
    start = Grammar.from_text("S -> 'a' 'b' | 'a' S 'b' | S S")
    grammar = Grammar.learn(complete_sample(anbn, 6), "inductive-cyk", extend=start)
    assert identifies(grammar, anbn)
    assert grammar.origin.account["dropped rules"] == ["S -> S S"]


def test_extending_a_grammar_with_empty_rules_and_probabilities():
    start = Grammar.from_text("S -> 'a' S 'b' [0.5] | [0.5]")
    grammar = Grammar.learn(complete_sample(brackets, 6), "inductive-cyk", extend=start)
    assert language(grammar, 6) == set(filter(brackets, words(6, shortest=0)))


def test_extending_a_grammar_with_a_class_of_tokens():
    start = Grammar([ProductionRule(NonTerminal("S"), [Terminal("x"), TokenClass("NUMBER", r"\d+")])])
    grammar = Grammar.learn(Sample(["x 1", "y 2"], ["y", "x"]), "inductive-cyk", extend=start)
    assert grammar.accepts("y 77")
    grammar = Grammar.learn(Sample(["x 1", "y 2"], ["y 3"]), "inductive-cyk", extend=start, steps=50)
    assert grammar.accepts_many(["x 9", "y 2", "y 3"]) == [True, True, False]


def test_the_grammar_fits_however_soon_the_time_is_up():
    sample = Sample(["abcabc", "cba", "bbcca", "acacab", "cabbac", "aabcb"], ["abc", "bca", "aab", "ccba"])
    grammar = Grammar.learn(sample, "inductive-cyk", time_limit=1e-6)
    assert (grammar.origin.account["errors"], grammar.origin.account["ending"]) == (0, "time limit")
