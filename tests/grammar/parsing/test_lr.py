import pickle

import pytest

from meta import Grammar, Tree
from meta.grammar.parsing.traits import LONG
from tests.grammar.analysis.brute_force import random_grammar, strings

JSON = r"""
start: value
?value: "[" [value ("," value)*] "]" | "{" [pair ("," pair)*] "}" | ESCAPED_STRING | SIGNED_NUMBER | "null"
pair: ESCAPED_STRING ":" value
%import common (ESCAPED_STRING, SIGNED_NUMBER, WS)
%ignore WS
"""


def test_answers_are_those_of_the_chart():
    for seed in range(40):
        grammar = random_grammar(seed)
        for sentence in strings("ab", 3):
            ours, theirs = grammar.parse(sentence, "lr"), grammar.parse(sentence, "earley")
            assert (ours.accepted, ours.tree, ours.rejection) == (theirs.accepted, theirs.tree, theirs.rejection), seed


@pytest.mark.parametrize("guard", ["", "(?!xy)"])
def test_a_tree_and_a_rejection_by_automaton_or_in_python(guard, either_way):
    grammar = Grammar.from_text(JSON.replace('"null"', f"/null{guard}/"), "lark")
    tree = grammar.parse(r'{"a\"": [1, null]} ').tree
    assert tree == Tree.from_text(r'(start (value { (pair "a\"" : (value [ (value 1) , (value null) ])) }))')
    assert pickle.loads(pickle.dumps(tree)) == tree
    rejection = grammar.parse("[1,\n 2 3]").rejection
    assert (rejection.position, rejection.found, rejection.line, rejection.column) == (4, "3", 2, 4)
    assert {terminal.name for terminal in rejection.expected} == {",", "]"}


def test_long_and_deep_texts():
    grammar, depth = Grammar.from_text(JSON, "lark"), 30_000
    tree = grammar.parse("[" * depth + '"( )", 1' + "]" * depth).tree
    assert tree.height == depth + 2 and str(tree) == Tree.__str__(tree)
    assert grammar.parse("[" + "1," * depth + "]").rejection.offset == 2 * depth + 1
    plain = Grammar.from_text("S -> '(' S ')' S |")
    assert plain.accepts_many(["( ) " * LONG, "( )", "( ) " * LONG + ")"]) == [True, True, False]


def test_backtracking_gives_way_to_a_chart():
    for format, text in (
        ("lark", 'start: start start | start "+" start | start start start | "a"'),
        ("g4", "grammar G; s : s s | s '+' s | s s s | 'a' ;"),
    ):
        grammar = Grammar.from_text(text, format)
        assert grammar.accepts_many(["aa+" * 20 + "a", "aa+" * 20]) == [True, False]
        assert grammar.parse("aa+" * 20 + "+").rejection.offset == 60
