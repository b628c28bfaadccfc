"""Naive Bayes that suits its columns: multinomial for counts and weights, Gaussian for measurements."""

import numpy as np
from scipy.special import softmax

from lodmine.arrays import Bools, Floats, Ints
from lodmine.learners.base import Classifier, require_room
from lodmine.learners.matrices import Rows, entry_rows, with_values

PRIOR_ROWS = 2.0
"""How many rows like the whole training set are added to each class's measurements."""

LEAST_SPREAD = 1e-9


class NaiveBayes(Classifier):
    """A column is a measurement if it has a negative value or no zero, and otherwise a count.

    Columns that are constant in training are ignored.
    """

    learner = "naive_bayes"

    def __init__(self, *, balanced: bool = False) -> None:
        self.balanced = balanced

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        require_room(len(self.classes_), rows.shape[1], "feature")
        filled = np.bincount(rows.indices, minlength=rows.shape[1])
        is_measured = filled == len(codes)
        is_measured[rows.indices[rows.data < 0]] = True
        self._prior = np.log(np.bincount(codes, weights))
        self._models: list[_Counts | _Measurements] = [_Counts(rows, codes, (filled > 0) & ~is_measured)]
        if is_measured.any():
            self._models.append(_Measurements(rows, codes, np.flatnonzero(is_measured)))

    def _probabilities(self, rows: Rows) -> Floats:
        return softmax(self._prior + sum(model.evidence(rows) for model in self._models), axis=1)


class _Counts:
    """A row is a run of draws from its class's features, closed by a draw of "stop".

    The stop makes a row's length count as evidence, without which a lone feature would say nothing.
    """

    def __init__(self, rows: Rows, codes: Ints, chosen: Bools) -> None:
        values = rows.data[chosen[rows.indices]]
        self._unit = float(np.median(values)) if len(values) else 1.0
        # Laplace's rule adds one to every count.
        draws = (_class_sums(self._draws(rows), codes) + 1) * chosen[:, None]
        stops = np.bincount(codes) + 1
        totals = draws.sum(axis=0) + stops
        self._log_chances = np.log(draws / totals, out=np.zeros_like(draws), where=chosen[:, None])
        self._log_stop = np.log(stops / totals)

    def evidence(self, rows: Rows) -> Floats:
        return self._draws(rows) @ self._log_chances + self._log_stop

    def _draws(self, rows: Rows) -> Rows:
        """A typical value is one draw, or the smoothing would drown fractional weights.

        The logarithm keeps one huge count from outvoting the rest (Rennie et al. 2003).
        """
        return with_values(rows, np.log2(1 + np.maximum(rows.data, 0) / self._unit))


class _Measurements:
    """Each column is normal in each class."""

    def __init__(self, rows: Rows, codes: Ints, columns: Ints) -> None:
        self._columns = columns
        own, count, width = rows[:, columns], len(codes), len(columns)
        zeros = count - np.bincount(own.indices, minlength=width)
        self._centre = np.bincount(own.indices, own.data, width) / count
        squares = np.bincount(own.indices, (own.data - self._centre[own.indices]) ** 2, width)
        spread = np.sqrt((squares + zeros * self._centre**2) / count)
        varies = spread > LEAST_SPREAD * np.abs(self._centre)
        self._spread = np.where(varies, spread, np.inf)
        self._lowest, self._highest = np.tile(np.where(zeros, 0, self._centre), (2, 1))
        np.minimum.at(self._lowest, own.indices, own.data)
        np.maximum.at(self._highest, own.indices, own.data)
        self._zero = self._standard(np.zeros(width), np.arange(width))

        sizes, zero = np.bincount(codes), self._zero[:, None]
        first, second = (_class_sums(power, codes) for power in self._powers(own))
        # The added rows have mean 0 and variance 1, so no class's variance can vanish.
        mean = (first + sizes * zero) / (sizes + PRIOR_ROWS)
        variance = (second + sizes * zero**2 + PRIOR_ROWS) / (sizes + PRIOR_ROWS) - mean**2
        self._linear, self._square = mean / variance, -0.5 / variance
        self._all_zeros = -0.5 * ((zero - mean) ** 2 / variance + np.log(variance))[varies].sum(axis=0)

    def evidence(self, rows: Rows) -> Floats:
        first, second = self._powers(rows[:, self._columns])
        return self._all_zeros + first @ self._linear + second @ self._square

    def _powers(self, own: Rows) -> tuple[Rows, Rows]:
        """The standardised values and their squares, less those of a zero, so that they stay sparse."""
        values, zeros = self._standard(own.data, own.indices), self._zero[own.indices]
        return with_values(own, values - zeros), with_values(own, values**2 - zeros**2)

    def _standard(self, values: Floats, columns: Ints) -> Floats:
        # Far outside the training range, one normal tail would outvote all other features.
        seen = np.clip(values, self._lowest[columns], self._highest[columns])
        return (seen - self._centre[columns]) / self._spread[columns]


def _class_sums(rows: Rows, codes: Ints) -> Floats:
    """The sum of the values for each column and class."""
    shape = rows.shape[1], int(codes.max()) + 1
    cells = rows.indices.astype(np.int64) * shape[1] + codes[entry_rows(rows)]
    return np.bincount(cells, rows.data, shape[0] * shape[1]).reshape(shape).astype(np.float64, copy=False)
