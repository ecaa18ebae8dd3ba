import itertools
import pickle
from pathlib import Path

import pytest

from meta import Grammar, InputError, MetaError, generate
from meta.grammar.formats.antlr import ANTLRFormat
from meta.grammar.parsing.nodes import tree_nodes
from tests.grammar.analysis.brute_force import derivations, random_grammar, strings

SUMS = r"""
grammar Sums;
@header { import x.y; String brace = "}"; }
file returns [int n] : stat+ EOF ;
stat : 'let' name=ID '=' e ';' {count++;} # Let | e ';' # Bare ;
e : <assoc=right> e '^' e | '-' e | e op=('*' | '/') e | e ('+' | '-') e | INT | ID | '(' e ')' ;
ID : LETTER (LETTER | [0-9])* ;
INT : '0'..'9'+ ;
fragment LETTER : [\p{L}_] ;
NOTE : '/*' (NOTE | .)*? '*/' -> channel(HIDDEN) ;
WS : [ \t\r\n]+ -> skip ;
"""
LEXER = r"""
lexer grammar TagLexer;
options { caseInsensitive = true; }
OPEN : '<' -> pushMode(INSIDE) ;
TEXT : ~[<]+ ;
mode INSIDE;
CLOSE : '>' -> popMode ;
BOLD : 'bold' ;
NAME options { caseInsensitive = false; } : [a-z]+ ;
QUOTE : '"' -> more, pushMode(QUOTED) ;
GAP : ' ' -> skip ;
mode QUOTED;
VALUE : '"' -> type(NAME), popMode ;
LETTER : . -> more ;
"""


def read(rules):
    return Grammar.from_text(f"grammar G; {rules}", "g4")


def bare(tree):
    return tree.fold(lambda _, parts: parts[0] if len(parts) == 1 else f"({' '.join(parts)})")


def test_a_combined_grammar(either_way):
    grammar = Grammar.from_text(SUMS, "g4")
    verdicts = {
        "let x=1;": True,
        "letx;": True,
        "let let = 1;": False,
        "ő /* a /* b */ c */ ;": True,
        "1 /* a */ b */;": False,
        "1 $;": False,
        "": False,
    }
    for strategy in "auto", "earley", "cyk":
        assert dict(zip(verdicts, grammar.accepts_many(list(verdicts), strategy), strict=True)) == verdicts
    assert all(grammar.accepts_many(map(str, generate(grammar, 30) + generate(grammar, 3, length=(150, 200)))))


@pytest.mark.parametrize(
    ("text", "grouped"),
    [("1+2*3-4", "((1 + (2 * 3)) - 4)"), ("1^2^3*4", "((1 ^ (2 ^ 3)) * 4)"), ("-1^2/3", "((- (1 ^ 2)) / 3)")],
)
def test_trees_follow_the_order_of_the_operators(text, grouped):
    parse = Grammar.from_text(SUMS, "g4", start="e").parse(text)
    assert bare(parse.tree) == grouped
    trees = list(parse.trees())
    assert trees[0] == parse.tree and len(set(trees)) == len(trees) == parse.count


def test_nodes_and_rejections_have_places():
    grammar = Grammar.from_text(SUMS)
    (statement,) = tree_nodes(grammar.parse("let /*a*/ a = 1;"))["children"]
    assert statement["children"][1] == {"text": "a", "class": "ID", "start": 10, "end": 11}
    rejection = grammar.parse("1;\n let 2").rejection
    assert (rejection.line, rejection.column, str(rejection)) == (2, 6, "token 4, '2', does not fit; expected ID")


