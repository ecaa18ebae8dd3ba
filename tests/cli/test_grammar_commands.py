import json
from pathlib import Path

import pytest

import meta_corpora
from meta import Grammar
from meta.grammar.transforms.cnf import is_cnf

OWLS = meta_corpora.path("owls.pcfg")


@pytest.fixture(autouse=True)
def files(meta):
    Path("anbn.cfg").write_text("S -> 'a' S 'b' |\n")
    Path("wide.cfg").write_text("S -> 'a' S | S 'b' |\n")
    Path("empty.cfg").write_text("S -> S 'a'\n")


def records(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_generate(meta):
    assert meta("generate", "anbn.cfg", "--all", "-n", 3).stdout == "ε\na b\na a b b\n"
    assert meta("generate", "anbn.cfg", "--all", "--length", "3-5").stdout == "a a b b\n"
    assert len(meta("generate", "anbn.cfg", "--all").stdout.splitlines()) == 100
    assert records(meta("generate", "anbn.cfg", "--length", 2, "-n", 1, "--json")) == [
        {"text": "a b", "tokens": ["a", "b"]}
    ]
    assert "Only 2 distinct" in meta("generate", "anbn.cfg", "--length", "0-2", "--distinct").stderr


def test_generated_files_score_perfectly(meta):
    meta("generate", OWLS, "-n", 40, "-o", "yes.txt")
    meta("generate", OWLS, "-n", 30, "--near-misses", "-o", "no.txt")
    (score,) = records(meta("evaluate", OWLS, "yes.txt", "--negative", "no.txt", "--json"))
    assert (score["positives"], score["negatives"], score["f1"]) == (40, 30, 1)


@pytest.mark.parametrize("options", [[], ["--all"], ["--near-misses"]])
def test_an_empty_language_leaves_the_output_alone(meta, options):
    Path("out.txt").write_text("kept")
    result = meta("generate", "empty.cfg", "-o", "out.txt", *options)
    assert (result.exit_code, Path("out.txt").read_text()) == (1, "kept") and "empty" in result.stderr


def test_evaluate_shows_the_errors(meta):
    Path("test.tsv").write_text("sentence\tlabel\na b\t1\nb a\t1\nε\t0\nb\t0\n")
    text = " ".join(meta("evaluate", "anbn.cfg", "test.tsv").stdout.split())
    assert "F1 0.5000" in text and "Wrongly rejected (1): b a Wrongly accepted (1): ε" in text


def test_evaluate_against_a_target_and_a_treebank(meta):
    (score,) = records(meta("evaluate", "wide.cfg", "--target", "anbn.cfg", "--json"))
    assert (score["recall"], score["identified"], score["admitted"][0]) == (1, False, "a")
    Path("gold.mrg").write_text("(S (NP (Det the) (N owl)) (VP (V greets) (XP (Det a) (N mouse))))")
    assert records(meta("evaluate", OWLS, "--trees", "gold.mrg", "--json"))[0]["f1"] == 0.75


def test_several_gr_files(meta):
    Path("a.gr").write_text("1 ROOT Word !\n")
    Path("b.gr").write_text("1 Word hello\n")
    Path("test.txt").write_text("hello !\n")
    assert meta("generate", "a.gr", "b.gr", "-n", 1).stdout == "hello !\n"
    assert records(meta("evaluate", "a.gr", "b.gr", "test.txt", "--json"))[0]["recall"] == 1


def test_convert(meta):
    result = meta("grammar", "convert", "anbn.cfg", "--cnf", "-o", "normal.xml")
    assert is_cnf(Grammar.load("normal.xml")) and "Remove empty rules" in result.stderr
    assert meta("grammar", "diff", "anbn.cfg", "normal.xml").exit_code == 0
    assert meta("grammar", "convert", "-", "--clean", input="S -> 'a'\nT -> 'b'").stdout == "S -> 'a'\n"
    assert meta("grammar", "convert", "anbn.cfg", "--to", "gbnf").stdout.startswith("root ::=")
    meta("grammar", "show", "anbn.cfg", "-o", "page.html")
    assert "<svg" in Path("page.html").read_text(encoding="utf-8")


def test_check_and_diff(meta):
    (findings,) = records(meta("grammar", "check", "wide.cfg", "--json"))
    assert (findings["language"], findings["shortest"], findings["ambiguous"]) == ("infinite", "", "a b")
    assert [meta("grammar", "check", name, "--strict").exit_code for name in ("anbn.cfg", "wide.cfg")] == [0, 1]
    result = meta("grammar", "diff", "anbn.cfg", "wide.cfg")
    assert (result.exit_code, result.stdout) == (1, "Only wide.cfg accepts: a\n")


def test_diff_judges_a_whole_folder_past_a_faulty_file(meta):
    Path("class").mkdir()
    answers = {"a.txt": "S -> aSb | ε", "b.txt": "S aSb", "c.txt": "S -> aSb | e", ".DS_Store": ""}
    for name, text in answers.items():
        Path("class", name).write_text(text, encoding="utf-8")
    result = meta("grammar", "diff", "anbn.cfg", "class", "--json")
    right, faulty, wrong = records(result)
    assert (result.exit_code, right["differ"], faulty["differ"], wrong["differ"]) == (2, False, None, True)
    assert "line 1" in faulty["error"] and wrong["slips"] == ["has other terminals: 'e'"]
    meta("grammar", "diff", "anbn.cfg", "class", "--csv", "marks.csv")
    verdicts = [row.split(",")[0] for row in Path("marks.csv").read_text(encoding="utf-8").splitlines()]
    assert verdicts == ["verdict", "agrees", "unreadable", "differs"]
    assert meta("grammar", "diff", "anbn.cfg", "class/a.txt", "class/c.txt").exit_code == 1
    assert meta("grammar", "diff", "anbn.cfg", "class/a.txt", "anbn.cfg").exit_code == 0


def test_diff_enters_subfolders_and_spells_words_for_a_grammar_of_letters(meta):
    Path("sums.txt").write_text("E -> E+E | (E) | id")
    for name, text in {"ada": "E -> E + E | ( E ) | id", "bo": "E -> E+G | id"}.items():
        Path("class", name).mkdir(parents=True)
        Path("class", name, "answer").write_text(text)
    ada, bo = records(meta("grammar", "diff", "sums.txt", "class", "--json"))
    assert (ada["differ"], bo["slips"]) == (False, ["has no rule for G"])


def test_rewrite(meta):
    Path("sort.txt").write_text("ba -> ab\n")
    assert meta("rewrite", "sort.txt", input="bab\n\nbbaa\n").stdout == "abb\n\naabb\n"
    assert records(meta("rewrite", "sort.txt", "-t", "ba", "--trace", "--json"))[0]["steps"][0]["text"] == "ab"
    assert meta("rewrite", "sort.txt", "-t", "bbaa", "--max-steps", 3).exit_code == 3


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("generate missing.cfg", "no such file"),
        ("generate anbn.cfg wide.cfg", "extra argument"),
        ("generate anbn.cfg --length many", "number of tokens"),
        ("evaluate anbn.cfg", "--target"),
        ("grammar convert anbn.cfg -o out.doc", "does not come as .doc"),
        ("grammar convert anbn.cfg -o nowhere/out.xml", "no folder"),
        ("grammar show anbn.cfg --grammar-format xml", "malformed XML"),
    ],
)
def test_bad_use(meta, arguments, message):
    result = meta(*arguments.split())
    assert result.exit_code == 2 and message in result.stderr
