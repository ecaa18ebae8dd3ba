import ast
import contextlib
import json
import keyword
import random
import re
import sqlite3
import tomllib
import warnings
from xml.parsers import expat

import pytest
from lark import Lark

from meta import Terminal, TokenClass
from meta.core.tokenizer import WordTokenizer
from meta.grammar.learning.lexical.lexicon import Lexicon
from meta.grammar.learning.lexical.patterns import drawn


class CutOffError(Exception):
    pass


class Asker:
    """A text is valid if the function reads it without an error."""

    def __init__(self, read, budget=3000):
        self.read, self.budget, self.answers = read, budget, {}

    def __call__(self, text):
        if text not in self.answers:
            if len(self.answers) >= self.budget:
                raise CutOffError
            self.answers[text] = False
            with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
                self.read(text)
                self.answers[text] = True
        return self.answers[text]

    def each(self, texts):
        return map(self, texts)


def learned(texts, read, **options):
    ask = Asker(read)
    lexicon = Lexicon(sorted(texts, key=len), ask, **options)
    lexicon.discover()
    for text in texts:
        assert ask(lexicon.spell(lexicon.abstract(text)))
    return lexicon, ask


def looks(lexicon, text):
    """The terminals, after a check that the classes in the grammar will match their tokens."""
    terminals = lexicon.guess(text)
    for terminal, token in zip(terminals, lexicon.tokenizer.split(text), strict=True):
        assert not isinstance(terminal, TokenClass) or lexicon.final(terminal).matches(token)
    return " ".join(terminal.name.replace("\n", "$") for terminal in terminals)


def redrawn(lexicon, text, chance):
    def token(terminal):
        is_class = isinstance(terminal, TokenClass)
        return drawn(lexicon.final(terminal).pattern, lexicon.tokenizer, chance, 1)[0] if is_class else terminal.name

    return lexicon.tokenizer.join(list(map(token, lexicon.abstract(text))))


def read_sql(text):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        try:
            database.execute("EXPLAIN " + text)
        except sqlite3.OperationalError as error:
            if "no such" not in str(error):
                raise


PYTHON = [
    "import os\n\nsecret = os.get('hunter2')  # don't tell\n",
    'def area(width, height=2):\n    """Of a box."""\n'
    "    if width >= 10:\n        return (width *\n  height)\n    return 0\n",
    'for item in [1, 2]:\n    total += item\n    print(f"{item!r}", b"raw", item == 3)\n',
    "match order:\n    case 1:\n        match = {'key': 5}\n",
]
SCRIPT = r"""
start: (statement | _END)*
statement: ("let" VARIABLE "=" sum | "show" sum) _END | "when" sum "{" start "}"
sum: value (/[-+\/]|=~/ _END? value)*
value: VARIABLE | /[0-9]+\b/ | STRING | REGEX | "(" sum ")"
VARIABLE: /\$[a-z_][a-z0-9_]*/i
STRING: /"(?:#\{[^{}]*\}|(?!#\{)[^"\\\n]|\\[n"\\])*"/
REGEX: /\/(?! )(?:[^\/\n\\]|\\.)+\//
_END: "\n"
%ignore " "
%ignore /\(\*[\s\S]*?\*\)/
"""
SCRIPTS = ['let $a = 1 +\n 2\nshow "b"\n', "when $c =~ /x[)']/ {\n show ($c / 4 / $d)\n}\n", 'show "#{"e"}"\nshow 7\n']


@pytest.fixture(scope="module")
def python():
    return learned(PYTHON, ast.parse)


def test_pythons_tokens_are_found_in_few_questions(python):
    lexicon, ask = python
    assert len(ask.answers) < 1000
    text = "while x<<=0xF if 0:\n\tλ = [1_0, .5e-3j,\n0o7] \\\n + R'''a\n'b''' + rb\"\\x\"  # \"\n"
    assert looks(lexicon, text) == (
        "while NAME <<= INTEGER if INTEGER : $ <indent> "
        "NAME = [ INTEGER , FLOAT , INTEGER ] + STRING + BYTES $ <dedent>"
    )
    assert {opening.name for opening in lexicon.brackets} == {"(", "[", "{", "<indent>"}


