"""Clustering, after slides 4 to 10 of Maskey's lecture (2012).

Every method works on a few latent dimensions of the tf-idf vectors: among thousands of words, all documents are
about equally far apart.
"""

import warnings
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from meta.core.documents.corpus import Corpus
from meta.core.documents.document import DataSource
from meta.core.errors import MetaError
from meta.text.analyzers.base import Analysis, Analyzer, ResultTable, analyzers
from meta.text.analyzers.labels import labels_of
from meta.text.analyzers.weights import Array, document_frequencies, one_thread, tf_idf, topical_weights
from meta.text.terms import summed_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MAX_FOR_A_HIERARCHY = 20_000
_MAX_LEAVES = 30
_MAX_POINTS_ON_A_MAP = 5000
_MAX_IN_A_LEGEND = 20


class Partition(NamedTuple):
    clusters: Array
    """Each point's cluster, by any number."""
    merges: Array | None = None
    """The tree above the points in SciPy's linkage format, if the method makes one."""


@dataclass(frozen=True)
class Clustering(Analysis):
    groups: Sequence[Sequence[DataSource]] = field(default=(), repr=False)
    """The documents of each cluster, the largest first."""


class Clusterer(Analyzer):
    """Sorts documents into groups of similar ones."""

    clusters: int = Field(5, ge=2)
    """Groups to make."""
    dimensions: int | None = Field(None, ge=2)
    """Latent dimensions to keep; by default, two more than there are clusters."""
    top: int = Field(8, ge=1)
    """Words to show for each cluster."""

    @abstractmethod
    def partition(self, points: Array, seed: int) -> Partition:
        """Group the rows of `points` into `self.clusters` clusters."""

    def analyze(self, corpus: Corpus, *, seed: int = 0, jobs: int | None = None) -> Clustering:
        everything, terms, counts = self.terms(corpus).matrix(corpus, jobs)
        rows = np.flatnonzero(np.diff(counts.indptr))
        sources, counts = [everything[row] for row in rows], counts[rows]
        if len(sources) < self.clusters:
            problem = f"{self.clusters} clusters need as many documents with words, and there are {len(sources)}"
            raise MetaError(problem, "Ask for fewer with --clusters; if each line is a document, add --format lines.")
        vectors = tf_idf(counts, topical_weights(counts))
        with one_thread(), warnings.catch_warnings(action="ignore"):  # of equal documents, which leave clusters empty
            points = _latent(vectors, self.dimensions or self.clusters + 2, seed)
            found, merges = self.partition(points, seed)
        _, first, found, sizes = np.unique(found, return_index=True, return_inverse=True, return_counts=True)
        numbers = np.argsort(np.lexsort((first, -sizes)))[found]
        groups = [[sources[row] for row in np.flatnonzero(numbers == number)] for number in range(len(sizes))]
        words = _top_words(vectors, numbers, terms, self.top)
        names = [f"{number}: {', '.join(best[:3])}" for number, best in enumerate(words, 1)]
        overview = [(at + 1, len(group), ", ".join(words[at])) for at, group in enumerate(groups)]
        members = [(source.url, number + 1) for source, number in zip(sources, numbers.tolist(), strict=True)]
        tables = {
            "clusters": ResultTable(("cluster", "documents", "words"), overview),
            **_agreement(sources, numbers),
            "members": ResultTable(("document", "cluster"), members, detail=True),
        }
        figures = {"map": lambda axes: _draw_map(axes, points, numbers, names, seed)}
        if len(groups) > 1:
            figures["dendrogram"] = lambda axes: _draw_tree(axes, points, numbers, names, merges, sources)
        summary = f"Method: {analyzers.name_of(self)}. Documents: {len(sources):,}."
        if wordless := len(everything) - len(sources):
            summary += f" Left out for lack of words: {wordless:,}."
        return Clustering("Clusters", summary, tables, figures, groups)


class KMeans(Clusterer):
    """Cluster by k-means."""

    starts: int = Field(10, ge=1)
    """Runs from random centres, of which the best is kept."""

    def partition(self, points: Array, seed: int) -> Partition:
        from sklearn import cluster

        return Partition(cluster.KMeans(self.clusters, n_init=self.starts, random_state=seed).fit_predict(points))


class GaussianMixture(Clusterer):
    """Cluster by a mixture of Gaussians, fitted by expectation maximisation."""

    starts: int = Field(3, ge=1)
    """Runs from random centres, of which the best is kept."""
    covariance: Literal["shared", "full"] = "shared"
    """One covariance for all clusters, or a full one for each, which lets them differ in size and shape."""

    def partition(self, points: Array, seed: int) -> Partition:
        from sklearn import mixture

        kind = "tied" if self.covariance == "shared" else "full"
        model = mixture.GaussianMixture(self.clusters, covariance_type=kind, n_init=self.starts, random_state=seed)
        return Partition(model.fit_predict(points))


