"""k nearest neighbours: an unweighted vote or average over Euclidean distance."""

import numpy as np

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, Regressor, require_room
from lodmine.learners.matrices import Rows
from lodmine.learners.neighbours import Points

VOTE_DIGITS = 12


class KNNClassifier(Classifier):
    """The k nearest training rows vote. A tied vote goes to the first of the tied classes."""

    learner = "knn"

    def __init__(self, k: int = 3, *, balanced: bool = False) -> None:
        self.k = k
        self.balanced = balanced

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        require_room(len(self.classes_), len(codes), "row")
        self._points = Points(rows)
        self._votes = np.zeros((len(self._points), len(self.classes_)))
        np.add.at(self._votes, (self._points.of_row, codes), weights)

    def _probabilities(self, rows: Rows) -> Floats:
        votes = _neighbour_means(self._points, self._votes, rows, self.k)
        # Rounded, or the last bits of shared places would decide between equal votes.
        return np.round(votes / votes.sum(axis=1, keepdims=True), VOTE_DIGITS)


class KNNRegressor(Regressor):
    """The mean target of the k nearest training rows."""

    learner = "knn"

    def __init__(self, k: int = 3) -> None:
        self.k = k

    def _fit(self, rows: Rows, target: Floats) -> None:
        self._points = Points(rows)
        self._totals = np.bincount(self._points.of_row, target).astype(np.float64)[:, None]

    def _predict(self, rows: Rows) -> Floats:
        return _neighbour_means(self._points, self._totals, rows, self.k)[:, 0]


def _neighbour_means(points: Points, totals: Floats, queries: Rows, k: int) -> Floats:
    """For each query, the mean over its k nearest rows of the values that `totals` sums for each point."""
    means = [totals[:0]]
    for found in points.near(queries, k):
        sizes = points.sizes[found.points]
        places = found.places(sizes, k)
        shares = Rows((places / sizes, found.points, found.starts), (len(found.starts) - 1, len(points)))
        means.append(shares @ totals / found.sums(places)[:, None])
    return np.concatenate(means)
