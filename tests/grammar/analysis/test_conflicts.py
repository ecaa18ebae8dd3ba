import json
from pathlib import Path

import pytest
from lxml import etree

from meta import Grammar, check, diff
from meta.grammar.analysis.conflicts import lalr1_conflicts, ll1_conflicts
from meta.grammar.analysis.tables import first_and_follow, lalr1_table
from meta.grammar.transforms.cleanup import remove_useless
from tests.grammar.analysis.brute_force import derivations, random_grammar


@pytest.mark.parametrize(
    ("rules", "is_ll1", "is_lalr1"),
    [
        ("S → aSb | ε", True, True),
        ("E → E+T | T\nT → n", False, True),
        ("S → L=R | R\nL → *R | i\nR → L", False, True),  # not SLR(1)
        ("S → aAd | bBd | aBe | bAe\nA → c\nB → c", False, False),  # LR(1)
        ("S → aX | Eb | Fc\nX → Ec | Fb\nE → A\nF → A\nA → ε", True, False),
        ("S → iS | iSeS | x", False, False),
    ],
)
def test_the_classes_of_the_textbooks_examples(rules, is_ll1, is_lalr1):
    grammar = Grammar.from_text(rules, "textbook")
    assert (not ll1_conflicts(grammar), not lalr1_conflicts(grammar)) == (is_ll1, is_lalr1)


def test_each_conflict_has_a_sentence_and_ambiguity_has_a_conflict():
    for seed in range(150):
        grammar = random_grammar(seed)
        found = ll1_conflicts(grammar), lalr1_conflicts(grammar)
        for conflict in found[0] + found[1]:
            assert grammar.accepts(conflict.sentence), seed
            assert [*conflict.sentence, "$"][conflict.position] == conflict.lookaheads[0].name, seed
        if any(grammar.parse(sentence).count > 1 for sentence in derivations(grammar, 4)):
            assert all(found), seed


def test_first_sets_agree_with_brute_force():
    for seed in range(40):
        grammar = remove_useless(random_grammar(seed))
        for name, first, _ in first_and_follow(grammar).rows if len(grammar.starts) == 1 else ():
            own = grammar.replace(starts=[s for s in grammar.nonterminals if s.name == name])
            assert set(first.split()) == {repr(s[0]) if s else "ε" for s in derivations(own, 8)}, seed


def test_the_table_of_the_dragon_book():
    grammar = Grammar.from_text("E → E+T | T\nT → T*F | F\nF → (E) | i", "textbook")
    header, rows = lalr1_table(grammar)
    cells = [cell for row in rows for cell in row[1:-1] if cell]
    assert (len(rows), sum(c[0] == "s" for c in cells), sum(c[0] == "r" for c in cells)) == (12, 13, 22)
    assert [row[header.index("$")] for row in rows].count("acc") == 1
    assert first_and_follow(grammar).rows[1] == ["T", "'(' 'i'", "'+' '*' ')' $"]


def test_check_reports_normal_forms_and_conflicts(meta):
    assert check(Grammar.from_text("S → AB | ε\nA → a\nB → b")).normal_forms == ("Chomsky",)
    assert check(Grammar.from_text("S → aS | a")).normal_forms == ("Greibach",)
    assert check(Grammar.from_text("S → SS | a | ε")).normal_forms == ()
    Path("g.txt").write_text("S → iS | iSeS | x")
    assert "shift/reduce on 'e' in state 4, as in: i i x • e x" in meta("grammar", "check", "g.txt").stdout
    record = json.loads(meta("grammar", "check", "g.txt", "--json", "--show", "ll1").stdout)
    assert (record["ll1"], record["lalr1_conflicts"][0]["sentence"]) == (False, "iixex")
    assert record["tables"]["ll1"]["rows"] == [["S", "'i' S / 'i' S 'e' S", "", "'x'", ""]]


def test_regular_grammars_are_compared_at_every_length():
    def read(pattern):
        return Grammar.from_text(pattern, "regex")

    assert diff(read("(a|b)*"), read("(a*b*)*")).equivalent
    assert diff(read("[ab]*"), Grammar.from_text("S -> 'a' S | 'b' S |")).equivalent
    assert diff(read("(ab)*a"), Grammar.from_text("S → Sba | a")).equivalent
    assert str(diff(read("a*"), read("a{0,99}|a{101,}")).sentence) == "a" * 100
    names = (Grammar.from_text(f"%class <N> '{pattern}'\nS -> <N> S |") for pattern in ("[a-z]+", "[a-z]{1,30}"))
    assert str(diff(*names).sentence) == "a" * 31


def test_the_minimal_automaton_is_drawn():
    grammar = Grammar.from_text('[<"]*<[<"]{3}', "regex")
    assert grammar.to_text("dot").count("circle]") == 16
    picture = etree.fromstring(grammar.to_text("svg"))
    assert {"<", '"', "q15"} <= {node.text for node in picture.iter("{*}text")}
