import itertools
import math
import random

import numpy as np
import pytest

from meta import Grammar, MetaError, Sample, Sentence, generate, train_on_sentences
from meta.grammar.parsing.training import estimation
from meta.grammar.parsing.training.sentences import estimate_probabilities
from tests.grammar.parsing.brute_force import language, random_grammar


def vector(grammar):
    return np.array([*grammar.starts.values(), *(rule.probability for rule in grammar.rules)])


def test_expected_counts_are_the_slopes_of_the_likelihood(either_way):
    """A rule's expected count is d log P / d log p. The grammars have empty rules, cycles and token classes."""
    compared = 0
    for seed in range(30):
        grammar = random_grammar(seed, weighted=True, classes=seed % 2)
        given = list(map(Sentence, sorted(language(grammar, 3))[:2]))
        weights, times = vector(grammar) * 0.999, np.arange(1.0, len(given) + 1)
        counts, logs = estimation.ChartEstimator(grammar, given, times, 1)(weights)
        for place in range(len(weights)) if given else ():
            nudged = estimation.reweighted(grammar, weights * np.exp(1e-7 * (np.arange(len(weights)) == place)))
            slope = ([nudged.parse(sentence).log_probability for sentence in given] - logs) @ times / 1e-7
            assert counts[place] == pytest.approx(slope, rel=1e-3, abs=1e-5), grammar
            compared += slope > 0.01
    assert compared > 50


@pytest.mark.parametrize("spread", [1, 30], ids=["even", "past single precision"])
def test_matrices_agree_with_the_chart(spread, monkeypatch):
    monkeypatch.setattr(estimation, "_FEWEST_DENSE_RULES", 1)
    rng = random.Random(1)
    lines = []
    for head, pairs, words in ("S", "SABT", ""), ("A", "SABT", "ab"), ("B", "AT", "b"), ("T", "", "ab"):
        tails = [*map(" ".join, itertools.product(pairs, repeat=2)), *map(repr, words)]
        weights = [math.exp(rng.gauss(0, spread)) for _ in tails]
        lines += [f"{head} -> {tail} [{weight / sum(weights)}]" for tail, weight in zip(tails, weights, strict=True)]
    grammar = Grammar.from_text("\n".join(lines))
    grammar = grammar.replace(starts=grammar.nonterminals[:2])
    given = [Sentence(rng.choices("ab", k=length)) for length in (1, 2, 3, 4, 5, 5, 6, 9, 9, 80)]
    times, words = np.arange(1.0, 11), [terminal.name for terminal in grammar.terminals]
    counts, logs = estimation.DenseEstimator(estimation.dense_places(grammar), words, given, times, 2)(vector(grammar))
    expected_counts, expected_logs = estimation.ChartEstimator(grammar, given, times, 2)(vector(grammar))
    assert logs == pytest.approx(expected_logs, rel=1e-4, abs=1e-5)
    assert counts == pytest.approx(expected_counts, rel=1e-3, abs=1e-3)


def test_an_unambiguous_grammar_gets_relative_frequencies():
    grammar = Grammar.from_text("S -> 'a' S 'b' | | U\nU -> 'c' | 'd'")
    trained = train_on_sentences(["a b", "a a b b", "a b", "b a"], grammar)
    assert [rule.probability for rule in trained.rules] == pytest.approx([4 / 7, 3 / 7, 0, 0.5, 0.5], abs=0.01)
    assert (trained.origin.account["rejected"], trained.origin.account["stopped"]) == (1, "convergence")
    assert all(rule.probability > 0 for rule in estimate_probabilities(grammar, Sample(["a b"])).rules)


def test_hidden_probabilities_are_recovered():
    true = Grammar.from_text("S -> A A [0.8] | B B [0.2]\nA -> 'x' [0.7] | 'y' [0.3]\nB -> 'y' [0.4] | 'z' [0.6]")
    plain = Grammar.from_text("S -> A A | B B\nA -> 'x' | 'y'\nB -> 'y' | 'z'")
    assert vector(train_on_sentences(generate(true, 4000, seed=0), plain)) == pytest.approx(vector(true), abs=0.04)


def test_training_from_random_symbols():
    given = ["a b", "a a b b", "a a a b b b", "c", ""] * 3
    trained = train_on_sentences(given, symbols=3, iterations=40, jobs=1)
    logs = trained.origin.account["log_likelihoods"]
    assert all(later >= earlier - 1e-3 for earlier, later in itertools.pairwise(logs))
    assert logs[-1] > logs[0] + 30
    assert trained.parse("").log_probability == pytest.approx(math.log(0.2))
    assert sum(trained.parse(text).log_probability - math.log(0.8) for text in given if text) >= logs[-1] - 1e-3
    assert trained == train_on_sentences(given, symbols=3, iterations=40, jobs=2)


def test_an_interrupt_or_the_time_limit_keeps_the_last_iteration():
    def interrupt(text):
        raise KeyboardInterrupt

    for stopped, options in ("an interrupt", {"progress": interrupt}), ("the time limit", {"time_limit": 1e-9}):
        trained = train_on_sentences(["a b"], symbols=2, **options)
        assert trained.origin.account["stopped"] == stopped
        assert trained.accepts("a b")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "one of the two"),
        ({"grammar": Grammar.from_text("S -> 'z'")}, "none of the sentences"),
        ({"symbols": 200}, "limit"),
        ({"symbols": 0}, "symbols"),
    ],
)
def test_bad_use(options, message):
    with pytest.raises(MetaError, match=message):
        train_on_sentences(["a b"], **options)
