import numpy as np
import pytest
from scipy import sparse

from lodmine.learners import ForestClassifier, ForestRegressor, forest


@pytest.mark.parametrize("learner", [ForestClassifier, ForestRegressor])
def test_trees_on_samples_find_the_telling_column_among_empty_ones(learner, monkeypatch):
    monkeypatch.setattr(forest, "MOST_ROWS_A_TREE", 100)
    target = np.arange(1_000) % 2
    features = sparse.hstack([sparse.eye_array(1_000), sparse.csr_array(target[:, None])], format="csr")
    fitted = learner(trees=30).fit(features[:900], target[:900])
    assert np.array_equal(fitted.predict(features[900:]).round(), target[900:])
    assert all(len(tree.columns) <= 102 for tree in fitted.trees_)


def test_a_sample_without_any_feature_gives_the_mean(monkeypatch):
    monkeypatch.setattr(forest, "MOST_ROWS_A_TREE", 10)
    nothing = sparse.csr_array((50, 3))
    assert ForestRegressor(trees=3).fit(nothing, np.full(50, 7.0)).predict(nothing[:2]).tolist() == [7, 7]
