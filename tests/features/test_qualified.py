"""Qualified relations count the resources of each type at a predicate's other end."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest

import lodmine
from lodmine.features.qualified import qualified_in, qualified_out
from lodmine.graph.vocabulary import iris
from tests.features.kernel_reference import graph_of, triples_of

TYPE, SUBCLASS = (f"<{iri}>" for iri in iris("rdf:type", "rdfs:subClassOf"))
FILMS = [
    ("<http://e/film>", "<http://e/starring>", "<http://e/ann>"),
    ("<http://e/film>", "<http://e/starring>", "_:someone"),
    ("<http://e/film>", "<http://e/starring>", "<http://e/untyped>"),
    ("<http://e/film>", "<http://e/starring>", '"a dog"'),
    ("<http://e/ann>", "<http://e/directed>", "<http://e/film>"),
    ("<http://e/ann>", TYPE, "<http://e/Actor>"),
    ("<http://e/ann>", TYPE, "<http://e/Person>"),
    ("_:someone", TYPE, "<http://e/Actor>"),
    ("<http://e/Actor>", SUBCLASS, "<http://e/Person>"),
]


@pytest.mark.parametrize(
    ("name", "superclasses", "expected"),
    [
        ("qualified_out", False, {"out: starring (some Actor)": 2, "out: starring (some Person)": 1}),
        ("qualified_out", True, {"out: starring (some Actor)": 2, "out: starring (some Person)": 2}),
        ("qualified_in", False, {"in: directed (some Actor)": 1, "in: directed (some Person)": 1}),
    ],
)
def test_each_resource_counts_once_for_each_of_its_types(name, superclasses, expected):
    step = lodmine.GraphFeatures(
        graph_of(FILMS), lodmine.Choice(name, {"superclasses": superclasses}), "count"
    )
    film, untyped = step.fit_transform(["http://e/film", "http://e/untyped"]).toarray()
    assert dict(zip(step.get_feature_names_out(), film, strict=True)) == expected
    assert not untyped.any()


def test_a_graph_without_types_gives_no_features():
    graph = graph_of(FILMS[:5])
    [block] = qualified_out(graph, graph.terms.find(["http://e/film"]), superclasses=True)
    assert block.matrix.shape == (1, 0)


@pytest.mark.parametrize(("counter", "near", "far"), [(qualified_out, 0, 2), (qualified_in, 2, 0)])
def test_a_real_graph_gives_the_counts_of_a_plain_join(data, counter, near, far):
    graph = lodmine.load_graph(data / "aifb/graph.n3.gz")
    entities = np.sort(graph.terms.find(list(pd.read_csv(data / "aifb/table.csv")["iri"])))
    rows = {f"<{iri}>": row for row, iri in enumerate(graph.terms.iris(entities))}
    triples, types = triples_of(graph), {}
    for subject, predicate, value in triples:
        if predicate == TYPE and value.startswith("<"):
            types.setdefault(subject, []).append(value)
    expected = Counter(
        (rows[triple[near]], triple[1][1:-1], name[1:-1])
        for triple in triples
        if triple[near] in rows
        for name in types.get(triple[far], [])
    )

    [block] = counter(graph, entities, superclasses=False)
    entries = block.matrix.tocoo()
    found = zip(entries.row, block.describe(entries.col), entries.data, strict=True)
    assert expected
    assert {(row, *feature.iris): count for row, feature, count in found} == expected
