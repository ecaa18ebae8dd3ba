import random

import pytest
from lark import Lark, LarkError

from meta import Grammar, MetaError, NonTerminal, ProductionRule, ProgramTokenizer, Terminal, TokenClass, generate

LONG = r"\[(?P<level>=*)\[[\s\S]*?\](?P=level)\]"
QUOTED = r"'(?:[^'\n]|'')*'"
TOKENIZER = ProgramTokenizer(
    comments=(r"--[^\n]*", r"/\*[\s\S]*?\*/"),
    strings=(LONG, "r" + QUOTED, QUOTED),
    number=r"\d+(?:\.\d+)?\w*",
    operators=("<=", "<<=", ".."),
    caseless=("IF", "RETURN"),
)
BY_LINES = TOKENIZER.replace(skip=" ", lines=True)
CLASSES = {
    "NAME": TokenClass("NAME", r"(?!(?:(?i:IF|RETURN))\Z)(?:[A-Za-z]+|(?P<undrawn>(?!\d)\w+))", ("x",)),
    "INTEGER": TokenClass("INTEGER", "(?:[1-9]|(?P<undrawn>[0-9]+))", ("7",)),
    "STRING": TokenClass("STRING", rf"(?:'[a-z]*'|r'[a-z]'|(?P<undrawn>{LONG}|r{QUOTED}|{QUOTED}))", ("'a'",)),
}
PIECES = [
    *("if ", "If", "RETURN", "return ", "x", "r", "iffy", "é1", "7", "12", "1.5", "'a''b'", "'--'", "[=[ ]] ]=]"),
    *("<", "<=", "=", "-", "-", "..", ".", "[", "]", " ", " ", "\n", "-- '\n", "/* < */"),
]


def grammar(tokenizer):
    end = ["\n"] if tokenizer.lines else []
    rules = [
        ("S", []),
        *(("S", ["S", keyword, "E", *end]) for keyword in ("IF", "RETURN")),
        *(("E", ["E", sign, "V"]) for sign in ("<", "<=", "-", "..", ".")),
        *(("V", [name]) for name in CLASSES),
        ("E", ["V"]),
        ("V", ["-", "V"]),
        ("V", ["[", "E", "]"]),
    ]

    def symbol(name):
        return NonTerminal(name) if name in "SEV" else CLASSES.get(name) or Terminal(name)

    return Grammar([ProductionRule(symbol(head), list(map(symbol, tail))) for head, tail in rules], tokenizer=tokenizer)


def accepts(parser, text):
    try:
        parser.parse(text)
    except LarkError:
        return False
    return True


@pytest.mark.parametrize("tokenizer", [TOKENIZER, BY_LINES])
def test_lark_accepts_what_the_grammar_does(tokenizer):
    ours, chance = grammar(tokenizer), random.Random(0)
    theirs = Lark(ours.to_text("lark"))
    starts = "if ", "return", "\n-- a\n if x\n\nIF ", ""
    texts = [chance.choice(starts) + "".join(chance.choices(PIECES, k=chance.randint(1, 4))) for _ in range(500)]
    verdicts = ours.accepts_many(texts)
    assert sum(verdicts) > 40
    assert [text for text, verdict in zip(texts, verdicts, strict=True) if accepts(theirs, text) != verdict] == []


@pytest.mark.parametrize("tokenizer", [TOKENIZER, BY_LINES])
def test_gbnf_yields_only_what_the_grammar_accepts(tokenizer):
    ours = grammar(tokenizer)
    theirs = Grammar.from_text(ours.to_text("gbnf"), "gbnf")
    assert all(ours.accepts_many(map(str, generate(theirs, 100, seed=0, length=(1, 40)))))
    end = " \n" * tokenizer.lines
    assert theirs.accepts_many([f"IF {name}{end}" for name in ("iff", "i", "iF")]) == [True, True, False]


def test_gbnf_writes_no_space_where_tokens_must_touch():
    theirs = Grammar.from_text(grammar(TOKENIZER.replace(tight=(("]", "]"),))).to_text("gbnf"), "gbnf")
    assert theirs.accepts_many(["IF [ [ x]]", "IF [ [ x ] ]"]) == [True, False]


@pytest.mark.parametrize("format", ["lark", "gbnf"])
def test_indentation_is_refused(format):
    with pytest.raises(MetaError, match="cannot say indentation"):
        grammar(BY_LINES.replace(indent="  ")).to_text(format)
