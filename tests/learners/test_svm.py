"""The SVMs, their inner splits, and the smaller problem that they solve."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.preprocessing import normalize
from sklearn.svm import SVR, LinearSVC

from lodmine.errors import InputError
from lodmine.learners import SVMClassifier, SVMRegressor, matrices, svm, tuning
from lodmine.learners.liblinear import Compressed, Planes
from lodmine.learners.matrices import as_rows, gram
from lodmine.learners.registry import make_learner
from lodmine.learners.tuning import held_out_rows


@given(st.integers(0, 1000), st.integers(1, 20), st.integers(0, 80), st.sampled_from([0.05, 0.3, 0.9]))
def test_compressing_keeps_inner_products_and_scores(seed, count, width, fill):
    random = np.random.default_rng(seed)
    X = random.integers(-2, 3, (count, width)) * (random.random((count, width)) < fill)
    X = np.c_[X, -3 * X[:, :4]]
    rows = as_rows(np.r_[X, X[:1]])
    compressed = Compressed(rows, random.random(count + 1) < 0.3)
    small = compressed.rows
    assert small.nnz <= min(rows.nnz, (count + 1) * (count + 2) / 2)
    assert_allclose((small @ small.T).toarray(), (rows @ rows.T).toarray(), atol=1e-6)
    planes = Planes(small.T @ random.normal(size=(count + 1, 2)), np.ones(2))
    assert_allclose(compressed.expanded(planes).scores(rows), planes.scores(small), atol=1e-5)


def test_the_gram_matrix_adds_up_thin_and_well_filled_columns(monkeypatch):
    monkeypatch.setattr(matrices, "DENSE_BLOCK_CELLS", 500)
    random = np.random.default_rng(0)
    X = random.normal(size=(60, 200)) * (random.random((60, 200)) < random.random(200) ** 4)
    assert_allclose(gram(as_rows(X)), X @ X.T, atol=1e-12)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("width", [8, 400])
def test_the_classifier_is_liblinear_on_unit_rows(classes, width, monkeypatch):
    monkeypatch.setattr(svm, "CLASS_TOLERANCE", 1e-8)
    random = np.random.default_rng(0)
    X, y = random.poisson(0.5, (50, width)).astype(float), random.integers(classes, size=50)
    expected = LinearSVC(C=3, dual=False, tol=1e-8).fit(normalize(X), y)
    model = SVMClassifier(C=3).fit(X * random.uniform(0.1, 9, (50, 1)), y)
    assert_allclose(model.coef_[-len(expected.coef_) :], expected.coef_, atol=1e-4)


def test_the_regressor_is_close_to_exact_svr_on_a_skewed_target():
    random = np.random.default_rng(0)
    X = normalize(random.random((300, 5)))
    y = 6 * X[:, 0] + random.lognormal(0, 1.5, 300)
    exact = SVR(kernel="linear", C=10, epsilon=0.01).fit(X, y).predict(X)
    squared = np.polyval(np.polyfit(X[:, 0], y, 1), X[:, 0])
    ours = SVMRegressor(C=10, epsilon=0.01).fit(X, y).predict(X)
    assert np.abs(ours - exact).mean() < 0.1 * np.abs(squared - exact).mean()


def test_the_unit_of_the_target_does_not_matter(problem):
    X, y = problem[0], problem[1]["regression"]
    small, large = (SVMRegressor(inner_folds=2).fit(X, y * unit).predict(X) / unit for unit in (1, 1e8))
    assert_allclose(large, small, atol=0.02 * y.std())


def test_bins_predict_their_training_average():
    X, y = np.repeat(np.eye(3), 10, axis=0), np.repeat([1, 2, 5, 6, 20, 40], 5)
    model = SVMRegressor(bins=[0.5, 2.5, 3.5, 9.5]).fit(X, y)
    assert model.predict(np.eye(3)).tolist() == [1.5, 5.5, 30]
    with pytest.raises(InputError, match="rising order"):
        SVMRegressor(bins=[2, 1]).fit(X, y)


def test_the_given_loss_picks_the_cost_and_sees_class_codes(problem):
    X, y = problem[0], 2 * problem[1]["classification"]
    seen = []

    def loss(truth, predicted, probabilities):
        seen.append(truth)
        assert probabilities.shape == (len(y), 5)
        assert_array_equal(probabilities.argmax(axis=1), predicted)
        return np.nan if len(seen) == 1 else abs(len(seen) - 3)

    assert make_learner("svm", "classification", {}, seed=0, loss=loss).fit(X, y).C_ == 0.01
    assert_array_equal(seen, [y] * 7)


def test_epsilon_is_tuned_and_a_given_cost_tunes_nothing(problem):
    X, y = problem[0], problem[1]["regression"]
    losses = iter([5, 6, 6, 6, 6, 4, 5, 5, 4, 4, 3, 4])
    model = SVMRegressor(inner_holdout=0.2, loss=lambda *_: next(losses)).fit(X, y)
    assert (model.C_, model.epsilon_) == (10, 1e-3)
    assert SVMRegressor(C=2, loss=lambda *_: pytest.fail("tuned")).fit(X, y).C_ == 2


@pytest.mark.parametrize(("many_rows", "cost"), [(1000, 1e4), (100, 1)])
def test_one_worse_cost_ends_the_search_only_on_many_rows(problem, monkeypatch, many_rows, cost):
    monkeypatch.setattr(tuning, "MANY_ROWS", many_rows)
    losses = iter([5, 5, 5, 5, 4, 5, 4, 5, 3])
    model = SVMClassifier(inner_holdout=0.2, loss=lambda *_: next(losses))
    assert cost == model.fit(problem[0], problem[1]["classification"]).C_


def test_folds_end_once_enough_rows_are_judged(problem, monkeypatch):
    monkeypatch.setattr(tuning, "MANY_ROWS", 50)
    sizes = set()
    model = SVMClassifier(loss=lambda truth, *_: sizes.add(len(truth)) or 0)
    model.fit(problem[0], problem[1]["classification"])
    assert sizes == {2 * 160 // 5}


def test_groups_keep_twins_from_flattering_the_inner_score():
    X, groups = np.repeat(np.eye(30), 4, axis=0), np.repeat(np.arange(30), 4)
    errors = []

    def loss(truth, predicted, _):
        errors.append(np.mean(truth != predicted))
        return errors[-1]

    SVMClassifier(loss=loss).fit(X, groups % 2)
    assert min(errors) < 0.1
    errors.clear()
    SVMClassifier(loss=loss).fit(X, groups % 2, groups=groups)
    assert min(errors) > 0.4


@given(
    st.lists(st.integers(0, 12), min_size=1, max_size=60),
    st.integers(2, 10),
    st.none() | st.floats(0.01, 0.9),
)
def test_splits_keep_groups_whole_and_leave_rows_on_both_sides(groups, folds, holdout):
    groups = np.array(groups)
    splits = held_out_rows(groups % 3, groups, folds=folds, holdout=holdout, seed=0)
    assert bool(splits) == (len(set(groups)) > 1)
    for out in splits:
        assert 0 < out.sum() < len(out)
        assert not set(groups[out]) & set(groups[~out])
    if splits and holdout is None:
        assert (np.sum(splits, axis=0) == 1).all()


@pytest.mark.parametrize("holdout", [None, 0.2])
def test_splits_are_stratified_and_follow_the_seed(holdout):
    classes = np.random.default_rng(0).permutation(np.repeat([0, 1], [90, 10]))
    first, second = (held_out_rows(classes, None, folds=5, holdout=holdout, seed=seed) for seed in (0, 1))
    assert all(np.bincount(classes[out]).tolist() == [18, 2] for out in first)
    assert not np.array_equal(first, second)
