"""ABNF, GBNF, EBNF, yacc and regular expressions."""

import itertools
import re
from random import Random

import lark
import pytest

from meta import Grammar, MetaError, diff, generate
from tests.grammar.analysis.brute_force import derivations, random_grammar, strings
from tests.grammar.formats.test_antlr import LEXER, SUMS, bare
from tests.grammar.formats.test_exports import accepts

TEXTS = list(map("".join, strings("abA-", 4)))
YACC = r"""
%{ int yylex(void); char *s = "%%"; %}
%union { int n; }
%token <n> NUM "number" LET
%left '+' '-'
%left '*'
%right '^'
%start lines
%%
e[sum] : e '+' e { $$ = '}'; } | e '-' e | e '*' e | e '^' e | "number"
lines : %empty | lines e '\n' | lines LET | lines error '\n' ;
%%
int main() { return yyparse(); }
"""


def accepted(grammar, texts=TEXTS):
    return list(itertools.compress(texts, grammar.accepts_many(texts)))


def random_regex(random, depth=3):
    if not depth:
        return random.choice(["a", "b", "[ab]", "[^a]", ".", "-", "(?i:a)"])
    one, other = (random_regex(random, random.randrange(depth)) for _ in "ab")
    repeat = random.choice(["*", "+", "?", "{2}", "{1,2}", "*?", "+?", "{2,}"])
    look = random.choice([r"\b", "(?!a)", "(?<!b)", "(?=[ab])", ""])
    return random.choice([one + other, f"(?:{one}|{other})", f"(?:{one}){repeat}", one + look + other])


@pytest.mark.parametrize(
    ("format", "text", "pattern"),
    [
        ("abnf", 's = 1*2"a" ["-" T]\nt = %s"b"\nT =/ %x41 0<prose>', "(?i:a){1,2}(-[bA])?"),
        (
            "abnf",
            "  s = 2alpha ; two\n      / %d45.97\n\nAuthor   [Page 3]\n\fRFC 1  Title\n / *%x61-62",
            "[abA]{2}|-a|[ab]*",
        ),
        ("gbnf", 'x ::= [^a-]\n# note\nroot ::= "\\x61"{2,} x? | (\n"-" |\n. "b")', "a{2,}[^a-]?|-|.b"),
        ("ebnf", '[1] s ::= t+ #x2D? [ WFC: Note ]\n[2] t ::= [a-b#x41] - "b" /* note */', "[aA]+-?"),
        ("ebnf", 's ::= c* - (c* "ab" c*)\nc ::= [^#x2D]', "(?!.*ab)[^-]*"),
        ("ebnf", 'whole word = 2 * one letter, (/ "-" /), {"A"}- ;\none letter = "a" | "b" ;', "[ab]{2}-?A+"),
        ("ebnf", 's = "a" … "b" { "-" s } .', "[ab](-[ab])*"),
        ("ebnf", 's = ["-"], "a", {"a" | "b"} | "AA" ;', "-?a[ab]*|AA"),
        ("ebnf", '<s> ::= "a" [ "-" <s> ] ["b"]', "ab?|a-ab?"),
        ("ebnf", '```ebnf\ns = ("a" | ... | "c"), ["\\"" | "A"] ;\n```', "[ab]A?"),
        ("cfg", "s ::= [a-b]+", "[ab]+"),
    ],
)
def test_a_notation_means_what_a_regular_expression_does(format, text, pattern):
    grammar = Grammar.from_text(text, format)
    assert accepted(grammar) == list(filter(re.compile(pattern).fullmatch, TEXTS))
    assert not any(node.label.startswith("/") for node, _, _ in grammar.parse(accepted(grammar)[-1]).tree.spans())


def test_ebnf_of_words_and_of_tokens():
    words = Grammar.from_text('s = "the" ("dog" | "cat") ;', "ebnf")
    assert words.accepts_many(["the dog", ["the", "cat"], "the"]) == [True, True, False]
    assert set(map(str, generate(words, 9))) == {"the dog", "the cat"}
    tokens = Grammar.from_text("s ::= N ('+' N)*\n<?TOKENS?>\nN ::= D+\nD ::= [0-9]", "ebnf")
    assert tokens.accepts_many(["12 + 3", "1 2"]) == [True, False]
    named = Grammar.from_text('s = "let" n ;\nn = d { d } ;\nd = "0" … "9" ;', "ebnf:tokens=n")
    assert named.accepts_many(["let 12", "let 1 2"]) == [True, False]


