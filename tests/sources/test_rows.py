"""Rows and their target, straight from a file or an endpoint."""

import pandas as pd
import pytest

import lodmine
from lodmine import InputError
from lodmine.graph.vocabulary import PREFIXES
from lodmine.sources.rows import rows_of_class, rows_of_query
from lodmine.sources.sparql.endpoint import Endpoint
from tests.servers import StandIn

EX = "http://example.org/"
DECLARED = f"PREFIX ex: <{EX}> "
TURTLE = f"""{DECLARED} PREFIX rdfs: <{PREFIXES["rdfs"]}> PREFIX xsd: <{PREFIXES["xsd"]}>
    ex:Acid rdfs:subClassOf ex:Molecule .
    ex:m2 a ex:Acid ; ex:toxic "0"^^xsd:boolean ; ex:mass 2.5 ; ex:atom ex:c, ex:h ; ex:note "tall" .
    ex:m1 a ex:Molecule ; ex:toxic true ; ex:soluble true ; ex:mass 10 ; ex:atom ex:c ; ex:note 12 .
    ex:m3 a ex:Molecule ; ex:mass 1, 2 ; ex:note "2012-05-01"^^xsd:date ; ex:service "self-service" .
    [] a ex:Molecule, ex:Unnamed .
    ex:lab ex:makes ex:m1 ; ex:city "Ulm" .
"""


@pytest.fixture
def graph(tmp_path):
    (tmp_path / "graph.ttl").write_text(TURTLE)
    return lodmine.load_graph(tmp_path / "graph.ttl")


@pytest.fixture(params=["file", "endpoint"])
def source(request, graph):
    with StandIn(TURTLE) as server:
        yield graph if request.param == "file" else Endpoint(server.address)


def test_a_class_gives_its_instances_and_only_the_targets_predicate(source):
    rows = rows_of_class(source, "Molecule", "toxic")
    assert rows.table.text.to_dict("list") == {
        "iri": [EX + "m1", EX + "m2", EX + "m3"],
        "toxic": ["true", "false", ""],
    }
    assert rows.table.frame["toxic"].dtype == "boolean"
    assert (rows.entity_column, rows.target_column, rows.target_predicates) == (
        "iri",
        "toxic",
        (EX + "toxic",),
    )
    assert "blank nodes" in rows.notes[0]
    assert rows_of_class(source, EX + "Acid").table.columns == ["iri"]


def test_several_values_leave_the_target_empty_and_mixed_ones_are_text(source):
    rows = rows_of_class(source, "Molecule", "mass")
    assert rows.table.frame["mass"].fillna(-1).tolist() == [10, 2.5, -1]
    assert "1 instance with several values" in rows.notes[-1]
    assert rows_of_class(source, "Molecule", "note").table.frame["note"].tolist() == [
        "12",
        "tall",
        "2012-05-01",
    ]


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ((EX + "Molecul", None), "Choose from .*Molecule"),
        (("Molecule", "toxik"), "no predicate"),
        (("Molecule", "city"), "exactly one value"),
        (("Unnamed", None), "blank node"),
    ],
)
def test_classes_that_give_no_rows_are_explained(source, names, message):
    with pytest.raises(InputError, match=message):
        rows_of_class(source, *names)


def test_a_query_is_sorted_unless_it_orders(source):
    query = DECLARED + "SELECT * { ?m ex:mass ?a OPTIONAL { ?m ex:soluble ?z } }"
    rows = rows_of_query(source, query, "?a")
    assert (rows.table.columns, rows.entity_column) == (["m", "a", "z"], "m")
    assert rows.table.frame["a"].tolist() == [10, 2.5, 1, 2]
    assert rows_of_query(source, query + " ORDER BY ?a").table.frame["a"].tolist() == [1, 2, 2.5, 10]


