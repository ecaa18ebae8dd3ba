import itertools
import re
from random import Random

import lark
import pytest

from meta import Grammar, MetaError, NonTerminal, ProductionRule, Terminal, TokenClass, generate
from tests.grammar.analysis.brute_force import derivations, random_grammar, strings

GBNF_PIECE = re.compile(r'::=|[a-z][a-z0-9-]*|"(?:[^"\\]|\\.)*"|\[(?:[^\]\\]|\\.)*\]|\{[\d,]+\}|[()|?*+]|\s+')
PATTERNS = [
    r"\d+",
    r'"(?:[^"\\]|\\"|\\\\)*"',
    r"a*b?",
    r"(?i)a|ab",
    r"^[\x2a-\x2f/]{1,2}$",
    r"[^a]",
    r"(?s).b",
    r"(a?)*\]",
    r"\S+\t?",
]


def accepts(parser, text):
    try:
        parser.parse(text)
    except lark.UnexpectedInput:
        return False
    return True


def read_gbnf(text):
    """GBNF as a grammar of characters, to check that it says what it should and has no left recursion."""
    rules, fresh = [], (NonTerminal(f"#{number}") for number in itertools.count())

    def define(tails, head=None):
        head = head or next(fresh)
        rules.extend(ProductionRule(head, tail) for tail in tails)
        return head

    def choice(pieces):
        tails = [[]]
        for piece in pieces:
            tail = tails[-1]
            if piece == ")":
                break
            if piece == "|":
                tails.append([])
            elif piece == "(":
                tail.append(define(choice(pieces)))
            elif piece[0] == '"':
                tail.append(
                    define([map(Terminal, piece[1:-1].encode("latin-1", "backslashreplace").decode("unicode_escape"))])
                )
            elif piece[0] == "[":
                tail.append(TokenClass(piece, piece))
            elif piece[0] in "?*+{":
                bounds = {"?": "0,1", "*": "0,", "+": "1,"}.get(piece, piece[1:-1]).split(",")
                item, least, more = tail.pop(), int(bounds[0]), next(fresh)
                extra = [[item] * n for n in range(int(bounds[-1]) - least + 1)] if bounds[-1] else [[], [item, more]]
                tail.append(define([[item] * least + [define(extra, more)]]))
            else:
                tail.append(NonTerminal(piece))
        return tails

    for statement in re.split(r"\n(?=[a-z])", text):
        pieces = GBNF_PIECE.findall(statement)
        assert "".join(pieces) == statement
        name, arrow, *rest = (piece for piece in pieces if piece.strip())
        assert arrow == "::="
        define(choice(iter(rest)), NonTerminal(name))
    grammar = Grammar(rules, NonTerminal("root"), tokenizer="chars")
    assert set(grammar.nonterminals) == {rule.left for rule in rules}
    nullable, corners = set(), set()
    for _ in rules:
        nullable |= {rule.left for rule in rules if nullable.issuperset(rule.tail)}
    for rule in rules:
        corners |= {(rule.left, s) for i, s in enumerate(rule.tail) if nullable.issuperset(rule.tail[:i])}
    while corners:
        heads = {head for head, _ in corners}
        remaining = {(head, corner) for head, corner in corners if corner in heads}
        assert remaining != corners, "left recursion"
        corners = remaining
    return grammar


def exportable(seeds, **options):
    return [grammar for seed in seeds if derivations(grammar := random_grammar(seed, **options), 4)]


@pytest.mark.parametrize("tokenizer", ["words", "chars", "letters"])
def test_lark_gives_our_verdicts(tokenizer):
    texts = ["".join(string) for string in strings(["a", "b ", " "], 3)]
    for grammar in exportable(range(14), words=["a", "b", "ab"], names=["S", "start", "É+"]):
        grammar = grammar.replace(tokenizer=tokenizer)
        if language := [s for s in derivations(grammar, 6) if tokenizer == "words" or "ab" not in s]:
            parser = lark.Lark(grammar.to_text("lark"))
            for text in texts:
                assert accepts(parser, text) == (grammar.sentence(text) in language), (str(grammar), text)


