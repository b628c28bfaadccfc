"""Clustering by k-means and by Ward's method, with each row's silhouette."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn import cluster
from sklearn.base import ClusterMixin
from sklearn.metrics import pairwise_distances_argmin
from sklearn.metrics.pairwise import euclidean_distances

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.learners.base import Estimator, require_room
from lodmine.learners.matrices import Rows

MOST_WARD_ROWS = 10_000
MOST_STARTING_ROWS = 10_000
_TRIED = range(2, 11)
_REFERENCE_ROWS = 2_000
_ROWS_AT_ONCE = 500


class Clusterer(ClusterMixin, Estimator):
    """Without `k`, the number of clusters from 2 to 10 with the best silhouette. Cluster 0 is the largest."""

    def __init__(self, k: int | None = None, *, seed: int = 0) -> None:
        self.k = k
        self.seed = seed

    def fit(self, X: Any, y: Any = None) -> Self:
        rows = self._training_rows(X)
        kinds = len(np.unique(rows @ np.random.default_rng(0).random(rows.shape[1])))
        if kinds < (self.k or 2):
            raise InputError(
                f"These features show only {plural(kinds, 'kind')} of row, too few for {self.k or 2} clusters. "
                'Choose other features, or a lower "k".'
            )
        counts = [self.k] if self.k else [count for count in _TRIED if count <= kinds]
        require_room(counts[-1], rows.shape[1], "feature")
        tried = [(labels, silhouettes(rows, labels, self.seed)) for labels in self._partitions(rows, counts)]
        labels, self.silhouettes_ = max(tried, key=lambda each: round(each[1].mean(), 12))
        _, firsts, labels, sizes = np.unique(
            labels, return_index=True, return_inverse=True, return_counts=True
        )
        self.labels_ = np.argsort(np.lexsort((firsts, -sizes)))[labels]
        members = sparse.csr_array((1 / sizes[labels], (self.labels_, np.arange(len(labels)))))
        self.centres_ = (members @ rows).toarray()
        return self

    def predict(self, X: Any) -> Ints:
        """The cluster with the nearest centre."""
        return np.asarray(pairwise_distances_argmin(self._new_rows(X), self.centres_))

    def _partitions(self, rows: Rows, counts: Sequence[int]) -> Iterator[Ints]:
        raise NotImplementedError


class KMeans(Clusterer):
    """The best of ten starts of scikit-learn's k-means. In a large table, the starts are tried on a sample."""

    learner = "kmeans"

    def _partitions(self, rows: Rows, counts: Sequence[int]) -> Iterator[Ints]:
        drawn = np.random.default_rng(self.seed).permutation(rows.shape[0])[:MOST_STARTING_ROWS]
        sample = rows[np.sort(drawn)]
        for count in counts:
            best = cluster.KMeans(count, n_init=10, random_state=self.seed).fit(sample)
            if sample.shape[0] < rows.shape[0]:
                best = cluster.KMeans(count, init=best.cluster_centers_, random_state=self.seed).fit(rows)
            yield best.labels_


class Agglomerative(Clusterer):
    """Ward's method: it joins the two clusters that add least to the squared distances from the centres."""

    learner = "agglomerative"

    def _partitions(self, rows: Rows, counts: Sequence[int]) -> Iterator[Ints]:
        if rows.shape[0] > MOST_WARD_ROWS:
            raise InputError(
                f"Agglomerative clustering compares all pairs of rows, and accepts {MOST_WARD_ROWS:,} rows. "
                'Use "kmeans".'
            )
        tree = hierarchy.linkage(squareform(euclidean_distances(rows), checks=False), "ward")
        return iter(hierarchy.cut_tree(tree, counts).T)


def silhouettes(rows: Rows, labels: Ints, seed: int) -> Floats:
    """Rousseeuw's silhouette of each row. In a large table, distances go to a sample of each cluster."""
    order = np.random.default_rng(seed).permutation(len(labels))
    reference = np.union1d(order[:_REFERENCE_ROWS], order[np.unique(labels[order], return_index=True)[1]])
    members = (labels[reference, None] == np.arange(labels.max() + 1)).astype(float)
    chunks = (rows[start : start + _ROWS_AT_ONCE] for start in range(0, len(labels), _ROWS_AT_ONCE))
    referred = rows[reference]
    sums = np.vstack([euclidean_distances(chunk, referred) @ members for chunk in chunks])
    sizes, everyone = members.sum(axis=0), np.arange(len(labels))
    mates = sizes[labels] - np.isin(everyone, reference)
    within = sums[everyone, labels] / np.maximum(mates, 1)
    means = np.divide(sums, sizes, out=np.full(sums.shape, np.inf), where=sizes > 0)
    means[everyone, labels] = np.inf
    between = means.min(axis=1)
    widest = np.maximum(within, between)
    defined = (mates > 0) & (widest > 0) & np.isfinite(widest)
    return np.divide(between - within, widest, out=np.zeros(len(labels)), where=defined)
