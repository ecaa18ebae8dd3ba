import math
import random

import pytest
from lark import Lark

from meta import Grammar, Sample, near_misses
from meta.grammar.learning.raw.records import learn_records
from meta.grammar.learning.scoring.grammars import description_length
from meta.grammar.model.run import Deadline
from tests.benchmarks.raw_text import succeeds
from tests.benchmarks.records import KINDS, name, scored


@pytest.mark.parametrize("kind", ["path", "date", "mac"])
def test_fifty_lines_give_a_validator_that_lark_can_run(kind):
    grammar, precision, recall = scored(kind, seed=0)
    assert min(precision, recall) >= 0.9
    chance = random.Random(1)
    texts = [*(KINDS[kind][0](chance) for _ in range(8)), *map(str, near_misses(grammar, 8))]
    assert grammar.accepts_many(texts) == list(map(succeeds(Lark(grammar.to_text("lark")).parse), texts))


def test_a_rare_kind_of_line_in_a_large_sample_is_kept():
    chance = random.Random(0)
    lines = [f"{chance.randrange(10**6)} open id={name(chance)}" for _ in range(1000)]
    lines.insert(333, "17 close all")
    grammar = Grammar.learn(Sample(lines))
    assert grammar.accepts_many(["5 close all", "5 open id=x", "5 open id="]) == [True, True, False]


def test_free_text_may_end_a_line():
    chance = random.Random(0)
    lines = [f"job={at}: " + " ".join(name(chance) for _ in range(chance.randint(1, 8))) for at in range(40)]
    assert Grammar.learn(Sample(lines)).accepts_many(["job=1: It's 100% (new)!", "job=x: a b"]) == [True, False]


def test_a_grammar_is_measured_by_its_size_and_its_fit():
    sentences = Sample([f"{key} = {value}" for key, value in ("a1", "b2") for _ in range(50)], tokens="words").positive
    tied, loose, wrong = map(
        Grammar.from_text, ["S -> a = 1 | b = 2", "S -> K = V\nK -> a | b\nV -> 1 | 2", "S -> a = 1"]
    )
    bits = [description_length(grammar, sentences) for grammar in (tied, loose, wrong)]
    assert bits == [4 * 8 + 100, 4 * 12 + 200, math.inf]


def test_lines_that_nest_are_left_to_other_methods():
    lines = [f"f{at}(x, {'g(y)' if at % 3 else at}) + 1" for at in range(30)]
    assert learn_records(Sample(lines, tokens="code"), Deadline()) is None


def test_any_lines_give_a_grammar_that_accepts_them():
    pieces = [*'ab7 .-/:="é٣\t_', "  ", "00", "1.5", "-2", "2026-01-02", "Jan", "x9", "\\", "1e-5", "²"]
    for seed in range(8):
        chance = random.Random(seed)
        some = chance.sample(pieces, 6)
        sample = Sample(["".join(chance.choices(some, k=chance.randint(0, 7))) for _ in range(30)], tokens="code")
        survey = learn_records(sample, Deadline())
        assert survey and all(survey.grammar.accepts_many(sample.positive)), seed
