"""Linear regression that chooses its own ridge penalty, so that it stays sane on wide, wild data."""

import numpy as np
from scipy.sparse.linalg import LinearOperator, lsqr

from lodmine.arrays import Floats
from lodmine.learners.base import Regressor
from lodmine.learners.matrices import Rows, column_ranges, gram, with_values

PENALTIES = np.logspace(5, -9, 29)
"""From the highest down, so that a tie goes to the simpler model."""

MARGIN = 0.1
MOST_EXACT_SIDE = 1_500
MOST_EXACT_CELLS = 5_000_000
HELD_OUT_SHARE = 0.2
MOST_STEPS = 300


def plausible_range(target: Floats) -> tuple[float, float]:
    """The bounds for a linear formula's predictions: the target's range, and a margin on either side.

    One count far beyond those seen in training would otherwise give a prediction that dwarfs all errors.
    """
    lowest, highest = float(target.min()), float(target.max())
    margin = MARGIN * (highest - lowest)
    return lowest - margin, highest + margin


class Linear(Regressor):
    """Least squares with the ridge penalty that best predicts left-out rows.

    As in plain least squares, a column's unit does not matter. `coef_` and `intercept_` are the formula,
    `penalty_` the chosen penalty, and `bounds_` the limits of the predictions.
    """

    learner = "linear"

    def _fit(self, rows: Rows, target: Floats) -> None:
        lowest, highest = column_ranges(rows)
        spans = highest - lowest
        used = np.flatnonzero(spans)
        self.bounds_ = plausible_range(target)
        self.coef_, self.penalty_ = np.zeros(rows.shape[1]), np.inf
        if len(used) and np.ptp(target) > 0:
            scaled = with_values(rows, rows.data / spans[rows.indices])[:, used]
            side = min(scaled.shape)
            is_small = side <= MOST_EXACT_SIDE and side * len(target) <= MOST_EXACT_CELLS
            weights, self.penalty_ = (_by_leaving_one_out if is_small else _by_holdout)(scaled, target)
            self.coef_[used] = weights / spans[used]
        self.intercept_ = float(np.mean(target - rows @ self.coef_))

    def _predict(self, rows: Rows) -> Floats:
        return np.clip(rows @ self.coef_ + self.intercept_, *self.bounds_)


def _by_leaving_one_out(rows: Rows, target: Floats) -> tuple[Floats, float]:
    """The weights and the penalty. One decomposition gives every penalty's leave-one-out errors."""
    centred = target - target.mean()
    strengths, directions = _principal_components(rows)
    loadings = directions.T @ centred
    kept = strengths[:, None] / (strengths[:, None] + PENALTIES)
    residuals = centred[:, None] - directions @ (kept * loadings[:, None])
    freedom = 1 - 1 / len(target) - directions**2 @ kept
    errors = np.mean((residuals / np.maximum(freedom, 1e-12)) ** 2, axis=0)
    # Where a row is all but reproduced, its error is a ratio of rounding errors.
    errors[freedom.min(axis=0) < 1e-7] = np.inf
    penalty = float(PENALTIES[errors.argmin()])
    row_weights = directions @ (loadings / (strengths + penalty))
    return rows.T @ (row_weights - row_weights.mean()), penalty


def _principal_components(rows: Rows) -> tuple[Floats, Floats]:
    """The squared singular values and left singular vectors of the centred rows, by the shorter side."""
    count, width = rows.shape
    if count <= width:
        products = gram(rows)
        size = products.trace()
        means = products.mean(axis=0)
        strengths, vectors = np.linalg.eigh(products - means - means[:, None] + means.mean())
        real = strengths > 1e-13 * size
        return strengths[real], vectors[:, real]
    centred = rows.toarray()
    centred -= centred.mean(axis=0)
    strengths, vectors = np.linalg.eigh(centred.T @ centred)
    real = strengths > 1e-13 * max(strengths[-1], 1)
    return strengths[real], centred @ (vectors[:, real] / np.sqrt(strengths[real]))


def _by_holdout(rows: Rows, target: Floats) -> tuple[Floats, float]:
    """The weights and the penalty, which is lowered for as long as some held-out rows gain by it."""
    held_out = np.random.default_rng(0).permutation(len(target)) < HELD_OUT_SHARE * len(target)
    train, test = rows[~held_out], rows[held_out]
    best, lowest_error = PENALTIES[0], np.inf
    for penalty in PENALTIES[::2]:
        weights = _ridge_weights(train, target[~held_out], penalty)
        intercept = np.mean(target[~held_out] - train @ weights)
        error = np.mean((test @ weights + intercept - target[held_out]) ** 2)
        if error < lowest_error:
            best, lowest_error = penalty, error
        elif penalty < min(best / 50, 1):
            break
    return _ridge_weights(rows, target, best), float(best)


def _ridge_weights(rows: Rows, target: Floats, penalty: float) -> Floats:
    means, columns = rows.sum(axis=0) / len(target), rows.T
    centred = LinearOperator(
        rows.shape,
        matvec=lambda weights: rows @ weights - means @ weights,
        rmatvec=lambda residuals: columns @ residuals - means * residuals.sum(),
        dtype=np.float64,
    )
    return lsqr(centred, target - target.mean(), damp=np.sqrt(penalty), iter_lim=MOST_STEPS)[0]
