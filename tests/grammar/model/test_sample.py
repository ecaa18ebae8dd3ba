import contextlib
import random

import pytest

from meta import MetaError, Sample
from meta.core.tokenizer import CharacterTokenizer


def read(tmp_path, text, name="s.txt", **options):
    (tmp_path / name).write_text(text, encoding="utf-8")
    sample = Sample.read(tmp_path / name, **options)
    return list(map(list, sample.positive)), list(map(list, sample.negative))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("s.txt", "1 2 a b\n1 0\n0 1 a\n"),
        ("s.txt", "3 2\n1 2 a b\n\n1 0\n0 1 a"),
        ("s.txt", "a b\t1\nε\t1\na\t0\n"),
        ("s.txt", "+\ta b\n+\tε\n-\ta\n"),
        ("s.csv", "Label,Sentence\nTRUE,a b\nTRUE,\nFALSE,a\n"),
        ("s.csv", "Week 3\n;\nid;text;valid\n1;a b;yes\n2;ε;yes\n3;a;no\n"),
        ("s.csv", "sentence,label\n,-\na b,1\n,1\na,0\n"),
        ("s.csv", "sentence,label\n(text),(0/1)\na b,1\n,1\na,0\n"),
        ("s.csv", "Satz;Urteil\na b;1\nε;1\na;0\n"),
    ],
)
def test_labelled_files_are_recognised(tmp_path, name, text):
    assert read(tmp_path, text, name) == ([["a", "b"], []], [["a"]])


@pytest.mark.parametrize("lines", [["x , 1", "y , 1"], ["1 + 2", "0"], ['say "a', "b ; c"], ["1 , 0", "0 , 1 , 1"]])
def test_sentences_that_resemble_a_table_stay_whole(tmp_path, lines):
    assert read(tmp_path, "\n".join(lines), tokens="words") == ([line.split() for line in lines], [])


