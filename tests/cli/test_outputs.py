"""An output never costs an input or another output, and is what its name says."""

import subprocess
import sys
from pathlib import Path

import pytest

from meta import Corpus, MetaError, Sample
from meta.core.saving import save, save_model
from meta.core.tables import save_table

FILES = {
    "g.cfg": "S -> 'a' S 'b' | 'a' 'b'\n",
    "ex/1.txt": "a b\n",
    "ex/deep/2.cfg": "a a b b\n",
    "site/index.html": "<p>Hello</p>",
    "stop.html": "hello\n",
    "check.cfg": "exit 0\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)
    yield
    assert {name: Path(name).read_text() for name in FILES} == FILES


@pytest.mark.parametrize(
    "line",
    [
        "learn|ex|-o|ex/1.txt",
        "learn|.|-o|ex/deep/2.cfg",
        "learn|ex/1.txt|--negative|ex/deep|-o|ex/deep/2.cfg",
        "learn|ex|--oracle|sh check.cfg|-o|check.cfg",
        "text|frequencies|site|--html|site/index.html",
        "text|frequencies|site|-f|stopwords:file=stop.html|--html|./stop.html",
    ],
)
def test_an_input_is_spared_however_it_is_named(meta, line):
    result = meta(*line.split("|"))
    assert (result.exit_code, "also an input" in result.stderr) == (2, True)


def test_the_file_behind_standard_input_is_spared():
    with Path("ex/1.txt").open() as stream:
        command = [sys.executable, "-m", "meta", "parse", "g.cfg", "-o", "ex/1.txt"]
        done = subprocess.run(command, stdin=stream, capture_output=True, text=True)
    assert (done.returncode, "also an input" in done.stderr) == (2, True)


def test_two_outputs_need_two_names(meta):
    result = meta("text", "classify", "ex", "-o", "both", "--html", "./both")
    assert (result.exit_code, "two outputs" in result.stderr) == (2, True)


def test_a_folder_does_not_take_in_its_own_output(meta):
    runs = [meta("learn", "ex", "--jobs", 1, "-o", "ex/g.cfg") for _ in range(2)]
    assert [(run.exit_code, run.stdout) for run in runs] == [(0, runs[0].stdout)] * 2
    assert len(Sample.read("ex")) == Corpus.read("ex").count() == 2
    save("ex/deep/from-python.txt", "b a")
    assert len(Sample.read("ex")) == 2
    Path("ex/g.cfg").write_text("a a a b b b")
    assert len(Sample.read("ex")) == 3


def test_an_extended_grammar_may_be_replaced(meta):
    Path("old.cfg").write_text(FILES["g.cfg"])
    assert meta("learn", "ex", "--extend", "old.cfg", "-o", "old.cfg", "--jobs", 1, "--time-limit", 5).exit_code == 0


@pytest.mark.parametrize(
    "line",
    ["compare g.cfg --csv r.xlsx", "text frequencies site --html r.pdf", "text classify ex -o m.json",
     "generate g.cfg -o s.docx", "parse g.cfg -s a -o tree.png", "learn ex --plot-history h.jpg"],
)  # fmt: skip
def test_a_name_that_promises_another_format_is_refused_before_the_work(meta, line):
    result = meta(*line.split())
    assert (result.exit_code, result.stdout, "does not come as" in result.stderr) == (2, "", True)
    assert not Path(line.split()[-1]).exists()


def test_python_refuses_such_names_too():
    with pytest.raises(MetaError, match=r"does not come as \.xlsx"):
        save_table("r.xlsx", ["a"], [])
    with pytest.raises(MetaError, match=r"does not come as \.lexc"):
        save_model("m.lexc", "kind", 1, {}, {})


def test_the_file_behind_standard_output_is_not_read():
    with Path("ex/list.txt").open("w") as stream:
        subprocess.run([sys.executable, "-m", "meta", "text", "documents", "ex"], stdout=stream, check=True)
    assert "1.txt" in Path("ex/list.txt").read_text() and "list.txt" not in Path("ex/list.txt").read_text()


def test_a_file_that_is_named_twice_is_read_once():
    assert Corpus.read("ex/1.txt", "ex", "./ex/", "ex/deep", "site").count() == 3
