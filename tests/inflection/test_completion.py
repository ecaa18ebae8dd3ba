import json
import random
from pathlib import Path

import openpyxl
import pytest

from meta import MetaError
from meta_inflection import Example, Transducer, complete, read_entries
from meta_inflection.completion import reinflection
from meta_inflection.completion.proportions import solved
from meta_inflection.transducer.sounds import shows_harmony
from tests.inflection.tables import form, stems

TAGS = ["N;PL", "N;SG;LOC", "N;SG;ABL", "N;PL;LOC"]
WORDS = stems(14)
ROWS = [[stem, 'a "note", here', *(form(stem, tag) for tag in TAGS)] for stem in WORDS]


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(reinflection, "_VIEWS", reinflection._VIEWS[:1])
    monkeypatch.setattr(reinflection, "_EFFORT", 0.1)


def sheet():
    rows = [["", "My nouns"], [], ["", "Lemma", "Note", *TAGS], *(["", *row] for row in ROWS)]
    rows[3][3], rows[4][6], rows[5][4] = "", "?", "-"
    return rows


def test_the_other_forms_show_what_the_lemma_cannot():
    chance = random.Random(0)
    grown = {stem: stem[:-1] + "".join(chance.choices("nsvz", k=2)) for stem in stems(20)}
    rows = [(stem, other + "i" * at, f"V;{at}") for stem, other in grown.items() for at in range(1, 5)]
    hidden = rows[::9]
    given = [(lemma, None if (lemma, word, tag) in hidden else word, tag) for lemma, word, tag in rows]
    assert [cell[:3] for cell in complete(given, Transducer(effort=0.2)).cells] == hidden


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_text_keeps_its_layout(meta, separator):
    def text(rows):
        quoted = (lambda cell: cell) if separator == "\t" else lambda cell: '"' + cell.replace('"', '""') + '"'
        needs = lambda cell: separator in cell or '"' in cell  # noqa: E731
        return "".join(separator.join(quoted(cell) if needs(cell) else cell for cell in row) + "\n" for row in rows)

    rows = sheet()
    Path("in.txt").write_text(text(rows), encoding="utf-8")
    result = meta("inflect", "complete", "in.txt", "--strategy", "rules", "--no-marks")
    rows[3][3], rows[4][6] = ROWS[0][2], ROWS[1][5]
    assert result.stdout == text(rows) and "Gaps filled: 2." in result.stderr


def test_a_workbook_keeps_its_styles_and_guesses_stay_guesses(meta):
    book = openpyxl.Workbook()
    for row in sheet():
        book.active.append([cell or None for cell in row])
    book.active["B3"].font = openpyxl.styles.Font(bold=True)
    book.active["E9"] = form(WORDS[5], TAGS[1])[:-2] + "x" + form(WORDS[5], TAGS[1])[-1]
    book.create_sheet("Notes")["A1"] = "kept"
    book.save("in.xlsx")
    result = meta("inflect", "complete", "in.xlsx", "-o", "out.xlsx", "--strategy", "rules", "--slips", "--json")
    cells = [json.loads(line) for line in result.stdout.splitlines()]
    assert [(cell["line"], cell["status"] == "slip") for cell in cells] == [(4, False), (5, False), (9, True)]
    assert cells[2]["alternative"] == form(WORDS[5], TAGS[1])
    page = (done := openpyxl.load_workbook("out.xlsx")).active
    assert page["D4"].value[1:] == ROWS[0][2] and page["D4"].value[0] in "*?" and page["D4"].fill.fill_type
    assert page["B3"].font.bold and page["E9"].comment and done["Notes"]["A1"].value == "kept"
    assert read_entries("out.xlsx") == read_entries("in.xlsx")


def test_text_stays_text_in_another_format(tmp_path):
    (tmp_path / "in.tsv").write_text("lemma\tnote\tN;PL\n" + "".join(f"{w}\t=1+1\t{w}i\n" for w in WORDS) + "tomal\n")
    completion = complete(tmp_path / "in.tsv", "rules")
    completion.save(tmp_path / "out.xlsx")
    completion.save(tmp_path / "out.csv", marks=False)
    assert openpyxl.load_workbook(tmp_path / "out.xlsx").active["B2"].data_type == "s"
    assert (
        "'=1+1" in (tmp_path / "out.csv").read_text("utf-8-sig")
        and "tomal,,tomali" in (tmp_path / "out.csv").read_text()
    )


def test_a_spreadsheets_csv_is_saved_as_it_was(tmp_path):
    text = "\ufefflemma;Plural\r\n" + "".join(f"{word};{word}i\r\n" for word in WORDS) + "tomal;"
    (tmp_path / "in.csv").write_bytes(text.encode())
    complete(tmp_path / "in.csv", "rules").save(tmp_path / "out.csv", marks=False)
    assert (tmp_path / "out.csv").read_bytes().decode() == text + "tomali\r\n"


def test_a_noun_gets_no_tenses_and_an_unknown_feature_no_guess():
    rows = [(stem, stem + "i", "N;PL") for stem in WORDS[:5]] + [(stem, stem + "u", "V;PST") for stem in WORDS[5:9]]
    gaps = [(WORDS[0], None, "V;PST"), (WORDS[0], None, "N;DU"), ("tomal", None, "N;PL")]
    assert [cell.form for cell in complete(rows + gaps, "rules").cells] == ["tomali"]


def test_proportions():
    assert solved("toque", "toqué", "saque") == "saqué"
    assert solved("cuento", "contamos", "pruebo") == "probamos"
    assert solved("toque", "toqué", "saco") is None


def test_a_few_rows_show_harmony():
    pairs = "talo:ssa kylä:ssä koti:ssa metsä:ssä auto:ssa pöytä:ssä tuoli:ssa järvi:ssä"
    examples = [Example(a, a + b, (), a) for a, b in (pair.split(":") for pair in pairs.split())]
    assert shows_harmony(examples)


@pytest.mark.parametrize(
    ("text", "message"), [("a\tas\tN;PL\n", "no sheet"), ("lemma\tN;PL\ncat\n", "no word forms"), ("", "no sheet")]
)
def test_what_cannot_be_completed_is_said(tmp_path, text, message):
    (tmp_path / "in.tsv").write_text(text)
    with pytest.raises(MetaError, match=message):
        complete(tmp_path / "in.tsv")


def test_headings_that_are_words_are_no_parts_of_speech():
    headings = dict(zip(TAGS, ["Plural", "Locative", "Ablative", "Mehrzahlort"], strict=True))
    gaps = {(WORDS[at], tag) for at, tag in enumerate(TAGS)}
    rows = [(stem, None if (stem, tag) in gaps else form(stem, tag), headings[tag]) for stem in WORDS for tag in TAGS]
    assert [cell.tag for cell in complete(rows, strategy="rules", jobs=1).cells] == list(headings.values())
