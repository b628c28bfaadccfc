"""The strategies against their formulas, stated over plain dictionaries."""

import gzip
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest
import rdflib
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

import lodmine
from lodmine.features.block import Block
from lodmine.features.counting import RowEntities, count_rows
from lodmine.features.registry import STRATEGIES
from lodmine.features.weighting import Weighting

FORMULAS = {
    "binary": lambda count, total, rows, having: 1,
    "count": lambda count, total, rows, having: count,
    "relative": lambda count, total, rows, having: count / total,
    "tfidf": lambda count, total, rows, having: count / total * math.log(rows / having),
}


def weighted(training, rows, strategy):
    having = Counter(feature for row in training for feature in row)
    return [
        {
            feature: FORMULAS[strategy](count, sum(row.values()), len(training), having[feature])
            for feature, count in row.items()
            if feature in having
        }
        for row in rows
    ]


def dense(rows, features):
    return np.array([[row.get(feature, 0) for feature in features] for row in rows], float)


def block(matrix, kind="counts"):
    return Block(sparse.csr_array(matrix), np.arange(matrix.shape[1], dtype=np.uint64), list, kind)


def test_every_strategy_has_its_formula_here():
    in_test_semantics = {"bm25", "hierarchy", "fan_in", "fan_out", "tfrf"}
    assert {*FORMULAS, *in_test_semantics, "none"} == set(STRATEGIES.names)


PLAIN_SETS = {
    "types": lambda graph, entity: [(o,) for o in graph.objects(entity, rdflib.RDF.type)],
    "categories": lambda graph, entity: [(o,) for o in graph.objects(entity, rdflib.DCTERMS.subject)],
    "values": lambda graph, entity: [
        (p, o) for p, o in graph.predicate_objects(entity) if isinstance(o, rdflib.URIRef)
    ],
    "rel_out": lambda graph, entity: [(p,) for p, _ in graph.predicate_objects(entity)],
    "rel_in": lambda graph, entity: [(p,) for _, p in graph.subject_predicates(entity)],
}


@pytest.fixture(scope="module")
def esbm(data):
    """The graph as lodmine reads it, and each row's counts as rdflib gives them."""
    path, iris = data / "esbm/graph.nt.gz", pd.read_csv(data / "esbm/table.csv")["iri"].tolist()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rdflib, "NORMALIZE_LITERALS", False)  # "1.0" and "1.00" are two triples
        plain = rdflib.Graph().parse(data=gzip.decompress(path.read_bytes()), format="nt")
    counts = {
        name: [
            Counter(tuple(dict.fromkeys(map(str, f))) for f in of(plain, rdflib.URIRef(iri))) for iri in iris
        ]
        for name, of in PLAIN_SETS.items()
    }
    return lodmine.load_graph(path), iris, counts


@pytest.mark.parametrize("strategy", FORMULAS)
@pytest.mark.parametrize("name", [*PLAIN_SETS, "rel_in_out"])
def test_strategies_equal_their_formulas_on_real_descriptions(esbm, name, strategy):
    graph, iris, counts = esbm
    blocks = count_rows(graph, RowEntities.find(graph, [[iri] for iri in iris]), lodmine.Choice(name))
    training, expected = np.arange(0, len(iris), 2), []
    for part, counted in zip(["rel_in", "rel_out"] if name == "rel_in_out" else [name], blocks, strict=True):
        seen = [counts[part][row] for row in training]
        features = [
            tuple(each.iris) for each in Weighting([counted.take(training)], strategy).describe([counted])
        ]
        assert sorted(features) == sorted({feature for row in seen for feature in row})
        expected.append(dense(weighted(seen, counts[part], strategy), features))
    found = Weighting([each.take(training) for each in blocks], strategy).transform(blocks)
    assert found.nnz
    np.testing.assert_allclose(found.toarray(), np.hstack(expected))


@given(arrays(int, (8, 5), elements=st.integers(0, 4)), st.integers(1, 8), st.sampled_from(list(FORMULAS)))
def test_strategies_equal_their_formulas_on_any_counts(counts, trained, strategy):
    rows = [{at: count for at, count in enumerate(row) if count} for row in counts.tolist()]
    known = sorted({feature for row in rows[:trained] for feature in row})
    found = Weighting([block(counts[:trained] * 1.0)], strategy).transform([block(counts * 1.0)])
    np.testing.assert_allclose(found.toarray(), dense(weighted(rows[:trained], rows, strategy), known))


@pytest.mark.parametrize(
    ("strategy", "artist", "genre"),
    [("binary", 1, 1), ("count", 1, 3), ("relative", 0.25, 0.3), ("tfidf", 0.402, 0.208)],
)
def test_the_worked_example(strategy, artist, genre):
    """An artist has 4 types and 10 triples, 3 of them genres. Of 100 rows, 20 are artists and 50 have a genre."""
    lines = ["@prefix : <http://example.org/> .", ":e0 a :A, :B, :C ; :genre :g2, :g3 ; :born 1, 2, 3 ."]
    lines += [f":e{at} a :{'MusicalArtist' if at < 20 else 'Other'} ." for at in range(100)]
    lines += [f":e{at} :genre :g1 ." for at in range(50)]
    graph = lodmine.load_graph(rdflib.Graph().parse(data="\n".join(lines)))

    def first_row(name):
        step = lodmine.GraphFeatures(graph, name, strategy)
        row = step.fit_transform([f"http://example.org/e{at}" for at in range(100)]).toarray()[0]
        return dict(zip(step.get_feature_names_out(), row, strict=True))

    assert first_row("types")["type: MusicalArtist"] == pytest.approx(artist, abs=5e-4)
    assert first_row("rel_out")["out: genre"] == pytest.approx(genre, abs=5e-4)


def test_a_dropped_feature_still_dilutes_the_others():
    counts = block(np.array([[1.0, 3], [1, 0]]))
    assert Weighting([counts], "relative", min_frequency=2).transform([counts]).toarray().tolist() == [
        [0.25],
        [1],
    ]


def test_values_are_standardised_by_training_rows_and_missing_is_the_mean():
    stated = sparse.csr_array(([0.0, 10, 20], [0, 0, 0], [0, 1, 2, 2, 3]), (4, 1))
    values = block(stated, "values")
    weighting = Weighting([values.take(np.arange(3))], "tfidf")
    assert weighting.transform([values]).toarray().ravel().tolist() == [-1, 1, 0, 3]
