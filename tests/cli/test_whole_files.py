import json
import shlex
import sys
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def files(meta):
    Path("g.cfg").write_text("#%tokens code\n%class <N> '[0-9]+'\nS -> '[' L ']'\nL -> <N> | L ',' <N>")
    Path("in/deeper").mkdir(parents=True)
    Path("in/good.txt").write_text("[1,\n 22]\n")
    Path("in/deeper/bad.txt").write_text("[1,\n\t2 3]\n")


def test_each_file_gets_a_verdict_and_a_caret(meta):
    result = meta("parse", "g.cfg", "--whole", "in", "-k", "0")
    assert result.exit_code == 1
    assert result.stdout.splitlines() == [
        "# in/deeper/bad.txt:2:4: rejected: token 5, '3', does not fit; expected ']' or ','",
        "#    2 3]",
        "#      ^",
        "# in/good.txt: accepted",
    ]
    assert meta("parse", "g.cfg", "--whole", "in", "in/good.txt", "--accepted").stdout == "in/good.txt\n" * 2
    assert meta("parse", "g.cfg", "--whole", "--start", "L", input="1,\n2").exit_code == 0
    assert "--whole" in meta("parse", "g.cfg", "in").stderr
    assert "no rule named" in meta("parse", "g.cfg", "--start", "l", "-s", "1").stderr


def test_a_file_that_fails_line_by_line_gets_a_hint(meta):
    Path("L.g4").write_text("grammar L; s : '[' ~']'* ']' ; X : [0-9,]+ ; W : [ \\n] -> skip ;")
    assert "give --whole" in meta("parse", "L.g4", "in/good.txt").stderr
    assert meta("parse", "L.g4", "in/good.txt", "--whole").exit_code == 0


def test_json_has_nested_nodes_with_offsets(meta):
    bad, good = map(json.loads, meta("parse", "g.cfg", "--whole", "in", "--json").stdout.splitlines())
    assert (bad["accepted"], bad["line"], bad["column"], bad["nodes"]) == (False, 2, 4, None)
    assert good["file"] == "in/good.txt" and good["tree"] == "(S [ (L (L 1) , 22) ])"
    assert good["nodes"]["children"][1]["children"][2] == {"text": "22", "class": "N", "start": 5, "end": 7}


def test_nodes_may_be_of_any_depth(meta):
    line = meta("parse", "g.cfg", "--json", "-s", "[" + "1," * 1500 + "1]").stdout
    assert line.count('"label": "L"') == 1501 and line.count("{") == line.count("}")


def test_offsets_are_those_of_the_text_as_given(meta):
    Path("accents.cfg").write_text("S -> 'é' 'x'")
    nodes = json.loads(meta("parse", "accents.cfg", "--json", "-s", "e\u0301 x").stdout)["nodes"]
    assert [(token["start"], token["end"]) for token in nodes["children"]] == [(0, 2), (3, 4)]


def test_a_folder_gets_a_file_for_each_text_and_loses_none(meta):
    for _ in range(2):
        assert meta("generate", "g.cfg", "-n", 4, "-o", "out/", "--suffix", "lst").exit_code == 0
    assert len(list(Path("out").glob("*.lst"))) == 8
    assert meta("parse", "g.cfg", "--whole", "out").exit_code == 0


def test_an_oracle_keeps_the_valid_texts(meta):
    Path("two.cfg").write_text("S -> 'yes' | 'no'")
    oracle = shlex.join([sys.executable, "-S", "-c", "raise SystemExit(input() != 'yes')"])
    result = meta("generate", "two.cfg", "--all", "-o", "out/", "--oracle", oracle)
    assert "1 of 2 texts (50.0%)" in result.stderr
    assert [path.read_text() for path in Path("out").iterdir()] == ["yes"]


def test_a_table_holds_no_formula(meta):
    Path("sum.cfg").write_text("S -> '=1+1' | 'a,b'")
    meta("generate", "sum.cfg", "--all", "-o", "o.csv")
    assert Path("o.csv").read_text() == 'sentence\n\'=1+1\n"a,b"\n'
