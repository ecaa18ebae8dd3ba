import contextlib
from pathlib import Path
from random import Random

import nltk
import pytest
from lxml import etree

import meta_corpora
from meta import (
    Grammar,
    MetaError,
    NonTerminal,
    Origin,
    ProbabilisticRule,
    ProductionRule,
    Terminal,
    TokenClass,
    Tokenizer,
    Tree,
    all_sentences,
    from_nltk,
    load_gr,
    to_nltk,
)  # fmt: skip
from meta.grammar.formats.xml import SCHEMA
from tests.grammar.analysis.brute_force import derivations, random_grammar

read = Grammar.from_text
STORED = Path(__file__).with_name("version1.xml")
PIECES = [*"aS'\"`\\|#<>[]%$ \t\n\r\0\x85\u2028\ud800\uffffελő😀", "->", "]]>", "&amp;", "\\u0041", "ROOT", "START"]
JFLAP = "<structure><type>grammar</type>{}</structure>"


def odd_grammar(seed, classes=True):
    random = Random(seed)

    def text():
        return "".join(random.choices(PIECES, k=random.randrange(4)))

    heads = list(dict.fromkeys(NonTerminal(text()) for _ in range(3)))
    symbols = [*heads, *(Terminal(text()) for _ in range(4)), Terminal(heads[0].name)]
    symbols += [TokenClass(text(), "[\\d'\"\0]+", (text(),))] * classes
    sides = {(random.choice(heads),): None for _ in range(3)} | dict.fromkeys([(symbols[-1], heads[0])] * (seed % 2))
    rules = []
    for head in sides:
        for share in 1e-7, 1 - 1e-7:
            tail = random.choices(symbols, k=random.randrange(30 if seed % 5 == 0 else 4))
            rules.append(ProbabilisticRule(head, tail, share) if seed % 3 else ProductionRule(head, tail))
    starts = dict(zip(heads, [0.25, 0.75], strict=False)) if seed % 4 == 0 and heads[1:] else heads[: 1 + seed % 7 // 5]
    return Grammar(rules, starts, tokenizer=random.choice(["words", "chars"]))


@pytest.mark.parametrize("format", ["cfg", "xml"])
def test_any_grammar_comes_back(format, tmp_path):
    for seed in range(300):
        grammar = odd_grammar(seed)
        again = read(grammar.to_text(format).encode().decode(), format)
        assert again == grammar, seed
        assert {getattr(t, "examples", 0) for t in again.terminals} == {
            getattr(t, "examples", 0) for t in grammar.terminals
        }
    grammar.save(tmp_path / f"g.{format}.gz")
    assert Grammar.load(tmp_path / f"g.{format}.gz") == grammar


def test_jflap_keeps_names_that_it_cannot_show():
    for seed in range(200):
        grammar = odd_grammar(seed, classes=False)
        text = grammar.to_text("jff")
        assert set(grammar.rules) <= set(read(text, "jff").rules), seed
        assert all(len(node.text) <= 2 for node in etree.fromstring(text.encode()).iter("left"))


@pytest.mark.parametrize("format", ["cfg", "jff", "gr"])
def test_the_language_comes_back(format):
    for seed in range(100):
        grammar = random_grammar(seed, words=["S", "o'clock", '"', "λ"], names=["S", "TOP", "a b"])
        assert derivations(read(grammar.to_text(format), format), 3).keys() == derivations(grammar, 3).keys(), seed


def test_the_first_version_of_the_xml_still_opens():
    grammar = Grammar.load(STORED)
    s, odd, digit = NonTerminal("S"), NonTerminal("odd & long name"), TokenClass("DIGIT", r"\d")
    rules = [
        ProbabilisticRule(s, [Terminal("<"), s, digit], 0.5),
        ProbabilisticRule(s, [], 0.5),
        ProbabilisticRule(odd, map(Terminal, ["\0\\\n", "\\n", " ", ""]), 1),
        ProbabilisticRule([Terminal("<"), s], [Terminal("S")], 1),
    ]
    assert grammar == Grammar(rules, {s: 0.25, odd: 0.75}, tokenizer="chars")
    assert grammar.rules[0].tail[2].examples == ("4", "2")
    assert grammar.origin == Origin("by hand", {"depth": 2, "words": ["ő", "\0"]}, {"seed": 7, "lengths": [1, 3]})
    written = grammar.to_text("xml")
    assert read(written, "xml").origin == grammar.origin
    etree.XMLSchema(file=SCHEMA).assertValid(etree.fromstring(written.encode()))


def test_xml_reads_no_other_file(tmp_path):
    (tmp_path / "other.txt").write_text("private")
    doctype = f'<!DOCTYPE grammar [<!ENTITY e SYSTEM "{(tmp_path / "other.txt").as_uri()}">]>'
    with pytest.raises(MetaError, match="DOCTYPE"):
        read(f'{doctype}<grammar version="1"><start>&e;</start></grammar>', "xml")


def test_a_tokeniser_that_could_not_be_found_again_is_not_saved():
    class Commas(Tokenizer):
        def split(self, text):
            return text.split(",")

    with pytest.raises(MetaError, match="Commas is not installed"):
        read("S -> 'a'").replace(tokenizer=Commas()).to_text("xml")


def test_nltk_reads_what_we_write_and_we_read_what_it_does():
    texts = [meta_corpora.path(name).read_text() for name in ("large-sql.cfg", "large-english.cfg", "owls.pcfg")]
    texts += ["%start B\nA -> '\\' \"it's\" \\\n | '#' VP/NP\nB -> A^<x-y> | | 'b'", "S -> 'a' [0.99999] | [0.00001]"]
    for text in texts:
        ours = read(text)
        kind = nltk.PCFG if ours.is_probabilistic else nltk.CFG
        assert (
            from_nltk(kind.fromstring(text))
            == from_nltk(kind.fromstring(str(ours)))
            == from_nltk(to_nltk(ours))
            == ours
        )


def test_nltk_reads_several_start_symbols_as_a_choice():
    grammar = read("%start A B\nA -> 'a'\nB -> 'b'").replace(tokenizer="chars")
    assert list(all_sentences(from_nltk(nltk.CFG.fromstring(str(grammar))))) == [("a",), ("b",)]


def test_trees_go_to_nltk_and_back():
    text = "(S (NP (D the) dog) (VP ) barks)"
    assert to_nltk(Tree.from_text(text)) == nltk.Tree.fromstring(text)
    assert from_nltk(nltk.Tree.fromstring(text)) == Tree.from_text(text)
    deep = Tree.from_text("(S " * 3000 + "a" + ")" * 3000)
    assert from_nltk(to_nltk(deep)) == deep


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("S → aSb | ε", "S -> 'a' S 'b' |"),
        ("S -> aSb | ab", "S -> 'a' S 'b' | 'a' 'b'"),
        ("S → a S b | ab", "S -> 'a' S 'b' | 'a' 'b'"),
        ("S → 0S1 | λ   # the base case", "S -> '0' S '1' |"),
        ("S --> (S) S\n   | epsilon", "S -> '(' S ')' S |"),
        ("E → TE'\nE' → +TE' | ε\nT → x", "E -> T `E'`\n`E'` -> '+' T `E'` |\nT -> 'x'"),
        ("S0 → S1a\nS1 → b | A", "S0 -> S1 'a'\nS1 -> 'b' | A"),
        ("S → aSBC | abC\nCB → BC\nbB → bb", "S -> 'a' S B C | 'a' 'b' C\nC B -> B C\n'b' B -> 'b' 'b'"),
        ("E → E + F | F\nF → ( E ) | id", "E -> E '+' F | F\nF -> '(' E ')' | 'id'"),
        ("S → NP VP\nNP → I | Sam\nVP → run", "S -> NP VP\nNP -> 'I' | 'Sam'\nVP -> 'run'"),
        ("S → NP V\nNP → Sam\nV → runs", "S -> NP V\nNP -> 'Sam'\nV -> 'runs'"),
        ("s -> np vp\nnp -> Ada\nvp -> runs\nspare -> x", "s -> np vp\nnp -> 'Ada'\nvp -> 'runs'\nspare -> 'x'"),
        ("S -> a S # b | c # a comment", "S -> 'a' S '#' 'b' | 'c'"),
        ("Name: Ada, task 3\n\nS => aSb | Epsilon", "S -> 'a' S 'b' |"),
        ("1. S –> aSb,\n2. S ➔ ε.", "S -> 'a' S 'b' |"),
        ("S -> aSb | \\varepsilon", "S -> 'a' S 'b' |"),
        ("S -> x => S ;\nS -> x ;", "S -> 'x' '=>' S ';' | 'x' ';'"),
        ("S -> aSb / ε", "S -> 'a' S 'b' |"),
        ("E -> E/E | a", "E -> E '/' E | 'a'"),
        ("S -> x=E;\nS -> pE;\nE -> x", "S -> 'x' '=' E ';' | 'p' E ';'\nE -> 'x'"),
        ("S -> NP VP", "%start S\nS -> NP VP"),
        ("Answer → yes | no", "Answer -> 'yes' | 'no'"),
        ('<sum> ::= <a b> "|" <sum> | ""\n<a b> ::= one', "sum -> `a b` '|' sum |\n`a b` -> 'one'"),
        ("S → 'a' S\n  | ε  # quotes make it NLTK's", "S -> 'a' S |"),
    ],
)
def test_textbook_notation(text, expected):
    assert read(text).rules == read(expected).rules


