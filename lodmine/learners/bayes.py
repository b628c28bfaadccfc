"""Naive Bayes for sparse features: whether a feature is present is evidence, and so is its size."""

import numpy as np
from scipy.special import softmax

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, require_room
from lodmine.learners.matrices import Rows, entry_rows, with_values

PRIOR_ROWS = 2.0
"""How many rows like the whole training set are added to each class's sizes."""

LEAST_SPREAD = 1e-9


class NaiveBayes(Classifier):
    """In each class a feature is zero with some probability, and otherwise its size is normal.

    The size is the value itself in a column with negative values, and its logarithm elsewhere. Binary
    features make this Bernoulli naive Bayes, and standardised columns Gaussian naive Bayes.
    """

    learner = "naive_bayes"

    def __init__(self, *, balanced: bool = False) -> None:
        self.balanced = balanced

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        classes, width = len(self.classes_), rows.shape[1]
        require_room(classes, 4 * width, "estimate")
        cells = rows.indices.astype(np.int64) * classes + codes[entry_rows(rows)]

        def by_feature_and_class(values: Floats | None) -> Floats:
            return np.bincount(cells, values, width * classes).reshape(width, classes).astype(np.float64)

        present = by_feature_and_class(None)
        log_present, log_absent = _presence(present, np.bincount(codes))
        sizes = self._fit_sizes(rows)
        mean, variance = _normals(present, by_feature_and_class(sizes), by_feature_and_class(sizes**2))
        # The log density is a polynomial in the size, so predicting takes three sparse products.
        varies = self._spread[:, None] < np.inf
        self._constant = log_present - log_absent - varies * (mean**2 / variance + np.log(variance)) / 2
        self._linear = mean / variance
        self._square = -0.5 / variance
        self._empty_row = np.log(np.bincount(codes, weights)) + log_absent.sum(axis=0)

    def _probabilities(self, rows: Rows) -> Floats:
        sizes = self._standard_sizes(rows.indices, self._sizes(rows))
        evidence = (
            with_values(rows, np.ones(rows.nnz)) @ self._constant
            + with_values(rows, sizes) @ self._linear
            + with_values(rows, sizes**2) @ self._square
        )
        return softmax(evidence + self._empty_row, axis=1)

    def _fit_sizes(self, rows: Rows) -> Floats:
        """Learn each column's kind, range, centre and spread, and return the standardised sizes."""
        columns, width = rows.indices, rows.shape[1]
        self._signed = np.zeros(width, bool)
        self._signed[columns[rows.data < 0]] = True
        sizes = self._sizes(rows)
        filled = np.maximum(np.bincount(columns, minlength=width), 1)
        self._centre = np.bincount(columns, sizes, width) / filled
        self._lowest, self._highest = self._centre.copy(), self._centre.copy()
        np.minimum.at(self._lowest, columns, sizes)
        np.maximum.at(self._highest, columns, sizes)
        spread = np.sqrt(np.bincount(columns, (sizes - self._centre[columns]) ** 2, width) / filled)
        # An infinite spread makes every size 0: a column with one size says nothing through it.
        self._spread = np.where(spread > LEAST_SPREAD * np.abs(self._centre), spread, np.inf)
        return self._standard_sizes(columns, sizes)

    def _sizes(self, rows: Rows) -> Floats:
        return np.where(self._signed[rows.indices], rows.data, np.log(np.abs(rows.data)))

    def _standard_sizes(self, columns: Ints, sizes: Floats) -> Floats:
        # Far outside the training range, one normal tail would outvote all other features.
        seen = np.clip(sizes, self._lowest[columns], self._highest[columns])
        return (seen - self._centre[columns]) / self._spread[columns]


def _presence(present: Floats, class_sizes: Ints) -> tuple[Floats, Floats]:
    """The log probabilities that a feature is present and absent, by feature and class.

    Each class is padded with rows at the feature's overall rate, enough to hold one case of the rarer
    outcome. Laplace's rule would pad at a rate of a half, and thousands of rare features would then all
    speak against the small classes.
    """
    rate = present.sum(axis=1, keepdims=True) / class_sizes.sum()
    informative = (rate > 0) & (rate < 1)
    rate = np.where(informative, rate, 0.5)
    padding = 1 / np.minimum(rate, 1 - rate)
    chance = (present + padding * rate) / (class_sizes + padding)
    return informative * np.log(chance), informative * np.log1p(-chance)


def _normals(counts: Floats, sums: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Means and variances of standardised sizes, drawn towards 0 and 1 where rows are few."""
    padded = counts + PRIOR_ROWS
    mean = sums / padded
    return mean, (squares + PRIOR_ROWS) / padded - mean**2
