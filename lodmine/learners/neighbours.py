"""Exact Euclidean neighbours among sparse rows, with identical rows merged and all ties kept."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from lodmine.arrays import Bools, Floats, Ints
from lodmine.errors import InputError, plural
from lodmine.learners.matrices import Parts, Rows, as_rows, identical_rows, parts, squared_lengths

TIE = 1e-9
"""Distances that differ by less than this share count as equal, whatever their rounding."""

BLOCK_PAIRS = 200_000


@dataclass(frozen=True)
class Neighbourhoods:
    """Pairs of a query and a point near it, sorted by query and then by distance."""

    starts: Ints
    """Where each query's pairs start, and where the last ones end."""
    queries: Ints
    points: Ints
    distances: Floats

    def sums(self, values: Floats | Bools) -> Floats:
        """For each query, the sum of its pairs' values."""
        return np.add.reduceat(values, self.starts[:-1], dtype=np.float64)

    def radii(self, k: int) -> Floats:
        """Each query's distance to its k-th point, or to its last if there are fewer."""
        return self.distances[np.minimum(self.starts[:-1] + k, self.starts[1:]) - 1]

    def within(self, radii: Floats) -> Bools:
        return self.distances <= (radii * (1 + TIE))[self.queries]

    def places(self, sizes: Ints, k: int) -> Floats:
        """How many of a query's k nearest rows each pair stands for, given the rows that it holds.

        Rows tied for the last places share them equally, so that no order of rows is preferred.
        """
        running = np.concatenate(([0], np.cumsum(sizes)))
        last = np.minimum(np.searchsorted(running, running[self.starts[:-1]] + k), self.starts[1:]) - 1
        radii = self.distances[last]
        nearer = self.distances < (radii * (1 - TIE))[self.queries]
        tied = self.within(radii) & ~nearer
        share = np.minimum((k - self.sums(sizes * nearer)) / np.maximum(self.sums(sizes * tied), 1), 1)
        return sizes * (nearer + tied * share[self.queries])


class Points:
    """The distinct rows of a matrix, indexed for finding those nearest to other rows."""

    def __init__(self, rows: Rows) -> None:
        examples, self.of_row = identical_rows(rows)
        self.sizes = np.bincount(self.of_row)
        self.rows = rows[examples]
        self._columns = self.rows.tocsc()
        self._lengths = squared_lengths(self.rows)

    def __len__(self) -> int:
        return len(self.sizes)

    def near(self, queries: Rows, k: int) -> Iterator[Neighbourhoods]:
        """The k nearest points of each query and all tied with them, for one run of queries after another."""
        room = min(BLOCK_PAIRS, queries.shape[0] * len(self)) + len(self)
        matrices = parts(queries), parts(self.rows), parts(self._columns)
        k, done = int(min(k, len(self))), 0
        while done < queries.shape[0]:
            starts = np.zeros(min(queries.shape[0] - done, room) + 1, np.int64)
            points, squares = np.empty(room, np.int32), np.empty(room)
            scratch = np.empty(len(self)), np.empty(k)
            count = _search(*matrices, self._lengths, done, starts, points, squares, *scratch)
            starts = starts[: count + 1].copy()
            owners = np.repeat(np.arange(count, dtype=np.int32), np.diff(starts))
            order = np.lexsort((squares[: len(owners)], owners))
            yield Neighbourhoods(starts, owners, points[order], np.sqrt(squares[order]))
            done += count


def nearest_rows(X: Any, row: int, k: int = 5) -> tuple[Ints, Floats]:
    """The positions and distances of the k other rows nearest to one row. Ties keep the rows' order."""
    rows = as_rows(X)
    if not 0 <= row < rows.shape[0]:
        raise InputError(f"There is no row {row} among {plural(rows.shape[0], 'row')}, counted from 0.")
    if k < 1:
        raise InputError(f'"k" must be at least 1, not {k}.')
    points = Points(rows)
    found = next(points.near(rows[[row]], k + 1))
    to_points = np.full(len(points), np.inf)
    to_points[found.points] = found.distances
    distances = to_points[points.of_row]
    order = np.argsort(distances, kind="stable")
    nearest = order[order != row][:k]
    return nearest, distances[nearest]


@njit(cache=True, nogil=True)
def _search(
    queries: Parts,
    points: Parts,
    columns: Parts,
    lengths: Floats,
    first: int,
    starts: Ints,
    found: Ints,
    squares: Floats,
    rough: Floats,
    lowest: Floats,
) -> int:
    """Fill `starts`, `found` and `squares` for as many queries from `first` on as fit, and count those.

    |p|² − 2·p·q ranks the points quickly but loses digits, so it only picks the candidates, with a margin.
    """
    query_starts, query_columns, query_values = queries
    column_starts, column_points, column_values = columns
    filled = 0
    for done in range(len(starts) - 1):
        if filled + len(lengths) > len(found):
            return done
        query = first + done
        for point in range(len(lengths)):
            rough[point] = lengths[point]
        length = 0.0
        for entry in range(query_starts[query], query_starts[query + 1]):
            column, value = query_columns[entry], query_values[entry]
            length += value * value
            values = column_values[column_starts[column] : column_starts[column + 1]]
            if len(values) == len(lengths):  # a full column needs no indices, so this loop is vectorised
                for point in range(len(values)):
                    rough[point] -= 2 * value * values[point]
            else:
                holders = column_points[column_starts[column] : column_starts[column + 1]]
                for at in range(len(values)):
                    rough[np.uint32(holders[at])] -= 2 * value * values[at]
        kth = _kth_lowest(rough, lowest)
        # A point at squared distance d² has |p|² ≤ 2|q|² + 2d², which bounds its rounding error.
        limit = kth + 8 * TIE * (2 * length + abs(kth))
        for point in range(len(lengths)):
            if rough[point] <= limit:
                found[filled] = point
                squares[filled] = _squared_distance(queries, query, points, point)
                filled += 1
        starts[done + 1] = filled
    return len(starts) - 1


@njit(cache=True, nogil=True)
def _kth_lowest(values: Floats, lowest: Floats) -> float:
    """The highest of the lowest values, as many as `lowest` has room for."""
    for place in range(len(lowest)):
        lowest[place] = np.inf
    kth = np.inf
    for at in range(len(values)):
        if values[at] < kth:
            place = len(lowest) - 1
            while place > 0 and lowest[place - 1] > values[at]:
                lowest[place] = lowest[place - 1]
                place -= 1
            lowest[place] = values[at]
            kth = lowest[-1]
    return kth


@njit(cache=True, nogil=True)
def _squared_distance(these: Parts, this: int, those: Parts, that: int) -> float:
    left, left_end = these[0][this], these[0][this + 1]
    right, right_end = those[0][that], those[0][that + 1]
    total = 0.0
    while left < left_end or right < right_end:
        in_left = right == right_end or (left < left_end and these[1][left] <= those[1][right])
        in_right = left == left_end or (right < right_end and those[1][right] <= these[1][left])
        difference = (these[2][left] if in_left else 0.0) - (those[2][right] if in_right else 0.0)
        total += difference * difference
        left += in_left
        right += in_right
    return total