@pytest.mark.parametrize(
    "text",
    [
        "Name: Ada\n\nG = (V, Σ, P, E)\nV = {E, T}\nΣ = {a, +, (, )}\nP:\nT → (E) | a\nE → E+T | T",
        "Start symbol: E\nT -> (E) | a\nE -> E+T | T\n\nI think it's right.\nThanks,\nAda",
        "# Task 3\n\nMy grammar:\n```\nE -> E+T | T\nT -> (E) | a\n```\nE stands for sums of any length.",
        "\\begin{align*}\nE &\\to E + T \\mid T \\\\\nT &\\rightarrow (E) \\mid \\texttt{a} % atoms\n\\end{align*}",
        "P = { E -> E+T, E -> T, T -> (E), T -> a }",
        "P = {\n E -> E+T | T,\n T -> (E) | a\n}",
        "E -> E+T | T; T -> (E) | a",
        "E -> E+T | T,\nT -> (E) | a.",
        "- E -> E+T ∣ T\n- T -> (E) ∣ a",
        "R1: E -> E+T | T   (sums)\nR2: T -> (E) | a   -- atoms",
        "E = E+T | T\nT - > (E) | a",
        "Ada\nE -> E ‘+’ T | T\nT -> “(” E “)” | ‘a’",
        "E - > E+T | T\nT - > (E) | a",
        "E -> E+T |\n     T\nT -> (E) | a",
        "E -> TR\nR -> +TR | empty\nT -> (E) | a",
        "E -> TR\nR -> +TR | \u025b\nT -> (E) | a",
        "<E> ::= <T><R>\n<R> ::= +<T><R> | <empty>\n<T> ::= (<E>) | a",
        "Sum -> Sum+Term | Term\nTerm -> (Sum) | a",
        '(* Sums\n   of terms *)\nsum = term, { "+", term } ;\nterm = "(", sum, ")" | "a" ;',
        '<sum> ::= <term> [ "+" <sum> ]\n<term> ::= "(" <sum> ")" | "a"',
        '<sum> ::= <term> + <sum> | <term>\n<term> ::= ( <sum> ) | "a"',
        "sum : term | term ('+' term)+ ;\nterm : '(' sum ')'\n  | 'a'\n  ;",
        "sum ::= ( ('a' | '(' sum ')') '+' )* ( 'a' | '(' sum ')' ) ('+' 'a')?",
        '<?xml version="1.0"?>'
        + JFLAP.format(
            "".join(f"<production><left>S</left><right>{tail}</right></production>" for tail in ("S+S", "(S)", "a"))
        ),
    ],
)
def test_a_grammar_is_found_however_it_was_laid_out(text, tmp_path):
    (tmp_path / "answer").write_text(text, encoding="utf-8")
    sums = read("S -> S '+' S | '(' S ')' | 'a'")
    assert derivations(Grammar.load(tmp_path / "answer"), 7).keys() == derivations(sums, 7).keys()


