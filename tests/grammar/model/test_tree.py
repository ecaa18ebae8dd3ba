import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from meta import InputError, Tree
from meta.grammar.model.tree import read_trees

PIECES = st.sampled_from(["(", ")", " ", "\n", "\xa0", "-", "LRB", "-RRB-", "EMPTY", "U+0020", "a", "#", "\\"])
TEXTS = st.lists(PIECES, max_size=4).map("".join)
TREES = st.recursive(TEXTS, lambda below: st.builds(Tree, TEXTS, st.lists(below, max_size=3)), max_leaves=6)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(st.builds(Tree, TEXTS, st.lists(TREES, max_size=2)))
def test_any_tree_reads_back(tree):
    assert Tree.from_text(str(tree)) == tree


def test_brackets_in_words_are_spelt_as_treebanks_do():
    assert str(Tree("S", ["(", Tree("N", ["item(s)"]), Tree("E")])) == "(S -LRB- (N item-LRB-s-RRB-) (E))"


def test_equality_tells_a_token_from_an_empty_node():
    assert Tree("S", ["a"]) != Tree("S", [Tree("a")])
    assert Tree("S", [Tree("A"), "a"]) != Tree("S", [Tree("A", ["a"])])
    assert len({Tree("S", ["a"]), Tree("S", ["a"])}) == 1


def test_spans():
    tree = Tree.from_text("(S (A x y) (E) z)")
    assert [(node.label, start, end) for node, start, end in tree.spans()] == [("A", 0, 2), ("E", 2, 2), ("S", 0, 3)]


def test_any_depth():
    tree = Tree.from_text("(S " * 20_000 + "a" + ")" * 20_000)
    assert tree.height == 20_000
    assert copy.deepcopy(tree) == tree


def test_treebank_layout():
    first, second = read_trees("*x* header\n( (S\n\t(SYM #)\n (SYM\n*)) )\n# a comment\n(S a)")
    assert (first.label, first.leaves(), second.label) == ("", ["#", "*"], "S")


@pytest.mark.parametrize(
    ("text", "message"), [("(S a)\n(S\n(A b)", "line 2: .* never closed"), ("(S a)\n\n(S a))", r"line 3: '\)'")]
)
def test_faults_name_their_line(text, message):
    with pytest.raises(InputError, match=message):
        list(read_trees(text))


def test_a_no_break_space_stays_inside_a_word():
    assert list(Tree.from_text("(NP (NUM 40\u00a0000) (N\u00a0birds))").leaves()) == ["40\u00a0000", "birds"]
