"""Fits the weights of the prose learner's prior on phrases: python -m tests.tuning.prose DATA/parsing/train.mrg

The word classes come from the sentences alone, as they do in use, and from samples of several sizes.
"""

import json
import sys

import numpy as np
from sklearn.linear_model import LogisticRegression

from meta.grammar.learning.prose import prior
from meta.grammar.learning.prose.corpus import NumberedText
from meta.grammar.learning.prose.training import class_models
from tests.benchmarks.prose import read_spans

SENTENCES_OF_EACH = 450


def rows(trees, seed):
    corpus = NumberedText([words for words, _ in trees])
    assert not corpus.mirrored
    whole = [(s, gold) for s, (_, gold) in zip(corpus.sentences, trees, strict=True) if s == corpus.words(s)]
    some = whole[seed :: len(whole) // SENTENCES_OF_EACH + 1]
    labels = [span in gold for sentence, gold in some for span in zip(*prior.spans(len(sentence)), strict=True)]
    return prior.features([sentence for sentence, _ in some], class_models(corpus, seed)), labels


if __name__ == "__main__":
    trees = read_spans(sys.argv[1])
    parts = [rows(some, seed) for seed, some in enumerate([trees, trees, trees[::2], trees[-800:]])]
    model = LogisticRegression(fit_intercept=False, solver="newton-cholesky", C=0.1)
    model.fit(np.vstack([features for features, _ in parts]), np.hstack([labels for _, labels in parts]))
    prior.WEIGHTS.write_text(json.dumps([round(weight, 3) for weight in model.coef_[0].tolist()]) + "\n")
