"""Every feature set gives the file's numbers from an endpoint, and from a saved neighbourhood."""

import random
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lodmine
from lodmine import Choice, GraphFeatures, InputError
from lodmine.features.block import unique_names
from lodmine.features.counting import RowEntities, count_rows
from lodmine.features.needs import NEEDS, needs_of
from lodmine.features.registry import FEATURE_SETS, FITTED_OPTIONS
from lodmine.graph.graph import Graph
from lodmine.graph.names import excluding, labels
from lodmine.graph.needs import Hop, Needs
from lodmine.graph.vocabulary import PREFIXES
from lodmine.sources.rows import rows_of_class, rows_of_query
from lodmine.sources.source import graph_around, summarise
from lodmine.sources.sparql import around
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.sources.sparql.syntax import literal
from lodmine.sources.write import neighbourhood, ntriples
from lodmine.store import Store
from tests import servers

EX = "http://example.org/"
HEAD = "".join(f"@prefix {name}: <{iri}> .\n" for name, iri in {**PREFIXES, "ex": EX}.items())
ROWS = [f"{EX}n{number}" for number in range(8)] + [EX + "unknown"]
OTHER_VALUES = {
    "predicate": "p1",
    "language": "de",
    "max_degree": 9,
    "depth": 3,
    "broader": 2,
    "include": "*1*",
    "exclude": "rdf:type",
    "graph": "all",
    "direction": "down",
    "query": f"SELECT ?c ?v {{ ?entity <{EX}p1>/a/rdfs:subClassOf* ?c OPTIONAL {{ ?entity <{EX}v0> ?v }} }}",
}
NAMES = ['The "Blue" Inn', "A\\B", "C++ (club)", 'x\n\\"', r"\u0022"]


def choices():
    """Each set as it comes, with each of its options changed, and with two options that interact."""
    for part in FEATURE_SETS:
        yield Choice(part.name)
        for option in part.options:
            if option not in FITTED_OPTIONS:
                other = not option.default if option.kind is bool else OTHER_VALUES.get(option.name, 1)
                yield Choice(part.name, {option.name: other})
    yield Choice("wl", {"incoming": True, "inference": True})
    yield Choice("paths+rel_in_out+types", {"incoming": True, "max_degree": 9})
    yield Choice("paths", {"inference": True, "max_degree": 9, "depth": 3})
    yield Choice("values", {"predicate": "rdfs:range"})


def tangle(seed):
    """Turtle with cycles, shared and nested blank nodes, twins, a long list, and a schema."""
    pick = random.Random(seed).choice
    iris = [f"ex:n{number}" for number in range(40)]
    nodes = iris + [f"_:b{number}" for number in range(14)]
    values = ["1", "25", '"red fox"@en', '"Fuchs"@de', '"a \\"b\\"\\n"', '"2012-05-01"^^xsd:date']
    lines = [f"{pick(nodes)} ex:p{pick(range(4))} {pick(nodes)}" for _ in range(90)]
    lines += [f"{pick(iris)} ex:v{pick(range(3))} {pick(values)}" for _ in range(60)]
    lines += [f"{pick(nodes)} a ex:C{pick(range(6))}" for _ in range(40)]
    lines += [f"{pick(iris)} dct:subject ex:K{pick(range(3))}" for _ in range(20)]
    lines += [f"ex:C{n} rdfs:subClassOf ex:C{pick(range(9))}" for n in range(9)]
    lines += [f"ex:K{n} skos:broader ex:K{n + 2}" for n in range(8)]
    lines += [
        f'{node} rdfs:label "{node[3:]} named"@{pick(["en", "fr"])}'
        for node in (*iris[::2], "ex:p0", "ex:C1")
    ]
    lines += [
        "ex:p0 rdfs:subPropertyOf ex:wide . ex:wide rdfs:domain ex:C7 . ex:p2 rdfs:range ex:C8",
        "ex:n0 ex:p1 [ ex:p2 [ a ex:C1 ] ], [ a ex:C2 ], [ a ex:C2 ], _:shared . ex:n1 ex:p1 _:shared",
        "_:shared ex:p3 ex:n30 . ex:n0 ex:p0 ex:n1",
        "ex:n2 ex:list _:head . ex:n3 ex:list _:head . ex:n2 ex:p0 ex:n3",
        "_:head rdf:first 1 ; rdf:rest (2 3 ex:n4 5 6 7 8 9)",
    ]
    return HEAD + " .\n".join(lines) + " ."


