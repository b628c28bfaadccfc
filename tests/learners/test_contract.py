"""What holds for every learner in the registry."""

import pickle
import subprocess
import sys
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from lodmine import learners
from lodmine.errors import InputError
from lodmine.learners.registry import LEARNERS, PAPER_LEARNERS, make_learner

pytestmark = pytest.mark.filterwarnings("error")

QUICK = {"svm": {"inner_folds": 2}, "random_forest": {"trees": 15}}
# Clusterers take no target and refuse rows that are all alike, so test_clusters.py holds their contract.
PAIRS = [(learner.name, task) for learner in LEARNERS for task in learner.tasks if task != "clustering"]
every_learner = pytest.mark.parametrize(("name", "task"), PAIRS)
every_predictor = pytest.mark.parametrize(("name", "task"), [pair for pair in PAIRS if pair[1] != "outliers"])
every_classifier = pytest.mark.parametrize("name", [name for name, task in PAIRS if task == "classification"])


def make(name, task, **shared):
    return make_learner(name, task, QUICK.get(name, {}), seed=0, **shared)


def answers(model, X):
    if hasattr(model, "scores_"):
        return model.scores_
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


def test_reading_the_registry_imports_nothing_heavy():
    code = "import sys, lodmine.learners.registry; print({'numpy', 'sklearn', 'numba'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_every_export_exists():
    assert [getattr(learners, name).__name__ for name in learners.__all__] == learners.__all__
    assert not hasattr(learners, "J48")


def test_the_papers_learners_suit_their_tasks():
    assert all((name, task) in PAIRS for task, names in PAPER_LEARNERS.items() for name in names)


@pytest.mark.parametrize(
    ("name", "task", "options", "message"),
    [
        ("c45", "regression", {}, 'not for regression. Choose from .*"m5rules"'),
        ("c54", "classification", {}, 'Did you mean "c45"'),
        ("knn", "regression", {"k": 0}, "at least 1"),
        ("svm", "classification", {"bins": [1]}, 'no use for "bins"'),
    ],
)
def test_a_wrong_choice_is_explained(name, task, options, message):
    with pytest.raises(InputError, match=message):
        make_learner(name, task, options, seed=0)


def test_options_are_checked_when_given_straight_to_an_estimator():
    with pytest.raises(InputError, match='"k" must be at least 1'):
        learners.LOF(k=0).fit(np.eye(3))


@every_learner
def test_the_registry_and_the_estimator_agree_on_defaults(name, task):
    model = make_learner(name, task, {}, seed=0)
    assert model.get_params() == type(model)().get_params()
    assert model.learner == name


@every_predictor
def test_it_learns_a_plain_signal(name, task, problem):
    X, y = problem[0], problem[1][task]
    assert make(name, task).fit(X[:120], y[:120]).score(X[120:], y[120:]) > 0.8


@every_learner
def test_the_form_of_the_matrix_does_not_matter(name, task, problem):
    X, y = problem[0], problem[1][task]
    expected = answers(make(name, task).fit(X, y), X)
    # Each value as two halves and a stored zero, in falling order of columns, with 64-bit indices.
    data = np.stack([X.data / 2, X.data / 2, 0 * X.data], axis=1).ravel()
    indices, starts = np.repeat(X.indices, 3).astype(np.int64), 3 * X.indptr.astype(np.int64)
    order = np.lexsort((-indices, np.repeat(np.arange(X.shape[0]), np.diff(starts))))
    untidy = sparse.csr_array((data[order], indices[order], starts), shape=X.shape)
    for form in X.toarray(), sparse.csr_matrix(X), X.tocsc(), untidy:
        assert_array_equal(answers(make(name, task).fit(form, y), form), expected)
    assert_array_equal(untidy.data, data[order])


@every_learner
def test_it_clones_pickles_and_leaves_its_input_alone(name, task, problem):
    X, y = problem[0], problem[1][task]
    for array in X.data, X.indices, X.indptr:
        array.flags.writeable = False
    before = y.copy()
    model = make(name, task).fit(X, y)
    assert_array_equal(answers(pickle.loads(pickle.dumps(model)), X), answers(model, X))
    assert_array_equal(answers(clone(model).fit(X, y), X), answers(model, X))
    assert_array_equal(y, before)


