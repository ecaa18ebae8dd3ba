import math
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.spatial import distance
from sklearn import linear_model, naive_bayes, tree
from sklearn.feature_extraction.text import TfidfTransformer

import meta_corpora
from meta import Corpus, Document, MetaError
from meta.core.documents import corpus as corpus_module
from meta.core.documents import plain
from meta.text import (
    ClassifierModel,
    Concordance,
    DecisionTree,
    Frequencies,
    GaussianMixture,
    Hierarchical,
    Keywords,
    KMeans,
    MaximumEntropy,
    NaiveBayes,
    Similarity,
)
from meta.text.analyzers.weights import tf_idf, topical_weights

TOPICS = Corpus.read(meta_corpora.path("topics.tsv"))
SOURCES, TERMS, COUNTS = Frequencies().terms(TOPICS).matrix(TOPICS)
LABELS = np.repeat([0, 1, 2], 10)
NEW_TEXTS = ["Bake it with butter", "The team scored a goal", "A planet in orbit", "nothing known"]


def labelled(rows):
    return Corpus(Document(text, metadata={"label": label}) for label, text in rows)


def test_frequencies():
    assert Frequencies().analyze(Corpus(["B a, b.", "c"])).rows == [("b", 2, 50), ("a", 1, 25), ("c", 1, 25)]
    exact = Frequencies(keep_case=True, keep_punctuation=True, top=0)
    assert [row[0] for row in exact.analyze(Corpus(["B b."])).rows] == [".", "B", "b"]


def test_parts_and_batches_do_not_change_the_counts(tmp_path, monkeypatch):
    for number, document in enumerate(TOPICS):
        (tmp_path / f"{number:02}.txt").write_text(document.text)
    monkeypatch.setattr(plain, "PART_SIZE", 40)
    monkeypatch.setattr(corpus_module, "_BATCH_SIZE", 50)
    sources, terms, counts = Frequencies().terms(TOPICS).matrix(Corpus.read(tmp_path), jobs=1)
    assert (len(sources), terms) == (30, TERMS)
    assert (counts != COUNTS).nnz == 0


def test_concordance_finds_forms_and_phrases():
    corpus = Corpus(["She Walks home. They walked the dog, and walked home"]).filtered("stem")
    assert Concordance(word="walking home", context=2).analyze(corpus).rows == [
        ("1", "She", "Walks home", ". They"),
        ("1", ", and", "walked home", ""),
    ]
    with pytest.raises(MetaError, match="nothing is left"):
        Concordance(word="the").analyze(corpus.filtered("stopwords"))


def test_keyword_scores_are_scipys_g_statistic():
    rows = Keywords(top=3).analyze(TOPICS).rows
    assert {("cooking", "butter"), ("space", "orbit")} <= {row[:2] for row in rows}
    for label, word, count, score in rows:
        inside = np.array([source.label == label for source in SOURCES])
        here, elsewhere = COUNTS[inside].sum(axis=0), COUNTS[~inside].sum(axis=0)
        table = [[part[TERMS.index(word)], part.sum() - part[TERMS.index(word)]] for part in (here, elsewhere)]
        assert count == table[0][0]
        assert score == pytest.approx(stats.chi2_contingency(table, False, "log-likelihood").statistic)


def test_keywords_of_a_single_text_are_no_function_words():
    assert Keywords(top=1).analyze(Corpus(["A kutya és a macska és a kutya."])).rows[0][1] == "kutya"


@pytest.mark.parametrize("measure", ["cosine", "euclidean"])
@pytest.mark.parametrize("vectors", ["tf-idf", "counts", "binary"])
def test_distances_agree_with_scipy(measure, vectors):
    dense = {
        "tf-idf": TfidfTransformer(sublinear_tf=True).fit_transform(COUNTS),
        "counts": COUNTS,
        "binary": COUNTS > 0,
    }
    points = dense[vectors].toarray().astype(float)
    expected = distance.cdist(points, points, measure)
    found = Similarity(measure=measure, vectors=vectors).compare(COUNTS, COUNTS)
    assert found == pytest.approx(1 - expected if measure == "cosine" else expected, abs=1e-6)


def test_neighbours_are_the_same_in_any_blocks(monkeypatch):
    chance = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in chance.zipf(1.5, size)) for size in chance.integers(20, size=100)]
    corpus = Corpus(texts + texts[:20])
    whole = Similarity().analyze(corpus).rows
    monkeypatch.setattr("meta.text.analyzers.similarity._CELLS_AT_A_TIME", 1000)
    assert Similarity().analyze(corpus, jobs=2).rows == whole
    monkeypatch.setattr("meta.text.analyzers.similarity._COMMON_SHARE", 1)
    assert [row[2] for row in Similarity().analyze(corpus).rows] == pytest.approx([row[2] for row in whole])