def read(folder, text):
    (folder / "graph.ttl").write_bytes(text.encode() if isinstance(text, str) else text)
    return lodmine.load_graph(folder / "graph.ttl")


def counted(source, iris, choice):
    graph = graph_around(source, iris, needs_of(choice))
    linked = RowEntities.find(graph, [[iri] for iri in iris])
    return list(linked.rows), count_rows(graph, linked, choice)


def assert_same(source, graph, iris, choice, *, names=False):
    (rows, blocks), (expected_rows, expected_blocks) = (
        counted(each, iris, choice) for each in (source, graph)
    )
    assert rows == expected_rows, choice
    for block, expected in zip(blocks, expected_blocks, strict=True):
        assert np.array_equal(block.keys, expected.keys), choice
        assert not (block.matrix != expected.matrix).nnz, choice
        if names and "wl" not in choice.set:  # a pattern is named after any one place where it occurs
            columns = np.arange(len(block.keys))
            assert unique_names(block.describe(columns), {}) == unique_names(
                expected.describe(columns), {}
            ), choice


def test_every_set_states_its_needs():
    assert list(NEEDS) == FEATURE_SETS.names


@pytest.mark.parametrize("seed", range(3))
def test_all_options_on_a_tangled_graph(tmp_path, seed, monkeypatch):
    monkeypatch.setattr(around, "_SMALL_HUB", 12)
    graph = read(tmp_path, tangle(seed))
    with servers.StandIn(tangle(seed)) as server:
        endpoint = Endpoint(server.address, store=Store(tmp_path / "cache"))
        for choice in choices():
            assert_same(endpoint, graph, ROWS, choice, names=True)
            for source in (graph, endpoint):
                saved = read(tmp_path, ntriples(neighbourhood(source, ROWS, needs_of(choice))))
                assert_same(saved, graph, ROWS, choice, names=True)


def test_blank_nodes_keep_their_identity_when_each_entity_is_asked_for_alone(tmp_path):
    turtle = HEAD + "ex:n0 ex:p _:s, [], [] ; ex:q ex:n1 . ex:n1 ex:p _:s . _:s ex:r [ ex:r ex:n2 ] ."

    def one_at_a_time(request):
        return servers.Response(status=413) if sum(f"<{iri}>" in request.query for iri in ROWS) > 1 else None

    with servers.StandIn(turtle, fault=one_at_a_time) as server:
        fetched = graph_around(Endpoint(server.address), ROWS, Needs.along(Hop(("out", "in"))))
    assert (len(fetched), len(fetched.terms) - fetched.terms.first_blank) == (7, 4)


def test_degrees_are_counted_by_the_server_and_stay_right(tmp_path):
    turtle = (
        HEAD + "".join(f"ex:c{n} ex:in ex:land . " for n in range(300)) + "ex:land a ex:L ; ex:at ex:sea ."
    )
    iris, choice = [EX + "land"], Choice("rel_in_out+types")
    with servers.StandIn(turtle) as server:
        endpoint = Endpoint(server.address)
        graph = graph_around(endpoint, iris, needs_of(choice))
        assert len(graph) == 1

        def numbers(source):
            return GraphFeatures(source, choice, "count").fit_transform(iris).toarray()[0].tolist()

        assert numbers(graph) == numbers(Graph.unpack(graph.pack())) == [300, 1, 1, 1]
        assert numbers(graph.without(np.array([True]))) == [300, 1]
        assert numbers(excluding(graph, ["in"])) == numbers(endpoint.excluding(["in"])) == [1, 1, 1]
        with pytest.raises(InputError, match=f'Did you mean "{EX}in"'):
            numbers(endpoint.excluding([EX + "inn"]))


