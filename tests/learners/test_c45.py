"""C4.5 against a plain, recursive statement of the algorithm."""

import math
from itertools import pairwise
from statistics import NormalDist

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from lodmine.learners import C45, Condition, Node


def entropy(values):
    shares = np.unique(values, return_counts=True)[1] / len(values)
    return -sum(shares * np.log2(shares))


def plain_grow(X, y, everything, classes):
    """None for a leaf, else (feature, threshold, lower subtree, higher subtree)."""
    least, tests = max(2, min(25, 0.1 * len(y) / classes)), []
    for feature, column in enumerate(X.T):
        middles = [(low + high) / 2 for low, high in pairwise(np.unique(column))]
        cuts = [cut for cut in middles if least <= sum(column <= cut) <= len(y) - least]
        gains = [
            entropy(y) - sum(side.mean() * entropy(y[side]) for side in (column <= cut, column > cut))
            for cut in cuts
        ]
        if cuts:
            best = np.argmax(np.round(gains, 10))
            gain = gains[best] - math.log2(len(cuts)) / len(y)
            if gain > 1e-9:
                tests.append((gain, gain / entropy(column <= cuts[best]), feature, cuts[best]))
    if not tests:
        return None
    good = [test for test in tests if test[0] >= np.mean([test[0] for test in tests]) - 1e-3]
    _, _, feature, cut = max(good, key=lambda test: round(test[1], 10))
    low = X[:, feature] <= cut
    branches = [plain_grow(X[side], y[side], everything, classes) for side in (low, ~low)]
    tree = feature, max(value for value in everything[:, feature] if value <= cut), *branches
    return tree if total(tree, X, y, wrong) < wrong(y) else None


def wrong(y):
    return len(y) - np.bincount(y).max()


def pessimistic(y):
    count, z = len(y), NormalDist().inv_cdf(0.75)
    if not wrong(y):
        return count * (1 - 0.25 ** (1 / count))
    rate = (wrong(y) + 0.5) / count
    margin = z * math.sqrt(rate * (1 - rate) / count + z**2 / (4 * count**2))
    return count * (rate + z**2 / (2 * count) + margin) / (1 + z**2 / count)


def total(tree, X, y, errors):
    if tree is None:
        return errors(y)
    low = X[:, tree[0]] <= tree[1]
    return total(tree[2], X[low], y[low], errors) + total(tree[3], X[~low], y[~low], errors)


def plain_prune(tree, X, y, raising=True):
    if tree is None:
        return None
    low = X[:, tree[0]] <= tree[1]
    tree = (
        *tree[:2],
        plain_prune(tree[2], X[low], y[low], raising),
        plain_prune(tree[3], X[~low], y[~low], raising),
    )
    larger = tree[2] if low.mean() >= 0.5 else tree[3]
    as_leaf, as_tree, as_branch = (total(choice, X, y, pessimistic) for choice in (None, tree, larger))
    if as_leaf <= min(as_tree, as_branch) + 0.1:
        return None
    return plain_prune(larger, X, y) if raising and as_branch <= as_tree + 0.1 else tree


def nested(nodes, at=0):
    children = [position for position, node in enumerate(nodes) if node.parent == at]
    if not children:
        return None
    test = nodes[children[0]].condition
    return test.feature, test.threshold, *(nested(nodes, child) for child in children)


def noisy_table(seed, count):
    random = np.random.default_rng(seed)
    X = random.integers([0, 0, 0, -3, -4, 1, -2], [2, 2, 5, 4, 0, 9, 3], (count, 7)).astype(float)
    X[:, 6] = np.where(X[:, 6] == 0, 1, X[:, 6])  # signed, but never zero
    return X, np.digitize(X @ random.normal(size=7) % 6 + random.normal(0, 0.5, count), [2, 4])


@given(st.integers(0, 10_000), st.integers(4, 130))
def test_the_tree_is_that_of_the_plain_algorithm(seed, count):
    X, y = noisy_table(seed, count)
    expected = plain_prune(plain_grow(X, y, X, len(set(y))), X, y)
    assert nested(C45().fit(X, y).nodes_) == expected


def test_subtrees_are_raised():
    changed = 0
    for seed in range(8):
        X, y = noisy_table(seed, 200)
        grown = plain_grow(X, y, X, 3)
        assert nested(C45().fit(X, y).nodes_) == plain_prune(grown, X, y)
        changed += plain_prune(grown, X, y) != plain_prune(grown, X, y, raising=False)
    assert changed


def test_leaves_hold_the_rows_that_reach_them():
    X, y = noisy_table(3, 300)
    model = C45(min_leaf=5).fit(X, y)
    reaching = []
    for node in model.nodes_:
        test = node.condition
        here = (
            reaching[node.parent] & ((X[:, test.feature] > test.threshold) == test.above) if test else y >= 0
        )
        reaching.append(here)
        assert node.class_weights == tuple(np.bincount(y[here], minlength=3))
        assert node.rows >= 5
        assert not node.is_leaf or set(model.predict(X[here])) == {node.prediction}
    assert len(reaching) > 5


def test_lower_confidence_prunes_more():
    X, y = noisy_table(1, 300)
    assert len(C45(confidence=0.001).fit(X, y).nodes_) < len(C45().fit(X, y).nodes_)


def test_it_prints_itself_and_asks_only_for_the_names_it_uses():
    X = np.array([[0, 0, 0]] * 6 + [[0, 0, 3]] * 5)
    model = C45().fit(X, [0] * 5 + [1] * 6)
    assert (
        model.describe({2: "ports"}, ["inland", "coast"]) == "ports <= 0: inland (6/1)\nports > 0: coast (5)"
    )
    assert str(model) == "feature 2 <= 0: 0 (6/1)\nfeature 2 > 0: 1 (5)"
    assert model.nodes_[2] == Node(0, Condition(2, 0, True), 1, True, 1, (0, 5))
    assert str(C45().fit(X, ["a"] * 11)) == "a (11)"
    assert str(C45()) == "C45()"


@pytest.mark.parametrize("gap", [1e-12, 1e12])
def test_the_unit_of_a_feature_does_not_matter(gap):
    X, y = noisy_table(2, 200)
    assert (C45().fit(X * gap, y).predict(X * gap) == C45().fit(X, y).predict(X)).all()


def test_a_tree_may_be_deeper_than_the_recursion_limit():
    features = np.repeat(np.arange(1100), 25)
    X = sparse.csr_array(
        (np.ones(len(features)), (np.arange(len(features)), features)), (len(features) + 3000, 1100)
    )
    model = C45().fit(X, X.sum(axis=1) > 0)
    assert max(node.depth for node in model.nodes_) == 1100
    assert len(model.describe().splitlines()) == 2200
