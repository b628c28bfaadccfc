"""k-means and Ward's method, and the two metrics that judge them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.base import clone
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from lodmine.errors import InputError
from lodmine.evaluation.metrics import Outcome, score
from lodmine.evaluation.registry import METRICS
from lodmine.learners import Agglomerative, KMeans, clusters

both = pytest.mark.parametrize("kind", [KMeans, Agglomerative])


def blobs(sizes=(30, 20, 10)):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    return sparse.csr_array(
        6 * np.eye(5)[truth] + np.random.default_rng(0).normal(size=(len(truth), 5))
    ), truth


@both
@pytest.mark.parametrize("k", [3, None])
def test_clear_groups_are_found_and_numbered_by_size(kind, k):
    rows, truth = blobs()
    model = clone(kind(k)).fit(rows)
    assert model.labels_.tolist() == model.predict(rows).tolist() == truth.tolist()
    assert model.silhouettes_ == pytest.approx(silhouette_samples(rows, truth))


@both
def test_rows_that_are_all_alike_are_refused(kind):
    with pytest.raises(InputError, match="too few for 3 clusters"):
        kind(3).fit(np.eye(2)[[0, 1, 0, 1]])


def test_wards_method_equals_scikit_learns():
    rows = np.random.default_rng(1).normal(size=(80, 4))
    assert (
        adjusted_rand_score(Agglomerative(7).fit(rows).labels_, AgglomerativeClustering(7).fit(rows).labels_)
        == 1
    )


def test_too_many_rows_for_all_pairs_are_refused():
    with pytest.raises(InputError, match='Use "kmeans"'):
        Agglomerative(2).fit(np.arange(clusters.MOST_WARD_ROWS + 1.0)[:, None])


def test_starts_from_a_sample_find_the_clusters_of_all_rows(monkeypatch):
    monkeypatch.setattr(clusters, "MOST_STARTING_ROWS", 40)
    rows, truth = blobs((200, 150, 100))
    assert KMeans().fit(rows).labels_.tolist() == truth.tolist()


def test_a_sampled_silhouette_lies_near_the_exact_one():
    rows, truth = blobs((2000, 900, 1))
    assert clusters.silhouettes(rows, truth, 0) == pytest.approx(silhouette_samples(rows, truth), abs=0.03)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), max_size=40))
def test_the_ari_equals_scikit_learns_on_the_rows_with_a_class(pairs):
    truth, found = np.array([(0, 0), (0, 1), (1, 1), *pairs], float).T
    outcome = Outcome(np.r_[truth, np.nan], np.r_[found, 2])
    assert score(METRICS["ari"], outcome) == pytest.approx(adjusted_rand_score(truth, found))