def test_tokens_are_characters_only_where_no_line_has_a_space(tmp_path):
    assert read(tmp_path, " ab \n\naabb\n") == ([["a", "b"], ["a", "a", "b", "b"]], [])
    assert read(tmp_path, "ab\naa bb\n") == ([["ab"], ["aa", "bb"]], [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n \n", "no sentences"),
        ("1 1 a\n0 1 b\n0 1 a\n", "line 3: 'a' is labelled both.*line 1"),
        ("1 1 a\n" * 5 + "0 3 a b\n", "line 6.*that many tokens"),
        ("-1 1 a\n", "line 1: expected the label"),
        ("5 2\n1 1 a\n0 1 b\n", "announces 5 sentences, but 2"),
        ("sentence\tlabel\na\t1\nb\tmaybe\n", "line 3.*'maybe'"),
        ("sentence\tlabel\na\tyes\nb\t-\nc\tno\n", "line 3.*missing label"),
        ("sentence\tflag\na\t1\nb\t0\n", "line 1.*'flag' does not tell"),
        ("a\t1\nb\t0\nsentence\tlabel\nz\t1\n", "line 1.*above the header in line 3"),
        ("0,1\n1,0\n", "either column"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(tmp_path, text, message):
    with pytest.raises(MetaError, match=message):
        read(tmp_path, text)


def test_remarks_may_stand_beside_sentences_but_unknown_labels_may_not(tmp_path):
    assert read(tmp_path, "ID,Sentence,Notes\n1,a b,\n2,b,check\n3,,\n", "s.csv") == ([["a", "b"], ["b"]], [])
    assert read(tmp_path, "id,sentence\n0,a b\n1,b\n", "s.csv") == ([["a", "b"], ["b"]], [])
    with pytest.raises(MetaError, match=r"line 3.*none holds labels"):
        read(tmp_path, "sentence,star\na b,\nb a,*\n", "s.csv")


def test_the_format_can_be_stated(tmp_path):
    assert read(tmp_path, "1 1 a\n", format="sentences", tokens="words") == ([["1", "1", "a"]], [])


def test_the_separator_can_be_stated(tmp_path):
    assert read(tmp_path, "a ; b ; c,1\nb ; a ; c,1\n", separator="comma") == ([list("a;b;c"), list("b;a;c")], [])


@pytest.mark.parametrize("more", ["", "+\n"])
def test_signs_before_sentences_are_labels_or_tokens_as_the_format_says(tmp_path, more):
    text = f"{more}+ a b\n- b a\n"
    assert read(tmp_path, text, format="labelled") == ([[]] * bool(more) + [["a", "b"]], [["b", "a"]])
    assert read(tmp_path, text, format="sentences")[0][-1] == ["-", "b", "a"]
    with pytest.raises(MetaError, match=r"line 1.*--format labelled"):
        read(tmp_path, text)


def test_a_starred_sentence_is_never_taken_for_a_good_one_unasked(tmp_path):
    assert read(tmp_path, "the dog\n*dog the\n", format="labelled") == ([["the", "dog"]], [["dog", "the"]])
    assert len(read(tmp_path, "p = q;\n*p = q;\n")[0]) == 2
    with pytest.raises(MetaError, match=r"line 2.*--format labelled"):
        read(tmp_path, "the dog\n* dog the\n")


def test_prefix_notation_needs_no_format(tmp_path):
    assert len(read(tmp_path, "x\n+ x x\n- x + x x\n")[0]) == 3


@pytest.mark.parametrize(
    "heading", ["invalid", "is_error", "hasErrors", "Not valid?", "ill-formed", "Fehler", "rejected"]
)
@pytest.mark.parametrize("sentence", ["sentence", "Satz"])
def test_a_heading_that_names_the_bad_rows_is_read_so(tmp_path, sentence, heading):
    assert read(tmp_path, f"{sentence},{heading}\na b,0\nb a,TRUE\n", "s.csv") == ([["a", "b"]], [["b", "a"]])


@pytest.mark.parametrize(
    "text",
    [
        "text,is_valid\na b,1\nb a,0",
        "text,error-free\na b,1\nb a,0",
        "text,error\na b,ok\nb a,bad",
        "text,flag\na b,ok\nb a,bad",
    ],
)
def test_other_headings_and_telling_labels_keep_their_meaning(tmp_path, text):
    assert read(tmp_path, text, "s.csv") == ([["a", "b"]], [["b", "a"]])


@pytest.mark.parametrize("text", ["+\n+\ta b\n-\tb\n", "\t1\na b\t1\nb\t0\n"])
def test_an_empty_first_sentence_is_no_title(tmp_path, text):
    assert read(tmp_path, text, "s.tsv") == ([[], ["a", "b"]], [["b"]])


def test_brackets_mark_phrases_and_leave_the_sentence():
    (sentence,) = Sample(["[ a [ b c ] ] d"], brackets="[]", tokens="words").positive
    assert (str(sentence), sentence.brackets) == ("a b c d", {(0, 3), (1, 3)})
    with pytest.raises(MetaError, match="not closed"):
        Sample(["[ a"], brackets="[]", tokens="words")


def test_any_bytes_give_a_sample_or_a_message(tmp_path):
    chance, read_well = random.Random(0), 0
    pieces = [b"1", b"0", b"2", b" ", b"\t", b",", b";", b'"', b"\n", b"\n", b"a", b"label", b"text", b"\x00", b"\r"]
    for _ in range(1500):
        path = tmp_path / chance.choice(["s.txt", "s.csv", "s.tsv"])
        path.write_bytes(b"".join(chance.choices(pieces, k=chance.randrange(16))))
        with contextlib.suppress(MetaError):
            read_well += len(Sample.read(path, format=chance.choice([None, "labelled"]))) > 0
    assert read_well > 300


def folder_of(tmp_path, files):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return tmp_path


def test_a_folder_gives_each_file_as_it_is_with_its_name(tmp_path):
    files = {"a.c": "  f(x);\r\ng(y);\r\n", "deep/er/b.c": "f(1);\n\n", "z.c": "g(z);"}
    sample = Sample.read(folder_of(tmp_path, files | {".git/HEAD": "no"}))
    for cut in sample, sample.recut(CharacterTokenizer()):
        assert [(s.source, s.text) for s in cut.positive] == [(str(tmp_path / n), text) for n, text in files.items()]
    assert not any("\r" in sentence for sentence in sample.positive)


def test_the_last_line_end_of_a_file_is_no_letter(tmp_path):
    assert Sample.read(folder_of(tmp_path, {"1": "ab\n", "2": "aabb"})).positive == (tuple("ab"), tuple("aabb"))


def test_negatives_inside_the_folder_are_not_positives(tmp_path):
    folder_of(tmp_path, {"1": "a b", "Invalid/2": "b a", "others/3": "b b"})
    sample = Sample.read(tmp_path, tmp_path / "others")
    assert (sample.positive, sample.negative) == ((("a", "b"),), (("b", "a"), ("b", "b")))


def test_spaces_at_the_ends_of_a_line_belong_to_its_text(tmp_path):
    lines = [f"  id={number * 37} ok " for number in range(20)]
    (tmp_path / "s.txt").write_text("\n".join(lines))
    assert Sample.read(tmp_path / "s.txt").positive == Sample(lines).positive
    assert Sample(lines).positive[0][0] == "  "
