from lxml import etree

from meta.core.reports import plotting, save_figure, text_table


def test_any_label_gives_a_picture_that_opens(tmp_path, caplog):
    with plotting() as figure:
        figure.subplots().set_xticks([0], ["<b>$x^$\x1b"])
    save_figure(figure, tmp_path / "p.svg")
    assert "<b>$x^$\ufffd" in etree.parse(tmp_path / "p.svg").getroot().itertext()
    assert not caplog.text
    save_figure(figure, tmp_path / "p.png")
    assert "font lacks" in caplog.text


def test_a_table_keeps_control_characters_from_the_terminal():
    assert text_table(["word", "n"], [["\x1b[2Ja\n", 1], ["猫", 22]]).splitlines() == [
        "word         n",
        "\\x1b[2Ja\\n   1",
        "猫          22",
    ]


def test_a_wide_table_goes_on_below_with_its_names():
    header, rows = ["name", "first", "second", "third"], [["ada", 1, 2, 3]]
    assert text_table(header, rows, width=20).split("\n\n") == [
        "name  first  second\nada       1       2",
        "name  third\nada       3",
    ]


def test_long_remarks_are_wrapped():
    assert text_table(["name", "remark"], [["ada", "one two three four"]], width=16).splitlines() == [
        "name  remark",
        "ada   one two",
        "      three four",
    ]
