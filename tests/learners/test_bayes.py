"""Naive Bayes on each kind of column."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.naive_bayes import MultinomialNB

from lodmine.learners import NaiveBayes


@pytest.fixture
def counts():
    random = np.random.default_rng(0)
    y = random.choice(3, 300, p=[0.6, 0.3, 0.1])
    return random.poisson(random.gamma(0.5, 0.6, (3, 40))[y]).astype(float), y


def test_on_binary_features_it_is_multinomial_with_a_stop(counts):
    X, y = counts[0] > 0, counts[1]
    X = X[:, X.any(axis=0)]
    stopped = np.c_[X, np.ones(len(X))]
    assert_allclose(
        NaiveBayes().fit(X, y).predict_proba(X), MultinomialNB().fit(stopped, y).predict_proba(stopped)
    )


def test_on_signed_columns_it_is_gaussian_with_two_average_rows_added():
    random = np.random.default_rng(0)
    y = random.integers(2, size=80)
    X = random.normal(y[:, None], [1, 5]) * (random.random((80, 2)) < 0.7)
    joint = []
    for own in X[y == 0], X[y == 1]:
        padded = np.vstack([own, X.mean(axis=0) - X.std(axis=0), X.mean(axis=0) + X.std(axis=0)])
        joint.append(len(own) * norm.pdf(X, padded.mean(axis=0), padded.std(axis=0)).prod(axis=1))
    assert_allclose(NaiveBayes().fit(X, y).predict_proba(X), (joint / np.sum(joint, axis=0)).T)


def test_it_learns_under_every_strategy(counts):
    X, y = counts
    relative = X / np.maximum(X.sum(axis=1, keepdims=True), 1)
    for weighted in X > 0, X, relative, relative * np.log(300 / np.maximum((X > 0).sum(axis=0), 1)):
        assert NaiveBayes().fit(weighted[:200], y[:200]).score(weighted[200:], y[200:]) > 0.9


def test_constant_columns_and_the_unit_of_counts_change_nothing(counts):
    X, y = counts
    padded = np.c_[X / 1000, np.zeros(300), np.full(300, 0.1), np.full(300, -7)]
    assert_allclose(
        NaiveBayes().fit(padded, y).predict_proba(padded), NaiveBayes().fit(X, y).predict_proba(X)
    )


def test_a_lone_binary_feature_is_enough():
    y = np.arange(40) % 2
    assert NaiveBayes().fit(y[:, None], y).score(y[:, None], y) == 1


def test_a_wild_measurement_does_not_outvote_the_counts(counts):
    X, y = counts
    noise = np.random.default_rng(1).normal(size=300)
    assert NaiveBayes().fit(np.c_[X, noise], y).score(np.c_[X, np.full(300, 1e6)], y) > 0.9
