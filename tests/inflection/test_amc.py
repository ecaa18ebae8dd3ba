import json
from pathlib import Path

import numpy as np
import pytest
from scipy.optimize import brentq
from sklearn.naive_bayes import GaussianNB

from meta import MetaError
from meta_inflection import AMC, Inflector
from meta_inflection.amc.classifiers import VectorClassifier
from tests.inflection.tables import stems, table

CHANCE = np.random.default_rng(0)
VECTORS, LABELS, ASKED = CHANCE.integers(0, 9, (60, 3)) * 1.0, np.arange(60) % 3, CHANCE.integers(0, 12, (5, 3)) * 1.0


def test_kstar_agrees_with_its_definition():
    def probabilities(value, column):
        distances = np.abs(column - value)
        nearest = (distances == distances.min()).sum()

        def excess(scale):
            shares = np.exp(-distances / scale)
            return shares.sum() ** 2 / (shares**2).sum() - nearest - 0.2 * (len(column) - nearest)

        scale = brentq(excess, 0.05, 100)
        return np.exp(-distances / scale) / (2 * scale)

    kstar = VectorClassifier("kstar", nominal=False)
    for asked, found in zip(ASKED, kstar.probabilities(kstar.fit(VECTORS, LABELS, 0), ASKED), strict=True):
        sums = np.bincount(LABELS, np.prod(list(map(probabilities, asked, VECTORS.T)), axis=0))
        assert found == pytest.approx(sums / sums.sum(), abs=1e-4)


def test_naive_bayes_agrees_with_scikit_learn():
    bayes = VectorClassifier("naive-bayes", nominal=False)
    expected = GaussianNB().fit(VECTORS, LABELS).predict_proba(ASKED)
    assert bayes.probabilities(bayes.fit(VECTORS, LABELS, 0), ASKED) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("size", "remembered"),
    [
        ({}, 1),
        ({"memory_count": 0}, 0),
        ({"memory_share": 0.5}, 4),
        ({"memory_class_size": 2}, 3),
        ({"memory_count": 99}, 8),
    ],
)
def test_the_rarest_classes_enter_the_memory_first(size, remembered):
    rows = [
        ("ox", "oxen"),
        ("box", "boxes"),
        ("tax", "taxes"),
        *((word, word + "s") for word in ["cat", "dog", "hen", "pig", "cow"]),
    ]
    strategy = AMC(classifier="naive-bayes", letters="phonetic", remember_all=False, **size)
    answers = Inflector.train(rows, strategy).answers(row[0] for row in rows)
    assert [found[0].remembered for found in answers] == [at < remembered for at in range(8)]


def test_one_size_only():
    with pytest.raises(MetaError, match="one way only"):
        AMC(memory_count=1, memory_share=0.1)


def test_the_experiments(meta):
    rows = table([stem for stem in stems(99) if stem[1] in "oü"][:40], ["N;PL"])
    Path("pairs.tsv").write_text("".join(f"{lemma}\t{form}\n" for lemma, form, _ in rows), encoding="utf-8")
    records = list(
        map(json.loads, meta("inflect", "experiment", "pairs.tsv", "--json", "--html", "amc.html").stdout.splitlines())
    )
    largest = max(sum(row[1].endswith(ending) for row in rows) for ending in ("lar", "ler")) / 40 * 100
    baseline = {row["memory"]: row["all words %"] for row in records if row.get("classifier") == "largest class"}
    assert (baseline["0%"], baseline["20%"]) == pytest.approx((largest, largest + 20))
    assert list(records[-1].values()) == ["100%", 75, 90, 100, 75, 90, 100]
    assert Path("amc.html").read_text(encoding="utf-8").count("<img") == 7
    records = list(
        map(json.loads, meta("inflect", "separability", "pairs.tsv", "--json", "--html", "s.html").stdout.splitlines())
    )
    assert [(row["adjust"], row["classes"]) for row in records] == [("left", 2), ("right", 2)] * 2
    assert records[2]["not separable"] == 0  # the first vowel tells the class
