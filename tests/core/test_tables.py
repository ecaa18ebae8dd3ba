import csv
import datetime
import io
import random
import zipfile

import openpyxl
import pytest

from meta import InputError
from meta.core.tables import parse_table, read_table, save_table, stream_rows

COLUMNS = {"lemma": ["lemma"], "form": ["form"]}


def cells(rows):
    return [row.cells for row in rows]


@pytest.mark.parametrize(
    "text",
    [
        "lemma\tform\nnull\t007\n",
        "Form,LEMMA\n007,null\n",
        "My nouns;\n\n;\nlemma;form\nnull;007\n;\n",
        'sep=;\n"lemma";"form"\n"null";"007"',
        "```csv\nlemma,form\nnull,007\n```\n",
        ",lemma, form,\n,null, 007,\n",
        '"lemma"\t"form"\n"null"\t"007"\n',
    ],
)
def test_a_table_reads_alike_however_it_was_typed(text):
    columns, rows = parse_table(text).find_header(COLUMNS)
    assert [(row.cells[columns["lemma"]], row.cells[columns["form"]]) for row in rows] == [("null", "007")]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ('"a\tb\nc\td"\n', ('"a', "b")),
        ("alma\talmát\tN;ACC;SG\n", ("alma", "almát", "N;ACC;SG")),
        ("alma,almát,N;ACC;SG\n", ("alma", "almát", "N;ACC;SG")),
        ("a,b,N;ACC;SG\nc,N;ACC;PL\nd,e,f,N;DAT;SG\n", ("a", "b", "N;ACC;SG")),
        ("1,5;2\n2,5;3\n", ("1,5", "2")),
    ],
)
def test_other_separators_inside_cells_stay_there(text, first):
    assert parse_table(text).rows[0].cells == first


def test_what_the_csv_module_writes_reads_back(tmp_path):
    chance = random.Random(1)
    for delimiter in ",;" * 20:
        rows = [tuple("x" + "".join(chance.choices('a ,;"\né', k=3)) + "y" for _ in range(3)) for _ in range(8)]
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows(rows)
        (tmp_path / "t.csv").write_text(text.getvalue(), encoding="utf-8")
        assert cells(read_table(tmp_path / "t.csv").rows) == cells(stream_rows(tmp_path / "t.csv")) == rows


def test_an_open_quote_is_reported_with_its_line():
    with pytest.raises(InputError, match="line 3"):
        parse_table('a,b\n\nc,"d\ne,f\n', "t.csv")


def test_a_workbook_is_read_as_text_unless_it_has_two_tables(tmp_path):
    book = openpyxl.Workbook()
    book.active["B3"], book.active["C3"] = "a", 7
    book.save(tmp_path / "t.xlsx")
    assert list(read_table(tmp_path / "t.xlsx").rows) == [(3, ("a", "7"))]
    book.create_sheet("Read me")["A1"] = "Collected in May"
    book.save(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx").rows) == [("a", "7")]
    book.create_sheet("Other")["A1"] = "b"
    book.save(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="several sheets"):
        read_table(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx#other").rows) == [("b",)]
    with pytest.raises(InputError, match=r"no sheet named 'Third'.*Sheet, Read me, Other"):
        read_table(tmp_path / "t.xlsx#Third")


def test_text_is_never_saved_as_a_formula(tmp_path):
    save_table(tmp_path / "t.csv", ["word", "score"], [["=1+1", -2]])
    assert (tmp_path / "t.csv").read_text() == "word,score\n'=1+1,-2\n"


def edited_workbook(path, size, more_rows=""):
    book, plain = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["a", "b"])
    book.active.append(["c", "d"])
    book.save(plain)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        assert b'ref="A1:B2"' in old.read("xl/worksheets/sheet1.xml")
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, text.replace("A1:B2", size).replace("</sheetData>", f"{more_rows}</sheetData>"))
    return path


@pytest.mark.parametrize(("size", "more_rows"), [("A1", ""), ("A1:XFD99999", '<row r="99999"><c r="XFD99999"/></row>')])
def test_the_size_that_a_sheet_states_is_not_believed(tmp_path, size, more_rows):
    assert cells(read_table(edited_workbook(tmp_path / "t.xlsx", size, more_rows)).rows) == [("a", "b"), ("c", "d")]


def test_a_sheet_with_an_impossible_row_is_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 1,048,576 rows"):
        read_table(edited_workbook(tmp_path / "t.xlsx", "A1:B2", '<row r="999999999999"/>'))


@pytest.mark.parametrize("above", [1, 3, 40])
def test_data_above_the_header_is_no_title(above):
    with pytest.raises(InputError, match=f"line 1: .* above the header in line {above + 1}"):
        parse_table("".join(f"a{n},b{n}\n" for n in range(above)) + "lemma,form\nz,zs\n").find_header(COLUMNS)


def test_a_sorted_column_is_no_title_either():
    with pytest.raises(InputError, match="above the header"):
        parse_table("apple\nlemma\nzoo\n").find_header(COLUMNS, ["lemma"])


@pytest.mark.parametrize("title", ["Nouns\nWeek 3\n", "Exported,2027-01-04\n\n", "Author:,Q\n"])
def test_titles_and_repeated_headers_are_passed_over(title):
    _, rows = parse_table(f"{title}lemma,form\na,as\nlemma,form\nb,bs\n").find_header(COLUMNS)
    assert cells(rows) == [("a", "as"), ("b", "bs")]


def test_a_hidden_sheet_counts_only_if_it_is_named(tmp_path):
    book = openpyxl.Workbook()
    book.active["A1"], book.create_sheet("Lists")["A1"] = "a", "b"
    book["Lists"].sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    assert [cells(read_table(tmp_path / name).rows) for name in ("t.xlsx", "t.xlsx#Lists")] == [[("a",)], [("b",)]]


def test_a_formula_needs_a_stored_value(tmp_path):
    def with_cell(kind, value):
        row = f'<row r="3"><c r="A3" t="{kind}"><f>A1</f><v>{value}</v></c></row>'
        return cells(read_table(edited_workbook(tmp_path / "t.xlsx", "A1:B3", row)).rows)[2:]

    assert (with_cell("str", "a"), with_cell("str", "")) == ([("a",)], [])
    for kind, value in ("n", ""), ("e", "#NAME?"):
        with pytest.raises(InputError, match="line 3: the formula in A3 has no value"):
            with_cell(kind, value)


def test_a_workbook_keeps_the_zeros_and_dates_that_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append([11, 11, datetime.date(2027, 1, 4)])
    book.active["A1"].number_format = "0000"
    book.save(tmp_path / "t.xlsx")
    assert cells(read_table(tmp_path / "t.xlsx").rows) == [("0011", "11", "2027-01-04")]


def test_words_above_a_column_of_numbers_are_a_title():
    _, rows = parse_table("Words,More,Counts\nlemma,form,n\na,as,3\n").find_header(COLUMNS)
    assert cells(rows) == [("a", "as", "3")]
