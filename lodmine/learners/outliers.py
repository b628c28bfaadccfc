"""Outlier scores from distances to neighbours: GAS, LOF and LoOP.

Identical rows are one weighted point. Each point is its own nearest neighbour, standing for its twins.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.special import erf

from lodmine.arrays import Floats, Ints
from lodmine.errors import InputError
from lodmine.learners.base import Estimator
from lodmine.learners.neighbours import TIE, Neighbourhoods, Points

LOF_KS = range(10, 21)
MOST_PAIRS = 100_000_000


class OutlierScorer(Estimator):
    """`fit(X).scores_` has one score for each row; higher is more unusual."""

    def fit(self, X: Any, y: Any = None) -> Self:
        points = Points(self._training_rows(X))
        self.scores_ = self._point_scores(points)[points.of_row]
        return self

    def _point_scores(self, points: Points) -> Floats:
        raise NotImplementedError


class GAS(OutlierScorer):
    """The global anomaly score: the mean distance to the k nearest other rows."""

    learner = "gas"

    def __init__(self, k: int = 25) -> None:
        self.k = k

    def _point_scores(self, points: Points) -> Floats:
        k = min(self.k, len(points.of_row) - 1)
        # The row itself takes one more place, and adds nothing to the sum.
        totals = [
            found.sums(found.places(points.sizes[found.points], k + 1) * found.distances)
            for found in points.near(points.rows, k + 1)
        ]
        return np.concatenate(totals) / max(k, 1)


class LOF(OutlierScorer):
    """The local outlier factor (Breunig et al. 2000) for one k, or else its maximum over k = 10 … 20."""

    learner = "lof"

    def __init__(self, k: int | None = None) -> None:
        self.k = k

    def _point_scores(self, points: Points) -> Floats:
        if len(points) == 1:
            return np.ones(1)
        ks = LOF_KS if self.k is None else [self.k]
        blocks = _all_neighbourhoods(points, max(ks))
        return np.max([_outlier_factors(_Neighbours(points, blocks, k)) for k in ks], axis=0)


class LoOP(OutlierScorer):
    """The local outlier probability (Kriegel et al. 2009). `extent` is the paper's λ."""

    learner = "loop"

    def __init__(self, k: int = 25, *, extent: float = 3.0) -> None:
        self.k = k
        self.extent = extent

    def _point_scores(self, points: Points) -> Floats:
        if len(points) == 1:
            return np.zeros(1)
        neighbours = _Neighbours(points, _all_neighbourhoods(points, self.k), self.k)
        spread = np.sqrt(neighbours.mean(lambda _, distances: distances**2))
        factors = spread / neighbours.mean(lambda others, _: spread[others]) - 1
        typical = np.sqrt(np.mean(factors**2))
        if typical < TIE:  # all points are alike, and normalising would only magnify rounding errors
            return np.zeros(len(points))
        return np.maximum(erf(factors / (self.extent * typical * np.sqrt(2))), 0)


class _Neighbours:
    """For each point, the other rows that are no further than its k-th nearest other point."""

    def __init__(self, points: Points, blocks: list[Neighbourhoods], k: int) -> None:
        self._sizes, self._blocks, self._k = points.sizes, blocks, k
        self.radii = np.concatenate([block.radii(k + 1) for block in blocks])

    def mean(self, value: Callable[[Ints, Floats], Floats]) -> Floats:
        """Each point's mean over its neighbours of `value(their points, their distances)`."""
        means, first = [], 0
        for block in self._blocks:
            others = self._sizes[block.points] - (block.points == block.queries + first)
            weights = others * block.within(block.radii(self._k + 1))
            means.append(block.sums(weights * value(block.points, block.distances)) / block.sums(weights))
            first += len(means[-1])
        return np.concatenate(means)


def _outlier_factors(neighbours: _Neighbours) -> Floats:
    density = 1 / neighbours.mean(lambda others, distances: np.maximum(distances, neighbours.radii[others]))
    return neighbours.mean(lambda others, _: density[others]) / density


def _all_neighbourhoods(points: Points, k: int) -> list[Neighbourhoods]:
    blocks, pairs, done = [], 0, 0
    for block in points.near(points.rows, k + 1):
        blocks.append(block)
        pairs, done = pairs + len(block.points), done + len(block.starts) - 1
        # Points come in the order of their hashes, so the first ones are a fair sample of all.
        if pairs / done * len(points) > MOST_PAIRS:
            raise InputError(
                f"With all ties kept, each of {len(points):,} distinct rows has about {pairs // done:,} "
                'nearest neighbours, too many to hold in memory. Use "gas", a lower "k", or a strategy '
                'with fewer ties, such as "tfidf".'
            )
    return blocks
