"""RDF2Vec's CPU time and accuracy on AIFB, beside pyRDF2Vec with the same walks, epochs and word2vec settings.

python -m benchmarks.rdf2vec AIFB_FOLDER

Loading the graph is timed for neither. Ends with status 1 if a target is missed.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pyrdf2vec import RDF2VecTransformer
from pyrdf2vec.embedders import Word2Vec
from pyrdf2vec.graphs import KG, Vertex
from pyrdf2vec.walkers import RandomWalker
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lodmine
from benchmarks.aifb_copies import LEAKS
from lodmine.arrays import Floats
from lodmine.features.kernels.walk import Walk
from lodmine.features.random_walks import random_walks
from lodmine.graph.graph import Graph
from lodmine.graph.names import excluding

LEAST_RATIO = 2
LEAST_ACCURACY = 0.87
RUNS = 3
MOST_WALKS = 10_000

Run = tuple[float, Floats, int]
"""CPU seconds, the vectors, and how many distinct walks they were learnt from."""


def ours(graph: Graph, iris: list[str], settings: dict[str, Any]) -> Run:
    step = lodmine.GraphFeatures(replace(graph), lodmine.Choice("rdf2vec", settings))  # a copy has no indexes
    start = time.process_time()
    vectors = step.fit_transform(iris).toarray()
    return time.process_time() - start, vectors, distinct_walks(graph, iris, settings)


def distinct_walks(graph: Graph, iris: list[str], settings: dict[str, Any]) -> int:
    walk = Walk(graph, np.sort(graph.terms.known(iris)), incoming=False, inference=False, max_degree=None)
    return len(random_walks(walk, settings["depth"], settings["walks"], settings["seed"]).owners)


def theirs(graph: Graph, iris: list[str], settings: dict[str, Any]) -> Run:
    kg = KG()
    names = np.array([text.strip("<>") for text in graph.terms.texts.to_pylist()], object)
    for s, p, o in zip(names[graph.subjects], names[graph.predicates], names[graph.objects], strict=True):
        subject, value = Vertex(s), Vertex(o)
        kg.add_walk(subject, Vertex(p, predicate=True, vprev=subject, vnext=value), value)
    seed = settings["seed"]
    embedder = Word2Vec(
        vector_size=settings["dimensions"], epochs=settings["epochs"], sg=1, workers=1, seed=seed
    )
    transformer = RDF2VecTransformer(
        embedder, [RandomWalker(settings["depth"], settings["walks"], random_state=seed)]
    )
    start = cpu_with_children()  # it walks in a child process
    walks = transformer.get_walks(kg, iris)
    vectors = np.array(embedder.fit(walks).transform(iris))
    return cpu_with_children() - start, vectors, sum(map(len, walks))


def cpu_with_children() -> float:
    return sum(os.times()[:4])


def accuracy(vectors: Floats, labels: pd.Series) -> float:
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=2, random_state=0)
    return float(cross_val_score(model, vectors, labels.to_numpy(object), cv=folds).mean())


def main(aifb: Path, **given: int | None) -> bool:
    graph = excluding(lodmine.load_graph(aifb / "graph.n3.gz"), LEAKS)
    table = pd.read_csv(aifb / "table.csv")
    iris = list(table["iri"])
    settings = lodmine.Choice("rdf2vec", {name: value for name, value in given.items() if value}).settings
    print(", ".join(f"{name} {settings[name]}" for name in ("depth", "dimensions", "epochs")))

    def measured(name: str, work: Callable[..., Run], walks: int) -> tuple[float, float, int]:
        runs = [work(graph, iris, settings | {"seed": seed, "walks": walks}) for seed in range(RUNS)]
        seconds = min(run[0] for run in runs)
        score = float(np.mean([accuracy(run[1], table["affiliation"]) for run in runs]))
        print(f"{name:10} {walks:5} walks ({runs[0][2]:,} distinct)  {seconds:5.2f} s  accuracy {score:.3f}")
        return seconds, score, runs[0][2]

    walks = settings["walks"]
    peer_seconds, _, peer_distinct = measured("pyRDF2Vec", theirs, walks)
    seconds, score, _ = measured("lodmine", ours, walks)
    # pyRDF2Vec repeats fewer walks and tells literals apart, so it has more to learn from. Even that out too.
    while (
        2 * walks <= MOST_WALKS and distinct_walks(graph, iris, settings | {"walks": walks}) < peer_distinct
    ):
        walks *= 2
    matched_seconds, _, _ = measured("lodmine", ours, walks)
    print(f"{peer_seconds / seconds:.1f} times as fast; {peer_seconds / matched_seconds:.1f} with more walks")
    return peer_seconds >= LEAST_RATIO * max(seconds, matched_seconds) and score >= LEAST_ACCURACY


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("aifb", type=Path, help="the folder with graph.n3.gz and table.csv")
    for option in ("depth", "walks", "epochs"):
        parser.add_argument(f"--{option}", type=int)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
