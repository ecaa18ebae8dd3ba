"""Collocations, concordances and the similarities of words."""

import itertools
import random

import numpy as np
import pytest
from nltk.collocations import BigramAssocMeasures, BigramCollocationFinder

from meta import Corpus, LevenshteinDistance, MetaError
from meta.core.distance import distances
from meta.core.documents import corpus as corpus_module
from meta.text import Collocations, Concordance, GaussianMixture, SimilarWords, WordNet


def test_collocation_scores_equal_nltks(monkeypatch):
    chance = random.Random(0)
    words = ["the", "of", *(f"w{number}" for number in range(30))]
    texts = [chance.choices(words, [1 / rank for rank in range(1, 33)], k=60) for _ in range(30)]
    finder = BigramCollocationFinder.from_documents(texts)
    finder.apply_word_filter({"the", "of"}.__contains__)
    monkeypatch.setattr(corpus_module, "_BATCH_SIZE", 500)
    rows = Collocations(top=0, least_count=1).analyze(Corpus(map(" ".join, texts)).filtered("stopwords"), jobs=1).rows
    for column, name in enumerate(["likelihood_ratio", "pmi", "student_t"], 3):
        expected = dict(finder.score_ngrams(getattr(BigramAssocMeasures, name)))
        assert {row[:2]: row[column] for row in rows} == pytest.approx(expected, abs=1e-9)


def test_no_collocation_reaches_across_a_dropped_word_or_a_sentence():
    corpus = Corpus(["A cup of tea, green tea. Green tea in a cup of tea."]).filtered("stopwords")
    assert [row[:3] for row in Collocations(least_count=1).analyze(corpus).rows] == [("green", "tea", 2)]
    assert Collocations(word="cup").analyze(corpus).rows == []
    with pytest.raises(MetaError, match="does not occur"):
        Collocations(word="coffee").analyze(corpus)


def test_words_of_the_same_contexts_are_similar():
    nouns, verbs = ["cat", "dog", "hen"], ["sees", "hears", "bites"]
    text = " ".join(f"The {a} {verb} a {b}." for a, verb, b in itertools.product(nouns, verbs, nouns))
    rows = SimilarWords(word=("Cat", "sees"), top=2).analyze(Corpus([text])).rows
    assert {row[:2] for row in rows} == {("cat", "dog"), ("cat", "hen"), ("sees", "hears"), ("sees", "bites")}


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"word": "walk*"}, ["Walker", "walked", "walk"]),
        ({"word": "walk*", "keep_case": True}, ["walked", "walk"]),
        ({"word": "*a*ed, h*"}, ["walked home"]),
        ({"word": "we * too"}, ["We walk too"]),
        ({"word": "*", "keep_punctuation": True}, ["*"]),
        ({"word": "walk*", "sort": "match"}, ["walk", "walked", "Walker"]),
        ({"word": "walk*", "sort": "left"}, ["Walker", "walked", "walk"]),
        ({"word": "walk*", "sort": "right"}, ["walked", "walk", "Walker"]),
    ],
)
def test_wildcards_and_sorting(settings, expected):
    corpus = Corpus(["The Walker walked home. We walk too * and sidewalks"])
    assert [row[2] for row in Concordance(**settings).analyze(corpus).rows] == expected


@pytest.mark.parametrize("name", ["levenshtein", "levenshtein:substitution=0.5", "subsequence", "bigram"])
def test_words_are_edited_as_letters_are(name):
    chance, measure = random.Random(0), distances.get(name)
    spelled = ["".join(chance.choices("abc", k=chance.randrange(6))) for _ in range(12)]
    lists = [[letter * 3 for letter in text] for text in spelled]
    assert measure.all_pairs(lists).tolist() == measure.all_pairs(spelled).tolist()
    assert measure.distances(lists, lists[::-1]).tolist() == list(map(measure.distance, lists, lists[::-1]))


def test_word_distance_on_the_command_line(meta):
    assert "the/a cat" in meta("distance", "between", "the cat", "a cat", "--words").stdout
    with pytest.raises(MetaError, match="no text"):
        LevenshteinDistance().distance(1, 2)


def test_a_full_covariance_finds_a_tight_cluster_inside_a_wide_one():
    chance = np.random.default_rng(0)
    points = np.vstack([chance.normal(0, 0.05, (200, 2)), chance.normal(0, 3, (200, 2))])
    found = GaussianMixture(clusters=2, covariance="full").partition(points, 0).clusters
    assert abs(found[:200].mean() - found[200:].mean()) > 0.9


@pytest.fixture
def wordnet(tmp_path):
    parents = {"thing": None, "animal": "thing", "dog": "animal", "cat": "animal", "stone": "thing"}
    offsets = {word: f"{100 * at:08}" for at, word in enumerate(parents)}
    links = {word: f"001 @ {offsets[parent]} n 0000" if parent else "000" for word, parent in parents.items()}
    for kind in "noun", "verb", "adj", "adv":
        for name in f"data.{kind}", f"index.{kind}", f"{kind}.exc":
            (tmp_path / name).touch()
    lines = (f"{offsets[word]} 03 n 01 {word} 0 {links[word]} | a gloss".ljust(99) + "\n" for word in parents)
    (tmp_path / "data.noun").write_text("".join(lines))
    (tmp_path / "index.noun").write_text("".join(f"{word} n 1 0 1 0 {offsets[word]}\n" for word in parents))
    return tmp_path


def test_wordnet_paths(wordnet, meta):
    assert WordNet(wordnet).similarity("Dogs", "cat")[:2] == [
        ("path", pytest.approx(1 / 3), "dog.n.01", "cat.n.01"),
        ("wu-palmer", pytest.approx(2 / 3), "dog.n.01", "cat.n.01"),
    ]
    assert "0.250" in meta("distance", "wordnet", str(wordnet), "dog", "stone").stdout
    assert "no noun or verb 'hen'" in meta("distance", "wordnet", str(wordnet), "dog", "hen").stderr
    assert "data.noun" in meta("distance", "wordnet", "nowhere", "dog", "cat").stderr