def test_yacc_rules_and_their_precedence():
    grammar = Grammar.from_text(YACC, "y")
    assert grammar.accepts_many(["", r"number + number \n LET", r"error \n", "number"]) == [True, True, False, False]
    tree = Grammar.from_text(YACC, "y", start="e").parse("n - n + n * n ^ n ^ n".replace("n", "number")).tree
    assert bare(tree).replace("number", "n") == "((n - n) + (n * (n ^ (n ^ n))))"


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("abnf", "s = t\n\nt = <see RFC 1>", "line 3: <see RFC 1> is prose"),
        ("abnf", "s = a\n b\na = SP", "line 2: 'b' has no rule"),
        ("abnf", 's = "a" | "b"', "Part alternatives with /"),
        ("abnf", 's = "a"\ns = "b"', "line 2: s is defined twice"),
        ("abnf", 's = 3*2"a"', "at least 3 and at most 2"),
        ("abnf", 's = 999999999"a"', "limit"),
        ("gbnf", 'x ::= "a"', "no rule named 'root'"),
        ("gbnf", "root ::= <think>", "vocabulary"),
        ("ebnf", "s = ? any letter ? ;", "is prose"),
        ("ebnf", 's ::= t - "a"\nt ::= "a" t "b" | "a"', "line 1: an exception has a recursive rule"),
        ("y", "%nonassoc '<'\n%%\ne : e '<' e | 'n' ;", "line 1: %nonassoc"),
        ("y", "%%\ne : N ;", "line 2: 'N' has no rule"),
        ("regex", "a+ \n", "white space at an end"),
        ("regex", "", "found 0 lines"),
        ("regex", "(a", "not a regular expression"),
        ("regex", r"(a)\1", "a reference to a group"),
        ("lark", "start: /[a/", "Lark cannot load it"),
    ],
)
def test_a_fault_is_named(format, text, message):
    with pytest.raises(MetaError, match=message):
        Grammar.from_text(text, format)


def test_regular_expressions_keep_their_language_through_every_notation():
    random = Random(0)
    for _ in range(60):
        grammar = Grammar.from_text(pattern := random_regex(random), "regex")
        expected = list(filter(re.compile(pattern).fullmatch, TEXTS))
        assert accepted(grammar) == expected, pattern
        assert list(filter(re.compile(grammar.to_text("regex")[:-1]).fullmatch, TEXTS)) == expected, pattern
        for format in ("abnf", "gbnf") if expected else ():
            assert diff(grammar, Grammar.from_text(grammar.to_text(format), format)).equivalent, (pattern, format)


@pytest.mark.parametrize("tokenizer", ["words", "chars", "letters"])
def test_abnf_and_patterns_give_our_verdicts(tokenizer):
    texts = list(map("".join, strings("ab ", 4)))
    patterns = 0
    for seed in range(60):
        if derivations(grammar := random_grammar(seed).replace(tokenizer=tokenizer), 4):
            assert accepted(Grammar.from_text(grammar.to_text("abnf"), "abnf"), texts) == accepted(grammar, texts), seed
            try:
                pattern = re.compile(grammar.to_text("regex")[:-1])
            except MetaError as error:
                assert "only a regular grammar" in str(error)
            else:
                patterns += 1
                assert list(filter(pattern.fullmatch, texts)) == accepted(grammar, texts), seed
    assert patterns > 10


@pytest.mark.parametrize("format", ["g4", "abnf", "lark", "regex"])
def test_an_export_for_a_parser_accepts_what_is_never_drawn(format):
    grammar = Grammar.from_text("%class <C> 'a+|(?P<undrawn>[^b]+)'\nS -> <C> '!'")
    texts = ["a !", "é !", "b !"]
    written = grammar.to_text(format)
    verdicts = [bool(re.fullmatch(written[:-1], t)) for t in texts] if format == "regex" else None
    assert (verdicts or Grammar.from_text(written, format).accepts_many(texts)) == [True, True, False]


def test_abnf_needs_no_space_beside_punctuation():
    grammar = Grammar.from_text("#%tokens code\n%class <N> '[0-9]+'\nS -> '[' <N> <N> ']'")
    assert Grammar.from_text(grammar.to_text("abnf"), "abnf").accepts_many(["[1 2]", "[12]"]) == [True, False]


def test_long_counted_repeats_stay_counted():
    for pattern in "[a-z]{1,300}", "x(?:ab){0,200}":
        assert Grammar.from_text(pattern, "regex").to_text("regex") == f"{pattern}\n"


