"""Whole runs on folders of programs."""

import ast
import contextlib
import itertools
import sqlite3
import sys
import warnings
from pathlib import Path

import pytest
from lark import Lark

from meta import Grammar, Sample, generate
from tests.benchmarks.raw_text import succeeds

ROBOT = r"""
start: statement*
statement: simple | "if" test "{" statement* "}" | loop
inner: simple | "if" test "{" inner* "}" | loop | "break" ";"
loop: "while" test "{" inner* "}"
simple: "let" NAME "=" sum ";" | "say" sum ("," sum)* ";"
test: sum ("==" | "<=") sum
sum: value ("+" value)*
value: NAME | /[0-9]+\b/ | /"[^"]*"/ | "(" sum ")"
NAME: /[a-z_][a-z0-9_]*/i
%ignore /\s+/
%ignore /#[^\n]*/
%ignore /\/\*[\s\S]*?\*\//
"""
is_robot = succeeds(Lark(ROBOT, parser="lalr", lexer="basic").parse)
PROGRAMS = {
    "greet.bot": '# Says "hello".\nlet who = "the\nworld";\nsay "hello", who;\n',
    "count.bot": "let n = 0;\nwhile n <= 10 {\n  let n = n + 1; /* one\n  more */\n  say n;\n}\n",
    "stop.bot": "while 1 == 1 {\n  if (a + b) == 7 {\n    break;\n  }\n  say a, b, 3;\n}\n",
    "check.bot": "if size <= limit + 2 + 3 {\n  say size;\n  let size = limit;\n}\nsay 0;\n",
}
UNSEEN = 'if a == "#" {\n while b <= ((c)) {\n  if d == 1 { if e == 2 { break; } }\n  break;\n }\n} # done\n'
ORACLE = f"""
from lark import Lark, LarkError

parser = Lark({ROBOT!r}, parser="lalr", lexer="basic")

def is_valid(text):
    try:
        return bool(parser.parse(text))
    except LarkError:
        return False
"""
PYTHON = [
    "import os\nname = os.sep  # a comment\n",
    'def twice(value):\n    """Doubles it."""\n    return value + value\n',
    "if ready:\n    start(1,\n          2)\n    stop()\nelse:\n    pass\n",
    "for item in items:\n    if item:\n        print(item)\n",
]


def robot(**options):
    return Grammar.learn(Sample(list(PROGRAMS.values())), **{"oracle": is_robot, "jobs": 1} | options)


def precision(grammar, oracle):
    return sum(oracle(str(sentence)) for sentence in generate(grammar, 100, seed=0)) / 100


def calls(grammar):
    return grammar.origin.account["oracle calls"]


@pytest.fixture(scope="module")
def learned():
    return robot()


@pytest.fixture
def learn(meta):
    sys.modules.pop("robot_oracle", None)
    Path("robot_oracle.py").write_text(ORACLE)
    Path("programs").mkdir()
    for name, text in PROGRAMS.items():
        Path("programs", name).write_text(text)
    return lambda *more: meta(
        "learn", "programs", "--oracle-function", "robot_oracle.py:is_valid", "-o", "g.xml", *more
    )


def test_programs_with_comments_and_long_strings_are_learned(learned):
    assert learned.accepts(UNSEEN)
    assert precision(learned, is_robot) == 1
    assert not any(learned.accepts_many(["say 1,;", "let if = 1;", "say 1; /* open", "if a == b == c {}"]))


def test_break_is_valid_only_within_a_loop(learned):
    texts = ["break;", "if a == b { break; }", "while a == b { if a == b { break; } }"]
    assert learned.accepts_many(texts) == [False, False, True]


def test_a_first_line_that_the_oracle_skips_teaches_nothing(learned):
    def skipping(text):  # as Lua's compiler does after a #
        return is_robot(text.partition("\n")[2] if text.startswith("+") else text)

    grammar = Grammar.learn(Sample(positive=PROGRAMS.values()), oracle=skipping, jobs=1, time_limit=20)
    assert grammar.rules == learned.rules


