import itertools
import math
import pickle
import random

import pytest

from meta import (
    Grammar,
    MetaError,
    NonTerminal,
    Parse,
    ParseStrategy,
    ProductionRule,
    SearchStrategy,
    Terminal,
    TokenClass,
    UndecidedError,
)
from meta.grammar.model.parser import parsers
from meta.grammar.parsing import regular
from meta.grammar.parsing.binary import BinaryGrammar
from meta.grammar.parsing.earley import Sets
from tests.grammar.parsing.brute_force import language, random_grammar, sentences

EXPRESSION = Grammar.from_text("E -> E '+' T | T\nT -> T '*' F | F\nF -> '(' E ')' | 'a'")
PAIRS = Grammar.from_text("S -> S S | 'a'")
THREE_RUNS = Grammar.from_text("S -> 'x' Y S 'z' | 'x' 'y' 'z'\nY 'x' -> 'x' Y\nY 'y' -> 'y' 'y'")


@pytest.mark.parametrize("parser", ["cyk", "earley"])
@pytest.mark.parametrize("length", [30, 31, 32, 37, 150])
def test_counts_past_floats_are_catalan_numbers(parser, length):
    assert PAIRS.parse("a " * length, parser).count == math.comb(2 * length - 2, length - 1) // length


def test_a_count_past_the_range_of_floats_is_not_taken_for_endless():
    grammar = Grammar.from_text("S -> A S |\nA -> 'a' | B | C\nB -> 'a'\nC -> 'a'")
    assert grammar.parse("a " * 700).count == 3**700


def test_probabilities_do_not_underflow():
    parse = Grammar.from_text("S -> S S [0.000001] | 'a' [0.999999]").parse("a " * 70)
    best = 69 * math.log(1e-6) + 70 * math.log(0.999999)
    assert parse.best_log_probability == pytest.approx(best)
    assert parse.log_probability == pytest.approx(best + math.log(parse.count))


def test_the_empty_sentence_of_a_critical_grammar_is_certain():
    assert Grammar.from_text("S -> S S [0.5] | [0.5]").parse("").log_probability == pytest.approx(0, abs=1e-7)


def test_a_certain_cycle_and_an_impossible_rule_still_give_a_tree():
    parse = Grammar.from_text("S -> T [1.0] | 'a' [0.0]\nT -> S [1.0]").parse("a")
    assert list(map(str, itertools.islice(parse.trees(), 2))) == ["(S a)", "(S (T (S a)))"]
    assert parse.best_log_probability == parse.log_probability == -math.inf


@pytest.mark.parametrize(
    "text",
    [
        "S -> A S | A\nA -> 'a'",
        "S -> A T\nT -> S |\nA -> 'a'",
        "S -> A S Gap Gap | A\nGap ->\nA -> 'a'",
        "S -> S A | A\nA -> 'a'",
    ],
)
def test_recursion_takes_linear_work_and_no_call_stack(text):
    grammar, length = Grammar.from_text(text), 5000
    binary = grammar.derived(BinaryGrammar)
    assert Sets(binary, binary.lexicon.kinds("a" * length), most_work=30 * length).accepted
    parse = grammar.parse("a " * length)
    assert parse.count == 1
    assert parse.tree.height > length
    assert list(parse.trees()) == [pickle.loads(pickle.dumps(parse.tree))]


def test_a_long_ambiguous_sentence():
    assert PAIRS.accepts("a " * 1000)
    assert not PAIRS.accepts("a " * 500 + "b")
    assert PAIRS.parse("a " * 450, "earley").tree.leaves() == ["a"] * 450


def test_cyk_refuses_what_is_past_its_limit():
    text = "a + " * 5000 + "a"
    assert EXPRESSION.accepts_many([text, "a +", text + " +"]) == [True, False, False]
    with pytest.raises(MetaError, match=r"10,001 tokens is too long.*earley"):
        EXPRESSION.accepts(text, "cyk")


@pytest.mark.parametrize("jobs", [1, 3])
def test_batches_of_texts_agree_with_brute_force(jobs):
    for seed in range(40):
        grammar, rng = random_grammar(seed, classes=seed % 4 == 0), random.Random(seed)
        known, given = language(grammar, 6), rng.choices(sentences(6), k=9000 if seed < 4 else 200)
        texts = [rng.choice(" \t\n\xa0").join(tokens) + rng.choice(["", " "]) for tokens in given]
        assert grammar.accepts_many(texts, "cyk", jobs) == [tuple(tokens) in known for tokens in given], grammar


@pytest.mark.parametrize("odd", ["e\u0301 \u2003 éé", "é\0 é", "é é é", "éé", "ééé", "\ud800", "é " * 50 + "éé " * 50])
def test_a_batch_reads_odd_text_as_a_single_call_does(odd):
    grammar = Grammar.from_text("S -> 'é' S 'éé' | 'é é' |")
    assert grammar.accepts_many([odd, "", ["é é"]] * 40) == [grammar.accepts(odd), True, True] * 40
    assert grammar.accepts_many([odd, ""] * 40) == [grammar.accepts(odd), True] * 40


