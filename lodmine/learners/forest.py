"""Random forests of scikit-learn's trees, held to a size that suits wide, sparse data.

scikit-learn's own forests empty the process's warning filters around each tree, so two of them cannot run
in threads without printing warnings and losing filters.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.tree import DecisionTreeRegressor

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, Regressor, require_room
from lodmine.learners.matrices import DENSE_BLOCK_CELLS, DENSE_FILL, Rows

MOST_ROWS_A_TREE = 10_000


class _Tree(NamedTuple):
    nodes: Any
    columns: Ints | None
    """Those that it was grown on, unless all."""

    def predict(self, features: Rows) -> Floats:
        seen = features if self.columns is None else features[:, self.columns]
        return self.nodes.value[self.nodes.apply(seen), :, 0]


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


def _grow(rows: Rows, target: Floats, weights: Floats, count: int, seed: int) -> list[_Tree]:
    features = _single_precision(rows)
    is_sampled = len(target) > MOST_ROWS_A_TREE
    whole = features if is_sampled else _quickest_form(features)
    random, trees = np.random.RandomState(np.random.MT19937(seed)), []
    with config_context(skip_parameter_validation=True):
        for _ in range(count):
            drawn = random.randint(len(target), size=min(len(target), MOST_ROWS_A_TREE))
            times = np.bincount(drawn, minlength=len(target))
            taken: Ints | slice = slice(None)
            columns, seen = None, whole
            if is_sampled:  # each node pays for every column, and a sample leaves most of them empty
                taken = np.flatnonzero(times)
                sample = features[taken]
                columns = np.union1d(sample.indices, np.zeros(1, np.int32))
                seen = _quickest_form(sample[:, columns])
            tried = int(features.shape[1] ** 0.5) * seen.shape[1] // features.shape[1]
            tree = DecisionTreeRegressor(max_features=max(tried, 1), random_state=random)
            tree.fit(seen, target[taken], sample_weight=(times * weights)[taken], check_input=False)
            trees.append(_Tree(tree.tree_, columns))
    return trees


def _quickest_form(features: Rows) -> Any:
    cells = features.shape[0] * features.shape[1]
    is_quicker_dense = cells <= DENSE_BLOCK_CELLS and features.nnz > cells * DENSE_FILL
    return features.toarray(order="F") if is_quicker_dense else features.tocsc()


def _mean_prediction(trees: list[_Tree], rows: Rows) -> Floats:
    features = _single_precision(rows)
    return np.divide(sum(tree.predict(features) for tree in trees), len(trees))


def _single_precision(rows: Rows) -> Rows:
    """As the trees take their input, which must have a column."""
    largest = np.finfo(np.float32).max
    values = np.clip(rows.data, -largest, largest).astype(np.float32)
    return Rows((values, rows.indices, rows.indptr), shape=(rows.shape[0], max(rows.shape[1], 1)))
