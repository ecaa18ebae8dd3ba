import functools
import gzip
import json
import threading
from email.message import EmailMessage
from http.server import HTTPServer, SimpleHTTPRequestHandler

import docx
import openpyxl
import pytest
from matplotlib.figure import Figure

import meta_corpora
from meta import Builder, Corpus

ROWS = [
    ("ham", "See you at noon, by the café"),
    ("spam", "Win a prize; call us now"),
    ("ham", "The train is late again"),
]


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        corpus = Corpus.read(tmp_path / name, **options)
        return list(corpus), [str(problem) for problem in corpus.problems]

    return read


def test_html_gives_only_what_a_reader_sees(read):
    page = """<html lang=hu><head><meta charset="iso-8859-2"><title>Cím</title><style>p {color: red}</style>
        <meta name="Author" content="Q"></head><body><h1>Első</h1><script>if (a < b) "<p>no</p>"</script>
        <p>t<b>w</b>o &amp;<br>three<!-- no --> four<template>no</template><ul><li>five<li>six</ul>"""
    (document,), _ = read("page.HTML", page.encode("iso-8859-2"))
    assert document.text == "Első\n\ntwo & three four\n\nfive\n\nsix"
    assert document.metadata == {"title": "Cím", "language": "hu", "author": "Q"}


@pytest.mark.parametrize(("page", "text"), [("", ""), ("<p>árvíz", "árvíz"), ("<div>" * 400 + "deep", "deep")])
def test_odd_pages(read, page, text):
    assert read("page.html", page)[0][0].text == text


def letter(subtype="plain", body="Jó reggelt"):
    message = EmailMessage()
    message["Subject"], message["From"] = "Üdv", "a@example.org"
    message.set_content(body, subtype=subtype, charset="iso-8859-2", cte="base64")
    message.add_attachment("not the body", filename="note.txt")
    return message.as_bytes()


@pytest.mark.parametrize("content", [letter(), letter("html", "<style>a{}</style><p>Jó reggelt</p>")])
def test_email_is_its_subject_and_body(read, content):
    (document,), _ = read("a.eml", content)
    assert (document.text, document.metadata) == ("Üdv\n\nJó reggelt", {"title": "Üdv", "author": "a@example.org"})


@pytest.mark.parametrize("line_end", [b"\n", b"\r\n", b"\r"])
def test_a_mailbox_holds_several_messages(read, line_end):
    content = b"".join(b"From a\n" + letter(body=body) + b"\n" for body in ("one", "two"))
    documents, _ = read("a.mbox", line_end.join(content.splitlines()))
    assert [document.text for document in documents] == ["Üdv\n\none", "Üdv\n\ntwo"]


def table(template, header=""):
    return header + "".join(template.format(label=label, text=text, n=n) for n, (label, text) in enumerate(ROWS))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", table('{label},"{text}"\n', "label,text\n")),
        ("a.csv", table('"{text}";{label}\r\n\r\n', "\ufeffMy messages\r\n\r\nTEXT;Class\r\n")),
        ("a.csv", table('{n},"{text}",{label}\n', "id,sms_body,true_label\n")),
        ("a.csv", table('{label},"{text}"\n', "címke,szöveg\n")),
        ("a.tsv", table("{label}\t{text}\n")),
        ("a.tsv.gz", gzip.compress(table("{text}\t{label}\n").encode())),
        ("a.json", json.dumps([{"body": text, "class": label} for label, text in ROWS], indent=2)),
        ("a.jsonl", "\n\n".join(json.dumps({"id": 1, "Text": text, "label": label}) for label, text in ROWS)),
    ],
)
def test_rows_give_the_same_documents_however_they_are_saved(read, name, content):
    documents, problems = read(name, content)
    assert ([(document.label, document.text) for document in documents], problems) == (ROWS, [])


def test_without_a_header_no_row_is_taken_for_one(read):
    long = "This first text has no label and is far too long to be a title"
    documents, _ = read("a.tsv", f"{long}\nI like it\treview\nWhy is that\tquestion\nNot so good\treview\n")
    assert [document.label for document in documents] == [None, "review", "question", "review"]


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("label", "text"), *ROWS]:
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert [(document.label, document.text) for document in Corpus.read(tmp_path / "a.xlsx")] == ROWS


