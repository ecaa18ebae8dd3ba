import csv
import json
import signal
from subprocess import PIPE

import psutil
import pytest

from meta import Grammar, LearnStrategy, MetaError, Problem, Sample, compare
from meta.grammar.analysis.scoring import evaluate
from meta.grammar.comparison import thesis
from meta.grammar.comparison.report import report
from tests.grammar.comparison.unruly import Unruly

SMALL = {"size": 30, "max_length": 8}


def test_a_failure_costs_one_cell():
    expected = {
        "seize": "hung",
        "sleep": "hung",
        "raise": "crashed",
        "exit": "crashed",
        "refuse": "refused",
        "quit": "no grammar",
        "misfit": "misfits",
        "nothing": "fits",
    }
    learners = {does: Unruly(does=does) for does in expected}
    comparison = compare(["formal-anbn"], learners, seeds=1, time_limit=0.5, jobs=3, **SMALL)
    outcomes = {outcome.learner: outcome for outcome in comparison.outcomes}
    assert {learner: outcome.status for learner, outcome in outcomes.items()} == expected
    assert outcomes["raise"].detail.startswith("ZeroDivisionError: <b>oops</b> (unruly.py, line ")
    assert "status 7" in outcomes["exit"].detail
    right, wrong = outcomes["nothing"], outcomes["misfit"]
    assert (right.identified, right.recall, right.rejection, right.precision, right.size) == (True, 1, 1, 1, 5)
    assert (wrong.identified, wrong.recall, wrong.precision) == (False, pytest.approx(1 / 12), 1)
    assert right.grammar.accepts("a a b b")
    page = str(report(comparison))
    assert "&lt;b&gt;oops" in page
    assert "<b>" not in page
    assert page.count("<img") == 3


def test_a_run_is_ended_at_its_memory_limit():
    comparison = compare(["formal-anbn"], [Unruly(does="hoard")], seeds=1, time_limit=60, memory_limit=300, **SMALL)
    assert comparison.outcomes[0].status == "out of memory"


def test_a_learner_from_a_notebook_on_held_out_sentences():
    class Parrot(LearnStrategy):
        def learn(self, sample, run):
            yield Grammar.from_text("\n".join(f"S -> {' '.join(map(repr, words))}" for words in sample.positive))

    sample = Sample([f"a {n}" for n in range(10)] * 2, [f"b {n}" for n in range(10)])
    (summary,) = compare([Problem("words", sample)], [Parrot()], seeds=2, jobs=1).summaries()
    assert summary[:9] == ("words", "Parrot", 2, 2, 0, 0, 1, 0, 16)


def test_the_command_writes_its_files_and_uses_them_again(meta, tmp_path, caplog):
    arguments = ["compare", "--pair", "ts-abc-5", "formal-abc", "-l", "edsm:search=false", "--seeds", 2, "--jobs", 1]
    first = meta(*arguments, "-o", "out", "--json")
    assert first.exit_code == 0
    assert json.loads(first.stdout)["fit"] == 2
    with (tmp_path / "out/results.csv").open() as stream:
        assert [(row["learner"], row["seed"]) for row in csv.DictReader(stream)] == [
            ("edsm:search=False", "0"),
            ("edsm:search=False", "1"),
        ]
    assert "ts-abc-5" in (tmp_path / "out/report.html").read_text()
    assert meta(*arguments, "-o", "out", "--json").stdout == first.stdout
    assert "2 of 2 runs" in caplog.text
    next((tmp_path / "out/runs").iterdir()).write_text('{"version": 1, "outc')
    assert json.loads(meta(*arguments, "-o", "out", "--json").stdout)["fit"] == 2
    assert "1 of 2 runs" in caplog.text
    caplog.clear()
    meta(*arguments, "-o", "out", "--time-limit", 9)
    assert "Resuming" not in caplog.text


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_killed_comparison_resumes(how, start, until, marks, held, tmp_path):
    command = *held, "--seeds", 2, "--jobs", 1
    first = start(*command)
    (mark,) = until(lambda: list(marks.glob("1 *")))
    learner = psutil.Process(int(mark.name.split()[2]))
    until(lambda: list((tmp_path / "home").rglob("*.json")))
    first.send_signal(how)
    assert first.wait() == (130 if how == signal.SIGINT else -how)
    until(lambda: not learner.is_running() or learner.status() == psutil.STATUS_ZOMBIE)

    (marks / "hold").unlink()
    output, notes = start(*command, stdout=PIPE, stderr=PIPE).communicate()
    assert "Resuming: 1 of 2" in notes
    assert [json.loads(line)["identified"] for line in output.splitlines()] == [True, True]
    assert sorted(mark.name[0] for mark in marks.iterdir()) == ["0", "1", "1"]
    assert not list((tmp_path / "home").rglob("*.json"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a grammar"),
        (["nowhere"], "no such file, and no such example"),
        (["plain.txt"], "2 positive and 0 negative sentences are too few"),
        (["formal-anbn", "-l", "nobody"], "no learner named 'nobody'"),
        (["formal-anbn", "-l", "edsm:beam=0"], "bad setting beam"),
        (["formal-anbn", "-l", "edsm", "-o", "plain.txt"], "cannot keep results"),
        (["formal-anbn", "--csv", "no/table.csv"], "there is no folder"),
        (["empty.cfg", "-l", "edsm"], "the grammar has no sentence"),
    ],
)
def test_bad_use_is_named_before_any_run(meta, tmp_path, arguments, message):
    (tmp_path / "plain.txt").write_text("a b\na a b b\n")
    (tmp_path / "empty.cfg").write_text("S -> 'a' S\n")
    result = meta("compare", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_single_name_is_not_taken_for_a_list():
    with pytest.raises(MetaError, match="list of problems"):
        compare("formal-anbn")


def test_the_thesis_sets_have_the_published_sizes():
    sizes = []
    for problem in thesis.problems():
        positive = problem.train.positive
        length = sum(map(len, positive)) / len(positive)
        sizes.append((len(positive), pytest.approx(length, abs=0.06), len(set().union(*positive))))
        assert len(set(problem.train.negative)) >= 20
        assert evaluate(problem.test, problem.train).errors == 0
    assert sizes[:5] == [(2, 3, 3), (4, 3, 3), (5, 3, 3), (6, 3.5, 3), (7, 3.8, 3)]
    assert sizes[5:] == [(2, 4, 5), (4, 4.75, 8), (6, 4.5, 9), (8, 4.75, 12), (10, 4.8, 13)]


def test_one_command_prints_both_tables(meta):
    learner = "inductive-cyk:search=random,restarts=1"
    output = meta("compare", "--thesis", "-l", learner, "--seeds", 1, "--jobs", 1).stdout
    assert "Table 5.3" in output
    assert "636345" in output.partition("Table 5.5")[2]
    assert output.count("5 of 5") == 2
