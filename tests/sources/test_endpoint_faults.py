"""What services really do to a client, played by stand-ins."""

import base64
import copy
import pickle
import re
import threading
import time
from email.utils import formatdate

import numpy as np
import pytest
from sklearn.base import clone

from lodmine import GraphFeatures, InputError
from lodmine.errors import Cancelled
from lodmine.graph.needs import Hop, Needs
from lodmine.sources import http
from lodmine.sources.credentials import Credentials
from lodmine.sources.source import graph_around, summarise
from lodmine.sources.sparql import survey
from lodmine.sources.sparql.batches import FetchFailed
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.store import Store
from tests.servers import Response, StandIn

EX = "http://example.org/"
PREFIX = f"@prefix ex: <{EX}> . "
TREES = PREFIX + "ex:Alder a ex:Tree . ex:Birch a ex:Tree, ex:Pale . ex:Cedar a ex:Tree ; ex:near ex:Lake ."
FOREST = PREFIX + "".join(f"ex:t{n} a ex:Kind{n % 7} . " for n in range(120))
FOREST_IRIS = [f"{EX}t{n}" for n in range(120)]
ALL = "SELECT * { ?s ?p ?o }"
OUT = Needs.along(Hop())


@pytest.fixture
def at(tmp_path):
    """Makes endpoints that share a cache on disk but not in memory, as separate runs do."""
    return lambda server, **options: Endpoint(server.address, store=Store(tmp_path), **options)


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(http, "FIRST_WAIT", 0.001)


def first(*responses):
    """The fault that gives these responses, and then no more."""
    waiting = list(responses)
    return lambda request: waiting.pop(0) if waiting else None


def types_of(endpoint, iris):
    return GraphFeatures(endpoint, "types", "count").fit_transform(iris).toarray()


def test_an_unknown_entity_is_absent_and_one_without_features_is_not(at):
    with StandIn(TREES) as server:
        iris = [EX + "Alder", EX + "Aldre", EX + "Lake", "no iri at all", EX + "> } #"]
        graph = graph_around(at(server), iris, OUT)
        assert list(graph.terms.find(iris) >= 0) == [True, False, True, False, False]
        with pytest.raises(InputError, match="knows none"):
            types_of(at(server), [EX + "Aldre"])


def test_a_web_page_is_no_answer_and_is_not_cached(at):
    page = Response(b"<html>Welcome</html>", headers={"Content-Type": "text/html"})
    with StandIn(TREES, fault=first(page)) as server:
        with pytest.raises(InputError, match="gave no SPARQL results"):
            at(server).select(ALL)
        assert at(server).fetched_at is None
        assert len(at(server).select(ALL).rows) == 5


def test_an_entity_that_fails_is_named_and_alone_asked_for_again(at):
    iris = [EX + name for name in ("Alder", "Birch", "Cedar")]
    with StandIn(
        TREES, fault=lambda request: Response(status=500) if "Birch" in request.query else None
    ) as server:
        with pytest.raises(FetchFailed, match="Birch") as failure:
            types_of(at(server), iris)
        assert failure.value.failed == (f"<{EX}Birch>",)
        assert set(failure.value.found) == {f"<{EX}Alder>", f"<{EX}Cedar>"}
        server.fault, server.requests = first(), []
        assert types_of(at(server), iris).sum(axis=1).tolist() == [1, 2, 1]
        assert "Birch" in server.requests[0].query
        assert "Alder" not in server.requests[0].query


def test_a_server_that_always_fails_is_not_asked_for_every_entity(at):
    with StandIn(fault=lambda request: Response(b"Out of order", 500)) as server:
        with pytest.raises(FetchFailed, match="Out of order") as failure:
            types_of(at(server), [f"{EX}t{n}" for n in range(5_000)])
        assert len(failure.value.failed) == 5_000
        assert len(server.requests) < 150


@pytest.mark.parametrize("form", ["seconds", "date", "absent"])
def test_a_busy_server_is_waited_for(at, form):
    stated = {"seconds": "1", "date": formatdate(time.time() + 2, usegmt=True)}
    headers = {"Retry-After": stated[form]} if form in stated else {}
    steps = []
    with StandIn(TREES, fault=first(Response(status=429, headers=headers))) as server:
        assert len(at(server).select(ALL, lambda step, *_: steps.append(step)).rows) == 5
    assert form == "absent" or any("busy" in step for step in steps)


