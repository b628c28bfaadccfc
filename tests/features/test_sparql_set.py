"""A query as a feature set: its rule, its reach, and what it refuses."""

import random
from collections import Counter

import numpy as np
import pandas as pd
import pyoxigraph as ox
import pytest

import lodmine
from lodmine import Choice, GraphFeatures, InputError
from lodmine.features import sparql_set
from lodmine.features.counting import RowEntities, count_rows
from lodmine.features.needs import needs_of
from lodmine.graph.names import excluding, local_name
from lodmine.sources.source import graph_around
from lodmine.sources.sparql.endpoint import Endpoint
from tests import servers

EX = "http://example.org/"
PREFIX = f"PREFIX : <{EX}> "
IRIS = [f"{EX}n{at}" for at in range(12)]
QUERIES = [
    "SELECT ?x { ?entity :p ?x }",
    "SELECT * { ?entity :p ?x . ?x :q ?y }",
    "SELECT DISTINCT ?entity ?y WHERE { ?y :q ?x . ?x :p ?entity }",
    "SELECT ?x { ?entity :p [ :q ?x ] }",
    "SELECT ?x { ?entity (:p|^:q)/:r? ?x }",
    "SELECT ?x { ?entity :r* ?x }",
    "SELECT ?x { ?x (:p/:q)+ ?entity }",
    "SELECT ?x ?k { ?entity :r* ?x OPTIONAL { ?x ?k :n1 } }",
    "SELECT ?x { ?entity !(:p|:size) ?x }",
    "SELECT ?k { ?x ?k $entity }",
    "SELECT ?x { ?entity :p ?shared . ?x :p ?shared FILTER(?x != ?entity) }",
    "SELECT ?x { ?entity ?k ?shared . ?x :q ?shared FILTER(isIRI(?shared) && ?x != ?entity) }",
    "SELECT ?x ?size { ?entity :p ?x OPTIONAL { ?x :q ?y OPTIONAL { ?y :size ?size } } }",
    "SELECT ?y { { ?entity :p ?x } UNION { ?x :q ?entity } ?x :r ?y }",
    "SELECT ?x { ?entity :p ?x FILTER NOT EXISTS { ?x :q ?y FILTER EXISTS { ?y :r ?z } } }",
    "SELECT ?x { ?entity :p ?x OPTIONAL { ?x :q ?y FILTER EXISTS { ?y :r ?z } } FILTER(!BOUND(?y)) }",
    "SELECT ?x { ?entity :p ?x MINUS { ?x :r ?y } }",
    "SELECT ?has { BIND(EXISTS { ?entity :r/:size ?y } AS ?has) }",
    "SELECT ?x { VALUES ?k { :p :r } ?entity ?k ?x }",
    "SELECT (COUNT(?x) AS ?n) (MAX(?size) AS ?most) { ?entity :p ?x . ?x :size ?size }",
    "SELECT (COUNT(*) AS ?n) { FILTER NOT EXISTS { ?entity :r ?x } }",
    "SELECT ?k (COUNT(*) AS ?n) { ?entity ?k ?x } GROUP BY ?k HAVING (COUNT(*) > 1) ORDER BY ?k",
    "SELECT ?n { SELECT ?entity (COUNT(*) AS ?n) { ?entity :q ?x } GROUP BY ?entity }",
    "SELECT ?n { ?entity :p ?x { SELECT ?x (COUNT(*) AS ?n) { ?y :q ?x } GROUP BY ?x } } # LIMIT { SERVICE",
    'SELECT (CONCAT("of {", STR(?size)) AS ?text) { ?entity :size ?size }',
]


def tangle():
    pick = random.Random(1).choice
    nodes = [f":n{at}" for at in range(30)] + [f"_:b{at}" for at in range(4)]
    lines = [f"{pick(nodes)} :{pick('ppqqr')} {pick(nodes)}" for _ in range(120)]
    lines += [f"{pick(nodes)} :size {pick(range(9))}" for _ in range(30)]
    return PREFIX + " .\n".join(lines) + " ."