def test_fetched_labels_name_things_but_are_no_triples():
    with servers.StandIn(
        HEAD + 'ex:a a ex:T ; rdfs:label "Ant"@mul . ex:T skos:prefLabel "Tier"@de .'
    ) as server:
        graph = Graph.unpack(
            graph_around(Endpoint(server.address), [EX + "a"], needs_of(Choice("types"))).pack()
        )
    assert len(graph) == 1
    assert labels(graph, graph.terms.find([EX + "a", EX + "T"])) == ["Ant", "Tier"]


@pytest.fixture(scope="module")
def files(data, tmp_path_factory):
    """For each name, a graph and its rows."""
    real = {"aifb": "graph.n3.gz", "esbm": "graph.nt.gz"}
    graphs = {
        name: (lodmine.load_graph(data / name / file), list(pd.read_csv(data / name / "table.csv")["iri"]))
        for name, file in real.items()
    }
    odd = "".join(f"ex:n{at} rdfs:label {literal(name)} . " for at, name in enumerate(NAMES))
    odd += f"ex:n0 ex:p <{EX}a^b> . <{EX}a^b> a ex:T . "
    odd += "".join(f"ex:n1 ex:size {n}.0123456789e0 . " for n in range(700))
    for name, turtle in (("tangle", tangle(2)), ("odd", HEAD + odd)):
        graphs[name] = read(tmp_path_factory.mktemp(name), turtle), ROWS
    return graphs


@pytest.fixture(scope="module", params=["oxigraph", "virtuoso"])
def real(request, files, tmp_path_factory):
    """Makes the endpoint of one of the files on a real server."""
    if not getattr(servers, request.param.upper()):
        pytest.skip(f"{request.param} is not installed")
    store = Store(tmp_path_factory.mktemp("cache"))
    graphs = {EX + name: ntriples(graph) for name, (graph, _) in files.items()}
    with getattr(servers, request.param)(graphs) as address:
        yield lambda name: Endpoint(address, default_graph=EX + name, store=store)


@pytest.mark.parametrize("name", ["aifb", "esbm"])
@pytest.mark.parametrize("feature_set", FEATURE_SETS.names)
def test_real_servers_give_the_files_numbers(real, files, name, feature_set):
    graph, iris = files[name]
    assert_same(real(name), graph, iris, Choice(feature_set))


def test_real_servers_on_a_tangled_graph(real, files):
    for choice in choices():
        assert_same(real("tangle"), *files["tangle"], choice)


def test_real_servers_with_invalid_iris_and_pages_of_long_numbers(real, files):
    assert_same(real("odd"), *files["odd"], Choice("qualified_out+literals"))


def test_names_match_their_own_label_only(real):
    query = "SELECT ?key ?s { VALUES ?key {} ?s rdfs:label ?key }"
    found = real("odd").select_each(query, map(literal, [*NAMES, "none"]))
    assert list(found.values()) == [*([(f"<{EX}n{at}>",)] for at in range(len(NAMES))), []]


def test_real_servers_give_the_files_rows_and_summary(real, files):
    graph, swrc = files["aifb"][0], "http://swrc.ontoware.org/ontology#"
    query = f"SELECT ?p (COUNT(?a) AS ?n) {{ ?p <{swrc}author> ?a }} GROUP BY ?p"
    for rows_of in (
        lambda source: rows_of_class(source, swrc + "Publication", "year"),
        lambda source: rows_of_query(source, query, "n"),
        lambda source: rows_of_query(source, query + " ORDER BY DESC(?n) ?p", "n"),
    ):
        rows, expected = rows_of(real("aifb")), rows_of(graph)
        assert len(rows.table) > 1_000
        pd.testing.assert_frame_equal(rows.table.frame, expected.table.frame)
        assert replace(rows, table=None) == replace(expected, table=None)
    assert summarise(real("aifb")) == summarise(graph)


def test_a_triple_in_two_named_graphs_counts_once():
    if not servers.VIRTUOSO:
        pytest.skip("virtuoso is not installed")
    turtle = (HEAD + "".join(f"ex:n0 a ex:T{n} . " for n in range(12))).encode()
    with servers.virtuoso({EX + "one": turtle, EX + "two": turtle}, row_cap=5) as address:
        features = GraphFeatures(Endpoint(address), "rel_out+types", "count").fit_transform(ROWS[:1])
    assert features.toarray().tolist() == [[12] + [1] * 12]
