"""Types, relations and qualified relations beside kgextension, from a graph in memory and from an endpoint."""

import json
import signal
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import pandas as pd

import lodmine
from benchmarks.aifb_copies import write_copies
from benchmarks.measuring import Cost, Setting, against, measured, show
from lodmine.sources.source import Source
from lodmine.store import Store
from tests.servers import oxigraph

PATIENCE_SECONDS = 60
REPEATS = 3

# kgextension asks the public DBpedia by default, so it is always given its endpoint.
PEER = """
import json, signal, sys, time
import pandas as pd
from kgextension import generator
from kgextension.sparql_helper import LocalEndpoint, RemoteEndpoint

place, table, features, repeats, patience = sys.argv[1:]
rows = pd.read_csv(table)[["iri"]]
endpoint = RemoteEndpoint(place) if place.startswith("http") else LocalEndpoint(place)
if not place.startswith("http"):
    endpoint.initialize()
kind, _, way = features.partition("_")
generate = {
    "types": generator.direct_type_generator,
    "rel": generator.unqualified_relation_generator,
    "qualified": generator.qualified_relation_generator,
}[kind]
options = {"direction": way.title()} if way else {}
options["prefix_lookup"] = {"rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#"}
times = []
signal.alarm(int(patience))
while len(times) < int(repeats) and sum(times) < 3:
    started = time.perf_counter()
    frame = generate(rows.copy(), "iri", endpoint, result_type="count", progress=False, caching=False, **options)
    times.append(time.perf_counter() - started)
peak = int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) * 1024 / 1e6
print(json.dumps([min(times), peak, float(frame.drop(columns="iri").sum().sum())]))
"""


def with_lodmine(fresh: Iterator[Source], table: Path, features: str) -> tuple[Cost, float]:
    """The least cost of counting in sources that have no index or cache yet, and the sum of all counts."""
    iris, sums = pd.read_csv(table)["iri"], []

    def counting(source: Source) -> None:
        sums.append(lodmine.GraphFeatures(source, features, "count").fit_transform(iris).sum())

    sources = [next(fresh) for _ in range(REPEATS)]
    return min(measured(lambda source=source: counting(source)) for source in sources), sums[0]


def with_kgextension(python: Path, place: object, table: Path, features: str) -> tuple[Cost, float] | None:
    """None if it takes too long. Its parsing is not timed, and neither is lodmine's."""
    line = [python, "-W", "ignore", "-c", PEER, place, table, features, REPEATS, PATIENCE_SECONDS]
    # It leaves a file of rate limits in the folder that it runs in.
    ended = subprocess.run(list(map(str, line)), cwd=table.parent, stdout=subprocess.PIPE)
    if ended.returncode == -signal.SIGALRM:
        return None
    ended.check_returncode()
    seconds, peak, total = json.loads(ended.stdout.splitlines()[-1])
    return Cost(seconds, peak), total


def compared(
    setting: Setting, fresh: Iterator[Source], place: object, table: Path, features: str, least: int
) -> list[object]:
    ours, total = with_lodmine(fresh, table, features)
    theirs = with_kgextension(setting.kgextension, place, table, features)
    if theirs is None:
        ratio, verdict = against(ours.seconds, PATIENCE_SECONDS, least)
        return [ours, f"over {PATIENCE_SECONDS} s", f"over {ratio}", verdict]
    if total != theirs[1]:
        raise SystemExit(f"{features}: lodmine's counts add up to {total}, and kgextension's to {theirs[1]}.")
    return [ours, theirs[0], *against(ours.seconds, theirs[0].seconds, least)]


def rows(setting: Setting) -> Iterator[list[object]]:
    for copies in (1, 10):
        file, table = write_copies(setting.data / "aifb", setting.folder(), copies)
        graph = lodmine.load_graph(file)
        copies_of_graph = (replace(graph) for _ in count())
        for features in ("types", "rel_out", "rel_in", "qualified_out"):
            yield [
                f"`{features}`",
                f"{copies} × AIFB",
                *compared(setting, copies_of_graph, file, table, features, 50),
            ]
    with oxigraph(file.read_bytes()) as address:
        endpoints = (lodmine.Endpoint(address, store=Store(setting.folder())) for _ in count())
        for features in ("rel_out", "rel_in"):
            yield [
                f"`{features}`",
                "10 × AIFB in Oxigraph",
                *compared(setting, endpoints, address, table, features, 5),
            ]


def generators_part(setting: Setting) -> None:
    """Types, relations and qualified relations beside kgextension."""
    if not setting.kgextension.exists():
        print(f'Not run: there is no {setting.kgextension}. "make bench" installs it.\n')
        return
    show(["Features", "From", "lodmine", "kgextension", "Ratio", "Target"], rows(setting))
