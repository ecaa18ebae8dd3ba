import json
import random
from pathlib import Path

import pytest

from meta import MetaError
from meta_inflection import Segmenter
from meta_inflection.segmentation.pieces import JOINT, pieces
from meta_inflection.segmentation.reading import read_segmented
from meta_inflection.segmentation.segmenter import SegmentationScore
from tests.inflection.tables import stems


def words(roots):
    """A root's last r is written z before a vowel."""
    for root in roots:
        for prefix, suffixes in ("", []), ("ni", ["ux"]), ("", ["ux", "wi"]), ("", ["wi"]), ("ni", []):
            stem = root[:-1] + "z" if root[-1] == "r" and "ux" in suffixes else root
            yield "".join([prefix, stem, *suffixes]), [part for part in (prefix, root, *suffixes) if part]


TEST = list(words(stems(30, seed=1)))


@pytest.fixture(scope="module")
def segmenter():
    return Segmenter.train(list(words(stems(40))))


def test_new_stems_and_morphemes_that_change(segmenter):
    assert segmenter.evaluate(TEST).f1 > 97
    assert segmenter.segment_many(["Nitomazux", "TOMALWI"]) == [["Ni", "tomar", "ux"], ["TOMAL", "WI"]]


def test_without_examples():
    chance = random.Random(0)
    roots = chance.sample([stem[:4] + chance.choice("bdfghjklmpst") for stem in stems(150)], 150)
    rows = chance.sample(list(words(roots[30:])), 400)
    segmenter = Segmenter.train([word for word, _ in rows])
    assert segmenter.evaluate(rows).f1 > 80
    assert segmenter.evaluate(list(words(roots[:30]))).f1 > 80


def test_a_saved_model_answers_the_same(segmenter, tmp_path):
    asked = [*(word for word, _ in TEST), "x", "日本語", "😀 a-b", "a" * 200, "rz" * 100]
    segmenter.save(tmp_path / "model")
    assert Segmenter.load(tmp_path / "model").segment_many(asked) == segmenter.segment_many(asked)
    assert segmenter.segment_many([]) == []


def test_a_stored_model_answers_as_it_did():
    stored = Segmenter.load(Path(__file__).parent / "stored" / "morphemes.segmenter")
    assert stored.segment_many(["nitomazux", "küselwi"]) == [["ni", "tomar", "ux"], ["küsel", "wi"]]


def test_pieces_spell_the_word_and_keep_the_morphemes():
    assert [piece.letters for piece in pieces("happinesses", ["happy", "ness", "s"])] == ["happi", "nesse", "s"]
    chance = random.Random(0)
    for _ in range(300):
        word, *morphemes = ("".join(chance.choices("ab", k=chance.randint(1, 5))) for _ in range(chance.randint(2, 5)))
        letters, found = zip(*pieces(word, morphemes), strict=True)
        assert all(letters) and "".join(letters) == word and JOINT.join(found) == JOINT.join(morphemes)


def test_the_score_counts_morphemes_in_order():
    score = SegmentationScore.of([["a", "b", "c"], ["x"]], [["b", "a"], ["x"]])
    assert score == (2, 50, 50, pytest.approx(200 / 3), pytest.approx(400 / 7))


@pytest.mark.parametrize(
    "text",
    [
        "cats\tcat @@s\t100\nx-ray\tx-ray\t000\n",
        "My own words\n\ncats,cat + s\nx-ray,x-ray\n",
        "Morphemes;Word\ncat|s;cats\nx-ray;x-ray\n",
        "morphemes\ncat+s\nx-ray\n",
        "cats\tcat\ts\nx-ray\tx-ray\n",
    ],
)
def test_one_table_in_many_shapes(tmp_path, text):
    (tmp_path / "words").write_text(text)
    assert read_segmented(tmp_path / "words") == [("cats", ["cat", "s"]), ("x-ray", ["x-ray"])]


@pytest.mark.parametrize("text", ["cats\ndogs\n", "cats\t7\ndogs\t2\n", "count,word\n7,cats\n2,dogs\n"])
def test_a_plain_list(tmp_path, text):
    (tmp_path / "words").write_text(text)
    assert read_segmented(tmp_path / "words") == [("cats", []), ("dogs", [])]


@pytest.mark.parametrize(
    ("rows", "message"),
    [([], "no words"), ([("cats", ["cat", "s"]), "dogs"], "line 2"), ([("cats", "cat s")], "list of morphemes")],
)
def test_bad_rows_are_named(rows, message):
    with pytest.raises(MetaError, match=message):
        Segmenter.train(rows)


def test_the_command(meta):
    Path("words.tsv").write_text("".join(f"{word}\t{'-'.join(parts)}\n" for word, parts in TEST), encoding="utf-8")
    assert meta("inflect", "segment", "words.tsv", "-o", "model").stdout == ""
    assert meta("inflect", "segment", "model", input="nitomal\n").stdout == "nitomal\tni @@tomal\n"
    assert json.loads(meta("inflect", "segment", "model", "--test", "words.tsv", "--json").stdout)["f1"] == 100