def test_reserved_words_are_those_that_python_lists(python):
    lexicon, _ = python
    name = lexicon.final(lexicon.guess("x")[0])
    assert [word for word in keyword.kwlist if name.matches(word)] == []
    assert all(map(name.matches, ["match", "case", "print", "self", "int", "iffy"]))
    assert {"while", "<<=", "..."} <= {terminal.name for terminal in lexicon.spare}


def test_a_soft_keyword_is_a_literal_only_where_it_is_needed(python):
    lexicon, _ = python
    names = [terminal.name for terminal in lexicon.abstract("match x:\n  case 1: y = match\n")]
    assert [name for name in names if name.isalpha()] == ["match", "NAME", "case", "INTEGER", "NAME", "NAME"]
    assert lexicon.class_of(Terminal("match")).name == "NAME"
    assert lexicon.class_of(Terminal("if")) is None


def test_a_text_with_nothing_new_takes_one_question(python):
    lexicon, ask = python
    before = len(ask.answers)
    lexicon.abstract("import abc\nfor ab in cd: ef = gh(7, 'i')\n")
    assert len(ask.answers) == before + 1


def test_drawn_tokens_are_valid_and_no_real_value_is_kept(python):
    lexicon, ask = python
    chance = random.Random(0)
    assert all(ask(redrawn(lexicon, text, chance)) for text in PYTHON * 5)
    kinds = {kind for text in PYTHON for kind in lexicon.abstract(text) if isinstance(kind, TokenClass)}
    saved = json.dumps([lexicon.tokenizer.settings(), [[k.pattern, k.examples] for k in map(lexicon.final, kinds)]])
    assert not re.search("hunter|secret|width|box", saved)


def test_tokens_that_would_be_cut_otherwise_are_not_spelt(python):
    lexicon, _ = python
    assert lexicon.spell([Terminal(name) for name in ("(", "\n", ")", "\n")]) is None
    assert lexicon.spell([Terminal(name) for name in ("(", ")", "\n")]) == "( )\n"


def test_columns_are_those_of_the_first_tokens_of_lines(python):
    assert python[0].columns("if a: # b\n  (c,\n d)") == [0, -1, -1, -1, -1, 2, -1, -1, 1, -1, -1, -1]


@pytest.mark.parametrize("budget", [0, 20, 150, 400, 520, 600])
def test_questions_may_be_cut_off_at_any_moment(budget):
    ask = Asker(ast.parse, budget)
    lexicon = Lexicon(PYTHON, ask)
    with contextlib.suppress(CutOffError):
        lexicon.discover()
    terminals = lexicon.guess(PYTHON[0])
    assert len(terminals) == len(lexicon.tokenizer.split(PYTHON[0]))
    assert all(lexicon.final(terminal).examples for terminal in terminals if isinstance(terminal, TokenClass))
    ask.budget = 3000
    assert ask(lexicon.spell(lexicon.abstract(PYTHON[0])))


def test_windows_line_ends_and_a_missing_last_one_change_nothing(python):
    texts = [text.rstrip().replace("\n", "\r\n") for text in PYTHON]
    windows, _ = learned(texts, ast.parse)
    expected = [looks(python[0], text) for text in PYTHON]
    assert [looks(python[0], text) for text in texts] == [looks(windows, text) for text in PYTHON] == expected


def test_long_examples_are_probed_in_excerpts():
    text = json.dumps([{"id": number, "tags": ["a", "b"]} for number in range(500)], indent=2)
    lexicon, ask = learned([text], json.loads)
    assert sum(len(asked) > len(text) / 4 for asked in ask.answers) < 20
    assert looks(lexicon, '{"a": -1.5}') == "{ STRING : FLOAT }"


def test_an_earlier_grammars_tokens_are_taken_over(python):
    old, _ = python
    terminals = {t for text in PYTHON for t in old.abstract(text)}
    finals = [old.final(t) if isinstance(t, TokenClass) else t for t in sorted(terminals, key=str)]
    ask = Asker(ast.parse)
    new = Lexicon(PYTHON, ask, old.tokenizer)
    new.adopt(finals)
    assert [looks(new, text) for text in PYTHON] == [looks(old, text) for text in PYTHON]
    assert not ask.answers
    assert all(ask(new.spell(new.abstract(text))) for text in PYTHON)


def test_keywords_that_ignore_case_are_folded():
    texts = ["select a, 'it''s' from t where b >= 1", 'SELECT "c" FROM u /* all */ Order By d', "select 2 + e from v"]
    lexicon, _ = learned(texts, read_sql)
    assert looks(lexicon, "sElEcT 'x''\ny', z -- '\n fRoM w") == "SELECT STRING , NAME FROM NAME"


