import itertools

import numpy as np
import pycrfsuite
import pytest
from scipy.special import logsumexp

import meta_corpora
from meta_tagging import Batch, FuzzyStrategy, Tagger, gradients, kernels
from meta_tagging.fuzzy import Fuzzifier, FuzzySentences
from meta_tagging.weights import WordWeights, count_weights

TREEBANK = meta_corpora.path("treebank-train.conllu")


pytestmark = pytest.mark.usefixtures("either_way")


def test_viterbi_equals_trying_every_sequence():
    generator = np.random.default_rng(0)
    starts = np.cumsum([0, 1, 2, 3, 4, 5])
    for spread in np.geomspace(0.1, 10, 20):
        scores, transitions = generator.normal(0, spread, (starts[-1], 3)), generator.normal(spread - 3, 1, (3, 3))
        path = kernels.viterbi(scores, transitions, starts)
        for first, end in itertools.pairwise(starts):
            totals = {
                tags: scores[range(first, end), tags].sum() + transitions[tags[:-1], tags[1:]].sum()
                for tags in itertools.product(range(3), repeat=end - first)
            }
            assert tuple(path[first:end]) == max(totals, key=totals.get)


def assert_has_the_largest_centres(sentences):
    def centre(first, roles):
        mu = [sentences.memberships[token, role] for token, role in enumerate(roles, first)]
        x = [sentences.occurrences[token, role] for token, role in enumerate(roles, first)]
        x = np.add(x, [0, *(sentences.transitions[pair] for pair in itertools.pairwise(roles))])
        return np.dot(mu, x) / sum(mu)

    path = sentences.best()
    assert sentences.memberships[range(len(path)), path].all()
    for first, end in itertools.pairwise(sentences.batch.starts):
        possible = itertools.product(*map(np.flatnonzero, sentences.memberships[first:end]))
        assert centre(first, path[first:end]) == pytest.approx(max(centre(first, roles) for roles in possible), 1e-12)


def test_the_fuzzy_search_equals_trying_every_sequence():
    generator = np.random.default_rng(0)
    batch = Batch.of(["a" * length for length in range(1, 6)])
    for _ in range(15):
        memberships = generator.random((15, 4)) * (generator.random((15, 4)) < [1, 0.7, 0.7, 0.7])
        assert_has_the_largest_centres(
            FuzzySentences(batch, memberships, generator.random((15, 4)), generator.random((4, 4)))
        )


@pytest.mark.parametrize("labelling", ["unigram", "bigram", "combined"])
@pytest.mark.parametrize("cut", [0, 0.1])
def test_so_does_a_trained_fuzzy_tagger(labelling, cut):
    strategy = FuzzyStrategy(labelling=labelling, cut=cut)
    fuzzify = Fuzzifier(strategy, Tagger.train(TREEBANK, "deprel", strategy)._learned)
    assert_has_the_largest_centres(fuzzify(Batch.of([["She", "paints", "foxes"], ["the", "watch"], ["zzz"]])))


def test_letter_weights_follow_their_definition():
    batch = Batch.of([["ab", "b", "ab", "bb"]])
    weights = WordWeights(count_weights(batch, np.array([0, 0, 0, 1]), 2, "x"), "x", 2, 3)
    # Role 0 has the words ab and b: one a, two b and two ends; three kinds of letter, and one share for all others.
    single = {letter: (count + 100 / 4) / (5 + 100) for letter, count in {"a": 1, "b": 2, "end": 2}.items()}
    expected = (1 + 100 * single["b"]) / 102 * (0 + 100 * single["a"]) / 102 * (0 + 100 * single["end"]) / 101
    assert np.exp(weights.spelling(["b", "ba"]))[1, 0] == pytest.approx(expected)


@pytest.mark.parametrize("tag_count", [3, 20])
def test_training_comes_near_the_optimum_that_crfsuite_finds(tmp_path, tag_count):
    rng = np.random.default_rng(0)
    tags = rng.integers(3, size=1200).cumsum() % tag_count
    starts = np.arange(0, len(tags) + 1, 6)
    attributes = np.column_stack(
        [(tags + rng.integers(2, size=len(tags))) % tag_count, 20 + rng.integers(5, size=len(tags))]
    )
    ours = gradients.train(attributes, tags, starts, l1=0.3, l2=1.0, passes=300)

    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.3, "c2": 1.0, "delta": 1e-9}, verbose=False)
    trainer.set_params({"feature.possible_transitions": True, "feature.possible_states": True})
    for first, end in itertools.pairwise(starts):
        trainer.append(attributes[first:end].astype(str).tolist(), tags[first:end].astype(str).tolist())
    trainer.train(path := str(tmp_path / "model"))
    with (theirs := pycrfsuite.Tagger()).open(path):
        model = theirs.info()

    def objective(states, transitions):
        scores = states[attributes].sum(axis=1).reshape(-1, 6, tag_count)
        paths = tags.reshape(-1, 6)
        forward = scores[:, 0]
        for token in range(1, 6):
            forward = logsumexp(forward[:, :, None] + transitions, axis=1) + scores[:, token]
        right = np.take_along_axis(scores, paths[..., None], 2).sum() + transitions[paths[:, :-1], paths[:, 1:]].sum()
        weights = np.append(states, transitions)
        return logsumexp(forward, axis=1).sum() - right + 0.3 * np.abs(weights).sum() + weights @ weights

    def table(cells, rows):
        dense = np.zeros((rows, tag_count))
        for (row, tag), weight in cells:
            dense[int(row), int(tag)] = weight
        return dense

    best = objective(table(model.state_features.items(), 25), table(model.transitions.items(), tag_count))
    states = table(zip(zip(ours.attributes, ours.tags, strict=True), ours.values, strict=True), 25)
    assert objective(states, ours.transitions) == pytest.approx(best, rel=0.02)
