import random
import re

import pytest
from lark import Lark

from meta import CodeTokenizer, Grammar, NonTerminal, ProductionRule, Sample, Terminal, TokenClass
from meta.core.tokenizer import tokenizers
from meta.grammar.learning.lexical.patterns import CharacterRun, numbers_between
from meta_corpora import path
from tests.benchmarks.raw_text import succeeds


@pytest.mark.parametrize(
    ("texts", "name"),
    [
        (["a b", "a a b b"], "words"),
        (["x1 = ( 1 + 23 ) ;", "if x1 <= 2 then y"], "words"),
        (["<a> text </a>", "<b> <a> </a> </b>"], "words"),
        (["the dog barks.", "Ada doesn't sing, she hums."], "words"),
        (["aabb", "ab"], "chars"),
        (["(())", "()()", "[()]"], "chars"),
        (["a+a*a", "(a+a)", "0110"], "chars"),
        (["kettle", "strength", "splash"], "chars"),
        (['{"id":17,"name":"Ada"}', "[true,null]"], "code"),
        (["SELECT a, b FROM t WHERE id=3;", "SELECT COUNT(*) FROM u;"], "code"),
        (["https://example.org/a?b=1", "ftp://host:21/"], "code"),
        (path("server.log").read_text().splitlines(), "code"),
    ],
)
def test_auto_chooses_the_tokens(texts, name):
    assert tokenizers.name_of(Sample(texts).tokenizer) == name


def test_code_keeps_numbers_times_and_strings_whole():
    sample = Sample(['12:30:01 x<=-1.5 "a \\" b"', "09:00:00 y<=2"], tokens="code")
    assert sample.positive[0] == ("12:30:01", " ", "x", "<=", "-1.5", " ", '"a \\" b"')


def test_white_space_that_varies_is_skipped():
    assert Sample(["f(a,b)=1", "f( a , b ) = 2", "g (c) =3"], tokens="code").positive[1] == tuple("f(a,b)=2")


TOKENIZERS = [
    CodeTokenizer(),
    CodeTokenizer(skip="", quotes="\"'", compounds=("-0", "0.0", "-0.0", "<=", "<=>", "e-0")),
    CodeTokenizer(skip=" \t", comments=("#",), compounds=("a-a", "==")),
]
PIECES = [" ", " ", "\n", *["a", "if", "1", "07", "1e", "-", ".", "<", "=", ">", '"', "'", "#", "\\", "é"]]


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_joining_and_cutting_again_loses_nothing(tokenizer):
    chance = random.Random(0)
    for _ in range(500):
        tokens = tokenizer.split(text := "".join(chance.choices(PIECES, k=chance.randrange(8))))
        assert tokenizer.split(tokenizer.join(tokens)) == tokens
        assert "".join("".join(tokens).split()) == "".join(text.split())


@pytest.mark.parametrize("tokenizer", TOKENIZERS)
def test_lark_cuts_where_the_tokeniser_does(tokenizer):
    chance, start = random.Random(1), NonTerminal("S")
    number = TokenClass("NUMBER", r"-?[0-9]+(?:\.[0-9]+)?" if "-0" in tokenizer.compounds else "[0-9]+", ("1",))
    terminals = [number, TokenClass("NAME", "[a-z]", ("a",)), *map(Terminal, ["if", "-", "<", "=", '"', " ", "\n"])]
    rules = [ProductionRule(start, tail) for terminal in terminals for tail in ([terminal], [start, terminal])]
    grammar = Grammar(rules, tokenizer=tokenizer)
    texts = ["".join(chance.choices(PIECES[:13], k=chance.randint(1, 5))) for _ in range(400)]
    verdicts = grammar.accepts_many(texts)
    assert verdicts == list(map(succeeds(Lark(grammar.to_text("lark")).parse), texts))
    assert 40 < sum(verdicts) < 360


@pytest.mark.parametrize(("low", "high", "width"), [(0, 255, 1), (1, 12, 2), (7, 1203, 1), (0, 59, 2), (5, 5, 1)])
def test_a_range_matches_its_numbers_and_no_others(low, high, width):
    spellings = {str(number).zfill(size) for number in range(2000) for size in (1, 2, 3)}
    matched = set(filter(re.compile(numbers_between(low, high, width)).fullmatch, spellings))
    assert matched == {str(number).zfill(width) for number in range(low, high + 1)}


def test_a_spelling_matches_what_it_describes():
    chance = random.Random(0)
    for _ in range(200):
        parts = ("".join(chance.sample("abc", chance.randint(1, 3))) for _ in range(4))
        spelling = CharacterRun(*parts, least := chance.randint(1, 3), most := chance.choice([None, least, 4]))
        for word in ("".join(chance.choices("abc", k=chance.randint(1, 5))) for _ in range(30)):
            ends = word[0] in spelling.first and word[-1] in spelling.last and set(word[1:-1]) <= set(spelling.within)
            expected = least <= len(word) <= (most or 5) and (word in spelling.alone if len(word) == 1 else ends)
            assert bool(re.fullmatch(spelling.pattern(), word)) == expected
