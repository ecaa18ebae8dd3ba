import json
from pathlib import Path

import pytest

from tests.inflection.tables import stems, table


@pytest.fixture
def inflect(meta):
    Path("table.tsv").write_text("".join("\t".join(row) + "\n" for row in table(stems(30))), encoding="utf-8")
    assert meta("inflect", "train", "table.tsv", "--strategy", "rules", "-o", "model").exit_code == 0
    return lambda *arguments, **named: meta("inflect", *arguments, **named)


def test_apply_and_lemmatize(inflect):
    lines = inflect("apply", "model", "--tag", "N;PL", input="tomal\ntomal\tN;DEF;SG;ODD\n").stdout.splitlines()
    assert [line.split("\t")[1::2] for line in lines] == [
        ["tomallar", "predicted"],
        ["nitomal", "predicted without ODD"],
    ]
    record = json.loads(inflect("lemmatize", "model", "-w", "tomallar", "--json").stdout)
    assert (record["lemma"], record["remembered"]) == ("tomal", False)


def test_a_word_without_its_tag_is_named(inflect):
    assert "line 2: 'rakor' has no tag" in inflect("apply", "model", input="tomal\tN;PL\nrakor\n").stderr


def test_classes_that_differ_in_case_alone_are_warned_of(meta, caplog):
    meta("inflect", "classes", "train", "-", "-o", "model", "--strategy", "nearest", input="bokor\tEP\ncukor\tep\n")
    assert "'EP' and 'ep' are two classes" in caplog.text


def test_evaluate_a_model_a_table_and_folds(inflect):
    Path("test.tsv").write_text("tomal\ttomallar\tN;PL\nrakor\tx\tN;PL\n")
    Path("counts.tsv").write_text("word\tcount\ntomallar\t3\nrakor\t1\n")
    for source in "model", "table.tsv":
        result = inflect("evaluate", source, "test.tsv", "--strategy", "rules", "--frequencies", "counts.tsv", "--json")
        assert list(json.loads(result.stdout.splitlines()[0]).values()) == ["all", 2, 1, 50, 75]
    assert "rakorlar" in inflect("evaluate", "model", "test.tsv", "--errors").stdout
    assert "N;DEF;SG" in inflect("evaluate", "table.tsv", "--strategy", "rules", "--folds", "2", "--by-tag").stdout
    assert inflect("evaluate", "model").exit_code == 2


def test_a_short_row_writes_nothing(inflect):
    result = inflect("train", "-", "-o", "new", input="a\tas\tPL\nb\nc\tcs\tPL\n")
    assert result.exit_code == 2 and "line 2" in result.stderr and not Path("new").exists()


def test_rare_tags_are_left_out_by_their_size(inflect):
    with Path("table.tsv").open("a", encoding="utf-8") as stream:
        stream.writelines(f"{stem}\tx{at}\tN;PL;SG\n" for at, stem in enumerate(stems(9)))
    output = inflect("tag-sizes", "table.tsv", "--least", "0", "--least", "10", "--json").stdout
    everything, common = [json.loads(line) for line in output.splitlines()[2:]]
    assert (everything["rows"], common["rows"], common["tags"]) == (99, 90, 3)
    assert everything["accuracy"] < 92 < common["accuracy"] and everything["deviation"] > common["deviation"]
