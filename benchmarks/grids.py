"""Whole grids on real data: beside a plain script, on a cluster, and the second paper's protocols."""

import gzip
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rdflib
import tomli_w
from sklearn.feature_extraction import DictVectorizer
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer, Normalizer
from sklearn.tree import DecisionTreeClassifier

import lodmine
from benchmarks.measuring import PROCESSES, Cost, Setting, against, alone, command, judged, measured, show
from lodmine.examples import EXAMPLES
from tests.servers import dask_cluster

SETS = ("types", "values", "rel_in", "rel_out")
STRATEGIES = ("binary", "count", "relative", "tfidf")
LEARNERS = ("naive_bayes", "knn", "c45")
MOST_PROTOCOL_SECONDS = 300


def plain_grid(folder: Path) -> None:
    """What a careful person would write with rdflib and scikit-learn."""
    table, graph = pd.read_csv(folder / "table.csv"), rdflib.Graph()
    graph.parse(data=gzip.decompress((folder / "graph.nt.gz").read_bytes()), format="nt")
    facts: list[Callable[[rdflib.URIRef], Any]] = [
        lambda node: graph.objects(node, rdflib.RDF.type),
        lambda node: (p + o for p, o in graph.predicate_objects(node) if isinstance(o, rdflib.URIRef)),
        lambda node: graph.predicates(None, node),
        lambda node: graph.predicates(node),
    ]
    for find in facts:
        counts = DictVectorizer().fit_transform(
            Counter(map(str, find(rdflib.URIRef(iri)))) for iri in table["iri"]
        )
        counts.indices, counts.indptr = counts.indices.astype(np.int32), counts.indptr.astype(np.int32)
        for weighting in (Binarizer(), "passthrough", Normalizer("l1"), TfidfTransformer()):
            for learner in (
                MultinomialNB(),
                KNeighborsClassifier(3),
                DecisionTreeClassifier(criterion="entropy"),
            ):
                cross_val_score(make_pipeline(weighting, learner), counts, table["label"], cv=10)


def write_grid(aaup: Path, folder: Path, learners: Sequence[str]) -> Path:
    process = {
        "table": {"path": str(aaup / "table.csv"), "target": "label"},
        "graph": [{"files": [str(aaup / "graph.nt.gz")]}],
        "link": [{"column": "iri", "method": "iri"}],
        "features": [{"set": name, "strategies": STRATEGIES} for name in SETS],
        "evaluate": {"learners": learners},
    }
    (folder / "aaup.toml").write_text(tomli_w.dumps(process))
    return folder / "aaup.toml"


def with_lodmine(*processes: Path) -> list[Cost]:
    lodmine.run(EXAMPLES["income"].path)  # imports and compiled code count on neither side
    return [measured(lambda path=path: lodmine.run(path).scores) for path in processes]


def with_plain_script(aaup: Path) -> Cost:
    return measured(lambda: plain_grid(aaup))


def aaup_rows(setting: Setting) -> Iterator[list[object]]:
    aaup, out = setting.data / "aaup", setting.folder()
    grid, wider = (write_grid(aaup, setting.folder(), each) for each in (LEARNERS, (*LEARNERS, "logistic")))
    setting.empty_cache()
    (ours, more), plain = alone(with_lodmine, grid, wider), alone(with_plain_script, aaup)
    yield ["48 cells from the files, in Python", ours, plain, *against(ours.seconds, plain.seconds, 3)]
    yield ["Adding a learner to them", more, "", "", ""]
    setting.empty_cache()
    for title in ("`lodmine run`, with Python's start", "The same again"):
        yield [title, command("run", grid, "--out", out), "", "", ""]
    with dask_cluster() as cluster:
        for _ in range(2):  # the workers' imports do not count
            setting.empty_cache()
            cost = command("run", grid, "--out", out / "cluster", "--scheduler", cluster.address)
    here, there = (pd.read_csv(folder / "results.csv")["mean"] for folder in (out, out / "cluster"))
    yield ["On two Dask workers of this machine", cost, "", "", judged("same scores", here.equals(there))]


def grid_part(setting: Setting) -> None:
    """AAUP's grid beside a plain script, through the command line, and on a cluster."""
    show(["Work", "lodmine", "Plain script", "Ratio", "Target"], aaup_rows(setting))


def papers_part(setting: Setting) -> None:
    """The second paper's full protocols."""

    def row(name: str) -> list[object]:
        setting.empty_cache()
        process = PROCESSES / f"{name}.toml"
        cost = command("run", process, "--out", setting.folder())
        return [name, cost, judged("5 minutes", cost.seconds < MOST_PROTOCOL_SECONDS)]

    show(["Task", "`lodmine run`", "Target"], map(row, ("tenders", "multicontract")))