def test_letters_may_be_typed_with_or_without_spaces():
    assert read("S → aSb | ε").accepts_many(["aabb", "a a b b", "aab"]) == [True, True, False]


def test_jflap_files():
    rows = [("S", "aSB"), ("S", "λ"), ("", ""), ("aB", ""), ("B", "&lt;")]
    text = JFLAP.format("".join(f"<production><left>{a}</left><right>{b}</right></production>&#13;\n" for a, b in rows))
    assert read(text, "jff").rules == read(text, "xml").rules == read("S -> 'a' S B |\n'a' B ->\nB -> '<'").rules


def test_several_gr_files_make_one_grammar(tmp_path):
    (tmp_path / "rules.gr").write_text("# first\n1 S N runs\n3\tROOT\tS . # most\n1 ROOT S\n")
    (tmp_path / "words.gr").write_text("2 N C#\n1 N Ada\n1 N Ada\n")
    expected = read("ROOT -> S '.' [0.75] | S [0.25]\nS -> N 'runs' [1]\nN -> 'C#' [0.5] | 'Ada' [0.5]")
    assert load_gr([tmp_path / "rules.gr", tmp_path / "words.gr"]) == expected == read(expected.to_text("gr"), "gr")


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("cfg", " \n# nothing\n", "no rules"),
        ("cfg", "# a\nS -> 'a'\n\nS -> 'b", "line 4: a quote is not closed"),
        ("cfg", "S -> 'a'\nS 'b'", "line 2: .* is no rule"),
        ("cfg", "S -> 'a' [0.5]\nS -> 'b'", "line 2: only some rules"),
        ("cfg", "S -> C [1]\nC -> 'a' [0.7] | 'b' [0.7]", "C add up to 1.4"),
        ("cfg", "S -> 'a' [0,5] | 'b' [0,5]", "line 1: .* is no probability"),
        ("cfg", "S -> 'a' T -> 'b'", "two arrows"),
        ("cfg", "S -> 'a' + 'b'", "straight quotes"),
        ("cfg", "S -> ‘a’ S | 'b'", "straight quotes"),
        ("cfg", "S -> NP VP\nNP -> Ada\n\nVP runs very fast indeed", "line 4: .* is no rule"),
        ("cfg", "S -> the dog\nbarks very loudly", "line 2: .* is no rule"),
        ("cfg", "S aab\nA → a", "line 1: .* is no rule"),
        ("cfg", 'Sums\n\nsum = "1"\n { "+" one } ;', "line 4: 'one' has no rule"),
        ("ebnf", 'sum = "1" { "+" "1" ;', "{ is not closed"),
        ("ebnf", 'sum = "1" (* "+" "1" ;', "comment is not closed"),
        ("ebnf", "sum = " + "(" * 5000, "limit of 100"),
        ("cfg", "S -> 'a' <N>", "no token class"),
        ("cfg", "%class <N> '('\nS -> <N>", "line 1: the pattern"),
        ("cfg", "%begin S", "not understood"),
        ("cfg", "#%tokens nonesuch\nS -> 'a'", "no tokenizer named"),
        ("textbook", "S → a\nab → b", "line 2: .* no nonterminal on its left"),
        ("textbook", "Start A b\nA → a", "line 1: .* is no rule"),
        ("textbook", "S - aAb\nA → a", "line 1: .* is no rule"),
        ("xml", "<grammar version='1'>\n<start>", "line 2: malformed XML"),
        ("xml", "<grammar version='2'/>", "newer META"),
        ("xml", "<grammar version='1'>\n<rules/></grammar>", "line 2: not a META grammar"),
        ("jff", "<structure><type>pda</type></structure>", "not a grammar"),
        ("gr", "1 S a\nS b", "line 2: expected a weight"),
        ("gr", "-1 S a", "line 1"),
        ("gr", "0 S a", "weights of S are all 0"),
        ("dot", "digraph {}", "cannot be read"),
    ],
)
def test_faults_are_named(format, text, message):
    with pytest.raises(MetaError, match=message):
        read(text, format)


