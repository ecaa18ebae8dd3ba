import pytest

from meta import MetaError
from meta_inflection import WordClassifier, class_scores, cross_classify
from meta_inflection.classes.classifier import LabelledWord
from tests.inflection.tables import stems

WORDS = [(stem, "back" if stem[-2] in "ao" else "front") for stem in stems(80)]


@pytest.mark.parametrize("strategy", ["auto", "maxent", "nearest"])
def test_a_class_spreads_to_letters_with_the_same_features(strategy, tmp_path):
    WordClassifier.train(WORDS, strategy).save(tmp_path / "model")
    found = WordClassifier.load(tmp_path / "model").classify_many(["bukur", "tékér", WORDS[0][0]])
    assert [label for label, _ in found] == ["back", "front", WORDS[0][1]]
    assert min(score.f for score in class_scores(cross_classify(WORDS, 3, strategy=strategy))) > 90


def test_the_complex_feature_measure():
    classifier = WordClassifier.train([("bab", "x"), ("aab", "y")], "nearest", fading=1)
    # Of twelve places, b and p differ in voice and the rest agree; aab has another pattern of vowels.
    assert classifier.classify_many(["pab"]) == [("x", pytest.approx(11.5 / 12, abs=1e-5))]


def test_scores_by_type_and_by_token():
    results = [(LabelledWord("a", "1", 8), "1"), (LabelledWord("b", "1", 2), "0"), (LabelledWord("c", "0", 1), "0")]
    by_type, by_token = (score for score in class_scores(results) if score.label == "1")
    assert by_type[2:] == pytest.approx((2, 100, 50, 200 / 3))
    assert by_token[2:] == pytest.approx((10, 100, 80, 800 / 9))


def test_words_of_another_script_need_their_language():
    with pytest.raises(MetaError, match="--language"):
        WordClassifier.train([("град", "m"), ("жена", "f")])
    assert WordClassifier.train([("град", "m"), ("жена", "f")], language="mk").classify("вода") == "f"


def test_a_compound_takes_the_class_of_its_last_part():
    heads, fronts = stems(60, seed=3), stems(5, seed=4)
    labels = {head: "xy"[at % 2] for at, head in enumerate(heads)}
    rows = [*labels.items(), *((front + head, labels[head]) for front in fronts for head in heads[:30])]
    found = WordClassifier.train(rows).classify_many(fronts[0] + head for head in heads[30:])
    assert [label for label, _ in found] == [labels[head] for head in heads[30:]]
