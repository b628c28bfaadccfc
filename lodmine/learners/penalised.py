"""scikit-learn's logistic and ridge regression, with a penalty that means the same under every strategy."""

import numpy as np
from scipy.special import log_expit, softmax
from sklearn import linear_model

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, Regressor, require_room
from lodmine.learners.liblinear import SOLVER_SETTINGS, one_against_rest
from lodmine.learners.linear import MOST_STEPS, plausible_range
from lodmine.learners.matrices import Rows, with_values


class Logistic(Classifier):
    """Logistic regression on LIBLINEAR, one class against the rest."""

    learner = "logistic"

    def __init__(self, *, C: float = 1.0, balanced: bool = False) -> None:
        self.C = C
        self.balanced = balanced

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        require_room(len(self.classes_), max(rows.shape), "weight")
        scaled, unit = _in_typical_units(rows)
        solver = linear_model.LogisticRegression(C=self.C, solver="liblinear", **SOLVER_SETTINGS)
        planes = one_against_rest(solver, scaled, codes, weights, len(self.classes_))
        self.coef_, self.intercept_ = planes.weights[: rows.shape[1]].T / unit, planes.intercepts

    def _probabilities(self, rows: Rows) -> Floats:
        return softmax(log_expit(rows @ self.coef_.T + self.intercept_), axis=1)


class Ridge(Regressor):
    """Ridge regression with a fixed penalty. Predictions are kept within `bounds_`."""

    learner = "ridge"

    def __init__(self, *, alpha: float = 1.0) -> None:
        self.alpha = alpha

    def _fit(self, rows: Rows, target: Floats) -> None:
        scaled, unit = _in_typical_units(rows)
        model = linear_model.Ridge(alpha=self.alpha, solver="lsqr", max_iter=MOST_STEPS, tol=1e-6)
        model.fit(scaled, target)
        self.coef_, self.intercept_ = model.coef_[: rows.shape[1]] / unit, float(model.intercept_)
        self.bounds_ = plausible_range(target)

    def _predict(self, rows: Rows) -> Floats:
        return np.clip(rows @ self.coef_ + self.intercept_, *self.bounds_)


def _in_typical_units(rows: Rows) -> tuple[Rows, float]:
    """The rows over the root mean square of their stored values, and that unit.

    One unit for all columns leaves the strategy's weights in proportion, and binary features as they are.
    """
    if not rows.nnz:  # scikit-learn insists on a column
        return Rows((rows.shape[0], max(rows.shape[1], 1))), 1.0
    unit = float(np.sqrt(np.mean(rows.data**2)))
    return with_values(rows, rows.data / unit), unit
