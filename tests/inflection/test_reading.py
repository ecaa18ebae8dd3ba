import csv
import random

import openpyxl
import pytest

from meta import MetaError
from meta_inflection import read_entries
from meta_inflection.reading import read_frequencies, read_queries
from tests.inflection.tables import form, stems

ROWS = [("alma", "almát", "N;ACC"), ("alma", "almák", "N;PL"), ("kéz", "kezet", "N;ACC")]


def read(tmp_path, text, name="table.tsv", **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return [entry[:3] for entry in read_entries(tmp_path / name, **options)]


@pytest.mark.parametrize(
    "text",
    [
        "alma\talmát\tN;ACC\nalma\talmák\tN;PL\n\nkéz\tkezet\tN;ACC\n",
        "alma\tN;ACC\talmát\nalma\tN;PL\talmák\nkéz\tN;ACC\tkezet\n",
        "alma,almát,N;ACC\nalma,almák,N;PL\nkéz,kezet,N;ACC\n",
        "My nouns\n\nTAG,Word,Lemma,note\nN;ACC,almát,alma,x\nN;PL,almák,alma,\nN;ACC,kezet,kéz,\n",
        "Nouns\nLemma\tN;ACC\tN;PL\nalma\talmát\talmák\nkéz\tkezet\t-\n",
        "ID\tword\tN;ACC\tGloss\tN;PL\n1\talma\talmát\tapple\talmák\n2\tkéz\tkezet\thand\n",
        "My own nouns\nalma\talmát\tN;ACC\nalma\talmák\tN;PL\nkéz\tkezet\tN;ACC\n",
        "szó\tN;ACC\tN;PL\nalma\talmát\talmák\nkéz\tkezet\n",
    ],
)
def test_one_table_in_many_shapes(tmp_path, text):
    assert read(tmp_path, text) == ROWS


def test_a_workbook_with_two_forms_in_a_cell(tmp_path):
    book = openpyxl.Workbook()
    for row in ["Verbs"], [], ["infinitive", "past", "gerund"], ["dream", "dreamed / dreamt", "dreaming"]:
        book.active.append(row)
    book.save(tmp_path / "verbs.xlsx")
    found = [entry[1:3] for entry in read_entries(tmp_path / "verbs.xlsx")]
    assert found == [("dreamed", "past"), ("dreamt", "past"), ("dreaming", "gerund")]


@pytest.mark.parametrize(
    "header", ["No.,Deutsch,Nominative sg.,Genitive sg.,Partitive pl.", "Nr,Deutsch,Sana,Gen sg,Part. pl"]
)
def test_a_sheet_without_the_heading_lemma(tmp_path, header, caplog):
    rows = "1,Haus,talo,talon,taloja", "2,Apfel,omena,omenan,omenoita/omenia", "3,Tisch,pöytä,pöydän,?"
    found = read(tmp_path, "\n".join([header, *rows]), "nouns.csv")
    assert [form for _, form, _ in found] == ["talon", "taloja", "omenan", "omenoita", "omenia", "pöydän"]
    assert found[0] == ("talo", "talon", header.split(",")[3])
    assert "is read as the lemmas" in caplog.text and "'Deutsch' is passed over" in caplog.text


@pytest.mark.parametrize("first", ["fugitive\tfugitives", "past\tpast", "sing\tsang", "presented\tpresent"])
def test_grammatical_words_in_a_first_row_are_no_header(tmp_path, first):
    assert len(read(tmp_path, f"{first}\ncat\tcats\ndog\tdogs\n")) == 3


def test_a_lexicon_has_its_form_first(tmp_path):
    assert read(tmp_path, "градот\tград\tNcmsny\nжена\tжена\tNcfsnn\n")[0] == ("град", "градот", "Ncmsny")


def test_paradigms_show_an_unusual_order(tmp_path):
    text = "".join(f"{stem}{tag.lower()}\t{stem}\t{tag}\n" for stem in ("ka", "lo", "mi") for tag in ("PL", "DU"))
    assert read(tmp_path, text)[0] == ("ka", "kapl", "PL")


def test_the_word_lemma_is_not_a_heading(tmp_path):
    assert len(read(tmp_path, "lemma\tlemmas\tN;PL\nform\tforms\tN;PL\n")) == 2


def test_a_treebank_gives_counts(tmp_path):
    sentence = "1\tcats\tcat\tNOUN\t_\tNumber=Plur\t0\troot\t_\t_\n2\t!\t_\tPUNCT\t_\t_\t1\tpunct\t_\t_\n\n"
    (tmp_path / "bank.conllu").write_text(sentence * 2)
    assert read_entries(tmp_path / "bank.conllu") == [("cat", "cats", "NOUN|Number=Plur", 2)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a\tas\tN;PL\nb\tbs\nc\tcs\tN;PL\n", "line 2: the row has 2 of 3"),
        ("a\nb\tbs\nc\tcs\n", "line 1: the row has 1 of 2"),
        ("lemma\tform\ttag\na\t\tN;PL\n", "line 2: the row has no form"),
        ("жени\tжена\tNcfpnn\n", "--columns"),
        ("go\twent\tgone\nbe\twas\tbeen\nsing\tsang\tsung\n", "--columns"),
        ("alma\tN;ACC\n", "holds tags"),
        ("", "no word forms"),
    ],
)
def test_what_cannot_be_told_is_said(tmp_path, text, message):
    with pytest.raises(MetaError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text", ["ház\t1.2E+03\nfa\t7\n", "1200\tház\n7\tfa\n", "Rank,Count,Word\n1,1200,ház\n2,7,fa\n"]
)
def test_frequencies(tmp_path, text):
    (tmp_path / "counts").write_text(text, encoding="utf-8")
    assert read_frequencies(tmp_path / "counts") == {"ház": 1200, "fa": 7}
    (tmp_path / "counts").write_text("word\tcount\n")
    with pytest.raises(MetaError, match="no words with counts"):
        read_frequencies(tmp_path / "counts")


