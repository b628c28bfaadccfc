"""The clients of outside services, against recorded replies and stand-ins on loopback."""

import json

import pytest

from lodmine.errors import InputError
from lodmine.linking.services import service_addresses
from tests.linking.world import EX, HEAD, graph_of, link, names, offered
from tests.servers import Response, StandIn

DBR = "http://dbpedia.org/resource/"
WD = "http://www.wikidata.org/entity/"


def replying(path):
    return StandIn(fault=lambda request: Response(path.read_bytes()))


def as_json(value):
    return Response(json.dumps(value).encode())


def knowing(*iris):
    return graph_of(HEAD + "".join(f"<{iri}> a ex:Thing ." for iri in iris))


def test_lookup_ranks_by_name_and_not_by_the_order_of_hits(data):
    graph = knowing(DBR + "Paris_Hilton", DBR + "Paris_(rapper)", DBR + "Paris_Jackson")
    with replying(data / "replies/lookup/current_paris.json") as server:
        links = link(graph, ["Paris Jackson", "Paris Whitney Hilton"], "lookup", address=server.address)
    assert names(links) == [DBR + "Paris_Jackson", DBR + "Paris_Hilton"]
    assert {request.form["format"] for request in server.requests} == {"JSON_RAW"}


def test_wikidata_search_matches_aliases_and_skips_disambiguation_pages(data):
    graph = knowing(WD + "Q169889", WD + "Q286874")
    with replying(data / "replies/wikidata/wbsearchentities_abc.json") as server:
        links = link(graph, ["ABC"], "lookup", service="wikidata", address=server.address, language="de")
    assert names(links) == offered(links[0].candidates) == [WD + "Q169889"]
    assert server.requests[0].form["language"] == "de"


@pytest.mark.parametrize(
    ("service", "reply"),
    [("dbpedia", "lookup/current_empty.json"), ("wikidata", "wikidata/wbsearchentities_empty.json")],
)
def test_no_hits_is_not_found(data, world, service, reply):
    with replying(data / "replies" / reply) as server:
        assert (
            link(world, ["Rowan"], "lookup", service=service, address=server.address)[0].state == "not found"
        )


def test_a_service_for_another_graph_is_an_error(data, world):
    with (
        replying(data / "replies/wikidata/wbsearchentities_miles.json") as server,
        pytest.raises(InputError, match="none like them"),
    ):
        link(world, ["miles"], "lookup", service="wikidata", address=server.address)


@pytest.mark.parametrize(
    "failure",
    [
        Response(status=500),
        Response(status=404),
        Response(b"<html>"),
        as_json({"error": "busy"}),
        as_json([]),
    ],
)
def test_a_failure_is_its_own_state_and_only_it_is_asked_again(world, failure):
    failing = {"Birchhaven"}

    def lookup(request):
        if request.form["query"] in failing:
            return failure
        found = {"Birchhaven": [{"resource": [EX + "Birch"]}]}
        return as_json({"docs": found.get(request.form["query"], [])})

    with StandIn(fault=lookup) as server:
        links = link(world, ["Zyxxor", "Birchhaven"], "lookup", address=server.address)
        assert links.frame["state"].tolist() == ["not found", "failed"]
        assert links.failed.tolist() == [False, True]
        assert server.address in links[1].reason
        failing.clear()
        server.requests.clear()
        assert names(link(world, ["Zyxxor", "Birchhaven"], "lookup", address=server.address)) == ["", "Birch"]
        assert [request.form["query"] for request in server.requests] == ["Birchhaven"]


def test_an_outage_is_not_asked_for_every_cell(world):
    with StandIn(fault=lambda request: Response(status=500)) as server:
        assert link(world, [f"n{at}" for at in range(200)], "lookup", address=server.address).failed.all()
    assert len(server.requests) < 20


def test_reconciliation_hits_go_through_the_same_ranking(source):
    results = {
        "Old Mill": [{"id": "MillN", "name": "Old Mill", "score": 90}, {"id": "MillS", "name": "Old Mill"}],
        "AWK": [{"id": "Aldertown", "name": "Aldertown", "score": 3, "match": True}],
        "Cedar town": [{"id": "Birch", "name": "Birchhaven", "score": 100, "match": False}],
    }

    def reconcile(request):
        if request.method == "GET":
            return as_json({"identifierSpace": EX})
        queries = json.loads(request.form["queries"])
        if any(query["query"] == "poison" for query in queries.values()):
            return Response(status=500)
        return as_json({key: {"result": results[query["query"]]} for key, query in queries.items()})

    with StandIn(fault=reconcile) as server:
        options = {"service": "reconciliation", "address": server.address, "context": ["in"]}
        links = link(
            source, [*results, "poison"], "lookup", others={"in": ["Fenshire", "", "", ""]}, **options
        )
    assert names(links) == ["MillS", "Alder", "", ""]
    assert links.frame["state"].tolist()[2:] == ["unsure", "failed"]


def test_spotlight_keeps_the_confident_entities_that_the_graph_knows(data):
    path = data / "replies/spotlight/annotate_euro_2004.json"
    hits = json.loads(path.read_bytes())["Resources"]
    confident = list(dict.fromkeys(hit["@URI"] for hit in hits if float(hit["@similarityScore"]) > 0.5))
    with replying(path) as server:
        links = link(knowing(*confident[1:]), ["Some text"], "text", address=server.address)
    assert sorted(links.iris[0]) == sorted(confident[1:])
    assert (server.requests[0].method, server.requests[0].form["text"]) == ("POST", "Some text")

    with replying(data / "replies/spotlight/annotate_hobsbaum.json") as server:
        links = link(knowing(DBR + "Edgar_Lee_Masters"), ["masters"], "text", address=server.address)
    assert links[0].state == "unsure"


def test_spotlight_without_hits_and_with_a_text_that_fails_alone(source):
    moved = {"@URI": EX + "Aldertown", "@surfaceForm": "it", "@similarityScore": "0.9"}
    replies = {
        "missing": as_json({"@text": "missing"}),
        "null": as_json({"@text": "null", "Resources": None}),
        "bad": Response(status=500),
        "moved": as_json({"Resources": [moved]}),
    }
    with StandIn(fault=lambda request: replies[request.form["text"]]) as server:
        links = link(source, list(replies), "text", address=server.address)
    assert links.frame["state"].tolist() == ["not found", "not found", "failed", "linked"]
    assert names(links)[3] == "Alder"


def test_the_addresses_that_a_link_would_contact():
    own = "http://127.0.0.1:1/api"
    assert service_addresses("label", {}) == service_addresses("text", {"service": "labels"}) == []
    assert (
        service_addresses("lookup", {"address": own}) == service_addresses("text", {"address": own}) == [own]
    )
    assert "wikidata.org" in service_addresses("lookup", {"service": "wikidata"})[0]
    assert service_addresses("text", {"service": "spotlight", "language": "de-AT"})[0].endswith(
        "/de/annotate"
    )
    with pytest.raises(InputError, match="address"):
        service_addresses("lookup", {"service": "reconciliation"})
