import json
from pathlib import Path

import pytest
from lxml import html

import meta_corpora
from meta import Grammar

TOPICS = meta_corpora.path("topics.tsv")


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.mark.parametrize(
    "command", ["frequencies", "keywords", "concordance --word goal", "similarity", "classify", "cluster", "analyze"]
)
def test_every_analysis_prints_json_and_writes_a_report(meta, command):
    result = meta("text", *command.split(), TOPICS, "--json", "--html", "report.html")
    assert result.exit_code == 0
    assert len(html.parse("report.html").findall(".//tbody/tr")) == len(records(result)) > 0


def test_an_unreadable_document_is_named_and_counted(meta, caplog):
    Path("good.txt").write_text("one one")
    Path("bad.txt").write_bytes(b"caf\xe9")
    result = meta("text", "frequencies", ".", "--json", "--html", "report.html")
    assert (result.exit_code, records(result)) == (2, [{"word": "one", "count": 2, "percent": 100}])
    assert "Unreadable documents: 1." in result.stderr
    assert "bad.txt: not utf-8 text" in caplog.text
    assert "bad.txt" in Path("report.html").read_text()
    assert meta("text", "frequencies", "bad.txt", "--encoding", "cp1252").stdout.split()[3] == "café"


def test_users_text_stays_text_in_a_report(meta):
    Path("a.tsv").write_text("label\ttext\n" + "<script>x</script>\tone\n$\\frac{$\ttwo\n" * 3)
    assert meta("text", "classify", "a.tsv", "--html", "report.html").exit_code == 0
    page = html.parse("report.html")
    assert not page.findall(".//script")
    assert "<script>x</script>" in page.getroot().text_content()


def test_train_test_and_predict(meta):
    Path("test.tsv").write_text("label\ttext\nspace\tdistant planets\nspace\tfried onions\n")
    result = meta("text", "classify", TOPICS, "-f", "stem", "--test", "test.tsv", "-o", "model.npz", "--json")
    assert records(result)[0]["accuracy"] == 0.5
    result = meta("text", "predict", "model.npz", "-", "--format", "lines", "--json", input="goals\n\nbaking\n")
    assert [(row["document"], row["label"]) for row in records(result)] == [("-#1", "football"), ("-#3", "cooking")]


def test_sentences_are_lines_of_tokens(meta):
    result = meta("text", "sentences", "-", "-f", "ngrams", "--max-length", 2, input="A b. This is too long.")
    assert result.stdout == "A_b b_.\n"


def test_documents_as_json_can_be_read_again(meta):
    Path("all.jsonl").write_text(meta("text", "documents", TOPICS, "--json").stdout)
    assert meta("text", "keywords", "all.jsonl").stdout == meta("text", "keywords", TOPICS).stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["frequencies", "missing"], "no such file"),
        (["frequencies", "."], "no readable document"),
        (["classify", TOPICS, "--strategy", "k-means"], "no classifier"),
        (["cluster", TOPICS, "--strategy", "keywords"], "does not cluster"),
        (["concordance", TOPICS], "word"),
        (["predict", TOPICS, TOPICS], "not a whole text classifier model"),
        (["similarity", TOPICS, "--query", "zzz"], "no word of 'zzz'"),
    ],
)
def test_bad_use_gets_a_message(meta, arguments, message):
    result = meta("text", *arguments)
    assert result.exit_code == 2
    assert message in result.stderr


@pytest.mark.parametrize("column", ["form", "upos"])
def test_sentences_go_into_grammar_training(meta, column):
    treebank = meta_corpora.path("treebank-test.conllu")
    lines = meta("text", "sentences", treebank, "--column", column, "--max-length", 6).stdout
    trained = meta("grammar", "train", "-", "--symbols", 2, "--iterations", 2, "-o", "trained.xml", input=lines)
    assert trained.exit_code == 0
    assert Grammar.load("trained.xml").accepts(lines.splitlines()[0])
