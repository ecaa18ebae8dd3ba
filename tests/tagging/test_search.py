import itertools

import numpy as np
import pycrfsuite
import pytest

import meta_corpora
from meta.core.conllu import read_conllu
from meta_tagging import Batch, CRFStrategy, FuzzyStrategy, Tagger, Training, kernels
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


def test_our_decoding_of_the_crf_equals_crfsuites(tmp_path):

    sentences = list(read_conllu(TREEBANK))
    batch = Batch.of([sentence.column("form") for sentence in sentences])
    generator = np.random.default_rng(0)
    tags = generator.integers(20, size=len(batch.tokens))
    attributes = np.column_stack([batch.tokens, len(batch.words) + generator.integers(30, size=len(tags))])
    *cells, transitions = CRFStrategy()._train(attributes, Training(batch, tags, None))
    weights = kernels.SparseRows(kernels.sparse_table("x", *cells), "x", attributes.max() + 1, 20)
    trainer = pycrfsuite.Trainer("lbfgs", {"c1": 0.1, "c2": 0.7, "max_iterations": 60}, verbose=False)
    trainer.set("feature.possible_transitions", True)
    items = [rows.astype(str).tolist() for rows in np.split(attributes, batch.starts[1:-1])]
    for rows, labels in zip(items, np.split(tags.astype(str), batch.starts[1:-1]), strict=True):
        trainer.append(rows, labels.tolist())
    trainer.train(path := str(tmp_path / "model"))
    with (theirs := pycrfsuite.Tagger()).open(path):
        expected = [int(tag) for rows in items for tag in theirs.tag(rows)]
    assert kernels.viterbi(weights.sums(attributes.T, len(tags)), transitions, batch.starts).tolist() == expected
