import random

import numpy as np
import pytest

import meta_corpora
from meta import Grammar, ITBLStrategy, MetaError, Sample, TBLStrategy
from meta.grammar.learning.tabular.partitions import Partition, cross
from meta.grammar.learning.tabular.table import merge_equal_tails, merge_terminal_heads, primitive_grammar
from meta.grammar.learning.thesis.history import plot_history
from tests.grammar.learning.small_languages import anbn, brackets, complete_sample, identifies, language

GENETIC = ["tbl", "itbl", "htbl", "hitbl"]


@pytest.mark.parametrize(("length", "catalan"), [(1, 1), (2, 1), (4, 5), (6, 42)])
def test_the_table_holds_every_binary_tree(length, catalan):
    sentence = "abcdef"[:length]
    table = primitive_grammar(Sample([sentence]))
    assert table.parse(sentence).count == catalan
    assert language(table, 7) == {sentence}


@pytest.mark.parametrize(("marked", "trees"), [("a[bc]de", 5), ("[ab][c[de]]", 1), ("[abc][de]", 2)])
def test_brackets_leave_the_trees_that_agree_with_them(marked, trees):
    assert primitive_grammar(Sample([marked], brackets="[]")).parse("abcde").count == trees


def test_pre_reduction_leaves_a_symbol_for_each_substring_and_split():
    sentences = ["aabb", "abab", "ab", "b"]
    first = merge_terminal_heads(primitive_grammar(Sample(sentences)))
    assert sum(len(rule.tail) == 1 for rule in first.rules) == 2
    second = merge_equal_tails(first)
    substrings = {s[start:end] for s in sentences for end in range(len(s) + 1) for start in range(end)}
    assert len(second.nonterminals) == sum(max(1, len(part) - 1) for part in substrings)
    assert language(first, 6) == language(second, 6) == set(sentences)


def test_fitness_follows_equations_5_3_and_5_5():
    f1, f2, f3 = np.array([[1, 0.5, 0.5], [0.25, 0.1, 0.1], [0, 0, 0.2]])
    assert TBLStrategy(c1=3, c2=1).fitness(f1, f2, f3) == pytest.approx([3.25 / 4, 1.6 / 4, 0])
    assert ITBLStrategy(c1=3, c2=1, c3=4, c4=1).fitness(f1, f2, f3) == pytest.approx([3.25 / 4, 1.6 / 4, -1.3 / 5])


def test_crossover_gives_the_union_and_the_intersection(monkeypatch):
    monkeypatch.setattr(random, "random", lambda: 0.0)
    one, other = cross(Partition(np.array([0, 0, 1, 1, 2])), Partition(np.array([3, 1, 3, 1, 0])))
    assert one.blocks.tolist() == [0, 0, 0, 1, 2]
    assert other.blocks.tolist() == [2, 1, 3, 1, 0]


@pytest.mark.parametrize("strategy", [*GENETIC, "inductive-cyk"])
@pytest.mark.parametrize("family", ["abc", "sql"])
def test_fits_the_thesis_sets(strategy, family):
    quick = {"steps": 200} if strategy == "inductive-cyk" else {"generations": 40, "small_restarts": 1}
    for number in range(1, 6):
        sample = Sample.read(meta_corpora.path(f"ts-{family}-{number}"))
        grammar = Grammar.learn(sample, strategy, restarts=1, **quick)
        assert all(grammar.accepts_many(sample.positive))
        assert not any(grammar.accepts_many(sample.negative))


@pytest.mark.parametrize("is_in", [anbn, brackets])
def test_hitbl_identifies_the_language_in_most_runs(is_in):
    sample = complete_sample(is_in, 6)
    assert sum(identifies(Grammar.learn(sample, "hitbl", seed=seed), is_in) for seed in range(10)) >= 8


def test_the_seed_decides_and_the_global_generator_is_left_alone():
    sample, state = Sample.read(meta_corpora.path("ts-abc-4")), random.getstate()
    grammars = [
        Grammar.learn(sample, "hitbl", seed=seed, jobs=jobs, small_restarts=2)
        for seed, jobs in [(1, 1), (1, 3), (2, 1)]
    ]
    assert grammars[0] == grammars[1]
    assert grammars[0].origin == grammars[1].origin != grammars[2].origin
    assert random.getstate() == state


@pytest.mark.parametrize("strategy", ["tbl", "hitbl", "inductive-cyk"])
@pytest.mark.parametrize("positive", [[""], ["", "ab", "aabb"], ["a"], ["S N1", "N1 S S"]])
def test_odd_samples(strategy, positive):
    sample = Sample(positive, ["b", "ba", "aab", "S S"])
    grammar = Grammar.learn(sample, strategy, restarts=1)
    assert grammar.accepts_many(sample.positive + sample.negative) == [True] * len(positive) + [False] * 4


def test_no_generations_give_the_table():
    sample = Sample(["aab"], ["b"])
    assert Grammar.learn(sample, "tbl", generations=0, prune=False).parse("aab").count == 2


def test_a_large_table_is_refused_unless_brackets_prune_it():
    nested = "[a" * 20 + "b]" * 20
    with pytest.raises(MetaError, match=r"limit of 100,000 rules.*inductive-cyk"):
        Grammar.learn(Sample(["a" * 20 + "b" * 20], ["b"]), "hitbl")
    assert Grammar.learn(Sample([nested], ["b"], brackets="[]"), "hitbl", restarts=1, small_restarts=0).accepts(
        "a" * 20 + "b" * 20
    )
    with pytest.raises(MetaError, match=r"5,000 tokens in a sentence, and the limit is 62.*edsm"):
        Grammar.learn(Sample(["a" * 5000], ["b"]), "tbl")


def test_the_history_is_recorded_and_plotted(tmp_path):
    grammar = Grammar.learn(complete_sample(anbn, 4), "itbl", restarts=2, small_restarts=0)
    for history in grammar.origin.account["history"]:
        assert history["best"] == sorted(history["best"])
        assert history["blocks"][0] > history["blocks"][-1]
    plot_history(Grammar.from_text(grammar.to_text("xml"), "xml"), tmp_path / "history.svg")
    assert "generation" in (tmp_path / "history.svg").read_text()
    with pytest.raises(MetaError, match="no history"):
        plot_history(Grammar.from_text("S -> 'a'"), tmp_path / "none.svg")
