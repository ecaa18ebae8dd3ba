import csv
import io
import json
import random
from pathlib import Path

import openpyxl
import pytest

from meta import Grammar, MetaError, extract_table, summarize
from meta.grammar.extraction import blocks
from meta.grammar.extraction.matcher import TemplateMatcher
from meta.grammar.extraction.trees import TreeReader
from meta.grammar.learning.records.log_grammar import log_grammar
from tests.benchmarks.made_up_logs import FORMATS, made_up
from tests.grammar.learning.records.test_templates import noise

LOG = """\
2026-03-12 10:00:01 INFO login user=ana from 10.0.0.1
2026-03-12 10:00:02 INFO login user=bo from 10.0.0.2

2026-03-12 10:00:03 ERROR job 7 failed after 2 tries
\tat a.B.c(B.java:1)
2026-03-12 10:00:04 INFO login user=@SUM from 10.0.0.3
"""
NEW = "2026-03-12 10:00:05 INFO disk 1 is full\n2026-03-12 10:00:06 INFO disk 22 is full\n=1+1 <b>\n"


@pytest.fixture
def learned(meta):
    Path("old.log").write_text(LOG)
    Path("new.log").write_text(LOG + NEW)
    assert meta("learn", "old.log", "-o", "g.cfg").exit_code == 0
    return Grammar.load("g.cfg")


def test_fields_are_named_from_keys_and_types(learned):
    record = learned.extract("2027-01-01 00:00:00 WARN login user=cy from 1.2.3.4\n")
    assert (record.rule, record.template) == ("LoginUserFrom", "<*> <*> login user=<*> from <*>")
    expected = {"timestamp": "2027-01-01 00:00:00", "level": "WARN", "user": "cy", "from_address": "1.2.3.4"}
    assert record.fields == expected
    assert not learned.extract("login")
    with pytest.raises(MetaError, match="list of lines"):
        learned.extract_many("login")


def test_json_has_an_object_for_each_line(learned, meta):
    result = meta("extract", "g.cfg", "--json", input=LOG + NEW)
    rows = list(map(json.loads, result.stdout.splitlines()))
    assert [(row["line"], row["record"]) for row in rows[:5]] == [(1, 1), (2, 2), (4, 4), (5, 4), (6, 6)]
    assert rows[2]["fields"] | {"job": "7", "tries": "2"} == rows[2]["fields"]
    assert (rows[-1]["accepted"], rows[-1]["template"], rows[-1]["rejected"]) == (False, None, "=1+1 <b>")
    assert (result.exit_code, "3 lines are rejected" in result.stderr) == (1, True)
    assert meta("extract", "g.cfg", "old.log").exit_code == 0


def test_text_stays_text_in_a_spreadsheet(learned, meta):
    for name in "t.csv", "t.tsv", "t.xlsx":
        meta("extract", "g.cfg", "new.log", "-o", name)
    rows = list(csv.DictReader(io.StringIO(Path("t.csv").read_text())))
    assert rows == list(csv.DictReader(io.StringIO(Path("t.tsv").read_text()), delimiter="\t"))
    assert (len(rows), rows[4]["user"], rows[-1]["rejected"]) == (8, "'@SUM", "'=1+1 <b>")
    header, *cells = openpyxl.load_workbook("t.xlsx").active.rows
    names = [cell.value for cell in header]
    assert (names, cells[2][names.index("job")].value) == (list(rows[0]), 7)
    assert (cells[-1][-1].value, cells[-1][-1].data_type) == ("=1+1 <b>", "s")


def test_one_rule_gives_a_narrow_table(learned, meta):
    header, row = meta("extract", "g.cfg", "old.log", "--rule", "JobFailedAfterTries").stdout.splitlines()
    assert (header.endswith("timestamp,level,job,tries,rejected"), row.endswith("ERROR,7,2,")) == (True, True)
    assert "It has: " in meta("extract", "g.cfg", "old.log", "--rule", "Job").stderr


def test_bad_input_leaves_no_output(learned, meta):
    Path("bad.log").write_bytes(b"\xff\n")
    for source, problem in ("bad.log", "not utf-8"), ("none.log", "no such file"):
        result = meta("extract", "g.cfg", source, "-o", "t.csv")
        assert (result.exit_code, problem in result.stderr, Path("t.csv").exists()) == (2, True, False)
    assert "does not come as" in meta("extract", "g.cfg", "old.log", "-o", "t.pdf").stderr


