"""Servers on loopback for tests and benchmarks: real Oxigraph, Virtuoso and Dask, and a stand-in for SPARQL."""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import pyoxigraph as ox

RESULTS = "application/sparql-results+json"
OXIGRAPH = shutil.which("oxigraph", path=Path(sys.executable).parent) or shutil.which("oxigraph")
VIRTUOSO = shutil.which("virtuoso-t")

Graphs = Mapping[str, bytes]
"""Turtle or N-Triples, by the IRI of the named graph that it goes into."""


@contextmanager
def oxigraph(graphs: Graphs | bytes) -> Iterator[str]:
    """The address of an Oxigraph server. Bare bytes go into its default graph."""
    with tempfile.TemporaryDirectory() as folder:
        for name, text in ({"": graphs} if isinstance(graphs, bytes) else graphs).items():
            load = [OXIGRAPH, "load", "-l", folder, "--format", "ttl", "--lenient"]
            subprocess.run(load + ["--graph", name] * bool(name), input=text, check=True, capture_output=True)
        (port,) = free_ports(1)
        with _running([OXIGRAPH, "serve-read-only", "-l", folder, "-b", f"127.0.0.1:{port}"], folder, port):
            yield f"http://127.0.0.1:{port}/query"


@contextmanager
def virtuoso(graphs: Graphs, *, row_cap: int = 500) -> Iterator[str]:
    """The address of a Virtuoso server. Without a default graph, its own triples show too."""
    with tempfile.TemporaryDirectory() as folder:
        sql_port, port = free_ports(2)
        Path(folder, "virtuoso.ini").write_text(
            "[Database]\nDatabaseFile = v.db\nErrorLogFile = v.log\nLockFile = v.lck\n"
            "TransactionFile = v.trx\nxa_persistent_file = v.pxa\n"
            f"[Parameters]\nServerPort = 127.0.0.1:{sql_port}\nDisableUnixSocket = 1\n"
            f"DirsAllowed = {folder}\nNumberOfBuffers = 20000\n"
            f"[HTTPServer]\nServerPort = 127.0.0.1:{port}\nServerThreads = 10\n"
            f"[SPARQL]\nResultSetMaxRows = {row_cap}\n"
        )
        script = ""
        for number, (name, text) in enumerate(graphs.items()):
            Path(folder, f"{number}.ttl").write_bytes(text)
            script += f"DB.DBA.TTLP(file_to_string_output('{folder}/{number}.ttl'), '', '{name}', 255);\n"
        with _running([VIRTUOSO, "+configfile", "virtuoso.ini", "+foreground"], folder, port):
            isql = ["isql-vt", f"127.0.0.1:{sql_port}", "dba", "dba"]  # a new database's own account
            loaded = subprocess.run(isql, input=script, text=True, check=True, capture_output=True)
            if "*** Error" in loaded.stdout + loaded.stderr:
                raise RuntimeError(loaded.stdout + loaded.stderr)
            yield f"http://127.0.0.1:{port}/sparql"


@dataclass
class DaskCluster:
    address: str
    scheduler: subprocess.Popen
    workers: dict[str, subprocess.Popen]
    """By name."""


@contextmanager
def dask_cluster(workers: int = 2) -> Iterator[DaskCluster]:
    """A scheduler, and worker processes of one thread each that nothing restarts."""
    from distributed import Client

    port, *ports = free_ports(1 + workers)
    address = f"tcp://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:

        def start(own_port: int, *arguments: str) -> subprocess.Popen:
            place = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
            line = [sys.executable, "-m", "dask", *arguments, str(own_port), *place]
            return stack.enter_context(_running(line, folder, own_port))

        cluster = DaskCluster(address, start(port, "scheduler", "--port"), {})
        for name, own_port in ((f"worker{each}", each) for each in ports):
            settings = ["--name", name, "--nthreads", "1", "--no-nanny"]
            cluster.workers[name] = start(own_port, "worker", address, *settings, "--worker-port")
        with Client(address, set_as_default=False) as client:
            while len(client.nthreads()) < workers:
                time.sleep(0.05)
        yield cluster


def free_ports(number: int) -> list[int]:
    sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(number)]
    ports = [each.getsockname()[1] for each in sockets]
    for each in sockets:
        each.close()
    return ports


@contextmanager
def _running(command: list, folder: str, port: int) -> Iterator[subprocess.Popen]:
    process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        deadline = time.monotonic() + 120
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{command[0]} did not start")
            time.sleep(0.05)
        yield process
    finally:
        process.kill()
        process.wait()


@dataclass(frozen=True)
class Request:
    method: str
    path: str
    headers: Message
    form: dict[str, str]
    """The parameters of the address and of the body."""

    @property
    def query(self) -> str:
        return self.form.get("query", "")


@dataclass(frozen=True)
class Response:
    body: bytes = b""
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict)


class StandIn(ThreadingHTTPServer):
    """An endpoint over some Turtle that keeps its `requests`. Use it in a `with`, at `address`.

    `fault` sees each request first, and may answer in the endpoint's place; so any web service can be played.
    `row_cap` cuts answers without a word. Blank nodes are renamed in each answer, as the standard allows.
    """

    def __init__(
        self,
        turtle: str | bytes = "",
        *,
        fault: Callable[[Request], Response | None] = lambda request: None,
        row_cap: int | None = None,
    ) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.store = ox.Store()
        self.store.load(turtle, ox.RdfFormat.TURTLE, lenient=True)
        self.fault = fault
        self.row_cap = row_cap
        self.requests: list[Request] = []
        self.address = f"http://127.0.0.1:{self.server_port}/sparql"

    def __enter__(self) -> "StandIn":
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_) -> None:
        self.shutdown()
        self.server_close()

    def answer(self, request: Request) -> Response:
        """What the endpoint says when nothing is at fault."""
        try:
            results = json.loads(self.store.query(request.query).serialize(format=ox.QueryResultsFormat.JSON))
        except SyntaxError as error:
            return Response(str(error).encode(), 400)
        rows = results["results"]["bindings"] = results["results"]["bindings"][: self.row_cap]
        names: dict[str, str] = {}
        for term in (term for row in rows for term in row.values() if term["type"] == "bnode"):
            term["value"] = names.setdefault(term["value"], f"b{len(names)}")
        return Response(json.dumps(results).encode(), headers={"Content-Type": RESULTS})


class _Handler(BaseHTTPRequestHandler):
    server: StandIn

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        parts = urlsplit(self.path)
        request = Request(self.command, parts.path, self.headers, dict(parse_qsl(f"{parts.query}&{body}")))
        self.server.requests.append(request)
        response = self.server.fault(request) or self.server.answer(request)
        self.send_response(response.status)
        for name, value in {"Content-Length": str(len(response.body)), **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(response.body)

    do_GET = do_POST

    def log_message(self, *_) -> None:
        pass
