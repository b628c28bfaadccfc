"""The same small graph as a file and behind real servers."""

import pytest

from lodmine.linking import excerpt
from lodmine.sources.sparql.endpoint import Endpoint
from tests import servers
from tests.linking.world import WORLD, graph_of


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    """Stand-ins can get the same port, and must not get each other's cached answers."""
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


@pytest.fixture(scope="session")
def world():
    return graph_of(WORLD)


@pytest.fixture(scope="session")
def oxigraph_world():
    if not servers.OXIGRAPH:
        pytest.skip("Oxigraph is not installed")
    with servers.oxigraph(WORLD.encode()) as address:
        yield Endpoint(address)


@pytest.fixture(scope="session")
def virtuoso_world():
    if not servers.VIRTUOSO:
        pytest.skip("Virtuoso is not installed")
    with servers.virtuoso({"urn:world": WORLD.encode()}, row_cap=25) as address:
        yield Endpoint(address, default_graph="urn:world")


@pytest.fixture(params=["world", "oxigraph_world", "virtuoso_world"])
def source(request):
    """A source whose labels can all be had."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=["world", "oxigraph_world", "virtuoso_world", "oxigraph_large", "virtuoso_large"])
def any_source(request, monkeypatch):
    """Also as an endpoint with too many labels to fetch."""
    if request.param.endswith("_large"):
        monkeypatch.setattr(excerpt, "MOST_LABELS", 3)
    return request.getfixturevalue(request.param.replace("_large", "_world"))