def test_cross_entropy_follows_its_definition():
    texts = ["a a b", "b c", "a a a b", ""]
    everything = Counter(" ".join(texts).split())

    def entropy(words, model):
        shares = [0.5 * model.count(word) / len(model) + 0.5 * everything[word] / everything.total() for word in words]
        return -sum(map(math.log2, shares)) / len(words)

    rows = Similarity(measure="cross-entropy").analyze(Corpus(texts)).rows
    assert [row[:2] for row in rows[:2]] == [("1", "3"), ("1", "2")]
    assert len(rows) == 6
    for first, second, value in rows:
        assert value == pytest.approx(entropy(texts[int(first) - 1].split(), texts[int(second) - 1].split()))


@pytest.mark.parametrize("labels", [LABELS, LABELS % 2])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (NaiveBayes(), naive_bayes.ComplementNB()),
        (NaiveBayes(complement=False), naive_bayes.MultinomialNB()),
        (MaximumEntropy(), linear_model.LogisticRegression(class_weight="balanced", tol=1e-8)),
        (DecisionTree(max_depth=3), tree.DecisionTreeClassifier(max_depth=3, random_state=0)),
    ],
)
def test_arrays_predict_as_scikit_learn_does(ours, theirs, labels):
    vectors = tf_idf(COUNTS, topical_weights(COUNTS)) if isinstance(ours, MaximumEntropy) else COUNTS
    expected = theirs.fit(vectors, labels).predict_proba(vectors)
    assert ours.probabilities(ours.fit(COUNTS, labels, 0), COUNTS) == pytest.approx(expected, abs=2e-3)


def test_cross_validation_learns_topics_but_not_noise():
    analysis = MaximumEntropy().analyze(TOPICS)
    assert analysis.rows[0][1] > 0.9
    assert [sum(row[1:]) for row in analysis.tables["confusion"].rows] == [10, 10, 10]
    assert analysis.tables == MaximumEntropy().analyze(TOPICS, jobs=1).tables
    generator = random.Random(0)
    noise = labelled((generator.choice("xy"), f"word{number} common") for number in range(200))
    assert NaiveBayes().analyze(noise).rows[0][1] < 0.65


@pytest.mark.parametrize("classifier", [NaiveBayes(), MaximumEntropy(), DecisionTree()])
def test_labels_in_other_case_rare_labels_and_missing_ones(classifier):
    corpus = labelled([("Spam.", "win"), ("spam", "win now"), ("spam", "win big"), ("ham", "now big"), ("", "x")])
    analysis = classifier.analyze(corpus)
    assert [row[:2] for row in analysis.tables["labels"].rows] == [("ham", 1), ("spam", 3)]
    assert "lack of a label: 1" in analysis.summary
    assert "4" in [source.url for source in classifier.train(corpus).groups(corpus)["ham"]]
    with pytest.raises(MetaError, match="at least two labels"):
        classifier.analyze(Corpus(["a", "b"]))


def test_a_saved_model_keeps_its_filters(tmp_path):
    model = MaximumEntropy().train(TOPICS.filtered("tokenize", "stopwords", "stem"))
    model.save(tmp_path / "model.npz")
    loaded = ClassifierModel.load(tmp_path / "model.npz")
    assert loaded.predict_many(NEW_TEXTS) == model.predict_many(NEW_TEXTS)
    assert loaded.predict("ORBITING") == "space"
    with pytest.raises(MetaError, match="cannot save the filter"):
        NaiveBayes().train(TOPICS.filtered(lambda document: document)).save(tmp_path / "other.npz")


@pytest.mark.parametrize("name", ["naive-bayes", "maximum-entropy", "decision-tree"])
def test_models_of_the_first_version_predict_as_they_did(name):
    stored = Path(__file__).parent / "stored"
    predictions = ClassifierModel.load(stored / f"{name}.npz").predict_many(NEW_TEXTS)
    assert [f"{p.label} {p.probability:.6f}" for p in predictions] == (stored / f"{name}.txt").read_text().splitlines()


@pytest.mark.parametrize("method", [KMeans, GaussianMixture, Hierarchical])
def test_clusters_recover_the_topics(method):
    clustering = method(clusters=3).analyze(TOPICS)
    assert sum(Counter(source.label for source in group).most_common(1)[0][1] for group in clustering.groups) >= 28
    assert all(any(word in row[2] for row in clustering.rows) for word in ("butter", "team", "orbit"))
    assert str(clustering.report()).count("<img") == 2


@pytest.mark.parametrize("method", [KMeans, GaussianMixture, Hierarchical])
@pytest.mark.parametrize("texts", [["a", "a", "a", "."], ["a", "b", "."], ["a b", "a b", "c", "."]])
def test_degenerate_corpora_cluster_too(method, texts):
    clustering = method(clusters=2).analyze(Corpus(texts))
    assert sum(map(len, clustering.groups)) == len(texts) - 1
    assert "lack of words: 1" in clustering.summary
    with pytest.raises(MetaError, match="9 clusters need"):
        method(clusters=9).analyze(Corpus(texts))
