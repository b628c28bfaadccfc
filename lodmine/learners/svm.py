"""Linear support vector machines on rows of unit length, tuned inside their training part."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.svm import LinearSVC

from lodmine.arrays import Bools, Floats, Ints
from lodmine.errors import InputError
from lodmine.learners.base import Classifier, Regressor, balancing_weights, require_room
from lodmine.learners.liblinear import (
    SOLVER_SETTINGS,
    AbsoluteError,
    Planes,
    one_against_rest,
    typical_deviation,
)
from lodmine.learners.matrices import Rows, entry_rows, squared_lengths, with_values
from lodmine.learners.registry import Loss
from lodmine.learners.tuning import Tuning, held_out_rows

COSTS = tuple(10.0**power for power in range(-4, 5))
EPSILONS = tuple(10.0**power for power in range(-6, -1))
CLASS_TOLERANCE = 1e-2


class SVMClassifier(Classifier):
    """One class against the rest, with the squared hinge loss. `C_` is the cost that was used.

    `predict_proba` is the softmax of the decision values: it ranks as they do, but is not calibrated.
    """

    learner = "svm"

    def __init__(
        self,
        *,
        C: float | None = None,
        inner_folds: int = 5,
        inner_holdout: float | None = None,
        loss: Loss | None = None,
        balanced: bool = False,
        seed: int = 0,
    ) -> None:
        self.C = C
        self.inner_folds = inner_folds
        self.inner_holdout = inner_holdout
        self.loss = loss
        self.balanced = balanced
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        rows, codes, weights = self._training_set(X, y)

        def loss(scores: Floats, judged: Bools) -> float:
            truth, predicted = codes[judged], scores.argmax(axis=1)
            if self.loss is None:
                return float(np.average(truth != predicted, weights=weights[judged]))
            return self.loss(self.classes_[truth], self.classes_[predicted], self._by_class_code(scores))

        self.C_, planes = _fit_classes(self, rows, codes, groups, loss, balanced=self.balanced)
        self.coef_, self.intercept_ = planes.weights.T, planes.intercepts
        return self

    def _probabilities(self, rows: Rows) -> Floats:
        return softmax(_unit_rows(rows) @ self.coef_.T + self.intercept_, axis=1)

    def _by_class_code(self, scores: Floats) -> Floats:
        """Probabilities as a loss takes them: if classes are codes, with a column for the absent ones too."""
        if self.classes_.dtype.kind not in "iu" or self.classes_[0] < 0:
            return softmax(scores, axis=1)
        probabilities = np.zeros((len(scores), int(self.classes_[-1]) + 1))
        probabilities[:, self.classes_] = softmax(scores, axis=1)
        return probabilities


class SVMRegressor(Regressor):
    """Support vector regression with the ε-insensitive loss; `C_` and `epsilon_` are those used.

    With `bins`, it classifies into the bins between those edges, and predicts the bin's training average.
    """

    learner = "svm"

    def __init__(
        self,
        *,
        C: float | None = None,
        epsilon: float | None = None,
        bins: Sequence[float] | None = None,
        inner_folds: int = 5,
        inner_holdout: float | None = None,
        loss: Loss | None = None,
        seed: int = 0,
    ) -> None:
        self.C = C
        self.epsilon = epsilon
        self.bins = bins
        self.inner_folds = inner_folds
        self.inner_holdout = inner_holdout
        self.loss = loss
        self.seed = seed

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        rows, target = self._training_set(X, y)
        fit = self._fit_values if self.bins is None else self._fit_bins
        planes = fit(rows, target, groups)
        self.coef_, self.intercept_ = planes.weights.T, planes.intercepts
        return self

    def _predict(self, rows: Rows) -> Floats:
        scores = _unit_rows(rows) @ self.coef_.T + self.intercept_
        return scores[:, 0] if self.bins is None else self.bin_averages_[scores.argmax(axis=1)]

    def _loss(self, truth: Floats, predicted: Floats) -> float:
        if self.loss is None:
            return float(np.mean((truth - predicted) ** 2))
        return self.loss(truth, predicted, None)

    def _fit_bins(self, rows: Rows, target: Floats, groups: Any) -> Planes:
        edges = np.atleast_1d(np.asarray(self.bins, dtype=np.float64))
        if not len(edges) or (np.diff(edges) <= 0).any():
            raise InputError(f'"bins" must list one or more edges in rising order, not {edges.tolist()}.')
        _, codes = np.unique(np.digitize(target, edges), return_inverse=True)
        self.bin_averages_ = np.bincount(codes, target) / np.bincount(codes)

        def loss(scores: Floats, judged: Bools) -> float:
            return self._loss(target[judged], self.bin_averages_[scores.argmax(axis=1)])

        self.C_, planes = _fit_classes(self, rows, codes, groups, loss, balanced=False)
        return planes

    def _fit_values(self, rows: Rows, target: Floats, groups: Any) -> Planes:
        reweighted: dict[tuple[bytes, float], AbsoluteError] = {}

        def train(part: Rows, chosen: Bools, cost: float, epsilon: float) -> Planes:
            key = chosen.tobytes(), cost
            if key not in reweighted:
                reweighted[key] = AbsoluteError(part, target[chosen], cost, epsilons[0])
            return reweighted[key].plane(epsilon)

        def loss(scores: Floats, judged: Bools) -> float:
            return self._loss(target[judged], scores[:, 0])

        # C and ε are in the target's unit, so their grids move with its order of magnitude.
        unit = 10.0 ** math.floor(math.log10(typical_deviation(target)))
        costs = [unit * cost for cost in COSTS]
        epsilons = [unit * epsilon for epsilon in EPSILONS] if self.epsilon is None else [self.epsilon]
        splits = _splits(self, np.zeros(len(target), np.int64), groups)
        tuning = Tuning(_unit_rows(rows), splits, train, loss)
        # So narrow a tube hardly moves the best cost, so the two are tuned one after the other.
        candidates = tuning.worthwhile([(cost, epsilons[0]) for cost in costs], unit)
        cost, _ = tuning.best(candidates, (self.C or unit, epsilons[0]))
        self.C_, self.epsilon_ = tuning.best([(cost, epsilon) for epsilon in epsilons], (cost, epsilons[0]))
        return tuning.final(self.C_, self.epsilon_)


def _fit_classes(
    svm: SVMClassifier | SVMRegressor,
    rows: Rows,
    codes: Ints,
    groups: Any,
    loss: Callable[[Floats, Bools], float],
    *,
    balanced: bool,
) -> tuple[float, Planes]:
    classes = int(codes.max()) + 1
    require_room(classes, max(rows.shape), "weight")

    def train(part: Rows, chosen: Bools, cost: float) -> Planes:
        solver = LinearSVC(C=cost, tol=CLASS_TOLERANCE, **SOLVER_SETTINGS)
        weights = balancing_weights(codes[chosen]) if balanced else None
        return one_against_rest(solver, part, codes[chosen], weights, classes)

    tuning = Tuning(_unit_rows(rows), _splits(svm, codes, groups), train, loss)
    (cost,) = tuning.best(tuning.worthwhile([(cost,) for cost in COSTS], 1.0), (svm.C or 1.0,))
    return cost, tuning.final(cost)


def _splits(svm: SVMClassifier | SVMRegressor, strata: Ints, groups: Any) -> list[Bools]:
    if svm.C is not None:
        return []
    return held_out_rows(strata, groups, folds=svm.inner_folds, holdout=svm.inner_holdout, seed=svm.seed)


def _unit_rows(rows: Rows) -> Rows:
    return with_values(rows, rows.data / np.sqrt(squared_lengths(rows))[entry_rows(rows)])