@pytest.mark.parametrize(("headers", "tries"), [({}, http.TRIES), ({"Retry-After": "86400"}, 1)])
def test_tries_and_waits_are_bounded(at, headers, tries):
    with StandIn(fault=lambda request: Response(status=429, headers=headers)) as server:
        with pytest.raises(InputError, match="busy"):
            types_of(at(server), FOREST_IRIS)
        assert len(server.requests) == tries


@pytest.mark.parametrize("during", ["a wait", "a request"])
def test_cancel_is_obeyed(at, during, monkeypatch):
    monkeypatch.setattr(http, "_quiet_until", {})
    released = threading.Event()

    def stall(request):
        if during == "a request":
            released.wait()
        return Response(status=429, headers={"Retry-After": "100"})

    def cancel(*_):
        if server.requests:
            raise Cancelled

    with StandIn(fault=stall) as server:
        try:
            with pytest.raises(Cancelled):
                graph_around(at(server), FOREST_IRIS, OUT, cancel)
        finally:
            released.set()


CUTS = {
    "half a binding": lambda whole: Response(whole.body[: whole.body.index(b"}}, {") + 20]),
    "text after the body": lambda whole: Response(whole.body + b"\nOperation timed out"),
    "a dropped connection": lambda whole: Response(whole.body[:50], headers={"Content-Length": "99999"}),
    "status 206": lambda whole: Response(whole.body.replace(b"Kind", b"Wrong"), 206),
    "S1TAT": lambda whole: Response(whole.body.replace(b"Kind", b"Wrong"), 200, {"X-SQL-State": "S1TAT"}),
    "QLever's timeout": lambda whole: Response(b'{"exception": "Operation timed out"}', 429),
    "status 400": lambda whole: Response(b"Too many arguments", 400),
    "status 413": lambda whole: Response(status=413),
}


@pytest.mark.parametrize("cut", CUTS)
def test_batches_shrink_until_answers_are_whole(at, cut):
    def refuse(request):
        return CUTS[cut](server.answer(request)) if request.query.count(EX) > 25 else None

    with StandIn(FOREST, fault=refuse) as server:
        step = GraphFeatures(at(server), "types", "count")
        assert np.array_equal(step.fit_transform(FOREST_IRIS).toarray(), np.eye(7)[np.arange(120) % 7])
        assert list(step.get_feature_names_out()) == [f"type: Kind{n}" for n in range(7)]


@pytest.mark.parametrize("cut", CUTS)
def test_a_cut_answer_to_a_single_query_is_an_error(at, cut):
    with StandIn(FOREST) as server:
        server.fault = lambda request: CUTS[cut](server.answer(request))
        with pytest.raises(http.TooMuch):
            at(server).select(ALL)


@pytest.mark.parametrize("stated", [True, False])
@pytest.mark.parametrize("types", [4, 5, 12])
def test_a_row_cap_loses_nothing(at, stated, types):
    def say_so(request):
        return Response(server.answer(request).body, headers={"X-SPARQL-MaxRows": "5"}) if stated else None

    turtle = TREES + "".join(f"ex:Oak a ex:T{n} . " for n in range(types))
    with StandIn(turtle, row_cap=5, fault=say_so) as server:
        assert types_of(at(server), [EX + "Oak", EX + "Birch"]).sum(axis=1).tolist() == [types, 2]
        ordered = at(server).select("SELECT ?o { ?s a ?o } ORDER BY DESC(?o) LIMIT 7").rows
        assert len(ordered) == 7
        assert ordered == sorted(ordered, key=lambda row: row[0][:-1], reverse=True)


def test_pages_that_overlap_are_an_error(at):
    def same_page(request):
        request.form["query"] = re.sub(r"OFFSET \d+", "", request.query)

    with StandIn(FOREST, row_cap=60, fault=same_page) as server, pytest.raises(InputError, match="add up"):
        at(server).select(ALL)