def test_a_split_grammar_with_modes(meta):
    Path("TagLexer.g4").write_text(LEXER)
    Path("Tag.g4").write_text("parser grammar Tag; tag : '<' (BOLD | NAME NAME) '>' ; page : 'never' ;")
    parser = "parser grammar TagParser; options { tokenVocab = TagLexer; } import Tag; page : (TEXT | tag)* EOF ;"
    Path("TagParser.g4").write_text(parser)
    grammar = Grammar.load("TagParser.g4")
    verdicts = {"a > b<BoLd>": True, '<a "x > y">': True, "<a A>": False, "<bold bold>": False, "<a": False}
    assert dict(zip(verdicts, grammar.accepts_many(list(verdicts)), strict=True)) == verdicts
    assert grammar.parse('<a "x y">').tree.leaves() == ["<", "a", '"x y"', ">"]
    assert all(grammar.accepts_many(map(str, generate(grammar, 30))))
    for name in "g.xml", "g.cfg":
        grammar.save(name)
        assert Grammar.load(name) == grammar == pickle.loads(pickle.dumps(grammar))
    assert meta("parse", "TagLexer.g4", "-s", "<bold>").exit_code == 0
    Path("TagLexer.g4").unlink()
    assert "it needs TagLexer.g4" in meta("parse", "TagParser.g4", "-s", "x").stderr


@pytest.mark.parametrize(
    ("rules", "accepted"),
    [
        ("s : line* ; line : 'a' (';' | EOF) ;", ["", "a", "a;", "a;a"]),
        ("s : 'a' EOF ';'? | ';' ;", ["a", ";"]),
        ("s : ~'a' . ; x : ';' ;", [";a", ";;"]),
        ("s : A ; A : 'a' .*? ';' ;", ["a;", "aa;"]),
        ("s : B ; A : 'a' ; B : 'a'+ ;", ["aa", "aaa"]),
    ],
)
def test_corners_of_the_notation(rules, accepted):
    texts = list(map("".join, strings("a;", 3)))
    assert set(itertools.compress(texts, read(rules).accepts_many(texts))) == set(accepted)


def test_a_predicate_is_refused_unless_it_is_to_be_ignored(meta):
    Path("G.g4").write_text("grammar G;\ns : t ;\nt : {on()}? 'a' ;\nu : 'b' ;")
    with pytest.raises(InputError, match=r"line 3: the rule t has the predicate '\{on\(\)\}'"):
        Grammar.load("G.g4")
    assert Grammar.load("G.g4", start="u").accepts("b")
    assert Grammar.load("G.g4", ANTLRFormat(ignore_predicates=True)).accepts("a")
    assert meta("parse", "G.g4", "--ignore-predicates", "-s", "a").exit_code == 0


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("s : t ;", "'t' has no rule"),
        ("s : A ; A : B ;", "'B' has no rule"),
        ("s : 'a'\nt : 'b' ;", "line 2: expected a name or a string, found ':'"),
        ("s : A ; A : 'a' -> vanish ;", "a lexer command"),
        ("s : A ; A : s ;", "only a parser rule"),
        ("s : 'a' ; s : 'b' ;", "defined twice"),
        ("s : A ; A : [z-a] ;", "runs backwards"),
        ("s : A INDENT ; A : 'a' {emit();} ;", "only the lexer's code"),
        ("s : 'a' { ;", "is not closed"),
        ("A : 'a' ;", "no parser rules"),
    ],
)
def test_a_fault_is_named(rules, message):
    with pytest.raises(MetaError, match=message):
        read(rules)


@pytest.mark.parametrize("tokenizer", ["words", "chars", "letters"])
def test_what_is_written_has_the_same_language(tokenizer):
    texts = ["".join(string) for string in strings(["a", "b ", " "], 3)]
    for seed in range(25):
        grammar = random_grammar(seed, words=["a", "b", "ab"], names=["S", "start", "É+"]).replace(tokenizer=tokenizer)
        if any(tokenizer == "words" or "ab" not in sentence for sentence in derivations(grammar, 4)):
            assert Grammar.from_text(grammar.to_text("g4"), "g4").accepts_many(texts) == grammar.accepts_many(texts), (
                seed
            )


def test_overlapping_terminals_are_written_as_kinds_of_their_own(tmp_path):
    grammar = Grammar.from_text("%class <A> '[ab]+'\n%class <B> '[bc]+'\nS -> <A> <B> | 'b' | 'ab' 'c' <A>")
    grammar.save(tmp_path / "Overlap.g4")
    assert (tmp_path / "Overlap.g4").read_text().startswith("grammar Overlap;")
    texts = [" ".join(string) for string in strings(["a", "b", "c", "ab", "bb", "ac"], 3)]
    assert Grammar.load(tmp_path / "Overlap.g4").accepts_many(texts) == grammar.accepts_many(texts)
