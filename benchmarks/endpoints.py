"""Relation features for ten times AIFB from one Oxigraph server: lodmine with a cold cache, and kgextension.

python -m venv PEER && PEER/bin/pip install kgextension pandas==1.5.3 "numpy<2"
python -m benchmarks.endpoints AIFB_FOLDER PEER/bin/python
"""

import argparse
import json
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

import pandas as pd

from benchmarks.aifb_copies import write_copies
from lodmine import GraphFeatures
from lodmine.sources.sparql.endpoint import Endpoint
from lodmine.store import Store
from tests.servers import oxigraph

DIRECTIONS = {"rel_out": ["Out"], "rel_in": ["In"], "rel_in_out": ["In", "Out"]}

PEER = """
import json, sys, time
import pandas as pd
from kgextension.generator import unqualified_relation_generator
from kgextension.sparql_helper import RemoteEndpoint

address, table, *directions = sys.argv[1:]
rows, endpoint = pd.read_csv(table)[["iri"]], RemoteEndpoint(address)
started = time.perf_counter()
frames = [
    unqualified_relation_generator(
        rows, "iri", endpoint, direction=direction, result_type="count", progress=False, caching=False
    )
    for direction in directions
]
seconds = time.perf_counter() - started
print(json.dumps([seconds, sum(float(frame.drop(columns="iri").sum().sum()) for frame in frames)]))
"""


def with_lodmine(address: str, table: Path, features: str) -> tuple[float, float]:
    """The seconds that it takes, and the sum of all counts."""
    iris = pd.read_csv(table)["iri"]
    with tempfile.TemporaryDirectory() as cache:
        started = time.perf_counter()
        step = GraphFeatures(Endpoint(address, store=Store(Path(cache))), features, "count")
        matrix = step.fit_transform(iris)
        step.get_feature_names_out()
        return time.perf_counter() - started, matrix.sum()


def with_kgextension(address: str, table: Path, features: str, python: Path) -> tuple[float, float]:
    command = [python.absolute(), "-W", "ignore", "-c", PEER, address, table, *DIRECTIONS[features]]
    # It leaves a file of rate limits in the folder that it runs in.
    finished = subprocess.run(command, cwd=table.parent, stdout=subprocess.PIPE, check=True)
    return tuple(json.loads(finished.stdout.splitlines()[-1]))


def compare(aifb: Path, python: Path, copies: int, repeats: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        graph, table = write_copies(aifb, Path(folder), copies)
        with oxigraph(graph.read_bytes()) as address:
            print("| Features | Triples | lodmine (s) | kgextension (s) | Ratio |\n|---|---|---|---|---|")
            for features in DIRECTIONS:
                runs = [
                    (
                        *with_lodmine(address, table, features),
                        *with_kgextension(address, table, features, python),
                    )
                    for _ in range(repeats)
                ]
                ours, total, theirs, their_total = map(median, zip(*runs, strict=True))
                if total != their_total:
                    raise SystemExit(
                        f"{features}: lodmine counts {total} triples, kgextension {their_total}."
                    )
                print(f"| `{features}` | {total:,.0f} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("aifb", type=Path, help="the folder with graph.n3.gz and table.csv")
    parser.add_argument("python", type=Path, help="the interpreter of kgextension's environment")
    parser.add_argument("--copies", type=int, default=10)
    parser.add_argument("--repeats", type=int, default=3)
    compare(**vars(parser.parse_args()))
