"""What every entry of the table of feature sets must do."""

import random

import numpy as np
import pytest

import lodmine
from lodmine.features.counting import RowEntities, count_rows
from lodmine.features.registry import FEATURE_SETS, STRATEGIES

IRIS = [f"http://example.org/e{at}" for at in range(12)]
HEAD = "@prefix : <http://example.org/> . @prefix dct: <http://purl.org/dc/terms/> .\n"

pytestmark = pytest.mark.parametrize("name", FEATURE_SETS.names)


@pytest.fixture(scope="module")
def graphs(tmp_path_factory):
    """One graph, and the same with its triples shuffled and some stated twice."""
    pick, lines = random.Random(0), []
    for at in range(12):
        lines += [f":e{at} a :T{pick.randrange(3)} .", f":e{at} dct:subject :C{pick.randrange(4)} ."]
        lines += [f":e{at} :p{pick.randrange(3)} :e{pick.randrange(12)} ." for _ in range(3)]
        lines += [f":e{at} :size {pick.randrange(9)} .", f':e{at} :note "word{at % 3} and more" .']
    folder = tmp_path_factory.mktemp("graphs")
    (folder / "a.ttl").write_text(HEAD + "\n".join(lines))
    (folder / "b.ttl").write_text(HEAD + "\n".join(pick.sample(lines + lines[::3], len(lines + lines[::3]))))
    return lodmine.load_graph(folder / "a.ttl"), lodmine.load_graph(folder / "b.ttl")


def count(graph, rows, name):
    return count_rows(graph, RowEntities.find(graph, rows), lodmine.Choice(name))


def test_blocks_are_well_formed_and_every_column_has_a_name(graphs, name):
    for block in count(graphs[0], [[iri] for iri in IRIS], name):
        width = len(block.keys)
        assert block.matrix.shape == (len(IRIS), width)
        assert len(set(block.keys)) == width > 0
        assert block.kind == "values" or (block.matrix.data > 0).all()
        assert len([feature for feature in block.describe(np.arange(width)) if feature.name]) == width


def test_its_strategies_exist_and_give_finite_numbers(graphs, name):
    assert FEATURE_SETS[name].strategies
    for strategy in FEATURE_SETS[name].strategies:
        matrix = lodmine.GraphFeatures(graphs[0], name, STRATEGIES[strategy].name).fit_transform(IRIS)
        assert matrix.nnz
        assert np.isfinite(matrix.data).all()


def test_neither_the_order_of_triples_nor_their_repetition_matters(graphs, name):
    steps = [lodmine.GraphFeatures(graph, name) for graph in graphs]
    np.testing.assert_array_equal(*(step.fit_transform(IRIS).toarray() for step in steps))
    np.testing.assert_array_equal(*(step.get_feature_names_out() for step in steps))
    assert len(set(steps[0].get_feature_names_out())) == steps[0].transform(IRIS).shape[1]


def test_a_row_gets_the_same_features_alone_as_among_others(graphs, name):
    step = lodmine.GraphFeatures(graphs[0], name)
    together = step.fit_transform(IRIS).toarray()
    np.testing.assert_allclose(np.vstack([step.transform([iri]).toarray() for iri in IRIS]), together)


def test_rows_that_the_graph_does_not_know_are_zeros(graphs, name):
    step = lodmine.GraphFeatures(graphs[0], name).fit(IRIS)
    unknown = step.transform(["http://example.org/nobody", None, ""])
    assert unknown.shape == (3, len(step.get_feature_names_out()))
    assert not unknown.nnz


def test_a_row_with_two_entities_has_the_sum_of_their_counts_or_the_mean_of_their_values(graphs, name):
    for block in count(graphs[0], [IRIS[:1], IRIS[1:2], IRIS[:2]], name):
        first, second, both = block.matrix.toarray()
        np.testing.assert_allclose(both, (first + second) / (2 if block.kind == "values" else 1))
