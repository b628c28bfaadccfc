"""Whether two variables rise and fall together: one is a rescaled, rounded or binned form of the other."""

from bisect import bisect_right
from math import log

import numpy as np

from lodmine.arrays import Bools, Floats, Ints
from lodmine.evaluation.leaks.agreement import log_factorial, table_holds

_GLANCE = 200  # rows that are enough to dismiss most variables
_FIT_AT_A_GLANCE = 0.8
_MANY_STEPS = 20
_MOST_STEPS = 50
_NEAR = 0.1  # of the rows: how far from a bin's edge a miss still counts as overlap


def ranks(values: Floats | Ints) -> Ints:
    """Each value's position among the distinct ones."""
    return np.unique(values, return_inverse=True)[1]


def in_step(first: Floats, second: Floats, trials: float) -> Bools | None:
    """The rows in which one variable is a monotone function of the other, if that is nearly all of them."""
    one, other = ranks(first), ranks(second)
    if np.dot(one - one.mean(), other) < 0:
        other = other.max() - other
    if _finely_graded(one) and _finely_graded(other):
        hit = _on_a_staircase(_steps(one), _steps(other), trials)
        if hit is not None:
            return hit
    hit = _rising_function(one, other, log(2), trials)
    return hit if hit is not None else _rising_function(other, one, log(2), trials)


def in_bins(numbers: Floats, groups: Ints, trials: float) -> Bools | None:
    """The rows in which each group has a range of the numbers to itself, if that is nearly all of them."""
    fine, groups = ranks(numbers), ranks(groups)
    sizes = np.bincount(groups)
    medians = fine[np.lexsort((fine, groups))][np.cumsum(sizes) - (sizes + 1) // 2]
    places = np.argsort(np.argsort(medians, kind="stable"))
    return _rising_function(fine, places[groups], float(log_factorial(len(sizes))), trials)


def _finely_graded(ranked: Ints) -> bool:
    return bool(ranked.max() >= _MANY_STEPS and np.bincount(ranked).max() * 5 <= len(ranked))


def _steps(ranked: Ints) -> Ints:
    """Ranks merged into steps of equal size, within which a little noise goes unseen."""
    sizes = np.bincount(ranked)
    return ranks((np.cumsum(sizes) - sizes) * _MOST_STEPS // len(ranked))[ranked]


def _on_a_staircase(one: Ints, other: Ints, trials: float) -> Bools | None:
    """Both may have been rounded from a third, so that neither is quite a function of the other."""
    hit = _longest_rise(one, other, ties=other)
    holds = hit is not None and table_holds(one, other, hit, log_ways=log(2), trials=trials)
    return hit if holds else None


def _rising_function(fine: Ints, coarse: Ints, log_ways: float, trials: float) -> Bools | None:
    # With ties in falling order, a rise can take only one coarse value for each fine one.
    hit = _longest_rise(fine, coarse, ties=-coarse)
    if hit is None or not table_holds(fine, coarse, hit, log_ways=log_ways, trials=trials):
        return None
    return None if _overlapping(fine, coarse, hit) else hit


def _longest_rise(along: Ints, rising: Ints, ties: Ints) -> Bools | None:
    """The most rows in which `rising` never falls as `along` grows; None if a glance shows that few do."""
    for size in dict.fromkeys((min(_GLANCE, len(along)), len(along))):
        order = np.lexsort((ties[:size], along[:size]))
        lowest_ends: list[int] = []
        lengths = []
        for value in rising[order].tolist():
            length = bisect_right(lowest_ends, value)
            lowest_ends[length : length + 1] = (value,)
            lengths.append(length)
        if len(lowest_ends) < _FIT_AT_A_GLANCE * size:
            return None
    hit, wanted = np.zeros(len(along), bool), len(lowest_ends) - 1
    for row, length in zip(order[::-1].tolist(), reversed(lengths), strict=True):
        if length == wanted:
            hit[row], wanted = True, wanted - 1
    return hit


def _overlapping(fine: Ints, coarse: Ints, hit: Bools) -> bool:
    """Whether the misses crowd at the bins' edges, as a good predictor's do. Dirty values fall anywhere."""
    (fine_start, fine_stop), (coarse_start, coarse_stop) = (
        [np.searchsorted(np.sort(each[hit]), each[~hit], side) for side in ("left", "right")]
        for each in (fine, coarse)
    )
    hits_in_the_way = np.maximum(fine_start - coarse_stop, coarse_start - fine_stop)
    far = int((hits_in_the_way > _NEAR * len(hit)).sum())
    near = int((hits_in_the_way > 0).sum()) - far
    return near > max(2 * far, 1, len(hit) / 200)
