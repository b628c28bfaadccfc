"""Growing a binary tree on sparse rows, for C4.5 and M5 alike, and sending rows down it.

The stored values are sorted once, by column and value. Each node owns a stretch of them, which a split
parts in two without disturbing the order.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from lodmine.arrays import Bools, Floats, Ints
from lodmine.learners.matrices import Parts, Rows, parts
from lodmine.learners.splitting import (
    LEAF,
    NUMBERS,
    ROUNDING,
    Entries,
    Target,
    add_row,
    best_test,
    clear,
    measure,
)

SETTLED_DEVIATION = 0.05
"""M5 splits no node whose deviation is below this share of the root's."""


class Tree(NamedTuple):
    """Arrays with one item for each node. The root is node 0, and children come after their parent."""

    feature: Ints
    """The column that the node tests, or `LEAF`."""
    threshold: Floats
    below: Ints
    """The child for values up to the threshold. The child for higher values is the next node."""

    def leaves(self, rows: Rows) -> Ints:
        """The leaf that each row reaches."""
        reached = np.empty(rows.shape[0], np.int64)
        _find_leaves(self, parts(rows), reached)
        return reached


def grow(entries: Entries, members: Ints, target: Target, min_leaf: int) -> tuple[Tree, Ints, Ints]:
    """The unpruned tree for some rows, those rows in a new order, and each node's (start, stop) in it."""
    room = 2 * len(members)
    tree = Tree(np.full(room, LEAF), np.zeros(room), np.zeros(room, np.int64))
    members = members.astype(np.int64)
    spans = np.zeros((room, 4), np.int64)
    spans[0] = 0, len(members), 0, len(entries.rows)
    own = Entries._make(array.copy() for array in entries)
    spare = Entries._make(np.empty_like(array) for array in entries)
    tallies = np.zeros((3, target.classes or 3))
    tests = np.empty((np.count_nonzero(np.diff(entries.columns)) + 1, 4))
    is_above = np.zeros(len(target.amounts), np.bool_)
    size = _grow(tree, spans, members, own, spare, target, float(min_leaf), tallies, tests, is_above)
    return Tree._make(array[:size] for array in tree), members, spans[:size, :2]


@njit(cache=True, nogil=True)
def value_at(rows: Parts, row: int, column: int) -> float:
    starts, columns, values = rows
    low, high = starts[row], starts[row + 1]
    while low < high:
        middle = (low + high) // 2
        if columns[middle] == column:
            return values[middle]
        if columns[middle] < column:
            low = middle + 1
        else:
            high = middle
    return 0.0


@njit(cache=True, nogil=True)
def leaf_of(tree: Tree, rows: Parts, row: int, node: int) -> int:
    """The leaf that a row reaches from some node."""
    while tree.feature[node] != LEAF:
        node = tree.below[node] + (value_at(rows, row, tree.feature[node]) > tree.threshold[node])
    return node


@njit(cache=True, nogil=True)
def part_members(members: Ints, start: int, stop: int, is_above: Bools) -> int:
    """Move the marked rows to the end of a stretch, and return where they begin."""
    middle = start
    for at in range(start, stop):
        if not is_above[members[at]]:
            members[middle], members[at] = members[at], members[middle]
            middle += 1
    return middle


@njit(cache=True, nogil=True)
def _find_leaves(tree: Tree, rows: Parts, reached: Ints) -> None:
    for row in range(len(reached)):
        reached[row] = leaf_of(tree, rows, row, 0)


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    tree: Tree,
    spans: Ints,
    members: Ints,
    entries: Entries,
    spare: Entries,
    target: Target,
    min_leaf: float,
    tallies: Floats,
    tests: Floats,
    is_above: Bools,
) -> int:
    whole = tallies[0]
    node, size, settled = -1, 1, 0.0
    while node + 1 < size:
        node += 1
        start, stop, first, last = spans[node, 0], spans[node, 1], spans[node, 2], spans[node, 3]
        clear(whole)
        for at in range(start, stop):
            add_row(whole, target.classes, target.codes[members[at]], target.amounts[members[at]])
        weight, impurity = measure(whole, target.classes)
        if node == 0 and target.classes == NUMBERS:
            settled = SETTLED_DEVIATION * impurity / weight
        if weight < 2 * min_leaf - ROUNDING or impurity / weight <= settled + ROUNDING:
            continue
        column, threshold = best_test(entries, first, last, stop - start, target, min_leaf, tallies, tests)
        if column == LEAF:
            continue
        for at in range(start, stop):
            is_above[members[at]] = threshold < 0
        for at in range(first, last):
            if entries.columns[at] == column:
                is_above[entries.rows[at]] = entries.values[at] > threshold
        middle = part_members(members, start, stop, is_above)
        centre = _part_entries(entries, spare, first, last, is_above)
        tree.feature[node], tree.threshold[node], tree.below[node] = column, threshold, size
        spans[size, 0], spans[size, 1], spans[size, 2], spans[size, 3] = start, middle, first, centre
        size += 1
        spans[size, 0], spans[size, 1], spans[size, 2], spans[size, 3] = middle, stop, centre, last
        size += 1
    return size


@njit(cache=True, nogil=True)
def _part_entries(entries: Entries, spare: Entries, first: int, last: int, is_above: Bools) -> int:
    """Move the marked rows' entries to the end of a stretch, in order, and return where they begin."""
    rows, columns, values = entries
    spare_rows, spare_columns, spare_values = spare
    centre, moved = first, 0
    for at in range(first, last):
        if is_above[rows[at]]:
            spare_rows[moved], spare_columns[moved], spare_values[moved] = rows[at], columns[at], values[at]
            moved += 1
        else:
            rows[centre], columns[centre], values[centre] = rows[at], columns[at], values[at]
            centre += 1
    for at in range(moved):
        to = centre + at
        rows[to], columns[to], values[to] = spare_rows[at], spare_columns[at], spare_values[at]
    return centre
