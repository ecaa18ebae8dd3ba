import random

import nltk
import pytest

from meta import Grammar, MetaError, Tree, score_trees, train_on_trees
from meta.grammar.model.tree import read_trees
from meta.grammar.parsing.brackets import BracketScore, compare_trees
from meta.grammar.parsing.treebank import cleaned

TREEBANK = """
(S (NP (D the) (A old) (A grey) (N cat)) (VP (V chased) (NP (D a) (N mouse))))
(S (NP (N cats)) (VP (V slept)))
(S (NP (D the) (N mouse)) (VP (V jumped) (PP (P over) (NP (D the) (A old) (N cat)))))
"""
TREES = list(read_trees(TREEBANK))


def test_plain_training_is_nltks():
    productions = [p for tree in TREES for p in nltk.Tree.fromstring(str(tree)).productions()]
    expected = {
        (str(p.lhs()), *map(str, p.rhs())): p.prob()
        for p in nltk.induce_pcfg(productions[0].lhs(), productions).productions()
    }
    rules = train_on_trees(TREES, plain=True).rules
    assert {tuple(s.name for s in rule.head + rule.tail): rule.probability for rule in rules} == pytest.approx(expected)


@pytest.mark.parametrize("extension", ["xml", "cfg"])
@pytest.mark.parametrize("settings", [{}, {"parents": 2}, {"siblings": 0}, {"siblings": 3, "smoothing": 0}])
def test_annotations_never_show_in_trees(settings, extension, tmp_path):
    train_on_trees(TREES, **settings).save(tmp_path / f"g.{extension}")
    grammar = Grammar.load(tmp_path / f"g.{extension}")
    assert [grammar.parse(tree.leaves()).tree for tree in TREES] == TREES


def test_any_parsers_trees_can_be_trained_on():
    trees = list(read_trees("(S a (S a (S) b) b) (T -LRB- x y -RRB-)"))
    assert [train_on_trees(trees, plain=True).parse(tree.leaves()).tree for tree in trees] == trees


def test_unknown_words_are_tagged_by_their_ending():
    stems = ["".join(random.Random(n).choices("bcfhklm", k=5)) for n in range(40)]
    trees = [
        Tree("S", [Tree("N" if n % 2 else "V", [stem + ("tion" if n % 2 else "ize")])]) for n, stem in enumerate(stems)
    ]
    grammar = train_on_trees(trees)
    assert [str(grammar.parse(word).tree) for word in ("zzztion", "zzzize")] == ["(S (N zzztion))", "(S (V zzzize))"]
    assert all(grammar.accepts_many(["12", "Ω", "--", "x", "A-b"]))
    assert not train_on_trees(trees, smoothing=0).accepts("zzzize")


def test_splitting_finds_what_decides_an_attachment():
    """Which phrase a PP belongs to depends on its preposition, which a plain grammar cannot see."""
    high = "(VP (VP (V saw) (NP (N it))) (PP (P with) (NP (N that))))"
    low = "(VP (V saw) (NP (NP (N it)) (PP (P of) (NP (N that)))))"
    trees = list(read_trees(f"(ROOT {high}) (ROOT {low})"))
    assert score_trees(train_on_trees(trees * 200, splits=0), trees).exact == 1
    assert score_trees(train_on_trees(trees * 200), trees).exact == 2
    assert train_on_trees(trees * 200, seed=1) == train_on_trees(trees * 200, seed=1)


def test_the_tree_of_a_split_grammar_has_the_likeliest_brackets():
    """The best derivation branches to the left, but those to the right weigh more together."""
    grammar = Grammar.from_text("""
        S -> L T [0.4] | T R//0 [0.3] | T R//1 [0.3]
        L -> T T [1.0]
        R//0 -> V [1.0]
        R//1 -> V [1.0]
        V -> T T [1.0]
        T -> 'a' [1.0]
    """)
    parse = grammar.parse("a a a")
    assert str(next(parse.trees())) == "(S (L (T a) (T a)) (T a))"
    assert str(parse.tree) == "(S (T a) (R (V (T a) (T a))))"


def test_traces_and_function_tags_go():
    tree = Tree.from_text("( (S-TPC=2 (NP-SBJ-1 (-NONE- *)) (-LRB- -LRB-) (Proper-Noun x)) )")
    assert str(cleaned(tree)) == "(ROOT (S (-LRB- -LRB-) (Proper-Noun x)))"


def test_brackets_are_scored_as_evalb_does():
    gold = Tree.from_text("(ROOT (S (NP (NP (N a))) (VP (V b) (PRT (R c)) (NP (N d))) (. .)))")
    found = Tree.from_text("(ROOT (S (NP (X a)) (VP (V b) (ADVP (R c)) (PP (N d) (. .)))))")
    score = compare_trees(found, gold)
    assert score == BracketScore(sentences=1, matched=4, predicted=5, gold=6)
    assert (score.precision, score.recall, score.f1) == pytest.approx((4 / 5, 4 / 6, 8 / 11))
    assert compare_trees(None, gold) == BracketScore(sentences=1, unparsed=1, gold=6)


def test_bad_use():
    with pytest.raises(MetaError, match="no words"):
        train_on_trees([Tree("S")])
    with pytest.raises(MetaError, match="plain training has no splits"):
        train_on_trees(TREES, plain=True, splits=2)
