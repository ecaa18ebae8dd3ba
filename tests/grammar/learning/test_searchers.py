"""The default learner and its members find known languages."""

import itertools
import random

import pytest

import meta.testing
import meta_corpora
from meta import Grammar, MetaError, Sample, diff, evaluate_against, generate, near_misses
from meta.grammar.learning.hypotheses.hypothesis import pack
from meta.grammar.learning.mdl.ngrams import UnseenNGrams
from meta.grammar.learning.mdl.word_classes import word_classes
from meta.grammar.learning.scoring.punctuation import Punctuation
from meta.grammar.model.learner import learners


def target(name):
    return Grammar.load(meta_corpora.path(name))


def drawn(grammar, count, seed=0, longest=16):
    return generate(grammar, count, seed, length=(1, longest), by="variety", distinct=True)


def is_identified(grammar, truth):
    score = evaluate_against(grammar, truth, 150, 24)
    return min(score.recall, score.rejection, score.precision, score.probes) == 1


@pytest.mark.parametrize("name", ["formal-dyck3", "formal-sum", "syntax-json", "syntax-while"])
def test_positives_alone_identify_a_language(name):
    truth = target(name)
    grammar = Grammar.learn(Sample(drawn(truth, 120), tokens="words"))
    assert is_identified(grammar, truth)
    assert grammar.size <= 1.5 * truth.size


def test_contrastive_identifies_a_language():
    truth = target("formal-anbncm")
    positive = drawn(truth, 28, longest=12)
    sample = Sample(positive, near_misses(truth, 28, sentences=positive))
    assert is_identified(Grammar.learn(sample, "contrastive", symbols=12, steps=120, patience=0.2), truth)


@pytest.mark.parametrize("check", meta.testing.learner_checks(learners.get("auto")), ids=str)
def test_auto_keeps_the_contract(check):
    check()


def test_the_number_of_cores_changes_nothing():
    sample = Sample.read(meta_corpora.path("commands.txt"))
    one, many = (Grammar.learn(sample, seed=5, jobs=jobs) for jobs in (1, 3))
    assert (one.rules, one.origin) == (many.rules, many.origin)


def test_wrong_labels_are_found_and_listed():
    truth = target("syntax-json")
    positive = drawn(truth, 150)
    negative = near_misses(truth, 150, sentences=positive)
    noisy = Sample(positive[3:] + negative[:3], negative[3:] + positive[:3], tokens="words")
    grammar = Grammar.learn(noisy, noise=0.05)
    assert is_identified(grammar, truth)
    assert set(grammar.origin.account["rejected positives"]) == set(map(str, negative[:3]))
    assert set(grammar.origin.account["accepted negatives"]) == set(map(str, positive[:3]))


@pytest.mark.parametrize(("count", "noise"), [(4, 0.05), (12, 0.3)])
def test_no_more_labels_are_doubted_than_the_noise_allows(count, noise):
    rng = random.Random(0)
    sample = Sample([rng.choices("abcdef", k=9) for _ in range(count)])
    assert Grammar.learn(sample, noise=noise, time_limit=0.5).origin.account["errors"] <= noise * count


def test_a_wrong_label_on_the_shortest_sentence_is_found():
    truth = target("formal-dyck1")
    shortest, *positive = sorted(drawn(truth, 150, longest=14), key=len)
    sample = Sample(positive, [shortest, *near_misses(truth, 100, sentences=positive)], tokens="words")
    assert Grammar.learn(sample, noise=0.05).origin.account["accepted negatives"] == ["( )"]


def test_a_rule_that_a_large_sample_shows_once_is_learned():
    truth = target("syntax-json")
    sample = Sample([*drawn(truth, 2600, longest=14), "[ str , num , [ true ] , null , rare ]"], tokens="words")
    grammar = Grammar.learn(sample, patience=0.2)
    assert any("'rare'" in rule for rule in grammar.origin.account["thin rules"])
    assert all(grammar.accepts_many(drawn(truth, 100, seed=1, longest=30)))


