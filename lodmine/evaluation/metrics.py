"""The metrics' formulas. They take row weights, so that one formula serves folds and bootstrap draws."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from lodmine.arrays import Floats, Ints
from lodmine.evaluation.registry import METRICS, USUAL_METRIC, Metric
from lodmine.evaluation.target import Target


class Outcome(NamedTuple):
    truth: Floats | Ints
    predicted: Floats | Ints
    """A number, a class's position, or an outlier score."""
    probabilities: Floats | None = None
    """For classes: a column for each."""
    silhouettes: Floats | None = None

    def take(self, rows: Ints | slice) -> "Outcome":
        return Outcome._make(None if each is None else each[rows] for each in self)


def metrics_for(target: Target) -> list[Metric]:
    """Those that suit the task. T1 is defined for counts from 1 up, and the ARI needs known classes."""
    counts = target.task == "regression" and bool(((target.values >= 1) & (target.values % 1 == 0)).all())
    defined = {"t1": counts, "ari": bool(target.classes)}
    return [metric for metric in METRICS if target.task in metric.tasks and defined.get(metric.name, True)]


def usual_metric(target: Target) -> str:
    return "ari" if target.task == "clustering" and target.classes else USUAL_METRIC[target.task]


def score(metric: Metric, outcome: Outcome) -> float:
    """The metric over all rows alike; NaN where it is not defined."""
    return float(metric.load()(outcome, np.ones((1, len(outcome.truth))))[0])


def accuracy(outcome: Outcome, weights: Floats) -> Floats:
    return _mean(outcome.truth == outcome.predicted, weights)


def balanced_accuracy(outcome: Outcome, weights: Floats) -> Floats:
    hits, actual, _ = _class_totals(outcome, weights)
    return _mean_of_defined(_ratio(hits, actual))


def f1(outcome: Outcome, weights: Floats) -> Floats:
    hits, actual, predicted = _class_totals(outcome, weights)
    return _mean_of_defined(_ratio(2 * hits, actual + predicted))


def auc(outcome: Outcome, weights: Floats) -> Floats:
    if outcome.probabilities is None:
        return _binary_auc(outcome.truth == 1, outcome.predicted, weights)
    columns = enumerate(outcome.probabilities.T)
    each = [_binary_auc(outcome.truth == label, scores, weights) for label, scores in columns]
    return _mean_of_defined(np.column_stack(each))


def mse(outcome: Outcome, weights: Floats) -> Floats:
    return _mean((outcome.truth - outcome.predicted) ** 2, weights)


def rmse(outcome: Outcome, weights: Floats) -> Floats:
    return np.sqrt(mse(outcome, weights))


def mae(outcome: Outcome, weights: Floats) -> Floats:
    return _mean(np.abs(outcome.truth - outcome.predicted), weights)


def t1(outcome: Outcome, weights: Floats) -> Floats:
    rounded = as_counts(outcome.predicted)
    relative = np.abs(outcome.truth - rounded) / np.minimum(outcome.truth, rounded)
    return _mean(2 / (1 + np.exp(-relative)) - 1, weights)


def as_counts(predicted: Floats | Ints) -> Floats:
    """Predictions as T1 takes them: rounded, and at least 1."""
    return np.maximum(np.floor(predicted + 0.5), 1)


def silhouette(outcome: Outcome, weights: Floats) -> Floats:
    assert outcome.silhouettes is not None
    return _mean(outcome.silhouettes, weights)


def ari(outcome: Outcome, weights: Floats) -> Floats:
    """Hubert and Arabie's adjusted Rand index, over the rows with a known class."""
    known = ~np.isnan(outcome.truth)
    truth, found, weights = (
        outcome.truth[known].astype(int),
        outcome.predicted[known].astype(int),
        weights[:, known],
    )

    def pairs_within(groups: Ints) -> Floats:
        # A row that is drawn twice makes no pair with itself.
        sizes = _totals(groups, groups.max(initial=0) + 1, weights)
        return ((sizes**2).sum(axis=1) - (weights**2).sum(axis=1)) / 2

    both = pairs_within(np.unique(truth * (found.max(initial=0) + 1) + found, return_inverse=True)[1])
    same_class, same_cluster = pairs_within(truth), pairs_within(found)
    expected = _ratio(same_class * same_cluster, pairs_within(np.zeros_like(truth)))
    return _ratio(both - expected, (same_class + same_cluster) / 2 - expected)


def _mean(values: np.ndarray, weights: Floats) -> Floats:
    return _ratio(weights @ values.astype(float), weights.sum(axis=1))


def _ratio(top: Floats, bottom: Floats | Ints) -> Floats:
    return np.divide(top, bottom, out=np.full(top.shape, np.nan), where=bottom > 0)


def _mean_of_defined(values: Floats) -> Floats:
    return _ratio(np.nansum(values, axis=1), (~np.isnan(values)).sum(axis=1))


def _totals(bins: np.ndarray, size: int, weights: Floats) -> Floats:
    """For each row of weights, their sum in each bin."""
    if len(weights) == 1:
        return np.bincount(bins, weights[0], size)[None].astype(float)
    members = sparse.csr_array((np.ones(len(bins)), bins, np.arange(len(bins) + 1)), (len(bins), size))
    return np.asarray(weights @ members)


def _class_totals(outcome: Outcome, weights: Floats) -> tuple[Floats, Floats, Floats]:
    truth, predicted = outcome.truth.astype(int), outcome.predicted.astype(int)
    size = max(truth.max(initial=0), predicted.max(initial=0)) + 1
    hits = _totals(truth, size, weights * (truth == predicted))
    return hits, _totals(truth, size, weights), _totals(predicted, size, weights)


def _binary_auc(positive: np.ndarray, scores: Floats | Ints, weights: Floats) -> Floats:
    levels, level = np.unique(scores, return_inverse=True)
    above, below = (_totals(level, len(levels), weights * side) for side in (positive, ~positive))
    wins = (above * (np.cumsum(below, axis=1) - below / 2)).sum(axis=1)
    return _ratio(wins, above.sum(axis=1) * below.sum(axis=1))
