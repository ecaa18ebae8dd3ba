import itertools
from pathlib import Path

import pytest
from lark import Lark

from meta import Grammar, InputError, generate
from tests.benchmarks.raw_text import succeeds

GRAMMARS = {
    'start: "[" [item ("," item)*] "]"\n?item: INT | start\n%import common.INT\n%ignore " "': "[], 1",
    'start: pair{"a", B}~1..2 "c"i?\npair{x, y}: x y+ -> both\nB: "b" | "bb"': "abcC",
    'start: NAME "=" NAME | "if" NAME |\nNAME: /f+/\n%ignore /#[^\\n]*/\n%ignore " "': "if= #",
}


@pytest.mark.parametrize(("text", "letters"), GRAMMARS.items())
def test_verdicts_are_those_of_lark(text, letters, tmp_path):
    grammar, theirs = Grammar.from_text(text, "lark"), succeeds(Lark(text, parser="lalr").parse)
    texts = ["".join(some) for length in range(6) for some in itertools.product(letters, repeat=length)]
    verdicts = grammar.accepts_many(texts)
    assert any(verdicts) and verdicts == list(map(theirs, texts))
    assert all(theirs(str(sentence)) for sentence in generate(grammar, 8))
    grammar.save(tmp_path / "g.xml")
    assert Grammar.load(tmp_path / "g.xml") == grammar


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('start: "a"\nb: (', "line 2"),
        ("start: missing", "missing"),
        ("start: X\n%declare X", "no pattern"),
        ("", "start"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        Grammar.from_text(text, "lark")


def test_diff_holds_a_grammar_against_a_lark_file(meta):
    Path("a.lark").write_text('start: "a"+ "b"\n%ignore " "')
    Path("b.cfg").write_text("S -> 'a' 'b' | 'a' 'a' 'b'")
    result = meta("grammar", "diff", "a.lark", "b.cfg")
    assert result.exit_code == 1 and "a a a b" in result.stdout
