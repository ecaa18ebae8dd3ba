import json
import re
from pathlib import Path

import numpy as np
import pytest

from meta import MetaError
from meta_phonetic import Alphabet, PhoneticLevenshteinDistance, WordEncoding

TABLE_3_3 = """
á -3.6677 a -3.4845 e -3.4746 o -3.2384 ó -3.2384 é -3.2284 ö -3.0452 ő -3.0452 u -2.9922 ú -2.9922 i -2.9822 í
-2.9822 ü -2.7990 ű -2.7990 ly -2.1764 q -2.1764 w -2.1764 x -2.1764 y -2.1764 b -0.6750 p -0.4340 m -0.1346 d
0.7649 t 1.0059 v 1.1258 n 1.3053 f 1.3668 z 1.8458 sz 2.0868 gy 2.2048 l 2.3863 ty 2.4458 zs 2.5658 ny 2.7453 s
2.8068 g 2.9248 dz 2.9267 k 3.1658 c 3.1677 j 3.2857 r 3.4672 dzs 3.6467 cs 3.8877 h 4.9666
"""
HUNGARIAN = Alphabet.builtin("hu")


def test_table_3_3():
    computed = {letter: f"{value:.4f}" for letter, value in HUNGARIAN.values.items()}
    assert computed == dict(re.findall(r"(\S+)\s(\S+)", TABLE_3_3))


def test_figure_3_11():
    assert HUNGARIAN.distance_matrix()[:3, :11].round(4).tolist() == [
        [0, 1, 4.1231, 7.2111, 7.6811, 5, 7, 7.4833, 1.4142, 1.7321, 5.5678],
        [1, 0, 4.4721, 7.4162, 7.8740, 5.2915, 7.2111, 7.6811, 1, 1.4142, 5.8310],
        [4.1231, 4.4721, 0, 4.5826, 5.0990, 2, 4.4721, 5, 4.1231, 3.4641, 2.4495],
    ]


@pytest.mark.parametrize("code", ["hu", "mk"])
def test_all_components_keep_the_distances(code):
    alphabet = Alphabet.builtin(code).adjusted(values={"nasal": 9}, weights={"place": 2}, normalize=True)
    assert alphabet.distance_matrix(len(alphabet.features)) == pytest.approx(alphabet.distance_matrix())
    assert alphabet.vectors.std(axis=0)[:6] == pytest.approx([1, 1, 1, 1, 1, 2])


def test_digraphs_doubled_spellings_and_capitals():
    assert HUNGARIAN.split("ASSZONY") == ["a", "sz", "sz", "o", "ny"]
    assert HUNGARIAN.split("Meggy") == ["m", "e", "gy", "gy"]
    assert HUNGARIAN.split("briddzse\u0301") == ["b", "r", "i", "dzs", "dzs", "é"]


def test_a_letter_outside_the_alphabet_is_never_dropped(caplog):
    with pytest.raises(MetaError, match="'ñ' in 'señor'"):
        PhoneticLevenshteinDistance().distance("señor", "seor")
    lenient = PhoneticLevenshteinDistance(keep_unknown=True)
    assert lenient.distances(["señor", "ñ", "ñ"], ["seor", "ñ", "ç"]).tolist() == [1, 0, 1]
    assert WordEncoding(letters="alphabetical", keep_unknown=True).encode(["ña"]).tolist() == [[45, 1]]
    assert "'ñ'" in caplog.text


def test_a_batch_cuts_words_as_single_calls_do():
    measure, words = PhoneticLevenshteinDistance(), ["Asszony", "aszony", "", "meggy", "c", "s", "briddzs"]
    expected = [[measure.distance(source, target) for target in words] for source in words]
    assert measure.all_pairs(words) == pytest.approx(np.array(expected))
    with pytest.raises(MetaError, match="'ñ' in 'señor'"):
        measure.all_pairs([*words, "señor"])


def test_like_sounds_are_near():
    measure = PhoneticLevenshteinDistance()
    assert measure.distance("bab", "báb") == pytest.approx(1 / HUNGARIAN.distance_matrix().max())
    assert measure.nearest("bor", ["hor", "sor", "por"])[0][0] == "por"
    assert measure.distance("kor", "kór") == 0.05
    assert PhoneticLevenshteinDistance(phonetic_gaps=True).distance("ah", "a") == 1


def test_encodings():
    assert WordEncoding(letters="code-point").encode(["Ab", "c"]).tolist() == [[65, 98], [99, 0]]
    assert WordEncoding(letters="alphabetical", adjust="right").encode(["ács"], 3).tolist() == [[0, 2, 5]]
    assert WordEncoding(adjust="right").encode(["bah"], 2, cut=True).round(4).tolist() == [[-3.4845, 4.9666]]
    assert np.array_equal(WordEncoding(dimensions=2).encode(["a"]), HUNGARIAN.coordinates(2)[:1])
    with pytest.raises(MetaError, match="3 letters"):
        WordEncoding().encode(["bah"], 2)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"voiced plosive bilabial"', '"voiced plossive"', "'plossive'"),
        ('"voiced plosive bilabial"', '"voiced unvoiced"', "two categories"),
        ('"á"', "á", "line"),
        ("version = 1", "version = 2", "version"),
        ('"sz sz"', '"sz ß"', "'ssz'"),
    ],
)
def test_a_faulty_language_file_is_explained(meta, old, new, message):
    Path("own.toml").write_text(meta("phonetic", "language").stdout.replace(old, new), encoding="utf-8")
    result = meta("phonetic", "alphabet", "--language", "own.toml")
    assert result.exit_code == 2
    assert "own.toml" in result.stderr and message in result.stderr


def test_own_language_with_its_own_capitals_and_a_safe_page(meta):
    text = '[features]\nheight = { high = 1, low = 3 }\n[letters]\n"ı" = "high"\n"<b>" = "low"\n[spellings]\nI = "ı"\n'
    Path("own.toml").write_text(text, encoding="utf-8")
    assert json.loads(meta("phonetic", "encode", "I", "--language", "own.toml", "--json").stdout)["1"] == -1
    assert meta("phonetic", "page", "--language", "own.toml", "-o", "page.html").exit_code == 0
    page = Path("page.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;" in page and "<b>" not in page and "data:image/svg" in page


def test_letters_that_sound_alike_are_close():
    assert PhoneticLevenshteinDistance().distance("folyó", "fojó") == pytest.approx(0.05)
    assert PhoneticLevenshteinDistance(dimensions=1).distance("ly", "j") == pytest.approx(0.05)
    assert HUNGARIAN.values["ly"] != pytest.approx(HUNGARIAN.values["j"])


def test_the_binary_features_of_recski_and_rung():
    binary = Alphabet.find("hu-binary")
    assert len(binary.features) == 31 and list(binary.letters) == list(HUNGARIAN.letters)
    assert binary.vectors.any(axis=0).all() and binary.vectors.any(axis=1).all()
