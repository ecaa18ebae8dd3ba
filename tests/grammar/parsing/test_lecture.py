"""The worked example of Raymond Mooney's lecture on statistical parsing, with the figures on its slides."""

import math

import pytest

from meta import Grammar, NonTerminal, to_cnf
from meta.grammar.parsing.cyk import cyk_cells

GRAMMAR = Grammar.from_text("""
S -> NP VP [0.8] | Aux NP VP [0.1] | VP [0.1]
NP -> Pronoun [0.2] | Proper-Noun [0.2] | Det Nominal [0.6]
Nominal -> Noun [0.3] | Nominal Noun [0.2] | Nominal PP [0.5]
VP -> Verb [0.2] | Verb NP [0.5] | VP PP [0.3]
PP -> Prep NP [1.0]
Det -> 'the' [0.6] | 'a' [0.2] | 'that' [0.1] | 'this' [0.1]
Noun -> 'book' [0.1] | 'flight' [0.5] | 'meal' [0.2] | 'money' [0.2]
Verb -> 'book' [0.5] | 'include' [0.2] | 'prefer' [0.3]
Pronoun -> 'I' [0.5] | 'he' [0.1] | 'she' [0.1] | 'me' [0.3]
Proper-Noun -> 'Houston' [0.8] | 'NWA' [0.2]
Aux -> 'does' [1.0]
Prep -> 'from' [0.25] | 'to' [0.25] | 'on' [0.1] | 'near' [0.2] | 'through' [0.2]
""")
SENTENCE = "book the flight through Houston"
FIRST = math.prod([0.1, 0.5, 0.5, 0.6, 0.6, 0.5, 0.3, 1.0, 0.2, 0.2, 0.5, 0.8])
SECOND = math.prod([0.1, 0.3, 0.5, 0.6, 0.5, 0.6, 0.3, 1.0, 0.5, 0.2, 0.2, 0.8])


@pytest.mark.parametrize("parser", ["auto", "cyk", "earley", "top-down", "bottom-up", "search"])
@pytest.mark.parametrize("grammar", [GRAMMAR, to_cnf(GRAMMAR)], ids=["as given", "normal form"])
def test_both_derivations_and_their_sum(grammar, parser):
    parse = grammar.parse(SENTENCE, parser)
    assert parse.count == 2
    assert math.exp(parse.best_log_probability) == pytest.approx(0.0000216, rel=1e-9)
    assert [math.exp(score) for _, score in parse.best(5)] == pytest.approx([FIRST, SECOND], rel=1e-9)
    assert math.exp(parse.log_probability) == pytest.approx(FIRST + SECOND, rel=1e-9)


def test_the_best_tree_attaches_the_phrase_to_the_flight():
    assert str(GRAMMAR.parse(SENTENCE).tree) == (
        "(S (VP (Verb book) (NP (Det the) (Nominal (Nominal (Noun flight))"
        " (PP (Prep through) (NP (Proper-Noun Houston)))))))"
    )


@pytest.mark.parametrize(
    ("symbol", "words", "probability"),
    [
        ("S", "book", 0.01),
        ("VP", "book", 0.1),
        ("Nominal", "book", 0.03),
        ("NP", "the flight", 0.054),
        ("VP", "book the flight", 0.0135),
        ("S", "book the flight", 0.05 * 0.5 * 0.054),
        ("PP", "through Houston", 0.032),
        ("Nominal", "flight through Houston", 0.0024),
        ("NP", "the flight through Houston", 0.6 * 0.6 * 0.0024),
    ],
)
def test_cells_of_the_probabilistic_table(symbol, words, probability):
    parse = GRAMMAR.replace(starts=NonTerminal(symbol)).parse(words)
    assert math.exp(parse.best_log_probability) == pytest.approx(probability, rel=1e-9)


def test_symbols_of_the_table():
    cells = {span: {symbol.name for symbol in symbols} for span, symbols in cyk_cells(GRAMMAR, SENTENCE).items()}
    assert cells[0, 1] == {"S", "VP", "Verb", "Nominal", "Noun"}
    assert cells[0, 3] == cells[0, 5] == {"S", "VP"}
    assert set(cells) == {(n, n + 1) for n in range(5)} | {(1, 3), (0, 3), (3, 5), (2, 5), (1, 5), (0, 5)}
