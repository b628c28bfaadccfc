"""The strategies and selections that use the hierarchy, the fan or the target; and the filters."""

import math
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import rdflib
from scipy import sparse

import lodmine
from lodmine import Choice, GraphFeatures
from lodmine.features import selection
from lodmine.features.counting import RowEntities, count_rows
from lodmine.features.weighting import Weighting
from tests.servers import StandIn

EX = "http://example.org/"
ANIMALS = f"""@prefix : <{EX}> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
:Dog rdfs:subClassOf :Mammal, :Animal . :Cat rdfs:subClassOf :Mammal . :Mammal rdfs:subClassOf :Animal .
:Bird rdfs:subClassOf :Animal . :Animal rdfs:subClassOf :Beast . :Beast rdfs:subClassOf :Animal .
:a a :Dog . :b a :Dog . :c a :Cat . :d a :Cat . :e a :Bird . :f a :Bird ; :eats :Cat .
"""
IRIS = [EX + name for name in "abcdef"]
FLIES = ["no", "no", "no", "no", "yes", "yes"]
ALL_TYPES = {"superclasses": True}


@pytest.fixture(params=["file", "endpoint"])
def animals(request):
    if request.param == "file":
        yield lodmine.load_graph(rdflib.Graph().parse(data=ANIMALS))
    else:
        with StandIn(ANIMALS) as server:
            yield lodmine.Endpoint(server.address)


def table(source, choice, strategy, iris=IRIS, y=None):
    step = GraphFeatures(source, choice, strategy)
    matrix = step.fit_transform(iris, y).toarray()
    assert np.array_equal(pickle.loads(pickle.dumps(step)).transform(iris).toarray(), matrix)
    return pd.DataFrame(
        matrix, columns=[name.removeprefix("type: ") for name in step.get_feature_names_out()]
    )


def test_hierarchy_weighs_by_the_longest_way_up_and_a_cycle_counts_once(animals):
    ratio = table(animals, Choice("types", ALL_TYPES), "hierarchy") / table(
        animals, Choice("types", ALL_TYPES), "tfidf"
    )
    assert ratio.max().dropna().to_dict() == pytest.approx({"Dog": 3, "Cat": 3, "Mammal": 2, "Bird": 2})


def test_fans_are_counted_in_the_whole_graph(animals):
    def damped(fans):
        return pytest.approx({name: 1 / math.log(math.e + fan) for name, fan in fans.items()})

    assert table(animals, "types", "fan_in").max().to_dict() == damped({"Dog": 2, "Cat": 3, "Bird": 2})
    assert table(animals, "types", "fan_out").max().to_dict() == damped({"Dog": 2, "Cat": 1, "Bird": 1})


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ({"select": "score", "keep": 2}, {"Bird", "Mammal"}),
        ({"select": "shsel"}, {"Bird", "Mammal"}),
        ({"select": "tsel"}, {"Bird", "Mammal"}),
        ({"select": "top_down"}, {"Bird", "Mammal"}),
        ({"min_frequency": 3}, {"Animal", "Beast", "Mammal"}),
        ({"include": [EX + "*a*"], "exclude": ["type: cat"]}, {"Animal", "Beast", "Mammal"}),
    ],
)
def test_selections_and_filters_keep_what_they_should(animals, options, kept):
    assert set(table(animals, Choice("types", ALL_TYPES | options), "binary", y=FLIES)) == kept


def test_shsel_drops_a_child_that_says_no_more_than_its_parent():
    # The parent, a child like it, and a better child.
    having, ancestors = (
        np.array([[40.0, 10], [40, 10], [38, 0]]),
        np.array([[0.0, 0, 0], [1, 0, 0], [1, 0, 0]]),
    )
    evidence = selection.Evidence(having, np.array([50.0, 50]), sparse.csr_array(ancestors))
    assert selection.shsel(evidence, 100).tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("choice", "strategy"), [("types", "tfrf"), (Choice("types", {"select": "score"}), "binary")]
)
def test_what_learns_from_the_target_needs_one(animals, choice, strategy):
    with pytest.raises(lodmine.InputError, match="there is none"):
        GraphFeatures(animals, choice, strategy).fit(IRIS)


@pytest.mark.parametrize("strategy", ["bm25", "tfrf"])
def test_bm25_and_tfrf_equal_their_formulas_on_real_data(data, strategy):
    rows = pd.read_csv(data / "esbm" / "table.csv")
    graph = lodmine.load_graph(data / "esbm" / "graph.nt.gz")
    counts = table(graph, "rel_out", "count", rows["iri"])
    totals, expected = counts.sum(axis=1), {}
    for name, c in counts.items():
        df, having = (c > 0).sum(), Counter(rows["class"][c > 0])
        if strategy == "bm25":
            idf = math.log(1 + (len(rows) - df + 0.5) / (df + 0.5))
            expected[name] = idf * c * 2.2 / (c + 1.2 * (0.25 + 0.75 * totals / totals.mean()))
        else:
            expected[name] = c / totals * max(math.log2(2 + a / max(1, df - a)) for a in having.values())
    pd.testing.assert_frame_equal(
        table(graph, "rel_out", strategy, rows["iri"], rows["class"]), pd.DataFrame(expected)
    )


def test_dropping_rare_features_early_changes_no_weight(data):
    graph, iris = (
        lodmine.load_graph(data / "esbm" / "graph.nt.gz"),
        pd.read_csv(data / "esbm" / "table.csv")["iri"],
    )
    linked, train = RowEntities.find(graph, [[iri] for iri in iris]), np.arange(0, len(iris), 2)
    whole, early = (count_rows(graph, linked, Choice("values"), min_frequency=least) for least in (1, 3))
    assert len(early[0].keys) < len(whole[0].keys) / 5
    late, soon = (
        Weighting([block.take(train) for block in blocks], "tfidf", min_frequency=3).transform(blocks)
        for blocks in (whole, early)
    )
    assert np.allclose(late.toarray(), soon.toarray())


def test_a_pattern_that_fits_nothing_is_refused(animals):
    with pytest.raises(lodmine.InputError, match='exclude pattern "zoo:Cat"'):
        GraphFeatures(animals, Choice("types", {"exclude": ["zoo:Cat"]})).fit(IRIS)
