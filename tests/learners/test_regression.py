"""Linear regression, ridge and M5Rules."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model
from sklearn.model_selection import KFold, cross_val_predict

import lodmine
from lodmine.errors import InputError
from lodmine.learners import Condition, Linear, M5Rules, Ridge, Rule, Term, linear, m5rules


def rmse(predicted, truth):
    return np.sqrt(np.mean((predicted - truth) ** 2))


@pytest.mark.parametrize("learner", [Linear, M5Rules])
def test_an_exact_formula_is_recovered_whatever_the_units(learner):
    X = np.random.default_rng(0).normal(size=(120, 3)) * [1e-4, 1, 1e5]
    y = X @ [2e4, -3, 1e-5] + 7
    assert_allclose(learner().fit(X, y).predict(X / 2), (y - 7) / 2 + 7, atol=1e-5)


@pytest.mark.parametrize("width", [5, 60])
def test_linear_is_the_ridge_that_does_best_on_left_out_rows(width):
    random = np.random.default_rng(0)
    X = (random.random((25, width)) < 0.4).astype(float)
    y = X[:, :3] @ [3, -2, 2] + random.normal(size=25)

    def ridge(X, y, penalty):
        centred = X - X.mean(axis=0)
        weights = np.linalg.solve(centred.T @ centred + penalty * np.eye(width), centred.T @ y)
        return weights, np.mean(y - X @ weights)

    def left_out_error(penalty):
        fits = [ridge(np.delete(X, row, 0), np.delete(y, row), penalty) for row in range(25)]
        return rmse(np.array([row @ weights + base for row, (weights, base) in zip(X, fits, strict=True)]), y)

    model = Linear().fit(X, y)
    assert left_out_error(model.penalty_) == pytest.approx(
        min(map(left_out_error, linear.PENALTIES)), rel=1e-4
    )
    assert_allclose(model.coef_, ridge(X, y, model.penalty_)[0], atol=1e-6)


def test_the_iterative_solver_does_as_well_as_the_exact_one(monkeypatch):
    random = np.random.default_rng(0)
    X = sparse.random_array((900, 200), density=0.05, rng=random, format="csr")
    y = X @ random.normal(size=200) + random.normal(50, 0.5, 900)
    exact = rmse(Linear().fit(X[:600], y[:600]).predict(X[600:]), y[600:])
    monkeypatch.setattr(linear, "MOST_EXACT_SIDE", 0)
    assert rmse(Linear().fit(X[:600], y[:600]).predict(X[600:]), y[600:]) < 1.05 * exact < y.std()


def test_linear_does_not_fit_noise_with_far_more_features_than_rows():
    random = np.random.default_rng(0)
    X, y = random.poisson(0.05, (200, 3000)), random.normal(size=200)
    assert rmse(Linear().fit(X[:60], y[:60]).predict(X[60:]), y[60:]) < 1.1 * y[60:].std()


def test_ridge_on_binary_features_is_scikit_learns(problem):
    X, y = (problem[0] > 0).toarray(), problem[1]["regression"]
    assert_allclose(Ridge(alpha=3).fit(X, y).coef_, linear_model.Ridge(3).fit(X, y).coef_, atol=1e-4)


@pytest.mark.parametrize("learner", [Linear, M5Rules, Ridge])
def test_a_huge_count_gives_no_huge_prediction(learner):
    X = np.arange(51.0)[:, None]
    assert_allclose(learner().fit(X, 2 * X[:, 0]).predict([[1e9], [-1e9]]), [110, -10])


def test_no_cell_on_cities_is_absurd(data):
    table = lodmine.read_table(data / "cities" / "table.csv")
    graph, y = lodmine.load_graph(data / "cities" / "graph.nt.gz"), table["rating"].to_numpy(float)
    folds = KFold(10, shuffle=True, random_state=0)
    for features in "rel_in", "rel_out", "rel_in_out":
        for strategy in "binary", "count", "relative", "tfidf":
            X = lodmine.GraphFeatures(graph, features, strategy).fit_transform(table["iri"])
            for learner in Linear(), M5Rules(), Ridge():
                error = rmse(cross_val_predict(learner, X, y, cv=folds), y)
                assert error < 1.1 * y.std(), (features, strategy, learner)


def test_m5rules_finds_two_regimes():
    random = np.random.default_rng(0)
    X = np.c_[random.random(600) < 0.3, random.normal(size=(600, 2))]
    y = np.where(X[:, 0], 40 - 5 * X[:, 1], 3 * X[:, 2]) + random.normal(0, 0.1, 600)
    first, second = M5Rules().fit(X, y).rules_
    assert first.conditions == (Condition(0, 0.5, above=False),)
    assert (first.rows, second.rows, second.conditions) == (sum(X[:, 0] == 0), sum(X[:, 0]), ())
    assert {term.feature: term.weight for term in first.terms}[2] == pytest.approx(3, abs=0.1)
    assert {term.feature: term.weight for term in second.terms}[1] == pytest.approx(-5, abs=0.1)


def test_a_leaf_is_smoothed_with_the_models_above_it():
    X = np.repeat([0.0, 1, 2], [45, 20, 25])[:, None]
    y = np.repeat([0.0, 10, 6], [45, 20, 25])
    first = M5Rules().fit(X, y).rules_[0]
    slope, intercept = np.polyfit(X[:, 0], y, 1)
    assert first.rows == 45
    assert (first.intercept, first.terms[0].weight) == pytest.approx(
        np.array([intercept, slope]) * 15 / (45 + 15)
    )


@given(st.integers(0, 10_000), st.integers(1, 250))
def test_the_rules_say_all_that_m5rules_does(seed, count):
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, 4)) * (random.random((count, 4)) < 0.6)
    y = 5 * np.sin(2 * X[:, 0]) + 3 * np.abs(X[:, 1]) + random.normal(0, 0.2, count)
    model, left = M5Rules().fit(X, y), np.ones(count, bool)
    for rule in model.rules_:
        here = left.copy()
        for condition in rule.conditions:
            here &= (X[:, condition.feature] > condition.threshold) == condition.above
        formula = rule.intercept + sum(term.weight * X[here, term.feature] for term in rule.terms)
        assert_allclose(model.predict(X[here]), np.clip(formula, *rule.bounds), atol=1e-9)
        assert rule.rows == here.sum() >= min(4, count)
        assert rule.rmse == pytest.approx(rmse(model.predict(X[here]), y[here]))
        left &= ~here
    assert not model.rules_[-1].conditions


def test_rules_print_themselves_and_ask_only_for_the_names_they_use():
    rule = Rule((Condition(1, 2.5, True), Condition(4, 0, False)), 3, (Term(1, -0.25),), (0, 9), 12, 1)
    assert rule.describe({1: "rivers", 4: "ports"}).splitlines() == [
        "if rivers > 2.5",
        "and ports <= 0",
        "then predict 3",
        "    - 0.25 * rivers",
        "    kept between 0 and 9",
    ]
    assert str(M5Rules().fit(np.eye(3), [1, 1, 1])) == "Rule 1 (3 rows, RMSE 0)\npredict 1"
    assert str(M5Rules()) == "M5Rules()"


def test_m5rules_refuses_more_rows_than_it_can_finish():
    count = m5rules.MOST_ROWS + 1
    with pytest.raises(InputError, match='Use "linear"'):
        M5Rules().fit(sparse.eye_array(count), np.arange(count))