@pytest.mark.parametrize("tokenizer", ["words", "chars"])
def test_gbnf_has_our_sentences(tokenizer):
    for grammar in exportable(range(100), names=["S", "root", "1"]):
        grammar = grammar.replace(tokenizer=tokenizer)
        found = derivations(read_gbnf(grammar.to_text("gbnf")), 7 if tokenizer == "words" else 4)
        assert set(map("".join, found)) == set(map(grammar.tokenizer.join, derivations(grammar, 4))), str(grammar)


@pytest.mark.parametrize("tokenizer", ["words", "chars"])
def test_odd_terminals_survive(tokenizer):
    words = [*"\"'\\/|#é😀\0*[-^", '\\"', "\\\\", "\\n", "\\x41", "'''", "a/i", " ", "\n"]
    grammar = Grammar([ProductionRule(NonTerminal("S"), [Terminal(word)]) for word in words], tokenizer=tokenizer)
    parser, gbnf = lark.Lark(grammar.to_text("lark")), read_gbnf(grammar.to_text("gbnf"))
    expected = [word for word in words if grammar.tokenizer.split(word) == [word]]
    assert [word for word in [*words, "A", "n"] if accepts(parser, word)] == expected
    assert set(map("".join, derivations(gbnf, 5))) == set(expected)


@pytest.mark.parametrize("tokenizer", ["words", "chars"])
@pytest.mark.parametrize("pattern", PATTERNS)
def test_token_classes_survive(pattern, tokenizer):
    grammar = Grammar(
        [ProductionRule(NonTerminal("S"), [TokenClass("C", pattern), Terminal("!")])], tokenizer=tokenizer
    )
    random, join = Random(0), grammar.tokenizer.join
    texts = [join(["".join(random.choices('aAb1٣*/"\\] \t', k=random.randrange(4))), "!"]) for _ in range(150)]
    texts = [text for text in texts + list(map(str, generate(grammar, 20))) if join(grammar.sentence(text)) == text]
    expected = grammar.accepts_many(texts)
    parser = lark.Lark(grammar.to_text("lark"))
    assert [accepts(parser, text) for text in texts] == expected
    if any(expected):
        assert read_gbnf(grammar.to_text("gbnf")).accepts_many(texts) == expected


def test_exports_of_a_grammar_of_code():
    grammar = Grammar.from_text(r"""
        #%tokens code {"comments": ["#"], "compounds": ["<="]}
        %class <NAME> '[a-z]+' 'x'
        %class <NOTE> '#[^\n]*' '# so'
        S -> 'if' <NAME> '<=' <NAME> S | <NAME> '<' '=' | <NOTE> S
    """)
    texts = ["if a<=b c< =", "ifa<=b c< =", "if a< =b c< =", "c<=", "# c< =", "# x\nc< ="]
    parser = lark.Lark(grammar.to_text("lark"))
    assert [accepts(parser, text) for text in texts] == grammar.accepts_many(texts) == [True, *[False] * 4, True]
    assert all(grammar.accepts_many(map(str, generate(read_gbnf(grammar.to_text("gbnf")), 50))))


def test_long_rules_are_wrapped():
    grammar = Grammar.from_text("S -> " + " | ".join(f"'word{n}'" for n in range(40)) + " |")
    assert accepts(lark.Lark(grammar.to_text("lark")), "word39") and accepts(lark.Lark(grammar.to_text("lark")), "")
    assert len(derivations(read_gbnf(grammar.to_text("gbnf")), 6)) == 41


@pytest.mark.parametrize(
    ("format", "text", "message"),
    [
        ("lark", "S -> A B\nA B -> 'a'", "not context-free"),
        ("gbnf", "S -> S 'a'", "accepts no text"),
        ("gbnf", "%class <C> '(?!00)[0-9]+'\nS -> <C>", "look ahead"),
    ],
)
def test_what_cannot_be_exported_is_refused(format, text, message):
    with pytest.raises(MetaError, match=message):
        Grammar.from_text(text).to_text(format)
