import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import meta_corpora
from meta import Grammar

ANBN = "ab\naabb\naaabbb\naaaabbbb\n"


def test_examples_in_and_a_grammar_out(meta):
    learned = meta("learn", "-", "-o", "g.xml", input=ANBN)
    assert learned.exit_code == 0
    assert "S -> 'a' 'b' | 'a' S 'b'" in learned.stdout
    assert "accepts 4 of 4 positives" in learned.stderr
    assert Grammar.load("g.xml").origin.strategy == "auto"
    assert [meta("parse", "g.xml", input=text).exit_code for text in ("aaaaabbbbb", "aab")] == [0, 1]


def test_json_has_the_grammar_the_settings_and_the_account(meta):
    record = json.loads(meta("learn", "-", "--json", "--strategy=compression", "--patience", 2, input=ANBN).stdout)
    assert Grammar.from_text(record["grammar"]).accepts("aaaaabbbbb")
    assert (record["settings"], record["account"]["errors"]) == ({"patience": 2}, 0)


def test_help_shows_the_options_of_the_strategy_named(meta):
    assert "--symbols" in meta("learn", "--strategy", "contrastive", "--help").stdout
    assert "--symbols" not in meta("learn", "--help").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.txt"], "missing.txt: there is no such file"),
        (["empty.txt"], "no sentences"),
        (["s.txt", "--negative", "s.txt"], "labelled both"),
        (["s.txt", "--strategy", "magic"], "Choose from: active, auto"),
        (["s.txt", "--population", "5"], "--population"),
        (["s.txt", "--patience", "0"], "patience"),
        (["s.txt", "--tokens", "wrds"], "no tokenizer named"),
        (["s.txt", "--extend", "old.xml"], "old.xml"),
        (["s.txt", "-o", "no/g.xml"], "there is no folder"),
        (["s.txt", "-o", "g.doc"], ".xml"),
        (["s.txt", "-o", "s.txt"], "also an input"),
        (["empty.txt", "-o", "old.xml"], "no sentences"),
    ],
)
def test_bad_use_is_explained_and_damages_nothing(meta, arguments, message):
    files = {"s.txt": ANBN, "empty.txt": "", "old.xml": "<grammar"}
    for name, text in files.items():
        Path(name).write_text(text)
    result = meta("learn", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_bundled_examples_are_listed_and_printed(meta):
    listed = [json.loads(line)["name"] for line in meta("examples", "--json").stdout.splitlines()]
    assert len(set(listed)) == len(listed)
    assert all(meta_corpora.path(name).is_file() for name in listed)
    assert meta("examples", "commands").stdout.startswith("stop\n")
    assert meta("examples", "nothing").exit_code == 2


def test_help_imports_no_heavy_library():
    script = "import sys; from meta.cli.main import program; program.list_commands(None); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "meta.cli.learn" in modules
    assert not {"numpy", "numba", "pydantic", "rich", "lxml"} & set(modules)


def test_a_closed_pipe_ends_the_program_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "meta", "examples"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