def test_regexes_interpolation_variables_and_continued_lines():
    lexicon, ask = learned(SCRIPTS, Lark(SCRIPT, parser="lalr").parse)
    text = 'let $x = $y / 2 +\n\n /a"b/ / "#{"c" + "d"}" (* e\n*)'
    assert looks(lexicon, text) == "let VARIABLE = VARIABLE / INTEGER + REGEX / STRING $"
    chance = random.Random(0)
    assert all(ask(redrawn(lexicon, text, chance)) for text in SCRIPTS * 5)


def test_json_keeps_its_exact_numbers_and_escapes():
    lexicon, ask = learned(['{"a": 1}', '["b", true]'], json.loads)
    whole, text = lexicon.guess('1 "a"')
    (real,) = lexicon.unseen([], whole, [])
    kinds = [lexicon.final(kind) for kind in (whole, real, text)]
    numbers = ["0", "-0", "01", "1.", ".5", "-1.50e+3", "1E5", "0x1", "1_0", "+1"]
    for token in [*numbers, '""', r'"\u00e9\/"', r'"\q"', r'"\u00"', '"\t"', '"é"']:
        assert any(kind.matches(token) for kind in kinds) == ask(token), token


def test_strings_are_found_where_the_examples_have_none():
    lexicon, _ = learned(["[1, 2]", "[]"], json.loads)
    opening, whole, closing = lexicon.guess("[1]")
    assert {kind.name for kind in lexicon.unseen([opening], whole, [closing])} == {"FLOAT", "STRING"}
    assert looks(lexicon, '["a b"]') == "[ STRING ]"


def test_toml_has_hyphens_in_names_and_brackets_that_touch():
    texts = ["[[user]]\nmax-size = 1\n", "born = 1979-05-27 # then\nitems = [\n  [1],\n]\n", 'a = "b"\nc = 2\n']
    lexicon, ask = learned(texts, tomllib.loads)
    assert looks(lexicon, "a-b-c = [[\n2001-12-31]]") == "NAME = [ [ DATE ] ] $"
    assert ask(lexicon.spell(lexicon.guess("[[a]]\na = 1\na = 1")))


def test_markup_has_any_tags_and_text():
    texts = ['<a id="1">It\'s <b/></a>', "<!-- c --><list><item>(</item></list>"]
    lexicon, ask = learned(texts, lambda text: expat.ParserCreate().Parse(text, True))
    text = "<x:y z='&amp;'><![CDATA[<]]> w<v/></x:y>"
    assert looks(lexicon, text) == "TAG NAME = STRING TEXT TAG / > </ >"
    assert ask(redrawn(lexicon, text, random.Random(0)))


def test_significant_spaces_and_glued_tokens():
    oracle = re.compile(r"(f[0-9]|c [A-Z][a-z]+)( (f[0-9]|c [A-Z][a-z]+))*")
    lexicon, ask = learned(["f3 c Red", "c Blue f1 f2"], lambda text: oracle.fullmatch(text)[0])
    move, space, _, _, colour = lexicon.guess("f3 c Red")
    assert (lexicon.final(move).pattern, space.name, lexicon.final(colour).pattern) == ("f[0-9]", " ", "[A-Z][a-z]+")
    assert lexicon.spell([move, move]) is None
    assert len(ask.answers) < 300


def test_a_bounded_number_gets_a_class_of_its_own():
    oracle = re.compile(r"count=[0-9]+(,month=(1[0-2]|[1-9]))?")
    lexicon, _ = learned(["count=500", "count=77,month=3"], lambda text: oracle.fullmatch(text)[0])
    count, month = (lexicon.final(lexicon.guess(number)[0]) for number in ("500", "3"))
    assert [number for number in range(99) if month.matches(str(number))] == list(range(1, 13))
    assert not count.matches("3")


def test_a_given_tokenizer_is_kept():
    oracle = re.compile(r"go [0-9]+ (up|down)")
    lexicon, _ = learned(["go 12 up"], lambda text: oracle.fullmatch(text)[0], tokenizer=WordTokenizer())
    assert lexicon.tokenizer == WordTokenizer()
    assert looks(lexicon, "go 7 up") == "go NUMBER up"
