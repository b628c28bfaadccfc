"""LIBLINEAR's primal solvers, and an equivalent smaller problem to run them on.

The dual solvers draw from one random generator for the whole process, so their results would depend on
other threads. The primal ones draw nothing.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from sklearn import config_context
from sklearn.svm import LinearSVR

from lodmine.arrays import Bools, Floats, Ints
from lodmine.learners.matrices import Rows, as_rows, entry_rows, gram, identical_rows, with_values

SOLVER_SETTINGS = {"dual": False, "random_state": 0, "max_iter": 100_000}
"""The tolerance ends the search long before this many steps, so no warning is ever raised."""

ROUGH_ROUNDS, ROUGH_TOLERANCE, LAST_TOLERANCE = 3, 1e-2, 1e-3
"""All rounds of reweighting but the last supply only weights, so they may be rough."""

ROUNDED_CORNER = 0.1
"""Errors below this share of the target's typical deviation count squared, as in Huber's loss."""

MOST_GRAM_ROWS = 4_000
JITTER = 1e-10


@dataclass(frozen=True)
class Planes:
    """Linear scores: one column of `weights`, and one intercept, for each class or for the number."""

    weights: Floats
    intercepts: Floats

    def scores(self, rows: Rows) -> Floats:
        return rows @ self.weights + self.intercepts


def fit_planes(solver: Any, rows: Rows, target: Floats | Ints, weights: Floats | None = None) -> Planes:
    """Run one of scikit-learn's LIBLINEAR estimators on rows that are already checked."""
    with config_context(assume_finite=True, skip_parameter_validation=True):
        solver.fit(rows, target, sample_weight=weights)
    return Planes(np.atleast_2d(solver.coef_).T, solver.intercept_)


def one_against_rest(solver: Any, rows: Rows, codes: Ints, weights: Floats | None, classes: int) -> Planes:
    """A plane for each class. A class without rows scores minus infinity."""
    present = np.flatnonzero(np.bincount(codes))
    planes = Planes(np.zeros((rows.shape[1], classes)), np.full(classes, -np.inf))
    planes.intercepts[present] = 0
    for code in present[1:] if len(present) <= 2 else present:
        plane = fit_planes(solver, rows, (codes == code).astype(np.int8), weights)
        planes.weights[:, code], planes.intercepts[code] = plane.weights[:, 0], plane.intercepts[0]
    if len(present) == 2:
        first, second = present
        planes.weights[:, first] = -planes.weights[:, second]
        planes.intercepts[first] = -planes.intercepts[second]
    return planes


class AbsoluteError:
    """Support vector regression with the ε-insensitive loss, by iteratively reweighted least squares.

    The primal solver knows only the squared loss, which chases the tail of a skewed target. Weighting each
    squared error by the inverse of its last size brings it close to the absolute error in a few rounds.
    """

    def __init__(self, rows: Rows, target: Floats, cost: float, epsilon: float) -> None:
        # LIBLINEAR penalises the intercept too, which would pull every prediction towards zero.
        self._centre, typical = np.median(target), typical_deviation(target)
        self._rows, self._centred, self._cost = rows, target - self._centre, cost
        self._errors = np.maximum(np.abs(self._centred), typical)
        for _ in range(ROUGH_ROUNDS):
            missed = self._centred - self._round(epsilon, ROUGH_TOLERANCE).scores(rows)[:, 0]
            self._errors = np.maximum(np.abs(missed) - epsilon, ROUNDED_CORNER * typical)

    def plane(self, epsilon: float) -> Planes:
        """The last round. The rough ones' weights serve any ε that lies within the rounded corner."""
        plane = self._round(epsilon, LAST_TOLERANCE)
        return Planes(plane.weights, plane.intercepts + self._centre)

    def _round(self, epsilon: float, tolerance: float) -> Planes:
        solver = LinearSVR(
            C=self._cost,
            epsilon=epsilon,
            loss="squared_epsilon_insensitive",
            tol=tolerance,
            **SOLVER_SETTINGS,
        )
        return fit_planes(solver, self._rows, self._centred, 0.5 / self._errors)


def typical_deviation(target: Floats) -> float:
    """The mean distance from the median, or 1 for a constant."""
    return float(np.mean(np.abs(target - np.median(target)))) or 1.0


class Compressed:
    """`rows` has the same inner products as the given rows, in as few stored values as can be had cheaply.

    A linear model with a penalty on its squared weights sees nothing but those products. Proportional
    columns, such as all that only one row holds, become one. If a triangular factor of the Gram matrix is
    smaller still, that is used; its longest rows are then the `rarely_used` ones.
    """

    def __init__(self, rows: Rows, rarely_used: Bools | None = None) -> None:
        count = rows.shape[0]
        self._merger = _column_merger(rows)
        self._merged = self.rows = as_rows(rows @ self._merger)
        self._factor = None
        if count <= MOST_GRAM_ROWS and count * (count + 1) / 2 < self._merged.nnz:
            order = np.arange(count) if rarely_used is None else np.argsort(rarely_used, kind="stable")
            self._merged = self._merged[order]
            products = gram(self._merged)
            products[np.diag_indices(count)] += JITTER * products.diagonal().max()
            self._factor = np.linalg.cholesky(products)
            self.rows = as_rows(self._factor[np.argsort(order)])

    def expanded(self, planes: Planes) -> Planes:
        """Planes fitted on `rows`, for the original columns."""
        weights = planes.weights
        if self._factor is not None:
            weights = self._merged.T @ solve_triangular(self._factor, weights, trans="T", lower=True)
        return Planes(self._merger @ weights, planes.intercepts)


def _column_merger(rows: Rows) -> Rows:
    """A matrix with one unit-length column for each group of proportional columns, and at least one."""
    columns = rows.T.tocsr()
    used = np.flatnonzero(np.diff(columns.indptr))
    columns = columns[used]
    scales = columns.data[columns.indptr[:-1]]
    examples, groups = identical_rows(with_values(columns, columns.data / scales[entry_rows(columns)]))
    shares = scales / np.sqrt(np.bincount(groups, scales**2))[groups]
    return Rows((shares, (used, groups)), shape=(rows.shape[1], max(len(examples), 1)))