class Hierarchical(Clusterer):
    """Cluster by merging the two closest groups again and again."""

    linkage: Literal["ward", "average", "complete", "single"] = "ward"
    """How the distance between groups is measured."""

    def partition(self, points: Array, seed: int) -> Partition:
        from scipy.cluster import hierarchy

        if len(points) > _MAX_FOR_A_HIERARCHY:
            problem = f"{len(points):,} documents are more than the {_MAX_FOR_A_HIERARCHY:,} that a hierarchy can take"
            raise MetaError(problem, "Use --strategy k-means.")
        merges = hierarchy.linkage(points, self.linkage)
        return Partition(hierarchy.fcluster(merges, self.clusters, "maxclust"), merges)


def _latent(vectors: csr_array, dimensions: int, seed: int) -> Array:
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    shared = np.flatnonzero(document_frequencies(vectors) > 1)
    vectors = vectors[:, shared] if len(shared) >= dimensions else vectors
    left, strengths, _ = randomized_svd(vectors, dimensions, n_iter=5, random_state=seed)
    return np.asarray(normalize(left * strengths))


def _top_words(vectors: csr_array, numbers: Array, terms: Sequence[str], top: int) -> list[list[str]]:
    """The words that weigh most in each cluster, above their weight in the whole corpus."""
    overall = vectors.sum(axis=0) / len(numbers)
    sums = summed_rows(vectors, numbers.tolist())
    words = []
    for number, size in enumerate(np.bincount(numbers)):
        row = sums[[number]]
        excess = row.data / size - overall[row.indices]
        words.append([terms[row.indices[at]] for at in np.lexsort((row.indices, -excess.round(12)))[:top]])
    return words


def _agreement(sources: Sequence[DataSource], numbers: Array) -> dict[str, ResultTable]:
    from sklearn import metrics

    labels = np.array(labels_of(sources))
    known = labels != ""
    if not 1 < len(set(labels[known])) < known.sum():
        return {}
    measures = metrics.normalized_mutual_info_score, metrics.adjusted_rand_score
    row = [float(measure(labels[known], numbers[known])) for measure in measures]
    return {"agreement with the labels": ResultTable(("nmi", "adjusted_rand"), [row])}


def _centres(points: Array, numbers: Array) -> Array:
    return np.array([points[numbers == number].mean(axis=0) for number in range(numbers.max() + 1)])


def _draw_map(axes: "Axes", points: Array, numbers: Array, names: Sequence[str], seed: int) -> None:
    """The documents on their two principal axes."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, 1)))
    shown = np.random.default_rng(seed).permutation(len(points))[:_MAX_POINTS_ON_A_MAP]
    flat = centred[shown] @ np.linalg.svd(centred.T @ centred)[2][:2].T
    size = 8 if len(flat) > 200 else 40
    for number, name in enumerate(names):
        x, y = flat[numbers[shown] == number].T
        marker = "os^D"[number // 10 % 4]  # the ten colours repeat
        axes.scatter(x, y, size, marker=marker, label=name, alpha=0.7, linewidths=0)
    axes.set(xticks=[], yticks=[])
    if len(names) <= _MAX_IN_A_LEGEND:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)


def _draw_tree(
    axes: "Axes",
    points: Array,
    numbers: Array,
    names: Sequence[str],
    merges: Array | None,
    sources: Sequence[DataSource],
) -> None:
    """The top of the method's own tree or, if it makes none, a tree above the clusters' centres."""
    from scipy.cluster import hierarchy

    cluster_of: list[int | None] = list(range(len(names))) if merges is None else numbers.tolist()
    labels = (
        list(names) if merges is None else [f"{s.url} in {names[n]}" for s, n in zip(sources, numbers, strict=True)]
    )
    tree = hierarchy.linkage(_centres(points, numbers), "ward") if merges is None else merges
    for left, right, _, size in tree.astype(int):
        cluster_of.append(shared := cluster_of[left] if cluster_of[left] == cluster_of[right] else None)
        labels.append("several clusters" if shared is None else f"{size} documents in {names[shared]}")
    hierarchy.dendrogram(
        tree,
        _MAX_LEAVES,
        "lastp",
        orientation="right",
        leaf_label_func=labels.__getitem__,
        leaf_font_size=9,
        link_color_func=lambda node: "grey" if cluster_of[node] is None else f"C{cluster_of[node]}",
        ax=axes,
    )
    axes.set_xlabel("distance")