@pytest.mark.parametrize(
    ("query", "predicates"),
    [
        ("?m ?t { ?m a ex:Molecule ; ex:toxic ?t ; ex:soluble ?s }", "toxic"),
        ("?t ?m { ?lab ex:makes ?m . ?m ex:mass ?w BIND(?lab AS ?t) }", "makes"),
        ("?m ?t { ?m ex:mass ?w ; ex:note ?n BIND(?w * 2 AS ?x) BIND(?x > 5 AS ?t) }", "mass"),
        ("?m (MAX(?w) + 1 AS ?t) { ?m ex:mass ?w ; ex:note ?n } GROUP BY ?m", "mass"),
        ("?m (COUNT(*) AS ?t) { ?m a ex:Acid ; ex:atom ?a } GROUP BY ?m", "atom"),
        ("?m ?t { ?m ex:note ?n { SELECT ?m (COUNT(?a) AS ?t) { ?m ex:atom ?a } GROUP BY ?m } }", "atom"),
        ("?m ?t { ?m ^ex:makes/ex:city ?t }", "city makes"),
        ("?m ?t { ?lab ex:makes ?m ; ex:city ?t . ?m ex:mass ?w }", "city makes"),
        ("?m ?t { ?m ex:mass ?w BIND(EXISTS { ?m ex:toxic true } AS ?t) }", "toxic"),
        ("?m (EXISTS { ?m ex:toxic true ; ex:atom ex:c } AS ?t) { ?m ex:mass ?w }", "atom toxic"),
        ("?m (BOUND(?s) AS ?t) { ?m ex:mass ?w OPTIONAL { ?m ex:soluble ?s } }", "soluble"),
        (
            "?m ?t { { ?m ex:toxic true BIND(1 AS ?t) } UNION { ?m ex:atom ex:h BIND(0 AS ?t) } }",
            "atom toxic",
        ),
        ("?m ?t { ?m ex:mass ?w ; ?p ?t VALUES ?p { ex:toxic ex:soluble } }", "soluble toxic"),
    ],
)
def test_the_targets_predicates_are_found(graph, query, predicates):
    rows = rows_of_query(graph, "SELECT " + query, "t")
    assert rows.entity_column == "m"
    assert rows.target_predicates == tuple(EX + name for name in predicates.split())


@pytest.mark.parametrize("condition", ["EXISTS { ?m ex:soluble [] }", "NOT EXISTS { ?m ex:note 'tall' }"])
def test_filters_see_their_triples(graph, condition):
    rows = rows_of_query(graph, f"SELECT ?m {{ ?m ex:toxic ?t FILTER {condition} }}")
    assert rows.table.text["m"].tolist() == [EX + "m1"]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?m { ?m ex:mass }", "cannot be read"),
        ("SELECT ?m { ?m no:mass ?t }", "prefix"),
        ("DELETE WHERE { ?s ?p ?o }", "never changes"),
        ("SELECT ?t { ?m ex:mass ?t }", "bound to IRIs"),
        ("SELECT ?m { ?m ex:mass ?t }", 'no column "t"'),
        ("SELECT ?m ?t { ?m ?p ?t }", "Name the predicate"),
        ("SELECT ?m ?t { ?m ex:absent ?t }", "no answers"),
    ],
)
def test_queries_that_give_no_rows_are_explained(source, query, message):
    with pytest.raises(InputError, match=message):
        rows_of_query(source, DECLARED + query, "t")


@pytest.mark.parametrize(
    "clause",
    [
        "SERVICE <%s> { ?m ?p ?o }",
        "service silent<%s>{ ?m ?p ?o }",
        r"SERV\u0049CE <%s> { ?m ?p ?o }",
        "?m ?p ?o FILTER EXISTS { SERVICE <%s> { ?m ?p ?o } }",
    ],
)
def test_a_query_over_files_reaches_no_server(graph, clause):
    with StandIn(TURTLE) as server:
        with pytest.raises(InputError, match="SERVICE"):
            rows_of_query(graph, f"SELECT ?m {{ {clause % server.address} }}")
        assert not server.requests


def test_the_word_service_is_not_the_clause(graph):
    assert len(rows_of_query(graph, 'SELECT ?service { ?service ex:service "self-service" }').table) == 1


@pytest.mark.parametrize(
    ("name", "target"), [("tenders", "pc:numberOfTenders"), ("multicontract", "multicontract")]
)
def test_the_challenges_tables_come_from_their_graphs(data, name, target):
    rows = rows_of_class(lodmine.load_graph(data / name / "train.ttl.gz"), "pc:Contract", target)
    expected = pd.read_csv(data / name / "table.csv").set_index("iri")[rows.target_column]
    assert rows.table.frame.set_index("iri")[rows.target_column].dropna().to_dict() == expected.to_dict()