@pytest.mark.parametrize("text", ["S -> 'a' S 'b' S |", "S -> 'a' S 'b' |", "S -> | T\nT -> 'x' | '(' T ')'", "S ->"])
def test_the_empty_sentence_is_learned(text):
    truth = Grammar.from_text(text)
    sentences = generate(truth, 28, length=(0, 12), by="variety", distinct=True)
    assert not diff(Grammar.learn(Sample([[], *sentences])), truth, max_length=14)


def test_extending_keeps_names_and_rules_that_no_example_uses():
    start = Grammar.from_text("Sum -> Atom | Atom '+' Sum\nAtom -> 'x' | 'unseen' | '(' Sum ')'")
    new = ["x", "y", "x + y", "y + x", "( y )", "( x + x )", "y + ( y ) + x"]
    grammar = Grammar.learn(Sample(new, tokens="words"), extend=start)
    assert grammar.accepts("( unseen + y )")
    assert {"Sum", "Atom"} <= {symbol.name for symbol in grammar.nonterminals}


def test_a_negative_corrects_a_grammar_that_is_too_wide():
    start = Grammar.from_text("S -> 'a' S | S 'b' | 'a' 'b'")
    sample = Sample(["ab", "aabb", "aaabbb", "aaaabbbb"], ["aab", "abb", "aaabb"])
    assert not diff(Grammar.learn(sample, extend=start), target("formal-anbn"), max_length=14)


def test_the_account_is_true_of_the_grammar():
    sample = Sample.read(meta_corpora.path("commands.txt"))
    grammar = Grammar.learn(sample, "mdl")
    account = grammar.origin.account
    assert account["held out"]["positives"] == 3
    assert account["questions"]
    for question in account["questions"]:
        assert grammar.accepts(question["sentence"]) == question["accepted"]
        assert question["sentence"] not in map(str, sample.positive)


def test_probabilities_follow_the_sample():
    grammar = Grammar.learn(Sample(["a"] * 90 + ["b"] * 10), probabilistic=True)
    assert {str(rule.tail[0]): round(rule.probability, 1) for rule in grammar.rules} == {"'a'": 0.9, "'b'": 0.1}


def test_a_sample_without_structure_is_still_fitted_when_time_is_up():
    rng = random.Random(0)
    positive, negative = ([rng.choices("abcdef", k=rng.randint(6, 14)) for _ in range(150)] for _ in range(2))
    assert Grammar.learn(Sample(positive, negative), time_limit=0.3).origin.account["errors"] == 0


def test_an_overlong_example_is_refused():
    with pytest.raises(MetaError, match="1001 tokens, and the limit is 1000"):
        Grammar.learn(Sample([["a"] * 1001]), "compression")


SENTENCES = ["".join(words) for words in itertools.product("\1\2", "\3\4\5", ["\6", "\6\7\6"])] * 3


def test_words_with_the_same_neighbours_form_classes():
    assert sorted(map(sorted, word_classes(SENTENCES, 7, 1))) == [["\1", "\2"], ["\3", "\4", "\5"]]


def test_words_that_never_meet_are_an_unseen_n_gram():
    assert UnseenNGrams(SENTENCES, 4, 0.1).occur_in(pack(["\1\3\6\7\6", "\1\6", "\3\6", "\2\5\6"])).tolist() == [
        0,
        1,
        1,
        0,
    ]


def test_brackets_are_pairs_that_nest():
    found = Punctuation.of(["\1\3\4\2", "\1\1\3\4\2\2"], ["begin", "end", "insert", "into"], 0)
    assert found.depths.tolist() == [0, 1, -1, 0, 0]


def test_a_sample_without_short_examples_is_cut_at_its_brackets():
    truth = target("syntax-json")
    sample = Sample(generate(truth, 30, length=(25, 45), by="variety"), tokens="words")
    assert is_identified(Grammar.learn(sample, "compression", patience=0.5), truth)


def test_examples_far_longer_than_the_rest_cost_no_time():
    grammar = Grammar.learn(Sample(["a" * length for length in (1, 2, 3, 4, 500, 1000)]))
    assert (grammar.size, grammar.origin.account["ending"]) == (3, "finished")
