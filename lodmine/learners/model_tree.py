"""M5's linear models at the nodes of a tree, and the pruning that they decide (Quinlan 1992)."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from lodmine.arrays import Floats, Ints
from lodmine.learners.growing import Tree
from lodmine.learners.matrices import Parts, Rows, parts
from lodmine.learners.splitting import LEAF, clear

MOST_TERMS = 100
"""A node's model chooses among this many features at most: those tested nearest beneath it."""

COLLINEAR = 1e-8
PARAMETER_COST = 2.0


class Models(NamedTuple):
    """A linear model for each node: the first `sizes[node]` features and weights, and an intercept."""

    sizes: Ints
    features: Ints
    weights: Floats
    intercepts: Floats


def fit_and_prune(tree: Tree, members: Ints, spans: Ints, rows: Rows, target: Floats) -> Models:
    """Give each node a model, and make it a leaf where that model should do as well as its subtree."""
    size = len(tree.feature)
    most = min(MOST_TERMS, size // 2)
    models = Models(
        np.zeros(size, np.int64), np.zeros((size, most), np.int64), np.zeros((size, most)), np.zeros(size)
    )
    # For each node's subtree, after pruning: its squared error and its number of parameters.
    squares, parameters = np.zeros(size), np.zeros(size)
    slots, queue = np.full(rows.shape[1], -1), np.zeros(size, np.int64)
    scatter, scratch = np.zeros((most + 1, most + 1)), np.zeros((4, most + 1))
    held = np.zeros(most + 1, np.int64)
    # A model may use the features of tests that are pruned away beneath it: that is how it replaces them.
    grown = tree._replace(feature=tree.feature.copy())
    _fit_and_prune(
        grown,
        tree,
        members,
        np.ascontiguousarray(spans),
        parts(rows),
        target,
        models,
        squares,
        parameters,
        slots,
        queue,
        scatter,
        scratch,
        held,
    )
    return models


@njit(cache=True, nogil=True, error_model="numpy")
def _fit_and_prune(
    grown: Tree,
    tree: Tree,
    members: Ints,
    spans: Ints,
    rows: Parts,
    target: Floats,
    models: Models,
    squares: Floats,
    parameters: Floats,
    slots: Ints,
    queue: Ints,
    scatter: Floats,
    scratch: Floats,
    held: Ints,
) -> None:
    means, spreads, is_kept = scratch[0], scratch[1], scratch[2]
    for node in range(len(squares) - 1, -1, -1):
        own, features = members[spans[node, 0] : spans[node, 1]], models.features[node]
        offered = _offer_tested_features(grown, node, features, slots, queue)
        _fill_scatter(rows, own, target, slots, offered, scatter, means, scratch[3], held)
        _select_terms(scatter, offered, len(own), means, spreads, is_kept)
        size, intercept = 0, means[offered]
        for slot in range(offered):
            slots[features[slot]] = -1
            if is_kept[slot]:
                features[size], models.weights[node, size] = features[slot], scatter[slot, offered]
                intercept -= scatter[slot, offered] * means[slot]
                size += 1
        models.sizes[node], models.intercepts[node] = size, intercept
        squares[node], parameters[node] = scatter[offered, offered], size + 1
        if tree.feature[node] != LEAF:
            child = tree.below[node]
            split_squares = squares[child] + squares[child + 1]
            split_parameters = parameters[child] + parameters[child + 1] + 1
            as_leaf = _expected_error(squares[node], len(own), parameters[node])
            if as_leaf <= _expected_error(split_squares, len(own), split_parameters):
                tree.feature[node] = LEAF
            else:
                squares[node], parameters[node] = split_squares, split_parameters


@njit(cache=True, nogil=True, error_model="numpy")
def _expected_error(squares: float, count: int, parameters: float) -> float:
    """The training error, raised for each parameter that was fitted to so few rows."""
    if parameters >= count:
        return np.inf
    # The floor lets the simpler of two exact fits win, whatever their rounding.
    return (
        math.sqrt(max(squares / count, 1e-12)) * (count + PARAMETER_COST * parameters) / (count - parameters)
    )


@njit(cache=True, nogil=True)
def _offer_tested_features(tree: Tree, node: int, features: Ints, slots: Ints, queue: Ints) -> int:
    """List the features tested at and beneath a node, from the top down, and note their places in `slots`."""
    queue[0] = node
    done, waiting, offered = 0, 1, 0
    while done < waiting and offered < len(features):
        node = queue[done]
        done += 1
        feature = tree.feature[node]
        if feature != LEAF:
            queue[waiting], queue[waiting + 1] = tree.below[node], tree.below[node] + 1
            waiting += 2
            if slots[feature] < 0:
                slots[feature], features[offered] = offered, feature
                offered += 1
    return offered


@njit(cache=True, nogil=True, error_model="numpy")
def _fill_scatter(
    rows: Parts,
    own: Ints,
    target: Floats,
    slots: Ints,
    offered: int,
    scatter: Floats,
    means: Floats,
    held_values: Floats,
    held_slots: Ints,
) -> None:
    """The means and centred sums of products of the offered features and, in the last slot, the target."""
    starts, columns, values = rows
    for slot in range(offered + 1):
        means[slot] = 0.0
        clear(scatter[slot, : offered + 1])
    for row in own:
        held_slots[0], held_values[0], held = offered, target[row], 1
        for entry in range(starts[row], starts[row + 1]):
            if slots[columns[entry]] >= 0:
                held_slots[held], held_values[held] = slots[columns[entry]], values[entry]
                held += 1
        for one in range(held):
            means[held_slots[one]] += held_values[one] / len(own)
            for other in range(held):
                scatter[held_slots[one], held_slots[other]] += held_values[one] * held_values[other]
    for one in range(offered + 1):
        for other in range(offered + 1):
            scatter[one, other] -= len(own) * means[one] * means[other]


@njit(cache=True, nogil=True, error_model="numpy")
def _select_terms(
    scatter: Floats, offered: int, count: int, means: Floats, spreads: Floats, is_kept: Floats
) -> None:
    """Regress on all features that add something new, then drop terms while the expected error falls.

    Afterwards the last column of `scatter` holds the kept terms' weights and, at its end, the squared error.
    """
    for slot in range(offered):
        spreads[slot] = scatter[slot, slot] + 1e-5 * count * means[slot] * means[slot]
    parameters = 1.0
    for slot in range(offered):
        is_kept[slot] = scatter[slot, slot] > COLLINEAR * spreads[slot]
        if is_kept[slot]:
            _sweep(scatter, offered, slot)
            parameters += 1
    while parameters > 1:
        weakest, loss = 0, np.inf
        for slot in range(offered):
            if is_kept[slot] and scatter[slot, offered] ** 2 / scatter[slot, slot] < loss:
                weakest, loss = slot, scatter[slot, offered] ** 2 / scatter[slot, slot]
        squares = scatter[offered, offered]
        if _expected_error(squares + loss, count, parameters - 1) > _expected_error(
            squares, count, parameters
        ):
            return
        _sweep(scatter, offered, weakest)
        is_kept[weakest] = False
        parameters -= 1


@njit(cache=True, nogil=True, error_model="numpy")
def _sweep(scatter: Floats, last: int, slot: int) -> None:
    """The sweep operator: it brings a feature into the regression, or takes it out again."""
    pivot_row, pivot = scatter[slot], scatter[slot, slot]
    pivot_row[slot] = 1.0
    for column in range(last + 1):
        pivot_row[column] /= pivot
    for other in range(last + 1):
        if other != slot:
            row, factor = scatter[other], scatter[other, slot]
            row[slot] = 0.0
            for column in range(last + 1):
                row[column] -= factor * pivot_row[column]
