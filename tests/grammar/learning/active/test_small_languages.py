import json
import re

import pytest
from lark import Lark

from meta import Grammar, Sample, generate, near_misses
from tests.benchmarks.raw_text import SEEDS, succeeds

COMMANDS = r"""
start: command+
command: "set" NAME "=" test ";" | "when" test "{" command* "}"
test: sum ("<" sum)?
sum: atom (("+" | "*") atom)*
atom: NAME | /[0-9]+/ | "(" test ")"
NAME: /[a-z]+[0-9]\b/
%ignore " "
"""
is_command = succeeds(Lark(COMMANDS, parser="lalr").parse)
COMMAND_SEEDS = ["set a1=2;", "when b2<7 {set cd3=(b2+10)*4;}", "set x1 = y2; set z9 = 1<2;", "when 1 {}"]


def precision(grammar, oracle):
    return sum(oracle(str(sentence)) for sentence in generate(grammar, 200, distinct=True, length=(1, 40))) / 200


@pytest.fixture(scope="module")
def commands():
    return Grammar.learn(Sample(COMMAND_SEEDS), oracle=is_command)


def test_an_oracle_gives_the_language(commands):
    target = Grammar.from_text(COMMANDS, "lark")
    assert all(commands.accepts_many(map(str, generate(target, 200, length=(1, 40)))))
    assert precision(commands, is_command) == 1
    assert not any(commands.accepts_many(["set a1=1<2<3;", "set a1=1<2+3<4;", "set a=1;", "seta1=1;"]))


def test_the_grammar_survives_saving_and_export(commands, tmp_path):
    commands.save(tmp_path / "g.xml")
    assert Grammar.load(tmp_path / "g.xml") == commands
    texts = list(map(str, [*generate(commands, 30), *near_misses(commands, 60)]))
    verdicts = commands.accepts_many(texts)
    assert verdicts == list(map(succeeds(Lark(commands.to_text("lark")).parse), texts))
    assert verdicts == Grammar.from_text(commands.to_text("lark"), "lark").accepts_many(texts)
    assert "[0-9]" in commands.to_text("gbnf")


def test_calls_are_counted_and_only_spot_checks_are_repeated(commands):
    asked = []
    again = Grammar.learn(Sample(COMMAND_SEEDS), oracle=lambda text: asked.append(text) or is_command(text))
    assert again == commands
    assert len(asked) == again.origin.account["oracle calls"]
    assert len(set(asked)) > 0.95 * len(asked)


def test_json_is_learned_from_its_reader():
    oracle = succeeds(json.loads)
    grammar = Grammar.learn(Sample(SEEDS["json.loads"]), oracle=oracle)
    value = {"é\t": [1e-30, -0.0, None, {"": [[], "\\"]}], "n": 10**20}
    assert all(grammar.accepts_many([json.dumps(value), json.dumps(value, indent="\t", ensure_ascii=False)]))
    assert not any(grammar.accepts_many(["01", "- 1", "1.", '"\\q"', "[1,]", "{1: 2}"]))
    assert precision(grammar, oracle) == 1


@pytest.mark.parametrize("gap", ["", " "])
def test_an_oracle_works_with_characters_and_words(gap):
    def spelt(a, b):
        return gap.join("a" * a + "b" * b)

    valid = {spelt(n, n) for n in range(1, 300)}
    grammar = Grammar.learn(Sample([spelt(3, 3)]), oracle=valid.__contains__)
    pairs = [(a, b) for a in range(7) for b in range(7)]
    assert grammar.accepts_many([spelt(*pair) for pair in pairs]) == [a == b > 0 for a, b in pairs]


def test_a_number_gets_its_range():
    def is_valid(text):
        return bool(match := re.fullmatch(r"port=([1-9][0-9]*)", text)) and int(match[1]) <= 65535

    grammar = Grammar.learn(Sample(["port=80"], tokens="code"), oracle=is_valid)
    assert grammar.accepts_many([f"port={n}" for n in (0, 1, 65535, 65536)]) == [False, True, True, False]


def test_a_spent_budget_keeps_the_best_so_far():
    grammar = Grammar.learn(Sample(COMMAND_SEEDS), oracle=is_command, oracle_budget=400)
    assert grammar.origin.account["oracle calls"] <= 400
    assert "budget of 400" in " ".join(grammar.origin.account["notes"])
    assert all(grammar.accepts_many([*COMMAND_SEEDS, "set new7=123;"]))


def test_addresses_are_learned_as_an_automaton():
    oracle = re.compile(r"(ssh|git)://[a-z-]+(\.[a-z-]+)*(:[0-9]+)?(/[\w./-]*)?", re.ASCII).fullmatch
    grammar = Grammar.learn(Sample(["ssh://example.org:22", "git://host/a/b.git"]), oracle=oracle)
    texts = ["ssh://a-b.c.d:8080/_/X..y/", "git://-", "ssh://a..b", "git://a:/", "ftp://a", "ssh://A"]
    assert grammar.accepts_many(texts) == [True, True, False, False, False, False]
    assert precision(grammar, lambda text: bool(oracle(text))) == 1


def test_lists_and_numerals_that_no_example_shows_are_asked_about():
    grammar = Grammar.learn(Sample(['{"a": 1}', '["b"]'], tokens="code"), oracle=succeeds(json.loads))
    assert grammar.accepts('{"a": -1.5e-3, "b": [1, 2, 3], "c": {}}')
