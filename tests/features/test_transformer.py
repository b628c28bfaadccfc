import pickle

import numpy as np
import pandas as pd
import pytest
import rdflib
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import lodmine
from lodmine import WL, GraphFeatures, InputError, Paths

IRIS = pd.Series([f"http://example.org/e{at}" for at in range(24)], name="iri")
CLASSES = np.arange(24) % 2


@pytest.fixture(scope="module")
def graph():
    """The class shows only two steps away, in the colour of what an entity owns."""
    lines = [
        f':e{at} a :Thing ; :owns :o{at} ; :knows :e{(at + 2) % 24} . :o{at} :colour :c{at % 2} ; :says "hi" .'
        for at in range(24)
    ]
    return lodmine.load_graph(
        rdflib.Graph().parse(data="@prefix : <http://example.org/> ." + "\n".join(lines))
    )


def test_it_works_in_a_pipeline(graph):
    model = make_pipeline(GraphFeatures(graph, WL(depth=2, iterations=2), "count"), LogisticRegression())
    assert cross_val_score(model, IRIS, CLASSES, cv=3).min() == 1


def test_a_grid_search_finds_the_set_that_knows_the_answer(graph):
    model = make_pipeline(GraphFeatures(graph), LogisticRegression())
    grid = {
        "graphfeatures__features": ["rel_out", WL(depth=2)],
        "graphfeatures__strategy": ["binary", "tfidf"],
    }
    search = GridSearchCV(model, grid, cv=3, error_score="raise").fit(IRIS, CLASSES)
    assert search.best_params_["graphfeatures__features"] == WL(depth=2)
    assert search.best_score_ == 1


@pytest.mark.parametrize("column", ["iri", ["iri"]])
def test_it_works_in_a_column_transformer(graph, column):
    steps = [("graph", GraphFeatures(graph, "rel_out", "count"), column), ("own", "passthrough", ["age"])]
    both = ColumnTransformer(steps, sparse_threshold=0)
    matrix = both.fit_transform(pd.DataFrame({"iri": IRIS, "age": range(24)}))
    assert dict(zip(both.get_feature_names_out(), matrix[5], strict=True)) == {
        "graph__out: knows": 1,
        "graph__out: owns": 1,
        "graph__out: type": 1,
        "own__age": 5,
    }


def test_a_clone_shares_the_graph_and_is_not_fitted(graph):
    copy = clone(GraphFeatures(graph, Paths(depth=1), "binary").fit(IRIS))
    assert copy.graph is graph
    assert (copy.features, copy.strategy) == (Paths(depth=1), "binary")
    with pytest.raises(NotFittedError):
        copy.transform(IRIS)


@pytest.mark.parametrize("features", ["types+rel_in", WL(), WL(direction="down"), Paths()], ids=str)
def test_a_pickled_step_gives_the_training_features_again(graph, features):
    step = GraphFeatures(graph, features, "tfidf")
    fitted = step.fit_transform(IRIS[:16]).toarray()
    again = pickle.loads(pickle.dumps(step))
    np.testing.assert_array_equal(again.transform(IRIS[:16]).toarray(), fitted)
    assert list(again.get_feature_names_out()) == list(step.get_feature_names_out())


def test_going_down_new_rows_are_counted_with_the_training_entities(graph):
    step = GraphFeatures(graph, WL(direction="down"), "count")
    fitted = step.fit_transform(IRIS[:16]).toarray()
    np.testing.assert_array_equal(step.transform(IRIS[3:5]).toarray(), fitted[3:5])
    # A new row's acquaintance is a training entity, and so must carry the root label.
    among_training = step.transform(IRIS[[*range(16), 22]]).toarray()[-1:]
    np.testing.assert_array_equal(step.transform(IRIS[22:23]).toarray(), among_training)


def test_cells_may_hold_prefixed_names_several_iris_or_nothing(graph):
    cells = [":e0", f"<{IRIS[0]}> {IRIS[1]}", np.nan]
    assert GraphFeatures(graph, "types", "count").fit_transform(cells).toarray().tolist() == [[1], [2], [0]]


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({}, ["Paris", "Rome"], "lodmine.link"),
        ({}, pd.DataFrame({"a": IRIS, "b": IRIS}), "one column"),
        ({}, IRIS[0], "one column"),
        ({"features": "typse"}, IRIS, 'Did you mean "types"'),
        ({"strategy": "tf-idf"}, IRIS, 'Did you mean "tfidf"'),
        ({"features": "literals", "strategy": "tf-idf"}, IRIS, 'Did you mean "tfidf"'),
    ],
)
def test_bad_input_is_refused_with_the_way_out(graph, options, rows, message):
    with pytest.raises(InputError, match=message):
        GraphFeatures(graph, **options).fit(rows)