def test_blank_nodes_are_not_joined_across_pages(at):
    turtle = PREFIX + "ex:a ex:p [], [], [], [], [], [], [] ."
    with StandIn(turtle, row_cap=5) as server, pytest.raises(InputError, match="blank nodes"):
        graph_around(at(server), [EX + "a"], OUT)


@pytest.mark.parametrize(
    ("name", "outcome"),
    [
        ("select_ok_json", None),
        ("partial_timeout", "part of"),
        ("syntax_error", "SP030"),
        ("select_ok_xml", "no SPARQL"),
    ],
)
def test_recorded_replies_of_virtuoso(at, data, name, outcome):
    head, body = re.split(
        rb"\r?\n\r?\n", (data / f"replies/virtuoso-local/{name}.http").read_bytes(), maxsplit=1
    )
    status, *lines = head.decode().splitlines()
    headers = dict(line.split(": ", 1) for line in lines if line.startswith(("X-", "Content-Type")))
    with StandIn(fault=first(Response(body, int(status.split()[1]), headers))) as server:
        if outcome:
            with pytest.raises(InputError, match=outcome):
                at(server).select(ALL)
        else:
            assert '"Alaska Pacific University"@en' in [value for _, value in at(server).select(ALL).rows]


def test_an_interrupted_fetch_resumes(at):
    iris = [f"{EX}t{n}" for n in range(1_500)]

    def cancel(step, done, total):
        if done:
            raise Cancelled

    with StandIn(FOREST) as server:
        with pytest.raises(Cancelled):
            graph_around(at(server), iris, OUT, cancel)
        server.requests = []
        assert len(graph_around(at(server), iris, OUT)) == 120
        asked = sum(each.query.count(EX) for each in server.requests if "?key ?p ?far" in each.query)
        assert 0 < asked <= 1_300


def test_the_cache_serves_other_rows_and_runs_until_it_is_refreshed(at):
    with StandIn(FOREST) as server:
        types_of(at(server), FOREST_IRIS)
        endpoint, server.requests = at(server), []
        key, fetched = endpoint.key, endpoint.fetched_at
        assert types_of(endpoint, FOREST_IRIS[::3]).sum() == 40
        assert not server.requests
        server.store.update(f"INSERT DATA {{ <{EX}t0> a <{EX}New> }}")
        endpoint.refresh()
        assert endpoint.fetched_at is None
        assert at(server).key == endpoint.key != key
        assert types_of(endpoint, FOREST_IRIS[::3]).sum() == 41
        assert endpoint.fetched_at > fetched


@pytest.mark.parametrize(
    ("credentials", "header"),
    [
        (Credentials(user="ann", password="s3cret"), "Basic " + base64.b64encode(b"ann:s3cret").decode()),
        (Credentials(token="s3cret"), "Bearer s3cret"),
    ],
)
def test_secrets_and_what_they_fetched_stay_with_their_owner(at, tmp_path, credentials, header):
    def guard(request):
        return None if request.headers["Authorization"] == header else Response(status=401)

    with StandIn(TREES, fault=guard) as server:
        endpoint = at(server, credentials=credentials)
        step = GraphFeatures(endpoint, "types").fit([EX + "Alder"])
        assert clone(step).graph is copy.deepcopy(endpoint) is endpoint
        written = [path.read_bytes() for path in tmp_path.rglob("*.npy")]
        for text in (pickle.dumps(step), repr([endpoint, credentials, endpoint.key]).encode(), *written):
            assert b"s3cret" not in text
            assert header.encode() not in text
        wrong = Credentials(user="ann", password="guess")
        for other in (at(server), at(server, credentials=wrong), pickle.loads(pickle.dumps(endpoint))):
            with pytest.raises(InputError, match="refuses access"):
                types_of(other, [EX + "Alder"])


def test_credentials_in_the_environment_go_to_their_endpoint_alone(at, monkeypatch):
    with StandIn(TREES) as meant, StandIn(TREES) as other:
        monkeypatch.setenv("LODMINE_ENDPOINT", meant.address)
        monkeypatch.setenv("LODMINE_ENDPOINT_TOKEN", "s3cret")
        at(other).select(ALL)
        meant.fault = lambda request: Response(status=301, headers={"Location": other.address})
        assert len(at(meant).select(ALL).rows) == 5
        assert {each.headers["Authorization"] for each in meant.requests} == {"Bearer s3cret"}
        assert {each.headers["Authorization"] for each in other.requests} == {None}