def test_terminals_are_matched_as_lark_matches_them(either_way):
    random, texts = Random(1), list(map("".join, strings("ab-", 4)))
    for _ in range(25):
        one, two = (f"{random.choice('ab.')}{random_regex(random, 2)}" for _ in "ab")
        text = f'start: (A | B "a")+ B?\nA: /{one}/\nB: /{two}/\n' + random.choice(["", '%ignore "-"'])
        theirs = lark.Lark(text)
        assert accepted(Grammar.from_text(text, "lark"), texts) == [t for t in texts if accepts(theirs, t)], text


def test_an_antlr_lexer_is_written_into_other_notations():
    rules = "grammar G; s : ('if' | ID '.' | N)+ ; ID : [fi]+ ; N : '1'+ ('.' '1')? ; WS : ' ' -> skip ;"
    grammar, texts = Grammar.from_text(rules), list(map("".join, strings(["i", "f", "1", ".", " "], 4)))
    expected, theirs = accepted(grammar, texts), lark.Lark(grammar.to_text("lark"))
    assert [text for text in texts if accepts(theirs, text)] == expected
    assert list(filter(re.compile(grammar.to_text("regex")[:-1]).fullmatch, texts)) == expected
    assert accepted(Grammar.from_text(grammar.to_text("g4")), texts) == expected
    for format in "abnf", "gbnf":
        assert (
            {"if 1", "i ."} <= set(accepted(Grammar.from_text(grammar.to_text(format), format), texts)) <= set(expected)
        )


def test_tokens_that_only_a_lexer_parts_are_not_exported():
    with pytest.raises(MetaError, match="no lexer to tell where N ends"):
        Grammar.from_text("start: N N\nN: /[0-9]+/", "lark").to_text("gbnf")


@pytest.mark.parametrize(("least", "most"), [(0, 2500), (2100, 2100), (1200, 4300), (3000, "")])
def test_gbnf_keeps_long_repeats_within_the_limit_of_llama_cpp(least, most):
    text = Grammar.from_text(f"%class <A> 'a{{{least},{most}}}b'\nS -> <A>").to_text("gbnf")
    assert max(map(int, re.findall(r"\d+", text))) <= 1000
    lengths = [max(least - 1, 0), least, least + 1, (most or 5000) - 1, most or 5000, (most or 5000) + 1]
    expected = [least <= length <= (most or 9999) for length in lengths]
    assert Grammar.from_text(text, "gbnf").accepts_many(["a" * n + "b" for n in lengths]) == expected


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("S -> 'a' S 'b' |", "S → aSb | ε\n"),
        ("S -> NP 'runs'\nNP -> 'the' 'dog'", "S → NP runs\nNP → the dog\n"),
        ("S -> '|' S | 'S'", '<S> ::= "|" <S> | "S"\n'),
    ],
)
def test_textbook_notation_is_written(text, written):
    assert Grammar.from_text(text).to_text("textbook") == written


@pytest.mark.parametrize(
    ("format", "text"),
    [
        ("g4", SUMS),
        ("g4", LEXER.replace("lexer grammar TagLexer;", "grammar T; s : (TEXT | ~BOLD)+? EOF ;")),
        ("abnf", 's = 1*2"a" ["-" t] / 1#t\nt = %s"b" / %x41-43 / %d1.2\nt =/ <s> 2DIGIT'),
        ("gbnf", 'root ::= "\\x61"{2,} x? | ("-" | . "b")\nx ::= [^a-c\\]]+'),
        ("ebnf", '[1] s ::= t+ #x2D? [ WFC: x ] U\n[2] t ::= [a-b#x41] - "b"\n@terminals\nU ::= t "u"*'),
        ("ebnf", 'a b = 2 * c, (/ "-" /), {"A"}- ;\nc = "a" | ... | "c" | "x" … "z" ;'),
        ("y", YACC),
        ("regex", r"(?i:a|b)+?\b[^c-e]{2,3}(?!x)"),
    ],
    ids=lambda value: value[:4],
)
def test_a_damaged_file_gives_a_grammar_or_a_message(format, text):
    random, refused = Random(0), 0
    for _ in range(50):
        at, source = random.randrange(len(text)), random.randrange(len(text))
        damaged = text[:at] + text[source : source + random.randrange(4)] + text[at + random.randrange(4) :]
        try:
            Grammar.from_text(damaged, format).accepts("a")
        except MetaError:
            refused += 1
    assert 0 < refused < 50
