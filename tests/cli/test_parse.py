import json
import math
import subprocess
import sys
from pathlib import Path

import pytest
from lxml import etree

from meta.grammar.model.tree import read_trees


@pytest.fixture(autouse=True)
def grammars(meta):
    Path("anbn.cfg").write_text("S -> 'a' S 'b' |")
    Path("pairs.pcfg").write_text("S -> S S [0.1] | 'a' [0.9]")
    Path("loop.cfg").write_text("S -> S | 'a'")
    Path("doubling.cfg").write_text("S -> L 'a' R\nL -> L D |\nD 'a' -> 'a' 'a' D\nD R -> R\nR ->")


def test_trees_and_rejections_read_back_as_a_treebank(meta):
    Path("in.txt").write_bytes("\ufeffa b\r\n\r\nε\r\n a a b \r\n".encode())
    result = meta("parse", "anbn.cfg", "in.txt")
    rejected = "# line 4, ' a a b ': rejected: it ends after token 3; expected 'b'"
    assert (result.exit_code, result.stdout.splitlines()) == (1, ["(S a (S) b)", "(S)", rejected])
    assert len(list(read_trees(result.stdout))) == 2
    assert meta("parse", "anbn.cfg", "-s", "a b", "-s", "").exit_code == 0


@pytest.mark.parametrize(
    ("option", "given", "status", "printed"),
    [
        ("--accepted", "a  b \nb\n", 0, "a  b \n"),
        ("-v", "a b\nb\n", 0, "b\n"),
        ("--accepted", "b\n", 1, ""),
        ("-v", "", 1, ""),
    ],
)
def test_filter(meta, option, given, status, printed):
    result = meta("parse", "anbn.cfg", option, input=given)
    assert (result.exit_code, result.stdout) == (status, printed)


def test_json(meta):
    result = meta("parse", "pairs.pcfg", "--json", "--count", "--probability", "-k", 5, input="a a a\na b")
    good, bad = map(json.loads, result.stdout.splitlines())
    assert (good["accepted"], good["count"], len(set(good["trees"]))) == (True, 2, 2)
    assert good["log_probability"] == pytest.approx(math.log(2 * 0.1**2 * 0.9**3))
    assert good["tree_log_probabilities"] == pytest.approx([good["best_log_probability"]] * 2)
    assert (bad["accepted"], bad["position"], bad["expected"], bad["log_probability"]) == (False, 1, ["a"], "-inf")


def test_numbers_past_floats(meta):
    Path("rare.pcfg").write_text("S -> 'a' S [1e-10] | 'b' [0.9999999999]")
    assert "probability 1e-500" in meta("parse", "rare.pcfg", "--probability", "-s", "a " * 50 + "b").stdout
    assert f"{math.comb(98, 49) // 50} trees" in meta("parse", "pairs.pcfg", "--count", "-s", "a " * 50).stdout
    assert "endlessly many trees" in meta("parse", "loop.cfg", "--count", "-s", "a").stdout


@pytest.mark.parametrize("options", [[], ["--accepted"]])
def test_an_undecided_line_does_not_stop_the_others(meta, options):
    result = meta("parse", "doubling.cfg", "--strategy", "search", "--max-forms", 2000, *options, input="a a a\na a")
    assert result.exit_code == 3
    assert "undecided" in result.output
    assert result.stdout.endswith("a a\n" if options else "'a a': accepted\n")


def test_pictures(meta):
    assert meta("parse", "anbn.cfg", "-s", "a b", "-o", "tree.svg").exit_code == 0
    assert etree.parse("tree.svg").getroot().tag.endswith("svg")
    meta("parse", "pairs.pcfg", "-s", "a a a", "--all", "-o", "trees.html")
    assert Path("trees.html").read_text(encoding="utf-8").count("<svg") == 2
    assert r"\begin{forest}" in meta("parse", "anbn.cfg", "-s", "a b", "--draw", "tex").stdout
    assert "<table" in meta("parse", "anbn.cfg", "-s", "a b", "--table", "--draw", "html").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["anbn.cfg"], "no sentences"),
        (["anbn.cfg", "missing.txt"], "no such file"),
        (["anbn.cfg", "-s", "a b", "--probability"], "no probabilities"),
        (["anbn.cfg", "-s", "a b", "--trace"], "top-down"),
        (["anbn.cfg", "-s", "a b", "--strategy", "automaton"], "Use: auto, cyk, earley"),
        (["anbn.cfg", "-s", "a b", "--accepted", "--count"], "only the lines"),
        (["anbn.cfg", "-s", "a b", "-s", "a b", "--draw", "svg"], "one tree"),
        (["loop.cfg", "-s", "a", "--all"], "endlessly many"),
        (["doubling.cfg", "-s", "a", "--count"], "context-free"),
    ],
)
def test_bad_use_leaves_the_output_alone(meta, arguments, message):
    Path("out.txt").write_text("kept")
    result = meta("parse", *arguments, "-o", "out.txt", input="")
    assert (result.exit_code, Path("out.txt").read_text()) == (2, "kept")
    assert message in result.stderr


def test_a_tiny_job_does_not_load_numba():
    command = [sys.executable, "-X", "importtime", "-m", "meta", "parse", "pairs.pcfg", "--count", "-s", "a a a a"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "5 trees" in done.stdout
    assert "numpy" in done.stderr
    assert "numba" not in done.stderr


@pytest.mark.parametrize("count", ["", "3 2\n"])
def test_an_abbadingo_test_file_is_parsed(meta, count):
    Path("g.cfg").write_text("S -> '0' '1' | ε", encoding="utf-8")
    Path("test.a").write_text(f"{count}-1 2 0 1\n-1 1 0\n-1 0\n")
    assert meta("parse", "g.cfg", "test.a", "--accepted").stdout == "-1 2 0 1\n-1 0\n"