@pytest.mark.parametrize("parser", parsers.names())
def test_a_token_may_match_several_terminals(parser):
    start, name = NonTerminal("S"), TokenClass("name", r"[a-z]+")
    grammar = Grammar([ProductionRule(start, [Terminal("let"), name, start]), ProductionRule(start, [name])])
    assert grammar.accepts_many(["let let let", "let x y", "let 1 y", "let x"], parser) == [True, True, False, False]
    assert str(grammar.parse("let let x", parser).tree) == "(S let let (S x))"


def test_the_automaton_forgets_states_without_going_wrong(monkeypatch):
    monkeypatch.setattr(regular, "_MAX_MOVES", 5)
    grammar = Grammar.from_text("S -> 'a' S | 'b' S | 'a' A\nA -> 'a' B | 'b' B\nB -> 'a' | 'b'")
    assert grammar.accepts_many(sentences(6), "automaton") == [s[-3:-2] == ["a"] for s in sentences(6)]


@pytest.mark.parametrize(
    ("sentence", "message"),
    [
        ("a + * a", "token 3, '*', does not fit; expected '(' or 'a'"),
        ("a a", "token 2, 'a', does not fit; expected '+', '*' or the end"),
        ("( b", "token 2, 'b', is unknown; expected '(' or 'a'"),
        ("( a", "it ends after token 2; expected '+', '*' or ')'"),
        ("", "it is empty; expected '(' or 'a'"),
    ],
)
def test_rejections(sentence, message):
    parse = EXPRESSION.parse(sentence)
    assert str(parse.rejection) == message
    assert (parse.tree, list(parse.trees()), parse.count) == (None, [], 0)


def test_a_parser_that_cannot_serve_names_those_that_can():
    with pytest.raises(MetaError, match=r"not context-free. Use: auto, search"):
        THREE_RUNS.accepts("x y z", "earley")
    with pytest.raises(MetaError, match="no probabilities"):
        _ = EXPRESSION.parse("a").log_probability


def test_search_decides_a_context_sensitive_language():
    for tokens in itertools.chain.from_iterable(itertools.product("xyz", repeat=n) for n in range(7)):
        assert THREE_RUNS.accepts(tokens) == ("".join(tokens) in ("xyz", "xxyyzz"))
    assert THREE_RUNS.accepts(["x"] * 9 + ["y"] * 9 + ["z"] * 9)
    assert str(THREE_RUNS.parse("x w z").rejection) == "token 2, 'w', is unknown"
    assert THREE_RUNS.parse("x z").rejection.position is None
    forms = [step.state.replace("'", "") for step in THREE_RUNS.parse("x x y y z z").trace()]
    assert forms == ["S", "x Y S z", "x Y x y z z", "x x Y y z z", "x x y y z z"]


def test_search_through_rules_that_shorten():
    doubling = Grammar.from_text(
        "S -> L 'a' R\nL -> L D |\nD 'a' -> 'a' 'a' D\nD R -> R\nR ->",
    )
    assert all(doubling.accepts("a " * length) for length in (1, 2, 4, 8))
    with pytest.raises(UndecidedError, match="bound of 2,000"):
        doubling.accepts("a a a", SearchStrategy(max_forms=2000))


def test_traces():
    grammar = Grammar.from_text("S -> 'a' 'b' | 'a' 'c'")
    assert [tuple(step) for step in grammar.parse("a c", "top-down").trace()] == [
        ("start", "S", 0),
        ("expand S -> 'a' 'b'", "'a' 'b'", 0),
        ("match 'a'", "'b'", 1),
        ("go back", "S", 0),
        ("expand S -> 'a' 'c'", "'a' 'c'", 0),
        ("match 'a'", "'c'", 1),
        ("match 'c'", "", 2),
        ("accept", "", 2),
    ]
    actions = [step.action for step in grammar.parse("a c", "bottom-up").trace()]
    assert actions == ["start", "shift 'a'", "shift 'c'", "reduce S -> 'a' 'c'", "accept"]
    with pytest.raises(UndecidedError):
        PAIRS.accepts("a " * 30 + "b", parsers.get("bottom-up", max_steps=100))


def test_an_outsider_need_only_give_the_verdict():
    class Odd(Parse):
        accepted = property(lambda self: len(self.sentence) % 2 == 1)

    class Counting(ParseStrategy):
        def parse(self, grammar, sentence):
            return Odd(grammar, sentence)

    grammar = Grammar.from_text("S -> S S S | 'a'")
    assert grammar.accepts_many(["a", "a a"], Counting()) == [True, False]
    assert grammar.parse("a a a a a", Counting()).count == 3
    assert grammar.parse("a a", Counting()).rejection.position == 2
