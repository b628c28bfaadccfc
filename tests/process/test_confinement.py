"""What a visitor uploads reaches no file of the server, runs no code, and fetches nothing."""

import io
import json
import pickle
import stat
import zipfile
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest

import lodmine
from lodmine.errors import InputError
from lodmine.hosting import ALLOW_VARIABLE
from lodmine.process.description import Process
from lodmine.process.pipeline import Pipeline
from lodmine.process.project import MANIFEST
from lodmine.process.project_file import MOST_MEMBERS, open_project, project_bytes
from lodmine.ui.bench import permit
from tests import villages
from tests.servers import Response, StandIn

SECRET = "a secret of the server"
RECORD = {"file": "arrays/a.npz", "process": "format = 1", "time": "2026-01-01T00:00:00Z"}
RDF = '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns:e="http://example.org/">%s</r:RDF>'
THING = RDF % '<r:Description r:about="http://example.org/a"><e:p>%s</e:p></r:Description>'


@pytest.fixture
def listener():
    """An address that nothing may call."""
    with StandIn() as server:
        yield server.address
    assert server.requests == []


@pytest.fixture
def secret(tmp_path):
    path = tmp_path / "secret.csv"
    path.write_text(f"name\n{SECRET}\n")
    return path


def opened(tmp_path, members=(), **manifest):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(MANIFEST, json.dumps({"format": 1, "title": "", "process": "format = 1"} | manifest))
        for name, content in members:
            archive.writestr(name, content)
    return open_project(buffer, tmp_path / "opened")


def npz(write, **arrays):
    buffer = io.BytesIO()
    write(buffer, **arrays)
    return buffer.getvalue()


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


@pytest.mark.parametrize("way", ["../secret.csv", "{secret}", "~/secret.csv", "files/../../secret.csv"])
def test_no_part_of_a_project_refers_to_a_file_beyond_it(tmp_path, secret, way, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    way = way.format(secret=secret)
    naming = f'[[graph]]\nfiles = ["{way}"]'
    for at, (manifest, use) in enumerate(
        [
            ({"process": naming}, repr),
            ({"new_rows": way}, lambda project: project_bytes(project, project.pipeline())),
            ({"new_graphs": [way]}, lambda project: project_bytes(project, project.pipeline())),
            ({"runs": [RECORD | {"file": way}]}, lambda project: project.results(project.run)),
            ({"runs": [RECORD | {"process": naming}]}, lambda project: project.run),
            ({"links": {"a": RECORD | {"process": naming}}}, lambda it: it.pipeline().saved_links("")),
        ]
    ):
        with pytest.raises(InputError, match="only to its own files"):
            use(opened(tmp_path / str(at), **manifest))


def test_links_and_paths_in_an_archive_stay_inside_its_folder(tmp_path, secret):
    link = zipfile.ZipInfo("table.csv")
    link.create_system, link.external_attr = 3, (stat.S_IFLNK | 0o777) << 16
    members = [(link, str(secret)), ("../secret.csv", "changed"), (str(secret), "changed")]
    project = opened(tmp_path, members, process='[table]\npath = "table.csv"')
    assert project.inside("table.csv").read_text() == str(secret)
    assert SECRET in secret.read_text()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["opened", "secret.csv"]


def test_a_project_of_countless_files_is_refused(tmp_path):
    with pytest.raises(InputError, match="more than 10,000 files"):
        opened(tmp_path, [(str(at), "") for at in range(MOST_MEMBERS)])


def test_saved_arrays_are_never_unpickled_or_inflated(tmp_path):
    trap = Trap(tmp_path / "sprung")
    stored = Path(__file__).with_name("stored") / "format-1.lodmine"
    good = open_project(stored, tmp_path / "good")
    arrays = dict(np.load(good.inside(good.run.file)))
    for at, content in enumerate(
        [
            pickle.dumps(trap),
            npz(np.savez, about=np.array([trap], object)),
            npz(np.savez_compressed, **arrays, padding=np.zeros(10**6)),
        ]
    ):
        project = opened(tmp_path / str(at), [(RECORD["file"], content)], runs=[RECORD])
        with pytest.raises(InputError, match="damaged"):
            project.results(project.run)
    for name in ("table.pkl", "table.csv", "table.parquet", "table.xlsx"):
        (tmp_path / name).write_bytes(pickle.dumps(trap))
        with suppress(InputError):
            lodmine.read_table(tmp_path / name)
    assert not trap.path.exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("context.jsonld", '{"@context": "URL", "@id": "http://example.org/a", "p": 1}'),
        ("import.jsonld", '{"@context": {"@version": 1.1, "@import": "URL"}, "p": 1}'),
        ("scoped.jsonld", '{"@context": {"p": {"@id": "urn:p", "@context": "URL"}}, "p": {"p": 1}}'),
        ("entity.rdf", '<!DOCTYPE r [<!ENTITY x SYSTEM "URL">]>' + THING % "&x;"),
        ("parameter.rdf", '<!DOCTYPE r [<!ENTITY % x SYSTEM "URL"> %x;]>' + THING % "a"),
        ("doctype.rdf", '<!DOCTYPE r SYSTEM "URL">' + THING % "a"),
        ("include.rdf", THING % '<i:include xmlns:i="http://www.w3.org/2001/XInclude" href="URL"/>'),
        ("imports.ttl", "@base <URL> . <> <http://www.w3.org/2002/07/owl#imports> <URL> ."),
        ("semantics.n3", "{ <URL> <http://www.w3.org/2000/10/swap/log#semantics> ?f } => ?f ."),
    ],
)
def test_no_parser_fetches_an_address_or_a_file(tmp_path, listener, secret, name, text):
    for url in (listener, secret.as_uri()):
        (tmp_path / name).write_text(text.replace("URL", url))
        try:
            said = str(lodmine.load_graph(tmp_path / name).terms.texts.to_pylist())
        except InputError as error:
            said = str(error)
        assert SECRET not in said


