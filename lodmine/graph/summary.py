"""What a graph holds, at a glance: its size and its commonest classes and predicates."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from lodmine.arrays import Ints
from lodmine.graph.graph import Graph
from lodmine.graph.names import labels
from lodmine.graph.vocabulary import TYPE

MOST_LISTED = 500


@dataclass(frozen=True)
class Use:
    """A class, with how often it is given as a type, or a predicate, with its number of triples."""

    iri: str
    label: str
    count: int


@dataclass(frozen=True)
class Summary:
    triples: int | None
    """None if unknown."""
    classes: tuple[Use, ...]
    predicates: tuple[Use, ...]
    """Both commonest first."""
    partial: bool = False
    """The lists come from a sample, so they may lack entries, and their counts are too low."""


def summarise_graph(graph: Graph, most: int = MOST_LISTED) -> Summary:
    typing = graph.stating(graph.terms.known(TYPE))
    classes = (piece.objects[graph.terms.is_iri(piece.objects)] for piece in typing)
    predicates = (piece.predicates for piece in graph.pieces())
    return Summary(len(graph), _commonest(graph, classes, most), _commonest(graph, predicates, most))


def _commonest(graph: Graph, pieces: Iterable[Ints], most: int) -> tuple[Use, ...]:
    counts = np.zeros(len(graph.terms), np.int64)
    for ids in pieces:
        np.add.at(counts, ids, 1)
    used = np.flatnonzero(counts)
    top = used[np.argsort(-counts[used], kind="stable")[:most]]
    return tuple(map(Use, graph.terms.iris(top), labels(graph, top), counts[top].tolist()))