def read(folder, turtle):
    (folder / "graph.ttl").write_text(turtle)
    return lodmine.load_graph(folder / "graph.ttl")


def features(source, iris, query):
    """For each row, its features by name."""
    choice = Choice("sparql", {"query": PREFIX + query})
    graph = graph_around(source, iris, needs_of(choice))
    rows = [{} for _ in iris]
    for block in count_rows(graph, RowEntities.find(graph, [[iri] for iri in iris]), choice):
        names, entries = block.describe(np.arange(len(block.keys))), block.matrix.tocoo()
        for row, column, value in zip(entries.row, entries.col, entries.data, strict=True):
            rows[row][names[column].name] = value
    return rows


def on_the_whole_graph(store, iri, query):
    """The stated rule, applied to the query's answer for one entity."""
    bound = f"VALUES ?entity {{ <{iri}> }}"
    head, body = query.split("{", 1) if "CONCAT" not in query else query.rsplit("{", 1)
    body = f"{{ {body} }}" if body.lstrip().startswith("SELECT") else body
    answer = store.query(f"{PREFIX}{head} {{ {bound} {body}")
    counts, numbers = Counter(), {}
    for solution in answer:
        for name in {each.value for each in answer.variables} - {"entity"}:
            if isinstance(term := solution[name], ox.NamedNode):
                counts[f"{name} = {local_name(term.value)}"] += 1
            elif isinstance(term, ox.Literal) and term.datatype.value.endswith("string"):
                counts[f"{name} = {term.value}"] += 1
            elif isinstance(term, ox.Literal):
                numbers.setdefault(name, []).append(
                    float({"true": 1, "false": 0}.get(term.value, term.value))
                )
    return {**counts, **{name: pytest.approx(np.mean(values)) for name, values in numbers.items()}}


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return read(tmp_path_factory.mktemp("graph"), tangle())


@pytest.fixture(scope="module", params=["file", "oxigraph"])
def source(request, graph):
    if request.param == "file":
        yield graph
        return
    if not servers.OXIGRAPH:
        pytest.skip("oxigraph is not installed")
    with servers.oxigraph(tangle().encode()) as address:
        yield Endpoint(address)


@pytest.mark.parametrize("query", QUERIES)
def test_a_row_gets_what_the_query_finds_for_it_in_the_whole_graph(source, query):
    store = ox.Store()
    store.load(tangle(), ox.RdfFormat.TURTLE)
    expected = [on_the_whole_graph(store, iri, query) for iri in IRIS]
    assert any(expected)
    assert features(source, IRIS, query) == expected
    assert [features(source, [iri], query)[0] for iri in IRIS[:4]] == expected[:4]


def test_the_rule(tmp_path):
    graph = read(
        tmp_path,
        f'{PREFIX} :a :v :x, "red", 0, 3, [] ; :born "2000-01-01"^^<http://www.w3.org/2001/XMLSchema#date> . '
        ':b :v 0 . :x <http://www.w3.org/2000/01/rdf-schema#label> "Ex" .',
    )
    assert features(
        graph, [EX + "a", EX + "b"], "SELECT ?v ?born { ?entity :v ?v OPTIONAL { ?entity :born ?born } }"
    ) == [
        {"v = Ex": 1, "v = red": 1, "v": 1.5, "born": 2000},
        {"v": 0},
    ]


def test_an_excluded_predicate_is_out_of_reach(source):
    less = source.excluding([EX + "q"]) if isinstance(source, Endpoint) else excluding(source, [EX + "q"])
    assert not any(features(less, IRIS, "SELECT ?x { ?entity :q ?x }"))
    assert set().union(*features(less, IRIS, "SELECT ?k { ?entity ?k ?x }")) == {"k = p", "k = r", "k = size"}


