"""C4.5's error-based pruning with subtree raising (Quinlan 1993, chapter 4)."""

import math
from statistics import NormalDist

import numpy as np
from numba import njit

from lodmine.arrays import Bools, Floats, Ints
from lodmine.learners.growing import Tree, leaf_of, part_members, value_at
from lodmine.learners.matrices import Parts, Rows, parts
from lodmine.learners.splitting import LEAF, ROUNDING, Target, clear

SIMPLER_WINS_WITHIN = 0.1
"""A smaller tree is taken even if it is expected to make this many more errors."""


def prune(tree: Tree, rows: Rows, target: Target, confidence: float) -> Floats:
    """Prune in place, and return the weight of each class at each node that can still be reached."""
    size, count = len(tree.feature), rows.shape[0]
    tallies, errors = np.zeros((size, target.classes)), np.zeros(size)
    limit = confidence, NormalDist().inv_cdf(1 - confidence)
    # First drop the subtrees that do not even lower the training error, then those unlikely to on new rows.
    for is_pessimistic in (False, True):
        spans, stack = np.zeros((size, 2), np.int64), np.zeros(size + 1, np.int64)
        members, is_above = np.arange(count, dtype=np.int64), np.zeros(count, np.bool_)
        spans[0, 1] = count
        scratch = spans, stack, members, is_above, np.empty(count, np.int64)
        _prune(tree, parts(rows), target, limit, is_pessimistic, tallies, errors, *scratch)
    return tallies


@njit(cache=True, nogil=True, error_model="numpy")
def _prune(
    tree: Tree,
    rows: Parts,
    target: Target,
    limit: tuple[float, float],
    is_pessimistic: bool,
    tallies: Floats,
    errors: Floats,
    spans: Ints,
    stack: Ints,
    members: Ints,
    is_above: Bools,
    reached: Ints,
) -> None:
    """Trees on sparse data are too deep for recursion: a node is stacked to enter it, and ~node to leave."""
    feature, threshold, below = tree
    _, codes, weights = target
    height = 1
    while height:
        height -= 1
        node = stack[height]
        if node >= 0:
            start, stop = spans[node, 0], spans[node, 1]
            clear(tallies[node])
            for at in range(start, stop):
                tallies[node, codes[members[at]]] += weights[members[at]]
            errors[node] = _leaf_errors(tallies[node], limit, is_pessimistic)
            if feature[node] != LEAF:
                for at in range(start, stop):
                    is_above[members[at]] = value_at(rows, members[at], feature[node]) > threshold[node]
                middle, child = part_members(members, start, stop, is_above), below[node]
                spans[child, 0], spans[child, 1] = start, middle
                spans[child + 1, 0], spans[child + 1, 1] = middle, stop
                stack[height], stack[height + 1], stack[height + 2] = ~node, child, child + 1
                height += 3
            continue

        node = ~node
        large, small = below[node], below[node] + 1
        as_leaf, as_tree = errors[node], errors[large] + errors[small]
        if not is_pessimistic:
            errors[node] = as_tree
            if as_leaf <= as_tree + 1e-3:
                feature[node] = LEAF
            continue
        if _weight(tallies[small]) > _weight(tallies[large]) + ROUNDING:
            large, small = small, large
        # Try the larger branch in the node's place: lend it the other rows, then take them back.
        as_branch = errors[large]
        for at in range(spans[small, 0], spans[small, 1]):
            row = members[at]
            leaf = reached[at] = leaf_of(tree, rows, row, large)
            as_branch -= _leaf_errors(tallies[leaf], limit, is_pessimistic)
            tallies[leaf, codes[row]] += weights[row]
            as_branch += _leaf_errors(tallies[leaf], limit, is_pessimistic)
        for at in range(spans[small, 0], spans[small, 1]):
            tallies[reached[at], codes[members[at]]] -= weights[members[at]]
        if as_leaf <= min(as_tree, as_branch) + SIMPLER_WINS_WITHIN:
            feature[node] = LEAF
        elif as_branch <= as_tree + SIMPLER_WINS_WITHIN:
            feature[node], threshold[node], below[node] = feature[large], threshold[large], below[large]
            stack[height] = node
            height += 1
        else:
            errors[node] = as_tree


@njit(cache=True, nogil=True)
def _weight(tally: Floats) -> float:
    weight = 0.0
    for code in range(len(tally)):
        weight += tally[code]
    return weight


@njit(cache=True, nogil=True, error_model="numpy")
def _leaf_errors(tally: Floats, limit: tuple[float, float], is_pessimistic: bool) -> float:
    """A leaf's training errors, or their upper limit at a (confidence, its normal deviate)."""
    weight, right = _weight(tally), 0.0
    for code in range(len(tally)):
        right = max(right, tally[code])
    wrong = weight - right
    if not is_pessimistic or weight <= ROUNDING:
        return wrong
    confidence, z = limit
    # Wilson's limit with a continuity correction. It fails below one error, where the exact limit for
    # none is known and fractions of an error lie in between.
    rate = min((max(wrong, 1.0) + 0.5) / weight, 1.0)
    root = math.sqrt(weight * rate * (1 - rate) + z * z / 4)
    upper = weight * (weight * rate + z * z / 2 + z * root) / (weight + z * z)
    if wrong >= 1:
        return upper
    flawless = weight * (1 - confidence ** (1 / weight))
    return flawless + wrong * (upper - flawless)