def test_the_summary_has_the_rare_first_and_the_rejected_by_kind(learned, meta):
    summary = summarize(learned, "new.log")
    assert [tally.lines for tally in summary.templates] == [1, 1, 3]
    assert summary.rejected == [("(no header) =<*> <b>", 1, 9), ("disk <*> is full", 2, 7)]
    result = meta("extract", "g.cfg", "new.log", "--summary", "--html", "r.html", "-o", "t.csv")
    assert result.stdout == f"{summary}\n"
    assert "&lt;b&gt;" in Path("r.html").read_text()
    assert len(Path("t.csv").read_text().splitlines()) == 9


def test_any_grammar_has_fields(meta):
    Path("g.cfg").write_text(
        "%class <NUMBER> '[0-9]+'\nS -> Switch | Timer\nSwitch -> 'turn' State 'the' Device\nState -> 'on' | 'off'\n"
        "Device -> 'fan' | 'desk' 'lamp'\nTimer -> 'wait' Times\nTimes -> <NUMBER> | <NUMBER> 'and' Times\n"
    )
    record = Grammar.load("g.cfg").extract("turn on the desk lamp")
    assert record[2:5] == ("turn <*> the <*>", {"state": "on", "device": "desk lamp"}, "Switch")
    assert meta("extract", "g.cfg", input="turn off the fan\nwait 1 and 2\nwait\n").stdout.splitlines() == [
        "line,accepted,rule,template,state,device,times,rejected",
        "1,true,Switch,turn <*> the <*>,off,fan,,",
        "2,true,Timer,wait <*>,,,1 and 2,",
        "3,false,,,,,,wait",
    ]


def test_an_edited_grammar_is_obeyed(learned):
    line = "2027-01-01 00:00:00 WARN job 7 failed after 2 tries"
    for pattern, has_matcher in ("[1-5]", True), ("(?!7)[0-9]", False):
        text = learned.to_text().replace("'job' <NUMBER>", "'job' <JOB>") + f"%class <JOB> '{pattern}'\n"
        edited = Grammar.from_text(text)
        assert bool(edited.derived(TemplateMatcher.of)) == has_matcher
        assert [record.fields.get("job") for record in edited.extract_many([line, line.replace(" 7", " 3")])] == [
            None,
            "3",
        ]


def slipped(r, line):
    at = r.randrange(len(line))
    return line[:at] + r.choice(["", '"', " ", "\t", "é", "\\", "=", ",", "-", "\x1b", line[at] * 2]) + line[at + 1 :]


def cases():
    for seed, format in enumerate([*list(FORMATS)[::2], "access", *[None] * 8]):
        r = random.Random(seed)
        lines = [line for line, _, _ in made_up(format, 40)] if format else noise(r, 40)
        lines += [slipped(r, line) for line in lines[:20]] + ["  indented, too "]
        yield pytest.param(lines, [slipped(r, line) for line in lines if line], id=format or f"noise{seed}")


@pytest.mark.parametrize(("lines", "others"), list(cases()))
def test_the_matcher_agrees_with_a_parser(lines, others):
    grammar = log_grammar(lines)
    assert grammar.derived(TemplateMatcher.of)
    texts = [text for text in lines + others if text.strip()]
    assert grammar.accepts_many(texts) == grammar.accepts_many(texts, "earley")
    for record in grammar.extract_many(texts[:8]):
        if (parse := grammar.parse(record.text, "earley")).count == 1:
            assert TreeReader(grammar).read(parse.tree) == record[2:5]


@pytest.mark.parametrize(("lines", "others"), list(cases()))
def test_compiled_code_writes_the_same_rows(lines, others, tmp_path, monkeypatch):
    grammar = log_grammar(lines)
    (log := tmp_path / "a.log").write_text("\n".join([*lines, "", " ", *others]), encoding="utf-8")

    def outputs():
        counts = [extract_table(grammar, log, tmp_path / name) for name in ("t.csv", "t.tsv", "t.jsonl")]
        tables = [(tmp_path / name).read_text(encoding="utf-8") for name in ("t.csv", "t.tsv", "t.jsonl")]
        return counts, tables, str(summarize(grammar, log))

    expected = outputs()
    monkeypatch.setattr(blocks, "BLOCK_SIZE", 400)
    assert outputs() == expected