def test_columns_settle_it(tmp_path):
    assert read(tmp_path, "жени\t7\tжена\tNcfpnn\n", columns="form,-,lemma,tag") == [("жена", "жени", "Ncfpnn")]


@pytest.mark.parametrize(
    "text", ["alma\tN;ACC\n", "Tag,Lemma\nN;ACC,alma\n", "alma\talmát\tN;ACC\n", "alma\t\tN;ACC\n"]
)
def test_queries(tmp_path, text):
    (tmp_path / "words").write_text(text, encoding="utf-8")
    assert read_queries(tmp_path / "words", "lemma") == [("alma", "N;ACC")]


def test_few_lemmas_that_share_forms_are_not_read_backwards(tmp_path):
    rows = [(lemma, f"dak{at}t", f"V;{lemma.upper()};{at}") for lemma in ("edin", "jakin") for at in range(9)]
    assert read(tmp_path, "".join("\t".join(row) + "\n" for row in rows)) == rows
    assert read(tmp_path, "".join(f"{form}\t{lemma}\t{tag}\n" for lemma, form, tag in rows)) == rows


@pytest.mark.parametrize("tags", [["past"] * 7, ["V;PST", "V;PRS"] * 4, ["múlt"] * 7])
def test_suppletive_pairs_keep_the_usual_order(tmp_path, tags):
    pairs = [pair.split() for pair in ("go went", "wend went", "be was", "ir fue", "ser fue", "good best", "well best")]
    rows = [(*pair, tag) for pair, tag in zip(pairs, tags, strict=False)]
    assert read(tmp_path, "".join("\t".join(row) + "\n" for row in rows)) == rows


@pytest.mark.parametrize("seed", range(30))
def test_a_sheet_in_a_random_layout(tmp_path, seed):
    chance = random.Random(seed)
    tags = chance.sample(["N;PL", "N;SG;LOC", "N;SG;ABL", "N;PL;LOC"], 3)
    cells = {(stem, tag): form(stem, tag) for stem in stems(8) for tag in tags}
    for gap in chance.sample(sorted(cells), 3):
        cells[gap] = chance.choice(["", "-", "?"])
    header = chance.sample([chance.choice(["lemma", "Lemma"]), "Gloss", *tags], 5)
    rows = [[cells.get((stem, name), "a, b" if name == "Gloss" else stem) for name in header] for stem in stems(8)]
    rows.insert(chance.randrange(8), [])
    margin = [""] * chance.randrange(2)
    rows = [row and margin + row for row in [["Field notes"], []] * chance.randrange(2) + [header, *rows]]
    path = tmp_path / chance.choice(["sheet.csv", "sheet.tsv", "sheet.xlsx"])
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    else:
        with path.open("w", encoding=chance.choice(["utf-8", "utf-8-sig"]), newline="") as file:
            csv.writer(file, delimiter="\t" if path.suffix == ".tsv" else chance.choice(",;")).writerows(rows)
    expected = [(stem, word, tag) for (stem, tag), word in cells.items() if word.isalpha()]
    assert sorted(entry[:3] for entry in read_entries(path)) == sorted(expected)
