"""The thesis's three classifiers (section 4.3). What each learns is a few arrays, so that it can be stored."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from meta_inflection.storing import MAX_MAGNITUDE, Array, Arrays, checked_array

Name: TypeAlias = Literal["naive-bayes", "kstar", "mlp"]


class VectorClassifier(NamedTuple):
    name: Name
    nominal: bool
    """Whether the numbers only name letters, so that they have no order."""
    hidden: Sequence[int] = (64,)
    blend: float = 0.2

    def fit(self, vectors: Array, labels: Array, seed: int) -> Arrays:
        """`labels` run from 0 without gaps."""
        if not labels.any():
            return {}
        if self.name == "kstar":
            return {"instances": vectors.astype(np.float32), "labels": labels.astype(np.int32)}
        scaling = {"letters": np.unique(vectors)} if self.nominal else _standardising(vectors)
        inputs = _inputs(vectors, scaling)
        if self.name == "mlp":
            return scaling | _train_perceptron(inputs, labels, self.hidden, seed)
        members = [inputs[labels == label] for label in range(labels.max() + 1)]
        return scaling | {
            "priors": np.bincount(labels) / len(labels),
            "means": np.array([rows.mean(axis=0) for rows in members]),
            # Without a floor, a class of one word would have no spread at all.
            "variances": np.array([rows.var(axis=0) for rows in members]) + 0.01,
        }

    def checked(self, stored: Arrays, length: int, max_classes: int) -> Arrays:
        """What `fit` learned from vectors of this length, as it comes from a file."""
        learned: dict[str, Array] = {}

        def take(name: str, dtype: type, shape: Sequence[int | None], *bounds: float) -> tuple[int, ...]:
            learned[name] = checked_array(stored, name, dtype, shape, *bounds)
            return learned[name].shape

        if not stored:
            return learned
        if self.name == "kstar":
            take("labels", np.int32, take("instances", np.float32, [None, length])[:1], 0, max_classes - 1)
            return learned
        if self.nominal:
            width = length * take("letters", np.float64, [None])[0]
        else:
            width = length
            take("centre", np.float64, [length])
            take("spread", np.float64, [length], 1 / MAX_MAGNITUDE)
        if self.name == "mlp":
            for layer, size in enumerate([*self.hidden, None]):
                width = take(f"weights{layer}", np.float32, [width, size])[1]
                take(f"bias{layer}", np.float32, [width])
        else:
            shape = take("means", np.float32, [None, width])
            take("variances", np.float32, shape, 1 / MAX_MAGNITUDE)
            (width,) = take("priors", np.float64, shape[:1], 1 / MAX_MAGNITUDE)
        if width > max_classes:
            raise ValueError("the classifier has more classes than there are transformations")
        return learned

    def probabilities(self, learned: Arrays, vectors: Array) -> Array:
        """A row for each vector and a column for each class."""
        if not learned:
            return np.ones((len(vectors), 1))
        if self.name == "kstar":
            return _kstar(learned["instances"], learned["labels"], vectors.astype(np.float32), self.blend, self.nominal)
        values = _inputs(vectors, learned)
        if self.name == "mlp":
            for layer in range(len(self.hidden) + 1):
                inputs = values.clip(0, MAX_MAGNITUDE) if layer else values
                values = inputs @ learned[f"weights{layer}"] + learned[f"bias{layer}"]
            return _softmax(values)
        means, variances = learned["means"].astype(float), learned["variances"].astype(float)
        squares = (
            values**2 @ (1 / variances).T - 2 * values @ (means / variances).T + (means**2 / variances).sum(axis=1)
        )
        return _softmax(np.log(learned["priors"]) - (squares + np.log(variances).sum(axis=1)) / 2)


def _softmax(scores: Array) -> Array:
    weights = np.exp(scores - scores.max(axis=1, keepdims=True))
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


def _standardising(vectors: Array) -> dict[str, Array]:
    return {"centre": vectors.mean(axis=0), "spread": np.maximum(vectors.std(axis=0), vectors.std() / 4 + 1e-9)}


def _inputs(vectors: Array, scaling: Arrays) -> Array:
    if "letters" in scaling:
        return np.asarray(vectors[:, :, None] == scaling["letters"], dtype=np.float32).reshape(len(vectors), -1)
    standard = (vectors - scaling["centre"]) / scaling["spread"]
    return np.asarray(standard.clip(-MAX_MAGNITUDE, MAX_MAGNITUDE), dtype=np.float32)


def _train_perceptron(inputs: Array, labels: Array, hidden: Sequence[int], seed: int) -> dict[str, Array]:
    from sklearn.neural_network import MLPClassifier
    from threadpoolctl import threadpool_limits

    epochs = int(np.clip(300_000 // len(inputs), 10, 80))
    network = MLPClassifier(
        tuple(hidden), alpha=0.003, learning_rate_init=0.01, max_iter=epochs, random_state=seed % 2**32
    )
    # It warns that the epochs ran out, and that small tables have as many classes as rows.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        network.fit(inputs, labels)
    weights, biases = network.coefs_, network.intercepts_
    if labels.max() == 1:  # two classes share one output
        weights[-1], biases[-1] = np.pad(weights[-1], ((0, 0), (1, 0))), np.pad(biases[-1], (1, 0))
    return {
        f"{name}{at}": array for name, part in (("weights", weights), ("bias", biases)) for at, array in enumerate(part)
    }


def _kstar(instances: Array, labels: Array, vectors: Array, blend: float, nominal: bool) -> Array:
    """K* (Cleary and Trigg 1995): a class gets the summed probability of transforming the vector into its instances."""
    from scipy.sparse import csr_array

    apart: Callable[[Array, Array], Array] = (lambda a, b: (a != b) * 1.0) if nominal else (lambda a, b: np.abs(a - b))
    tables, queries, columns, offset = [], [], [], 0
    for known, asked in zip(instances.T, vectors.T, strict=True):
        values, which, counts = np.unique(known, return_inverse=True, return_counts=True)
        wanted, query = np.unique(asked, return_inverse=True)
        tables.append(transformation_logs(apart(wanted[:, None], values), counts, blend).astype(np.float32))
        queries.append(query)
        columns.append(which + offset)
        offset += len(values)

    def indicator(places: Array, width: int) -> Any:
        starts = np.arange(0, places.size + 1, places.shape[1])
        return csr_array((np.ones(places.size, np.float32), places.ravel(), starts), shape=(len(places), width))

    has, classes = indicator(np.array(columns).T, offset), indicator(labels[:, None], labels.max() + 1).T.tocsr()
    results = []
    for start in range(0, len(vectors), 64):
        logs = has @ np.vstack(
            [table[query[start : start + 64]].T for table, query in zip(tables, queries, strict=True)]
        )
        # The floor keeps the sums out of the denormal numbers, which are slow.
        results.append((classes @ np.exp(np.maximum(logs - logs.max(axis=0), -60))).T)
    sums = np.vstack(results)
    return np.asarray(sums / sums.sum(axis=1, keepdims=True))


def transformation_logs(distances: Array, counts: Array, blend: float) -> Array:
    """For each asked value, -distance / x0 to each known value of an attribute, up to a constant.

    x0 is found by bisection so that the effective number of instances, (Σp)² / Σp², lies `blend` of the way from
    the number of nearest instances to the number of all.
    """
    beyond = distances - distances.min(axis=1, keepdims=True)
    nearest = (beyond == 0) @ counts
    aim = nearest + blend * (counts.sum() - nearest)
    low, high = np.full(len(beyond), -20.0), np.full(len(beyond), 20.0)
    for _ in range(30):
        middle = (low + high) / 2
        shares = np.exp(-beyond / np.exp(middle)[:, None])
        too_wide = (shares @ counts) ** 2 / (shares**2 @ counts) > aim
        low, high = np.where(too_wide, low, middle), np.where(too_wide, middle, high)
    return np.asarray(-beyond / np.exp(high)[:, None])