def test_other_threads_change_no_result(problem):
    X, targets = problem

    def run(pair):
        return answers(make(*pair).fit(X, targets[pair[1]]), X)

    alone = [run(pair) for pair in PAIRS]
    filters = list(warnings.filters)
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(run, [pair for pair in PAIRS for _ in range(3)]))
    for position, result in enumerate(together):
        assert_array_equal(result, alone[position // 3])
    assert all(entry in warnings.filters for entry in filters)


@every_learner
@pytest.mark.parametrize(
    "X",
    [np.zeros((8, 0)), np.zeros((8, 3)), np.ones((8, 3)), np.ones((1, 2)), np.eye(2), np.eye(30)[:, :9]],
    ids=["no columns", "zeros", "constant", "one row", "two rows", "empty rows"],
)
def test_degenerate_features_give_finite_answers(name, task, X):
    model = make(name, task).fit(X, np.arange(len(X)) % 2)
    result = answers(model, X)
    assert len(result) == len(X)
    assert np.isfinite(result).all()


@every_predictor
def test_a_constant_target_is_predicted(name, task, problem):
    X = problem[0]
    model = make(name, task).fit(X, np.full(X.shape[0], 4))
    assert_allclose(model.predict(X), 4)
    assert model.predict(X[:0]).shape == (0,)


@every_classifier
@pytest.mark.parametrize("classes", [[0, 3, 7], ["high", "low", "medium"]])
def test_probabilities_follow_the_classes_and_agree_with_predict(name, classes, problem):
    X, y = problem[0], np.array(classes)[problem[1]["classification"]]
    model = make(name, "classification").fit(X, y)
    probabilities = model.predict_proba(X)
    assert model.classes_.tolist() == classes
    assert probabilities.min() >= 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))


@every_classifier
def test_balancing_helps_the_rare_class(name):
    random = np.random.default_rng(1)
    y = (random.random(1600) < 0.1).astype(int)
    X = np.round(random.normal(y[:, None] * 0.7, 1, (1600, 2)) * 2)
    recalls = [
        make(name, "classification", balanced=balanced)
        .fit(X[:800], y[:800])
        .predict(X[800:][y[800:] == 1])
        .mean()
        for balanced in (False, True)
    ]
    assert recalls[1] > recalls[0] + 0.1


@every_predictor
def test_bad_input_is_explained(name, task):
    X, y = np.eye(4), np.array([0, 1, 0, 1])
    with pytest.raises(NotFittedError):
        make(name, task).predict(X)
    for features, target, message in [
        (np.where(X, np.nan, 0), y, "missing or infinite"),
        ([["a"]] * 4, y, "table of numbers"),
        (y, y, "rows and columns"),
        (X, y[:3], "one value for each of 4 rows"),
        (X[:0], y[:0], "no rows"),
    ]:
        with pytest.raises(InputError, match=message):
            make(name, task).fit(features, target)
    with pytest.raises(InputError, match="fitted on 4 features, not 3"):
        make(name, task).fit(X, y).predict(X[:, :3])


@every_classifier
def test_a_class_for_each_row_is_refused(name):
    with pytest.raises(InputError, match="7,000 classes"):
        make(name, "classification").fit(sparse.eye_array(7000), np.arange(7000))


@every_learner
def test_large_input_is_never_made_dense_or_square(name, task):
    size, random = 5000, np.random.default_rng(0)
    X = sparse.random_array((size, size), density=3 / size, rng=random, format="csr")
    y = (X.sum(axis=1) > 1.5).astype(int)
    options = {"svm": {"C": 1}, "random_forest": {"trees": 1}}.get(name, {})
    model = make_learner(name, task, options, seed=0)
    answers(clone(model).fit(X[:30], y[:30]), X[:30])  # compiling is not what is measured
    tracemalloc.start()
    try:
        answers(model.fit(X, y), X)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < size * size * 8 / 4
