"""k-NN and the outlier scores against plain statements of their definitions."""

import math
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier, LocalOutlierFactor

import lodmine
from lodmine.errors import InputError
from lodmine.learners import GAS, LOF, KNNClassifier, KNNRegressor, LoOP, nearest_rows, neighbours, outliers

# Small whole numbers, so that twins and ties are the rule.
tables = arrays(
    float, st.tuples(st.integers(2, 14), st.integers(1, 3)), elements=st.integers(-2, 2), fill=st.nothing()
)
ks = st.integers(1, 5)


def distance(one, other):
    return math.sqrt(sum((one - other) ** 2))


def plain_neighbourhoods(X, k):
    """Each row's distance to its k-th nearest distinct point, and the other rows within it."""
    points = np.unique(X, axis=0)
    radii = [sorted(distance(row, point) for point in points)[: k + 1][-1] for row in X]
    return radii, [
        [j for j in range(len(X)) if j != i and distance(X[i], X[j]) <= radii[i]] for i in range(len(X))
    ]


def plain_lof(X, k):
    radii, near = plain_neighbourhoods(X, k)
    density = [1 / np.mean([max(radii[j], distance(X[i], X[j])) for j in near[i]]) for i in range(len(X))]
    return [np.mean([density[j] for j in near[i]]) / density[i] for i in range(len(X))]


def plain_loop(X, k):
    _, near = plain_neighbourhoods(X, k)
    spread = [math.sqrt(np.mean([distance(X[i], X[j]) ** 2 for j in near[i]])) for i in range(len(X))]
    factors = np.array([spread[i] / np.mean([spread[j] for j in near[i]]) - 1 for i in range(len(X))])
    scale = 3 * math.sqrt(np.mean(factors[np.unique(X, axis=0, return_index=True)[1]] ** 2))
    return [max(0, math.erf(factor / (scale * math.sqrt(2)))) if scale > 1e-9 else 0 for factor in factors]


@pytest.mark.parametrize(
    ("scorer", "expected", "digits"),
    [
        (GAS, [0, 1, 1, 1.5, 47.5], 9),
        (LOF, [1.034, 1.034, 0.904, 0.904, 31.667], 3),
        (LoOP, [0, 0.0025, 0, 0.0097, 0.5439], 4),
    ],
)
def test_the_worked_example(scorer, expected, digits):
    scores = scorer(k=2).fit(np.array([[0, 0, 0, 0, 0, 0, 1, 2, 3, 50]]).T).scores_
    assert scores.round(digits).tolist() == expected[:1] * 5 + expected


@given(tables, ks)
def test_gas_is_the_mean_distance_to_the_nearest_other_rows(X, k):
    expected = [np.mean(sorted(distance(row, other) for other in X)[1 : k + 1]) for row in X]
    assert_allclose(GAS(k).fit(X).scores_, expected)


@given(tables.filter(lambda X: len(np.unique(X, axis=0)) > 1), ks, st.sampled_from([1, 0.1, 1 / 3]))
def test_lof_and_loop_follow_their_definitions_however_ties_are_rounded(X, k, scale):
    assert_allclose(LOF(k).fit(X * scale).scores_, plain_lof(X, k))
    assert_allclose(LoOP(k).fit(X * scale).scores_, plain_loop(X, k), atol=1e-9)


def test_lof_is_by_default_the_maximum_for_ten_to_twenty_neighbours():
    X = np.random.default_rng(0).normal(size=(90, 3))
    each = [-LocalOutlierFactor(k).fit(X).negative_outlier_factor_ for k in range(10, 21)]
    assert_allclose(LOF().fit(X).scores_, np.max(each, axis=0))


@pytest.mark.parametrize("scorer", [GAS, LOF, LoOP])
def test_neither_the_order_of_rows_nor_the_size_of_blocks_matters(scorer, monkeypatch):
    random = np.random.default_rng(0)
    X, order = random.poisson(0.7, (200, 5)) / 7, random.permutation(200)
    expected = scorer().fit(X).scores_
    monkeypatch.setattr(neighbours, "BLOCK_PAIRS", 100)
    assert_array_equal(scorer().fit(X[order]).scores_, expected[order])


def test_small_distances_survive_beside_huge_values():
    X = np.random.default_rng(0).normal(size=(40, 2))
    assert_allclose(GAS(3).fit(np.c_[X, np.full(40, 1e9)]).scores_, GAS(3).fit(X).scores_)


def test_more_ties_than_fit_in_memory_are_refused(monkeypatch):
    monkeypatch.setattr(outliers, "MOST_PAIRS", 5000)
    with pytest.raises(InputError, match='Use "gas"'):
        LOF().fit(np.eye(100))


@given(tables, st.integers(1, 3))
def test_knn_averages_over_every_way_to_break_ties(X, k):
    query, X = X[0], X[1:]
    y, distances = np.arange(len(X)) ** 2, np.array([sum((query - row) ** 2) for row in X])
    choices = [list(choice) for choice in combinations(range(len(X)), min(k, len(X)))]
    least = min(distances[choice].sum() for choice in choices)
    expected = np.mean([y[choice].mean() for choice in choices if distances[choice].sum() == least])
    assert_allclose(KNNRegressor(k).fit(X, y).predict([query]), expected)


def test_without_ties_knn_votes_as_scikit_learn_does(monkeypatch):
    monkeypatch.setattr(neighbours, "BLOCK_PAIRS", 50)
    random = np.random.default_rng(0)
    X, y = random.normal(size=(150, 4)), random.integers(3, size=100)
    ours, theirs = KNNClassifier().fit(X[:100], y), KNeighborsClassifier(3).fit(X[:100], y)
    assert_allclose(ours.predict_proba(X[100:]), theirs.predict_proba(X[100:]))
    assert_array_equal(ours.predict(X[100:]), theirs.predict(X[100:]))


@given(tables, ks)
def test_nearest_rows_leaves_out_the_row_but_not_its_twins(X, k):
    expected = sorted((distance(X[1], row), at) for at, row in enumerate(X) if at != 1)[:k]
    rows, distances = nearest_rows(X, 1, k)
    assert list(zip(distances, rows, strict=True)) == expected


def test_nearest_rows_refuses_a_row_that_is_not_there():
    with pytest.raises(InputError, match="no row 3 among 3 rows"):
        nearest_rows(np.eye(3), 3)


@pytest.mark.parametrize(
    ("strategy", "aucs"), [("relative", [0.81, 0.90, 0.91]), ("count", [0.61, 0.72, 0.73])]
)
def test_wrong_links_are_found(data, strategy, aucs):
    folder = data / "wrong-links"
    table = lodmine.read_table(folder / "table.csv")
    X = sparse.hstack(
        [
            lodmine.GraphFeatures(lodmine.load_graph(folder / file), "rel_in_out", strategy).fit_transform(
                table[end]
            )
            for end, file in [("source", "fr.nt.gz"), ("target", "en.nt.gz")]
        ]
    )
    known = table["wrong"].notna().to_numpy()
    wrong = table["wrong"][known].astype(int)
    found = [roc_auc_score(wrong, scorer().fit(X).scores_[known]) for scorer in (GAS, LOF, LoOP)]
    assert_allclose(found, aucs, atol=0.02)
