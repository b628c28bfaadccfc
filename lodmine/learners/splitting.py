"""Choosing a node's test, by C4.5's gain ratio or by M5's reduction of the standard deviation.

A tally sums up some rows: the weight of each class, or for numbers their count, sum and sum of squares.
Zeros are never visited, since they are what is left of the node's tally.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from lodmine.arrays import Bools, Floats, Ints
from lodmine.learners.matrices import Rows, entry_rows

LEAF = -1
NUMBERS = 0
"""The number of classes that stands for a numeric target."""

ROUNDING = 1e-9
AVERAGE_GAIN_SLACK = 1e-3
COLUMN, THRESHOLD, GAIN, MERIT = range(4)


class Entries(NamedTuple):
    """A matrix's stored values, sorted by column and value."""

    rows: Ints
    columns: Ints
    values: Floats

    @classmethod
    def of(cls, rows: Rows) -> "Entries":
        order = np.lexsort((rows.data, rows.indices))
        return cls(entry_rows(rows)[order].astype(np.int32), rows.indices[order], rows.data[order])

    def where(self, kept: Bools) -> "Entries":
        return Entries(self.rows[kept], self.columns[kept], self.values[kept])


class Target(NamedTuple):
    """For classes, each row's code and weight. For `NUMBERS`, `amounts` holds the values."""

    classes: int
    codes: Ints
    amounts: Floats


@njit(cache=True, nogil=True, error_model="numpy")
def best_test(
    entries: Entries,
    first: int,
    last: int,
    count: int,
    target: Target,
    min_leaf: float,
    tallies: Floats,
    tests: Floats,
) -> tuple[int, float]:
    """The column (or `LEAF`) and threshold for a node of `count` rows, whose tally is `tallies[0]`."""
    codes, amounts, classes = target.codes, target.amounts, target.classes
    rows, columns, values = entries
    whole, near, far = tallies[0], tallies[1], tallies[2]
    weight, impurity = measure(whole, classes)
    # In a large node C4.5 asks more of each side: a tenth of an average class, up to 25 rows.
    least = (max(min_leaf, min(25.0, 0.1 * weight / classes)) if classes else min_leaf) - ROUNDING
    found, end = 0, first
    while end < last:
        begin, stored_weight, negatives = end, 0.0, 0
        while end < last and columns[end] == columns[begin]:
            stored_weight += amounts[rows[end]] if classes else 1.0
            negatives += values[end] < 0
            end += 1
        if stored_weight < least:
            continue
        has_zeros, positive = end - begin < count, begin + negatives
        cuts, gain, threshold, side = 0, -1.0, 0.0, 0.0
        # Walk towards zero from the lowest value and then from the highest, gathering the `near` side.
        for step in (1, -1):
            at, stop = (begin, positive) if step == 1 else (end - 1, positive - 1)
            if at != stop:
                clear(near)
            while at != stop:
                add_row(near, classes, codes[rows[at]], amounts[rows[at]])
                value = values[at]
                at += step
                if at == stop and has_zeros:
                    following = 0.0
                elif at == stop and (step == -1 or at == end):
                    break
                else:
                    following = values[at]
                if abs(following - value) <= ROUNDING * abs(value):
                    continue
                for slot in range(len(far)):
                    far[slot] = whole[slot] - near[slot]
                near_weight, near_impurity = measure(near, classes)
                far_weight, far_impurity = measure(far, classes)
                if near_weight < least or far_weight < least:
                    continue
                cuts += 1
                gained, middle = (impurity - near_impurity - far_impurity) / weight, (value + following) / 2
                if gained > gain + ROUNDING or (gained > gain - ROUNDING and middle < threshold):
                    gain, threshold, side = gained, middle, near_weight
        merit = gain
        if classes and cuts:
            gain -= math.log2(cuts) / weight  # the bits that it takes to name the cut (Quinlan 1996)
            merit = gain * weight / (_bits(weight) - _bits(side) - _bits(weight - side))
        if gain > ROUNDING:
            tests[found, COLUMN], tests[found, THRESHOLD] = columns[begin], threshold
            tests[found, GAIN], tests[found, MERIT] = gain, merit
            found += 1
    return _first_of_the_best(tests, found)


@njit(cache=True, nogil=True, error_model="numpy")
def _first_of_the_best(tests: Floats, found: int) -> tuple[int, float]:
    """The test of the highest merit among those of at least average gain."""
    average = 0.0
    for test in range(found):
        average += tests[test, GAIN] / found
    column, threshold, merit = LEAF, 0.0, 0.0
    for test in range(found):
        if tests[test, GAIN] >= average - AVERAGE_GAIN_SLACK and tests[test, MERIT] > merit + ROUNDING:
            column, threshold, merit = int(tests[test, COLUMN]), tests[test, THRESHOLD], tests[test, MERIT]
    return column, threshold


@njit(cache=True, nogil=True)
def clear(tally: Floats) -> None:
    for slot in range(len(tally)):
        tally[slot] = 0.0


@njit(cache=True, nogil=True)
def add_row(tally: Floats, classes: int, code: int, amount: float) -> None:
    if classes == NUMBERS:
        tally[0] += 1.0
        tally[1] += amount
        tally[2] += amount * amount
    else:
        tally[code] += amount


@njit(cache=True, nogil=True)
def measure(tally: Floats, classes: int) -> tuple[float, float]:
    """The weight of some rows, and that weight times their entropy or standard deviation."""
    if classes == NUMBERS:
        scatter = tally[0] * tally[2] - tally[1] * tally[1]
        # The root would magnify what rounding leaves of equal values.
        return tally[0], math.sqrt(scatter) if scatter > 1e-12 * tally[0] * (tally[0] + tally[2]) else 0.0
    weight, bits = 0.0, 0.0
    for code in range(classes):
        weight += tally[code]
        bits += _bits(tally[code])
    return weight, _bits(weight) - bits


@njit(cache=True, nogil=True)
def _bits(weight: float) -> float:
    return weight * math.log2(weight) if weight > ROUNDING else 0.0
