"""No builder drops or doubles text that a reader sees."""

import io
import zipfile

import docx
import pypdf
import pytest
from matplotlib import rc_context
from matplotlib.figure import Figure

from meta import Corpus


@pytest.fixture
def read(tmp_path):
    def read(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        corpus = Corpus.read(tmp_path / name, **options)
        return [document.text for document in corpus] + [f"! {problem}" for problem in corpus.problems]

    return read


@pytest.mark.parametrize(
    ("head", "encoding"),
    [
        ('<meta charset="iso-8859-15">', "iso-8859-15"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=ISO-8859-1">', "cp1252"),
        ('<!-- <meta charset="koi8-r"> --><meta charset=utf-8>', "utf-8"),
        ('<?xml version="1.0" encoding="windows-1252"?>', "cp1252"),
        ('<meta charset="utf-16">', "utf-8"),
        ('<meta charset="iso-8859-1">', "utf-8-sig"),
        ("", "utf-16"),
        ("", "utf-8"),
    ],
)
def test_a_page_is_decoded_as_a_browser_would(read, head, encoding):
    assert read("p.html", f"{head}<p>5 € für Äpfel".encode(encoding)) == ["5 € für Äpfel"]


def test_a_page_in_another_encoding_than_it_says_needs_to_be_told(read):
    content = "<meta charset=utf-8>é".encode("cp852")
    assert "--encoding" in read("p.html", content)[0]
    assert read("p.html", content, encoding="cp852") == ["é"]


@pytest.mark.parametrize(
    "page", ["<html><body>a </body>b </html>c", "<html>a </html><html>b </html>c", "a " + "<b>" * 5000 + "b c"]
)
def test_a_page_goes_on_to_its_last_byte(read, page):
    assert read("p.html", page)[0].split() == ["a", "b", "c"]


def part(kind, body, *headers):
    return "\n".join([f"Content-Type: {kind}", *headers, "", body])


def several(kind, *parts):
    line = f"line{len(str(parts))}"
    return part(f"multipart/{kind}; boundary={line}", "".join(f"--{line}\n{one}\n" for one in parts) + f"--{line}--")


A, B, IMAGE = part("text/plain", "a"), part("text/html", "<p>b"), part("image/png", "x", "Content-Disposition: inline")


@pytest.mark.parametrize(
    ("mail", "text"),
    [
        (several("mixed", A, IMAGE, B), "a\n\nb"),
        (several("alternative", B, A), "a"),
        (several("alternative", part("text/plain", " "), several("mixed", B, IMAGE, B)), "b\n\nb"),
        (several("mixed", A, part("message/rfc822", B)), "a\n\nb"),
        (several("mixed", A, part("text/plain; name=log.txt", "no", "Content-Disposition: inline")), "a"),
        (part("text/plain; format=flowed; delsp=yes", "gar \nden  \npath\nend"), "garden path\nend"),
        (part("text/plain; charset=iso-8859-1", "it=92s", "Content-Transfer-Encoding: quoted-printable"), "it’s"),
    ],
)
def test_a_mail_has_every_text_once(read, mail, text):
    assert read("m.eml", mail) == [text]


@pytest.mark.parametrize("mail", [part("multipart/mixed; boundary=x", "text"), several("encrypted", IMAGE)])
def test_a_mail_whose_text_is_out_of_reach_is_not_taken_for_empty(read, mail):
    assert read("m.eml", mail)[0].startswith("! ")


def test_only_an_envelope_starts_a_message(read):
    envelope = "From a@example.org Mon Jan  4 10:00:00 2027\nSubject: s\n\n"
    box = f"\ufeff\n{envelope}a\n\nFrom here on\nb\n>From c\n{envelope}d\n"
    assert read("m.mbox", box) == ["s\n\na\n\nFrom here on\nb\nFrom c", "s\n\nd"]


def word_file(body, footnote=None):
    plain, edited = io.BytesIO(), io.BytesIO()
    docx.Document().save(plain)
    body = body.replace("[", '<w:r><w:t xml:space="preserve">').replace("]", "</w:t></w:r>")
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(edited, "w") as new:
        files = {name: old.read(name) for name in old.namelist()}
        files["word/document.xml"] = files["word/document.xml"].replace(b"<w:body>", f"<w:body>{body}".encode())
        if footnote:
            space = "http://schemas.openxmlformats.org"
            files["word/footnotes.xml"] = (
                f'<footnotes xmlns="{space}/wordprocessingml/2006/main">'
                f"<footnote><p><r><t>{footnote}</t></r></p></footnote></footnotes>"
            )
            kind = "application/vnd.openxmlformats-officedocument.wordprocessingml.footnotes+xml"
            link = f'Id="n" Type="{space}/officeDocument/2006/relationships/footnotes" Target="footnotes.xml"'
            for name, end, entry in (
                ("[Content_Types].xml", "</Types>", f'<Override PartName="/word/footnotes.xml" ContentType="{kind}"/>'),
                ("word/_rels/document.xml.rels", "</Relationships>", f"<Relationship {link}/>"),
            ):
                files[name] = files[name].decode().replace(end, entry + end)
        for name, content in files.items():
            new.writestr(name, content)
    return edited.getvalue()


BOX = "<w:txbxContent><w:p>[box]</w:p></w:txbxContent>"
EITHER = "<w:r><mc:AlternateContent><mc:Choice>{}</mc:Choice><mc:Fallback>{}</mc:Fallback></mc:AlternateContent></w:r>"


@pytest.mark.parametrize(
    ("paragraph", "text"),
    [
        ("<w:moveFrom>[a ]</w:moveFrom>[b ]<w:moveTo>[a]</w:moveTo>", "b a"),
        ("<w:hyperlink>[a ]<w:ins>[b]</w:ins><w:del>[c]</w:del></w:hyperlink>", "a b"),
        ("<w:smartTag><w:smartTag><w:smartTag>[a]</w:smartTag></w:smartTag>[ b]</w:smartTag>", "a b"),
        ("<w:pPr><w:tabs><w:tab/></w:tabs></w:pPr>[a]<w:r><w:tab/><w:noBreakHyphen/></w:r>[b]", "a\t-b"),
        ("[a]" + EITHER.format(BOX, BOX) + "[b]", "ab\n\nbox"),
        ("[a]" + EITHER.format("", "<w:t>😀</w:t>"), "a😀"),
        ("<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>[a ]</w:p><w:p>[b]", "a b"),
    ],
)
def test_a_word_file_reads_as_with_its_changes_accepted(read, paragraph, text):
    assert read("w.docx", word_file(f"<w:p>{paragraph}</w:p>")) == [text]


def test_footnotes_follow_the_text_and_embedded_files_are_not_passed_over(read):
    assert read("w.docx", word_file("<w:p>[a]</w:p>", "note")) == ["a\n\nnote"]
    assert "embedded" in read("w.docx", word_file("<w:altChunk/>"))[0]


def test_a_pdf_has_whole_words_or_says_why_it_has_none(read):
    figure, content, locked = Figure(), io.BytesIO(), io.BytesIO()
    figure.text(0.1, 0.5, "a ﬁne gar-\nden, well-\nknown and well-known")
    with rc_context({"pdf.fonttype": 42}):
        figure.savefig(content, format="pdf")
    assert read("p.pdf", content.getvalue()) == ["a fine garden, well-known and well-known"]
    writer = pypdf.PdfWriter(content)
    writer.encrypt("word")
    writer.write(locked)
    assert "password" in read("p.pdf", locked.getvalue())[0]
