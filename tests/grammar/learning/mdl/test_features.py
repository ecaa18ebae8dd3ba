"""The features of hypotheses, against counts made by reading them; and edits that mend a known fault."""

import random

import numpy as np
import pytest

from meta import Grammar, generate
from meta.grammar.learning.hypotheses.alphabet import Alphabet
from meta.grammar.learning.hypotheses.hypothesis import Hypothesis, pack
from meta.grammar.learning.mdl.agreement import split_in_two
from meta.grammar.learning.mdl.descent import Descent, DescentSettings
from meta.grammar.learning.scoring import features
from meta.grammar.learning.scoring.length import feature_counts
from meta.grammar.learning.scoring.training import TrainingSet
from meta.grammar.model.run import Deadline


def hypothesis_of(text, alphabet):
    """Symbols are separated by spaces and rules by full stops; heads are capitals, and the first is the start."""
    rules = [rule.split() for rule in text.split(".")]
    start = len(alphabet.terminals) + 1
    codes = {terminal.name: code for terminal, code in alphabet.codes.items()}
    codes |= {head: chr(start + at) for at, head in enumerate(dict.fromkeys(rule[0] for rule in rules))}
    return Hypothesis.of(chr(start), {"".join(map(codes.get, rule)): 100 for rule in rules})


def problem(text, count=150):
    """The hypothesis, examples of its language, and their alphabet."""
    rules = [[word if word.isupper() else repr(word) for word in rule.split()] for rule in text.split(".")]
    grammar = Grammar.from_text("\n".join(f"{head} -> {' '.join(body)}" for head, *body in rules))
    alphabet = Alphabet(grammar.terminals)
    codes = {terminal.name: code for terminal, code in alphabet.codes.items()}
    sentences = alphabet.encode(generate(grammar, count, length=(1, 12), by="variety", distinct=True), codes)
    return hypothesis_of(text, alphabet), TrainingSet.of([t.name for t in alphabet.terminals], sentences, []), alphabet


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S x . S S , x", {"LIST": 1, "PHRASE": 0, "JOIN": 0, "MENTION": 2, "STRAY_SEPARATOR": 0}),
        ("S x y . S x y S", {"LIST": 1, "MENTION": 2}),
        ("S x . S S + S", {"CHAIN": 1, "LIST": 0}),
        ("S x . S ( S ) . S S , S", {"JOIN": 1, "STRAY_SEPARATOR": 1, "BRACKET": 2}),
        ("S a b . S a b c . S d a b . S d a b c", {"RULE": 1, "OPTION": 2, "COMBINATION": 1, "MENTION": 4}),
        ("S a b . S a b b", {"COUNTED": 1, "OPTION": 0}),
        ("S a b . S a b , a b", {"COUNTED": 1, "STRAY_SEPARATOR": 1}),
        ("S ( A . A x ) . A S )", {"UNBALANCED": 3}),
        ("S A x . A y . A S z", {"HIDDEN_SUFFIX": 2, "DANGLING": 1, "SUFFIX": 0}),
        ("S x . S y . S S !", {"SUFFIX": 1, "MEMBER": 2}),
        ("S A . S ( A ) . S - S . A x . A y", {"UNIT": 1, "CLASS": 1, "INNER_USE": 0, "LEVEL": 0}),
        ("S [ B ] . S < A > . B A . B - B . A x . A y z", {"INNER_USE": 1, "LEVEL": 1}),
    ],
)
def test_features_are_counted(text, expected):
    found = feature_counts(*problem(text)[:2])
    assert {name: found[getattr(features, name)] for name in expected} == expected


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_rules_and_barred_rules_change_nothing(seed):
    hypothesis, examples, _ = problem("S V . S [ L ] . S [ ] . S - S . S S ! . L S . L L , S . V x . V y . V f ( V )")
    rng = random.Random(seed)
    barred = {
        hypothesis.start + "".join(rng.choices(hypothesis.rules[3] + hypothesis.rules[5], k=3)): 0 for _ in range(3)
    }
    rules = list((barred | dict(hypothesis.items())).items())
    rng.shuffle(rules)
    assert feature_counts(Hypothesis.of(hypothesis.start, dict(rules)), examples) == pytest.approx(
        feature_counts(hypothesis, examples)
    )


def test_a_suffix_is_moved_to_the_phrase_that_it_belongs_to():
    truth, examples, alphabet = problem("S do V . S stop . S not S . V x . V y . V z . V ( V ) . V V ^")
    wide = hypothesis_of("S do V . S stop . S not S . V x . V y . V z . V ( V ) . S S ^", alphabet)
    wide = wide.recounted(wide.derive(examples.positive_text))
    found = Descent(
        wide, examples, None, DescentSettings(thorough=True, final=True), random.Random(0), Deadline()
    ).run()
    stop = truth.rules[1][1:]
    assert found.derive(pack([stop, stop + truth.rules[-1][-1]])).rejected == [1]


def test_splitting_every_symbol_finds_agreement():
    words = "S A a . S B b . A x . A big A . A old A . B y . B big B . B old B"
    truth, examples, alphabet = problem(words)
    wide = hypothesis_of("S N V . N x . N y . N big N . N old N . V a . V b", alphabet)
    split = split_in_two(wide.recounted(wide.derive(examples.positive_text)), examples, random.Random(0))
    drawn = wide.draw(wide.frequencies, examples.lengths, np.random.default_rng(0))
    assert split.derive(drawn).rejected == truth.derive(drawn).rejected != []
