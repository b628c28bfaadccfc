"""Random forests of scikit-learn's trees, held to a size that suits wide, sparse data.

scikit-learn's own forests empty the process's warning filters around each tree, so two of them cannot run
in threads without printing warnings and losing filters.
"""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, Regressor, require_room
from lodmine.learners.matrices import DENSE_BLOCK_CELLS, DENSE_FILL, Rows

MOST_ROWS_A_TREE = 10_000


class ForestClassifier(Classifier):
    """The mean class probabilities of `trees` trees."""

    learner = "random_forest"

    def __init__(self, *, trees: int = 100, balanced: bool = False, seed: int = 0) -> None:
        self.trees = trees
        self.balanced = balanced
        self.seed = seed

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        classes = len(self.classes_)
        require_room(classes, max(len(codes), self.trees * min(len(codes), MOST_ROWS_A_TREE) // 4), "value")
        # The squared error of class indicators is the Gini impurity, and their mean the classes' shares.
        indicators = (codes[:, None] == np.arange(classes)).astype(np.float64)
        self.trees_ = _grow(rows, indicators, weights, self.trees, self.seed)

    def _probabilities(self, rows: Rows) -> Floats:
        return _mean_prediction(self.trees_, rows)


class ForestRegressor(Regressor):
    """The mean prediction of `trees` trees."""

    learner = "random_forest"

    def __init__(self, *, trees: int = 100, seed: int = 0) -> None:
        self.trees = trees
        self.seed = seed

    def _fit(self, rows: Rows, target: Floats) -> None:
        self.trees_ = _grow(rows, target[:, None], np.ones(len(target)), self.trees, self.seed)

    def _predict(self, rows: Rows) -> Floats:
        return _mean_prediction(self.trees_, rows)[:, 0]


def _grow(rows: Rows, target: Floats, weights: Floats, count: int, seed: int) -> list[Any]:
    features = _single_precision(rows)
    cells = features.shape[0] * features.shape[1]
    is_quicker_dense = cells <= DENSE_BLOCK_CELLS and features.nnz > cells * DENSE_FILL
    features = features.toarray(order="F") if is_quicker_dense else features.tocsc()
    random, trees = np.random.RandomState(np.random.MT19937(seed)), []
    with config_context(skip_parameter_validation=True):
        for _ in range(count):
            drawn = random.randint(len(target), size=min(len(target), MOST_ROWS_A_TREE))
            tree = DecisionTreeRegressor(max_features="sqrt", random_state=random)
            times = np.bincount(drawn, minlength=len(target))
            trees.append(tree.fit(features, target, sample_weight=times * weights, check_input=False))
    return trees


def _mean_prediction(trees: list[Any], rows: Rows) -> Floats:
    features = _single_precision(rows)
    total = sum(tree.tree_.value[tree.tree_.apply(features), :, 0] for tree in trees)
    return np.divide(total, len(trees))


def _single_precision(rows: Rows) -> Rows:
    """As the trees take their input, which must have a column."""
    largest = np.finfo(np.float32).max
    values = np.clip(rows.data, -largest, largest).astype(np.float32)
    return Rows((values, rows.indices, rows.indptr), shape=(rows.shape[0], max(rows.shape[1], 1)))