@pytest.mark.parametrize("format", ["gr", "jff"])
def test_what_a_format_cannot_hold_is_refused(format):
    with pytest.raises(MetaError, match="token class NUMBER"):
        Grammar.load(meta_corpora.path("calculator.cfg")).to_text(format)


def damaged_texts(format, count):
    stored, owls = Grammar.load(STORED), Grammar.load(meta_corpora.path("owls.pcfg"))
    text = {
        "cfg": str(stored),
        "ebnf": 'a = b, { "+" [ a ] }* ; (* c *)\nb ::= ( "1" | <a> )+ .',
        "xml": STORED.read_text(encoding="utf-8"),
        "textbook": "E → TE' | <a b> \"x\"\nE' → +TE' | ε\n | S_1 a",
    }.get(format) or owls.replace(tokenizer="chars").to_text(format)
    random = Random(format)
    for _ in range(count):
        damaged = text
        for _ in range(random.randint(1, 3)):
            at, other = random.randrange(len(damaged) + 1), random.randrange(len(text))
            patch = random.choice(["", random.choice(PIECES), text[other : other + 9], "nan", "INF", "1e999", "²", "-"])
            damaged = damaged[:at] + patch + damaged[at + random.choice([0, 1, 1, 4, 30]) :]
        yield damaged


@pytest.mark.parametrize("format", ["cfg", "xml", "textbook", "ebnf", "jff", "gr"])
def test_damaged_files_give_a_grammar_or_a_message(format):
    for text in damaged_texts(format, 500):
        with contextlib.suppress(MetaError):
            assert isinstance(read(text, format), Grammar)