def test_the_command_line_goes_from_a_folder_to_a_corpus(meta, learn):
    Path("programs/broken.bot").write_text("let = ;\n")
    result = learn()
    assert "rejects 1 of the examples" in result.stderr and "broken.bot" in result.stderr
    assert Grammar.load("g.xml").accepts(UNSEEN)
    assert meta("generate", "g.xml", "-n", 20, "-o", "corpus/").exit_code == 0
    assert [is_robot(file.read_text()) for file in Path("corpus").iterdir()] == [True] * 20


def test_an_oracle_that_rejects_most_files_is_an_error_that_names_one(learn):
    for number in range(5):
        Path(f"programs/broken{number}.bot").write_text(f"let {number};\n")
    result = learn()
    assert result.exit_code == 2 and "broken0.bot" in result.stderr
    assert not Path("g.xml").exists()


def test_the_number_of_jobs_changes_nothing(learned):
    assert robot(jobs=2) == learned


@pytest.mark.parametrize("budget", [10, 200, 700, 1200])
def test_any_budget_gives_a_grammar_of_the_examples(budget):
    grammar = robot(oracle_budget=budget)
    assert calls(grammar) <= budget
    assert all(grammar.accepts_many(list(PROGRAMS.values())))


@pytest.mark.parametrize("last", [30, 900])
def test_ctrl_c_keeps_a_grammar(last):
    count = itertools.count()

    def impatient(text):
        if next(count) == last:
            raise KeyboardInterrupt
        return is_robot(text)

    grammar = robot(oracle=impatient)
    assert all(grammar.accepts_many(list(PROGRAMS.values())))
    assert next(count) <= last + 1


def test_the_time_limit_keeps_a_grammar():
    grammar = robot(time_limit=0.01)
    assert all(grammar.accepts_many(list(PROGRAMS.values())))
    assert "ended early" in " ".join(grammar.origin.account["notes"])


def test_extending_keeps_the_language_and_takes_fewer_calls(meta, learn):
    learn()
    first = Grammar.load("g.xml")
    first.save("first.xml")
    assert learn("--extend", "first.xml").exit_code == 0
    second = Grammar.load("g.xml")
    assert calls(second) < calls(first)
    assert all(second.accepts_many([UNSEEN, *map(str, generate(first, 50, seed=1))]))
    assert precision(second, is_robot) == 1


def test_negative_examples_are_kept_out_and_never_asked():
    asked = []
    grammar = Grammar.learn(
        Sample(list(PROGRAMS.values()), ["say (x;"]), oracle=lambda text: asked.append(text) or is_robot(text), jobs=1
    )
    assert "say (x;" not in asked
    assert grammar.accepts_many(["say (x;", *PROGRAMS.values()]) == [False, True, True, True, True]


def test_python_is_learned_with_its_indentation():
    def is_python(text):
        with warnings.catch_warnings(action="ignore"):
            return succeeds(ast.parse)(text)

    grammar = Grammar.learn(Sample(PYTHON), oracle=is_python, jobs=1, oracle_budget=12_000)
    texts = ["def f(a):\n\tfor b in a.c:\n\t\treturn g(b,\n'd')", "if a:\nb\n", "a\n  b\n", "for = 1\n"]
    assert grammar.accepts_many(texts) == [True, False, False, False]
    assert precision(grammar, is_python) >= 0.7


def test_a_database_connection_can_be_the_oracle():
    with contextlib.closing(sqlite3.connect(":memory:")) as database:

        def is_query(text):
            try:
                database.execute("EXPLAIN " + text)
            except sqlite3.Error as error:
                return "no such table" in str(error)
            return True

        queries = ["SELECT a FROM t", "select a, b from u where c = 1", "DELETE FROM v WHERE d = 'x'"]
        grammar = Grammar.learn(Sample(queries, tokens="code"), oracle=is_query, jobs=1, oracle_budget=3000)
    assert grammar.accepts_many(["Select x From w", "SELECT FROM t"]) == [True, False]
