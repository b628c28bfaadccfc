"""The kernels' CPU time and peak memory, without words, beside GraKeL and mustard.

python -m benchmarks.kernels AIFB_FOLDER

Ends with status 1 if a target is missed. mustard is in no package registry, so its time is an estimate: its
recorded time, scaled by how long rdflib takes to parse AIFB here and took there.
"""

import argparse
import gzip
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.aifb_copies import write_copies
from benchmarks.measuring import alone, peak_of
from lodmine.features.choice import Choice
from lodmine.features.counting import RowEntities, count_rows
from lodmine.graph.graph import Graph
from lodmine.graph.names import excluding
from lodmine.sources.files import read_files

RECORDED_PARSE = 0.7
RECORDED_MUSTARD = {
    # (copies, kernel, depth): seconds, warm
    (1, "wl", 2): 0.72,
    (1, "wl", 3): 2.8,
    (1, "paths", 2): 0.18,
    (1, "paths", 3): 2.5,
    (10, "wl", 2): 4.7,
    (10, "wl", 3): 30.0,
    (10, "paths", 2): 0.91,
    (10, "paths", 3): 20.0,
}
LEAST_RATIO = {"wl": 10, "paths": 5}
MOST_MEGABYTES = 2000
ITERATIONS = 4

Files = tuple[Path, Path]


def least_cpu(work: Callable[[], object], runs: int = 3) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times)


def loaded(files: Files) -> tuple[Graph, RowEntities]:
    """As in published work, only the target and its inverse are left out."""
    graph = excluding(read_files([files[0]]), ["affiliation", "employs"])
    return graph, RowEntities.find(graph, [[iri] for iri in pd.read_csv(files[1])["iri"]])


def time_rdflib(aifb: Path) -> float:
    import rdflib

    text = gzip.decompress((aifb / "graph.n3.gz").read_bytes())
    return least_cpu(lambda: rdflib.Graph().parse(data=text, format="n3"))


def time_lodmine(files: Files, kernel: str, depth: int) -> tuple[float, float]:
    """Seconds, and the whole process's peak in megabytes. Each run has a graph without index or memo."""
    graph, rows = loaded(files)
    options = {"depth": depth, "words": False} | ({"iterations": ITERATIONS} if kernel == "wl" else {})
    seconds = least_cpu(lambda: count_rows(replace(graph), rows, Choice(kernel, options)))
    return seconds, peak_of("self")


def time_grakel(files: Files, depth: int) -> float:
    """Only its relabelling and counting: cutting out the subgraphs and the Gram matrix are not charged."""
    from grakel.kernels import WeisfeilerLehman

    graph, rows = loaded(files)
    subgraphs = [subgraph(graph, int(entity), depth) for entity in rows.entities]
    return least_cpu(lambda: WeisfeilerLehman(n_iter=ITERATIONS).fit(subgraphs), runs=1)


def subgraph(graph: Graph, entity: int, depth: int) -> list[dict[int, Any]]:
    """An entity's successor lists and labels. GraKeL reads no edge labels, so each edge is a vertex."""
    root_label, literal_label = -1, -2
    successors: dict[int, list[int]] = {0: []}
    labels, vertices, front = {0: root_label}, {entity: 0}, [entity]

    def add(label: int) -> int:
        vertex = len(labels)
        labels[vertex], successors[vertex] = label, []
        return vertex

    for _ in range(depth):
        edges, fresh = graph.edges(np.array(front, int)), []
        for owner, predicate, other in zip(*(column.tolist() for column in edges), strict=True):
            literal = other < graph.terms.first_iri
            if not literal and other not in vertices:
                vertices[other] = add(other)
                fresh.append(other)
            edge = add(predicate)
            successors[vertices[front[owner]]].append(edge)
            successors[edge].append(add(literal_label) if literal else vertices[other])
        front = fresh
    return [successors, labels]


def main(aifb: Path, grakel_depth: int) -> bool:
    parse = alone(time_rdflib, aifb)
    print(f"rdflib parses AIFB in {parse:.2f} s.\n")
    print("| Copies | Kernel | Depth | CPU s | Peak MB | Times mustard | Times GraKeL | Targets |")
    print("|---|---|---|---|---|---|---|---|")
    all_met = True
    with TemporaryDirectory() as folder:
        files = {copies: alone(write_copies, aifb, Path(folder, str(copies)), copies) for copies in (1, 10)}
        for (copies, kernel, depth), recorded in RECORDED_MUSTARD.items():
            seconds, peak = alone(time_lodmine, files[copies], kernel, depth)
            ratios = [recorded * parse / RECORDED_PARSE / seconds]
            if kernel == "wl" and (depth <= grakel_depth or copies == 1):
                ratios.append(alone(time_grakel, files[copies], depth) / seconds)
            met = min(ratios) >= LEAST_RATIO[kernel] and peak < MOST_MEGABYTES
            all_met &= met
            shown = [*(f"{ratio:.0f}" for ratio in ratios), ""][:2]
            cells = [
                copies,
                kernel,
                depth,
                f"{seconds:.3f}",
                f"{peak:.0f}",
                *shown,
                "met" if met else "MISSED",
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)
    return all_met


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("aifb", type=Path, help="the folder with graph.n3.gz and table.csv")
    parser.add_argument("--grakel-depth", type=int, default=2, help="how deep GraKeL goes on the ten copies")
    sys.exit(not main(**vars(parser.parse_args())))
