import random

import numpy as np
import pytest

from meta import Grammar, MetaError, Sample
from meta.grammar.model.learner import learners
from meta.grammar.model.run import Run
from meta.grammar.parsing.training.dense import DenseParameters, expected_counts
from tests.benchmarks.prose import words_and_spans


def prose(count):
    """A few function words, and content words that seldom recur."""
    rng = random.Random(0)

    def word(ending):
        return "".join(rng.choices("bdgklmnprst", k=2)) + ending

    def noun_phrase():
        return [rng.choice(["the", "a"]), *[word("ous")] * (rng.random() < 0.4), word("tion")]

    def sentence():
        return [
            *noun_phrase(),
            word("ed"),
            *noun_phrase(),
            *[rng.choice(["of", "in"]), *noun_phrase()] * rng.randint(0, 1),
        ]

    return [sentence() for _ in range(count)]


def learn(sentences):
    return Grammar.learn(sentences, "prose", phrases=4, passes=2, jobs=1)


def test_parses_anything_and_mirrors_exactly():
    sentences = prose(150)
    grammar, mirror = learn(sentences), learn([sentence[::-1] for sentence in sentences])
    assert all(grammar.accepts_many(["the", "of of of", "Qwerty 12 § the", "a " * 50]))
    found = 0
    for words in prose(170)[150:]:
        spans = words_and_spans(grammar.parse(words).tree)[1]
        assert spans == {
            (len(words) - b, len(words) - a) for a, b in words_and_spans(mirror.parse(words[::-1]).tree)[1]
        }
        found += (0, 2 + words[1].endswith("ous")) in spans
    assert found >= 15


def test_auto_tells_prose_from_a_small_language():
    rng = random.Random(0)
    texts = [
        " ".join(word + rng.choice("aeiou") * (len(word) > 3) for word in words).capitalize() + "."
        for words in prose(150)
    ]
    assert learners.get("prose").suitability(Sample(texts), Run()) > learners.get("sentences").suitability(
        Sample(texts), Run()
    )
    assert not learners.get("prose").suitability(Sample(texts[:20]), Run())
    grammar = learn(texts)
    assert "free prose" in grammar.origin.account["notes"][0]
    assert Grammar.from_text(grammar.to_text("xml")).parse("The unseen word, again.").tree


def test_takes_no_negatives():
    with pytest.raises(MetaError, match="takes no negatives"):
        learn(Sample(prose(30), [["the", "the"]]))


def test_a_bonus_weighs_the_trees_that_have_its_span():
    model = DenseParameters(np.array([1.0, 0]), np.full((1, 2, 2), 0.25), np.ones((1, 1)))
    bonus = np.zeros((4, 4))
    bonus[0, 2] = np.log(5)
    _, logs = expected_counts(model, [[0, 0, 0]], np.ones(1), 1, [bonus])
    assert np.exp(logs[0]) == pytest.approx((5 + 1) / 16)
