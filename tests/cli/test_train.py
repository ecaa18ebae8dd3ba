from pathlib import Path

import pytest

from meta import Grammar


@pytest.fixture(autouse=True)
def files(meta):
    Path("bank").mkdir()
    Path("bank/a.mrg").write_text("( (S (NP-SBJ (N cats))\n   (VP (V sleep))) )\n")
    Path("bank/b.mrg").write_text("( (S (NP (N dogs)) (VP (V chase) (NP (N cats)))) )\n")
    Path("plain.txt").write_text("a b\na a b b\nb\n")
    Path("anbn.cfg").write_text("S -> 'a' S 'b' |")


def test_a_folder_of_trees(meta):
    assert "from 2 trees" in meta("grammar", "train", "bank", "--parents", 1, "-o", "g.xml").stderr
    assert meta("parse", "g.xml", "-s", "owls sleep").stdout == "(ROOT (S (NP (N owls)) (VP (V sleep))))\n"


def test_a_given_grammar(meta):
    result = meta("grammar", "train", "plain.txt", "--grammar", "anbn.cfg")
    assert [rule.probability for rule in Grammar.from_text(result.stdout).rules] == pytest.approx([0.6, 0.4])
    assert "Left out: 1" in result.stderr


@pytest.mark.parametrize(("file", "sentence"), [("plain.txt", "a a b b"), ("bank/a.mrg", "cats sleep")])
def test_random_symbols(meta, file, sentence):
    assert meta("grammar", "train", file, "--symbols", 2, "--iterations", 5, "-o", "g.pcfg").exit_code == 0
    assert Grammar.load("g.pcfg").accepts(sentence)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["plain.txt"], "add --grammar FILE or --symbols N"),
        (["bank", "--iterations", 3], "--iterations goes with plain sentences"),
        (["plain.txt", "--symbols", 2, "--splits", 1], "--splits goes with a treebank"),
        (["plain.txt", "--symbols", 2, "--grammar", "anbn.cfg"], "one of the two"),
        (["bank", "--splits", 9], "splits"),
        (["bank", "-o", "g.doc"], "format"),
    ],
)
def test_bad_use(meta, arguments, message):
    result = meta("grammar", "train", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
