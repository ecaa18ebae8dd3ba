import random
import re

import pytest

from meta import Grammar, Sample
from meta.grammar.learning.records.values.patterns import value_pattern
from tests.benchmarks.values import KINDS, scored, validator_scores


@pytest.mark.parametrize("kind", KINDS)
def test_twenty_values_give_a_tight_pattern(kind):
    recall, caught, _ = scored(KINDS[kind], 20, kind)
    assert min(recall, caught) >= 0.95


def test_one_month_of_dates_brings_all_dates():
    grammar = Grammar.learn([f"2026-03-{day:02}" for day in range(1, 20)])
    assert grammar.accepts_many(["2031-12-31", "2031-13-01"]) == [True, False]


def test_negatives_bound_each_place_of_a_list():
    r = random.Random(0)
    good = [" ".join(r.choice(["*", str(r.randint(1, most))]) for most in (59, 23, 31)) for _ in range(30)]
    grammar = Grammar.learn(Sample(good, ["60 1 1", "1 24 1", "1 1 32", "* *"]))
    assert grammar.accepts_many(["59 23 31", "* 2 *", "61 1 1", "1 30 1", "1 1 40"]) == [
        True,
        True,
        False,
        False,
        False,
    ]


@pytest.mark.parametrize(
    ("good", "bad", "also_bad"),
    [
        (["ab-1", "cde-22", "f-333", "ghij-4"], "abcdefghi-1", "abcdefghijk-1"),
        (["a,b", "c", "d,e,f", "g,h", "i,j,k"], "a,b,c,d", "a,b,c,d,e"),
        (["17", "5", "230", "48", "9"], "0", "0"),
    ],
)
def test_negatives_bound_lengths_counts_and_numbers(good, bad, also_bad):
    assert re.fullmatch(value_pattern(good), also_bad)
    pattern = re.compile(value_pattern(good, [bad]))
    assert all(map(pattern.fullmatch, good))
    assert not pattern.fullmatch(also_bad)


@pytest.mark.parametrize("seed", range(12))
def test_any_values_are_accepted(seed):
    r = random.Random(seed)
    pieces = r.sample([*'ab7F .-/:=,"é٣²_()[]\\^|&', "00", "255", "1.5", "2026-01-02", "Jan", "1h", "x9"], 5)
    texts = list({"".join(r.choices(pieces, k=r.randint(1, 6))) for _ in range(16)})
    good, bad = texts[3:], texts[:3]
    assert all(map(re.compile(value_pattern(good, bad)).fullmatch, good))


def test_a_rare_form_among_many_values_is_kept():
    values = [f"AB-{number:05}" for number in range(3000)]
    values.insert(1234, "n/a")
    assert Grammar.learn(values).accepts_many(["n/a", "AB-99999", "AB-1"]) == [True, True, False]


def test_no_value_is_stored():
    stored = Grammar.learn([f"id={n * 37};password=sesame" for n in range(20)]).to_text("xml")
    assert "password" in stored
    assert "sesame" not in stored


def test_a_value_is_tied_to_its_option():
    assert min(validator_scores("command", 0)) >= 0.95
    lines = [f"git {tail}" for n in range(9) for tail in (f"log -n {n + 1} -v", f"push --tags --repo=r{n}x")]
    grammar = Grammar.learn(lines)
    assert grammar.accepts_many(["git log -v -n 70", "git log -n r1x", "git push -n 3"]) == [True, False, False]
    assert grammar.extract("git log -n 12 -v").fields == {"n": "12"}