@pytest.mark.parametrize(
    "query",
    [
        "SELECT ?entity ?o { SERVICE <URL> { ?entity ?p ?o } }",
        "SELECT ?entity ?o { ?entity ?p ?o service silent <URL> { ?entity ?q ?r } }",
        "SELECT ?entity ?o { ?entity ?p ?o FILTER EXISTS { SERVIC\\u0045 <URL> { ?a ?b ?c } } }",
        "SELECT ?entity ?o FROM <URL> { ?entity ?p ?o }",
        "SELECT ?entity ?o FROM NAMED <URL> { GRAPH ?g { ?entity ?p ?o } }",
        "LOAD <URL>",
    ],
)
def test_a_query_over_files_calls_no_address(tmp_path, listener, query):
    query, folder = query.replace("URL", listener), villages.write(tmp_path)
    for changes in (
        {"table": {"query": query}, "link": []},
        {"features": [{"set": "sparql", "query": query}]},
    ):
        with pytest.raises(InputError, match=r"SERVICE|FROM|LOAD"):
            lodmine.run(Process.of(villages.described(folder, **changes)))


def test_saved_links_call_no_endpoint(tmp_path, listener):
    process = f'[table]\ninstances = "{villages.EX}Village"\n[[graph]]\nendpoint = "{listener}"'
    project = opened(tmp_path, links={"a": RECORD | {"process": process}})
    with pytest.raises(InputError, match="damaged"):
        project.pipeline().saved_links("")


@pytest.mark.parametrize(
    "changes",
    [
        '{"graph": [{"endpoint": "URL"}]}',
        '{"link": [{"column": "village", "method": "lookup", "address": "URL"}]}',
        '{"link": [{"column": "village", "method": "lookup", "service": "reconciliation", "address": "URL"}]}',
        '{"link": [{"column": "village", "method": "text", "service": "spotlight", "address": "URL"}]}',
    ],
)
def test_a_shared_server_calls_no_service_that_its_operator_did_not_name(
    tmp_path, listener, monkeypatch, changes
):
    monkeypatch.setenv(ALLOW_VARIABLE, listener + "-of-the-operator")
    described = villages.described(villages.write(tmp_path), **json.loads(changes.replace("URL", listener)))
    with pytest.raises(InputError, match="does not let visitors reach"):
        opened(tmp_path).pipeline(Process.of(described), permit=permit).results()


def test_a_visitors_query_cannot_make_the_operators_endpoint_call_another(tmp_path, listener, monkeypatch):
    def rows(pattern):
        query = f"SELECT ?service WHERE {{ {pattern} }}"
        process = Process.of({"table": {"query": query}, "graph": [{"endpoint": named.address}]})
        return Pipeline(process, permit=partial(permit, process=process)).table

    with StandIn(villages.turtle()) as named:
        monkeypatch.setenv(ALLOW_VARIABLE, named.address)
        pattern = f"?service a <{villages.EX}Village>"
        assert len(rows(pattern)) == len(villages.NAMES)
        with pytest.raises(InputError, match="leave SERVICE out"):
            rows(f"SERVICE <{listener}> {{ {pattern} }}")


@pytest.mark.parametrize("host", ["localhost", "127.0.0.1"], ids=["another host", "another port"])
def test_a_named_endpoint_cannot_send_a_shared_server_elsewhere(tmp_path, listener, monkeypatch, host):
    moved = Response(status=307, headers={"Location": listener.replace("127.0.0.1", host)})
    with StandIn(fault=lambda _: moved) as named:
        monkeypatch.setenv(ALLOW_VARIABLE, named.address)
        process = Process.of(
            villages.described(villages.write(tmp_path), graph=[{"endpoint": named.address}])
        )
        with pytest.raises(InputError, match="redirects to"):
            opened(tmp_path).pipeline(process, permit=permit).results()


def test_what_one_visitors_password_fetched_is_not_there_for_another(tmp_path):
    right = lodmine.Credentials(token="right")

    def locked(request):
        return None if request.headers["Authorization"] == right.header else Response(status=401)

    with StandIn(villages.turtle(), fault=locked) as endpoint:
        described = villages.described(villages.write(tmp_path), graph=[{"endpoint": endpoint.address}])
        project, process = opened(tmp_path), Process.of(described)
        assert project.pipeline(process, credentials={endpoint.address: right}).results().verdict.best
        for others in ({}, {endpoint.address: lodmine.Credentials(token="wrong")}):
            with pytest.raises(InputError, match="refuses access"):
                project.pipeline(process, credentials=others).results()