def test_columns_can_be_named(read):
    content = table("{n}\t{label}\t{text}\n", "n\tshort\tlong\n")
    documents, _ = read("a.tsv", content, text_column="Short", label_column="1")
    assert (documents[1].text, documents[1].metadata) == ("spam", {"label": "1", "long": ROWS[1][1]})
    assert "Choose from: n, short, long" in read("a.tsv", content, text_column="body")[1][0]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "label,text\nx,one\nx,b,c\ny,two\n"),
        ("a.jsonl", '"one"\n\n{"text": \n{"text": "two"}\n'),
        ("a.jsonl", '"one"\n\n{"other": "x"}\n{"text": "two"}\n'),
        ("a.jsonl", '"one"\n\n"\\ud800"\n{"text": "two"}\n'),
    ],
)
def test_a_bad_row_is_named_and_the_rest_are_read(read, name, content):
    documents, (problem,) = read(name, content)
    assert [document.text for document in documents] == ["one", "two"]
    assert f"{name}, line 3" in problem


def test_a_treebank_is_divided_at_newdoc(read):
    first, second, *_ = meta_corpora.path("treebank-test.conllu").read_text(encoding="utf-8").split("\n\n")
    documents, _ = read("a.conllu", f"# newdoc id = x\n{first}\n\n{first}\n\n# newdoc\n{second}\n")
    assert [(len(document.tokens), document.metadata) for document in documents] == [(2, {"title": "x"}), (1, {})]


def test_word_and_pdf(tmp_path):
    word = docx.Document()
    word.core_properties.title = "Minutes"
    word.add_paragraph("First ").add_run("point").bold = True
    word.add_table(1, 1).cell(0, 0).text = "In a table"
    word.save(tmp_path / "a.docx")
    figure = Figure()
    figure.text(0.1, 0.5, "Printed words")
    figure.savefig(tmp_path / "b.pdf")
    first, second = Corpus.read(tmp_path)
    assert (first.text, first.metadata["title"]) == ("First point\n\nIn a table", "Minutes")
    assert second.text.strip() == "Printed words"


@pytest.mark.parametrize("name", ["a.txt", "a.png", "a.docx", "a.pdf", "a.html", "a.eml", "a.csv", "a.conllu", "a.gz"])
def test_a_damaged_file_is_one_problem(read, name):
    documents, (problem,) = read(name, b"\x89PNG\0\0\xff")
    assert not documents
    assert name in problem


def test_an_outsider_can_add_a_format(read):
    class Reversed(Builder):
        def build(self, file):
            yield file.document(file.path[:-6:-1], {"title": "t", "date": None})

    (document,), _ = read("a.xyz", "", format=Reversed())
    assert (document.text, document.metadata) == ("zyx.a", {"title": "t"})


def test_only_the_named_url_is_fetched(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.append(self.path)

    with HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        site = f"http://127.0.0.1:{server.server_port}"
        page = f'<!DOCTYPE html SYSTEM "{site}/a.dtd"><iframe src="{site}/b"></iframe><img src="{site}/c"><p>Hello'
        (tmp_path / "index.html").write_text(page)
        corpus = Corpus.read(f"{site}/", f"{site}/gone", tmp_path / "index.html")
        found = [(document.url, document.text) for document in corpus]
        server.shutdown()
    assert found == [(f"{site}/", "Hello"), (str(tmp_path / "index.html"), "Hello")]
    assert asked == ["/", "/gone"]
    assert f"{site}/gone: cannot be fetched (HTTP Error 404" in str(corpus.problems[0])


@pytest.mark.parametrize("above", [2, 30, 300])
def test_sorting_loses_no_row_and_adds_none(read, above):
    documents, problems = read("a.csv", "".join(f"bad day {n},b\n" for n in range(above)) + "text,label\nwet day,a\n")
    assert "line 1: this looks like data" in problems[0] if problems else len(documents) == above + 1
