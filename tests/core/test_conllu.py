import conllu
import pytest

import meta_corpora
from meta import InputError
from meta.core.conllu import Word, parse_conllu, read_conllu

SPANISH = [
    "# text = Vámonos ya",
    "1-2\tVámonos\t_\t_\t_\t_\t_\t_\t_\t_",
    "1\tVamos\tir\tVERB\t_\t_\t0\troot\t_\t_",
    "2\tnos\tnosotros\tPRON\t_\t_\t1\tobj\t_\t_",
    "2.1\tir\t_\t_\t_\t_\t_\t_\t_\t_",
    "3\tya\tya\tADV\t_\t_\t1\tadvmod\t_\t_",
]


def test_agrees_with_the_conllu_library():
    path = meta_corpora.path("treebank-train.conllu")
    raw = dict.fromkeys(Word._fields, lambda line, at: line[at])
    expected = conllu.parse(path.read_text(encoding="utf-8"), field_parsers=raw)
    for sentence, theirs in zip(read_conllu(path), expected, strict=True):
        assert [word._asdict() for word in sentence.words] == list(theirs)
        assert sentence.comment("text") == theirs.metadata["text"]


def test_ranges_and_empty_nodes_are_no_words_but_survive_rewriting():
    (sentence,) = parse_conllu(SPANISH)
    assert sentence.column("FORM") == ["Vamos", "nos", "ya"]
    expected = "\n".join(SPANISH).replace("VERB", "a").replace("PRON", "b").replace("ADV", "c")
    assert sentence.rewritten("upos", "abc") == expected + "\n\n"


@pytest.mark.parametrize("between", [[], [""], ["", " ", "\t\t"]])
def test_sentences_are_told_apart_however_many_empty_lines_part_them(between):
    assert [len(sentence.words) for sentence in parse_conllu(SPANISH + between + SPANISH[1:])] == [3, 3]


@pytest.mark.parametrize(
    ("line", "message"),
    [("4 x x X _ _ 1 dep _ _", "10 columns"), ("7\tx\tx\tX\t_\t_\t1\tdep\t_\t_", "word number 4")],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(InputError, match=f"bank, line 7: .*{message}"):
        list(parse_conllu([*SPANISH, line], "bank"))
