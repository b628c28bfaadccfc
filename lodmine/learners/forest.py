"""scikit-learn's random forests, held to a size that suits wide, sparse data."""

from typing import Any

from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from lodmine.arrays import Floats, Ints
from lodmine.learners.base import Classifier, Regressor, require_room
from lodmine.learners.matrices import Rows

MOST_ROWS_A_TREE = 10_000


class ForestClassifier(Classifier):
    """The mean class probabilities of `trees` trees. `forest_` is scikit-learn's model."""

    learner = "random_forest"

    def __init__(self, *, trees: int = 100, balanced: bool = False, seed: int = 0) -> None:
        self.trees = trees
        self.balanced = balanced
        self.seed = seed

    def _fit(self, rows: Rows, codes: Ints, weights: Floats) -> None:
        require_room(len(self.classes_), self.trees * min(len(codes), MOST_ROWS_A_TREE) // 4, "node")
        self.forest_ = RandomForestClassifier(**_settings(rows, self.trees, self.seed))
        self.forest_.fit(_for_trees(rows), codes, sample_weight=weights if self.balanced else None)

    def _probabilities(self, rows: Rows) -> Floats:
        return self.forest_.predict_proba(_for_trees(rows))


class ForestRegressor(Regressor):
    """The mean prediction of `trees` trees. `forest_` is scikit-learn's model."""

    learner = "random_forest"

    def __init__(self, *, trees: int = 100, seed: int = 0) -> None:
        self.trees = trees
        self.seed = seed

    def _fit(self, rows: Rows, target: Floats) -> None:
        self.forest_ = RandomForestRegressor(**_settings(rows, self.trees, self.seed))
        self.forest_.fit(_for_trees(rows), target)

    def _predict(self, rows: Rows) -> Floats:
        return self.forest_.predict(_for_trees(rows))


def _settings(rows: Rows, trees: int, seed: int) -> dict[str, Any]:
    sample = MOST_ROWS_A_TREE if rows.shape[0] > MOST_ROWS_A_TREE else None
    return {"n_estimators": trees, "max_features": "sqrt", "max_samples": sample, "random_state": seed}


def _for_trees(rows: Rows) -> Rows:
    """scikit-learn insists on a column."""
    return rows if rows.shape[1] else Rows((rows.shape[0], 1))