def test_new_rows_line_up_with_the_old(source):
    step = GraphFeatures(source, Choice("sparql", {"query": PREFIX + QUERIES[12]}), "count")
    fitted = step.fit_transform(IRIS).toarray()
    np.testing.assert_allclose(step.transform(IRIS[5:7]).toarray(), fitted[5:7])


def test_relative_and_invalid_iris(tmp_path):
    graph = read(tmp_path, f"<{EX}a^b> <p> <#x> .")
    assert features(graph, [EX + "a^b"], "SELECT ?x { ?entity <p> ?x }") == [{"x = x": 1}]


def test_on_real_data_it_equals_a_built_in_set_and_loads_little(data, monkeypatch):
    graph = lodmine.load_graph(data / "aifb" / "graph.n3.gz")
    iris, loaded, store_of = pd.read_csv(data / "aifb" / "table.csv")["iri"], [], sparql_set.store_of
    monkeypatch.setattr(
        sparql_set, "store_of", lambda part, each: loaded.append(part) or store_of(part, each)
    )
    for name, query in (("types", "SELECT ?t { ?entity a ?t }"), ("rel_in", "SELECT ?p { ?s ?p ?entity }")):
        ours, built_in = (
            GraphFeatures(graph, choice, "tfidf").fit_transform(iris).toarray()
            for choice in (Choice("sparql", {"query": query}), name)
        )
        np.testing.assert_allclose(ours, built_in)
    assert len(loaded[0]) < len(graph) / 20


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ?x { ?s :p ?x }", r"must use \?entity"),
        ("SELECT ?entity { ?entity :p :n1 }", "other than"),
        ("ASK { ?entity :p ?x }", "must be a SELECT"),
        ("DELETE WHERE { ?entity :p ?x }", "never changes"),
        ("SELECT ?x { ?entity :p ?x", "cannot be read"),
        ("SELECT ?x { ?entity other:p ?x }", "prefix"),
        ("SELECT ?y { ?entity :p ?x . ?s :q ?y }", "Nothing leads"),
        ("SELECT ?y { ?entity :p :n1 . :n1 :q ?y }", "Nothing leads"),
        ("SELECT ?y { OPTIONAL { ?entity :p ?x } ?x :q ?y }", "Nothing leads"),
        ("SELECT ?y { { ?entity :p ?x } UNION { ?entity :q ?z } ?x :q ?y }", "Nothing leads"),
        ("SELECT ?x { ?entity :p ?x FILTER EXISTS { ?s :q ?o } }", "Nothing leads"),
        ("SELECT ?n { ?entity :p ?x { SELECT (COUNT(*) AS ?n) { ?entity :q ?y } } }", "Nothing leads"),
        ("SELECT (EXISTS { ?s :q ?o } AS ?any) { ?entity :p ?x }", "Nothing leads|only inside WHERE"),
        ("SELECT ?x { ?entity :size ?size . ?x :size ?size }", "some are literals"),
        ("SELECT ?x { ?entity :p ?x } LIMIT 1", "LIMIT"),
        ("SELECT (RAND() AS ?x) { ?entity :p ?y }", "RAND"),
        ("SELECT (sample(?y) AS ?x) { ?entity :p ?y }", "SAMPLE"),
        ("SELECT ?x { GRAPH ?g { ?entity :p ?x } }", "GRAPH"),
        ("SELECT ?x FROM :g { ?entity :p ?x }", "FROM"),
    ],
)
def test_what_cannot_make_features_is_refused(source, query, message):
    with pytest.raises(InputError, match=message):
        features(source, IRIS, query)


@pytest.mark.parametrize("place", ["{}", "FILTER EXISTS { {} }", "OPTIONAL { {} }"])
def test_no_other_endpoint_is_called(graph, place):
    with servers.StandIn(tangle()) as server:
        call = place.replace("{}", f"SERVICE <{server.address}> {{ ?x :q ?y }}")
        with pytest.raises(InputError, match="SERVICE"):
            features(graph, IRIS, f"SELECT ?x {{ ?entity :p ?x {call} }}")
    assert not server.requests
