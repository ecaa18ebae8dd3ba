import json
import random

from meta import Grammar, Sample, generate
from meta_corpora import path
from tests.benchmarks.raw_text import succeeds


def precision(grammar, oracle):
    return sum(oracle(str(sentence)) for sentence in generate(grammar, 200, distinct=True, length=(1, 40))) / 200


def test_log_lines_are_learned_without_an_oracle():
    lines = path("server.log").read_text().splitlines()
    grammar = Grammar.learn(Sample(lines[:35]))
    assert sum(grammar.accepts_many(lines[35:])) >= 14
    wrong = [lines[0].replace("-03-", "-13-"), lines[0] + " x", lines[0].replace(" ", "", 1), lines[0][11:]]
    assert not any(grammar.accepts_many(wrong))


def test_a_few_examples_generalise_by_analogy():
    seeds = ["7", "12", '"ab"', '"c"', '"de"', '"fg"', "true", "[3]", "[true,40]", '{"h":5}']
    grammar = Grammar.learn(Sample(seeds, tokens="code"))
    assert grammar.accepts('[[1,2,{"key":[false]}],"z"]')
    assert precision(grammar, succeeds(json.loads)) == 1


def test_a_tag_is_closed_by_its_own_name():
    grammar = Grammar.learn(Sample(["<a>1</a>", "<b>22</b>", "<b><a>3</a></b>", "<c/>"], tokens="code"))
    assert grammar.accepts_many(["<a><b><c/></b></a>", "<a>1</b>"]) == [True, False]


def test_long_examples_are_searched_level_by_level():
    chance = random.Random(0)

    def value(depth):
        return (
            [value(depth - 1) for _ in range(chance.randint(1, 4))]
            if depth and chance.random() < 0.7
            else chance.randrange(500)
        )

    texts = [json.dumps(value(4)) for _ in range(40)]
    grammar = Grammar.learn(Sample(texts[:20]), jobs=1)
    assert all(grammar.accepts_many(texts[20:]))
    assert precision(grammar, succeeds(json.loads)) == 1


def test_a_class_that_would_let_a_negative_in_is_given_up():
    grammar = Grammar.learn(Sample(["x=10;", "x=20;", "x=300;"], ["x=40;"], tokens="code"), jobs=1)
    assert grammar.accepts_many(["x=20;", "x=40;"]) == [True, False]
