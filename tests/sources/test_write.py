"""Writing a graph, and cutting out just the part that features need."""

import pytest

import lodmine
from lodmine import Choice
from lodmine.features.needs import needs_of
from lodmine.graph.needs import Needs
from lodmine.sources import write
from lodmine.sources.write import neighbourhood, ntriples

EX = "http://example.org/"
TURTLE = f"""PREFIX ex: <{EX}> PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    ex:a a ex:T ; ex:says "a \\"b\\" .\\n"@en, 1.50 ; ex:doubts <<( ex:a ex:p ex:b )>> ; ex:p <{EX}a b> .
    ex:T rdfs:label "Thing" ; rdfs:subClassOf ex:Top .
    ex:b ex:p ex:a .
"""


def read(path, content):
    path.write_bytes(content)
    return lodmine.load_graph(path)


@pytest.fixture
def graph(tmp_path):
    return read(tmp_path / "graph.ttl", TURTLE.encode())


def test_what_is_written_reads_back_the_same(graph, tmp_path, monkeypatch):
    monkeypatch.setattr(write, "_PIECE_TRIPLES", 3)
    again = read(tmp_path / "again.nt", ntriples(graph))
    assert len(again) == 8
    assert again.terms.texts == graph.terms.texts


def test_a_neighbourhood_has_the_needed_triples_and_their_labels_only(graph):
    part = neighbourhood(graph, [EX + "a"], needs_of(Choice("types")))
    assert [line.split()[2] for line in ntriples(part).decode().splitlines()] == ['"Thing"', f"<{EX}T>"]
    assert len(part.terms) == 5


def test_nothing_is_near_an_unknown_entity(graph):
    assert ntriples(neighbourhood(graph, [EX + "unknown"], Needs())) == b""
