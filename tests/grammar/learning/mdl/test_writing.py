"""The traits of drafts, against counts made by reading them; and edits that mend a known fault."""

import random

import numpy as np
import pytest

from meta import Grammar, generate
from meta.grammar.learning.mdl import moves, writing
from meta.grammar.learning.mdl.agreement import split_in_two
from meta.grammar.learning.mdl.alphabet import Alphabet
from meta.grammar.learning.mdl.descent import Care, Descent
from meta.grammar.learning.mdl.draft import Draft, pack
from meta.grammar.learning.mdl.examples import Examples
from meta.grammar.model.run import Deadline


def draft_of(text, alphabet):
    """Symbols are separated by spaces and rules by full stops; heads are capitals, and the first is the start."""
    rules = [rule.split() for rule in text.split(".")]
    start = len(alphabet.terminals) + 1
    codes = {terminal.name: code for terminal, code in alphabet.codes.items()}
    codes |= {head: chr(start + at) for at, head in enumerate(dict.fromkeys(rule[0] for rule in rules))}
    return Draft.of(chr(start), {"".join(map(codes.get, rule)): 100 for rule in rules})


def lesson(text, count=150):
    """The draft, examples of its language, and their alphabet."""
    rules = [[word if word.isupper() else repr(word) for word in rule.split()] for rule in text.split(".")]
    grammar = Grammar.from_text("\n".join(f"{head} -> {' '.join(body)}" for head, *body in rules))
    alphabet = Alphabet(grammar.terminals)
    codes = {terminal.name: code for terminal, code in alphabet.codes.items()}
    sentences = alphabet.encode(generate(grammar, count, length=(1, 12), by="variety", distinct=True), codes)
    return draft_of(text, alphabet), Examples.of([t.name for t in alphabet.terminals], sentences, []), alphabet


def traits(draft, examples):
    return writing.traits(draft.text, draft.counts, examples.depths, examples.marks)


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
def test_traits_are_counted(text, expected):
    found = traits(*lesson(text)[:2])
    assert {name: found[getattr(writing, name)] for name in expected} == expected


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_rules_and_barred_rules_change_nothing(seed):
    draft, examples, _ = lesson("S V . S [ L ] . S [ ] . S - S . S S ! . L S . L L , S . V x . V y . V f ( V )")
    chance = random.Random(seed)
    barred = {draft.start + "".join(chance.choices(draft.rules[3] + draft.rules[5], k=3)): 0 for _ in range(3)}
    rules = list((barred | dict(draft.items())).items())
    chance.shuffle(rules)
    assert traits(Draft.of(draft.start, dict(rules)), examples) == pytest.approx(traits(draft, examples))


def test_a_suffix_is_moved_to_the_phrase_that_it_belongs_to():
    truth, examples, alphabet = lesson("S do V . S stop . S not S . V x . V y . V z . V ( V ) . V V ^")
    wide = draft_of("S do V . S stop . S not S . V x . V y . V z . V ( V ) . S S ^", alphabet)
    assert truth.rules[-1] in [rule for _, rule in moves.relocations(wide)]
    wide = wide.recounted(wide.derive(examples.positive_text))
    found = Descent(wide, examples, None, Care(25, thorough=True, wary=True), random.Random(0), Deadline()).run()
    stop = truth.rules[1][1:]
    assert found.derive(pack([stop, stop + truth.rules[-1][-1]])).rejected == [1]


def test_splitting_every_symbol_finds_agreement():
    words = "S A a . S B b . A x . A big A . A old A . B y . B big B . B old B"
    truth, examples, alphabet = lesson(words)
    wide = draft_of("S N V . N x . N y . N big N . N old N . V a . V b", alphabet)
    split = split_in_two(wide.recounted(wide.derive(examples.positive_text)), examples, random.Random(0))
    drawn = wide.draw(wide.frequencies, examples.lengths, np.random.default_rng(0))
    assert split.derive(drawn).rejected == truth.derive(drawn).rejected != []
