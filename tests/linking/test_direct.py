"""Linking cells that spell out an IRI."""

import pytest

from lodmine.errors import InputError
from tests.linking.world import EX, HEAD, graph_of, link, names, offered


def test_an_unknown_iri_is_not_found(source):
    cells = [EX + "Alder", EX + "Aldre", EX + "OnlyAnObject", f"<{EX}Birch> {EX}Cedar", "no iri", EX + "a b"]
    links = link(source, cells, "iri")
    assert names(links) == ["Alder", "", "OnlyAnObject", "Birch Cedar", "", ""]
    assert links[1].state == "not found"
    assert links[0].chosen[0].label == "Alderwick"


def test_patterns_escape_as_dbpedia_does(source):
    links = link(
        source, ["Île d'Orme (lake)", "50% Club", "Why Not?", "R&B/Soul"], "pattern", pattern=EX + "{}"
    )
    assert names(links) == ["Île_d'Orme_(lake)", "50%25_Club", "Why_Not%3F", "R&B/Soul"]


@pytest.mark.parametrize(
    ("method", "start", "options"), [("iri", EX, {}), ("pattern", "", {"pattern": EX + "{}"})]
)
def test_redirects_and_disambiguation_pages(source, method, start, options):
    cells = [start + "Aldertown", start + "Linden"]
    links = link(source, cells, method, **options)
    assert names(links) == ["Alder", ""]
    assert links[1].state == "unsure"
    assert sorted(offered(links[1].candidates)) == ["LindenBand", "LindenTown"]
    assert names(link(source, cells, method, type=EX + "Town", **options)) == ["Alder", "LindenTown"]


def test_addresses_from_the_browser_and_wikidata_redirects():
    item, same = "http://www.wikidata.org/entity/", "<http://www.w3.org/2002/07/owl#sameAs>"
    city = "http://dbpedia.org/resource/São_Paulo"
    graph = graph_of(HEAD + f"<{city}> {same} <{item}Q2> . <{item}Q1> {same} <{item}Q2> .")
    cells = ["https://en.wikipedia.org/wiki/S%C3%A3o_Paulo#Climate", "https://www.wikidata.org/wiki/Q1", "Q2"]
    assert names(link(graph, cells, "iri")) == [city, item + "Q2", item + "Q2"]


def test_a_pattern_needs_its_place(world):
    with pytest.raises(InputError, match="needs"):
        link(world, ["Alder"], "pattern", pattern=EX)
