"""The built-in classifiers. scikit-learn trains them; they predict from plain arrays, which never go out of date."""

from collections.abc import Mapping

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from meta.text.analyzers.classification import Classifier
from meta.text.analyzers.weights import Array, tf_idf, topical_weights


def _softmax(learned: Mapping[str, Array], vectors: csr_array) -> Array:
    scores = vectors @ learned["weights"] + learned["bias"]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


class NaiveBayes(Classifier):
    """Classify by multinomial naive Bayes."""

    smoothing: float = Field(1.0, gt=0)
    """Added to every word's count under every label."""
    complement: bool = True
    """Estimate each label from the documents that lack it (Rennie et al. 2003), which is fairer to rare labels."""

    def fit(self, counts: csr_array, labels: Array, seed: int) -> dict[str, Array]:
        from sklearn.naive_bayes import ComplementNB, MultinomialNB

        fitted = (ComplementNB if self.complement else MultinomialNB)(alpha=self.smoothing).fit(counts, labels)
        return {"weights": fitted.feature_log_prob_.T, "bias": fitted.class_log_prior_ * (not self.complement)}

    def probabilities(self, learned: Mapping[str, Array], counts: csr_array) -> Array:
        return _softmax(learned, counts)


class MaximumEntropy(Classifier):
    """Classify by maximum entropy (logistic regression) on tf-idf vectors."""

    penalty: float = Field(1.0, gt=0)
    """How strongly weights are drawn to zero."""
    balanced: bool = True
    """Let every label weigh the same in training, however rare it is."""

    def fit(self, counts: csr_array, labels: Array, seed: int) -> dict[str, Array]:
        from sklearn.linear_model import LogisticRegression

        idf = topical_weights(counts)
        learner = LogisticRegression(class_weight="balanced" if self.balanced else None, solver="newton-cg")
        # Weighing the documents comes to the same as the penalty, whose name differs between scikit-learn's versions.
        fitted = learner.fit(tf_idf(counts, idf), labels, sample_weight=np.full(len(labels), 1 / self.penalty))
        weights, bias = fitted.coef_, fitted.intercept_
        if len(bias) == 1:  # of two labels, scikit-learn scores only the second
            weights, bias = np.vstack([0 * weights, weights]), np.append(0, bias)
        return {"idf": idf, "weights": weights.T, "bias": bias}

    def probabilities(self, learned: Mapping[str, Array], counts: csr_array) -> Array:
        return _softmax(learned, tf_idf(counts, learned["idf"]))


class DecisionTree(Classifier):
    """Classify by a tree of questions about how often words occur."""

    words: int = Field(1000, ge=1)
    """Ask only about this many words: those most tied to the labels, by χ²."""
    min_gain: float = Field(0.002, ge=0)
    """Ask no question that lowers the Gini impurity of the whole sample by less."""
    max_depth: int | None = Field(None, ge=1)
    """The most questions asked about one document."""

    def fit(self, counts: csr_array, labels: Array, seed: int) -> dict[str, Array]:
        from sklearn.feature_selection import chi2
        from sklearn.tree import DecisionTreeClassifier

        columns = np.sort(np.argsort(-chi2(counts, labels)[0], kind="stable")[: self.words])
        learner = DecisionTreeClassifier(
            min_impurity_decrease=self.min_gain, max_depth=self.max_depth, random_state=seed
        )
        tree = learner.fit(counts[:, columns], labels).tree_
        return {
            "term": columns[np.maximum(tree.feature, 0)],
            "threshold": tree.threshold,
            "children": np.column_stack([tree.children_left, tree.children_right]),
            "shares": tree.value[:, 0],
        }

    def probabilities(self, learned: Mapping[str, Array], counts: csr_array) -> Array:
        children = learned["children"]
        if children.max() >= min(map(len, learned.values())) or learned["term"].max() >= counts.shape[1]:
            raise ValueError("the tree refers to nodes or words that are missing")
        nodes = np.zeros(counts.shape[0], int)
        for _ in children:  # no path is longer
            rows = np.flatnonzero(children[nodes, 0] >= 0)
            if not len(rows):
                break
            at = nodes[rows]
            nodes[rows] = children[at, (counts[rows, learned["term"][at]] > learned["threshold"][at]).astype(int)]
        return np.asarray(learned["shares"][nodes])