def test_a_redirect_to_another_host_is_not_followed(at):
    with StandIn(TREES) as server, StandIn(TREES) as other:
        elsewhere = other.address.replace("127.0.0.1", "localhost")
        server.fault = lambda request: Response(status=302, headers={"Location": elsewhere})
        with pytest.raises(InputError, match="redirects to http://localhost"):
            at(server).select(ALL)
        assert not other.requests


def test_queries_are_posted_as_forms_under_lodmines_name(at):
    with StandIn(TREES) as server:
        at(server, default_graph=EX).select("# add these\nPREFIX add: <urn:x> " + ALL)
    request = server.requests[0]
    assert (request.method, request.form["default-graph-uri"]) == ("POST", EX)
    assert "add these" in request.query
    assert request.headers["User-Agent"].startswith("lodmine/")


def test_a_server_that_is_gone_is_said_to_be(at):
    with StandIn() as server:
        pass
    with pytest.raises(InputError, match="Cannot reach"):
        types_of(at(server), FOREST_IRIS)


def test_json_is_cached_and_a_failure_is_not(tmp_path):
    replies = first(Response(b"<html>"), Response(status=503), Response(b"[1]"))
    with StandIn(fault=replies) as server:
        with pytest.raises(InputError, match="no JSON"):
            http.get_json(server.address, {"q": "R&B"}, store=Store(tmp_path))
        for _ in range(2):
            assert http.get_json(server.address, {"q": "R&B"}, store=Store(tmp_path)) == [1]
    assert [(each.method, each.form) for each in server.requests[2:]] == [("GET", {"q": "R&B"})]


def test_the_summary_of_a_huge_endpoint_is_marked_as_partial(at, monkeypatch):
    monkeypatch.setattr(survey, "SAMPLES", (1_000, 50))

    def time_out(request):
        return None if "LIMIT 50" in request.query or "COUNT" not in request.query else Response(status=504)

    with StandIn(FOREST, fault=time_out) as server:
        summary = summarise(at(server))
    assert (summary.triples, summary.partial) == (None, True)
    assert sum(use.count for use in summary.classes) == 50


def test_wikidata_has_features_on_direct_claims_named_by_their_properties(at):
    turtle = """
        @prefix wd: <http://www.wikidata.org/entity/> . @prefix wdt: <http://www.wikidata.org/prop/direct/> .
        @prefix wikibase: <http://wikiba.se/ontology#> .
        @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
        wd:Q1 wdt:P31 wd:Q2 ; wdt:P214 "0815" ; <http://www.wikidata.org/prop/P31> wd:S1 .
        wd:Q1 rdfs:label "Ulm"@mul .
        wd:Q2 rdfs:label "Stadt"@de, "city"@mul .
        wd:P31 rdfs:label "instance of"@en .
        wd:P214 wikibase:directClaim wdt:P214 ; wikibase:propertyType wikibase:ExternalId .
    """
    with StandIn(turtle) as server:
        step = GraphFeatures(at(server, preset="wikidata"), "rel_out+values").fit(["wd:Q1"])
        assert list(step.get_feature_names_out()) == ["out: instance of", "instance of → city"]


def test_dbpedias_housekeeping_is_left_out_unless_it_is_asked_for(at):
    dbo = "http://dbpedia.org/ontology/"
    with StandIn(
        f"{PREFIX} ex:a <{dbo}wikiPageID> 7 ; <{dbo}wikiPageRedirects> ex:b ; ex:p ex:c ."
    ) as server:
        endpoint = at(server, preset="dbpedia")
        assert len(graph_around(endpoint, [EX + "a"], OUT)) == 1
        redirects = Needs.along(Hop(via=(dbo + "wikiPageRedirects",)))
        assert len(graph_around(endpoint, [EX + "a"], OUT | redirects)) == 2
