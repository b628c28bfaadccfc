"""What all estimators share: checked input in one sparse form, and the handling of classes."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import NotFittedError

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.learners.matrices import Rows, as_rows
from lodmine.learners.registry import LEARNERS

MOST_TABLE_CELLS = 40_000_000


class Estimator(BaseEstimator):
    """Takes sparse or dense features, and holds its options to the limits in the table of learners."""

    learner: str
    """Its name in the table of learners."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _training_rows(self, X: Any) -> Rows:
        for option in LEARNERS[self.learner].options:
            option.checked(getattr(self, option.name, option.default))
        rows = as_rows(X)
        if not rows.shape[0]:
            raise InputError("There are no rows to learn from.")
        self.n_features_in_ = rows.shape[1]
        return rows

    def _new_rows(self, X: Any) -> Rows:
        self._require_fitted()
        rows = as_rows(X)
        if rows.shape[1] != self.n_features_in_:
            raise InputError(
                f"The model was fitted on {plural(self.n_features_in_, 'feature')}, not {rows.shape[1]:,}."
            )
        return rows

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "n_features_in_")

    def _require_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"Fit this {type(self).__name__} first.")


class Classifier(ClassifierMixin, Estimator):
    """Subclasses see classes as codes from 0 with no gaps, and a weight for each row."""

    balanced: bool

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(*self._training_set(X, y))
        return self

    def predict_proba(self, X: Any) -> Floats:
        """One column for each of `classes_`."""
        return self._probabilities(self._new_rows(X))

    def predict(self, X: Any) -> Any:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def _training_set(self, X: Any, y: Any) -> tuple[Rows, Ints, Floats]:
        rows = self._training_rows(X)
        self.classes_, codes = np.unique(_one_for_each(rows, y), return_inverse=True)
        return rows, codes, balancing_weights(codes) if self.balanced else np.ones(len(codes))

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        raise NotImplementedError

    def _probabilities(self, rows: Rows) -> Floats:
        raise NotImplementedError


class Regressor(RegressorMixin, Estimator):
    """Subclasses see the target as finite floats."""

    def fit(self, X: Any, y: Any) -> Self:
        self._fit(*self._training_set(X, y))
        return self

    def predict(self, X: Any) -> Floats:
        return self._predict(self._new_rows(X))

    def _training_set(self, X: Any, y: Any) -> tuple[Rows, Floats]:
        rows = self._training_rows(X)
        given = _one_for_each(rows, y)
        try:
            target = np.array(given, dtype=np.float64)
        except (TypeError, ValueError) as error:
            raise InputError("Regression needs a target of numbers. Use classification for text.") from error
        if not np.isfinite(target).all():
            raise InputError("The target has missing or infinite values. Leave those rows out.")
        return rows, target

    def _fit(self, rows: Rows, target: Floats) -> None:
        raise NotImplementedError

    def _predict(self, rows: Rows) -> Floats:
        raise NotImplementedError


def balancing_weights(codes: Ints) -> Floats:
    """Row weights that average 1, and add up to the same for each class that is present."""
    sizes = np.bincount(codes)
    return len(codes) / (np.count_nonzero(sizes) * sizes[codes])


def require_room(classes: int, size: int, noun: str) -> None:
    """Refuse a table of classes by rows or features that would crowd the memory."""
    if classes * size > MOST_TABLE_CELLS:
        raise InputError(
            f"{classes:,} classes by {plural(size, noun)} are too many for this learner to hold in memory. "
            'Drop the rare classes with "min_count", or use regression if the target is a number.'
        )


def _one_for_each(rows: Rows, y: Any) -> Any:
    target = np.asarray(y)
    if target.shape != rows.shape[:1]:
        raise InputError(
            f"The target must hold one value for each of {plural(rows.shape[0], 'row')}, "
            f"but its shape is {target.shape}."
        )
    return target
